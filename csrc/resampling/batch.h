/* What one pass over the trials leaves of a batch of resamples. */
#ifndef DETCOST_RESAMPLING_BATCH_H
#define DETCOST_RESAMPLING_BATCH_H

#include "resampling/kernels.h"

/* A cut that one resample keeps, with that resample's masses below it. */
struct kept {
    double below[2];
    size_t cut;
};

struct batch {
    struct running_sums sums[2];
    batch_t masses[2][WINDOW]; /* scratch */
    const detcost_resampler *resampler;
    const struct resampling_kernels *kernels;
    struct draws draws;
    struct kept *kept[BATCH];
    size_t n_kept[BATCH], room[BATCH];
    struct cells cells; /* scratch */
};

_Static_assert(CHECKPOINT_GAP <= WINDOW, "the steps between two kept cuts fit in `masses`");

/* The row of figures of one resample. */
int detcost_batch_figures(struct batch *batch, int lane, double *figures);

static inline size_t figures_in_a_row(const detcost_resampler *resampler) {
    return DETCOST_FIGURE_DCFS + 2 * resampler->goals.query.n_priors;
}

#endif
