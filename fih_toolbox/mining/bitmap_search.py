"""The dense half of the search: intersect bitmaps, depth first, the rarest item first."""

import numpy as np

from fih_toolbox.mining.trace_rows import OPEN, is_over, node_weight, with_room, write_row
from fih_toolbox.model.arrays.kernel import i64, kernel, lean_kernel
from fih_toolbox.model.arrays.lanes import intersect
from fih_toolbox.model.arrays.sets import Array


@kernel
def search_bitmaps(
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
        write_row(queue, 3 * k, ids[k], item_counts[k], k * words)
    # For each level: where its candidates begin and end, the next one, its path position and perfect items.
    levels = np.empty((width + 1, 5), np.int64)
    levels[0, 0], levels[0, 1], levels[0, 2], levels[0, 3], levels[0, 4] = 0, width, width, start, inherited
    misses = np.empty(2 * width, np.int64)
    depth = i64(0)
    while True:
        depth, size = _descend(
            covers, words, last, queue, levels, depth, misses,
            min_count, floor, mode, limit, spent, task, trace, size,
        )  # fmt: skip
        if depth < 0:
            return trace, size
        most = levels[depth, 1] + width
        queue, covers = with_room(queue, 3 * most), with_room(covers, most * words)
        trace = with_room(trace, size + 3 * width)


@lean_kernel
def _descend(
    covers: Array,
    words: int,
    last: int,
    queue: Array,
    levels: Array,
    depth: int,
    misses: Array,
    min_count: int,
    floor: int,
    mode: int,
    limit: float,
    spent: Array,
    task: int,
    trace: Array,
    size: int,
) -> tuple[int, int]:
    """Go on from `depth` until an array needs more room. Gives that depth, or -1, and the trace's size."""
    weight, nodes = 0.0, 0
    while depth >= 0:
        low, high, current = levels[depth, 0], levels[depth, 1], levels[depth, 2] - 1
        if current < (low if depth else last):
            depth -= 1
            continue
        most = high + current - low
        if 3 * most > len(queue) or most * words > len(covers) or size + 3 * (current - low + 1) > len(trace):
            break
        levels[depth, 2] = current
        position, perfect, count = levels[depth, 3], levels[depth, 4], queue[3 * current + 1]
        size = write_row(trace, size, position, 2 * queue[3 * current], OPEN)
        end, missed, mine = high, 0, queue[3 * current + 2]
        for other in range(low, current):
            shared = intersect(covers, mine, queue[3 * other + 2], end * words, words)
            item = queue[3 * other]
            if shared == count:
                position, perfect = position + 1, perfect + 1
                size = write_row(trace, size, position, 2 * item + 1, OPEN)
            elif shared >= min_count:
                at = 3 * end
                while at > 3 * high and queue[at - 2] < shared:
                    write_row(queue, at, queue[at - 3], queue[at - 2], queue[at - 1])
                    at -= 3
                write_row(queue, at, item, shared, end * words)
                end += 1
            elif shared >= floor:
                misses[2 * missed], misses[2 * missed + 1] = item, shared
                missed += 1
        trace[size - 1] = count
        for k in range(missed):
            size = write_row(trace, size, position + 1, 2 * misses[2 * k], misses[2 * k + 1])
        if end > high:
            depth += 1
            levels[depth, 0], levels[depth, 1], levels[depth, 2] = high, end, end
            levels[depth, 3], levels[depth, 4] = position + 1, perfect
        weight += node_weight(mode, perfect, missed)
        nodes += 1
        if nodes & 1023 == 0:
            spent[task] += weight
            weight = 0.0
            if is_over(spent, limit):
                return -1, size
    spent[task] += weight
    return depth, size
