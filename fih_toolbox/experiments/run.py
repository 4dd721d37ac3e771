"""Do a comparison's runs, and collect them so that none is lost."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fih_toolbox import files
from fih_toolbox.experiments.plan import Trial, draw_trials
from fih_toolbox.experiments.results import FAILED, Comparison, Interrupted, RunRecord
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.statements import Statement
from fih_toolbox.model.system.log import log_failure
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.model.version import VERSION


@dataclass(eq=False)
class Sweep:
    dataset: files.Dataset
    thresholds: list[Threshold]  #: Lowest first, no two with the same count.
    seeds: range
    lists: dict[int | None, list[Statement]]  #: The given secrets, by scenario.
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
        self,
        names: RunRecord,
        threshold: Threshold,
        trial: Trial,
        measures: Iterable[str],
        work: Callable[[], RunRecord],
    ) -> RunRecord:
        """Do one run, and say all that is needed to repeat it."""
        try:
            found, error = work(), None
        except MemoryError:
            found, error = {"status": FAILED}, "There was not enough memory."
        except Exception as fault:
            log_failure(fault)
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
            "secrets": [list(secret.names(self.dataset.transactions)) for secret in trial.secrets],
        }


class RunCounter(Progress):
    """Shows each run's progress as a part of the whole comparison's."""

    def __init__(self, whole: Progress, planned: int) -> None:
        self._whole = whole
        self.planned = planned
        self.done = 0

    def report(self, text: str, fraction: float | None = None) -> None:
        self._whole.report(f"Run {self.done + 1:,} of {self.planned:,}. {text}", self.done / self.planned)

    def should_stop(self) -> bool:
        return self._whole.should_stop()


def collect(
    runs: Iterator[RunRecord],
    steps: RunCounter,
    inputs: tuple[Path, ...],
    on_run: Callable[[RunRecord], None] | None,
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
