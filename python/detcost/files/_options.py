"""What a user can state where a file leaves room for doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TypeAlias

from ._binary import BinaryTable, as_rows, load_array, load_parquet
from ._dialect import BLANKS
from ._source import NPY, PARQUET, FilePath, Progress, Source
from ._table import Table
from ._text import TextTable

ColumnName: TypeAlias = str | int

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": BLANKS}


@dataclass(frozen=True)
class Options:
    """The keywords of `read_trials`, which describes them. One value may stand for a sequence."""

    score_column: Sequence[ColumnName] = ()
    label_column: ColumnName | None = None
    id_column: Sequence[ColumnName] = ()
    key_id_column: Sequence[ColumnName] = ()
    subject_column: Sequence[ColumnName] = ()
    target_label: Sequence[str] = ()
    nontarget_label: Sequence[str] = ()
    ignore_label: Sequence[str] = ()
    conditions: Sequence[ColumnName] = ()
    where: Mapping[ColumnName, str | Sequence[str]] = field(default_factory=dict)
    ignore_ids: bool = False
    drop_missing: bool = False
    log10: bool = False
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for option in fields(self):
            if option.default == ():
                object.__setattr__(self, option.name, as_texts(getattr(self, option.name)))
        if self.separator is not None:
            separator = _NAMED_SEPARATORS.get(self.separator, self.separator)
            if (
                len(separator) != 1
                or not separator.isascii()
                or separator in '"\r\n\0'
                or separator.isalnum()
            ):
                raise ValueError(f"--separator must be tab, space or one mark, not {separator!r}")
            object.__setattr__(self, "separator", separator)
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be . or , and not {self.decimal!r}")
        if len(self.subject_column) not in (0, 2):
            raise ValueError("give --subject-column twice: the two columns that agree in a target")

    def condition_places(self, table: Table) -> set[int]:
        return table.places([*self.conditions, *self.where])

    def open(self, path: FilePath, *, needs_labels: bool) -> Table:
        """A file's first bytes say what it is; its extension is often wrong."""
        source = Source(path, self.progress)
        if source.start.startswith(NPY):
            return BinaryTable(source.name, as_rows(load_array(source), source.name))
        if source.start.startswith(PARQUET):
            return BinaryTable(source.name, load_parquet(source))
        return TextTable(source, self.separator, self.header, self.decimal, needs_labels)


def as_texts(values: object) -> tuple[str, ...]:
    if values is None:
        return ()
    is_many = isinstance(values, list | tuple | set | frozenset | range)
    return tuple(map(str, values)) if is_many else (str(values),)  # type: ignore[call-overload]
