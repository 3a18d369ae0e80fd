"""The classes of a Fisher discriminant, from parameters, points, labelled points or Dask arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._base.arrays import Floats, is_dask
from .._base.dask_graphs import as_dask_array, merge_in_tree, row_blocks
from .._binding import fisher as core
from .inputs import CHUNK_SCORES, TrainingSet, as_table, map_chunks, refuse_bad_values

TRIAL_CLASSES = ("the non-target class", "the target class")


@dataclass(frozen=True)
class Normal2D:
    """A Gaussian in the plane.

    Parameters
    ----------
    mu_x, mu_y : float
        The means.
    sigma_x, sigma_y : float
        The standard deviations, 0 or more.
    rho : float
        The correlation, from -1 to 1.
    """

    mu_x: float
    mu_y: float
    sigma_x: float
    sigma_y: float
    rho: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            try:
                is_finite = math.isfinite(value)
            except TypeError:
                raise TypeError(f"{name} must be a real number, not {value!r}") from None
            if not is_finite:
                raise ValueError(f"{name} must be finite, not {value}")
            if name.startswith("sigma") and value < 0:
                raise ValueError(f"{name} must not be negative, and is {value}")
        if abs(self.rho) > 1:
            raise ValueError(f"rho must lie between -1 and 1, not {self.rho}")


def as_samples(classes: Sequence[Any], names: Sequence[str]) -> list[core.Sample]:
    """Summarise one or two classes. Dask arrays share a graph, so that common work is done once."""
    moments = core.no_moments()
    block_moments = []
    for which, given in enumerate(classes):
        if is_dask(given):
            block_moments += _delayed_moments(given, which, names[which])
        elif not isinstance(given, Normal2D):
            moments = _add_points(moments, as_table(given, names[which], 2).scores, which)
    if block_moments:
        moments = core.merge_moments(moments, merge_in_tree(block_moments, core.merge_moments))
    return [_sample(given, moments, which, names[which]) for which, given in enumerate(classes)]


def labelled_samples(trials: TrainingSet) -> list[core.Sample]:
    """Summarise the non-targets and the targets in one pass."""

    def chunk_moments(rows: slice) -> core.Moments:
        return core.add_points(core.no_moments(), trials.scores[rows], trials.is_target[rows])

    moments = core.merge_moments(*map_chunks(chunk_moments, trials.scores))
    return [core.estimate_sample(moments, which, name) for which, name in enumerate(TRIAL_CLASSES)]


def _sample(given: Any, moments: core.Moments, which: int, name: str) -> core.Sample:
    if isinstance(given, Normal2D):
        return core.given_sample((given.mu_x, given.mu_y, given.sigma_x, given.sigma_y, given.rho))
    try:
        return core.estimate_sample(moments, which, name)
    except core.NotFiniteError:
        if not is_dask(given):
            refuse_bad_values(given, name)
        raise


def _add_points(moments: core.Moments, points: Floats, which: int) -> core.Moments:
    if points.size <= CHUNK_SCORES:
        return core.add_points(moments, points, which)
    parts = map_chunks(lambda rows: core.add_points(core.no_moments(), points[rows], which), points)
    return core.merge_moments(moments, *parts)


def _delayed_moments(array: Any, which: int, name: str) -> list[Any]:
    from dask.delayed import delayed

    array = as_dask_array(array, name)
    if array.ndim != 2 or not (array.shape[1] == 2 or math.isnan(array.shape[1])):
        raise ValueError(f"{name} must have shape (n, 2), not {array.shape}")
    return [delayed(_block_moments)(block, which, name) for block in row_blocks(array)]


def _block_moments(block: Any, which: int, name: str) -> core.Moments:
    return core.add_points(core.no_moments(), as_table(block, name, 2).scores, which)
