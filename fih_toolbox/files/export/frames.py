"""Data from memory, edited and given back in the form that it came in."""

import sys
from typing import Any

import numpy as np
import pyarrow as pa

from fih_toolbox.files.export.typed_tables import edited_tables
from fih_toolbox.files.export.values import edited_values, typed_like
from fih_toolbox.files.io.blocks import unreported
from fih_toolbox.files.sources.columnar import (
    TableSource,
)
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits
from fih_toolbox.files.sources.in_memory import ListSource, PandasSource
from fih_toolbox.files.sources.source import Source


def rebuilt(source: Source, edits: GridEdits) -> Any:
    if isinstance(source, ListSource):
        return _lists(source, edits)
    if isinstance(source, PandasSource):
        return _pandas_frame(source, edits)
    assert isinstance(source, TableSource) and source.to_frame
    return source.to_frame(pa.concat_tables(edited_tables(source, edits, unreported)))


def _lists(source: ListSource, edits: GridEdits) -> Any:
    records, rows = (
        np.flatnonzero(edits.kept(0, len(source.grid))),
        edited_values(source.grid, edits, source.cells),
    )
    kinds = map(source.kinds.__getitem__, records)
    baskets = [
        kind(row) if kind in (tuple, set, frozenset) else row for kind, row in zip(kinds, rows, strict=True)
    ]
    if source.holder is None:
        return baskets
    series = sys.modules["pandas"].Series(baskets, source.holder.index[records], object)
    return series.rename(source.holder.name) if source.holder.ndim == 1 else series.to_frame(*source.holder)


def _pandas_frame(source: PandasSource, edits: GridEdits) -> Any:
    pandas, frame = sys.modules["pandas"], source.frame
    stays, width = edits.kept(0, len(frame)), frame.shape[1]
    if edits.moves_cells:
        baskets = edited_values(source.grid, edits, frame.to_numpy(object).ravel().tolist())
        return pandas.DataFrame(list(baskets), frame.index[stays], frame.columns)
    frame = frame.copy(deep=False)
    for k, changed, text in edits.fills_by_column(width, 0, len(frame)):
        column = frame.iloc[:, k]
        frame.isetitem(k, _masked(column, changed, typed_like(column.iloc[changed.argmax()], text)))
    kept = range(width) if edits.columns is None else edits.columns
    result = frame.take([k for k in kept if k != NUMBERS], axis=1).take(np.flatnonzero(stays))
    for place, kind in enumerate(result.dtypes):
        if isinstance(kind, pandas.CategoricalDtype):
            result.isetitem(place, result.iloc[:, place].cat.remove_unused_categories())
    if edits.numbers is not None:
        result.insert(kept.index(NUMBERS), edits.numbers_heading, edits.numbers[stays].astype(np.int64))
    result.attrs = {}
    # Gaps in the row numbers would show where lines were deleted.
    unnamed_numbers = frame.index.name is None and frame.index.dtype.kind == "i"
    return result.reset_index(drop=True) if len(result) < len(frame) and unnamed_numbers else result


def _masked(column: Any, changed: Any, value: Any) -> Any:
    pandas = sys.modules["pandas"]
    if isinstance(column.dtype, pandas.SparseDtype):
        return _masked(column.sparse.to_dense(), changed, value).astype(column.dtype)
    if value is None:  # Plain integers and booleans cannot be missing.
        return (column.convert_dtypes() if column.dtype.kind in "iub" else column).mask(changed)
    if isinstance(column.dtype, pandas.CategoricalDtype) and value not in column.cat.categories:
        column = column.cat.add_categories([value])
    return column.mask(changed, value)
