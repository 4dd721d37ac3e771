"""One search for the deletions that meet every grouping's needs, and lose the fewest patterns.

Each target is broken in the groups where that is cheapest, and each group picks the items that do it. A
deletion costs what it takes from the transactions' patterns, on a count of lost itemsets that is smoothed
less with each sweep. What one grouping deletes is free to the others. Every sweep meets every need.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.hiding.groupings.moves import Ground, Offers, give_back, sweep
from fih_toolbox.hiding.least_loss.stakes import sample_within
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import RowIndex, holders
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.pairs import as_pairs, of_pairs
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import tally, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.progress import Progress

_MOST_ENTRIES = 6_000_000  # (itemset, row) pairs. Past that, the itemsets are sampled.
_MOST_CELLS = 50_000_000  # (itemset, item) pairs.
_WORK, _FEWEST_SWEEPS, _MOST_SWEEPS = 200_000_000, 3, 40
# The smoothing narrows between these shares of the rows in which an itemset could be hit.
_WIDEST, _NARROWEST = 0.3, 0.003
_KEEP_PULL = 200


class Demand(NamedTuple):
    """In a grouping, each target must be broken in `needs` groups, or in as many as it can be.

    A target is a set of *terms*. A term is an item or a family, and `terms` gives each one's items.
    """

    grouping: Grouping
    terms: Sets
    targets: Sets
    victims: Sets  #: The terms that each target may give up.
    needs: Array
    is_binding: bool  #: If not, the search only allows for it, and leaves its deletions to another.


class Estimate(NamedTuple):
    deletions: Deletions
    lost: int  #: About how many patterns they cost.


def search_groupings(
    problem: Problem,
    demands: Sequence[Demand],
    is_gone: Array,
    is_fixed: Array,
    progress: Progress,
    is_quick: bool = False,
) -> Estimate:
    """Further deletions from the problem's data. The masks are over its occurrences."""
    sides = [_Side(demand, is_gone, is_fixed, len(problem.data.names)) for demand in demands]
    is_slot = np.zeros(len(is_gone), np.bool_)
    for side in sides:
        is_slot[side.places.items] = True
    places = np.flatnonzero(is_slot)
    if not len(places):
        return Estimate(Deletions.of([], []), 0)
    rows, items = problem.data.rows.owners[places], problem.data.rows.items[places]
    rng, slot_of = problem.rng(), np.cumsum(is_slot, dtype=np.int32) - np.int32(1)
    ground, exposure, sizes = _ground(problem, rows, items, is_gone, rng)
    for side in sides:
        side.start(slot_of, rng)
    work = sum(len(side.places.items) for side in sides) * (
        20 + len(ground.stakes) / len(ground.stake_offsets)
    )
    sweeps = 2 if is_quick else int(np.clip(_WORK / work, _FEWEST_SWEEPS, _MOST_SWEEPS))
    best: tuple[tuple[float, int], int, Array] | None = None
    for done, share in enumerate(np.geomspace(_WIDEST, _NARROWEST, sweeps + 1)[:-1]):
        progress.report("Hiding per column that is sent", done / sweeps)
        ground.widths[:] = np.maximum(1, share * exposure)
        ground.slopes[:] = ground.worth * ground.widths / (ground.widths**2 + ground.room.astype(float) ** 2)
        for side in sides:
            side.improve(ground, 0.5 / len(places), is_first=not done)
        rank = float(ground.worth[ground.room < 0].sum()), int(np.count_nonzero(ground.claims))
        if best is None or rank < best[0]:
            slots = np.concatenate([side.slots_taken() for side in sides if side.demand.is_binding])
            best = rank, int(sizes[ground.room < 0].sum()), slots
        if progress.should_stop():
            break
    assert best is not None
    return Estimate(Deletions.of(rows[best[2]], items[best[2]]), best[1])


class _Side:
    """One grouping's part in the search."""

    def __init__(self, demand: Demand, is_gone: Array, is_fixed: Array, universe: int) -> None:
        self.demand, grouping, terms_of = demand, demand.grouping, transpose(demand.terms, universe)
        lines = grouping.lines((terms_of.lengths > 0)[grouping.items] & ~is_gone[grouping.places])
        now, earlier = terms_of.take(lines.items), terms_of.take(grouping.earlier.items)
        groups, places = lines.groups[now.owners], lines.places[now.owners]
        sent = as_pairs(grouping.earlier.owners[earlier.owners], earlier.items)
        baskets = of_pairs(np.append(as_pairs(groups, now.items), sent), grouping.count)
        move_of = baskets.find(groups, now.items)
        is_move = np.ones(len(baskets.items), np.bool_)
        is_move[move_of[is_fixed[places]]] = False
        is_move[baskets.find(sent >> 32, sent.astype(np.int32))] = False

        held = transpose(holders(baskets, demand.targets), grouping.count)
        victims = demand.victims.take(held.items)
        breakers = Sets(
            victims.offsets, baskets.find(held.owners[victims.owners], victims.items).astype(np.int32)
        )
        breakers = breakers.keep(is_move[breakers.items])
        self._held, breakers = held.keep(breakers.lengths > 0), breakers.take(breakers.lengths > 0)
        is_move = tally(breakers.items, len(is_move)) > 0
        numbers = np.cumsum(is_move, dtype=np.int32) - np.int32(1)
        self._moves, self._breakers = baskets.keep(is_move), Sets(breakers.offsets, numbers[breakers.items])
        is_used = is_move[move_of]
        #: The occurrences that each move deletes.
        self.places = of_pairs(as_pairs(numbers[move_of[is_used]], places[is_used]), len(self._moves.items))
        self._breaks = transpose(self._breakers, len(self.places))
        self._holds = transpose(Sets.singletons(self._held.items), len(demand.targets))
        self._needs = np.minimum(demand.needs, self._holds.lengths)

    def start(self, slot_of: Array, rng: np.random.Generator) -> None:
        moves, holds = len(self.places), len(self._held.items)
        # Ties must not follow the file, which is often time.
        self._order = rng.permutation(np.flatnonzero(self._held.lengths))
        self._noise = 1 + 1e-4 * rng.random(holds)
        self._offers = Offers(
            move_offsets=self._moves.offsets,
            slot_offsets=self.places.offsets,
            slots=slot_of[self.places.items],
            costs=np.zeros(moves),
            taken=np.zeros(moves, np.bool_),
            hold_offsets=self._held.offsets,
            targets=self._held.items,
            breaker_offsets=self._breakers.offsets,
            breakers=self._breakers.items,
            must=np.zeros(holds, np.bool_),
            prices=np.zeros(holds),
        )

    def improve(self, ground: Ground, deletion_cost: float, is_first: bool) -> None:
        offers = self._offers
        if is_first:  # With no hold to break, this only prices them.
            sweep(ground, offers, self._order, deletion_cost)
        prices, offers.must[:] = offers.prices * self._noise, False
        for target, need in enumerate(self._needs.tolist()):
            if need:
                holds = self._holds[target]
                offers.must[holds[np.argpartition(prices[holds], need - 1)[:need]]] = True
        sweep(ground, offers, self._order, deletion_cost)
        taken = np.flatnonzero(offers.taken)
        dearest_first = taken[
            np.argsort(-offers.costs[taken] * self._noise[self._breaks.items[self._breaks.offsets[taken]]])
        ]
        give_back(ground, offers, dearest_first, self._breaks.offsets, self._breaks.items, self._needs)

    def slots_taken(self) -> Array:
        return self._offers.slots[np.repeat(self._offers.taken, self.places.lengths)]


def _ground(
    problem: Problem, rows: Array, items: Array, is_gone: Array, rng: np.random.Generator
) -> tuple[Ground, Array, Array]:
    """For these slots. Also each stake's rows among theirs, and how many itemsets it stands for."""
    data, touched, victims = problem.data.rows, ascending(rows), ascending(items)
    ideal, universe = problem.ideal, len(problem.data.names)
    is_at_risk = ideal.sets.totals(tally(items, universe)) > 0
    is_at_risk &= ideal.sets.totals(tally(data.items[is_gone], universe) + tally(items, universe)) > (
        ideal.counts - problem.min_count
    )
    decoys = problem.cover.decoys
    ideal = ideal.take(is_at_risk & ~superset_mask(ideal.sets, decoys.sets))
    before = data.take(touched)
    index = RowIndex(before.keep(~is_gone[data.positions(touched)]), ideal.sets.items)
    keeps, entries = SetIndex(problem.keep).find(ideal.sets) >= 0, index.supports(ideal.sets)
    size = entries + len(victims) * _MOST_ENTRIES // _MOST_CELLS
    picked, sizes = sample_within(size, keeps, _MOST_ENTRIES, rng)
    sets, room = ideal.sets.take(picked), ideal.counts[picked] - problem.min_count
    if is_gone.any():
        edited = ascending(data.owners[is_gone])
        old = data.take(edited)
        room -= RowIndex(old, sets.items).supports(sets)
        room += RowIndex(old.keep(~is_gone[data.positions(edited)]), sets.items).supports(sets)
    stakes = transpose(index.holders(sets), len(touched))
    has_item, is_victim = np.zeros((len(victims), len(sets)), np.bool_), np.isin(sets.items, victims)
    has_item[victims.searchsorted(sets.items[is_victim]), sets.owners[is_victim]] = True
    ground = Ground(
        slot_rows=touched.searchsorted(rows).astype(np.int32),
        slot_items=victims.searchsorted(items).astype(np.int32),
        claims=np.zeros(len(rows), np.int32),
        stake_offsets=stakes.offsets,
        stakes=stakes.items,
        hits=np.zeros(len(stakes.items), np.int8),
        has_item=has_item,
        room=room,
        worth=np.where(room < 0, 0.0, sizes * np.where(keeps[picked], _KEEP_PULL, 1)),
        widths=np.ones(len(sets)),
        slopes=np.zeros(len(sets)),
    )
    return ground, entries[picked], sizes
