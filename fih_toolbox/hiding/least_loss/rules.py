"""What `least-loss` has at stake when the secrets are rules: the other rules, and those that could appear."""

from fractions import Fraction

import numpy as np

from fih_toolbox.hiding.kinds.posing import Posed
from fih_toolbox.hiding.least_loss.stakes import Risks
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import RuleSecret, secret_rules
from fih_toolbox.mining.rules import SimpleRules, least_counts
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.statements import read_confidence

# A rule is worth this many itemsets, which only break ties.
_RULE = 8


def rule_risks(problem: Problem) -> Risks | None:
    """None unless a rule is among the targets."""
    if not isinstance(problem, Posed) or not problem.settings.min_confidence:
        return None
    if not any(isinstance(demand.goal, RuleSecret) for demand in problem.demands):
        return None
    return _risks(problem, read_confidence(problem.settings.min_confidence))


def _risks(problem: Posed, confidence: Fraction) -> Risks:
    """A rule is lost with its itemset, or sooner if enough of its rows lose its right side.

    A ghost comes when the left side is hit in rows that lack the right side.
    """
    ideal, rules = problem.ideal, SimpleRules(problem.ideal)
    sets, counts = ideal.sets, ideal.counts
    holds = rules.holding(counts, problem.min_count, confidence)
    is_near = (rules.left >= 0) & ~holds
    holds[secret_rules([demand.goal for demand in problem.demands], sets, rules.index)] = False
    spare = counts - problem.min_count
    room = counts[rules.whole] - least_counts(counts, confidence)[rules.left]
    weak = np.flatnonzero(holds & (room < spare[rules.whole]))
    near = np.flatnonzero(is_near)
    ghost_room = (
        counts[rules.left[near]] - (counts[rules.whole[near]] / float(confidence)).astype(np.int64) - 1
    )
    lefts = sets.take(rules.left[near])

    def each(values: Array, value: int) -> Array:
        return np.full(len(values), value, np.int64)

    return Risks(
        sets=Sets.join(sets, sets.take(rules.whole[weak]), lefts),
        exposed=Sets.join(sets, Sets.singletons(sets.items[weak]), lefts),
        slack=np.concatenate([spare, room[weak], np.maximum(ghost_room, 0)]),
        weights=np.concatenate([1 + _RULE * sets.sums(holds), each(weak, _RULE), each(near, _RULE // 2)]),
        unless=np.concatenate([each(spare, -1), each(weak, -1), sets.items[near]]),
    )
