"""What the models share: scikit-learn's estimator interface, without scikit-learn, and saving."""

import inspect
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import Doubles, Floats, as_labels
from .file_format import Fields, write_document
from .inputs import TrainingSet, as_table, as_trials, column_names, map_chunks, refuse_bad_values

if TYPE_CHECKING:
    from typing_extensions import Self


class NotFittedError(ValueError, AttributeError):
    """The two bases are those of scikit-learn's error of this name."""


class Model(ABC):
    """A map from the scores of one or several systems to log-likelihood ratios.

    The base of `FisherDiscriminant`, `LogisticCalibration` and `PAVCalibration`.

    Parameters
    ----------
    prior : float, default 0.5
        The probability of a target, at which `predict` decides.

    Attributes
    ----------
    classes_ : ndarray, shape (2,)
        The labels of a non-target and of a target, as they were given to `fit`.
    n_features_in_ : int
        The number of systems.
    feature_names_in_ : ndarray of str
        Their names. Present only if `fit` was given any.
    """

    classes_: NDArray[Any]
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    _kind: ClassVar[str]  # the name in a saved file
    _n_systems: ClassVar[int | None]  # None for any number
    _takes_infinities: ClassVar[bool] = True  # when it is applied

    def __init__(self, *, prior: float = 0.5) -> None:
        self.prior = prior

    @abstractmethod
    def _fit(self, trials: TrainingSet) -> None:
        """Set the parameters, or raise and leave them as they were."""

    @abstractmethod
    def _write_llrs(self, scores: Floats, out: Doubles) -> bool:
        """Fill `out`. False if the scores need a closer look for NaN or infinities."""

    @abstractmethod
    def _parameters(self) -> dict[str, Any]:
        """What `_fit` found, in JSON's types."""

    @abstractmethod
    def _restore(self, parameters: Fields) -> int:
        """The inverse of `_parameters`. Returns the number of systems."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, *, feature_names: Sequence[str] | None = None
    ) -> "Self":
        """Fit the model to development trials.

        Parameters
        ----------
        X : array_like, shape (n, systems), or (n,) for one system
            The scores.
        y : array_like, shape (n,)
            True or 1 for a target; False, 0 or -1 for a non-target.
        feature_names : sequence of str, optional
            A name for each system, saved with the model. By default, a data frame's columns.

        Returns
        -------
        self
        """
        self._checked_prior()
        trials = as_trials(X, y, self._n_systems)
        n_systems = trials.scores.shape[1]
        names = _as_names(column_names(X) if feature_names is None else feature_names, n_systems)
        try:
            self._fit(trials)
        except ValueError:
            self._refuse_bad_training_scores(X)
            raise
        self._describe_inputs(trials.classes, n_systems, names)
        return self

    def decision_function(self, X: ArrayLike) -> Doubles:
        """Turn scores into natural-log likelihood ratios, which hold no prior.

        Parameters
        ----------
        X : array_like, shape (n, systems), or (n,) for one system

        Returns
        -------
        ndarray, shape (n,)
            Masked where `X` is.
        """
        return self._apply(self._write_llrs, X)

    def transform(self, X: ArrayLike) -> Doubles:
        """Give `decision_function` as a column, of shape (n, 1), for a pipeline's next step."""
        return self.decision_function(X)[:, None]

    def fit_transform(self, X: ArrayLike, y: ArrayLike) -> Doubles:
        """Call `fit`, then `transform` on the same scores."""
        return self.fit(X, y).transform(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give the label of the Bayes decision at `prior`. A trial on the threshold is accepted."""
        accepted = self._accepts(X)
        labels = accepted.view(np.int8) * np.int8(2) - np.int8(1) if self.classes_[0] else accepted
        return labels.astype(self.classes_.dtype, copy=False)

    def predict_proba(self, X: ArrayLike) -> Doubles:
        """Give the posteriors of a non-target and of a target at `prior`, with shape (n, 2)."""
        odds_against = (self.decision_function(X) + self._prior_log_odds())[:, None] * [1, -1]
        with np.errstate(over="ignore"):
            posteriors: Doubles = 1 / (1 + np.exp(odds_against))
        return posteriors

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Give the share of trials that `predict` gets right, as scikit-learn's classifiers do."""
        accepted, is_target = self._accepts(X), as_labels(y, "y").ravel()
        if len(accepted) != len(is_target):
            raise ValueError(f"y has {len(is_target)} labels for the {len(accepted)} rows of X")
        return float(np.mean(accepted == is_target))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, for `load_model`. A failure leaves `path` as it was."""
        self._check_fitted()
        names = _as_names(getattr(self, "feature_names_in_", None), self.n_features_in_)
        write_document(
            path,
            {
                "model": self._kind,
                "prior": self._checked_prior(),
                "classes": self.classes_.tolist(),
                "inputs": names,
                "parameters": self._parameters(),
            },
        )

    @classmethod
    def _from_document(cls, document: Fields) -> "Self":
        model = cls(prior=document.number("prior"))
        model._checked_prior()
        classes = document.take("classes", list)
        if classes not in ([0, 1], [-1, 1]):
            raise ValueError("'classes' must be [false, true], [0, 1] or [-1, 1]")
        names = document.take("inputs", list, type(None))
        parameters = Fields(document.take("parameters", dict))
        n_systems = model._restore(parameters)
        parameters.refuse_the_rest()
        model._describe_inputs(np.array(classes), n_systems, _as_names(names, n_systems))
        return model

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the constructor's arguments by name."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> "Self":
        """Change the constructor's arguments, and return the model."""
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so the import finds it loaded.
        import sklearn.utils as sk  # type: ignore[import-untyped]

        return sk.Tags(
            estimator_type="classifier",
            target_tags=sk.TargetTags(required=True),
            transformer_tags=sk.TransformerTags(),
            classifier_tags=sk.ClassifierTags(multi_class=False),
        )

    def _accepts(self, X: ArrayLike) -> NDArray[np.bool_]:
        return self.decision_function(X) >= -self._prior_log_odds()

    def _apply(self, write: Callable[[Floats, Doubles], bool], X: ArrayLike) -> Doubles:
        self._check_fitted()
        given, fitted = column_names(X), list(getattr(self, "feature_names_in_", ()))
        if given and fitted and given != fitted:
            raise ValueError(f"X has the columns {given}, but the model was fitted on {fitted}")
        scores, kept = as_table(X, "X", self.n_features_in_)
        out = np.empty(len(scores))
        if not all(map_chunks(lambda rows: write(scores[rows], out[rows]), scores)):
            refuse_bad_values(X, "X", allow_infinite=self._takes_infinities)
            if not self._takes_infinities or np.isnan(out).any():
                row = np.argmax(np.isnan(out) if self._takes_infinities else ~np.isfinite(out))
                row = row if kept is None else np.flatnonzero(kept)[row]
                raise ValueError(f"row {row} of X holds scores too large to fuse")
        if kept is None:
            return out
        masked: Doubles = np.ma.MaskedArray(np.zeros(len(kept)), ~kept)
        masked[kept] = out
        return masked

    def _refuse_bad_training_scores(self, X: ArrayLike) -> None:
        refuse_bad_values(X, "X")

    def _describe_inputs(
        self, classes: NDArray[Any], n_systems: int, names: list[str] | None
    ) -> None:
        self.classes_, self.n_features_in_ = classes, n_systems
        vars(self).pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _check_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def _checked_prior(self) -> float:
        if not (isinstance(self.prior, Real) and 0 < self.prior < 1):
            raise ValueError(f"prior must be a number between 0 and 1, not {self.prior!r}")
        return float(self.prior)

    def _prior_log_odds(self) -> float:
        prior = self._checked_prior()
        return math.log(prior) - math.log(1 - prior)


def _as_names(names: Any, n_systems: int) -> list[str] | None:
    if names is None:
        return None
    listed = [names] if isinstance(names, str) else list(names)
    if len(listed) != n_systems or not all(isinstance(name, str) for name in listed):
        raise ValueError(f"the names of the inputs must be text, one for each of {n_systems}")
    return [str(name) for name in listed]
