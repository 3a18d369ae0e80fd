"""The reader's result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._base.arrays import Floats
from ._table import map_blocks, row_spans


@dataclass(frozen=True, eq=False)
class Trials:
    """One system's scores and their labels, in the order of the key.

    Attributes
    ----------
    system : str
        The name of the score file, of its column, or of both.
    scores : ndarray of shape (n,)
        Never NaN.
    labels : ndarray of bool, of shape (n,)
        True for a target.
    conditions : mapping of str to polars.Series
        The text of each column that was asked for with ``conditions=``.
    column : str or None
        The name of the score column, if the file has a header.
    n_dropped : int
        Trials left out by ``drop_missing=True``.
    n_unkeyed : int
        Scores whose trial is not in the key.
    n_repeated : int
        Rows that repeat an earlier row's trial, in whichever of the two files has more.
    notes : tuple of str
        What the reader chose and what it passed over, in words.
    """

    system: str
    scores: Floats
    labels: NDArray[np.bool_]
    conditions: Mapping[str, pl.Series] = field(default_factory=dict, repr=False)
    column: str | None = None
    n_dropped: int = 0
    n_unkeyed: int = 0
    n_repeated: int = 0
    notes: tuple[str, ...] = field(default=(), repr=False)

    def groups(
        self, *conditions: str
    ) -> tuple[NDArray[np.unsignedinteger[Any]], list[tuple[str, ...]]]:
        """Number the combinations of values that some conditions take.

        Parameters
        ----------
        *conditions : str
            Keys of `conditions`.

        Returns
        -------
        codes : ndarray of shape (n,)
            Each trial's place in `values`.
        values : list of tuple of str
            The combinations that occur, sorted, with numbers in numeric order.
        """
        numbered = [number_values(self.conditions[name]) for name in conditions]
        if len(numbered) == 1:
            return numbered[0][0], [(value,) for value in numbered[0][1]]
        codes = pl.DataFrame([codes for codes, _ in numbered], orient="col")
        cells = codes.unique().sort(pl.all())
        joined = codes.join(cells.with_row_index("cell"), on=codes.columns, maintain_order="left")
        values = [names.gather(cell) for (_, names), cell in zip(numbered, cells, strict=True)]
        return joined["cell"].to_numpy(), list(zip(*values, strict=True))


def number_values(text: pl.Series) -> tuple[NDArray[np.unsignedinteger[Any]], pl.Series]:
    """Each value's place among the different values, and those, sorted."""
    spans = row_spans(len(text))
    values = pl.concat(map_blocks(lambda rows: text[rows].unique(), spans)).unique().sort()
    values = (
        values.to_frame()
        .sort(values.cast(pl.Float64, strict=False), nulls_last=True, maintain_order=True)
        .to_series()
    )
    enum = pl.Enum(values)
    return pl.concat(
        map_blocks(lambda rows: text[rows].cast(enum), spans)
    ).to_physical().to_numpy(), values
