"""The cells of a source, whatever held them."""

import datetime
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import (
    BLOCK_CELLS,
    Growing,
    OnFraction,
    code_type,
    offset_type,
    reported,
    spans,
    streamed,
    unreported,
)
from fih_toolbox.files.sources.text import Block
from fih_toolbox.files.sources.text_pool import TextPool
from fih_toolbox.files.vocabulary import SPACES, tidy
from fih_toolbox.model.arrays.kernel import lean_kernel, u32
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.errors import InputError

BLANK = 0
#: Equal values of these types have one spelling. True equals 1, and a time equals one in another zone.
_SPELLED_BY_VALUE = frozenset({str, int, float, datetime.date})


class CodedRows(NamedTuple):
    """A block of records, with codes of its own. Its spellings may be untidy and may repeat."""

    lengths: Array
    codes: Array
    spellings: pa.Array

    @staticmethod
    def of_columns(columns: Sequence[tuple[Array, pa.Array]]) -> "CodedRows":
        """From each column's codes and spellings."""
        spellings = pa.concat_arrays([spellings for _, spellings in columns])
        by_column, first = np.empty((len(columns), len(columns[0][0])), code_type(len(spellings))), 0
        for out, (codes, own) in zip(by_column, columns, strict=True):
            out[:] = codes + first
            first += len(own)
        return CodedRows(np.full(by_column.shape[1], len(columns)), by_column.T.ravel(), spellings)


class _Packed:
    """A grid's records, as each block's compressed lengths and codes."""

    def __init__(self, records: Sets) -> None:
        def packed(span: tuple[int, int]) -> tuple[Block, Block]:
            offsets = records.offsets[span[0] : span[1] + 1]
            lengths, codes = np.diff(offsets), records.items[offsets[0] : offsets[-1]]
            return Block.of(lengths.view(np.uint8).data, True), Block.of(codes.view(np.uint8).data, True)

        self._blocks = list(streamed(packed, spans(records.offsets)))
        self._shapes = [(len(array), array.dtype) for array in (records.offsets, records.items)]

    def unpacked(self) -> Sets:
        offsets, codes = (np.zeros(*shape) for shape in self._shapes)
        record = 0
        for lengths, cells in streamed(lambda pair: (pair[0].read(), pair[1].read()), self._blocks):
            first, ends = offsets[record], np.cumsum(np.frombuffer(lengths, offsets.dtype))
            offsets[record + 1 :][: len(ends)] = first + ends
            record += len(ends)
            codes[first : offsets[record]] = np.frombuffer(cells, codes.dtype)
        return Sets(offsets, codes)


class Grid:
    """Record `r` is the cells `offsets[r]:offsets[r + 1]`, and cell `c` reads `texts[codes[c]]`.

    The texts are tidy and distinct, and the first is empty. The arrays have the narrowest types that will do.
    """

    def __init__(self, offsets: Array, codes: Array, texts: pa.Array) -> None:
        self._records: Sets | _Packed = Sets(offsets, codes)
        self._count, self.texts = len(offsets) - 1, texts

    @staticmethod
    def of_blocks(blocks: Iterable[CodedRows]) -> "Grid":
        offsets, codes, texts, size = Growing(), Growing(), TextPool(), 0
        offsets.extend(np.zeros(1, np.int32))
        texts.add(arrow.strings([""]))
        for block in blocks:
            new_codes = texts.add(_tidied(block.spellings))
            codes.extend(_recoded(block.codes, new_codes.astype(code_type(len(texts)))))
            offsets.extend(size + np.cumsum(block.lengths, dtype=offset_type(size + len(block.codes))))
            size += len(block.codes)
        return Grid(offsets.array, codes.array, texts.finish())

    @staticmethod
    def of_values(
        rows: Sequence[Sequence[Any]], values: Sequence[Any], report: OnFraction = unreported
    ) -> "Grid":
        """From rows of Python values, and the same values laid end to end."""
        offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
        return Grid.of_blocks(
            CodedRows(np.diff(offsets[start : stop + 1]), *spell_all(values[offsets[start] : offsets[stop]]))
            for start, stop in reported(spans(offsets), report)
        )

    def __len__(self) -> int:
        return self._count

    @property
    def records(self) -> Sets:
        """A view for arithmetic over records. Unlike true sets, they are unsorted and have repeats."""
        records = self._records
        if isinstance(records, _Packed):
            records = self._records = records.unpacked()
        return records

    @property
    def offsets(self) -> Array:
        return self.records.offsets

    @property
    def codes(self) -> Array:
        return self.records.items

    def pack(self) -> None:
        """Hold the cells compressed until they are next used. The texts stay as they are."""
        if isinstance(records := self._records, Sets):
            self._records = _Packed(records)

    def filled(self, start: int, stop: int) -> Array:
        """How many cells of each of these records are not blank."""
        block = self.records.between(start, stop)
        if not len(blanks := np.flatnonzero(block.items == BLANK)):
            return block.lengths
        return block.lengths - np.diff(np.searchsorted(blanks, block.offsets))

    def record_of(self, cells: Array) -> Array:
        return self.records.owners_at(cells)

    def column(self, records: Array, column: int) -> Array:
        codes = np.empty(len(records), self.codes.dtype)
        for start in range(0, len(records), BLOCK_CELLS):
            part = slice(start, start + BLOCK_CELLS)
            codes[part] = self.codes.take(self.offsets.take(records[part]) + column)
        return codes

    def spell(self, codes: Array) -> list[str]:
        return arrow.take(self.texts, codes).to_pylist()

    def rows(self, start: int, stop: int) -> list[list[str]]:
        bounds = self.offsets[start : stop + 1].tolist()
        if len(bounds) < 2:
            return []
        cells = self.spell(self.codes[bounds[0] : bounds[-1]])
        return [cells[a - bounds[0] : b - bounds[0]] for a, b in pairwise(bounds)]


def _recoded(codes: Array, new_codes: Array) -> Array:
    out = np.empty(len(codes), new_codes.dtype)
    _look_up(new_codes, codes, out)
    return out


@lean_kernel
def _look_up(table: Array, codes: Array, out: Array) -> None:
    """NumPy's `take` would copy the codes to 64 bits."""
    for k in range(len(codes)):
        out[k] = table[u32(codes[k])]


def _tidied(spellings: pa.Array) -> pa.Array:
    if not len(spellings) or _are_bare_ascii(spellings):
        return spellings
    texts = pc.utf8_trim(spellings, SPACES)
    # Any part of a normalized text is normalized, so one look at them all is usually enough.
    if unicodedata.is_normalized("NFC", str(arrow.joined_bytes(texts), "utf-8")):
        return texts
    foreign = pc.invert(pc.string_is_ascii(texts))
    # Arrow's own normalization does not compose in every supported version.
    return pc.replace_with_mask(texts, foreign, arrow.strings(map(tidy, texts.filter(foreign).to_pylist())))


def _are_bare_ascii(texts: pa.Array) -> bool:
    """Whether none has a byte beyond ASCII, or a space at an end. It is far quicker than trimming."""
    data, edges = np.frombuffer(arrow.joined_bytes(texts), np.int8), arrow.bounds(texts)
    if not len(data):
        return True
    starts = edges - edges[0]
    firsts, lasts = data.take(starts, mode="clip"), data.take(starts - 1, mode="clip")
    return bool(data.min() >= 0 and min(firsts.min(), lasts.min()) > ord(" "))


def spell_all(values: Sequence[Any]) -> tuple[Array, pa.Array]:
    """Each Python value's number, and the text for each number."""
    keys = values
    if not _SPELLED_BY_VALUE.issuperset(map(type, values)):
        keys = [value if type(value) in _SPELLED_BY_VALUE else spell(value) for value in values]
    numbers = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    codes = np.fromiter(map(numbers.__getitem__, keys), np.int32, len(keys))
    return codes, arrow.strings(map(spell, numbers))


def spell(value: Any) -> str:
    """A typed cell as text. Spreadsheets and DataFrames hold the code 42 as 42.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, list | tuple | set | frozenset | dict | np.ndarray):
        raise InputError(f"An item must be text or a number, not the {type(value).__name__} {value!r:.60}.")
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
