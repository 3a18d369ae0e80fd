"""The Fisher discriminant of two classes in the plane, as functions."""

from typing import Any

from numpy.typing import ArrayLike

from .._base.arrays import Doubles, as_doubles
from .._binding import fisher as core
from .samples import Normal2D, as_samples

_NAMES = ("c1", "c2")


def normal_mean(par: Normal2D | ArrayLike) -> Doubles:
    """Give the mean of a class.

    Parameters
    ----------
    par : Normal2D or array_like, shape (n, 2)
        The class, or points to estimate it from.

    Returns
    -------
    ndarray, shape (2,)
    """
    return core.normal_mean(*as_samples([par], ["par"]))


def normal_cov(par: Normal2D | ArrayLike) -> Doubles:
    """Give the covariance matrix of a class.

    Parameters
    ----------
    par : Normal2D or array_like, shape (n, 2)
        The class, or points to estimate it from with divisor n - 1.

    Returns
    -------
    ndarray, shape (2, 2)
        Its off-diagonal is ``rho * sigma_x * sigma_y``.
    """
    return core.normal_cov(*as_samples([par], ["par"]))


def fisher_proj(c1: Normal2D | ArrayLike, c2: Normal2D | ArrayLike) -> Doubles:
    """Find the direction that best separates two classes.

    Points are read once and in place. A Dask array is reduced block by block, on the active
    scheduler.

    Parameters
    ----------
    c1, c2 : Normal2D or array_like, shape (n, 2)
        Each class, or points to estimate it from with divisor n - 1.

    Returns
    -------
    ndarray, shape (2,)
        ``w = (Cov1 + Cov2)^-1 (mean2 - mean1)``: not normalised, and not weighted by class size.

    Raises
    ------
    ValueError
        For fewer than two points, a NaN or an infinity, equal means, or a singular ``Cov1 + Cov2``.

    Examples
    --------
    >>> from detcost import Normal2D, fisher_proj
    >>> fisher_proj(Normal2D(0, 0, 0.3, 0.3, 0.5), Normal2D(4, 4, 1, 1, 0.4))
    array([2.60586319, 2.60586319])
    """
    first, second = as_samples((c1, c2), _NAMES)
    return core.direction(first, second, _NAMES)


def fisher_cut(
    ratio: ArrayLike, w: ArrayLike, c1: Normal2D | ArrayLike, c2: Normal2D | ArrayLike
) -> Any:
    """Find the value of ``x @ w`` at which two classes have the same posterior.

    Parameters
    ----------
    ratio : float or array_like
        The prior odds ``p(c1) / p(c2)``.
    w : array_like, shape (2,)
        Any direction along which the means differ, such as that of `fisher_proj`.
    c1, c2 : Normal2D or array_like, shape (n, 2)
        As for `fisher_proj`.

    Returns
    -------
    numpy.float64, or an ndarray with the shape of `ratio`
        The point where the decision passes from `c1` to `c2`, going from the first mean towards
        the second. If one class wins everywhere, the infinity that says so.

    Raises
    ------
    ValueError
        For a ratio that is not positive, or along `w`, equal means or a class with no spread.

    Examples
    --------
    >>> from detcost import Normal2D, fisher_cut
    >>> fisher_cut([1, 10], [1, 0], Normal2D(0, 0, 1, 1, 0), Normal2D(4, 0, 2, 1, 0)).round(4)
    array([1.6599, 2.5525])
    """
    ratios, direction = as_doubles(ratio, "ratio"), as_doubles(w, "w")
    if direction.shape not in ((2,), (1, 2), (2, 1)):
        raise ValueError(f"w must have shape (2,), not {direction.shape}")
    first, second = as_samples((c1, c2), _NAMES)
    projection = core.project(direction.ravel(), first, second, _NAMES)
    return core.cuts(projection, ratios.ravel()).reshape(ratios.shape)[()]
