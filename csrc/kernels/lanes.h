/* Choosing lanes of a vector, with the choice held as one bit a lane. */
#ifndef DETCOST_KERNELS_LANES_H
#define DETCOST_KERNELS_LANES_H

#include <stddef.h>

#include "kernels/simd.h"

#define ALL_LANES ((1u << LANES) - 1)

INLINE unsigned lanes_less(vf64 a, vf64 b) {
#if LANES == 8
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif LANES == 4
    return (unsigned)_mm256_movemask_pd((vf64)(a < b));
#elif defined(__x86_64__)
    return (unsigned)_mm_movemask_pd((vf64)(a < b));
#else
    vi64 bits = (a < b) & (vi64){1, 2};
    return (unsigned)(bits[0] | bits[1]);
#endif
}

INLINE unsigned lanes_between(vf64 low, vf64 v, vf64 high) {
#if LANES == 8
    return _mm512_mask_cmp_pd_mask((__mmask8)lanes_less(low, v), v, high, _CMP_LT_OQ);
#else
    return lanes_less(low, v) & lanes_less(v, high);
#endif
}

INLINE unsigned lanes_labelled(const uint8_t *labels) {
#if LANES == 2
    return (labels[0] != 0) + 2u * (labels[1] != 0);
#else
    int64_t bytes = 0;
    memcpy(&bytes, labels, LANES);
    __m128i are_zero = _mm_cmpeq_epi8(_mm_cvtsi64_si128(bytes), _mm_setzero_si128());
    return ~(unsigned)_mm_movemask_epi8(are_zero) & ALL_LANES;
#endif
}

INLINE size_t count_lanes(unsigned lanes) {
#if LANES == 2
    return (lanes + 1) >> 1;
#else
    return (size_t)__builtin_popcount(lanes);
#endif
}

/* Store the chosen lanes side by side, and return how many. A whole vector may be written. */
INLINE size_t append_lanes(double *to, vf64 v, unsigned lanes) {
#if LANES == 8
    store(to, _mm512_mask_compress_pd(v, (__mmask8)lanes, v));
#elif LANES == 4
#define ORDER(a, b, c, d)                                                                          \
    { 2 * a, 2 * a + 1, 2 * b, 2 * b + 1, 2 * c, 2 * c + 1, 2 * d, 2 * d + 1 }
    static const _Alignas(32) int32_t orders[16][8] = {
        ORDER(0, 0, 0, 0), ORDER(0, 0, 0, 0), ORDER(1, 0, 0, 0), ORDER(0, 1, 0, 0),
        ORDER(2, 0, 0, 0), ORDER(0, 2, 0, 0), ORDER(1, 2, 0, 0), ORDER(0, 1, 2, 0),
        ORDER(3, 0, 0, 0), ORDER(0, 3, 0, 0), ORDER(1, 3, 0, 0), ORDER(0, 1, 3, 0),
        ORDER(2, 3, 0, 0), ORDER(0, 2, 3, 0), ORDER(1, 2, 3, 0), ORDER(0, 1, 2, 3)};
    __m256i order = _mm256_load_si256((const __m256i *)orders[lanes]);
    store(to, (vf64)_mm256_permutevar8x32_epi32((__m256i)v, order));
#else
    to[0] = v[0];
    to[lanes & 1] = v[1];
#endif
    return count_lanes(lanes);
}

/* The first n < LANES values, then `filler`. */
INLINE vf64 load_some(const double *from, size_t n, double filler) {
    vf64 v = splat(filler);
    for (size_t lane = 0; lane < n; lane++)
        v[lane] = from[lane];
    return v;
}

/* The product of the low halves of the lanes. */
INLINE vu64 multiply_halves(vu64 a, vu64 b) {
#if LANES == 8
    return (vu64)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif LANES == 4
    return (vu64)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#elif defined(__x86_64__)
    return (vu64)_mm_mul_epu32((__m128i)a, (__m128i)b);
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

#endif
