"""What an export changes in a grid, and where every cell then stands."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.grid import Grid
from fih_toolbox.model.sets import Array, Sets, offsets_of

#: In `Edits.columns`, the new column of transaction numbers.
NUMBERS = -1


def no_indices() -> Array:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Edits:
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


@dataclass(frozen=True, eq=False)
class Arranged:
    """A stretch of the edited grid. Records and cells are counted from the start of the stretch."""

    records: Array  #: The records that stay.
    offsets: Array  #: Their new cells, as in a grid.
    picks: Array  #: The old cell that each new cell copies or, where it is written anew, replaces.
    written: Array  #: The new cells that are written anew...
    texts: pa.Array  #: ...and their texts.


def arrange(grid: Grid, edits: Edits, start: int = 0, stop: int | None = None) -> Arranged:
    stop = len(grid) if stop is None else stop
    first, last = grid.offsets[start], grid.offsets[stop]
    part = _within(edits.vacated, first, last)
    vacated = edits.vacated[part] - first
    cells = Sets(grid.offsets[start : stop + 1] - first, np.arange(last - first))
    fills = np.full(last - first, -1, np.int32)
    if edits.fills is not None:
        fills[vacated] = edits.fills[part]
    elif edits.padded:
        fills[vacated] = 0
        cells = Sets(cells.offsets, np.argsort(cells.owners * 2 + (fills == 0), kind="stable"))
    else:
        stays = np.ones(last - first, bool)
        stays[vacated] = False
        cells = Sets(cells.offsets - np.searchsorted(vacated, cells.offsets), cells.items[stays])

    records = np.delete(np.arange(stop - start), edits.dropped[_within(edits.dropped, start, stop)] - start)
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


def edited(grid: Grid, edits: Edits) -> Grid:
    """The grid after the edits, to be written afresh. Its texts may repeat."""
    new = arrange(grid, edits)
    codes = grid.codes[new.picks]
    codes[new.written] = len(grid.texts) + np.arange(len(new.written))
    return Grid(new.offsets, codes, pa.concat_arrays([grid.texts, new.texts]))


def _within(ascending: Array, start: int, stop: int) -> slice:
    return slice(*np.searchsorted(ascending, [start, stop]))
