"""Look at data, and mine it."""

from dataclasses import dataclass
from typing import Unpack

from fih_toolbox.api.keywords import DataLike, ReadKeywords, as_dataset
from fih_toolbox.mining import miner
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.threshold import Threshold, ThresholdLike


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
