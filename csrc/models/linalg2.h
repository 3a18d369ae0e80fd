/* Linear algebra on 2 x 2 covariance matrices. They are held as two standard deviations and a
 * correlation, so that nothing squares a unit: no test depends on one, and no step overflows. */
#ifndef DETCOST_MODELS_LINALG2_H
#define DETCOST_MODELS_LINALG2_H

#include <stdbool.h>

struct vector2 {
    double x, y;
};

struct covariance2 {
    double sigma_x, sigma_y, rho;
};

static inline double dot2(struct vector2 a, struct vector2 b) {
    return a.x * b.x + a.y * b.y;
}

/* From the entries of the matrix. rho is 0 if a coordinate is constant. */
struct covariance2 detcost_covariance2(double xx, double xy, double yy);

struct covariance2 detcost_covariance2_sum(struct covariance2 a, struct covariance2 b);

/* solution = matrix^-1 right. False if the matrix is singular to within rounding. */
bool detcost_covariance2_solve(struct covariance2 matrix, struct vector2 right,
                               struct vector2 *solution);

/* sqrt(w' matrix w), or 0 if rounding could account for all of it. */
double detcost_covariance2_spread(struct covariance2 matrix, struct vector2 w);

#endif
