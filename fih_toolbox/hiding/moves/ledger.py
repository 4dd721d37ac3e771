"""The support of every itemset that an edit could tip over the threshold, kept current as items come and go.

It is a hash table whose key is the sum of the items' codes, so a walk over the itemsets in a row needs no
tree. It lists the frequent itemsets and the negative border down to some floor. Any other itemset that a
walk meets is entered as if it stood just under that floor, which can only overstate its support. A ghost
always holds a member of the negative border, and a walk meets each of those, so none gets past.
"""

from typing import NamedTuple

import numpy as np

from fih_toolbox.model.arrays.kernel import i64, inline_kernel, lean_kernel, u64
from fih_toolbox.model.arrays.set_index import scramble
from fih_toolbox.model.arrays.sets import Array, Sets

#: The kinds of entry: it must stay infrequent; it does not matter; it should be frequent; above all so.
BARRED, IDLE, IDEAL, KEPT = range(4)
#: What a walk does. Undoing enters no new itemset, so it cannot fail.
PROBE, APPLY, UNDO = range(3)
#: The places in `SupportLedger.counters`.
USED, WORK = range(2)

_KEEP_WEIGHT = 1_000_000
_DEEPEST = 64  # No family that fits in memory has an itemset this long.
_FURTHEST = 1023
# What one more row is worth to an itemset this far from the threshold: most to one that it makes frequent.
_DISTANCES = np.arange(-_FURTHEST, _FURTHEST + 1)
_PULL = np.where(_DISTANCES < 0, 1 / np.abs(_DISTANCES).clip(1) ** 1.5, 0.02 / (np.abs(_DISTANCES) + 1))


class SupportLedger(NamedTuple):
    table: Array  #: For each slot: the key, or 0, and 4·(support - threshold) + kind.
    codes: Array  #: For each item. It is 0 for an infrequent one, which is in no itemset that matters.
    unlisted: int  #: The entry that an itemset starts with if it was not listed, or 0 if none is entered.
    min_count: int
    counters: Array
    tails: Array  #: Scratch: at each depth of a walk, the codes that still extend the path.
    path: Array  #: Scratch: at each depth, the key, and the next and the last place in `tails`.


class Shift(NamedTuple):
    """What an edit does to the ideal itemsets."""

    is_safe: bool  #: Whether nothing infrequent becomes frequent.
    won: int  #: How many more are frequent. One to keep counts for a million.
    pull: float  #: A smoothed `won`, which also feels those that come nearer.
    support: int  #: The change in the total support of those that are frequent.


def new_ledger(
    is_frequent: Array, min_count: int, floor: int | None, entries: int, longest: int
) -> SupportLedger:
    """`floor` is the lowest support that will be listed, or None if no edit can make a ghost."""
    codes = np.zeros(len(is_frequent), np.int64)
    _fill_codes(is_frequent, codes)
    return SupportLedger(
        table=np.zeros((1 << (3 * entries + 1024).bit_length(), 2), np.int64),
        codes=codes,
        unlisted=0 if floor is None else 4 * (floor - 1 - min_count) + BARRED,
        min_count=min_count,
        counters=np.zeros(2, np.int64),
        tails=np.zeros(_DEEPEST * (longest + 1), np.int64),
        path=np.zeros((_DEEPEST, 3), np.int64),
    )


def enter(ledger: SupportLedger, sets: Sets, supports: Array, kinds: Array | int) -> Array:
    """List itemsets of frequent items, and give their keys."""
    keys = sets.totals(ledger.codes)
    _enter(ledger, keys, 4 * (supports - ledger.min_count) + kinds)
    return keys


def with_room(ledger: SupportLedger) -> SupportLedger:
    """The same ledger or, if it is filling up, a larger one."""
    if not is_crowded(ledger):
        return ledger
    used = ledger.table[ledger.table[:, 0] != 0]
    larger = ledger._replace(table=np.zeros((2 * len(ledger.table), 2), np.int64))
    larger.counters[USED] = 0
    _enter(larger, used[:, 0].copy(), used[:, 1].copy())
    return larger


def margins(ledger: SupportLedger, keys: Array) -> Array:
    """How far each listed itemset is above the threshold."""
    found = np.empty(len(keys), np.int64)
    _margins(ledger, keys, found)
    return found


@lean_kernel
def is_crowded(ledger: SupportLedger) -> bool:
    return 2 * ledger.counters[USED] > len(ledger.table)


@lean_kernel
def _fill_codes(is_frequent: Array, codes: Array) -> None:
    for item in range(len(codes)):
        codes[item] = i64(scramble(item)) if is_frequent[item] else 0


@inline_kernel
def _slot(table: Array, key: int) -> int:
    mask = u64(len(table) - 1)
    slot = u64(key) & mask
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = (slot + u64(1)) & mask
    return slot


@lean_kernel
def _enter(ledger: SupportLedger, keys: Array, entries: Array) -> None:
    table = ledger.table
    for k in range(len(keys)):
        slot = _slot(table, keys[k])
        ledger.counters[USED] += table[slot, 0] == 0
        table[slot, 0], table[slot, 1] = keys[k], entries[k]


@lean_kernel
def margin_of(ledger: SupportLedger, key: int) -> int:
    return ledger.table[_slot(ledger.table, key), 1] >> 2


@lean_kernel
def _margins(ledger: SupportLedger, keys: Array, out: Array) -> None:
    for k in range(len(keys)):
        out[k] = margin_of(ledger, keys[k])


@lean_kernel
def walk(ledger: SupportLedger, others: Array, without: int, item: int, step: int, mode: int) -> Shift:
    """Add `step`, 1 or -1, to each itemset of `item` and any of `others` but `without`.

    A probe changes nothing, and ends at the first ghost. Only apply a step up that a probe found safe.
    """
    table, codes, tails, path = ledger.table, ledger.codes, ledger.tails, ledger.path
    won, pull, support, fresh, work = 0, 0.0, 0, 0, len(others)
    if codes[item] == 0:
        return Shift(True, won, pull, support)
    # The item is tried first, as the only extension of the empty set. All the others may follow it.
    tails[0], size = codes[item], 1
    for other in others:
        if other != item and other != without and codes[other] != 0:
            tails[size] = codes[other]
            size += 1
    base, first, last, depth, top = 0, 0, 1, 0, size
    while True:
        end = top
        for k in range(first, last):
            key = base + tails[k]
            slot = _slot(table, key)
            entry = table[slot, 1]
            if table[slot, 0] == 0:
                if step < 0 or mode == UNDO or ledger.unlisted == 0:
                    continue
                entry = ledger.unlisted
                fresh += 1
                if mode == APPLY:
                    table[slot, 0] = key
            if mode != PROBE:
                table[slot, 1] = entry + 4 * step
            kind, lower = entry & 3, (entry >> 2) - (step < 0)
            if kind == BARRED:
                if lower >= -1 and step > 0 and mode == PROBE:
                    ledger.counters[WORK] += work
                    return Shift(False, 0, 0.0, 0)
                continue
            tails[end] = tails[k]
            end += 1
            if kind != IDLE:
                weight = _KEEP_WEIGHT if kind == KEPT else 1
                pull += weight * _PULL[min(_FURTHEST, max(-_FURTHEST, lower)) + _FURTHEST]
                won += weight * (lower == -1)
                support += ledger.min_count if lower == -1 else i64(lower >= 0)
        work += last - first + 1
        if depth == 0:
            if end == top:
                break
            base, first, last, depth = tails[0], 1, size, 1
            path[0, 1] = path[0, 2] = 0
            continue
        path[depth, 0], path[depth, 1], path[depth, 2] = base, top, end
        while depth and path[depth, 1] + 1 >= path[depth, 2]:
            depth -= 1
        if depth == 0:
            break
        base, first, last = path[depth, 0] + tails[path[depth, 1]], path[depth, 1] + 1, path[depth, 2]
        path[depth, 1], top, depth = first, last, depth + 1
    ledger.counters[WORK] += work
    if mode == APPLY:
        ledger.counters[USED] += fresh
    fits = mode != PROBE or 8 * (ledger.counters[USED] + 2 * fresh) < 7 * len(table)
    return Shift(fits, step * won, step * pull, step * support)
