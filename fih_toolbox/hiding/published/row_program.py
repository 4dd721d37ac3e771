"""The integer program that picks the cheapest touched rows to meet every need."""

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.published.cleaning import Cleaning, rough_costs
from fih_toolbox.hiding.published.limits import Deadline
from fih_toolbox.hiding.solution import DONE, OPTIMAL, Solution
from fih_toolbox.hiding.solver.client import Answer, solve
from fih_toolbox.hiding.solver.program import Constraints, Program
from fih_toolbox.model.arrays.set_index import group_equal
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets, ranks_within

# Up to this many secrets in need, the greedy start ranks the rows anew after each that it serves.
_FEW_SECRETS = 50


def clean_cheapest(problem: Problem, cleaning: Cleaning, deadline: Deadline) -> Solution:
    """`cleaning` is that of each distinct touched row."""
    group_of = problem.groups.of
    rows, answer = cheapest_rows(problem, cleaning.costs[group_of], deadline)
    victims = cleaning.victims.take(group_of[rows])
    return answer.solution(problem.deletions(rows[victims.owners], victims.items))


def in_haste(problem: Problem, deadline: Deadline, status: str) -> Solution:
    """For an algorithm that had no time to state its program. Nothing is proved of its objective."""
    solution = clean_cheapest(problem, rough_costs(problem, problem.groups.first), deadline)
    return Solution(solution.deletions, status, gap=1.0)


def solve_by(deadline: Deadline, program: Program, start: Array) -> Answer:
    """The solver's answer in the time that is left, or `start` if none is. No cost is negative."""
    if (status := deadline.status()) != DONE:
        return Answer(start, status, 1.0, 0.0)
    return solve(program, start, max(0.01, deadline.seconds_left), deadline.progress)


def cheapest_rows(problem: Problem, costs: Array, deadline: Deadline) -> tuple[Array, Answer]:
    """Rows with the same secrets and the same cost share one variable."""
    kinds = group_equal(problem.held)
    order = np.lexsort((problem.rng().random(len(costs)), costs, kinds.of))
    # Of the rows with the same secrets, no more than the greatest of their needs can be of use.
    secrets = problem.held.take(kinds.first)
    useful = np.maximum.reduceat(problem.needs[secrets.items], secrets.offsets[:-1])
    order = order[ranks_within(kinds.sizes) < np.repeat(useful, kinds.sizes)]
    starts = np.flatnonzero(np.r_[True, (np.diff(kinds.of[order]) != 0) | (np.diff(costs[order]) != 0)])
    sizes = np.diff(np.r_[starts, len(order)])
    held = problem.held.take(order[starts])
    prices = costs[order[starts]]

    start = greedy_cover(held, sizes, prices, problem.needs)
    if held.lengths.max() == 1:  # No row serves two secrets, so the cheapest rows of each are the optimum.
        answer = Answer(start, OPTIMAL, 0.0, float(prices @ start))
    else:
        needs = Constraints.at_least(transpose(held, len(problem.targets)), problem.needs)
        answer = solve_by(deadline, Program(prices, sizes, needs), start)
    return order[ranks_within(sizes) < np.repeat(answer.values, sizes)], answer


def greedy_cover(held: Sets, sizes: Array, costs: Array, needs: Array) -> Array:
    """How many rows of each group to take: always those that cost least for each secret still in need."""
    taken, needs = np.zeros(len(sizes), np.int64), needs.copy()
    while in_need := np.count_nonzero(needs > 0):
        serves = held.sums((needs > 0)[held.items])
        candidates = np.flatnonzero((serves > 0) & (taken < sizes))
        to_serve = -(-in_need // _FEW_SECRETS)
        for group in candidates[np.argsort(costs[candidates] / serves[candidates], kind="stable")]:
            if waiting := [need for need in needs[held[group]].tolist() if need > 0]:
                count = min(*waiting, sizes[group] - taken[group])
                taken[group] += count
                needs[held[group]] -= count
                to_serve -= count == min(waiting)
                if not to_serve:
                    break
    return taken
