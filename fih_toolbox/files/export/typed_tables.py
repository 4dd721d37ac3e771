"""Editing an Arrow table, from a Parquet file or a polars DataFrame, in its own types."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.sources.columnar import TableSource, plain_values, spelled
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, Rewrite, arrange
from fih_toolbox.model.arrays.sets import ascending


def edited_tables(source: TableSource, edits: GridEdits, report: OnFraction) -> Iterator[pa.Table]:
    """They have the table's types, but not its metadata or any value that no row uses."""
    tables = _edited_in_place(source, edits, report)
    if (order := edits.kept_order()) is None:
        return tables
    table = pa.concat_tables(tables).take(arrow.from_numpy(order))
    for place, field in enumerate(table.schema):  # Categories are listed as they first appear.
        if pa.types.is_dictionary(field.type) and not field.type.ordered:
            table = table.set_column(
                place, field, plain_values(table[place].combine_chunks()).dictionary_encode()
            )
    return iter([table])


def _edited_in_place(source: TableSource, edits: GridEdits, report: OnFraction) -> Iterator[pa.Table]:
    blanks = _own_blanks(source, edits)
    orders = _orders(source, edits, blanks)
    for start, batch in source.batches.each(report):
        if source.list_column is None:
            yield _edited(batch, start, edits, blanks, orders)
            continue
        new = arrange(source.grid, edits, start, start + len(batch))
        items = plain_values(batch[source.list_column].flatten())
        new.picks[new.written] = len(items) + np.arange(len(new.written))
        items = (
            arrow.take(pa.concat_arrays([items, new.texts.cast(items.type)]), new.picks)
            if len(new.written)
            else arrow.take(items, new.picks)
        )
        lists = pa.LargeListArray.from_arrays(arrow.from_numpy(new.offsets), items)
        yield pa.table([lists], [source.list_column])


def _own_blanks(source: TableSource, edits: GridEdits) -> dict[int, pa.Scalar]:
    """How each column that gets a blank already says so: with a null, "" or NaN."""
    width, codes, found = len(source.batches.schema), source.grid.codes, {}
    wanted = {one.column for one in edits.rewrites if one.texts.index(arrow.scalar("")).as_py() >= 0}
    wanted = {column for column in wanted if not codes[column::width].all()}
    for start, batch in source.batches.each() if wanted else ():
        cells = codes[start * width :][: len(batch) * width]
        for column in [k for k in wanted if not cells[k::width].all()]:
            found[column] = plain_values(batch[column])[int(cells[column::width].argmin())]
            wanted.remove(column)
        if not wanted:
            break
    return found


def _edited(
    batch: pa.RecordBatch,
    start: int,
    edits: GridEdits,
    blanks: dict[int, pa.Scalar],
    orders: dict[int, pa.Array],
) -> pa.Table:
    stop, kept = start + len(batch), edits.kept_columns(batch.num_columns)
    columns = {k: plain_values(batch[k]) for k in kept if k != NUMBERS}
    if len(edits.shifted):
        _shift(columns, edits, start, batch.num_columns)
    for rewrite in edits.rewrites:
        if (column := rewrite.column) in columns:
            columns[column] = _rewritten(columns[column], rewrite.between(start, stop), blanks.get(column))
    if edits.numbers is not None:
        columns[NUMBERS] = arrow.from_numpy(edits.numbers[start:stop].astype(np.int64))
    stays, new, fields = arrow.from_mask(edits.kept(start, stop)), [], []
    for k in kept:
        values = columns[k].filter(stays)
        if k in orders:
            places = pc.index_in(values, orders[k])
            values = pa.DictionaryArray.from_arrays(places, orders[k], ordered=True)
        elif k != NUMBERS and pa.types.is_dictionary(batch[k].type):
            values = values.dictionary_encode()
        field = pa.field(edits.numbers_heading, values.type) if k == NUMBERS else batch.schema.field(k)
        # Of a column's metadata, only its type leaves.
        extension = {
            key: text for key, text in (field.metadata or {}).items() if key.startswith(b"ARROW:ext")
        }
        fields.append(pa.field(field.name, values.type, metadata=extension or None))
        new.append(values)
    return pa.Table.from_arrays(new, schema=pa.schema(fields))


def _orders(source: TableSource, edits: GridEdits, blanks: dict[int, pa.Scalar]) -> dict[int, pa.Array]:
    """For each ordered category that leaves, the values that are still in use, in their order."""
    schema = source.batches.schema
    kept = [k for k in edits.kept_columns(len(schema)) if k != NUMBERS]
    ordered = [k for k in kept if getattr(schema.field(k).type, "ordered", False)]
    declared, used = ({k: list[pa.Array]() for k in ordered} for _ in range(2))
    for start, batch in source.batches.each() if ordered and source.list_column is None else ():
        table = _edited(batch, start, edits, blanks, {})
        for k in ordered:
            declared[k].append(plain_values(batch[k].dictionary))
            used[k].append(table[batch.schema.names[k]].combine_chunks().dictionary)
    orders = {}
    for k in (k for k in ordered if used[k]):
        known = pc.unique(pa.concat_arrays(declared[k] + used[k]))
        orders[k] = known.filter(pc.is_in(known, pa.concat_arrays(used[k])))
    return orders


def _rewritten(values: pa.Array, rewrite: Rewrite, blank: pa.Scalar | None) -> pa.Array:
    if rewrite.is_whole:
        values = pa.nulls(len(values), arrow.TEXT)
    is_blank = pc.equal(rewrite.texts, arrow.scalar(""))
    new = pc.if_else(is_blank, pa.nulls(1, arrow.TEXT)[0], rewrite.texts)
    new = new.cast(values.type) if new.null_count < len(new) else pa.nulls(len(new), values.type)
    if blank is not None and blank.type == values.type:
        new = pc.if_else(is_blank, blank, new)
    picks = np.arange(len(values))
    picks[rewrite.records] = len(values) + np.arange(len(new))
    return arrow.take(pa.concat_arrays([values, new]), picks)


def _shift(columns: dict[int, pa.Array], edits: GridEdits, start: int, width: int) -> None:
    """Move baskets' items from one column to another. Each column keeps its type if the items fit it."""
    involved = ascending(np.append(edits.shifted, edits.origins) % width).tolist()
    olds, rows = [columns[k] for k in involved], len(columns[involved[0]])
    kinds = {values.type for values in olds}
    if len(kinds) == 1:
        common = olds
    elif all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds):
        common = [values.cast(pa.float64(), safe=False) for values in olds]
    else:
        texts = [arrow.take(spellings, codes) for codes, spellings in map(spelled, olds)]
        olds = common = [pc.if_else(pc.equal(values, ""), None, values) for values in texts]
    part = slice(*np.searchsorted(edits.shifted, [start * width, (start + rows) * width]))
    (records, targets), origins = (
        np.divmod(edits.shifted[part] - start * width, width),
        edits.origins[part] % width,
    )
    pool = pa.concat_arrays(common)
    for place, column in enumerate(involved):
        picks, here = place * rows + np.arange(rows), targets == column
        picks[records[here]] = np.searchsorted(involved, origins[here]) * rows + records[here]
        columns[column] = arrow.take(pool, picks).cast(olds[place].type, safe=False)
