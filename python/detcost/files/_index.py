"""Find trials by their ids. A hash proposes a row, and the ids themselves confirm it."""

import threading
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ._table import map_blocks, row_spans

Rows: TypeAlias = NDArray[np.int32]  # -1 for none


def id_frame(columns: list[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame({str(i): column.cast(pl.String) for i, column in enumerate(columns)})


def hash_rows(ids: pl.DataFrame) -> NDArray[np.uint64]:
    return ids.hash_rows().to_numpy()


class TrialIndex:
    """The rows of a key, sorted as 64-bit entries: leading bits of a hash, then the row."""

    def __init__(self, columns: list[pl.Series]) -> None:
        self._columns = columns
        self._ids = ids = id_frame(columns)
        self._row_bits = np.uint64(len(ids).bit_length())
        self._row_mask = np.uint64((1 << int(self._row_bits)) - 1)
        self._lock = threading.Lock()
        self._starts: Rows | None = None
        self._entries = entries = np.empty(len(ids), np.uint64)
        blocks = row_spans(len(ids))

        def fill(block: slice) -> None:
            part = np.bitwise_and(hash_rows(ids[block]), ~self._row_mask, out=entries[block])
            part |= np.arange(block.start, block.stop, dtype=np.uint64)

        def find_ties(block: slice) -> NDArray[np.intp]:
            part = entries[block.start : block.stop + 1]
            return np.flatnonzero(part[1:] ^ part[:-1] <= self._row_mask) + int(block.start)

        map_blocks(fill, blocks)
        entries.sort()
        self._ties = np.concatenate(map_blocks(find_ties, blocks))
        self.about_n_distinct = len(ids) - len(self._ties)

    @cached_property
    def _tied(self) -> pl.DataFrame:
        """The ids and rows that share their hash with another row."""
        rows = np.unique(self._rows(self._entries[np.concatenate([self._ties, self._ties + 1])]))
        return self._ids[rows].with_columns(row=rows)

    @cached_property
    def first_rows(self) -> Rows | None:
        """For each row, the first with the same ids. None if no trial is repeated."""
        if not len(self._ties):
            return None
        rows = self._tied["row"]
        firsts = self._tied.select(pl.col("row").min().over(self._ids.columns)).to_series()
        if firsts.equals(rows):
            return None
        first_rows = np.arange(len(self._ids), dtype=np.int32)
        first_rows[rows.to_numpy()] = firsts.to_numpy()
        return first_rows

    def locate(self, ids: pl.DataFrame) -> Rows | range:
        """For each row of `ids`, a row of the key with the same ids. Any thread may call it."""
        if ids.is_empty():
            return range(0)
        # Mostly the files agree row by row, or do so in long runs.
        place = np.searchsorted(self._entries, hash_rows(ids.head(1)) & ~self._row_mask)
        start = int(self._rows(self._entries.take(place, mode="clip"))[0])
        run = self._ids.slice(start, len(ids))
        if len(run) == len(ids) and run.row(-1) == ids.row(-1) and same_ids(run, ids).all():
            return range(start, start + len(ids))

        hashes = hash_rows(ids) & ~self._row_mask
        entries = self._first_entries(hashes)
        rows = self._rows(entries)
        unconfirmed = np.flatnonzero(~same_ids(self._ids[rows], ids))
        rows[unconfirmed] = -1
        collided = unconfirmed[entries[unconfirmed] ^ hashes[unconfirmed] <= self._row_mask]
        if len(collided) and len(self._ties):
            asked = ids[collided].with_columns(asked=collided)
            found = asked.join(self._tied, on=ids.columns, nulls_equal=True)
            rows[found["asked"].to_numpy()] = found["row"].to_numpy()
        return rows

    def _rows(self, entries: NDArray[np.uint64]) -> Rows:
        return (entries & self._row_mask).astype(np.int32)

    def _first_entries(self, hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """The first entry that is not below each hash, or the last entry."""
        shift = np.uint64(65 - max(int(self._row_bits), 2))
        with self._lock:
            if self._starts is None:
                self._starts = self._prepare_for_lookups(shift)
        places = self._starts.take((hashes >> shift).view(np.int64))
        entries = self._entries.take(places, mode="clip")
        behind = np.flatnonzero(entries < hashes)
        for step in range(1, 6):  # a bucket holds one or two entries on average
            entries[behind] = ahead = self._entries.take(places[behind] + step, mode="clip")
            behind = behind[ahead < hashes[behind]]
        entries[behind] = self._entries.take(
            self._entries.searchsorted(hashes[behind]), mode="clip"
        )
        return entries

    def _prepare_for_lookups(self, shift: np.uint64) -> Rows:
        """Where each bucket of leading bits starts among the entries."""
        # Polars gathers several times faster from one chunk than from many.
        for column in self._columns:
            column.rechunk(in_place=True)
            self._ids = id_frame(self._columns)
        starts = np.zeros((1 << (64 - int(shift))) + 1, np.int32)
        for block in row_spans(len(self._entries)):
            buckets = (self._entries[block] >> shift).view(np.int64)
            starts[buckets[0] + 1 : buckets[-1] + 2] += np.bincount(buckets - buckets[0])
        return np.cumsum(starts, out=starts)


def same_ids(first: pl.DataFrame, second: pl.DataFrame) -> NDArray[np.bool_]:
    same = [a.eq_missing(b).to_numpy() for a, b in zip(first, second, strict=True)]
    return np.asarray(np.logical_and.reduce(same))
