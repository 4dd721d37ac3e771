"""One side of a lattice: which frequent itemsets it has, and what it says of a few chosen nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fih_toolbox.api.result import Result
from fih_toolbox.figures.scene import Border, Mark, Side, State
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import SetIndex, renumber, transpose
from fih_toolbox.model.sets import Array, Sets, offsets_of
from fih_toolbox.model.transactions import Transactions

ORIGINAL, IDEAL = "original", "ideal"

#: From itemsets and their original supports to their supports on one side; -1 where there is none.
Supports = Callable[[Sets, Array], Array]


class Lookup:
    """Finds itemsets among the frequent ones, and those one item above them, without a pass over all."""

    def __init__(self, frequent: Itemsets) -> None:
        lengths = frequent.sets.lengths
        self.index = SetIndex(frequent.sets)
        self.level_sizes: list[int] = np.bincount(lengths).tolist()
        self._pairs = frequent.sets.take(np.flatnonzero(lengths == 2))
        self._pairs_of = transpose(self._pairs, len(frequent.names))

    def above(self, nodes: Sets) -> Sets:
        """For each non-empty node, the places of the frequent itemsets that add one item to it."""
        degrees = self._pairs_of.lengths
        # An added item is in a frequent pair with each of the node's items, so try those of the least paired.
        anchors = np.array([min(node, key=degrees.__getitem__) for node in nodes], np.int64)
        tried = self._pairs_of.take(anchors)
        added = self._pairs.items.reshape(-1, 2)[tried.items].sum(axis=1) - anchors[tried.owners]
        bases = nodes.take(tried.owners)
        items = np.insert(bases.items, bases.offsets[1:], added)
        larger = renumber(offsets_of(bases.lengths + 1), items, np.arange(len(degrees)))
        places = self.index.find(larger)
        return Sets(tried.offsets, places).keep((places >= 0) & (larger.lengths > bases.lengths))


# Kept for as long as the itemsets and the data live, so that moving the focus does not repeat the work.
_LOOKUPS: WeakKeyDictionary[Itemsets, Lookup] = WeakKeyDictionary()
_INDEXES: WeakKeyDictionary[Transactions, RowIndex] = WeakKeyDictionary()


def lookup_of(frequent: Itemsets) -> Lookup:
    if frequent not in _LOOKUPS:
        _LOOKUPS[frequent] = Lookup(frequent)
    return _LOOKUPS[frequent]


def rows_of(data: Transactions) -> RowIndex:
    if data not in _INDEXES:
        _INDEXES[data] = RowIndex(data.rows, np.arange(len(data.names), dtype=np.int32))
    return _INDEXES[data]


@dataclass(frozen=True, eq=False)
class Family:
    """A downward-closed part of the frequent itemsets."""

    title: str
    summary: str
    secrets: Sets
    present: Array  #: For each frequent itemset.
    supports: Supports = lambda _, before: before

    def side(self, lookup: Lookup, nodes: Sets, before: Array, above: Sets) -> Side:
        """`nodes` are non-empty itemsets, `before` their original supports, and `above` as `Lookup` gives."""
        places = lookup.index.find(nodes)
        present = np.append(self.present, False)  # The spare place answers for the itemsets not found.
        maximal = present[places] & (above.sums(present[above.items]) == 0)
        minimal = (nodes.lengths == 1) | (nodes.sums(~present[lookup.index.find_subsets(nodes)]) == 0)
        is_secret = SetIndex(self.secrets).find(nodes) >= 0
        holds_secret = superset_mask(nodes, self.secrets)
        marks = []
        for k, (place, support) in enumerate(zip(places, self.supports(nodes, before).tolist(), strict=True)):
            if is_secret[k]:
                state = State.SECRET
            elif place < 0:
                state = State.INFREQUENT
            elif holds_secret[k]:
                state = State.SUPERSET
            else:
                state = State.KEPT if present[place] else State.LOST
            negative = minimal[k] and not present[place]
            border = Border.POSITIVE if maximal[k] else Border.NEGATIVE if negative else None
            marks.append(Mark(state, None if support < 0 else support, bool(present[place]), border))
        return Side(self.title, self.summary, tuple(marks))


def family_of(source: Any, frequent: Itemsets, problem: Problem | None) -> Family:
    """`source` is ORIGINAL, IDEAL, a Result or a Release."""
    if source == ORIGINAL:
        secrets = problem.secrets if problem else Sets.of([])
        return Family("Original", f"{len(frequent):,} frequent", secrets, np.ones(len(frequent), np.bool_))
    if problem is None:
        raise InputError("Only the original lattice can be drawn before there are secrets.")
    if source == IDEAL:
        return Family("Ideal", f"{len(problem.ideal):,} to keep", problem.secrets, problem.is_ideal)
    own = source.job.problem
    same_data = own.data is problem.data or own.data.digest == problem.data.digest
    if not same_data or own.min_count != problem.min_count:
        raise InputError(f"The result of {source.algorithm} is for other data, or another threshold.")
    if isinstance(source, Result):
        present = own.is_ideal.copy()
        supports: Supports = source.outcome.change.supports_after
        present[own.is_ideal] = ~source.outcome.is_lost
    else:
        present = source.counts > 0
        supports = partial(_released, source)
    kept = int(np.count_nonzero(present))
    if own.frequent is not frequent:  # Another mining may have listed them in another order.
        present = present[lookup_of(own.frequent).index.find(frequent.sets)]
    summary = f"{kept:,} kept, {len(own.ideal) - kept:,} lost"
    return Family(source.algorithm, summary, own.secrets, present, supports)


def _released(release: Any, nodes: Sets, _before: Array) -> Array:
    counts = np.append(release.counts, 0)[release.tree.index.find(nodes)]
    return np.where(counts > 0, counts, -1)
