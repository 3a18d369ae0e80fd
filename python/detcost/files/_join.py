"""Give each row of a key its row of a score file, and account for every row of both."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._base.arrays import Floats
from ._columns import Column, Mask, columns_of
from ._errors import EmptyFileError, FileError, counted, quoted
from ._index import Rows, id_frame
from ._options import Options
from ._pairing import Pairs, pair_ids
from ._roles import Roles, assign_roles
from ._sheet import Sheet, with_heads
from ._source import FilePath
from ._table import Table, map_blocks, row_spans, stack


@dataclass
class Scored:
    """A file's score columns, as seen from the rows of a sheet."""

    table: Table
    columns: Sequence[Column]
    roles: Roles
    pairs: Pairs = field(default_factory=list)
    source: Rows | None = None  # for each row of the sheet, ours; None if they are the same
    n_unkeyed: int = 0
    n_repeated: int = 0  # of our rows
    numbers: list[Floats] = field(init=False)

    def __post_init__(self) -> None:
        self.numbers = map_blocks(Column.numbers, self.roles.scores)

    def title(self, column: Column) -> str:
        """What tells a score column from the file's others, if there are any."""
        return self.table.title(column.index) if len(self.roles.scores) > 1 else ""

    def aligned(self) -> list[Floats]:
        """Each score column in the sheet's order, with NaN for an absent trial."""
        if self.source is None:
            return self.numbers
        source = self.source
        aligned = [np.empty(len(source), numbers.dtype) for numbers in self.numbers]

        def fill(rows: slice) -> None:
            for numbers, scores in zip(self.numbers, aligned, strict=True):
                numbers.take(source[rows], mode="clip", out=scores[rows])
                scores[rows][source[rows] < 0] = np.nan

        map_blocks(fill, row_spans(len(source)))
        return aligned


def describe_row(table: Table, row: int, ids: Sequence[int]) -> str:
    place, fields = table.fetch(int(row))
    shown = " ".join(str(fields[i]) for i in ids)
    return f"{place} ({quoted(shown)})" if ids else place


def refuse_conflicts(
    table: Table,
    ids: Sequence[int],
    values: NDArray[Any],
    twins: Rows,
    what: str,
    used: Mask | None,
) -> None:
    """Every row must have the value of its twin, another row for the same trial."""
    theirs = values[twins]
    differs = (values != theirs) & ((values == values) | (theirs == theirs))
    rows = np.flatnonzero(differs if used is None else differs & used)
    if len(rows):
        first, second = sorted((rows[0], twins[rows[0]]))
        raise FileError(
            f"{table.name}: {counted(len(np.unique(twins[rows])), 'trial')} with two different "
            f"{what}, first on {table.fetch(int(first))[0]} and "
            f"{describe_row(table, second, ids)}; "
            "if each row is a trial of its own, see --id-column and --ignore-ids"
        )


def open_scores(path: FilePath, key: Table, options: Options) -> Table:
    try:
        table = options.open(path, needs_labels=False)
    except EmptyFileError as error:
        raise FileError(f"0 of {sum(key.scan(len)):,} trials have a score: {error}") from None
    table.keep_as_text(map(table.find, options.id_column))
    return table


def join(table: Table, key: Sheet, options: Options) -> Scored:
    scored, found = _read_against(table, key, options)
    if scored.pairs:
        _assign_rows(scored, found, key)
    elif (n_rows := len(scored.numbers[0])) != key.n_rows:
        raise FileError(
            f"{table.name} has {counted(n_rows, 'row')} and {key.table.name} has {key.n_rows:,}; "
            "with no ids to join on, they must agree row by row"
        )
    return scored


def _read_against(table: Table, key: Sheet, options: Options) -> tuple[Scored, list[Rows | range]]:
    """Look ids up block by block and let them go, since they are most of a file.

    That needs the roles beforehand. The first rows propose them, and the whole file must agree.
    """

    def decide(columns: Sequence[Column]) -> tuple[Roles, Pairs]:
        roles = assign_roles(columns, options, needs_labels=False, needs_scores=True)
        return roles, pair_ids(roles, key.roles)

    def look_up(pairs: Pairs) -> tuple[list[pl.DataFrame], list[Rows | range]]:
        index, ids = key.index([b for _, b in pairs]), [str(a) for a, _ in pairs]
        parts = table.scan(lambda f: (f.drop(ids), index.locate(id_frame([f[i] for i in ids]))))
        return [frame for frame, _ in parts], [rows for _, rows in parts]

    head, proposed = columns_of(table, table.head()), None
    with suppress(FileError):
        proposed = decide(head)[1] if len(head[0].values) else None
    if proposed:
        frames, found = look_up(proposed)
        columns = with_heads(head, stack(frames, table.name))
        roles, pairs = decide(columns)
        if pairs == proposed:
            return Scored(table, columns, roles, pairs), found
    columns = columns_of(table, table.read())
    roles, pairs = decide(columns)
    return Scored(table, columns, roles, pairs), look_up(pairs)[1] if pairs else []


def _assign_rows(scored: Scored, parts: Sequence[Rows | range], key: Sheet) -> None:
    our_ids, key_ids = zip(*scored.pairs, strict=True)
    firsts = key.first_rows(key_ids)
    if firsts is None and _covers_in_order(parts, key.n_rows):
        return
    source = np.full(key.n_rows + 1, -1, np.int32)  # rows that are not in the key land at the end

    def trials_of(part: Rows | range) -> Rows:
        rows = np.arange(part.start, part.stop, dtype=np.int32) if isinstance(part, range) else part
        return rows if firsts is None else np.where(rows < 0, -1, firsts[rows])

    def enter(placed: tuple[Rows | range, int]) -> int:
        rows, end = trials_of(placed[0]), placed[1]
        source[rows] = np.arange(end - len(rows), end, dtype=np.int32)
        return int(np.count_nonzero(rows >= 0))

    ends = list(accumulate(map(len, parts)))
    if not (n_keyed := sum(map_blocks(enter, zip(parts, ends, strict=True)))):
        raise FileError(
            f"0 of {key.n_rows:,} trials have a score: no ids match. {key.table.name} has "
            f"{describe_row(key.table, 0, key_ids)}, and {scored.table.name} has "
            f"{describe_row(scored.table, 0, our_ids)}. "
            "See --id-column and --key-id-column, or --ignore-ids to pair by row"
        )
    scored.n_unkeyed = ends[-1] - n_keyed
    scored.n_repeated = n_keyed - int(np.count_nonzero(source[:-1] >= 0))
    if scored.n_repeated:
        found = np.concatenate([trials_of(part) for part in parts])
        source[found[::-1]] = np.arange(len(found))[::-1]  # the first row, whichever thread won
        for numbers in scored.numbers:
            refuse_conflicts(scored.table, our_ids, numbers, source[found], "scores", found >= 0)
    scored.source = source[:-1] if firsts is None else source[firsts]


def _covers_in_order(parts: Sequence[Rows | range], n_rows: int) -> bool:
    end = 0
    for part in filter(len, parts):
        if not isinstance(part, range) or part.start != end:
            return False
        end = part.stop
    return end == n_rows
