/* How the kernels read columns of either type and any stride, and labels. */
#ifndef DETCOST_MODELS_COLUMNS_H
#define DETCOST_MODELS_COLUMNS_H

#include "kernels/simd.h"
#include "models/kernels.h"

INLINE size_t block_length(size_t remaining, size_t block) {
    return remaining < block ? remaining : block;
}

INLINE const void *element_address(struct column column, ptrdiff_t elements) {
    return (const char *)column.data + elements * (column.is_float ? 4 : 8);
}

INLINE struct column from_row(struct column column, size_t row) {
    column.data = element_address(column, (ptrdiff_t)row * column.stride);
    return column;
}

INLINE struct column matrix_column(const detcost_matrix *matrix, size_t index, size_t first_row) {
    struct column column = {matrix->data, matrix->row_stride, !matrix->data};
    if (column.is_float)
        column.data = matrix->data_float;
    column.data = element_address(column, (ptrdiff_t)index * matrix->column_stride);
    return from_row(column, first_row);
}

INLINE double value_at(struct column column, size_t row) {
    ptrdiff_t index = (ptrdiff_t)row * column.stride;
    return column.is_float ? ((const float *)column.data)[index]
                           : ((const double *)column.data)[index];
}

INLINE void copy_values(struct column column, size_t n, double *restrict to) {
    for (size_t i = 0; i < n; i++)
        to[i] = value_at(column, i);
}

INLINE void copy_with_stride(struct column column, ptrdiff_t stride, size_t n, double *to) {
    if (column.is_float)
        copy_values((struct column){column.data, stride, true}, n, to);
    else
        copy_values((struct column){column.data, stride, false}, n, to);
}

/* The first n values, as adjacent doubles: in place if they already are, or else in `buffer`. */
INLINE const double *as_doubles(struct column column, size_t n, double *buffer) {
    /* The compiler vectorises the loops whose stride it knows. */
    if (column.stride == 1 && !column.is_float)
        return column.data;
    if (column.stride == 1)
        copy_with_stride(column, 1, n, buffer);
    else if (column.stride == 2)
        copy_with_stride(column, 2, n, buffer);
    else if (column.stride == 3)
        copy_with_stride(column, 3, n, buffer);
    else
        copy_values(column, n, buffer);
    return buffer;
}

/* All ones in each lane whose label is not 0. */
INLINE vi64 load_labels(const uint8_t *labels) {
#if LANES == 8
    return (vi64)_mm512_cvtepu8_epi64(_mm_loadu_si64(labels)) > 0;
#elif LANES == 4
    return (vi64)_mm256_cvtepu8_epi64(_mm_loadu_si32(labels)) > 0;
#else
    static const vi64 masks[] = {{0, 0}, {-1, 0}, {0, -1}, {-1, -1}};
    return masks[(labels[0] != 0) + 2 * (labels[1] != 0)];
#endif
}

INLINE vf64 keep_lanes(vi64 mask, vf64 values) {
    return (vf64)(mask & (vi64)values);
}

#endif
