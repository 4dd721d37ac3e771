"""Count, or list, the rows that hold each of many itemsets."""

import numpy as np

from fih_toolbox.model.arrays.kernel import i64, in_parallel, kernel, popcount, trailing_zeros, u32, u64
from fih_toolbox.model.arrays.set_ops import tally, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of

# An item in at least one row of this many gets a bitmap, so memory stays in proportion to the data.
_DENSE = 256
_SPARSE_IDS = 4
_BLOCK_WORK = 1 << 22


@kernel
def _fill_bitmaps(offsets: Array, items: Array, slots: Array, bitmaps: Array) -> None:
    for row in range(len(offsets) - 1):
        word, bit = u64(row >> 6), u64(1) << u64(row & 63)
        for k in range(u64(offsets[row]), u64(offsets[row + 1])):
            bitmaps[u64(slots[u32(items[k])]), word] |= bit


def item_bitmaps(rows: Sets, slots: Array, words: int = 0) -> Array:
    """Bitmap `slots[i]` has a bit for each row that holds item i. Items with the slot -1 get none.

    Each is padded to `words`.
    """
    count = int(slots.max(initial=-1)) + 1
    bitmaps = np.zeros((count + 1, max(words, (len(rows) + 63) // 64)), np.uint64)
    if count:  # A spare bitmap takes the other items, which is quicker than testing each.
        _fill_bitmaps(rows.offsets, rows.items, np.where(slots < 0, count, slots).astype(np.int64), bitmaps)
    return bitmaps[:count]


@kernel
def _match(
    list_offsets: Array,
    lists: Array,
    slots: Array,
    bitmaps: Array,
    offsets: Array,
    items: Array,
    counts: Array,
    out: Array,
    union: Array,
) -> None:
    """Count each itemset's rows. If `out` has room, list them there, and if `union` has, set their bits."""
    words, listing, at = bitmaps.shape[1], len(out) > 0, 0
    cover = np.empty(words, np.uint64)
    for index in range(len(offsets) - 1):
        start, end, rarest, fewest, count = offsets[index], offsets[index + 1], -1, 1 << 62, 0
        for k in range(start, end):
            size = list_offsets[items[k] + 1] - list_offsets[items[k]]
            if slots[items[k]] < 0 and size < fewest:
                rarest, fewest = items[k], size
        if rarest < 0:
            slot = slots[items[start]]
            for word in range(words):
                cover[word] = bitmaps[slot, word]
            for k in range(start + 1, end):
                slot = slots[items[k]]
                for word in range(words):
                    cover[word] &= bitmaps[slot, word]
            for word in range(words):
                count += popcount(cover[word])
            for word in range(len(union)):
                union[word] |= cover[word]
            for word in range(words if listing else 0):
                bits = cover[word]
                while bits:
                    out[at] = 64 * word + i64(trailing_zeros(bits))
                    at += 1
                    bits &= bits - u64(1)
        else:
            for entry in range(list_offsets[rarest], list_offsets[rarest + 1]):
                row, held = lists[entry], True
                for k in range(start, end):
                    item = items[k]
                    if slots[item] >= 0:
                        held = bitmaps[slots[item], row >> 6] >> u64(row & 63) & u64(1) != 0
                    elif item != rarest:
                        low, high = list_offsets[item], list_offsets[item + 1]
                        while high - low > 1:
                            middle = (low + high) // 2
                            low, high = (middle, high) if lists[middle] <= row else (low, middle)
                        held = lists[low] == row
                    if not held:
                        break
                count += held
                if held and len(union):
                    union[row >> 6] |= u64(1) << u64(row & 63)
                if held and listing:
                    out[at] = row
                    at += 1
        counts[index] = count


class RowIndex:
    """Rows indexed by item: bitmaps for the common items, and lists for the rare ones."""

    def __init__(self, rows: Sets, wanted: Array) -> None:
        """Index the item ids in `wanted`, which may repeat. Only itemsets of those can be asked about."""
        universe = int(max(rows.items.max(initial=0), wanted.max(initial=0))) + 1
        self._ids: Array | None = None
        # Do not pay for ids that are not in use.
        if universe > _SPARSE_IDS * (len(rows.items) + len(wanted)):
            self._ids, places = np.unique(np.concatenate([rows.items, wanted]), return_inverse=True)
            items, wanted = np.split(places.astype(np.int32), [len(rows.items)])
            rows, universe = Sets(rows.offsets, items), len(self._ids) + 1
        used = tally(wanted, universe) > 0
        dense = used & (tally(rows.items, universe) * _DENSE > len(rows))
        rare = used & ~dense
        lists = transpose(rows if rare.any() else Sets.of([]), universe, rare)
        slots = np.where(dense, np.cumsum(dense) - 1, -1)
        self._bitmaps = item_bitmaps(rows, slots)
        self._arrays = (lists.offsets, lists.items, slots, self._bitmaps)

    def supports(self, sets: Sets) -> Array:
        """How many rows hold each non-empty itemset."""
        counts = np.empty(len(sets), np.int64)
        self._match(sets, counts, np.zeros(len(sets) + 1, np.int64))
        return counts

    def holders(self, sets: Sets) -> Sets:
        """Which rows hold each non-empty itemset."""
        counts = self.supports(sets)
        offsets = offsets_of(counts)
        return Sets(offsets, self._match(sets, counts, offsets))

    def union(self, sets: Sets) -> Array:
        """A bitmap of the rows that hold at least one of these non-empty itemsets."""
        union = np.zeros(self._bitmaps.shape[1], np.uint64)
        counts = np.empty(len(sets), np.int64)
        _match(*self._arrays, sets.offsets, self._items(sets), counts, np.empty(0, np.int32), union)
        return union

    def _items(self, sets: Sets) -> Array:
        return sets.items if self._ids is None else np.searchsorted(self._ids, sets.items).astype(np.int32)

    def _match(self, sets: Sets, counts: Array, out_offsets: Array) -> Array:
        out = np.empty(out_offsets[-1], np.int32)
        items = self._items(sets)
        no_union = np.empty(0, np.uint64)
        block = 1 + _BLOCK_WORK // (self._bitmaps.shape[1] + 16)

        def match(start: int) -> None:
            end = min(start + block, len(sets))
            place = out[out_offsets[start] : out_offsets[end]]
            _match(*self._arrays, sets.offsets[start : end + 1], items, counts[start:end], place, no_union)

        list(in_parallel(match, range(0, len(sets), block)))
        return out


def supports(rows: Sets, sets: Sets) -> Array:
    """How many of `rows` hold each of `sets`."""
    return RowIndex(rows, sets.items).supports(sets)


def holders(rows: Sets, sets: Sets) -> Sets:
    """For each of `sets`, the indices of the `rows` that hold it."""
    return RowIndex(rows, sets.items).holders(sets)
