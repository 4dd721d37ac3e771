"""The one measure of every algorithm's output."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.hiding.effect import Effect
from fih_toolbox.hiding.secrets import secret_rules
from fih_toolbox.mining.miner import mine
from fih_toolbox.mining.pooling import pattern_supports
from fih_toolbox.mining.rules import SimpleRules
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.statements import Pattern, read_confidence
from fih_toolbox.model.transactions import Transactions


class Outcome(Effect):
    """An effect that can be scored. Algorithms see only the effect."""

    @property
    def may_have_ghosts(self) -> bool:
        """Deletions alone make nothing frequent."""
        return bool(self.change.added or self.change.left_out)

    @property
    def data_after(self) -> Transactions:
        """The rows that a recipient gets, in no particular order. They are a copy, so they are not kept."""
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

    @cached_property
    def decoys(self) -> Itemsets:
        """Those of the problem's that are hidden. A result from before there was cover hides none."""
        decoys = self.problem.cover.decoys
        return decoys.take(self.change.supports_after(decoys.sets, decoys.counts) < self.hidden_below)

    @property
    def ghosts(self) -> int:
        if not self.may_have_ghosts:
            return 0
        return int(np.count_nonzero(SetIndex(self.problem.frequent.sets).find(self.frequent_after.sets) < 0))

    def supports_of_frequent(self) -> Array:
        """What the recipient finds for each itemset that was frequent."""
        return self.change.supports_after(self.problem.frequent.sets, self.problem.frequent.counts)

    def pattern_supports(self, patterns: Sequence[Pattern]) -> Array:
        return pattern_supports(self.data_after.rows, patterns)

    @cached_property
    def lost_and_ghost_rules(self) -> tuple[int, int] | tuple[None, None]:
        """Of those with one item on the right, if a confidence is given."""
        problem, frequent = self.problem, self.problem.frequent
        if not problem.settings.min_confidence:
            return None, None
        confidence, rules = read_confidence(problem.settings.min_confidence), SimpleRules(frequent)
        before = rules.holding(frequent.counts, problem.min_count, confidence)
        after = rules.holding(self.supports_of_frequent(), self.min_count, confidence)
        ghosts = np.count_nonzero(after & ~before)
        if self.may_have_ghosts:
            now = self.frequent_after
            holding = SimpleRules(now).holding(now.counts, self.min_count, confidence)
            ghosts = np.count_nonzero(holding) - np.count_nonzero(after & before)
        is_lost = before & ~after & problem.is_ideal[rules.whole]
        is_lost[secret_rules(problem.stated_secrets, frequent.sets, rules.index)] = False
        return int(np.count_nonzero(is_lost)), int(ghosts)

    def metrics(self, seconds: float = 0.0) -> Metrics:
        problem, lost = self.problem, self.is_lost
        before, deleted = int(problem.ideal.counts.sum()), self.change.deleted - self.change.moved
        lost_rules, ghost_rules = self.lost_and_ghost_rules
        return Metrics(
            hiding_failures=sum(not standing.is_hidden for standing in self.standings),
            side_effects=int(lost.sum()),
            ghosts=self.ghosts,
            information_loss=1 - int(self.ideal_supports[~lost].sum()) / before if before else 0.0,
            border_loss=float(lost[problem.on_border].mean()) if before else 0.0,
            items_deleted=deleted,
            rows_changed=len(self.change.rows),
            dissimilarity=deleted / max(1, problem.data.occurrences),
            seconds=seconds,
            items_moved=self.change.moved,
            lost_rules=lost_rules,
            ghost_rules=ghost_rules,
        )
