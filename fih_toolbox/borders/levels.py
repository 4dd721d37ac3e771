"""Itemsets of one size as the sorted rows of a matrix, and Apriori's step from one size to the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets

_BLOCK = 1 << 16


def as_sets(matrix: Array) -> Sets:
    offsets = np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1]
    return Sets(offsets, np.ascontiguousarray(matrix, np.int32).reshape(-1))


def sorted_pairs(sets: Sets) -> Array:
    """The sets of two items."""
    pairs = sets.take(sets.lengths == 2).items.reshape(-1, 2)
    return pairs[np.lexsort(pairs.T[::-1])]


class ItemsetLevel(NamedTuple):
    """Row `k` less its item `p` is row `subsets[k, p]` of the level below."""

    items: Array
    subsets: Array

    @staticmethod
    def of_pairs(pairs: Array) -> "ItemsetLevel":
        """The level below them is all items, in order."""
        return ItemsetLevel(np.ascontiguousarray(pairs, np.int32), pairs[:, ::-1].astype(np.int32, order="C"))

    @staticmethod
    def join(blocks: list["ItemsetLevel"]) -> "ItemsetLevel":
        return ItemsetLevel(*map(np.concatenate, zip(*blocks, strict=True)))

    @property
    def sets(self) -> Sets:
        return as_sets(self.items)

    def take(self, mask: Array) -> "ItemsetLevel":
        return ItemsetLevel(self.items.compress(mask, axis=0), self.subsets.compress(mask, axis=0))

    def candidates(self) -> Iterator["ItemsetLevel"]:
        """In order and in blocks, the itemsets one item longer whose subsets are all in this level."""
        count, size = self.items.shape
        lasts, below = self.items[:, -1].copy(), int(self.subsets.max(initial=0)) + 1
        # Rows with the same prefix stand together, and these are their bounds.
        starts = np.searchsorted(self.subsets[:, -1], np.arange(below + 1))
        room, done = _BLOCK + int(np.diff(starts).max()), 0
        while done < count:
            items, subsets = np.empty((2, room, size + 1), np.int32)
            done, found = _join(self.items, self.subsets, lasts, starts, done, items, subsets)
            yield ItemsetLevel(items[:found], subsets[:found])


def border_above_pairs(family: Sets, index: SetIndex) -> Iterator[Sets]:
    """In blocks, the members of three items or more on a downward-closed family's negative border.

    It is quickest with the rarest items numbered first. `index` is the family's.
    """
    level = ItemsetLevel.of_pairs(sorted_pairs(family))
    while len(level.items):
        inside = []
        for block in level.candidates():
            is_member = index.find(block.sets) >= 0
            inside.append(block.take(is_member))
            yield as_sets(block.items[~is_member])
        level = ItemsetLevel.join(inside)


@kernel
def _join(
    items: Array, subsets: Array, lasts: Array, starts: Array, first: int, out: Array, out_subsets: Array
) -> tuple[int, int]:
    """Join each row from `first` with its later siblings while there is room. Gives the next row and a count.

    A candidate less one item of the prefix is a child of the row less that item, so no hashing is needed.
    """
    size, found = items.shape[1], 0
    cursors = np.empty(size, np.int64)
    for row in range(first, len(items)):
        end = starts[subsets[row, size - 1] + 1]
        if found + end - row > len(out):
            return row, found
        for p in range(size - 1 if row + 1 < end else 0):
            cursors[p] = starts[subsets[row, p]]
        for sibling in range(row + 1, end):
            last, p = lasts[sibling], 0
            while p < size - 1:
                at, stop = cursors[p], starts[subsets[row, p] + 1]
                while at < stop and lasts[at] < last:
                    at += 1
                cursors[p] = at
                if at == stop or lasts[at] != last:
                    break
                out[found, p], out_subsets[found, p] = items[row, p], at
                p += 1
            if p == size - 1:
                out[found, p], out_subsets[found, p] = items[row, p], sibling
                out[found, size], out_subsets[found, size] = last, row
                found += 1
    return len(items), found
