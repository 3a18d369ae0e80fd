"""From the resamples to the limits of the intervals. An array here is a row of figures."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .._base.arrays import Doubles
from .._binding.resampling import CLLR, DCFS, EER, MIN_CLLR
from .._metrics.evaluate import evaluate
from .._metrics.evaluation import Evaluation
from .._metrics.priors import effective_priors


class Estimate(NamedTuple):
    value: Doubles
    least: Doubles  # the range of the metric
    most: Doubles
    unseen_fall: Doubles  # how far trials unlike any in the sample could move it
    unseen_rise: Doubles

    def minus(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value - other.value,
            self.least - other.most,
            self.most - other.least,
            np.maximum(self.unseen_fall, other.unseen_rise),
            np.maximum(self.unseen_rise, other.unseen_fall),
        )


def _row(eer: float, cllr: float, min_cllr: float, min_dcf: Doubles, act_dcf: Doubles) -> Doubles:
    row = np.concatenate([np.empty(DCFS), min_dcf, act_dcf])
    row[[EER, CLLR, MIN_CLLR]] = eer, cllr, min_cllr
    return row


def unseen_share(n_trials: float, confidence_level: float) -> float:
    """The exact (Clopper-Pearson) upper limit on the rate of what no trial showed."""
    return -math.expm1(math.log((1 - confidence_level) / 2) / n_trials)


def estimate_of(result: Evaluation, unseen_tar: float, unseen_non: float) -> Estimate:
    """The unseen share of one class is taken to be all right, or all wrong."""
    priors = effective_priors(result.priors, result.c_miss, result.c_fa)
    miss_cost, fa_cost = np.array([priors, 1 - priors]) / np.minimum(priors, 1 - priors)
    min_dcf_rise, act_dcf_rise = (
        np.maximum(
            unseen_tar * miss_cost * [1 - point.p_miss for point in points],
            unseen_non * fa_cost * [1 - point.p_fa for point in points],
        )
        for points in (result.min_dcf_points, result.act_dcf_points)
    )
    unseen = max(unseen_tar, unseen_non)
    # An error's loss has no bound, so this takes the loss of a system that is calibrated for it.
    bits = evaluate([0.0, 1.0], [0.0], tar_weights=[unseen, 1 - unseen]).min_cllr
    value = _row(result.eer, result.cllr, result.min_cllr, result.min_dcf, result.act_dcf)
    most_eer = 0.5 if result.eer_rule == "hull" else 1
    return Estimate(
        value,
        np.zeros_like(value),
        _row(most_eer, math.inf, 1, np.ones_like(priors), miss_cost + fa_cost),
        unseen * value,
        _row(
            unseen * (1 - result.eer),
            bits,
            bits * (1 - result.min_cllr),
            min_dcf_rise,
            act_dcf_rise,
        ),
    )


def limits(
    estimate: Estimate, resamples: Doubles, confidence_level: float, stretch: float
) -> tuple[Doubles, Doubles, Doubles]:
    """The low and high limits, and the standard error. Infinities raise NumPy's warnings."""
    value, tail = estimate.value, (1 - confidence_level) / 2
    # Scaled, so that the powers of a huge Cllr stay finite.
    scale = np.maximum(np.abs(resamples).max(axis=0), 1)
    scaled = np.ascontiguousarray(resamples.T) / scale[:, None]
    mean = scaled.mean(axis=1)
    deviations = scaled - mean[:, None]
    squares = deviations * deviations
    standard_error = scale * np.sqrt(squares.sum(axis=1) / (len(resamples) - 1))
    lower, upper = scale * np.quantile(deviations, [tail, 1 - tail], axis=1)

    # A sample that lacks the worst speakers has both a low figure and a small spread. This is the
    # Cornish-Fisher term by which a studentised interval reaches further than the percentiles.
    third_over_second = (squares * deviations).sum(axis=1) / np.maximum(squares.sum(axis=1), 1e-300)
    skew = scale * third_over_second * (NormalDist().inv_cdf(tail) ** 2 + 2) / 6
    # A minimum is too low on a sample, much as it is lower again on the resamples.
    bias = scale * mean - value
    # Both corrections are rough, so neither may shorten the other side.
    fall = np.hypot(stretch * (np.maximum(-skew, 0) - lower), estimate.unseen_fall)
    rise = np.hypot(stretch * (np.maximum(skew, 0) + upper), estimate.unseen_rise)
    low = np.minimum(np.maximum(value - fall - np.maximum(bias, 0), estimate.least), value)
    high = np.maximum(np.minimum(value + rise + np.maximum(-bias, 0), estimate.most), value)

    # One infinite loss proves the true Cllr infinite. Two such systems cannot be told apart.
    proved, unknown = np.isinf(value), np.isnan(value)
    low[proved] = high[proved] = value[proved]
    low[unknown], high[unknown] = -math.inf, math.inf
    standard_error[proved | unknown] = math.inf
    return low, high, standard_error
