"""What an export changes in a grid, and where every cell then stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.model.sets import Array, Sets, offsets_of

#: In `GridEdits.columns`, the new column of transaction numbers.
NUMBERS = -1


def no_indices() -> Array:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class GridEdits:
    """Cells and records are given by their indices in the grid, ascending."""

    vacated: Array = field(default_factory=no_indices)
    #: Vacated cell `k` now reads `spellings[fills[k]]`. With no fills, the rest of its record closes up.
    fills: Array | None = None
    spellings: tuple[str, ...] = ("",)
    #: Whether a record that closes up keeps its width, with blanks at its end.
    padded: bool = False
    dropped: Array = field(default_factory=no_indices)
    #: The columns that stay, or None for all.
    columns: tuple[int, ...] | None = None
    #: For the NUMBERS column: each record's number, and the heading, which stands where the number is 0.
    numbers: Array | None = None
    numbers_heading: str = ""

    def touch(self, grid: Grid, start: int, stop: int) -> bool:
        cells = _within(self.vacated, grid.offsets[start], grid.offsets[stop])
        records = _within(self.dropped, start, stop)
        return self.columns is not None or cells.start < cells.stop or records.start < records.stop

    def kept(self, start: int, stop: int) -> Array:
        """A mask of the records that stay, among these."""
        stays = np.ones(stop - start, bool)
        stays[self.dropped[_within(self.dropped, start, stop)] - start] = False
        return stays

    def fills_by_column(self, width: int, start: int, stop: int) -> Iterator[tuple[int, Array, str]]:
        """For records of one width: each column with filled cells, a mask of its records, and their text."""
        if self.fills is None:
            return
        part = _within(self.vacated, start * width, stop * width)
        records, columns = np.divmod(self.vacated[part] - start * width, width)
        for column, first in zip(*np.unique(columns, return_index=True), strict=True):
            changed = np.zeros(stop - start, bool)
            changed[records[columns == column]] = True
            yield int(column), changed, self.spellings[self.fills[part][first]]  # One spelling a column.

    @property
    def moves_cells(self) -> bool:
        return self.fills is None and bool(len(self.vacated))


@dataclass(frozen=True, eq=False)
class Arranged:
    """A stretch of the edited grid. Records and cells are counted from the start of the stretch."""

    records: Array  #: The records that stay.
    offsets: Array  #: Their new cells, as in a grid.
    picks: Array  #: The old cell that each new cell copies or, where it is written anew, replaces.
    written: Array  #: The new cells that are written anew...
    texts: pa.Array  #: ...and their texts.


def arrange(grid: Grid, edits: GridEdits, start: int, stop: int) -> Arranged:
    first, last = int(grid.offsets[start]), int(grid.offsets[stop])
    part = _within(edits.vacated, first, last)
    vacated = edits.vacated[part] - first
    cells = Sets(grid.offsets[start : stop + 1].astype(np.int64) - first, np.arange(last - first))
    fills = np.full(last - first, -1, np.int32)
    if edits.fills is not None:
        fills[vacated] = edits.fills[part]
    elif edits.padded:
        fills[vacated] = 0
        cells = Sets(cells.offsets, np.argsort(cells.owners * 2 + (fills == 0), kind="stable"))
    elif len(vacated):
        stays = np.ones(last - first, bool)
        stays[vacated] = False
        cells = Sets(cells.offsets - np.searchsorted(vacated, cells.offsets), cells.items[stays])

    records = np.flatnonzero(edits.kept(start, stop))
    if edits.columns is not None:
        picks = (cells.offsets[records, None] + np.maximum(edits.columns, 0)).ravel()
        cells = Sets(offsets_of(np.full(len(records), len(edits.columns))), picks)
    elif len(records) < stop - start:
        cells = cells.take(records)

    if edits.numbers is not None and edits.columns is not None:
        texts = pc.cast(arrow.from_numpy(edits.numbers[start + records]), arrow.TEXT)
        texts = pc.if_else(pc.equal(texts, arrow.scalar("0")), arrow.scalar(edits.numbers_heading), texts)
        written = cells.offsets[:-1] + edits.columns.index(NUMBERS)
    else:
        fills = fills[cells.items]
        written = np.flatnonzero(fills >= 0)
        texts = arrow.take(arrow.strings(edits.spellings), fills[written])
    return Arranged(records, cells.offsets, cells.items, written, texts)


def edited_rows(grid: Grid, edits: GridEdits, start: int, stop: int) -> pa.Array:
    """A stretch of the edited grid, as a list of texts for each record."""
    new = arrange(grid, edits, start, stop)
    cells = arrow.take(grid.texts, grid.codes[grid.offsets[start] :].take(new.picks))
    if len(new.written):
        is_written = np.zeros(len(cells), bool)
        is_written[new.written] = True
        cells = pc.replace_with_mask(cells, arrow.from_mask(is_written), new.texts)
    return pa.LargeListArray.from_arrays(arrow.from_numpy(new.offsets), cells)


def _within(ascending: Array, start: int, stop: int) -> slice:
    return slice(*np.searchsorted(ascending, np.array([start, stop], ascending.dtype)))
