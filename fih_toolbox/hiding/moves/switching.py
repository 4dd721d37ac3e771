"""An item has no place, so another moves: in its stead, or out of its way."""

from fih_toolbox.hiding.moves.board import (
    NONE,
    Board,
    draw,
    draw_from,
    guard_change,
    held,
    holds,
    items_of,
    swap,
)
from fih_toolbox.hiding.moves.ledger import APPLY, PROBE, UNDO, WORK, SupportLedger
from fih_toolbox.hiding.moves.settling import find_row
from fih_toolbox.hiding.moves.stock import Stock, has_room, is_closed, partner
from fih_toolbox.model.arrays.kernel import i64, lean_kernel
from fih_toolbox.model.arrays.set_index import scramble
from fih_toolbox.model.arrays.sets import Array

#: A log has a row for each swap of one switch: the row, the item out, the item in, and the patterns won.
LOG_SHAPE = (40, 4)
_DRAWN, _SEARCHED, _OFFERS = 200, 3, 200


@lean_kernel
def switch(
    board: Board, ledger: SupportLedger, stock: Stock, row: int, item: int, log: Array, until: int
) -> bool:
    """The item goes back to its row, and other items of its secrets move."""
    if holds(board, row, item) or not has_room(board, row) or is_closed(stock, row, item):
        return False
    size = _logged(board, ledger, log, i64(0), row, i64(NONE), item)
    is_done, moves = size > 0, -1
    # Each step breaks its own guard and makes none, so the row holds the later ones just as it did.
    for guard in board.guards_of[board.guards_of_offsets[item] : board.guards_of_offsets[item + 1]]:
        if is_done and _holds_guard(board, row, i64(guard)):
            before, moves = size, moves + 1
            if size + 3 <= len(log):
                size = _break_anew(board, ledger, stock, i64(guard), row, item, log, size, until)
            is_done = size > before
    return _conclude(board, ledger, stock, log, size, is_done, moves)


@lean_kernel
def make_room(
    board: Board, ledger: SupportLedger, stock: Stock, loser: int, item: int, log: Array, until: int
) -> bool:
    """The item takes the place of one that it may not be with, which is easier to place."""
    if stock.columns[item] != NONE:
        return False
    searched, none = 0, i64(NONE)
    for attempt in range(_DRAWN):
        if attempt < _DRAWN // 2:
            row = draw_from(board, stock.venue_offsets, stock.venue_rows, stock.venue_of[loser])
        else:
            row = draw(board, len(board.lengths))
        ledger.counters[WORK] += 40
        if not board.lengths[row] or holds(board, row, item) or held(board, row, item):
            continue
        other = i64(items_of(board, row)[draw(board, board.lengths[row])])
        moves = i64(held(board, row, other))
        if moves > stock.spare_moves[0] or (moves and not stock.may_leave[other]):
            continue
        if stock.columns[other] != NONE or is_closed(stock, row, item):
            continue
        if guard_change(board, row, other, item) or not _logged(board, ledger, log, i64(0), row, other, item):
            continue
        target, size = find_row(board, ledger, stock, row, other, i64(_OFFERS), until), i64(1)
        if target != NONE:
            size = _logged(board, ledger, log, size, target, none, other)
        if _conclude(board, ledger, stock, log, size, size == 2, moves):
            return True
        searched += 1
        if searched == _SEARCHED:
            break
    return False


@lean_kernel
def _conclude(
    board: Board, ledger: SupportLedger, stock: Stock, log: Array, size: int, is_done: bool, moves: int
) -> bool:
    """Keep the logged swaps, which make `moves` further moves, if they are whole and lose no pattern."""
    won = 0
    for k in range(size):
        won += log[k, 3]
    if is_done and moves <= stock.spare_moves[0] and (won >= 0 or stock.is_table):
        stock.spare_moves[0] -= moves
        return True
    _undo(board, ledger, log, size, i64(0))
    return False


@lean_kernel
def _holds_guard(board: Board, row: int, guard: int) -> bool:
    for item in board.guard_items[board.guard_offsets[guard] : board.guard_offsets[guard + 1]]:
        if not holds(board, row, i64(item)):
            return False
    return True


@lean_kernel
def _break_anew(
    board: Board,
    ledger: SupportLedger,
    stock: Stock,
    guard: int,
    row: int,
    item: int,
    log: Array,
    size: int,
    until: int,
) -> int:
    """Move another item of the guard out of one of its rows. Give the log's new size."""
    first, count = board.guard_offsets[guard], board.guard_offsets[guard + 1] - board.guard_offsets[guard]
    searched, none = 0, i64(NONE)
    for attempt in range(_DRAWN):
        source = row if attempt < 2 else draw_from(board, board.holder_offsets, board.holders, guard)
        victim = i64(board.guard_items[first + draw(board, count)])
        ledger.counters[WORK] += 10
        if victim == item or not stock.may_leave[victim] or not holds(board, source, victim):
            continue
        if not held(board, source, victim) or board.lengths[source] <= 1:
            continue
        if guard_change(board, source, victim, none) + i64(scramble(guard)):
            continue
        taken = _logged(board, ledger, log, size, source, victim, none)
        target = find_row(board, ledger, stock, source, victim, i64(_OFFERS), until)
        if target != NONE:
            given = partner(board, stock, target, victim)
            placed = _logged(board, ledger, log, taken, target, given, victim)
            taken = _logged(board, ledger, log, placed, source, none, given) if placed > taken else taken
            if taken == size + 3:
                return taken
        _undo(board, ledger, log, taken, size)
        searched += 1
        if searched == _SEARCHED or ledger.counters[WORK] > until:
            break
    return size


@lean_kernel
def _logged(board: Board, ledger: SupportLedger, log: Array, size: int, row: int, out: int, into: int) -> int:
    """Make the swap if it is safe, and give the log's size."""
    if into != NONE and not swap(board, ledger, row, out, into, i64(PROBE)).is_safe:
        return size
    log[size, 0], log[size, 1], log[size, 2] = row, out, into
    log[size, 3] = swap(board, ledger, row, out, into, i64(APPLY)).won
    return size + 1


@lean_kernel
def _undo(board: Board, ledger: SupportLedger, log: Array, size: int, down_to: int) -> None:
    for k in range(size - 1, down_to - 1, -1):
        swap(board, ledger, log[k, 0], log[k, 2], log[k, 1], i64(UNDO))
