"""The data as a recipient who pools the families sees it. There, a family's secrets are plain itemsets."""

from dataclasses import replace
from typing import NamedTuple

from fih_toolbox.hiding.problem import Problem, build_problem
from fih_toolbox.hiding.secrets import Secret
from fih_toolbox.mining.change import Change
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.miner import mine
from fih_toolbox.mining.pooling import Pooling
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.caching import kept_with_its_argument
from fih_toolbox.model.statements import Kind, Statement, pattern_of


class FamilyLevel(NamedTuple):
    """Cover for a family's secrets is planned here, and their exposure is measured here."""

    secrets: tuple[Secret, ...]  #: As stated. They are `problem.secrets`, in the same order.
    pooling: Pooling
    dropped: list[int]  #: The members that only their families stand for.
    problem: Problem

    def change(self, change: Change) -> Change:
        before, after = (self.pooling.rows(rows, self.dropped) for rows in (change.before, change.after))
        return replace(change, before=before, after=after)


def protected_items(pooling: Pooling, problem: Problem) -> list[int]:
    """A family leaves a row with all its members, so one protected member protects it."""
    items = set(problem.protected.tolist())
    return sorted(items | {pooling.item(one) for one in pooling.families if items & set(one.members)})


def _family_level(problem: Problem) -> FamilyLevel | None:
    secrets = tuple(one for one in problem.stated_secrets if one.statement.kind == Kind.ITEMSET)
    if not secrets:
        return None
    patterns = [one.statement.terms for one in secrets]
    pooling = Pooling(patterns, len(problem.data.names))
    sets, settings = pooling.sets(patterns), problem.settings
    dropped = {item for family in pooling.families for item in family.members} - set(sets.items.tolist())
    data = pooling.data(problem.data, sorted(dropped))
    settings = replace(
        settings,
        keep=tuple(one for one in settings.keep if dropped.isdisjoint(data.ids(one))),
        protect=data.named(protected_items(pooling, problem)),
    )
    frequent = mine(data, problem.min_count, max_itemsets=settings.max_itemsets)
    pooled = build_problem(data, frequent, sets, problem.threshold, settings)
    return FamilyLevel(secrets, pooling, sorted(dropped), pooled)


#: None if no itemset has a family.
family_level = kept_with_its_argument(_family_level)


def all_decoys(problem: Problem) -> list[Statement]:
    """Those of the plain itemsets, and those of the itemsets with a family."""
    patterns = list(map(pattern_of, problem.cover.decoys.sets))
    if level := family_level(problem):
        patterns += map(level.pooling.pattern, level.problem.cover.decoys.sets)
    return [Statement(Kind.ITEMSET, pattern) for pattern in dict.fromkeys(patterns)]


def decoy_mask(problem: Problem, sets: Sets) -> Array:
    """Which of these itemsets hold a decoy."""
    holds = superset_mask(sets, problem.cover.decoys.sets)
    if level := family_level(problem):
        holds |= superset_mask(level.pooling.rows(sets), level.problem.cover.decoys.sets)
    return holds
