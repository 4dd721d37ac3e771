"""Editing delimited text in its own bytes, so that what is not edited stays exactly as it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, streamed
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.grid_edits import Arranged, GridEdits, arrange
from fih_toolbox.model.kernel import kernel
from fih_toolbox.model.sets import Array, offsets_of

_LF, _SPACE = b"\n "


@dataclass(eq=False)
class Splicer:
    source: TextSource

    def spliced(self, edits: GridEdits, report: OnFraction) -> Iterator[bytes]:
        """The file's bytes after the edits, a block at a time."""
        encoding = self.source.text.encoding
        yield self.source.text.mark + self.source.text.head.decode().encode(encoding)
        for block in streamed(
            lambda block: self._splice(block, edits), range(len(self.source.parts.blocks)), report
        ):
            yield block if encoding == "utf-8" else block.decode().encode(encoding)

    def _splice(self, block: int, edits: GridEdits) -> bytes:
        first, last = self.source.parts.block_records[block : block + 2]
        if not edits.touch(self.source.grid, first, last):
            return self.source.parts.read(block)
        text, starts, ends, bounds = self.source.cells(block)
        new = arrange(self.source.grid, edits, first, last)
        text = np.append(text, np.uint8(_LF))  # So that even an empty last cell has a first byte.
        froms, tos = starts[new.picks], ends[new.picks]
        if self._spaced:  # In "a, b" the space belongs to the separator, so a new first cell sheds it.
            leads = new.offsets[:-1][np.diff(new.offsets) > 0]
            moved = text[starts[bounds[new.records]]][np.diff(new.offsets) > 0] != _SPACE
            froms[leads] += moved & (text[froms[leads]] == _SPACE)
        texts = self._styled(new, text, froms[new.written], edits)
        spans = len(text) + offsets_of(arrow.to_numpy(pc.binary_length(texts)))
        froms[new.written], tos[new.written] = spans[:-1], spans[1:]
        if len(texts):
            text = np.concatenate([text, np.frombuffer(arrow.joined_bytes(texts), np.uint8)])
        out = np.empty(len(text), np.uint8)
        size = _join(text, starts, ends, bounds, new.records, new.offsets, froms, tos, out)
        spliced = out[:size].tobytes()
        is_last_unended = len(new.records) and ends[bounds[new.records[-1] + 1] - 1] == starts[-1]
        if is_last_unended and spliced[-1:] in (b"", b"\r", b"\n"):
            # Without a line end, an emptied last line would not be there at all.
            return spliced + self._line_end
        return spliced

    def _styled(self, new: Arranged, text: Array, olds: Array, edits: GridEdits) -> pa.Array:
        """New cells' texts, spaced and quoted like the cells that they replace, so that none stands out."""
        blank = arrow.to_numpy(pc.binary_length(new.texts)) == 0
        padding = text[olds] == _SPACE
        spaced = np.where(blank, self._spaced and ~np.isin(new.written, new.offsets), padding)
        quoted = (
            (text[olds + padding] == ord('"')) & (~blank | self._quotes_blanks) & (not self.source.missing)
        )
        if edits.numbers is not None:
            quoted &= self._quotes_all
        quoted |= arrow.to_numpy(pc.match_substring(new.texts, self.source.dialect.separator), bool)
        before = arrow.take(arrow.strings(["", '"', " ", ' "']), quoted + 2 * spaced)
        after = arrow.take(arrow.strings(["", '"']), quoted.astype(np.int64))
        return pc.binary_join_element_wise(before, new.texts, after, arrow.scalar(""))

    @cached_property
    def _start(self) -> bytes:
        return self.source.parts.read(0)[:65_536]

    @cached_property
    def _line_end(self) -> bytes:
        return next((end for end in (b"\r\n", b"\n", b"\r") if end in self._start), b"\n")

    @cached_property
    def _spaced(self) -> bool:
        mark = self.source.dialect.separator.encode()
        return mark != b" " and self._start.count(mark + b" ") > self._start.count(mark) / 2

    @cached_property
    def _quotes_all(self) -> bool:
        mark = self.source.dialect.separator.encode()
        return self._start.count(b'"' + mark + b'"') > 0.9 * self._start.count(mark)

    @cached_property
    def _quotes_blanks(self) -> bool:
        mark = re.escape(self.source.dialect.separator.encode())
        return self._quotes_all or bool(re.search(mark + rb'""(%b|\r|\n)' % mark, self._start))


@kernel
def _join(
    text: Array,
    starts: Array,
    ends: Array,
    bounds: Array,
    records: Array,
    offsets: Array,
    froms: Array,
    tos: Array,
    out: Array,
) -> int:
    """Write each new record's cells, with the separators and the line end of the old one."""
    size = 0
    for row in range(len(records)):
        first, last = bounds[records[row]], bounds[records[row] + 1] - 1
        for cell in range(offsets[row], offsets[row + 1]):
            if cell > offsets[row]:
                out[size] = text[ends[first + cell - offsets[row] - 1]]
                size += 1
            for at in range(froms[cell], tos[cell]):
                out[size] = text[at]
                size += 1
        for at in range(ends[last], starts[last + 1]):
            out[size] = text[at]
            size += 1
    return size
