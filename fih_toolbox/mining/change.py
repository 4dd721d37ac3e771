"""The rows that differ between two versions of a database, and what that does to supports."""

from dataclasses import dataclass, replace

import numpy as np

from fih_toolbox.mining.counting import supports
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.overlap import overlaps
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions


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
        after = before.edited(Edits(Deletions(np.searchsorted(rows, deletions.rows), deletions.items)))
        return Change(rows, before.rows, after.rows, len(deletions))

    @staticmethod
    def between(old: Sets, new: Sets) -> "Change":
        """Compare row by row. Both have the same number of rows and the same item ids."""
        shared = overlaps(old, new)
        rows, stayed = np.flatnonzero((shared < old.lengths) | (shared < new.lengths)), int(shared.sum())
        return Change(rows, old.take(rows), new.take(rows), len(old.items) - stayed, len(new.items) - stayed)

    def supports_after(self, sets: Sets, supports_before: Array) -> Array:
        return supports_before - supports(self.before, sets) + supports(self.after, sets)
