"""Measure a release with the code that measures sanitized rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.change import Change
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits


@dataclass(frozen=True, eq=False)
class ReleaseOutcome(Outcome):
    """No row changes, and an itemset that is left out counts as having no support."""

    counts: Array  #: As released, for each frequent itemset.
    index: SetIndex  #: Of the frequent itemsets.

    @staticmethod
    def of(problem: Problem, counts: Array, index: SetIndex) -> "ReleaseOutcome":
        return ReleaseOutcome(problem, Change.of(problem.data, Edits()), counts, index)

    @cached_property
    def is_lost(self) -> Array:
        return self.ideal_supports == 0

    @cached_property
    def ideal_supports(self) -> Array:
        return self.counts[self.problem.is_ideal]

    def supports(self, sets: Sets) -> Array:
        nodes = self.index.find(sets)
        counts = np.zeros(len(sets), np.int64)
        counts[nodes >= 0] = self.counts[nodes[nodes >= 0]]
        return counts

    def supports_of_frequent(self) -> Array:
        return self.counts

    def metrics(self, seconds: float = 0.0) -> Metrics:
        lengths = self.problem.frequent.sets.lengths
        return replace(
            super().metrics(seconds),
            items_deleted=None,
            items_moved=None,
            rows_changed=None,
            dissimilarity=int(lengths[self.counts == 0].sum()) / max(1, int(lengths.sum())),
        )
