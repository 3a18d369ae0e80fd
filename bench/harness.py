"""Time detcost beside its peers, after checking that they give the same answer."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

SECONDS_PER_CONTENDER = 0.4
MIN_ROUNDS = 3


def assert_close(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-12)


@dataclass(frozen=True)
class Peer:
    """Another way to do the job. `agree` is None for a yardstick, which answers nothing."""

    name: str
    run: Callable[[], Any]
    target: float | None = None  # the least acceptable ratio of its time to ours
    agree: Callable[[Any, Any], None] | None = assert_close


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    run: Callable[[], Any]
    peers: Sequence[Peer]
    # Figures other than times, such as peak memory; read after the runs.
    notes: dict[str, Any] = field(default_factory=dict)


def _timed(run: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = run()
    return time.perf_counter() - start, answer


def _best_of_a_burst(run: Callable[[], Any]) -> float:
    times = [_timed(run)[0]]
    while sum(times) < SECONDS_PER_CONTENDER / MIN_ROUNDS and len(times) < 500:
        times.append(_timed(run)[0])
    return min(times)


def measure(case: Case) -> dict[str, Any]:
    """The best time of each contender. They take turns, so that noise falls on all of them."""
    first_time, ours = _timed(case.run)
    best = [first_time]
    for peer in case.peers:
        first_time, theirs = _timed(peer.run)
        if peer.agree:
            peer.agree(ours, theirs)
        best.append(first_time)
        del theirs
    for _ in range(MIN_ROUNDS):
        for i, run in enumerate([case.run, *(peer.run for peer in case.peers)]):
            if best[i] < 5 * SECONDS_PER_CONTENDER:
                best[i] = min(best[i], _best_of_a_burst(run))
    peers = [
        {"name": peer.name, "seconds": seconds, "ratio": seconds / best[0], "target": peer.target}
        for peer, seconds in zip(case.peers, best[1:], strict=True)
    ]
    return {"case": case.name, "size": case.size, "seconds": best[0], "peers": peers, **case.notes}
