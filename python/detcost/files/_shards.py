"""Many ``.npy`` or Parquet files as one source of chunks, none of them read whole."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from .._engine.stream import Chunk
from ._binary import BinaryTable, as_rows, explaining_damage, load_array
from ._columns import Column, Mask, columns_of
from ._errors import FileError, NoLabelsError
from ._index import id_frame, same_ids
from ._join import describe_row
from ._labels import classify
from ._options import Options
from ._pairing import pair_ids
from ._reading import as_paths
from ._roles import Roles, assign_roles
from ._source import NPY, PARQUET, FilePath, Source

CHUNK_VALUES = 1 << 22


class _Shard:
    def __init__(self, path: FilePath) -> None:
        self.name = os.fspath(path)
        is_file = self.name != "-" and (os.path.isfile(path) or not os.path.exists(path))
        source = Source(path) if is_file else None
        if not source or source.is_compressed or not source.start.startswith((NPY, *PARQUET)):
            raise FileError(
                f"{self.name} is not a .npy or Parquet file on disk, as a shard must be"
            )
        self._is_array = source.start.startswith(NPY)
        self.n_rows: int
        with explaining_damage(self.name):
            if self._is_array:
                array = as_rows(load_array(source), self.name)
                self.n_rows, self.width = len(array), max(array[:1].nbytes // 8, 1)
            else:
                self.n_rows = self._scan().select(pl.len()).collect().item()
                self.width = len(self._scan().collect_schema())

    def _scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(os.path.abspath(self.name), glob=False, hive_partitioning=False)

    def read(self, start: int, n_rows: int, wanted: set[str] | None = None) -> list[Column]:
        """Some rows. The Parquet columns that are not `wanted` come back empty."""
        with explaining_damage(self.name):
            if self._is_array:
                # A new map each time, so that the pages of earlier chunks leave memory.
                array = as_rows(np.load(self.name, mmap_mode="r"), self.name)
                table = BinaryTable(self.name, array[start : start + n_rows], start)
            else:
                rows = self._scan().slice(start, n_rows)
                names = rows.collect_schema().names()
                skipped = {x: None for x in names if wanted is not None and x not in wanted}
                table = BinaryTable(self.name, rows.with_columns(**skipped).collect(), start)
        return columns_of(table, table.read())


class Shards:
    """A source for `detcost.evaluate_stream` that reads files chunk by chunk.

    Memory does not grow with the number of trials. Repeated trials are not looked for, and a
    key is paired with its scores by row; where both have ids, these must agree.

    Parameters
    ----------
    score_files : path or sequence of paths, optional
        ``.npy`` or Parquet files with one layout. They hold labels, unless `key_files` does.
    key_files : path or sequence of paths, optional
        The labels for each score file.
    tar_files, non_files : path or sequence of paths, optional
        Files that hold only target scores, or only non-target scores.
    **options
        From `read_trials`: `score_column`, `label_column`, `target_label`, `nontarget_label`,
        `ignore_label`, `ignore_ids`, `drop_missing` and `log10`.

    Attributes
    ----------
    n_rows : int
        In all files of scores.
    n_dropped : int
        Trials that ``drop_missing=True`` left out of the last whole pass.
    notes : list of str
        What was chosen, after a pass.
    """

    def __init__(
        self,
        score_files: FilePath | Sequence[FilePath] = (),
        *,
        key_files: FilePath | Sequence[FilePath] = (),
        tar_files: FilePath | Sequence[FilePath] = (),
        non_files: FilePath | Sequence[FilePath] = (),
        **options: Any,
    ) -> None:
        self._options = Options(**options)
        if self._options.where or self._options.conditions or self._options.subject_column:
            raise ValueError("shards take no where, conditions or subject_column")
        groups = [as_paths(x) for x in (score_files, key_files, tar_files, non_files)]
        if groups[1] and len(groups[1]) != len(groups[0]):
            raise ValueError(
                f"{len(groups[0])} score shards need as many keys, not {len(groups[1])}"
            )
        if not (groups[0] or (groups[2] and groups[3])):
            raise ValueError("give shards with labels, or both --tar and --non")
        _refuse_repeated_files([*groups[0], *groups[2], *groups[3]])
        scores, keys, tars, nons = ([_Shard(path) for path in paths] for paths in groups)
        self._labelled: list[tuple[_Shard, _Shard]] = list(zip(scores, keys or scores, strict=True))
        for shard, key in self._labelled:
            if shard.n_rows != key.n_rows:
                raise FileError(
                    f"{shard.name} has {shard.n_rows:,} rows and {key.name} has {key.n_rows:,}; "
                    "they must agree row by row"
                )
        self._classes = [(shard, True) for shard in tars] + [(shard, False) for shard in nons]
        self.n_rows = sum(shard.n_rows for shard in (*scores, *tars, *nons))
        self.n_dropped = 0
        self.notes: list[str] = []

    def __call__(self) -> Iterator[Chunk]:
        """Read all the shards once."""
        n_dropped = 0
        for column, is_target, used in self._chunks():
            scores = column.numbers()
            gaps = np.isnan(scores) if used is None else np.isnan(scores) & used
            if gaps.any():
                if not self._options.drop_missing:
                    raise FileError(
                        f"{column.table.name}: at least {gaps.sum():,} NaN or missing scores, "
                        f"first on {column.table.fetch(int(gaps.argmax()))[0]}; "
                        "--drop-missing leaves such trials out"
                    )
                n_dropped += int(gaps.sum())
                used = ~gaps if used is None else used & ~gaps
            if self._options.log10:
                scores = scores.astype(np.float64) * math.log(10)
            if used is not None:
                scores = scores[used]
                is_target = is_target if isinstance(is_target, bool) else is_target[used]
            yield Chunk(scores, is_target)
        self.n_dropped = n_dropped

    def _chunks(self) -> Iterator[tuple[Column, Mask | bool, Mask | None]]:
        notes = []
        for side in (True, False):
            layout = None
            for shard in (shard for shard, is_target in self._classes if is_target == side):
                for start, size in _spans(shard):
                    if layout is None:
                        layout = _Layout(
                            shard, self._options, needs_labels=False, needs_scores=True
                        )
                        notes.append(f"{shard.name}: scores in {layout.score_title}")
                    yield layout.read(shard, start, size)[layout.roles.scores[0].index], side, None
        if labelled := [pair for pair in self._labelled if pair[0].n_rows]:
            yield from self._labelled_chunks(labelled, notes)
        self.notes = notes

    def _labelled_chunks(
        self, shards: Sequence[tuple[_Shard, _Shard]], notes: list[str]
    ) -> Iterator[tuple[Column, Mask, Mask | None]]:
        options, has_key = self._options, shards[0][0] is not shards[0][1]
        keys = _Layout(
            [key for _, key in shards], options, needs_labels=True, needs_scores=not has_key
        )
        scores, pairs = keys, []
        if has_key:
            scores = _Layout(shards[0][0], options, needs_labels=False, needs_scores=True)
            pairs = pair_ids(scores.roles, keys.roles)
            scores.want(a for a, _ in pairs)
            keys.want(b for _, b in pairs)
        assert keys.roles.label
        seen: frozenset[str] = frozenset()
        for shard, key in shards:
            for start, size in _spans(shard, key):
                theirs = keys.read(key, start, size)
                ours = scores.read(shard, start, size) if has_key else theirs
                if pairs:
                    _refuse_other_ids([ours[a] for a, _ in pairs], [theirs[b] for _, b in pairs])
                truth = classify(theirs[keys.roles.label.index], options, None, seen)
                seen = truth.words
                yield ours[scores.roles.scores[0].index], truth.is_target, truth.used
        notes.append(f"{shards[0][0].name}: scores in {scores.score_title}; {truth.summary}")


class _Layout:
    """The roles that the first rows settle, and that all other shards must allow."""

    def __init__(self, shards: _Shard | Sequence[_Shard], options: Options, **needs: bool) -> None:
        shards = [shards] if isinstance(shards, _Shard) else shards
        head = shards[0].read(0, 1000)
        self._first, self._wanted = head[0].table, set[str]()
        self.roles = self._settle(head, shards, options, needs)
        if len(self.roles.scores) > 1:
            titles = self._first.titles(column.index for column in self.roles.scores)
            raise FileError(f"{self._first.name}: choose one of {titles} with --score-column")
        self.score_title = self._first.titles(column.index for column in self.roles.scores)
        self.want(c.index for c in (*self.roles.scores, self.roles.label) if c)

    def _settle(
        self, head: list[Column], shards: Sequence[_Shard], options: Options, needs: dict[str, bool]
    ) -> Roles:
        """Sorted shards may show one class only, so read on until the labels stand out."""
        later = (shard.read(*span) for shard in shards for span in _spans(shard))
        columns: list[Column] | None = head
        while columns:
            try:
                return assign_roles(columns, options, **needs)
            except NoLabelsError as error:
                failure = error
            if columns := next(later, None):
                self._refuse_other_layout(columns)
                frames = [pl.DataFrame([c.values for c in part]) for part in (head, columns)]
                columns = columns_of(self._first, pl.concat(frames, how="vertical_relaxed"))
        raise failure

    def want(self, columns: Iterable[int]) -> None:
        self._wanted.update(self._first.title(column) for column in columns)

    def read(self, shard: _Shard, start: int, n_rows: int) -> list[Column]:
        columns = shard.read(start, n_rows, self._wanted)
        self._refuse_other_layout(columns)
        return columns

    def _refuse_other_layout(self, columns: Sequence[Column]) -> None:
        first, table = self._first, columns[0].table
        if table.width != first.width or list(table.header or ()) != list(first.header or ()):
            raise FileError(f"{table.name} does not have the columns of {first.name}")


def _spans(*shards: _Shard) -> Iterator[tuple[int, int]]:
    size = max(CHUNK_VALUES // max(shard.width for shard in shards), 1)
    return ((start, size) for start in range(0, shards[0].n_rows, size))


def _refuse_repeated_files(paths: Sequence[FilePath]) -> None:
    seen = set()
    for path in paths:
        if (real := os.path.realpath(path)) in seen:
            raise FileError(f"{os.fspath(path)} is given twice, so its trials would count twice")
        seen.add(real)


def _refuse_other_ids(ours: Sequence[Column], theirs: Sequence[Column]) -> None:
    same = same_ids(*(id_frame([column.values for column in side]) for side in (ours, theirs)))
    if not same.all():
        row = int(same.argmin())
        a, b = (
            f"{side[0].table.name} has {describe_row(side[0].table, row, [c.index for c in side])}"
            for side in (ours, theirs)
        )
        raise FileError(f"a shard must list its key's trials in order, but {a} and {b}")
