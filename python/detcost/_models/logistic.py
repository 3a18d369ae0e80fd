"""Calibration and fusion by prior-weighted logistic regression."""

from typing import Any

import numpy as np

from .._base.arrays import Doubles, Floats
from .._binding.logistic import MAX_SYSTEMS, fuse_linear
from .file_format import Fields
from .inputs import TrainingSet
from .model import Model
from .newton import fit_log_odds


class LogisticCalibration(Model):
    """Calibrate one system, or fuse several, with ``llr = X @ weights + offset``.

    The fit minimises the cross-entropy at `prior`, with each class weighted by its prior and not
    by its size. At 0.5 that is Cllr. There is no penalty. Copies of a system share its weight
    equally, and a constant system gets none. If some weighting of the scores separates the
    classes, the best weights are infinite, and `fit` raises a ValueError.

    Parameters
    ----------
    prior : float, default 0.5
        The probability of a target: the fit is best near it, and `predict` decides at it.

    Attributes
    ----------
    coef_ : ndarray, shape (1, systems)
        The weights, for up to 256 systems.
    intercept_ : ndarray, shape (1,)
        The offset, which holds no prior.

    See Also
    --------
    Model : the methods and the other attributes.

    Examples
    --------
    >>> from detcost import LogisticCalibration
    >>> model = LogisticCalibration().fit([1, 1, 1, 0, 1, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0, 0])
    >>> model.decision_function([0, 1]).round(4)  # odds of 1 to 3, and of 3 to 1
    array([-1.0986,  1.0986])
    """

    _kind = "logistic"
    _n_systems = None

    def _fit(self, trials: TrainingSet) -> None:
        if (n_systems := trials.scores.shape[1]) > MAX_SYSTEMS:
            raise ValueError(
                f"X has {n_systems} columns, past the limit of {MAX_SYSTEMS} systems; "
                "it needs a row for each trial"
            )
        weights, offset = fit_log_odds(trials.scores, trials.is_target, self._checked_prior())
        self._set(weights, offset - self._prior_log_odds())

    def _set(self, weights: Doubles, offset: float) -> None:
        self.coef_, self.intercept_ = weights[None, :], np.array([offset])

    def _write_llrs(self, scores: Floats, out: Doubles) -> bool:
        return fuse_linear(scores, self.coef_, self.intercept_[0], out)

    def _parameters(self) -> dict[str, Any]:
        return {"weights": self.coef_[0].tolist(), "offset": float(self.intercept_[0])}

    def _restore(self, parameters: Fields) -> int:
        weights = parameters.numbers("weights")
        if not 1 <= len(weights) <= MAX_SYSTEMS:
            raise ValueError(f"'weights' must hold 1 to {MAX_SYSTEMS} numbers")
        self._set(weights, parameters.number("offset"))
        return len(weights)
