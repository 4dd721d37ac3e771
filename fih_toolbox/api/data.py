"""Look at data, and mine it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.keywords import DataLike, ReadKeywords, as_dataset
from fih_toolbox.mining import miner
from fih_toolbox.mining.pooling import by_family
from fih_toolbox.mining.rules import Rules, find_rules
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.mining.tracer import trace
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.statements import read_confidence
from fih_toolbox.model.threshold import Threshold, ThresholdLike
from fih_toolbox.model.transactions import Transactions

if TYPE_CHECKING:
    from fih_toolbox.files.families import FamiliesLike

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
    families: "FamiliesLike | None" = None,
    family_column: str | None = None,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Itemsets:
    """The frequent, closed or maximal itemsets.

    Args:
        data: A path, lists of items, a DataFrame, or what `load` gave.
        min_support: A count, a percentage such as "1%", or a fraction.
        kind: "frequent", "closed" or "maximal".
        families, family_column: As for `prepare`. Each member is then counted as its family.
        max_itemsets: Refuse to mine more than this many.
        progress: Hears of long work.
        reading: The keywords of `load`.

    >>> list(mine([["tea", "jam"], ["tea"]], "100%"))
    [Itemset(items=('tea',), count=2)]
    """
    threshold = Threshold.parse(min_support)
    rows = at_family_level(as_dataset(data, reading, progress), families, family_column)
    return miner.mine(rows, threshold.count(len(rows)), kind, max_itemsets, progress)


def rules(
    data: DataLike,
    min_support: ThresholdLike,
    min_confidence: ThresholdLike,
    *,
    one_item: bool = False,
    families: "FamiliesLike | None" = None,
    family_column: str | None = None,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Rules:
    """The association rules, with their support, confidence and lift.

    Args:
        min_confidence: A percentage such as "60%", or a fraction.
        one_item: Only the rules with one item on the right, as arules lists them. mlxtend lists all.
        max_itemsets: Refuse more itemsets, or more rules, than this.
        data, min_support, families, family_column, progress, reading: As for `mine`.

    >>> list(rules([["tea", "jam"], ["tea"]], 1, "60%"))
    [AssociationRule(antecedent=('jam',), consequent=('tea',), count=1, confidence=1.0, lift=1.0)]
    """
    confidence = read_confidence(min_confidence)
    frequent = mine(
        data,
        min_support,
        families=families,
        family_column=family_column,
        max_itemsets=max_itemsets,
        progress=progress,
        **reading,
    )
    return find_rules(frequent, confidence, one_item, max_itemsets, progress)


def at_family_level(
    dataset: files.Dataset, families: "FamiliesLike | None", column: str | None
) -> Transactions:
    """The transactions, with each member of a family replaced by it."""
    if families is None and column is None:
        return dataset.transactions
    return by_family(
        dataset.transactions, files.families_of(dataset, files.read_families(families or ()), column)
    )
