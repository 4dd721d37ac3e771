"""Choose the nodes to draw: all of a small lattice, or those around a focus, the most telling first."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fih_toolbox.figures.sides import rows_of
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import tally
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions

Ids = tuple[int, ...]

MOST_NODES = 300

_POWERSET_ITEMS = 5
_WHOLE_WIDTH, _WHOLE_DEPTH = 20, 6
_LEVELS = 5
_NEAR_MISSES = 3


def whole_lattice(data: Transactions, frequent: Itemsets, secrets: Sets) -> list[Ids] | None:
    """Every node of a lattice that is small enough to read at once, with its negative border if that fits."""
    items = range(len(data.names))
    # Long names leave no room for the upper levels of five items.
    if len(items) <= _POWERSET_ITEMS - any(len(label) > 2 for label in data.labels[:_POWERSET_ITEMS]):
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
    needed = family | set(secrets)
    for nodes in (needed | border | rare, needed | border, needed):
        widths = np.bincount([len(ids) for ids in nodes], minlength=1)
        if widths.max() <= _WHOLE_WIDTH and np.count_nonzero(widths) <= _WHOLE_DEPTH:
            return sorted(nodes)
    return None


def default_focus(frequent: Itemsets) -> Ids:
    """The most frequent pair, or failing that the most frequent item."""
    lengths = frequent.sets.lengths
    best = np.argmax(np.where(lengths == min(2, lengths.max()), frequent.counts, 0))
    return tuple(frequent.sets[int(best)].tolist())


def neighbourhood(
    data: Transactions, frequent: Itemsets, focus: Ids, first: Sequence[Ids], telling: Array
) -> list[Ids]:
    """The focus, its subsets, supersets and siblings, and `first`. `telling` marks the itemsets that changed.

    Within a size, the first should be drawn first. The cost is one pass over the itemsets and the rows.
    """
    sets, size = frequent.sets, len(focus)
    in_focus = np.zeros(len(data.names), np.int8)
    in_focus[list(focus)] = 1
    lengths = sets.lengths
    # No frequent itemset is long enough to overflow a byte: it would have 2^127 subsets.
    shared = np.add.reduceat(in_focus[sets.items], sets.offsets[:-1], dtype=np.int8).astype(np.int32)
    lowest = max(1, size - _LEVELS // 2)
    is_sibling = (lengths == size) & (shared == size - 1)
    near = np.flatnonzero((shared == size) | (shared == lengths) | is_sibling)
    lengths, telling = lengths[near], telling[near]
    misses = _near_misses(data, frequent, focus, sets.take(np.flatnonzero(is_sibling)))
    levels = sorted({*range(lowest, lowest + _LEVELS), *map(len, first)})
    width, chosen = MOST_NODES // len(levels), []
    for level in levels:
        at = np.flatnonzero(lengths == level)
        at = at[np.lexsort((-frequent.counts[near[at]], ~telling[at]))]
        # Alternate, so that neither the changed itemsets nor the unchanged ones crowd the others out.
        turns = np.where(telling[at], np.cumsum(telling[at]), np.cumsum(~telling[at]))
        at = at[np.argsort(turns, kind="stable")[:width]]
        found = list(sets.take(near[at]))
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
