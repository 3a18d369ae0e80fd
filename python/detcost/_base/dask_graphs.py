"""Dask arrays, and the shape of our graphs: a task for each block, and a tree that merges."""

from collections.abc import Callable, Sequence
from typing import Any

FAN_IN = 8


def as_dask_array(collection: Any, name: str, *, with_sizes: bool = False) -> Any:
    """Finding the sizes of a series or frame computes it once."""
    if hasattr(collection, "to_dask_array"):
        return collection.to_dask_array(lengths=with_sizes or None)
    if not hasattr(collection, "numblocks"):
        raise TypeError(
            f"{name} must be a Dask array, series or frame, not {type(collection).__name__}"
        )
    return collection


def row_blocks(array: Any) -> list[Any]:
    """One delayed NumPy array for each block of whole rows. Row counts may be unknown."""
    if array.ndim > 1 and any(n_blocks > 1 for n_blocks in array.numblocks[1:]):
        array = array.rechunk(dict.fromkeys(range(1, array.ndim), -1))
    return list(array.to_delayed().ravel())


def merge_in_tree(parts: Sequence[Any], merge: Callable[..., Any], *shared: Any) -> Any:
    """Reduce delayed `parts`, in order, with ``merge(*shared, *results)``, and compute the root."""
    from dask.delayed import delayed

    while len(parts) > 1:
        parts = [
            delayed(merge)(*shared, *parts[i : i + FAN_IN]) for i in range(0, len(parts), FAN_IN)
        ]
    return parts[0].compute()
