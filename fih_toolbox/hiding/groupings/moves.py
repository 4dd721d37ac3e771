"""The moves of the search over groupings. A *move* deletes an item from every transaction of one group."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array


class Ground(NamedTuple):
    """What all groupings share. A *slot* is a (row, item), and a *stake* an itemset that could be lost."""

    slot_rows: Array
    slot_items: Array
    claims: Array  #: For each slot, how many moves delete it.
    stake_offsets: Array
    stakes: Array  #: Each row's.
    hits: Array  #: For each entry of `stakes`, how many of its items the row has lost.
    has_item: Array  #: By item and stake.
    room: Array  #: For each stake, how many more rows it can lose. It is lost below zero.
    worth: Array
    widths: Array  #: Over how many rows each stake's loss is smoothed.
    slopes: Array  #: What one more row costs each stake.


class Offers(NamedTuple):
    """One grouping's choices. A *hold* is a group's holding of one target."""

    move_offsets: Array  #: Each group's moves.
    slot_offsets: Array
    slots: Array  #: Each move's.
    costs: Array
    taken: Array
    hold_offsets: Array  #: Each group's holds.
    targets: Array  #: Each hold's.
    breaker_offsets: Array
    breakers: Array  #: The moves that break each hold.
    must: Array  #: For each hold, whether it is to be broken.
    prices: Array  #: For each hold, its share of what breaking it costs.


@kernel
def _flip(ground: Ground, slots: Array, step: int) -> None:
    claims, stakes, hits, room = ground.claims, ground.stakes, ground.hits, ground.room
    for slot in slots:
        claims[slot] += step
        if claims[slot] != (step > 0):
            continue
        row, has_item = ground.slot_rows[slot], ground.has_item[ground.slot_items[slot]]
        for k in range(ground.stake_offsets[row], ground.stake_offsets[row + 1]):
            stake = stakes[k]
            if has_item[stake]:
                hits[k] += step
                if hits[k] == (step > 0):
                    room[stake] -= step
                    width = ground.widths[stake]
                    ground.slopes[stake] = ground.worth[stake] * width / (width**2 + float(room[stake]) ** 2)


@kernel
def _price_moves(ground: Ground, offers: Offers, first: int, last: int, deletion_cost: float) -> None:
    stakes, hits, slopes = ground.stakes, ground.hits, ground.slopes
    for move in range(first, last):
        cost = 0.0
        for slot in offers.slots[offers.slot_offsets[move] : offers.slot_offsets[move + 1]]:
            if ground.claims[slot]:
                continue
            cost += deletion_cost
            row, has_item = ground.slot_rows[slot], ground.has_item[ground.slot_items[slot]]
            for k in range(ground.stake_offsets[row], ground.stake_offsets[row + 1]):
                cost += slopes[stakes[k]] * (has_item[stakes[k]] & (hits[k] == 0))
        offers.costs[move] = cost


@kernel
def sweep(ground: Ground, offers: Offers, order: Array, deletion_cost: float) -> None:
    """Each group in turn takes back its moves, and takes the cheapest that break the holds that it must."""
    taken, costs, must, breakers = offers.taken, offers.costs, offers.must, offers.breakers
    starts, slots, slot_offsets = offers.breaker_offsets, offers.slots, offers.slot_offsets
    gains, shares = np.zeros(len(taken), np.int32), np.zeros(len(taken), np.int32)
    broken = np.zeros(len(must), np.int32)
    for group in order:
        first, last = offers.move_offsets[group], offers.move_offsets[group + 1]
        first_hold, last_hold = offers.hold_offsets[group], offers.hold_offsets[group + 1]
        for move in range(first, last):
            if taken[move]:
                taken[move] = False
                _flip(ground, slots[slot_offsets[move] : slot_offsets[move + 1]], -1)
        _price_moves(ground, offers, first, last, deletion_cost)
        for hold in range(first_hold, last_hold):
            for k in range(starts[hold], starts[hold + 1]):
                shares[breakers[k]] += must[hold]
                gains[breakers[k]] += must[hold]
        while True:
            best = -1
            for move in range(first, last):
                if gains[move] and (best < 0 or costs[move] * gains[best] < costs[best] * gains[move]):
                    best = move
            if best < 0:
                break
            taken[best] = True
            _flip(ground, slots[slot_offsets[best] : slot_offsets[best + 1]], 1)
            for hold in range(first_hold, last_hold):
                if must[hold] and not broken[hold]:
                    for k in range(starts[hold], starts[hold + 1]):
                        broken[hold] += breakers[k] == best
                    for k in range(starts[hold], starts[hold + 1] if broken[hold] else 0):
                        gains[breakers[k]] -= 1
        for hold in range(first_hold, last_hold):
            price = np.inf
            for k in range(starts[hold], starts[hold + 1]):
                price = min(price, costs[breakers[k]] / (shares[breakers[k]] + 1 - must[hold]))
            offers.prices[hold] = price


@kernel
def give_back(
    ground: Ground, offers: Offers, order: Array, hold_offsets: Array, holds: Array, needs: Array
) -> None:
    """Take back, in this order, each move that no need depends on. `holds` are those that each one breaks."""
    broken, spare = np.zeros(len(offers.must), np.int32), -needs
    for move in order:
        for hold in holds[hold_offsets[move] : hold_offsets[move + 1]]:
            spare[offers.targets[hold]] += broken[hold] == 0
            broken[hold] += 1
    for move in order:
        own, is_needed = holds[hold_offsets[move] : hold_offsets[move + 1]], False
        for hold in own:
            is_needed |= broken[hold] == 1 and spare[offers.targets[hold]] <= 0
        if is_needed:
            continue
        for hold in own:
            broken[hold] -= 1
            spare[offers.targets[hold]] -= broken[hold] == 0
        offers.taken[move] = False
        _flip(ground, offers.slots[offers.slot_offsets[move] : offers.slot_offsets[move + 1]], -1)
