"""The moves of the `least-loss` search: sweeps over the rows, trading damage against each secret's price.

A stake's loss is a step in its hits, smoothed so that the search feels it coming. A secret pays a price for
each row in which it is broken; the price rises while its need is unmet and falls while it is overmet. A visit
to a row deletes an item, restores one, or swaps the two, whichever gains most after some noise.
"""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.landscape import Landscape, Position
from fih_toolbox.model.kernel import inline_kernel, kernel, popcount, trailing_zeros
from fih_toolbox.model.sets import Array

NOISE = -np.log((np.arange(1024) + 0.5) / 1024)  # Quantiles of the exponential distribution.
_UNPAYABLE = 1e12
_SHORT_ROW = (
    1.7  # The toll's factor for leaving a row shorter than any original: less than a second deletion.
)
_ONE = np.uint64(1)
# An old estimate of a move's cost is believed to within this factor. Some visits ignore the estimates: a
# share of all, and most of those to a row whose stakes fill only a few words.
_TRUST, _RECHECK, _CHEAP_WORDS = 0.7, 0.02, 8


class Weather(NamedTuple):
    """The conditions of one sweep."""

    heat: float  #: Noise, as a share of the prices in play.
    softness: float  #: A price moves by a factor of e for this share of its secret's need.
    give: float  #: ... plus this many rows.
    toll: float  #: The cost of a deletion in itself.
    strict: bool  #: Never unmeet a need, and pay nothing past it.


class Slopes(NamedTuple):
    """The smoothed loss of each stake: what one more hit costs, and what one fewer gains."""

    up: Array
    down: Array
    shape: Array  #: For each stake: 1 / width while safe, 1 / width once lost, and height.


@inline_kernel
def _slope(shape: Array, stake: int, room: int) -> float:
    distance = np.float32(room) * shape[stake, np.uint32(room < 0)]
    return shape[stake, 2] / (np.float32(1) + distance * distance)


@kernel
def smooth(
    landscape: Landscape, room: Array, slopes: Slopes, relative: float, absolute: float, lost_side: float
) -> None:
    """Spread each stake's step over `relative` of its slack plus `absolute` rows."""
    up, down, shape = slopes
    for stake in range(len(room)):
        width = relative * landscape.slack[stake] + absolute
        shape[stake, 0], shape[stake, 1] = 1 / width, 1 / (width * lost_side)
        shape[stake, 2] = landscape.pull[stake] / max(1.0, 1.57 * width * (1 + lost_side))
        up[stake], down[stake] = _slope(shape, stake, room[stake]), _slope(shape, stake, room[stake] + 1)


@inline_kernel
def _next(bits: np.uint64) -> np.uint64:
    return bits * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@inline_kernel
def _total(
    masks: Array,
    count: int,
    places: Array,
    first: int,
    item_bits: Array,
    item: int,
    slope: Array,
    limit: float,
) -> tuple[float, int]:
    """Sum `slope` over the item's stakes in `masks`, and the work done. Past `limit`, estimate the rest."""
    total, work = np.float32(0), 0
    for k in range(count):
        place = places[np.uint64(first + k)]
        bits = masks[np.uint64(k)] & item_bits[np.uint32(item), place]
        work += 1 + popcount(bits)
        while bits:
            total += slope[np.uint64(place) * np.uint64(64) + trailing_zeros(bits)]
            bits &= bits - _ONE
        if total > limit:
            return total * (1 + count / (k + 1)) / 2, work
    return np.float64(total), work


@kernel
def _flip(
    landscape: Landscape,
    position: Position,
    slopes: Slopes,
    row: int,
    restored: int,
    deleted: int,
    gone: Array,
) -> int:
    """Restore one slot of a row and delete another; either may be -1. `gone` is scratch, one an item."""
    items, item_bits, room, worth = landscape.slot_items, landscape.item_bits, position.room, landscape.worth
    up, down, shape = slopes
    first, last, others, lost, work = landscape.slot_offsets[row], landscape.slot_offsets[row + 1], 0, 0, 0
    for slot in range(first, last):
        gone[items[slot]] = position.deleted[slot] and slot != restored
        others += gone[items[slot]]
    back, away = items[restored] if restored >= 0 else -1, items[deleted] if deleted >= 0 else -1
    for k in range(landscape.word_spans[row, 0], landscape.word_spans[row, 1]):
        place = landscape.word_places[k]
        hit = item_bits[away, place] if away >= 0 else np.uint64(0)
        bits = landscape.word_bits[k] & (hit ^ (item_bits[back, place] if back >= 0 else np.uint64(0)))
        if bits and others:
            for slot in range(first, last):
                if gone[items[slot]]:
                    bits &= ~item_bits[items[slot], place]
        work += 2 + 3 * popcount(bits)
        base, worse, better = np.uint64(place) * np.uint64(64), bits & hit, bits & ~hit
        while worse:
            stake = base + trailing_zeros(worse)
            room[stake] -= 1
            lost += worth[stake] * (room[stake] == -1)
            down[stake], up[stake] = up[stake], _slope(shape, stake, room[stake])
            worse &= worse - _ONE
        while better:
            stake = base + trailing_zeros(better)
            room[stake] += 1
            lost -= worth[stake] * (room[stake] == 0)
            up[stake], down[stake] = down[stake], _slope(shape, stake, room[stake] + 1)
            better &= better - _ONE
    for k in range(landscape.held_offsets[row], landscape.held_offsets[row + 1]):
        secret, before, after = landscape.held[k], False, False
        for j in range(landscape.victim_offsets[secret], landscape.victim_offsets[secret + 1]):
            item = landscape.victims[j]
            before, after = before | gone[item] | (item == back), after | gone[item] | (item == away)
        position.broken[secret] += np.int64(after) - np.int64(before)
    if restored >= 0:
        position.deleted[restored] = False
    if deleted >= 0:
        position.deleted[deleted] = True
    before, after = others + (restored >= 0), others + (deleted >= 0)
    position.score[0] += lost
    position.score[1] += after - before
    position.score[2] += np.int64(after > landscape.spare[row]) - np.int64(before > landscape.spare[row])
    return work + 150


@kernel
def move_to(landscape: Landscape, position: Position, slopes: Slopes, deleted: Array) -> int:
    """Make `deleted` the position's deletions, and give the work done."""
    gone, work = np.zeros(len(landscape.item_bits), np.bool_), 0
    for slot in range(len(deleted)):
        if deleted[slot] != position.deleted[slot]:
            restore, delete = (-1, slot) if deleted[slot] else (slot, -1)
            work += _flip(
                landscape, position, slopes, np.int64(landscape.slot_rows[slot]), restore, delete, gone
            )
    return work


@inline_kernel
def _set_offers(offers: Array, secret: int, price: float, unmet: int, need: int, weather: Weather) -> None:
    """What the secret pays for one more broken row, and charges for one fewer."""
    if weather.strict:
        offers[secret, 0], offers[secret, 1] = price * (unmet > 0), _UNPAYABLE * (unmet >= 0)
    else:
        stiffness = 1 / (weather.softness * need + weather.give)
        offers[secret, 0] = price * np.exp(min(20.0, max(-20.0, stiffness * (unmet - 0.5))))
        offers[secret, 1] = price * np.exp(min(20.0, max(-20.0, stiffness * (unmet + 0.5))))
    offers[secret, 2] = unmet


@kernel
def sweep(
    landscape: Landscape,
    position: Position,
    slopes: Slopes,
    rows: Array,
    bias: Array,
    weather: Weather,
    sweeps: int,
    seed: int,
) -> int:
    """Visit the rows `sweeps` times, with each item's damage multiplied by its `bias`. Give the work done."""
    items, item_bits, places = landscape.slot_items, landscape.item_bits, landscape.word_places
    victim_offsets, victims, held, needs = (
        landscape.victim_offsets,
        landscape.victims,
        landscape.held,
        landscape.needs,
    )
    deleted, estimates, broken, prices = (
        position.deleted,
        position.estimates,
        position.broken,
        position.prices,
    )
    up, down = slopes.up, slopes.down
    gone, missing = np.zeros(len(item_bits), np.bool_), np.empty(len(item_bits), np.int64)
    pay, refund = np.zeros(len(item_bits)), np.zeros(len(item_bits))
    offers = np.empty((len(needs), 3))
    # The row's stakes that are not hit, those that only the pivot hits, and scratch.
    whole, own = np.empty(item_bits.shape[1], np.uint64), np.empty(item_bits.shape[1], np.uint64)
    luck, work = np.uint64(seed), 0
    for _ in range(sweeps):
        for secret in range(len(needs)):
            _set_offers(
                offers, secret, prices[secret], needs[secret] - broken[secret], needs[secret], weather
            )
        for row in rows:
            first, last, count = landscape.slot_offsets[row], landscape.slot_offsets[row + 1], 0
            for slot in range(first, last):
                item = np.uint32(items[slot])
                gone[item], pay[item], refund[item], missing[count] = deleted[slot], 0.0, 0.0, slot
                count += deleted[slot]
            # The pivot is the one deletion that this visit may undo.
            luck = _next(luck)
            pivot = (
                missing[np.int64((luck >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))]
                if count
                else -1
            )
            pivot_item, forfeit = items[pivot] if count else -1, 0.0
            for k in range(landscape.held_offsets[row], landscape.held_offsets[row + 1]):
                secret, hits = np.uint32(held[k]), 0
                for j in range(victim_offsets[secret], victim_offsets[secret + 1]):
                    item = np.uint32(victims[np.uint64(j)])
                    hits += gone[item] * (1 + (item != pivot_item))
                if hits < 2:
                    offer, account = offers[secret, hits], refund if hits else pay
                    forfeit += offer * hits
                    for j in range(victim_offsets[secret], victim_offsets[secret + 1]):
                        account[np.uint32(victims[np.uint64(j)])] += offer
            start, words = (
                landscape.word_spans[row, 0],
                landscape.word_spans[row, 1] - landscape.word_spans[row, 0],
            )
            work += (
                40 + 6 * (last - first) + 8 * (landscape.held_offsets[row + 1] - landscape.held_offsets[row])
            )
            toll_add = weather.toll * (_SHORT_ROW if count == landscape.spare[row] else 1.0)
            toll_back = weather.toll * (_SHORT_ROW if count == landscape.spare[row] + 1 else 1.0)
            luck = _next(luck)
            trust = (
                0.0
                if np.int64(luck >> np.uint64(54)) < 1024 * (_RECHECK + _CHEAP_WORDS / (words + 1))
                else _TRUST
            )
            gain = (
                _UNPAYABLE
                if count and trust == 0
                else estimates[pivot] / trust * bias[pivot_item]
                if count
                else 0.0
            )
            best, restore, delete, ready = 0.0, np.int64(-1), np.int64(-1), False
            for slot in range(first, last):
                item = np.uint32(items[slot])
                if gone[item] and slot != pivot:
                    continue
                luck = _next(luck)
                noise = NOISE[luck >> np.uint64(54)]
                # What the move may cost and still be the best, alone and together with restoring the pivot.
                alone, together, cost = -1.0, -_UNPAYABLE, 0.0
                if slot == pivot:
                    together = toll_back - forfeit + noise * weather.heat * forfeit
                else:
                    cost = estimates[slot] * trust * bias[item]
                    if pay[item] > 0:
                        alone = pay[item] - toll_add + noise * weather.heat * pay[item]
                    if refund[item] > 0:
                        together = pay[item] + (refund[item] - forfeit) + noise * weather.heat * forfeit
                if cost >= max(alone, together + gain) - best:
                    continue
                if not ready:
                    ready = True
                    for k in range(words):
                        whole[k] = landscape.word_bits[np.uint64(start + k)]
                    for j in range(count):
                        if missing[j] != pivot:
                            other = np.uint32(items[missing[j]])
                            for k in range(words):
                                whole[k] &= ~item_bits[other, places[np.uint64(start + k)]]
                    work += words * (1 + count) // 2
                    if count:
                        for k in range(words):
                            own[k] = whole[k] & item_bits[np.uint32(pivot_item), places[np.uint64(start + k)]]
                            whole[k] ^= own[k]
                        gain, spent = _total(own, words, places, start, item_bits, pivot_item, down, np.inf)
                        estimates[pivot], gain, work = gain, gain * bias[pivot_item], work + spent
                if slot == pivot:
                    if together + gain > best:
                        best, restore, delete = together + gain, pivot, -1
                    continue
                limit = max(alone, together + gain) - best
                if cost >= limit:
                    continue
                cost, spent = _total(
                    whole, words, places, start, item_bits, item, up, 1.3 * limit / bias[item]
                )
                estimates[slot], cost, work = cost, cost * bias[item], work + spent + 10
                if alone - cost > best:
                    best, restore, delete = alone - cost, -1, slot
                if together + gain - cost > best:
                    limit = together + gain - cost - best
                    shared, spent = _total(
                        own, words, places, start, item_bits, item, down, limit / bias[item]
                    )
                    work += spent
                    if shared * bias[item] < limit:
                        best, restore, delete = best + limit - shared * bias[item], pivot, slot
            if best > 0:
                work += _flip(landscape, position, slopes, np.int64(row), restore, delete, gone)
                for k in range(landscape.held_offsets[row], landscape.held_offsets[row + 1]):
                    secret = held[k]
                    unmet = needs[secret] - broken[secret]
                    if unmet != offers[secret, 2]:
                        _set_offers(offers, secret, prices[secret], unmet, needs[secret], weather)
        for secret in range(len(needs)):
            unmet = needs[secret] - broken[secret]
            if weather.strict:
                prices[secret] *= 1.5 if unmet > 0 else 1.0
            else:
                strain = unmet / (weather.softness * needs[secret] + weather.give)
                prices[secret] = max(
                    weather.toll / 10, prices[secret] * np.exp(0.4 * min(2.0, max(-2.0, strain)))
                )
    return work
