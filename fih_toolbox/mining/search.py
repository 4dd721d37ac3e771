"""The depth-first search behind all mining.

Each item's rows are projected into a smaller database. A sparse projection is projected again, through
occurrence lists (as in LCM); a dense one is finished on bitmaps (as in Eclat). An item in every row of a
projection is a *perfect extension*: it is noted and never searched, so one node stands for 2^p itemsets.

The search writes a *trace*, in preorder: rows of (position in the path, 2·item + is perfect, count). A
node is its item followed by its perfect extensions, with the count on the last row and OPEN on the others.
A *near miss*, an extension with a count from `floor` to below `min_count`, is one row.
"""

import numpy as np

from fih_toolbox.model.kernel import inline_kernel, kernel, popcount, prefetch
from fih_toolbox.model.set_ops import scatter, sort_range
from fih_toolbox.model.sets import Array

OPEN = -1
_LOOK_AHEAD = 8

# What the limit is counted in, and what a trace is decoded to.
FREQUENT, NODES, NEAR_MISSES = 0, 1, 2

# Costs in units of one bitmap word, for choosing between bitmaps and a further projection.
_PAIR_COST, _PROJECTED_PAIR_COST, _PROJECTION_COST = 8, 5, 1500


@kernel
def _with_room(array: Array, size: int) -> Array:
    larger = np.empty(max(size, 2 * len(array)), array.dtype)
    for k in range(len(array)):
        larger[k] = array[k]
    return larger


@inline_kernel
def _write(trace: Array, size: int, position: int, code: int, count: int) -> int:
    trace[size], trace[size + 1], trace[size + 2] = position, code, count
    return size + 3


@inline_kernel
def _weight(mode: int, perfect: int, misses: int) -> float:
    """What one node adds towards the limit."""
    return float(1 << min(perfect, 62)) if mode == FREQUENT else 1.0 + misses


@kernel
def _over(spent: Array, limit: float) -> bool:
    total = 0.0
    for share in spent:
        total += share
    return total > limit


@kernel
def _search_bitmaps(
    covers: Array,
    words: int,
    last: int,
    ids: Array,
    item_counts: Array,
    start: int,
    inherited: int,
    min_count: int,
    floor: int,
    mode: int,
    limit: float,
    spent: Array,
    task: int,
    trace: Array,
    size: int,
) -> tuple[Array, int]:
    """Search the items from the rarest down to number `last`. Their nodes begin at path position `start`.

    `covers` begins with each item's bitmap. What follows those is scratch.
    """
    width = len(ids)
    # Each level's candidates, most frequent first, as (item, count, place in `covers`).
    queue = np.empty(12 * width, np.int64)
    for k in range(width):
        _write(queue, 3 * k, ids[k], item_counts[k], k * words)
    # For each level: where its candidates begin and end, the next one, its path position and perfect items.
    levels = np.empty((width + 1, 5), np.int64)
    levels[0, 0], levels[0, 1], levels[0, 2], levels[0, 3], levels[0, 4] = 0, width, width, start, inherited
    misses = np.empty(2 * width, np.int64)
    depth, weight, nodes = 0, 0.0, 0
    while depth >= 0:
        low, high, current = levels[depth, 0], levels[depth, 1], levels[depth, 2] - 1
        if current < (low if depth else last):
            depth -= 1
            continue
        levels[depth, 2] = current
        most = high + current - low
        if 3 * most > len(queue) or most * words > len(covers):
            queue = queue if 3 * most <= len(queue) else _with_room(queue, 3 * most)
            covers = covers if most * words <= len(covers) else _with_room(covers, most * words)
        if size + 3 * (current - low + 1) > len(trace):
            trace = _with_room(trace, size + 3 * (current - low + 1))
        position, perfect, count = levels[depth, 3], levels[depth, 4], queue[3 * current + 1]
        size = _write(trace, size, position, 2 * queue[3 * current], OPEN)
        end, missed, mine = high, 0, np.uint64(queue[3 * current + 2])
        for other in range(low, current):
            theirs, joint, shared = np.uint64(queue[3 * other + 2]), np.uint64(end * words), 0
            for word in range(np.uint64(words)):  # Unsigned indices let the loop be vectorised.
                both = covers[mine + np.uint64(word)] & covers[theirs + np.uint64(word)]
                covers[joint + np.uint64(word)] = both
                shared += popcount(both)
            item = queue[3 * other]
            if shared == count:
                position, perfect = position + 1, perfect + 1
                size = _write(trace, size, position, 2 * item + 1, OPEN)
            elif shared >= min_count:
                at = 3 * end
                while at > 3 * high and queue[at - 2] < shared:
                    _write(queue, at, queue[at - 3], queue[at - 2], queue[at - 1])
                    at -= 3
                _write(queue, at, item, shared, end * words)
                end += 1
            elif shared >= floor:
                misses[2 * missed], misses[2 * missed + 1] = item, shared
                missed += 1
        trace[size - 1] = count
        for k in range(missed):
            size = _write(trace, size, position + 1, 2 * misses[2 * k], misses[2 * k + 1])
        if end > high:
            depth += 1
            levels[depth, 0], levels[depth, 1], levels[depth, 2] = high, end, end
            levels[depth, 3], levels[depth, 4] = position + 1, perfect
        weight += _weight(mode, perfect, missed)
        nodes += 1
        if nodes & 1023 == 0:
            spent[task] += weight
            weight = 0.0
            if _over(spent, limit):
                break
    spent[task] += weight
    return trace, size


@kernel
def _count_partners(
    offsets: Array, items: Array, rows: Array, item: int, counts: Array, partners: Array
) -> int:
    """Count the items that precede `item` in its rows, and list those seen."""
    seen = 0
    for at in range(len(rows)):
        if at + 2 * _LOOK_AHEAD < len(
            rows
        ):  # The rows lie all over memory, and waiting for each is the cost.
            prefetch(offsets, rows[at + 2 * _LOOK_AHEAD])
            prefetch(items, offsets[np.uint32(rows[at + _LOOK_AHEAD])])
        k = np.uint64(offsets[np.uint32(rows[at])])
        while items[k] < item:
            partner = np.uint32(items[k])
            partners[np.uint64(seen)] = partner
            seen += counts[partner] == 0
            counts[partner] += 1
            k += np.uint64(1)
    return seen


@kernel
def _project(
    offsets: Array, items: Array, rows: Array, item: int, new_ids: Array, room: int
) -> tuple[Array, Array, int]:
    """The rows of `item`, renumbered by `new_ids` less one, and the number of pairs in them."""
    out_offsets, out = np.empty(len(rows) + 1, np.int64), np.empty(room + 1, np.int32)
    out_offsets[0] = 0
    kept, size, pairs = 0, 0, 0
    for row in rows:
        k, start = np.uint64(offsets[np.uint32(row)]), size
        while items[k] < item:
            new = new_ids[np.uint32(items[k])]
            out[np.uint64(size)] = new - 1
            size += new > 0
            k += np.uint64(1)
        # A row of one item has been counted already, and can add to nothing longer.
        size = size if size - start > 1 else start
        out_offsets[kept + 1] = size
        kept += size > start
        pairs += (size - start) * (size - start - 1) // 2
    return out_offsets[: kept + 1], out[:size], pairs


@kernel
def _bitmaps(offsets: Array, items: Array, width: int, words: int) -> Array:
    covers = np.zeros(4 * width * words, np.uint64)
    for row in range(len(offsets) - 1):
        word, bit = row >> 6, np.uint64(1) << np.uint64(row & 63)
        for k in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            covers[np.uint64(items[k] * words + word)] |= bit
    return covers


@kernel
def _occurrences(offsets: Array, items: Array, width: int) -> tuple[Array, Array]:
    cursors = np.zeros(width + 2, np.int64)
    for item in items:
        cursors[item + 2] += 1
    for item in range(width):
        cursors[item + 2] += cursors[item + 1]
    rows = np.empty(len(items), np.int32)
    scatter(offsets, items, cursors[1:], rows)  # Each cursor ends where the next list begins.
    return cursors, rows


@kernel
def search(
    common: Array,
    words: int,
    offsets: Array,
    items: Array,
    row_offsets: Array,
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
    bitmaps end to end in `common`, and need no projection. `rows` lists the rows of the others.
    """
    trace, size = np.empty(3 * 1024, np.int32), np.int64(0)
    counts, partners = np.zeros(len(ids), np.int32), np.empty(len(ids) + 1, np.int32)
    projections = [(offsets, items, row_offsets, rows, ids, item_counts)]
    # For each projection: its next item, its path position, and the perfect items above it.
    levels = np.zeros((len(ids) + 1, 3), np.int64)
    levels[0, 0] = task
    while projections and not _over(spent, limit):
        depth = len(projections) - 1
        offsets, items, row_offsets, rows, ids, item_counts = projections[depth]
        item, position, perfect = levels[depth, 0], levels[depth, 1], levels[depth, 2]
        if item >= len(ids):
            projections.pop()
            continue
        levels[depth, 0] += 1 if depth else len(spent)
        if depth == 0 and (item + 1) * words <= len(common):
            # The slice has no scratch, so the search moves to a copy before it writes.
            trace, size = _search_bitmaps(
                common[: (item + 1) * words], words, item, ids[: item + 1], item_counts, position, perfect,
                min_count, floor, mode, limit, spent, task, trace, size,
            )  # fmt: skip
            continue
        own_rows = rows[row_offsets[item] : row_offsets[item + 1]]
        seen = _count_partners(offsets, items, own_rows, item, counts, partners)
        if floor == 0:  # Items that never meet this one are near misses too.
            seen = item
            for k in range(seen):
                partners[k] = k
        if size + 3 * (seen + 1) > len(trace):
            trace = _with_room(trace, size + 3 * (seen + 1))
        size = _write(trace, size, position, 2 * ids[item], OPEN)
        wanted = 0
        for k in range(seen):
            partner = partners[k]
            if counts[partner] == item_counts[item]:
                position, perfect = position + 1, perfect + 1
                size = _write(trace, size, position, 2 * ids[partner] + 1, OPEN)
                counts[partner] = 0
            elif counts[partner] >= floor:
                partners[wanted] = partner
                wanted += 1
            else:
                counts[partner] = 0
        trace[size - 1] = item_counts[item]
        width = np.int64(0)
        for k in range(wanted):
            partner = partners[k]
            if counts[partner] >= min_count:
                partners[width] = partner
                width += 1
            else:
                size = _write(trace, size, position + 1, 2 * ids[partner], counts[partner])
                counts[partner] = 0
        spent[task] += _weight(mode, perfect, wanted - width)
        if width == 0:
            continue
        sort_range(partners, np.int64(0), width)
        new_ids, new_counts, room = np.empty(width, np.int32), np.empty(width, np.int64), np.int64(0)
        for k in range(width):
            new_ids[k], new_counts[k] = ids[partners[k]], counts[partners[k]]
            room += new_counts[k]
            counts[partners[k]] = k + 1
        # One partner has no one to pair with, so its rows are not needed.
        needed = own_rows[: len(own_rows) if width > 1 else 0]
        new_offsets, new_items, pairs = _project(offsets, items, needed, item, counts, room)
        for k in range(width):
            counts[partners[k]] = 0
        new_words = (len(new_offsets) + 62) // 64
        bitmap_cost = width * (width - 1) // 2 * (new_words + _PAIR_COST)
        if bitmap_cost <= _PROJECTED_PAIR_COST * pairs + _PROJECTION_COST * width:
            covers = _bitmaps(new_offsets, new_items, width, new_words)
            trace, size = _search_bitmaps(
                covers, new_words, np.int64(0), new_ids, new_counts, position + 1, perfect,
                min_count, floor, mode, limit, spent, task, trace, size,
            )  # fmt: skip
        else:
            new_row_offsets, new_rows = _occurrences(new_offsets, new_items, width)
            projections.append((new_offsets, new_items, new_row_offsets, new_rows, new_ids, new_counts))
            levels[depth + 1, 0], levels[depth + 1, 1], levels[depth + 1, 2] = 0, position + 1, perfect
    return trace[:size]
