"""`least-loss` for whole rows: which to leave out, so that the fewest patterns are lost or become frequent.

Each group of equal rows has a share that goes. Entropic mirror descent moves the shares down a smoothed
count of lost itemsets and ghosts, and after each step a price on each secret brings them back to its need.
The smoothing narrows as it goes, the shares end near 0 or 1, and the best rounding is kept.
"""

import contextlib
import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.edits import rows_to_leave_out
from fih_toolbox.hiding.least_loss.stakes import sample_within
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.solution import DONE, STOPPED, TIME_LIMIT, Solution
from fih_toolbox.mining.counting import RowIndex, supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.arrays.kernel import in_parallel
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.progress import Progress

_MOST_ENTRIES = 6_000_000  # (itemset, group of rows) pairs. Past that, the itemsets are sampled.
_STEPS, _ROUNDINGS, _PRICE_ROUNDS = 120, 8, 3
_MOVES = 3_000_000_000
_MOST_DESCENTS = 12
# Itemsets with the same count in all the rows and in this many random halves of them share a fate.
_HALVES = 6
# The search may leave out this many times the rows of a plain answer.
_HEADROOM = 1.2
_KEEP_PULL = 200
# Each descent starts from one of these widths of the smoothing, as a share of the rows that go.
_WIDTHS = (0.3, 0.1, 0.6, 0.03)


class RowStakes(NamedTuple):
    """The itemsets that leaving rows out could lose, or make frequent."""

    groups: Sets  #: For each, the groups of touched rows that hold it.
    counts: Array
    #: How many itemsets each stands for: positive if it should stay frequent, negative if it should not be.
    weights: Array
    keeps: Array


class Choice(NamedTuple):
    rank: tuple[float, float, int]  #: Keeps lost, itemsets lost or made frequent, and rows.
    gone: Array  #: For each touched row.


def least_loss_rows(
    problem: Problem, effort: float, time_limit: float | None, progress: Progress
) -> Solution:
    """The deletions name the rows that go."""
    deadline, status = time.monotonic() + (time_limit or math.inf), DONE
    progress.report("Finding the patterns at risk")
    rng = problem.rng()
    nothing = np.zeros(len(problem.touched), np.bool_)
    plain = rows_to_leave_out(problem, nothing, problem.held.lengths + rng.random(len(nothing)), trim=True)
    stakes = _find_stakes(problem, int(_HEADROOM * np.count_nonzero(plain)) + 1, rng, progress)
    search = _Descent(problem, stakes, lambda: progress.should_stop() or time.monotonic() > deadline)
    best = search.judged(plain)
    work = _STEPS * (2 * len(stakes.groups.items) + 200 * len(problem.groups.first) + 200_000)
    rounds = max(1, min(math.ceil(effort * _MOST_DESCENTS / 2), int(effort * _MOVES / work)))
    for done in range(rounds):
        if not best.rank[1]:
            break
        progress.report(
            f"Best so far: about {best.rank[1]:,.0f} lost or new, {best.rank[2]:,} rows", done / rounds
        )
        starts = [(_WIDTHS[(2 * done + k) % len(_WIDTHS)], own, best) for k, own in enumerate(rng.spawn(2))]
        best = min(in_parallel(lambda start: search.run(*start), starts), key=lambda choice: choice.rank)
        if search.halted():
            status = STOPPED if progress.should_stop() else TIME_LIMIT
            break
    rows = np.flatnonzero(best.gone)
    victims = problem.choices(rows)
    return Solution(problem.deletions(rows[victims.owners], victims.items), status)


def _find_stakes(problem: Problem, most_rows: int, rng: np.random.Generator, progress: Progress) -> RowStakes:
    data, rows, found = problem.data, problem.distinct_rows, problem.frequent
    lowest = problem.threshold.count(max(1, len(data) - most_rows))
    if lowest < problem.min_count:
        with contextlib.suppress(LimitError):  # Then the ghosts are left to chance.
            found = mine(data, lowest, max_itemsets=problem.settings.max_itemsets, progress=progress)
    found = found.take(
        (found.counts - most_rows < problem.min_count) & ~superset_mask(found.sets, problem.targets)
    )
    keeps = SetIndex(problem.keep).find(found.sets) >= 0

    index = RowIndex(rows, found.sets.items)
    entries = index.supports(found.sets)
    fates = found.counts * 2 + keeps
    for part in (
        entries,
        *(supports(rows.take(rng.random(len(rows)) < 0.5), found.sets) for _ in range(_HALVES)),
    ):
        fates = fates * 1_000_003 + part  # It may overflow: this is a hash.
    _, leaders, sizes = np.unique(fates, return_index=True, return_counts=True)
    picked, scale = sample_within(
        entries[leaders] + 1, keeps[leaders] | (sizes > sizes.mean()), _MOST_ENTRIES, rng
    )
    leaders, sizes = leaders[picked], sizes[picked] * scale
    counts = found.counts[leaders]
    weights = np.where(counts >= problem.min_count, sizes, -sizes).astype(np.float64)
    return RowStakes(index.holders(found.sets.take(leaders)), counts, weights, keeps[leaders])


class _Descent:
    def __init__(self, problem: Problem, stakes: RowStakes, halted: Callable[[], bool]) -> None:
        self._problem, self._stakes, self.halted = problem, stakes, halted
        groups = problem.groups
        self._stakes_of = transpose(stakes.groups, len(groups.first))
        self._held = problem.held.take(groups.first)
        self._holders = transpose(self._held, len(problem.targets))
        rows = problem.distinct_rows
        self._sizes = groups.sizes * (rows.sums(np.isin(rows.items, problem.protected)) == 0)
        self._pull = stakes.weights * np.where(stakes.keeps, _KEEP_PULL, 1)

    def judged(self, gone: Array) -> Choice:
        stakes = self._stakes
        margins = self._margins(np.bincount(self._problem.groups.of, gone, len(self._sizes)))
        is_wrong = (margins > 0) != (stakes.weights > 0)
        wrong = float(abs(stakes.weights[is_wrong]).sum())
        return Choice((float(stakes.keeps[is_wrong].sum()), wrong, int(np.count_nonzero(gone))), gone)

    def run(self, first_width: float, rng: np.random.Generator, best: Choice) -> Choice:
        problem, rows = self._problem, best.rank[2]
        scores, prices = rng.normal(0, 0.3, len(self._sizes)), np.zeros(len(problem.targets))
        for step in range(_STEPS):
            if self.halted():
                break
            for _ in range(_PRICE_ROUNDS if step else 10 * _PRICE_ROUNDS):
                odds = scores + self._held.totals(prices)
                going = self._reprice(odds, prices)
            if step >= _STEPS / 2 and (_STEPS - 1 - step) % (_STEPS // 2 // _ROUNDINGS) == 0:
                preference = odds[problem.groups.of] + rng.logistic(size=len(problem.touched))
                gone = rows_to_leave_out(problem, preference > 0, preference, trim=True)
                best = min(best, self.judged(gone), key=lambda choice: choice.rank)
            width = max(1.0, first_width * rows) ** (1 - step / _STEPS)
            slopes = self._stakes_of.totals(self._pull / (1 + (self._margins(going) / width) ** 2))
            # No row is better gone for its own sake, or more would go than the secrets need.
            slopes -= min(0.0, slopes.min())
            scores -= 0.5 * slopes / (slopes.std() + 0.01 * slopes.mean() + 1e-12) + 0.02
        return best

    def _margins(self, going: Array) -> Array:
        """How far each stake is above the threshold, if this many rows of each group go."""
        problem, stakes = self._problem, self._stakes
        min_count = problem.threshold.count(len(problem.data) - round(going.sum()))
        return stakes.counts - stakes.groups.totals(going) - min_count + 0.5

    def _reprice(self, odds: Array, prices: Array) -> Array:
        """Move each price towards its secret's need by Newton's rule. Give the rows of each group that go."""
        problem, shares = self._problem, 0.5 + 0.5 * np.tanh(odds / 2)
        going = shares * self._sizes
        ceilings = problem.ceilings_among(problem.data.filled - round(going.sum()))
        excess = problem.supports - ceilings - self._holders.totals(going)
        # A row answers to the prices of all its secrets at once.
        response = self._holders.totals(going * (1 - shares) * self._held.lengths) + 1
        prices[:] = np.maximum(0, prices + np.clip(excess / response, -2, 2))
        return going
