/* Sums of a block of points about one of its own. A sum of squares about a member exceeds the one
 * about the mean at most n-fold, which bounds the cancellation wherever the mean lies, and a
 * constant coordinate gives exactly 0. */
#include "models/columns.h"

#if LANES == 8
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#elif LANES == 4
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#else
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#endif

#ifdef __clang__
#define PICK(a, b, lanes) __builtin_shufflevector(a, b, lanes)
#else
#define PICK(a, b, lanes) __builtin_shuffle(a, b, (vi64){lanes})
#endif

struct points {
    vf64 x, y;
};

struct sums {
    vf64 x, y, xx, xy, yy;
};

INLINE vf64 load_elements(struct column column, size_t first) {
    return column.is_float ? load_float((const float *)column.data + first)
                           : load((const double *)column.data + first);
}

/* The stride is 1, or it is 2 and y follows x. */
INLINE struct points load_points(struct column x, struct column y, size_t row) {
    if (x.stride == 1)
        return (struct points){load_elements(x, row), load_elements(y, row)};
    vf64 first = load_elements(x, 2 * row), second = load_elements(x, 2 * row + LANES);
    return (struct points){PICK(first, second, EVEN_LANES), PICK(first, second, ODD_LANES)};
}

INLINE void add_points(struct sums *sums, vf64 x, vf64 y) {
    sums->x += x;
    sums->y += y;
    sums->xx = multiply_add(x, x, sums->xx);
    sums->xy = multiply_add(x, y, sums->xy);
    sums->yy = multiply_add(y, y, sums->yy);
}

INLINE void add_members(struct sums *sums, struct points points, const double origin[2],
                        vi64 is_member) {
    add_points(sums, keep_lanes(is_member, points.x - origin[0]),
               keep_lanes(is_member, points.y - origin[1]));
}

INLINE void centre(struct sums sums, detcost_moments *moments) {
    if (!moments->n)
        return;
    double x = sum_lanes(sums.x), y = sum_lanes(sums.y);
    moments->offset[0] = x / (double)moments->n;
    moments->offset[1] = y / (double)moments->n;
    moments->scatter[0] = sum_lanes(sums.xx) - x * moments->offset[0];
    moments->scatter[1] = sum_lanes(sums.xy) - x * moments->offset[1];
    moments->scatter[2] = sum_lanes(sums.yy) - y * moments->offset[1];
}

/* Fills in moments whose counts and origins are set. n is a multiple of LANES. */
INLINE void sum_block(struct column x, struct column y, const uint8_t *labels, size_t n,
                      detcost_moments *moments) {
    struct sums first = {0}, second = {0};
    if (labels) {
        for (size_t row = 0; row < n; row += LANES) {
            struct points points = load_points(x, y, row);
            vi64 in_second = load_labels(labels + row);
            add_members(&first, points, moments[0].origin, ~in_second);
            add_members(&second, points, moments[1].origin, in_second);
        }
        centre(second, &moments[1]);
    } else {
        for (size_t row = 0; row < n; row += LANES) {
            struct points points = load_points(x, y, row);
            add_points(&first, points.x - moments->origin[0], points.y - moments->origin[1]);
        }
    }
    centre(first, moments);
}

/* Any other layout, or a ragged end. The padding sits on the origin, where it adds nothing. */
static void sum_copied_block(struct column x, struct column y, const uint8_t *labels, size_t n,
                             detcost_moments *moments) {
    double xs[MOMENTS_BLOCK], ys[MOMENTS_BLOCK];
    uint8_t padded_labels[MOMENTS_BLOCK];
    for (size_t row = 0; row < n; row++) {
        xs[row] = value_at(x, row);
        ys[row] = value_at(y, row);
    }
    if (labels)
        labels = memcpy(padded_labels, labels, n);
    for (; n % LANES; n++) {
        xs[n] = moments->origin[0];
        ys[n] = moments->origin[1];
        padded_labels[n] = 0;
    }
    sum_block((struct column){xs, 1, false}, (struct column){ys, 1, false}, labels, n, moments);
}

INLINE void sum_block_as(const void *x, const void *y, ptrdiff_t stride, bool is_float,
                         const uint8_t *labels, size_t n, detcost_moments *moments) {
    sum_block((struct column){x, stride, is_float}, (struct column){y, stride, is_float}, labels, n,
              moments);
}

INLINE detcost_moments starting_at(struct column x, struct column y, size_t row, size_t count) {
    return (detcost_moments){.n = count, .origin = {value_at(x, row), value_at(y, row)}};
}

void ISA_NAME(detcost_moments)(struct column x, struct column y, const uint8_t *labels,
                               size_t start, size_t n, detcost_moments *moments) {
    x = from_row(x, start);
    y = from_row(y, start);
    uint16_t n_second = 0;
    if (labels) {
        labels += start;
        for (size_t row = 0; row < n; row++)
            n_second += labels[row] != 0;
        moments[0] = moments[1] = (detcost_moments){0};
    }
    if (n_second == 0 || n_second == n) {
        moments += n_second == n;
        *moments = starting_at(x, y, 0, n);
        labels = NULL;
    } else {
        size_t second = 0, first = (size_t)((const uint8_t *)memchr(labels, 0, n) - labels);
        while (!labels[second])
            second++;
        moments[0] = starting_at(x, y, first, n - n_second);
        moments[1] = starting_at(x, y, second, n_second);
    }

    bool by_columns = x.stride == 1 && y.stride == 1;
    bool by_rows = x.stride == 2 && y.stride == 2 && y.data == element_address(x, 1);
    if (n % LANES || !(by_columns || by_rows))
        sum_copied_block(x, y, labels, n, moments);
    else if (by_rows && x.is_float)
        sum_block_as(x.data, y.data, 2, true, labels, n, moments);
    else if (by_rows)
        sum_block_as(x.data, y.data, 2, false, labels, n, moments);
    else if (x.is_float)
        sum_block_as(x.data, y.data, 1, true, labels, n, moments);
    else
        sum_block_as(x.data, y.data, 1, false, labels, n, moments);
}
