"""The rows that differ between two versions of a database, and what that does to supports."""

from dataclasses import dataclass, replace

import numpy as np

from fih_toolbox.mining.counting import supports
from fih_toolbox.model.kernel import kernel
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Deletions, Transactions


@kernel
def _compare(old_offsets: Array, old: Array, new_offsets: Array, new: Array, differs: Array) -> int:
    """Mark the rows that differ, and count the items that are in both versions of their row."""
    total = 0
    for row in range(len(differs)):
        i, j, shared = old_offsets[row], new_offsets[row], 0
        while i < old_offsets[row + 1] and j < new_offsets[row + 1]:
            shared += old[i] == new[j]
            i, j = i + (old[i] <= new[j]), j + (new[j] <= old[i])
        longer = max(old_offsets[row + 1] - old_offsets[row], new_offsets[row + 1] - new_offsets[row])
        differs[row] = shared < longer
        total += shared
    return total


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
        differs = np.empty(len(old), np.bool_)
        stayed = _compare(old.offsets, old.items, new.offsets, new.items, differs)
        rows = np.flatnonzero(differs)
        return Change(rows, old.take(rows), new.take(rows), len(old.items) - stayed, len(new.items) - stayed)

    def supports_after(self, sets: Sets, supports_before: Array) -> Array:
        return supports_before - supports(self.before, sets) + supports(self.after, sets)
