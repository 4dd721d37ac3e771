"""A list of sets of integers in two flat arrays. NumPy only; `set_ops` has what needs kernels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets_of(lengths: Array) -> Array:
    """Where each run starts when runs of these lengths are laid end to end, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranks_within(sizes: Array) -> Array:
    """0, 1, 2, ... within each of consecutive runs of these sizes."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], sizes)


@dataclass(frozen=True, eq=False)
class Sets:
    """Set `k` is `items[offsets[k]:offsets[k + 1]]`, ascending and without repeats.

    `offsets` is int64 and `items` int32, both contiguous and writable, so that each kernel compiles once.
    """

    offsets: Array
    items: Array

    @staticmethod
    def of(sets: Iterable[Iterable[int]]) -> "Sets":
        members = [sorted(set(one)) for one in sets]
        lengths = np.array([len(one) for one in members], np.int64)
        return Sets(offsets_of(lengths), np.fromiter(chain.from_iterable(members), np.int32))

    @staticmethod
    def singletons(ids: Array) -> "Sets":
        return Sets(np.arange(len(ids) + 1, dtype=np.int64), ids.astype(np.int32))

    @staticmethod
    def join(*parts: "Sets") -> "Sets":
        lengths = np.concatenate([part.lengths for part in parts])
        return Sets(offsets_of(lengths), np.concatenate([part.items for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int | np.integer[Any]) -> Array:
        return self.items[self.offsets[index] : self.offsets[index + 1]]

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        items = self.items.tolist()
        return (tuple(items[start:end]) for start, end in pairwise(self.offsets.tolist()))

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Array:
        """For each entry of `items`, the set that it is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def positions(self, indices: Array) -> Array:
        """Where the members of these sets stand in `items`."""
        starts = self.offsets[indices]
        lengths = self.offsets[indices + 1] - starts
        offsets = offsets_of(lengths)
        return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])

    def between(self, start: int, end: int) -> "Sets":
        """Sets `start` to `end`, sharing this one's items."""
        offsets = self.offsets[start : end + 1]
        return Sets(offsets - offsets[0], self.items[offsets[0] : offsets[-1]])

    def take(self, which: Array) -> "Sets":
        """The sets that a mask picks, or those at some indices."""
        if which.dtype == np.bool_:
            lengths = self.lengths
            return Sets(offsets_of(lengths[which]), self.items[np.repeat(which, lengths)])
        lengths = self.offsets[which + 1] - self.offsets[which]
        return Sets(offsets_of(lengths), self.items[self.positions(which)])

    def sums(self, values: Array) -> Array:
        """Each set's total of `values`, which has an entry for each entry of `items`."""
        totals = np.zeros(len(self), np.result_type(values, np.int64))
        filled = self.offsets[1:] > self.offsets[:-1]
        totals[filled] = np.add.reduceat(values, self.offsets[:-1][filled], dtype=totals.dtype)
        return totals

    def keep(self, entries: Array) -> "Sets":
        """The same sets with only the entries of `items` that a mask picks."""
        kept = np.flatnonzero(entries)
        return Sets(np.searchsorted(kept, self.offsets).astype(np.int64, copy=False), self.items[kept])
