"""The reader's result."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._base.arrays import Floats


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

    def groups(self, *conditions: str) -> tuple[NDArray[np.uint32], list[tuple[str, ...]]]:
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
        frame = pl.DataFrame({str(i): self.conditions[name] for i, name in enumerate(conditions)})
        order = [pl.col(c).cast(pl.Float64, strict=False) for c in frame.columns]
        keys = [key for pair in zip(order, map(pl.col, frame.columns), strict=True) for key in pair]
        values = frame.unique().sort(keys, nulls_last=True)
        codes = frame.join(values.with_row_index("code"), on=frame.columns, maintain_order="left")
        return codes["code"].to_numpy(), values.rows()
