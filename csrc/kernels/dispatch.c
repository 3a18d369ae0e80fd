#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/table.h"

extern const struct kernels detcost_kernels_baseline, detcost_kernels_avx2, detcost_kernels_avx512;

/* The probes match the flags in meson.build. They also check that the OS saves the registers. */
#define RUNS(feature) __builtin_cpu_supports(feature)
#define RUNS_AVX2 (RUNS("avx2") && RUNS("fma") && RUNS("bmi") && RUNS("bmi2") && RUNS("popcnt"))
#define RUNS_AVX512                                                                                \
    (RUNS_AVX2 && RUNS("avx512f") && RUNS("avx512dq") && RUNS("avx512bw") && RUNS("avx512vl"))

static const struct kernels *choose_kernels(void) {
    const struct kernels *narrowest_first[] = {
        &detcost_kernels_baseline,
#ifdef DETCOST_HAVE_AVX2
        RUNS_AVX2 ? &detcost_kernels_avx2 : NULL,
#endif
#ifdef DETCOST_HAVE_AVX512
        RUNS_AVX512 ? &detcost_kernels_avx512 : NULL,
#endif
        NULL,
    };
    const char *cap = getenv("DETCOST_KERNEL");
    const struct kernels *const *choice = narrowest_first;
    while (choice[1] && !(cap && strcmp(cap, (*choice)->name) == 0))
        choice++;
    return *choice;
}

const struct kernels *detcost_kernels(void) {
    static _Atomic(const struct kernels *) chosen;
    const struct kernels *kernels = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (!kernels) {
        kernels = choose_kernels();
        atomic_store_explicit(&chosen, kernels, memory_order_relaxed);
    }
    return kernels;
}
