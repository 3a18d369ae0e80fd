"""The file that says which trials there are and which of them are targets."""

import numpy as np

from . import _words as words
from ._columns import Column, Mask
from ._errors import FileError, counted, listed, quoted
from ._index import Rows
from ._join import Scored, refuse_conflicts
from ._labels import Truth, classify, compare_subjects
from ._options import Options, as_texts
from ._sheet import Sheet


def read_truth(sheet: Sheet, options: Options) -> Truth:
    used, roles = _select_rows(sheet, options), sheet.roles
    if roles.label:
        return classify(roles.label, options, used)
    return compare_subjects(roles.subjects, sheet.columns, used)


def _select_rows(sheet: Sheet, options: Options) -> Mask | None:
    used = None
    for name, wanted in options.where.items():
        text = sheet.columns[sheet.table.find(name)].text()
        distinct = text.unique().sort().to_list()
        spellings = []
        for value in as_texts(wanted):
            alike = (x for x in distinct if words.label_word(x) == words.label_word(value))
            if not (found := [value] if value in distinct else list(alike)):
                raise FileError(
                    f"{sheet.table.name}: no trial has {quoted(value)} in column {name}; "
                    f"it holds {listed(map(quoted, distinct))}"
                )
            spellings += found
        rows = text.is_in(spellings).to_numpy()
        used = rows if used is None else used & rows
    return used


def count_repeats(sheet: Sheet, ids: list[int], truth: Truth | None, own: Scored | None) -> int:
    """Count the rows that repeat a trial, which must then repeat its label and its scores."""
    firsts = sheet.first_rows(ids)
    if firsts is None:
        return 0
    used = truth.used if truth else None
    if used is not None:
        firsts = _first_used(firsts, used)
    for numbers in own.numbers if own else ():
        refuse_conflicts(sheet.table, ids, numbers, firsts, "scores", used)
    if truth:
        refuse_conflicts(sheet.table, ids, truth.is_target, firsts, "labels", used)
    is_repeat = firsts != np.arange(len(firsts))
    return int(np.count_nonzero(is_repeat if used is None else is_repeat & used))


def _first_used(firsts: Rows, used: Mask) -> Rows:
    rows = np.flatnonzero(used)[::-1]
    first_used = firsts.copy()
    first_used[firsts[rows]] = rows
    return first_used[firsts]


def count_contradictions(scored: Scored, truth: Truth, options: Options) -> int:
    """Trials whose label in the score file is not the key's: a sign of the wrong key."""
    if scored.roles.label is None:
        return 0
    try:
        theirs = classify(scored.roles.label, options, None)
    except FileError:  # labels that we cannot read do no harm, as the key's count
        return 0
    rows = slice(None) if scored.source is None else scored.source
    differs = theirs.is_target[rows] != truth.is_target
    if scored.source is not None:
        differs &= scored.source >= 0
    return int(np.count_nonzero(differs if truth.used is None else differs & truth.used))


def own_ids(sheet: Sheet, options: Options) -> tuple[list[int], list[str]]:
    """The columns that name the trials of a file with no key, if any do, and a note if none do."""
    columns = sheet.roles.ids
    ids = [column.index for column in columns]
    if sheet.roles.ids_are_stated:
        return ids, []
    conditions = options.condition_places(sheet.table)
    if all(column.index in conditions or _holds_classes(column) for column in columns):
        return [], []
    n_distinct = sheet.about_n_distinct(ids)
    if 2 * n_distinct + (len(ids) > 1) > sheet.n_rows:
        return ids, []
    return [], [
        f"{sheet.table.name}: took each row for a trial of its own, since "
        f"{sheet.table.titles(ids)} cannot be ids, with {counted(n_distinct, 'different value')}"
    ]


def _holds_classes(column: Column) -> bool:
    return column.kind == "text" and bool((column.sampled_words or set()) & set(words.LABELS))
