"""One way to gather the data's lines into baskets."""

from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from fih_toolbox.model.arrays.pairs import as_pairs, of_pairs
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class Grouping:
    """Line `k` is the occurrence `places[k]` of the data. The recipient sees `items[k]` in `groups[k]`."""

    SEVERAL: ClassVar[int] = -2

    column: str  #: Whose values are the groups. Empty if they are the transactions.
    groups: Array
    places: Array  #: In the data's `rows.items`.
    items: Array
    count: int
    #: The columns that make a line stand for another item too.
    named_by: tuple[str, ...] = ()
    #: Whether earlier deliveries are joined to it.
    is_join: bool = False
    #: What those hold for the first groups, of the items that matter.
    earlier: Sets = field(default_factory=lambda: Sets.of([]))
    #: How many more baskets they have, which hold no such item.
    others: int = 0

    @staticmethod
    def by_transaction(data: Transactions) -> "Grouping":
        places = np.arange(data.occurrences, dtype=np.int32)
        return Grouping("", data.rows.owners, places, data.rows.items, len(data))

    @property
    def where(self) -> str:
        """To follow a count in a sentence."""
        ways = ["with the earlier deliveries joined"] if self.is_join else []
        if self.column:
            ways.append(f"grouped by {self.column}")
        if self.named_by:
            ways.append(f"with items named by {' or '.join(self.named_by)}")
        return ", ".join(ways)

    def is_same_as(self, other: "Grouping") -> bool:
        """Whether it gathers the same lines in the same way."""
        if len(self.groups) != len(other.groups):
            return False
        for one, partner in ((self, other), (other, self)):
            partners = np.empty(one.count, partner.groups.dtype)
            partners[one.groups] = partner.groups
            if not np.array_equal(partners[one.groups], partner.groups):
                return False
        return True

    def lines(self, which: Array) -> "Grouping":
        return replace(self, groups=self.groups[which], places=self.places[which], items=self.items[which])

    def of_rows(self, data: Transactions) -> Array:
        """Each transaction's group, or -1 if it is in none, or SEVERAL."""
        rows, groups = data.rows.owners[self.places], np.full(len(data), -1)
        groups[rows] = self.groups
        groups[rows[groups[rows] != self.groups]] = self.SEVERAL
        return groups

    def baskets_after(self, data: Transactions, edits: Edits, watched: Array) -> tuple[Sets, int]:
        """As `baskets`. An item that moves is in the group of its new transaction."""
        is_gone, moves = data.gone_mask(edits), edits.moves
        if not len(moves):
            return self.baskets(is_gone, watched)
        groups = self.of_rows(data)[moves.targets]
        arrives = groups >= 0
        with_arrivals = replace(
            self,
            groups=np.append(self.groups, groups[arrives]),
            places=np.append(self.places, np.full(arrives.sum(), len(is_gone))),
            items=np.append(self.items, moves.items[arrives]),
        )
        return with_arrivals.baskets(np.append(is_gone, False), watched)

    def baskets(self, is_gone: Array, watched: Array) -> tuple[Sets, int]:
        """Each group's watched items once these occurrences are gone, and how many groups are found."""
        stays, is_found = ~is_gone[self.places], np.zeros(self.count, np.bool_)
        is_found[: len(self.earlier)] = True
        is_found[self.groups[stays]] = True
        stays &= np.isin(self.items, watched, kind="table")
        pairs = as_pairs(self.groups[stays], self.items[stays])
        pairs = np.append(pairs, as_pairs(self.earlier.owners, self.earlier.items))
        return of_pairs(pairs, self.count), int(np.count_nonzero(is_found)) + self.others
