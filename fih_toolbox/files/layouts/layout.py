"""What every layout gives, and the rows and columns that most of them work on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fih_toolbox.files.detect.look import find_columns
from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import BLOCK_CELLS, Growing, spans
from fih_toolbox.files.options import NO_KEY
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, no_indices
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.phrases import counted


@dataclass(eq=False, kw_only=True)
class Runs:
    """The transactions as the source spells them: a run of entries each, unsorted and with repeats.

    An entry is an index into `spellings`, whose first is blank and stands for nothing.
    """

    source: Source
    entries: Sets
    spellings: pa.Array
    #: Each run's first record, or None if the runs are the grid's records.
    records: Array | None = None
    #: Each run's key, as a grid code for each key column.
    keys: list[Array] = field(default_factory=list)
    #: The records under the header that are comments or declarations.
    remarks: Array = field(default_factory=no_indices)
    #: The records that must leave with the data, such as a row of units or an `@ITEM` line.
    declarations: Array = field(default_factory=no_indices)
    #: Outside the `long` layout, the columns that hold no items: ids, row names, counts, totals, dates.
    other_columns: tuple[int, ...] = ()
    #: The spellings that the user excluded by name. They are known once the items have their names.
    excluded: Array = field(default_factory=no_indices)
    #: Whether a run with no item is still a transaction.
    keeps_empty: bool = False
    columns: tuple[str, ...] = ()
    settled: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def aliases(self) -> tuple[Array, list[str]]:
        """Other names for the spellings, the most used first."""
        return no_indices(), []

    def amounts(self, entries: Array) -> Array | None:
        """The quantities of some entries, if the source has quantities."""
        return None

    def only_says_present(self) -> bool:
        """Whether an item that is deleted leaves no blank that would stand out."""
        return True

    @property
    def has_fixed_cells(self) -> bool:
        """Whether a run has only so many cells, so that an item that was listed twice moves once."""
        return False

    def written(self, entries: Array) -> list[str]:
        """The texts of some entries, as the source has them."""
        return arrow.take(self.spellings, self.entries.items[entries]).to_pylist()

    def cells_in(self, records: Array, column: int) -> Array:
        """Each record's cell in a column, or -1 if the record is too short."""
        offsets = self.source.grid.offsets
        cells = offsets[records] + column
        return np.where(cells < offsets[records + 1], cells, -1)

    def codes_in(self, records: Array, column: int) -> Array:
        codes = np.empty(len(records), self.source.grid.codes.dtype)
        for start in range(0, len(records), BLOCK_CELLS):
            cells = self.cells_in(records[start : start + BLOCK_CELLS], column)
            codes[start : start + BLOCK_CELLS] = np.where(
                cells < 0, BLANK, self.source.grid.codes.take(cells)
            )
        return codes

    def counted_records(self) -> Array:
        """The records of the runs, in their order. No other record is data."""
        assert self.records is not None
        return self.records

    def leaving(self, columns: Sequence[str] | None) -> tuple[int, ...]:
        """The columns that an export sends, given those that the user asks for."""
        if columns is not None and list(columns) != ["all"]:
            raise InputError("This file's rows have no columns to choose from: every item is sent.")
        return tuple(range(len(self.columns)))

    def heading(self, column: int) -> str:
        if column != NUMBERS:
            return self.columns[column]
        taken, heading = {name.casefold() for name in self.columns}, "transaction"
        while heading in taken:
            heading += "_id"
        return heading

    def roles_among(self, leaving: tuple[int, ...] | None) -> dict[str, Any]:
        """The options that find the columns with a part to play, in an export of these columns."""
        if leaving is None:
            return {"key": self.settled.get("key", NO_KEY)}
        return {
            "key": tuple(self.option_among(leaving, k) for k in self.other_columns if k in leaving) or NO_KEY
        }

    def option_among(self, leaving: tuple[int, ...], column: int) -> str:
        """How an option names a column in an export: by its number, unless that is another's heading."""
        number = str(leaving.index(column) + 1)
        return self.heading(column) if number in self.columns else number

    def edits(self, removal: "Removal") -> GridEdits:
        """The cells that change and the records that go. The export's plan adds all else."""
        raise NotImplementedError


class Arrivals(NamedTuple):
    """The entries that move, in the order in which they will stand."""

    entries: Array
    runs: Array  #: Where each goes.
    places: Array  #: How many of that run's own entries come before it.


@dataclass(frozen=True, eq=False)
class Removal:
    """What must not be in an export, or not where it was."""

    entries: Array  #: Deleted, excluded or in one of `runs`; ascending.
    runs: Array  #: Left out whole, by the edits or for their size; ascending.
    item_of: Array  #: Each spelling's item, or -1.
    arrivals: Arrivals  #: Those of `entries` that go to another run.

    def edited_runs(self, entries: Sets) -> Array:
        """Those that lose or gain an entry, ascending."""
        losers = entries.owners_at(self.entries)
        return ascending(np.append(losers, self.arrivals.runs))

    def arrivals_in(self, run: int) -> slice:
        return slice(*self.arrivals.runs.searchsorted([run, run + 1]))


@dataclass(eq=False)
class Body:
    """The rows under a header, each with a cell for every column."""

    source: Source
    shape: Shape
    notes: list[str] = field(default_factory=list)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns, but for a file's unnamed and empty ones at the end."""
        sample = self.shape.sample
        return sample.titles if self.source.columns else sample.titles[: max(sample.used, default=-1) + 1]

    @cached_property
    def records(self) -> Array:
        """The rows of data: not blank ones, units, comments, totals, or the header of a joined file."""
        source, grid, repeats = self.source, self.source.grid, Growing()
        found, size = np.empty(len(grid), grid.offsets.dtype), 0
        source.check_quotes(len(self.names))
        shape = self.shape
        skipped = np.concatenate([shape.comments, shape.totals, shape.declarations])
        for start, stop in spans(grid.offsets):
            filled = grid.filled(start, stop)
            records = np.flatnonzero(filled).astype(grid.offsets.dtype) + start
            records = records[records >= shape.header]
            if len(skipped):
                records = records[~np.isin(records, skipped)]
            if source.partial and stop == len(grid) and len(records) > 1:
                records = records[:-1]
            self._check_widths(records, filled[records - start])
            repeats.extend(headers := self._headers_among(records))
            if len(headers):
                records = np.delete(records, np.searchsorted(records, headers))
            found[size : size + len(records)] = records
            size += len(records)
        if count := len(repeats.array):
            self.notes.append(
                f"Skipped {counted(count, 'repeat')} of the header, from {source.place(repeats.array[0])}."
            )
        return found[:size]

    def _check_widths(self, records: Array, filled: Array) -> None:
        grid, width = self.source.grid, len(self.names)
        lengths = grid.offsets.take(records + 1) - grid.offsets.take(records)
        ragged = lengths < width
        if (long := lengths > width).any():
            inside = grid.codes[grid.offsets[records[long], None] + np.arange(width)]
            ragged[long] = filled[long] > np.count_nonzero(inside, axis=1)
        if ragged.any():
            at = ragged.argmax()
            raise self.source.fault(
                records[at],
                f"the row has {counted(lengths[at], 'cell')}, but the table has {counted(width, 'column')}. "
                "Mend the row.",
                Remedy("If each row is a basket", {"layout": "baskets", "item_separator": ""}),
            )

    def _headers_among(self, records: Array) -> Array:
        grid, header = self.source.grid, self.shape.header
        if not header:
            return records[:0]
        for column, code in enumerate(grid.records[header - 1][: len(self.names)]):
            if not len(records := records[grid.column(records, column) == code]):
                break
        return records

    @property
    def declarations(self) -> Array:
        return np.array(self.shape.declarations, np.int64)

    def codes(self, column: int) -> Array:
        return self.source.grid.column(self.records, column)

    def find(self, given: str) -> int:
        return self.find_all([given])[0]

    def find_all(self, given: Sequence[str]) -> list[int]:
        return find_columns(self.names, given, self.source.name)

    def option(self, column: int) -> str:
        return self.shape.sample.option(column)


def skipped_notes(source: Source, shape: Shape) -> list[str]:
    """What to tell of the lines that are no data."""
    notes = []
    if shape.is_orange:
        notes.append("The two rows under the header are read as Orange's types and flags.")
    elif shape.declarations:
        notes.append(f"Skipped {source.place(shape.declarations[0])}, which gives units.")
    comments = shape.comments[shape.comments >= shape.header]
    if len(comments) and not source.is_spmf:
        notes.append(f"Skipped {counted(len(comments), 'comment line')}, from {source.place(comments[0])}.")
    if len(shape.totals):
        notes.append(
            f"Skipped {counted(len(shape.totals), 'row')} of totals, from {source.place(shape.totals[0])}."
        )
    return notes
