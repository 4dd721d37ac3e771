"""Run any algorithm on a problem, and trust nothing that it returns."""

import time
from dataclasses import dataclass

import numpy as np

from fih_toolbox.hiding.algorithm import Algorithm, Options
from fih_toolbox.hiding.builtin import Deferred
from fih_toolbox.hiding.edits import EDITORS
from fih_toolbox.hiding.effect import Effect
from fih_toolbox.hiding.kinds.rounds import hide_in_rounds
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.solution import DONE, OPTIMAL, Solution
from fih_toolbox.mining.change import Change
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import FihError, HidingError
from fih_toolbox.model.progress import SILENT, Progress

# A later round makes few deletions, which need no long search.
_LATER_EFFORT = 0.01


@dataclass(frozen=True, eq=False)
class Hiding:
    """Checked edits, with what `Solution` says of them."""

    edits: Edits
    status: str
    seconds: float  #: The algorithm's own.
    gap: float | None = None
    lower_bound: int | None = None

    def with_edits(self, edits: Edits) -> "Hiding":
        """What the algorithm proved of its own edits does not hold for others."""
        if edits is self.edits:
            return self
        return Hiding(edits, DONE if self.status == OPTIMAL else self.status, self.seconds)


def run_algorithm(
    problem: Problem, algorithm: Algorithm, options: Options, progress: Progress = SILENT
) -> Hiding:
    if problem.stated_secrets and problem.settings.edit == "move":
        return _place_after_rounds(problem, algorithm, options, progress)
    if problem.stated_secrets:
        return _run_in_rounds(problem, algorithm, options, progress)
    if not len(problem.targets):
        return Hiding(Edits(), OPTIMAL, 0.0, lower_bound=0)
    progress.report("Finding the patterns to keep")
    posed = problem.with_decoys.less_frozen
    _ = posed.ideal, posed.held, posed.groups  # Shared work is charged to no algorithm.
    if algorithm.name != DEFAULT_ALGORITHM:  # That one seldom needs the border, which can take seconds.
        _ = posed.border
    progress.report(f"Running {algorithm.name}")
    began = time.perf_counter()
    try:
        returned = algorithm.function(posed, options, progress)
    except (FihError, MemoryError):
        raise
    except Exception as error:
        raise HidingError(f"{algorithm.name} failed: {type(error).__name__}: {error}") from error
    solution = Solution(returned) if isinstance(returned, Deletions) else returned
    if not isinstance(solution, Solution) or not isinstance(solution.deletions, Deletions):
        raise HidingError(f"{algorithm.name} returned {type(returned).__name__}, not Deletions.")
    deletions = Deletions.of(solution.deletions.rows, solution.deletions.items)
    change = Change.of(problem.data, Edits(deletions))
    edit = problem.settings.edit or "delete"
    if edit == "move" and solution.moves is not None:
        edits = Edits(deletions, moves=solution.moves)
    else:
        edits = EDITORS[edit](posed, deletions, progress)
    seconds = time.perf_counter() - began
    if len(edits.moves):
        change = Change.of(problem.data, edits)
    _check_ceilings(posed, algorithm.name, change)
    if len(edits.left_out) or len(edits.moves):
        check_guarantee(
            problem, algorithm.name, change if len(edits.moves) else Change.of(problem.data, edits)
        )
        # What it proved of deleting items says nothing of leaving their rows out, or of moving them.
        return Hiding(edits, DONE if solution.status == OPTIMAL else solution.status, seconds)
    check_guarantee(problem, algorithm.name, change)
    bound = solution.lower_bound
    if bound is not None:
        bound += len(problem.ideal) - len(posed.ideal)  # The patterns that go with the decoys.
    return Hiding(edits, solution.status, seconds, solution.gap, bound)


def _run_in_rounds(problem: Problem, algorithm: Algorithm, options: Options, progress: Progress) -> Hiding:
    rounds: list[Hiding] = []

    def solve(posed: Problem) -> Edits:
        given = dict(options)
        if rounds and given.get("time_limit"):
            given["time_limit"] = max(0.01, given["time_limit"] - sum(one.seconds for one in rounds))
        if rounds and isinstance(algorithm.function, Deferred) and "effort" in given:
            given["effort"] = _LATER_EFFORT
        if posed.settings.edit == "move":
            posed = posed.deleting
        rounds.append(run_algorithm(posed, algorithm, given, progress))
        return rounds[-1].edits

    edits = hide_in_rounds(problem, solve, algorithm.reads_rules, progress)
    if problem.settings.edit != "move":
        check_guarantee(problem, algorithm.name, Change.of(problem.data, edits))
    # What it proved of one way to pose the secrets says nothing of the others.
    status = next((one.status for one in rounds if one.status not in (DONE, OPTIMAL)), DONE)
    return Hiding(edits, status, sum(one.seconds for one in rounds))


def _place_after_rounds(
    problem: Problem, algorithm: Algorithm, options: Options, progress: Progress
) -> Hiding:
    """A link counts on its items' totals coming back. If too few find a place, it is hidden without that."""
    began = time.perf_counter()
    for planned in (problem, problem.deleting):
        hiding = _run_in_rounds(planned, algorithm, options, progress)
        edits = EDITORS["move"](problem.with_decoys, hiding.edits.deletions, progress)
        change = Change.of(problem.data, edits)
        if all(standing.is_hidden for standing in Effect(problem, change).standings):
            break
    check_guarantee(problem, algorithm.name, change)
    return Hiding(edits, hiding.status, time.perf_counter() - began)


def check_guarantee(problem: Problem, name: str, change: Change) -> None:
    """Every secret is hidden, and no protected item is lost."""
    data = problem.data
    for standing in Effect(problem, change).standings:
        if not standing.is_hidden:
            secret = standing.secret.statement.describe(data)
            raise HidingError(f"{name} did not hide {secret}: it is {standing.fact()}.")
    protected = problem.asked_to_protect
    changes = change.supports_after(Sets.singletons(protected), np.zeros(len(protected), np.int64))
    lost = protected[changes < 0]
    if len(lost):
        raise HidingError(f"{name} deleted the protected item {data.labels[lost[0]]}.")


def _check_ceilings(problem: Problem, name: str, change: Change) -> None:
    after = change.supports_after(problem.targets, problem.supports)
    over = np.flatnonzero(after > problem.ceilings)
    if len(over):
        k = over[0]
        raise HidingError(
            f"{name} left {problem.data.describe(problem.targets[k])} in {after[k]:,} transactions, "
            f"above its ceiling of {problem.ceilings[k]:,}."
        )
