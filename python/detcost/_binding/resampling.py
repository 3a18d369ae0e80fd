"""The resampler: trials in order, from which any resample's figures can be had."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._cffi import ffi, lib
from .calls import check, pointer
from .engine import EER_RULES, Query, Trials, c_query, c_trials, construct

BATCH: int = lib.DETCOST_RESAMPLE_BATCH
MAX_RESAMPLED: int = lib.DETCOST_MAX_RESAMPLED

# The columns of a row of figures.
EER: int = lib.DETCOST_FIGURE_EER
CLLR: int = lib.DETCOST_FIGURE_CLLR
MIN_CLLR: int = lib.DETCOST_FIGURE_MIN_CLLR
DCFS: int = lib.DETCOST_FIGURE_DCFS


class Resampler:
    """`sides` holds the contiguous group numbers of none, one or both sides of the trials."""

    def __init__(
        self,
        trials: Trials,
        sides: list[NDArray[np.uint32]],
        query: Query,
        eer_rule: str,
    ) -> None:
        order = np.argsort(trials.scores).view(np.uint64)
        groups: Any = ffi.new("detcost_groups *", [pointer(side) for side in sides])
        groups.n_groups = max([int(side.max()) + 1 for side in sides], default=0)
        self._width = DCFS + 2 * len(query.priors)
        self._handle = construct(
            lib.detcost_resampler_alloc,
            "detcost_resampler **",
            lib.detcost_resampler_free,
            *(c_trials([trials]), pointer(order), groups, c_query(query)),
            EER_RULES.index(eer_rule),
        )

    def figures(self, seed: int, first: int, n: int) -> NDArray[np.float64]:
        """A row for each resample; NaNs for one that lacks a class."""
        rows = np.empty((n, self._width))
        check(lib.detcost_resampler_run(self._handle, seed, first, n, pointer(rows)))
        return rows


def multiplicities(seed: int, resample: int, n_units: int) -> NDArray[np.uint8]:
    counts = np.empty(n_units, np.uint8)
    check(lib.detcost_multiplicities(seed, resample, n_units, pointer(counts)))
    return counts
