"""Look at data, and mine it."""

from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from fih_toolbox.api.keywords import DataLike, ReadKeywords, as_dataset
from fih_toolbox.mining import miner
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.mining.tracer import trace
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.threshold import Threshold, ThresholdLike
from fih_toolbox.model.transactions import Transactions

_SUPPORTS = ("90%", "80%", "60%", "40%", "20%", "10%", "5%", "3%", "2%", "1%", "0.5%", "0.2%", "0.1%")
_SAMPLE_ROWS, _ENOUGH_PATTERNS, _TOO_MANY_PATTERNS = 50_000, 100, 50_000


@dataclass(frozen=True)
class Info:
    transactions: int
    items: int
    occurrences: int
    layout: str
    longest: int
    notes: tuple[str, ...]  #: What the reader assumed.


def info(data: DataLike, **reading: Unpack[ReadKeywords]) -> Info:
    """The size of the data, and how it was read. The parameters are those of `load`."""
    dataset = as_dataset(data, reading)
    rows = dataset.transactions
    longest = int(rows.rows.lengths.max(initial=0))
    return Info(len(rows), len(rows.names), rows.occurrences, dataset.layout, longest, tuple(dataset.notes))


def suggest_support(data: Transactions) -> str:
    """The highest round support that shows a fair number of patterns, judged on a sample of the rows."""
    sample = replace(data, rows=data.rows.take(np.arange(0, len(data), 1 + len(data) // _SAMPLE_ROWS)))
    chosen = "100%"
    for support in _SUPPORTS:
        count = max(2, Threshold.parse(support).count(len(sample)))
        found = trace(sample, count, FREQUENT, _TOO_MANY_PATTERNS)
        if found is None:
            break
        chosen = support if count > 2 or len(sample) < len(data) else "2"
        if count == 2 or np.count_nonzero(found.decode()[0].lengths > 1) >= _ENOUGH_PATTERNS:
            break
    return chosen


def mine(
    data: DataLike,
    min_support: ThresholdLike,
    kind: str = "frequent",
    *,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Itemsets:
    """The frequent, closed or maximal itemsets.

    Args:
        data: A path, lists of items, a DataFrame, or what `load` gave. The keywords of `load` apply.
        min_support: A count, a percentage such as "1%", or a fraction.
        kind: "frequent", "closed" or "maximal".
        max_itemsets: Refuse to mine more than this many.
        progress: Hears of long work.

    >>> list(mine([["tea", "jam"], ["tea"]], "100%"))
    [Itemset(items=('tea',), count=2)]
    """
    threshold = Threshold.parse(min_support)
    rows = as_dataset(data, reading, progress).transactions
    return miner.mine(rows, threshold.count(len(rows)), kind, max_itemsets, progress)
