"""What hiding changes in the data. `Edits` has a field for each kind of edit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.errors import HidingError


def _as_ids(ids: Iterable[int] | Array) -> Array:
    return np.asarray(ids if isinstance(ids, np.ndarray) else list(ids), np.int64)


@dataclass(frozen=True, eq=False)
class Deletions:
    """Item `items[k]` leaves transaction `rows[k]`. Build it with `of`, which sorts and drops repeats."""

    rows: Array
    items: Array

    @staticmethod
    def of(rows: Iterable[int] | Array, items: Iterable[int] | Array) -> "Deletions":
        row_ids, item_ids = _as_ids(rows), _as_ids(items)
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
class Moves:
    """Item `items[k]` goes from transaction `rows[k]` to `targets[k]`. They are sorted as deletions are."""

    rows: Array
    items: Array
    targets: Array

    @staticmethod
    def of(
        rows: Iterable[int] | Array, items: Iterable[int] | Array, targets: Iterable[int] | Array
    ) -> "Moves":
        row_ids, item_ids, target_ids = map(_as_ids, (rows, items, targets))
        if not row_ids.shape == item_ids.shape == target_ids.shape:
            raise HidingError("Each move needs a row, an item and a target.")
        order = np.argsort(row_ids << 32 | item_ids)
        return Moves(row_ids[order], item_ids[order].astype(np.int32), target_ids[order])

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Edits:
    """Rows are numbered as in the original. A row that is left out has no other edit."""

    #: Every item that leaves its row, whether or not it moves to another.
    deletions: Deletions = field(default_factory=lambda: Deletions.of([], []))
    #: The transactions that are left out whole, ascending.
    left_out: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    #: Where some of the deletions go.
    moves: Moves = field(default_factory=lambda: Moves.of([], [], []))

    @cached_property
    def changed_rows(self) -> Array:
        return ascending(np.concatenate([self.deletions.rows, self.left_out, self.moves.targets]))

    @cached_property
    def destinations(self) -> Array:
        """For each deletion, the row that its item goes to, or -1."""
        deletions, moves = self.deletions, self.moves
        targets = np.full(len(deletions), -1, np.int64)
        if len(moves):
            is_moved = np.isin(deletions.rows << 32 | deletions.items, moves.rows << 32 | moves.items)
            if np.count_nonzero(is_moved) != len(moves):
                raise HidingError("A move names an item that does not leave its row, or names it twice.")
            targets[is_moved] = moves.targets
        return targets

    @property
    def unplaced(self) -> Deletions:
        """The deletions that go to no other row."""
        stays_out = self.destinations < 0
        return Deletions(self.deletions.rows[stays_out], self.deletions.items[stays_out])

    def among_changed_rows(self) -> "Edits":
        """The same edits, with each row numbered by its place in `changed_rows`."""
        place = self.changed_rows.searchsorted
        moves = Moves(place(self.moves.rows), self.moves.items, place(self.moves.targets))
        return Edits(Deletions(place(self.deletions.rows), self.deletions.items), place(self.left_out), moves)
