"""A shortcut for large text files that list the same trials in the same order, each once.

Ids are most of such files. Read side by side, they can be compared and let go at once. On any
surprise the shortcut gives up, and the general join starts afresh.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ._columns import Column, columns_of
from ._errors import FileError
from ._index import hash_rows, id_frame, same_ids
from ._join import Scored
from ._options import Options
from ._pairing import Pairs, pair_ids
from ._roles import Roles, assign_roles
from ._sheet import Sheet, with_heads
from ._table import Table, stack
from ._text import TextTable


class _Follower:
    """A score file, read as far as the key has come."""

    def __init__(self, frames: Iterator[pl.DataFrame], pairs: Pairs) -> None:
        self._frames, self._ids = frames, [str(ours) for ours, _ in pairs]
        self._ahead = pl.DataFrame()
        self.kept: list[pl.DataFrame] = []

    def has_more(self) -> bool:
        while self._ahead.is_empty():
            if (frame := next(self._frames, None)) is None:
                return False
            self._ahead = id_frame([frame[column] for column in self._ids])
            self.kept.append(frame.drop(self._ids))
        return True

    def goes_on_with(self, ids: pl.DataFrame) -> bool:
        while not ids.is_empty():
            if not self.has_more():
                return False
            n = min(len(ids), len(self._ahead))
            if not same_ids(ids.head(n), self._ahead.head(n)).all():
                return False
            ids, self._ahead = ids.slice(n), self._ahead.slice(n)
        return True


def read_in_step(
    first: Table, others: Sequence[Table], options: Options
) -> tuple[Sheet, list[Scored]] | None:
    """Read a key and its score files, or one file that holds its own labels."""
    tables = [table for table in (first, *others) if isinstance(table, TextTable)]
    if len(tables) <= len(others) or not tables[0].source.is_large:
        return None
    try:
        heads = [columns_of(table, table.head()) for table in tables]
        _, ids, pairs = proposed = _decide(heads, options)
        if not ids or not _start_alike(heads, ids, pairs):
            return None
        rests = _read_side_by_side(tables, ids, pairs, options)
        if rests is None:
            return None
        columns = [with_heads(head, rest) for head, rest in zip(heads, rests, strict=True)]
        roles, *decided = _decide(columns, options)
    except FileError:  # the general join may settle it, or else it will say it again
        return None
    if decided != list(proposed[1:]):
        return None
    sheet = Sheet(columns[0], roles[0], may_repeat=False)
    if not others:
        return sheet, [Scored(first, columns[0], roles[0])]
    return sheet, [Scored(*x) for x in zip(others, columns[1:], roles[1:], pairs, strict=True)]


def _decide(
    files: Sequence[Sequence[Column]], options: Options
) -> tuple[list[Roles], list[int], list[Pairs]]:
    """Each file's roles, the first's ids if all join on the same, and the others' pairs."""
    key = assign_roles(files[0], options, needs_labels=True, needs_scores=len(files) == 1)
    others = [assign_roles(x, options, needs_labels=False, needs_scores=True) for x in files[1:]]
    pairs = [pair_ids(roles, key) for roles in others]
    choices = {tuple(b for _, b in x) for x in pairs} or {tuple(c.index for c in key.ids)}
    ids = list(choices.pop()) if len(choices) == 1 and not key.subjects else []
    return [key, *others], ids, pairs


def _start_alike(
    heads: Sequence[Sequence[Column]], ids: Sequence[int], pairs: Sequence[Pairs]
) -> bool:
    first = id_frame([heads[0][i].values for i in ids])
    starts = (
        id_frame([head[a].values for a, _ in x]) for head, x in zip(heads[1:], pairs, strict=True)
    )
    return first.n_unique() == len(first) and all(x.head(20).equals(first.head(20)) for x in starts)


def _read_side_by_side(
    tables: Sequence[TextTable], ids: Sequence[int], pairs: Sequence[Pairs], options: Options
) -> list[pl.DataFrame] | None:
    """Each file without its ids, if those agree and none repeats."""
    unwanted = [str(i) for i in set(ids) - options.condition_places(tables[0])]

    def split(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, NDArray[np.uint64]]:
        trials = id_frame([frame[:, i] for i in ids])
        return frame.drop(unwanted), trials, hash_rows(trials)

    kept, hashes = [], []
    with ExitStack() as streams:
        followers = [
            _Follower(streams.enter_context(closing(table.stream(lambda frame: frame))), its_pairs)
            for table, its_pairs in zip(tables[1:], pairs, strict=True)
        ]
        for rest, trials, hashed in streams.enter_context(closing(tables[0].stream(split))):
            if not all(follower.goes_on_with(trials) for follower in followers):
                return None
            kept.append(rest)
            hashes.append(hashed)
        if any(follower.has_more() for follower in followers):
            return None
    ordered = np.concatenate(hashes)
    ordered.sort()
    if (ordered[1:] == ordered[:-1]).any():  # different hashes prove that ids differ
        return None
    parts = [kept, *(follower.kept for follower in followers)]
    return [stack(frames, table.name) for frames, table in zip(parts, tables, strict=True)]
