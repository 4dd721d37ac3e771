"""Pose secrets of any kind as plain targets, each with a ceiling and the items that it may give up.

A family becomes an item that stands in each row beside its members. Deleting it deletes them all.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.cover.plan import Cover
from fih_toolbox.hiding.kinds.aims import Aim
from fih_toolbox.hiding.kinds.families import protected_items
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import LinkSecret, RuleSecret, Secret, count_for
from fih_toolbox.mining.counting import holders
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.miner import mine
from fih_toolbox.mining.pooling import Pooling, pattern_supports
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.statements import Kind, Pattern, members_of
from fih_toolbox.model.transactions import Transactions

# A link gives up items of either side if the dearer needs at most this many times the deletions.
_EITHER_SIDE = 1.1


class Requirement(NamedTuple):
    """What one secret asks of the edits: to be broken in `need` rows, by losing any of `victims`."""

    goal: Secret
    supports: list[int]  #: Of what it counts.
    need: int
    victims: Pattern

    @property
    def ceiling(self) -> int:
        return self.supports[0] - self.need


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Posed(Problem):
    """Unlike a plain problem's, its targets may stay frequent, and one may hold another."""

    pooling: Pooling
    demands: tuple[Requirement, ...]  #: One for each target.

    @cached_property
    def victims(self) -> Sets:
        victims = self.pooling.sets(demand.victims for demand in self.demands)
        return victims.keep(~np.isin(victims.items, self.protected))

    @cached_property
    def is_ideal(self) -> Array:
        return ~superset_mask(self.frequent.sets, self.targets.take(self.ceilings < self.min_count))

    def ceilings_among(self, transactions: int) -> Array:
        """A rule's or a link's ceiling allows for the rows that go, so only an itemset's falls."""
        is_itemset = [demand.goal.statement.kind == Kind.ITEMSET for demand in self.demands]
        scaled = self.ceilings * self.threshold.count(transactions) // self.min_count
        return np.where(is_itemset, np.minimum(scaled, self.ceilings), self.ceilings)


def demands_of(
    problem: Problem, aims: Sequence[Aim], data: Transactions, reads_rules: bool
) -> list[Requirement]:
    """Of the aims that are not met in `data`, which is the problem's after any edits so far."""
    counts, demands = iter(count_for([aim.goal for aim in aims], data.rows).tolist()), []
    for goal, enough in aims:
        supports = [next(counts) for _ in goal.counted]
        for place, item in _coming_back(problem, goal):
            supports[place] = int(problem.data.item_counts[item])
        if not enough.judge(supports, data.filled).is_hidden:
            demands.append(demand_of(problem, goal, supports, data.filled, reads_rules))
    return demands


def _coming_back(problem: Problem, goal: Secret) -> list[tuple[int, int]]:
    """The sides of a link that are one item, whose total moving restores: each one's place, and the item."""
    if problem.settings.edit != "move" or not isinstance(goal, LinkSecret):
        return []
    sides = enumerate(map(members_of, goal.counted))
    return [(place, items[0]) for place, items in sides if len(items) == 1]


def demand_of(
    problem: Problem, goal: Secret, supports: list[int], transactions: int, reads_rules: bool
) -> Requirement:
    """The cheapest way to hide it. Unless the algorithm `reads_rules`, the papers' rule is its itemset."""
    statement, protected = goal.statement, set(problem.protected.tolist())

    def giving_up(side: Pattern, falls: tuple[int, ...], rows_go: bool = False) -> Requirement:
        """`falls` says which of the supports fall with each edit."""

        def is_hidden_after(edits: int) -> bool:
            after = [support - edits * fall for support, fall in zip(supports, falls, strict=True)]
            return goal.judge(after, transactions - edits * rows_go).is_hidden

        return Requirement(goal, supports, bisect_left(range(supports[0]), True, key=is_hidden_after), side)

    if statement.kind == Kind.ITEMSET:
        ways = [giving_up(statement.terms, (1,))]
    elif problem.settings.edit == "rows":
        ways = [giving_up(statement.terms, (1,) * len(supports), rows_go=True)]
    elif isinstance(goal, LinkSecret):
        steady = dict(_coming_back(problem, goal))
        left, right = (int(place not in steady) for place in (1, 2))
        ways = [giving_up(statement.right, (1, 0, right)), giving_up(statement.left, (1, left, 0))]
    else:
        ways = [giving_up(statement.right, (1, 0)), giving_up(statement.terms, (1, 1))]
    if isinstance(goal, RuleSecret) and goal.rare_will_do:
        as_itemset = Requirement(goal, supports, supports[0] - goal.limit(transactions) + 1, statement.terms)
        ways = [as_itemset, *ways] if reads_rules else [as_itemset]
    ways = [way for way in ways if any(protected.isdisjoint(term.members) for term in way.victims)]
    if not ways:
        cause = (
            f"The secret {statement.describe(problem.data)} cannot be hidden: all its items are protected."
        )
        raise InputError(cause, option="protect")
    best = min(ways, key=lambda way: way.need)
    if isinstance(goal, LinkSecret) and all(way.need <= _EITHER_SIDE * best.need for way in ways):
        return best._replace(victims=statement.terms)
    return best


def within_reach(demands: list[Requirement], frozen: Sets) -> list[Requirement]:
    """No edit reaches the `frozen` rows. Whether what is left will do is for the secrets to judge."""
    if not len(frozen):
        return demands
    held = pattern_supports(frozen, [one.goal.statement.terms for one in demands]).tolist()
    reduced = (
        one._replace(need=min(one.need, one.supports[0] - count))
        for one, count in zip(demands, held, strict=True)
    )
    return [one for one in reduced if one.need > 0]


def pose(
    problem: Problem,
    data: Transactions,
    demands: Sequence[Requirement],
    reads_rules: bool,
    progress: Progress,
) -> Posed:
    """`data` is the problem's after any edits so far."""
    pooling = Pooling((demand.goal.statement.terms for demand in demands), len(data.names))
    demands = _needed(demands, pooling, reads_rules)
    pooled, frequent = pooling.data(data), problem.frequent
    if pooled is not problem.data:
        min_count = problem.threshold.count(len(pooled))
        frequent = mine(pooled, min_count, max_itemsets=problem.settings.max_itemsets, progress=progress)
    targets = pooling.sets(demand.goal.statement.terms for demand in demands)
    counted = replace(frequent, sets=targets, counts=np.array([one.supports[0] for one in demands], np.int64))
    ceilings = np.array([demand.ceiling for demand in demands], np.int64)
    keep = (
        problem.keep.take(SetIndex(frequent.sets).find(problem.keep) >= 0)
        if len(problem.keep)
        else problem.keep
    )
    inherited = {field.name: getattr(problem, field.name) for field in fields(Problem)}
    return replace(
        Posed(**inherited, pooling=pooling, demands=tuple(demands)),
        data=pooled,
        frequent=frequent,
        secrets=tuple(
            Secret(items, int(most) + 1, ()) for items, most in zip(targets, ceilings, strict=True)
        ),
        secret_sets=targets,
        secret_supports=counted.counts,
        targets=targets,
        supports=counted.counts,
        cover=Cover.without_decoys(counted, ceilings),
        keep=keep.take(~superset_mask(keep, targets.take(ceilings < frequent.min_count))),
        protected=np.array(protected_items(pooling, problem), np.int32),
    )


def _needed(demands: Sequence[Requirement], pooling: Pooling, reads_rules: bool) -> list[Requirement]:
    """Less each that is met whenever one of its parts is. An algorithm that reads rules gets every rule."""
    targets = pooling.sets(demand.goal.statement.terms for demand in demands)
    ceilings, lengths = np.array([demand.ceiling for demand in demands]), targets.lengths
    wholes = holders(targets, targets)
    part, whole = wholes.owners, wholes.items
    is_earlier = (ceilings[part] < ceilings[whole]) | (lengths[part] < lengths[whole]) | (part < whole)
    implied = set(whole[is_earlier & (ceilings[part] <= ceilings[whole])].tolist())
    return [
        demand
        for k, demand in enumerate(demands)
        if k not in implied or (reads_rules and isinstance(demand.goal, RuleSecret))
    ]
