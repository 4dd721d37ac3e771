"""A secret as someone stated it: an itemset, a rule or a link, over items and families of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.threshold import Threshold, ThresholdLike
from fih_toolbox.model.transactions import Transactions

Ids = tuple[int, ...]


class Kind(StrEnum):
    ITEMSET = "itemset"
    RULE = "rule"
    LINK = "link"


#: What stands between the sides.
SIGNS = {Kind.RULE: "->", Kind.LINK: "~"}


class Term(NamedTuple):
    """An item or a family. A row holds it if it holds any member."""

    members: Ids
    written: str = ""  #: Of a family: `[pastry]` or `HAND WARMER*`.

    def label(self, data: Transactions) -> str:
        return self.written or data.labels[self.members[0]]

    def name(self, data: Transactions) -> str:
        return self.written or data.names[self.members[0]]


#: The lone `*`, which stands for each other item in turn.
EACH_OTHER_ITEM = Term((), "*")
#: Terms that a row holds together, in order.
Pattern = tuple[Term, ...]


def pattern_of(items: Iterable[int]) -> Pattern:
    return tuple(Term((item,)) for item in items)


def members_of(pattern: Pattern) -> Ids:
    return tuple(sorted({item for term in pattern for item in term.members}))


@dataclass(frozen=True)
class Statement:
    kind: Kind
    left: Pattern  #: All of an itemset.
    right: Pattern = ()
    place: str = field(default="", compare=False)  #: Where it was written, for messages.

    @property
    def terms(self) -> Pattern:
        return tuple(sorted(self.left + self.right))

    @property
    def is_plain(self) -> bool:
        """Whether it is an itemset of single items."""
        return self.kind == Kind.ITEMSET and all(len(term.members) == 1 for term in self.left)

    @property
    def sides(self) -> list[list[Term]]:
        """Each in the order in which it is written: families first, and a lone * last."""
        return [
            sorted(side, key=lambda term: (not term.members, not term.written))
            for side in (self.left, self.right)
        ]

    def label(self, data: Transactions) -> str:
        """As a list of secrets shows it."""
        left, right = (", ".join(term.label(data) for term in side) for side in self.sides)
        return left if self.kind == Kind.ITEMSET else f"{left} {SIGNS[self.kind]} {right}"

    def describe(self, data: Transactions) -> str:
        """As messages show it."""
        return "{" + self.label(data) + "}" if self.kind == Kind.ITEMSET else self.label(data)

    def membership(self, data: Transactions, most: int) -> list[str]:
        """A sentence for each family, which names up to `most` of its members."""
        return [
            f"{term.written} is {counted(len(term.members), 'item')}: "
            f"{listed((data.labels[item] for item in term.members), most, quote=False)}."
            for term in self.terms
            if term.written and term.members
        ]

    def renumbered(self, old: Transactions, new: Transactions) -> "Statement":
        """For other data that has the same names under other ids."""

        def side(terms: Pattern) -> Pattern:
            return tuple(term._replace(members=new.ids(old.named(term.members))) for term in terms)

        return Statement(self.kind, side(self.left), side(self.right), self.place)

    def names(self, data: Transactions) -> tuple[str, ...]:
        """Its terms as records list them, with the sign between the sides."""
        sign = () if self.kind == Kind.ITEMSET else (SIGNS[self.kind],)
        return (*(term.name(data) for term in self.left), *sign, *(term.name(data) for term in self.right))


def statements_of(itemsets: Sets) -> list[Statement]:
    return [Statement(Kind.ITEMSET, pattern_of(items)) for items in itemsets]


def only_itemsets(data: Transactions, statements: Sequence[Statement]) -> Sets:
    """The reverse of `statements_of`, for work that has no meaning for other kinds."""
    for statement in statements:
        if not statement.is_plain:
            raise InputError(
                f"{statement.place}: A border is revised for itemsets of items, "
                f"and {statement.describe(data)} is not one."
            )
    return Sets.of(members_of(statement.left) for statement in statements)


def read_confidence(given: ThresholdLike) -> Fraction:
    """`60%`, `0.6` or `3/5`. Here 1 is certainty, since a confidence is never a count."""
    try:
        read = Threshold.parse(given)
    except InputError:
        read = None
    if read is None or read.value > 1:
        raise InputError(
            f"A confidence is above 0 and at most 100%, such as 60% or 0.6, not {given}.",
            option="min_confidence",
        )
    return read.value


def read_lift(given: ThresholdLike) -> Fraction:
    text = str(given).strip().replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d{0,30})?|\.\d{1,30}", text) or not Fraction(text):
        raise InputError(f"A lift is a number above 0, such as 1.2, not {given}.", option="max_lift")
    return Fraction(text)
