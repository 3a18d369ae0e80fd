import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import detcost

KEY = "--key examples/key.txt"
PLDA, BOTH = f"examples/plda.txt {KEY}", f"examples/plda.txt examples/cosine.txt {KEY}"


@pytest.fixture
def example():
    key = np.loadtxt("examples/key.txt", str, skiprows=1)
    plda, cosine = (np.loadtxt(f"examples/{x}.txt", usecols=2) for x in ("plda", "cosine"))
    return key, key[:, 2] == "target", plda, cosine


def classes(tar, non):
    np.savetxt("tar", tar)
    np.savetxt("non", non)
    return "eval --tar tar --non non"


def test_json_is_the_librarys_result(rows, example):
    _, labels, plda, cosine = example
    found = rows(f"eval {BOTH} --prior 0.1 --c-miss 10 --c-fa 2 --eer-rule Kaldi --auc")
    for row, scores in zip(found, (plda, cosine), strict=True):
        options = {"priors": [0.1], "c_miss": 10, "c_fa": 2, "eer_rule": "kaldi", "auc": True}
        expected = detcost.evaluate(scores, labels=labels, **options).to_dict()
        assert {name: row[name] for name in expected} == expected
    assert [row["system"] for row in found] == ["plda.txt", "cosine.txt"]


def test_files_in_another_order(rows, command):
    Path("key").write_text("1 a x\n0 a y\n")
    Path("scores").write_text("a y 0.1\na x 0.9\na z 0.5\n")
    (row,) = rows("eval scores --key key")
    assert (row["eer"], row["n_unkeyed"]) == (0, 1)
    assert "1 score not in key" in command("eval scores --key key").err
    Path("scores").write_text("")
    assert "0 of 2 trials have a score" in command("eval scores --key key", status=1).err


def test_each_cost_stands_under_its_prior(command):
    table = command(classes([1, 1, 1, 3], [0] * 49 + [2])).out
    assert re.search(
        r"minDCF +actDCF +minDCF +actDCF\nsystem +P=0.01 +P=0.01 +P=0.05 +P=0.05", table
    )
    assert re.search(r"tar +0.7500 +1.0000 +0.3800 +0.7500", table)


def test_distances(command, rows):
    words = classes([0.1, 0.2], [0.8, 0.9])
    assert "look reversed" in command(words).out
    assert "look reversed" in command(words, "-f csv").err
    assert (rows(words)[0]["eer"], rows(words, "--lower-is-target")[0]["eer"]) == (0.5, 0)


def test_budgets(command):
    words = classes([2.5, 3.5, 4.5, 5], [1, 2, 3, 4]) + " --fa-budget 0.2 --miss-budget 0"
    (row,) = csv.DictReader(io.StringIO(command(words, "-f csv").out))
    assert (row["tar_at_fa_0.2"], row["p_fa_at_miss_0"]) == ("0.5", "0.5")


def test_infinite_results_stay_strict_json(rows, command):
    words = classes([-np.inf, 1, 2], [0, np.inf, -1]) + " --intervals --resamples 20"
    assert rows(words)[0]["n_tar"] == 3
    assert "inf" in command(words).out


def test_dropped_trials_are_in_the_report(command, rows):
    Path("s").write_text("1 1.5\n0 nan\n0 0.5\n")
    assert "--drop-missing" in command("eval s", status=1).err
    assert re.search(r"dropped.*\n-+\ns +1 +1 +1 ", command("eval s --drop-missing").out)
    assert rows("eval s --drop-missing")[0]["n_dropped"] == 1


def test_conditions(rows, example):
    key, labels, plda, _ = example
    pooled, *found = rows(f"eval {PLDA} --by channel")
    assert (pooled["condition"], pooled["n_tar"]) == (None, 1000)
    for row, channel in zip(found, ("mic", "phone"), strict=True):
        part = key[:, 3] == channel
        assert row["condition"] == {"channel": channel}
        assert row["eer"] == detcost.evaluate(plda[part], labels=labels[part]).eer
    assert rows(f"eval {PLDA} --where channel=mic")[0]["eer"] == found[0]["eer"]


def test_each_attack_meets_all_bona_fide_trials(rows):
    lines = ["- bonafide 2.5", "- bonafide 3.5", "A1 spoof 0.5", "A2 spoof 9.5", "A2 spoof 8.5"]
    Path("s").write_text("".join(f"u{i} {line}\n" for i, line in enumerate(lines)))
    found = [(x["condition"], x["n_tar"], x["n_non"], x["eer"]) for x in rows("eval s --by 2")[1:]]
    assert found == [({"2": "A1"}, 2, 1, 0), ({"2": "A2"}, 2, 2, 0.5)]


@pytest.mark.parametrize("output_format", ["table", "json", "csv", "markdown", "latex"])
def test_a_condition_that_lacks_a_class(output_format, command, rows):
    Path("s").write_text("site,y,score\na,1,1.5\na,0,0.5\nb,1,1.5\nb,0,2.5\nlone,1,3.5\n")
    words = "eval s s --by site --intervals --compare --resamples 10"
    assert "lone" in command(words, "-f", output_format).out
    assert [rows(words)[3][name] for name in ("n_tar", "n_non", "eer")] == [1, 0, None]


def test_nist_preset_follows_its_scorers_rules(rows):
    rng = np.random.default_rng(0)
    levels = [["1", "3"], ["N", "N", "Y"], ["male", "female"], ["pstn", "pstn", "voip"]]
    cells = np.column_stack([rng.choice(values, 4000) for values in levels])
    source, labels = rng.choice(["cmn2", "vast"], 4000), rng.random(4000) < 0.3
    scores = rng.normal(np.where(labels, 6, 0) + 2 * (cells[:, 1] == "Y"), 2)
    names = "targettype num_enroll_segs phone_num_match gender source_type data_source LLR"
    table = np.column_stack([np.where(labels, "target", "nontarget"), cells, source, scores])
    np.savetxt("s", table, "%s", "\t", header=names.replace(" ", "\t"), comments="")

    used = (source == "cmn2") & (labels | (cells[:, 1] == "N"))
    parts = [used & (cells == cell).all(axis=1) for cell in np.unique(cells, axis=0)]

    def cost(threshold, beta):
        p_miss = [np.mean(scores[x & labels] < threshold) for x in parts if any(x & labels)]
        p_fa = [np.mean(scores[x & ~labels] >= threshold) for x in parts if any(x & ~labels)]
        return np.mean(p_miss) + beta * np.mean(p_fa)

    (row,) = rows("eval s --preset sre18-cmn2 --ignore-ids")
    assert row["n_tar"] + row["n_non"] == used.sum()
    assert row["act_dcf"] == approx([cost(np.log(beta), beta) for beta in (99, 199)])
    candidates = scores[used & labels & (scores > 5) & (scores < 8)]
    assert row["min_dcf"][0] == approx(min(cost(threshold, 99) for threshold in candidates))
    assert rows("eval s --preset sre18-vast")[0]["n_tar"] == np.sum(labels & (source == "vast"))


def test_asvspoof5_preset(rows, example):
    _, labels, plda, _ = example
    accepted = plda >= -np.log(1.9)
    (row,) = rows(f"eval {PLDA} --preset asvspoof5")
    assert row["act_dcf"] == approx([1.9 * np.mean(~accepted[labels]) + np.mean(accepted[~labels])])
    assert row["eer_rule"] == "nearest-mean"
    assert rows(f"eval {PLDA} --preset kaldi --prior 0.2")[0]["priors"] == [0.2]


def test_intervals_and_differences(rows, command, example):
    _, labels, plda, cosine = example
    words = f"eval {BOTH} --intervals --compare --resamples 50 --seed 3 --confidence 0.9"
    first, second = rows(words)
    options = {"labels": labels, "n_resamples": 50, "rng": 3, "confidence_level": 0.9}
    assert first["intervals"]["eer"]["low"] == detcost.bootstrap(plda, **options).eer.low
    difference = detcost.compare(cosine, plda, **options)
    assert second["difference"]["min_dcf"]["high"] == list(difference.min_dcf.high)
    assert second["difference"]["eer"]["estimate"] == approx(second["eer"] - first["eer"])
    _, line = csv.DictReader(io.StringIO(command(words, "-f csv").out))
    assert float(line["eer_hull_difference_low"]) == difference.eer.low


@pytest.mark.parametrize(
    "more", ["", "--by channel --auc --fa-budget 0.01 --intervals --resamples 9"]
)
@pytest.mark.parametrize("name", ["s", "n" * 30, "long" * 30, "名" * 15])
def test_the_table_fits_80_columns_and_cuts_nothing(name, more, command):
    Path("examples/cosine.txt").rename(name)
    priors = " ".join(f"--prior {p}" for p in (1e-5, 0.001, 0.01, 0.05, 0.5))
    table = command(f"eval {name} {PLDA} {priors} {more}").out
    assert max(len(line) + line.count("名") for line in table.splitlines()) <= 80
    assert name in table.replace("\n", "")
    assert table.count("P=") == 10


@pytest.mark.parametrize(
    ("output_format", "name", "shown"),
    [
        ("table", "[bold]a[/]", "[bold]a[/]"),
        ("table", "a\x1b[2Jb", r"a\x1b[2Jb"),
        ("csv", "=SUM(A1)", ",'=SUM(A1),"),
        ("csv", "-5", ",-5,"),
        ("markdown", "a|b*<i>", r"| a\|b\*\<i\> |"),
        ("latex", r"a_b&50%\x^", r"a\_b\&50\%\textbackslash{}x\textasciicircum{}"),
    ],
)
def test_names_stay_text(output_format, name, shown, command):
    Path("s").write_text(f"y,score,site\n1,1.5,{name}\n0,0.5,{name}\n")
    assert shown in command("eval s --by site -f", output_format).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent.txt", "cannot read absent.txt: No such file"),
        ("examples", "cannot read examples: Is a directory"),
        (KEY, "give score files"),
        (f"{PLDA} --tar examples/plda.txt", "not both"),
        ("--tar examples/plda.txt", "--tar and --non"),
        ("- --key -", "only one file"),
        (f"{PLDA} --prior 1", "--prior must lie"),
        (f"{PLDA} --c-fa 0", "--c-fa must be positive"),
        (f"{PLDA} --fa-budget 5", "fraction"),
        (f"{PLDA} --by sex", "no column 'sex'; give enrol, test, label, channel"),
        (f"{PLDA} --where channel", "COLUMN=VALUE"),
        (f"{PLDA} --score-column 1", "cannot be read as a number"),
        (f"{PLDA} --label-column test", "too many different values"),
        (f"{PLDA} --score-column 3 --id-column 3", "two roles"),
        (f"{PLDA} --separator ab", "--separator"),
        (f"{PLDA} --compare", "two systems"),
        (f"{PLDA} --preset sre18-cmn2", "no column 'data_source'"),
        (f"{PLDA} --intervals --enrol-group enrol --group-pattern (", "regular expression"),
        (f"{PLDA} --intervals --enrol-group enrol --group-pattern x", "does not match 's00'"),
        ("examples/key.txt --key examples/plda.txt", "no column holds both"),
    ],
)
def test_mistakes_get_one_line(words, message, command):
    outcome = command("eval", words, status=1)
    assert outcome.out == ""
    assert outcome.err.splitlines()[-1].startswith("detcost: error: ")
    assert message in outcome.err.splitlines()[-1]


def test_too_many_conditions(command):
    Path("s").write_text("".join(f"u{i} {i % 2} 0.5\n" for i in range(100_001)))
    assert "the limit is 100,000" in command("eval s --by 1", status=1).err
