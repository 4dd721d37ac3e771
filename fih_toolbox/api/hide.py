"""Hide secrets: state the job once, then run any algorithms on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.data import as_dataset, paths_among
from fih_toolbox.api.result import Result
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.problem import Problem, build_problem, hiding_count
from fih_toolbox.hiding.registry import AlgorithmLike, find_algorithm
from fih_toolbox.hiding.runner import run_algorithm
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM, MAX_ITEMSETS
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.threshold import Threshold, ThresholdLike


@dataclass(frozen=True, eq=False, repr=False)
class Job:
    """Data, secrets and ceilings. Algorithms run on one job share its mining and its margin."""

    dataset: files.Dataset
    problem: Problem
    hide_below: Threshold
    inputs: tuple[Path, ...]  #: Files besides the data that an export must not replace.

    def run(
        self,
        algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
        *,
        time_limit: float | None = None,
        options: Options | None = None,
        progress: Progress = SILENT,
    ) -> Result:
        chosen = find_algorithm(algorithm)
        settings = chosen.settings(options, time_limit)
        solution, seconds = run_algorithm(self.problem, chosen, settings, progress)
        return Result(self, chosen.name, settings, solution, seconds)


def prepare(
    data: Any,
    sensitive: Any,
    min_support: ThresholdLike,
    *,
    margin: int | str = "auto",
    hide_below: ThresholdLike | None = None,
    seed: int = 0,
    keep: Any = None,
    protect: Iterable[str] = (),
    allow_infrequent: bool = False,
    max_itemsets: int = MAX_ITEMSETS,
    frequent: Itemsets | None = None,
    progress: Progress = SILENT,
) -> Job:
    """Mine the data and set each secret's ceiling.

    `sensitive` and `keep` are itemsets of names, or files of them. `frequent` spares the mining: it is what
    `mine` gave for this data, at this threshold or a lower one.
    """
    threshold = Threshold.parse(min_support)
    lowest = threshold if hide_below is None else Threshold.parse(hide_below)
    dataset = as_dataset(data, progress)
    rows, secrets = dataset.transactions, as_itemsets(dataset, sensitive)
    kept = None if keep is None else as_itemsets(dataset, keep)
    protected = _as_items(dataset, [protect] if isinstance(protect, str) else protect)
    min_count = threshold.count(len(rows))
    if lowest.count(len(rows)) > min_count:
        raise InputError(
            f"Hiding below {lowest.count(len(rows)):,} would leave the secrets frequent at {min_count:,}. "
            "--hide-below cannot be higher than the minimum support."
        )
    problem = build_problem(
        rows,
        mine(rows, min_count, "frequent", max_itemsets, progress)
        if frequent is None
        else frequent.at(min_count),
        secrets,
        hide_below=min(hiding_count(rows, secrets, one) for one in (threshold, lowest)),
        margin=margin,
        seed=seed,
        keep=kept,
        protected=protected,
        progress=progress,
    )
    if not allow_infrequent:
        _refuse_idle_secrets(problem)
    return Job(dataset, problem, lowest, paths_among(sensitive, keep))


def hide(
    data: Any,
    sensitive: Any,
    min_support: ThresholdLike,
    algorithm: AlgorithmLike = DEFAULT_ALGORITHM,
    *,
    time_limit: float | None = None,
    options: Options | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Result:
    """Hide the secrets with one algorithm. `settings` are those of `prepare`, such as `margin` and `seed`.

    >>> hide([["a", "b"], ["a", "b"], ["a"], ["b"]], [{"a", "b"}], 2).metrics.items_deleted
    1
    """
    find_algorithm(algorithm).settings(options, time_limit)  # A slip here should not wait for the mining.
    job = prepare(data, sensitive, min_support, progress=progress, **settings)
    return job.run(algorithm, time_limit=time_limit, options=options, progress=progress)


def as_itemsets(dataset: files.Dataset, given: Any) -> Sets:
    """Itemsets from names or a file. `Sets` of this data's item ids pass as they are."""
    return given if isinstance(given, Sets) else files.resolve_itemsets(dataset, given)


def _as_items(dataset: files.Dataset, given: Iterable[str]) -> Array:
    """Each entry is an item's name or, failing that, a typed list of names."""
    items: list[int] = []
    for entry in given:
        try:
            items.extend(files.resolve_items(dataset, [entry]))
        except InputError:
            items.extend(files.resolve_itemsets(dataset, [str(entry)]).items)
    return np.unique(np.array(items, np.int32))


def _refuse_idle_secrets(problem: Problem) -> None:
    """A secret that hides nothing is more often a slip than a wish, and a slip leaves the real one open."""
    advice = "If that is as you meant, use --allow-infrequent."
    for k in np.flatnonzero(problem.secret_supports == 0):
        raise InputError(
            f"No transaction holds the secret {problem.data.describe(problem.secrets[k])}. {advice}"
        )
    if not len(problem.targets):
        raise InputError(
            f"There is nothing to hide: no secret is in {problem.hide_below:,} transactions or more "
            f"(the most is {problem.secret_supports.max(initial=0):,}). {advice}"
        )
