"""Inverse mining: rows whose supports match a release, and in which its negative border is infrequent."""

import numpy as np

from fih_toolbox.hiding.solution import DONE, OPTIMAL, SOLVER_FAILED
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.system.child import Child, ChildDied
from fih_toolbox.releases.synthesis.draft import Mixture
from fih_toolbox.releases.synthesis.fitting import MOST_CONSTRAINTS, Fitter, Pace
from fih_toolbox.releases.synthesis.ledger import Ledger

_MOST_FIRST_COLUMNS = 10_000
_WORTH_SOLVING = 1e-5  # The least mean error.
_SOLVER_SHARE = 0.85  # Of the time. The rest is for rounding and repair.
_SOLVER = "fih_toolbox.releases.synthesis.generation"


def invert(ledger: Ledger, rng: np.random.Generator, pace: Pace) -> tuple[Mixture, Array, str]:
    """The best database found, its counts in the ledger, and a status.

    Local search gives the first columns. If they already match, the program has nothing to gain.
    """
    fitter = Fitter(ledger, rng, pace)
    best, counts = fitter.repair(*fitter.build())
    if ledger.errors(counts).mean() > _WORTH_SOLVING and len(ledger.wanted) <= MOST_CONSTRAINTS:
        common = np.argsort(-best.copies, kind="stable")[:_MOST_FIRST_COLUMNS]
        if solved := _solve(ledger, best.rows.take(common), int(rng.integers(1 << 31)), pace):
            whole = solved.rounded(ledger.transactions)
            repaired, new_counts = fitter.repair(whole, ledger.counts(*whole))
            if ledger.errors(new_counts).sum() < ledger.errors(counts).sum():
                best, counts = repaired, new_counts
    return best, counts, pace.status if ledger.errors(counts).any() else OPTIMAL


def _solve(ledger: Ledger, start: Sets, seed: int, pace: Pace) -> Mixture | None:
    """The solver's last answer. It runs in a child, since only a process can be held to a time limit."""
    if pace.status != DONE:
        return None
    child = Child(_SOLVER)
    latest = None
    try:
        child.send((ledger, start, seed))
        while pace.allows("Running the solver", _SOLVER_SHARE):
            message = child.receive(timeout=0.1)
            if message is False:
                break
            latest = message or latest
    except ChildDied:
        pace.status = SOLVER_FAILED
    finally:
        child.kill()
    return latest
