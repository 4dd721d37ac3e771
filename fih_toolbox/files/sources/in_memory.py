"""Lists of items and DataFrames as sources. They are copied, and come back in the form that they came in."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, column_rows, reported
from fih_toolbox.files.sources.columnar import Batches, choose_list_column, note_list_column, open_table
from fih_toolbox.files.sources.grid import CodedRows, Grid, spell, spell_all
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.sets import Array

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
        table = open_table(Batches.of(data.to_arrow()), "The DataFrame", item, report)
        table.to_frame = polars.from_arrow
        return table
    if pandas and isinstance(data, pandas.DataFrame):
        return _open_pandas(data.copy(), item, report)
    if pandas and isinstance(data, pandas.Series):
        return _open_lists(data.where(data.notna(), None), "The Series", report, data.copy())
    if isinstance(data, np.ndarray) and data.ndim == 2 and np.isin(data, (0, 1)).all():
        raise InputError("A one-hot array does not name its items. Put it in a DataFrame with named columns.")
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable) or hasattr(data, "read"):
        raise InputError(f"Give a path, lists of items or a DataFrame, not a {type(data).__name__}.")
    return _open_lists(data, "The data", report)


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
    if (chosen := choose_list_column(lists, name, item)) is not None:
        column = columns[names.index(chosen)]
        source = _open_lists(column.where(column.notna(), None), name, report, column.to_frame())
        note_list_column(source, chosen, names)
        return source
    columns = [column.astype(str) if _holds_lists(column) else column for column in columns]
    step = column_rows(len(columns))
    grid = Grid.of_blocks(
        CodedRows.of_columns([_spelled(column.iloc[start : start + step]) for column in columns])
        for start in reported(range(0, len(frame), step), report)
    )
    return PandasSource(name=name, grid=grid, columns=tuple(names), is_rectangular=True, frame=frame)


def _spelled(column: Any) -> tuple[Array, pa.Array]:
    codes, distinct = column.factorize()
    if (
        distinct.dtype.kind in "iu" or distinct.dtype == "string"
    ):  # Keys are many, and Arrow spells them faster.
        spellings = pa.table({"": distinct})[0].combine_chunks().cast(arrow.TEXT)
        return codes + 1, pa.concat_arrays([arrow.strings([""]), spellings])  # A missing value's code is -1.
    new_codes, spellings = spell_all([*distinct.tolist(), None])
    return new_codes[codes], spellings


def _holds_lists(column: Any) -> bool:
    return column.dtype.kind == "O" and any(
        isinstance(value, (*_CONTAINERS, np.ndarray)) for value in column.iloc[:100]
    )
