"""Build rows whose supports are near a ledger's, and repair rows that are nearly right."""

import time

import numpy as np

from fih_toolbox.hiding.solution import DONE, STOPPED, TIME_LIMIT
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.progress import Progress
from fih_toolbox.releases.synthesis.draft import Mixture, lay_out, read_off
from fih_toolbox.releases.synthesis.ledger import Ledger
from fih_toolbox.releases.synthesis.moves import FitState, cut, fill, sweep
from fih_toolbox.releases.synthesis.relaxation import ROWS, relaxed

# The first rows are coarse: about this many of them make the threshold, unless that takes too many.
_ROWS_A_THRESHOLD, _MOST_FIRST_ROWS = 48, 1 << 17
_MOST_BITS = 1 << 31  # Of rows times items. Each of the board's two bitmaps has that many.
_BUILDING_PASSES, _PROPOSALS_A_ROW = 3, 0.5
# The share of the time by which each stage ends, so that a large release still gets them all.
_PLACED_BY, _RELAXED_BY, _NEAR_BY, _REPAIRED_BY = 0.4, 0.7, 0.8, 0.95
#: Past this many released itemsets, one solve of the linear program takes longer than the whole search.
MOST_CONSTRAINTS = 2_000
_SLACK = 0.2  # The descent keeps its own pace until it is late by this share of its time.
_WORTH_RELAXING = 0.01  # The least mean error.
_NODES_A_CALL = 32
_ROUND = 2_000
# A search ends after this many rounds in a row that each gain under this share.
_PATIENCE, _GAIN = 4, 0.01
_EMPTY_ROWS = 0.01  # What it costs if every row is empty, which is less than any support matters.


class Pace:
    """Reports progress, and remembers why the work was cut short if it was."""

    def __init__(self, seconds: float, progress: Progress) -> None:
        self._seconds, self._progress = seconds, progress
        self.status = DONE
        self.start()

    def start(self) -> None:
        self._began = time.monotonic()

    @property
    def used(self) -> float:
        return (time.monotonic() - self._began) / self._seconds

    def allows(self, doing: str, share: float = 1.0) -> bool:
        """Whether work that may use this share of the time should go on."""
        used = self.used
        self._progress.report(doing, min(1.0, used))
        if self.status == STOPPED or self._progress.should_stop():
            self.status = STOPPED
        elif used < share:
            return True
        else:
            self.status = TIME_LIMIT
        return False


class Fitter:
    """Squared errors guide the search, since they tell near from far. Absolute errors finish it."""

    def __init__(self, ledger: Ledger, rng: np.random.Generator, pace: Pace) -> None:
        self._ledger, self._rng, self._pace = ledger, rng, pace
        self._most_rows = _MOST_BITS // ledger.items

    def build(self) -> tuple[Mixture, Array]:
        """Place the items in coarse rows, then search with ever lighter ones. Gives the counts too."""
        ledger, total = self._ledger, self._ledger.transactions
        lightest = -(-total // min(_MOST_FIRST_ROWS, self._most_rows))
        grain = max(lightest, (ledger.cap + 1) // _ROWS_A_THRESHOLD)
        size = -(-total // grain)
        blank = Mixture(Sets(np.zeros(size + 1, np.int64), np.zeros(0, np.int32)), np.ones(size))
        board = self._board(blank.rounded(total), ledger.counts(*blank))
        self._place(board, grain)
        if len(ledger.wanted) > MOST_CONSTRAINTS and ledger.errors(board.counts).mean() > _WORTH_RELAXING:
            board = self._relax(board)
        while self._search(board, _NEAR_BY) and grain > 1:
            grain = (grain + 1) // 2
            board = self._board(read_off(board).halved(grain, self._most_rows, self._rng), board.counts)
        return read_off(board), board.counts

    def repair(self, mixture: Mixture, counts: Array) -> tuple[Mixture, Array]:
        """Bring the border under its cap, whatever the time, and then move single transactions."""
        grain = int(mixture.copies.max())
        while grain > 1:
            grain = (grain + 1) // 2
            mixture = mixture.halved(grain, self._most_rows, self._rng)
        board = self._capped(mixture, counts)
        board.prices[:2] = 1, 0
        self._search(board, _REPAIRED_BY)
        self._fill(board)
        return read_off(board).merged(), counts

    def _board(self, mixture: Mixture, counts: Array) -> FitState:
        board = lay_out(self._ledger, mixture, counts)
        board.prices[:] = 0, 1, _EMPTY_ROWS / self._ledger.transactions
        return board

    def _capped(self, mixture: Mixture, counts: Array) -> FitState:
        board = self._board(mixture, counts)
        over, sets = self._ledger.over_cap(counts)
        cut(board, over, sets.offsets, sets.items, self._seed())
        return board

    def _relax(self, board: FitState) -> FitState:
        """The board after gradient descent, unless that makes it worse, as it can when time is short."""
        ledger = self._ledger
        began = self._pace.used
        mixture = read_off(board)
        while len(mixture.rows) < min(ROWS, ledger.transactions):
            mixture = mixture.halved(int(mixture.copies.max()) // 2, ROWS, self._rng)

        def paced(done: float) -> float:
            if not self._pace.allows("Fitting the fullest rows", _RELAXED_BY):
                return 1.0
            due = ((self._pace.used - began) / (_RELAXED_BY - began) - _SLACK) / (1 - _SLACK)
            if due > done:
                self._pace.status = TIME_LIMIT
            return max(done, due)

        if paced(0) == 1:
            return board
        mixture = relaxed(ledger, mixture, board.counts, self._rng, paced)
        fitted = self._capped(mixture, ledger.counts(*mixture))
        return min(board, fitted, key=lambda one: ledger.errors(one.counts).sum())

    def _place(self, board: FitState, grain: int) -> None:
        """One item at a time, commonest first. The itemsets in which it is the rarest say where it goes."""
        ledger = self._ledger
        pivots = ledger.sets.items[ledger.sets.offsets[: len(ledger.wanted)]].astype(np.int64)
        # Each move weighs all the itemsets, so an item needs only a few for each row that it goes in.
        odds = _PROPOSALS_A_ROW * ledger.wanted[pivots] / grain / np.bincount(pivots)[pivots]
        nodes = np.tile(np.argsort(ledger.wanted, kind="stable"), _BUILDING_PASSES)
        nodes = nodes[(self._rng.random(len(nodes)) < odds[nodes]) | (nodes < ledger.items)]
        nodes = nodes[np.argsort(-pivots[nodes], kind="stable")]
        sweep(board, nodes[:0], nodes[:0], 0.0, 0)  # Compiling, on a first run, is not the search's time.
        self._pace.start()
        late = nodes[self._sweep(board, nodes, pivots[nodes], "Building rows", _PLACED_BY) :]
        late = late[late < ledger.items]  # Short of time, the other items go in by their own supports.
        self._sweep(board, late, late, "Building rows", _REPAIRED_BY)

    def _search(self, board: FitState, until: float) -> bool:
        """Whether it ended by itself, within this share of the time."""
        size = max(_ROUND, min(len(board.wanted), len(board.weights)) // 4)
        best, idle = np.inf, 0
        while idle < _PATIENCE and not self._ledger.is_matched(board.counts):
            errors = np.abs(board.counts[: len(board.wanted)] - board.wanted)
            cost = ((board.prices[0] + board.prices[1] * errors) * errors / board.wanted).sum()
            best, idle = (cost, 0) if cost < best * (1 - _GAIN) else (best, idle + 1)
            odds = np.sqrt(errors)
            nodes = self._rng.choice(len(odds), size, p=odds / odds.sum())
            heat = board.prices[1] * cost / len(odds)  # Moves as bad as a typical error shake it loose.
            if self._sweep(board, nodes, np.full(size, -1), "Matching the supports", until, heat) < size:
                return False
        return True

    def _sweep(
        self, board: FitState, nodes: Array, pivots: Array, doing: str, until: float, heat: float = 0.0
    ) -> int:
        """How many of the nodes there was time for."""
        for start in range(0, len(nodes), _NODES_A_CALL):
            if not self._pace.allows(doing, until):
                return start
            end = start + _NODES_A_CALL
            sweep(board, nodes[start:end], pivots[start:end], heat, self._seed())
        return len(nodes)

    def _fill(self, board: FitState) -> None:
        odds = board.wanted[: self._ledger.items] / board.wanted[: self._ledger.items].sum()
        empty = np.flatnonzero(~board.by_row.any(axis=1))
        idle = 0
        while len(empty) and idle * len(empty) < _ROUND:
            for rows in np.array_split(empty, 1 + len(empty) // _ROUND):
                if not self._pace.allows("Filling empty rows"):
                    return
                fill(board, rows, self._rng.choice(len(odds), len(rows), p=odds), self._seed())
            left = empty[~board.by_row[empty].any(axis=1)]
            idle = idle + 1 if len(left) > (1 - _GAIN) * len(empty) else 0
            empty = left

    def _seed(self) -> int:
        return int(self._rng.integers(1 << 31))
