"""The borders of the frequent itemsets, of the ideal ones, and of those that a result kept."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from fih_toolbox.api.keywords import DataLike, ItemsetsLike, ReadKeywords, as_dataset, as_statements
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.borders.catalog import DEFAULT_METHOD, find_method
from fih_toolbox.borders.measuring import measure
from fih_toolbox.borders.task import Task
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import closed_mask, lowest_mask, maximal_mask, minimal_mask, superset_mask
from fih_toolbox.mining.lookup import lookup_of
from fih_toolbox.mining.miner import mine, negative_border
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.caching import Memo
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.statements import only_itemsets
from fih_toolbox.model.threshold import Threshold, ThresholdLike
from fih_toolbox.model.transactions import Transactions

#: A part of the frequent itemsets: all of them (None), a problem's ideal ones, or those that a result kept.
Survivors = Problem | Shareable | None


class Outline:
    """The borders of some data's frequent itemsets, and of what hiding leaves of them.

    Supports are those in the original. What is slow to find is kept, and threads may share it.
    """

    def __init__(self, data: Transactions, frequent: Itemsets, max_itemsets: int = MAX_ITEMSETS) -> None:
        self._data, self._frequent, self._max_itemsets = data, frequent, max_itemsets
        self._masks, self._outer = Memo[Array](2), Memo[Itemsets](1)
        # A search of the rows need not list the itemsets, so it is quicker than a pass over very many.
        self._prefers_rows = len(frequent.sets.items) > data.occurrences

    def mask(self, kind: str, progress: Progress = SILENT) -> Array:
        """For each frequent itemset, whether it is "closed" or "maximal"."""

        def make() -> Array:
            progress.report(f"Finding the {kind} patterns")
            if not self._prefers_rows:
                return closed_mask(self._frequent) if kind == "closed" else maximal_mask(self._frequent.sets)
            mask = np.zeros(len(self._frequent), np.bool_)
            mask[self._mined_in(self._data, kind)] = True
            return mask

        return self._masks.get(kind, make)

    def positive(self, part: Survivors = None, progress: Progress = SILENT) -> Itemsets:
        """The part's maximal members."""
        if part is None:
            return self._frequent.take(np.flatnonzero(self.mask("maximal", progress)))
        if isinstance(part, Problem):
            return part.border
        if part.outcome.may_have_ghosts:
            return self._recounted(_afterwards(part).positive(None, progress))
        if not part.metrics.side_effects:
            return part.job.problem.border
        progress.report("Finding the achieved border")
        if self._prefers_rows and isinstance(part, Result):
            return self._frequent.take(self._mined_in(self._data.edited(part.edits), "maximal"))
        kept = part.job.problem.ideal.take(~part.outcome.is_lost)
        return kept.take(maximal_mask(kept.sets))

    def negative(self, part: Survivors = None, progress: Progress = SILENT) -> Itemsets:
        """The minimal itemsets outside the part."""
        if part is None:
            return self._outer.get(
                None, lambda: negative_border(self._data, self._frequent, 0, self._max_itemsets, progress)
            )
        if isinstance(part, Shareable) and part.outcome.may_have_ghosts:
            return self._recounted(_afterwards(part).negative(None, progress))
        return self.negative_without(self.lowest_gone(part), progress)

    def lowest_gone(self, part: Problem | Shareable) -> Itemsets:
        """The minimal frequent itemsets that the part lacks. It must have no ghosts."""
        problem = part if isinstance(part, Problem) else part.job.problem
        gone = self._frequent.take(lookup_of(self._frequent).places(problem.secret_sets))
        gone = gone.take(minimal_mask(gone.sets))
        if isinstance(part, Shareable):
            gone = Itemsets.join(gone, problem.ideal.take(part.outcome.is_lost))
        return gone.take(lowest_mask(gone.sets))

    def negative_without(self, gone: Itemsets, progress: Progress = SILENT) -> Itemsets:
        """The negative border once these go, with their supersets. Each is frequent, and holds no other."""
        outer = self.negative(None, progress)
        return Itemsets.join(gone, outer.take(~superset_mask(outer.sets, gone.sets)))

    def _recounted(self, found: Itemsets) -> Itemsets:
        return replace(self._frequent, sets=found.sets, counts=supports(self._data.rows, found.sets))

    def _mined_in(self, data: Transactions, kind: str) -> Array:
        return lookup_of(self._frequent).places(mine(data, self._frequent.min_count, kind).sets)


def _afterwards(done: Shareable) -> Outline:
    """Of what a recipient mines, where leaving rows out can have made other itemsets frequent."""
    return Outline(
        done.outcome.data_after, done.outcome.frequent_after, done.job.problem.settings.max_itemsets
    )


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
        return self._outline.negative_without(secrets, self.task.progress)

    @cached_property
    def original_positive(self) -> Itemsets:
        """The maximal frequent itemsets."""
        return self.task.mine("maximal").by_support()

    @cached_property
    def original_negative(self) -> Itemsets:
        """The minimal infrequent itemsets."""
        return self._outline.negative(None, self.task.progress)

    @cached_property
    def terms(self) -> Itemsets:
        """The minimal secrets, which are the terms of `formula`."""
        return self._counted(self.task.terms())

    @property
    def formula(self) -> str:
        """The secrets as an irredundant DNF formula, true of exactly the itemsets that hold one."""
        return self.task.formula()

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

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.task.data, self.task.mine(), self.task.max_itemsets)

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
    threshold = Threshold.parse(min_support)
    method = find_method(method)
    dataset = as_dataset(data, reading, progress)
    rows = dataset.transactions
    secrets = only_itemsets(dataset.transactions, as_statements(dataset, sensitive, Settings()))
    task = Task(rows, threshold.count(len(rows)), secrets, None, max_itemsets, progress)
    return Borders(task, method, *measure(task, method))
