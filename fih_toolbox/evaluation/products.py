"""What a result costs in the user's terms: the baskets, units and value that each product loses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.files.dataset import Dataset
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.phrases import shortened
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class ProductLosses:
    """The products that lose anything, the largest share of baskets first. An item that moves is no loss."""

    data: Transactions
    items: Array
    baskets: Array
    units: Array | None  #: None if the file has no quantities.
    values: Array | None  #: None unless a column of values was named.
    value_title: str = ""
    total_value: float = 0.0  #: Of all the data.

    @staticmethod
    def of(dataset: Dataset, edits: Edits, outcome: Outcome) -> "ProductLosses":
        data, worth = outcome.problem.data, outcome.problem.facts.values
        lost = data.item_counts - outcome.change.item_counts_after(data.item_counts)
        items = np.flatnonzero(lost > 0)  # Another tool's file can have more of an item.
        items = items[np.lexsort((-lost[items], -lost[items] / data.item_counts[items]))]
        units = dataset.units_lost(edits)
        units = None if units is None else units[items]
        if worth is None:
            return ProductLosses(data, items, lost[items], units, None)
        gone = np.append(data.positions(edits.unplaced), data.rows.positions(edits.left_out))
        values = np.bincount(data.rows.items[gone], worth.amounts[gone], len(data.names))[items]
        return ProductLosses(data, items, lost[items], units, values, worth.title, float(worth.amounts.sum()))

    @property
    def shares(self) -> Array:
        return self.baskets / self.data.item_counts[self.items]

    @property
    def value_lost(self) -> float | None:
        return None if self.values is None else float(self.values.sum())

    def sentences(self) -> list[str]:
        if not len(self.items):
            return ["Every product's total is what it was."]
        worst, name = self.items[0], shortened(self.data.labels[self.items[0]])
        found = [
            f"The worst-hit product is {name}, which loses {self.baskets[0]:,} of its "
            f"{self.data.item_counts[worst]:,} baskets ({self.shares[0]:.1%})."
        ]
        if self.value_lost is not None:
            share = f" ({self.value_lost / self.total_value:.2%})" if self.total_value > 0 else ""
            found.append(
                f"The value lost, by {self.value_title}, is {self.value_lost:,.2f} "
                f"of {self.total_value:,.2f}{share}."
            )
        return found

    def records(self) -> list[dict[str, Any]]:
        """One for each product."""
        columns = {"baskets": self.baskets, "share": self.shares, "units": self.units, "value": self.values}
        known = {key: column.tolist() for key, column in columns.items() if column is not None}
        return [
            {"item": name, **{key: column[k] for key, column in known.items()}}
            for k, name in enumerate(self.data.named(self.items))
        ]
