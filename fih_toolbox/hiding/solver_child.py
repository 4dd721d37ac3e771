"""The solver's own process: it states each program in PuLP, runs HiGHS, and streams answers back."""

from itertools import pairwise
from typing import Any

import highspy
import numpy as np
import pulp

from fih_toolbox.model.child import Channel
from fih_toolbox.model.program import Program
from fih_toolbox.model.sets import Array


def serve(channel: Channel) -> None:
    while True:
        _solve(channel, *channel.receive())


def _solve(channel: Channel, program: Program, start: Array, options: dict[str, Any]) -> None:
    """Send (values or None, bound, None) while searching, and HiGHS's status in the last place at the end."""
    model, variables = _state(program)
    interface = pulp.HiGHS(msg=False, **options)
    interface.createAndConfigureSolver(model)
    interface.buildSolverModel(model)
    # PuLP's own solve() takes no start, and calls a time limit "Optimal", so HiGHS is driven from here on.
    highs, columns = model.solverModel, np.array([variable.index for variable in variables], np.int32)
    highs.setSolution(len(columns), columns, start.astype(np.float64))

    def improved(event: Any) -> None:
        channel.send((np.array(event.data_out.mip_solution)[columns], event.data_out.mip_dual_bound, None))

    highs.cbMipImprovingSolution.subscribe(improved)
    highs.run()
    info = highs.getInfo()
    found = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
    values = np.array(highs.getSolution().col_value)[columns] if found else None
    channel.send((values, info.mip_dual_bound, highs.getModelStatus().name))


def _state(program: Program) -> tuple[Any, list[Any]]:
    model = pulp.LpProblem("hiding", pulp.LpMinimize)
    variables = [
        model.add_variable(f"x{k:09}", 0, upper, pulp.LpInteger)
        for k, upper in enumerate(program.upper.tolist())
    ]
    model += pulp.LpAffineExpression(list(zip(variables, program.costs.tolist(), strict=True)))
    constraints = program.constraints
    members = [variables[k] for k in constraints.variables.items.tolist()]
    terms = list(zip(members, constraints.coefficients.tolist(), strict=True))
    spans = pairwise(constraints.variables.offsets.tolist())
    for (first, end), bound in zip(spans, constraints.bounds.tolist(), strict=True):
        model += pulp.LpAffineExpression(terms[first:end]) >= bound
    return model, variables
