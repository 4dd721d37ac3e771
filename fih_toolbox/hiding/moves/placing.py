"""The placing step: give each deleted item a new row."""

import math
import time
from collections.abc import Sequence

import numpy as np

from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.hiding.cover.vicinity import vicinity_of
from fih_toolbox.hiding.moves.board import differences, new_board
from fih_toolbox.hiding.moves.closing import Closures, close_rows
from fih_toolbox.hiding.moves.columns import guess_columns
from fih_toolbox.hiding.moves.ledger import WORK, margins, with_room
from fih_toolbox.hiding.moves.opening import guards_of, open_ledger
from fih_toolbox.hiding.moves.pairing import pair_up
from fih_toolbox.hiding.moves.stock import Stock
from fih_toolbox.hiding.moves.turns import MAKE_ROOM, SETTLE, SWITCH, new_turns, take_turns
from fih_toolbox.hiding.moves.winning import take_back, win_back
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.set_ops import tally, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.edits import Deletions, Edits, Moves
from fih_toolbox.model.progress import Progress

# Work is counted in look-ups of an itemset, about ten nanoseconds each, so that a seed repeats anywhere.
_WINNING_WORK, _SETTLING_WORK, _SLICE_WORK = 150_000_000, 50_000_000, 10_000_000
# Items go to the rows that changed, and to a sample of this many others, or more if there are many items.
_OTHER_ROWS, _ROWS_AN_ITEM = 200_000, 2
_MOST_GROWTH = 2  # Of one row.
_RING = 64
_ROUND_ITEMSETS = 2_000
_PATIENCE_ROUNDS = 40
#: A joint plan may make this many further moves for each item that the secrets call for.
_SPARE_MOVES = 1


def place(problem: Problem, deletions: Deletions, progress: Progress) -> Edits:
    """Move the deleted items, and no others, to where they win back the most patterns.

    Guarantee: no secret or decoy changes its support, no infrequent itemset becomes frequent, and no row
    gets longer than the longest original. An item with no such place stays deleted.
    """
    return Placing(problem, Edits(deletions), progress, jointly=False).run()


class Placing:
    """Planned `jointly`, a secret may be broken in another row, and any item may move that wins a pattern."""

    def __init__(
        self,
        problem: Problem,
        edits: Edits,
        progress: Progress,
        jointly: bool,
        groupings: Sequence[Grouping] = (),
        frozen: Array | None = None,
    ) -> None:
        """No secret gains a basket under the `groupings`. The `frozen` rows keep the edits that they have."""
        self._problem, self._progress, self._rng, self._edits = problem, progress, problem.rng(), edits
        # Taking any other item out could raise a rule's confidence or a link's lift.
        self._jointly = jointly and not problem.stated_secrets
        frozen = problem.frozen if frozen is None else frozen
        self._is_fixed = np.isin(edits.deletions.rows, frozen)
        deletions = Deletions(edits.deletions.rows[~self._is_fixed], edits.deletions.items[~self._is_fixed])
        data, level = problem.data, problem.min_count
        progress.report("Finding the patterns that must stay rare")
        vicinity = vicinity_of(data, problem.frequent, level, problem.settings.max_itemsets, progress)
        near, floor = (vicinity.near, vicinity.floor) if vicinity else (None, level)
        self._ledger, self._keys = open_ledger(problem, edits, near, floor)
        chance = (_OTHER_ROWS + _ROWS_AN_ITEM * len(deletions)) / max(1, len(data) - len(frozen))
        is_used = self._rng.random(len(data)) < chance
        is_used[deletions.rows], is_used[frozen] = True, False
        self._rows = rows = np.flatnonzero(is_used)
        lengths, room = data.rows.lengths, problem.facts.room
        growth = _MOST_GROWTH if room is None else np.minimum(_MOST_GROWTH, room[rows])
        most = np.minimum(lengths[rows] + growth, lengths.max())
        self._board = new_board(data, rows, deletions, most, guards_of(problem), self._rng)
        closures = close_rows(problem, edits, rows, groupings, self._rng)
        self._stock = self._new_stock(deletions, max(1, int(lengths.min())), closures)

    def run(self, effort: float = 1.0, deadline: float = math.inf) -> Edits:
        """`effort` multiplies the work of winning patterns back, which also ends at the `deadline`."""
        if not self._stock.waiting.any():
            return self._edits
        budget = int(effort * _WINNING_WORK)
        until = self._work + budget
        self._win(budget * 2 // 3, deadline, jointly=False)
        left = until - self._work
        self._place_the_rest()
        self._win(left, deadline, self._jointly)
        if self._jointly:
            self._take_back()
        (gone, moves), rows, old = self._differences(), self._rows, self._edits
        fixed_rows, fixed_items = old.deletions.rows[self._is_fixed], old.deletions.items[self._is_fixed]
        return Edits(
            Deletions.of(np.append(fixed_rows, rows[gone.rows]), np.append(fixed_items, gone.items)),
            moves=Moves.of(
                np.append(old.moves.rows, rows[moves.rows]),
                np.append(old.moves.items, moves.items),
                np.append(old.moves.targets, rows[moves.targets]),
            ),
        )

    def _new_stock(self, deletions: Deletions, shortest: int, closures: Closures) -> Stock:
        problem, board, facts = self._problem, self._board, self._problem.facts
        items, old = len(problem.data.names), Sets(board.old_offsets, board.old_items)
        waiting, lists = tally(deletions.items, items), transpose(old, items)
        venues = np.zeros(len(old), np.int64)
        if facts.venues is not None:
            venues = np.unique(facts.venues[self._rows], return_inverse=True)[1]
        by_venue = transpose(Sets.singletons(venues), int(venues.max(initial=0)) + 1)
        columns = guess_columns(old, problem.data.item_counts) if facts.columns is None else facts.columns
        may_leave = np.full(items, self._jointly) | (columns >= 0)
        may_leave[[item for secret in problem.stated_secrets for item in secret.items]] = False
        may_leave[problem.protected] = False
        return Stock(
            loser_offsets=offsets_of(waiting),
            losers=self._rows.searchsorted(deletions.rows[np.argsort(deletions.items, kind="stable")]),
            waiting=waiting,
            list_offsets=lists.offsets,
            lists=lists.items,
            arrivals=np.zeros((items, _RING), np.int32),
            arrived=np.zeros(items, np.int64),
            cursors=self._rng.integers(max(1, len(old)), size=items),
            venue_of=venues,
            venue_offsets=by_venue.offsets,
            venue_rows=by_venue.items,
            columns=columns.astype(np.int64),
            is_table=facts.columns is not None,
            shortest=shortest,
            bit_of=closures.bit_of,
            closed=closures.bits,
            may_leave=may_leave,
            spare_moves=np.array([int(_SPARE_MOVES * len(deletions)) if self._jointly else 0]),
        )

    @property
    def _work(self) -> int:
        return int(self._ledger.counters[WORK])

    def _win(self, budget: int, deadline: float, jointly: bool) -> None:
        """In rounds, each over the lost itemsets that are nearest to the threshold, give or take."""
        sets, until = self._problem.ideal.sets, self._work + budget
        is_long, fewest, idle = sets.lengths > 1, math.inf, 0
        while self._work < until and time.monotonic() < deadline and not self._progress.should_stop():
            short = -margins(self._ledger, self._keys)
            lost = np.flatnonzero((short > 0) & is_long)
            self._ledger.counters[WORK] += len(short) + 10_000
            idle = 0 if short[lost].sum() < fewest else idle + 1
            fewest = min(fewest, short[lost].sum())
            if not len(lost) or idle > _PATIENCE_ROUNDS:
                break
            self._progress.report(f"Placing the items: {len(lost):,} lost", 1 - (until - self._work) / budget)
            chosen = lost[np.argsort(short[lost] * self._rng.exponential(size=len(lost)))[:_ROUND_ITEMSETS]]
            wanted, self._ledger = sets.take(chosen), with_room(self._ledger)
            state = self._board, self._ledger, self._stock
            pause = min(until, self._work + _SLICE_WORK + 4 * len(short))
            win_back(*state, wanted.offsets, wanted.items, self._keys[chosen], jointly, pause)

    def _place_the_rest(self) -> None:
        """Each way can open places for the others, so they go round while that is cheap and places any."""
        ways = (SETTLE, SWITCH, MAKE_ROOM) if self._jointly else (SETTLE, MAKE_ROOM)
        waiting, until, before = self._stock.waiting, self._work + 3 * _SETTLING_WORK, math.inf
        while 0 < waiting.sum() < before and self._work < until:
            before = waiting.sum()
            for way in ways:
                self._for_each_waiting(way)

    def _take_back(self) -> None:
        moves, self._ledger = self._differences()[1], with_room(self._ledger)
        state = self._board, self._ledger, self._stock
        take_back(*state, moves.rows, moves.items, moves.targets, self._work + _SETTLING_WORK // 2)

    def _for_each_waiting(self, way: int) -> None:
        """Stopping does not cut this short, since the totals depend on it."""
        stock = self._stock
        items = self._rng.permutation(np.repeat(np.arange(len(stock.waiting)), stock.waiting))
        turns, done = new_turns(way, stock.waiting, _SETTLING_WORK), 0
        while done < len(items):
            self._progress.report(f"Finding a place for {len(items):,} items", done / len(items))
            self._ledger = with_room(self._ledger)
            pause = self._work + _SLICE_WORK
            done += take_turns(self._board, self._ledger, stock, turns, items[done:], pause)

    def _differences(self) -> tuple[Deletions, Moves]:
        gone, come = differences(self._board)
        return gone, pair_up(gone, come, self._stock.venue_of, self._stock.columns)
