/* Classes in the plane, and the direction that separates them. */
#include "detcost/fisher.h"

#include <float.h>
#include <math.h>

#include "models/linalg2.h"

/* Below this, the squares that were summed had begun to lose digits to underflow. */
static const double SMALLEST_VARIANCE = DBL_MIN / DBL_EPSILON;

static int check_normal(const detcost_normal *par) {
    if (!par)
        return DETCOST_EINVAL;
    if (!isfinite(par->mu_x) || !isfinite(par->mu_y) || !isfinite(par->sigma_x) ||
        !isfinite(par->sigma_y) || !isfinite(par->rho))
        return DETCOST_ENAN;
    return par->sigma_x < 0 || par->sigma_y < 0 || fabs(par->rho) > 1 ? DETCOST_EDOM
                                                                      : DETCOST_SUCCESS;
}

static int check_classes(const detcost_sample *c1, const detcost_sample *c2) {
    if (!c1 || !c2)
        return DETCOST_EINVAL;
    int status = check_normal(&c1->par);
    return status ? status : check_normal(&c2->par);
}

static struct covariance2 covariance(const detcost_sample *sample) {
    return (struct covariance2){sample->par.sigma_x, sample->par.sigma_y, sample->par.rho};
}

static struct vector2 between_means(const detcost_sample *from, const detcost_sample *to) {
    return (struct vector2){(to->par.mu_x - from->par.mu_x) + (to->mu_rest[0] - from->mu_rest[0]),
                            (to->par.mu_y - from->par.mu_y) + (to->mu_rest[1] - from->mu_rest[1])};
}

/* Means count as equal if they differ by no more than the error of summing the points. */
static bool is_rounding(double gap, double sigma) {
    return fabs(gap) <= 16 * DBL_EPSILON * sigma;
}

int detcost_sample_from_moments(const detcost_moments *moments, detcost_sample *sample) {
    if (!moments || !sample)
        return DETCOST_EINVAL;
    if (moments->n < 2)
        return DETCOST_ETOOFEW;
    double mean[2], entries[3];
    for (int axis = 0; axis < 2; axis++) {
        mean[axis] = moments->origin[axis] + moments->offset[axis];
        if (!isfinite(mean[axis]))
            return DETCOST_ENAN;
    }
    for (int i = 0; i < 3; i++) {
        entries[i] = moments->scatter[i] / (double)(moments->n - 1);
        if (!isfinite(entries[i]))
            return DETCOST_ELIMIT;
    }
    for (int axis = 0; axis < 2; axis++) {
        bool varies = entries[2 * axis] != 0 || moments->offset[axis] != 0;
        if (varies && entries[2 * axis] < SMALLEST_VARIANCE)
            return DETCOST_ELIMIT;
    }
    struct covariance2 cov = detcost_covariance2(entries[0], entries[1], entries[2]);
    sample->par = (detcost_normal){mean[0], mean[1], cov.sigma_x, cov.sigma_y, cov.rho};
    for (int axis = 0; axis < 2; axis++)
        sample->mu_rest[axis] = (moments->origin[axis] - mean[axis]) + moments->offset[axis];
    return DETCOST_SUCCESS;
}

int detcost_sample_from_points(const double *x, ptrdiff_t x_stride, const double *y,
                               ptrdiff_t y_stride, size_t n, detcost_sample *sample) {
    detcost_moments moments = {0};
    int status = detcost_moments_add(&moments, x, x_stride, y, y_stride, n);
    return status ? status : detcost_sample_from_moments(&moments, sample);
}

int detcost_normal_mean(const detcost_normal *par, double *mean, ptrdiff_t stride) {
    int status = mean ? check_normal(par) : DETCOST_EINVAL;
    if (status)
        return status;
    mean[0] = par->mu_x;
    mean[stride] = par->mu_y;
    return DETCOST_SUCCESS;
}

int detcost_normal_cov(const detcost_normal *par, double *cov, ptrdiff_t tda) {
    int status = cov ? check_normal(par) : DETCOST_EINVAL;
    if (status)
        return status;
    cov[0] = par->sigma_x * par->sigma_x;
    cov[1] = cov[tda] = par->rho * par->sigma_x * par->sigma_y;
    cov[tda + 1] = par->sigma_y * par->sigma_y;
    return isfinite(cov[0]) && isfinite(cov[tda + 1]) ? DETCOST_SUCCESS : DETCOST_ELIMIT;
}

int detcost_fisher_proj(const detcost_sample *c1, const detcost_sample *c2, double *w,
                        ptrdiff_t stride) {
    int status = w ? check_classes(c1, c2) : DETCOST_EINVAL;
    if (status)
        return status;
    struct covariance2 within = detcost_covariance2_sum(covariance(c1), covariance(c2));
    struct vector2 gap = between_means(c1, c2), direction;
    if (is_rounding(gap.x, within.sigma_x) && is_rounding(gap.y, within.sigma_y))
        return DETCOST_ESAMEMEAN;
    if (!detcost_covariance2_solve(within, gap, &direction))
        return DETCOST_ESING;
    if (!isfinite(direction.x) || !isfinite(direction.y))
        return DETCOST_ELIMIT;
    w[0] = direction.x;
    w[stride] = direction.y;
    return DETCOST_SUCCESS;
}

int detcost_fisher_project(const double *w, ptrdiff_t stride, const detcost_sample *c1,
                           const detcost_sample *c2, detcost_projection *projection) {
    int status = w && projection ? check_classes(c1, c2) : DETCOST_EINVAL;
    if (status)
        return status;
    struct vector2 direction = {w[0], w[stride]};
    if (!isfinite(direction.x) || !isfinite(direction.y))
        return DETCOST_ENAN;
    detcost_projection seen = {
        .mean1 = dot2(direction, (struct vector2){c1->par.mu_x, c1->par.mu_y}),
        .distance = dot2(direction, between_means(c1, c2)),
        .sigma1 = detcost_covariance2_spread(covariance(c1), direction),
        .sigma2 = detcost_covariance2_spread(covariance(c2), direction),
    };
    if (!isfinite(seen.mean1 + seen.distance) || !isfinite(seen.sigma1 + seen.sigma2))
        return DETCOST_ELIMIT;
    *projection = seen;
    if (is_rounding(seen.distance, hypot(seen.sigma1, seen.sigma2)))
        return DETCOST_ESAMEMEAN;
    return seen.sigma1 > 0 && seen.sigma2 > 0 ? DETCOST_SUCCESS : DETCOST_ENOSPREAD;
}

int detcost_fisher_cut(double ratio, const double *w, ptrdiff_t stride, const detcost_sample *c1,
                       const detcost_sample *c2, double *cut) {
    detcost_projection projection;
    int status = detcost_fisher_project(w, stride, c1, c2, &projection);
    return status ? status : detcost_projection_cuts(&projection, &ratio, 1, cut);
}
