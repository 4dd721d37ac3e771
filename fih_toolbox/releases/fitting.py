"""Build rows whose supports are near a ledger's, and repair rows that are nearly right."""

import numpy as np

from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.releases.draft import Mixture, lay_out, read_off
from fih_toolbox.releases.ledger import Ledger
from fih_toolbox.releases.moves import Board, fill, sweep
from fih_toolbox.releases.pacing import Pace

# The first rows are coarse: about this many of them make the threshold, unless that takes too many.
_ROWS_A_THRESHOLD, _MOST_FIRST_ROWS = 48, 1 << 17
_BUILDING_PASSES, _PROPOSALS_A_ROW = 3, 1
_NODES_A_CALL = 64
_ROUND = 2_000
# A search ends after this many rounds in a row that each gain under this share.
_PATIENCE, _GAIN = 4, 0.01


class Fitter:
    """Squared errors guide the search, since they tell near from far. Absolute errors finish it."""

    def __init__(self, ledger: Ledger, rng: np.random.Generator, pace: Pace) -> None:
        self._ledger, self._rng, self._pace = ledger, rng, pace

    def build(self) -> Mixture:
        """Place one item at a time, commonest first, then search with ever lighter rows.

        The itemsets that an item completes say where it goes. Their other items are in place by then.
        """
        ledger, total = self._ledger, self._ledger.transactions
        grain = max(1, (ledger.cap + 1) // _ROWS_A_THRESHOLD, total // _MOST_FIRST_ROWS)
        size = -(-total // grain)
        blank = Mixture(Sets(np.zeros(size + 1, np.int64), np.zeros(0, np.int32)), np.ones(size))
        board = self._board(blank.rounded(total), np.zeros(len(ledger.sets)))
        items = np.argsort(-ledger.wanted[: ledger.items], kind="stable")
        released = ledger.sets.between(0, len(ledger.wanted))
        turns = np.maximum.reduceat(np.argsort(items)[released.items], released.offsets[:-1])
        # Each move weighs all the itemsets, so a few moves a row are enough however many could propose one.
        odds = _PROPOSALS_A_ROW * size / np.bincount(turns)[turns]
        nodes = np.tile(np.argsort(ledger.wanted, kind="stable"), _BUILDING_PASSES)
        nodes = nodes[(self._rng.random(len(nodes)) < odds[nodes]) | (nodes < ledger.items)]
        nodes = nodes[np.argsort(turns[nodes], kind="stable")]
        sweep(board, nodes[:0], nodes[:0], 0.0, 0)  # Compiling, on a first run, is not the search's time.
        self._pace.start()
        self._sweep(board, nodes, items[turns[nodes]], "Building rows")
        self._search(board)
        while grain > 1:
            grain = (grain + 1) // 2
            board = self._board(read_off(board).halved(grain, self._rng), board.counts)
            self._search(board)
        return read_off(board)

    def repair(self, mixture: Mixture) -> Mixture:
        """Bring the border under its cap, whatever the time, and then move single transactions."""
        grain = int(mixture.copies.max())
        counts = self._ledger.counts(*mixture)
        while grain > 1:
            grain = (grain + 1) // 2
            mixture = mixture.halved(grain, self._rng)
        board, over = self._board(mixture, counts), self._ledger.over_cap(counts)
        sweep(board, over, np.full(len(over), -1), 0.0, self._seed())
        board.prices[:2] = 1, 0
        self._search(board)
        self._fill(board)
        return read_off(board).merged()

    def _board(self, mixture: Mixture, counts: Array) -> Board:
        board = lay_out(self._ledger, mixture, counts)
        board.prices[:] = (
            0,
            1,
            0.01 / self._ledger.transactions,
        )  # An empty row matters less than any support.
        return board

    def _search(self, board: Board) -> None:
        best, idle, size = np.inf, 0, max(_ROUND, min(len(board.wanted), len(board.weights)) // 4)
        while idle < _PATIENCE and not self._ledger.is_matched(board.counts):
            errors = np.abs(board.counts[: len(board.wanted)] - board.wanted)
            cost = ((board.prices[0] + board.prices[1] * errors) * errors / board.wanted).sum()
            best, idle = (cost, 0) if cost < best * (1 - _GAIN) else (best, idle + 1)
            odds = np.sqrt(errors)
            nodes = self._rng.choice(len(odds), size, p=odds / odds.sum())
            heat = board.prices[1] * cost / len(odds)  # Moves as bad as a typical error shake it loose.
            if not self._sweep(board, nodes, np.full(size, -1), "Matching the supports", heat):
                return

    def _sweep(self, board: Board, nodes: Array, pivots: Array, doing: str, heat: float = 0.0) -> bool:
        for start in range(0, len(nodes), _NODES_A_CALL):
            if not self._pace.allows(doing):
                return False
            end = start + _NODES_A_CALL
            sweep(board, nodes[start:end], pivots[start:end], heat, self._seed())
        return True

    def _fill(self, board: Board) -> None:
        supports = board.wanted[: self._ledger.items]
        empty, idle = np.flatnonzero(~board.by_row.any(axis=1)), 0
        while len(empty) and idle * len(empty) < _ROUND and self._pace.allows("Filling empty rows"):
            fill(
                board,
                empty,
                self._rng.choice(len(supports), len(empty), p=supports / supports.sum()),
                self._seed(),
            )
            left = empty[~board.by_row[empty].any(axis=1)]
            empty, idle = left, (idle + 1 if len(left) > (1 - _GAIN) * len(empty) else 0)

    def _seed(self) -> int:
        return int(self._rng.integers(1 << 31))
