"""Of the hidings with the same side effects and deletions, find one that loses less value or information."""

import numpy as np

from fih_toolbox.hiding.moves.board import (
    NONE,
    Board,
    differences,
    draw,
    draw_from,
    guards_with,
    holds,
    new_board,
    old_items_of,
    place_in,
    swap,
)
from fih_toolbox.hiding.moves.ledger import APPLY, PROBE, WORK, SupportLedger
from fih_toolbox.hiding.moves.opening import open_ledger
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.kernel import i64, lean_kernel
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions, Edits

# In look-ups of an itemset: about a tenth of a second, or ten times that where the user named a value.
_WORK, _VALUE_WORK = 10_000_000, 100_000_000
_PASSES, _TRIED = 8, 12
# With more than these, setting up would take longer than a sliver of information is worth.
_MOST_ITEMSETS, _MOST_ROWS = 200_000, 100_000


def break_ties(problem: Problem, deletions: Deletions) -> Deletions:
    """Trade one deletion for another, while no secret's support and no count of losses changes."""
    data, rows, values, rng = problem.data, problem.touched, problem.facts.values, problem.rng()
    if values is None and (len(problem.frequent) > _MOST_ITEMSETS or len(rows) > _MOST_ROWS):
        return deletions
    ledger, _ = open_ledger(problem, Edits(deletions), None, None)
    board = new_board(data, rows, deletions, problem.rows.lengths, problem.targets, rng)
    amounts = np.zeros(len(board.old_items)) if values is None else values.amounts[data.rows.positions(rows)]
    may_leave = np.zeros(len(data.names), np.bool_)
    may_leave[problem.victims.items] = True
    shortest, until = int(data.rows.lengths.min()), _WORK if values is None else _VALUE_WORK
    gone = differences(board)[0]
    for _ in range(_PASSES):
        order = rng.permutation(len(gone))
        if not _trade(
            board, ledger, gone.rows[order], gone.items[order], amounts, may_leave, shortest, until
        ):
            break
        gone = differences(board)[0]
    return problem.deletions(gone.rows, gone.items)


@lean_kernel
def _amount(board: Board, amounts: Array, row: int, item: int) -> float:
    return amounts[board.old_offsets[row] + place_in(old_items_of(board, row), item)]


@lean_kernel
def _trade(
    board: Board,
    ledger: SupportLedger,
    rows: Array,
    items: Array,
    amounts: Array,
    may_leave: Array,
    shortest: int,
    until: int,
) -> int:
    """Put each item back, and delete the cheapest of a few that do the same work. Give how many changed."""
    trades, none = 0, i64(NONE)
    for k in range(len(rows)):
        if ledger.counters[WORK] > until:
            break
        row, item = rows[k], i64(items[k])
        owed, guard = guards_with(board, row, item, none)
        if guard == NONE:
            continue
        back = swap(board, ledger, row, none, item, i64(APPLY))
        may_be_short = board.lengths[row] <= shortest
        best, found = (_amount(board, amounts, row, item), back.support), (row, item)
        first, size = board.guard_offsets[guard], board.guard_offsets[guard + 1] - board.guard_offsets[guard]
        for attempt in range(_TRIED):
            other = draw_from(board, board.holder_offsets, board.holders, guard) if attempt else row
            victim = i64(board.guard_items[first + draw(board, size)])
            ledger.counters[WORK] += 20
            if not may_leave[victim] or not holds(board, other, victim):
                continue
            amount = _amount(board, amounts, other, victim)
            if amount > best[0] or (board.lengths[other] <= shortest and not may_be_short):
                continue
            if guards_with(board, other, victim, none)[0] == owed:
                shift = swap(board, ledger, other, victim, none, i64(PROBE))
                if back.won + shift.won == 0 and (amount, -shift.support) < best:
                    best, found = (amount, -shift.support), (other, victim)
        swap(board, ledger, found[0], found[1], none, i64(APPLY))
        trades += found != (row, item)
    return trades
