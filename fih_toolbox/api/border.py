"""The borders of the frequent and of the ideal itemsets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from fih_toolbox.api.keywords import DataLike, ItemsetsLike, ReadKeywords, as_dataset, as_itemsets
from fih_toolbox.borders.catalog import DEFAULT_METHOD, find_method
from fih_toolbox.borders.measuring import measure
from fih_toolbox.borders.task import Task
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.miner import negative_border
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.threshold import Threshold, ThresholdLike


@dataclass(frozen=True, eq=False, repr=False)
class Borders:
    """Four families, each with its supports in the original data. Each is worked out when first asked for.

    On sparse data a negative border has nearly every pair of frequent items. Past `max_itemsets`
    candidates, asking for one raises `LimitError`.
    """

    task: Task
    method: str
    revised: Sets  #: The ideal positive border, as the method gave it.
    seconds: float  #: From the rows in memory to `revised`, with whatever mining the method needs.
    peak_bytes: int  #: The most that the method held at once, besides the rows.

    def __repr__(self) -> str:
        return f"<{self.method}: {len(self.revised):,} itemsets on the ideal positive border>"

    @property
    def min_count(self) -> int:
        return self.task.min_count

    @cached_property
    def positive(self) -> Itemsets:
        """The maximal ideal itemsets, in an order that does not depend on the method."""
        sets = self.revised
        table = np.full((len(sets), sets.lengths.max(initial=1)), -1, np.int32)
        table[np.arange(table.shape[1]) < sets.lengths[:, None]] = sets.items
        return self._counted(sets.take(np.lexsort(table.T[::-1]))).by_support()

    @cached_property
    def negative(self) -> Itemsets:
        """The minimal itemsets that are infrequent or hold a secret."""
        secrets = self.terms.take(self.terms.counts >= self.min_count)
        rest = self.original_negative.take(~superset_mask(self.original_negative.sets, secrets.sets))
        sets, counts = Sets.join(secrets.sets, rest.sets), np.concatenate([secrets.counts, rest.counts])
        return replace(rest, sets=sets, counts=counts)

    @cached_property
    def original_positive(self) -> Itemsets:
        """The maximal frequent itemsets."""
        return self.task.mine("maximal").by_support()

    @cached_property
    def original_negative(self) -> Itemsets:
        """The minimal infrequent itemsets."""
        task = self.task
        return negative_border(task.data, task.mine(), 0, task.max_itemsets, task.progress)

    @cached_property
    def terms(self) -> Itemsets:
        """The minimal secrets, which are the terms of `formula`."""
        return self._counted(self.task.terms())

    @property
    def formula(self) -> str:
        """The secrets as an irredundant DNF formula, true of exactly the itemsets that hold one."""
        labels = self.task.data.labels
        terms = (" ∧ ".join(labels[item] for item in term) for term in self.task.terms())
        return " ∨ ".join(f"({term})" for term in terms) or "false"

    def summary(self) -> dict[str, Any]:
        """What `fih border --json` prints, less the lists of itemsets."""
        return {
            "method": self.method,
            "seconds": self.seconds,
            "peak_bytes": self.peak_bytes,
            "transactions": len(self.task.data),
            "min_count": self.min_count,
            "border_size": len(self.revised),
            "formula": self.formula,
        }

    def _counted(self, sets: Sets) -> Itemsets:
        data = self.task.data
        return Itemsets(sets, supports(data.rows, sets), data.names, len(data), self.min_count)


def border(
    data: DataLike,
    sensitive: ItemsetsLike,
    min_support: ThresholdLike,
    method: str = DEFAULT_METHOD,
    *,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Borders:
    """Revise the positive border, and measure the method.

    Args:
        method: "levelwise", "transversal" or "constraint".
        data, sensitive, min_support, max_itemsets, progress, reading: As for `prepare`.

    >>> [one.items for one in border([["a", "b", "c"]], [{"a", "c"}], 1).positive]
    [('a', 'b'), ('b', 'c')]
    """
    threshold, method = Threshold.parse(min_support), find_method(method)
    dataset = as_dataset(data, reading, progress)
    rows, secrets = dataset.transactions, as_itemsets(dataset, sensitive)
    task = Task(rows, threshold.count(len(rows)), secrets, None, max_itemsets, progress)
    return Borders(task, method, *measure(task, method))
