"""The options that every way of evaluating shares, and the evaluation that follows from them."""

from collections.abc import Callable
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import Doubles
from .._binding.engine import EER_RULES, WANT_ALL, Answers, Query
from .._engine.driver import Progress, Source, run
from .evaluation import Evaluation, OperatingPoint
from .hull import Curve, columns_of, hull_of
from .order import area_under_curve
from .priors import as_budgets, as_priors, bayes_thresholds, effective_priors

DEFAULT_PRIORS = (0.01, 0.05)


@cache
def _det_rates() -> Doubles:
    """Evenly spread on a probit axis, from below one error in 10^14 up to nearly all."""
    cdf: Callable[[float], float] = NormalDist().cdf
    return np.array([0, *(cdf(step / 50) for step in range(-400, 200)), 1])


def _det_curve(answers: Answers) -> Curve:
    """The points on both sides of each false-alarm rate keep the steps of a short list."""
    fields = "fa_budget_points", "over_fa_budget_points", "miss_budget_points"
    points = np.concatenate([answers.points(field)[-len(_det_rates()) :] for field in fields])
    _, distinct = np.unique(points["n_miss"] - points["n_fa"], return_index=True)
    return Curve(*columns_of(points[distinct]))


def _operating_points(points: NDArray[np.void]) -> tuple[OperatingPoint, ...]:
    """NumPy would round a plain float to the precision of the scores that it is compared with."""
    return tuple([OperatingPoint(np.float64(t), *errors) for t, *errors in points.tolist()])


class Settings(NamedTuple):
    priors: ArrayLike
    c_miss: float
    c_fa: float
    eer_rule: str
    lower_is_target: bool
    fa_budgets: ArrayLike = ()
    miss_budgets: ArrayLike = ()
    auc: bool = False
    det: bool = False

    def query(self) -> Query:
        if self.eer_rule not in EER_RULES:
            raise ValueError(
                f"eer_rule must be one of {', '.join(EER_RULES)}, not {self.eer_rule!r}"
            )
        priors = as_priors(self.priors, "priors").ravel()
        if not len(priors):
            raise ValueError("priors is empty")
        effective = effective_priors(priors, self.c_miss, self.c_fa)
        return Query(
            WANT_ALL,
            effective,
            bayes_thresholds(effective),
            fa_budgets=as_budgets(self.fa_budgets, "fa_budgets"),
            miss_budgets=as_budgets(self.miss_budgets, "miss_budgets"),
            lower_is_target=bool(self.lower_is_target),
        )

    def evaluate(self, source: Source, progress: Progress | None = None) -> Evaluation:
        query = self.query()
        if progress is not None and not callable(progress):
            raise TypeError("progress must be a function of (pass_number, done, total)")
        fa_budgets, miss_budgets = query.fa_budgets.copy(), query.miss_budgets.copy()
        if self.auc:
            source.parts("the exact AUC")
        if self.det:
            query = query._replace(
                fa_budgets=np.concatenate([fa_budgets, _det_rates()]),
                miss_budgets=np.concatenate([miss_budgets, _det_rates()]),
            )
        answers = run(source, query, progress)
        fa_points = answers.points("fa_budget_points")[: len(fa_budgets)]
        miss_points = answers.points("miss_budget_points")[: len(miss_budgets)]
        return Evaluation(
            n_tar=answers.count("n_tar"),
            n_non=answers.count("n_non"),
            priors=np.array(self.priors, np.float64).ravel(),
            c_miss=float(self.c_miss),
            c_fa=float(self.c_fa),
            eer_rule=self.eer_rule,
            lower_is_target=query.lower_is_target,
            fa_budgets=fa_budgets,
            miss_budgets=miss_budgets,
            min_dcf=answers.numbers("min_dcf"),
            act_dcf=answers.numbers("act_dcf"),
            cllr=float(answers.number("cllr")),
            min_cllr=float(answers.number("min_cllr")),
            auc=area_under_curve(source, query.lower_is_target) if self.auc else None,
            eer_point=_operating_points(answers.points("eer_point"))[0],
            min_dcf_points=_operating_points(answers.points("min_dcf_points")),
            act_dcf_points=_operating_points(answers.points("act_dcf_points")),
            fa_budget_points=_operating_points(fa_points),
            miss_budget_points=_operating_points(miss_points),
            hull=hull_of(answers),
            det=_det_curve(answers) if self.det else None,
            _eers=tuple([float(answers.eer(rule)) for rule in EER_RULES]),
        )
