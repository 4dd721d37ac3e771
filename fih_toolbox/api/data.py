"""Look at data, and mine it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fih_toolbox import files
from fih_toolbox.mining import miner
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.threshold import Threshold, ThresholdLike


def as_dataset(data: Any, progress: Progress = SILENT) -> files.Dataset:
    """Every job takes what `load` gave, or anything that `load` takes."""
    return data if isinstance(data, files.Dataset) else files.load(data, progress=progress)


def paths_among(*given: Any) -> tuple[Path, ...]:
    """The arguments that name files. No output may replace one of those."""
    return tuple(Path(one).absolute() for one in given if isinstance(one, str | os.PathLike))


@dataclass(frozen=True)
class Info:
    transactions: int
    items: int
    occurrences: int
    layout: str
    longest: int
    notes: tuple[str, ...]  #: What the reader assumed.


def info(data: Any) -> Info:
    """The size of the data, and how it was read."""
    dataset = as_dataset(data)
    rows = dataset.transactions
    longest = int(rows.rows.lengths.max(initial=0))
    return Info(len(rows), len(rows.names), rows.occurrences, dataset.layout, longest, tuple(dataset.notes))


def mine(
    data: Any,
    min_support: ThresholdLike,
    kind: str = "frequent",
    *,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
) -> Itemsets:
    """The frequent, closed or maximal itemsets.

    >>> list(mine([["tea", "jam"], ["tea"]], "100%"))
    [Itemset(items=('tea',), count=2)]
    """
    threshold = Threshold.parse(min_support)
    rows = as_dataset(data, progress).transactions
    return miner.mine(rows, threshold.count(len(rows)), kind, max_itemsets, progress)
