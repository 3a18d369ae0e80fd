/* Masses: counts, or weights in fixed point. Being integers, they add up to the same sum in any
 * order, and the hull's cross products on them are exact. */
#ifndef DETCOST_ENGINE_MASS_H
#define DETCOST_ENGINE_MASS_H

#include <math.h>

#include "detcost/evaluate.h"
#include "engine/key.h"

__extension__ typedef unsigned __int128 mass_t;

enum { NON = DETCOST_NONTARGET, TAR = DETCOST_TARGET };

/* A weight is below 2^WEIGHT_BITS, so DETCOST_MAX_TRIALS of them stay below 2^126. */
#define WEIGHT_BITS 79

/* The power of two above the weights of a class. The floor keeps its inverse finite. */
static inline int weight_exponent(double max_weight) {
    int exponent;
    frexp(max_weight, &exponent);
    return exponent < -1000 ? -1000 : exponent;
}

/* Exact within a factor 2^26 of the largest weight; a positive weight never becomes zero. */
static inline mass_t mass_of_weight(double weight, int exponent) {
    uint64_t bits = bits_of(weight), hidden_bit = UINT64_C(1) << 52;
    int biased = (int)(bits >> 52);
    uint64_t digits = (bits & (hidden_bit - 1)) | (biased ? hidden_bit : 0);
    int shift = (biased ? biased : 1) - 1075 + WEIGHT_BITS - exponent;
    if (shift >= 0)
        return (mass_t)digits << shift;
    return shift > -64 ? ((digits - 1) >> -shift) + 1 : 1;
}

static inline double mass_as_double(mass_t mass) {
    return mass >> 63 ? (double)mass : (double)(int64_t)mass;
}

static inline unsigned mass_bits(mass_t mass) {
    return mass >> 64 ? 64 + bit_length((uint64_t)(mass >> 64)) : bit_length((uint64_t)mass);
}

struct product {
    mass_t high, low;
};

static inline struct product multiply_masses(mass_t a, mass_t b) {
    mass_t a_low = (uint64_t)a, a_high = a >> 64, b_low = (uint64_t)b, b_high = b >> 64;
    mass_t low = a_low * b_low;
    /* Even two masses added are below 2^127, so this sum has room. */
    mass_t middle = a_low * b_high + a_high * b_low + (low >> 64);
    return (struct product){a_high * b_high + (middle >> 64), middle << 64 | (uint64_t)low};
}

/* a * b < c * d, exactly. */
static inline bool product_is_less(mass_t a, mass_t b, mass_t c, mass_t d) {
    if (__builtin_expect(!((a | b | c | d) >> 64), 1))
        return (mass_t)(uint64_t)a * (uint64_t)b < (mass_t)(uint64_t)c * (uint64_t)d;
    struct product left = multiply_masses(a, b), right = multiply_masses(c, d);
    return left.high != right.high ? left.high < right.high : left.low < right.low;
}

/* part / whole <= 1, rounded once, so that scaling all the weights changes no rate. */
static inline double share_of(mass_t part, mass_t whole) {
    if (!(whole >> 53) || !part)
        return mass_as_double(part) / mass_as_double(whole);
    int shift = (int)mass_bits(whole) - (int)mass_bits(part);
    shift -= part << shift > whole;
    part <<= shift;
    /* The quotient now lies in (1/2, 1]. Move its 53 digits until it is within half of the last. */
    mass_t digits = (uint64_t)(mass_as_double(part) / mass_as_double(whole) * 0x1p53),
           scale = (mass_t)1 << 54;
    while (product_is_less(2 * digits + 1, whole, part, scale))
        digits++;
    while (product_is_less(part, scale, 2 * digits - 1, whole))
        digits--;
    return ldexp(mass_as_double(digits), -53 - shift);
}

#endif
