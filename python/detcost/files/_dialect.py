"""How a text file is laid out: its separator, its decimal mark, its header and any title."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from . import _words as words
from ._errors import MAX_COLUMNS, EmptyFileError, FileError, quoted

BLANKS = " "  # as a separator: any run of spaces and tabs
SEPARATORS = ("\t", ";", "|", ",", BLANKS)
# A spreadsheet's #N/A or #DIV/0! is a bad value, not a comment. Both Python and Polars read this.
NOT_A_COMMENT = r"#(N/A|[A-Z/0]+[!?])"
MAX_TITLE_LINES = 30
_ROWS_TO_JUDGE = 80

Row = list[str]


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int
    decimal_comma: bool
    header: Row | None
    header_line: int | None  # lines count from 0 here
    title_lines: list[int]
    first_line: int  # of the data
    rows: list[Row]  # the first rows of data


def split_fields(line: str, separator: str) -> Row:
    if separator == BLANKS:
        line = " ".join(filter(None, line.strip(" \t\r").replace("\t", " ").split(" ")))
    if '"' not in line:
        return [field.strip() for field in line.split(separator)]
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except (csv.Error, ValueError):
        return [line]
    return [field.strip() for field in fields]


def is_comment(line: str) -> bool:
    text = line.lstrip(' \t"')
    return text.startswith("#") and not re.match(NOT_A_COMMENT, text)


class _Body:
    """What most rows look like under one separator."""

    def __init__(self, lines: Sequence[str], separator: str) -> None:
        self.separator = separator
        self.all_rows = [split_fields(line, separator) for line in lines]
        # A title may be longer than a short table, so rows that hold a value count for more.
        votes: Counter[int] = Counter()
        for row in reversed(self.all_rows):
            votes[len(row)] += 4 if any(map(_is_value, row[:50])) else 1
        self.width = votes.most_common(1)[0][0]
        rows = [row for row in self.all_rows if len(row) == self.width]
        self.agreement = len(rows) / len(lines)
        self.columns = list(zip(*rows, strict=True))[: MAX_COLUMNS + 1]
        self.kinds = [_kind(column[len(rows) // 2 :]) for column in self.columns]
        self.n_typed = sum(kind != "text" for kind in self.kinds)
        self.n_unsplit = sum(
            bool(re.search(r"[\s,;|]", field)) and not words.is_number(field) for field in rows[-1]
        )

    def fits(self, row: Row) -> list[bool]:
        """For each column of numbers or labels, whether `row` has one there."""
        pairs = zip(row, self.kinds, strict=False)
        return [_fits(field, kind) for field, kind in pairs if kind != "text"]

    def resembles(self, row: Row) -> bool:
        """Whether most of `row` looks like the data below it."""
        alike = [
            _fits(field, kind) if kind != "text" else _shape(field) == _shape(column[-1])
            for field, kind, column in zip(row, self.kinds, self.columns, strict=False)
            if field
        ]
        return 2 * sum(alike) > max(len(row), self.width)

    def is_prose(self, row: Row) -> bool:
        """Words between spaces may number as many as the columns by chance."""
        marks = (x in words.PROSE or re.fullmatch(r"[^\W\d]{2,}[,:]", x) for x in row)
        return self.separator == BLANKS and any(marks)

    def is_title(self, row: Row) -> bool:
        """A damaged first row of data is no title: it must get its error."""
        if self.is_prose(row):
            return True
        is_full = len(row) == self.width and (sum(map(bool, row)) > 1 or self.width == 1)
        is_too_long = len(row) > self.width and any(row[1:]) and any(self.fits(row)[-1:])
        starts_with_id = _is_like_id(row[0], self.columns[0])
        starts_as_data = (
            starts_with_id
            or words.is_number(row[0])
            or (self.kinds[0] == "label" and _is_value(row[0]))
        )
        return not (is_full or is_too_long or starts_as_data or self.resembles(row))

    def is_header(self, row: Row) -> bool:
        if len(row) != self.width or self.is_prose(row):
            return False
        cells = list(zip(row, self.kinds, self.columns, strict=True))
        texts = [(field, column) for field, kind, column in cells if kind == "text"]
        typed = [cell for cell in cells if cell[1] != "text"]
        if texts and row == [str(i) for i in range(self.width)] and self.width > 1:
            return not any(words.is_number(column[-1]) for _, column in texts)
        plain_names = [words.plain_name(field) in words.HEADER_NAMES for field, _ in texts]
        recurs = [field != "" and field in self._other_values(row, c) for field, c in texts]
        if texts and all(recurs) and not all(plain_names):
            return False
        has_number = any(kind == "number" and words.is_number(field) for field, kind, _ in typed)
        if has_number or (texts and all(_is_like_id(field, column) for field, column in texts)):
            # Most likely a trial with one bad field, such as "target." or "no_score".
            names = {words.plain_name(field) for field, _, _ in typed} - set(words.LABELS)
            return bool(names & words.HEADER_NAMES)
        if any(_names_its_column(*cell) for cell in typed):
            return True
        if any(field and _fits(field, kind) for field, kind, _ in typed):
            return bool(texts) and all(plain_names) and not any(recurs)
        if any(plain_names) and not any(recurs):
            return True
        if not typed or not all(re.match(r"[^\W\d]", field) for field, _, _ in typed if field):
            return False
        unlike = [_has_digit(column[-1]) and not _has_digit(field) for field, column in texts]
        return (
            sum(map(bool, row)) >= self.width - 1
            and any(field for field, _, _ in typed)
            and (len(typed) > 1 or not texts or any(unlike))
        )

    def _other_values(self, row: Row, column: Sequence[str]) -> set[str]:
        rows = (other for other in self.all_rows if len(other) == self.width)
        return {value for value, other in zip(column, rows, strict=True) if other != row}

    def as_header(self, row: Row) -> Row | None:
        """`row` as a header, allowing for R's unnamed first column and for empty last ones."""
        while len(row) > self.width and not row[-1]:
            row = row[:-1]
        if self.is_header(row):
            return row
        if len(row) == self.width - 1 and row:
            padded = [*row, ""] if not any(self.columns[-1]) else ["", *row]
            named = any(words.plain_name(field) in words.HEADER_NAMES for field in row)
            counts_rows = padded[0] or all(field.isdecimal() for field in self.columns[0])
            if named and counts_rows and self.is_header(padded):
                return padded
        return None


def _is_value(field: str) -> bool:
    return words.is_number(field) or words.label_word(field) in words.LABELS


def _kind(fields: Sequence[str]) -> str:
    present = [field for field in fields if not words.is_missing(field)]
    if not present:
        return "number" if any(field.lower() == "nan" for field in fields) else "text"
    if 2 * sum(map(words.is_number, present)) >= len(present):
        return "number"
    return "label" if 2 * sum(map(_is_value, present)) >= len(present) else "text"


def _fits(field: str, kind: str) -> bool:
    if words.is_missing(field):
        return True
    return words.is_number(field) if kind == "number" else _is_value(field)


def _names_its_column(field: str, kind: str, column: Sequence[str]) -> bool:
    if not words.name_words(field) & (words.HEADER_NAMES | words.LABEL_NAMES):
        return False
    if not _fits(field, kind):
        return True
    # "target" is a name above TRUE and FALSE, but a label above "nontarget".
    below = {words.label_word(value) for value in column if value != field}
    return bool(below) and below <= {"true", "false", "yes", "no"}


def _has_digit(field: str) -> bool:
    return any(map(str.isdigit, field))


def _is_like_id(field: str, column: Sequence[str]) -> bool:
    """Whether `field` has digits and punctuation as the column's values do, unlike "file1"."""
    is_numbered_name = field[-1:] in "12" and field[:-1].strip("_").lower() in words.HEADER_NAMES
    has_that_name = column[-1].lower().startswith(field[:-1].lower())
    is_name = is_numbered_name and not has_that_name
    return _has_digit(field) and _shape(field) == _shape(column[-1]) and not is_name


def _n_names(row: Row) -> int:
    return sum(bool(words.name_words(field) & words.HEADER_NAMES) for field in row)


def _shape(field: str) -> tuple[bool, set[str]]:
    return _has_digit(field), {mark for mark in field if not mark.isalnum()}


def _choose_separator(lines: Sequence[str], name: str, needs_labels: bool) -> _Body:
    bodies = {s: _Body(lines, s) for s in SEPARATORS if s == BLANKS or any(s in x for x in lines)}
    blanks = bodies[BLANKS]
    if blanks.width == 1 and blanks.kinds == ["number"] and "," in bodies:
        return blanks if _has_decimal_commas(bodies[","], name, needs_labels) else bodies[","]

    def merit(body: _Body) -> tuple[bool, bool, bool, int, int, float]:
        splits = body.width > 1 or body is blanks
        rivalled = body.width == blanks.width and body.agreement < blanks.agreement
        has_header = body is not blanks and any(map(body.is_header, body.all_rows[:3]))
        plainly = body.separator in "\t;|" and (body.width > 2 or has_header) and not rivalled
        usable = splits and body.n_typed > 0
        return (
            splits,
            usable,
            usable and plainly,
            -body.n_unsplit * (not has_header),
            body.n_typed,
            body.agreement,
        )

    return max(bodies.values(), key=merit)


def _has_decimal_commas(commas: _Body, name: str, needs_labels: bool) -> bool:
    """Whether lines such as ``1,57`` hold one number, not two."""
    if any(map(commas.is_header, commas.all_rows[:MAX_TITLE_LINES])):
        return commas.width == 1
    rows = [row for row in commas.all_rows if all(map(words.is_number, row))]
    if any(len(r) == 1 or r[0] == "-0" or re.search(r"^0\d|[eE]", r[1]) for r in rows):
        return True
    if not needs_labels and words.plain_name(",".join(commas.all_rows[0])) in words.SCORE_NAMES:
        return True
    if not needs_labels:
        raise FileError(
            f"{name} may hold one column with decimal commas or two columns of whole numbers; "
            "say --separator ';' for the first or --separator ',' for the second"
        )
    return False


def _find_header(body: _Body, name: str, stated: bool | None) -> tuple[Row | None, int]:
    """The header, if any, and the number of rows before the data."""
    rows = body.all_rows[:MAX_TITLE_LINES]
    found: tuple[Row, int] | None = None
    for i, row in enumerate(rows if stated is not False else []):
        header = body.as_header(row)
        if header and (not found or _n_names(header) > _n_names(found[0])):
            found = header, i + 1
        elif body.resembles(row):
            break
    if found:
        return found
    n_titles = len(list(takewhile(body.is_title, rows[: len(body.all_rows) - 1])))
    first = body.all_rows[n_titles]
    if stated:
        return (first + [""] * body.width)[: body.width], n_titles + 1
    counts_columns = body.width > 1 and first == [str(i) for i in range(body.width)]
    if stated is None and counts_columns and any("." in field for field in body.all_rows[-1]):
        raise FileError(
            f"{name} starts with {quoted(' '.join(first))}, which may be a trial or the numbers "
            "of the columns; say --header or --no-header"
        )
    return None, n_titles


def _header_in_comment(lines: Sequence[str], body: _Body) -> tuple[Row | None, int | None]:
    """The names in the last comment above the data, where ``numpy.savetxt`` puts them."""
    for number in reversed(range(len(lines))):
        if is_comment(lines[number]):
            for text in (lines[number].lstrip("# \t"), lines[number]):
                row = split_fields(text, body.separator)
                if 2 * _n_names(row) > len(row) and body.is_header(row):
                    return row, number
            break
    return None, None


def sniff(
    lines: Sequence[str], name: str, separator: str | None, header: bool | None, needs_labels: bool
) -> Dialect:
    """Work out the dialect from the first lines, within what the user has stated."""
    filled = (i for i, x in enumerate(lines) if re.search(r'[^\s,;|"]', x) and not is_comment(x))
    numbers = list(islice(filled, _ROWS_TO_JUDGE))
    if not numbers:
        raise EmptyFileError(name)
    content = [lines[i] for i in numbers]
    body = (
        _Body(content, separator) if separator else _choose_separator(content, name, needs_labels)
    )
    if body.width > MAX_COLUMNS:
        raise FileError(f"{name} has {body.width:,} columns; the limit is {MAX_COLUMNS:,}")

    names, n_above = _find_header(body, name, header)
    if n_above == len(numbers):
        raise EmptyFileError(name)
    header_line = numbers[n_above - 1] if names else None
    titles = numbers[: n_above - bool(names)]
    first_line = numbers[n_above - 1] + 1 if n_above else 0
    if names is None and header is None:
        names, header_line = _header_in_comment(lines[: numbers[n_above]], body)
        first_line = first_line if header_line is None else max(first_line, header_line + 1)

    rows = body.all_rows[n_above:]
    figures = [field for row in rows for field in row[:200] if words.is_number(field)]
    decimal_comma = sum("," in x for x in figures) > sum("." in x for x in figures)
    return Dialect(
        body.separator, body.width, decimal_comma, names, header_line, titles, first_line, rows
    )
