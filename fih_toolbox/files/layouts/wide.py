"""What `onehot` and `table` share: a transaction a row, whose items are some of its cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.files.io.blocks import BLOCK_CELLS, OnFraction, R, streamed
from fih_toolbox.files.layouts.layout import Body, Removal, Runs
from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.files.sources.grid_edits import GridEdits
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.sets import Array, offsets_of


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
        runs = np.searchsorted(offsets, entries.astype(offsets.dtype), "right") - 1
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

    def edits(self, removal: Removal, columns: Sequence[str] | None) -> GridEdits:
        self.leaving(columns)
        cells, places = self.places(removal.entries)
        used, fills = np.unique(places, return_inverse=True)
        spellings = tuple(map(self.absent, used.tolist()))
        return GridEdits(cells, fills, spellings, dropped=self.body.records[removal.runs])


def split_columns(body: Body, options: ReadOptions, ids: list[int]) -> tuple[list[int], list[int]]:
    """The key columns, which are `ids` unless the options name them, and the item columns."""
    if options.key == NO_KEY:
        keys = []
    else:
        keys = body.find_all(options.key) or (ids if any(body.shape.sample.names) else [])
    if keys:
        body.notes.append(
            f"These columns identify the rows and hold no items: {listed(body.names[k] for k in keys)}."
        )
    return keys, [k for k in range(len(body.names)) if k not in keys]


def common_fields(body: Body, keys: list[int], item_columns: list[int]) -> dict[str, Any]:
    return {
        "source": body.source,
        "records": body.records,
        "keys": [body.codes(key) for key in keys],
        "columns": body.names,
        "settled": {"key": tuple(map(body.option, keys))} if keys else {},
        "notes": body.notes,
        "body": body,
        "item_columns": item_columns,
    }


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
