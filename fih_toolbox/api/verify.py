"""Score a sanitized file from any tool."""

from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.keywords import DataLike, ItemsetsLike, ReadKeywords, as_dataset, as_itemsets
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.problem import build_problem
from fih_toolbox.mining.change import Change
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.set_index import SetIndex
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.threshold import Threshold, ThresholdLike


@dataclass(frozen=True)
class Verdict:
    metrics: Metrics
    min_count: int
    items_added: int
    #: Each secret's support in the sanitized data.
    supports: dict[tuple[str, ...], int]

    @property
    def hidden(self) -> bool:
        return not self.metrics.hiding_failures

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self.metrics),
            "min_count": self.min_count,
            "items_added": self.items_added,
            "secrets": [{"items": items, "count": count} for items, count in self.supports.items()],
        }


def verify(
    original: DataLike,
    sanitized: DataLike,
    sensitive: ItemsetsLike,
    min_support: ThresholdLike,
    *,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Verdict:
    """The metrics of `sanitized`, at the count that the threshold gives in `original`."""
    threshold = Threshold.parse(min_support)
    dataset = as_dataset(original, reading, progress)
    min_count, given = threshold.count(len(dataset.transactions)), as_itemsets(dataset, sensitive)
    progress.report("Reading the sanitized data")
    before, after = files.load_pair(dataset, sanitized, progress)
    ids = {name: k for k, name in enumerate(before.names)}
    secrets = Sets.of([ids[name] for name in dataset.transactions.named(secret)] for secret in given)
    frequent = mine(before, min_count, max_itemsets=max_itemsets, progress=progress)
    problem = build_problem(before, frequent, secrets, threshold, Settings(margin="0"), progress)
    progress.report("Comparing the two files")
    outcome, ghosts = Outcome(problem, Change.between(before.rows, after.rows)), 0
    if outcome.change.added:
        found = mine(after, min_count, max_itemsets=max_itemsets, progress=progress)
        ghosts = int(np.count_nonzero(SetIndex(frequent.sets).find(found.sets) < 0))
    progress.report("Counting what was lost")
    supports = dict(
        zip(map(before.named, problem.secret_sets), outcome.secret_supports.tolist(), strict=True)
    )
    return Verdict(outcome.metrics(ghosts=ghosts), min_count, outcome.change.added, supports)
