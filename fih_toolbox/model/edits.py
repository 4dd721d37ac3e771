"""What hiding changes in the data. `Edits` has a field for each kind of edit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.sets import Array, ascending


@dataclass(frozen=True, eq=False)
class Deletions:
    """Item `items[k]` leaves transaction `rows[k]`. Build it with `of`, which sorts and drops repeats."""

    rows: Array
    items: Array

    @staticmethod
    def of(rows: Iterable[int] | Array, items: Iterable[int] | Array) -> "Deletions":
        row_ids, item_ids = (
            np.asarray(ids if isinstance(ids, np.ndarray) else list(ids), np.int64) for ids in (rows, items)
        )
        if row_ids.shape != item_ids.shape:
            raise HidingError(f"Deletions need one item a row, not {len(item_ids)} for {len(row_ids)}.")
        pairs = ascending(row_ids << 32 | item_ids)
        return Deletions(pairs >> 32, pairs.astype(np.int32))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def changed_rows(self) -> Array:
        return ascending(self.rows)


@dataclass(frozen=True, eq=False)
class Edits:
    """Rows are numbered as in the original. A row that is left out has no other edit."""

    deletions: Deletions = field(default_factory=lambda: Deletions.of([], []))
    #: The transactions that are left out whole, ascending.
    left_out: Array = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def changed_rows(self) -> Array:
        return ascending(np.concatenate([self.deletions.rows, self.left_out]))

    def among_changed_rows(self) -> "Edits":
        """The same edits, with each row numbered by its place in `changed_rows`."""
        place = self.changed_rows.searchsorted
        return Edits(Deletions(place(self.deletions.rows), self.deletions.items), place(self.left_out))
