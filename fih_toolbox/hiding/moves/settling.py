"""Find a row for an item that wins no pattern back: one that is safe, and in which it does not show."""

from fih_toolbox.hiding.moves.board import NONE, Board, draw, draw_from, guard_change, held, swap
from fih_toolbox.hiding.moves.ledger import APPLY, PROBE, UNDO, WORK, SupportLedger
from fih_toolbox.hiding.moves.stock import REFUSED, Stock, can_take, note_arrival, partner
from fih_toolbox.model.arrays.kernel import i64, lean_kernel, popcount

_SAMPLED, _COMPARED = 6, 3
# How many rows an item is offered to: of its own venue, and in all. It is fewer after each that found none.
_AT_HOME, _MOST_OFFERS, _FEWEST_OFFERS = 24, 4096, 32


@lean_kernel
def settle(
    board: Board, ledger: SupportLedger, stock: Stock, loser: int, item: int, failures: int, until: int
) -> bool:
    """Place the item that a row lost, of whose kind `failures` have found no row so far."""
    offers = max(_FEWEST_OFFERS, _MOST_OFFERS // (1 + failures))
    row = find_row(board, ledger, stock, loser, item, offers, until)
    return row != NONE and _hand_over(board, ledger, stock, loser, item, row)


@lean_kernel
def find_row(
    board: Board, ledger: SupportLedger, stock: Stock, loser: int, item: int, offers: int, until: int
) -> int:
    """The best of a few safe rows that are like the loser, or else any. After `until`, the first will do."""
    best, found, compared, rows = (0, 0.0), i64(NONE), 0, len(board.lengths)
    for offer in range(min(offers, 2 * _AT_HOME + rows)):
        is_late = ledger.counters[WORK] > until
        if found != NONE and (is_late or offer == _AT_HOME or (compared >= _COMPARED and best[0] >= 0)):
            break
        if compared >= 8 * _COMPARED:
            break
        if offer < 2 * _AT_HOME and not is_late:
            row = _likest_row(board, stock, loser, item, offer < _AT_HOME)
            ledger.counters[WORK] += 10 * _SAMPLED
        else:
            # A row that refused the item is likely to again, so the next turn goes on from here.
            row = stock.cursors[item] = (stock.cursors[item] + 1) % rows
            ledger.counters[WORK] += 10
        given = REFUSED if row == NONE or held(board, row, item) else partner(board, stock, row, item)
        if given == REFUSED or not can_take(board, stock, loser, given):
            continue
        if guard_change(board, row, given, item) or guard_change(board, loser, i64(NONE), given):
            continue
        there = swap(board, ledger, row, given, item, i64(PROBE))
        if not there.is_safe:
            continue
        here = swap(board, ledger, loser, i64(NONE), given, i64(PROBE))
        if here.is_safe:
            compared += 1
            gain = (there.won + here.won, there.pull + here.pull)
            if found == NONE or gain > best:
                best, found = gain, row
    return found


@lean_kernel
def _likest_row(board: Board, stock: Stock, loser: int, item: int, at_home: bool) -> int:
    """Of a few random rows, the one most like the loser: by its values, or so that the two trade lengths."""
    found, least = i64(NONE), 1 << 62
    for _ in range(_SAMPLED):
        if at_home:
            row = draw_from(board, stock.venue_offsets, stock.venue_rows, stock.venue_of[loser])
        else:
            row = draw(board, len(board.lengths))
        if stock.columns[item] == NONE:
            distance = abs(board.lengths[row] - board.lengths[loser])
        else:
            distance = popcount(board.signatures[row] ^ board.signatures[loser])
        if distance < least and partner(board, stock, row, item) != REFUSED:
            found, least = row, distance
    return found


@lean_kernel
def _hand_over(board: Board, ledger: SupportLedger, stock: Stock, loser: int, item: int, row: int) -> bool:
    """The two rows were probed apart, so the second is probed again once the first has changed."""
    given = partner(board, stock, row, item)
    there = swap(board, ledger, row, given, item, i64(APPLY))
    here = swap(board, ledger, loser, i64(NONE), given, i64(PROBE))
    if not here.is_safe or (there.won + here.won < 0 and not stock.is_table):
        swap(board, ledger, row, item, given, i64(UNDO))
        return False
    swap(board, ledger, loser, i64(NONE), given, i64(APPLY))
    note_arrival(stock, item, row)
    return True
