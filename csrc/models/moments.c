#include "detcost/moments.h"
#include "kernels/table.h"
#include "models/kernels.h"

/* The pairwise update of Chan, Golub and LeVeque. */
static void merge(detcost_moments *into, detcost_moments other) {
    if (!other.n)
        return;
    if (!into->n) {
        *into = other;
        return;
    }
    double share = (double)other.n / (double)(into->n + other.n);
    double weight = share * (double)into->n, gap[2];
    for (int axis = 0; axis < 2; axis++) {
        gap[axis] =
            (other.origin[axis] - into->origin[axis]) + (other.offset[axis] - into->offset[axis]);
        into->offset[axis] += share * gap[axis];
    }
    into->scatter[0] += other.scatter[0] + weight * gap[0] * gap[0];
    into->scatter[1] += other.scatter[1] + weight * gap[0] * gap[1];
    into->scatter[2] += other.scatter[2] + weight * gap[1] * gap[1];
    into->n += other.n;
}

static int add(detcost_moments *moments, int n_classes, struct column x, struct column y,
               const uint8_t *labels, size_t n) {
    if (!moments || (n && (!x.data || !y.data || (n_classes == 2 && !labels))))
        return DETCOST_EINVAL;
    moments_kernel *block_moments = detcost_kernels()->models->moments;
    for (size_t start = 0; start < n; start += MOMENTS_BLOCK) {
        detcost_moments block[2];
        size_t length = n - start < MOMENTS_BLOCK ? n - start : MOMENTS_BLOCK;
        block_moments(x, y, labels, start, length, block);
        for (int i = 0; i < n_classes; i++)
            merge(&moments[i], block[i]);
    }
    return DETCOST_SUCCESS;
}

int detcost_moments_add(detcost_moments *moments, const double *x, ptrdiff_t x_stride,
                        const double *y, ptrdiff_t y_stride, size_t n) {
    return add(moments, 1, (struct column){x, x_stride, false}, (struct column){y, y_stride, false},
               NULL, n);
}

int detcost_moments_add_float(detcost_moments *moments, const float *x, ptrdiff_t x_stride,
                              const float *y, ptrdiff_t y_stride, size_t n) {
    return add(moments, 1, (struct column){x, x_stride, true}, (struct column){y, y_stride, true},
               NULL, n);
}

int detcost_moments_add_labelled(detcost_moments moments[2], const double *x, ptrdiff_t x_stride,
                                 const double *y, ptrdiff_t y_stride, const uint8_t *labels,
                                 size_t n) {
    return add(moments, 2, (struct column){x, x_stride, false}, (struct column){y, y_stride, false},
               labels, n);
}

int detcost_moments_add_labelled_float(detcost_moments moments[2], const float *x,
                                       ptrdiff_t x_stride, const float *y, ptrdiff_t y_stride,
                                       const uint8_t *labels, size_t n) {
    return add(moments, 2, (struct column){x, x_stride, true}, (struct column){y, y_stride, true},
               labels, n);
}

int detcost_moments_merge(detcost_moments *moments, const detcost_moments *other) {
    if (!moments || !other)
        return DETCOST_EINVAL;
    merge(moments, *other);
    return DETCOST_SUCCESS;
}
