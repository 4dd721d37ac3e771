"""Data from memory, edited and given back in the form that it came in."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.export.running_numbers import running_order
from fih_toolbox.files.export.typed_tables import edited_tables
from fih_toolbox.files.export.uncounted import names_an_item
from fih_toolbox.files.export.values import edited_values, typed_like
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import unreported
from fih_toolbox.files.sources.columnar import TableSource
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, Rewrite, find_models
from fih_toolbox.files.sources.in_memory import ListSource, PandasSource
from fih_toolbox.model.arrays.sets import Array

_INDEX_SAMPLE = 10_000


def rebuilt(dataset: Dataset, edits: GridEdits) -> Any:
    source = dataset.source
    if isinstance(source, ListSource):
        return _lists(dataset, source, edits)
    if isinstance(source, PandasSource):
        return _pandas_frame(dataset, source, edits)
    assert isinstance(source, TableSource) and source.to_frame
    return source.to_frame(pa.concat_tables(edited_tables(source, edits, unreported)))


def _lists(dataset: Dataset, source: ListSource, edits: GridEdits) -> Any:
    stays = edits.kept(0, len(source.grid))
    kinds = map(source.kinds.__getitem__, np.flatnonzero(stays))
    rows = zip(kinds, edited_values(source.grid, edits, source.cells), strict=True)
    baskets = [kind(row) if kind in (tuple, set, frozenset) else row for kind, row in rows]
    if source.holder is None:
        return baskets
    series = sys.modules["pandas"].Series(baskets, _index(dataset, source.holder.index, stays), object)
    return series.rename(source.holder.name) if source.holder.ndim == 1 else series.to_frame(*source.holder)


def _pandas_frame(dataset: Dataset, source: PandasSource, edits: GridEdits) -> Any:
    pandas, frame = sys.modules["pandas"], source.frame.copy(deep=False)
    if len(edits.shifted) or edits.are_baskets:
        _shift(frame, source.grid, edits)
    else:
        for rewrite in _one_a_column(tuple(one for one in edits.rewrites if not one.is_whole)):
            frame.isetitem(rewrite.column, _rewritten(frame.iloc[:, rewrite.column], source.grid, rewrite))
    for whole in (one for one in edits.rewrites if one.is_whole):
        cells = np.full(len(frame), None, object)
        cells[whole.records] = [text or None for text in whole.texts.to_pylist()]
        frame.isetitem(whole.column, cells)
    stays, kept = edits.kept(0, len(frame)), edits.kept_columns(frame.shape[1])
    records = np.flatnonzero(stays) if edits.order is None else edits.order[stays[edits.order]]
    result = frame.take([k for k in kept if k != NUMBERS], axis=1).take(records)
    for place, kind in enumerate(result.dtypes):
        if isinstance(kind, pandas.CategoricalDtype):
            result.isetitem(place, result.iloc[:, place].cat.remove_unused_categories())
    if edits.numbers is not None:
        result.insert(0, edits.numbers_heading, edits.numbers[records].astype(np.int64))
    result.attrs, result.index = {}, _index(dataset, frame.index, stays)
    levels = [place for place, column in enumerate(kept) if column in source.index_columns]
    return result.set_index(list(result.columns[levels])) if levels else result


def _one_a_column(rewrites: tuple[Rewrite, ...]) -> Iterator[Rewrite]:
    """A new text is copied from a cell that reads so, which an earlier rewrite must not have changed."""
    for column in dict.fromkeys(one.column for one in rewrites if len(one.records)):
        own = [one for one in reversed(rewrites) if one.column == column]
        records, latest = np.unique(np.concatenate([one.records for one in own]), return_index=True)
        yield Rewrite(column, records, arrow.take(pa.concat_arrays([one.texts for one in own]), latest))


def _index(dataset: Dataset, index: Any, stays: Array) -> Any:
    """It was not counted, so it leaves only if it regroups nothing, names no item and shows no gap."""
    plain = sys.modules["pandas"].RangeIndex(np.count_nonzero(stays))
    if dataset.layout == "long" or not index.is_unique:
        return plain
    if index.dtype.kind in "iufMm":
        return index if stays.all() else plain
    labels = [
        " ".join(map(str, one)) if isinstance(one, tuple) else str(one) for one in index[:_INDEX_SAMPLE]
    ]
    if any(names_an_item(dataset, label, numbers_too=False) for label in labels):
        return plain
    if not stays.all() and running_order(arrow.strings(labels)) is not None:
        return plain
    kept = index[stays]
    return kept.remove_unused_levels() if kept.nlevels > 1 else kept


def _shift(frame: Any, grid: Grid, edits: GridEdits) -> None:
    """Move baskets' items from one column to another. Each column keeps its type if the items fit it."""
    pandas = sys.modules["pandas"]
    in_place = replace(edits, dropped=edits.dropped[:0], columns=None, omitted=())
    rows = np.array(list(edited_values(grid, in_place, frame.to_numpy(object).ravel().tolist())), object)
    for place, kind in enumerate(frame.dtypes):
        column = pandas.Series(rows[:, place], frame.index, object)
        with contextlib.suppress(TypeError, ValueError):
            typed = column.astype("category" if isinstance(kind, pandas.CategoricalDtype) else kind)
            if (typed.astype(object).dropna() == column.dropna()).all():
                column = typed
        frame.isetitem(place, column)


def _rewritten(column: Any, grid: Grid, rewrite: Rewrite) -> Any:
    pandas = sys.modules["pandas"]
    if isinstance(column.dtype, pandas.SparseDtype):
        return _rewritten(column.sparse.to_dense(), grid, rewrite).astype(column.dtype)
    kinds, texts = arrow.encode(rewrite.texts)
    models = find_models(grid, 0, texts, rewrite.column)
    picks = np.arange(len(column))
    picks[rewrite.records] = np.where(models[kinds] >= 0, grid.record_of(models)[kinds], rewrite.records)
    column = column.take(picks).set_axis(column.index)
    if (models >= 0).all():
        return column
    old, is_new = column.iloc[rewrite.records[0]], models[kinds] < 0
    values = [typed_like(old, text) for text in texts.to_pylist()]
    new = [value for value, model in zip(values, models, strict=True) if model < 0]
    if None in new and column.dtype.kind in "iub":  # Plain integers and booleans cannot be missing.
        column = column.convert_dtypes()
    if isinstance(column.dtype, pandas.CategoricalDtype):
        column = column.cat.add_categories(
            [v for v in new if v is not None and v not in column.cat.categories]
        )
    column = column.copy()
    column.iloc[rewrite.records[is_new]] = pandas.array(
        [values[kind] for kind in kinds[is_new]], column.dtype
    )
    return column
