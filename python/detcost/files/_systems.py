"""Turn joined files into trials: refuse or drop what is missing, and say what was done."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import polars as pl

from .._base.arrays import Floats
from ._columns import Column, Mask
from ._errors import FileError, counted
from ._join import Scored, describe_row
from ._key import count_contradictions, count_repeats, own_ids
from ._labels import Truth
from ._options import Options
from ._sheet import Sheet
from ._trials import Trials


@dataclass(frozen=True)
class System:
    file: str
    title: str  # of its column, or "" for a file's only one
    trials: Trials


def collect(
    sheet: Sheet, truth: Truth, files: Sequence[Scored], options: Options, paired: bool
) -> list[System]:
    aligned = [scored.aligned() for scored in files]
    gaps = [
        [
            find_gaps(sheet, scored, i, scores, truth.used, options)
            for i, scores in enumerate(columns)
        ]
        for scored, columns in zip(files, aligned, strict=True)
    ]
    if paired and (some := [gap for file_gaps in gaps for gap in file_gaps if gap is not None]):
        gaps = [[np.logical_or.reduce(some)] * len(file_gaps) for file_gaps in gaps]

    systems = []
    for scored, columns, file_gaps in zip(files, aligned, gaps, strict=True):
        n_repeated, notes = account(sheet, truth, scored, options)
        conditions = {str(x): _read_condition(x, sheet, scored) for x in options.conditions}
        for column, scores, gap in zip(scored.roles.scores, columns, file_gaps, strict=True):
            title = scored.title(column)
            trials = Trials(
                "",
                scores.astype(np.float64) * math.log(10) if options.log10 else scores,
                truth.is_target,
                conditions,
                column.name or None,
                n_unkeyed=scored.n_unkeyed,
                n_repeated=n_repeated,
                notes=tuple(notes),
            )
            trials = _drop(trials, truth.used, gap, f"{scored.table.name} {title}".strip())
            systems.append(System(scored.table.name, title, trials))
    return systems


def find_gaps(
    sheet: Sheet, scored: Scored, column: int, scores: Floats, used: Mask | None, options: Options
) -> Mask | None:
    """The trials with no score, if there are any and they may be dropped."""
    gaps = np.isnan(scores) if used is None else np.isnan(scores) & used
    if not gaps.any():
        return None
    if options.drop_missing:
        return gaps
    rows, advice = np.flatnonzero(gaps), "--drop-missing leaves such trials out"
    ours = rows if scored.source is None else scored.source[rows]
    if len(absent := rows[ours < 0]):
        n_trials = sheet.n_rows if used is None else np.count_nonzero(used)
        raise FileError(
            f"{scored.table.name}: {n_trials - len(absent):,} of {n_trials:,} trials have a score. "
            f"It lacks {counted(len(absent), 'trial')} of {sheet.table.name}, first that on "
            f"{describe_row(sheet.table, absent[0], [b for _, b in scored.pairs])}; {advice}"
        )
    title = scored.table.title(scored.roles.scores[column].index)
    raise FileError(
        f"{scored.table.name}: {counted(len(rows), 'trial')} with a NaN or missing score in "
        f"{title}, first on {scored.table.fetch(int(ours.min()))[0]}; {advice}"
    )


def account(
    sheet: Sheet, truth: Truth | None, scored: Scored, options: Options
) -> tuple[int, list[str]]:
    """Check for repeated trials. Returns their number, and notes on all that was chosen."""
    table, is_own = scored.table, scored.table is sheet.table
    ids, notes = own_ids(sheet, options) if is_own else ([b for _, b in scored.pairs], [])
    n_repeated = count_repeats(sheet, ids, truth, scored if is_own else None)

    chosen = [f"scores in {table.titles(column.index for column in scored.roles.scores)}"]
    if scored.roles.unused:
        chosen[0] += f" (not {table.titles(column.index for column in scored.roles.unused)})"
    if is_own:
        chosen += [truth.summary] if truth else []
    else:
        notes += (
            [f"{sheet.table.name}: {truth.summary}"] if truth and not sheet.roles.scores else []
        )
        ours = table.titles(a for a, _ in scored.pairs)
        chosen.append(f"joined on {ours}" if ids else "paired by row")
    notes += [f"{table.name}: {'; '.join(chosen)}", *sheet.table.notes()]
    notes += [] if is_own else table.notes()
    if truth and truth.used is not None:
        notes.append(f"{sheet.table.name}: used {truth.used.sum():,} of {sheet.n_rows:,} trials")
    if n_repeated:
        notes.append(
            f"{sheet.table.name}: {counted(n_repeated, 'repeated trial')}, scored each time"
        )
    if scored.n_repeated:
        notes.append(
            f"{table.name}: {counted(scored.n_repeated, 'repeated trial')}, with equal scores"
        )
    if truth and not is_own and (n_others := count_contradictions(scored, truth, options)):
        others = counted(n_others, "trial")
        if sheet.roles.scores:  # neither is a key, so neither can overrule the other
            raise FileError(f"{table.name} and {sheet.table.name} differ in the labels of {others}")
        notes.append(f"{table.name}: its labels differ from the key's for {others}; used the key's")
    if scored.n_unkeyed:
        notes.append(
            f"{table.name}: left out {counted(scored.n_unkeyed, 'score')} not in {sheet.table.name}"
        )
    return max(n_repeated, scored.n_repeated), notes


def _read_condition(name: str | int, sheet: Sheet, scored: Scored) -> pl.Series:
    ours = scored.table.lookup(name)
    if sheet.table.lookup(name) is not None or ours is None:
        return sheet.columns[sheet.table.find(name)].text()
    if ours in dict(scored.pairs):
        return sheet.columns[dict(scored.pairs)[ours]].text()
    column: Column = scored.columns[ours]
    return column.text() if scored.source is None else column.text().gather(scored.source)


def _drop(trials: Trials, used: Mask | None, gaps: Mask | None, name: str) -> Trials:
    if gaps is not None:
        used = ~gaps if used is None else used & ~gaps
        n_dropped, n_targets = int(gaps.sum()), int((gaps & trials.labels).sum())
        share = counted(n_targets, "target")
        note = f"{name}: dropped {counted(n_dropped, 'trial')} with no score, {share} among them"
        trials = replace(trials, n_dropped=n_dropped, notes=(*trials.notes, note))
    if used is None:
        return trials
    conditions = {name: values.filter(used) for name, values in trials.conditions.items()}
    return replace(
        trials, scores=trials.scores[used], labels=trials.labels[used], conditions=conditions
    )


def system_names(systems: Sequence[tuple[str, str]]) -> list[str]:
    """Name each by as little of its file's path, and its column, as tells it from the others."""
    files = {file: PurePath(file).parts for file, _ in systems}
    depth = 1
    while len({parts[-depth:] for parts in files.values()}) < len(set(files.values())):
        depth += 1
    names, seen = [], Counter[str]()
    for file, title in systems:
        path = PurePath(*files[file][-depth:]).as_posix()
        name = title if title and len(files) == 1 else f"{path} {title}".strip()
        seen[name] += 1
        names.append(name + f" ({seen[name]})" * (seen[name] > 1))
    return names


def name_systems(systems: Sequence[System]) -> list[Trials]:
    names = system_names([(system.file, system.title) for system in systems])
    return [replace(x.trials, system=name) for x, name in zip(systems, names, strict=True)]
