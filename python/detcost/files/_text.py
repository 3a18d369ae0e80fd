"""Text files. Polars parses each block at once if it is tidy, and after tidying if it is not."""

import io
import re
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from typing import Any

import numpy as np
import polars as pl

from . import _words as words
from ._dialect import BLANKS, NOT_A_COMMENT, sniff, split_fields
from ._errors import MAX_LINE_BYTES, EmptyFileError, FileError, counted, quoted
from ._source import Source
from ._table import HEAD_ROWS, Result, Table, in_order

BOM = "\ufeff"
_LABEL_SPELLINGS = {
    spell(word)
    for word in [*words.LABELS, "non-target", "2", "+1", "0.0", "1.0", "2.0", "-1.0"]
    for spell in (str.lower, str.upper, str.title)
}
_PREAMBLE = re.compile(rb"(?:#[^\n]*\n|\r?\n){1,20000}")
_LABEL = pl.Enum(sorted(_LABEL_SPELLINGS))


class _BadLineError(Exception):
    """A line within a block, counted from 0, and what is wrong with it."""


def split_lines(block: bytes) -> pl.Series:
    # The mark keeps Polars from taking a block that starts with "x^" for compressed data.
    lines = pl.read_lines(BOM.encode() + block).to_series()
    return lines.str.strip_chars_start(BOM)


class TextTable(Table):
    def __init__(
        self,
        source: Source,
        separator: str | None,
        header: bool | None,
        decimal: str | None,
        needs_labels: bool,
    ) -> None:
        self.source, self.name = source, source.name
        preamble = _PREAMBLE.match(source.start)
        n_lines = HEAD_ROWS + (preamble[0].count(b"\n") if preamble else 0)
        raw_lines = source.start.split(b"\n", n_lines)
        if len(raw_lines) > n_lines or len(source.start) > MAX_LINE_BYTES:
            raw_lines.pop()
        if b"\0" in source.start[:4096]:
            raise FileError(f"{self.name} is not UTF-8 text, a .npy file or a Parquet file")
        if not raw_lines:
            raise source.refuse_long_line()
        try:
            self.lines = _decode(raw_lines)
        except _BadLineError as error:
            raise self._refuse(error, 0) from None

        self.dialect = dialect = sniff(self.lines, self.name, separator, header, needs_labels)
        self.header, self.width = dialect.header, dialect.width
        self._decimal = decimal
        self.decimal_comma = decimal == "," if decimal else dialect.decimal_comma
        self.offset = sum(len(line) + 1 for line in raw_lines[: dialect.first_line])
        self._head = b"\n".join(raw_lines[dialect.first_line :])
        rows = [row for row in dialect.rows if len(row) == self.width]
        self._schema = {
            str(i): self._choose_dtype([row[i] for row in rows]) for i in range(self.width)
        }
        self._block_ends: list[int] = []
        self._n_comments: dict[int, int] = {}

    def _choose_dtype(self, fields: Sequence[str]) -> Any:
        """Only a shortcut: a block that does not fit is read as text."""
        if fields and _LABEL_SPELLINGS.issuperset(fields):
            return _LABEL
        numbers = [field for field in fields if words.is_number(field)]
        has_fractions = any(re.search(r"\.0*[1-9]|[eE]-", field) for field in numbers)
        is_float = has_fractions and 2 * len(numbers) >= len(fields) and not self.decimal_comma
        return pl.Float64 if is_float else pl.String

    def doubtful_number(self, column: int) -> str | None:
        fields = [x for row in self.dialect.rows for x in row[column : column + 1]]
        marked = [x for x in fields if "." in x or "," in x]
        if self._decimal or not all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", x) for x in marked):
            return None
        # A writer of decimals would pad 30 with zeros too, or else would not pad 1.250.
        has_bare = any(re.fullmatch(r"-?[1-9]\d{0,2}", x) for x in fields)
        return next((x for x in marked if has_bare and x.endswith("0")), None)

    def keep_as_text(self, columns: Iterable[int]) -> None:
        self._schema.update((str(column), pl.String) for column in columns)

    def head(self) -> pl.DataFrame:
        try:
            return self._parse(self._head, 0)
        except _BadLineError as error:
            raise self._refuse(error, self.dialect.first_line) from None

    def scan(self, visit: Callable[[pl.DataFrame], Result]) -> list[Result]:
        return list(self.stream(visit))

    def stream(self, visit: Callable[[pl.DataFrame], Result]) -> Generator[Result, None, None]:
        """Like `scan`, but only as far as it is asked."""

        def read(numbered: tuple[int, bytes]) -> tuple[int, Result]:
            frame = self._parse(numbered[1], numbered[0])
            return len(frame), visit(frame)

        sizes = []
        try:
            for n_rows, result in in_order(read, enumerate(self.source.blocks(self.offset))):
                sizes.append(n_rows)
                yield result
        except _BadLineError as error:
            raise self._refuse(error, self._seek_block(len(sizes))[0]) from None
        self._block_ends = list(accumulate(sizes))
        if not any(sizes):
            raise EmptyFileError(self.name)

    def fetch(self, row: int) -> tuple[str, tuple[Any, ...]]:
        index = bisect_right(self._block_ends, row)
        first_line, block = self._seek_block(index)
        lines = self.tidy(split_lines(block)).filter("is_data")
        number, text = lines.select("number", "text").row(row - [0, *self._block_ends][index])
        fields = split_fields(text, self.dialect.separator)
        return f"line {first_line + number + 1}", (*fields, *[""] * (self.width - len(fields)))

    def counted_blocks(self) -> Iterator[tuple[bytes, int, int]]:
        """After a scan: each block again, with its first row and the row after its last."""
        yield from zip(
            self.source.blocks(self.offset), [0, *self._block_ends], self._block_ends, strict=False
        )
        if self.source.has_changed():
            raise self.refuse_change()

    def refuse_change(self) -> FileError:
        return FileError(f"{self.name} changed while it was being read")

    def notes(self) -> list[str]:
        titles = self.dialect.title_lines
        notes = [f"took line {i + 1} for a title: {quoted(self.lines[i])}" for i in titles[:3]]
        if len(titles) > 3:
            notes.append(f"took {counted(len(titles) - 3, 'more line')} for a title")
        if n_comments := sum(self._n_comments.values()):
            notes.append(f"skipped {counted(n_comments, 'comment line')}")
        return [f"{self.name}: {note}" for note in notes]

    def tidy(self, lines: pl.Series) -> pl.DataFrame:
        """For each line: its number, its text with no stray separators, and whether it is data."""
        separator = self.dialect.separator
        text = pl.col("text")
        if separator == BLANKS:
            trimmed = text.str.strip_chars().str.replace_all(r"[ \t]{2,}|\t", " ")
        else:
            trimmed = text.str.strip_chars_end(f" \t\r\xa0{separator}").str.strip_chars_start(" ")
            if lines.str.contains('"', literal=True).any():
                mark = re.escape(separator).replace("\\\t", "\t")
                trimmed = trimmed.str.replace_all(f" *{mark} *", separator)
        is_comment = text.str.contains(r'^[\s"]*#') & ~text.str.contains(f'^[\\s"]*{NOT_A_COMMENT}')
        # A lone "" is how pandas writes a missing value.
        is_blank = text.str.contains(r'^[\s,;|"]*$' if self.width > 1 else r"^[\s,;|]*$")
        is_data = ~is_comment & ~is_blank
        if self.dialect.header_line is not None:  # files joined end to end repeat their header
            is_data &= pl.col("line") != self.lines[self.dialect.header_line].rstrip("\r")
        frame = pl.DataFrame({"line": lines, "text": lines}).with_row_index("number").lazy()
        frame = frame.with_columns(trimmed).with_columns(is_comment=is_comment, is_data=is_data)
        return frame.collect()

    def _parse(self, block: bytes, index: int) -> pl.DataFrame:
        frame = self._parse_at_once(block, self._schema)
        if frame is None:
            frame = self._parse_after_tidying(block, index)
        text = pl.col(pl.String)
        if self._may_have_padding(block):
            frame = frame.with_columns(
                text.str.strip_chars().str.replace_all("\xa0", " ", literal=True)
            )
        elif b'"' not in block:
            return frame
        return frame.with_columns(pl.when(text != "").then(text))

    def _may_have_padding(self, block: bytes) -> bool:
        """Spaces around fields, or the no-break spaces that come with pasted text."""
        return b"\xc2" in block or (self.dialect.separator != BLANKS and b" " in block)

    def split_plainly(self, block: bytes) -> pl.DataFrame | None:
        """The fields as text, if joining them with the separator gives the block again."""
        if b'"' in block or self._may_have_padding(block):
            return None
        frame = self._parse_at_once(block, dict.fromkeys(self._schema, pl.String))
        return None if frame is None or any(frame.null_count().row(0)) else frame

    def _parse_at_once(self, block: bytes, schema: dict[str, Any]) -> pl.DataFrame | None:
        separator = self.dialect.separator
        # A search for one byte is many times faster than a search for two.
        if (
            block.startswith((b"x^", b"x\x01"))
            or (b"#" in block and (block.startswith(b"#") or re.search(rb'[\n \t"]#', block)))
            or (b"\xef" in block and BOM.encode() in block)
            or (separator == BLANKS and b"\t" in block)
            or (separator != BLANKS and b'"' in block and b" " in block and b' "' in block)
        ):
            return None
        try:
            frame = self._read_csv(block, schema)
        except pl.exceptions.PolarsError:
            return None
        nulls = frame.null_count().row(0)
        may_have_odd_rows = any(nulls) if separator == BLANKS else all(nulls[1:] or nulls)
        return None if may_have_odd_rows else frame

    def _parse_after_tidying(self, block: bytes, index: int) -> pl.DataFrame:
        try:
            lines = self.tidy(split_lines(block))
        except pl.exceptions.ComputeError:
            _decode(block.split(b"\n"))
            raise
        self._n_comments[index] = int(lines["is_comment"].sum())
        lines = lines.filter("is_data")
        tidied = io.BytesIO()
        tidied.write(self.dialect.separator.join(self._schema).encode() + b"\n")
        lines.select("text").write_csv(tidied, include_header=False, quote_style="never")
        frame = None
        for schema in (self._schema, dict.fromkeys(self._schema, pl.String)):
            with suppress(pl.exceptions.PolarsError):
                frame = self._read_csv(tidied.getvalue(), schema, has_header=True)
                break
        if frame is None or (self.dialect.separator == BLANKS and frame[:, -1].has_nulls()):
            self._check_widths(lines)
        if frame is None:
            raise _BadLineError(0, "starts a run of lines whose quotes do not pair up")
        return frame

    def _read_csv(
        self, data: bytes, schema: dict[str, Any], has_header: bool = False
    ) -> pl.DataFrame:
        separator = self.dialect.separator
        has_quotes = b'"' in data and (
            data.startswith(b'"') or b'\n"' in data or f'{separator}"'.encode() in data
        )
        if has_quotes and not data.endswith(b"\n"):
            data += b"\n"  # Polars panics on an opening quote that is the last byte
        frame = pl.read_csv(
            data,
            has_header=has_header,
            separator=separator,
            schema=schema,
            quote_char='"' if has_quotes else None,
        )
        if has_quotes and len(frame) + has_header != np.count_nonzero(
            np.frombuffer(data, "u1") == 10
        ):
            raise pl.exceptions.ComputeError("a quoted field spans lines")
        return frame

    def _check_widths(self, lines: pl.DataFrame) -> None:
        """Refuse the first line with too many fields, or too few to tell which one is absent."""
        dtypes = list(self._schema.values())
        ends_in_only_score = dtypes[-1] == pl.Float64 and dtypes.count(pl.Float64) == 1
        fewest = self.width - ends_in_only_score if self.dialect.separator == BLANKS else 0
        for number, text in lines.select("number", "text").iter_rows():
            if text.count('"') % 2:
                raise _BadLineError(number, f"has a quote that is not closed: {quoted(text)}")
            n_fields = len(split_fields(text, self.dialect.separator))
            if not fewest <= n_fields <= self.width:
                problem = f"has {counted(n_fields, 'field')}, not {self.width}: {quoted(text)}"
                raise _BadLineError(number, problem)

    def _seek_block(self, index: int) -> tuple[int, bytes]:
        """The number of lines before a block, and the block."""
        n_lines, block = self.dialect.first_line, b""
        for following in islice(self.source.blocks(self.offset), index + 1):
            n_lines += block.count(b"\n")
            block = following
        return n_lines, block

    def _refuse(self, error: _BadLineError, n_lines_before: int) -> FileError:
        number, problem = error.args
        return FileError(f"{self.name}: line {n_lines_before + number + 1} {problem}")


def _decode(raw_lines: Sequence[bytes]) -> list[str]:
    lines: list[str] = []
    try:
        for line in raw_lines:
            lines.append(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise _BadLineError(len(lines), "is not UTF-8 text; save the file as UTF-8") from None
    return lines
