"""The moves of the `least-loss` search: sweeps over the rows, trading damage against each secret's price.

A secret pays a price for each row in which it is broken; the price rises while its need is unmet and falls
while it is overmet. A visit to a row deletes an item, restores one, or swaps the two, whichever gains most
after some noise. The *pivot* is the one deletion, picked at random, that a visit may undo.
"""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.least_loss.landscape import Landscape, Position
from fih_toolbox.hiding.least_loss.slopes import Slopes, flip, total_slope
from fih_toolbox.model.arrays.kernel import i64, inline_kernel, lean_kernel, prefetch, u32, u64
from fih_toolbox.model.arrays.sets import Array

_NOISE = -np.log((np.arange(1024) + 0.5) / 1024)  # Quantiles of the exponential distribution.
_UNPAYABLE = 1e12
_LOOK_AHEAD = 4
# The factor on a deletion's cost for leaving a row shorter than any original: less than a second deletion.
_SHORT_ROW = 1.7
# An old estimate of a move's cost is believed to within this factor. Some visits ignore the estimates: a
# share of all, and most of those to a row whose stakes fill only a few words.
_TRUST, _RECHECK, _CHEAP_WORDS = 0.7, 0.02, 8


class Conditions(NamedTuple):
    """The conditions of one sweep."""

    heat: float  #: Noise, as a share of the prices in play.
    softness: float  #: A price moves by a factor of e for this share of its secret's need.
    give: float  #: ... plus this many rows.
    deletion_cost: float  #: The cost of a deletion in itself.
    strict: bool  #: Pay nothing past a need, and restore only from `give` rows past it.


class Visit(NamedTuple):
    """Scratch for the row at hand."""

    gone: Array  #: For each item, whether it is deleted.
    missing: Array  #: The deleted slots.
    pay: Array  #: For each item, the offers of the unbroken secrets that hold it.
    refund: Array  #: For each item, the charges of those that hold it and that only the pivot breaks.
    whole: Array  #: The stakes that are not hit.
    own: Array  #: The stakes that only the pivot hits.
    offers: Array  #: For each secret, what it pays and charges, and the unmet need that those are for.


@inline_kernel
def _next(rng_state: int) -> int:
    return rng_state * u64(6364136223846793005) + u64(1442695040888963407)


@inline_kernel
def _set_offers(
    offers: Array, secret: int, price: float, unmet: int, need: int, conditions: Conditions
) -> None:
    """What the secret pays for one more broken row, and charges for one fewer."""
    if conditions.strict:
        offers[secret, 0], offers[secret, 1] = price * (unmet > 0), _UNPAYABLE * (unmet > -conditions.give)
    else:
        stiffness = 1 / (conditions.softness * need + conditions.give)
        offers[secret, 0] = price * np.exp(min(20.0, max(-20.0, stiffness * (unmet - 0.5))))
        offers[secret, 1] = price * np.exp(min(20.0, max(-20.0, stiffness * (unmet + 0.5))))
    offers[secret, 2] = unmet


@inline_kernel
def _collect_offers(
    held: Array,
    offsets: Array,
    victims: Array,
    offers: Array,
    pivot_item: int,
    gone: Array,
    pay: Array,
    refund: Array,
) -> float:
    """Fill `pay` and `refund`, and give what restoring the pivot would forfeit."""
    forfeit = 0.0
    for k in range(len(held)):
        secret, hits = u32(held[k]), 0
        first, end = u64(offsets[secret]), u64(offsets[secret + 1])
        for j in range(first, end):
            hits += gone[u32(victims[j])] * (1 + (victims[j] != pivot_item))
        if hits == 0:
            for j in range(first, end):
                pay[u32(victims[j])] += offers[secret, 0]
        elif hits == 1:
            forfeit += offers[secret, 1]
            for j in range(first, end):
                refund[u32(victims[j])] += offers[secret, 1]
    return forfeit


@lean_kernel
def _split_stakes(landscape: Landscape, visit: Visit, start: int, words: int, count: int, pivot: int) -> None:
    """Fill `whole` and `own` for a row with `count` deletions."""
    item_bits, places, whole, own = landscape.item_bits, landscape.word_places, visit.whole, visit.own
    for k in range(words):
        whole[k] = landscape.word_bits[u64(start + k)]
    for j in range(count):
        if visit.missing[j] != pivot:
            other = u32(landscape.slot_items[visit.missing[j]])
            for k in range(words):
                whole[k] &= ~item_bits[other, places[u64(start + k)]]
    for k in range(words if count else 0):
        own[k] = whole[k] & item_bits[u32(landscape.slot_items[pivot]), places[u64(start + k)]]
        whole[k] ^= own[k]


@lean_kernel
def _adjust_prices(needs: Array, position: Position, conditions: Conditions) -> None:
    prices = position.prices
    for secret in range(len(needs)):
        unmet = needs[secret] - position.broken[secret]
        if conditions.strict:
            prices[secret] *= 1.5 if unmet > 0 else 1.0
        else:
            strain = min(2.0, max(-2.0, unmet / (conditions.softness * needs[secret] + conditions.give)))
            prices[secret] = max(conditions.deletion_cost / 10, prices[secret] * np.exp(0.4 * strain))


@lean_kernel
def sweep(
    landscape: Landscape,
    position: Position,
    slopes: Slopes,
    visit: Visit,
    rows: Array,
    bias: Array,
    conditions: Conditions,
    sweeps: int,
    seed: int,
) -> int:
    """Visit the rows `sweeps` times, with each item's damage multiplied by its `bias`. Give the work done."""
    items, item_bits, places = landscape.slot_items, landscape.item_bits, landscape.word_places
    needs, broken, prices, estimates = landscape.needs, position.broken, position.prices, position.estimates
    gone, missing, pay, refund, whole, own, offers = visit
    up, down = slopes.up, slopes.down
    rng_state, work = u64(seed), 0
    for _ in range(sweeps):
        for secret in range(len(needs)):
            _set_offers(
                offers, secret, prices[secret], needs[secret] - broken[secret], needs[secret], conditions
            )
        for at, row in enumerate(rows):
            ahead = landscape.word_spans[rows[min(at + _LOOK_AHEAD, len(rows) - 1)], 0]
            prefetch(places, ahead)
            prefetch(landscape.word_bits, ahead)
            first, last, count = landscape.slot_offsets[row], landscape.slot_offsets[row + 1], 0
            for slot in range(first, last):
                item = u32(items[slot])
                gone[item], pay[item], refund[item], missing[count] = position.deleted[slot], 0.0, 0.0, slot
                count += gone[item]
            rng_state = _next(rng_state)
            pivot = missing[(rng_state >> u64(32)) * u64(count) >> u64(32)] if count else -1
            pivot_item = items[pivot] if count else -1
            held = landscape.held[landscape.held_offsets[row] : landscape.held_offsets[row + 1]]
            forfeit = _collect_offers(
                held, landscape.victim_offsets, landscape.victims, offers, pivot_item, gone, pay, refund
            )
            start = landscape.word_spans[row, 0]
            words = landscape.word_spans[row, 1] - start
            work += 40 + 6 * (last - first) + 8 * len(held)
            add_cost = conditions.deletion_cost * (_SHORT_ROW if count == landscape.spare[row] else 1.0)
            restore_gain = conditions.deletion_cost * (
                _SHORT_ROW if count == landscape.spare[row] + 1 else 1.0
            )
            rng_state = _next(rng_state)
            trust = _TRUST * (i64(rng_state >> u64(54)) >= 1024 * (_RECHECK + _CHEAP_WORDS / (words + 1)))
            gain = 0.0  # From restoring the pivot: at most this, until it is worked out.
            if count:
                gain = estimates[pivot] / trust * bias[pivot_item] if trust else _UNPAYABLE
            best, restore, delete, ready = 0.0, i64(-1), i64(-1), False
            for slot in range(first, last):
                item = u32(items[slot])
                if gone[item] and slot != pivot:
                    continue
                rng_state = _next(rng_state)
                noise = _NOISE[rng_state >> u64(54)] * conditions.heat
                # What the move is paid, alone and together with restoring the pivot.
                alone, together, cost = -1.0, -_UNPAYABLE, 0.0
                if slot == pivot:
                    together = restore_gain - forfeit + noise * forfeit
                else:
                    cost = estimates[slot] * trust * bias[item]
                    if pay[item] > 0:
                        alone = pay[item] - add_cost + noise * pay[item]
                    if refund[item] > 0:
                        together = pay[item] + (refund[item] - forfeit) + noise * forfeit
                if not ready and cost < max(alone, together + gain) - best:
                    _split_stakes(landscape, visit, start, words, i64(count), pivot)
                    ready, work = True, work + words * (1 + count) // 2
                    if count:
                        gain, spent = total_slope(
                            own, words, places, start, item_bits, pivot_item, down, np.inf
                        )
                        estimates[pivot], gain, work = gain, gain * bias[pivot_item], work + spent
                limit = max(alone, together + gain) - best
                if cost >= limit:
                    continue
                if slot == pivot:
                    best, restore, delete = together + gain, pivot, -1
                    continue
                limit *= 1.3 / bias[item]  # Going a little past the limit leaves a better estimate.
                cost, spent = total_slope(whole, words, places, start, item_bits, item, up, limit)
                estimates[slot], cost, work = cost, cost * bias[item], work + spent + 10
                if alone - cost > best:
                    best, restore, delete = alone - cost, -1, slot
                limit = (together + gain - cost - best) / bias[item]
                if limit > 0:  # A swap gains nothing on the stakes that hold both items.
                    shared, spent = total_slope(own, words, places, start, item_bits, item, down, limit)
                    work += spent
                    if shared < limit:
                        best, restore, delete = best + (limit - shared) * bias[item], pivot, slot
            if best > 0:
                work += flip(landscape, position, slopes, i64(row), restore, delete, gone)
                for secret in held:
                    unmet = needs[secret] - broken[secret]
                    if unmet != offers[secret, 2]:
                        _set_offers(offers, secret, prices[secret], unmet, needs[secret], conditions)
        _adjust_prices(needs, position, conditions)
    return work


def new_visit(landscape: Landscape) -> Visit:
    items, words = landscape.item_bits.shape
    gone, missing = np.zeros(items, np.bool_), np.zeros(items, np.int64)
    whole, own = np.zeros((2, words), np.uint64)
    return Visit(
        gone, missing, np.zeros(items), np.zeros(items), whole, own, np.empty((len(landscape.needs), 3))
    )
