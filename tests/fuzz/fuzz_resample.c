/* Each resample against detcost_evaluate of the trials, weighted by their multiplicities. */
#include "detcost/resampling.h"
#include "input.h"

enum { N_RESAMPLES = 3, MAX_GROUPS = 16 };

static int by_score(const void *a, const void *b) {
    double x = ((const struct trial *)a)->score, y = ((const struct trial *)b)->score;
    return (x > y) - (x < y);
}

static void check_figure(double actual, double expected) {
    CHECK(actual == expected || fabs(actual - expected) <= 1e-12 * expected + 1e-290);
}

static void check_resample(const double *figures, detcost_trials trials, detcost_groups groups,
                           detcost_query query, enum detcost_eer_rule rule, const uint8_t *times) {
    double *weights = malloc(trials.length * sizeof *weights);
    for (size_t i = 0; i < trials.length; i++) {
        weights[i] =
            (trials.weights ? trials.weights[i] : 1) * times[groups.enrol ? groups.enrol[i] : i];
        if (groups.test && groups.test[i] != groups.enrol[i])
            weights[i] *= times[groups.test[i]];
    }
    trials.weights = weights;
    query.max_weight[0] = query.max_weight[1] = 0;
    detcost_result *result;
    int status = detcost_evaluate(&trials, 1, &query, &result);
    CHECK(status == (isnan(figures[0]) ? DETCOST_ETOOFEW : DETCOST_SUCCESS));
    if (!status) {
        check_figure(figures[DETCOST_FIGURE_EER], result->eer[rule]);
        check_figure(figures[DETCOST_FIGURE_MIN_CLLR], result->min_cllr);
        if (figures[DETCOST_FIGURE_CLLR] < INFINITY)
            check_figure(figures[DETCOST_FIGURE_CLLR], result->cllr);
        for (size_t k = 0; k < query.n_priors; k++) {
            check_figure(figures[DETCOST_FIGURE_DCFS + k], result->min_dcf[k]);
            check_figure(figures[DETCOST_FIGURE_DCFS + query.n_priors + k], result->act_dcf[k]);
        }
    }
    detcost_result_free(result);
    free(weights);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, data + size};
    uint64_t random = take(&input, 2), seed = random, first = take(&input, 1);
    enum detcost_eer_rule rule = (enum detcost_eer_rule)(take(&input, 1) % DETCOST_EER_RULES);
    size_t n_sides = take(&input, 1) % 3, n_groups = 1 + take(&input, 1) % MAX_GROUPS;
    struct list list = take_list(&input);
    size_t n = list.size;
    qsort(list.at, n, sizeof *list.at, by_score);
    weigh(&list, one_in(&random, 2) ? WHOLE : UNWEIGHTED, &random);
    struct questions questions;
    ask(&questions, &list, DETCOST_WANT_ALL, false, &random);

    double *scores = malloc(n * sizeof *scores), *weights = malloc(n * sizeof *weights);
    uint8_t *labels = malloc(n), *times = malloc(n + MAX_GROUPS);
    uint32_t *sides = malloc(2 * n * sizeof *sides);
    uint64_t *order = malloc(n * sizeof *order);
    for (size_t rank = 0; rank < n; rank++) {
        size_t i = order[rank] = (rank + seed) % n;
        scores[i] = list.at[rank].score;
        weights[i] = list.at[rank].weight;
        labels[i] = list.at[rank].target;
        sides[i] = (uint32_t)random_below(&random, n_groups);
        sides[n + i] = (uint32_t)random_below(&random, n_groups);
    }
    detcost_trials trials = {scores, 1, n, false, false, labels, list.weighted ? weights : NULL};
    detcost_groups groups = {n_sides > 0 ? sides : NULL, n_sides > 1 ? sides + n : NULL, n_groups};

    size_t row = DETCOST_FIGURE_DCFS + 2 * questions.query.n_priors;
    double *figures = malloc(N_RESAMPLES * row * sizeof *figures);
    detcost_resampler *resampler;
    CHECK_OK(detcost_resampler_alloc(&trials, order, &groups, &questions.query, rule, &resampler));
    CHECK_OK(detcost_resampler_run(resampler, seed, first, N_RESAMPLES, figures));
    for (size_t i = 0; i < N_RESAMPLES; i++) {
        CHECK_OK(detcost_multiplicities(seed, first + i, n_sides ? n_groups : n, times));
        check_resample(figures + i * row, trials, groups, questions.query, rule, times);
    }
    detcost_resampler_free(resampler);
    void *owned[] = {figures, order, sides, times, labels, weights, scores, list.at};
    for (size_t i = 0; i < LENGTH(owned); i++)
        free(owned[i]);
    return 0;
}
