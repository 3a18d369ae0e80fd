import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from detcost import LogisticCalibration


def trial_weights(y, prior):
    return np.where(y, prior / y.sum(), (1 - prior) / (~y).sum())


def cllr(llrs, y):
    return trial_weights(y, 0.5) @ np.logaddexp(0, np.where(y, -llrs, llrs)) / np.log(2)


def assert_optimal(model, X, y, tolerance=1e-7):
    """The loss is convex, so it is least where the trials' pulls on each parameter cancel."""
    sign = np.where(y, -1, 1)
    log_odds = model.decision_function(X) + logit(model.prior)
    pulls = trial_weights(y, model.prior) * sign * expit(sign * log_odds)
    inputs = np.column_stack([np.ones(len(y)), X])
    assert (np.abs(pulls @ inputs) <= tolerance * (np.abs(pulls) @ np.abs(inputs))).all()


def test_there_is_no_hidden_penalty():
    model = LogisticCalibration().fit(
        [0.1, 0.1, 0.1, -0.1, -0.1, -0.1, -0.1, 0.1], [1] * 4 + [0] * 4
    )
    assert model.coef_[0, 0] == pytest.approx(10 * np.log(3), rel=1e-10)
    assert model.intercept_[0] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("prior", [0.5, 0.01, 0.93])
def test_equals_weighted_logistic_regression(trials, prior):
    X, y = trials
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13)
    theirs.fit(X, y, sample_weight=trial_weights(y, prior))
    ours = LogisticCalibration(prior=prior).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-8)
    assert_allclose(ours.intercept_, theirs.intercept_ - logit(prior), rtol=1e-8)


@pytest.mark.parametrize("prior", [1e-30, 1e-9, 1 - 1e-9])
def test_extreme_priors(trials, prior):
    assert_optimal(LogisticCalibration(prior=prior).fit(*trials), *trials)


@pytest.mark.parametrize("n_systems", [1, 2, 3, 17])
@pytest.mark.parametrize("n", [127, 511, 512, 513, 1030])
def test_every_length_type_and_order(rng, n, n_systems):
    y = rng.random(n) < 0.4
    X = rng.normal(size=(n, n_systems)) + 0.2 * y[:, None]
    narrow = X.astype(np.float32)
    for given in X, np.asfortranarray(X), X[:, ::-1], narrow, np.asfortranarray(narrow):
        model = LogisticCalibration().fit(given, y)
        assert_optimal(model, given, y)
        assert_allclose(model.decision_function(given), given @ model.coef_[0] + model.intercept_)


@pytest.mark.parametrize("target_share", [0.5, 1e-4, 0.99])
def test_large_input_is_optimal_on_any_number_of_threads(rng, target_share, monkeypatch):
    y = rng.random(400_000) < target_share
    X = rng.normal(size=(len(y), 2)) + np.outer(y, [3, 1])
    model = LogisticCalibration().fit(X, y)
    assert_optimal(model, X, y)
    monkeypatch.setenv("DETCOST_NUM_THREADS", "1")
    assert_array_equal(LogisticCalibration().fit(X, y).coef_, model.coef_)


@pytest.mark.parametrize(("scale", "shift"), [([1e-8, 1e8], 0), (1e-200, 0), (1e200, 0), (-1, 1e8)])
def test_units_and_origin_do_not_matter(trials, scale, shift):
    X, y = trials
    moved = X * scale + shift
    llrs = LogisticCalibration().fit(moved, y).decision_function(moved)
    assert_allclose(llrs, LogisticCalibration().fit(X, y).decision_function(X), atol=1e-6)


def test_copies_share_a_weight_and_a_constant_gets_none(trials):
    X, y = trials
    first, second = LogisticCalibration().fit(X, y).coef_[0]
    wide = np.column_stack([X[:, 0], X[:, 0], X[:, 1], np.full(len(y), 0.1)])
    model = LogisticCalibration().fit(wide, y)
    assert_allclose(model.coef_[0], [first / 2, first / 2, second, 0], rtol=1e-8)


def test_dependent_systems_give_the_same_llrs(trials):
    X, y = trials
    wide = np.column_stack([X, X @ [0.3, -7] + 2, X[:, 0].astype(np.float32)])
    llrs = LogisticCalibration().fit(wide, y).decision_function(wide)
    assert_allclose(llrs, LogisticCalibration().fit(X, y).decision_function(X), atol=1e-5)


def test_equal_scores_give_an_llr_of_zero():
    model = LogisticCalibration(prior=0.2).fit([3, 3, 3], [1, 0, 0])
    assert model.decision_function([3, 8]) == pytest.approx([0, 0], abs=1e-14)


@pytest.mark.parametrize("n", [2000, 100_000])
@pytest.mark.parametrize("sentinel", [-9999, -1e9, -1e30])
@pytest.mark.parametrize("is_target", [False, True])
@pytest.mark.parametrize("n_systems", [1, 2])
def test_a_far_outlier_does_not_end_the_search_early(rng, n, sentinel, is_target, n_systems):
    y = rng.random(n) < 0.5
    X = rng.normal(size=(n, n_systems)) + 2 * y[:, None]
    X[7, 0], y[7] = sentinel, is_target
    assert_optimal(LogisticCalibration().fit(X, y), X, y, 1e-6)


@pytest.mark.parametrize("shape", [np.exp, expit, lambda s: s**3, np.rint])
def test_awkward_score_distributions(rng, shape):
    y = rng.random(5000) < 0.5
    X = shape(5 * rng.normal(size=len(y)) + 25 * y - 30)
    assert_optimal(LogisticCalibration().fit(X, y), X, y, 1e-6)


@pytest.mark.parametrize("n", [50, 200_000])
def test_one_overlapping_pair_is_enough(n):
    X, y = np.arange(float(n)), np.arange(n) >= n // 3
    X[n // 3] -= 1.5
    assert_optimal(LogisticCalibration().fit(X, y), X, y, 1e-6)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([0, 1, 2, 3], [0, 0, 1, 1]),
        ([3, 2], [0, 1]),
        ([0, 0.1, 0.1, 0.7], [0, 0, 1, 1]),
        ([[0, 2], [2, 0], [1, 2], [3, 0]], [0, 0, 1, 1]),
        (np.arange(100_000), np.arange(100_000) > 500),
    ],
)
def test_separable_classes_are_an_error(X, y):
    with pytest.raises(ValueError, match="separable"):
        LogisticCalibration().fit(X, y)


def test_the_error_comes_just_when_a_linear_programme_finds_a_separation(rng):
    n_separable = 0
    for _ in range(300):
        n, n_systems = rng.integers(4, 25), rng.integers(1, 4)
        y = np.arange(n) % 2 == 0
        grid = rng.integers(0, 4, (n, n_systems)) + rng.integers(0, 3, n_systems) * y[:, None]
        margins = np.column_stack([np.ones(n), grid]) * np.where(y, 1, -1)[:, None]
        best = linprog(-margins.sum(axis=0), -margins, np.zeros(n), bounds=(-1, 1))
        X = grid * rng.choice([1, 0.1, 37.3]) + rng.choice([0, 0.7])
        model = LogisticCalibration(prior=rng.choice([0.5, 0.02]))
        if best.fun < -1e-7:
            n_separable += 1
            with pytest.raises(ValueError, match="separable"):
                model.fit(X, y)
        else:
            assert_optimal(model.fit(X, y), X, y)
    assert 50 < n_separable < 250


def test_infinite_scores_map_to_infinite_llrs_unless_they_conflict(trials):
    model = LogisticCalibration().fit(*trials)
    assert_array_equal(model.decision_function([[np.inf, 0], [0, -np.inf]]), [np.inf, -np.inf])
    with pytest.raises(ValueError, match="row 1 of X"):
        model.decision_function([[np.inf, 0], [np.inf, -np.inf]])


def test_a_transposed_table_is_refused():
    with pytest.raises(ValueError, match="past the limit of 256 systems"):
        LogisticCalibration().fit(np.zeros((2, 1000)), [0, 1])


def test_sasv_fusion(sasv):
    X, y, X_eval, y_eval = sasv
    model = LogisticCalibration().fit(X, y)
    assert model.coef_[0] == pytest.approx([19.977, 0.911], abs=5e-4)
    assert model.intercept_[0] == pytest.approx(-15.627, abs=5e-4)
    assert cllr(model.decision_function(X_eval), y_eval) == pytest.approx(0.1418, abs=5e-5)


def test_voxceleb_calibration(plda):
    model = LogisticCalibration().fit(*plda)
    assert model.coef_[0, 0] == pytest.approx(0.372256, abs=5e-7)
    assert model.intercept_[0] == pytest.approx(1.772271, abs=5e-7)
    assert cllr(model.decision_function(plda[0]), plda[1]) == pytest.approx(0.206637, abs=5e-7)
