/* Fail each allocation in turn. A sanitizer finds what the failures leak. */
#include "trials.h"

static long allocations_left = -1;

void *__real_malloc(size_t size);
void *__real_calloc(size_t n, size_t size);
void *__real_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) {
    return allocations_left-- ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t n, size_t size) {
    return allocations_left-- ? __real_calloc(n, size) : NULL;
}

void *__wrap_realloc(void *block, size_t size) {
    return allocations_left-- ? __real_realloc(block, size) : NULL;
}

int main(void) {
    make_trials();
    for (long allowed = 0;; allowed++) {
        allocations_left = allowed;
        detcost_resampler *resampler;
        double figures[3 * WIDTH];
        int status =
            detcost_resampler_alloc(&trials, order, &groups, &query, DETCOST_EER_KALDI, &resampler);
        CHECK(!status == (resampler != NULL));
        if (!status)
            status = detcost_resampler_run(resampler, 5, 7, 3, figures);
        detcost_resampler_free(resampler);
        bool one_failed = allocations_left < 0;
        CHECK(status == (one_failed ? DETCOST_ENOMEM : DETCOST_SUCCESS));
        if (!one_failed) {
            CHECK(allowed > 20);
            return 0;
        }
    }
}
