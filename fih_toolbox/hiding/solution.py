"""What an algorithm gives back."""

from dataclasses import dataclass

from fih_toolbox.model.edits import Deletions, Moves

#: The algorithm ran to its end, and claims nothing about how good the result is.
DONE = "done"
#: The algorithm's own objective is proved to be at its best.
OPTIMAL = "optimal"
#: The solver ended within its tolerance, or its budget of nodes, of the best; see the gap.
FEASIBLE = "feasible"
TIME_LIMIT = "time limit"
STOPPED = "stopped"
SOLVER_FAILED = "solver failed"
#: The integer program was not tried. The answer is a search's, for the same objective; see the gap.
TOO_LARGE = "too large to prove"


@dataclass(frozen=True, eq=False)
class Solution:
    """Deletions that hide every secret. An algorithm with nothing to add may return them bare."""

    deletions: Deletions
    status: str = DONE
    #: How far the objective may be from its best, as a share of it, where a solver can tell.
    gap: float | None = None
    #: No hiding of this problem has fewer side effects, where that is proved.
    lower_bound: int | None = None
    #: Where the deleted items go, if moves were asked for and the algorithm plans them itself.
    moves: Moves | None = None
