"""Prove the guarantee on data that was read back from a file."""

from functools import partial

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import judge
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.transactions import Transactions


def prove_hidden(problem: Problem, found: Transactions) -> None:
    """`found` has the item ids of the problem's data."""
    for standing in judge(problem.secrets, partial(supports, found.rows), found.filled):
        if not standing.is_hidden:
            raise HidingError(
                f"Nothing was exported: {problem.data.describe(standing.secret.items)} would be in "
                f"{standing.support:,} transactions, and must be in fewer than {standing.limit:,}."
            )
