"""FHSAR, the one hiding method in SPMF."""

import heapq

import numpy as np

from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.kinds.posing import Posed
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import RuleSecret
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.progress import Progress


def fhsar(problem: Problem, options: Options, progress: Progress) -> Deletions:
    """Weng, Chen and Lo, "A Novel Algorithm for Completely Hiding Sensitive Association Rules", 2008.

    A row weighs m / 2^(length - 1), where m is the most of its secrets that share one item. That item leaves
    the heaviest row, and the secrets that are then hidden are dropped. Only that row is weighed again,
    so as in SPMF a row may lose its item for a secret that is hidden by then, and ties between items go the
    same way in every row.

    Guarantee: each secret was hidden when it was dropped. The runner repeats it for any that came back.
    Cost: for each deletion, a pass over the secrets of its row, and a step of a heap.
    """
    count, victims = len(problem.targets), list(problem.victims)
    lefts: list[list[int]] = [[] for _ in range(count)]
    # A rule is hidden under its floor, or under its confidence times the support of its left side.
    floors, confidences, left_supports = problem.ceilings + 1, np.zeros(count), np.zeros(count, np.int64)
    if isinstance(problem, Posed) and problem.settings.edit != "rows":  # With rows, the ceilings decide.
        for k, demand in enumerate(problem.demands):
            if isinstance(rule := demand.goal, RuleSecret):
                lefts[k] = list(map(problem.pooling.item, rule.stated.left))
                victims[k] = tuple(np.setdiff1d(problem.targets[k], problem.protected))
                floors[k] = min(floors[k], rule.limit(problem.data.filled) if rule.rare_will_do else 1)
                confidences[k], left_supports[k] = rule.confidence * (1 - 1e-12), demand.supports[1]
    rows, universe = problem.rows, len(problem.data.names)
    left_sets, offered = Sets.of(lefts), Sets.of(victims)
    by_item, is_gone = transpose(left_sets, universe), np.zeros(len(rows.items), np.bool_)
    _delete(
        (rows.offsets, rows.items), (problem.held.offsets, problem.held.items),
        (problem.targets.offsets, problem.targets.items), (offered.offsets, offered.items),
        (left_sets.offsets, left_sets.items), (by_item.offsets, by_item.items),
        problem.supports.copy(), left_supports, floors, confidences,
        problem.rng().random(universe)[rows.items], is_gone,
    )  # fmt: skip
    return problem.deletions(rows.owners[is_gone], rows.items[is_gone])


FlatSets = tuple[Array, Array]  # The offsets and items of `Sets`.


@kernel
def _members(sets: FlatSets, index: int) -> Array:
    return sets[1][sets[0][index] : sets[0][index + 1]]


@kernel
def _still_held(held: Array, targets: FlatSets, is_open: Array, is_here: Array) -> Array:
    is_held = is_open[held]
    for k in range(len(held)):
        is_held[k] &= is_here[_members(targets, held[k])].all()
    return held[is_held]


@kernel
def _delete(
    rows: FlatSets,
    held: FlatSets,
    targets: FlatSets,
    victims: FlatSets,
    lefts: FlatSets,
    lefts_by_item: FlatSets,
    supports: Array,
    left_supports: Array,
    floors: Array,
    confidences: Array,
    tie_breaks: Array,
    is_gone: Array,
) -> None:
    universe = len(lefts_by_item[0]) - 1
    is_here, shared = np.zeros(universe, np.bool_), np.zeros(universe, np.int64)
    is_open = np.ones(len(supports), np.bool_)
    # A row's entry has its lightness and the place of the item to delete. Each is weighed before any edit.
    queue = [(-np.inf, row, -1) for row in range(len(rows[0]) - 1)]
    while queue and is_open.any():
        _, row, place = heapq.heappop(queue)
        items, gone = _members(rows, row), is_gone[rows[0][row] : rows[0][row + 1]]
        is_here[items] = ~gone
        whole = _still_held(_members(held, row), targets, is_open, is_here)
        if place >= 0:
            for target in _members(lefts_by_item, items[place]):
                left_supports[target] -= is_here[_members(lefts, target)].all()
            gone[place], is_here[items[place]] = True, False
        for target in whole:
            if is_here[_members(targets, target)].all():
                shared[_members(victims, target)] += 1
            else:
                supports[target] -= 1
                limit = max(floors[target], confidences[target] * left_supports[target])
                is_open[target] = supports[target] >= limit
        counts = shared[items]
        is_here[items] = False
        shared[items] = 0
        if counts.any():
            lightness = len(items) - gone.sum() - np.log2(counts.max())
            heapq.heappush(
                queue, (lightness, row, int((counts + tie_breaks[rows[0][row] : rows[0][row + 1]]).argmax()))
            )
