"""The edited cells as Python values."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.io.blocks import OnFraction, reported, spans, unreported
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, Rewrite, arrange, find_models
from fih_toolbox.files.sources.source import Source

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


def column_names(source: Source, edits: GridEdits) -> list[str] | None:
    if source.columns is None:
        return None
    kept = edits.kept_columns(len(source.columns))
    return [edits.numbers_heading if column == NUMBERS else source.columns[column] for column in kept]


def edited_values(
    grid: Grid, edits: GridEdits, values: list[Any], report: OnFraction = unreported
) -> Iterator[list[Any]]:
    """Edit the Python values behind a grid's cells. Yields those of each record that stays."""
    rows = _edited_in_place(grid, edits, values, report)
    order = edits.kept_order()
    return rows if order is None else map(list(rows).__getitem__, order.tolist())


def _edited_in_place(
    grid: Grid, edits: GridEdits, values: list[Any], report: OnFraction
) -> Iterator[list[Any]]:
    typed = [
        _values_by_text(grid, edits.header, rewrite, values, edits.are_baskets) for rewrite in edits.rewrites
    ]
    for start, stop in reported(spans(grid.offsets), report):
        new, old = arrange(grid, edits, start, stop), values[grid.offsets[start] : grid.offsets[stop]]
        cells = np.fromiter(old, object, len(old))[new.picks]
        for at, text, rewrite in zip(new.written, new.texts.to_pylist(), new.rewrites.tolist(), strict=True):
            cells[at] = typed_like(0, text) if rewrite == NUMBERS else typed[rewrite][text]
        flat = cells.tolist()
        yield from (flat[first:last] for first, last in pairwise(new.offsets.tolist()))


def _values_by_text(
    grid: Grid, header: int, rewrite: Rewrite, values: list[Any], any_column: bool
) -> dict[str, Any]:
    """A new text takes the value of a cell that reads so, or else the type of the cell that it replaces."""
    texts = pc.unique(rewrite.texts)
    models = find_models(grid, header, texts, rewrite.column)
    if not len(texts):
        return {}
    first, end = grid.offsets[rewrite.records[0] : rewrite.records[0] + 2]
    old = values[min(first + rewrite.column, end - 1)]
    if any_column and (models < 0).any():
        models = np.where(models < 0, find_models(grid, header, texts, None), models)
    if (
        len(texts) == 1 and models[0] < 0 and isinstance(old, str)
    ):  # A column of "x" among others of "x" and 0.
        models = find_models(grid, header, texts, None)
    return {
        text: values[model] if model >= 0 else typed_like(old, text)
        for text, model in zip(texts.to_pylist(), models.tolist(), strict=True)
    }


def typed_like(old: object, text: str) -> str | float | None:
    """The value for new text in a typed cell."""
    if not text:
        return None
    if isinstance(old, bool | np.bool_):
        return text == "True"
    if isinstance(old, str) or not _NUMBER.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)
