"""Baskets that all have one length are often a table whose headings were lost."""

import numpy as np

from fih_toolbox.hiding.moves.stock import no_columns
from fih_toolbox.mining.counting import item_bitmaps
from fih_toolbox.model.arrays.sets import Array, Sets

_MOST_ITEMS, _MOST_ROWS = 2000, 100_000


def guess_columns(rows: Sets, item_counts: Array) -> Array:
    """Sort the items into columns within which no two share a row. Without such a pattern there are none."""
    columns, lengths = no_columns(len(item_counts)), rows.lengths
    if len(item_counts) > _MOST_ITEMS or not len(rows) or np.ptp(lengths):
        return columns
    bitmaps = item_bitmaps(rows.between(0, _MOST_ROWS), np.arange(len(item_counts)))
    taken = np.zeros((2 * lengths[0], bitmaps.shape[1]), np.uint64)
    for item in np.argsort(-item_counts, kind="stable").tolist():
        is_open = ~(taken & bitmaps[item]).any(axis=1)
        if not is_open.any():
            return no_columns(len(item_counts))
        columns[item] = np.argmax(is_open * (1 + np.bitwise_count(taken).sum(axis=1)))
        taken[columns[item]] |= bitmaps[item]
    return columns
