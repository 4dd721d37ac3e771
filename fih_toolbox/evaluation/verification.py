"""Prove the guarantee on data that was read back from a file."""

from fih_toolbox.files.dataset import Found
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import judge
from fih_toolbox.model.errors import HidingError, Remedy


def prove_hidden(problem: Problem, found: Found) -> None:
    """`found` has the item ids of the problem's data."""
    for standing in judge(problem.secrets, found.rows, found.transactions):
        if standing.is_hidden:
            continue
        items, remedies = standing.secret.items, []
        if found.spellings.keys() & items:
            remedies.append(Remedy("If every spelling is an item of its own", {"case": "keep"}))
        raise HidingError(
            f"Nothing was exported: {standing.secret.statement.describe(problem.data)} would be "
            f"{standing.fact()}{found.explain(items)}, and must be {standing.demand()}.",
            *remedies,
        )
