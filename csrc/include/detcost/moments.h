/* The mean and covariance of points in the plane, in one pass that can be split and merged. */
#ifndef DETCOST_MOMENTS_H
#define DETCOST_MOMENTS_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A plain value: start from {0}, copy it freely, free nothing. The mean is origin + offset, kept
 * apart so that no digits are lost when it is large beside the spread. */
typedef struct detcost_moments {
    uint64_t n;
    double origin[2];  /* one of the points */
    double offset[2];  /* the mean, seen from there */
    double scatter[3]; /* sums of xx, xy and yy about the mean */
} detcost_moments;

/* Adds the points (x[i * x_stride], y[i * y_stride]). Strides count elements and may be negative.
 * For an n x 2 gsl_matrix m, pass m->data, m->tda, m->data + 1, m->tda, m->size1.
 * A NaN or an infinity makes the moments NaN, which detcost_sample_from_moments reports. */
DETCOST_CHECKED int detcost_moments_add(detcost_moments *moments, const double *x,
                                        ptrdiff_t x_stride, const double *y, ptrdiff_t y_stride,
                                        size_t n);
DETCOST_CHECKED int detcost_moments_add_float(detcost_moments *moments, const float *x,
                                              ptrdiff_t x_stride, const float *y,
                                              ptrdiff_t y_stride, size_t n);

/* The same for two classes at once: point i goes to moments[labels[i] != 0]. */
DETCOST_CHECKED int detcost_moments_add_labelled(detcost_moments moments[2], const double *x,
                                                 ptrdiff_t x_stride, const double *y,
                                                 ptrdiff_t y_stride, const uint8_t *labels,
                                                 size_t n);
DETCOST_CHECKED int detcost_moments_add_labelled_float(detcost_moments moments[2], const float *x,
                                                       ptrdiff_t x_stride, const float *y,
                                                       ptrdiff_t y_stride, const uint8_t *labels,
                                                       size_t n);

/* Adds the points behind `other`. The last bits depend on the order of the merges. */
DETCOST_CHECKED int detcost_moments_merge(detcost_moments *moments, const detcost_moments *other);

#ifdef __cplusplus
}
#endif
#endif
