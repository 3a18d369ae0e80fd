"""Read scores that have no labels, and write others in their place."""

import bz2
import gzip
import io
import lzma
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from .._base.arrays import Doubles, Floats
from .._base.files import replace_atomically
from ._binary import BinaryTable
from ._dialect import BLANKS
from ._options import Options
from ._reading import read_together, refuse_second_stdin
from ._source import FilePath
from ._systems import account, find_gaps, system_names
from ._table import Table, in_order
from ._text import BOM, TextTable, split_lines

FUSED_NAME = "llr"
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=4, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


@dataclass(frozen=True, eq=False)
class Scores:
    """The scores of one or more systems, in the rows of the first file.

    Attributes
    ----------
    systems : tuple of str
        Their names, as in `Trials.system`.
    columns : tuple of str or None
        The names of their columns, where a file has a header.
    values : tuple of ndarray
        Their scores. NaN stands for a missing one, with ``drop_missing=True``.
    notes : tuple of str
    """

    systems: tuple[str, ...]
    columns: tuple[str | None, ...]
    values: tuple[Floats, ...]
    notes: tuple[str, ...] = field(repr=False)
    _table: Table = field(repr=False)
    _places: tuple[int, ...] = field(repr=False)  # of the first file's score columns

    def write(
        self, output: FilePath | IO[bytes], scores: ArrayLike, *, used: Sequence[int] | None = None
    ) -> None:
        """Write the first file again, with new scores and all else as it was.

        Parameters
        ----------
        output : path or binary file
            A path is replaced only once the whole file is written. It is compressed if it ends
            in ``.gz``, ``.bz2`` or ``.xz``.
        scores : array_like of shape (n,)
        used : sequence of int, optional
            The places in `systems` of those that `scores` stands for; by default, all. Several
            columns of the first file become one, named ``llr``.
        """
        new = np.asarray(scores, np.float64)
        if new.shape != self.values[0].shape:
            raise ValueError(f"scores must have shape {self.values[0].shape}, not {new.shape}")
        places = sorted(x for i, x in enumerate(self._places) if used is None or i in used)
        if not places:
            raise ValueError(f"no score column of {self._table.name} is among those used")
        is_path = isinstance(output, str | os.PathLike)
        pack = _COMPRESSORS.get(os.path.splitext(str(output))[1].lower() * is_path, bytes)
        if isinstance(self._table, TextTable):
            pieces = _text_pieces(self._table, places, new, pack)
        else:
            assert isinstance(self._table, BinaryTable)
            pieces = iter([pack(_binary_content(self._table, places, new))])
        opened = (
            replace_atomically(output)
            if isinstance(output, str | os.PathLike)
            else nullcontext(output)
        )
        with opened as file:
            for piece in pieces:
                file.write(piece)


def read_scores(*score_files: FilePath, **options: Any) -> Scores:
    """Read score files without a key, to calibrate or fuse them.

    Parameters
    ----------
    *score_files : path
        The others are joined to the first, as score files are to a key.
    **options
        Those of `read_trials` that do not concern labels or a key.

    Returns
    -------
    Scores
    """
    settings = Options(**options)
    if not score_files:
        raise ValueError("give at least one score file")
    refuse_second_stdin(score_files)
    sheet, files = read_together(score_files, settings)
    values, notes = [], []
    for scored in files:
        notes += account(sheet, None, scored, settings)[1]
        for i, scores in enumerate(scored.aligned()):
            find_gaps(sheet, scored, i, scores, None, settings)
            values.append(scores)
    columns = [(scored, column) for scored in files for column in scored.roles.scores]
    return Scores(
        tuple(system_names([(scored.table.name, scored.title(c)) for scored, c in columns])),
        tuple(column.name or None for _, column in columns),
        tuple(values),
        tuple(dict.fromkeys(notes)),
        sheet.table,
        tuple(column.index for column in sheet.roles.scores),
    )


def _binary_content(table: BinaryTable, places: Sequence[int], new: Doubles) -> bytes:
    stored, content = table.stored, io.BytesIO()
    if table.header is None:
        assert isinstance(stored, np.ndarray)
        if table.width == 1:
            np.save(content, new.reshape(stored.shape))
        else:
            matrix = stored.astype(np.result_type(stored, new))
            matrix[:, places[0]] = new
            np.save(content, np.delete(matrix, places[1:], axis=1))
        return content.getvalue()
    names = _new_header(table.header, places)
    kept: dict[str, Any] = {
        name: new if i == places[0] else stored[table.header[i]] for i, name in names
    }
    if isinstance(stored, pl.DataFrame):
        pl.DataFrame(kept).write_parquet(content)
    else:
        np.save(content, np.rec.fromarrays(list(kept.values()), [(x, kept[x].dtype) for x in kept]))
    return content.getvalue()


def _new_header(header: Sequence[str], places: Sequence[int]) -> list[tuple[int, str]]:
    """The columns that remain, and their names."""
    kept = {i: name for i, name in enumerate(header) if i not in places[1:]}
    if len(places) > 1 and FUSED_NAME not in kept.values():
        kept[places[0]] = FUSED_NAME
    return list(kept.items())


def _text_pieces(
    table: TextTable, places: Sequence[int], new: Doubles, pack: Callable[[bytes], bytes]
) -> Iterator[bytes]:
    dialect, start = table.dialect, table.source.start
    above, headers = start[: table.offset], {}
    if len(places) > 1 and dialect.header and dialect.header_line is not None:
        old = table.lines[dialect.header_line].rstrip("\r")
        names = [_as_field(x, dialect.separator) for _, x in _new_header(dialect.header, places)]
        headers[old] = "# " * old.startswith("# ") + dialect.separator.join(names).lstrip(" ")
        above = headers[old].encode().join(above.rsplit(old.encode(), 1))
    newline = "\r\n" if b"\r\n" in start else "\n"

    def rewrite(item: tuple[bytes, int, int]) -> bytes:
        block, first_row, end_row = item
        scores = pl.Series(new[first_row:end_row]).cast(pl.String)
        if table.decimal_comma:
            scores = scores.str.replace(".", ",", literal=True)
            scores = '"' + scores + '"' if dialect.separator == "," else scores
        frame = table.split_plainly(block)
        if frame is not None and len(frame) == len(scores):
            frame = frame.with_columns(scores.alias(str(places[0]))).drop(map(str, places[1:]))
        else:
            lines = split_lines(block)
            rows = table.tidy(lines)["is_data"].arg_true()
            if len(rows) != len(scores):
                raise table.refuse_change()
            replaced = _replace_fields(lines.gather(rows), scores, places, dialect.separator)
            frame = (
                (lines.replace(headers) if headers else lines).scatter(rows, replaced).to_frame()
            )
        content = io.BytesIO()
        frame.write_csv(
            content,
            include_header=False,
            separator=dialect.separator,
            line_terminator=newline,
            quote_style="never",
        )
        return pack(content.getvalue())

    yield pack(above or BOM.encode() * start.startswith(BOM.encode()))
    yield from in_order(rewrite, table.counted_blocks())


def _as_field(name: str, separator: str) -> str:
    return '"' + name.replace('"', '""') + '"' if separator in name or '"' in name else name


def _replace_fields(
    lines: pl.Series, scores: pl.Series, places: Sequence[int], separator: str
) -> pl.Series:
    """Put `scores` in the first of `places`, and take the other fields out."""
    mark = f"\\x{ord(separator):02x}"
    gap, plain = (r"[ \t]+", r"[^ \t]+") if separator == BLANKS else (f"{mark} *", f"[^{mark}]*")
    indent = r"[ \t]*" if separator == BLANKS else " *"
    value = f'(?:"(?:[^"]|"")*"{" *" * (separator != BLANKS)}|{plain})'
    for place in reversed(places[1:]):
        lines = lines.str.replace(
            f"^({indent}{value}(?:{gap}{value}){{{place - 1}}}){gap}{value}", "${1}"
        )
    parts = lines.str.extract_groups(f"^({indent}(?:{value}{gap}){{{places[0]}}}){value}(.*)")
    before, after = parts.struct.unnest()
    return (before + scores + after).zip_with(before.is_not_null(), lines)
