"""NumPy and Parquet files as tables."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._base.arrays import as_floats
from ._errors import MAX_COLUMNS, EmptyFileError, FileError
from ._source import Source
from ._table import BLOCK_ROWS, HEAD_ROWS, Result, Table, map_blocks


@contextmanager
def explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    # NumPy parses a header with Python's own tokenizer, and Polars panics on some bad pages.
    except (Exception, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise FileError(f"cannot read {name}: {reason}") from error


def load_array(source: Source) -> NDArray[Any]:
    with explaining_damage(source.name):
        if not source.is_compressed:
            return np.asarray(np.load(source.path, mmap_mode="r"))
        with source.open() as file:
            return np.lib.format.read_array(file)


def load_parquet(source: Source) -> pl.DataFrame:
    with explaining_damage(source.name), source.open() as file:
        return pl.read_parquet(file.read() if source.is_compressed else file)


def as_rows(array: NDArray[Any], name: str) -> NDArray[Any]:
    """A vector, a matrix or a structured array, with a trial in each row."""
    if array.ndim == 2 and len(array) == 1 and array.shape[1] > 2:
        array = array[0]
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)):
        raise FileError(f"{name} has shape {array.shape}; it needs a row for each trial")
    if array.ndim == 2 and array.shape[1] > MAX_COLUMNS:
        raise FileError(f"{name} has {array.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}")
    return array


def array_frame(array: NDArray[Any], name: str) -> pl.DataFrame:
    series = {}
    fields = [array[field] for field in array.dtype.names or ()]
    for i, column in enumerate(fields or np.atleast_2d(array.T)):
        if column.dtype.kind not in "fiubSU" or column.ndim != 1:
            raise FileError(f"{name} holds {array.dtype}, not real numbers or text")
        with explaining_damage(name):
            if column.dtype.kind == "f":
                column = as_floats(column, "the array")
            native = str if column.dtype.kind in "SU" else column.dtype.newbyteorder("=")
            series[str(i)] = pl.Series(
                np.require(column.astype(native, copy=False), None, ["C", "A"])
            )
    return pl.DataFrame(series)


def usable_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Number the columns, and leave each as numbers, truths or text. Nested ones become empty."""
    columns = []
    for i, column in enumerate(frame):
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
            column = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
        elif column.dtype == pl.Float16 or column.dtype.is_decimal():
            column = column.cast(pl.Float64)
        elif not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
            column = column.cast(pl.String)
        columns.append(column.alias(str(i)))
    return pl.DataFrame(columns)


class BinaryTable(Table):
    """An array or a frame: a whole file, or its rows from `first_row` on."""

    def __init__(self, name: str, stored: NDArray[Any] | pl.DataFrame, first_row: int = 0) -> None:
        self.name, self.stored, self._first_row = name, stored, first_row
        if isinstance(stored, pl.DataFrame):
            self.header, self._frame = stored.columns, usable_frame(stored)
        else:
            self.header, self._frame = stored.dtype.names, array_frame(stored, name)
        self.width = self._frame.width
        if self._frame.is_empty():
            raise EmptyFileError(name)

    def head(self) -> pl.DataFrame:
        return self._frame.head(HEAD_ROWS)

    def read(self) -> pl.DataFrame:
        return self._frame

    def scan(self, visit: Callable[[pl.DataFrame], Result]) -> list[Result]:
        return map_blocks(visit, self._frame.iter_slices(BLOCK_ROWS))

    def fetch(self, row: int) -> tuple[str, tuple[Any, ...]]:
        return f"row {self._first_row + row + 1}", self._frame.row(row)

    def keep_as_text(self, columns: Iterable[int]) -> None:
        """The file has types of its own."""
