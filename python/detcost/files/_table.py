"""A file as columns without roles, read in blocks on all cores."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

import polars as pl

from .._base.threads import thread_count
from . import _words as words
from ._errors import MAX_ROWS, FileError, listed, quoted

Item = TypeVar("Item")
Result = TypeVar("Result")

HEAD_ROWS = 300
BLOCK_ROWS = 1 << 17


class Table(ABC):
    """The columns of its frames are named "0", "1", ..., whatever the header says."""

    name: str
    header: Sequence[str] | None
    width: int
    decimal_comma = False

    @abstractmethod
    def head(self) -> pl.DataFrame:
        """The first rows."""

    @abstractmethod
    def scan(self, visit: Callable[[pl.DataFrame], Result]) -> list[Result]:
        """What `visit` makes of each block of rows, in order."""

    @abstractmethod
    def fetch(self, row: int) -> tuple[str, tuple[Any, ...]]:
        """After a scan: where a row stands, as "line 7", and its values."""

    @abstractmethod
    def keep_as_text(self, columns: Iterable[int]) -> None:
        """Do not parse these columns, so that 1.10 stays apart from 1.1."""

    def doubtful_number(self, column: int) -> str | None:
        """A value such as 1,250 among others such as 30, if the column has one."""
        return None

    def notes(self) -> list[str]:
        """After a scan: what was passed over."""
        return []

    def read(self) -> pl.DataFrame:
        return stack(self.scan(lambda frame: frame), self.name)

    def title(self, column: int) -> str:
        """How the report names a column."""
        return (
            self.header[column] if self.header and self.header[column] else f"column {column + 1}"
        )

    def titles(self, columns: Iterable[int]) -> str:
        columns = list(columns)
        if self.header or len(columns) == 1:
            return listed(map(self.title, columns))
        return "columns " + listed(str(column + 1) for column in columns)

    def lookup(self, column: str | int) -> int | None:
        """The place of a column that a user gave by name, or by number from 1."""
        text = str(column)
        for simplify in (str, words.plain_name):
            found = [i for i, x in enumerate(self.header or ()) if simplify(x) == simplify(text)]
            if len(found) > 1:
                raise FileError(f"{self.name} has several columns {quoted(text)}; give a number")
            if found:
                return found[0]
        return int(text) - 1 if text.isdecimal() and 1 <= int(text) <= self.width else None

    def places(self, columns: Iterable[str | int]) -> set[int]:
        """Those of `columns` that this file has."""
        return {place for place in map(self.lookup, columns) if place is not None}

    def find(self, column: str | int) -> int:
        found = self.lookup(column)
        if found is None:
            names = f"{listed(self.header, 20)}, or " if self.header else ""
            raise FileError(
                f"{self.name} has no column {quoted(column)}; "
                f"give {names}a number from 1 to {self.width}"
            )
        return found


def row_spans(n_rows: int) -> list[slice]:
    """Work in pieces stays in the cache, and its temporary arrays reuse their memory."""
    return [slice(i, min(i + BLOCK_ROWS, n_rows)) for i in range(0, n_rows, BLOCK_ROWS)]


def in_order(function: Callable[[Item], Result], blocks: Iterable[Item]) -> Iterator[Result]:
    """``map(function, blocks)``, with the caller reading a few blocks ahead of the workers."""
    blocks = iter(blocks)
    first = list(islice(blocks, 2))
    if len(first) < 2 or (n_cores := thread_count()) == 1:
        yield from map(function, chain(first, blocks))
        return
    n_workers = min(n_cores + 1, 16)  # each spends some of its time waiting for Polars' threads
    with ThreadPoolExecutor(n_workers) as pool:
        pending: deque[Future[Result]] = deque()
        for block in chain(first, blocks):
            pending.append(pool.submit(function, block))
            if len(pending) > n_workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_blocks(function: Callable[[Item], Result], blocks: Iterable[Item]) -> list[Result]:
    return list(in_order(function, blocks))


def stack(frames: Sequence[pl.DataFrame], name: str) -> pl.DataFrame:
    """Join blocks end to end. A column that any block left as text is text."""
    if sum(map(len, frames)) > MAX_ROWS:
        raise FileError(f"{name} has over {MAX_ROWS:,} rows, the limit; use detcost stream")
    schemas = [frame.schema for frame in frames]
    if mixed := [c for c, dtype in schemas[0].items() if any(s[c] != dtype for s in schemas)]:
        frames = [frame.cast(dict.fromkeys(mixed, pl.String)) for frame in frames]
    return pl.concat(frames, rechunk=False)
