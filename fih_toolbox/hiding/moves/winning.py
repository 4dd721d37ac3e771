"""Win back a lost itemset: find a row that lacks just one of its items, and a row that can spare it."""

from fih_toolbox.hiding.moves.board import (
    NONE,
    Board,
    draw,
    draw_from,
    guard_change,
    guards_with,
    held,
    holds,
    items_of,
    signature,
    swap,
)
from fih_toolbox.hiding.moves.ledger import (
    APPLY,
    PROBE,
    UNDO,
    WORK,
    Shift,
    SupportLedger,
    is_crowded,
    margin_of,
)
from fih_toolbox.hiding.moves.stock import (
    REFUSED,
    Stock,
    can_take,
    is_closed,
    note_arrival,
    partner,
    strike_off,
)
from fih_toolbox.model.arrays.kernel import i64, lean_kernel, popcount
from fih_toolbox.model.arrays.sets import Array

# How many rows are looked at, how many of those are probed, and how many safe ones are compared.
_SCANNED, _PROBED, _COMPARED = 4000, 24, 4
_SOURCES, _LOSERS = 8, 32
# A move must gain this much pull, and one that no secret called for must gain this much more.
_LEAST_GAIN, _MOVE_COST = 1e-3, 0.01


@lean_kernel
def win_back(
    board: Board,
    ledger: SupportLedger,
    stock: Stock,
    offsets: Array,
    items: Array,
    keys: Array,
    jointly: bool,
    until: int,
) -> int:
    """Work on these itemsets in turn, until the ledger has done that much work. Give how many had a turn.

    Only `jointly` may a row lose an item that it has not lost already.
    """
    for k in range(len(keys)):
        if ledger.counters[WORK] > until or is_crowded(ledger):
            return k
        is_gaining = True
        while is_gaining and margin_of(ledger, keys[k]) < 0 and ledger.counters[WORK] <= until:
            row, item, given = _best_row(board, ledger, stock, items[offsets[k] : offsets[k + 1]], jointly)
            is_gaining = row != NONE and _supply(board, ledger, stock, row, item, given)
    return len(keys)


@lean_kernel
def _best_row(
    board: Board, ledger: SupportLedger, stock: Stock, wanted: Array, jointly: bool
) -> tuple[int, int, int]:
    """A row, the item that it lacks, and what it gives in exchange."""
    # A row that lacks one item holds the rarest of the others.
    skipped, anchor, count = draw(board, len(wanted)), i64(NONE), 1 << 62
    for k in range(len(wanted)):
        size = stock.list_offsets[wanted[k] + 1] - stock.list_offsets[wanted[k]]
        if k != skipped and size < count:
            anchor, count = i64(wanted[k]), size
    bits, start, probed, compared = signature(wanted), draw(board, count), 0, 0
    best, found = 0.0, (i64(NONE), i64(NONE), i64(NONE))
    for k in range(min(count, _SCANNED)):
        row = i64(stock.lists[stock.list_offsets[anchor] + (start + k) % count])
        ledger.counters[WORK] += k & 1
        if popcount(bits & ~board.signatures[row]) > 1:
            continue
        ledger.counters[WORK] += board.lengths[row]
        item = _only_missing(board, row, wanted)
        if item == NONE:
            continue
        may_spare = stock.may_leave[item] and jointly
        if not (stock.waiting[item] or stock.arrived[item] or (may_spare and stock.spare_moves[0] > 0)):
            continue
        given = partner(board, stock, row, item)
        if given == REFUSED:
            continue
        # A row may get a secret back if another row gives it up.
        if guard_change(board, row, given, item) and not (may_spare and stock.columns[item] == NONE):
            continue
        shift = swap(board, ledger, row, given, item, i64(PROBE))
        probed, compared = probed + 1, compared + shift.is_safe
        # An item that is waiting costs no other row anything.
        pull = shift.pull * (1.0 if stock.waiting[item] else 0.7)
        if shift.is_safe and pull > best:
            best, found = pull, (row, item, given)
        if probed == _PROBED or compared == _COMPARED:
            break
    return found


@lean_kernel
def _only_missing(board: Board, row: int, wanted: Array) -> int:
    missing = i64(NONE)
    for item in wanted:
        if not holds(board, row, i64(item)):
            if missing != NONE:
                return NONE
            missing = i64(item)
    return missing


@lean_kernel
def _supply(board: Board, ledger: SupportLedger, stock: Stock, row: int, item: int, given: int) -> bool:
    """Give the row the item, if it can be had for less than it gains."""
    owed, guard = guard_change(board, row, given, item), guards_with(board, row, item, given)[1]
    gained = swap(board, ledger, row, given, item, i64(APPLY))
    if owed == 0 and _from_stock(board, ledger, stock, row, item, given, gained):
        note_arrival(stock, item, row)
        return True
    if _from_a_row(board, ledger, stock, row, item, given, gained, owed, guard):
        note_arrival(stock, item, row)
        return True
    swap(board, ledger, row, item, given, i64(UNDO))
    return False


@lean_kernel
def _from_stock(
    board: Board, ledger: SupportLedger, stock: Stock, row: int, item: int, given: int, gained: Shift
) -> bool:
    """Take an item that is waiting, and rather one that left a row of the same venue."""
    count, best, found, probed = stock.waiting[item], 0.0, i64(NONE), 0
    start = draw(board, count)
    for k in range(min(count, _LOSERS)):
        place = stock.loser_offsets[item] + (start + k) % count
        loser = i64(stock.losers[place])
        if not can_take(board, stock, loser, given) or guard_change(board, loser, i64(NONE), given):
            continue
        shift = swap(board, ledger, loser, i64(NONE), given, i64(PROBE))
        pull = (gained.pull + shift.pull) * (1 + (stock.venue_of[loser] == stock.venue_of[row]))
        if shift.is_safe and gained.won + shift.won >= 0 and pull > best:
            best, found = pull, place
        probed += given != NONE
        if probed == _SOURCES:
            break
    if found == NONE:
        return False
    swap(board, ledger, i64(stock.losers[found]), i64(NONE), given, i64(APPLY))
    strike_off(stock, item, found)
    return True


@lean_kernel
def _from_a_row(
    board: Board,
    ledger: SupportLedger,
    stock: Stock,
    row: int,
    item: int,
    given: int,
    gained: Shift,
    owed: int,
    guard: int,
) -> bool:
    """Take the item from the row that misses it least. `owed` is what that must do to the guards."""
    is_exchange, is_return = stock.columns[item] != NONE, held(board, row, item)
    if is_exchange and given == NONE:
        return False
    best, found, found_moves, probed = _LEAST_GAIN, i64(NONE), 0, 0
    for attempt in range(8 * _SOURCES):
        if guard != NONE:
            source = draw_from(board, board.holder_offsets, board.holders, guard)
        elif attempt & 1 and stock.arrived[item] and not is_exchange:
            source = i64(stock.arrivals[item, draw(board, min(stock.arrived[item], stock.arrivals.shape[1]))])
        else:
            source = _short_row_with(board, stock, item)
        ledger.counters[WORK] += 10
        if source in (NONE, row) or not holds(board, source, item):
            continue
        is_own = held(board, source, item)
        moves = i64(is_own) - i64(is_return) + i64(is_exchange)
        if is_own and (not stock.may_leave[item] or moves > stock.spare_moves[0]):
            continue
        if is_exchange:
            if not is_own or held(board, source, given) or is_closed(stock, source, given):
                continue
        elif board.lengths[source] <= stock.shortest:
            continue
        if guard_change(board, source, item, given) + owed:
            continue
        shift = swap(board, ledger, source, item, given, i64(PROBE))
        is_away = stock.venue_of[source] != stock.venue_of[row]
        pull = gained.pull + shift.pull - _MOVE_COST * (moves + is_away / 2)
        if shift.is_safe and gained.won + shift.won >= 0 and pull > best:
            best, found, found_moves = pull, source, moves
        probed += 1
        if probed == _SOURCES or (best > 0.9 * gained.pull and not is_away):
            break
    if found == NONE:
        return False
    swap(board, ledger, found, item, given, i64(APPLY))
    stock.spare_moves[0] -= found_moves
    return True


@lean_kernel
def _short_row_with(board: Board, stock: Stock, item: int) -> int:
    """The shorter of two random rows, which has fewer patterns to lose."""
    one = draw_from(board, stock.list_offsets, stock.lists, item)
    other = draw_from(board, stock.list_offsets, stock.lists, item)
    if one == NONE or stock.shortest < len(items_of(board, one)) < len(items_of(board, other)):
        return one
    return other


@lean_kernel
def take_back(
    board: Board, ledger: SupportLedger, stock: Stock, rows: Array, items: Array, targets: Array, until: int
) -> None:
    """Undo each of these moves that neither a secret nor a frequent pattern needs."""
    for k in range(len(rows)):
        row, item, target, given = rows[k], i64(items[k]), targets[k], i64(NONE)
        if ledger.counters[WORK] > until:
            return
        if not holds(board, target, item) or holds(board, row, item):
            continue
        for other in items_of(board, row):
            if stock.columns[item] != NONE and stock.columns[other] == stock.columns[item]:
                given = i64(other)
        if given == NONE:
            if partner(board, stock, row, item) != NONE or board.lengths[target] <= stock.shortest:
                continue
        elif (
            not held(board, target, given)
            or holds(board, target, given)
            or is_closed(stock, row, item)
            or is_closed(stock, target, given)
        ):
            continue
        if guard_change(board, row, given, item) + guard_change(board, target, item, given):
            continue
        if not swap(board, ledger, target, item, given, i64(PROBE)).is_safe:
            continue
        won = swap(board, ledger, target, item, given, i64(APPLY)).won
        shift = swap(board, ledger, row, given, item, i64(PROBE))
        if shift.is_safe and won + shift.won >= 0:
            swap(board, ledger, row, given, item, i64(APPLY))
            stock.spare_moves[0] += 1 + (given != NONE)
        else:
            swap(board, ledger, target, given, item, i64(UNDO))
