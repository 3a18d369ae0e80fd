"""Which column holds the truth, and which of its values mean a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from . import _words as words
from ._columns import Column, Mask
from ._errors import FileError, counted, listed, quoted
from ._options import Options


@dataclass(frozen=True)
class Truth:
    is_target: Mask
    used: Mask | None  # the rows that are trials, if not all
    summary: str
    words: frozenset[str] = frozenset()  # the labels in use


def _stated(labels: Sequence[str]) -> set[str]:
    return set(map(words.label_word, labels))


def _vocabulary(present: set[str]) -> dict[str, str]:
    return next((pair for pair in words.LETTER_PAIRS if present <= set(pair)), words.LABELS)


def evidence(column: Column, options: Options) -> int:
    """How many separate signs say that a column holds labels: its name, and its words."""
    if column.sampled_words is None or words.NOT_LABEL_NAME.search(column.name):
        return 0
    stated = _stated([*options.target_label, *options.nontarget_label])
    is_named = bool(column.name_words & words.LABEL_NAMES)
    if not (is_named or column.sampled_words & {*stated, *words.LABELS, *"yntf"}):
        return 0
    counts = column.word_counts
    vocabulary = _vocabulary(set(counts))
    known = {word for word in counts if word in vocabulary or word in stated}
    is_numeric = column.kind in ("fractions", "integers")
    if is_numeric:
        n_small = sum(counts[word] for word in known | {"2"})
        has_fractions = any(words.is_number(x) and not x.lstrip("-").isdecimal() for x in counts)
        if has_fractions or (4 * n_small < 3 * counts.total() and not is_named):
            return 0
        if column.name_words & words.SCORE_NAMES and not is_named:
            return 0
    sides = {vocabulary[word] in words.TARGET_CLASSES for word in known if word in vocabulary}
    is_mostly_known = 2 * sum(counts[word] for word in known) >= counts.total()
    is_telling = bool(known & set(words.TELLING_LABELS)) and (is_mostly_known or len(sides) == 2)
    has_stated = bool(stated) and stated <= set(counts)
    return is_named + is_telling + (len(sides) == 2 or has_stated) + has_stated


def label_candidates(columns: Sequence[Column], options: Options) -> list[Column]:
    """The columns with the most evidence, if any has some."""
    signs = [evidence(column, options) for column in columns]
    most = max(signs, default=0)
    return [column for column, n in zip(columns, signs, strict=True) if n == most and most]


def find_subjects(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """Two columns of identities, for files whose targets are the rows where these agree."""
    named = [column for column in columns if column.name_words & words.SUBJECT_NAMES]
    if len(named) == 2:
        return named[0], named[1]
    if not 3 <= len(columns) <= 4:
        return None
    # A bare list of pairs may hold self-pairs too. So ask for a third column, a probe, that has
    # the second identity as its owner.
    for claimed, real in combinations(columns[:-1], 2):
        same = claimed.text() == real.text()
        if same.any() and not same.all():
            owners = pl.DataFrame({"probe": columns[-1].text(), "owner": real.text()})
            if owners.n_unique() == owners["probe"].n_unique():
                return claimed, real
    return None


def compare_subjects(pair: Sequence[Column], others: Sequence[Column], used: Mask | None) -> Truth:
    table = pair[0].table
    for column in (column for column in others if "attack" in column.name_words):
        if (column.text() if used is None else column.text().filter(used)).n_unique() > 1:
            raise FileError(
                f"{table.name}: {column.name} marks some trials as attacks, a third class; "
                f"leave them out with --where {column.name}="
            )
    first, second = (column.text() for column in pair)
    _refuse_rows(((first == "") | (second == "")).to_numpy(), used, pair[0], "no subject")
    titles = " equals ".join(table.title(column.index) for column in pair)
    return Truth((first == second).to_numpy(), used, f"targets where {titles}")


def classify(
    column: Column, options: Options, used: Mask | None, seen: frozenset[str] = frozenset()
) -> Truth:
    """Read labels. Every value, with those `seen` in earlier shards, must get a class."""
    table, title = column.table, column.table.title(column.index)
    if column.value_counts is None:
        raise FileError(f"{table.name}: {title} has too many different values to be the labels")
    present = set(column.word_counts)
    if ignored := _stated(options.ignore_label) & present:
        used = ~column.holds(ignored) if used is None else used & ~column.holds(ignored)
    if used is not None:
        present = set(Column(table, column.index, column.values.filter(used)).word_counts)
    present |= seen

    targets, nontargets = _stated(options.target_label), _stated(options.nontarget_label)
    if both := targets & nontargets:
        raise ValueError(f"{quoted(min(both))} is given as a target and as a non-target label")
    rest = present - targets - nontargets
    vocabulary = _vocabulary(present)
    classes = {word: vocabulary[word] for word in rest if word in vocabulary}
    if bool(targets) != bool(nontargets) and len(rest) == 1 and rest != {""}:
        (nontargets if targets else targets).update(rest)
    else:
        for side, is_target in ((targets, True), (nontargets, False)):
            mine = {w: c for w, c in classes.items() if (c in words.TARGET_CLASSES) == is_target}
            if not side and len(set(mine.values())) == 1:
                side.update(mine)

    if unknown := present - targets - nontargets:
        found = listed(quoted(word) for word in sorted(present))
        advice = (
            f"; {title} holds {found}: say which count with --target-label and "
            "--nontarget-label, and which do not with --ignore-label"
        )
        problem = "an unknown label"
        if unknown <= words.MISSING:
            problem = "no label"
        elif unknown <= set(classes):
            problem = (
                "one of " + " and ".join(map(quoted, sorted(unknown))) + ", which are not one class"
            )
        _refuse_rows(column.holds(unknown), used, column, problem, advice)
    sides = " against ".join("+".join(sorted(x & present)) or "none" for x in (targets, nontargets))
    return Truth(column.holds(targets), used, f"labels in {title} ({sides})", frozenset(present))


def _refuse_rows(
    bad: Mask, used: Mask | None, column: Column, problem: str, advice: str = ""
) -> None:
    rows = np.flatnonzero(bad if used is None else bad & used)
    if len(rows):
        place, fields = column.table.fetch(int(rows[0]))
        raise FileError(
            f"{column.table.name}: {counted(len(rows), 'trial')} with {problem}, "
            f"first on {place}: {quoted(fields[column.index])}{advice}"
        )
