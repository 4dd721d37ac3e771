"""Run any algorithm on a problem, and trust nothing that it returns."""

import time
from dataclasses import replace

import numpy as np

from fih_toolbox.hiding.algorithm import Algorithm, Options
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.solution import OPTIMAL, Solution
from fih_toolbox.mining.change import Change
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.errors import FihError, HidingError
from fih_toolbox.model.progress import SILENT, Progress


def run_algorithm(
    problem: Problem, algorithm: Algorithm, options: Options, progress: Progress = SILENT
) -> tuple[Solution, float]:
    """The checked solution, and the seconds that the algorithm itself took."""
    if not len(problem.targets):
        return Solution(Deletions.of([], []), OPTIMAL, lower_bound=0), 0.0
    progress.report("Finding the ideal itemsets")
    _ = problem.border, problem.held, problem.groups  # Shared work is charged to no algorithm.
    progress.report(f"Running {algorithm.name}")
    began = time.perf_counter()
    try:
        returned = algorithm.function(problem, options, progress)
    except (FihError, MemoryError):
        raise
    except Exception as error:
        raise HidingError(f"{algorithm.name} failed: {type(error).__name__}: {error}") from error
    seconds = time.perf_counter() - began
    solution = Solution(returned) if isinstance(returned, Deletions) else returned
    if not isinstance(solution, Solution) or not isinstance(solution.deletions, Deletions):
        raise HidingError(f"{algorithm.name} returned {type(returned).__name__}, not Deletions.")
    deletions = Deletions.of(solution.deletions.rows, solution.deletions.items)
    _check(problem, algorithm.name, deletions)
    return replace(solution, deletions=deletions), seconds


def _check(problem: Problem, name: str, deletions: Deletions) -> None:
    data = problem.data
    after = Change.of(data, deletions).supports_after(problem.targets, problem.supports)
    for k in np.flatnonzero(after > problem.ceilings):
        raise HidingError(
            f"{name} left {data.describe(problem.targets[k])} in {after[k]:,} transactions, "
            f"above its ceiling of {problem.ceilings[k]:,}."
        )
    for item in np.intersect1d(deletions.items, problem.protected):
        raise HidingError(f"{name} deleted the protected item {data.labels[item]}.")
