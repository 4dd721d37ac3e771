"""The positive-border integer program, with its border from each of the three methods."""

import numpy as np

from fih_toolbox.borders.task import Task
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.published.cleaning import clean_rows
from fih_toolbox.hiding.published.limits import CutShort, Deadline, Preparing, check_holdings
from fih_toolbox.hiding.published.row_program import greedy_cover, in_haste, solve_by
from fih_toolbox.hiding.solution import DONE, Solution
from fih_toolbox.hiding.solver.client import warm_up
from fih_toolbox.hiding.solver.program import Constraints, Program
from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.model.arrays.set_index import SetIndex, group_equal
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets, ranks_within
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress

_STATING = "Setting up the solver"
_START_ROUNDS = 20
_STARTING_SHARE = 0.8  # Of the time limit. No new round begins after that.
_MOST_HOLDINGS = 20_000_000


def ilp(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Stavropoulos, Verykios and Kagklis, "A Transversal Hypergraph Approach for the Frequent Itemset Hiding
    Problem": the program that its tables call EPB-MA, with the border revised level-wise.

    Guarantee, when the status is optimal: the least total shortfall of the ideal border's supports, if each
    chosen row is counted as lost to all of them, and then the fewest rows. Nothing about side effects.
    Cost: the border, then an integer program with a constraint for each border itemset that is in danger.
    """
    return _hide(problem, "levelwise", options, progress)


def transversal(problem: Problem, options: Options, progress: Progress) -> Solution:
    """The same paper as `ilp`, with the border from minimal transversals, as it proposes.

    Guarantee and cost: those of `ilp`, whose program it solves, but for the border's method.
    """
    return _hide(problem, "transversal", options, progress)


def constraint(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Verykios, Stavropoulos, Zorkadis and Elmagarmid, "A Constraint-Based Model for the Frequent Itemset
    Hiding Problem": the border from constraint-based mining.

    Guarantee and cost: those of `ilp`, whose program it solves, but for the border's method.
    """
    return _hide(problem, "constraint", options, progress)


def _hide(problem: Problem, method: str, options: Options, progress: Progress) -> Solution:
    deadline = Deadline(options["time_limit"], progress)
    warm_up()
    try:
        return _by_program(problem, method, deadline)
    except CutShort as cut:
        return in_haste(problem, deadline, cut.status)


def _by_program(problem: Problem, method: str, deadline: Deadline) -> Solution:
    progress = Preparing(deadline)
    limit = max(MAX_ITEMSETS, 10 * len(problem.frequent))  # Mining has already passed the user's own limit.
    revised = Task(problem.data, problem.min_count, problem.targets, problem.frequent, limit, progress)
    # The ideal family's order makes the program the same whichever method found the border.
    border = problem.ideal.take(np.sort(SetIndex(problem.ideal.sets).find(revised.revise(method))))

    border = _in_danger(problem, border, progress)
    groups, targets = problem.groups, len(problem.targets)
    watched = Sets.join(problem.targets, border.sets)
    check_holdings(problem.distinct_rows, watched, _MOST_HOLDINGS)
    progress.report(_STATING)
    roles = transpose(holders(problem.distinct_rows, watched), len(groups.first))
    progress.report(_STATING)
    # Rows with the same secrets and the same border itemsets share one variable.
    kinds = group_equal(roles)
    kind_of = kinds.of[groups.of]
    sizes, roles = np.bincount(kind_of), roles.take(kinds.first)
    held, by_role = roles.keep(roles.items < targets), transpose(roles, targets + len(border))
    upper = np.minimum(sizes, np.maximum.reduceat(problem.needs[held.items], held.offsets[:-1]))

    spending, room = by_role.between(targets, len(by_role)), border.counts - problem.min_count
    weight = float(len(problem.data))
    # With no room, an itemset's slack is just its number of chosen rows, so it becomes part of their cost.
    costs = 1 + weight * np.bincount(spending.take(room == 0).items, minlength=len(sizes))
    spending, room = spending.take(room > 0), room[room > 0]
    most = spending.sums(upper[spending.items])
    spending, room, most = spending.take(most > room), room[most > room], most[most > room]

    needs = Constraints.at_least(by_role.between(0, targets), problem.needs)
    limits = Constraints.at_most(spending, room).plus(len(sizes) + np.arange(len(room)), 1.0)
    program = Program(
        np.r_[costs, np.full(len(room), weight)], np.r_[upper, most - room], Constraints.join(needs, limits)
    )
    progress.report(_STATING)
    answer = solve_by(deadline, program, _start(problem, program, held, spending, room, deadline))
    order = np.lexsort((problem.rng().random(len(kind_of)), kind_of))
    rows = order[ranks_within(sizes) < np.repeat(answer.values[: len(sizes)], sizes)]
    return answer.solution(clean_rows(problem, rows))


def _in_danger(problem: Problem, border: Itemsets, progress: Progress) -> Itemsets:
    """The border itemsets whose constraint can bind.

    An optimum has no spare row, so each of its rows holds a secret that loses exactly its need. An itemset
    thus loses, for each secret, no more than that need and no more than the rows that the two share.
    """
    border = border.take(border.counts - supports(problem.rows, border.sets) < problem.min_count)
    worst = np.zeros(len(border), np.int64)
    for target, need in enumerate(problem.needs):
        progress.report(_STATING)
        worst += np.minimum(need, supports(problem.rows.take(problem.holders[target]), border.sets))
    return border.take(border.counts - worst < problem.min_count)


def _start(
    problem: Problem, program: Program, held: Sets, spending: Sets, room: Array, deadline: Deadline
) -> Array:
    """The best of a few greedy covers. Each charges more for the itemsets that the ones before overspent."""
    count = len(held)
    starts = []
    costs, weights = program.costs[:count], program.costs[count:]
    overspent = np.zeros(len(room))
    for done in range(_START_ROUNDS):
        charges = np.repeat(weights * overspent / max(1, done), spending.lengths)
        prices = costs + np.bincount(spending.items, charges, count)
        taken = greedy_cover(held, program.upper[:count], prices, problem.needs)
        slacks = np.maximum(0, spending.sums(taken[spending.items]) - room)
        starts.append(np.r_[taken, slacks])
        overspent += slacks > 0
        if not slacks.any() or deadline.status(_STARTING_SHARE) != DONE:
            break
    return min(starts, key=lambda start: program.costs @ start)
