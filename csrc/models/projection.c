/* Two Gaussians on a line: where their posteriors meet, and their log-likelihood ratio.
 * docs/fisher.md derives the formulas. */
#include <float.h>
#include <math.h>

#include "detcost/fisher.h"
#include "kernels/table.h"
#include "models/kernels.h"

/* Keeps every square and quotient below within the range of a double. */
static const double LARGEST_RATIO_OF_LENGTHS = 1e75;

/* The line with class 1 at 0 and class 2 at d > 0, and no length above 1. */
struct standard_line {
    double unit; /* one step on it, in the projection's terms; negative if the line was turned */
    double d, s1, s2;
};

static int standardise(const detcost_projection *projection, struct standard_line *line) {
    if (!projection)
        return DETCOST_EINVAL;
    double d = fabs(projection->distance), s1 = projection->sigma1, s2 = projection->sigma2;
    if (!isfinite(projection->mean1) || !isfinite(d) || !isfinite(s1) || !isfinite(s2))
        return DETCOST_ENAN;
    if (d == 0)
        return DETCOST_ESAMEMEAN;
    if (s1 <= 0 || s2 <= 0)
        return s1 < 0 || s2 < 0 ? DETCOST_EDOM : DETCOST_ENOSPREAD;
    double longest = fmax(d, fmax(s1, s2));
    if (longest / fmin(d, fmin(s1, s2)) > LARGEST_RATIO_OF_LENGTHS || !isnormal(longest))
        return DETCOST_ELIMIT;
    *line = (struct standard_line){copysign(longest, projection->distance), d / longest,
                                   s1 / longest, s2 / longest};
    return DETCOST_SUCCESS;
}

int detcost_projection_cuts(const detcost_projection *projection, const double *ratios, size_t n,
                            double *cuts) {
    struct standard_line line;
    int status = n && (!ratios || !cuts) ? DETCOST_EINVAL : standardise(projection, &line);
    if (status)
        return status;
    double d = line.d, s1 = line.s1, s2 = line.s2;
    double a = (s1 - s2) * (s1 + s2), log_spreads = log(s2 / s1);
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(ratios[i]))
            return DETCOST_ENAN;
        if (ratios[i] <= 0)
            return DETCOST_EDOM;
        double twice_log = 2 * (log(ratios[i]) + log_spreads);
        double discriminant = d * d - a * twice_log;
        /* c / (b + root) equals (b - root) / a, but neither cancels nor minds a = 0.
         * Without a root, the wider class wins everywhere. */
        double cut = discriminant < 0
                         ? copysign(INFINITY, a)
                         : s1 * (d * d + s2 * s2 * twice_log) / (d * s1 + s2 * sqrt(discriminant));
        cuts[i] = projection->mean1 + line.unit * cut;
    }
    return DETCOST_SUCCESS;
}

int detcost_projection_llrs(const detcost_projection *projection, double *values, size_t n) {
    struct standard_line line;
    int status = n && !values ? DETCOST_EINVAL : standardise(projection, &line);
    if (status)
        return status;
    double d = line.d, s1 = line.s1, s2 = line.s2, product = s1 * s2;
    /* Expanded about the point that is equally many sigmas from both means, where the two squares
     * cancel exactly. */
    struct parabola parabola = {
        .centre = projection->mean1 + line.unit * (d * s1 / (s1 + s2)),
        .scale = 1 / line.unit,
        .low = -DBL_MAX,
        .high = DBL_MAX,
        .level = log(s1 / s2),
        .slope = d / product,
        .bend = (s2 - s1) * (s2 + s1) / (2 * product * product),
    };
    if (parabola.bend != 0)
        *(parabola.bend > 0 ? &parabola.low : &parabola.high) =
            -parabola.slope / (2 * parabola.bend);
    detcost_kernels()->models->parabola(parabola, values, n);
    return DETCOST_SUCCESS;
}
