/* The two halves of softplus(x) = max(x, 0) + log1p(exp(-|x|)), each within a few ulp. */
#ifndef DETCOST_KERNELS_SOFTPLUS_H
#define DETCOST_KERNELS_SOFTPLUS_H

#include "kernels/simd.h"

#define LN2 0x1.62e42fefa39efp-1

/* exp(-x) for x >= 0. Past 700 it gives 0, which keeps slow subnormal numbers out of the sums. */
INLINE vf64 exp_of_negative(vf64 x) {
    const double round_to_integer = 0x1.8p52, ln2_high = 0x1.62e42fefa38p-1,
                 ln2_low = 0x1.ef35793c7673p-45;
    vf64 bounded = minimum(splat(700), x);
    vf64 shifted = multiply_add(bounded, splat(-1 / LN2), splat(round_to_integer));
    vf64 octaves = shifted - round_to_integer;
    vf64 r = multiply_add(octaves, splat(-ln2_high), -bounded);
    r = multiply_add(octaves, splat(-ln2_low), r);

    /* Taylor's series: at |r| <= ln(2) / 2 the first term left out is 2e-16. */
    static const double inverse_factorials[] = {
        1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720,
        1. / 120,      1. / 24,      1. / 6,      1. / 2,     1,         1};
    vf64 series = splat(1. / 479001600);
#pragma GCC unroll 12
    for (int i = 0; i < 12; i++)
        series = multiply_add(series, r, splat(inverse_factorials[i]));
    vf64 result = (vf64)((vu64)series + ((vu64)shifted << 52));
    return select_lanes(x > 700, splat(0), result);
}

/* log(1 + x) for 0 <= x <= 1, as 2 atanh(x / (2 + x)). */
INLINE vf64 log_one_plus(vf64 x) {
    vi64 halve = x > 0.41421356237309503;
    vf64 s = select_lanes(halve, x - 1, x) / (x + select_lanes(halve, splat(3), splat(2)));
    vf64 square = maximum(splat(0x1p-40), magnitude(s));
    square *= square;
    vf64 series = splat(2. / 21);
#pragma GCC unroll 10
    for (int power = 19; power > 0; power -= 2)
        series = multiply_add(series, square, splat(2. / power));
    return multiply_add(series, s, select_lanes(halve, splat(LN2), splat(0)));
}

#endif
