"""What an export changes in a grid, and where every cell then stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, spans, streamed, unreported
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, offsets_of, ranks_within

#: In `GridEdits.columns`, the new column of transaction numbers. It is always the first.
NUMBERS = -1


def no_indices() -> Array:
    return np.empty(0, np.int64)


class Rewrite(NamedTuple):
    """New texts in one column. Each writer quotes, pads and types them like the column's other cells."""

    column: int
    records: Array  #: Ascending.
    texts: pa.Array  #: One for each record.
    #: Whether they are all that the column has now, so that a typed one becomes a column of text.
    is_whole: bool = False

    @staticmethod
    def filling(column: int, records: Array, text: str) -> "Rewrite":
        return Rewrite(column, records, pa.repeat(arrow.scalar(text), len(records)))

    @staticmethod
    def by_column(columns: Array, records: Array, texts: Array) -> Iterator["Rewrite"]:
        """From single cells, whose records ascend."""
        for column in ascending(columns).tolist():
            yield Rewrite(column, records[columns == column], arrow.strings(texts[columns == column]))

    def take(self, mask: Array) -> "Rewrite":
        return Rewrite(self.column, self.records[mask], self.texts.filter(arrow.from_mask(mask)))

    def between(self, start: int, stop: int) -> "Rewrite":
        """The part for these records, which it counts from `start`."""
        part = _within(self.records, start, stop)
        return self._replace(records=self.records[part] - start, texts=self.texts[part])


@dataclass(frozen=True, eq=False)
class GridEdits:
    """Cells and records are given by their indices in the grid, ascending. Edits apply in this order."""

    #: Cell `shifted[k]` takes what stood in `origins[k]`, a cell of the same record.
    shifted: Array = field(default_factory=no_indices)
    origins: Array = field(default_factory=no_indices)
    #: A copy of each of these cells goes at the end of its record. Only their records ascend.
    appended: Array = field(default_factory=no_indices)
    #: The cells that go. The rest of their record closes up.
    vacated: Array = field(default_factory=no_indices)
    rewrites: tuple[Rewrite, ...] = ()
    dropped: Array = field(default_factory=no_indices)
    #: The columns that stay, or None for all.
    columns: tuple[int, ...] | None = None
    #: In place of `columns` where records differ in length: the columns that go.
    omitted: tuple[int, ...] = ()
    #: For the NUMBERS column: each record's number, and the heading, which stands where the number is 0.
    numbers: Array | None = None
    numbers_heading: str = ""
    #: If some records move: all of them in their new order, and for each a record of its transaction.
    order: Array | None = None
    hosts: Array | None = None
    #: Whether any cell can hold any item, so that a new text may take its type from another column.
    are_baskets: bool = False
    #: How many records stand above the data. New cells do not take their look from these.
    header: int = 0
    #: What a text file has before its records: ARFF's declarations.
    head: bytes = b""

    def touch(self, grid: Grid, start: int, stop: int) -> bool:
        first, last = grid.offsets[start], grid.offsets[stop]
        parts = [_within(cells, first, last) for cells in (self.shifted, self.appended, self.vacated)]
        parts += [_within(one.records, start, stop) for one in self.rewrites]
        parts.append(_within(self.dropped, start, stop))
        return bool(self.columns is not None or self.omitted or any(part.start < part.stop for part in parts))

    def kept(self, start: int, stop: int) -> Array:
        """A mask of the records that stay, among these."""
        stays = np.ones(stop - start, bool)
        stays[self.dropped[_within(self.dropped, start, stop)] - start] = False
        return stays

    def kept_order(self) -> Array | None:
        """If some records move, the new order of those that stay, which it counts from 0."""
        if self.order is None:
            return None
        stays = self.kept(0, len(self.order))
        return (np.cumsum(stays) - 1)[self.order[stays[self.order]]]

    def kept_columns(self, width: int) -> list[int]:
        if self.columns is not None:
            return list(self.columns)
        return [column for column in range(width) if column not in self.omitted]


@dataclass(frozen=True, eq=False)
class Arranged:
    """A stretch of the edited grid. Records and cells are counted from the start of the stretch."""

    records: Array  #: The records that stay.
    offsets: Array  #: Their new cells, as in a grid.
    picks: Array  #: The old cell that each new cell copies or, where it is written anew, replaces.
    written: Array  #: The new cells that are written anew...
    texts: pa.Array  #: ...their texts...
    rewrites: Array  #: ...and the index of the rewrite that gave each, or NUMBERS.


def arrange(grid: Grid, edits: GridEdits, start: int, stop: int) -> Arranged:
    first, last = int(grid.offsets[start]), int(grid.offsets[stop])
    cells = Sets(grid.offsets[start : stop + 1].astype(np.int64) - first, np.arange(last - first))
    part = _within(edits.shifted, first, last)
    cells.items[edits.shifted[part] - first] = edits.origins[part] - first
    if len(vacated := edits.vacated[_within(edits.vacated, first, last)] - first):
        cells = Sets(cells.offsets - np.searchsorted(vacated, cells.offsets), np.delete(cells.items, vacated))
    if len(appended := edits.appended[_within(edits.appended, first, last)]):
        owners = grid.record_of(appended) - start
        items = np.insert(cells.items, cells.offsets[owners + 1], appended - first)
        cells = Sets(cells.offsets + owners.searchsorted(np.arange(stop - start + 1)), items)

    # A new text rides in the place of its cell's pick, as the complement of its index.
    parts = [one.between(start, stop) for one in edits.rewrites]
    places = np.concatenate([no_indices(), *(cells.offsets[one.records] + one.column for one in parts)])
    texts = pa.concat_arrays([arrow.strings([]), *(one.texts for one in parts)])
    rewrites = np.repeat(np.arange(len(parts)), [len(one.records) for one in parts])
    replaced = cells.items[places]
    cells.items[places] = ~np.arange(len(places))

    records = np.flatnonzero(edits.kept(start, stop))
    if edits.columns is not None:
        picks = cells.items[(cells.offsets[records, None] + np.maximum(edits.columns, 0)).ravel()]
        cells = Sets(offsets_of(np.full(len(records), len(edits.columns))), picks)
    elif len(records) < stop - start:
        cells = cells.take(records)
    if edits.omitted:
        cells = cells.keep(~np.isin(ranks_within(cells.lengths), edits.omitted))

    if edits.numbers is not None:
        numbers = pc.cast(arrow.from_numpy(edits.numbers[start + records]), arrow.TEXT)
        numbers = pc.if_else(
            pc.equal(numbers, arrow.scalar("0")), arrow.scalar(edits.numbers_heading), numbers
        )
        cells.items[cells.offsets[:-1]] = ~np.arange(len(texts), len(texts) + len(records))
        texts = pa.concat_arrays([texts, numbers])
        rewrites = np.append(rewrites, np.full(len(records), NUMBERS))
        replaced = np.append(replaced, grid.offsets[start + records] - first)
    written = np.flatnonzero(cells.items < 0)
    which = ~cells.items[written]
    cells.items[written] = replaced[which]
    return Arranged(records, cells.offsets, cells.items, written, arrow.take(texts, which), rewrites[which])


def edited_rows(grid: Grid, edits: GridEdits, start: int, stop: int) -> pa.Array:
    """A stretch of the edited grid, as a list of texts for each record."""
    new = arrange(grid, edits, start, stop)
    cells = arrow.take(grid.texts, grid.codes[grid.offsets[start] :].take(new.picks))
    if len(new.written):
        is_written = np.zeros(len(cells), bool)
        is_written[new.written] = True
        cells = pc.replace_with_mask(cells, arrow.from_mask(is_written), new.texts)
    return pa.LargeListArray.from_arrays(arrow.from_numpy(new.offsets), cells)


def edited_blocks(grid: Grid, edits: GridEdits, report: OnFraction = unreported) -> Iterator[pa.Array]:
    """All of the edited grid, a stretch at a time."""
    blocks = streamed(lambda span: edited_rows(grid, edits, *span), spans(grid.offsets), report)
    if (order := edits.kept_order()) is None:
        return blocks
    rows = pa.concat_arrays(list(blocks))
    return (arrow.take(rows, some) for some in np.array_split(order, len(spans(grid.offsets))))


def find_models(grid: Grid, header: int, texts: pa.Array, column: int | None) -> Array:
    """For each distinct text, a cell of data that already reads so, in this column or any; or -1."""
    known = pc.index_in(grid.texts, texts)  # This way round, the few are hashed and not the many.
    text_of, models = arrow.to_numpy(pc.coalesce(known, _NOWHERE)), np.full(len(texts), -1)
    for start, stop in spans(grid.offsets):
        if np.count_nonzero(models >= 0) == len(known) - known.null_count:
            break
        records = np.flatnonzero(grid.filled(start, stop)) + start
        records = records[records >= header]
        if column is None:
            cells = grid.records.positions(records)
        else:
            cells = grid.offsets[records] + column
            cells = cells[cells < grid.offsets[records + 1]]
        cells = cells[text_of[grid.codes[cells]] >= 0]
        cells = cells[models[text_of[grid.codes[cells]]] < 0]
        models[text_of[grid.codes[cells]]] = cells
    return models


_NOWHERE = arrow.from_numpy(np.array([-1], np.int32))[0]


def _within(values: Array, start: int, stop: int) -> slice:
    return slice(*np.searchsorted(values, np.array([start, stop], values.dtype)))
