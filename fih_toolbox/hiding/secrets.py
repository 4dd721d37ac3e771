"""Secrets. Each alone says whether it is hidden; the runner, the metrics, the export and `verify` ask it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.threshold import Threshold

Ids = tuple[int, ...]


class Standing(NamedTuple):
    """How a secret stands in some data."""

    secret: "Secret"
    support: int
    limit: int  #: The least support at which it would not be hidden there.
    is_hidden: bool


@dataclass(frozen=True)
class Secret:
    """An itemset that must be in fewer than `below` transactions, and under each of `thresholds`."""

    items: Ids
    below: int
    thresholds: tuple[Threshold, ...]  #: A share among these is taken of the transactions that are found.

    @property
    def counted(self) -> tuple[Ids, ...]:
        """The itemsets whose supports decide whether it is hidden."""
        return (self.items,)

    def limit(self, transactions: int) -> int:
        """The least support at which it is not hidden, in data with this many transactions."""
        return min(self.below, *(threshold.count(transactions) for threshold in self.thresholds))

    def judge(self, supports: Sequence[int], transactions: int) -> Standing:
        """`supports` are those of `counted`, in data with this many transactions."""
        limit = self.limit(transactions)
        return Standing(self, supports[0], limit, supports[0] < limit)


def judge(secrets: Sequence[Secret], count: Callable[[Sets], Array], transactions: int) -> list[Standing]:
    """Each secret's standing in data of this many transactions. `count` gives itemsets' supports there."""
    supports = iter(count(Sets.of(items for secret in secrets for items in secret.counted)).tolist())
    return [secret.judge(list(islice(supports, len(secret.counted))), transactions) for secret in secrets]
