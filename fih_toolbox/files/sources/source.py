"""What every kind of source gives to the layouts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError, Remedy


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
    #: Whether a sheet has hidden cells that are not in the grid.
    hides_cells: bool = False
    #: Whether only the first rows were read.
    partial: bool = False
    #: How a missing value is spelled.
    missing: str = ""
    #: Whether every record must have the same number of cells, as in a sheet or a DataFrame.
    is_rectangular: bool = False
    is_spmf: bool = False
    #: Whether each record lists only some of its values, as in sparse ARFF.
    is_sparse: bool = False
    #: The columns whose cells are lists by their type.
    list_columns: tuple[int, ...] = ()
    #: The columns that were a DataFrame's index.
    index_columns: tuple[int, ...] = ()

    @property
    def is_lists(self) -> bool:
        """Whether the source's form says that each record is a basket, and each cell an item."""
        return self.layout == "baskets" and not self.is_spmf

    def places(self, records: Array) -> list[str]:
        """Where a user finds each of these records."""
        return [f"row {row}" for row in (records + 1).tolist()]

    def place(self, record: int) -> str:
        return self.places(np.array([record], np.int64))[0]

    def fault(self, record: int, cause: str, *remedies: Remedy) -> InputError:
        return InputError(f"{self.name}, {self.place(record)}: {cause}", *remedies)

    def missing_codes(self, missing: str | None = None) -> list[int]:
        """The grid codes of cells that hold no value."""
        return [BLANK, max(BLANK, self.grid.texts.index(arrow.scalar(missing or self.missing)).as_py())]

    def squared(self, short_header: int | None, width: int) -> "Source":
        """The source with each cell in its column, despite runs of spaces or a header that is one short."""
        return self

    def forget_bytes(self) -> None:
        """Free what only an export of this source would need."""

    def check_quotes(self, width: int | None) -> None:
        """Refuse quotes that swallow rows, given the number of columns if there are columns."""
