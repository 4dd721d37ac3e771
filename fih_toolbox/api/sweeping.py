"""Plan a comparison's thresholds and secrets, and collect its runs so that none is lost."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fih_toolbox import files
from fih_toolbox.api.data import as_dataset, paths_among
from fih_toolbox.api.hide import as_itemsets
from fih_toolbox.experiments.plan import Trial, draw_trials, read_counts, read_thresholds
from fih_toolbox.experiments.results import DRAW_REPEATS, FAILED, Comparison, Interrupted, Run
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.errors import FihError, InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.model.version import VERSION


@dataclass(eq=False)
class Sweep:
    dataset: files.Dataset
    thresholds: list[Threshold]  #: Lowest first, no two with the same count.
    seeds: range
    lists: dict[int | None, Sets]  #: The given secrets, by scenario.
    draws: list[int]  #: Or how many to draw.
    inputs: tuple[Path, ...]
    max_itemsets: int
    progress: Progress
    mined: Itemsets | None = None

    def count(self, threshold: Threshold) -> int:
        return threshold.count(len(self.dataset.transactions))

    def frequent_at(self, threshold: Threshold) -> Itemsets:
        """Mines only for a threshold lower than any before."""
        min_count = self.count(threshold)
        if self.mined is None or min_count < self.mined.min_count:
            self.mined = mine(
                self.dataset.transactions, min_count, "frequent", self.max_itemsets, self.progress
            )
        return self.mined.at(min_count)

    def trials(self) -> list[Trial]:
        if self.draws:
            # Drawn at the highest threshold, the same secrets are frequent all along the sweep.
            return draw_trials(self.frequent_at(self.thresholds[-1]), self.draws, self.seeds)
        return [
            Trial(secrets, seed, repeat, scenario)
            for scenario, secrets in self.lists.items()
            for repeat, seed in enumerate(self.seeds, 1)
        ]

    def record(
        self, names: Run, threshold: Threshold, trial: Trial, measures: Iterable[str], work: Callable[[], Run]
    ) -> Run:
        """Do one run, and say all that is needed to repeat it."""
        try:
            found, error = work(), None
        except MemoryError:
            found, error = {"status": FAILED}, "There was not enough memory."
        except Exception as fault:
            found = {"status": FAILED}
            error = str(fault) if isinstance(fault, FihError) else f"{type(fault).__name__}: {fault}"
        return {
            **names,
            "min_support": str(threshold),
            "min_count": self.count(threshold),
            "scenario": trial.scenario,
            "secret_count": len(trial.secrets),
            "repeat": trial.repeat,
            "seed": trial.seed,
            **dict.fromkeys(measures),
            **found,
            "version": VERSION,
            "error": error,
            "secrets": [list(self.dataset.transactions.named(secret)) for secret in trial.secrets],
        }


def plan_sweep(
    data: Any,
    sensitive: Any,
    min_support: Any,
    scenarios: Any,
    draw: Any,
    repeats: int | None,
    seed: int,
    max_itemsets: int,
    progress: Progress,
) -> Sweep:
    if sum(given is not None for given in (sensitive, scenarios, draw)) != 1:
        raise InputError("Give the secrets in exactly one way: sensitive, scenarios or draw.")
    if min_support is None:
        raise InputError("Give min_support: a threshold, a list of them, or START:END:STEP.")
    thresholds = read_thresholds(min_support)
    draws = [] if draw is None else read_counts(draw, "Each number of secrets to draw")
    repeats = (DRAW_REPEATS if draws else 1) if repeats is None else read_counts([repeats], "The repeats")[0]
    if not isinstance(seed, int) or not 0 <= seed <= 2**63 - repeats:
        raise InputError(f"The seed must be a whole number from 0 to 2^63 - {repeats}, not {seed}.")
    dataset, seeds = as_dataset(data, progress), range(seed, seed + repeats)
    by_count = {threshold.count(len(dataset.transactions)): threshold for threshold in reversed(thresholds)}
    lists: dict[int | None, Sets] = {}
    if sensitive is not None:
        lists = {None: as_itemsets(dataset, sensitive)}
    elif isinstance(scenarios, str | os.PathLike):
        lists = dict(enumerate(files.read_scenarios(dataset, scenarios), 1))
    elif scenarios is not None:
        lists = {number: as_itemsets(dataset, one) for number, one in enumerate(scenarios, 1)}
    if not (lists or draws) or not all(map(len, lists.values())):
        raise InputError("There is nothing to compare on: each run needs at least one secret.")
    thresholds = [by_count[count] for count in sorted(by_count)]
    inputs = paths_among(dataset.path, sensitive, scenarios)
    return Sweep(dataset, thresholds, seeds, lists, draws, inputs, max_itemsets, progress)


class Steps(Progress):
    """Shows each run's progress as a part of the whole comparison's."""

    def __init__(self, whole: Progress, planned: int) -> None:
        self._whole, self.planned, self.done = whole, planned, 0

    def report(self, text: str, fraction: float | None = None) -> None:
        self._whole.report(f"Run {self.done + 1:,} of {self.planned:,}. {text}", self.done / self.planned)

    def should_stop(self) -> bool:
        return self._whole.should_stop()


def collect(
    runs: Iterator[Run], steps: Steps, inputs: tuple[Path, ...], on_run: Callable[[Run], None] | None
) -> Comparison:
    comparison = Comparison([], steps.planned, inputs)
    try:
        for run in runs:
            comparison.runs.append(run)
            steps.done += 1
            if on_run:
                on_run(run)
            if steps.should_stop():
                break
    except KeyboardInterrupt:
        raise Interrupted(comparison) from None
    return comparison
