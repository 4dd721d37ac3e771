"""The `table` layout: a column for each attribute, whose items are `column=value`."""

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.layouts.layout import Body, Runs
from fih_toolbox.files.layouts.wide import WideRuns, common_fields, in_blocks, split_columns
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import CodedRows, Grid
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.sets import Array


def read(source: Source, shape: Shape, options: ReadOptions, report: OnFraction) -> Runs:
    body, grid = Body(source, shape), source.grid
    keys, columns = split_columns(body)
    names = arrow.strings(body.names[column] for column in columns)
    holds_item = np.ones(len(grid.texts), bool)
    holds_item[source.missing_codes("?" if shape.is_orange else None)] = False

    def items(codes: Array) -> CodedRows:
        held = holds_item.take(codes)
        numbers, distinct = arrow.encode(arrow.from_numpy((np.arange(len(columns)) << 32 | codes)[held]))
        pairs = arrow.to_numpy(distinct, np.int64)
        halves = arrow.take(names, pairs >> 32), arrow.take(grid.texts, pairs & 0xFFFFFFFF)
        return CodedRows(held.sum(axis=1), numbers, pc.binary_join_element_wise(*halves, arrow.scalar("=")))

    found = Grid.of_blocks(in_blocks(body, columns, items, report))
    return WideRuns(
        **common_fields(body, keys, columns),
        entries=found.records,
        spellings=found.texts,
        holds_item=holds_item,
    )
