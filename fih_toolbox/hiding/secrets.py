"""Secrets. Each alone says whether it is hidden; the runner, the metrics, the export and `verify` ask it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from fih_toolbox.mining.pooling import pattern_supports
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.statements import Ids, Kind, Pattern, Statement, pattern_of
from fih_toolbox.model.threshold import Threshold


class Standing(NamedTuple):
    """How a secret stands in some data."""

    secret: "Secret"
    support: int
    limit: int  #: The least support at which it would not be hidden there, all else being as it is.
    is_hidden: bool
    strength: float | None = None  #: A rule's confidence, or a link's lift.

    def fact(self, noun: str = "transaction") -> str:
        """To follow "is" or "would be"."""
        return self.secret.fact(self, noun)

    def demand(self) -> str:
        """To follow "must be"."""
        return self.secret.demand(self)


@dataclass(frozen=True)
class Secret:
    """An itemset that must be in fewer than `below` transactions, and under each of `thresholds`."""

    items: Ids  #: Every item that has a say in whether it is hidden.
    below: int
    thresholds: tuple[Threshold, ...]  #: A share among these is taken of the transactions that are found.

    @cached_property
    def statement(self) -> Statement:
        return Statement(Kind.ITEMSET, pattern_of(self.items))

    @property
    def counted(self) -> tuple[Pattern, ...]:
        """The patterns whose supports decide whether it is hidden. The first is the whole of it."""
        return (self.statement.terms,)

    def limit(self, transactions: int) -> int:
        """The least support that is frequent, in data with this many transactions."""
        return min([self.below, *(threshold.count(transactions) for threshold in self.thresholds)])

    def judge(self, supports: Sequence[int], transactions: int) -> Standing:
        """`supports` are those of `counted`, in data with this many transactions."""
        limit = self.limit(transactions)
        return Standing(self, supports[0], limit, supports[0] < limit)

    def fact(self, standing: Standing, noun: str) -> str:
        return f"in {counted(standing.support, noun)}"

    def demand(self, standing: Standing) -> str:
        return f"in fewer than {standing.limit:,}"


@dataclass(frozen=True)
class StatedSecret(Secret):
    """More than an itemset of items. By itself, it is an itemset with a family in it."""

    stated: Statement

    @cached_property
    def statement(self) -> Statement:
        return self.stated


@dataclass(frozen=True)
class RuleSecret(StatedSecret):
    """Its confidence must be below `confidence`."""

    confidence: Fraction
    rare_will_do: bool  #: As in the papers, a support under the threshold hides it too.

    @property
    def counted(self) -> tuple[Pattern, ...]:
        return self.stated.terms, self.stated.left

    def judge(self, supports: Sequence[int], transactions: int) -> Standing:
        both, left = supports
        limit = max(math.ceil(self.confidence * left), self.limit(transactions) if self.rare_will_do else 1)
        return Standing(self, both, limit, both < limit, both / max(left, 1))

    def fact(self, standing: Standing, noun: str) -> str:
        return f"at a confidence of {standing.strength:.1%}"

    def demand(self, standing: Standing) -> str:
        return f"below {float(100 * self.confidence):.4g}%"


@dataclass(frozen=True)
class LinkSecret(StatedSecret):
    """The lift between its sides must be at most `lift`."""

    lift: Fraction

    @property
    def counted(self) -> tuple[Pattern, ...]:
        return self.stated.terms, self.stated.left, self.stated.right

    def judge(self, supports: Sequence[int], transactions: int) -> Standing:
        both, left, right = supports
        limit = math.floor(self.lift * left * right / max(transactions, 1)) + 1
        return Standing(self, both, limit, both < limit, both * transactions / max(left * right, 1))

    def fact(self, standing: Standing, noun: str) -> str:
        return f"at a lift of {standing.strength:.2f}"

    def demand(self, standing: Standing) -> str:
        return f"at most {float(self.lift):.4g}"


def secret_rules(secrets: Sequence[Secret], frequent: Sets, index: SetIndex) -> Array:
    """The entries of `frequent.items` that are the right side of a secret rule, in that rule's itemset."""
    rules = [one for one in secrets if isinstance(one, RuleSecret) and len(one.stated.right) == 1]
    rules = [one for one in rules if len(one.items) == len(one.stated.terms)]
    wholes = index.find(Sets.of(one.items for one in rules))
    rights = np.array([one.stated.right[0].members[0] for one in rules], np.int32)
    return frequent.find(wholes[wholes >= 0], rights[wholes >= 0])


def count_for(secrets: Sequence[Secret], rows: Sets) -> Array:
    """The supports in these rows of all that the secrets count, in order."""
    return pattern_supports(rows, [pattern for secret in secrets for pattern in secret.counted])


def judge_counts(secrets: Sequence[Secret], counts: Array, transactions: int) -> list[Standing]:
    """Each secret's standing, from what `count_for` gave."""
    supports = iter(counts.tolist())
    return [secret.judge(list(islice(supports, len(secret.counted))), transactions) for secret in secrets]


def judge(secrets: Sequence[Secret], rows: Sets, transactions: int) -> list[Standing]:
    """Each secret's standing in these rows. Shares and lifts are taken of `transactions`."""
    return judge_counts(secrets, count_for(secrets, rows), transactions)
