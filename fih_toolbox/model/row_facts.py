"""What a file says about its transactions besides their items."""

from dataclasses import dataclass, replace

from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class Values:
    """What the items are worth, by a column of the file."""

    title: str  #: How they were worked out, such as "UnitPrice × Quantity".
    amounts: Array  #: For each entry of the transactions' `rows.items`.


@dataclass(frozen=True, eq=False)
class RowFacts:
    """Each is None where the file does not say, or the job has no use for it."""

    #: In a table, each item's column. A row has one item of a column at most.
    columns: Array | None = None
    #: For each row, how many more items its cells have room for.
    room: Array | None = None
    #: For each row, a number that rows of the same date and store share.
    venues: Array | None = None
    values: Values | None = None
    #: In a table, the items of the columns that are never blank, where a deletion would show.
    never_blank: Array | None = None

    def after(self, data: Transactions, edited: Transactions) -> "RowFacts":
        """The same facts for the data once it is edited. An item that has moved in has no value."""
        if self.values is None or edited is data:
            return self
        places = data.rows.find(edited.rows.owners, edited.rows.items)
        return replace(self, values=replace(self.values, amounts=self.values.amounts[places] * (places >= 0)))
