"""Give each waiting item a turn, and give up on those of a kind that has run out of room."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.moves.board import Board, draw
from fih_toolbox.hiding.moves.ledger import WORK, SupportLedger, is_crowded
from fih_toolbox.hiding.moves.settling import settle
from fih_toolbox.hiding.moves.stock import Stock, strike_off
from fih_toolbox.hiding.moves.switching import LOG_SHAPE, make_room, switch
from fih_toolbox.model.arrays.kernel import i64, lean_kernel
from fih_toolbox.model.arrays.sets import Array

#: The ways to place an item, in the order in which they are tried.
SETTLE, SWITCH, MAKE_ROOM = range(3)
_WORK_AN_ITEM = 600


class Turns(NamedTuple):
    way: int
    share: int  #: Once a turn has cost this much work, the first safe row will do.
    failures: Array  #: By item: how many of the waiting ones found no row. They stand first among its losers.
    #: By item: what its failures may still cost. A success adds half its own cost.
    credit: Array
    log: Array


def new_turns(way: int, waiting: Array, work: int) -> Turns:
    """The items share out `work`, by how many of each are waiting."""
    share = _WORK_AN_ITEM + work // max(1, int(waiting.sum()))
    credit = (waiting * (work / max(1, waiting.sum()))).astype(np.int64)
    return Turns(way, share, np.zeros(len(waiting), np.int64), credit, np.zeros(LOG_SHAPE, np.int64))


@lean_kernel
def take_turns(
    board: Board, ledger: SupportLedger, stock: Stock, turns: Turns, items: Array, until: int
) -> int:
    """Try to place one of each of these items, and give how many had a turn."""
    for k in range(len(items)):
        item, began = i64(items[k]), ledger.counters[WORK]
        if began > until or is_crowded(ledger):
            return k
        if turns.credit[item] < 0:
            continue
        failures, late = turns.failures[item], began + turns.share
        first = stock.loser_offsets[item] + failures
        place = first + draw(board, stock.waiting[item] - failures)
        loser = i64(stock.losers[place])
        if turns.way == SETTLE:
            is_placed = settle(board, ledger, stock, loser, item, failures, late)
        elif turns.way == SWITCH:
            is_placed = switch(board, ledger, stock, loser, item, turns.log, late)
        else:
            is_placed = make_room(board, ledger, stock, loser, item, turns.log, late)
        if is_placed:
            strike_off(stock, item, place)
            turns.credit[item] += (ledger.counters[WORK] - began) // 2
        else:
            stock.losers[place], stock.losers[first] = stock.losers[first], loser
            turns.failures[item] += 1
            turns.credit[item] -= ledger.counters[WORK] - began
    return len(items)
