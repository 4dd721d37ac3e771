"""A list of sets of integers in two flat arrays. `set_ops` and `set_index` have the larger operations."""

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


def ascending(values: Array) -> Array:
    """The distinct values in order. On many distinct integers, np.unique's hashing is ten times as slow."""
    values = np.sort(values)
    return values[np.r_[True, values[1:] != values[:-1]][: len(values)]]


def occurring(ids: Array, universe: int) -> Array:
    """`ascending` for ids below `universe`, with no sort and no copy of them."""
    occurs = np.zeros(universe, bool)
    occurs[ids] = True
    return np.flatnonzero(occurs)


def ordered(records: Array, keys: Array) -> Array:
    """The records by ascending keys, stably. Sorting packed integers is several times as quick as argsort.

    Fractions are told apart to about eight digits.
    """
    if keys.dtype.kind == "f":
        bits = np.abs(keys, dtype=np.float64).view(np.int64) >> 1
        keys = np.where(keys < 0, -bits, bits)
    packed = keys.astype(np.int64)
    packed -= packed.min(initial=0)
    places = len(records).bit_length()
    packed >>= max(0, int(packed.max(initial=0)).bit_length() + places - 63)
    packed <<= places
    packed |= np.arange(len(records), dtype=np.int32)
    packed.sort()
    packed &= (1 << places) - 1
    return records[packed].astype(np.int32, copy=False)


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

    def owners_at(self, positions: Array) -> Array:
        """The sets that some entries of `items` are in."""
        return self.offsets.searchsorted(positions.astype(self.offsets.dtype), "right") - 1

    def positions(self, indices: Array) -> Array:
        """Where the members of these sets stand in `items`."""
        starts = self.offsets[indices]
        lengths = self.offsets[indices + 1] - starts
        offsets = offsets_of(lengths)
        return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])

    def find(self, indices: Array, wanted: Array) -> Array:
        """Where `wanted[k]` stands in `items` as a member of set `indices[k]`, or -1."""
        from fih_toolbox.model.arrays.set_kernels import find_in_runs

        places, starts, ends = (
            np.empty(len(indices), np.int64),
            self.offsets[indices],
            self.offsets[indices + 1],
        )
        find_in_runs(starts, ends, self.items, wanted.astype(np.int32), places)
        return places

    def between(self, start: int, end: int) -> "Sets":
        """Sets `start` to `end`, sharing this one's items."""
        offsets = self.offsets[start : end + 1]
        return Sets(offsets - offsets[0], self.items[offsets[0] : offsets[-1]])

    def take(self, which: Array) -> "Sets":
        """The sets that a mask picks, or those at some indices."""
        from fih_toolbox.model.arrays.set_kernels import (
            copy_runs,
        )  # Late, so that holding sets does not import numba.

        starts = self.offsets[:-1][which]
        offsets = offsets_of(self.offsets[1:][which] - starts)
        items = np.empty(offsets[-1], self.items.dtype)
        copy_runs(self.items, starts, offsets, items)
        return Sets(offsets, items)

    def sums(self, values: Array) -> Array:
        """Each set's total of `values`, which has an entry for each entry of `items`."""
        assert len(values) == len(self.items)
        return self._add_up(None, values)

    def totals(self, weights: Array) -> Array:
        """Each set's total of its items' weights: `sums(weights[items])`, without that array."""
        return self._add_up(self.items, weights)

    def _add_up(self, places: Array | None, values: Array) -> Array:
        from fih_toolbox.model.arrays.set_kernels import add_runs

        totals = np.zeros(len(self), np.result_type(values, np.int64))
        add_runs(self.offsets, places, np.ascontiguousarray(values), totals)
        return totals

    def keep(self, entries: Array) -> "Sets":
        """The same sets with only the entries of `items` that a mask picks."""
        from fih_toolbox.model.arrays.set_kernels import copy_picked

        assert entries.dtype == np.bool_ and len(entries) == len(self.items)
        offsets, items = (
            np.empty_like(self.offsets),
            np.empty(np.count_nonzero(entries) + 1, self.items.dtype),
        )
        copy_picked(self.offsets, self.items, entries, offsets, items)
        return Sets(offsets, items[:-1])
