"""Gathering the lines of a long file by their keys, without sorting or hashing."""

from collections.abc import Iterable

import numpy as np

from fih_toolbox.model.arrays.kernel import i64, lean_kernel, prefetch, u32
from fih_toolbox.model.arrays.sets import Array

_LOOK_AHEAD = 16


def group_by(keys: Iterable[Array], code_count: int) -> tuple[Array, Array | None]:
    """Group the places that agree in every array of codes, in order of first appearance.

    Returns the groups' offsets and their places, or None for the places if each group is already together.
    """
    offsets = places = None
    for codes in keys:
        if offsets is None and (offsets := _runs_if_distinct(codes, code_count)) is not None:
            continue
        groups, count = codes.astype(np.int32, copy=False), code_count
        if offsets is not None:
            places = np.arange(len(codes), dtype=np.int32) if places is None else places
            count = _split(offsets, places, groups, np.full((code_count, 2), -1, np.int32))
        del codes, places
        offsets, places = np.empty(count + 1, np.int32), np.empty(len(groups), np.int32)
        offsets = offsets[: _gather(groups, np.zeros(count, np.int32), offsets, places) + 1].copy()
        del groups
    assert offsets is not None
    return offsets, None if places is None or (places[1:] > places[:-1]).all() else places


def _runs_if_distinct(codes: Array, code_count: int) -> Array | None:
    """The offsets of the runs of equal codes, if no code has two runs. Tills write their lines so."""
    is_edge, is_seen = np.ones(len(codes) + 1, bool), np.zeros(code_count, bool)
    np.not_equal(codes[1:], codes[:-1], out=is_edge[1:-1])
    is_seen[codes] = True
    if np.count_nonzero(is_edge) - 1 > np.count_nonzero(is_seen):
        return None
    return np.flatnonzero(is_edge).astype(np.int32)


@lean_kernel
def _split(offsets: Array, places: Array, codes: Array, latest: Array) -> int:
    """Split each group by its codes, which become the new groups' numbers. Returns how many there are.

    `latest` has, for each code, the last group that held it and the number that it got there.
    """
    count = 0
    for group in range(len(offsets) - 1):
        for k in range(offsets[group], offsets[group + 1]):
            if k + _LOOK_AHEAD < len(places):
                prefetch(codes, i64(places[k + _LOOK_AHEAD]))
            code = codes[places[k]]
            if latest[code, 0] != group:
                latest[code, 0], latest[code, 1] = group, count
                count += 1
            codes[places[k]] = latest[code, 1]
    return count


@lean_kernel
def _gather(groups: Array, cursors: Array, offsets: Array, places: Array) -> int:
    """List each group's places, in order of first appearance. Returns how many groups there are.

    Until a group has appeared, its cursor is its size, negated.
    """
    for group in groups:
        cursors[u32(group)] -= 1
    count = offsets[0] = 0
    for place in range(len(groups)):
        if place + 2 * _LOOK_AHEAD < len(groups):
            prefetch(cursors, i64(groups[place + 2 * _LOOK_AHEAD]))
            prefetch(places, i64(max(0, cursors[u32(groups[place + _LOOK_AHEAD])])))
        group = u32(groups[place])
        cursor = cursors[group]
        if cursor < 0:
            offsets[count + 1] = offsets[count] - cursor
            cursor, count = offsets[count], count + 1
        places[u32(cursor)], cursors[group] = place, cursor + 1
    return count
