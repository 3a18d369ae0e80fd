"""Axes on which a rate stands at its normal deviate, so that Gaussian scores give a line."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, Locator, NullLocator
from numpy.typing import ArrayLike

from .._base.arrays import Doubles

# Where the rates 0 and 1 are drawn: outside any view.
_EDGE = 1e-15
_DECADES = [10.0**-power for power in range(1, 13)]
# Earlier ones get a tick first.
_ROUND_RATES = [
    *_DECADES[1::2],
    *_DECADES[::2],
    *(0.4, 0.2, 0.05, 0.02, 0.6, 0.8, 0.9),
    *(1 - rate for rate in _DECADES[1:6]),
    *(0.005, 0.002, 0.95, 0.98, 0.0005, 0.0002),
]

_inverse_cdf = np.frompyfunc(NormalDist().inv_cdf, 1, 1)
_erfc = np.frompyfunc(math.erfc, 1, 1)


def probit(rates: ArrayLike) -> Doubles:
    with np.errstate(invalid="ignore"):  # NaN marks a gap in a line
        return np.asarray(_inverse_cdf(np.clip(rates, _EDGE, 1 - _EDGE)), dtype=np.float64)


def rate_at(deviates: ArrayLike) -> Doubles:
    return np.asarray(_erfc(np.divide(deviates, -math.sqrt(2))) / 2, dtype=np.float64)


def use_probit_scales(ax: Axes) -> None:
    """Data stay fractions, and the ticks read in per cent."""
    ax.set_xscale("function", functions=(probit, rate_at))
    ax.set_yscale("function", functions=(probit, rate_at))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(_RoundRates())
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(_per_cent))


class _RoundRates(Locator):
    """As many round rates as have room, at any zoom and figure size."""

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        low, high = sorted(probit(self.axis.get_view_interval()))
        room = 0.8 * (high - low) / max(self.axis.get_tick_space(), 1)
        taken: dict[float, float] = {}
        for rate, place in zip(_ROUND_RATES, probit(_ROUND_RATES), strict=True):
            if low <= place <= high and all(abs(place - other) >= room for other in taken.values()):
                taken[rate] = place
        return sorted(taken)


def _per_cent(rate: float, _: int | None) -> str:
    power = math.log10(100 * rate) if rate > 0 else 0
    if power < -2.5 and math.isclose(power, round(power)):
        return f"$\\mathdefault{{10^{{{round(power)}}}}}$"
    return f"{100 * rate:g}"
