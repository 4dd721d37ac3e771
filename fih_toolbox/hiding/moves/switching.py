"""An item that has no place goes back, and other items of its secrets move in its stead."""

from fih_toolbox.hiding.moves.board import (
    NONE,
    Board,
    draw,
    draw_from,
    guard_change,
    held,
    holds,
    swap,
)
from fih_toolbox.hiding.moves.ledger import APPLY, PROBE, UNDO, WORK, SupportLedger, is_crowded
from fih_toolbox.hiding.moves.settling import find_row
from fih_toolbox.hiding.moves.stock import Stock, has_room, is_closed, partner, strike_off
from fih_toolbox.model.arrays.kernel import i64, lean_kernel
from fih_toolbox.model.arrays.set_index import scramble
from fih_toolbox.model.arrays.sets import Array

#: A log has a row for each swap of one switch: the row, the item out, the item in, and the patterns won.
LOG_SHAPE = (40, 4)
_DRAWN, _SEARCHED, _OFFERS = 200, 3, 200


@lean_kernel
def switch(
    board: Board,
    ledger: SupportLedger,
    stock: Stock,
    items: Array,
    failures: Array,
    log: Array,
    share: int,
    until: int,
) -> int:
    """Try it for one of each of these waiting items, and give how many had a turn. See `settle`."""
    for k in range(len(items)):
        if ledger.counters[WORK] > until or is_crowded(ledger):
            return k
        item = i64(items[k])
        first = stock.loser_offsets[item] + failures[item]
        place = first + draw(board, stock.waiting[item] - failures[item])
        loser = i64(stock.losers[place])
        if _switch_one(board, ledger, stock, loser, item, log, ledger.counters[WORK] + share):
            strike_off(stock, item, place)
        else:
            stock.losers[place], stock.losers[first] = stock.losers[first], loser
            failures[item] += 1
    return len(items)


@lean_kernel
def _switch_one(
    board: Board, ledger: SupportLedger, stock: Stock, row: int, item: int, log: Array, until: int
) -> bool:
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
