import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import detcost
from detcost import FisherDiscriminant, Normal2D, fisher_cut, fisher_proj
from detcost.reference import fisher as reference

RATIOS = np.logspace(-6, 6, 25)
both_twins = pytest.mark.parametrize("module", [detcost, reference], ids=["fast", "reference"])


def on_the_x_axis(mean, sigma):
    return Normal2D(mean, 0.7, sigma, 1.9, 0.3)


def error_rate(cut, ratio, m1, s1, m2, s2):
    return (ratio * norm.sf(cut, m1, s1) + norm.cdf(cut, m2, s2)) / (1 + ratio)


@both_twins
@pytest.mark.parametrize(
    ("line", "ratio", "cut", "per_cent"),
    [
        ((0, 1, 4, 2), 1, 1.659910, 8.5),
        ((0, 1, 4, 2), 10, 2.552504, 2.6),
        ((0, 2, 4, 1), 1, 2.340090, 8.5),
        ((0, 1, 4, 1), 3, 2.274653, 1.9),
    ],
)
def test_worked_cuts(module, line, ratio, cut, per_cent):
    found = module.fisher_cut(ratio, [1, 0], on_the_x_axis(*line[:2]), on_the_x_axis(*line[2:]))
    assert type(found) is np.float64
    assert found == pytest.approx(cut, abs=5e-7)
    assert round(100 * error_rate(found, ratio, *line), 1) == per_cent


@pytest.mark.parametrize(("ratio", "printed", "per_cent"), [(1, 4 / 3, 9.1), (10, -0.347999, 58.0)])
def test_the_original_headers_formula_is_the_cut_at_another_ratio(ratio, printed, per_cent):
    found = fisher_cut(1 / (ratio * 2), [1, 0], on_the_x_axis(0, 1), on_the_x_axis(4, 2))
    assert found == pytest.approx(printed, abs=5e-7)
    assert round(100 * error_rate(found, ratio, 0, 1, 4, 2), 1) == per_cent


@both_twins
def test_the_original_headers_example(module):
    c1, c2 = Normal2D(0, 0, 0.3, 0.3, 0.5), Normal2D(4, 4, 1, 1, 0.4)
    w = module.fisher_proj(c1, c2)
    assert w == pytest.approx([2.60586319, 2.60586319], abs=5e-9)
    assert module.fisher_cut(0.8, w, c1, c2) == pytest.approx(5.20285235, abs=5e-9)
    assert module.fisher_cut(0.8, w / np.hypot(*w), c1, c2) == pytest.approx(1.41180557, abs=5e-9)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("s2_over_s1", [0.05, 0.6, 1 - 1e-12, 1, 1 + 1e-12, 1.7, 20])
def test_the_posteriors_meet_at_the_cut_and_change_the_right_way(rng, s2_over_s1, sign):
    n_without_root = 0
    for _ in range(12):
        sigmas, rho = rng.uniform(0.2, 3, 2), rng.uniform(-0.9, 0.9)
        c1 = Normal2D(*rng.normal(size=2), *sigmas, rho)
        c2 = Normal2D(*rng.normal(size=2) * 2, *sigmas * s2_over_s1, rho)
        w = sign * fisher_proj(c1, c2)
        m1, m2 = (w @ detcost.normal_mean(c) for c in (c1, c2))
        s1, s2 = (np.sqrt(w @ detcost.normal_cov(c) @ w) for c in (c1, c2))
        cuts = fisher_cut(RATIOS, w, c1, c2)
        assert_allclose(cuts, reference.fisher_cut(RATIOS, w, c1, c2), rtol=1e-9, atol=1e-12)
        for ratio, cut in zip(RATIOS, cuts, strict=True):
            if np.isinf(cut):
                n_without_root += 1
                points = np.linspace(-30, 30, 601) * max(s1, s2) + m1
            else:
                points = cut + sign * 1e-4 * min(s1, s2) * np.array([-1, 0, 1])
            odds_of_2 = norm.logpdf(points, m2, s2) - norm.logpdf(points, m1, s1) - np.log(ratio)
            if np.isinf(cut):
                assert_array_equal(odds_of_2 > 0, sign * points >= sign * cut)
            else:
                assert odds_of_2[0] < 0 < odds_of_2[2]
                assert odds_of_2[1] == pytest.approx(0, abs=1e-9)
    assert (n_without_root > 0) == (abs(s2_over_s1 - 1) > 0.1)


def test_the_cut_keeps_its_digits_beside_large_means():
    cut = fisher_cut(10, [1, 0], on_the_x_axis(1e9, 1), on_the_x_axis(1e9 + 4, 2))
    assert cut - 1e9 == pytest.approx(2.552504, abs=1e-6)


@pytest.mark.parametrize("length", [1e-250, 1e250])
def test_the_cut_scales_with_w(length):
    cut = fisher_cut(10, [length, 0], on_the_x_axis(0, 1), on_the_x_axis(4, 2))
    assert cut / length == pytest.approx(2.552504, abs=1e-6)


@both_twins
@pytest.mark.parametrize("shape", [(0,), (1,), (3, 2)])
def test_the_result_has_the_shape_of_ratio(module, shape):
    classes = on_the_x_axis(0, 1), on_the_x_axis(4, 2)
    assert module.fisher_cut(np.ones(shape), [1, 0], *classes).shape == shape


@both_twins
@pytest.mark.parametrize(
    ("ratio", "w", "c2", "cause"),
    [
        (0, [1, 0], on_the_x_axis(4, 2), "ratio must be positive and finite, not 0"),
        ([1, -2], [1, 0], on_the_x_axis(4, 2), "ratio must be positive and finite, not -2"),
        (np.nan, [1, 0], on_the_x_axis(4, 2), "ratio must be positive and finite, not nan"),
        (1, [1, 0, 0], on_the_x_axis(4, 2), "w must"),
        (1, [np.inf, 0], on_the_x_axis(4, 2), "w must be .*finite"),
        (1, [0, 1], on_the_x_axis(4, 2), "equal means along w"),
        (1, [1, 0], on_the_x_axis(4, 0), "(c2|a class) has no spread along w"),
        (1, [3, -1], [[1, 0], [2, 3], [4, 9]], "(c2|a class) has no spread along w"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(module, ratio, w, c2, cause):
    with pytest.raises(ValueError, match=cause):
        module.fisher_cut(ratio, w, on_the_x_axis(0, 1), c2)


@pytest.mark.parametrize("tar_spread", [0.3, 1, 3])
def test_the_llr_is_gaussian_up_to_its_turning_point_and_agrees_with_the_cut(rng, tar_spread):
    non = rng.normal(size=(400, 2))
    tar = tar_spread * non + [1.5, 0.5]
    model = FisherDiscriminant().fit(np.concatenate([non, tar]), np.arange(800) >= 400)
    w = model.coef_[0]
    X = np.linspace(-40, 40, 4001)[:, None] * w
    t, llrs = model.transform(X)[:, 0], model.decision_function(X)
    assert_allclose(t, X @ w)
    densities = [norm.logpdf(t, (c @ w).mean(), (c @ w).std(ddof=1)) for c in (non, tar)]
    gaussian = densities[1] - densities[0]
    rising = np.gradient(gaussian) > 0
    assert_allclose(llrs[rising], gaussian[rising], rtol=1e-9, atol=1e-9)
    assert (np.diff(llrs) >= 0).all()
    assert len(set(llrs[~rising])) == (tar_spread != 1)
    for ratio in RATIOS:
        cut = fisher_cut(ratio, w, non, tar)
        model.set_params(prior=1 / (1 + ratio))
        assert model.cut_ == pytest.approx(cut)
        assert_array_equal(model.predict(X), t >= cut)
        assert_array_equal(llrs >= np.log(ratio), t >= cut)


def test_sasv_direction_and_cut(sasv):
    X, y, _, _ = sasv
    model, w = FisherDiscriminant().fit(X, y), fisher_proj(X[~y], X[y])
    for found in w, model.coef_[0]:
        assert_allclose(found, [9.4531592621793, 0.4286700954754], rtol=1e-12)
    assert_allclose([fisher_cut(1, w, X[~y], X[y]), model.cut_], 7.7079298662965, rtol=1e-12)


def test_sasv_fusion_lowers_the_eer(sasv):
    X, y, X_eval, y_eval = sasv
    model = FisherDiscriminant().fit(X, y)
    summed, projected, llrs = (
        detcost.evaluate(scores, labels=y_eval).eer
        for scores in (
            X_eval.sum(axis=1),
            model.transform(X_eval)[:, 0],
            model.decision_function(X_eval),
        )
    )
    assert summed == pytest.approx(0.205, abs=5e-4)
    assert projected == llrs == pytest.approx(0.02333031, abs=5e-9)
