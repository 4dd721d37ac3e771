"""The `table` layout: a column for each attribute, whose items are `column=value`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.detection import Shape
from fih_toolbox.files.layout import Body, Runs
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.source import Source
from fih_toolbox.files.wide import WideRuns, code_matrix, common_fields, split_columns
from fih_toolbox.model.set_ops import tally


def read(source: Source, shape: Shape, options: ReadOptions) -> Runs:
    body, grid = Body(source, shape), source.grid
    keys, columns = split_columns(body, options, shape.sample.ids)
    by_column = np.array(code_matrix(body, columns).T, order="C")
    absent = source.missing_codes()
    spellings, count = [arrow.strings([""])], 1
    for column, codes in zip(columns, by_column, strict=True):
        counts = tally(codes, len(grid.texts))
        counts[absent] = 0
        used, numbers = np.flatnonzero(counts), np.zeros(len(counts), np.int32)
        numbers[used] = count + np.arange(len(used))
        codes[:] = numbers[codes]
        count += len(used)
        name, equals = arrow.scalar(body.names[column]), arrow.scalar("=")
        spellings.append(pc.binary_join_element_wise(name, arrow.take(grid.texts, used), equals))
    matrix = np.ascontiguousarray(by_column.T)
    return WideRuns(**common_fields(body, keys, columns, matrix), spellings=pa.concat_arrays(spellings))
