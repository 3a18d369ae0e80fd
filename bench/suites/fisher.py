"""The Fisher discriminant beside NumPy and scikit-learn."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import detcost

from ..harness import Case, Peer

LAYOUTS = {
    "": lambda points: points,
    ", by columns": np.asfortranarray,
    ", float32": lambda points: points.astype(np.float32),
    ", reversed": lambda points: points[::-1],
    ", 2 of 3 columns": lambda points: np.column_stack([points, points[:, 0]])[:, :2],
}


def numpy_proj(c1: Any, c2: Any) -> Any:
    means = c1.mean(axis=0, dtype=np.float64), c2.mean(axis=0, dtype=np.float64)
    return np.linalg.solve(np.cov(c1.T) + np.cov(c2.T), means[1] - means[0])


def numpy_cut(ratio: Any, w: Any, c1: Any, c2: Any) -> Any:
    (m1, v1), (m2, v2) = ((t.mean(), t.var(ddof=1)) for t in (c1 @ w, c2 @ w))
    a, b = v1 - v2, m2 * v1 - m1 * v2
    c = m2**2 * v1 - m1**2 * v2 + 2 * v1 * v2 * np.log(ratio * np.sqrt(v2 / v1))
    return (b - np.sqrt(b * b - a * c)) / a


def read_once(*arrays: Any) -> None:
    for array in arrays:
        array.max()


def same_direction(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(ours / np.linalg.norm(ours), theirs / np.linalg.norm(theirs), 1e-6)


def cases(max_size: float) -> Iterator[Case]:
    for n in (10**3, 10**5, 10**7, 10**8):
        if n <= max_size:
            yield from cases_of_size(n)


def cases_of_size(n: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 2))
    c1, c2 = X[: n // 2], X[n // 2 :]
    c2 *= 1.3
    c2 += [3, 2]
    read = Peer("one read", partial(read_once, X), 0.5 if n >= 10**7 else None, agree=None)
    if n > 10**7:  # the peers would need several copies of the data
        yield Case("fisher_proj", n, partial(detcost.fisher_proj, c1, c2), [read])
        return
    y = np.arange(n) >= n // 2

    def lda(X: Any, y: Any) -> Any:
        return LinearDiscriminantAnalysis().fit(X, y).coef_[0]

    for name, layout in LAYOUTS.items():
        classes = layout(c1), layout(c2)
        target = None if name else {10**3: 5, 10**7: 30}.get(n)
        peers = [Peer("np.cov + solve", partial(numpy_proj, *classes), target)]
        if not name:
            target = 100 if n == 10**7 else None
            peers += [Peer("scikit-learn", partial(lda, X, y), target, same_direction), read]
        yield Case(f"fisher_proj{name}", n, partial(detcost.fisher_proj, *classes), peers)

    w = detcost.fisher_proj(c1, c2)
    for name, ratio in ("fisher_cut", 1.0), ("fisher_cut, 1,000 ratios", np.logspace(-2, 2, 1000)):
        peer = Peer("NumPy", partial(numpy_cut, ratio, w, c1, c2))
        yield Case(name, n, partial(detcost.fisher_cut, ratio, w, c1, c2), [peer])
    peer = Peer("np.cov", partial(np.cov, X.T))
    yield Case("normal_cov", n, partial(detcost.normal_cov, X), [peer])

    order = rng.permutation(n)
    X, y = X[order], y[order]
    model = detcost.FisherDiscriminant()
    peers = [
        Peer("np.cov + solve", lambda: numpy_proj(X[~y], X[y])),
        Peer("scikit-learn", partial(lda, X, y), agree=same_direction),
    ]
    yield Case("FisherDiscriminant.fit", n, lambda: model.fit(X, y).coef_[0], peers)
    model.fit(X, y)
    theirs = LinearDiscriminantAnalysis().fit(X[:1000], y[:1000])
    for method in "decision_function", "predict":
        peer = Peer("scikit-learn", partial(getattr(theirs, method), X), agree=None)
        yield Case(f"Fisher {method}", n, partial(getattr(model, method), X), [peer])
