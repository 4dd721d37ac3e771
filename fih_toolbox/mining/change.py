"""The rows that differ between two versions of a database, and what that does to supports."""

from dataclasses import dataclass, replace

import numpy as np

from fih_toolbox.mining.counting import supports
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Deletions, Transactions


@dataclass(frozen=True, eq=False)
class Change:
    """Row `rows[k]` was `before[k]` and is `after[k]`."""

    rows: Array
    before: Sets
    after: Sets
    deleted: int
    added: int = 0

    @staticmethod
    def of(data: Transactions, deletions: Deletions) -> "Change":
        data.positions(deletions)  # Refuses a deletion that the data cannot make.
        rows = deletions.changed_rows
        before = replace(data, rows=data.rows.take(rows))
        after = before.without(Deletions(np.searchsorted(rows, deletions.rows), deletions.items))
        return Change(rows, before.rows, after.rows, len(deletions))

    @staticmethod
    def between(old: Sets, new: Sets) -> "Change":
        """Compare row by row. Both have the same number of rows and the same item ids."""
        alike = old.lengths == new.lengths
        old_alike, new_alike = old.take(alike), new.take(alike)
        alike[alike] = old_alike.keep(old_alike.items != new_alike.items).lengths == 0
        rows = np.flatnonzero(~alike)
        before, after = old.take(rows), new.take(rows)
        pairs = [sets.owners.astype(np.int64) << 32 | sets.items for sets in (before, after)]
        stayed = len(np.intersect1d(pairs[0], pairs[1], assume_unique=True))
        return Change(rows, before, after, len(before.items) - stayed, len(after.items) - stayed)

    def supports_after(self, sets: Sets, supports_before: Array) -> Array:
        return supports_before - supports(self.before, sets) + supports(self.after, sets)
