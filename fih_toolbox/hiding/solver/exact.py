"""The two algorithms that give every (row, item) deletion its own variable."""

import math
import time
from dataclasses import replace

from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.least_loss.search import Search
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.solution import OPTIMAL, TOO_LARGE, Solution
from fih_toolbox.hiding.solver.client import solve
from fih_toolbox.hiding.solver.deletion_program import MOST_PAIRS, state_program
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress

# The share of `least-loss`'s default effort that goes into the solver's start.
_START_EFFORT = 0.2


def exact(problem: Problem, options: Options, progress: Progress) -> Solution:
    """This project's exact method, for small problems.

    Guarantee: when the status is optimal, the fewest itemsets to keep are lost, then the fewest side
    effects, then the fewest deletions.
    Cost: an integer program with a variable for each deletion, and a constraint for each itemset at risk.
    """
    return _fewest_lost(problem, problem.ideal, options["time_limit"], progress)


def inline(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Gkoulalas-Divanis and Verykios, "An Integer Programming Approach for Frequent Itemset Hiding".

    Guarantee: when the status is optimal, the fewest ideal border itemsets are lost, then the fewest
    deletions. Once a border itemset is lost, nothing guards its subsets.
    Cost: an integer program with a variable for each deletion, and a constraint for each border itemset.
    """
    solution = _fewest_lost(
        replace(problem, keep=Sets.of([])), problem.border, options["time_limit"], progress
    )
    return replace(solution, lower_bound=None)  # It bounds the border's loss, not the side effects.


def _fewest_lost(problem: Problem, ideal: Itemsets, time_limit: float, progress: Progress) -> Solution:
    deadline, search = time.monotonic() + time_limit, Search(problem, ideal, progress)
    best, least_lost = search.run(_START_EFFORT, time_limit), search.least_lost
    scale = int(problem.needs.sum()) + 1  # One itemset outweighs all the deletions of a minimal hiding.
    bound, status = float(least_lost * scale + search.least_deleted), search.interruption
    if status is None and not search.is_optimal(best):
        if not search.stakes.complete or search.stakes.pairs + len(problem.holders.items) > MOST_PAIRS:
            status = TOO_LARGE
        else:
            program, start = state_program(problem, search.stakes, search.landscape, best, scale)
            answer = solve(program, start, max(0.01, deadline - time.monotonic()), progress)
            found = search.adopt(answer.values[: len(best.deleted)] > 0)
            best, bound, status = (
                min(best, found, key=lambda one: one.rank),
                max(bound, answer.bound),
                answer.status,
            )
            if not len(problem.keep):
                least_lost = max(least_lost, math.floor((bound + 1e-6) / scale))
    objective = best.rank[0] * scale + best.rank[1]
    if status is None or (search.stakes.complete and objective < bound + 0.5):
        return Solution(search.deletions(best), OPTIMAL, 0.0, least_lost)
    return Solution(search.deletions(best), status, max(0.0, 1 - bound / objective), least_lost)
