"""Each toolkit's layout, as saved cleanly and as people save it, holds the same eight trials."""

import bz2
import gzip
import io
import lzma
import re
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from detcost.files import read_classes, read_trials

LAYOUTS = sorted((Path(__file__).parent / "layouts").iterdir())
TAR, NON = [2.5, 4.25, 5.5], [-2.125, -0.75, 0.25, 1.5, 3.25]


def classes(systems):
    (trials,) = systems
    return sorted(trials.scores[trials.labels]), sorted(trials.scores[~trials.labels])


def read(files):
    if "tar" in files:
        return classes(read_classes(files["tar"], files["non"]))
    return classes(read_trials(files["scores"], key=files.get("key")))


def joined(separator, field="{}", end="\n"):
    return lambda rows: "".join(separator.join(map(field.format, row)) + end for row in rows)


def with_decimal_commas(rows):
    return [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", field) for field in row] for row in rows]


def in_other_case(rows):
    words = r"(non)?target(type)?|bonafide|spoof|\w+id|llr|cm-\w+|filename"
    return [[x.upper() if re.fullmatch(words, x) else x for x in row] for row in rows]


spaces, commas = joined(" "), joined(",")
SAVED_AS = {
    "spaces": spaces,
    "tabs": joined("\t"),
    "commas": commas,
    "commas and spaces": joined(", "),
    "pipes": joined("|"),
    "aligned": joined(" ", "{:>30}"),
    "tabs and spaces": joined(" \t "),
    "trailing space": joined(" ", end=" \n"),
    "trailing commas": joined(",", end=",,\n"),
    "decimal commas": lambda rows: joined(";", end=";\n")(with_decimal_commas(rows)),
    "quoted decimal commas": lambda rows: joined(",", '"{}"')(with_decimal_commas(rows)),
    "quotes": joined(",", '"{}"'),
    "quotes and spaces": joined(" ", '"{}"'),
    "crlf": joined(" ", end="\r\n"),
    "cr": joined(",", end="\r"),
    "no last newline": lambda rows: spaces(rows).rstrip(),
    "bom": lambda rows: "\ufeff" + commas(rows),
    "blank lines": lambda rows: "\n" + joined(" ", end="\n \n\n")(rows),
    "empty rows": lambda rows: commas([*rows[:2], [""] * len(rows[0]), *rows[2:]]),
    "comments": lambda rows: f"# run 7\n{spaces(rows[:2])}  # a b 0.5\n{spaces(rows[2:])}",
    "title": lambda rows: "Scores of the baseline, as of last May\n\n" + spaces(rows),
    "padded title": lambda rows: (
        "Results" + "," * len(rows[0]) + "\n" + joined(",", end=",\n")(rows)
    ),
    "letter case": lambda rows: spaces(in_other_case(rows)),
    "gzip": lambda rows: gzip.compress(spaces(rows).encode()),
    "bzip2": lambda rows: bz2.compress(spaces(rows).encode()),
    "xz": lambda rows: lzma.compress(spaces(rows).encode()),
}


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda path: path.name)
def test_layout_needs_no_option(layout):
    assert read({path.stem: path for path in layout.iterdir()}) == (TAR, NON)


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda path: path.name)
def test_saved_another_way(layout, form, write):
    files = {}
    for path in layout.iterdir():
        rows = [re.split(r"[ \t,]", line) for line in path.read_text().splitlines()]
        files[path.stem] = write(path.name, SAVED_AS[form](rows))
    assert read(files) == (TAR, NON)


def test_standard_input(monkeypatch):
    folder = LAYOUTS[0].parent / "kaldi"
    content = gzip.compress((folder / "scores.txt").read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert classes(read_trials("-", key=folder / "key.txt")) == (TAR, NON)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", "<f2"])
@pytest.mark.parametrize("shape", [(8,), (8, 1), (1, 8)])
def test_npy_scores_in_key_order(dtype, shape, tmp_path):
    scores = np.array([4.25, -0.75, 2.5, 3.25, 5.5, 1.5, -2.125, 0.25], dtype)
    np.save(tmp_path / "s.npy", scores.reshape(shape))
    key = LAYOUTS[0].parent / "ijb" / "key.txt"
    assert classes(read_trials(tmp_path / "s.npy", key=key)) == (TAR, NON)


def test_npy_with_labels(tmp_path):
    scores, labels = np.array(TAR + NON), np.arange(8) < 3
    np.save(tmp_path / "scores.npy", scores)
    np.save(tmp_path / "labels.npy", labels)
    np.save(tmp_path / "words.npy", np.where(labels, b"bonafide", b"spoof"))
    np.save(tmp_path / "matrix.npy", np.column_stack([labels, scores]))
    np.save(tmp_path / "records.npy", np.rec.fromarrays([scores, labels], names="llr,y"))
    for key in ("labels.npy", "words.npy"):
        assert classes(read_trials(tmp_path / "scores.npy", key=tmp_path / key)) == (TAR, NON)
    for name in ("matrix.npy", "records.npy"):
        assert classes(read_trials(tmp_path / name)) == (TAR, NON)


def test_parquet_with_whole_numbers_for_ids(tmp_path):
    folder = LAYOUTS[0].parent / "ijb"
    frame = pl.read_csv(folder / "scores.txt", separator=" ", has_header=False)
    frame.with_columns(embedding=[1.0, 2.0]).write_parquet(tmp_path / "s[1].parquet")
    assert classes(read_trials(tmp_path / "s[1].parquet", key=folder / "key.txt")) == (TAR, NON)


@pytest.mark.parametrize(
    "header",
    [
        ",score,label",  # pandas
        '"score","label"',  # R, which leaves out the name of its first column
        "# row,score,label",  # NumPy
        "row,ecapa,y",
        "Baseline\nrow,Score,Target",
    ],
)
def test_headers(header, write):
    rows = "".join(f"{i},{x},{x in TAR}\n" for i, x in enumerate(TAR + NON))
    assert classes(read_trials(write("s", f"{header}\n{rows}"))) == (TAR, NON)


def test_files_joined_end_to_end(write):
    parts = [f"\ufeffscore,label\n{x},{int(x in TAR)}\n" for x in TAR + NON]
    assert classes(read_trials(write("s", "".join(parts)))) == (TAR, NON)


@pytest.mark.parametrize("first", ["x^a", "PAR1", "BZh9", "a#1", 'a"b', "NA", "été"])
def test_ids_that_look_like_something_else(first, write):
    key = write("key", f"{first} u1 target\nb u2 nontarget\n")
    scores = write("scores", f"b u2 0.5\n{first} u1 1.5\n")
    assert classes(read_trials(scores, key=key)) == ([1.5], [0.5])


def test_one_column_with_decimal_commas(write):
    tar, non = write("tar", "3,51\n-0,49\n"), write("non", "2,05\n1,31\n")
    assert classes(read_classes(tar, non)) == ([-0.49, 3.51], [1.31, 2.05])
