/* What one pass has seen. Everything in it merges by addition, maximum or concatenation, so neither
 * the order of the scores nor their division among tallies can change the result. */
#ifndef DETCOST_ENGINE_TALLY_H
#define DETCOST_ENGINE_TALLY_H

#include "engine/mass.h"
#include "engine/plan.h"
#include "kernels/scan.h"

/* The lowest and highest key of a bin. The lowest is inverted, so that zeroed memory is empty. */
struct extent {
    uint64_t inverted_low, high;
};

#define KEPT_BLOCK 4096

struct kept {
    struct kept *next;
    size_t size;
    uint64_t keys[KEPT_BLOCK];
    uint32_t slots[KEPT_BLOCK]; /* twice the bin, plus the class */
    double weights[];           /* only in a weighted pass */
};

struct detcost_tally {
    const detcost_plan *plan;
    uint64_t fingerprint; /* of the plan, which may have moved on since */
    uint64_t n_trials[2], checksum[2];
    struct loss loss[2];
    bool fractional_weights; /* some target's weight is not a whole number */

    struct counts counts[2];
    mass_t *masses[2];      /* only in a weighted pass */
    struct extent *extents; /* only after the first pass */
    struct kept *kept;
    uint64_t n_kept;
};

/* Start a new block of kept scores. */
int detcost_tally_grow(detcost_tally *tally);

static inline void extend(struct extent *extent, struct extent by) {
    extent->inverted_low =
        by.inverted_low > extent->inverted_low ? by.inverted_low : extent->inverted_low;
    extent->high = by.high > extent->high ? by.high : extent->high;
}

static inline int keep(detcost_tally *tally, uint64_t key, uint32_t slot, double weight) {
    if (tally->n_kept == tally->plan->n_kept)
        return DETCOST_ECHANGED;
    if ((!tally->kept || tally->kept->size == KEPT_BLOCK) && detcost_tally_grow(tally))
        return DETCOST_ENOMEM;
    struct kept *block = tally->kept;
    block->keys[block->size] = key;
    block->slots[block->size] = slot;
    if (tally->masses[0])
        block->weights[block->size] = weight;
    block->size++;
    tally->n_kept++;
    return DETCOST_SUCCESS;
}

#endif
