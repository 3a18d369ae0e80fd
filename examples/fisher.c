/* Fuse two made-up scores with a Fisher discriminant, and evaluate the result on new trials.
 *
 *     cc fisher.c $(pkg-config --cflags --libs detcost) -lm -o fisher && ./fisher
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <detcost/evaluate.h>
#include <detcost/fisher.h>
#include <detcost/fusion.h>

enum { N = 20000 };

static void check(int status) {
    if (status != DETCOST_SUCCESS) {
        fprintf(stderr, "detcost: %s\n", detcost_strerror(status));
        exit(EXIT_FAILURE);
    }
}

static double uniform(void) {
    return (rand() + 0.5) / (RAND_MAX + 1.0);
}

/* Fills N rows of two scores. */
static void draw(detcost_normal par, double *points) {
    for (size_t i = 0; i < N; i++) {
        double radius = sqrt(-2 * log(uniform())), angle = 2 * acos(-1) * uniform();
        double u = radius * cos(angle), v = radius * sin(angle);
        points[2 * i] = par.mu_x + par.sigma_x * u;
        points[2 * i + 1] =
            par.mu_y + par.sigma_y * (par.rho * u + sqrt(1 - par.rho * par.rho) * v);
    }
}

static void fuse(const double *points, const double w[2], const detcost_projection *projection,
                 double *llrs) {
    detcost_matrix scores = {
        .data = points, .n_rows = N, .n_columns = 2, .row_stride = 2, .column_stride = 1};
    check(detcost_fuse_linear(&scores, w, 0, llrs));
    check(detcost_projection_llrs(projection, llrs, N));
}

int main(void) {
    const detcost_normal non_truth = {0, 0, 1, 10, 0.2}, tar_truth = {3, 25, 1.2, 12, 0.1};
    static double non[2 * N], tar[2 * N], non_llrs[N], tar_llrs[N];

    /* Fit. For a gsl_matrix m, the points are m->data, m->tda, m->data + 1, m->tda, m->size1. */
    draw(non_truth, non);
    draw(tar_truth, tar);
    detcost_sample c1, c2;
    check(detcost_sample_from_points(non, 2, non + 1, 2, N, &c1));
    check(detcost_sample_from_points(tar, 2, tar + 1, 2, N, &c2));
    double w[2], cut;
    check(detcost_fisher_proj(&c1, &c2, w, 1));
    check(detcost_fisher_cut(1, w, 1, &c1, &c2, &cut));
    printf("w = (%.4f, %.4f), cut at equal priors = %.4f\n", w[0], w[1], cut);

    /* Turn new trials into log-likelihood ratios. */
    draw(non_truth, non);
    draw(tar_truth, tar);
    detcost_projection projection;
    check(detcost_fisher_project(w, 1, &c1, &c2, &projection));
    fuse(non, w, &projection, non_llrs);
    fuse(tar, w, &projection, tar_llrs);

    /* Evaluate each score alone, where it lies, and then their fusion. */
    for (int column = 0; column < 2; column++) {
        double eer;
        check(detcost_eer(tar + column, 2, N, non + column, 2, N, &eer));
        printf("score %d: EER %.2f %%\n", column + 1, 100 * eer);
    }
    const double prior = 0.05;
    detcost_trials sets[] = {{.scores = tar_llrs, .stride = 1, .length = N, .are_targets = true},
                             {.scores = non_llrs, .stride = 1, .length = N}};
    detcost_query query = {.want = DETCOST_WANT_ALL, .n_priors = 1, .priors = &prior};
    detcost_result *result;
    check(detcost_evaluate(sets, 2, &query, &result));
    printf("fused:   EER %.2f %%, Cllr %.3f; at prior %g, minDCF %.3f and actDCF %.3f\n",
           100 * result->eer[DETCOST_EER_HULL], result->cllr, prior, result->min_dcf[0],
           result->act_dcf[0]);
    detcost_result_free(result);
    return EXIT_SUCCESS;
}
