"""Itemsets of one size as the sorted rows of a matrix, and Apriori's step from one size to the next."""

from collections.abc import Iterator

import numpy as np

from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.set_ops import SetIndex
from fih_toolbox.model.sets import Array, Sets, offsets_of

_BLOCK = 1 << 16


def level_of(sets: Sets, size: int) -> Array:
    """The sets of this size."""
    level = sets.take(sets.lengths == size).items.reshape(-1, size)
    return level[np.lexsort(level.T[::-1])]


def as_sets(level: Array) -> Sets:
    offsets = np.arange(len(level) + 1, dtype=np.int64) * level.shape[1]
    return Sets(offsets, np.ascontiguousarray(level, np.int32).reshape(-1))


def candidates(level: Array) -> Iterator[Array]:
    """In order and in blocks, the itemsets one item longer whose subsets are all in `level`."""
    count, size = level.shape
    ends = np.r_[np.flatnonzero((level[1:, :-1] != level[:-1, :-1]).any(axis=1)) + 1, count]
    # Each itemset is joined with those after it that differ only in their last item.
    partners = np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(count) - 1
    before, index, first = offsets_of(partners), SetIndex(as_sets(level)), 0
    while first < count:
        last = max(first + 1, int(np.searchsorted(before, before[first] + _BLOCK, "right")) - 1)
        left = np.repeat(np.arange(first, last), partners[first:last])
        right = left + 1 + np.arange(before[first], before[last]) - before[left]
        joined = np.column_stack([level[left], level[right, -1]])
        yield joined[(index.find_subsets(as_sets(joined)).reshape(-1, size + 1) >= 0).all(axis=1)]
        first = last


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(
            f"{what} more than {limit:,} itemsets, which is the limit. "
            "Use a higher threshold or another method, or raise the limit with --max-itemsets."
        )
