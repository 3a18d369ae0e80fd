"""What needs the whole order of the scores, for which NumPy's sort is hard to beat."""

import math

import numpy as np

from .._base.arrays import Doubles
from .._base.threads import map_in_order, thread_count
from .._binding import curves
from .._binding.engine import Trials
from .._engine.driver import Source

# Empirical: below this many scores, a thread costs more than it saves.
_PIECE = 1 << 17


def _sort(scores: Doubles) -> Doubles:
    """A sorted copy, made on all cores by halving it around its medians first."""
    result = scores.copy()
    if len(result) <= 2 * _PIECE:
        result.sort()
        return result
    stretches = [result]

    def halve(stretch: Doubles) -> list[Doubles]:
        stretch.partition(len(stretch) // 2)
        return np.split(stretch, [len(stretch) // 2])

    while len(stretches[0]) > 2 * _PIECE and 2 * len(stretches) <= thread_count():
        stretches = [half for halves in map_in_order(halve, stretches) for half in halves]
    map_in_order(np.ndarray.sort, stretches)
    return result


def sorted_classes(source: Source, purpose: str) -> tuple[Trials, Trials]:
    """The targets and the non-targets, each in ascending order with its weights."""
    parts, classes = source.parts(purpose), []
    for targets in True, False:
        scores, _, weights = next(p for p in parts if p.labels is not (not targets)).of_class(
            targets
        )
        if not len(scores):
            raise source.empty_class_error(targets)
        if weights is None:
            scores = _sort(scores)
        else:
            order = np.argsort(scores)
            scores, weights = scores[order], weights[order]
        if math.isnan(scores[-1]):
            raise ValueError(source.describe_nans())
        classes.append(Trials(scores, targets, weights))
    return classes[0], classes[1]


def area_under_curve(source: Source, lower_is_target: bool) -> float:
    """The chance that a target beats a non-target, with ties as halves. Exact without weights."""
    few, many = sorted(sorted_classes(source, "the exact AUC"), key=lambda c: len(c.scores))
    if few.weights is not None and many.weights is not None:
        weights = few.weights / few.weights.max()
        below = np.concatenate([[0], np.cumsum(many.weights / many.weights.max())])

    def twice_the_wins(start: int) -> float:
        scores = few.scores[start : start + _PIECE]
        skipped = int(np.searchsorted(many.scores, scores[0]))
        lower, upper = curves.sorted_ranks(scores, many.scores[skipped:])
        if few.weights is None:
            return int(lower.sum()) + int(upper.sum()) + 2 * skipped * len(scores)
        beaten = below[skipped:][lower] + below[skipped:][upper]
        return float(np.sum(weights[start : start + _PIECE] * beaten))

    wins = sum(map_in_order(twice_the_wins, range(0, len(few.scores), _PIECE)))
    pairs = 2 * (
        len(few.scores) * len(many.scores) if few.weights is None else weights.sum() * below[-1]
    )
    share = (wins if few.labels is not lower_is_target else pairs - wins) / pairs
    return min(max(float(share), 0.0), 1.0)
