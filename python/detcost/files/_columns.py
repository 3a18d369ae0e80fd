"""What a column holds, judged from all of its rows, and its values as numbers."""

from collections import Counter
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._base.arrays import Floats, as_floats
from . import _words as words
from ._errors import FileError, counted, quoted
from ._table import Table, map_blocks, row_spans

Kind: TypeAlias = Literal["fractions", "integers", "text", "empty"]
Mask: TypeAlias = NDArray[np.bool_]

MAX_LABELS = 40
_SAMPLE_ROWS = 1000


def spread(series: pl.Series, n: int) -> pl.Series:
    """About `n` values from all over a column."""
    if len(series) <= n:
        return series
    # Uneven steps, or a column that repeats with some period could show one value only.
    return series.gather(np.sort((np.arange(n) * 0.6180339887498949 % 1 * len(series)).astype(int)))


def _is_missing(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().is_in(list(words.MISSING)).fill_null(True)


class Column:
    def __init__(self, table: Table, index: int, values: pl.Series) -> None:
        self.table, self.index, self.values = table, index, values
        self.name = table.header[index] if table.header else ""
        self.name_words = words.name_words(self.name)

    @cached_property
    def _sample(self) -> pl.Series:
        return spread(self.values, _SAMPLE_ROWS)

    @cached_property
    def kind(self) -> Kind:
        dtype = self.values.dtype
        if dtype.is_integer():
            return "integers"
        if dtype.is_float():
            return "fractions" if self.values.null_count() < len(self.values) else "empty"
        is_enum = dtype == pl.Enum
        few = [str(x) for x in spread(self.values, 30).to_list()]  # enough, if they all agree
        if not any(words.is_missing(x) or words.is_number(x) for x in few):
            return "text"
        present = self._present(self._sample)
        if present.is_empty():
            distinct = self.values.unique().cast(pl.String)
            if (present := self._present(distinct)).is_empty():
                return "fractions" if (distinct.str.to_lowercase() == "nan").any() else "empty"
        if 2 * self._parse(present).null_count() > len(present):
            return "text"
        for text in (present, self.values.unique() if is_enum else self.values):
            text = text.cast(pl.String)
            others = text.filter(text.cast(pl.Int64, strict=False).is_null())
            others = others.filter(others.str.contains(r"[.,]|[eE][-+]|(?i:inf)"))
            if self._parse(others).is_not_null().any():
                return "fractions"
        return "integers"

    @property
    def looks_numeric(self) -> bool:
        """True also of numbers that we cannot read, such as "1 250" or "12%"."""
        text = self._present(self._sample)
        return 2 * text.str.contains(r"^[-+(]?\d[\d.,'\s]*[-%)]?$").sum() >= len(text)

    @cached_property
    def sampled_words(self) -> set[str] | None:
        """Some of the values as label words, or None if they are too many to be labels."""
        distinct = self._sample.unique()
        return set(map(_word, distinct)) if len(distinct) <= MAX_LABELS else None

    @cached_property
    def value_counts(self) -> list[tuple[Any, int]] | None:
        """Every value and its count, or None if they are too many to be labels."""
        if self.sampled_words is None:
            return None
        # Comparing with the few values already seen is much faster than hashing every row.
        seen = self._sample.unique().drop_nulls().to_list()
        if len(seen) <= 3:
            counts = [(value, int((self.values == value).sum())) for value in seen]
            if sum(n for _, n in counts) == len(self.values):
                return counts
        return self.values.alias("value").value_counts().rows()

    @cached_property
    def word_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for value, n in self.value_counts or ():
            counts[_word(value)] += n
        return counts

    def holds(self, wanted: set[str]) -> Mask:
        """Which rows hold one of these label words."""
        values = [value for value, _ in self.value_counts or () if _word(value) in wanted]
        mask = np.zeros(len(self.values), bool)
        for value in values:
            mask |= self.values.eq_missing(value).to_numpy()
        return mask

    def text(self) -> pl.Series:
        return self.values.cast(pl.String).fill_null("")

    def numbers(self) -> Floats:
        """The values as scores, NaN where one is missing. Anything else is an error."""
        values = self.values
        if example := self.table.doubtful_number(self.index):
            raise FileError(
                f"{self.table.name}: the mark in {quoted(example)} may group thousands, as other "
                "scores have none; remove it if so, or else give it with --decimal"
            )
        if values.dtype.is_numeric():
            try:
                return as_floats(values.to_numpy(), self.table.name)
            except ValueError as error:
                raise FileError(str(error)) from None
        text = values.cast(pl.String)
        numbers = pl.concat(map_blocks(lambda rows: self._parse(text[rows]), row_spans(len(text))))
        unread = numbers.is_null().arg_true()
        if len(bad := unread.filter(~_is_missing(text.gather(unread)))):
            place, fields = self.table.fetch(bad[0])
            mark = " with a decimal comma" * self.table.decimal_comma
            raise FileError(
                f"{self.table.name}: {counted(len(bad), 'score')} cannot be read as a number"
                f"{mark}, first on {place}: {quoted(fields[self.index])}"
            )
        return numbers.to_numpy()

    def _present(self, values: pl.Series) -> pl.Series:
        text = values.cast(pl.String)
        return text.filter(~_is_missing(text))

    def _parse(self, text: pl.Series) -> pl.Series:
        marks = {"\u2212": "-"}
        if self.table.decimal_comma:  # then 1.234 may well mean 1234, so it is no number
            marks |= {",": ".", ".": "?"}
        elif not (numbers := text.cast(pl.Float64, strict=False)).has_nulls():
            return numbers
        return text.str.replace_many(marks).cast(pl.Float64, strict=False)


def _word(value: object) -> str:
    return "" if value is None else words.label_word(str(value))


def columns_of(table: Table, frame: pl.DataFrame) -> list[Column]:
    return [Column(table, i, values) for i, values in enumerate(frame)]
