"""What every kind of source gives to the layouts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, reported, spans, unreported
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, arrange, edited_rows
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.sets import Array


@dataclass(eq=False, kw_only=True)
class Source:
    name: str  #: For messages.
    grid: Grid
    #: Column names that stand outside the grid, as a DataFrame's do.
    columns: tuple[str, ...] | None = None
    #: The layout, where the kind of source decides it.
    layout: str | None = None
    #: The reading options that opening the source has settled.
    settled: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: What to tell the user about any export of it.
    export_notes: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    #: Whether only the first rows were read.
    partial: bool = False
    #: How a missing value is spelled.
    missing: str = ""
    #: Whether every record must have the same number of cells, as in a sheet or a DataFrame.
    is_rectangular: bool = False
    is_spmf: bool = False

    def places(self, records: Array) -> list[str]:
        """Where a user finds each of these records."""
        return [f"row {row}" for row in (records + 1).tolist()]

    def place(self, record: int) -> str:
        return self.places(np.array([record], np.int64))[0]

    def fault(self, record: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.place(record)}: {cause}")

    def missing_codes(self) -> list[int]:
        """The grid codes of cells that hold no value."""
        return [BLANK, max(BLANK, self.grid.texts.index(arrow.scalar(self.missing)).as_py())]

    def check_quotes(self, width: int | None) -> None:
        """Refuse quotes that swallow rows, given the number of columns if there are columns."""

    def column_names(self, edits: GridEdits) -> list[str] | None:
        if self.columns is None or edits.columns is None:
            return None if self.columns is None else list(self.columns)
        return [edits.numbers_heading if k == NUMBERS else self.columns[k] for k in edits.columns]

    def values(self, edits: GridEdits, report: OnFraction) -> Iterator[list[Any]]:
        """The edited rows as Python values."""
        for span in reported(spans(self.grid.offsets), report):
            yield from edited_rows(self.grid, edits, *span).to_pylist()

    def edited_tables(self, edits: GridEdits, report: OnFraction) -> Iterator[Any] | None:
        """The edited data as Arrow tables, a block in each, if the source has Arrow's types."""
        return None

    def rebuilt(self, edits: GridEdits) -> Any:
        """The edited data in the form that it came in, or None if it came in a file."""
        return None


def edited_values(
    grid: Grid, edits: GridEdits, values: list[Any], report: OnFraction = unreported
) -> Iterator[list[Any]]:
    """Edit the Python values behind a grid's cells. Yields those of each record that stays."""
    for start, stop in reported(spans(grid.offsets), report):
        new, old = arrange(grid, edits, start, stop), values[grid.offsets[start] : grid.offsets[stop]]
        cells = np.fromiter(old, object, len(old))[new.picks]
        for at, text in zip(new.written.tolist(), new.texts.to_pylist(), strict=True):
            cells[at] = typed_like(0 if edits.numbers is not None else cells[at], text)
        flat = cells.tolist()
        yield from (flat[first:last] for first, last in pairwise(new.offsets.tolist()))


def typed_like(old: Any, text: str) -> Any:
    """The value for new text in a typed cell."""
    if not text:
        return None
    if isinstance(old, bool | np.bool_):
        return False
    return int(text) if not isinstance(old, str) and text.isdigit() else text
