"""What all three models promise."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from detcost import FisherDiscriminant, LogisticCalibration, PAVCalibration, load_model


@pytest.fixture(params=[FisherDiscriminant, LogisticCalibration, PAVCalibration])
def model(request):
    return request.param(prior=0.2)


@pytest.fixture
def X(model, trials):
    return trials[0][:, : 1 if isinstance(model, PAVCalibration) else 2].copy()


@pytest.fixture
def y(trials):
    return trials[1]


def test_the_outputs_agree_with_each_other(model, X, y):
    llrs = model.fit(X, y).decision_function(X)
    assert llrs.shape == y.shape
    assert model.transform(X).shape == (len(y), 1)
    assert_array_equal(model.predict(X), llrs >= -logit(0.2))
    assert_allclose(model.predict_proba(X), expit(np.outer(llrs + logit(0.2), [-1, 1])))
    assert model.score(X, y) == np.mean(model.predict(X) == y) > 0.8
    assert model.decision_function(X[:0]).shape == (0,)


def test_scikit_learn_takes_it_for_its_own(model, X, y):
    assert is_classifier(model)
    assert clone(model).get_params() == model.get_params()
    pipeline = make_pipeline(StandardScaler(), model)
    for scoring in None, "roc_auc":
        assert cross_val_score(pipeline, X, y.astype(int), scoring=scoring).min() > 0.8
    assert cross_val_score(model, X, y, scoring="neg_log_loss").min() > -0.5
    assert GridSearchCV(model, {"prior": [0.001, 0.3]}).fit(X, y).best_params_ == {"prior": 0.3}
    assert make_pipeline(model, LogisticCalibration()).fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("classes", [[False, True], [0, 1], [-1, 1], [0.0, 1.0], [-1.0, 1.0]])
def test_predict_spells_labels_as_they_were_given(model, X, y, classes, tmp_path):
    accepted = model.fit(X, y).predict(X)
    model.fit(X, np.take(classes, y)).save(tmp_path / "model")
    for predicted in model.predict(X), load_model(tmp_path / "model").predict(X):
        assert predicted.dtype == np.array(classes).dtype
        assert_array_equal(predicted, np.take(classes, accepted))


def test_a_saved_or_pickled_model_gives_the_same_bits(model, X, y, tmp_path):
    names = ['$a_b$ "é"', "\\\n語"][: X.shape[1]]
    model.fit(X, y, feature_names=names).save(tmp_path / "model")
    for copy in load_model(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        assert repr(copy) == repr(model)
        assert list(copy.feature_names_in_) == names
        assert_array_equal(copy.decision_function(3 * X), model.decision_function(3 * X))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_data_frames_are_checked_by_column_name(model, X, y, frame):
    model.fit(frame(dict(zip("ab", X.T, strict=False))), pd.Series(y))
    assert list(model.feature_names_in_) == ["a", "b"][: X.shape[1]]
    with pytest.raises(ValueError, match=r"columns \['b'.*fitted on \['a'"):
        model.predict(frame(dict(zip("ba", X.T, strict=False))))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_masked_entries_are_no_scores(model, X, y):
    expected = model.fit(X[2:], y[2:]).decision_function(X[1:])
    X[0, 0] = np.nan
    masked = np.ma.masked_invalid(X)
    llrs = model.fit(masked, np.ma.array(y, mask=np.arange(len(y)) == 1)).decision_function(masked)
    assert_array_equal(llrs[1:], expected)
    assert llrs[0] is model.predict(masked)[0] is np.ma.masked


def test_read_only_strided_input_from_many_threads(model, X, y):
    X.flags.writeable = y.flags.writeable = False
    expected = clone(model).fit(X, y).decision_function(X)[::-1]
    with ThreadPoolExecutor(8) as pool:
        fitted = list(pool.map(lambda _: clone(model).fit(X[::-1], y[::-1]), range(32)))
        for llrs in pool.map(lambda copy: copy.decision_function(X[::-1]), fitted):
            assert_allclose(llrs, expected, atol=1e-8)


def test_applying_in_chunks_changes_nothing(model, X, y):
    llrs = model.fit(X, y).decision_function(X)
    assert_array_equal(model.decision_function(np.tile(X, (400, 1))), np.tile(llrs, 400))


def test_nan_is_refused_and_the_model_stays_as_it_was(model, X, y):
    before = model.fit(X, y).decision_function(X[:5])
    X[[17, 900], 0] = np.nan
    for call in lambda X: model.fit(X, y), model.decision_function, model.transform, model.predict:
        with pytest.raises(ValueError, match=r"X holds 2 NaN.* values, the first in row 17"):
            call(X)
    assert_array_equal(model.decision_function(X[:5]), before)


@pytest.mark.parametrize("kind", [FisherDiscriminant, LogisticCalibration])
@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
def test_a_linear_model_cannot_be_fitted_to_an_infinity(kind, trials, infinity):
    X, y = np.tile(trials[0], (30, 1)), np.tile(trials[1], 30)
    X[4321, 1] = infinity
    with pytest.raises(ValueError, match="1 NaN or infinite value, the first in row 4321"):
        kind().fit(X, y)


def test_misuse_gets_an_error_that_names_the_cause(model, X, y, tmp_path):
    for call in lambda: model.predict(X), lambda: model.save(tmp_path / "model"):
        with pytest.raises(ValueError, match="not fitted"):
            call()
    for labels, cause in [
        (y[1:], "one label for each of the 3001 rows"),
        (y | True, "no non-targets"),
        (y & False, "no targets"),
        (y + 1, "y must be True/False"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.fit(X, labels)
    with pytest.raises(ValueError, match="names of the inputs"):
        model.fit(X, y, feature_names=["a", "b", "c"])
    with pytest.raises(ValueError, match=r"X must have shape .*, not \(4, 3\)"):
        model.fit(X, y).predict(np.ones((4, 3)))
    with pytest.raises(ValueError, match="no parameter 'C'"):
        model.set_params(C=1)
    for prior in 0, 1, np.nan, "0.5":
        with pytest.raises(ValueError, match="prior must be a number between 0 and 1"):
            model.set_params(prior=prior).fit(X, y)
