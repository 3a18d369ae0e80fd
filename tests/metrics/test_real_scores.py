"""Public score files against their published figures, and those of llreval and scikit-learn."""

import csv
import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose

import detcost


def rows(path):
    return [line.split() for line in path.read_text().splitlines()]


def voxceleb(data, system):
    key = {
        (a, b): label == "target" for a, b, label in rows(data / "voxceleb1-o/voxceleb1_trials_sv")
    }
    return [(score, key[a, b]) for a, b, score in rows(data / "voxceleb1-o" / system)]


def evalita(data):
    with gzip.open(data / "evalita2009/ru.2009.table.gz", "rt") as file:
        return [(r["score"], r["target"] == "TRUE") for r in csv.DictReader(file, delimiter="\t")]


def faces(data):
    with open(data / "face-distances/face-recognition-pivot.csv") as file:
        return [
            (-float(r["VGG-Face_cosine"]), r["decision"] == "Yes") for r in csv.DictReader(file)
        ]


def forensic(data):
    files = {True: "LLR_KM.csv", False: "LLR_KNM.csv"}
    return [(x * np.log(10), c) for c in files for x in np.loadtxt(data / "forensic-lr" / files[c])]


def sasv_eval(data):
    scores = np.loadtxt(data / "sasv2022/eval_scores.csv", delimiter=",", skiprows=1).sum(axis=1)
    key = rows(data / "sasv2022/ASVspoof2019.LA.asv.eval.gi.trl.txt")
    return [(score, row[3] == "target") for score, row in zip(scores, key, strict=True)]


READERS = {
    "plda": lambda data: voxceleb(data, "plda_scores"),
    "lda": lambda data: voxceleb(data, "lda_scores"),
    "evalita": evalita,
    "rawgat": lambda data: [
        (r[3], r[2] == "bonafide") for r in rows(data / "asvspoof2019/RawGAT_ST_mul_Scores.txt")
    ],
    "forensic": forensic,
    "bob": lambda data: [
        (s, c == "1") for c, s in rows(data / "bob-measure/dev-1.txt") if s.lower() != "nan"
    ],
    "faces": faces,
    "sasv": sasv_eval,
}
# Hull and interpolated EER; minDCF and actDCF at 0.01 and 0.05; Cllr and minCllr.
TABLE = """
plda 0.05621054 0.05652174 0.48875928 0.33690350 0.55281018 0.35196182 0.55267711 0.19855989
lda 0.07926621 0.07937434 0.57704136 0.41585366 36.26648993 7.84284199 4.11087558 0.27851784
evalita 0.07738509 0.07770833 0.67771940 0.41533471 0.73726282 0.43312467 0.28985285 0.27132292
rawgat 0.01052154 0.01060503 0.17804429 0.08446717 0.23996813 0.08603100 0.06625195 0.04652709
forensic 0.13833157 0.13836478 0.90425532 0.66180472 1.87836210 0.66712387 0.64878651 0.47457240
bob 0.06157887 0.06208426 0.94678492 0.86016260 1 1 0.73546755 0.31828504
faces 0.03181818 0.03571429 0.52142857 0.47142857 1 1 0.89704532 0.11085979
"""
COMPUTED = {name: values for name, *values in map(str.split, TABLE.strip().splitlines())}


def load(data, name, at_least=1):
    trials = READERS[name](data)
    scores, labels = np.array([float(s) for s, _ in trials]), np.array([c for _, c in trials])
    repeats = -(-at_least // len(trials))
    return np.tile(scores[labels], repeats), np.tile(scores[~labels], repeats)


@pytest.mark.parametrize("at_least", [1, 3_000_000])
@pytest.mark.parametrize("name", COMPUTED)
def test_computed_values(data, name, at_least):
    tar, non = load(data, name, at_least)
    r = detcost.evaluate(tar, non)
    ours = [r.eer, r.eers["interpolated"], *r.min_dcf, *r.act_dcf, r.cllr, r.min_cllr]
    assert_allclose(ours, [float(x) for x in COMPUTED[name]], rtol=0, atol=1e-8)
    min_dcf, act_dcf, eer, _ = detcost.fast_eval_dcf_eer(tar, non, [0.01, 0.05])
    assert [eer, *min_dcf, *act_dcf] == ours[:1] + ours[2:6]


@pytest.mark.parametrize(
    ("name", "rule", "published"),
    [
        ("plda", "kaldi", "5.652"),
        ("lda", "kaldi", "7.937"),
        ("rawgat", "nearest-mean", "1.06"),
        ("sasv", "nearest-mean", "20.61"),
    ],
)
def test_published_eers(data, name, rule, published):
    eer = detcost.evaluate(*load(data, name), eer_rule=rule).eer
    assert f"{100 * eer:.{len(published.split('.')[1])}f}" == published


def test_the_five_rules_on_the_sasv_score_sum(data):
    table = np.loadtxt(data / "sasv2022/dev_scores_label.csv", delimiter=",", skiprows=1)
    eers = detcost.evaluate(table[:, 0] + table[:, 1], labels=table[:, 2] == 1).eers
    assert [round(100 * x, 4) for x in eers.values()] == [
        13.7888,
        13.8505,
        13.8659,
        13.8814,
        13.8814,
    ]


@pytest.mark.parametrize("at_least", [1, 3_000_000])
@pytest.mark.parametrize(
    ("prior", "act", "least"),
    [(0.01, 0.035877871754524, 0.034593062385261), (0.5, 0.230949424665618, 0.218430246852872)],
)
def test_published_evalita_costs(data, prior, act, least, at_least):
    effective, scale = detcost.effective_prior(prior, 10, 1), 10 * prior + 1 - prior
    costs = detcost.fast_eval_dcf_eer(*load(data, "evalita", at_least), effective, False)[:2]
    assert_allclose(scale * np.array(costs), [least, act], 1e-12)
