/* The EER and detection costs of a few scores, first in one call and then pass by pass.
 *
 *     cc evaluate.c $(pkg-config --cflags --libs detcost) && ./a.out */
#include <stdio.h>

#include <detcost/engine.h>

static const double tar[] = {1.5, 3.25, -0.5, 2.0, 5.1};
static const double non[] = {-2.5, 0.25, -1.0, 1.75, -3.0, -4.2};
static const double priors[] = {0.05, 0.5};

static const detcost_trials chunks[] = {
    {.scores = tar, .stride = 1, .length = sizeof tar / sizeof *tar, .are_targets = true},
    {.scores = non, .stride = 1, .length = sizeof non / sizeof *non},
};
static const size_t n_chunks = sizeof chunks / sizeof *chunks;

static const detcost_query query = {
    .want = DETCOST_WANT_HULL_EER | DETCOST_WANT_MIN_DCF | DETCOST_WANT_ACT_DCF |
            DETCOST_WANT_THRESHOLDS,
    .priors = priors,
    .n_priors = sizeof priors / sizeof *priors,
};

/* Here the chunks could come from a file, or go to several threads with a tally each. */
static int run_pass(detcost_engine *engine, const detcost_plan *plan) {
    detcost_tally *tally = NULL;
    int status = detcost_tally_alloc(plan, &tally);
    for (size_t i = 0; i < n_chunks && !status; i++)
        status = detcost_tally_add(tally, &chunks[i]);
    if (!status)
        status = detcost_engine_advance(engine, tally);
    detcost_tally_free(tally);
    return status;
}

static int evaluate_in_passes(detcost_result **result) {
    detcost_engine *engine;
    const detcost_plan *plan;
    int status = detcost_engine_alloc(&query, &engine);
    while (!status && !(status = detcost_engine_plan(engine, &plan)) && plan)
        status = run_pass(engine, plan);
    if (!status)
        status = detcost_engine_result(engine, result);
    detcost_engine_free(engine);
    return status;
}

static void print(const char *title, const detcost_result *result) {
    printf("%s: EER %.2f %%\n", title, 100 * result->eer[DETCOST_EER_HULL]);
    for (size_t k = 0; k < query.n_priors; k++)
        printf("  prior %.2f: min DCF %.4f at threshold %.2f, actual DCF %.4f\n", priors[k],
               result->min_dcf[k], result->min_dcf_points[k].threshold, result->act_dcf[k]);
}

int main(void) {
    detcost_result *at_once = NULL, *in_passes = NULL;
    int status = detcost_evaluate(chunks, n_chunks, &query, &at_once);
    if (!status)
        status = evaluate_in_passes(&in_passes);
    if (status) {
        fprintf(stderr, "detcost: %s\n", detcost_strerror(status));
    } else {
        print("In one call", at_once);
        print("Pass by pass", in_passes);
    }
    detcost_result_free(at_once);
    detcost_result_free(in_passes);
    return status != DETCOST_SUCCESS;
}
