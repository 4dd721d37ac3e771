"""Delimited text as a source. It keeps the file's bytes, so an export changes only the edited cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from fih_toolbox.files.detect.separators import MARKS, find_separator
from fih_toolbox.files.io.blocks import OnFraction, unreported
from fih_toolbox.files.io.decoding import Decoded
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.plain_cells import next_end, padded
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.sources.splitting import Spanning, Split, split
from fih_toolbox.files.sources.text import LINE_END, Dialect, Text
from fih_toolbox.model.arrays.kernel import i64, lean_kernel, u64
from fih_toolbox.model.arrays.lanes import BYTE_LANES
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, offsets_of
from fih_toolbox.model.phrases import counted

_SPMF = re.compile(rb"(\s*[#%].*\n)*\s*@(CONVERTED_FROM_\w+|ITEM=)")
_ITEM_LINE = b"\n@ITEM="
_FENCE = re.compile(rb"\s*```\w*[ \t]*(?=[\r\n])")
_SURPLUS_SPACES = re.compile(rb'("[^"]*")|(?<![^\r\n \t])[ \t]+')
_LF, _CR = b"\n\r"


@dataclass(eq=False, kw_only=True)
class TextSource(Source):
    text: Text
    parts: Split

    @property
    def dialect(self) -> Dialect:
        return self.text.dialect

    def places(self, records: Array) -> list[str]:
        cells, _, breaks = self._of_several_lines
        wrapped = offsets_of(breaks)[np.searchsorted(cells, self.grid.offsets[records])]
        first = len(LINE_END.findall(self.text.head)) + 1
        return [f"line {line}" for line in (first + records + wrapped).tolist()]

    @cached_property
    def _of_several_lines(self) -> Spanning:
        places = np.flatnonzero(self.parts.spanning.breaks)
        return Spanning(*(values[places].astype(np.int64) for values in self.parts.spanning))

    def squared(self, short_header: int | None, width: int) -> Source:
        dialect = self.dialect
        is_aligned = dialect.separator == " " and self._has_runs_of_spaces(width)
        if not is_aligned and short_header is None:
            return self
        lines = b"".join(block.read() for block in self.parts.blocks)
        if is_aligned:
            lines = _SURPLUS_SPACES.sub(rb"\1", lines)
        if short_header is not None:
            ends = [0, *(end.end() for end in islice(LINE_END.finditer(lines), short_header))]
            lines = b'%b""%b%b' % (lines[: ends[-1]], dialect.separator.encode(), lines[ends[-1] :])
        text = Text.of(Decoded(lines, self.text.encoding, self.text.mark), 0, dialect, unreported)
        parts = split(text, unreported)
        return replace(self, text=replace(text, head=self.text.head), parts=parts, grid=parts.grid)

    def _has_runs_of_spaces(self, width: int) -> bool:
        """Whether some row is longer than the table is wide, by more than a space at its end."""
        offsets = self.grid.offsets
        lengths = np.diff(offsets) - (self.grid.codes[offsets[1:] - 1] == BLANK)
        return bool((lengths > width).any()) and not self.grid.codes.all()

    def forget_bytes(self) -> None:
        self.text.blocks.clear()
        self.parts.blocks.clear()

    def check_quotes(self, width: int | None) -> None:
        cells, separators, breaks = self._of_several_lines
        # Between two stray quotes lie whole rows, with all their separators.
        swallows = separators > 0 if width is None else separators == breaks * (width - 1)
        if not swallows.any():
            return
        records = self.grid.record_of(cells)
        refused = swallows
        if width is not None:  # Among many addresses or remarks of several lines, a few look so by chance.
            columns = cells - self.grid.offsets[records]
            refused = swallows & (2 * np.bincount(columns, swallows) >= np.bincount(columns))[columns]
        if refused.any():
            cause = "a quote is not closed on this line, and takes in the lines after it."
            raise self.fault(records[refused.argmax()], cause)
        self.notes.append(
            f"Read {counted(swallows.sum(), 'quoted cell')} of several lines as text, from "
            f"{self.place(records[swallows.argmax()])}. If that holds rows of data, close its quote."
        )

    def check_closed(self) -> None:
        """Arrow forgives a quote that is left open until the next one. The strict reader does not."""
        cells = self._of_several_lines.cells
        if not len(cells) and not self.parts.unclosed:
            return
        records = self.grid.record_of(cells)
        if self.parts.unclosed:
            records = records[records < len(self.grid) - 1]
        for some, lines in self.lines(ascending(records)):
            if not _is_strict_csv(lines.items, self.dialect.separator):
                is_strict = [_is_strict_csv(lines[k], self.dialect.separator) for k in range(len(lines))]
                if not all(is_strict):
                    raise self.fault(some[is_strict.index(False)], "a quote is opened and not closed.")
        if self.parts.unclosed and not self.partial:
            raise self.fault(len(self.grid) - 1, "a quote is opened and never closed.")

    def lines(self, records: Array) -> Iterator[tuple[Array, Sets]]:
        """Those of some ascending records that each block holds, and their bytes."""
        firsts = self.parts.block_records
        for block, some in enumerate(np.split(records, records.searchsorted(firsts[1:-1]))):
            if len(some):
                text, starts, _, bounds = self.cells(block)
                yield some, Sets(starts[bounds], text).take(some - firsts[block])

    def cells(self, block: int) -> tuple[Array, Array, Array, Array]:
        """A block's `padded` bytes, where its cells start (and it ends), where they end, and its records."""
        text = padded(self.parts.read(block))
        first, last = self.parts.block_records[block : block + 2]
        bounds = self.grid.offsets[first : last + 1].astype(np.int64)
        cells, separators, breaks = self.parts.spanning
        part = slice(*np.searchsorted(cells, bounds[[0, -1]].astype(cells.dtype)))
        inner = np.zeros(bounds[-1] - bounds[0], np.int64)
        inner[cells[part] - bounds[0]] = separators[part].astype(np.int64) + breaks[part].astype(np.int64)
        starts, ends = np.zeros(len(inner) + 1, np.int64), np.empty(len(inner), np.int64)
        _find_cells(text, self.dialect.marks[0], self.dialect.marks[-1], inner, starts, ends)
        return text, starts, ends, bounds - bounds[0]


def find_dialect(text: bytes, name: str, suffix: str, options: ReadOptions) -> Dialect:
    """SPMF's files alone have no quotes."""
    if _SPMF.match(text) or (b"@" in text and _ITEM_LINE in text):
        return Dialect(options.separator or " ", quote=None)
    return Dialect(options.separator or find_separator(text, name, suffix))


def dialect_signs(lines: bytes) -> set[bytes]:
    """What these lines have of the few things that `find_dialect` looks for beyond a text's start."""
    signs = {mark for mark in map(str.encode, MARKS) if mark in lines}
    return signs | {_ITEM_LINE} if b"@" in lines and _ITEM_LINE in b"\n" + lines else signs


def open_text(text: Text, name: str, report: OnFraction, partial: bool) -> TextSource:
    parts, is_spmf = split(text, report), text.dialect.quote is None
    source = TextSource(
        name=name,
        grid=parts.grid,
        layout="baskets" if is_spmf else None,
        settled={"separator": text.dialect.separator, "encoding": text.encoding},
        partial=partial,
        text=text,
        parts=parts,
        is_spmf=is_spmf,
    )
    if fence := _FENCE.match(parts.read(0)):
        line = len(LINE_END.findall(fence[0]))
        raise source.fault(line, "this is a code fence (```), not data. Delete it, and the one at the end.")
    source.check_closed()
    return source


def _is_strict_csv(records: Array, separator: str) -> bool:
    """The `csv` module would do, but for its limit on a cell's length."""
    mark = re.escape(separator).encode()
    spaces = b"" if separator == " " else b" *+"
    cell = rb'%b(?:"(?>[^"]++|"")*+"%b|(?!")[^%b\r\n]*+)' % (spaces, spaces, mark)
    return bool(re.fullmatch(rb"(?>%b(?:[%b\r\n]|\Z))*+" % (cell, mark), records.tobytes()))


@lean_kernel
def _find_cells(data: Array, mark: int, other_mark: int, inner: Array, starts: Array, ends: Array) -> None:
    """Find each cell's bytes in a `padded` text, given how many separators and line breaks lie inside it."""
    base, size = i64(-BYTE_LANES), len(data) - BYTE_LANES
    found = at = end = i64(0)
    for cell in range(len(inner)):
        for _ in range(inner[cell] + 1):
            if at == size:
                end = size
                break
            end, base, found = next_end(data, mark, other_mark, base, found)
            at = min(end + 1, size)
            if data[u64(end)] == _CR and at < size and data[u64(at)] == _LF:
                _, base, found = next_end(data, mark, other_mark, base, found)
                at += 1
        ends[cell], starts[cell + 1] = end, at
