"""Turn the search's traces into flat itemsets."""

import numpy as np

from fih_toolbox.mining.trace_rows import FREQUENT, NEAR_MISSES, NODES, OPEN
from fih_toolbox.model.kernel import in_parallel, kernel, u64
from fih_toolbox.model.set_ops import sort_range
from fih_toolbox.model.sets import Array, Sets, offsets_of

_WORTH_THREADS = 200_000


@kernel
def _sizes(trace: Array, longest: int, min_count: int, mode: int, sets: Array, lengths: Array) -> None:
    """For each row of the trace that ends a wanted node, how many itemsets and items it decodes to."""
    perfect_upto = np.zeros(longest + 1, np.int64)
    for row in range(len(trace) // 3):
        position, count = trace[3 * row], trace[3 * row + 2]
        perfect = perfect_upto[position] + (trace[3 * row + 1] & 1)
        perfect_upto[position + 1] = perfect
        if count == OPEN or (count < min_count) != (mode == NEAR_MISSES):
            sets[row], lengths[row] = 0, 0
        elif mode == FREQUENT:
            sets[row], lengths[row] = 1 << perfect, ((2 * position + 2 - perfect) << perfect) // 2
        else:
            sets[row], lengths[row] = 1, position + 1 - (0 if mode == NODES else perfect)


@kernel
def _decode(
    trace: Array, longest: int, min_count: int, mode: int, ends: Array, items: Array, counts: Array, at: int
) -> None:
    """Write the trace's itemsets into `items` from `at` on, with where each ends and its count."""
    path, done = np.empty(longest, np.int32), 0
    for row in range(0, len(trace), 3):
        length, count = trace[row] + 1, trace[row + 2]
        path[length - 1] = trace[row + 1]
        if count == OPEN or (count < min_count) != (mode == NEAR_MISSES):
            continue
        start, first = at, done
        for k in range(length):
            if mode == NODES or not path[k] & 1:
                items[at] = path[k] >> 1
                at += 1
        sort_range(items, start, at)
        ends[done], counts[done] = at, count
        done += 1
        for k in range(length if mode == FREQUENT else 0):
            if not path[k] & 1:
                continue
            # A perfect extension doubles the node's itemsets: each is copied with the item in its place.
            extra, source = path[k] >> 1, start
            for copied in range(first, done):
                carried = extra
                for member in range(source, ends[copied]):
                    item = items[u64(member)]
                    items[u64(at)], carried = min(item, carried), max(item, carried)
                    at += 1
                items[at] = carried
                at += 1
                source = ends[copied]
                ends[done], counts[done] = at, count
                done += 1


class Traces:
    """A finished search, which knows its size before anything is decoded."""

    def __init__(self, parts: list[Array], longest: int, min_count: int, mode: int) -> None:
        self._parts = parts
        self._settings = (longest, min_count, mode)

    def _sizes(self, part: Array) -> tuple[Array, Array]:
        sets, lengths = np.empty((2, len(part) // 3), np.int64)
        _sizes(part, *self._settings, sets, lengths)
        return sets, lengths

    def histogram(self, below: int) -> Array:
        """How many itemsets have each count under `below`."""
        total = np.zeros(below, np.int64)
        for part in self._parts:
            counts = part[2::3]
            wanted = (counts != OPEN) & (counts < below)
            np.add.at(total, counts[wanted], self._sizes(part)[0][wanted])
        return total

    def decode(self) -> tuple[Sets, Array]:
        sizes = np.array([[column.sum() for column in self._sizes(part)] for part in self._parts], np.int64)
        first_set, first_item = offsets_of(sizes[:, 0]), offsets_of(sizes[:, 1])
        offsets, counts = np.zeros(first_set[-1] + 1, np.int64), np.empty(first_set[-1], np.int64)
        items = np.empty(first_item[-1], np.int32)

        def fill(k: int) -> None:
            ends = offsets[first_set[k] + 1 :]
            _decode(self._parts[k], *self._settings, ends, items, counts[first_set[k] :], first_item[k])

        spread = in_parallel if len(items) > _WORTH_THREADS else map
        list(spread(fill, range(len(self._parts))))
        return Sets(offsets, items), counts
