"""Numbering the cells of text that has no quotes.

On short cells this is several times as fast as a CSV reader, and with FIMI files reading is most of the job.
"""

import numpy as np
import pyarrow as pa

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.words import ends_agree, mixed, text_key
from fih_toolbox.model.arrays.kernel import i64, inline_kernel, lean_kernel, trailing_zeros, u64
from fih_toolbox.model.arrays.lanes import BYTE_LANES, copy_words, find_bytes
from fih_toolbox.model.arrays.sets import Array

_LF, _CR = b"\n\r"
_SMALL_TABLE_BITS = (11, 17, 20)


def padded(text: bytes) -> Array:
    """The text and then line ends, so that a search always stops and a wide step stays inside the array."""
    data = np.empty(len(text) + BYTE_LANES, np.uint8)
    data[: len(text)], data[len(text) :] = np.frombuffer(text, np.uint8), _LF
    return data


def number_cells(text: bytes, marks: bytes) -> tuple[Array, Array, pa.Array]:
    """Each line's number of cells, each cell's code, and each code's text."""
    data = padded(text)
    lengths, codes = np.empty((2, len(data)), np.int32)
    pool, ample = np.empty(len(data), np.uint8), len(data).bit_length() + 1
    sizes = [min(bits, ample) for bits in _SMALL_TABLE_BITS]  # A small table stays in the cache.
    for bits in (*sizes, ample):
        slots, room = np.zeros(1 << bits, np.int32), 1 << bits - 1
        keys, offsets = np.empty(room, np.uint64), np.empty(room + 1, np.int64)
        lines, cells, distinct = _number(
            data, marks[0], marks[-1], 64 - bits, slots, keys, offsets, pool, lengths, codes
        )
        if distinct:
            break
    buffers = [pa.py_buffer(part.copy()) for part in (offsets[: distinct + 1], pool[: offsets[distinct]])]
    texts = pa.Array.from_buffers(arrow.TEXT, distinct, [None, *buffers])
    return lengths[:lines], codes[:cells], texts


@inline_kernel
def next_end(data: Array, mark: int, other_mark: int, base: int, found: int) -> tuple[int, int, int]:
    """The place of the next separator, CR or LF in a `padded` text, and the new `base` and `found`.

    `found` has a bit for each that is still to come in the bytes from `base`. Start with `-BYTE_LANES` and 0.
    """
    while not found:
        base += BYTE_LANES
        found = find_bytes(data, base, mark, other_mark, _LF, _CR)
    return base + i64(trailing_zeros(u64(found))), base, found & found - 1


@lean_kernel
def _number(
    data: Array,
    mark: int,
    other_mark: int,
    shift: int,
    slots: Array,
    keys: Array,
    offsets: Array,
    pool: Array,
    lengths: Array,
    codes: Array,
) -> tuple[int, int, int]:
    """Returns the numbers of lines, cells and distinct cells, or zeros if `keys` has no room for them."""
    lines = cells = distinct = line_start = start = found = i64(0)
    offsets[0] = 0
    base, size, last_slot = i64(-BYTE_LANES), len(data) - BYTE_LANES, u64(len(slots) - 1)
    while start < size or cells > line_start:
        end, base, found = next_end(data, mark, other_mark, base, found)
        if end < start:  # The LF after a CR.
            continue
        length = end - start
        key = text_key(data, start, length)
        slot = mixed(key) >> u64(shift)
        while True:
            code = i64(slots[slot]) - 1
            if code < 0:
                if distinct == len(keys):
                    return 0, 0, 0
                code, distinct = distinct, distinct + 1
                slots[slot], keys[code] = distinct, key
                offsets[distinct] = copy_words(data, start, length, pool, offsets[code])
                break
            known = offsets[u64(code)]
            is_alike = keys[u64(code)] == key and offsets[u64(code + 1)] - known == length
            if is_alike and ends_agree(pool, known, data, start, length):
                break
            slot = (slot + u64(1)) & last_slot
        codes[u64(cells)] = code
        cells, start, byte = cells + 1, end + 1, data[u64(end)]
        if (byte == _LF) | (byte == _CR):
            lengths[u64(lines)] = cells - line_start
            lines, line_start = lines + 1, cells
            if byte == _CR and data[u64(start)] == _LF:
                start += 1
    return lines, cells, distinct
