"""One side of a lattice: which frequent itemsets it has, and what it says of a few chosen nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fih_toolbox.api.result import Result
from fih_toolbox.figures.scene import Border, Mark, Side, State
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.families import maximal_mask, superset_mask
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import SetIndex
from fih_toolbox.model.sets import Array, Sets

ORIGINAL, IDEAL = "original", "ideal"

# Kept for as long as their owners live, so that moving the focus does not repeat the work.
_INDEXES: WeakKeyDictionary[Itemsets, SetIndex] = WeakKeyDictionary()
_MAXIMAL: WeakKeyDictionary[Any, Array] = WeakKeyDictionary()


def index_of(frequent: Itemsets) -> SetIndex:
    if frequent not in _INDEXES:
        _INDEXES[frequent] = SetIndex(frequent.sets)
    return _INDEXES[frequent]


@dataclass(frozen=True, eq=False)
class Family:
    """A downward-closed part of the frequent itemsets."""

    title: str
    summary: str
    owner: Any  #: What it was made from.
    present: Array  #: For each frequent itemset.
    #: From itemsets and their original supports to their supports here; -1 where there is none.
    supports: Callable[[Sets, Array], Array] = lambda _, before: before

    def side(self, frequent: Itemsets, secrets: Sets, nodes: Sets, before: Array) -> Side:
        """`nodes` are non-empty itemsets, and `before` their original supports."""
        index = index_of(frequent)
        places = index.find(nodes)
        # A spare last place answers for the itemsets that are not found.
        present, maximal = (np.append(mask, False) for mask in (self.present, self._maximal(frequent)))
        minimal = (nodes.lengths == 1) | (nodes.sums(~present[index.find_subsets(nodes)]) == 0)
        is_secret, holds_secret = SetIndex(secrets).find(nodes) >= 0, superset_mask(nodes, secrets)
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
            border = Border.POSITIVE if maximal[place] else Border.NEGATIVE if negative else None
            marks.append(Mark(state, None if support < 0 else support, bool(present[place]), border))
        return Side(self.title, self.summary, tuple(marks))

    def _maximal(self, frequent: Itemsets) -> Array:
        if self.owner not in _MAXIMAL:
            maximal = self.present.copy()
            maximal[self.present] = maximal_mask(frequent.sets.take(self.present))
            _MAXIMAL[self.owner] = maximal
        return _MAXIMAL[self.owner]


def family_of(source: Any, frequent: Itemsets, problem: Problem | None) -> Family:
    """`source` is ORIGINAL, IDEAL, a Result or a Release."""
    if source == ORIGINAL:
        return Family("Original", f"{len(frequent):,} frequent", frequent, np.ones(len(frequent), np.bool_))
    if problem is None:
        raise InputError("Only the original lattice can be drawn before there are secrets.")
    if source == IDEAL:
        return Family("Ideal", f"{len(problem.ideal):,} to keep", problem, problem.is_ideal)
    own = source.job.problem
    if own.data is not problem.data or own.min_count != problem.min_count:
        raise InputError(f"The result of {source.algorithm} is for other data, or another threshold.")
    lost = source.metrics.side_effects
    summary = f"{len(own.ideal) - lost:,} kept, {lost:,} lost"
    if isinstance(source, Result):
        present = own.is_ideal.copy()
        present[own.is_ideal] = ~source.outcome.is_lost
        return Family(source.algorithm, summary, source, present, source.outcome.change.supports_after)
    released = source.itemsets
    places = index_of(released).find
    return Family(
        source.algorithm,
        summary,
        source,
        places(frequent.sets) >= 0,
        lambda nodes, _: np.append(released.counts, -1)[places(nodes)],
    )
