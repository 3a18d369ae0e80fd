/* The formulas that every figure goes through. */
#ifndef DETCOST_CURVES_COST_H
#define DETCOST_CURVES_COST_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

static inline bool are_priors(const double *priors, size_t n) {
    for (size_t k = 0; k < n; k++)
        if (!(priors[k] > 0 && priors[k] < 1))
            return false;
    return true;
}

/* The operations and their order are hyperion's, so that the costs agree to the last bit. */
static inline double detection_cost(double p_miss, double p_fa, double prior, bool normalize) {
    double cost = prior * p_miss + (1 - prior) * p_fa;
    return normalize ? cost / (prior < 1 - prior ? prior : 1 - prior) : cost;
}

/* Where the line from a point with miss < fa to one with miss >= fa has them equal. If that is at
 * the second point, the first has no effect on the rounding. */
static inline double diagonal_crossing(double miss_before, double fa_before, double miss_after,
                                       double fa_after) {
    double short_by = fa_before - miss_before, over_by = miss_after - fa_after;
    if (over_by <= 0 || fa_before == fa_after)
        return fa_after;
    return miss_before + (miss_after - miss_before) * (short_by / (short_by + over_by));
}

/* From the mean loss of each class in nats, to bits. */
static inline double cllr_of_losses(double target_loss, double nontarget_loss) {
    return target_loss / (2 * log(2)) + nontarget_loss / (2 * log(2));
}

#endif
