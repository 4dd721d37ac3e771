"""Choose the nodes to draw: all of a small lattice, or those around a focus, the most telling first."""

from collections.abc import Callable, Sequence
from itertools import combinations, islice

import numpy as np

from fih_toolbox.mining.lookup import lookup_of, rows_of
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.statements import Ids
from fih_toolbox.model.transactions import Transactions

MOST_NODES = 300

_POWERSET_ITEMS = 5
_WHOLE_WIDTH, _WHOLE_DEPTH = 20, 6
_LEVELS = 5
_NEAR_MISSES = 3
_BEAM = 80  # A level above the focus grows from this many of the best itemsets of the level below.


def whole_lattice(data: Transactions, frequent: Itemsets, wanted: Sets) -> list[Ids] | None:
    """Every node of a lattice that is small enough to read at once, with its negative border if that fits."""
    items = range(len(data.names))
    # Long names leave no room for the upper levels of five items.
    has_long_names = any(len(label) > 2 for label in data.labels[:_POWERSET_ITEMS])
    if len(items) <= (_POWERSET_ITEMS - 1 if has_long_names else _POWERSET_ITEMS):
        return [subset for size in items for subset in combinations(items, size + 1)]
    if len(frequent) > _WHOLE_WIDTH * _WHOLE_DEPTH:
        return None
    family = set(frequent.sets)
    singles = [ids[0] for ids in family if len(ids) == 1]
    border = {
        larger
        for larger in {tuple(sorted({*ids, item})) for ids in family for item in singles} - family
        if family.issuperset(combinations(larger, len(larger) - 1))
    }
    rare = {(item,) for item in items[: _WHOLE_WIDTH + 1]}  # One too many, if there are that many.
    needed = family | set(wanted)
    for nodes in (needed | border | rare, needed | border, needed):
        widths = np.bincount([len(ids) for ids in nodes], minlength=1)
        if widths.max() <= _WHOLE_WIDTH and np.count_nonzero(widths) <= _WHOLE_DEPTH:
            return sorted(nodes)
    return None


def default_focus(frequent: Itemsets) -> Ids:
    """The most frequent pair, or failing that the most frequent item."""
    lookup = lookup_of(frequent)
    places = lookup.pairs if len(lookup.pairs) else lookup.singles
    return tuple(frequent.sets[places[np.argmax(frequent.counts[places])]].tolist())


def nearest_of(sets: Sets, focus: Ids) -> list[Ids]:
    """The first few of the itemsets that differ least from the focus, and share an item with it."""
    shared = sets.sums(np.isin(sets.items, focus))
    near = np.flatnonzero((shared > 0) & (abs(sets.lengths - len(focus)) <= _LEVELS // 2))
    distances = (sets.lengths - 2 * shared)[near]
    return list(sets.take(near[np.argsort(distances, kind="stable")[:_NEAR_MISSES]]))


def neighbourhood(
    data: Transactions,
    frequent: Itemsets,
    focus: Ids,
    first: Sequence[Ids],
    is_telling: Callable[[Array], Array],
) -> list[Ids]:
    """The focus, its subsets, supersets and siblings, and `first`. Within a size, the best come first.

    `is_telling` says which of some frequent itemsets changed.
    """
    lookup, sets, size = lookup_of(frequent), frequent.sets, len(focus)

    def subsets(level: int) -> Array:
        if level >= len(lookup.level_sizes):
            return lookup.singles[:0]
        return lookup.places(Sets.of(islice(combinations(focus, level), _BEAM)))

    def above(places: Array) -> Array:
        return ascending(lookup.above(sets.take(places)).items)

    def best_first(places: Array) -> Array:
        places = places[np.argsort(-frequent.counts[places], kind="stable")]
        telling = is_telling(places)
        # Alternate, so that neither the changed itemsets nor the unchanged ones crowd the others out.
        turns = np.where(telling, np.cumsum(telling), np.cumsum(~telling))
        return places[np.lexsort((~telling, turns))]

    lowest = max(1, size - _LEVELS // 2)
    levels = sorted({*range(lowest, lowest + _LEVELS), *map(len, first)})
    itself = subsets(size)
    siblings = np.setdiff1d(above(subsets(size - 1)) if size > 1 else lookup.singles, itself)
    near = {level: best_first(subsets(level)) for level in levels if level < size}
    near[size] = best_first(siblings)
    grown = itself
    for level in range(size + 1, levels[-1] + 1):
        near[level] = grown = best_first(above(grown))[:_BEAM]
    misses = _near_misses(data, frequent, focus, sets.take(siblings))
    width = MOST_NODES // len(levels)
    chosen = []
    for level in levels:
        found = list(sets.take(near[level][:width]))
        ahead, beyond = ([ids for ids in some if len(ids) == level] for some in ([focus, *first], misses))
        chosen += list(dict.fromkeys([*ahead, *found[:6], *beyond, *found[6:]]))[:width]
    return chosen


def _near_misses(data: Transactions, frequent: Itemsets, focus: Ids, siblings: Sets) -> list[Ids]:
    """The best-supported members of the negative border that are one item above the focus."""
    rows = data.rows.take(rows_of(data).holders(Sets.of([focus])).items)
    if len(rows) < frequent.min_count:
        return []
    counts = tally(rows.items, len(data.names))
    # The other subsets of focus + item are the siblings that hold the item, one for each item of the focus.
    open_to = np.flatnonzero(
        (tally(siblings.items, len(counts)) == len(focus)) & (counts < frequent.min_count)
    )
    best = open_to[np.argsort(-counts[open_to], kind="stable")[:_NEAR_MISSES]]
    return [tuple(sorted((*focus, item))) for item in best.tolist()]
