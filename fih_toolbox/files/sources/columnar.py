"""Arrow tables as a source: Parquet files and polars DataFrames."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.detect.headings import has_role, with_role
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, column_rows, unreported
from fih_toolbox.files.io.compression import check_unpacked
from fih_toolbox.files.sources.grid import CodedRows, Grid, spell_all
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import listed, quoted


@dataclass(frozen=True)
class Batches:
    """A table that is read a block at a time. A Parquet file is held as its bytes, which are far smaller."""

    schema: pa.Schema
    rows: int
    read: Callable[[], Iterator[pa.RecordBatch]]

    @staticmethod
    def of(table: pa.Table) -> "Batches":
        return Batches(table.schema, len(table), lambda: table.to_batches(column_rows(table.num_columns)))

    def each(self, report: OnFraction = unreported) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Each block's first row, and the block."""
        start = 0
        for batch in self.read() if self.rows else [pa.RecordBatch.from_pylist([], self.schema)]:
            report(start / max(1, self.rows))
            yield start, batch
            start += len(batch)


@dataclass(eq=False, kw_only=True)
class TableSource(Source):
    batches: Batches
    #: The column that holds each basket as a list, if there is one. The grid is then that column alone.
    list_column: str | None = None
    to_frame: Callable[[pa.Table], Any] | None = None


def open_parquet(
    data: bytes, name: str, item: str | None, rows: int | None, limit: int, report: OnFraction
) -> TableSource:
    import pyarrow.parquet

    def read() -> Iterator[pa.RecordBatch]:
        size = rows or column_rows(len(schema))
        for batch in islice(file.iter_batches(size, use_threads=False), 1 if rows else None):
            batch.validate(full=True)
            yield batch.select(kept)

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        if rows is None:
            groups = [file.metadata.row_group(k) for k in range(file.num_row_groups)]
            cells = sum(group.column(k).num_values for group in groups for k in range(group.num_columns))
            check_unpacked(max(2 * cells, sum(group.total_byte_size for group in groups)), limit, name)
        # The row numbers that pandas stores are no part of the data.
        fields = list(file.schema_arrow)
        kept = [k for k, field in enumerate(fields) if not field.name.startswith("__index_level_")]
        schema = pa.schema(fields[k] for k in kept)
        source = open_table(Batches(schema, file.metadata.num_rows, read), name, item, report)
    except pa.ArrowNotImplementedError as error:
        raise InputError(f"{name} uses a feature of Parquet that cannot be read ({error}).") from None
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is a truncated or damaged Parquet file ({error}).") from None
    source.partial = len(source.grid) == rows
    source.export_notes.append("The Parquet file's metadata was not exported.")
    return source


def open_table(batches: Batches, name: str, item: str | None, report: OnFraction) -> TableSource:
    if not (names := batches.schema.names):
        raise InputError(f"{name} is empty: it has no columns.")
    kinds = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
    lists = [field.name for field in batches.schema if isinstance(field.type, kinds)]
    lists = [
        one for one in lists if not pa.types.is_nested(batches.schema.field(one).type.value_type)
    ] or lists
    column = choose_list_column(lists, names, name, item)

    def cells(batch: pa.RecordBatch) -> CodedRows:
        if column is None:
            return CodedRows.of_columns([spelled(values) for values in batch.columns])
        lengths = arrow.to_numpy(pc.list_value_length(batch[column]).fill_null(0))
        return CodedRows(lengths, *spelled(batch[column].flatten()))

    grid = Grid.of_blocks(cells(batch) for _, batch in batches.each(report))
    if column is None:
        return TableSource(
            name=name, grid=grid, columns=tuple(map(tidy, names)), is_rectangular=True, batches=batches
        )
    source = TableSource(name=name, grid=grid, layout="baskets", batches=batches, list_column=column)
    note_list_column(source, column, names)
    return source


def choose_list_column(lists: list[str], columns: list[str], name: str, item: str | None) -> str | None:
    """Which column holds the baskets as lists, if any does."""
    if item is not None or not lists:
        return item if item in lists else None
    named = [column for column in lists if has_role(column, "list", "item")]
    if not named and with_role(columns, "item", "label"):
        return None  # Another column names the item, and these are its tags.
    if len(lists := named or lists) > 1:
        message = f"{name}: the baskets could be the lists in {listed(lists)}."
        remedies = (Remedy(f"If they are in {quoted(column)}", {"item": column}) for column in lists)
        raise AmbiguityError(message, *remedies, choices=lists)
    return lists[0]


def note_list_column(source: Source, column: str, columns: list[str]) -> None:
    source.settled["item"] = column
    source.notes.append(f"The baskets are the lists in the column {listed([column])}.")
    if others := [other for other in columns if other != column]:
        source.export_notes.append(f"These columns were not exported: {listed(others, 20)}.")


def plain_values(values: pa.Array) -> pa.Array:
    """The values in a type that Arrow's functions can filter and take."""
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    if pa.types.is_binary_view(values.type):
        return values.cast(pa.large_binary())
    return values.cast(arrow.TEXT) if pa.types.is_string_view(values.type) else values


def spelled(values: pa.Array) -> tuple[Array, pa.Array]:
    """Each value's number, and the text for each number. Any type will do, used or not."""
    is_uuid = getattr(values.type, "extension_name", "") == "arrow.uuid"
    values = plain_values(values.storage if isinstance(values, pa.ExtensionArray) else values)
    if pa.types.is_nested(values.type) or pa.types.is_null(values.type):
        return spell_all([_as_text(value) for value in values])
    if pa.types.is_float16(values.type):
        values = values.cast(pa.float32())
    elif pa.types.is_decimal(values.type):
        values = values.cast(arrow.TEXT)
    coded = pc.dictionary_encode(values, null_encoding="encode")
    codes, distinct = arrow.to_numpy(coded.indices), coded.dictionary
    if distinct.type in (pa.string(), arrow.TEXT) or pa.types.is_integer(distinct.type):
        return codes, pc.coalesce(distinct.cast(arrow.TEXT), arrow.scalar(""))
    if is_uuid:
        new_codes, spellings = spell_all([one and str(uuid.UUID(bytes=one)) for one in distinct.to_pylist()])
    elif pa.types.is_temporal(distinct.type) and not pa.types.is_interval(distinct.type):
        new_codes, spellings = spell_all(_moments(distinct))
    else:
        new_codes, spellings = spell_all(distinct.to_pylist())
    return new_codes[codes], spellings


def _moments(values: pa.Array) -> list[object]:
    """As Python's values where it has them. It has no nanoseconds and no year 0, and may not know a zone."""
    try:
        if getattr(values.type, "unit", "") != "ns":
            return values.to_pylist()
        if pa.types.is_timestamp(values.type):
            return values.cast(pa.timestamp("us", values.type.tz)).to_pylist()
        return values.cast(
            pa.time64("us") if pa.types.is_time(values.type) else pa.duration("us")
        ).to_pylist()
    except (ValueError, OverflowError, KeyError):
        if pa.types.is_timestamp(values.type):
            values = values.cast(pa.timestamp(values.type.unit))
        return values.cast(arrow.TEXT).to_pylist()


def _as_text(value: pa.Scalar) -> str | None:
    try:
        return str(value.as_py()) if value.is_valid else None
    except (ValueError, OverflowError, KeyError):
        return pa.repeat(value, 1).to_string(skip_new_lines=True)
