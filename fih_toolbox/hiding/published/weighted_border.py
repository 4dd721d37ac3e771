"""The weighted border heuristic.

A *candidate* is a victim in a group of equal rows, and its *terms* are the border itemsets that deleting it
would lower. Weights only rise, so a cost worked out earlier is a lower bound. The candidates are the leaves
of a tournament tree of such bounds, where a node pays once for the leading terms that all its leaves share.
A deletion then revisits only the nodes that might still win, and the choice is still the exact minimum.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.published.border_terms import list_terms
from fih_toolbox.hiding.published.limits import Deadline, check_holdings, holdings
from fih_toolbox.hiding.published.one_by_one import Deleter, Turn, hide_in_turn
from fih_toolbox.hiding.solution import DONE, Solution
from fih_toolbox.model.arrays.kernel import inline_kernel, lean_kernel, u32, u64
from fih_toolbox.model.arrays.set_index import group_equal
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.progress import Progress

_MOST_HOLDINGS = 100_000_000


class _Tree(NamedTuple):
    """Node k has children 2k and 2k + 1. With n candidates, leaf n + c is candidate c."""

    terms: Array
    starts: Array  #: Where the terms of one of each node's leaves start.
    shared: Array  #: How many leading terms all of a node's leaves have in common.
    own: Array  #: The weight of a node's shared terms, less those of its parent.
    weighed: Array  #: The deletion at which `own` was last worked out; entry 0 counts the deletions.
    bounds: Array  #: At most `own` plus the lesser of the children's bounds.


def weighted_border(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Sun and Yu, "A Border-Based Approach for Hiding Sensitive Frequent Itemsets".

    Guarantee: each deletion is the lightest there is at its moment; nothing about the total.
    Cost: for each secret, a list of the border itemsets in each distinct row that holds it; for each
    deletion, a walk of the tree, which at worst weighs them all again.
    Once stopped, or past a `time_limit`, it renews the weights only every few hundred deletions.
    """
    _refuse_if_too_dense(problem)
    deadline = Deadline(options.get("time_limit") or np.inf, progress)
    rng = problem.rng()
    status = DONE

    def is_exact() -> bool:
        nonlocal status
        if status == DONE:
            status = deadline.status()
        return status == DONE

    def rule(turn: Turn) -> Deleter:
        return _lightest(turn, problem.min_count, 2 * len(problem.border), rng, is_exact)

    order = np.lexsort((problem.supports, -problem.targets.lengths))
    deletions = hide_in_turn(problem, order, rule, progress)
    return Solution(deletions, status)


def _refuse_if_too_dense(problem: Problem) -> None:
    """Check every secret's turn before the first one begins."""
    border = problem.border.sets
    if holdings(problem.distinct_rows, border) > _MOST_HOLDINGS:
        for target, victims in enumerate(problem.victims):
            groups = ascending(problem.groups.of[problem.holders[target]])
            watched = border.take(border.sums(np.isin(border.items, victims)) > 0)
            check_holdings(problem.distinct_rows.take(groups), watched, _MOST_HOLDINGS)


def _lightest(
    turn: Turn, min_count: int, lost: int, rng: np.random.Generator, is_exact: Callable[[], bool]
) -> Deleter:
    groups = group_equal(turn.rows)
    count, members = len(groups.first), groups.members
    terms, keys = list_terms(turn, turn.rows.take(groups.first))
    # Sorting by the commonest terms makes neighbours of the candidates that share them.
    candidates = np.lexsort((rng.random(len(keys)), keys, np.arange(len(keys)) // count))
    size = 2 * len(candidates)
    tree = _Tree(
        terms.items,
        np.tile(terms.offsets[candidates], 2),
        np.tile(terms.lengths[candidates], 2),
        np.zeros(size),
        np.full(size, -1),
        np.zeros(size),
    )
    _share_terms(tree)
    victim_of, group_of = np.divmod(candidates, count)
    weights, cursors = np.empty(len(turn.old)), members.offsets[:-1].copy()

    def delete(rows: Array, victims: Array) -> None:
        _delete(
            tree, group_of, victim_of, members.offsets[1:], members.items, cursors,
            turn.old, turn.now, weights, min_count, lost, is_exact(), rows, victims,
        )  # fmt: skip

    return delete


@lean_kernel
def _share_terms(tree: _Tree) -> None:
    terms, starts, shared = tree.terms, tree.starts, tree.shared
    for node in range(len(starts) // 2 - 1, 0, -1):
        left, right, same = starts[2 * node], starts[2 * node + 1], 0
        most = min(shared[2 * node], shared[2 * node + 1])
        while same < most and terms[left + same] == terms[right + same]:
            same += 1
        starts[node], shared[node] = left, same
    shared[0], tree.weighed[0] = 0, 0


@inline_kernel
def _weight(old: int, now: int, min_count: int, lost: int) -> float:
    return (old - now + 1) / (old - min_count) if now > min_count else float(lost + min_count - now)


@lean_kernel
def _delete(
    tree: _Tree,
    groups: Array,
    victims: Array,
    ends: Array,
    members: Array,
    cursors: Array,
    old: Array,
    now: Array,
    weights: Array,
    min_count: int,
    lost: int,
    exact: bool,
    out_rows: Array,
    out_victims: Array,
) -> None:
    terms, starts, shared, own, weighed, bounds = tree
    leaves = len(groups)
    for itemset in range(len(old)):
        weights[itemset] = _weight(old[itemset], now[itemset], min_count, lost)
    for step in range(len(out_rows)):
        node = 1
        weighed[0] += exact or step == 0
        while True:
            if weighed[node] != weighed[0]:
                total = 0.0
                for k in range(starts[node] + shared[node >> 1], starts[node] + shared[node]):
                    total += weights[u32(terms[u64(k)])]
                own[node], weighed[node] = total, weighed[0]
            if node < leaves:
                below = min(bounds[2 * node], bounds[2 * node + 1])
            else:
                below = 0.0 if cursors[groups[node - leaves]] < ends[groups[node - leaves]] else np.inf
            if own[node] + below > bounds[node]:
                bounds[node] = own[node] + below
                node = max(1, node >> 1)  # The parent may now prefer its other child.
            elif node < leaves:
                node = 2 * node + (bounds[2 * node + 1] < bounds[2 * node])
            else:
                break
        group = groups[node - leaves]
        out_rows[step], out_victims[step] = members[cursors[group]], victims[node - leaves]
        cursors[group] += 1
        for k in range(starts[node], starts[node] + shared[node]):
            now[terms[k]] -= 1
            if exact:
                weights[terms[k]] = _weight(old[terms[k]], now[terms[k]], min_count, lost)
