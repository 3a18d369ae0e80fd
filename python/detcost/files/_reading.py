"""From files to trials."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ._errors import FileError
from ._in_step import read_in_step
from ._join import Scored, join, open_scores
from ._key import own_ids, read_truth
from ._labels import Truth
from ._options import Options
from ._sheet import Sheet, open_sheet
from ._source import FilePath
from ._systems import System, collect, name_systems
from ._table import Table
from ._trials import Trials


def read_trials(
    *score_files: FilePath, key: FilePath | None = None, paired: bool = False, **options: Any
) -> list[Trials]:
    """Read score files, with labels from a key or from their own columns.

    A file may be text (plain, gzip, bzip2 or xz), ``.npy`` or Parquet; ``"-"`` is standard input.
    Columns are given by name, or by number from 1. Each keyword is also an option of the
    ``detcost`` command, and error messages use that spelling: ``--label-column``.

    Parameters
    ----------
    *score_files : path
    key : path, optional
        The trials and their labels. Scores are joined to it on their ids, or paired by row if
        one of the files has no ids.
    paired : bool
        Give every system the same trials in the same order, as fusion and paired comparisons
        need. Without `key`, the first file then serves as the key of the others.
    score_column, id_column, key_id_column : column or sequence of columns, optional
    label_column : column, optional
    subject_column : two columns, optional
        In place of labels: a trial is a target where these are equal.
    target_label, nontarget_label, ignore_label : str or sequence of str, optional
    conditions : column or sequence of columns, optional
        Columns to keep in `Trials.conditions`, from the key or else from the score file.
    where : mapping of column to str or sequence of str, optional
        Use only the trials of the key that have these values.
    ignore_ids : bool
        Take each row for a trial of its own, and pair files by row.
    drop_missing : bool
        Leave out, and count, the trials whose score is absent or NaN.
    log10 : bool
        The scores are log10 likelihood ratios; convert them to natural logs.
    separator, decimal : str, optional
    header : bool, optional
    progress : callable, optional
        Called with a file's name and the share of it that has been read.

    Returns
    -------
    list of Trials
        One for each score column of each file.

    Raises
    ------
    FileError
        If a file is ambiguous or damaged, or if a trial would be lost or mispaired.

    Examples
    --------
    >>> from detcost.files import read_trials
    >>> (trials,) = read_trials("examples/plda.txt", key="examples/key.txt")
    >>> len(trials.scores), int(trials.labels.sum())
    (6000, 1000)
    """
    settings = Options(**options)
    if not score_files:
        raise ValueError("give at least one score file")
    refuse_second_stdin([*score_files, key])
    groups = [score_files] if key is not None or paired else [[path] for path in score_files]
    systems = []
    for paths in groups:
        systems += _read_group(paths, key, settings, paired)
    return name_systems(systems)


def read_classes(
    tar_files: FilePath | Sequence[FilePath],
    non_files: FilePath | Sequence[FilePath],
    *,
    paired: bool = False,
    **options: Any,
) -> list[Trials]:
    """Read target and non-target scores from files of their own.

    Parameters
    ----------
    tar_files, non_files : path or sequence of paths
        One of each for every system.
    paired : bool
        Give every system the same trials in the same order. Later files are then joined to the
        first of their class.
    **options
        Those of `read_trials` that do not concern labels or a key.

    Returns
    -------
    list of Trials
        One for each score column of each pair of files, with the targets first.
    """
    settings = Options(**options)
    tars, nons = as_paths(tar_files), as_paths(non_files)
    if len(tars) != len(nons) or not tars:
        raise ValueError("give --tar and --non once each for every system")
    if settings.where:
        raise ValueError("--where needs a key, or labels in the score file")
    refuse_second_stdin([*tars, *nons])
    systems = []
    for part in [slice(None)] if paired else [slice(i, i + 1) for i in range(len(tars))]:
        tar = _read_class(tars[part], True, settings, paired)
        non = _read_class(nons[part], False, settings, paired)
        titles = [[x.title.casefold() for x in side] for side in (tar, non)]
        if sorted(titles[0]) != sorted(titles[1]):
            raise FileError(
                f"{tar[0].file} and {non[0].file} have different score columns; "
                "choose with --score-column"
            )
        for system in tar:
            partner = next(x for x in non if x.title.casefold() == system.title.casefold())
            non = [x for x in non if x is not partner]
            systems.append(replace(system, trials=_concatenate(system.trials, partner.trials)))
    return name_systems(systems)


def as_paths(paths: FilePath | Sequence[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def refuse_second_stdin(paths: Sequence[FilePath | None]) -> None:
    if paths.count("-") > 1:
        raise ValueError("only one file can be - (standard input)")


def _read_group(
    paths: Sequence[FilePath], key: FilePath | None, options: Options, paired: bool
) -> list[System]:
    """Read files that share one list of trials: the key, or else the first of them."""
    needs = {"needs_labels": True, "needs_scores": key is None}
    first, *others = paths if key is None else [key, *paths]
    table = open_sheet(first, options, **needs)
    tables = [open_scores(path, table, options) for path in others]
    shortcut = None if key is None and tables else read_in_step(table, tables, options)
    sheet, files = shortcut or (Sheet.read(table, options, **needs), [])
    truth = read_truth(sheet, options)
    files = files or _join_all(sheet, tables, options)
    systems = collect(sheet, truth, files, options, paired)
    for system in systems:
        if not 0 < (n_tar := np.count_nonzero(system.trials.labels)) < len(system.trials.labels):
            absent = "non-target" if n_tar else "target"
            raise FileError(f"{system.file} has no {absent} trials to score, with {truth.summary}")
    return systems


def _read_class(
    paths: Sequence[FilePath], is_target: bool, options: Options, paired: bool
) -> list[System]:
    sheet, files = read_together(paths, options)
    truth = Truth(np.full(sheet.n_rows, is_target), None, "targets" if is_target else "non-targets")
    return collect(sheet, truth, files, options, paired)


def read_together(paths: Sequence[FilePath], options: Options) -> tuple[Sheet, list[Scored]]:
    """Read score files that need no labels, joining the others to the first."""
    needs = {"needs_labels": False, "needs_scores": True}
    table = open_sheet(paths[0], options, **needs)
    tables = [open_scores(path, table, options) for path in paths[1:]]
    sheet = Sheet.read(table, options, **needs)
    return sheet, _join_all(sheet, tables, options)


def _join_all(sheet: Sheet, tables: Sequence[Table], options: Options) -> list[Scored]:
    """The sheet's own scores, if it has any, and those of the other files."""
    if not sheet.roles.scores:
        return [join(table, sheet, options) for table in tables]
    if tables and not own_ids(sheet, options)[0]:  # conditions are nothing to join on
        sheet.roles = replace(sheet.roles, ids=[])
    own = Scored(sheet.table, sheet.columns, sheet.roles)
    return [own, *(join(table, sheet, options) for table in tables)]


def _concatenate(tar: Trials, non: Trials) -> Trials:
    return replace(
        tar,
        scores=np.concatenate([tar.scores, non.scores]),
        labels=np.concatenate([tar.labels, non.labels]),
        conditions={x: pl.concat([tar.conditions[x], non.conditions[x]]) for x in tar.conditions},
        n_dropped=tar.n_dropped + non.n_dropped,
        n_repeated=tar.n_repeated + non.n_repeated,
        notes=tar.notes + non.notes,
    )
