#include <string.h>

#include "trials.h"

enum { SEED = 77, FIRST = 5, N_RESAMPLES = 13 };

static void check_resample(const double *figures, uint64_t resample, const detcost_trials *given,
                           const detcost_groups *sides, enum detcost_eer_rule rule) {
    uint8_t drawn[N];
    double products[N];
    CHECK_OK(detcost_multiplicities(SEED, resample, N, drawn));
    for (size_t i = 0; i < N; i++) {
        products[i] = (given->weights ? weights[i] : 1) * drawn[sides ? test[i] : i];
        if (sides && sides->enrol && enrol[i] != test[i])
            products[i] *= drawn[enrol[i]];
    }
    detcost_trials reweighted = *given;
    reweighted.weights = products;
    detcost_query all = query;
    all.want = DETCOST_WANT_ALL;
    all.max_weight[0] = all.max_weight[1] = 200;
    detcost_result *expected;
    CHECK_OK(detcost_evaluate(&reweighted, 1, &all, &expected));
    CHECK_CLOSE(figures[DETCOST_FIGURE_EER], expected->eer[rule], 1e-12);
    CHECK_CLOSE(figures[DETCOST_FIGURE_CLLR], expected->cllr, 1e-12);
    CHECK_CLOSE(figures[DETCOST_FIGURE_MIN_CLLR], expected->min_cllr, 1e-12);
    for (size_t k = 0; k < N_PRIORS; k++) {
        CHECK_CLOSE(figures[DETCOST_FIGURE_DCFS + k], expected->min_dcf[k], 1e-12);
        CHECK_CLOSE(figures[DETCOST_FIGURE_DCFS + N_PRIORS + k], expected->act_dcf[k], 1e-12);
    }
    detcost_result_free(expected);
}

static void test_figures(const detcost_trials *given, const detcost_groups *sides) {
    for (enum detcost_eer_rule rule = 0; rule < DETCOST_EER_RULES; rule++) {
        detcost_resampler *resampler;
        double figures[N_RESAMPLES * WIDTH], alone[WIDTH];
        CHECK_OK(detcost_resampler_alloc(given, order, sides, &query, rule, &resampler));
        CHECK_OK(detcost_resampler_run(resampler, SEED, FIRST, N_RESAMPLES, figures));
        for (size_t i = 0; i < N_RESAMPLES; i++) {
            check_resample(figures + i * WIDTH, FIRST + i, given, sides, rule);
            CHECK_OK(detcost_resampler_run(resampler, SEED, FIRST + i, 1, alone));
            CHECK(memcmp(alone, figures + i * WIDTH, sizeof alone) == 0);
        }
        CHECK_OK(detcost_resampler_run(resampler, SEED, 0, 0, NULL));
        CHECK(detcost_resampler_run(resampler, SEED, 0, 1, NULL) == DETCOST_EINVAL);
        detcost_resampler_free(resampler);
    }
}

static int status_of(const detcost_trials *given, const uint64_t *ranks,
                     const detcost_groups *sides, const detcost_query *asked, int rule) {
    detcost_resampler *resampler;
    int status = detcost_resampler_alloc(given, ranks, sides, asked, rule, &resampler);
    CHECK(!status == (resampler != NULL));
    detcost_resampler_free(resampler);
    return status;
}

#define CHECK_REFUSED(place, value, status)                                                        \
    do {                                                                                           \
        place = value;                                                                             \
        CHECK(status_of(&trials, order, &groups, &query, 0) == status);                            \
        make_trials();                                                                             \
    } while (0)

static void test_errors(void) {
    CHECK(detcost_resampler_alloc(&trials, order, NULL, &query, 0, NULL) == DETCOST_EINVAL);
    CHECK(status_of(NULL, order, NULL, &query, 0) == DETCOST_EINVAL);
    CHECK(status_of(&trials, NULL, NULL, &query, 0) == DETCOST_EINVAL);
    CHECK(status_of(&trials, order, NULL, NULL, 0) == DETCOST_EINVAL);
    CHECK(status_of(&trials, order, NULL, &query, DETCOST_EER_RULES) == DETCOST_EINVAL);
    CHECK(status_of(&(detcost_trials){0}, NULL, NULL, &query, 0) == DETCOST_ETOOFEW);
    detcost_query bad_prior = {.n_priors = 1, .priors = (double[]){1}};
    CHECK(status_of(&trials, order, NULL, &bad_prior, 0) == DETCOST_EDOM);
    detcost_groups too_many = {enrol, NULL, (size_t)DETCOST_MAX_RESAMPLED + 1};
    CHECK(status_of(&trials, order, &too_many, &query, 0) == DETCOST_ELIMIT);

    weights[9] = 1;
    CHECK_REFUSED(scores[9], NAN, DETCOST_ENAN);
    weights[9] = 1;
    CHECK_REFUSED(scores[9], -99, DETCOST_EINVAL);
    CHECK_REFUSED(weights[9], -1, DETCOST_EDOM);
    CHECK_REFUSED(weights[9], INFINITY, DETCOST_EDOM);
    CHECK_REFUSED(enrol[9], N_GROUPS, DETCOST_EDOM);
    CHECK_REFUSED(test[9], N_GROUPS, DETCOST_EDOM);
    CHECK_REFUSED(order[9], N, DETCOST_EINVAL);
    CHECK_REFUSED(order[9], order[8], DETCOST_EINVAL);
    memset(labels, 1, N);
    CHECK(status_of(&trials, order, NULL, &query, 0) == DETCOST_ETOOFEW);

    double figures[WIDTH];
    uint8_t drawn[1];
    CHECK(detcost_resampler_run(NULL, 0, 0, 1, figures) == DETCOST_EINVAL);
    CHECK(detcost_multiplicities(0, 0, 1, NULL) == DETCOST_EINVAL);
    CHECK(detcost_multiplicities(0, 0, too_many.n_groups, drawn) == DETCOST_ELIMIT);
}

int main(void) {
    make_trials();
    detcost_trials unweighted = trials;
    unweighted.weights = NULL;
    const detcost_groups *sides[] = {NULL, &groups, &(detcost_groups){NULL, test, N_GROUPS}};
    for (size_t i = 0; i < 3; i++) {
        test_figures(&trials, sides[i]);
        test_figures(&unweighted, sides[i]);
    }
    test_errors();
    return 0;
}
