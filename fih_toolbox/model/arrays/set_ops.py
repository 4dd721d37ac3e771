"""Compiled operations on `Sets`: renumbering, counting and transposing."""

import numpy as np

from fih_toolbox.model.arrays.kernel import CORES, i64, in_parallel, kernel, trailing_zeros, u32, u64
from fih_toolbox.model.arrays.lanes import sort_16, sort_64
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of

_INSERTION_SORT_LIMIT = 48
_WORTH_THREADS = 500_000
#: How far a row is written before where it is read. A vector read just after a write would wait for it.
_GAP = 128


@kernel
def sort_range(values: Array, start: int, end: int) -> None:
    """Sort `values[start:end]`. Shell sort: quick on short runs, and far quicker to compile than np.sort."""
    gap = 1
    while end - start > _INSERTION_SORT_LIMIT and gap * 3 < end - start:
        gap = gap * 3 + 1
    while gap:
        for k in range(start + gap, end):
            value, at = values[k], k
            while at - gap >= start and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value
        gap //= 3


@kernel
def _renumber(offsets: Array, items: Array, new_ids: Array, words: int, lengths: Array, out: Array) -> int:
    """Each row is sorted in the way that is quickest for its length. The new ids fit in `words` of bits."""
    marks = np.zeros(words + 1, np.uint64)  # The first word takes the dropped items.
    for k in range(offsets[-1] - offsets[0]):
        out[u64(_GAP + k)] = new_ids[u32(items[u64(offsets[0] + k)])]
    size = 0
    for index in range(len(lengths)):
        first, count, start = _GAP + offsets[index] - offsets[0], offsets[index + 1] - offsets[index], size
        if count > 64 and count >= words // 16:
            for k in range(first, first + count):
                mark = u64(out[u64(k)] + 64)
                marks[mark >> u64(6)] |= u64(1) << (mark & u64(63))
            for word in range(words):
                bits, marks[word + 1] = marks[word + 1], 0
                while bits:
                    out[u64(size)] = 64 * word + i64(trailing_zeros(bits))
                    size, bits = size + 1, bits & bits - u64(1)
        else:
            if count <= 16:
                size += sort_16(out, first, count, start)
            elif count <= 64:
                size += sort_64(out, first, count, start)
            else:
                for k in range(count):
                    out[start + k] = out[first + k]
                sort_range(out, start, start + count)
            if count > 64 or (size < start + count and out[u64(size)] >= 0):  # There may be repeats.
                previous = -1
                for k in range(size, start + count):
                    out[size] = value = out[k]
                    size += value > previous
                    previous = value
        lengths[index] = size - start
    return size


def renumber(offsets: Array, items: Array, new_ids: Array) -> Sets:
    """Make proper sets from raw runs: map items through `new_ids`, and drop repeats and each -1."""
    offsets, items = np.require(offsets, np.int64, ["C", "W"]), np.require(items, np.int32, ["C", "W"])
    new_ids = np.require(new_ids, np.int32, ["C", "W"])
    ends, out = np.zeros(len(offsets), np.int64), np.empty(len(items) + _GAP * CORES, np.int32)
    cuts = np.linspace(0, len(offsets) - 1, 1 + (CORES if len(items) > _WORTH_THREADS else 1)).astype(int)
    words = int(new_ids.max(initial=0)) // 64 + 1

    def clean(part: int) -> Array:
        first, last = cuts[part : part + 2]
        place = out[offsets[first] + _GAP * part :]
        return place[
            : _renumber(offsets[first : last + 1], items, new_ids, words, ends[first + 1 : last + 1], place)
        ]

    size = 0
    for part in in_parallel(clean, range(len(cuts) - 1)):
        out[size : size + len(part)] = part  # Close the gap that the dropped items left.
        size += len(part)
    return Sets(np.cumsum(ends, out=ends), out[:size])


@kernel
def _tally(items: Array, counts: Array) -> None:
    for item in items:
        counts[item] += 1


def tally(items: Array, universe: int) -> Array:
    """How often each id occurs. Unlike np.bincount, it makes no int64 copy of its input."""
    counts = np.zeros(universe, np.int64)
    _tally(items, counts)
    return counts


@kernel
def _scatter(offsets: Array, items: Array, cursors: Array, out: Array) -> None:
    """Append each set's index to the list of each of its members; list `i` continues at `cursors[i]`.

    An id whose cursor is negative has no list.
    """
    for row in range(len(offsets) - 1):
        for k in range(offsets[row], offsets[row + 1]):
            item = u32(items[u64(k)])
            if cursors[item] >= 0:
                out[u64(cursors[item])] = row
                cursors[item] += 1


def transpose(sets: Sets, universe: int, wanted: Array | None = None) -> Sets:
    """For each id below `universe`, the sets that hold it. Those outside the mask `wanted` get none."""
    counts = tally(sets.items, universe)
    offsets = offsets_of(counts if wanted is None else counts * wanted)
    del counts
    cursors = offsets[:-1].copy() if wanted is None else np.where(wanted, offsets[:-1], -1)
    out = np.empty(offsets[-1], np.int32)
    _scatter(sets.offsets, sets.items, cursors, out)
    return Sets(offsets, out)
