"""The detection metrics by the book: a stable sort, pool-adjacent-violators, and ranks."""

import math
from bisect import bisect_left
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]


def _scores(values: ArrayLike, name: str) -> list[float]:
    scores: list[float] = np.ma.compressed(np.ma.asanyarray(values)).astype(float).tolist()
    if not scores:
        raise ValueError(f"{name} is empty")
    if nans := [index for index, score in enumerate(scores) if math.isnan(score)]:
        raise ValueError(f"{name} has {len(nans)} NaN scores, the first at index {nans[0]}")
    return scores


def _priors(prior: ArrayLike, name: str = "prior") -> list[float]:
    priors = [float(value) for value in np.ravel(prior)]
    if not all(0 < value < 1 for value in priors):
        raise ValueError(f"{name} must lie strictly between 0 and 1")
    return priors


def _ties(tar: ArrayLike, non: ArrayLike) -> list[tuple[int, int]]:
    """The numbers of targets and non-targets at each distinct score, from the lowest up."""
    trials = [(score, True) for score in _scores(tar, "tar")]
    trials += [(score, False) for score in _scores(non, "non")]
    trials.sort(key=lambda trial: trial[0])
    groups = ([label for _, label in group] for _, group in groupby(trials, lambda t: t[0]))
    return [(sum(labels), len(labels) - sum(labels)) for labels in groups]


def _pool(groups: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Join neighbours until the share of targets rises strictly."""
    pools: list[tuple[int, int]] = []
    for targets, others in groups:
        while pools and pools[-1][0] * others >= targets * pools[-1][1]:
            earlier_targets, earlier_others = pools.pop()
            targets, others = targets + earlier_targets, others + earlier_others
        pools.append((targets, others))
    return pools


def _errors(groups: list[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """The misses and false alarms of a threshold below all groups, and then above each."""
    misses, false_alarms = [0], [sum(others for _, others in groups)]
    for targets, others in groups:
        misses.append(misses[-1] + targets)
        false_alarms.append(false_alarms[-1] - others)
    return misses, false_alarms


def _rates(misses: list[int], false_alarms: list[int]) -> tuple[Doubles, Doubles]:
    p_miss = [count / misses[-1] for count in misses]
    p_fa = [count / false_alarms[0] for count in false_alarms]
    return np.array(p_miss), np.array(p_fa)


def _cost(p_miss: Any, p_fa: Any, prior: float, normalize: bool) -> Any:
    cost = prior * p_miss + (1 - prior) * p_fa
    return cost / min(prior, 1 - prior) if normalize else cost


def _cheapest(p_miss: Doubles, p_fa: Doubles, prior: ArrayLike, normalize: bool) -> tuple[Any, ...]:
    rows = []
    for value in _priors(prior):
        costs = _cost(p_miss, p_fa, value, normalize).tolist()
        first = costs.index(min(costs))
        rows.append((costs[first], p_miss[first], p_fa[first]))
    columns = np.array(rows).reshape(-1, 3).T
    return tuple(columns[:, 0] if np.ndim(prior) == 0 else columns)


def effective_prior(p_tar: ArrayLike, c_miss: ArrayLike, c_fa: ArrayLike) -> Any:
    """The twin of `detcost.effective_prior`."""
    prior = np.reshape(_priors(p_tar, "p_tar"), np.shape(p_tar))
    miss_cost, fa_cost = prior * np.asarray(c_miss), (1 - prior) * np.asarray(c_fa)
    return miss_cost / (miss_cost + fa_cost)


def compute_roc(true_scores: ArrayLike, false_scores: ArrayLike) -> tuple[Doubles, Doubles]:
    """The twin of `detcost.compute_roc`."""
    return _rates(*_errors(_ties(true_scores, false_scores)))


def compute_rocch(tar_scores: ArrayLike, non_scores: ArrayLike) -> tuple[Doubles, Doubles]:
    """The twin of `detcost.compute_rocch`."""
    return _rates(*_errors(_pool(_ties(tar_scores, non_scores))))


def rocch2eer(p_miss: ArrayLike, p_fa: ArrayLike) -> np.float64:
    """The twin of `detcost.rocch2eer`, in exact fractions."""
    misses, alarms = ([Fraction(x) for x in np.ravel(rates).tolist()] for rates in (p_miss, p_fa))
    if misses != sorted(misses) or alarms != sorted(alarms, reverse=True):
        raise ValueError("p_miss must be in ascending and p_fa in descending order")
    for (miss, alarm), (next_miss, next_alarm) in pairwise(zip(misses, alarms, strict=True)):
        if miss == alarm:
            return np.float64(float(miss))
        if miss < alarm and next_miss >= next_alarm:
            along = (alarm - miss) / (next_miss - miss + alarm - next_alarm)
            return np.float64(float(miss + along * (next_miss - miss)))
    raise ValueError("p_miss and p_fa must cross")


def compute_eer(tar: ArrayLike, non: ArrayLike) -> np.float64:
    """The twin of `detcost.compute_eer`."""
    return rocch2eer(*compute_rocch(tar, non))


def compute_prbep(tar: ArrayLike, non: ArrayLike) -> np.float64:
    """The twin of `detcost.compute_prbep`."""
    return rocch2eer(*_errors(_pool(_ties(tar, non))))


def compute_dcf(
    p_miss: ArrayLike, p_fa: ArrayLike, prior: ArrayLike, normalize: bool = True
) -> Any:
    """The twin of `detcost.compute_dcf`."""
    miss, fa = np.asarray(p_miss, float), np.asarray(p_fa, float)
    costs = [_cost(miss, fa, value, normalize) for value in _priors(prior)]
    return costs[0] if np.ndim(prior) == 0 else np.array([np.atleast_1d(row) for row in costs])


def compute_min_dcf(
    tar: ArrayLike, non: ArrayLike, prior: ArrayLike, normalize: bool = True
) -> tuple[Any, ...]:
    """The twin of `detcost.compute_min_dcf`."""
    return _cheapest(*compute_rocch(tar, non), prior, normalize)


def compute_act_dcf(
    tar: ArrayLike, non: ArrayLike, prior: ArrayLike, normalize: bool = True
) -> tuple[Any, Doubles, Doubles]:
    """The twin of `detcost.compute_act_dcf`."""
    targets, others = sorted(_scores(tar, "tar")), sorted(_scores(non, "non"))
    rows = []
    for value in _priors(prior):
        threshold = float(-np.log(value) + np.log(1 - value))
        p_miss = bisect_left(targets, threshold) / len(targets)
        p_fa = (len(others) - bisect_left(others, threshold)) / len(others)
        rows.append((_cost(p_miss, p_fa, value, normalize), p_miss, p_fa))
    costs, p_misses, p_fas = np.array(rows).reshape(-1, 3).T
    return costs[0] if len(costs) == 1 else costs, p_misses, p_fas


def fast_eval_dcf_eer(
    tar: ArrayLike,
    non: ArrayLike,
    prior: ArrayLike,
    normalize_dcf: bool = True,
    return_probs: bool = False,
) -> tuple[Any, ...]:
    """The twin of `detcost.fast_eval_dcf_eer`."""
    errors = _errors(_pool(_ties(tar, non)))
    hull = _rates(*errors)
    min_dcf, *min_rates = _cheapest(*hull, prior, normalize_dcf)
    act_dcf, *act_rates = compute_act_dcf(tar, non, prior, normalize_dcf)
    figures = min_dcf, act_dcf, rocch2eer(*hull), rocch2eer(*errors)
    return (*figures, *min_rates, *act_rates) if return_probs else figures
