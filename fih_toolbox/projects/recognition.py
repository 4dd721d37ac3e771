"""Which transactions of a file are those of an earlier one."""

import numpy as np

from fih_toolbox.files.groupings.marks import Fingerprints
from fih_toolbox.model.arrays.sets import Array, ranks_within

_STRETCH = 8  # So many equal baskets in a row are no accident.
_ODD = np.uint64(0x9E3779B97F4A7C15)
_NEARLY_ALL = 0.98


def earlier_rows(now: Fingerprints, then: Fingerprints) -> Array:
    """For each transaction, its place in the earlier file, or -1."""
    if len(now.keys) and len(then.keys):
        places = places_among(_numbered(now.keys), _numbered(then.keys))
        is_same = (places >= 0) & (then.contents[places] == now.contents)
        # Where most that share a key agree, the rest were corrected. Otherwise the keys start again in each
        # file, and only those that agree could be the same.
        if 2 * np.count_nonzero(is_same) > np.count_nonzero(places >= 0):
            return places
        if np.count_nonzero(is_same) or len(now.keys) != len(then.keys):
            return np.where(is_same, places, -1)
    in_line = _in_line(now.contents, then.contents)
    if in_line is not None:
        return in_line
    places = places_among(_numbered(now.contents), _numbered(then.contents))
    is_reordered = np.count_nonzero(places >= 0) >= _NEARLY_ALL * min(len(now.contents), len(then.contents))
    return places if is_reordered else np.full(len(places), -1)


def _in_line(now: Array, then: Array) -> Array | None:
    """Without keys, a file that goes on from another has a stretch of its baskets in the same order."""
    ours, theirs = _stretches(now), _stretches(then)
    places = places_among(ours, theirs)
    shifts, votes = np.unique((places - np.arange(len(places)))[places >= 0], return_counts=True)
    found = np.full(len(now), -1)
    # A row that was put in or taken out shifts all that follow.
    for shift in shifts[np.argsort(-votes, kind="stable")[:_STRETCH]].tolist():
        rows = np.arange(max(0, -shift), min(len(now), len(then) - shift))
        starts = rows[rows < len(places)]
        starts = starts[starts + shift < len(theirs)]
        starts = starts[ours[starts] == theirs[starts + shift]]
        for step in range(_STRETCH):
            is_open = found[starts + step] < 0
            found[starts[is_open] + step] = starts[is_open] + step + shift
    # Among few kinds of basket, short stretches recur by chance, but they never add up to much.
    matched = np.count_nonzero(found >= 0)
    return found if matched >= min(_STRETCH**2 * 2, len(now), len(then)) else None


def _stretches(contents: Array) -> Array:
    hashes = np.zeros(max(0, len(contents) - _STRETCH + 1), np.uint64)
    for step in range(_STRETCH):
        hashes = hashes * _ODD + contents[step : step + len(hashes)]
    return hashes


def _numbered(values: Array) -> Array:
    """Distinct values, in which the second of two equal ones is known as the second."""
    order = np.argsort(values, kind="stable")
    in_order = values[order]
    sizes = np.diff(np.flatnonzero(np.r_[True, in_order[1:] != in_order[:-1], True]))
    numbered = np.empty(len(values), np.uint64)
    numbered[order] = in_order + ranks_within(sizes).astype(np.uint64) * _ODD
    return numbered


def places_among(wanted: Array, among: Array) -> Array:
    """Where each value stands among others, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order, own = np.argsort(among), np.argsort(wanted)
    places = np.empty(len(wanted), np.int64)
    places[own] = order[np.searchsorted(among[order], wanted[own]).clip(max=len(among) - 1)]
    return np.where(among[places] == wanted, places, -1)
