"""The depth-first search behind all mining.

Each item's rows are projected into a smaller database. A sparse projection is projected again, through
occurrence lists (as in LCM); a dense one is finished on bitmaps (as in Eclat). An item in every row of a
projection is a *perfect extension*: it is noted and never searched, so one node stands for 2^p itemsets.
"""

import numpy as np

from fih_toolbox.mining.bitmap_search import search_bitmaps
from fih_toolbox.mining.trace_rows import OPEN, is_over, node_weight, with_room, write_row
from fih_toolbox.model.arrays.kernel import i64, kernel, lean_kernel, prefetch, u32, u64
from fih_toolbox.model.arrays.lanes import LANES, copy_below, padded_words
from fih_toolbox.model.arrays.set_ops import sort_range
from fih_toolbox.model.arrays.sets import Array

_LOOK_AHEAD = 32
_FIRST_ROOM = 1 << 16

# Costs in units of one bitmap word, for choosing between bitmaps and a further projection.
_PAIR_COST, _PROJECTED_PAIR_COST, _PROJECTION_COST = 8, 5, 1500


@lean_kernel
def _copy_prefixes(items: Array, rows: Array, item: int, out: Array) -> int:
    """Lay these rows end to end, each as far as `item`. Gives their size, or -1 if `out` is too small.

    The later passes are then single loops, which have no row's end to mispredict.
    """
    size, lead = 0, min(_LOOK_AHEAD, len(rows))
    for at in range(-lead, len(rows)):
        # The rows lie all over memory, and waiting for each would be most of the cost.
        ahead = i64(rows[u64(min(at + lead, len(rows) - 1))])
        prefetch(items, ahead)
        prefetch(items, ahead + LANES - 1)
        if at < 0:
            continue
        if size + item + LANES > len(out):
            return -1
        start, copied = i64(rows[u64(at)]), LANES
        while copied == LANES:
            copied = copy_below(items, start, len(items) - start, item, out, size)
            start += copied
            size += copied
        size += 1
    return size


@kernel
def _count_partners(prefixes: Array, item: int, counts: Array, partners: Array) -> int:
    """Count the items that precede `item` in its rows, and list those seen."""
    seen, counts[item] = 0, 1
    for k in range(len(prefixes)):
        partner = u32(prefixes[k])
        partners[u64(seen)] = partner
        seen += counts[partner] == 0
        counts[partner] += 1
    counts[item] = 0
    return seen


@kernel
def _project(prefixes: Array, item: int, new_ids: Array) -> tuple[Array, Array, Array, int]:
    """The rows renumbered by `new_ids` less one, as offsets and items; each item's row; and their pairs.

    It uses up `prefixes`. Arithmetic stands for branches, which could not be predicted.
    """
    filled, new_ids[item] = 0, -1
    for k in range(len(prefixes)):
        new = prefixes[u64(filled)] = new_ids[u32(prefixes[k])]
        filled += new != 0
    new_ids[item] = 0
    offsets, items, owners = (
        np.empty(filled + 1, np.int64),
        np.empty(filled, np.int32),
        np.empty(filled, np.int32),
    )
    offsets[0] = rows = size = length = pairs = 0
    for k in range(filled):
        items[u64(size)], owners[u64(size)], offsets[u64(rows + 1)] = prefixes[k] - 1, rows, size
        ending = i64(prefixes[k]) >> 63  # All ones at a row's end, and else 0.
        # A row of one item has been counted already, and can add to nothing longer.
        size += 1 + ending - (ending & (length == 1))
        rows += ending & (length > 1)
        pairs += length & ~ending
        length = length + 1 & ~ending
    return offsets[: rows + 1], items[:size], owners[:size], pairs


@kernel
def _bitmaps(items: Array, owners: Array, width: int, words: int) -> Array:
    covers = np.empty(4 * width * words, np.uint64)
    for word in range(width * words):
        covers[word] = 0
    for k in range(len(items)):
        covers[u64(items[k] * words + (owners[k] >> 6))] |= u64(1) << u64(owners[k] & 63)
    return covers


@kernel
def occurrences(offsets: Array, items: Array, item_counts: Array, skipped: int) -> tuple[Array, Array]:
    """For each item from number `skipped` on, where the rows start in which another item precedes it."""
    spans, size = np.empty((len(item_counts), 2), np.int64), 0
    for item in range(len(item_counts)):
        spans[item, 0] = spans[item, 1] = size
        size += item_counts[item] * (item >= skipped)
    rows = np.empty(size + 1, np.uint32)
    for row in range(len(offsets) - 1):
        for k in range(u64(offsets[row] + 1), u64(offsets[row + 1])):
            item = u32(items[k])
            if item >= skipped:
                rows[u64(spans[item, 1])] = offsets[row]
                spans[item, 1] += 1
    return spans, rows


@kernel
def search(
    common: Array,
    words: int,
    items: Array,
    spans: Array,
    rows: Array,
    ids: Array,
    item_counts: Array,
    min_count: int,
    floor: int,
    mode: int,
    limit: float,
    spent: Array,
    task: int,
) -> Array:
    """Trace every `len(spent)`-th item from `task` on. All tasks give up once `spent` sums past `limit`.

    Items are numbered from the most frequent, and `ids` turns them back. The commonest have their
    bitmaps end to end in `common`, and need no projection. The others have their `occurrences`.
    """
    trace, size = np.empty(3 * 1024, np.int32), i64(0)
    counts, partners = np.zeros(len(ids), np.int32), np.empty(len(ids) + 1, np.int32)
    prefixes = np.empty(_FIRST_ROOM, np.int32)
    projections = [(items, spans, rows, ids, item_counts)]
    # For each projection: its next item, its path position, and the perfect items above it.
    levels = np.zeros((len(ids) + 1, 3), np.int64)
    levels[0, 0] = task
    while projections and not is_over(spent, limit):
        depth = len(projections) - 1
        items, spans, rows, ids, item_counts = projections[depth]
        item, position, perfect = levels[depth, 0], levels[depth, 1], levels[depth, 2]
        if item >= len(ids):
            projections.pop()
            continue
        levels[depth, 0] += 1 if depth else len(spent)
        if depth == 0 and (item + 1) * words <= len(common):
            # The slice has no scratch, so the search moves to a copy before it writes.
            trace, size = search_bitmaps(
                common[: (item + 1) * words], words, item, ids[: item + 1], item_counts, position, perfect,
                min_count, floor, mode, limit, spent, task, trace, size,
            )  # fmt: skip
            continue
        own_rows = rows[spans[item, 0] : spans[item, 1]]
        filled = _copy_prefixes(items, own_rows, item, prefixes)
        while filled < 0:
            prefixes = np.empty(4 * len(prefixes), np.int32)
            filled = _copy_prefixes(items, own_rows, item, prefixes)
        seen = _count_partners(prefixes[:filled], item, counts, partners)
        if floor == 0:  # Items that never meet this one are near misses too.
            seen = item
            for k in range(seen):
                partners[k] = k
        if size + 3 * (seen + 1) > len(trace):
            trace = with_room(trace, size + 3 * (seen + 1))
        size = write_row(trace, size, position, 2 * ids[item], OPEN)
        wanted = 0
        for k in range(seen):
            partner = partners[k]
            if counts[partner] == item_counts[item]:
                position, perfect = position + 1, perfect + 1
                size = write_row(trace, size, position, 2 * ids[partner] + 1, OPEN)
                counts[partner] = 0
            elif counts[partner] >= floor:
                partners[wanted] = partner
                wanted += 1
            else:
                counts[partner] = 0
        trace[size - 1] = item_counts[item]
        width = i64(0)
        for k in range(wanted):
            partner = partners[k]
            if counts[partner] >= min_count:
                partners[width] = partner
                width += 1
            else:
                size = write_row(trace, size, position + 1, 2 * ids[partner], counts[partner])
                counts[partner] = 0
        spent[task] += node_weight(mode, perfect, wanted - width)
        if width == 0:
            continue
        sort_range(partners, i64(0), width)
        new_ids, new_counts = np.empty(width, np.int32), np.empty(width, np.int64)
        for k in range(width):
            new_ids[k], new_counts[k] = ids[partners[k]], counts[partners[k]]
            counts[partners[k]] = k + 1
        # One partner has no one to pair with, so its rows are not needed.
        new_offsets, new_items, owners, pairs = _project(prefixes[: filled if width > 1 else 0], item, counts)
        for k in range(width):
            counts[partners[k]] = 0
        new_words = (len(new_offsets) + 62) // 64
        bitmap_cost = width * (width - 1) // 2 * (new_words + _PAIR_COST)
        if bitmap_cost <= _PROJECTED_PAIR_COST * pairs + _PROJECTION_COST * width:
            new_words = padded_words(len(new_offsets) - 1)
            covers = _bitmaps(new_items, owners, width, new_words)
            trace, size = search_bitmaps(
                covers, new_words, i64(0), new_ids, new_counts, position + 1, perfect,
                min_count, floor, mode, limit, spent, task, trace, size,
            )  # fmt: skip
        else:
            new_spans, new_rows = occurrences(new_offsets, new_items, new_counts, i64(0))
            projections.append((new_items, new_spans, new_rows, new_ids, new_counts))
            levels[depth + 1, 0], levels[depth + 1, 1], levels[depth + 1, 2] = 0, position + 1, perfect
    return trace[:size]
