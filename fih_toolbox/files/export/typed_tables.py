"""Editing an Arrow table, from a Parquet file or a polars DataFrame, in its own types."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.sources.columnar import TableSource, plain_values, spelled
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, Rewrite, arrange


def edited_tables(source: TableSource, edits: GridEdits, report: OnFraction) -> Iterator[pa.Table]:
    """They have the table's types, but not its metadata or any value that no row uses."""
    blanks = _own_blanks(source, edits)
    for start, batch in source.batches.each(report):
        if source.list_column is None:
            yield _edited(source, batch, start, edits, blanks)
            continue
        new = arrange(source.grid, edits, start, start + len(batch))
        items = arrow.take(plain_values(batch[source.list_column].flatten()), new.picks)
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
    source: TableSource, batch: pa.RecordBatch, start: int, edits: GridEdits, blanks: dict[int, pa.Scalar]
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
    stays, new = arrow.from_mask(edits.kept(start, stop)), []
    for k in kept:
        values = columns[k].filter(stays)
        new.append(
            values.dictionary_encode() if k != NUMBERS and pa.types.is_dictionary(batch[k].type) else values
        )
    return pa.table(new, [edits.numbers_heading if k == NUMBERS else batch.schema.names[k] for k in kept])


def _rewritten(values: pa.Array, rewrite: Rewrite, blank: pa.Scalar | None) -> pa.Array:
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
    involved = sorted(set((edits.shifted % width).tolist()))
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
