"""What `onehot` and `table` share: a transaction a row, whose items are some of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.files.edits import Edits
from fih_toolbox.files.layout import Body, Removal, Runs
from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.sets import Array, Sets, offsets_of


@dataclass(eq=False, kw_only=True)
class WideRuns(Runs):
    """Entries are taken from `matrix`, which has a row for each run and a column for each item column."""

    body: Body
    item_columns: list[int]
    matrix: Array  #: Of spellings, with 0 where a cell holds no item.
    keeps_empty: bool = True

    def places(self, entries: Array) -> tuple[Array, Array]:
        """The cell in the grid of each of these entries, and its column in the matrix."""
        runs = np.searchsorted(self.entries.offsets, entries, "right") - 1
        touched, rank = np.unique(runs, return_inverse=True)
        starts = offsets_of(self.entries.lengths[touched])
        columns = np.nonzero(self.matrix[touched])[1][starts[rank] + entries - self.entries.offsets[runs]]
        return self.source.grid.offsets[self.body.records[runs]] + np.array(self.item_columns)[
            columns
        ], columns

    def absent(self, column: int) -> str:
        """How a column of the matrix spells that there is no item."""
        return self.source.missing

    def edits(self, removal: Removal, columns: Sequence[str] | None) -> Edits:
        self.leaving(columns)
        cells, places = self.places(removal.entries)
        used, fills = np.unique(places, return_inverse=True)
        spellings = tuple(map(self.absent, used.tolist()))
        return Edits(cells, fills, spellings, dropped=self.body.records[removal.runs])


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


def common_fields(body: Body, keys: list[int], item_columns: list[int], matrix: Array) -> dict[str, Any]:
    present = matrix != 0
    return {
        "source": body.source,
        "entries": Sets(offsets_of(np.count_nonzero(present, axis=1)), matrix[present]),
        "records": body.records,
        "keys": [body.codes(key) for key in keys],
        "columns": body.names,
        "settled": {"key": tuple(map(body.option, keys))} if keys else {},
        "notes": body.notes,
        "body": body,
        "item_columns": item_columns,
        "matrix": matrix,
    }


def code_matrix(body: Body, columns: list[int]) -> Array:
    """The grid codes of some columns, with a row for each record."""
    grid, records, width = body.source.grid, body.records, len(body.names)
    if len(records) and grid.offsets[records[-1] + 1] - grid.offsets[records[0]] == len(records) * width:
        whole = grid.codes[grid.offsets[records[0]] :][: len(records) * width].reshape(-1, width)
        return whole if len(columns) == width else whole.take(columns, axis=1)
    return grid.codes[grid.offsets[records, None] + np.array(columns, np.int64)]
