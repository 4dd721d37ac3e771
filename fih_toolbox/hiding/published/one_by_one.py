"""The frame of the heuristics that hide one secret at a time while they watch the ideal border."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.progress import Progress

# A kernel makes this many deletions and comes back, so that progress shows and Ctrl-C is heard.
_STRIDE = 512


@dataclass(frozen=True, eq=False)
class Turn:
    """One secret's turn, after the deletions made for those before it. Its items are numbered anew from 0."""

    rows: Sets  #: The rows that still hold the secret, in file order, with only the items that matter.
    border: Sets  #: The border itemsets that hold a victim, best supported first.
    by_victim: Sets  #: For each victim, which of `border` hold it.
    old: Array  #: The original support of each of `border`.
    now: Array  #: Its present support, which the rule keeps true.


#: Fills two equal arrays with the next deletions: places in `Turn.rows`, and places among the victims.
Deleter = Callable[[Array, Array], None]


def hide_in_turn(
    problem: Problem, order: Array, rule: Callable[[Turn], Deleter], progress: Progress
) -> Deletions:
    """Bring each target down to its ceiling, in this order, by one deletion a row."""
    border = problem.border.by_support()
    universe = len(problem.data.names)
    by_item = transpose(border.sets, universe)
    now = border.counts.copy()
    gone = np.int32(universe)  # A deleted item is overwritten with this id, which nothing else has.
    rows = Sets(problem.rows.offsets, problem.rows.items.copy())
    numbers = np.full(universe + 1, -1, np.int32)
    for done, target in enumerate(order):
        victims, holding = problem.victims[target], problem.holders[target]
        for victim in victims:
            holding = holding[rows.find(holding, np.full(len(holding), victim)) >= 0]
        need = len(holding) - int(problem.ceilings[target])
        if need <= 0:
            continue
        by_victim = by_item.take(victims)
        watched, local = np.unique(by_victim.items, return_inverse=True)
        itemsets, whole = border.sets.take(watched), rows.take(holding)
        items, places = np.unique(itemsets.items, return_inverse=True)
        numbers[items] = np.arange(len(items))
        numbered = numbers[whole.items]
        numbers[items] = -1
        turn = Turn(
            Sets(whole.offsets, numbered).keep(numbered >= 0),
            Sets(itemsets.offsets, places.astype(np.int32)),
            Sets(by_victim.offsets, local.astype(np.int32)),
            border.counts[watched],
            now[watched],
        )
        delete = rule(turn)
        picked, chosen = np.empty((2, need), np.int64)
        for start in range(0, need, _STRIDE):
            progress.report("Hiding the secrets in turn", (done + start / need) / len(order))
            delete(picked[start : start + _STRIDE], chosen[start : start + _STRIDE])
        now[watched] = turn.now
        rows.items[rows.find(holding[picked], victims[chosen])] = gone
    deleted = np.flatnonzero(rows.items == gone)
    return problem.deletions(np.searchsorted(rows.offsets, deleted, "right") - 1, problem.rows.items[deleted])
