import itertools

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fih_toolbox.hiding.solver import client as solver
from fih_toolbox.hiding.solver.program import Constraints, Program
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.progress import Progress


def cover(seed, size, rows):
    rng = np.random.default_rng(seed)
    sets = Sets.of(rng.choice(size, 3, replace=False) for _ in range(rows))
    costs = rng.integers(5, 9, size).astype(float)
    return Program(costs, np.ones(size, int), Constraints.at_least(sets, np.ones(rows))), np.ones(size)


class Meddler(Progress):
    """Does something to the solver's process at the first sign of work."""

    def __init__(self, action):
        solver.warm_up()
        self.child, self.action = solver._idle[-1], action

    def report(self, text, fraction=None):
        action, self.action = self.action, lambda _: None
        action(psutil.Process(self.child.pid)) if self.child.alive else None


@settings(max_examples=15)
@given(st.integers(0, 1000))
def test_the_optimum_matches_brute_force(seed):
    program, start = cover(seed, 7, 6)
    points = (np.array(point) for point in itertools.product([0, 1], repeat=7))
    best = min(program.costs @ point for point in points if program.constraints.met_by(point))
    answer = solver.solve(program, start, 30)
    assert (program.costs @ answer.values, answer.status, answer.gap) == (best, "optimal", 0)


@pytest.mark.parametrize(
    ("action", "status"), [(psutil.Process.suspend, "time limit"), (psutil.Process.kill, "solver failed")]
)
def test_a_solver_that_hangs_or_dies_leaves_a_feasible_answer(action, status):
    program, start = cover(0, 400, 3000)
    meddler = Meddler(action)
    answer = solver.solve(program, start, 0.5, meddler)
    assert answer.status == status and answer.gap > 0
    assert program.constraints.met_by(answer.values)
    assert not meddler.child.alive


def test_a_time_limit_is_never_called_optimal():
    answer = solver.solve(*cover(0, 400, 3000), 0.3)
    assert answer.status == "time limit" and answer.gap > 0


def test_ctrl_c_ends_the_solver():
    def interrupt(_):
        raise KeyboardInterrupt

    meddler = Meddler(interrupt)
    with pytest.raises(KeyboardInterrupt):
        solver.solve(*cover(0, 400, 3000), 30, meddler)
    assert not meddler.child.alive
