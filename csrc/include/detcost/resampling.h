/* The Poisson bootstrap of the detection metrics: the trials are ordered once, then reweighted.
 *
 * A resample gives each unit, which is a group or else a trial, an independent multiplicity of
 * mean 1. It depends only on the seed and on the numbers of the resample and the unit, so systems
 * that are resampled with one seed are paired, and the work may be shared out in any way. */
#ifndef DETCOST_RESAMPLING_H
#define DETCOST_RESAMPLING_H

#include "evaluate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Resamples are made this many at a time: ranges that begin and end on multiples waste nothing. */
#define DETCOST_RESAMPLE_BATCH 8
/* The most trials, and the most groups: 2^32 - 2. */
#define DETCOST_MAX_RESAMPLED 4294967294

/* The group on each side of every trial, below n_groups. Either side may be NULL. A trial counts
 * as often as the product of its groups' multiplicities; the same group on both sides, once. */
typedef struct {
    const uint32_t *enrol, *test;
    size_t n_groups;
} detcost_groups;

/* The figures of a resample: these three, then each minimum DCF, then each actual DCF. */
enum detcost_figure {
    DETCOST_FIGURE_EER,
    DETCOST_FIGURE_CLLR,
    DETCOST_FIGURE_MIN_CLLR,
    DETCOST_FIGURE_DCFS
};

/* Read-only once made, so threads may share one. It keeps no pointer to its arguments. */
typedef struct detcost_resampler detcost_resampler;

/* `trials` are labelled one by one, and `order` lists each one's index by ascending score. With
 * NULL `groups`, or neither side, the units are the trials. Of `query`, the priors, thresholds,
 * `unnormalized` and `lower_is_target` are used. Fails with ENAN, ETOOFEW (an empty class), EDOM (a
 * prior, weight or group), EINVAL (also for a wrong order), ELIMIT or ENOMEM, leaving NULL. */
DETCOST_CHECKED int detcost_resampler_alloc(const detcost_trials *trials, const uint64_t *order,
                                            const detcost_groups *groups,
                                            const detcost_query *query, enum detcost_eer_rule rule,
                                            detcost_resampler **resampler);
DETCOST_API void detcost_resampler_free(detcost_resampler *resampler);

/* Write a row of DETCOST_FIGURE_DCFS + 2 * n_priors figures for each of the `n` resamples from
 * `first` on. A resample that lacks a class gets NaNs. If the trials' Cllr is infinite, so is
 * that of every resample. */
DETCOST_CHECKED int detcost_resampler_run(const detcost_resampler *resampler, uint64_t seed,
                                          uint64_t first, size_t n, double *figures);

/* The multiplicities of units 0..n_units - 1 in one resample. */
DETCOST_CHECKED int detcost_multiplicities(uint64_t seed, uint64_t resample, size_t n_units,
                                           uint8_t *multiplicities);

#ifdef __cplusplus
}
#endif
#endif
