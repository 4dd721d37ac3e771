"""Pairs of a row and an item, each packed in one integer, so that they join and sort quickly."""

import numpy as np

from fih_toolbox.model.arrays.sets import Array, Sets, ascending, offsets_of


def as_pairs(rows: Array, items: Array) -> Array:
    return rows.astype(np.int64) << 32 | items


def halves(pairs: Array) -> tuple[Array, Array]:
    """The rows and the items, with no copy."""
    both = pairs.view(np.int32)
    return both[1::2], both[::2]


def of_pairs(pairs: Array, count: int = 0) -> Sets:
    """Each row's items, for at least `count` rows."""
    pairs = ascending(pairs)
    return Sets(offsets_of(np.bincount(pairs >> 32, minlength=count)), pairs.astype(np.int32))
