"""A family of itemsets with their supports."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fih_toolbox.model.arrays.sets import Array, Sets, ordered
from fih_toolbox.model.errors import FihError, InputError
from fih_toolbox.model.transactions import Transactions

_BLOCK = 65_536


class Itemset(NamedTuple):
    items: tuple[str, ...]
    count: int  # type: ignore[assignment]  # The name that the JSON uses; tuple.count is no loss.


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """`sets[k]` is held by `counts[k]` (int64) of the `transactions` rows that were mined at `min_count`."""

    sets: Sets
    counts: Array
    names: tuple[str, ...]
    transactions: int
    min_count: int
    #: The data, if these are all of its frequent itemsets. Taking some of them unsets it.
    _all_of: Transactions | None = field(default=None, init=False)

    @staticmethod
    def join(*parts: "Itemsets") -> "Itemsets":
        counts = np.concatenate([part.counts for part in parts])
        return replace(parts[0], sets=Sets.join(*(part.sets for part in parts)), counts=counts)

    def __len__(self) -> int:
        return len(self.sets)

    def __iter__(self) -> Iterator[Itemset]:
        name = self.names.__getitem__
        for start in range(0, len(self), _BLOCK):
            counts = self.counts[start : start + _BLOCK].tolist()
            for ids, count in zip(self.sets.between(start, start + _BLOCK), counts, strict=True):
                yield Itemset(tuple(map(name, ids)), count)

    def __repr__(self) -> str:
        return f"<{len(self):,} itemsets of {self.transactions:,} transactions, at count {self.min_count:,}>"

    def as_all_of(self, data: Transactions | None) -> "Itemsets":
        """Vouch that these are all of the data's frequent itemsets."""
        object.__setattr__(self, "_all_of", data)
        return self

    def require_all_of(self, data: Transactions) -> None:
        if self._all_of is None or (self._all_of is not data and self._all_of.digest != data.digest):
            raise InputError(
                "These itemsets are not all of this data's frequent ones, as mine() gives them.",
                option="frequent",
            )

    def take(self, which: Array) -> "Itemsets":
        """The itemsets that a mask picks, or those at some indices."""
        return replace(self, sets=self.sets.take(which), counts=self.counts[which])

    def at(self, min_count: int) -> "Itemsets":
        """The frequent itemsets at a threshold no lower than this family's, without mining again."""
        if min_count < self.min_count:
            raise InputError(f"Itemsets mined at {self.min_count:,} do not tell those at {min_count:,}.")
        if min_count == self.min_count:
            return self
        return replace(self.take(self.counts >= min_count), min_count=min_count).as_all_of(self._all_of)

    def by_support(self, most: int | None = None) -> "Itemsets":
        """The same itemsets, or the first `most`, with the most frequent first, then the shortest."""
        return self.take(self.commonest_first()[:most]).as_all_of(self._all_of if most is None else None)

    def commonest_first(self, among: Array | None = None) -> Array:
        """The indices, or those in `among`, by falling support and then by length."""
        among = np.arange(len(self), dtype=np.int32) if among is None else among
        lengths = self.sets.lengths[among]
        return ordered(among, lengths - self.counts[among] * (lengths.max(initial=0) + 1))

    def log_lifts(self, item_counts: Array) -> Array:
        """The log of each support over the support that independent items would give."""
        with np.errstate(divide="ignore", invalid="ignore"):
            lifts = np.log(self.counts / self.transactions)
            lifts -= self.sets.totals(np.log(item_counts / self.transactions))
            return lifts

    def to_pandas(self) -> Any:
        """A DataFrame with mlxtend's `support` and `itemsets` columns, and `count`."""
        try:
            import pandas
        except ImportError:
            raise FihError("to_pandas() needs pandas: pip install pandas") from None
        return pandas.DataFrame(
            {
                "support": self.counts / max(1, self.transactions),
                "itemsets": pandas.Series([frozenset(itemset.items) for itemset in self], dtype=object),
                "count": self.counts,
            }
        )
