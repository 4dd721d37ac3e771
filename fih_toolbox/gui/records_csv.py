"""Save one of the worker's tables. Arrow writes it in blocks, so millions of rows take seconds."""

import codecs
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, atomic_output
from fih_toolbox.files.io.blocks import step, streamed
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.files.io.formulas import guarded_column
from fih_toolbox.files.listings.itemsets import refuse_non_text
from fih_toolbox.gui.records import Cells, Listed, Records
from fih_toolbox.gui.wording import quoted_name
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.sets import Array

_BLOCK = 20_000


def write_records(table: Records, path: str, inputs: Inputs, progress: Progress) -> None:
    refuse_non_text(path, ".csv or .tsv")
    labels, titles = table.data.labels, [column.title for column in table.columns]
    words, delimiter = arrow.strings(map(quoted_name, labels)), "\t" if inner_suffix(path) == ".tsv" else ","

    def column_of(cells: Listed | Cells, records: Array) -> Any:
        if isinstance(cells, Listed):
            sets = cells.sets.take(records)
            lists = pa.LargeListArray.from_arrays(
                arrow.from_numpy(sets.offsets), arrow.take(words, sets.items)
            )
            return guarded_column(pc.binary_join(lists, arrow.scalar(", ")))
        made = cells(records)
        return arrow.from_numpy(made) if isinstance(made, np.ndarray) else guarded_column(arrow.strings(made))

    def render(start: int) -> Any:
        records, out = table.order[start : start + _BLOCK], pa.BufferOutputStream()
        block = pa.RecordBatch.from_arrays(
            [column_of(one, records) for one in table.columns.values()], titles
        )
        pyarrow.csv.write_csv(
            block, out, pyarrow.csv.WriteOptions(include_header=not start, delimiter=delimiter)
        )
        return out.getvalue()

    starts = range(0, max(1, len(table.order)), _BLOCK)  # An empty table still has its header.
    with atomic_output(path, True, inputs) as temporary, packed(temporary) as file:
        if not _is_ascii(table):  # Without a byte-order mark, Excel garbles accents.
            file.write(codecs.BOM_UTF8)
        file.writelines(streamed(render, starts, step(progress, "Writing the table")))


def _is_ascii(table: Records) -> bool:
    columns = (cells for cells in table.columns.values() if not isinstance(cells, Listed))
    texts = (cells(table.order) for cells in columns if isinstance(cells(table.order[:1]), list))
    return all(map(str.isascii, chain(table.data.labels, *texts)))
