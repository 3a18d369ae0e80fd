"""Newton's method for logistic regression, in few passes over the data.

Where no minimum exists, or a far outlier hides it, the loss flattens out like exp(-z) and looks
converged. So the search ends only once the curvature has settled too, and it takes the loss of a
direction's curvature as proof that the classes can be separated along it.
"""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Doubles, Floats
from .._binding.logistic import logistic_sums
from .inputs import map_chunks, sample_rows

MAX_STEPS = 200
# A direction with less than this share of the curvature is rounding, as between copies of a system.
FLAT = 1e-11
# Scores that are closer than this share of their typical spread tie.
TIED = 1e-12
# A step whose mean square, in log odds, is this small leaves an error of about as much.
LAST_STEP = 1e-10
# Large inputs start from the fit to about this many trials.
WARM_START_TRIALS = 1 << 14
CHUNK_SCORES = 1 << 18


class SeparableError(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "the classes are separable, or overlap only where their scores tie, so that the best "
            "weights are infinite; fit on more trials, or use PAV or Fisher, which stay finite"
        )


class _Line(NamedTuple):
    """The log odds ``theta[0] + theta[1:] @ ((x - centres) * scales)``."""

    centres: Doubles
    scales: Doubles
    theta: Doubles


class _Point(NamedTuple):
    line: _Line
    loss: float
    gradient: Doubles
    hessian: Doubles


class _Problem:
    def __init__(self, scores: Floats, is_target: NDArray[np.bool_], prior: float) -> None:
        self.scores, self.is_target, self.prior = scores, is_target, prior
        self.n_tar = int(np.count_nonzero(is_target))
        # Scaled so that the loss is near 1 at any prior.
        lesser = min(prior, 1 - prior)
        self.trial_weights = (
            (1 - prior) / lesser / (len(scores) - self.n_tar),
            prior / lesser / self.n_tar,
        )

    def at(self, line: _Line) -> _Point:
        def chunk_sums(rows: slice) -> Doubles:
            return logistic_sums(self.scores[rows], self.is_target[rows], *line, self.trial_weights)

        first, *others = map_chunks(chunk_sums, self.scores, CHUNK_SCORES)
        sums, size = sum(others, first), len(line.theta)
        return _Point(line, sums[0], sums[1 : 1 + size], sums[1 + size :].reshape(size, size))

    def moved(self, point: _Point, step: Doubles) -> _Point:
        centres, scales, theta = point.line
        return self.at(_Line(centres, scales, theta + step))


def fit_log_odds(
    scores: Floats, is_target: NDArray[np.bool_], prior: float
) -> tuple[Doubles, float]:
    """The weights and the offset that give the posterior log odds at `prior`."""
    with np.errstate(all="ignore"):  # a trial step may overflow, and is then cut back
        centres, scales, theta = _solve(_Problem(scores, is_target, prior))
        weights = theta[1:] * scales
        offset = float(theta[0] - weights @ centres)
    if not math.isfinite(offset):
        raise ValueError("the scores lie too close together for finite weights; rescale them")
    return weights, offset


def _solve(problem: _Problem) -> _Line:
    point, last_hessian, most_directions = _start(problem), None, 0
    for _ in range(MAX_STEPS):
        if not np.isfinite(point.hessian).all():
            raise ValueError("some scores lie too far from the others to be squared")
        # One trial on the wrong side, or on the boundary, would cost more than this.
        if point.loss < min(problem.trial_weights) / 2:
            raise SeparableError
        if centred := _recentred(point):
            point, last_hessian = problem.at(centred), None
        axes = _whitening_axes(point.hessian)
        most_directions = max(most_directions, axes.shape[1])
        pull = point.gradient @ axes
        step, decrement = -(axes @ pull), float(pull @ pull)
        if decrement <= LAST_STEP * point.hessian[0, 0] and _is_settled(last_hessian, axes):
            if axes.shape[1] < most_directions:
                raise SeparableError
            return point.line._replace(theta=point.line.theta + step)
        point, last_hessian = _search_along(problem, point, step, decrement), point.hessian
    raise SeparableError


def _start(problem: _Problem) -> _Point:
    """The fit to a sample if that beats the prior alone, or else the prior alone."""
    scores, prior = problem.scores, problem.prior
    if len(scores) > 4 * WARM_START_TRIALS:
        rows = sample_rows(problem.is_target, WARM_START_TRIALS // 2)
        with suppress(ValueError):  # a sample may be separable though the whole is not
            point = problem.at(_solve(_Problem(scores[rows], problem.is_target[rows], prior)))
            entropy = -prior * math.log(prior) - (1 - prior) * math.log1p(-prior)
            if point.loss < 1.01 * entropy / min(prior, 1 - prior):
                return point
    theta = np.zeros(1 + scores.shape[1])
    theta[0] = math.log(prior) - math.log1p(-prior)
    return problem.at(_Line(*_centres_and_scales(scores), theta))


def _centres_and_scales(scores: Floats) -> tuple[Doubles, Doubles]:
    """Medians, which no outlier moves, of a few scores and of their distances from the centre."""
    few = np.sort(scores[:: 1 + len(scores) // 128].astype(np.float64), axis=0)
    centres = few[len(few) // 2]
    spreads = []
    for system, column in enumerate(few.T):
        distances = np.abs(column - centres[system])
        if not distances.any():
            distances = np.abs(scores[:, system] - centres[system], dtype=np.float64)
        distances = np.sort(distances[distances > 0])
        spreads.append(distances[len(distances) // 2] if len(distances) else 1.0)
    return centres, 1 / np.array(spreads)


def _recentred(point: _Point) -> _Line | None:
    """The same log odds about the trials that still matter, if those lie far from the centre."""
    hessian = point.hessian
    means = hessian[0, 1:] / hessian[0, 0]
    is_far = means * hessian[0, 1:] > 0.9999 * hessian.diagonal()[1:]
    if not is_far.any():
        return None
    centres, scales, theta = point.line
    moved = centres + np.where(is_far, means / scales, 0)
    offset = theta[0] + theta[1:] @ ((moved - centres) * scales)
    return _Line(moved, scales, np.array([offset, *theta[1:]]))


def _whitening_axes(hessian: Doubles) -> Doubles:
    """Columns A with ``A' H A = I`` that span the directions in which the loss is curved."""
    diagonal = hessian.diagonal()
    units = np.where(diagonal > TIED**2 * diagonal[0], diagonal, np.inf) ** -0.5
    curvatures, directions = np.linalg.eigh(units[:, None] * hessian * units)
    curved = curvatures > FLAT * curvatures[-1]
    axes: Doubles = units[:, None] * directions[:, curved] / np.sqrt(curvatures[curved])
    return axes


def _is_settled(last_hessian: Doubles | None, axes: Doubles) -> bool:
    if last_hessian is None:
        return False
    change = axes.T @ last_hessian @ axes - np.eye(axes.shape[1])
    return bool((np.abs(change) < 1e-2).all())


def _search_along(problem: _Problem, start: _Point, step: Doubles, decrement: float) -> _Point:
    """Take Newton's step: less of it if the loss rises, and more if it still falls steeply."""
    point = problem.moved(start, step)
    ceiling = start.loss * (1 + 1e-12)  # a rise within rounding is none
    if not point.loss <= ceiling:
        for _ in range(MAX_STEPS):
            step = step / 4
            point = problem.moved(start, step)
            if point.loss <= ceiling:
                return point
        return start
    if point.gradient @ step < -0.3 * decrement:
        for _ in range(10):
            step = 2 * step
            further = problem.moved(start, step)
            if not (further.gradient @ step < 0 and further.loss <= ceiling):
                break
            point = further
    return point
