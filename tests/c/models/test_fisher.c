#include "../check.h"
#include "detcost/fisher.h"

static const detcost_sample C1 = {.par = {0, 0, 0.3, 0.3, 0.5}}, C2 = {.par = {4, 4, 1, 1, 0.4}};

static void test_worked_example(void) {
    double w[4], cut;
    CHECK_OK(detcost_fisher_proj(&C1, &C2, w, 3));
    CHECK_CLOSE(w[0], 2.60586319, 1e-8);
    CHECK_CLOSE(w[3], 2.60586319, 1e-8);
    CHECK_OK(detcost_fisher_cut(0.8, w, 3, &C1, &C2, &cut));
    CHECK_CLOSE(cut, 5.20285235, 1e-8);
}

static void test_strided_results(void) {
    detcost_normal par = {1.5, -2.5, 0.5, 7, -0.25};
    double mean[3] = {0}, cov[5] = {0};
    CHECK_OK(detcost_normal_mean(&par, mean + 2, -2));
    CHECK(mean[2] == 1.5 && mean[1] == 0 && mean[0] == -2.5);
    CHECK_OK(detcost_normal_cov(&par, cov, 3));
    CHECK(cov[0] == 0.25 && cov[1] == -0.875 && cov[2] == 0 && cov[3] == -0.875 && cov[4] == 49);
}

static void test_estimate(void) {
    double points[] = {1, 2, 3, 3, 5, 10};
    detcost_sample sample;
    CHECK_OK(detcost_sample_from_points(points, 2, points + 1, 2, 3, &sample));
    CHECK(sample.par.mu_x == 3 && sample.par.mu_y == 5 && sample.par.sigma_x == 2);
    CHECK_CLOSE(sample.par.sigma_y, sqrt(19), 1e-15);
    CHECK_CLOSE(sample.par.rho, 4 / sqrt(19), 1e-15);

    CHECK(detcost_sample_from_points(points, 2, points + 1, 2, 1, &sample) == DETCOST_ETOOFEW);
    points[3] = 1e200;
    CHECK(detcost_sample_from_points(points, 2, points + 1, 2, 3, &sample) == DETCOST_ELIMIT);
    points[3] = INFINITY;
    CHECK(detcost_sample_from_points(points, 2, points + 1, 2, 3, &sample) == DETCOST_ENAN);
}

static double log_density(double t, double mean, double sigma) {
    return -log(sigma) - (t - mean) * (t - mean) / (2 * sigma * sigma);
}

static void test_densities_and_llr_meet_the_ratio_at_the_cut(void) {
    uint64_t seed = 5;
    int n_finite = 0, n_trials = 2000;
    for (int i = 0; i < n_trials; i++) {
        detcost_projection line = {9 * random_normal(&seed), 3 * random_normal(&seed),
                                   0.2 + random_uniform(&seed), 0.2 + random_uniform(&seed)};
        double log_ratio = 5 * random_normal(&seed), ratio = exp(log_ratio), cut;
        CHECK_OK(detcost_projection_cuts(&line, &ratio, 1, &cut));
        double llrs[] = {line.mean1 - 1e4, line.mean1 + 1e4, isfinite(cut) ? cut : 0};
        CHECK_OK(detcost_projection_llrs(&line, llrs, 3));
        CHECK((llrs[0] > log_ratio) == ((line.mean1 - 1e4 - cut) * line.distance > 0));
        CHECK((llrs[1] > log_ratio) == ((line.mean1 + 1e4 - cut) * line.distance > 0));
        if (isfinite(cut)) {
            n_finite++;
            double llr = log_density(cut, line.mean1 + line.distance, line.sigma2) -
                         log_density(cut, line.mean1, line.sigma1);
            CHECK(fabs(llr - log_ratio) < 1e-9 && fabs(llrs[2] - log_ratio) < 1e-9);
        }
    }
    CHECK(n_finite > n_trials / 2 && n_finite < n_trials);
}

static void test_llr_overflows_to_infinity(void) {
    double values[] = {-1e308, 1e308};
    CHECK_OK(detcost_projection_llrs(&(detcost_projection){0, 3e-3, 1e-3, 1e-3}, values, 2));
    CHECK(values[0] == -INFINITY && values[1] == INFINITY);
}

static int proj_status(detcost_normal first, detcost_normal second) {
    double w[2];
    return detcost_fisher_proj(&(detcost_sample){.par = first}, &(detcost_sample){.par = second}, w,
                               1);
}

static void test_errors(void) {
    CHECK(proj_status(C1.par, (detcost_normal){1, 1, 1, 1, 1.5}) == DETCOST_EDOM);
    CHECK(proj_status(C1.par, (detcost_normal){1, 1, -1, 1, 0}) == DETCOST_EDOM);
    CHECK(proj_status((detcost_normal){NAN, 1, 1, 1, 0}, C2.par) == DETCOST_ENAN);
    CHECK(proj_status(C1.par, C1.par) == DETCOST_ESAMEMEAN);
    CHECK(proj_status((detcost_normal){0, 0, 0, 1, 0}, (detcost_normal){1, 0, 0, 2, 0}) ==
          DETCOST_ESING);
    CHECK(proj_status((detcost_normal){0, 0, 1e-200, 1, 0}, (detcost_normal){1, 0, 0, 2, 0}) ==
          DETCOST_ELIMIT);
    CHECK_OK(proj_status((detcost_normal){0, 0, 1e-8, 1e8, 0.9}, (detcost_normal){1, 0, 0, 2, 0}));

    double w[] = {1, -1}, cut;
    detcost_sample flat = {.par = {3, 1, 2, 2, 1}}, apart = {.par = {3, 1, 2, 2, 0}};
    CHECK(detcost_fisher_proj(&C1, NULL, w, 1) == DETCOST_EINVAL);
    CHECK(detcost_fisher_cut(1, w, 1, &C1, &apart, NULL) == DETCOST_EINVAL);
    CHECK(detcost_fisher_cut(0, w, 1, &C1, &apart, &cut) == DETCOST_EDOM);
    CHECK(detcost_fisher_cut(NAN, w, 1, &C1, &apart, &cut) == DETCOST_ENAN);
    CHECK(detcost_fisher_cut(1, w, 1, &C1, &C2, &cut) == DETCOST_ESAMEMEAN);
    CHECK(detcost_fisher_cut(1, w, 1, &C1, &flat, &cut) == DETCOST_ENOSPREAD);
}

int main(void) {
    test_worked_example();
    test_strided_results();
    test_estimate();
    test_densities_and_llr_meet_the_ratio_at_the_cut();
    test_llr_overflows_to_infinity();
    test_errors();
    return 0;
}
