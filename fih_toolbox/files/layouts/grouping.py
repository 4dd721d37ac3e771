"""Gathering the lines of a long file by their keys, without sorting or hashing."""

from collections.abc import Iterable

import numpy as np

from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets


def group_by(keys: Iterable[Array], code_count: int) -> tuple[Array, Array | None]:
    """Group the places that agree in every array of codes, in order of first appearance.

    Returns the groups' offsets and their places, or None for the places if each group is already together.
    """
    offsets = places = None
    for codes in keys:
        if offsets is None and (offsets := _runs_if_distinct(codes, code_count)) is not None:
            continue
        if offsets is None:
            offsets = np.array([0, len(codes)], np.int32)
        if places is None:
            places = np.arange(len(codes), dtype=np.int32)
        groups = codes.astype(np.int32, copy=False)
        count = _split(offsets, places, groups, np.full(code_count, -1, np.int32))
        del codes, places
        members = transpose(Sets(np.arange(len(groups) + 1, dtype=np.int32), groups), count)
        offsets, places = members.offsets.astype(np.int32), members.items
        del groups, members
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


@kernel
def _split(offsets: Array, places: Array, codes: Array, seen: Array) -> int:
    """Split each group by its codes, which become the new groups' numbers. Returns how many there are."""
    for group in range(len(offsets) - 1):
        for k in range(offsets[group], offsets[group + 1]):
            code = codes[places[k]]
            if seen[code] < offsets[group]:
                seen[code] = k
            codes[places[k]] = places[seen[code]]  # For now, the first place of its new group.
    count = 0
    for place in range(len(codes)):
        is_first = codes[place] == place
        codes[place] = count if is_first else codes[codes[place]]
        count += is_first
    return count
