"""Turn an algorithm's deletions into the kind of edit that was asked for."""

from collections.abc import Callable

import numpy as np

from fih_toolbox.hiding.moves.placing import place
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import HidingError, Remedy
from fih_toolbox.model.progress import Progress


def _delete(_problem: Problem, deletions: Deletions, _progress: Progress) -> Edits:
    return Edits(deletions)


def _leave_out(problem: Problem, deletions: Deletions, _progress: Progress) -> Edits:
    """The rows that would have changed are left out, and more where a share of the rest calls for it."""
    chosen = np.isin(problem.touched, deletions.changed_rows)
    # A row that holds more secrets does more good.
    preference = problem.held.lengths + problem.rng().random(len(chosen))
    return Edits(left_out=problem.touched[rows_to_leave_out(problem, chosen, preference)])


#: By the names in `EDITS`.
EDITORS: dict[str, Callable[[Problem, Deletions, Progress], Edits]] = {
    "delete": _delete,
    "rows": _leave_out,
    "move": place,
}


def rows_to_leave_out(problem: Problem, chosen: Array, preference: Array, trim: bool = False) -> Array:
    """For each touched row, whether it goes: those `chosen`, then the most preferred until all is hidden.

    With `trim`, the least preferred come back wherever they can.
    """
    rows, held = problem.rows, problem.held
    may_go = rows.sums(np.isin(rows.items, problem.protected)) == 0
    gone, order = chosen & may_go, np.flatnonzero(may_go)
    order = order[np.argsort(-preference[order], kind="stable")]
    while True:
        remaining = problem.data.filled - int(np.count_nonzero(gone))
        left = problem.supports - problem.holders.sums(gone[problem.holders.items])
        excess = left - problem.ceilings_among(remaining)
        if (
            not remaining
            or not (excess > 0).any()
            or not _take(held.offsets, held.items, order, gone, excess)
        ):
            break
    if not remaining or (excess > 0).any():
        cause = "no row would be left" if may_go.all() else "too many of their rows hold a protected item"
        raise HidingError(
            f"The secrets cannot be hidden by leaving rows out: {cause}.",
            Remedy("To delete items instead", {"edit": "delete"}),
        )
    if trim:
        _give_back(held.offsets, held.items, order[::-1].copy(), gone, excess)
    return gone


@kernel
def _take(offsets: Array, held: Array, order: Array, gone: Array, excess: Array) -> int:
    """Leave out each row that holds a target with an excess, and say how many went."""
    taken = 0
    for row in order:
        targets = held[offsets[row] : offsets[row + 1]]
        if not gone[row] and (excess[targets] > 0).any():
            gone[row] = True
            excess[targets] -= 1
            taken += 1
    return taken


@kernel
def _give_back(offsets: Array, held: Array, order: Array, gone: Array, excess: Array) -> None:
    for row in order:
        targets = held[offsets[row] : offsets[row + 1]]
        if gone[row] and (excess[targets] < 0).all():
            gone[row] = False
            excess[targets] += 1
