/* Multiplicities as a pure function of seed, batch and unit. */
#ifndef DETCOST_RESAMPLING_DRAWS_H
#define DETCOST_RESAMPLING_DRAWS_H

#include "resampling/resampler.h"

/* The multiplicities of one unit in the resamples of a batch. */
typedef int16_t counts_t __attribute__((vector_size(2 * BATCH)));

struct draws {
    uint64_t key;
    const counts_t *of_groups; /* NULL when the units are the trials */
};

#define GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t batch_key(uint64_t seed, uint64_t batch) {
    return scramble(scramble(seed) + (batch + 1) * GOLDEN_GAMMA);
}

enum { MOST_DRAWN = 128 };

/* Poisson variates of mean 1 for n <= MOST_DRAWN units, each from 16 random bits. The two flat
 * loops are for the compiler to vectorise. */
static inline void draw_counts(uint64_t key, const uint32_t *units, size_t n, counts_t *counts) {
    union {
        uint64_t words[MOST_DRAWN * BATCH / 4];
        int16_t uniforms[MOST_DRAWN * BATCH];
    } bits;
    _Static_assert(BATCH == 8, "two words hold the bits of a unit");
    for (size_t i = 0; i < n; i++) {
        uint64_t counter = key + units[i] * (2 * GOLDEN_GAMMA);
        bits.words[2 * i] = scramble(counter);
        bits.words[2 * i + 1] = scramble(counter + GOLDEN_GAMMA);
    }
    /* 2^16 times the distribution function, less 2^15. */
    static const int16_t reached[] = {-8659, 15451, 27505, 31524, 32528, 32729, 32763, 32767};
    for (size_t i = 0; i < n * BATCH; i++) {
        int16_t count = 0;
        for (int k = 0; k < 8; k++)
            count += bits.uniforms[i] >= reached[k];
        bits.uniforms[i] = count;
    }
    memcpy(counts, bits.uniforms, n * sizeof *counts);
}

#endif
