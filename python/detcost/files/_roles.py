"""Which columns hold labels, scores and ids: each is chosen from what the one before leaves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from . import _words as words
from ._columns import Column
from ._errors import FileError, NoLabelsError
from ._labels import find_subjects, label_candidates
from ._options import ColumnName, Options


@dataclass(frozen=True)
class Roles:
    label: Column | None
    subjects: Sequence[Column]  # in place of a label column
    scores: Sequence[Column]
    ids: Sequence[Column]  # all that may help to name a trial, conditions included
    ids_are_stated: bool
    unused: Sequence[Column]  # numbers that might have been the scores


def assign_roles(
    columns: Sequence[Column], options: Options, *, needs_labels: bool, needs_scores: bool
) -> Roles:
    table = columns[0].table

    def find(names: Sequence[ColumnName]) -> list[Column]:
        return [columns[i] for i in dict.fromkeys(map(table.find, names))]

    scores = find(options.score_column) if needs_scores else []
    ids = find(options.id_column if needs_scores else options.key_id_column)
    subjects = find(options.subject_column) if needs_labels else []
    label = None
    if needs_labels and options.label_column is not None:
        label = columns[table.find(options.label_column)]
    stated = [label, *scores, *ids, *subjects]
    if twice := [column for column in scores if column is label or column in ids]:
        raise FileError(f"{table.name}: {table.title(twice[0].index)} is given two roles")
    free = [c for c in columns if c not in stated and c.kind != "empty" and not _counts_rows(c)]
    # A number names a column of the key, where there is one.
    names = [
        x for x in (*options.conditions, *options.where) if needs_labels or not str(x).isdecimal()
    ]
    conditions = table.places(names)

    if not needs_labels:
        spare = label_candidates(free, options)
        numeric = [column for column in free if column.kind != "text"]
        if not scores and len(numeric) == 1:  # a few whole numbers, and yet the scores
            spare = [column for column in spare if column not in numeric]
        label = spare[0] if len(spare) == 1 else None
        free = [column for column in free if column not in spare]
    elif label is None and not subjects:
        blank = [c for c in columns if c.kind == "empty" and c.name_words & words.LABEL_NAMES]
        label = _choose_label([*free, *blank], conditions, options)
        if label is None:
            subjects = _choose_subjects(free, columns, needs_scores)
    free = [column for column in free if column is not label]

    numbers = [c for c in free if c.kind != "text" and c.index not in conditions]
    numbers = [column for column in numbers if column not in subjects]
    unused: list[Column] = []
    if needs_scores and not scores:
        scores = _choose_scores(numbers, columns)
        unused = [
            column for column in numbers if column.kind == "fractions" and column not in scores
        ]
    if options.ignore_ids:
        return Roles(label, subjects, scores, [], False, unused)
    found = [
        c for c in free if c not in scores and (c.kind != "fractions" or c.index in conditions)
    ]
    found += [column for column in subjects if column not in found]
    return Roles(label, subjects, scores, ids or found, bool(ids), unused)


def _counts_rows(column: Column) -> bool:
    """The unnamed first column that pandas and R write."""
    is_unnamed = re.fullmatch(r"|#|Unnamed: 0|__index_level_0__", column.name) is not None
    return bool(column.table.header) and is_unnamed and column.kind == "integers"


def _choose_label(free: Sequence[Column], conditions: set[int], options: Options) -> Column | None:
    candidates = label_candidates(free, options)
    if len(candidates) > 1:
        candidates = [c for c in candidates if c.index not in conditions] or candidates
    if len(candidates) > 1:
        table = candidates[0].table
        raise FileError(
            f"{table.name}: each of {table.titles(c.index for c in candidates)} looks like the "
            "labels; choose one with --label-column"
        )
    return candidates[0] if candidates else None


def _choose_subjects(
    free: Sequence[Column], columns: Sequence[Column], has_scores: bool
) -> list[Column]:
    if pair := find_subjects([column for column in free if column.kind != "fractions"]):
        return list(pair)
    other_files = "give --key, or --tar and --non, or " * has_scores
    raise NoLabelsError(
        f"{columns[0].table.name}: no column holds both target and non-target labels; "
        f"{other_files}name the labels with --label-column and --target-label"
    )


def _choose_scores(numbers: Sequence[Column], columns: Sequence[Column]) -> list[Column]:
    table = columns[0].table
    if named := [column for column in numbers if _is_named_score(column)]:
        return named
    unread = [
        column for column in columns if column.kind in ("text", "empty") and column.looks_numeric
    ]
    if named := [column for column in unread if _is_named_score(column)]:
        return named  # reading them names the first value that is no number
    if fractions := [column for column in numbers if column.kind == "fractions"]:
        if table.header:
            return fractions
        # Without names, numbers that stand apart from the first ones are some other measure.
        start = fractions[0].index
        return [column for i, column in enumerate(fractions) if column.index == start + i]
    if unread := [column for column in unread if column.kind == "text"]:
        return unread
    numbers = [column for column in numbers if not column.name_words & words.ID_NAMES]
    if len(numbers) == 1:
        return list(numbers)
    if numbers:
        raise FileError(
            f"{table.name}: {table.titles(c.index for c in numbers)} all hold whole numbers, so "
            "ids cannot be told from scores; name the scores with --score-column"
        )
    if named := [column for column in columns if _is_named_score(column)]:
        return named
    raise FileError(
        f"{table.name}: no column holds scores. Its first row reads as "
        f"{[column.text()[0][:40] for column in columns[:6]]}; see --score-column and --separator"
    )


def _is_named_score(column: Column) -> bool:
    return bool(column.name_words & words.SCORE_NAMES) and not column.name_words & {"id", "ids"}
