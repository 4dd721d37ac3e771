"""Set up the ledger and the guards of a problem, as they stand after some edits."""

import numpy as np

from fih_toolbox.hiding.moves.ledger import BARRED, IDEAL, IDLE, KEPT, SupportLedger, enter, new_ledger
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.change import Change
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.itemsets import Itemsets


def guards_of(problem: Problem) -> Sets:
    """The targets, and the secrets that were rare already and must stay so."""
    secrets = problem.secret_sets
    return Sets.join(problem.targets, secrets.take(~superset_mask(secrets, problem.targets)))


def open_ledger(
    problem: Problem, edits: Edits, near: Itemsets | None, floor: int | None
) -> tuple[SupportLedger, Array]:
    """The ledger, and the ideal itemsets' keys. `near` is the negative border, down to `floor`."""
    data, frequent = problem.data, problem.frequent
    change, is_frequent = Change.of(data, edits), data.item_counts >= problem.min_count
    entries = len(frequent) + (len(near) if near else 0)
    ledger = new_ledger(is_frequent, problem.min_count, floor, entries, int(data.rows.lengths.max()))
    if near:
        near = near.take(near.sets.lengths > 1)
        enter(ledger, near.sets, change.supports_after(near.sets, near.counts), BARRED)
    kinds = np.where(problem.is_ideal, IDEAL, IDLE)
    if len(problem.keep):
        kinds[SetIndex(problem.keep).find(frequent.sets) >= 0] = KEPT
    keys = enter(ledger, frequent.sets, change.supports_after(frequent.sets, frequent.counts), kinds)
    return ledger, keys[problem.is_ideal]
