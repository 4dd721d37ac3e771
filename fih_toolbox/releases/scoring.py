"""Measure a release with the code that measures sanitized rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fih_toolbox.evaluation.metrics import Outcome
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.change import Change
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.sets import Array


@dataclass(frozen=True, eq=False)
class ReleaseOutcome(Outcome):
    """No row changes, and an itemset that is left out counts as having no support."""

    counts: Array  #: As released, for each frequent itemset.
    secret_nodes: Array  #: Each secret's place among the frequent itemsets, or -1.

    @staticmethod
    def of(problem: Problem, counts: Array, secret_nodes: Array) -> "ReleaseOutcome":
        return ReleaseOutcome(problem, Change.of(problem.data, Deletions.of([], [])), counts, secret_nodes)

    @cached_property
    def ideal_supports(self) -> Array:
        return self.counts[self.problem.is_ideal]

    @cached_property
    def secret_supports(self) -> Array:
        return np.append(self.counts, 0)[self.secret_nodes]

    def metrics(self, seconds: float = 0.0, ghosts: int = 0) -> Metrics:
        lengths = self.problem.frequent.sets.lengths
        return replace(
            super().metrics(seconds, ghosts),
            items_deleted=None,
            rows_changed=None,
            dissimilarity=int(lengths[self.counts == 0].sum()) / max(1, int(lengths.sum())),
        )
