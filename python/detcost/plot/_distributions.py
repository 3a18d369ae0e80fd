"""Histograms of each class's scores, read off the ROC curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from .._base.arrays import Doubles
from ._common import (
    NON_COLOUR,
    TAR_COLOUR,
    Entries,
    Results,
    System,
    add_to_legend,
    as_systems,
    axes_to_draw_on,
    key,
)

# The share of a class left out at each end, so that a stray score does not flatten the picture.
_TAIL = 0.001
_CLASSES = {"non-targets": (NON_COLOUR, "--"), "targets": (TAR_COLOUR, "-")}


def distributions(results: Results, *, ax: Axes | None = None) -> Axes:
    """Draw the density of the target scores and of the non-target scores.

    Each class has an area of 1, whatever its size. Infinite scores, and the outermost 0.1 % at
    each end of a class, are not drawn.

    Parameters
    ----------
    results : Evaluation or dict of str to Evaluation
        From ``evaluate(..., det=True)``: one system, or several by name.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
    """
    systems = as_systems(results)
    ax = axes_to_draw_on(ax)
    names: Entries = {}
    keys: Entries = {}
    for system in systems:
        colour: Any = None
        if system.name is not None:  # colour then tells systems apart, and not classes
            names[system.name] = line = ax.plot([], [], label=system.name)[0]
            colour = line.get_color()
        for label, (edges, heights) in zip(_CLASSES, _histograms(system), strict=True):
            class_colour, dashes = _CLASSES[label]
            edge = class_colour if colour is None else colour
            style: dict[str, Any] = {"linestyle": dashes, "linewidth": 1.1}
            keys[label] = key(color=edge, **style) if colour is None else key(**style)
            if len(heights):
                face = to_rgba(edge, 0.15 if len(systems) < 3 else 0)
                bars = ax.stairs(heights, edges, fill=True, color=edge, **style)
                bars.set(facecolor=face, edgecolor=edge)
    ax.set(xlabel="Score", ylabel="Density", ymargin=0.2)  # room for the legend
    add_to_legend(ax, names, keys, "best")
    return ax


def _histograms(system: System) -> list[tuple[Doubles, Doubles]]:
    """The bin edges and densities of the non-targets, then of the targets."""
    result, curve = system.result, system.curve
    sign = -1 if result.lower_is_target else 1
    classes = (1 - curve.p_fa, result.n_non), (curve.p_miss, result.n_tar)
    histograms = [_histogram(system.rising_thresholds(), below, size) for below, size in classes]
    return [(sign * edges[::sign], heights[::sign]) for edges, heights in histograms]


def _histogram(thresholds: Doubles, below: Doubles, size: int) -> tuple[Doubles, Doubles]:
    """`below` is the share of a class that lies below each of the rising `thresholds`."""
    is_finite = np.isfinite(thresholds[:-1])
    is_shown = is_finite & (np.diff(below) > 0) & (below[1:] > _TAIL) & (below[:-1] < 1 - _TAIL)
    if not is_shown.any():
        return np.empty(0), np.empty(0)
    values = thresholds[:-1][is_shown]
    low, high = values[0], values[-1]
    if high - low <= 1e-9 * abs(low):  # a single value gets a narrow bar
        half_width = max(np.ptp(thresholds[:-1][is_finite]), abs(low) / 1e6) / 100 or 0.01
        share = np.diff(below)[is_shown].sum()
        return np.array([low - half_width, low + half_width]), np.array([share / half_width / 2])
    n_bins = int(np.clip(2.5 * size ** (1 / 3), 8, 80))
    width = (high - low) / (n_bins - 0.5)
    gaps = np.diff(values)
    step = gaps.min()
    if np.mean(gaps < 1.01 * step) > 0.5:
        # Rounded scores would give a comb, unless each bin holds equally many of their values.
        width = step * np.ceil(width / step)
        edges = np.arange(low - step / 2, high + width, width)
    else:
        # An edge moves up to a threshold close by, where a thinned curve is exact too.
        edges = low + width * np.arange(n_bins + 1)
        following = thresholds[np.searchsorted(thresholds, edges)]
        edges = np.where(following - edges < width / 2, following, edges)
    edges = np.unique(edges)
    return edges, np.diff(below[np.searchsorted(thresholds, edges)]) / np.diff(edges)
