"""What a report holds, whatever its format: rows, the measures in its columns, and remarks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .options import Budgets
from .presets import Preset

if TYPE_CHECKING:
    from .. import Evaluation, Intervals

RESAMPLED = ("eer", "min_dcf", "act_dcf", "cllr", "min_cllr")


@dataclass(frozen=True)
class Row:
    system: str
    n_tar: int
    n_non: int
    result: "Evaluation | None"  # None for a condition that lacks a class
    condition: dict[str, str] | None = None
    counts: dict[str, int] = field(default_factory=dict)  # of what the reader passed over
    intervals: "Intervals | None" = None
    baseline: str | None = None
    difference: "Intervals | None" = None  # this system minus the baseline


@dataclass(frozen=True)
class Measure:
    key: str  # its name in CSV
    heading: str
    detail: str  # the second line of its heading
    value: "Callable[[Evaluation], float | None]"
    is_rate: bool = False
    resampled: tuple[str, int | None] | None = None  # where it stands in an Intervals

    def bounds(self, intervals: "Intervals | None") -> tuple[float, float, float] | None:
        """The estimate, and the low and the high end."""
        if intervals is None or self.resampled is None:
            return None
        name, place = self.resampled
        interval = getattr(intervals, name)
        ends = (interval.estimate, interval.low, interval.high)
        estimate, low, high = (float(end if place is None else end[place]) for end in ends)
        return estimate, low, high


@dataclass(frozen=True)
class Report:
    rows: Sequence[Row]
    settings: Preset
    budgets: Budgets
    confidence: float = 0.95
    remarks: Sequence[str] = ()

    @property
    def condition_names(self) -> list[str]:
        return next((list(row.condition) for row in self.rows if row.condition), [])

    @property
    def results(self) -> "list[Evaluation]":
        return [row.result for row in self.rows if row.result]

    def measures(self) -> list[list[Measure]]:
        """The measures, in groups that belong side by side."""
        groups = [list(self._eers()), [_plain("cllr", "Cllr"), _plain("min_cllr", "minCllr")]]
        if self.results[0].auc is not None:
            groups.append([Measure("auc", "AUC", "", lambda result: result.auc)])
        for i, prior in enumerate(self.settings.priors):
            groups.append([_cost("min", i, prior), _cost("act", i, prior)])
        if self.settings.averages_priors:
            least = Measure("min_primary_cost", "minDCF", "mean", lambda r: r.min_primary_cost)
            groups.append(
                [least, Measure("primary_cost", "actDCF", "mean", lambda r: r.primary_cost)]
            )
        for i, rate in enumerate(self.budgets.fa_budget or ()):
            groups.append([_budget("tar", "TAR %", "fa", i, rate, "true_accept_rate")])
        for i, rate in enumerate(self.budgets.miss_budget or ()):
            groups.append([_budget("p_fa", "Pfa %", "miss", i, rate, "p_fa")])
        return groups

    def _eers(self) -> Iterator[Measure]:
        for rule in dict.fromkeys(["hull", "interpolated", self.settings.eer_rule]):
            resampled = ("eer", None) if rule == self.settings.eer_rule else None
            detail = "interp" if rule == "interpolated" else rule
            key = f"eer_{rule.replace('-', '_')}"
            yield Measure(key, "EER %", detail, _pick("eers", rule), True, resampled)

    def footnotes(self) -> list[str]:
        c_miss, c_fa = self.settings.c_miss, self.settings.c_fa
        notes = [f"DCFs are normalised, with Cmiss = {c_miss:g} and Cfa = {c_fa:g}.", *self.remarks]
        if len(self.results) < len(self.rows):
            notes.append("A row with no figures lacks one of the classes.")
        return notes

    def warnings(self) -> list[str]:
        """About whole systems. One small condition may look odd by chance."""
        pooled = [(row, row.result) for row in self.rows if row.result and not row.condition]
        remedy = "leave out" if pooled[0][1].lower_is_target else "if they are distances, add"
        problems: dict[str, Callable[[Any], bool]] = {
            f"the scores look reversed; {remedy} --lower-is-target.": lambda r: r.looks_reversed,
            "the scores do not behave like natural-log LLRs, so actDCF and Cllr say little; "
            "see detcost calibrate.": lambda r: r.looks_uncalibrated and not r.looks_reversed,
            "a rate at a budget rests on fewer than 30 errors.": lambda r: any(
                point.few_errors for point in (*r.fa_budget_points, *r.miss_budget_points)
            ),
        }
        warnings = []
        for problem, applies in problems.items():
            if names := [row.system for row, result in pooled if applies(result)]:
                more = f" and {len(names) - 12} more" * (len(names) > 12)
                warnings.append(f"{', '.join(names[:12])}{more}: {problem}")
        return warnings


def _pick(name: str, place: int | str) -> "Callable[[Evaluation], float]":
    return lambda result: float(getattr(result, name)[place])


def _plain(name: str, heading: str) -> Measure:
    return Measure(name, heading, "", lambda result: getattr(result, name), False, (name, None))


def _cost(kind: str, place: int, prior: float) -> Measure:
    name = f"{kind}_dcf"
    return Measure(
        f"{name}_{prior}", f"{kind}DCF", f"P={prior}", _pick(name, place), False, (name, place)
    )


def _budget(
    key: str, heading: str, error: str, place: int, rate: float, field_name: str
) -> Measure:
    def value(result: "Evaluation") -> float:
        return float(getattr(getattr(result, f"{error}_budget_points")[place], field_name))

    return Measure(f"{key}_at_{error}_{rate:g}", heading, f"P{error}<={rate:g}", value, True)
