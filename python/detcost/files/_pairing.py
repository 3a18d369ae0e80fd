"""Which id columns of a score file stand for which columns of its key."""

from collections.abc import Sequence

import polars as pl

from . import _words as words
from ._columns import Column, spread
from ._errors import FileError
from ._roles import Roles

Pairs = list[tuple[int, int]]  # a column of the score file, and one of the key

_SAMPLE_ROWS = 20_000


def pair_ids(scores: Roles, key: Roles) -> Pairs:
    """Pair by name, then by the values that columns share. No pairs means pairing by row."""
    ours, theirs = list(scores.ids), list(key.ids)
    if not ours or not theirs:
        if scores.ids_are_stated or key.ids_are_stated:
            raise FileError("only one of the score file and the key has ids to join on")
        return []
    if scores.ids_are_stated and key.ids_are_stated:
        if len(ours) != len(theirs):
            raise FileError("give --id-column and --key-id-column the same number of times")
        return _in_order(ours, theirs)

    by_name = {words.plain_name(column.name): column for column in theirs if column.name}
    pairs = []
    for column in list(ours):
        if partner := by_name.pop(words.plain_name(column.name), None):
            pairs.append((column.index, partner.index))
            ours.remove(column)
            theirs.remove(partner)

    has_names = bool(pairs)
    if has_names and not scores.ids_are_stated:  # other columns may share values by chance
        ours = [
            c
            for c in ours
            if c.name_words & words.ID_NAMES or (c.kind == "text" and c.sampled_words is None)
        ]
    overlaps = (
        a.values[0] == b.values[0] or _overlap(a, b, 2000)
        for a, b in zip(ours, theirs, strict=True)
    )
    if len(ours) == len(theirs) and not has_names and all(overlaps):
        return _in_order(ours, theirs)
    matched = _match(ours, theirs, _SAMPLE_ROWS)
    if len(matched) < min(len(ours), len(theirs)):
        matched = _match(ours, theirs, None)
    # Ids that match nothing are most likely spelt another way. Joining on the others alone
    # could mispair trials, so keep them, and let the join show one from each side.
    unmatched = [column for column in ours if column.index not in dict(matched)]
    spare = [column for column in theirs if column.index not in dict(matched).values()]
    if has_names and not scores.ids_are_stated:
        unmatched, spare = _named_like_ids(unmatched), _named_like_ids(spare)
    return sorted(pairs + matched + _in_order(unmatched, spare))


def _named_like_ids(columns: Sequence[Column]) -> list[Column]:
    return [c for c in columns if c.name_words & words.ID_NAMES]


def _in_order(ours: Sequence[Column], theirs: Sequence[Column]) -> Pairs:
    return [(a.index, b.index) for a, b in zip(ours, theirs, strict=False)]


def _overlap(ours: Column, theirs: Column, n_sampled: int | None) -> float:
    """The share of our first distinct values that they hold too."""
    wanted = ours.values.head(1000).cast(pl.String).drop_nulls().unique()
    held = theirs.values
    if n_sampled and len(held) > n_sampled:
        held = pl.concat([held.head(1000), spread(held, n_sampled)])
    held = held.cast(pl.String)
    return held.filter(held.is_in(wanted.implode())).n_unique() / max(len(wanted), 1)


def _match(ours: Sequence[Column], theirs: Sequence[Column], n_sampled: int | None) -> Pairs:
    shares = {(a.index, b.index): _overlap(a, b, n_sampled) for a in ours[:8] for b in theirs[:40]}
    pairs: dict[int, int] = {}
    for (a, b), share in sorted(shares.items(), key=lambda item: -item[1]):
        if share and a not in pairs and b not in pairs.values():
            pairs[a] = b
    # Enrolment and test ids often come from one pool, and then only their order tells them apart.
    in_order = dict(zip(sorted(pairs), sorted(pairs.values()), strict=True))
    return list((in_order if all(shares[pair] for pair in in_order.items()) else pairs).items())
