"""Cheap proofs of what any hiding must cost."""

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.itemsets import Itemsets

# Secrets are examined, the neediest first, until this many (itemset, 64 rows) pairs have been counted.
_MOST_WORK = 30_000_000
_MOST_ITEMS = 5_000_000  # In a larger family, even finding the itemsets concerned is not cheap.


def least_side_effects(problem: Problem, ideal: Itemsets) -> int:
    """No hiding loses fewer of these itemsets.

    Deleting an item from d of a secret's rows hits an itemset with that item in all but the rows that lack
    it. So each itemset can bear only so many deletions of each item, and a secret's need must be shared out
    among its items. Each itemset is counted for one secret at most, so the secrets' bounds add up.
    """
    if len(ideal.sets.items) > _MOST_ITEMS:
        return 0
    slack = ideal.counts - problem.min_count
    exposed = np.flatnonzero(slack < problem.needs.max())
    sets, slack = ideal.sets.take(exposed), slack[exposed]
    with_item, free = transpose(sets, len(problem.data.names)), np.ones(len(sets), np.bool_)
    total, work = 0, 0
    for secret in np.argsort(-problem.needs, kind="stable"):
        need, rows, per_item = (
            problem.needs[secret],
            problem.holders[secret],
            with_item.take(problem.victims[secret]),
        )
        near = ascending(per_item.items)
        near = near[free[near] & (slack[near] < need)]
        work += (len(near) + 1000) * (len(rows) // 64 + 16) + len(sets) // 4
        if work > _MOST_WORK:
            break
        tolerance = np.full(len(sets), need)
        tolerance[near] = slack[near] + len(rows) - supports(problem.rows.take(rows), sets.take(near))
        lost = _least_lost([np.sort(tolerance[per_item[k]]) for k in range(len(per_item))], need)
        if lost:
            total += lost
            free &= tolerance >= need
    return total


def _least_lost(tolerances: list[Array], need: int) -> int:
    """The least L for which the items can meet the need while none of them breaks more than L itemsets."""
    shortest = min(map(len, tolerances))
    allowed = np.sum([tolerance[:shortest] for tolerance in tolerances], axis=0)
    return int(np.searchsorted(allowed, need))


def least_deletions(problem: Problem) -> int:
    """No hiding deletes fewer items: secrets with no item in common cannot share a deletion."""
    taken, total = np.zeros(len(problem.data.names), np.bool_), 0
    for secret in np.argsort(-problem.needs, kind="stable"):
        if not taken[problem.victims[secret]].any():
            taken[problem.victims[secret]] = True
            total += int(problem.needs[secret])
    return total
