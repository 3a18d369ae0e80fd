/* The sum behind Cllr, carried with its rounding error so that the order of terms hardly matters.
 */
#ifndef DETCOST_ENGINE_LOSS_H
#define DETCOST_ENGINE_LOSS_H

#include <float.h>
#include <math.h>

struct sum {
    double value, error;
};

static inline void sum_add(struct sum *sum, double term) {
    double value = sum->value + term, absorbed = value - sum->value;
    if (isfinite(value))
        sum->error += (sum->value - (value - absorbed)) + (term - absorbed);
    sum->value = value;
}

static inline void sum_merge(struct sum *into, struct sum from) {
    sum_add(into, from.value);
    into->error += from.error;
}

/* softplus(x) = max(x, 0) + log1p(exp(-|x|)). The first part is summed times LINEAR_SCALE, so
 * that a finite mean never overflows on the way. */
#define LINEAR_SCALE 0x1p-48

struct loss {
    struct sum linear, curved;
};

static inline void loss_merge(struct loss *into, const struct loss *from) {
    sum_merge(&into->linear, from->linear);
    sum_merge(&into->curved, from->curved);
}

static inline double loss_mean(const struct loss *loss, double total_weight) {
    double linear = (loss->linear.value + loss->linear.error) / total_weight;
    /* A mean of finite scores may not round up past the largest of them. */
    linear = isfinite(linear) ? fmin(linear, DBL_MAX * LINEAR_SCALE) : linear;
    return linear / LINEAR_SCALE + (loss->curved.value + loss->curved.error) / total_weight;
}

#endif
