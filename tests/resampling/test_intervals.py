"""What the limits of an interval promise."""

import numpy as np
import pytest
from scipy import stats

import detcost
from bench import coverage
from detcost._resampling.student import t_over_normal

METRICS = "eer", "min_dcf", "act_dcf", "cllr", "min_cllr"
LABELS = np.arange(200) < 100
GROUPS = {"enrol_groups": np.arange(200) % 10, "test_groups": np.arange(200) % 7}
DEGENERATE = {
    "no errors": np.where(LABELS, 9.0, -9.0),
    "no errors, infinite": np.where(LABELS, np.inf, -np.inf),
    "only errors": np.where(LABELS, -9.0, 9.0),
    "all equal": np.zeros(200),
    "all rejected": np.where(LABELS, 0.9, 0.1),
}


def test_no_errors_in_100_trials():
    result = detcost.bootstrap(np.full(100, 5.0), np.full(100, -5.0), priors=0.5, rng=0)
    for interval in result.eer, result.min_dcf, result.act_dcf:
        assert interval.low == 0
        assert interval.high == pytest.approx(0.0362, abs=5e-5)


def test_the_smaller_class_sets_the_bound():
    result = detcost.bootstrap(np.ones(100), np.zeros(10_000), confidence_level=0.99, rng=0)
    assert result.eer.high == pytest.approx(stats.binomtest(0, 100).proportion_ci(0.99).high)


def test_unseen_false_alarms_count_at_their_cost():
    tar = np.where(np.arange(10_000) < 1000, -9.0, 9.0)
    cost = detcost.bootstrap(tar, np.full(1000, -9.0), priors=0.01, rng=0).act_dcf
    assert cost.high - cost.estimate == pytest.approx(99 * (1 - 0.025**0.001), rel=0.01)


def test_uneven_weights_leave_fewer_effective_trials():
    weights = np.where(np.arange(1000) < 100, 1, 1e-9)
    result = detcost.bootstrap(np.ones(1000), np.zeros(1000), tar_weights=weights, rng=0)
    assert result.eer.high == pytest.approx(0.0362, abs=5e-5)


@pytest.mark.parametrize("misses", [1, 2, 5, 10, 50, 90, 99, 100])
def test_few_errors_come_near_the_exact_binomial_interval(misses):
    tar, non = np.where(np.arange(100) < misses, -1.0, 1.0), np.full(10_000, -1.0)
    cost = detcost.bootstrap(tar, non, priors=0.5, n_resamples=8000, rng=0).act_dcf
    exact = stats.binomtest(misses, 100).proportion_ci()
    assert cost.low == pytest.approx(exact.low, abs=0.012)
    assert cost.high == pytest.approx(exact.high, abs=0.012)


@pytest.mark.parametrize("groups", [{}, GROUPS], ids=["trials", "groups"])
@pytest.mark.parametrize("rule", detcost.EER_RULES)
@pytest.mark.parametrize("kind", DEGENERATE)
def test_no_interval_has_zero_width(kind, rule, groups):
    scores = DEGENERATE[kind]
    options = {"labels": LABELS, "eer_rule": rule, "n_resamples": 50, "rng": 0, **groups}
    alone, paired = detcost.bootstrap(scores, **options), detcost.compare(scores, scores, **options)
    for name in METRICS:
        interval, difference = getattr(alone, name), getattr(paired, name)
        assert np.all(interval.low >= 0)
        assert np.all((interval.low <= interval.estimate) & (interval.estimate <= interval.high))
        assert np.all(interval.high - interval.low > 0.01)
        assert np.all(difference.estimate == 0)
        assert np.all(difference.high > 0.01)
        assert np.all(difference.low == -difference.high)


def test_one_trial_of_each_class():
    result = detcost.bootstrap([1.0], [0.0], rng=0)
    assert (result.eer.low, result.eer.high, result.min_cllr.low) == (0, 0.5, 0)


def test_infinite_and_huge_losses():
    scores = np.random.default_rng(0).normal(size=200) + LABELS
    wrong = np.where(np.arange(200) == 0, -np.inf, scores)
    options = {"labels": LABELS, "rng": 0}
    inf = np.inf
    result = detcost.bootstrap(wrong, **options)
    assert result.cllr == detcost.Interval(inf, inf, inf, inf)
    assert result.eer.low < result.eer.high < 0.5
    assert detcost.compare(scores, wrong, **options).cllr == detcost.Interval(-inf, -inf, -inf, inf)
    both = detcost.compare(wrong, wrong, **options).to_dict()["cllr"]
    assert both == {"estimate": "nan", "low": "-inf", "high": "inf", "standard_error": "inf"}

    large, huge = (detcost.bootstrap(scores * scale, **options).cllr for scale in (1e20, 1e307))
    assert np.array([*vars(huge).values()]) / 1e287 == pytest.approx([*vars(large).values()])


def test_agrees_with_scipy_on_a_mean():
    rng = np.random.default_rng(0)
    tar, non = rng.normal(1, 1.4, 3000), rng.normal(-1, 1.4, 2000)
    losses = np.logaddexp(0, -tar) / np.log(4), np.logaddexp(0, non) / np.log(4)
    theirs = stats.bootstrap(
        losses,
        lambda a, b, axis: a.mean(axis) + b.mean(axis),
        n_resamples=3000,
        method="percentile",
        random_state=rng,
    )
    ours = detcost.bootstrap(tar, non, n_resamples=3000, rng=0).cllr
    assert ours.standard_error == pytest.approx(theirs.standard_error, rel=0.06)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.004)


@pytest.mark.parametrize("side", ["enrol_groups", "test_groups", "both"])
def test_copies_of_a_trial_in_its_group_add_no_confidence(side):
    labels = np.arange(1000) < 500
    scores = np.random.default_rng(0).normal(size=1000) + 2 * labels - 1
    once = detcost.bootstrap(scores, labels=labels, rng=0)
    ids = np.repeat(np.arange(1000), 16)
    groups = dict.fromkeys(GROUPS if side == "both" else [side], ids)
    by_group = detcost.bootstrap(scores[ids], labels=labels[ids], rng=0, **groups)
    by_trial = detcost.bootstrap(scores[ids], labels=labels[ids], rng=0)
    assert by_group.n_groups == 1000
    assert by_group.eer.standard_error == pytest.approx(once.eer.standard_error)
    assert by_trial.cllr.standard_error == pytest.approx(once.cllr.standard_error / 4, rel=0.1)


def test_pairing_finds_a_difference_that_separate_intervals_hide():
    labels = np.arange(4000) < 2000
    noise = np.random.default_rng(0).normal(size=4000)
    a, b = noise + 2.1 * labels, noise + 2 * labels
    alone_a, alone_b = (detcost.bootstrap(scores, labels=labels, rng=0) for scores in (a, b))
    assert alone_a.eer.high > alone_b.eer.low
    forward = detcost.compare(a, b, labels=labels, rng=0)
    backward = detcost.compare(b, a, labels=labels, rng=0)
    assert forward.eer.estimate == alone_a.eer.estimate - alone_b.eer.estimate
    assert forward.eer.high < 0
    assert backward.min_dcf.low == pytest.approx(-forward.min_dcf.high)


@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 9, 39, 1000])
def test_student_quantiles(degrees, level):
    tail = (1 - level) / 2
    expected = stats.t.isf(tail, degrees) / stats.norm.isf(tail)
    assert t_over_normal(level, degrees) == pytest.approx(expected, rel=1e-6)


def test_the_simulation_knows_its_truth():
    design = coverage.Design(2000, 500_000, 500_000, speaker_share=0.1)
    rng = np.random.default_rng(0)
    trials = coverage.draw_trials(design, rng)
    scores = coverage.as_llrs(coverage.draw_deviations(design, trials, rng), trials.labels, 0.05)
    result = detcost.evaluate(scores, labels=trials.labels, priors=coverage.PRIORS)
    figures = np.hstack([getattr(result, name) for name in METRICS])
    assert figures == pytest.approx(coverage.true_figures(0.05), rel=0.03)


def test_coverage_with_speaker_effects():
    shares = coverage.coverage(coverage.Design(40, 3000, 3000), 300, n_resamples=200)
    assert shares["by speaker"].min() >= 0.92
    assert shares["paired, by speaker"].min() >= 0.92
    assert shares["by trial"][0] < 0.75


def test_voxceleb(data):
    folder = data / "voxceleb1-o"
    key = np.loadtxt(folder / "voxceleb1_trials_sv", str)
    plda, lda = (np.loadtxt(folder / name, usecols=2) for name in ("plda_scores", "lda_scores"))
    options = {"labels": key[:, 2] == "target", "eer_rule": "kaldi", "rng": 0}
    speakers = {"enrol_groups": key[:, 0].astype("U7"), "test_groups": key[:, 1].astype("U7")}
    by_trial = detcost.bootstrap(plda, **options)
    by_speaker = detcost.bootstrap(plda, **options, **speakers)
    assert by_speaker.n_groups == 40
    assert by_speaker.eer.estimate == pytest.approx(0.05652, abs=5e-6)
    assert by_speaker.eer.standard_error > 4 * by_trial.eer.standard_error
    assert detcost.compare(plda, lda, **options, **speakers).eer.high < 0
