"""Delimited text to cells, on all cores.

Text with quotes goes to Arrow's CSV reader. That wants equal rows, and baskets are ragged, so it is shown one
column: each separator becomes a line break, and each line break becomes a ROW_END cell.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import Growing, OnFraction, streamed
from fih_toolbox.files.io.decoding import ROW_END, UNUSED
from fih_toolbox.files.sources.arff_cells import arff_cells
from fih_toolbox.files.sources.grid import CodedRows, Grid
from fih_toolbox.files.sources.grid_edits import no_indices
from fih_toolbox.files.sources.plain_cells import number_cells
from fih_toolbox.files.sources.text import Block, Dialect, FileBlock, Text
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array

_LF, _CR = b"\n\r"
_BREAK = b"\n" + ROW_END + b"\n"


class Spanning(NamedTuple):
    """The quoted cells that hold separators or line breaks, and how many of each."""

    cells: Array
    separators: Array
    breaks: Array


class Split(NamedTuple):
    grid: Grid
    spanning: Spanning  #: Every row may have such a cell, so its arrays have the narrowest types.
    #: The text's blocks, cut anew where a cut fell inside a quoted cell.
    blocks: list[Block | FileBlock]
    #: Where each block starts among the records, and where the last ends.
    block_records: list[int]
    #: Whether the text ends inside quotes. The last record is then the one that opened them.
    unclosed: bool

    def read(self, block: int) -> bytes:
        return self.blocks[block].read()


class Parsed(NamedTuple):
    cells: CodedRows
    spanning: Spanning
    open_bytes: int  #: The length of a last cell whose quote is still open.


def split(text: Text, report: OnFraction) -> Split:
    blocks: list[Block | FileBlock] = []
    spanning = Growing(), Growing(), Growing()
    block_records, cell_count, open_bytes = [0], 0, 0

    def noted() -> Iterator[CodedRows]:
        nonlocal cell_count, open_bytes
        for block, (cells, spans, open_bytes) in _whole_records(text, report):  # noqa: B007
            blocks.append(block)
            block_records.append(block_records[-1] + len(cells.lengths))
            for grown, values in zip(spanning, spans._replace(cells=spans.cells + cell_count), strict=True):
                grown.extend(values.astype(np.min_scalar_type(values.max(initial=0))))
            cell_count += len(cells.codes)
            yield cells

    grid = Grid.of_blocks(noted())
    cells, separators, breaks = (grown.array for grown in spanning)
    all_spanning = Spanning(cells.astype(grid.offsets.dtype), separators, breaks)
    return Split(grid, all_spanning, blocks, block_records, bool(open_bytes))


def _whole_records(text: Text, report: OnFraction) -> Iterator[tuple[Block | FileBlock, Parsed]]:
    """A record that a cut fell in moves to the next block. Only the last block can end inside quotes."""
    carried = bytearray()
    each_parsed = streamed(lambda block: _parse(block.read(), text.dialect), text.blocks, report)
    for number, (block, parsed) in enumerate(zip(text.blocks, each_parsed, strict=True), 1):
        is_last = number == len(text.blocks)
        if carried and not is_last and b'"' not in block.read():  # Nothing here closes the quote.
            carried += block.read()
            continue
        if carried or parsed.open_bytes:
            lines = bytes(carried + block.read())
            parsed = _parse(lines, text.dialect) if carried else parsed
            end = len(lines)
            if parsed.open_bytes and not is_last:
                parsed, end = _without_last_record(parsed, lines, text.dialect)
            block, carried = Block.of(lines[:end], block.size is not None), bytearray(lines[end:])
        if len(parsed.cells.lengths) or is_last:
            yield block, parsed


def _without_last_record(parsed: Parsed, lines: bytes, dialect: Dialect) -> tuple[Parsed, int]:
    """The other records, and how many bytes they take."""
    lengths, codes, spellings = parsed.cells
    count = len(codes) - lengths[-1]
    spanning = Spanning(*(each[parsed.spanning.cells < count] for each in parsed.spanning))
    data = np.frombuffer(lines, np.uint8)
    is_end = (data == dialect.marks[0]) | (data == dialect.marks[-1]) | (data == _LF) | (data == _CR)
    is_end[:-1] &= (data[:-1] != _CR) | (data[1:] != _LF)
    ends = count + spanning.separators.sum() + spanning.breaks.sum()
    size = int(np.flatnonzero(is_end)[ends - 1]) + 1 if ends else 0
    return Parsed(CodedRows(lengths[:-1], codes[:count], spellings), spanning, 0), size


def _parse(text: bytes, dialect: Dialect) -> Parsed:
    if dialect.escape and any(mark in text for mark in (b"'", b'"', b"%")):
        cells, wide, separators = arff_cells(text, dialect.marks)
        return Parsed(cells, Spanning(wide, separators, np.zeros_like(separators)), 0)
    if dialect.quote is None or dialect.quote.encode() not in text:
        nothing = Spanning(no_indices(), no_indices(), no_indices())
        return Parsed(CodedRows(*number_cells(text, dialect.marks)), nothing, 0)

    import pyarrow.csv

    column = _one_column(text, dialect)
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(column),
        pyarrow.csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(column) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=UNUSED.decode(),
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(
            column_types={"cell": pa.dictionary(pa.int32(), arrow.TEXT)}, check_utf8=False
        ),
    )["cell"].combine_chunks()
    codes, spellings = arrow.to_numpy(cells.indices), cells.dictionary
    lengths = np.empty(len(codes), np.int32)
    open_bytes = 0 if codes[-1] == 0 else len(spellings[int(codes[-1])].as_py())
    records, size = _gather_records(codes, lengths)
    codes, lengths = codes[:size], lengths[:records].copy()
    breaks = arrow.to_numpy(pc.count_substring(spellings, _BREAK))
    separators = arrow.to_numpy(pc.count_substring(spellings, "\n")) - 2 * breaks
    wide = np.flatnonzero((breaks + separators > 0)[codes])
    for shown, meant in ((_BREAK, ROW_END), ("\n", dialect.separator), (ROW_END, "\n")) if len(wide) else ():
        spellings = pc.replace_substring(spellings, shown, meant)
    spanning = Spanning(wide, separators[codes[wide]], breaks[codes[wide]])
    return Parsed(CodedRows(lengths, codes, spellings), spanning, open_bytes)


def _one_column(text: bytes, dialect: Dialect) -> bytes:
    """The text with a cell a line. It starts with ROW_END, so that this gets the code 0."""
    marks = dialect.marks
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = b"".join([ROW_END, b"\n", text.replace(b"\n", _BREAK), b"" if text.endswith(b"\n") else _BREAK])
    text = text.translate(bytes.maketrans(marks, b"\n" * len(marks)))
    # Arrow sees a quote only at a cell's very start: not after a joined file's byte-order mark, or spaces.
    if codecs.BOM_UTF8[:1] in text:
        text = text.replace(b"\n" + codecs.BOM_UTF8, b"\n")
    if b"\n " in text and re.search(rb'\n +"', text):
        # Each quoted cell is matched whole, so that the spaces inside one stay.
        text = re.sub(rb'\n(?: +(?!""[^\n]))?("[^"]*+(?>""[^"]*+)*+)', rb"\n\1", text)
    return text


@kernel
def _gather_records(codes: Array, lengths: Array) -> tuple[int, int]:
    """Take the row ends out of `codes` and note the records' lengths. Returns the numbers of each."""
    records = size = start = 0
    for k in range(1, len(codes)):
        code = codes[k]
        codes[size] = code
        size += code != 0
        lengths[records] = size - start
        if code == 0:
            records += 1
            start = size
    return records + (size > start), size
