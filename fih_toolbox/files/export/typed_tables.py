"""Editing an Arrow table, from a Parquet file or a polars DataFrame, in its own types."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.sources.columnar import TableSource, plain_values, spelled
from fih_toolbox.files.sources.grid_edits import NUMBERS, Arranged, GridEdits, arrange


def edited_tables(source: TableSource, edits: GridEdits, report: OnFraction) -> Iterator[pa.Table]:
    """They have the table's types, but not its metadata or any value that no row uses."""
    absent = _absent_values(source, edits)
    for start, batch in source.batches.each(report):
        stop = start + len(batch)
        if source.list_column is not None:
            new = arrange(source.grid, edits, start, stop)
            items = arrow.take(plain_values(batch[source.list_column].flatten()), new.picks)
            lists = pa.LargeListArray.from_arrays(arrow.from_numpy(new.offsets), items)
            yield pa.table([lists], [source.list_column])
        elif edits.moves_cells:
            columns = _closed_up(batch.columns, arrange(source.grid, edits, start, stop))
            yield pa.table(columns, batch.schema.names)
        else:
            yield _in_place(batch, start, edits, absent)


def _absent_values(source: TableSource, edits: GridEdits) -> dict[int, pa.Scalar]:
    """Each edited column's value for no item. A blank is the column's own null, "" or NaN."""
    schema, absent, blanks = source.batches.schema, {}, set()
    for column, _, text in edits.fills_by_column(len(schema), 0, len(source.grid)):
        kind = plain_values(pa.nulls(0, schema.field(column).type)).type
        absent[column] = arrow.scalar(text).cast(kind) if text else pa.nulls(1, kind)[0]
        if not text and not source.grid.codes[column :: len(schema)].all():
            blanks.add(column)
    for start, batch in source.batches.each() if blanks else ():
        cells = source.grid.codes[start * len(schema) :][: len(batch) * len(schema)]
        for column in [k for k in blanks if not cells[k :: len(schema)].all()]:
            absent[column] = plain_values(batch[column])[int(cells[column :: len(schema)].argmin())]
            blanks.remove(column)
        if not blanks:
            break
    return absent


def _in_place(batch: pa.RecordBatch, start: int, edits: GridEdits, absent: dict[int, pa.Scalar]) -> pa.Table:
    """A block after edits that leave each cell in its column."""
    stop, old = start + len(batch), batch.columns
    kept = range(len(old)) if edits.columns is None else edits.columns
    columns = {k: plain_values(old[k]) for k in kept if k != NUMBERS}
    for k, changed, _ in edits.fills_by_column(len(old), start, stop):
        if k in columns:
            columns[k] = pc.if_else(arrow.from_mask(changed), absent[k], columns[k])
    if edits.numbers is not None:
        columns[NUMBERS] = arrow.from_numpy(edits.numbers[start:stop].astype(np.int64))
    stays, names, new = arrow.from_mask(edits.kept(start, stop)), batch.schema.names, []
    for k in kept:
        column = columns[k].filter(stays)
        new.append(
            column.dictionary_encode() if k != NUMBERS and pa.types.is_dictionary(old[k].type) else column
        )
    return pa.table(new, [edits.numbers_heading if k == NUMBERS else names[k] for k in kept])


def _closed_up(columns: list[pa.Array], new: Arranged) -> list[pa.Array]:
    """Baskets in columns, whose items move from one column to another."""
    plain = [plain_values(column) for column in columns]
    if len({column.type for column in plain}) > 1:
        plain = [arrow.take(spellings, codes) for codes, spellings in map(spelled, plain)]
        plain = [pc.if_else(pc.equal(column, ""), None, column) for column in plain]
    rows, places = np.divmod(new.picks, len(plain))
    blank = np.zeros(len(rows), bool)
    blank[new.written] = True
    cells = pa.concat_arrays(plain).take(pa.array(places * len(plain[0]) + rows, mask=blank))
    return [cells.take(np.arange(place, len(cells), len(plain))) for place in range(len(plain))]
