"""Hide secrets of any kind: pose them as plain targets, solve that, count again, and repeat.

Deleting for one secret can revive a rule or a link, since it lowers the support of a side. Each round lowers
the support of every secret that it poses, and a secret that no row holds is hidden, so the rounds end.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fih_toolbox.hiding.kinds.aims import aims_of
from fih_toolbox.hiding.kinds.posing import Posed, demands_of, pose, within_reach
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.transactions import Transactions

_MOST_ROUNDS = 200


def hide_in_rounds(
    problem: Problem, solve: Callable[[Posed], Edits], reads_rules: bool, progress: Progress
) -> Edits:
    """`solve` gives checked edits for a plain problem."""
    aims, edits = aims_of(problem), Edits()
    data, rows = problem.data, np.arange(len(problem.data))
    for _ in range(_MOST_ROUNDS):
        frozen = np.flatnonzero(np.isin(rows, problem.frozen))
        demands = within_reach(demands_of(problem, aims, data, reads_rules), data.rows.take(frozen))
        if not demands:
            return edits
        posed = replace(pose(problem, data, demands, reads_rules, progress), frozen=frozen)
        edits = _together(edits, _in_the_data(posed, solve(posed)), rows)
        data, rows = _remaining(problem.data, edits)
    secret = demands[0].goal.statement.describe(problem.data)
    raise HidingError(f"The secrets cannot all be met: hiding the others keeps bringing back {secret}.")


def _in_the_data(posed: Posed, edits: Edits) -> Edits:
    """A family's deletion is that of each member in the row."""
    members = posed.pooling.members(edits.deletions.items)
    rows = edits.deletions.rows[members.owners]
    is_there = posed.data.rows.find(rows, members.items) >= 0
    return replace(edits, deletions=Deletions.of(rows[is_there], members.items[is_there]))


def _together(earlier: Edits, later: Edits, rows: Array) -> Edits:
    """`later` numbers only `rows`, those that `earlier` did not leave out."""
    deletions = Deletions.of(
        np.append(earlier.deletions.rows, rows[later.deletions.rows]),
        np.append(earlier.deletions.items, later.deletions.items),
    )
    return Edits(deletions, np.union1d(earlier.left_out, rows[later.left_out]))


def _remaining(data: Transactions, edits: Edits) -> tuple[Transactions, Array]:
    after, rows = data.edited(edits), np.delete(np.arange(len(data)), edits.left_out)
    return (replace(after, rows=after.rows.take(rows)) if len(edits.left_out) else after), rows
