"""The integer program over (row, item) deletions that `exact` and `inline` share."""

import numpy as np

from fih_toolbox.hiding.least_loss.landscape import Landscape, Position
from fih_toolbox.hiding.least_loss.stakes import Stakes
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.solver.program import Constraints, Program
from fih_toolbox.model.arrays.set_index import group_equal
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets

# Past this many (row, itemset) pairs, stating the program alone would take longer than most time limits.
MOST_PAIRS = 400_000


def state_program(
    problem: Problem, stakes: Stakes, landscape: Landscape, start: Position, scale: int
) -> tuple[Program, Array]:
    """Minimise `scale` · worth lost + deletions. Gives the program and `start` in it; the slots come first.

    A row breaks a secret, or hits a stake, if any of certain slots is deleted. Each such "any" is a variable.
    """
    slots, place = len(landscape.slot_items), np.argsort(landscape.rows)
    members = problem.groups.members.take(stakes.groups.items)
    holders = Sets.join(problem.holders, Sets(members.offsets[stakes.groups.offsets], members.items))
    wanted = _slots(
        landscape, place[holders.items], Sets.join(problem.victims, stakes.items).take(holders.owners)
    )

    # The "any" of one slot is that slot, so the single slots are listed first and keep their numbers.
    anys = Sets.join(Sets.singletons(np.arange(slots)), wanted)
    same = group_equal(anys)
    anys, total = anys.take(same.first), len(same.first)
    sums = renumber(holders.offsets, same.of[slots:], np.arange(total))
    secrets = len(problem.targets)
    breaks, hits = sums.between(0, secrets), sums.between(secrets, len(sums))

    # A break may not exceed the sum of its slots, and a hit may not be less than any of them.
    as_break, as_hit = (np.unique(part.items[part.items >= slots]) for part in (breaks, hits))
    parts = anys.take(as_hit)
    zeros = np.zeros(len(parts.items))
    constraints = Constraints.join(
        Constraints.at_least(breaks, problem.needs),
        Constraints.at_least(anys.take(as_break), np.zeros(len(as_break))).plus(as_break, -1.0),
        Constraints.at_most(Sets.singletons(parts.items), zeros).plus(as_hit[parts.owners], 1.0),
        Constraints.at_most(hits, stakes.slack).plus(
            total + np.arange(len(stakes)), hits.lengths - stakes.slack
        ),
    )
    costs = np.concatenate([np.ones(slots), np.zeros(total - slots), stakes.worth * float(scale)])
    values = np.concatenate([anys.sums(start.deleted[anys.items]) > 0, start.room < 0]).astype(np.int64)
    return Program(costs, np.ones(len(costs), np.int64), constraints), values


def _slots(landscape: Landscape, rows: Array, items: Sets) -> Sets:
    """For each k, the slots of `rows[k]` whose item is in `items[k]`."""
    known = landscape.slot_rows.astype(np.int64) << 32 | landscape.ids[landscape.slot_items]
    asked = rows[items.owners] << 32 | items.items
    found = np.minimum(np.searchsorted(known, asked), len(known) - 1)
    return Sets(items.offsets, found.astype(np.int32)).keep(known[found] == asked)
