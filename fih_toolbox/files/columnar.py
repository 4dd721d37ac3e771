"""Arrow tables as a source: Parquet files and polars DataFrames."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.edits import NUMBERS, Arranged, Edits, arrange
from fih_toolbox.files.grid import Grid, spell_all, unify
from fih_toolbox.files.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.errors import AmbiguityError, InputError
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.sets import Array, offsets_of


@dataclass(eq=False, kw_only=True)
class TableSource(Source):
    table: pa.Table
    #: The column that holds each basket as a list, if there is one. The grid is then that column alone.
    list_column: str | None = None
    to_frame: Callable[[pa.Table], Any] | None = None

    def rebuilt(self, edits: Edits) -> Any:
        return self.to_frame(self.edited_table(edits)) if self.to_frame else None

    def edited_table(self, edits: Edits) -> pa.Table:
        """The edited table, with its types but without its metadata or any value that no row uses."""
        new = arrange(self.grid, edits)
        if self.list_column is not None:
            lists = self.table[self.list_column].combine_chunks()
            items = arrow.take(_plain(lists.flatten()), new.picks)
            return pa.table([pa.LargeListArray.from_arrays(new.offsets, items)], [self.list_column])
        old = [column.combine_chunks() for column in self.table.columns]
        kept = range(len(old)) if edits.columns is None else edits.columns
        names = [edits.numbers_heading if k == NUMBERS else self.table.column_names[k] for k in kept]
        if edits.fills is None and len(edits.vacated):
            return pa.table(_closed_up(old, new), names)
        columns = []
        rows, places = np.divmod(new.written, len(kept))
        for place, k in enumerate(kept):
            if k == NUMBERS:
                columns.append(new.texts.cast(pa.int64()))
                continue
            column = arrow.take(_plain(old[k]), new.records)
            if len(here := np.flatnonzero(places == place)):
                text = new.texts[int(here[0])].as_py()  # A column has one spelling of absent.
                changed = np.zeros(len(column), bool)
                changed[rows[here]] = True
                column = pc.if_else(changed, _typed(text, old[k]), column)
            columns.append(column.dictionary_encode() if pa.types.is_dictionary(old[k].type) else column)
        return pa.table(columns, names)


def open_parquet(source: Any, name: str, item: str | None, rows: int | None, limit: int) -> TableSource:
    import pyarrow.parquet

    from fih_toolbox.files.packing import check_unpacked

    try:
        file = pyarrow.parquet.ParquetFile(source)
        if rows is None:
            groups = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
            cells = sum(group.column(k).num_values for group in groups for k in range(group.num_columns))
            check_unpacked(max(2 * cells, sum(group.total_byte_size for group in groups)), limit, name)
            table = file.read()
        else:
            batch = next(file.iter_batches(rows), None)
            table = pa.Table.from_batches([batch] if batch else [], file.schema_arrow)
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is a truncated or damaged Parquet file ({error}).") from None
    # The row numbers that pandas stores are no part of the data.
    table = table.drop_columns(
        [column for column in table.column_names if column.startswith("__index_level_")]
    )
    result = open_table(table, name, item)
    result.partial = len(table) == rows
    result.export_notes.append("The Parquet file's metadata was not carried over.")
    return result


def open_table(table: pa.Table, name: str, item: str | None) -> TableSource:
    if not table.num_columns:
        raise InputError(f"{name} is empty: it has no columns.")
    kinds = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
    lists = [field.name for field in table.schema if isinstance(field.type, kinds)]
    column = choose_list_column(lists, name, item)
    if column is None:
        grid = Grid.of_columns([_spelled(column.combine_chunks()) for column in table.columns])
        return TableSource(
            name=name,
            grid=grid,
            columns=tuple(map(tidy, table.column_names)),
            is_rectangular=True,
            table=table,
        )
    baskets = table[column].combine_chunks()
    codes, spellings = _spelled(baskets.flatten())
    (new_codes,), texts = unify([spellings])
    lengths = arrow.to_numpy(pc.list_value_length(baskets).fill_null(0))
    source = TableSource(
        name=name,
        grid=Grid(offsets_of(lengths), new_codes[codes], texts),
        layout="baskets",
        table=table,
        list_column=column,
    )
    note_list_column(source, column, table.column_names)
    return source


def choose_list_column(lists: list[str], name: str, item: str | None) -> str | None:
    """Which column holds the baskets as lists, if any does."""
    if item is not None or not lists:
        return item if item in lists else None
    if len(lists) > 1:
        message = f"{name}: the baskets could be the lists in {listed(lists)}. Say which with --item."
        raise AmbiguityError(message, "item", lists)
    return lists[0]


def note_list_column(source: Source, column: str, columns: list[str]) -> None:
    source.settled["item"] = column
    source.notes.append(f"The baskets are the lists in the column {listed([column])}.")
    if others := [other for other in columns if other != column]:
        source.export_notes.append(f"These columns stayed behind: {listed(others, 20)}.")


def _plain(values: pa.Array) -> pa.Array:
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    return values.cast(arrow.TEXT) if pa.types.is_string_view(values.type) else values


def _spelled(values: pa.Array) -> tuple[Array, pa.Array]:
    """Each value's number, and the text for each number."""
    values = _plain(values)
    if pa.types.is_nested(values.type):
        return spell_all([None if value is None else str(value) for value in values.to_pylist()])
    coded = pc.dictionary_encode(values, null_encoding="encode")
    codes, distinct = arrow.to_numpy(coded.indices), coded.dictionary
    if distinct.type in (pa.string(), arrow.TEXT) or pa.types.is_integer(distinct.type):
        return codes, pc.coalesce(distinct.cast(arrow.TEXT), arrow.scalar(""))
    new_codes, spellings = spell_all(distinct.to_pylist())
    return new_codes[codes], spellings


def _typed(text: str, old: pa.Array) -> pa.Scalar:
    """The column's own value for a text. Blank is null, unless the column spells it as "" or NaN."""
    values = _plain(old)
    if not text and not values.null_count:
        codes, spellings = _spelled(values)
        if len(blanks := np.flatnonzero((arrow.to_numpy(pc.binary_length(spellings)) == 0)[codes])):
            return values[int(blanks[0])]
    return pa.scalar(text).cast(values.type) if text else pa.scalar(None, values.type)


def _closed_up(columns: list[pa.Array], new: Arranged) -> list[pa.Array]:
    """Baskets in columns, whose items move from one column to another."""
    plain = [_plain(column) for column in columns]
    if len({column.type for column in plain}) > 1:
        plain = [arrow.take(spellings, codes) for codes, spellings in map(_spelled, plain)]
        plain = [pc.if_else(pc.equal(column, ""), None, column) for column in plain]
    rows, places = np.divmod(new.picks, len(plain))
    blank = np.zeros(len(rows), bool)
    blank[new.written] = True
    cells = pa.concat_arrays(plain).take(pa.array(places * len(plain[0]) + rows, mask=blank))
    return [cells.take(np.arange(place, len(cells), len(plain))) for place in range(len(plain))]
