"""The order in which a file lists a transaction's items, so that one that moves in keeps to it."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from fih_toolbox.files.detect.headings import to_number
from fih_toolbox.model.arrays.sets import Array, Sets, ascending

_SAMPLE_ENTRIES = 2_000_000
_NEARLY_ALL = 0.97


def item_ranks(entries: Sets, item_of: Array, names: Sequence[str], spelled: Sequence[str]) -> Array | None:
    """Each item's place in the order that the runs follow, or None if they follow none.

    `spelled` is how the file writes each item, which in SPMF's files is not its name.
    """
    sample = entries.take(np.arange(0, len(entries), 1 + len(entries.items) // _SAMPLE_ENTRIES))
    sample = sample.keep(item_of[sample.items] >= 0)
    items = item_of[sample.items].astype(np.int64)
    is_step = (np.diff(sample.owners) == 0) & (np.diff(items) != 0)
    earlier, later = items[:-1][is_step], items[1:][is_step]
    if not len(earlier):
        return None
    share, best = max(
        ((np.mean(ranks[earlier] < ranks[later]), ranks) for ranks in _usual_orders(names, spelled)),
        key=lambda found: found[0],
    )
    if share == 1:
        return best
    own = _own_order(earlier, later, len(names))
    return best if own is None and share >= _NEARLY_ALL else own


def _usual_orders(names: Sequence[str], spelled: Sequence[str]) -> Iterator[Array]:
    numbers = [to_number(text) or 0 for text in spelled]
    for keys in (numbers, spelled, names, [name.casefold() for name in names]):
        ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
        yield from (ranks, ranks.max() - ranks)


def _own_order(earlier: Array, later: Array, count: int) -> Array | None:
    """Such as a catalogue's: any order that no run contradicts."""
    steps = ascending(earlier << 32 | later)
    earlier, later = steps >> 32, steps & 0xFFFFFFFF
    if np.isin(later << 32 | earlier, steps, assume_unique=True).any():
        return None
    graph: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(count), ()))
    for first, second in zip(earlier.tolist(), later.tolist(), strict=True):
        graph.add(second, first)
    try:
        return np.argsort(list(graph.static_order()))
    except CycleError:
        return None
