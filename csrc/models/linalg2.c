#include "models/linalg2.h"

#include <math.h>

/* An estimated correlation is good to about 1e-15, and to 1e-13 at worst. A share of the variance
 * below this is therefore rounding, or known to too few digits to divide by. */
static const double NEGLIGIBLE = 1e-12;

struct covariance2 detcost_covariance2(double xx, double xy, double yy) {
    struct covariance2 matrix = {sqrt(fmax(xx, 0)), sqrt(fmax(yy, 0)), 0};
    if (xx > 0 && yy > 0)
        matrix.rho = fmax(-1, fmin(1, xy / matrix.sigma_x / matrix.sigma_y));
    return matrix;
}

struct covariance2 detcost_covariance2_sum(struct covariance2 a, struct covariance2 b) {
    struct covariance2 sum = {hypot(a.sigma_x, b.sigma_x), hypot(a.sigma_y, b.sigma_y), 0};
    if (sum.sigma_x > 0 && sum.sigma_y > 0)
        sum.rho = a.rho * (a.sigma_x / sum.sigma_x) * (a.sigma_y / sum.sigma_y) +
                  b.rho * (b.sigma_x / sum.sigma_x) * (b.sigma_y / sum.sigma_y);
    return sum;
}

bool detcost_covariance2_solve(struct covariance2 matrix, struct vector2 right,
                               struct vector2 *solution) {
    double determinant = (1 - matrix.rho) * (1 + matrix.rho);
    if (matrix.sigma_x == 0 || matrix.sigma_y == 0 || determinant < NEGLIGIBLE)
        return false;
    double x = right.x / matrix.sigma_x, y = right.y / matrix.sigma_y;
    solution->x = (x - matrix.rho * y) / determinant / matrix.sigma_x;
    solution->y = (y - matrix.rho * x) / determinant / matrix.sigma_y;
    return true;
}

double detcost_covariance2_spread(struct covariance2 matrix, struct vector2 w) {
    double x = w.x * matrix.sigma_x, y = w.y * matrix.sigma_y;
    /* The length of L'w, for the Cholesky factor L. */
    double spread = hypot(x + matrix.rho * y, y * sqrt((1 - matrix.rho) * (1 + matrix.rho)));
    return spread < sqrt(NEGLIGIBLE / 4) * hypot(x, y) ? 0 : spread;
}
