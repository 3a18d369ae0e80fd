"""Reports for people: plain text, Markdown and LaTeX."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .report import Measure, Report, Row
from .terminal import printable

WIDTH = 80
POOLED = "(all)"
_GAP = "  "
_WIDEST_NAME = 36


@dataclass(frozen=True)
class _Column:
    heading: str
    detail: str
    cells: Sequence[str]

    @property
    def title(self) -> str:
        return f"{self.heading} ({self.detail})" if self.detail else self.heading

    @property
    def width(self) -> int:
        return max(map(len, (self.heading, self.detail, *self.cells)))


def _figure(value: float | None, is_rate: bool, sign: str = "") -> str:
    """Three decimals of a percentage and four of a cost, or more where those would lose digits."""
    if value is None:
        return "-"
    value, decimals = (100 * value, 3) if is_rate else (value, 4)
    if math.isfinite(value) and abs(value) >= 1e5:
        return f"{value:{sign}.3e}"
    near = min(abs(value), abs(100 - value)) if is_rate else abs(value)
    if 0 < near < 10 ** (1 - decimals):
        decimals = min(1 - math.floor(math.log10(near)), 10)
    return f"{value:{sign}.{decimals}f}"


def _lines_of(row: Row, measures: Sequence[Measure], level: str) -> Iterator[tuple[str, list[str]]]:
    """A row's figures, then its interval and its difference, each with a name."""
    yield (
        row.system,
        [_figure(m.value(row.result) if row.result else None, m.is_rate) for m in measures],
    )
    for intervals, sign in ((row.intervals, ""), (row.difference, "+")):
        if intervals:
            bounds = [(measure.bounds(intervals), measure.is_rate) for measure in measures]
            names = [f"minus {row.baseline}", f"{level} low", f"{level} high"]
            for i in range(0 if sign else 1, 3):
                cells = [
                    _figure(ends[i], is_rate, sign) if ends else "" for ends, is_rate in bounds
                ]
                yield "  " * (1 + bool(sign and i)) + names[i], cells


def _columns(report: Report) -> tuple[list[_Column], list[list[_Column]]]:
    """The columns of names, and the columns of figures in groups."""
    groups, conditions = report.measures(), report.condition_names
    measures = [measure for group in groups for measure in group]
    has_dropped = any(row.counts.get("n_dropped") for row in report.rows)
    lines = []
    for row in report.rows:
        about = [row.condition[x] if row.condition else POOLED for x in conditions]
        about += [f"{row.n_tar:,}", f"{row.n_non:,}"]
        about += [f"{row.counts['n_dropped']:,}" if row.counts else ""] if has_dropped else []
        for i, (name, cells) in enumerate(
            _lines_of(row, measures, f"{100 * report.confidence:g}%")
        ):
            lines.append([*map(printable, [name, *([""] * len(about) if i else about)]), *cells])
    cells_by_column = iter(zip(*lines, strict=True))
    names = [_Column(printable(x), "", next(cells_by_column)) for x in ("system", *conditions)]
    headings = ["targets", "non-targets", *["dropped"] * has_dropped]
    figures = [[_Column(heading, "", next(cells_by_column)) for heading in headings]]
    figures += [[_Column(m.heading, m.detail, next(cells_by_column)) for m in g] for g in groups]
    return names, figures


def _cells_wide(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _pad(text: str, width: int) -> str:
    return text + " " * (width - _cells_wide(text))


def _wrap(text: str, indent: str = "") -> list[str]:
    width = max(WIDTH - (_cells_wide(text) - len(text)), WIDTH // 2)
    return textwrap.wrap(text, min(width, WIDTH), subsequent_indent=indent, break_on_hyphens=False)


def as_plain_text(report: Report) -> str:
    """As many tables, one under another, as it takes to stay within 80 columns."""
    names, groups = _columns(report)
    texts = [[column.heading, *column.cells] for column in names]
    widths = [max(map(_cells_wide, column)) for column in texts]
    if sum(widths) + len(_GAP) * (len(widths) - 1) > _WIDEST_NAME:
        widths = [0] * len(widths)
    labels = [_GAP.join(map(_pad, parts, widths)).rstrip() for parts in zip(*texts, strict=True)]
    margin = max(width for width in (0, *map(_cells_wide, labels)) if width <= _WIDEST_NAME)

    panels: list[list[_Column]] = []
    room = 0
    for group in groups:
        needed = sum(len(_GAP) + column.width for column in group)
        starts_costs = (
            group[0].heading == "minDCF" and len(panels) == 1 and panels[0][-1].heading != "actDCF"
        )
        if needed > room or (starts_costs and len(report.settings.priors) > 1):
            panels.append([])
            room = WIDTH - margin
        panels[-1] += group
        room -= needed

    lines = []
    for panel in panels:
        # A heading's last line sits on the rule.
        stacks = [[c.heading if c.detail else "", c.detail or c.heading, *c.cells] for c in panel]
        sizes = [len(_GAP) + column.width for column in panel]
        for i, (label, *cells) in enumerate(zip(["", *labels], *stacks, strict=True)):
            if not any(cells):
                continue
            if _cells_wide(label) > margin:  # a name is never cut short
                lines += _wrap(label)
                label = ""
            lines.append((_pad(label, margin) + "".join(map(str.rjust, cells, sizes))).rstrip())
            lines += ["-" * (margin + sum(sizes))] * (i == 1)
        lines.append("")
    for note in (*report.footnotes(), *report.warnings()):
        lines += _wrap(printable(note), "  ")
    return "\n".join(lines) + "\n"


def as_markdown(report: Report) -> str:
    def escape(text: str) -> str:
        indent = len(text) - len(text.lstrip(" "))
        return "&ensp;" * indent + re.sub(r"([\\`*_\[\]<>|~&$@:])", r"\\\1", text[indent:])

    names, groups = _columns(report)
    figures = [column for group in groups for column in group]
    columns = [[escape(c.title), "---", *map(escape, c.cells)] for c in names]
    columns += [[escape(c.title), "---:", *c.cells] for c in figures]
    lines = [f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)]
    notes = (escape(printable(note)) for note in (*report.footnotes(), *report.warnings()))
    return "\n".join([*lines, "", " ".join(notes)]) + "\n"


_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*-`'"}  # they would join a line break or a ligature
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def as_latex(report: Report) -> str:
    """A tabular that needs no package."""

    def escape(text: str) -> str:
        indent = len(text) - len(text.lstrip(" "))
        return r"\quad " * (indent // 2) + text[indent:].translate(_LATEX)

    names, groups = _columns(report)
    figures = [column for group in groups for column in group]
    columns = [list(map(escape, [c.heading, c.detail, *c.cells])) for c in names]
    for c in figures:
        cells = [re.sub(r"^-(?=\w)", "$-$", cell) for cell in c.cells]
        columns.append(
            [escape(c.heading).replace("{-}", "-"), escape(c.detail).replace("{-}", "-"), *cells]
        )
    lines = [" & ".join(cells) + r" \\" for cells in zip(*columns, strict=True)]
    begin = rf"\begin{{tabular}}{{{'l' * len(names)}{'r' * len(figures)}}}"
    notes = [f"% {printable(note)}" for note in (*report.footnotes(), *report.warnings())]
    parts = [begin, r"\hline", *lines[:2], r"\hline", *lines[2:], r"\hline", r"\end{tabular}"]
    return "\n".join([*parts, *notes]) + "\n"
