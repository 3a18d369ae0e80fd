"""The Fisher discriminant in two dimensions, by the textbook formulas.

A class is a `detcost.Normal2D` or an n x 2 array-like of points. Sums are exact fractions, so the
formulas can stand as they are printed without losing digits.
"""

import math
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = tuple[Fraction, Fraction]
Symmetric = tuple[Fraction, Fraction, Fraction]  # xx, xy and yy


def normal_mean(par: Any) -> NDArray[np.float64]:
    """Give the mean vector of a class."""
    return np.array(_mean_and_cov(par)[0], dtype=np.float64)


def normal_cov(par: Any) -> NDArray[np.float64]:
    """Give the 2 x 2 covariance of a class, with divisor n - 1 if it is estimated."""
    xx, xy, yy = _mean_and_cov(par)[1]
    return np.array([[xx, xy], [xy, yy]], dtype=np.float64)


def fisher_proj(c1: Any, c2: Any) -> NDArray[np.float64]:
    """Give ``w = (Cov1 + Cov2)^-1 (mean2 - mean1)``."""
    (mean1, cov1), (mean2, cov2) = _mean_and_cov(c1), _mean_and_cov(c2)
    dx, dy = mean2[0] - mean1[0], mean2[1] - mean1[1]
    xx, xy, yy = (first + second for first, second in zip(cov1, cov2, strict=True))
    determinant = xx * yy - xy * xy
    if dx == dy == 0:
        raise ValueError("the classes have equal means")
    if determinant <= Fraction(1, 10**12) * xx * yy:
        cause = "a coordinate is constant" if xx * yy == 0 else "the coordinates are collinear"
        raise ValueError(f"the within-class covariance is singular: {cause}")
    w = [(yy * dx - xy * dy) / determinant, (xx * dy - xy * dx) / determinant]
    return np.array(w, dtype=np.float64)


def fisher_cut(ratio: ArrayLike, w: ArrayLike, c1: Any, c2: Any) -> Any:
    """Give the value of ``x @ w`` with equal posteriors, for each ``ratio = p(c1) / p(c2)``."""
    direction = np.asarray(w, dtype=np.float64).ravel()
    if direction.shape != (2,) or not np.isfinite(direction).all():
        raise ValueError("w must be two finite numbers")
    (m1, var1), (m2, var2) = _along(direction, c1), _along(direction, c2)
    if m1 == m2:
        raise ValueError("the classes have equal means along w")
    if var1 == 0 or var2 == 0:
        raise ValueError("a class has no spread along w")
    ratios = np.asarray(ratio, dtype=np.float64)
    cuts = [_cut(float(one), m1, var1, m2, var2) for one in ratios.flat]
    return np.reshape(cuts, ratios.shape)[()]


def _cut(ratio: float, m1: Fraction, var1: Fraction, m2: Fraction, var2: Fraction) -> float:
    """Solve ``a t^2 - 2 b t + c = 0``, whose left side is positive where class 1 wins."""
    if not 0 < ratio < math.inf:
        raise ValueError(f"ratio must be positive and finite, not {ratio}")
    if m2 < m1:
        return -_cut(ratio, -m1, var1, -m2, var2)
    with localcontext() as context:
        context.prec = 100  # for the logarithm and the square root, which have no exact value
        logarithm = Fraction(_decimal(Fraction(ratio) ** 2 * var2 / var1).ln()) / 2
        a = var1 - var2
        b = m2 * var1 - m1 * var2
        c = m2**2 * var1 - m1**2 * var2 + 2 * var1 * var2 * logarithm
        if a == 0:
            return float(c / (2 * b))
        if b * b < a * c:
            return math.inf if a > 0 else -math.inf
        return float((b - Fraction(_decimal(b * b - a * c).sqrt())) / a)


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


def _along(w: NDArray[np.float64], cls: Any) -> tuple[Fraction, Fraction]:
    """The mean and the variance of a class's projection."""
    (mean_x, mean_y), (xx, xy, yy) = _mean_and_cov(cls)
    wx, wy = Fraction(w[0]), Fraction(w[1])
    return wx * mean_x + wy * mean_y, wx * wx * xx + 2 * wx * wy * xy + wy * wy * yy


def _mean_and_cov(cls: Any) -> tuple[Vector, Symmetric]:
    if hasattr(cls, "mu_x"):
        mu_x, mu_y, sigma_x, sigma_y, rho = (
            Fraction(float(value))
            for value in (cls.mu_x, cls.mu_y, cls.sigma_x, cls.sigma_y, cls.rho)
        )
        return (mu_x, mu_y), (sigma_x**2, rho * sigma_x * sigma_y, sigma_y**2)
    points = np.asarray(cls, dtype=np.float64)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"a class must have shape (n, 2), not {points.shape}")
    if len(points) < 2:
        raise ValueError("a class needs at least two points")
    if not np.isfinite(points).all():
        raise ValueError("a class holds NaN or infinite values")
    n = len(points)
    xs, ys = ([Fraction(value) for value in column] for column in points.T.tolist())
    mean_x, mean_y = sum(xs, Fraction()) / n, sum(ys, Fraction()) / n

    def covariance(us: list[Fraction], vs: list[Fraction], product_of_means: Fraction) -> Fraction:
        return (sum(u * v for u, v in zip(us, vs, strict=True)) - n * product_of_means) / (n - 1)

    return (mean_x, mean_y), (
        covariance(xs, xs, mean_x * mean_x),
        covariance(xs, ys, mean_x * mean_y),
        covariance(ys, ys, mean_y * mean_y),
    )
