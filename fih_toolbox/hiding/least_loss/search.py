"""`least-loss`: search directly for the fewest side effects, then the fewest deletions."""

import math
import time
from functools import partial

import numpy as np

from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.effect import Effect
from fih_toolbox.hiding.kinds.posing import Posed
from fih_toolbox.hiding.least_loss.bounds import least_deletions, least_side_effects
from fih_toolbox.hiding.least_loss.landscape import Position, build_landscape, bundle_rows, untouched
from fih_toolbox.hiding.least_loss.rows import least_loss_rows
from fih_toolbox.hiding.least_loss.rules import rule_risks
from fih_toolbox.hiding.least_loss.stakes import Risks, find_stakes
from fih_toolbox.hiding.least_loss.tie_break import break_ties
from fih_toolbox.hiding.least_loss.trials import OPENINGS, Chain
from fih_toolbox.hiding.moves.placing import Placing
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.published.limits import holdings
from fih_toolbox.hiding.published.weighted_border import weighted_border
from fih_toolbox.hiding.solution import DONE, OPTIMAL, STOPPED, TIME_LIMIT, Solution
from fih_toolbox.mining.change import Change
from fih_toolbox.model.arrays.kernel import in_parallel
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress

# Effort is counted in elementary moves, about a nanosecond each, so that a seed repeats on any machine.
_MOVES = 3_000_000_000
_ROUND_MOVES, _ROUND_TRIALS = 100_000_000, 12
_PATIENCE_ROUNDS = 10
_THINNING_ROUNDS = 2
# Given a time limit, the search uses it, unless it finds nothing for this many times its usual patience.
_TIMED_EFFORT, _MOST_PATIENCE = 1e6, 20
_QUICK_HOLDINGS = 100_000_000  # A few seconds of `wba`, and within its limit.
_TURN_HOLDINGS = 40_000  # What each secret's turn costs by itself.
_SHARE_BEFORE_PLACING = 0.6  # Of a time limit.
# Cover adds rows to the search, and its cost dwarfs what the later rounds save. With this many, they are cut.
_MANY_ROWS, _BRIEF_EFFORT = 200_000, 0.25


def least_loss(problem: Problem, options: Options, progress: Progress) -> Solution:
    """This project's method: annealing over (row, item) deletions, on a smoothed count of lost itemsets.

    Guarantee: every secret is under its ceiling; `lower_bound` says how far from the best it can be.
    Cost: listing the rows of the itemsets at risk, then a fixed number of moves, or the time limit.
    """
    effort = options["effort"] or (_TIMED_EFFORT if options["time_limit"] else 1.0)
    if problem.settings.edit == "rows":
        return least_loss_rows(problem, min(effort, _MOST_PATIENCE), options["time_limit"], progress)
    deadline = time.monotonic() + (options["time_limit"] or math.inf)
    risks = rule_risks(problem)
    search = Search(problem, problem.ideal, progress, risks)
    time_limit = options["time_limit"]
    if time_limit and problem.settings.edit == "move":
        time_limit *= _SHARE_BEFORE_PLACING
    is_default = not (options["effort"] or time_limit) and problem.settings.margin == "auto"
    if is_default and len(problem.touched) > _MANY_ROWS:
        best = search.run(_BRIEF_EFFORT, thinning_moves=0)
    else:
        best = search.run(effort, time_limit)
    status = OPTIMAL if search.is_optimal(best) else search.interruption or DONE
    deletions = search.deletions(best)
    # With very many rows the search gets few sweeps, and `wba`, which is quick there, may do better.
    if (
        status == DONE
        and risks is None
        and best.rank[0] > search.least_lost
        and search.is_row_by_row
        and _is_wba_quick(problem)
    ):
        rival = weighted_border(problem, {}, progress)
        status, deletions = rival.status, min(deletions, rival.deletions, key=partial(_cost, problem))
    if problem.settings.edit == "move":
        placing = Placing(problem, Edits(deletions), progress, jointly=True)
        edits = placing.run(min(effort, _MOST_PATIENCE), deadline)
        return Solution(edits.deletions, status, moves=edits.moves)
    # Which item a rule or a link gives up changes how many must go, so there it is no tie.
    if status != STOPPED and not isinstance(problem, Posed):
        deletions = break_ties(problem, deletions)
    return Solution(deletions, status, lower_bound=search.least_lost)


def _is_wba_quick(problem: Problem) -> bool:
    turns_a_row = problem.held.lengths.mean()
    work = holdings(problem.distinct_rows, problem.border.sets) * turns_a_row
    return work + _TURN_HOLDINGS * len(problem.targets) <= _QUICK_HOLDINGS


def _cost(problem: Problem, deletions: Deletions) -> tuple[int, int, int]:
    effect = Effect(problem, Change.of(problem.data, Edits(deletions)))
    return len(effect.lost_keeps), int(effect.is_lost.sum()), len(deletions)


class Search:
    """Two chains improve one position, and pool their gains after each round."""

    def __init__(
        self, problem: Problem, ideal: Itemsets, progress: Progress, risks: Risks | None = None
    ) -> None:
        """Lose as few of `ideal` as can be or, given `risks`, the least weight of those."""
        self._began, self._deadline, self._moves = time.monotonic(), math.inf, math.inf
        self._problem, self._progress = problem, progress
        progress.report("Finding the patterns at risk")
        self.stakes = find_stakes(problem, ideal, risks)
        self._bundles = bundle_rows(problem, self.stakes)
        self.landscape = build_landscape(problem, self.stakes, self._bundles)
        self.least_lost, self.least_deleted = least_side_effects(problem, ideal), least_deletions(problem)
        self.interruption: str | None = None
        self._chains = [
            Chain(self.landscape, rng, self._halted) for rng in problem.rng().spawn(len(OPENINGS))
        ]

    @property
    def is_row_by_row(self) -> bool:
        """Whether the problem was small enough to need neither a sample nor bundles."""
        return self.stakes.complete and len(self._bundles) == len(self._problem.touched)

    def run(self, effort: float, time_limit: float | None = None, thinning_moves: int = _MOVES) -> Position:
        """Thinning may overdraw the effort, or `thinning_moves` if that is more, by half."""
        self._deadline, self._moves = self._began + (time_limit or math.inf), effort * _MOVES
        try:
            return self._run(min(effort, _MOST_PATIENCE), thinning_moves)
        except BaseException:
            self.interruption = STOPPED  # The chains' threads must not run on after Ctrl-C.
            raise

    def adopt(self, deleted: Array) -> Position:
        return self._chains[0].adopt(untouched(self.landscape), deleted)

    def is_optimal(self, position: Position) -> bool:
        return self.stakes.complete and position.rank[:2] == (self.least_lost, self.least_deleted)

    def deletions(self, position: Position) -> Deletions:
        landscape, slots = self.landscape, np.flatnonzero(position.deleted)
        rows, items = (
            self._bundles.take(landscape.slot_rows[slots]),
            landscape.ids[landscape.slot_items[slots]],
        )
        return self._problem.deletions(rows.items, items[rows.owners])

    def _run(self, patience: float, thinning_moves: int) -> Position:
        start, pairs = untouched(self.landscape), list(zip(self._chains, OPENINGS, strict=True))
        self._report(None)
        opened = in_parallel(lambda pair: pair[0].open(start, pair[1]), pairs, partial(self._report, None))
        best = min(opened, key=lambda found: found.rank)
        rounds, improved_at = 0, 0
        while best.rank[0] > self.least_lost and self._work() < self._moves and not self._halted():
            if rounds - improved_at >= max(_PATIENCE_ROUNDS * patience, improved_at):
                break
            lost, best, rounds = best.rank[0], self._round(best, thin=False), rounds + 1
            improved_at = rounds if best.rank[0] < lost else improved_at
        for _ in range(_THINNING_ROUNDS):
            # On huge problems one round is several times the whole budget.
            is_overdrawn = self._work() > 1.5 * max(self._moves, thinning_moves)
            if (self.is_optimal(best) and not best.rank[2]) or is_overdrawn or self._halted():
                break
            best = self._round(best, thin=True)
        return best

    def _round(self, start: Position, thin: bool) -> Position:
        self._report(start)
        found = in_parallel(partial(self._trials, start, thin), self._chains, partial(self._report, start))
        first, second = sorted(found, key=lambda position: position.rank)
        if second.rank >= start.rank or self._halted():
            return first
        # Both gained, perhaps in different places: take the second's rows wherever the first changed nothing.
        rows = self.landscape.slot_rows
        changed = np.zeros(len(self.landscape.rows), np.bool_)
        changed[rows[first.deleted != start.deleted]] = True
        merged = self._chains[0].adopt(first, np.where(changed[rows], first.deleted, second.deleted))
        return merged if merged.rank < first.rank else first

    def _trials(self, best: Position, thin: bool, chain: Chain) -> Position:
        until = chain.work + _ROUND_MOVES
        for trial in range(_ROUND_TRIALS):
            if chain.work < until and not self._halted():
                best = chain.improve(best, thin or trial == _ROUND_TRIALS - 1)
        return best

    def _work(self) -> int:
        return max(chain.work for chain in self._chains)

    def _halted(self) -> bool:
        if self._progress.should_stop():
            self.interruption = STOPPED
        elif time.monotonic() > self._deadline:
            self.interruption = TIME_LIMIT
        return self.interruption is not None

    def _report(self, best: Position | None) -> None:
        text = "Searching"
        if best is not None:
            about, lost = "" if self.stakes.complete else "about ", self.stakes.sizes[best.room < 0].sum()
            text = f"Best so far: {about}{lost:,} lost, {best.rank[1]:,} deleted"
        time_used = (time.monotonic() - self._began) / (self._deadline - self._began)
        used = max(self._work() / self._moves, time_used)
        # A round may overdraw the budget, and thinning follows it, so the last tenth is approached slowly.
        self._progress.report(text, 0.9 * used if used < 1 else 1 - 0.1 / used)
