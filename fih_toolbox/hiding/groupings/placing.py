"""Place the deleted items within some terms."""

import numpy as np

from fih_toolbox.hiding.groupings.terms import Terms, watched_items
from fih_toolbox.hiding.moves.placing import Placing
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.edits import Edits, Moves
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.progress import Progress

_MOST_SPLIT = 0.05


def check_movable(problem: Problem, terms: Terms) -> None:
    """A moved line takes its new transaction's value, so the transaction must have just one."""
    for grouping in terms.groupings:
        is_split = grouping.of_rows(problem.data) == grouping.SEVERAL
        if is_split.sum() > _MOST_SPLIT * np.count_nonzero(problem.data.rows.lengths > 1):
            raise InputError(
                f"Items cannot move while {grouping.column} is sent, since it differs within transactions.",
                Remedy("To delete items instead", {"edit": "delete"}),
                Remedy(f"To send it without {grouping.column}", {"columns": None}),
            )


def place_within(problem: Problem, terms: Terms, edits: Edits, progress: Progress, jointly: bool) -> Edits:
    """`edits` meet the terms, and move only what was sent before."""
    data, is_alias = problem.data, np.zeros(problem.data.occurrences, np.bool_)
    for grouping in terms.groupings:
        if grouping.named_by:
            is_other = (grouping.items != data.rows.items[grouping.places]) & np.isin(
                grouping.items, watched_items(problem)
            )
            is_alias[grouping.places[is_other]] = True
    jointly = jointly and not is_alias.any()
    placed = Placing(problem.with_decoys, edits, progress, jointly, terms.groupings, terms.frozen).run()
    # A line that another column names as a secret's item would take that item along, so it stays deleted.
    moves = placed.moves
    stays = ~is_alias[data.rows.find(moves.rows, moves.items)] | np.isin(moves.rows, terms.frozen)
    return Edits(placed.deletions, moves=Moves(moves.rows[stays], moves.items[stays], moves.targets[stays]))
