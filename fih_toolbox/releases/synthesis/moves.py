"""Local search over rows: add or delete one item, or move it from one row to another."""

from typing import Any, NamedTuple

import numpy as np

from fih_toolbox.model.arrays.kernel import i64, lean_kernel, trailing_zeros, u64
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.releases.synthesis.ledger import moved

_TRIES, _TRIES_TO_CUT = 4, 64
_FORBIDDEN = 1e30
_TINY = 1e-13
# A plain True or False as an argument would have each kernel compiled once more for it.
_YES: Any = np.True_
_NO: Any = np.False_


class FitState(NamedTuple):
    """Everything that a move reads or changes. Row `r` stands for `weights[r]` equal transactions."""

    offsets: Array
    items: Array
    links: Array
    wanted: Array
    cap: int
    weights: Array
    by_row: Array  #: Bitmaps of items.
    by_item: Array  #: Bitmaps of rows.
    counts: Array
    #: An error of e in a support s costs (|e| * prices[0] + e² * prices[1]) / s, and an empty row prices[2].
    prices: Array
    row: Array  # The last three are scratch space.
    held: Array
    nodes: Array


@lean_kernel
def _flip(board: FitState, row: int, item: int, apply: bool) -> float:
    """What it costs to add the item to the row, or to delete it if it is there."""
    members, held, nodes, counts, wanted = board.row, board.held, board.nodes, board.counts, board.wanted
    length = 0
    for word in range(board.by_row.shape[1]):
        bits = board.by_row[row, word]
        while bits:
            members[length] = 64 * word + i64(trailing_zeros(bits))
            held[members[length]] = True
            length += 1
            bits &= bits - u64(1)
    step = -board.weights[row] if held[item] else board.weights[row]
    cost = -step * board.prices[2] if length == held[item] else 0.0
    linear, square = board.prices[0], board.prices[1]
    for k in range(moved(board.links, item, members, length, held, nodes)):
        node = nodes[k]
        if apply:
            counts[node] += step
        elif node < len(wanted):
            old = counts[node] - wanted[node]
            cost += (linear * (abs(old + step) - abs(old)) + square * step * (2 * old + step)) / wanted[node]
        elif step > 0 and counts[node] + step > board.cap:
            cost = _FORBIDDEN
            break
    for k in range(length):
        held[members[k]] = False
    if apply:
        board.by_row[row, item >> 6] ^= u64(1) << u64(item & 63)
        board.by_item[item, row >> 6] ^= u64(1) << u64(row & 63)
    return cost


@lean_kernel
def _find_row(board: FitState, items: Array, lacking: int) -> int:
    """A random row with all of these items but `lacking`, and without that one; or -1."""
    by_item = board.by_item
    rows, words = len(board.weights), by_item.shape[1]
    draw = int(np.random.random() * 64 * words)
    word, turn = draw >> 6, u64(draw & 63)
    for _ in range(words):
        bits = ~u64(0) >> u64(max(0, 64 * word + 64 - rows))
        for item in items:
            bits &= ~by_item[item, word] if item == lacking else by_item[item, word]
        if bits:
            bits = bits >> turn << turn if bits >> turn else bits
            return 64 * word + i64(trailing_zeros(bits))
        word = word + 1 if word + 1 < words else 0
    return -1


@lean_kernel
def _cheapest(board: FitState, items: Array, pivot: int, add: bool, tries: int) -> tuple[int, int, float]:
    """Of a few ways to put an itemset in one more row, or one fewer: the best one's row, item and cost."""
    best_row, best_item, best = -1, -1, _FORBIDDEN
    for _ in range(tries):
        item = pivot if pivot >= 0 else items[int(np.random.random() * len(items))]
        row = _find_row(board, items, item if add else -1)
        cost = _flip(board, row, item, _NO) if row >= 0 else _FORBIDDEN
        if cost < best:
            best_row, best_item, best = row, item, cost
    return best_row, best_item, best


@lean_kernel
def _settle(board: FitState, row: int, item: int, add: bool, cost: float, allowed: float) -> float:
    """Make a flip that costs no more than `allowed`, if need be with the opposite one in another row."""
    _flip(board, row, item, _YES)
    if cost > allowed:
        other, _, more = _cheapest(board, board.items[item : item + 1], item, not add, i64(_TRIES))
        cost += more
        _flip(board, other if cost <= allowed else row, item, _YES)
    return cost


@lean_kernel
def sweep(board: FitState, nodes: Array, pivots: Array, heat: float, seed: int) -> None:
    """Bring each node nearer its support, by its pivot item or, where that is -1, by any of its items.

    A move that costs about `heat` is made too.
    """
    np.random.seed(seed)
    counts, wanted = board.counts, board.wanted
    for k in range(len(nodes)):
        node, cost = nodes[k], -1.0
        items = board.items[board.offsets[node] : board.offsets[node + 1]]
        while cost < -_TINY and counts[node] != wanted[node]:
            add = counts[node] < wanted[node]
            row, item, cost = _cheapest(board, items, pivots[k], add, i64(_TRIES))
            if row >= 0:
                cost = _settle(board, row, item, add, cost, -heat * np.log(1 - np.random.random()))


@lean_kernel
def cut(board: FitState, nodes: Array, offsets: Array, items: Array, seed: int) -> None:
    """Bring these border nodes, which have these items, down to the cap whatever that costs."""
    np.random.seed(seed)
    for k in range(len(nodes)):
        while board.counts[nodes[k]] > board.cap:
            row, item, _ = _cheapest(
                board, items[offsets[k] : offsets[k + 1]], i64(-1), _NO, i64(_TRIES_TO_CUT)
            )
            _flip(board, row, item, _YES)


@lean_kernel
def fill(board: FitState, rows: Array, items: Array, seed: int) -> None:
    """Offer each of these empty rows an item, which it takes from another row if that harms no support."""
    np.random.seed(seed)
    for k in range(len(rows)):
        cost = _flip(board, rows[k], items[k], _NO)
        _settle(board, rows[k], items[k], _YES, cost, -_TINY)
