"""Max-Accuracy and its two coefficient-based refinements. They differ only in what a row costs."""

from collections.abc import Callable

import numpy as np

from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.published.cleaning import Cleaning, cbma_costs, clean_rows, hcba_costs
from fih_toolbox.hiding.published.limits import CutShort, Deadline, Preparing
from fih_toolbox.hiding.published.row_program import cheapest_rows, clean_cheapest, in_haste
from fih_toolbox.hiding.solution import Solution
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.progress import Progress


def ma(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Menon, Sarkar and Mukherjee, "Maximizing Accuracy of Shared Databases when Concealing Sensitive
    Patterns".

    Guarantee: the fewest changed rows, when the status is optimal; nothing about side effects.
    Cost: an integer program with a variable for each combination of secrets that a row holds.
    """
    rows, answer = cheapest_rows(
        problem, np.ones(len(problem.touched)), Deadline(options["time_limit"], progress)
    )
    return answer.solution(clean_rows(problem, rows))


def cbma(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Leloglu, Ayav and Ergenc, "Coefficient-Based Exact Approach for Frequent Itemset Hiding".

    Guarantee: the least total count of frequent itemsets that the chosen rows' victims are in.
    Cost: a pass over the frequent itemsets inside each distinct touched row, then the integer program.
    """
    return _by_cost(problem, cbma_costs, options, progress)


def hcba(problem: Problem, options: Options, progress: Progress) -> Solution:
    """Kagklis, Verykios, Tzimas and Tsakalidis, "An Integer Linear Programming Scheme to Sanitize Sensitive
    Frequent Itemsets".

    Guarantee: the least total of the rows' coefficients, which weigh endangered itemsets most.
    Cost: a pass over the ideal itemsets inside each distinct touched row, then the integer program.
    """
    return _by_cost(problem, hcba_costs, options, progress)


def _by_cost(
    problem: Problem,
    price: Callable[[Problem, Array, Progress], Cleaning],
    options: Options,
    progress: Progress,
) -> Solution:
    deadline = Deadline(options["time_limit"], progress)
    try:
        cleaning = price(problem, problem.groups.first, Preparing(deadline))
    except CutShort as cut:
        return in_haste(problem, deadline, cut.status)
    return clean_cheapest(problem, cleaning, deadline)
