#include "engine/landmarks.h"

static bool passes(const struct cell *points, size_t index, enum landmark landmark, double value,
                   const struct goals *goals) {
    const struct cell *point = &points[index];
    switch (landmark) {
    case PAST_THRESHOLD:
        return index > 0 && point[-1].high >= key_of(value);
    case WITHIN_FA_BUDGET:
        return fa_rate(point, goals) <= value;
    case OVER_MISS_BUDGET:
        return miss_rate(point, goals) > value;
    case RATES_CROSSED:
        return !product_is_less(point->below[TAR], goals->total[NON], false_alarms(point, goals),
                                goals->total[TAR]);
    default:
        return miss_rate(point, goals) * (double)goals->n_trials[TAR] >=
               fa_rate(point, goals) * (double)goals->n_trials[NON];
    }
}

size_t detcost_find_landmark(const struct cell *points, size_t first, size_t last,
                             enum landmark landmark, double value, const struct goals *goals) {
    if (passes(points, first, landmark, value, goals))
        return first;
    if (!passes(points, last, landmark, value, goals))
        return last + 1;
    while (last - first > 1) {
        size_t middle = first + (last - first) / 2;
        if (passes(points, middle, landmark, value, goals))
            last = middle;
        else
            first = middle;
    }
    return last;
}
