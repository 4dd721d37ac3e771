"""Look sets up by hashing, and gather the equal ones."""

from dataclasses import dataclass

import numpy as np

from fih_toolbox.model.arrays.kernel import i64, inline_kernel, lean_kernel, prefetch, u64
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of

_LOOK_AHEAD = 8


@inline_kernel
def scramble(value: int) -> int:
    """SplitMix64. A set's hash is the sum of its members' values, so one member is easy to take out."""
    bits = (u64(value) + u64(1)) * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@inline_kernel
def _hash(items: Array, start: int, end: int) -> int:
    total = u64(0)
    for k in range(start, end):
        total += scramble(items[k])
    return total


@inline_kernel
def _slot(
    table: Array, offsets: Array, items: Array, key: int, query: Array, start: int, end: int, skip: int
) -> int:
    """The slot that holds `query[start:end]` less position `skip`, or the empty one where it would go.

    A slot packs the hash's high bits above the set's index, so most misses never touch the sets.
    """
    slot, tag = i64(key & u64(len(table) - 1)), i64(key >> u64(33))
    while table[slot] >= 0:
        if table[slot] >> 32 == tag:
            at = offsets[table[slot] & 0xFFFFFFFF]
            same = offsets[(table[slot] & 0xFFFFFFFF) + 1] - at == end - start - (skip < end)
            k = start
            while same and k < end:
                if k != skip:
                    same = items[at] == query[k]
                    at += 1
                k += 1
            if same:
                break
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@lean_kernel
def _insert_all(table: Array, offsets: Array, items: Array, first: Array) -> None:
    for index in range(len(offsets) - 1):
        if index + _LOOK_AHEAD < len(first):
            ahead = _hash(items, offsets[index + _LOOK_AHEAD], offsets[index + _LOOK_AHEAD + 1])
            prefetch(table, i64(ahead & u64(len(table) - 1)))
        start, end = offsets[index], offsets[index + 1]
        key = _hash(items, start, end)
        slot = _slot(table, offsets, items, key, items, start, end, end)
        if table[slot] < 0:
            table[slot] = i64(key >> u64(33)) << 32 | index
        first[index] = table[slot] & 0xFFFFFFFF


@lean_kernel
def _find_all(
    table: Array, offsets: Array, items: Array, query_offsets: Array, query: Array, subsets: bool, out: Array
) -> None:
    for index in range(len(query_offsets) - 1):
        start, end = query_offsets[index], query_offsets[index + 1]
        key = _hash(query, start, end)
        for skip in range(start, end if subsets else start):
            prefetch(table, i64((key - scramble(query[skip])) & u64(len(table) - 1)))
        for skip in range(start if subsets else end, end if subsets else end + 1):
            wanted = key - scramble(query[skip]) if subsets else key
            entry = table[_slot(table, offsets, items, wanted, query, start, end, skip)]
            out[skip if subsets else index] = entry & 0xFFFFFFFF if entry >= 0 else -1


class SetIndex:
    """Exact lookup of sets in a family."""

    def __init__(self, sets: Sets) -> None:
        self._sets = sets
        self._table = np.full(1 << (2 * len(sets)).bit_length(), -1, np.int64)
        #: For each set of the family, the index of the first one equal to it.
        self.first = np.empty(len(sets), np.int32)
        _insert_all(self._table, sets.offsets, sets.items, self.first)

    def find(self, queries: Sets) -> Array:
        """Each query's index in the family, or -1."""
        return self._search(queries, subsets=False)

    def find_subsets(self, queries: Sets) -> Array:
        """For each entry of `queries.items`, the index of its set less that item, or -1."""
        return self._search(queries, subsets=True)

    def _search(self, queries: Sets, subsets: bool) -> Array:
        out = np.empty(len(queries.items) if subsets else len(queries), np.int32)
        family = self._sets
        _find_all(self._table, family.offsets, family.items, queries.offsets, queries.items, subsets, out)
        return out


@dataclass(frozen=True, eq=False)
class Groups:
    """Equal sets gathered together, in order of first appearance."""

    of: Array  #: Each set's group.
    first: Array  #: Each group's first set.
    sizes: Array

    @property
    def members(self) -> Sets:
        return Sets(offsets_of(self.sizes), np.argsort(self.of, kind="stable").astype(np.int32))


def group_equal(sets: Sets) -> Groups:
    first = SetIndex(sets).first
    leads = first == np.arange(len(sets))
    of = (np.cumsum(leads, dtype=np.int32) - np.int32(1))[first]
    return Groups(of, np.flatnonzero(leads), tally(of, int(leads.sum())))


def distinct(sets: Sets) -> Sets:
    return sets.take(group_equal(sets).first)
