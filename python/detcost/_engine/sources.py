"""From the arguments of a call to the source that reads them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._base.arrays import is_dask
from .driver import Source
from .memory import InMemory
from .parts import Column, as_part, one_class


def source_of(columns: Sequence[Column]) -> Source:
    for column in columns:
        if is_dask(column.scores) or is_dask(column.labels) or is_dask(column.weights):
            from .on_dask import DaskArrays

            return DaskArrays(columns)
    parts = [as_part(column) for column in columns]
    if any(part.weights is not None for part in parts):
        parts = [
            part._replace(weights=np.broadcast_to(1.0, len(part.scores)))
            if part.weights is None
            else part
            for part in parts
        ]
    return InMemory(parts)


def two_classes(tar: Any, non: Any, tar_name: str = "tar", non_name: str = "non") -> Source:
    if type(tar) is type(non) is np.ndarray:
        return InMemory((one_class(tar_name, tar, True), one_class(non_name, non, False)))
    return source_of((Column(tar_name, tar, True), Column(non_name, non, False)))
