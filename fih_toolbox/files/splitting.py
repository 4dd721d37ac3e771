"""Delimited text to cells, on all cores.

Text with quotes goes to Arrow's CSV reader. That wants equal rows, and baskets are ragged, so it is shown one
column: each separator becomes a line break, and each line break becomes a ROW_END cell.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.decoding import ROW_END, UNUSED
from fih_toolbox.files.edits import no_indices
from fih_toolbox.files.grid import Grid, unify
from fih_toolbox.files.plain_cells import number_cells
from fih_toolbox.model.kernel import CORES, in_parallel, kernel
from fih_toolbox.model.sets import Array, offsets_of

_SMALLEST_BLOCK, _LARGEST_BLOCK = 400_000, 2_100_000
_LONGEST_CELL = 1_000_000
_BREAK = b"\n" + ROW_END + b"\n"
LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    comment: str | None = None  #: A line that starts with this reads as blank.

    @property
    def marks(self) -> bytes:
        """The bytes that part cells. Where spaces do, so do tabs."""
        return b" \t" if self.separator == " " else self.separator.encode()


class Spanning(NamedTuple):
    """The quoted cells that hold separators or line breaks, and how many of each."""

    cells: Array
    separators: Array
    breaks: Array


class Split(NamedTuple):
    grid: Grid
    spanning: Spanning
    #: Where each block starts in the text and among the records, and where the last ends.
    block_bytes: list[int]
    block_records: list[int]
    #: Whether the text ends inside quotes. The last record is then the one that opened them.
    unclosed: bool


class _Block(NamedTuple):
    lengths: Array
    codes: Array
    spellings: pa.Array
    spanning: Spanning
    open_bytes: int  #: The length of a last cell whose quote is still open.


def split(text: bytes, start: int, dialect: Dialect, report: Callable[[float], None]) -> Split:
    size = min(max((len(text) - start) // CORES, _SMALLEST_BLOCK), _LARGEST_BLOCK)
    cuts = [start]
    while cuts[-1] < len(text) or len(cuts) == 1:
        line_end = LINE_END.search(text, cuts[-1] + size)
        cuts.append(line_end.end() if line_end else len(text))

    blocks: list[_Block] = []
    bounds = [start]
    parsed = in_parallel(lambda span: _parse(text, *span, dialect), pairwise(cuts))
    for end, block in zip(cuts[1:], parsed, strict=True):
        if blocks and blocks[-1].open_bytes:  # The last cut fell inside a quoted cell.
            if blocks[-1].open_bytes > _LONGEST_CELL:
                break
            del blocks[-1], bounds[-1]
            block = _parse(text, bounds[-1], end, dialect)
        blocks.append(block)
        bounds.append(end)
        report(end / max(1, len(text)))

    block_records = offsets_of(np.array([len(block.lengths) for block in blocks])).tolist()
    unclosed = bool(blocks[-1].open_bytes)
    return Split(*_assemble(blocks, block_records), bounds, block_records, unclosed)


def _assemble(blocks: list[_Block], block_records: list[int]) -> tuple[Grid, Spanning]:
    """Join the blocks, letting go of each as it is copied."""
    new_codes, texts = unify([block.spellings for block in blocks])
    firsts = offsets_of(np.array([len(block.codes) for block in blocks]))
    codes, offsets = np.empty(firsts[-1], np.int32), np.zeros(block_records[-1] + 1, np.int64)
    spanning = []
    for new, first, record in zip(new_codes, firsts, block_records, strict=False):
        block = blocks.pop(0)
        _recode(block.codes, new, codes[first:])
        offsets[record + 1 :][: len(block.lengths)] = first + np.cumsum(block.lengths)
        spanning.append(block.spanning._replace(cells=block.spanning.cells + first))
    return Grid(offsets, codes, texts), Spanning(*map(np.concatenate, zip(*spanning, strict=True)))


def _parse(text: bytes, start: int, stop: int, dialect: Dialect) -> _Block:
    nothing = Spanning(no_indices(), no_indices(), no_indices())
    special = filter(None, (dialect.quote, dialect.escape, dialect.comment))
    if all(text.find(mark.encode(), start, stop) < 0 for mark in special):
        return _Block(*number_cells(memoryview(text)[start:stop], dialect.marks), nothing, 0)

    import pyarrow.csv

    column = _one_column(text[start:stop], dialect)
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(column),
        pyarrow.csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(column) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=UNUSED.decode(),
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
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
    return _Block(lengths, codes, spellings, spanning, open_bytes)


def _one_column(text: bytes, dialect: Dialect) -> bytes:
    """The text with a cell a line. It starts with ROW_END, so that this gets the code 0."""
    marks, quote = dialect.marks, dialect.quote
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if dialect.comment and dialect.comment.encode() in text:
        comment = rb"(?m)^[ \t]*" + re.escape(dialect.comment.encode()) + b".*"
        text = re.sub(comment, lambda line: marks * line[0].count(marks) + b" ", text)
    text = b"".join([ROW_END, b"\n", text.replace(b"\n", _BREAK), b"" if text.endswith(b"\n") else _BREAK])
    text = text.translate(bytes.maketrans(marks, b"\n" * len(marks)))
    if quote and b"\n " in text:  # Arrow sees a quote only at the very start of a cell.
        text = re.sub(rb"\n +%b(?!%b[^\n])" % (quote.encode(), quote.encode()), b"\n" + quote.encode(), text)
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


@kernel
def _recode(codes: Array, new_codes: Array, out: Array) -> None:
    for k in range(len(codes)):
        out[k] = new_codes[codes[k]]
