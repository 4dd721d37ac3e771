"""Rows that kernels can edit, and the one edit that all steps are made of: an item out, an item in."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.moves.ledger import PROBE, WORK, Shift, SupportLedger, walk
from fih_toolbox.mining.counting import holders
from fih_toolbox.model.arrays.kernel import i64, inline_kernel, lean_kernel, u64
from fih_toolbox.model.arrays.set_index import scramble
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.transactions import Transactions

NONE = -1


class Board(NamedTuple):
    """Some of the data's rows. A *guard* is an itemset whose support no step may change, such as a secret."""

    old_offsets: Array
    old_items: Array
    starts: Array  #: Row r is `cells[starts[r]:][:lengths[r]]`, in no order, and has room up to the next.
    lengths: Array
    cells: Array
    signatures: Array  #: For each row, a bit for each of its items. Many items share a bit.
    guard_offsets: Array
    guard_items: Array
    guards_of_offsets: Array  #: By item.
    guards_of: Array
    holder_offsets: Array  #: By guard: the rows that held it before any edit.
    holders: Array
    marks: Array  #: Scratch, for each item.
    draws: Array  #: The state of the random stream.


def new_board(
    data: Transactions, rows: Array, deletions: Deletions, most: Array, guards: Sets, rng: np.random.Generator
) -> Board:
    """These ascending rows after the deletions, each with room for `most` items."""
    old = Transactions(data.rows.take(rows), data.names)
    now = old.edited(Edits(Deletions(rows.searchsorted(deletions.rows), deletions.items))).rows
    starts, guards_of, held = offsets_of(most), transpose(guards, len(data.names)), holders(old.rows, guards)
    board = Board(
        old_offsets=old.rows.offsets,
        old_items=old.rows.items,
        starts=starts,
        lengths=now.lengths,
        cells=np.zeros(starts[-1], np.int32),
        signatures=np.zeros(len(rows), np.uint64),
        guard_offsets=guards.offsets,
        guard_items=guards.items,
        guards_of_offsets=guards_of.offsets,
        guards_of=guards_of.items,
        holder_offsets=held.offsets,
        holders=held.items,
        marks=np.zeros(len(data.names), np.bool_),
        draws=rng.integers(1 << 62, size=1),
    )
    _lay_out(board, now.offsets, now.items)
    return board


def differences(board: Board) -> tuple[Deletions, Deletions]:
    """The items that have left the board's rows, and those that have come."""
    found = []
    for has_come in (False, True):
        pairs = np.empty(_differences(board, has_come, np.empty(0, np.int64)), np.int64)
        _differences(board, has_come, pairs)
        found.append(Deletions.of(pairs >> 32, pairs & 0xFFFFFFFF))
    return found[0], found[1]


@inline_kernel
def items_of(board: Board, row: int) -> Array:
    return board.cells[board.starts[row] : board.starts[row] + board.lengths[row]]


@inline_kernel
def old_items_of(board: Board, row: int) -> Array:
    return board.old_items[board.old_offsets[row] : board.old_offsets[row + 1]]


@lean_kernel
def place_in(items: Array, item: int) -> int:
    for k in range(len(items)):
        if items[k] == item:
            return k
    return NONE


@lean_kernel
def holds(board: Board, row: int, item: int) -> bool:
    return place_in(items_of(board, row), item) != NONE


@lean_kernel
def held(board: Board, row: int, item: int) -> bool:
    """Whether the original row did."""
    return place_in(old_items_of(board, row), item) != NONE


@lean_kernel
def draw(board: Board, count: int) -> int:
    """A random number under `count`."""
    board.draws[0] += 1
    return i64((scramble(board.draws[0]) >> u64(32)) * u64(count) >> u64(32))


@lean_kernel
def draw_from(board: Board, offsets: Array, members: Array, which: int) -> int:
    """A random member of one of some sets, or NONE if it is empty."""
    count = offsets[which + 1] - offsets[which]
    return i64(members[offsets[which] + draw(board, count)]) if count else NONE


@lean_kernel
def signature(items: Array) -> int:
    bits = u64(0)
    for item in items:
        bits |= u64(1) << (scramble(item) >> u64(58))
    return bits


@lean_kernel
def guards_with(board: Board, row: int, item: int, without: int) -> tuple[int, int]:
    """A hash of the guards of `item` that the row holds with it and less `without`, and one of them."""
    total, one = 0, i64(NONE)
    if item == NONE or board.guards_of_offsets[item] == board.guards_of_offsets[item + 1]:
        return total, one
    marks = board.marks
    for other in items_of(board, row):
        marks[other] = other != without
    marks[item] = True
    for guard in board.guards_of[board.guards_of_offsets[item] : board.guards_of_offsets[item + 1]]:
        at, end = board.guard_offsets[guard], board.guard_offsets[guard + 1]
        while at < end and marks[board.guard_items[at]]:
            at += 1
        if at == end:
            total, one = total + i64(scramble(guard)), i64(guard)
    for other in items_of(board, row):
        marks[other] = False
    marks[item] = False
    return total, one


@lean_kernel
def guard_change(board: Board, row: int, out: int, into: int) -> int:
    """A hash of what a swap does to the guards. Swaps whose hashes add up to 0 leave them as they were."""
    return guards_with(board, row, into, out)[0] - guards_with(board, row, out, i64(NONE))[0]


@lean_kernel
def swap(board: Board, ledger: SupportLedger, row: int, out: int, into: int, mode: int) -> Shift:
    """The row loses one item and gains another. Either may be NONE."""
    items, gained = items_of(board, row), Shift(True, 0, 0.0, 0)
    ledger.counters[WORK] += 10
    if into != NONE:
        gained = walk(ledger, items, out, into, i64(1), mode)
    if not gained.is_safe:
        return gained
    lost = walk(ledger, items, i64(NONE), out, i64(-1), mode) if out != NONE else Shift(True, 0, 0.0, 0)
    if mode != PROBE:
        if out != NONE:
            items[place_in(items, out)] = items[-1]
            board.lengths[row] -= 1
        if into != NONE:
            board.cells[board.starts[row] + board.lengths[row]] = into
            board.lengths[row] += 1
        board.signatures[row] = signature(items_of(board, row))
    return Shift(True, gained.won + lost.won, gained.pull + lost.pull, gained.support + lost.support)


@lean_kernel
def _lay_out(board: Board, offsets: Array, items: Array) -> None:
    for row in range(len(board.lengths)):
        for k in range(board.lengths[row]):
            board.cells[board.starts[row] + k] = items[offsets[row] + k]
        board.signatures[row] = signature(items_of(board, row))


@lean_kernel
def _differences(board: Board, has_come: bool, out: Array) -> int:
    """Count the (row, item) pairs and, if `out` has room, list them there."""
    count, marks = 0, board.marks
    for row in range(len(board.lengths)):
        mine, theirs = old_items_of(board, row), items_of(board, row)
        if has_come:
            mine, theirs = theirs, mine
        for item in theirs:
            marks[item] = True
        for item in mine:
            if not marks[item]:
                if len(out):
                    out[count] = row << 32 | item
                count += 1
        for item in theirs:
            marks[item] = False
    return count
