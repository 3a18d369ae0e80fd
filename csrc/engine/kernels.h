/* The loops that touch every score. They work on blocks small enough for the L1 cache. */
#ifndef DETCOST_ENGINE_KERNELS_H
#define DETCOST_ENGINE_KERNELS_H

#include "detcost/evaluate.h"
#include "engine/grid.h"
#include "engine/loss.h"

#define BLOCK 512
/* Kernels write whole vectors, so every array that they fill has this many spare elements. */
#define PADDING 8

/* Counts are 16 bits wide to keep many bins in the cache; what overflows goes to `carries`. */
struct counts {
    uint16_t *recent;
    uint64_t *carries;
};

static inline void count_one(struct counts counts, size_t bin) {
    if (__builtin_expect(++counts.recent[bin] == 0, 0))
        counts.carries[bin] += 1 << 16;
}

static inline void count_many(struct counts counts, size_t bin, uint64_t n) {
    n += counts.recent[bin];
    counts.recent[bin] = (uint16_t)n;
    if (n >> 16)
        counts.carries[bin] += n >> 16 << 16;
}

static inline uint64_t count_of(struct counts counts, size_t bin) {
    return counts.recent[bin] + counts.carries[bin];
}

/* The lowest and highest key of a bin. The lowest is inverted, so that zeroed memory is empty. */
struct extent {
    uint64_t inverted_low, high;
};

static inline void extend(struct extent *extent, struct extent by) {
    extent->inverted_low =
        by.inverted_low > extent->inverted_low ? by.inverted_low : extent->inverted_low;
    extent->high = by.high > extent->high ? by.high : extent->high;
}

#define MAX_HOLES 4

/* The scores in [low, high] that are not strictly inside a hole. Unused holes are zero. */
struct window {
    double low, high;
    size_t n_holes;
    struct {
        double low, high;
    } holes[MAX_HOLES]; /* the fullest first */
};

struct scan_kernels {
    /* Copy n scores from `start` on as doubles, times `sign`. */
    void (*load)(const detcost_trials *trials, size_t start, size_t n, double sign, double *out);

    /* Deal values out by label, and return how many went to the targets. */
    size_t (*split)(const double *values, const uint8_t *labels, size_t n, double *non,
                    double *tar);

    /* Copy at least the scores in the window, and NaN. Return how many, and count those below. */
    size_t (*filter)(const double *scores, size_t n, const struct window *window, double *inside,
                     size_t *n_below);

    /* Positions of padded scores on the grid. Return false if a score is NaN. */
    bool (*locate)(const struct grid *grid, double *scores, size_t n, uint64_t *positions);

    void (*count)(const struct grid *grid, const uint64_t *positions, size_t n,
                  struct counts counts);

    /* The same, and extend each bin's extent. For tied scores, which seldom change one. */
    void (*count_tied)(const struct grid *grid, const double *scores, const uint64_t *positions,
                       size_t n, struct counts counts, struct extent *extents);

    /* List the indices of the positions whose bin is set in a bitmap. */
    size_t (*select)(const struct grid *grid, const uint64_t *bitmap, const uint64_t *positions,
                     size_t n, uint32_t *selected);

    /* Add softplus(sign * score), each times weight_scale * weight unless `weights` is NULL. */
    void (*add_loss)(const double *scores, size_t n, double sign, const double *weights,
                     double weight_scale, struct loss *loss);

    /* The sum of a hash of each score, and so the same in any order. */
    uint64_t (*checksum)(const double *scores, size_t n);
};

#endif
