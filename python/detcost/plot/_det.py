"""The detection error trade-off plot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._base.arrays import Doubles
from .._metrics.evaluation import RULE_OF_30, Evaluation, OperatingPoint
from .._metrics.hull import Curve
from ._common import (
    GUIDE_COLOUR,
    Entries,
    Results,
    add_to_legend,
    as_systems,
    axes_to_draw_on,
    key,
    set_literally,
)
from ._probit import probit, rate_at, use_probit_scales

# Systems differ in dashes too, for print in grey.
_DASHES: tuple[Any, ...] = ("-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)))
_PRIOR_MARKERS = "osD^"
_CURVE_ID = "det-curve"


def det(results: Results, *, ax: Axes | None = None, operating_points: bool = True) -> Axes:
    """Draw the miss rate against the false-alarm rate, on probit axes.

    Dotted lines mark 30 misses and 30 false alarms: the rates below them are unreliable.
    The curve meets the diagonal at the EER.

    Parameters
    ----------
    results : Evaluation or dict of str to Evaluation
        From ``evaluate(..., det=True)``: one system, or several by name.
    ax : matplotlib.axes.Axes, optional
        Where to draw. Its data coordinates become rates as fractions, labelled in per cent.
    operating_points : bool, default True
        Mark the minDCF of each prior, and the actDCF if the scores behave like LLRs.
        A point with a rate of 0 or 1 has no place on these axes.

    Returns
    -------
    matplotlib.axes.Axes
    """
    systems = as_systems(results)
    ax = axes_to_draw_on(ax, (4.4, 4.2))
    n_earlier = sum(str(line.get_gid()).startswith(_CURVE_ID) for line in ax.lines)
    views = [(ax.get_xlim(), ax.get_ylim())] if n_earlier else []
    if not n_earlier:
        _prepare(ax)

    names: Entries = {}
    keys: Entries = {}
    colours = []
    for index, (name, result, curve) in enumerate(systems, n_earlier):
        (line,) = ax.plot(
            *_path(curve),
            linestyle=_DASHES[index % len(_DASHES)],
            label=name,
            gid=f"{_CURVE_ID}-{index}",
            scalex=False,
            scaley=False,
        )
        colours.append(line.get_color())
        if name is not None:
            names[name] = line
        marked = _mark_operating_points(ax, result, colours[-1], keys) if operating_points else []
        views.append(_view(result, marked))

    keys = {label: keys[label] for label in sorted(keys, key=lambda text: ("act" in text, text))}
    counts = [(system.result.n_non, system.result.n_tar) for system in systems]
    _mark_enough_errors(ax, counts, colours, keys)
    x_limits, y_limits = np.transpose(views, (1, 0, 2))
    ax.set_xlim(x_limits.min(), x_limits.max())
    ax.set_ylim(y_limits.min(), y_limits.max())
    add_to_legend(ax, names, keys, "best")
    return ax


def _prepare(ax: Axes) -> None:
    use_probit_scales(ax)
    set_literally(ax.xaxis.label, "False-alarm rate (%)")
    set_literally(ax.yaxis.label, "Miss rate (%)")
    ax.grid(True, color="0.9", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.plot([0, 1], [0, 1], color="0.75", linewidth=0.6, zorder=1, scalex=False, scaley=False)


def _path(curve: Curve) -> tuple[Doubles, Doubles]:
    """The curve's points, and more across each long tie: a line in rates bends on these axes."""
    rates = np.array([curve.p_fa, curve.p_miss])
    is_bent = np.abs(np.diff(probit(rates))).min(axis=0) > 0.05
    indices = np.arange(rates.shape[1])
    between = np.flatnonzero(is_bent)[:, None] + rate_at(np.linspace(-6, 6, 61))
    places = np.sort(np.concatenate([indices, between.ravel()]))
    return np.interp(places, indices, rates[0]), np.interp(places, indices, rates[1])


def _mark_operating_points(
    ax: Axes, result: Evaluation, colour: Any, keys: Entries
) -> list[OperatingPoint]:
    """Each prior has a shape of its own, unless there are too many. Returns the points drawn."""
    kinds = {"minDCF": result.min_dcf_points}
    if not result.looks_uncalibrated:
        kinds["actDCF"] = result.act_dcf_points
    groups = [("", ".", slice(None))]
    if len(result.priors) <= len(_PRIOR_MARKERS):
        groups = [
            (f", prior {prior:g}", _PRIOR_MARKERS[i], slice(i, i + 1))
            for i, prior in enumerate(result.priors)
        ]
    marked = []
    for kind, points in kinds.items():
        for suffix, marker, which in groups:
            visible = [p for p in points[which] if 0 < p.p_fa < 1 and 0 < p.p_miss < 1]
            if not visible:
                continue
            style: dict[str, Any] = {"linestyle": "", "marker": marker, "markersize": 5}
            if kind == "actDCF":  # a ring, through which a minDCF at the same place shows
                style.update(markersize=8, markerfacecolor="none")
            rates = [p.p_fa for p in visible], [p.p_miss for p in visible]
            ax.plot(*rates, color=colour, zorder=3, scalex=False, scaley=False, **style)
            keys.setdefault(kind + suffix, key(**style))
            marked += visible
    return marked


def _mark_enough_errors(
    ax: Axes, counts: Sequence[tuple[int, int]], colours: Sequence[Any], keys: Entries
) -> None:
    """Grey lines where the systems share their trials, and otherwise each in its own colour."""
    style: dict[str, Any] = {"linestyle": ":", "linewidth": 1}
    for draw, sizes in zip((ax.axvline, ax.axhline), zip(*counts, strict=True), strict=True):
        marks = zip(sizes, colours, strict=True)
        for size, colour in marks if len(set(sizes)) > 1 else [(sizes[0], GUIDE_COLOUR)]:
            if size > RULE_OF_30:
                draw(RULE_OF_30 / size, color=colour, zorder=1.5, **style)
                keys.setdefault(f"{RULE_OF_30} errors", key(color=GUIDE_COLOUR, **style))


def _view(result: Evaluation, marked: Sequence[OperatingPoint]) -> Any:
    """From one error up to one half, or as far as the EER and the marks need."""
    marks = [p.p_fa for p in marked], [p.p_miss for p in marked]
    past_eer = probit(min(result.eers["interpolated"], 0.9)) + 1
    limits = []
    for size, rates in zip((result.n_non, result.n_tar), marks, strict=True):
        low = probit(min(1 / size, 0.02, *rates)) - 0.1
        high = np.max([0, past_eer, *(probit(rates) + 0.2)])
        limits.append(rate_at([low, high]))
    return limits
