"""Ids of speakers, identities and partitions, as consecutive numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import as_array, is_missing


def as_ids(values: Any, name: str) -> NDArray[Any]:
    """Lists stay objects, since NumPy would turn a NaN among text into the id "nan"."""
    if isinstance(values, list | tuple):
        return np.array(values, dtype=object)
    return as_array(values, name)


def _number_objects(ids: list[Any], names: str) -> NDArray[np.intp]:
    distinct = set(ids)
    if any(map(is_missing, distinct)):
        raise ValueError(f"{names} has missing entries")
    try:
        number_of = {id_: number for number, id_ in enumerate(sorted(distinct))}
    except TypeError:
        raise TypeError(f"{names} must all be numbers or all be text") from None
    return np.fromiter(map(number_of.__getitem__, ids), np.intp, len(ids))


def _number_values(ids: NDArray[Any], names: str) -> NDArray[np.intp]:
    if ids.dtype.kind in "iu" and ids.size and ids.min() >= 0 and ids.max() <= len(ids):
        # Small integers need no sort.
        present = np.zeros(int(ids.max()) + 1, bool)
        present[ids] = True
        numbers: NDArray[np.intp] = (np.cumsum(present) - 1)[ids]
        return numbers
    if (ids != ids).any():
        raise ValueError(f"{names} has missing entries")
    return np.unique(ids, return_inverse=True)[1]


def group_numbers(columns: dict[str, Any]) -> list[NDArray[np.intp]]:
    """Number the distinct ids of some named columns from 0, in sorted order, the same in each."""
    arrays = [as_ids(ids, name) for name, ids in columns.items()]
    for name, array in zip(columns, arrays, strict=True):
        if array.ndim != 1:
            raise ValueError(f"{name} must be one-dimensional, not of shape {array.shape}")
        if np.ma.is_masked(array):
            raise ValueError(f"{name} has missing entries")
    names, kinds = " or ".join(columns), {array.dtype.kind for array in arrays}
    # Joining arrays of different kinds would round large integers, or spell them as text.
    if len(kinds) == 1 and kinds.isdisjoint("OUST"):
        numbers = _number_values(np.concatenate(arrays), names)
    else:
        numbers = _number_objects([id_ for array in arrays for id_ in array.tolist()], names)
    return np.split(numbers, np.cumsum([len(array) for array in arrays])[:-1])
