"""Split a system's trials by condition, and weight them by partition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray

import detcost

from .options import Texts, option
from .presets import Preset
from .terminal import notice

if TYPE_CHECKING:
    from ..files import Trials

MAX_CONDITIONS = 100_000
CONDITIONS = "Conditions"


@dataclass(frozen=True)
class Subset:
    """The trials behind one row of the report."""

    condition: dict[str, str] | None  # None for all conditions pooled
    rows: NDArray[np.intp] | slice
    labels: NDArray[np.bool_]
    weights: NDArray[np.float64] | None


@dataclass
class Conditions:
    by: Annotated[
        Texts, option(CONDITIONS, "COLUMN", "Add a row for each value of this column. Repeatable.")
    ] = None
    partition: Annotated[
        Texts,
        option(CONDITIONS, "COLUMN", "Give each value equal weight, as NIST does. Repeatable."),
    ] = None

    def partitions(self, preset: Preset) -> list[str]:
        return list(dict.fromkeys([*preset.partitions, *(self.partition or ())]))

    def columns(self, preset: Preset) -> list[str]:
        return [*(self.by or ()), *self.partitions(preset)]

    def subsets(self, trials: "Trials", preset: Preset) -> Iterator[Subset]:
        partitions = self.partitions(preset)
        cells = trials.groups(*partitions)[0] if partitions else None
        by = list(dict.fromkeys(self.by or ()))
        split = _split(trials, by) if by else []
        for condition, rows in [(None, slice(None)), *split]:
            labels = trials.labels[rows]
            weights = None if cells is None else detcost.partition_weights(cells[rows], labels)
            yield Subset(condition, rows, labels, weights)


def apply_preset(systems: "Sequence[Trials]", preset: Preset) -> "list[Trials]":
    """Leave out the trials that the preset's scorer leaves out."""
    if preset.caveat:
        notice(preset.caveat)
    if not preset.unscored_nontargets:
        return list(systems)
    column, value = preset.unscored_nontargets
    scored = []
    for trials in systems:
        kept = trials.labels | (trials.conditions[column].str.to_uppercase() != value).to_numpy()
        if not kept.all():
            notice(f"{trials.system}: left out {np.sum(~kept):,} non-targets with {column} {value}")
        conditions = {name: values.filter(kept) for name, values in trials.conditions.items()}
        scores, labels = trials.scores[kept], trials.labels[kept]
        scored.append(replace(trials, scores=scores, labels=labels, conditions=conditions))
    return scored


def _split(trials: "Trials", by: Sequence[str]) -> list[tuple[Any, Any]]:
    codes, values = trials.groups(*by)
    if len(values) > MAX_CONDITIONS:
        raise ValueError(f"--by gives {len(values):,} conditions; the limit is {MAX_CONDITIONS:,}")
    # NumPy's stable sort is a radix sort for 16 bits and fewer.
    order = np.argsort(codes.astype(np.min_scalar_type(len(values))), kind="stable")
    sizes = np.bincount(codes)
    groups = np.split(order, np.cumsum(sizes)[:-1])
    conditions = [dict(zip(by, value, strict=True)) for value in values]
    split = list(zip(conditions, groups, strict=True))

    # Attacks are conditions of the spoofs alone, and each is scored against all bona fide trials.
    n_targets = np.bincount(codes[trials.labels], minlength=len(values))
    for is_target, counts in ((True, n_targets), (False, sizes - n_targets)):
        if len(values) > 1 and np.count_nonzero(counts) == 1:
            home, shared = int(counts.argmax()), np.flatnonzero(trials.labels == is_target)
            side = "targets" if is_target else "non-targets"
            notice(f"{trials.system}: all {side} are in one condition, so every row uses them")
            return [
                (condition, rows if i == home else np.concatenate([shared, rows]))
                for i, (condition, rows) in enumerate(split)
                if i != home or counts[home] < sizes[home]
            ]
    return split
