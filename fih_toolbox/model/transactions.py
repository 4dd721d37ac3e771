"""Transaction data."""

import hashlib
import json
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import HidingError, InputError
from fih_toolbox.model.phrases import braced


@dataclass(frozen=True, eq=False)
class Transactions:
    """Rows of item ids. `names` is in code-point order, so ids do not depend on how a file was laid out."""

    rows: Sets
    names: tuple[str, ...]
    #: What to show for each item, where the file describes its item codes.
    descriptions: tuple[str, ...] | None = None

    @staticmethod
    def of(baskets: Iterable[Iterable[str]]) -> "Transactions":
        """Take names exactly as they are. `fih_toolbox.load` is the reader for users' data."""
        lists = [list(basket) for basket in baskets]
        names = tuple(sorted({name for basket in lists for name in basket}))
        ids = {name: k for k, name in enumerate(names)}
        return Transactions(Sets.of([ids[name] for name in basket] for basket in lists), names)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.descriptions or self.names

    @property
    def occurrences(self) -> int:
        return len(self.rows.items)

    @cached_property
    def filled(self) -> int:
        """How many rows have an item. A reader takes no other for a transaction."""
        return int(np.count_nonzero(self.rows.lengths))

    @cached_property
    def item_counts(self) -> Array:
        from fih_toolbox.model.arrays.set_ops import tally  # Late: holding data must not import numba.

        return tally(self.rows.items, len(self.names))

    @cached_property
    def digest(self) -> bytes:
        """A hash of the content, the same whatever file it came from."""
        sha = hashlib.sha256(json.dumps(self.names).encode())
        sha.update(self.rows.offsets.data)
        sha.update(self.rows.items.data)
        return sha.digest()

    def named(self, items: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.names[item] for item in items)

    def ids(self, names: Iterable[str]) -> tuple[int, ...]:
        """The reverse of `named`, ascending. The names must be exact."""
        ids = {bisect_left(self.names, name): name for name in names}
        for item, name in ids.items():
            if self.names[item : item + 1] != (name,):
                raise InputError(f"The data has no item {name!r}.")
        return tuple(sorted(ids))

    def describe(self, items: Iterable[int]) -> str:
        """An itemset as messages show it."""
        return braced(self.labels[item] for item in items)

    def positions(self, deletions: Deletions) -> Array:
        """Where each deleted item stands in `rows.items`."""
        rows = deletions.rows
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self):
            raise HidingError("A deletion names a row that the data does not have.")
        found = self.rows.find(rows, deletions.items)
        if (found < 0).any():
            raise HidingError("A deletion names an item that its row does not hold.")
        return found

    def gone_mask(self, edits: Edits) -> Array:
        """For each occurrence, whether the edits take it out of its row."""
        is_gone = np.zeros(self.occurrences, np.bool_)
        is_gone[self.positions(edits.deletions)] = is_gone[self.rows.positions(edits.left_out)] = True
        return is_gone

    def edited(self, edits: Edits) -> "Transactions":
        """The sanitized data. Rows and item ids keep their places, so a row that is left out is empty."""
        gone = np.concatenate([self.positions(edits.deletions), self.rows.positions(edits.left_out)])
        lengths = self.rows.lengths
        np.subtract.at(lengths, edits.deletions.rows, 1)
        lengths[edits.left_out] = 0
        rows = Sets(offsets_of(lengths), np.delete(self.rows.items, gone))
        return Transactions(self._with_arrivals(rows, edits), self.names, self.descriptions)

    def _with_arrivals(self, rows: Sets, edits: Edits) -> Sets:
        from fih_toolbox.model.arrays.set_ops import renumber

        moves = edits.moves
        if not len(moves):
            return rows
        targets = edits.destinations[edits.destinations >= 0]
        if len(targets) < len(moves) or targets.max() >= len(self) or np.isin(targets, edits.left_out).any():
            raise HidingError("A move names a row that the data does not have.")
        order = np.argsort(targets, kind="stable")
        items = np.insert(rows.items, rows.offsets[targets[order]], moves.items[order])
        offsets = offsets_of(rows.lengths + np.bincount(targets, minlength=len(rows)))
        rows = renumber(offsets, items, np.arange(len(self.names)))
        if len(rows.items) < len(items) or (self.rows.find(targets, moves.items) >= 0).any():
            raise HidingError("A move takes an item to a row that holds it already.")
        return rows
