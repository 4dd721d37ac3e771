"""What every border method is given, and the Boolean formula of the secrets."""

import importlib
from dataclasses import dataclass

import numpy as np

from fih_toolbox.borders.catalog import find_method
from fih_toolbox.mining.families import minimal_mask
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.arrays.set_index import distinct
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.errors import MORE_ITEMSETS, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class Task:
    """Find the maximal itemsets that are in `min_count` rows and hold none of the secrets."""

    data: Transactions
    min_count: int
    secrets: Sets
    mined: Itemsets | None = None  #: The frequent itemsets, where they are known already.
    max_itemsets: int = MAX_ITEMSETS
    progress: Progress = SILENT

    def revise(self, method: str) -> Sets:
        """The ideal positive border, in the method's own order."""
        return importlib.import_module(f"{__package__}.{find_method(method)}").revise(self)

    def mine(self, kind: str = "frequent") -> Itemsets:
        if kind == "frequent" and self.mined is not None:
            return self.mined
        return mine(self.data, self.min_count, kind, self.max_itemsets, self.progress)

    def check_size(self, count: int) -> None:
        if count > self.max_itemsets:
            raise LimitError(
                f"This border method needs more than {self.max_itemsets:,} itemsets, which is the limit. "
                "Use a higher threshold or another method.",
                MORE_ITEMSETS,
            )

    def terms(self) -> Sets:
        """The terms of the secrets' irredundant DNF formula: the minimal secrets."""
        secrets = distinct(self.secrets)
        return secrets.take(minimal_mask(secrets))

    def formula(self) -> str:
        """The secrets as an irredundant DNF formula, true of exactly the itemsets that hold one."""
        terms = (" ∧ ".join(self.data.labels[item] for item in term) for term in self.terms())
        return " ∨ ".join(f"({term})" for term in terms) or "false"

    def ranked_items(self) -> Array:
        """The frequent items that are not secrets, rarest first, so that each has few partners after it."""
        counts = self.data.item_counts.copy()
        counts[self.secrets.take(self.secrets.lengths == 1).items] = 0
        items = np.flatnonzero(counts >= self.min_count)
        return items[np.argsort(counts[items], kind="stable")]

    def by_rank(self, sets: Sets, items: Array, whole: bool = True) -> Sets:
        """The sets as places in `items`. One with any other item is dropped or, if not `whole`, cut."""
        ranks = np.full(len(self.data.names), -1, np.int32)
        ranks[items] = np.arange(len(items))
        ranked = renumber(sets.offsets, sets.items, ranks)
        return ranked.take(ranked.lengths == sets.lengths) if whole else ranked
