"""A table in the worker: a few arrays, of which only the rows that are asked for are made into cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fih_toolbox.gui.state.values import Basket, Column, TableRow
from fih_toolbox.gui.state.wording import quoted_name
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array, Sets, ordered
from fih_toolbox.model.settings import Items
from fih_toolbox.model.transactions import Transactions


class Listed(NamedTuple):
    """A column whose cells list items."""

    sets: Sets
    are_baskets: bool = False
    deleted: Sets | None = None  #: The items to mark in each basket.


#: From some records to their cells: an array for a column of numbers, and otherwise a list of texts.
CellMaker = Callable[[Array], Any]


@dataclass(frozen=True)
class Records:
    data: Transactions
    columns: dict[Column, Listed | CellMaker]
    order: Array  #: The records that are shown, from the top. It is int32.
    #: What some records stand for, where that is not the first column's itemset.
    entries: Callable[[Array], list[Items]] | None = None

    @property
    def itemsets(self) -> Sets | None:
        """What each record stands for, if the first column shows an itemset."""
        first = next(iter(self.columns.values()))
        return first.sets if isinstance(first, Listed) else None

    def rows(self, start: int, end: int) -> list[TableRow]:
        records = self.order[start:end]
        cells = [self._cells(one, records) for one in self.columns.values()]
        return list(map(TableRow, zip(*cells, strict=True), self.standing_for(records)))

    def standing_for(self, records: Array) -> list[Items]:
        if self.entries:
            return self.entries(records)
        sets = self.itemsets
        return [()] * len(records) if sets is None else list(map(self.data.named, sets.take(records)))

    def row_of(self, ids: Array) -> int | None:
        sets = self.itemsets
        row = -1 if sets is None else _row_of(sets.offsets, sets.items, self.order, ids)
        return None if row < 0 else row

    def sorted_by(self, column: int, descending: bool) -> "Records":
        """Ties keep their order. A column that only another result's table had changes nothing."""
        if column >= len(self.columns):
            return self
        cells = list(self.columns.values())[column]
        if isinstance(cells, Listed):
            order = _alphabetical(self.order, cells.sets, self.data.labels)
            return replace(self, order=order[::-1].copy() if descending else order)
        keys = cells(self.order)
        return replace(self, order=ordered(self.order, -keys if descending else keys))

    def _cells(self, cells: Listed | CellMaker, records: Array) -> Sequence[Any]:
        if not isinstance(cells, Listed):
            made = cells(records)
            return made.tolist() if isinstance(made, np.ndarray) else made
        sets, label = cells.sets.take(records), self.data.labels.__getitem__
        if not cells.are_baskets:
            return [Basket(tuple(quoted_name(label(item)) for item in ids)) for ids in sets]
        deleted = [()] * len(sets) if cells.deleted is None else cells.deleted.take(records)
        return [
            Basket(tuple(map(label, ids)), tuple(map(ids.index, gone)))
            for ids, gone in zip(sets, deleted, strict=True)
        ]


def lengths_of(sets: Sets) -> CellMaker:
    return lambda records: sets.offsets[1:][records] - sets.offsets[records]


def _alphabetical(records: Array, sets: Sets, labels: Sequence[str]) -> Array:
    """A radix sort, from the last labels to the first, with as many labels in a key as it has room for."""
    ranks = np.empty(len(labels), np.int64)
    ranks[sorted(range(len(labels)), key=lambda item: labels[item].casefold())] = range(1, len(labels) + 1)
    bits = len(labels).bit_length()
    at_once, keys = (63 - len(records).bit_length()) // bits, np.empty(len(sets), np.int64)
    for first in reversed(range(0, int(sets.lengths.max(initial=0)), at_once)):
        _pack(sets.offsets, sets.items, ranks, first, at_once, bits, keys)
        records = ordered(records, keys[records])
    return records


@kernel
def _pack(offsets: Array, items: Array, ranks: Array, first: int, count: int, bits: int, out: Array) -> None:
    for k in range(len(out)):
        key = 0
        for at in range(offsets[k] + first, offsets[k] + first + count):
            key = key << bits | (ranks[items[at]] if at < offsets[k + 1] else 0)
        out[k] = key


@kernel
def _row_of(offsets: Array, items: Array, order: Array, ids: Array) -> int:
    for row in range(len(order)):
        start, same = offsets[order[row]], 0
        if offsets[order[row] + 1] - start == len(ids):
            while same < len(ids) and items[start + same] == ids[same]:
                same += 1
            if same == len(ids):
                return row
    return -1
