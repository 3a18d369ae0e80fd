#include "engine/landmarks.h"
#include "engine/result.h"

/* Kaldi reports k / n_tar for the first k at which the false-alarm rate at the score of target k,
 * counted from 0, is within k / n_tar. It stops at the last target. */
static double kaldi_eer(const struct cell *before, const struct goals *goals) {
    mass_t unit = goals->target_unit, alarms = false_alarms(before, goals);
    mass_t k = before->below[TAR] / unit, last = before[1].below[TAR] / unit;
    last -= before[1].below[TAR] == goals->total[TAR];
    k = k < last ? k : last;
    while (k < last) {
        mass_t middle = k + (last - k) / 2;
        if (product_is_less(middle * unit, goals->total[NON], alarms, goals->total[TAR]))
            k = middle + 1;
        else
            last = middle;
    }
    return share_of(k * unit, goals->total[TAR]);
}

/* p_fa - p_miss before the crossing <= p_miss - p_fa after it, with the denominators cleared. */
static bool first_is_nearer(const struct cell *before, const struct goals *goals) {
    mass_t misses = before->below[TAR] + before[1].below[TAR];
    mass_t alarms = false_alarms(before, goals) + false_alarms(before + 1, goals);
    return !product_is_less(misses, goals->total[NON], alarms, goals->total[TAR]);
}

static double interpolate(const struct cell *before, double miss_scale, double fa_scale,
                          const struct goals *goals) {
    return diagonal_crossing(
        miss_scale * miss_rate(before, goals), fa_scale * fa_rate(before, goals),
        miss_scale * miss_rate(before + 1, goals), fa_scale * fa_rate(before + 1, goals));
}

size_t detcost_empirical_eers(const struct cells *cells, const struct goals *goals,
                              detcost_result *result) {
    size_t after = detcost_find_landmark(cells->at, 0, cells->size, RATES_CROSSED, 0, goals);
    const struct cell *before = &cells->at[after - 1];
    size_t nearest = first_is_nearer(before, goals) ? after - 1 : after;
    double p_miss = miss_rate(&cells->at[nearest], goals),
           p_fa = fa_rate(&cells->at[nearest], goals);
    result->eer[DETCOST_EER_INTERPOLATED] = interpolate(before, 1, 1, goals);
    result->eer[DETCOST_EER_NEAREST_MEAN] = (p_miss + p_fa) / 2;
    result->eer[DETCOST_EER_NEAREST_MAX] = fmax(p_miss, p_fa);
    result->eer[DETCOST_EER_KALDI] = kaldi_eer(before, goals);

    after = detcost_find_landmark(cells->at, 0, cells->size, COUNTS_CROSSED, 0, goals);
    result->interpolated_prbep = interpolate(&cells->at[after - 1], (double)goals->n_trials[TAR],
                                             (double)goals->n_trials[NON], goals);
    return nearest;
}
