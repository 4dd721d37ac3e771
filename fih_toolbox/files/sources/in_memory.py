"""Lists of items and DataFrames as sources. They are copied, and come back in the form that they came in."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, column_rows, reported
from fih_toolbox.files.sources.columnar import (
    Batches,
    choose_list_column,
    note_list_column,
    open_table,
    spelled,
)
from fih_toolbox.files.sources.grid import CodedRows, Grid, spell, spell_all
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError

_CONTAINERS = (list, tuple, set, frozenset)


@dataclass(eq=False, kw_only=True)
class ListSource(Source):
    cells: list[Any]
    kinds: list[type]
    #: The pandas Series, or the frame of one column, that held the lists.
    holder: Any = None


@dataclass(eq=False, kw_only=True)
class PandasSource(Source):
    frame: Any


def open_in_memory(data: Any, item: str | None, report: OnFraction) -> Source:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if polars and isinstance(data, polars.DataFrame):
        table = open_table(Batches.of(_as_arrow(data, polars)), "The DataFrame", item, report)
        table.to_frame = partial(_from_arrow, polars)
        return table
    if pandas and isinstance(data, pandas.DataFrame):
        return _open_pandas(data.copy(), item, report)
    if pandas and isinstance(data, pandas.Series) and _has_keys(data.index) and not _holds_lists(data):
        return _open_pandas(data.to_frame(data.name or "item"), item, report)
    if pandas and isinstance(data, pandas.Series):
        return _open_lists(data.where(data.notna(), None), "The Series", report, data.copy())
    if isinstance(data, np.ndarray) and data.ndim == 2 and np.isin(data, (0, 1)).all():
        raise InputError("A one-hot array does not name its items. Put it in a DataFrame with named columns.")
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable) or hasattr(data, "read"):
        raise InputError(f"Give a path, lists of items or a DataFrame, not a {type(data).__name__}.")
    return _open_lists(data, "The data", report)


def _as_arrow(frame: Any, polars: Any) -> pa.Table:
    """Arrow has no 128-bit integers, and no Python objects."""
    wide = [name for name, kind in frame.schema.items() if str(kind) in ("Int128", "UInt128")]
    objects = [name for name, kind in frame.schema.items() if kind == polars.Object]
    texts = [
        polars.Series(name, [spell(_hashable(one)) for one in frame[name]], polars.String) for name in objects
    ]
    return frame.with_columns(polars.col(wide).cast(polars.String), *texts).to_arrow()


def _from_arrow(polars: Any, table: pa.Table) -> Any:
    """polars would name a column that has no name."""
    frame = polars.from_arrow(table)
    frame.columns = table.column_names
    return frame


def _has_keys(index: Any) -> bool:
    """Whether an index was columns once, and not just the rows' numbers."""
    return any(name is not None for name in index.names)


def _hashable(value: object) -> object:
    return str(value) if isinstance(value, (*_CONTAINERS, dict, np.ndarray)) else value


def _open_lists(data: Iterable[Any], name: str, report: OnFraction, holder: Any = None) -> ListSource:
    baskets = list(data)
    kinds = list(map(type, baskets))
    if not set(kinds) <= {list, tuple}:
        baskets = [_as_list(basket, f"{name}, row {row}") for row, basket in enumerate(baskets, 1)]
    cells = list(chain.from_iterable(baskets))
    grid = Grid.of_values(baskets, cells, report)
    return ListSource(name=name, grid=grid, layout="baskets", cells=cells, kinds=kinds, holder=holder)


def _as_list(basket: Any, where: str) -> list[Any]:
    if basket is None:
        return []
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise InputError(f"{where}: a transaction must be a list of items, not {basket!r:.60}.")
    # A set's order changes from run to run, and an export's must not.
    return sorted(basket, key=spell) if isinstance(basket, set | frozenset) else list(basket)


def _open_pandas(frame: Any, item: str | None, report: OnFraction) -> Source:
    name, names = "The DataFrame", [tidy(str(column)) for column in frame.columns]
    if not names:
        raise InputError(f"{name} is empty: it has no columns.")
    columns = [frame.iloc[:, k] for k in range(len(names))]
    lists = [title for title, column in zip(names, columns, strict=True) if _holds_lists(column)]
    if (chosen := choose_list_column(lists, names, name, item)) is not None:
        column = columns[names.index(chosen)]
        source = _open_lists(column.where(column.notna(), None), name, report, column.to_frame())
        note_list_column(source, chosen, names)
        return source
    levels = 0
    if _has_keys(frame.index) or (len(names) == 1 and not frame.index.is_unique):  # As `explode` leaves it.
        levels = frame.index.nlevels
        frame = frame.reset_index(allow_duplicates=True)
        names = [tidy(str(column)) for column in frame.columns]
        columns = [frame.iloc[:, k] for k in range(len(names))]
    step = column_rows(len(columns))
    grid = Grid.of_blocks(
        CodedRows.of_columns([_spelled(column.iloc[start : start + step]) for column in columns])
        for start in reported(range(0, len(frame), step), report)
    )
    index = tuple(range(levels))
    return PandasSource(
        name=name, grid=grid, columns=tuple(names), index_columns=index, is_rectangular=True, frame=frame
    )


def _spelled(column: Any) -> tuple[Array, pa.Array]:
    pandas = sys.modules["pandas"]
    if isinstance(column.dtype, pandas.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pandas.ArrowDtype):
        return spelled(pa.table({"": column.array})[0].combine_chunks())
    if column.dtype.kind == "f" and column.dtype.itemsize not in (4, 8):
        column = column.astype(float)
    elif column.dtype.kind == "c":
        column = column.astype(str)
    try:
        codes, distinct = column.factorize()
    except TypeError:  # Lists or dictionaries.
        codes, distinct = column.map(_hashable).factorize()
    if (
        distinct.dtype.kind in "iu" or distinct.dtype == "string"
    ):  # Keys are many, and Arrow spells them faster.
        spellings = pa.table({"": distinct})[0].combine_chunks().cast(arrow.TEXT)
        return codes + 1, pa.concat_arrays([arrow.strings([""]), spellings])  # A missing value's code is -1.
    new_codes, spellings = spell_all([*map(_hashable, distinct.tolist()), None])
    return new_codes[codes], spellings


def _holds_lists(column: Any) -> bool:
    return column.dtype.kind == "O" and any(
        isinstance(value, (*_CONTAINERS, np.ndarray)) for value in column.iloc[:100]
    )
