"""The `least-loss` search's smoothed loss, and keeping it current as deletions come and go.

A stake's loss is a step in its hits. Smoothing the step lets the search feel it coming.
"""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.least_loss.landscape import Landscape, Position
from fih_toolbox.model.arrays.kernel import (
    f32,
    i64,
    inline_kernel,
    kernel,
    lean_kernel,
    popcount,
    trailing_zeros,
    u32,
    u64,
)
from fih_toolbox.model.arrays.sets import Array

_ONE = u64(1)


class Slopes(NamedTuple):
    """The smoothed loss of each stake: what one more hit costs, and what one fewer gains."""

    up: Array
    down: Array
    shape: Array  #: For each stake: 1 / width while safe, 1 / width once lost, and height.


@inline_kernel
def _bell(height: float, distance: float) -> float:
    return height / (f32(1) + distance * distance)


@inline_kernel
def _slope(shape: Array, stake: int, room: int) -> float:
    return _bell(shape[stake, 2], f32(room) * shape[stake, u32(room < 0)])


@lean_kernel
def smooth(
    landscape: Landscape, room: Array, slopes: Slopes, relative: float, absolute: float, lost_side: float
) -> None:
    """Spread each stake's step over `relative` of its slack plus `absolute` rows."""
    up, down, shape = slopes
    slack, pull = landscape.slack, landscape.pull
    narrowing, spreading = f32(1 / lost_side), f32(1 / (1.57 * (1 + lost_side)))
    for stake in range(len(room)):
        safe = f32(1) / (f32(relative) * f32(slack[stake]) + f32(absolute))
        lost, height = safe * narrowing, pull[stake] * min(f32(1), safe * spreading)
        shape[stake, 0], shape[stake, 1], shape[stake, 2] = safe, lost, height
        up[stake] = _bell(height, f32(room[stake]) * (lost if room[stake] < 0 else safe))
        down[stake] = _bell(height, f32(room[stake] + 1) * (lost if room[stake] < -1 else safe))


@inline_kernel
def total_slope(
    masks: Array,
    count: int,
    places: Array,
    first: int,
    item_bits: Array,
    item: int,
    slope: Array,
    limit: float,
) -> tuple[float, int]:
    """Sum `slope` over the item's stakes in `masks`, and the work done. Past `limit`, estimate the rest."""
    total, work = f32(0), 0
    for k in range(count):
        place = places[u64(first + k)]
        bits = masks[u64(k)] & item_bits[u32(item), place]
        work += 1 + popcount(bits)
        while bits:
            total += slope[u64(place) * u64(64) + trailing_zeros(bits)]
            bits &= bits - _ONE
        if total > limit:
            return total * (1 + count / (k + 1)) / 2, work
    return float(total), work


@lean_kernel
def flip(
    landscape: Landscape,
    position: Position,
    slopes: Slopes,
    row: int,
    restored: int,
    deleted: int,
    gone: Array,
) -> int:
    """Restore one slot of a row and delete another; either may be -1. `gone` is scratch, one an item."""
    items, item_bits, room, worth = landscape.slot_items, landscape.item_bits, position.room, landscape.worth
    up, down, shape = slopes
    first, last, others, lost, work = landscape.slot_offsets[row], landscape.slot_offsets[row + 1], 0, 0, 0
    for slot in range(first, last):
        gone[items[slot]] = position.deleted[slot] and slot != restored
        others += gone[items[slot]]
    size = landscape.sizes[row]
    back, away = items[restored] if restored >= 0 else -1, items[deleted] if deleted >= 0 else -1
    for k in range(landscape.word_spans[row, 0], landscape.word_spans[row, 1]):
        place = landscape.word_places[k]
        hit = item_bits[away, place] if away >= 0 else u64(0)
        bits = landscape.word_bits[k] & (hit ^ (item_bits[back, place] if back >= 0 else u64(0)))
        if bits and others:
            for slot in range(first, last):
                if gone[items[slot]]:
                    bits &= ~item_bits[items[slot], place]
        work += 2 + 3 * popcount(bits)
        base, worse, better = u64(place) * u64(64), bits & hit, bits & ~hit
        while worse:
            stake = base + trailing_zeros(worse)
            room[stake] -= size
            lost += worth[stake] * ((room[stake] < 0) & (room[stake] >= -size))
            down[stake], up[stake] = up[stake], _slope(shape, stake, room[stake])
            worse &= worse - _ONE
        while better:
            stake = base + trailing_zeros(better)
            room[stake] += size
            lost -= worth[stake] * ((room[stake] >= 0) & (room[stake] < size))
            up[stake], down[stake] = down[stake], _slope(shape, stake, room[stake] + size)
            better &= better - _ONE
    for k in range(landscape.held_offsets[row], landscape.held_offsets[row + 1]):
        secret, before, after = landscape.held[k], False, False
        for j in range(landscape.victim_offsets[secret], landscape.victim_offsets[secret + 1]):
            item = landscape.victims[j]
            before, after = before | gone[item] | (item == back), after | gone[item] | (item == away)
        position.broken[secret] += size * (i64(after) - i64(before))
    if restored >= 0:
        position.deleted[restored] = False
    if deleted >= 0:
        position.deleted[deleted] = True
    old, new = others + (restored >= 0), others + (deleted >= 0)
    position.score[0] += lost
    position.score[1] += size * (new - old)
    position.score[2] += size * (i64(new > landscape.spare[row]) - i64(old > landscape.spare[row]))
    return work + 150


@kernel
def move_to(landscape: Landscape, position: Position, slopes: Slopes, deleted: Array) -> int:
    """Make `deleted` the position's deletions, and give the work done."""
    gone, work = np.zeros(len(landscape.item_bits), np.bool_), 0
    for slot in range(len(deleted)):
        if deleted[slot] != position.deleted[slot]:
            restore, delete = (-1, slot) if deleted[slot] else (slot, -1)
            work += flip(landscape, position, slopes, i64(landscape.slot_rows[slot]), restore, delete, gone)
    return work
