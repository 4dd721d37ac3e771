"""The one measure of every algorithm's output."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.effect import Effect
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_index import SetIndex
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.transactions import Transactions


class Outcome(Effect):
    """An effect that can be scored. Algorithms see only the effect."""

    @property
    def may_have_ghosts(self) -> bool:
        """Deletions alone make nothing frequent."""
        return bool(self.change.added or self.change.left_out)

    @cached_property
    def data_after(self) -> Transactions:
        """The rows that a recipient gets, in no particular order."""
        data, change = self.problem.data, self.change
        is_unchanged = np.ones(len(data), np.bool_)
        is_unchanged[change.rows] = False
        changed = change.after.take(change.after.lengths > 0) if change.left_out else change.after
        return replace(data, rows=Sets.join(data.rows.take(is_unchanged), changed))

    @cached_property
    def frequent_after(self) -> Itemsets:
        if not self.may_have_ghosts:
            return self.survivors
        return mine(self.data_after, self.min_count, max_itemsets=self.problem.settings.max_itemsets)

    @property
    def ghosts(self) -> int:
        if not self.may_have_ghosts:
            return 0
        return int(np.count_nonzero(SetIndex(self.problem.frequent.sets).find(self.frequent_after.sets) < 0))

    def metrics(self, seconds: float = 0.0) -> Metrics:
        problem, lost = self.problem, self.is_lost
        before = int(problem.ideal.counts.sum())
        return Metrics(
            hiding_failures=sum(not standing.is_hidden for standing in self.standings),
            side_effects=int(lost.sum()),
            ghosts=self.ghosts,
            information_loss=1 - int(self.ideal_supports[~lost].sum()) / before if before else 0.0,
            border_loss=float(lost[problem.on_border].mean()) if before else 0.0,
            items_deleted=self.change.deleted,
            rows_changed=len(self.change.rows),
            dissimilarity=self.change.deleted / max(1, problem.data.occurrences),
            seconds=seconds,
        )
