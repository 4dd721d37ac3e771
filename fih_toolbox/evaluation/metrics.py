"""The one measure of every algorithm's output."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.change import Change
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import SetIndex
from fih_toolbox.model.sets import Array, Sets


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a change to the rows does to a problem's itemsets."""

    problem: Problem
    change: Change

    @cached_property
    def ideal_supports(self) -> Array:
        """Each ideal itemset's support afterwards."""
        return self.change.supports_after(self.problem.ideal.sets, self.problem.ideal.counts)

    @cached_property
    def secret_supports(self) -> Array:
        """Each secret's support afterwards."""
        return self.change.supports_after(self.problem.secrets, self.problem.secret_supports)

    @cached_property
    def is_lost(self) -> Array:
        """For each ideal itemset, whether it is no longer frequent."""
        return self.ideal_supports < self.problem.min_count

    @cached_property
    def survivors(self) -> Itemsets:
        """The ideal itemsets that are still frequent, with their new supports."""
        return replace(self.problem.ideal, counts=self.ideal_supports).take(~self.is_lost)

    @property
    def lost_keeps(self) -> Sets:
        """The itemsets that were asked to be kept, and were lost all the same."""
        keep = self.problem.keep
        return keep.take(self.is_lost[SetIndex(self.problem.ideal.sets).find(keep)]) if len(keep) else keep

    def metrics(self, seconds: float = 0.0, ghosts: int = 0) -> Metrics:
        """`ghosts` needs the output mined again, which is only worth doing where items were added."""
        problem, lost = self.problem, self.is_lost
        before = int(problem.ideal.counts.sum())
        return Metrics(
            hiding_failures=int(np.count_nonzero(self.secret_supports >= problem.min_count)),
            side_effects=int(lost.sum()),
            ghosts=ghosts,
            information_loss=1 - int(self.ideal_supports[~lost].sum()) / before if before else 0.0,
            border_loss=float(lost[problem.on_border].mean()) if before else 0.0,
            items_deleted=self.change.deleted,
            rows_changed=len(self.change.rows),
            dissimilarity=self.change.deleted / max(1, problem.data.occurrences),
            seconds=seconds,
        )
