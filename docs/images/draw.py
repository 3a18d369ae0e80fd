"""Redraw the pictures beside this script from the bundled example."""

from pathlib import Path

import numpy as np

import detcost
import detcost.plot

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


def read_scores(system: str, trials: list[tuple[str, str]]) -> list[float]:
    rows = np.loadtxt(EXAMPLES / f"{system}.txt", dtype=str)
    by_trial = {(enrol, test): float(score) for enrol, test, score in rows}
    return [by_trial[trial] for trial in trials]


key = np.loadtxt(EXAMPLES / "key.txt", dtype=str, skiprows=1)
trials, y = [(enrol, test) for enrol, test in key[:, :2]], key[:, 2] == "target"
scores = {system: read_scores(system, trials) for system in ("plda", "cosine")}
results = {system: detcost.evaluate(s, labels=y, det=True) for system, s in scores.items()}

X = np.column_stack(list(scores.values()))
llrs = detcost.LogisticCalibration().fit(scores["cosine"], y).decision_function(scores["cosine"])
pictures = {
    "det": detcost.plot.det(results),
    "bayes_error": detcost.plot.bayes_error(
        {"plda": results["plda"], "cosine, calibrated": detcost.evaluate(llrs, labels=y, det=True)}
    ),
    "distributions": detcost.plot.distributions(results["plda"]),
    "fisher": detcost.plot.fisher_plane(X, y, feature_names=list(scores)),
}
for name, ax in pictures.items():
    ax.figure.savefig(HERE / f"{name}.png", dpi=120, metadata={"Software": None})
