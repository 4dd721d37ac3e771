"""What a change to the rows does to a problem's itemsets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import Standing, count_for, judge_counts
from fih_toolbox.mining.change import Change
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets


@dataclass(frozen=True, eq=False)
class Effect:
    problem: Problem
    change: Change

    @property
    def transactions(self) -> int:
        return len(self.problem.data) - self.change.left_out

    @property
    def min_count(self) -> int:
        """A share is taken of the rows that remain."""
        return self.problem.threshold.count(self.transactions)

    @property
    def hidden_below(self) -> int:
        """The count that the secrets must be under."""
        problem = self.problem
        return (
            min(problem.secrets[0].limit(self.transactions), problem.hide_below)
            if self.change.left_out
            else problem.hide_below
        )

    @cached_property
    def ideal_supports(self) -> Array:
        """Each ideal itemset's support afterwards."""
        return self.change.supports_after(self.problem.ideal.sets, self.problem.ideal.counts)

    def supports(self, sets: Sets) -> Array:
        """The supports afterwards of itemsets that the secrets count."""
        problem = self.problem
        return self.change.supports_after(
            sets, problem.secret_supports[SetIndex(problem.secret_sets).find(sets)]
        )

    @cached_property
    def standings(self) -> list[Standing]:
        problem, change = self.problem, self.change
        counts, stated = self.secret_supports, problem.stated_secrets
        if stated:
            lost = count_for(stated, change.before) - count_for(stated, change.after)
            counts = np.append(counts, problem.counted_supports[len(counts) :] - lost)
        return judge_counts(problem.secrets, counts, problem.data.filled - change.emptied)

    @cached_property
    def secret_supports(self) -> Array:
        """Each secret's support afterwards."""
        return self.supports(self.problem.secret_sets)

    @cached_property
    def is_lost(self) -> Array:
        """For each ideal itemset, whether it is no longer frequent."""
        return self.ideal_supports < self.min_count

    @cached_property
    def survivors(self) -> Itemsets:
        """The ideal itemsets that are still frequent, with their new supports."""
        after = replace(self.problem.ideal, counts=self.ideal_supports)
        return replace(after, transactions=self.transactions, min_count=self.min_count).take(~self.is_lost)

    @property
    def lost_keeps(self) -> Sets:
        """The itemsets that were asked to be kept, and were lost all the same."""
        keep = self.problem.keep
        return keep.take(self.is_lost[SetIndex(self.problem.ideal.sets).find(keep)]) if len(keep) else keep
