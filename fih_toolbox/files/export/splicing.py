"""Editing delimited text in its own bytes, so that what is not edited stays exactly as it was."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.export.cell_styles import CellStyles
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, streamed
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.grid_edits import Arranged, GridEdits, Rewrite, arrange, find_models
from fih_toolbox.files.sources.plain_cells import padded
from fih_toolbox.files.sources.text import LINE_END
from fih_toolbox.model.arrays.kernel import lean_kernel, u64
from fih_toolbox.model.arrays.lanes import copy_words
from fih_toolbox.model.arrays.sets import Array, Sets

_LF, _CR = b"\n\r"
_SAMPLE_ROWS, _SAMPLE_CELLS = 500, 5_000
_ATTRIBUTE = re.compile(rb"(?im)^[ \t]*@attribute\b[^\r\n]*\r?\n?")


def spliced(source: TextSource, edits: GridEdits, report: OnFraction) -> Iterator[bytes]:
    """The file's bytes after the edits, a block at a time."""
    text = source.text
    yield text.mark + _head(source, edits).decode().encode(text.encoding)
    for block in _with_line_ends(source, edits, _Splicer(source, edits).blocks(report)):
        yield block if text.encoding == "utf-8" else block.decode().encode(text.encoding)


def _head(source: TextSource, edits: GridEdits) -> bytes:
    """An ARFF header declares only the columns that leave."""
    if edits.columns is None:
        return edits.head
    stays = (column in edits.columns for column in range(len(source.columns or ())))
    return _ATTRIBUTE.sub(lambda line: line[0] if next(stays) else b"", edits.head)


def _with_line_ends(source: TextSource, edits: GridEdits, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Keep the lines apart where blocks meet, and end the file as the source ends."""
    held = b""
    for block in filter(None, blocks):
        yield held
        held = b"\r" + block if held.endswith(b"\r") and block.startswith(b"\n") else block
    count = len(source.grid)
    if count and not source.parts.read(len(source.parts.blocks) - 1).endswith((b"\r", b"\n")):
        if edits.order is not None or not edits.kept(count - 1, count)[0]:
            held = held.removesuffix(b"\n").removesuffix(b"\r")
        if held[-1:] in (b"", b"\r", b"\n") and len(edits.dropped) < count:
            # Without a line end, an emptied last line would not be there at all.
            held += b"\r" if held.endswith(b"\r") else _usual_line_end(source)
    yield held


def _usual_line_end(source: TextSource) -> bytes:
    found = LINE_END.search(source.parts.read(0)[:65_536])
    return found[0] if found else b"\n"


class _Splicer:
    def __init__(self, source: TextSource, edits: GridEdits) -> None:
        self._source, self._edits, self._grid = source, edits, source.grid
        self._cells_of: dict[int, pa.Array] = {}

    def blocks(self, report: OnFraction) -> Iterator[bytes]:
        blocks = range(len(self._source.parts.blocks))
        if (order := self._edits.kept_order()) is None:
            return streamed(self._edited, blocks, report)
        lines = list(streamed(self._splice, blocks, report))
        if len(lines[-1].items) and lines[-1].items[-1] not in (_LF, _CR):  # The last line may not stay last.
            end = np.frombuffer(_usual_line_end(self._source), np.uint8)
            lines[-1].offsets[-1] += len(end)
            lines[-1] = Sets(lines[-1].offsets, np.append(lines[-1].items, end))
        whole = Sets.join(*lines)
        return (whole.take(some).items.tobytes() for some in np.array_split(order, len(blocks)))

    def _edited(self, block: int) -> bytes:
        if self._edits.touch(self._grid, *self._source.parts.block_records[block : block + 2]):
            return self._splice(block).items.tobytes()
        return self._source.parts.read(block)

    def _splice(self, block: int) -> Sets:
        """The bytes of each record that stays."""
        first, last = self._source.parts.block_records[block : block + 2]
        text, starts, ends, bounds = self._source.cells(block)
        new = arrange(self._grid, self._edits, first, last)
        froms, tos = starts[new.picks], ends[new.picks]
        places, cells = self._new_cells(new, partial(_as_texts, text, starts, ends), bounds)
        if len(places):
            spans = len(text) + arrow.bounds(cells) - arrow.bounds(cells)[0]
            froms[places], tos[places] = spans[:-1], spans[1:]
            text = np.concatenate([text, padded(arrow.joined_bytes(cells))])
        size = (
            len(text)
            + len(new.records)
            + (int((tos - froms).sum()) + len(froms) if self._edits.are_baskets else 0)
        )
        out = Sets(np.zeros(len(new.records) + 1, np.int64), np.empty(size, np.uint8))
        separator = self._source.dialect.marks[0] if self._edits.are_baskets else 0
        _join(
            text,
            starts,
            ends,
            bounds,
            new.records,
            new.offsets,
            froms,
            tos,
            separator,
            out.offsets,
            out.items,
        )
        return Sets(out.offsets, out.items[: out.offsets[-1]])

    def _new_cells(
        self, new: Arranged, olds: Callable[[], pa.Array], bounds: Array
    ) -> tuple[Array, pa.Array]:
        """The cells that cannot be copied as they were, and their bytes."""
        if not len(new.written) and not self._has_spaces:
            return new.written, new.texts
        styles = self._styles
        cells = styles.quoted(new.texts, self._are_quoted[new.rewrites])
        if (
            self._edits.numbers is not None
            and len(cells)
            and new.texts[0].as_py() == self._edits.numbers_heading
        ):
            is_quoted = np.array([styles.is_quoted(olds()[2 * int(new.picks[0])].as_py())])
            cells = pa.concat_arrays([styles.quoted(new.texts[:1], is_quoted), cells[1:]])
        if not self._has_spaces:
            return new.written, cells

        owners = np.repeat(np.arange(len(new.records)), np.diff(new.offsets))
        columns, is_last = np.arange(len(owners)) - new.offsets[owners], np.diff(owners, append=-1) != 0
        records = new.records[owners]
        old_columns, was_last = new.picks - bounds[records], new.picks + 1 == bounds[records + 1]
        is_moved = (is_last != was_last) | ((columns == 0) != (old_columns == 0))
        if self._edits.columns is not None:  # Each column takes its own alignment along.
            columns = np.where(columns == 0, 0, np.maximum(old_columns, 1))
        is_moved |= columns != old_columns
        is_moved[new.written] = False
        moved = np.flatnonzero(is_moved)
        places = np.concatenate([new.written, moved])
        cells = pa.concat_arrays([cells, arrow.take(olds(), 2 * new.picks[moved])])
        return places, styles.spaced(cells, columns[places], is_last[places])

    @cached_property
    def _has_spaces(self) -> bool:
        source = self._source
        return source.dialect.separator != " " and b" " in source.parts.read(0) and self._styles.has_spaces

    @cached_property
    def _are_quoted(self) -> Array:
        """For each rewrite, and last for NUMBERS, whether its texts get quotes that they do not need."""
        return np.array(
            [*map(self._is_quoted, self._edits.rewrites), self._has_quotes and self._styles.quotes_all]
        )

    def _is_quoted(self, rewrite: Rewrite) -> bool:
        """R writes `"yes"` but `NA`, so one text goes by the cells that already have it."""
        if not self._has_quotes:
            return False
        texts = pc.unique(rewrite.texts)
        if len(texts) != 1 or self._styles.quoted(texts, np.zeros(1, bool)) != texts:
            return self._styles.quotes(rewrite.column)
        for column in (rewrite.column, None):
            (model,) = find_models(self._grid, self._edits.header, texts, column)
            if model >= 0:
                return self._styles.is_quoted(self._cell(int(model)))
        if texts[0].as_py() == self._source.missing:
            return self._styles.quotes_all and not self._source.missing
        return self._styles.quotes(rewrite.column)

    @cached_property
    def _has_quotes(self) -> bool:
        parts, quote = self._source.parts, self._source.dialect.quote
        return quote is not None and any(quote.encode() in parts.read(k) for k in range(len(parts.blocks)))

    def _cell(self, cell: int) -> str:
        firsts = self._grid.offsets[self._source.parts.block_records]
        block = int(np.searchsorted(firsts, cell, "right")) - 1
        if block not in self._cells_of:
            self._cells_of = {block: _as_texts(*self._source.cells(block)[:3])}
        return self._cells_of[block][2 * (cell - int(firsts[block]))].as_py()

    @cached_property
    def _styles(self) -> CellStyles:
        grid, records = self._grid, self._source.parts.block_records
        block = min(int(np.searchsorted(records, self._edits.header, "right")), len(records) - 1) - 1
        first = min(max(records[block], self._edits.header), records[block + 1])
        enough = int(np.searchsorted(grid.offsets, grid.offsets[first] + _SAMPLE_CELLS)) + 20
        last = min(records[block + 1], first + _SAMPLE_ROWS, enough)
        bounds = (grid.offsets[first : last + 1] - grid.offsets[records[block]]).tolist()
        cells = _as_texts(*self._source.cells(block)[:3])[: 2 * bounds[-1]].to_pylist()[::2]
        rows = zip(pairwise(bounds), grid.filled(first, last), strict=True)
        return CellStyles([cells[a:b] for (a, b), filled in rows if filled], self._source.dialect)


def _as_texts(text: Array, starts: Array, ends: Array) -> pa.Array:
    """Each cell as it is written, and after it its separator or line end."""
    bounds = np.empty(len(starts) + len(ends), np.int64)
    bounds[::2], bounds[1::2] = starts, ends
    return pa.Array.from_buffers(
        arrow.TEXT, len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(text)]
    )


@lean_kernel
def _join(
    text: Array,
    starts: Array,
    ends: Array,
    bounds: Array,
    records: Array,
    offsets: Array,
    froms: Array,
    tos: Array,
    separator: int,
    out_offsets: Array,
    out: Array,
) -> None:
    """Write each new record's cells, with the old one's separators as far as they go, and its line end."""
    size = 0
    for row in range(len(records)):
        first, last = bounds[records[row]], bounds[records[row] + 1] - 1
        for cell in range(offsets[row], offsets[row + 1]):
            if cell > offsets[row]:
                old = first + cell - offsets[row] - 1
                out[size] = text[ends[old]] if old < last else separator
                size += 1
            size = copy_words(text, froms[u64(cell)], tos[u64(cell)] - froms[u64(cell)], out, size)
        if size and out[size - 1] == _CR and ends[last] < starts[last + 1] and text[ends[last]] == _LF:
            out[size] = _CR  # Or an emptied line would only complete the line end before it.
            size += 1
        size = copy_words(text, ends[last], starts[last + 1] - ends[last], out, size)
        out_offsets[row + 1] = size
