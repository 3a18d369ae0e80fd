"""Passes as Dask graphs. Workers get the plan as bytes, and send back tallies as bytes."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import delayed

from .._base.arrays import as_array, is_dask
from .._base.dask_graphs import as_dask_array, merge_in_tree
from .._binding.engine import Engine, Plan, Query, Tally, Trials
from .driver import Report, Source
from .memory import sample_of, weight_bounds
from .parts import Column, NaNs, Part, as_part, describe_scattered_nans, find_nans, pieces

_PIECE = 1 << 20
_BLOCKS_SAMPLED = 8
_DRAWS_PER_BLOCK = 1 << 13
# Progress is reported between waves of tasks, each wide enough to keep a cluster busy.
_MOST_WAVES, _NARROWEST_WAVE = 20, 64


@lru_cache(maxsize=1)
def _read_plan(plan: bytes) -> Plan:
    return Plan.from_bytes(plan)


def _tally(plan: bytes, read: Callable[..., Iterable[Part]], *arguments: Any) -> bytes:
    tally = Tally(_read_plan(plan))
    for part in read(*arguments):
        for _, start, stop in pieces([part], _PIECE):
            tally.add(part.trials(start, stop))
    return tally.to_bytes()


def _merge(plan: bytes, *tallies: bytes) -> bytes:
    total = Tally(_read_plan(plan))
    for tally in tallies:
        total.add_bytes(tally)
    return total.to_bytes()


def tally_on_dask(
    plan: Plan,
    read: Callable[..., Iterable[Part]],
    jobs: Sequence[Sequence[Any]],
    report: Report | None,
) -> Tally:
    """One task for each job, which tallies the parts of ``read(*job)``."""
    shared_plan, total = delayed(plan.to_bytes(), pure=False), Tally(plan)
    wave = max(len(jobs) // _MOST_WAVES, _NARROWEST_WAVE) if report else len(jobs)
    for start in range(0, len(jobs), wave):
        tasks = [delayed(_tally)(shared_plan, read, *job) for job in jobs[start : start + wave]]
        total.add_bytes(merge_in_tree(tasks, _merge, shared_plan))
        if report:
            report(start + len(tasks), len(jobs))
    return total


def _block_parts(*column: Any) -> list[Part]:
    return [as_part(Column(*column))]


def _block_sample(*column: Any) -> list[tuple[Trials, float]]:
    (part,) = _block_parts(*column)
    if isinstance(part.labels, bool):
        return [sample_of(part, _DRAWS_PER_BLOCK)]
    classes = [(part.scores[part.labels], True), (part.scores[~part.labels], False)]
    return [sample_of(part._replace(scores=s, labels=c), _DRAWS_PER_BLOCK) for s, c in classes]


def _block_weight_bounds(*column: Any) -> tuple[float, float]:
    return weight_bounds(_block_parts(*column))


def _block_nans(*column: Any) -> NaNs | None:
    return find_nans(*_block_parts(*column))


def _as_dask_array(values: Any, name: str, *, with_sizes: bool = False) -> Any:
    if is_dask(values):
        return as_dask_array(values, name, with_sizes=with_sizes)
    return da.from_array(as_array(values, name), name=False)  # type: ignore[no-untyped-call]


def _blocks_like(scores: Any, values: Any, name: str) -> list[Any]:
    """The blocks of labels or weights that belong to those of the scores."""
    if values is None or isinstance(values, bool):
        return [values] * int(np.prod(scores.numblocks))
    array = _as_dask_array(values, name, with_sizes=not np.isnan(scores.size))
    if not np.isnan(scores.size) and not np.isnan(array.size):
        if array.shape != scores.shape:
            raise ValueError(f"{name} has shape {array.shape}, but the scores have {scores.shape}")
        array = array.rechunk(scores.chunks)
    elif array.numblocks != scores.numblocks:
        raise ValueError(
            f"{name} and the scores have unknown sizes and different numbers of blocks, so they "
            "cannot be paired; call compute_chunk_sizes() on both"
        )
    return list(array.to_delayed().ravel())


class DaskArrays(Source):
    def __init__(self, columns: Sequence[Column]) -> None:
        self._weighted = any(column.weights is not None for column in columns)
        self._columns = []
        for name, values, labels, weights, weights_name in columns:
            others = [x for x in (labels, weights) if x is not None and not isinstance(x, bool)]
            scores = _as_dask_array(values, name, with_sizes=not all(map(is_dask, others)))
            if self._weighted and weights is None:
                weights = scores.map_blocks(np.ones_like, dtype=scores.dtype)
            blocks = zip(
                scores.to_delayed().ravel(),
                _blocks_like(scores, labels, "labels"),
                _blocks_like(scores, weights, weights_name),
                strict=True,
            )
            self._columns.append(
                [(f"block {i} of {name}", *block, weights_name) for i, block in enumerate(blocks)]
            )
        self._blocks = [block for blocks in self._columns for block in blocks]

    def _map(self, function: Callable[..., Any], blocks: Iterable[Sequence[Any]]) -> Sequence[Any]:
        return list(delayed([delayed(function)(*block) for block in blocks]).compute())

    def adapt(self, query: Query) -> Query:
        if self._weighted:
            non, tar = np.max(self._map(_block_weight_bounds, self._blocks), axis=0)
            query = query._replace(max_weight=(non, tar))
        return super().adapt(query)

    def sample(self, engine: Engine) -> None:
        chosen, scales = [], []
        for blocks in self._columns:
            some = blocks[:: -(-len(blocks) // _BLOCKS_SAMPLED)]
            chosen += some
            scales += [len(blocks) / len(some)] * len(some)
        for samples, scale in zip(self._map(_block_sample, chosen), scales, strict=True):
            for trials, step in samples:
                engine.sample(trials, step * scale)

    def tally(self, plan: Plan, report: Report) -> Tally:
        tally = tally_on_dask(plan, _block_parts, self._blocks, None)
        report(len(self._blocks), len(self._blocks))
        return tally

    def describe_nans(self) -> str:
        return describe_scattered_nans(self._map(_block_nans, self._blocks))

    def describe_empty(self, targets: bool) -> str:
        return "no block holds any" + " of positive weight" * self._weighted
