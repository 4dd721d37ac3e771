"""Say which of the items that left a row is which of those that came to one."""

import numpy as np

from fih_toolbox.model.arrays.sets import Array, ranks_within
from fih_toolbox.model.edits import Deletions, Moves


def pair_up(gone: Deletions, come: Deletions, venues: Array, columns: Array) -> Moves:
    """First the two ends of each exchange, then rows of one venue, and then the rest in their order."""
    targets, is_free = np.full(len(gone), -1, np.int64), np.ones(len(come), np.bool_)
    exchanged = _counterparts(gone, come, columns) + 1, _counterparts(come, gone, columns) + 1
    at_home = venues[gone.rows], venues[come.rows]
    anywhere = np.zeros(len(gone), np.int64), np.zeros(len(come), np.int64)
    ways = [exchanged] if (columns >= 0).any() else [at_home]
    for gone_kinds, come_kinds in (*ways, anywhere):
        left, right = np.flatnonzero(targets < 0), np.flatnonzero(is_free)
        ours, theirs = _matches(
            gone_kinds[left] << 32 | gone.items[left], come_kinds[right] << 32 | come.items[right]
        )
        targets[left[ours]], is_free[right[theirs]] = come.rows[right[theirs]], False
    is_moved = targets >= 0
    return Moves(gone.rows[is_moved], gone.items[is_moved], targets[is_moved])


def _counterparts(these: Deletions, those: Deletions, columns: Array) -> Array:
    """For each of these, the item of those in the same row and column, or -1."""
    found = np.full(len(these), -1, np.int64)
    ours, theirs = _matches(*(one.rows << 32 | (columns[one.items] + 1) for one in (these, those)))
    found[ours] = those.items[theirs]
    return found


def _matches(first: Array, second: Array) -> tuple[Array, Array]:
    """Places in each, such that the n-th of a value in the one stands beside its n-th in the other."""
    ours, theirs = np.argsort(first, kind="stable"), np.argsort(second, kind="stable")
    ranks = ranks_within(np.unique(first, return_counts=True)[1])
    places = second[theirs].searchsorted(first[ours]) + ranks
    is_matched = places < second[theirs].searchsorted(first[ours], "right")
    return ours[is_matched], theirs[places[is_matched]]
