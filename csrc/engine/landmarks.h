/* Landmarks: the places on the ROC, other than the hull's vertices, that a query asks about.
 * Pruning and the result find them with the same search, so they cannot disagree. */
#ifndef DETCOST_ENGINE_LANDMARKS_H
#define DETCOST_ENGINE_LANDMARKS_H

#include "engine/cells.h"

/* Each is a test on points that fails up to some point and holds from there on. */
enum landmark {
    PAST_THRESHOLD,   /* a score below the point may be at or above `value` */
    WITHIN_FA_BUDGET, /* p_fa <= value */
    OVER_MISS_BUDGET, /* p_miss > value */
    RATES_CROSSED,    /* p_miss >= p_fa */
    COUNTS_CROSSED    /* p_miss * n_tar >= p_fa * n_non */
};

/* The first of the points first..last that passes, or last + 1. The landmark lies in the cell
 * that ends at that point. */
size_t detcost_find_landmark(const struct cell *points, size_t first, size_t last,
                             enum landmark landmark, double value, const struct goals *goals);

#endif
