"""Turn the search's traces into flat itemsets."""

import numpy as np

from fih_toolbox.mining.trace_rows import FREQUENT, NEAR_MISSES, NODES, OPEN
from fih_toolbox.model.arrays.kernel import i64, in_parallel, kernel, u32, u64
from fih_toolbox.model.arrays.lanes import copy_inserting
from fih_toolbox.model.arrays.set_ops import sort_range
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of

_WORTH_THREADS = 200_000


@kernel
def _sizes(trace: Array, longest: int, min_count: int, mode: int, by_count: Array) -> tuple[int, int, int]:
    """How many itemsets and items the trace decodes to, and its longest stem: a path less its perfect items.

    `by_count` gains the itemsets with each count that it has a place for.
    """
    perfect_upto = np.zeros(longest + 1, np.int64)
    all_sets = all_items = longest_stem = 0
    for row in range(0, len(trace), 3):
        position, count = u32(trace[row]), trace[row + 2]
        perfect = perfect_upto[position + 1] = perfect_upto[position] + (trace[row + 1] & 1)
        stem = position + 1 - perfect
        longest_stem = max(longest_stem, stem)
        wanted = (count != OPEN) & ((count < min_count) == (mode == NEAR_MISSES))
        sets = i64(wanted) << (perfect if mode == FREQUENT else 0)
        all_sets += sets
        # A perfect item is in half of a node's frequent itemsets.
        all_items += sets * stem + (sets * perfect >> (mode == FREQUENT) if mode != NEAR_MISSES else 0)
        if u32(count) < len(by_count):
            by_count[count] += sets
    return all_sets, all_items, longest_stem


@kernel
def _decode(
    trace: Array,
    longest: int,
    min_count: int,
    mode: int,
    longest_stem: int,
    ends: Array,
    items: Array,
    counts: Array,
    at: int,
) -> None:
    """Write the trace's itemsets into `items` from `at` on, with where each ends and its count."""
    perfect_items, perfect_upto = np.empty(longest, np.int32), np.zeros(longest + 1, np.int64)
    # The path's stem of each length, ascending, starts at that multiple of `longest_stem`.
    stems = np.empty((longest_stem + 1) * longest_stem, np.int32)
    done = 0
    for row in range(0, len(trace), 3):
        position, item, count = u32(trace[row]), trace[row + 1] >> 1, trace[row + 2]
        perfect = perfect_upto[position + 1] = perfect_upto[position] + (trace[row + 1] & 1)
        stem = position + 1 - perfect
        place = stem * longest_stem
        if trace[row + 1] & 1:
            perfect_items[u64(perfect - 1)] = item
        else:
            copy_inserting(stems, place - longest_stem, stem - 1, item, stems, place)
        if count == OPEN or (count < min_count) != (mode == NEAR_MISSES):
            continue
        start, first = at, done
        at = copy_inserting(stems, place, stem - 1, stems[u64(place + stem - 1)], items, at)
        if mode == NODES:
            for k in range(perfect):
                items[at + k] = perfect_items[k]
            at += perfect
            sort_range(items, start, at)
        ends[u64(done)], counts[u64(done)] = at, count
        done += 1
        for k in range(perfect if mode == FREQUENT else 0):
            # A perfect extension doubles the node's itemsets: each is copied with the item in its place.
            source = start
            for copied in range(first, done):
                end = ends[u64(copied)]
                at = copy_inserting(items, source, end - source, perfect_items[k], items, at)
                ends[u64(done)], counts[u64(done)] = at, count
                source = end
                done += 1


class Traces:
    """A finished search, which knows its size before anything is decoded."""

    def __init__(self, parts: list[Array], longest: int, min_count: int, mode: int) -> None:
        self._parts = parts
        self._settings = (longest, min_count, mode)

    def _sizes(self, by_count: Array) -> Array:
        return np.array([_sizes(part, *self._settings, by_count) for part in self._parts])

    def histogram(self, below: int) -> Array:
        """How many itemsets have each count under `below`."""
        by_count = np.zeros(below, np.int64)
        self._sizes(by_count)
        return by_count

    def decode(self) -> tuple[Sets, Array]:
        sizes = self._sizes(np.zeros(0, np.int64))
        first_set, first_item = offsets_of(sizes[:, 0]), offsets_of(sizes[:, 1])
        offsets, counts = np.empty(first_set[-1] + 1, np.int64), np.empty(first_set[-1], np.int64)
        offsets[0] = 0
        items = np.empty(first_item[-1], np.int32)

        def fill(k: int) -> None:
            ends, own_counts = offsets[first_set[k] + 1 :], counts[first_set[k] :]
            _decode(self._parts[k], *self._settings, sizes[k, 2], ends, items, own_counts, first_item[k])

        spread = in_parallel if len(items) > _WORTH_THREADS else map
        list(spread(fill, range(len(self._parts))))
        return Sets(offsets, items), counts
