/* Assertions and a seeded generator for the C tests. */
#ifndef DETCOST_TESTS_CHECK_H
#define DETCOST_TESTS_CHECK_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK_OK(call) CHECK((call) == DETCOST_SUCCESS)
#define CHECK_CLOSE(actual, expected, tolerance)                                                   \
    CHECK(fabs((actual) - (expected)) <= (tolerance) * fabs(expected))

static inline uint64_t random_bits(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    uint64_t x = (*state ^ *state >> 32) * 0xd6e8feb86659fd93u;
    return x ^ x >> 32;
}

static inline double random_uniform(uint64_t *state) {
    return ((double)(random_bits(state) >> 12) + 0.5) * 0x1p-52;
}

static inline double random_normal(uint64_t *state) {
    double radius = sqrt(-2 * log(random_uniform(state)));
    return radius * cos(6.283185307179586 * random_uniform(state));
}

#endif
