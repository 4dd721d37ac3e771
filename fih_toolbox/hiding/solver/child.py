"""The solver's own process: it states each program in PuLP, runs HiGHS, and streams answers back.

Python 3.11 gets PuLP 3 and later ones get PuLP 4, so this keeps to what both have.
"""

from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import highspy
import numpy as np
import pulp

from fih_toolbox.hiding.solver.program import Program
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.system.child import Channel


def serve(channel: Channel) -> None:
    """Send (values, bound, None) while searching, and (values or None, bound, HiGHS's status) at the end."""
    while True:
        program, start, options = channel.receive()
        solver = _StreamingHighs(channel, start, options)
        _state(program).solve(solver)
        channel.send(solver.last_message)


class _StreamingHighs(pulp.HiGHS):
    """PuLP 3 passes no start and calls a time limit "Optimal", so the run itself is driven from here."""

    def __init__(self, channel: Channel, start: Array, options: dict[str, Any]) -> None:
        super().__init__(msg=False, **options)
        self._channel, self._start = channel, start

    def callSolver(self, model: Any, **_: Any) -> None:
        highs, numbers = model.solverModel, [int(variable.name[1:]) for variable in model.variables()]

        def values(columns: Any) -> Array:
            found = np.zeros(len(self._start))  # PuLP may leave out a variable that nothing uses.
            found[numbers] = columns
            return found

        def improved(event: Any) -> None:
            self._channel.send((values(event.data_out.mip_solution), event.data_out.mip_dual_bound, None))

        highs.setSolution(len(numbers), np.arange(len(numbers), dtype=np.int32), 1.0 * self._start[numbers])
        highs.cbMipImprovingSolution.subscribe(improved)
        highs.run()
        info = highs.getInfo()
        feasible = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
        best = values(highs.getSolution().col_value) if feasible else None
        self.last_message = (best, info.mip_dual_bound, highs.getModelStatus().name)


def _state(program: Program) -> Any:
    model = pulp.LpProblem("hiding", pulp.LpMinimize)
    uppers = program.upper.tolist()
    variables = [model.add_variable(f"x{k:09}", 0, upper, pulp.LpInteger) for k, upper in enumerate(uppers)]
    model += _weighted_sum(zip(program.costs.tolist(), variables, strict=True))
    constraints = program.constraints
    members = [variables[k] for k in constraints.variables.items.tolist()]
    terms = list(zip(constraints.coefficients.tolist(), members, strict=True))
    spans = pairwise(constraints.variables.offsets.tolist())
    for (first, end), bound in zip(spans, constraints.bounds.tolist(), strict=True):
        model += _weighted_sum(terms[first:end]) >= bound
    return model


def _weighted_sum(terms: Iterable[tuple[float, Any]]) -> Any:
    """A product is slow in PuLP, so each run of equal coefficients is multiplied once."""
    runs = groupby(terms, key=itemgetter(0))
    return pulp.lpSum([weight * pulp.lpSum([variable for _, variable in run]) for weight, run in runs])
