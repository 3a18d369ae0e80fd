"""The reader as a library call, beside pandas. Ours also checks for lost and repeated trials."""

from functools import partial

from detcost.files import read_trials

from .. import pandas_scripts
from ..harness import Case, Peer
from ..score_files import file


def ours(scores, key=None):
    return read_trials(scores, key=key)[0].scores


def theirs(scores, key=None):
    frame = pandas_scripts.read_joined(scores, key) if key else pandas_scripts.read_table(scores)
    return frame["score"].to_numpy()


LAYOUTS = {
    "read Kaldi, same order": ["scores.txt", "key.txt"],
    "read Kaldi, shuffled": ["shuffled.txt", "key.txt"],
    "read CSV with ids": ["all.csv"],
    "read scores and labels": ["bare.txt"],
}


def cases(max_size):
    for n in (n for n in (1_000, 100_000, 5_000_000) if n <= max_size):
        for name, layout in LAYOUTS.items():
            paths = [file(x, n) for x in layout]
            yield Case(name, n, partial(ours, *paths), [Peer("pandas", partial(theirs, *paths))])
