/* Any trials and any query, at once and in passes, against a plain sort. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, data + size};
    uint64_t random = take(&input, 2);
    unsigned want = (unsigned)take(&input, 1), options = (unsigned)take(&input, 1);
    size_t max_bins = take(&input, 1), max_kept = take(&input, 1);
    double prior = take_double(&input, 0.5), threshold = take_double(&input, 0);
    struct list list = take_list(&input);
    weigh(&list, options & 1 ? (enum weighting)((options >> 2) % N_WEIGHTINGS) : UNWEIGHTED,
          &random);

    struct questions questions;
    ask(&questions, &list, want, options & 2, &random);
    if (prior > 0 && prior < 1)
        questions.priors[0] = prior;
    if (!isnan(threshold))
        questions.thresholds[0] = threshold;
    questions.query.max_bins = 1 + max_bins;
    questions.query.max_kept = max_kept ? max_kept + list.size / 32 : 0;
    check_list(&list, &questions.query, &random);
    free(list.at);
    return 0;
}
