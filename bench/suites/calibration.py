"""Logistic and PAV calibration beside scikit-learn."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import detcost

from ..harness import Case, Peer


def make_trials(n: int, n_systems: int = 1, target_share: float = 0.01) -> tuple[Any, Any]:
    """Correlated systems with an EER of about 2 % each."""
    rng = np.random.default_rng(0)
    y = rng.random(n) < max(target_share, 100 / n)
    shared = 0.9 * rng.standard_normal(n) + 4 * y
    return shared[:, None] + 0.4 * rng.standard_normal((n, n_systems)), y


def logistic_case(name: str, X: Any, y: Any, target: float | None = None) -> Case:
    weights = np.where(y, 0.5 / y.mean(), 0.5 / (1 - y.mean()))

    def loss(model: Any) -> float:
        llrs = X @ model.coef_[0].astype(np.float64) + model.intercept_[0]
        return float(weights @ np.logaddexp(0, np.where(y, -llrs, llrs)))

    def no_higher_loss(ours: Any, theirs: Any) -> None:
        assert loss(ours) <= loss(theirs) * (1 + 1e-12)

    def peer(solver: str, target: float | None) -> Peer:
        fit = partial(LogisticRegression(C=np.inf, solver=solver).fit, X, y, weights)
        return Peer(f"scikit-learn {solver}", fit, target, no_higher_loss)

    peers = [peer("lbfgs", target), peer("newton-cholesky", None)]
    return Case(name, len(y), partial(detcost.LogisticCalibration().fit, X, y), peers)


def cases(max_size: float) -> Iterator[Case]:
    for n in (10**3, 10**5, 10**7):
        if n <= max_size:
            yield from logistic_cases(n)
            yield from pav_cases(n)


def logistic_cases(n: int) -> Iterator[Case]:
    X, y = make_trials(n)
    yield logistic_case("logistic fit, typical", X, y, 20 if n == 10**7 else None)
    yield logistic_case("logistic fit, float32", X.astype(np.float32), y)
    yield logistic_case("logistic fit, heavy tails", np.sinh(2 * X), y)
    yield logistic_case("logistic fit, balanced", *make_trials(n, target_share=0.5))
    yield logistic_case("logistic fit, 3 systems", *make_trials(n, 3))
    yield logistic_case("logistic fit, 20 systems", *make_trials(min(n, 10**6), 20, 0.5))
    for n_systems in 1, 3, 4, 20:
        X, y = make_trials(min(n, 10**6) if n_systems == 20 else n, n_systems, 0.5)
        model = detcost.LogisticCalibration().fit(X, y)
        theirs = LogisticRegression().fit(X[:2], [0, 1])
        theirs.coef_, theirs.intercept_ = model.coef_, model.intercept_
        peer = Peer("scikit-learn", partial(theirs.decision_function, X))
        yield Case(
            f"logistic apply, {n_systems} wide", len(y), partial(model.decision_function, X), [peer]
        )


def pav_cases(n: int) -> Iterator[Case]:
    for name, target_share in ("typical", 0.01), ("balanced", 0.5):
        X, y = make_trials(n, target_share=target_share)
        scores = X[:, 0]
        ours, theirs = detcost.PAVCalibration(), IsotonicRegression(out_of_bounds="clip")

        def same_posteriors(ours: Any, theirs: Any, scores: Any = scores, y: Any = y) -> None:
            """Laplace's rule moves only the outermost steps, and those a little."""
            posteriors = ours.set_params(prior=y.mean()).predict_proba(scores[:1000])[:, 1]
            assert np.abs(posteriors - theirs.predict(scores[:1000])).mean() < 5 / n

        peer = Peer("IsotonicRegression", partial(theirs.fit, scores, y), agree=same_posteriors)
        yield Case(f"PAV fit, {name}", n, partial(ours.fit, scores, y), [peer])
        ours.fit(scores, y)
        theirs.fit(scores, y)

        def look_up(model: Any = ours, scores: Any = scores) -> Any:
            return model.llrs_[np.searchsorted(model.edges_, scores, side="right")]

        peers = [
            Peer("np.searchsorted", look_up),
            Peer("IsotonicRegression", partial(theirs.predict, scores), agree=None),
        ]
        yield Case(f"PAV apply, {name}", n, partial(ours.decision_function, scores), peers)
