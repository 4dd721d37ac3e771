"""One line of the `least-loss` search: anneal part of the best position, and keep it if it is no worse."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fih_toolbox.hiding.least_loss.annealing import Conditions, new_visit, sweep
from fih_toolbox.hiding.least_loss.landscape import Landscape, Position
from fih_toolbox.hiding.least_loss.slopes import Slopes, move_to, smooth
from fih_toolbox.model.arrays.set_ops import tally, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, ascending

_STAGES = 12
_BIASED_STAGES = 4
_CALL_WORK = 50_000  # What a call into a kernel costs, in moves.
_DELETION_COST = 1e-4
_GIVE = (3.0, 1.0)
_STAGE_VISITS = 400_000  # With more rows than this allows for, a stage has fewer sweeps.
_ROWS_A_GAIN = 5_000  # Settling goes on while a sweep saves a deletion in this many rows.

Span = tuple[float, float]


@dataclass(frozen=True)
class Schedule:
    """Each span goes geometrically from its first value to its last. See `smooth` and `Conditions`."""

    relative: Span
    absolute: Span
    lost_side: float
    heat: Span
    softness: Span
    sweeps: int  #: In each stage.
    deletion_cost: float = _DELETION_COST


# The two opening moves. A wide lost side piles the damage on a few itemsets, which suits sparse data.
OPENINGS = (
    Schedule((1.0, 0.003), (2.0, 0.2), 2.0, (0.03, 0.003), (0.2, 0.002), 3),
    Schedule((0.3, 0.01), (1.0, 0.1), 10.0, (0.05, 0.005), (0.2, 0.002), 3),
)
# With the steps left sharp, no itemset is worth a saved deletion, and only the deletions are annealed.
_THINNING = Schedule((1e-6, 1e-6), (0.01, 0.01), 1.0, (0.2, 0.01), (0.02, 0.002), 3, deletion_cost=0.01)


class Chain:
    """A random stream and scratch space of its own, so that chains can run side by side."""

    def __init__(self, landscape: Landscape, rng: np.random.Generator, halted: Callable[[], bool]) -> None:
        self.work = 0
        self._landscape, self._rng, self._halted = landscape, rng, halted
        stakes = len(landscape.slack)
        self._slopes = Slopes(*(np.zeros(shape, np.float32) for shape in (stakes, stakes, (stakes, 3))))
        self._grain = float(landscape.sizes.max())
        self._visit = new_visit(landscape)
        self._victims = Sets(landscape.victim_offsets, landscape.victims)
        self._holders = transpose(Sets(landscape.held_offsets, landscape.held), len(landscape.needs))
        self._all_rows = np.arange(len(landscape.rows), dtype=np.int32)
        self._unbiased = np.ones(len(landscape.ids))

    def open(self, start: Position, schedule: Schedule) -> Position:
        position = start.copy()
        self._anneal(position, self._all_rows, schedule, self._unbiased)
        self._settle(position, self._all_rows, schedule.deletion_cost)
        return position

    def improve(self, best: Position, thin: bool) -> Position:
        """Try once for fewer side effects or, if `thin`, for fewer deletions."""
        position, (secret, rows) = best.copy(), self._neighbourhood(best, thin)
        if thin:
            position.prices[:] = _THINNING.deletion_cost
        schedule, bias = (
            (_THINNING, self._unbiased) if thin else (self._random_schedule(), self._random_bias(secret))
        )
        self._anneal(position, rows, schedule, bias)
        if self._halted():  # Repairing a trial that was cut short would only delay the stop.
            return best
        self._settle(position, rows, schedule.deletion_cost)
        if thin:
            position.prices[:] = best.prices
        return position if position.rank <= best.rank else best

    def adopt(self, start: Position, deleted: Array) -> Position:
        """These deletions, with any unmet need repaired and any spare deletion undone."""
        position = start.copy()
        smooth(self._landscape, position.room, self._slopes, 0.003, 0.2, 1.0)
        self.work += move_to(self._landscape, position, self._slopes, deleted)
        self._settle(position, self._all_rows, _DELETION_COST)
        return position

    def _neighbourhood(self, best: Position, thin: bool) -> tuple[int, Array]:
        """A secret, and its rows with those of a few secrets that share its items."""
        rng, victims = self._rng, self._victims
        blame = (
            np.ones(len(victims)) if thin else np.sqrt(victims.sums(self._blame(best)[victims.items])) + 0.1
        )
        secret = int(rng.choice(len(victims), p=blame / blame.sum()))
        if rng.random() < (0.3 if thin else 0.1) and len(self._all_rows) < _STAGE_VISITS // 4:
            return secret, self._all_rows
        related = victims.sums(np.isin(victims.items, victims[secret])) + rng.random(len(victims)) * 1.2
        related[secret] = np.inf
        chosen = np.argsort(-related)[: rng.geometric(0.4)]
        return secret, ascending(self._holders.take(chosen).items)

    def _blame(self, position: Position) -> Array:
        """For each item that is deleted somewhere, the lost stakes that hold it."""
        landscape = self._landscape
        lost = np.zeros(landscape.item_bits.shape[1] * 64, np.bool_)
        lost[: len(position.room)] = position.room < 0
        used = tally(landscape.slot_items[np.flatnonzero(position.deleted)], len(landscape.ids)) > 0
        bits = landscape.item_bits & np.packbits(lost, bitorder="little").view(np.uint64)
        return used * np.bitwise_count(bits).sum(axis=1, dtype=np.int64)

    def _random_schedule(self) -> Schedule:
        def between(low: float, high: float) -> float:
            return math.exp(self._rng.uniform(math.log(low), math.log(high)))

        heat = between(0.02, 0.3)
        return Schedule(
            relative=(between(0.03, 1.5), between(0.001, 0.02)),
            absolute=(between(0.5, 3), between(0.08, 0.25)),
            lost_side=between(0.5, 20),
            heat=(heat, heat / 10),
            softness=(between(0.03, 0.5), 0.002),
            sweeps=round(between(1, 6)),
        )

    def _random_bias(self, secret: int) -> Array:
        """Half the time, push the secret towards one of its items: small moves seldom change that choice."""
        bias, items = self._unbiased.copy(), self._victims[secret]
        if self._rng.random() < 0.5:
            bias[self._rng.choice(items)] = self._rng.choice([0.05, 20.0])
        return bias

    def _anneal(self, position: Position, rows: Array, schedule: Schedule, bias: Array) -> None:
        spans = (schedule.relative, schedule.absolute, schedule.heat, schedule.softness, _GIVE)
        sweeps = max(1, min(schedule.sweeps, _STAGE_VISITS // len(rows)))
        for stage in range(_STAGES):
            relative, absolute, heat, softness, give = (
                a * (b / a) ** (stage / (_STAGES - 1)) for a, b in spans
            )
            absolute, give = absolute * self._grain, give * self._grain
            smooth(self._landscape, position.room, self._slopes, relative, absolute, schedule.lost_side)
            self.work += 3 * len(position.room)
            if self._halted():
                break
            conditions = Conditions(heat, softness, give, schedule.deletion_cost, False)
            self._sweep(
                position, rows, bias if stage < _BIASED_STAGES else self._unbiased, conditions, sweeps
            )

    def _settle(self, position: Position, rows: Array, deletion_cost: float) -> None:
        """Raise the prices until every need is met, then undo deletions until hardly any is spare."""
        prices, conditions = position.prices.copy(), Conditions(0.0, 0.0, self._grain, deletion_cost, True)
        while (position.broken < self._landscape.needs).any():
            self._sweep(position, rows, self._unbiased, conditions, 1)
        deletions = math.inf
        while position.score[1] + len(rows) // _ROWS_A_GAIN < deletions:
            deletions = position.score[1]
            self._sweep(position, rows, self._unbiased, conditions, 2)
            if self._halted():
                break
        position.prices[:] = prices

    def _sweep(
        self, position: Position, rows: Array, bias: Array, conditions: Conditions, sweeps: int
    ) -> None:
        seed = int(self._rng.integers(1 << 62))
        self.work += _CALL_WORK + sweep(
            self._landscape, position, self._slopes, self._visit, rows, bias, conditions, sweeps, seed
        )
