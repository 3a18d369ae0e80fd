"""Results as tables, for terminals and notebooks."""

import html
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .evaluation import Evaluation, OperatingPoint


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header
    notes: list[str]


def percent(rate: float) -> str:
    """A rate that is not zero never prints as zero."""
    return f"{100 * rate:.3f}%" if abs(rate) >= 1e-4 or rate == 0 else f"{100 * rate:.2g}%"


def decimal(value: float) -> str:
    return f"{value:.4f}" if 1e-3 <= abs(value) < 1e6 or value == 0 else f"{value:.3g}"


def _row(name: str, value: str, point: "OperatingPoint | None" = None) -> list[str]:
    if point is None:
        return [name, value + " ", "", "", ""]
    # In full, since a rounded threshold makes other errors than those beside it.
    errors = [repr(float(point.threshold)), f"{point.n_miss:,}", f"{point.n_fa:,}"]
    return [name, value + ("*" if point.few_errors else " "), *errors]


def title(n_tar: int, n_non: int, c_miss: float, c_fa: float) -> str:
    costs = "" if c_miss == c_fa == 1 else f", c_miss {c_miss:g}, c_fa {c_fa:g}"
    return f"{n_tar:,} targets, {n_non:,} non-targets{costs}"


def evaluation_table(result: "Evaluation") -> Table:
    heading = title(result.n_tar, result.n_non, result.c_miss, result.c_fa)
    rows = [
        ["", "value ", "threshold", "misses", "false alarms"],
        _row(f"EER ({result.eer_rule})", percent(result.eer), result.eer_point),
    ]
    for name, costs, points in (
        ("minDCF", result.min_dcf, result.min_dcf_points),
        ("actDCF", result.act_dcf, result.act_dcf_points),
    ):
        for prior, cost, point in zip(result.priors, costs, points, strict=True):
            rows.append(_row(f"{name} at prior {prior:g}", decimal(cost), point))
    for budget, point in zip(result.fa_budgets, result.fa_budget_points, strict=True):
        rows.append(_row(f"TAR at FAR {budget:g}", percent(point.true_accept_rate), point))
    for budget, point in zip(result.miss_budgets, result.miss_budget_points, strict=True):
        rows.append(_row(f"FAR at miss rate {budget:g}", percent(point.p_fa), point))
    rows += [_row("Cllr", decimal(result.cllr)), _row("minCllr", decimal(result.min_cllr))]
    if result.auc is not None:
        rows.append(_row("AUC", f"{result.auc:.6f}"))

    notes = {
        "* rests on fewer than 30 misses or false alarms": any("*" in row[1] for row in rows),
        "Scores at or below a threshold are accepted.": result.lower_is_target,
        "The scores look reversed: see lower_is_target.": result.looks_reversed,
        "The scores do not behave like LLRs; calibrate them.": result.looks_uncalibrated,
    }
    return Table(heading, rows, [note for note, applies in notes.items() if applies])


def as_text(table: Table) -> str:
    name_width, *widths = (max(map(len, column)) for column in zip(*table.rows, strict=True))
    lines = [
        "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in table.rows
    ]
    return "\n".join([table.title, *lines, *table.notes])


def as_html(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(c.strip())}</{tag}>" for c in cells) + "</tr>"

    header, *body = table.rows
    rows = row(header, "th") + "".join(row(cells, "td") for cells in body)
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in table.notes)
    return f"<table><caption>{html.escape(table.title)}</caption>{rows}</table>{notes}"
