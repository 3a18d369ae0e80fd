"""What the plots share: their input, their axes and their legend."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from .._base.arrays import Doubles
from .._metrics.evaluation import Evaluation
from .._metrics.hull import Curve

Results: TypeAlias = Evaluation | Mapping[str, Evaluation]
Entries: TypeAlias = dict[str, Artist]

GUIDE_COLOUR = "0.45"
# Blue and vermilion, which stay apart for colour-blind readers.
NON_COLOUR, TAR_COLOUR = "#D55E00", "#0072B2"


class System(NamedTuple):
    name: str | None
    result: Evaluation
    curve: Curve

    def rising_thresholds(self) -> Doubles:
        """Those of the curve, negated for distances. Only the last accepts nothing."""
        thresholds = self.curve.thresholds[:-1]
        return np.append(-thresholds if self.result.lower_is_target else thresholds, np.inf)


def as_systems(results: Results) -> list[System]:
    named: Mapping[Any, Any] = results if isinstance(results, Mapping) else {None: results}
    if not named:
        raise ValueError("results is empty")
    systems = []
    for name, result in named.items():
        if not isinstance(result, Evaluation):
            raise TypeError(
                "results must be what detcost.evaluate returns, or a dict of those by name, "
                f"not {type(result).__name__}"
            )
        if result.det is None:
            raise ValueError("this plot needs the curve: call detcost.evaluate with det=True")
        systems.append(System(None if name is None else str(name), result, result.det))
    return systems


def axes_to_draw_on(ax: Axes | None, size: tuple[float, float] = (4.8, 3.6)) -> Axes:
    return Figure(figsize=size, layout="constrained").add_subplot() if ax is None else ax


def key(**style: Any) -> Line2D:
    """A sample for the legend, in no system's colour."""
    return Line2D([], [], **{"color": "0.2", **style})


def add_to_legend(ax: Axes, systems: Entries, keys: Entries, location: Any) -> None:
    """List the systems, after those of earlier calls, and then what the styles and marks mean."""
    entries: list[tuple[str, Any]] = []
    if earlier := ax.get_legend():
        labels = [text.get_text() for text in earlier.get_texts()]
        entries = [
            (label, handle)
            for label, handle in zip(labels, earlier.legend_handles, strict=True)
            if label not in keys
        ]
    entries += [*systems.items(), *keys.items()]
    if not entries:
        return
    # Matplotlib drops labels that start with an underscore, so the texts are set afterwards.
    legend = ax.legend(
        [handle for _, handle in entries],
        ["-"] * len(entries),
        loc=location,
        fontsize="small",
        edgecolor="0.85",
        framealpha=0.9,
    )
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        set_literally(text, label)


def set_literally(text: Text, content: str) -> None:
    """Show `content` as it is spelt, with no meaning for $, _ or a backslash."""
    text.set(text=content, parse_math=False, usetex=False)
