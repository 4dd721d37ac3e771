"""What `onehot` and `table` share: a transaction a row, whose items are some of its cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import BLOCK_CELLS, OnFraction, R, streamed
from fih_toolbox.files.layouts.layout import Arrivals, Body, Removal, Runs
from fih_toolbox.files.sources.grid_edits import GridEdits, Rewrite
from fih_toolbox.model.arrays.sets import Array, ascending, offsets_of
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed

_NEARLY_ALL = 0.8
_FEW_TEXTS = 30


@dataclass(eq=False, kw_only=True)
class WideRuns(Runs):
    """A run's entries are those cells of its record's item columns that hold an item, in order."""

    body: Body
    item_columns: list[int]
    holds_item: Array  #: For each grid code.
    keeps_empty: bool = True

    def places(self, entries: Array) -> tuple[Array, Array]:
        """The cell in the grid of each of these ascending entries, and its place among the item columns."""
        offsets, records = self.entries.offsets, self.body.records
        runs = self.entries.owners_at(entries)
        places, step = np.empty(len(entries), np.int64), _block_rows(self.item_columns)
        for start in range(0, len(entries), step):
            some = slice(start, start + step)
            touched, rank = np.unique(runs[some], return_inverse=True)
            held = np.nonzero(self.holds_item[code_matrix(self.body, records[touched], self.item_columns)])[1]
            starts = offsets_of(offsets[touched + 1] - offsets[touched])
            places[some] = held[starts[rank] + entries[some] - offsets[runs[some]]]
        return self.source.grid.offsets[records[runs]] + np.array(self.item_columns)[places], places

    def absent(self, column: int) -> str:
        """How an item column spells that there is no item."""
        return self.source.missing

    def leaving(self, columns: Sequence[str] | None) -> tuple[int, ...]:
        if columns is None or list(columns) == ["all"]:
            return tuple(range(len(self.columns)))
        chosen = tuple(sorted(self.body.find_all(columns)))
        if not set(chosen) & set(self.item_columns):
            raise InputError(
                "None of the chosen columns holds items. Choose at least one that does.", option="columns"
            )
        if not any(self.body.shape.sample.names) and chosen != tuple(range(len(chosen))):
            raise InputError(
                "Without a header, leaving a column behind would rename the later ones.", option="columns"
            )
        return chosen

    def edits(self, removal: Removal) -> GridEdits:
        runs = self.entries.owners_at(removal.entries)
        is_deleted = ~np.isin(runs, removal.runs)
        records, (_, places) = self.body.records[runs[is_deleted]], self.places(removal.entries[is_deleted])
        arriving = list(self._arriving(removal.arrivals))
        rewrites = []
        for place in ascending(places).tolist():
            column, emptied = self.item_columns[place], records[places == place]
            for one in arriving:
                if one.column == column:
                    emptied = emptied[~np.isin(emptied, one.records)]
            if len(emptied):
                rewrites.append(Rewrite.filling(column, emptied, self.absent(place)))
        return GridEdits(rewrites=(*rewrites, *arriving), dropped=self.body.records[removal.runs])

    def _arriving(self, arrivals: Arrivals) -> Iterator[Rewrite]:
        """A moved cell keeps its column and its text. Alone in a rewrite, a text is quoted as usual."""
        grid, order = self.source.grid, np.argsort(arrivals.entries)
        cells, places = np.empty((2, len(order)), np.int64)
        cells[order], places[order] = self.places(arrivals.entries[order])
        records, codes = self.body.records[arrivals.runs], grid.codes[cells]
        for place in ascending(places).tolist():
            here = np.flatnonzero(places == place)
            texts = ascending(codes[here])
            for some in [here] if len(texts) > _FEW_TEXTS else [here[codes[here] == code] for code in texts]:
                yield Rewrite(self.item_columns[place], records[some], arrow.take(grid.texts, codes[some]))

    def only_says_present(self) -> bool:
        """Whether nearly every column has one value at most, and is otherwise missing."""
        records = self.body.records
        codes = code_matrix(
            self.body, records[:: 1 + len(records) // _block_rows(self.item_columns)], self.item_columns
        )
        held = self.holds_item.take(codes)
        usual = np.where(held, codes, 0).max(axis=0, initial=0)
        is_flag = ((codes == usual) | ~held).all(axis=0) & ~held.all(axis=0)
        return bool(is_flag.mean() >= _NEARLY_ALL)


def split_columns(body: Body) -> tuple[list[int], list[int]]:
    """The key columns and the item columns."""
    keys = [key for key in body.shape.keys if key < len(body.names)]
    if keys:
        body.notes.append(f"These columns hold no items: {listed(body.names[k] for k in keys)}.")
    return keys, [k for k in range(len(body.names)) if k not in keys]


def common_fields(body: Body, keys: list[int], item_columns: list[int]) -> dict[str, Any]:
    return {
        "source": body.source,
        "records": body.records,
        "keys": [body.codes(key) for key in keys if not _is_tally(body, key)],
        "columns": body.names,
        "notes": body.notes,
        "other_columns": tuple(keys),
        "declarations": body.declarations,
        "body": body,
        "item_columns": item_columns,
    }


def _is_tally(body: Body, column: int) -> bool:
    """Whether a column holds a row's count or total, which an edit changes, and so cannot identify it."""
    sample = body.shape.sample
    is_repeating_number = not sample.is_unique(column) and all(map(str.isdigit, sample.columns[column]))
    is_named = has_role(sample.names[column], "key", "row", "person", "day")
    return has_role(sample.names[column], "count", "amount") or (is_repeating_number and not is_named)


def in_blocks(
    body: Body, columns: list[int], function: Callable[[Array], R], report: OnFraction
) -> Iterator[R]:
    """Apply a function to the code matrix of each block of rows."""
    records, step = body.records, _block_rows(columns)
    blocks = [records[start : start + step] for start in range(0, len(records), step)]
    return streamed(lambda block: function(code_matrix(body, block, columns)), blocks, report)


def code_matrix(body: Body, records: Array, columns: list[int]) -> Array:
    """The grid codes of some columns, with a row for each of some ascending records."""
    grid, width = body.source.grid, len(body.names)
    if len(records) and grid.offsets[records[-1] + 1] - grid.offsets[records[0]] == len(records) * width:
        whole = grid.codes[grid.offsets[records[0]] :][: len(records) * width].reshape(-1, width)
        return whole if len(columns) == width else whole.take(columns, axis=1)
    return grid.codes[grid.offsets[records, None] + np.array(columns, np.int64)]


def _block_rows(columns: list[int]) -> int:
    return 1 + BLOCK_CELLS // max(1, len(columns))
