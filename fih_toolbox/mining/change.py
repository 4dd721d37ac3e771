"""The rows that differ between two versions of a database, and what that does to supports."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fih_toolbox.mining.counting import supports
from fih_toolbox.model.arrays.overlap import overlaps
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class Change:
    """Row `rows[k]` was `before[k]` and is `after[k]`, which is empty if the row is left out."""

    rows: Array
    before: Sets
    after: Sets
    deleted: int  #: How many items left their rows. Those that moved count here and in `added`.
    added: int = 0
    left_out: int = 0  #: How many of the rows are left out.

    @staticmethod
    def of(data: Transactions, edits: Edits) -> "Change":
        """Refuses edits that the data cannot take."""
        rows = edits.changed_rows
        if len(rows) and not 0 <= rows[0] <= rows[-1] < len(data):
            raise HidingError("An edit names a row that the data does not have.")
        before = Transactions(data.rows.take(rows), data.names)
        after = before.edited(edits.among_changed_rows())
        added = len(edits.moves)
        deleted = before.occurrences + added - after.occurrences
        return Change(rows, before.rows, after.rows, deleted, added, len(edits.left_out))

    @staticmethod
    def between(old: Sets, new: Sets) -> "Change":
        """Compare row by row. Both have the same number of rows and the same item ids.

        If every row that differs is empty, and deleting one item would not do that, rows were left out.
        """
        shared = overlaps(old, new)
        rows, stayed = np.flatnonzero((shared < old.lengths) | (shared < new.lengths)), int(shared.sum())
        before, after = old.take(rows), new.take(rows)
        left_out = len(rows) if not len(after.items) and len(before.items) > len(rows) else 0
        return Change(rows, before, after, len(old.items) - stayed, len(new.items) - stayed, left_out)

    @property
    def emptied(self) -> int:
        """How many fewer transactions a reader finds."""
        return int(np.count_nonzero(self.before.lengths)) - int(np.count_nonzero(self.after.lengths))

    @cached_property
    def moved(self) -> int:
        """How many of the items that left a row are made up for by the same item in another."""
        if not self.added:
            return 0
        items = 1 + int(max(self.before.items.max(initial=0), self.after.items.max(initial=0)))
        return self.deleted - int(
            (tally(self.before.items, items) - tally(self.after.items, items)).clip(0).sum()
        )

    def item_counts_after(self, item_counts: Array) -> Array:
        items = len(item_counts)
        return item_counts - tally(self.before.items, items) + tally(self.after.items, items)

    def supports_after(self, sets: Sets, supports_before: Array) -> Array:
        return supports_before - supports(self.before, sets) + supports(self.after, sets)
