/* The Fisher discriminant of two Gaussian classes in the plane.
 *
 * Vectors are a pointer and a stride, and matrices a pointer and the distance between rows, so
 * that the fields of a gsl_vector (data, stride) or a gsl_matrix (data, tda) pass as they are.
 * Every function gives DETCOST_EINVAL for a null pointer, DETCOST_ENAN for a NaN or an infinity,
 * DETCOST_EDOM for a negative sigma or |rho| > 1, and DETCOST_ELIMIT if a result overflows. */
#ifndef DETCOST_FISHER_H
#define DETCOST_FISHER_H

#include <stddef.h>

#include "moments.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct detcost_normal {
    double mu_x, mu_y, sigma_x, sigma_y, rho;
} detcost_normal;

/* A class. Estimate it from points, or write it down: {.par = {0, 0, 0.3, 0.3, 0.5}}. */
typedef struct detcost_sample {
    detcost_normal par;
    double mu_rest[2]; /* what rounding took from the two estimated means */
} detcost_sample;

/* Two classes as seen along a direction. */
typedef struct detcost_projection {
    double mean1;    /* of class 1 */
    double distance; /* from there to the mean of class 2, with its sign */
    double sigma1, sigma2;
} detcost_projection;

/* Estimate a class with divisor n - 1. The points are laid out as for detcost_moments_add.
 * DETCOST_ETOOFEW: fewer than two. DETCOST_ELIMIT: a spread too small to square. */
DETCOST_CHECKED int detcost_sample_from_points(const double *x, ptrdiff_t x_stride, const double *y,
                                               ptrdiff_t y_stride, size_t n,
                                               detcost_sample *sample);
DETCOST_CHECKED int detcost_sample_from_moments(const detcost_moments *moments,
                                                detcost_sample *sample);

DETCOST_CHECKED int detcost_normal_mean(const detcost_normal *par, double *mean, ptrdiff_t stride);
DETCOST_CHECKED int detcost_normal_cov(const detcost_normal *par, double *cov, ptrdiff_t tda);

/* w = (Cov1 + Cov2)^-1 (mean2 - mean1). DETCOST_ESAMEMEAN; DETCOST_ESING if a coordinate is
 * constant in both classes or the two are collinear, whatever their units. */
DETCOST_CHECKED int detcost_fisher_proj(const detcost_sample *c1, const detcost_sample *c2,
                                        double *w, ptrdiff_t stride);

/* The value of x.w at which the decision passes from class 1 to class 2, going from the first mean
 * towards the second, for ratio = p(c1) / p(c2). If one class wins everywhere, the infinity that
 * says so. Fails as the two functions below do, which are its two steps. */
DETCOST_CHECKED int detcost_fisher_cut(double ratio, const double *w, ptrdiff_t stride,
                                       const detcost_sample *c1, const detcost_sample *c2,
                                       double *cut);

/* DETCOST_ESAMEMEAN or DETCOST_ENOSPREAD, along w. These two still fill in `projection`. */
DETCOST_CHECKED int detcost_fisher_project(const double *w, ptrdiff_t stride,
                                           const detcost_sample *c1, const detcost_sample *c2,
                                           detcost_projection *projection);

/* The cut for each of n ratios. DETCOST_EDOM: one is not positive. */
DETCOST_CHECKED int detcost_projection_cuts(const detcost_projection *projection,
                                            const double *ratios, size_t n, double *cuts);

/* Replaces n finite values of x.w by log p(x.w | c2) - log p(x.w | c1). That is a parabola, held
 * level past its turning point: it reaches log(ratio) at the cut and nowhere else. */
DETCOST_CHECKED int detcost_projection_llrs(const detcost_projection *projection, double *values,
                                            size_t n);

#ifdef __cplusplus
}
#endif
#endif
