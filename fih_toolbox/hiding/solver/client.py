"""Solve an integer program in a child process, since HiGHS can overrun its own time limit tenfold."""

import atexit
import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.hiding.solution import FEASIBLE, OPTIMAL, SOLVER_FAILED, STOPPED, TIME_LIMIT, Solution
from fih_toolbox.hiding.solver.program import Program
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.system.child import Child, ChildDied

# Past its limit, the child has this long to report its bound before it is killed.
_GRACE_SECONDS = 0.5
_STATUSES = {"kOptimal": FEASIBLE, "kSolutionLimit": FEASIBLE, "kTimeLimit": TIME_LIMIT}

# A child that has finished waits here, which spares the next program its start-up.
_idle: list[Child] = []


@dataclass(frozen=True, eq=False)
class Answer:
    values: Array  #: Integers that meet every constraint.
    status: str
    gap: float
    bound: float  #: The objective cannot be lower.

    def solution(self, deletions: Deletions) -> Solution:
        return Solution(deletions, self.status, self.gap)


def solve(
    program: Program, start: Array, time_limit: float, progress: Progress = SILENT, **highs_options: Any
) -> Answer:
    """The best answer found in time, never worse than the feasible `start`, even if the solver dies."""
    assert program.constraints.met_by(start), "the start must be feasible"
    best, bound = start.astype(np.int64), float(np.minimum(program.costs, 0) @ program.upper)
    if program.costs @ best <= bound:
        return Answer(best, OPTIMAL, 0.0, bound)
    began, child, ending, status = time.monotonic(), _take_child(), None, None
    try:
        child.send((program, start, {"time_limit": float(time_limit), "mip_rel_gap": 0.0, **highs_options}))
        while status is None:
            elapsed = time.monotonic() - began
            progress.report("Running the solver", min(1.0, elapsed / max(time_limit, 1e-9)))
            if message := child.receive(timeout=0.1):
                values, proved, ending = message
                best = _better(program, best, values)
                bound = max(bound, proved) if math.isfinite(proved) else bound
            if ending:
                status = _STATUSES.get(ending, SOLVER_FAILED)
            elif progress.should_stop():
                status = STOPPED
            elif elapsed > time_limit + _GRACE_SECONDS:
                status = TIME_LIMIT
    except ChildDied:
        status = SOLVER_FAILED
    finally:
        if ending:
            _idle.append(child)
        else:
            child.kill()
    objective = float(program.costs @ best)
    if objective - bound <= 1e-6 + 1e-12 * abs(objective):
        return Answer(best, OPTIMAL, 0.0, objective)
    return Answer(best, status, (objective - bound) / max(abs(objective), abs(bound)), bound)


def warm_up() -> None:
    """Start the child now, so that it loads while the caller builds its program."""
    _idle.append(_take_child())


def _take_child() -> Child:
    child = _idle.pop() if _idle else None
    return child if child and child.alive else Child("fih_toolbox.hiding.solver.child")


def _better(program: Program, best: Array, values: Array | None) -> Array:
    if values is None:
        return best
    rounded = np.rint(values).astype(np.int64)
    improves = program.costs @ rounded < program.costs @ best
    return rounded if improves and program.constraints.met_by(rounded) else best


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().kill()
