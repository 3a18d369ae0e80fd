"""The file that lists the trials: a key, or a score file that stands alone."""

from collections.abc import Sequence

import polars as pl

from ._columns import Column, columns_of
from ._index import Rows, TrialIndex
from ._options import Options
from ._roles import Roles, assign_roles
from ._source import FilePath
from ._table import Table


def open_sheet(
    path: FilePath, options: Options, *, needs_labels: bool, needs_scores: bool
) -> Table:
    table = options.open(path, needs_labels=needs_labels)
    ids = options.id_column if needs_scores else options.key_id_column
    table.keep_as_text(
        table.places([*ids, *options.subject_column]) | options.condition_places(table)
    )
    return table


def with_heads(head: Sequence[Column], rest: pl.DataFrame) -> list[Column]:
    """The columns of a file whose ids were let go: for those, the first rows stand in."""
    return [
        Column(c.table, c.index, rest[str(c.index)]) if str(c.index) in rest else c for c in head
    ]


class Sheet:
    """A file's columns and their roles. Score files are joined to it."""

    def __init__(self, columns: Sequence[Column], roles: Roles, *, may_repeat: bool = True) -> None:
        self.table, self.columns, self.roles = columns[0].table, columns, roles
        self.n_rows = max(len(column.values) for column in columns)
        self._may_repeat = may_repeat
        self._indexes: dict[tuple[int, ...], TrialIndex] = {}

    @classmethod
    def read(cls, table: Table, options: Options, **needs: bool) -> "Sheet":
        columns = columns_of(table, table.read())
        return cls(columns, assign_roles(columns, options, **needs))

    def index(self, ids: Sequence[int]) -> TrialIndex:
        if tuple(ids) not in self._indexes:
            self._indexes[tuple(ids)] = TrialIndex([self.columns[i].values for i in ids])
        return self._indexes[tuple(ids)]

    def first_rows(self, ids: Sequence[int]) -> Rows | None:
        return self.index(ids).first_rows if ids and self._may_repeat else None

    def about_n_distinct(self, ids: Sequence[int]) -> int:
        return self.index(ids).about_n_distinct if self._may_repeat else self.n_rows
