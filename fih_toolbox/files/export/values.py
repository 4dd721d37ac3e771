"""The edited cells as Python values."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from fih_toolbox.files.io.blocks import OnFraction, reported, spans, unreported
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, arrange, edited_rows
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.sources.workbook import WorkbookSource


def column_names(source: Source, edits: GridEdits) -> list[str] | None:
    if source.columns is None or edits.columns is None:
        return None if source.columns is None else list(source.columns)
    return [edits.numbers_heading if k == NUMBERS else source.columns[k] for k in edits.columns]


def sheet_rows(source: Source, edits: GridEdits, report: OnFraction) -> Iterator[list[Any]]:
    if isinstance(source, WorkbookSource):
        yield from edited_values(source.grid, edits, source.cells, report)
        return
    for span in reported(spans(source.grid.offsets), report):
        yield from edited_rows(source.grid, edits, *span).to_pylist()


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
