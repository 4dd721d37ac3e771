"""What there is to place, and the rules of where it may go."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.moves.board import NONE, Board, held, holds, items_of, old_items_of
from fih_toolbox.model.arrays.kernel import i64, inline_kernel, lean_kernel
from fih_toolbox.model.arrays.sets import Array

#: What `partner` gives for a row that cannot take the item.
REFUSED = -2


class Stock(NamedTuple):
    """Rows are the board's. Where items have columns, a row gives its own value in exchange for another."""

    #: By item: the first `waiting[item]` of these rows have lost it, and it has no place yet.
    loser_offsets: Array
    losers: Array
    waiting: Array
    list_offsets: Array  #: By item: the rows that held it at the start.
    lists: Array
    arrivals: Array  #: By item: some of the rows that it went to, as a ring.
    arrived: Array  #: By item: how many times it went to one.
    cursors: Array  #: By item: the row that a scan for a place has come to.
    venue_of: Array
    venue_offsets: Array
    venue_rows: Array
    columns: Array  #: Each item's column, or NONE.
    is_table: bool  #: Whether a value must be exchanged even at a loss, since a blank would show.
    shortest: int  #: No row gets shorter than this by a move.
    bit_of: Array  #: With `closed`, the fields of `Closures`.
    closed: Array
    may_leave: Array  #: For each item, whether a row that holds no secret may give it up.
    spare_moves: Array  #: How many more such moves there may be.


@lean_kernel
def partner(board: Board, stock: Stock, row: int, item: int) -> int:
    """The item that the row gives in exchange for this one, or NONE if it has room, or REFUSED."""
    if not board.lengths[row] or holds(board, row, item) or is_closed(stock, row, item):
        return REFUSED
    if stock.columns[item] != NONE:
        # A cell is exchanged once at most, so that each exchange is between two rows.
        for other in old_items_of(board, row):
            if stock.columns[other] == stock.columns[item]:
                return i64(other) if stock.may_leave[other] and holds(board, row, other) else REFUSED
        for other in items_of(board, row):
            if stock.columns[other] == stock.columns[item]:
                return REFUSED
    return NONE if has_room(board, row) else REFUSED


@lean_kernel
def is_closed(stock: Stock, row: int, item: int) -> bool:
    bit = stock.bit_of[item]
    return bit >= 0 and stock.closed[row, bit >> 3] >> (bit & 7) & 1 != 0


@inline_kernel
def has_room(board: Board, row: int) -> bool:
    return board.starts[row] + board.lengths[row] < board.starts[row + 1]


@lean_kernel
def can_take(board: Board, stock: Stock, row: int, given: int) -> bool:
    """Whether a row that has lost an item can take the one that is given for it."""
    if given != NONE and is_closed(stock, row, given):
        return False
    return given == NONE or (
        has_room(board, row) and not holds(board, row, given) and not held(board, row, given)
    )


@lean_kernel
def note_arrival(stock: Stock, item: int, row: int) -> None:
    stock.arrivals[item, stock.arrived[item] % stock.arrivals.shape[1]] = row
    stock.arrived[item] += 1


@lean_kernel
def strike_off(stock: Stock, item: int, place: int) -> None:
    """The item that the row at this place of `losers` lost has found a row."""
    stock.waiting[item] -= 1
    stock.losers[place] = stock.losers[stock.loser_offsets[item] + stock.waiting[item]]


def no_columns(items: int) -> Array:
    return np.full(items, NONE, np.int64)
