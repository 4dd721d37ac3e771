"""The `least-loss` search's view of a problem, and one position in it, as arrays for the kernels."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.least_loss.stakes import Stakes
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.kernel import kernel, u64
from fih_toolbox.model.arrays.set_ops import renumber, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, ranks_within

# How much more an itemset to keep pulls on the search. Results are ranked by the exact `worth`.
_KEEP_PULL = 200
# A sweep over this many (row, stake) pairs takes about a tenth of a second.
_MOST_PAIRS = 60_000_000


class Landscape(NamedTuple):
    """The touched rows. A *slot* is a (row, item) that may be deleted; only victims have item numbers."""

    rows: Array  #: The first touched row of each one's bundle.
    sizes: Array  #: The rows in each bundle, which all lose the same items.
    ids: Array  #: The data's id of each item.
    slot_offsets: Array
    slot_rows: Array
    slot_items: Array
    held_offsets: Array
    held: Array
    spare: Array  #: How many items each row can lose before it is shorter than any original.
    victim_offsets: Array
    victims: Array
    needs: Array
    # Each row's stakes as a bitmap, of which only the words that are not zero are stored.
    word_spans: Array
    word_places: Array
    word_bits: Array
    item_bits: Array  #: For each item, the bitmap of its stakes.
    slack: Array
    pull: Array
    worth: Array


class Position(NamedTuple):
    deleted: Array  #: For each slot.
    room: Array  #: For each stake, how many more hits it can take. It is lost below zero.
    broken: Array  #: For each secret, the rows in which it is broken.
    score: Array  #: Worth lost, deletions, and rows shorter than any original.
    prices: Array  #: For each secret, what breaking it in one more row is worth.
    estimates: Array  #: For each slot, what flipping it cost or gained when that was last worked out.

    def copy(self) -> "Position":
        return Position(*(array.copy() for array in self))

    @property
    def rank(self) -> tuple[int, ...]:
        return tuple(self.score.tolist())


def bundle_rows(problem: Problem, stakes: Stakes) -> Sets:
    """The touched rows, singly or, if there are too many to sweep, in bundles of equal rows.

    They come in an order drawn from the seed, so that ties do not follow the file, which is often time.
    """
    groups, rng = problem.groups, problem.rng()
    order, grain = rng.permutation(len(problem.touched)), 1 + stakes.pairs // _MOST_PAIRS
    if grain == 1:
        return Sets.singletons(order)
    order = order[np.argsort(groups.of[order], kind="stable")]
    starts = np.flatnonzero(ranks_within(groups.sizes) % grain == 0)
    bundles = renumber(np.append(starts, len(order)), order, np.arange(len(order)))
    return bundles.take(rng.permutation(len(bundles)))


def build_landscape(problem: Problem, stakes: Stakes, bundles: Sets) -> Landscape:
    rows, ids = bundles.items[bundles.offsets[:-1]].astype(np.int64), np.unique(problem.victims.items)
    numbers = np.zeros(len(problem.data.names), np.int32)
    numbers[ids] = np.arange(len(ids))
    group_of, held, owners = problem.groups.of[rows], problem.held.take(rows), stakes.items.owners
    slots = stakes.choices.take(group_of)
    item_bits = np.zeros((len(ids), len(stakes) // 64 + 1), np.uint64)
    bits = u64(1) << (owners & 63).astype(np.uint64)
    np.bitwise_or.at(item_bits, (numbers[stakes.items.items], owners >> 6), bits)
    word_offsets, word_places, word_bits = _as_words(transpose(stakes.groups, len(stakes.choices)))
    return Landscape(
        rows=rows,
        sizes=bundles.lengths.astype(np.int32),
        ids=ids,
        slot_offsets=slots.offsets,
        slot_rows=slots.owners,
        slot_items=numbers[slots.items],
        held_offsets=held.offsets,
        held=held.items,
        spare=problem.rows.lengths[rows] - problem.data.rows.lengths.min(),
        victim_offsets=problem.victims.offsets,
        victims=numbers[problem.victims.items],
        needs=problem.needs,
        word_spans=np.stack([word_offsets[group_of], word_offsets[group_of + 1]], axis=1),
        word_places=word_places,
        word_bits=word_bits,
        item_bits=item_bits,
        slack=stakes.slack.astype(np.int32),
        pull=(stakes.sizes + _KEEP_PULL * stakes.keeps).astype(np.float32),
        worth=stakes.worth,
    )


def untouched(landscape: Landscape) -> Position:
    """The position with nothing deleted."""
    slots, secrets = len(landscape.slot_items), len(landscape.needs)
    return Position(
        deleted=np.zeros(slots, np.bool_),
        room=landscape.slack.copy(),
        broken=np.zeros(secrets, np.int64),
        score=np.zeros(3, np.int64),
        prices=np.full(secrets, 0.01),
        estimates=np.zeros(slots, np.float32),
    )


def _as_words(sets: Sets) -> tuple[Array, Array, Array]:
    offsets = np.zeros(len(sets) + 1, np.int64)
    room = min(len(sets.items), len(sets) * (int(sets.items.max(initial=0)) // 64 + 1))
    places, bits = np.empty(room, np.uint32), np.zeros(room, np.uint64)
    _pack(sets.offsets, sets.items, offsets, places, bits)
    return offsets, places[: offsets[-1]], bits[: offsets[-1]]


@kernel
def _pack(offsets: Array, items: Array, word_offsets: Array, places: Array, bits: Array) -> None:
    size = 0
    for index in range(len(offsets) - 1):
        last = -1
        for k in range(offsets[index], offsets[index + 1]):
            size += items[k] >> 6 != last
            last = items[k] >> 6
            places[size - 1] = last
            bits[size - 1] |= u64(1) << u64(items[k] & 63)
        word_offsets[index + 1] = size
