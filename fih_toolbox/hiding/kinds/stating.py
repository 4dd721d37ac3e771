"""From what was stated to secrets that can judge data, and to their problem."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fih_toolbox.hiding.problem import Problem, build_problem
from fih_toolbox.hiding.secrets import LinkSecret, RuleSecret, Secret, StatedSecret, judge
from fih_toolbox.mining.pairs import ordinary_lift
from fih_toolbox.mining.pooling import pattern_holders
from fih_toolbox.model.arrays.sets import Sets, ascending
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.statements import (
    EACH_OTHER_ITEM,
    Kind,
    Pattern,
    Statement,
    Term,
    members_of,
    read_confidence,
    read_lift,
)
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.model.transactions import Transactions


class Limits:
    """The limits under which statements are hidden in one data."""

    def __init__(self, data: Transactions, threshold: Threshold, settings: Settings) -> None:
        self._data, self._settings = data, settings
        self._thresholds = (threshold, Threshold.parse(settings.hide_below or threshold))
        self._below = self._thresholds[1].count(len(data))
        self._confidence = read_confidence(settings.min_confidence) if settings.min_confidence else None
        self._lift = read_lift(settings.max_lift) if settings.max_lift else None

    def secrets(self, statements: Sequence[Statement]) -> list[Secret]:
        """Distinct and in order, with each lone * spelled out."""
        found: dict[object, Secret] = {}
        for secret in (one for statement in statements for one in self.spelled_out(statement)):
            left, right = (
                [term.members for term in side] for side in (secret.statement.left, secret.statement.right)
            )
            sides = sorted([left, right]) if isinstance(secret, LinkSecret) else [left, right]
            found.setdefault((type(secret), *map(tuple, sides)), secret)
        return list(found.values())

    def spelled_out(self, statement: Statement) -> list[Secret]:
        """One secret or, for a lone *, one for each other item with which the rest is not yet hidden."""
        if EACH_OTHER_ITEM not in statement.terms:
            return [self._secret(statement)]
        candidates = list(map(self._secret, self._with_each_partner(statement)))
        standings = judge(candidates, self._data.rows, self._data.filled)
        found = [standing.secret for standing in standings if not standing.is_hidden]
        if not found and not (standings and self._settings.allow_infrequent):
            raise InputError(
                f"{statement.place}: The * in {statement.describe(self._data)} matches nothing: "
                "the rest is hidden already with every other item.",
                *([Remedy("If that is as you meant", {"allow_infrequent": True})] if standings else []),
            )
        # The one that is nearest to showing stands for the rest, so that there is always a secret to report.
        return found or [
            one.secret for one in heapq.nlargest(1, standings, key=lambda one: one.support / one.limit)
        ]

    def _with_each_partner(self, statement: Statement) -> Iterator[Statement]:
        rows, rest = self._data.rows, statement.terms[1:]
        partners = ascending(rows.take(pattern_holders(rows, [rest]).items).items)

        def filled(side: Pattern, item: int) -> Pattern:
            return tuple(sorted(Term((item,)) if term == EACH_OTHER_ITEM else term for term in side))

        for item in np.setdiff1d(partners, members_of(rest)).tolist():
            yield replace(statement, left=filled(statement.left, item), right=filled(statement.right, item))

    def _secret(self, statement: Statement) -> Secret:
        common = members_of(statement.terms), self._below, self._thresholds
        if statement.is_plain:
            return Secret(*common)
        if statement.kind == Kind.ITEMSET:
            return StatedSecret(*common, statement)
        if statement.kind == Kind.LINK:
            return LinkSecret(*common, statement, self._lift or ordinary_lift(self._data))
        if self._confidence is None:
            raise InputError(
                f"{statement.place}: {statement.describe(self._data)} is a rule, and no confidence is given.",
                Remedy("To say what confidence it must fall below", {"min_confidence": None}),
            )
        return RuleSecret(*common, statement, self._confidence, self._settings.margin == "0")


def problem_of(
    data: Transactions,
    frequent: Itemsets,
    secrets: Sequence[Secret],
    threshold: Threshold,
    settings: Settings,
    progress: Progress = SILENT,
) -> Problem:
    """`build_problem`, for secrets of any kind."""
    plain = Sets.of(one.items for one in secrets if not isinstance(one, StatedSecret))
    stated = [one for one in secrets if isinstance(one, StatedSecret)]
    stated.sort(key=lambda one: (one.stated.kind, one.stated.left, one.stated.right))
    return build_problem(data, frequent, plain, threshold, settings, progress, stated)
