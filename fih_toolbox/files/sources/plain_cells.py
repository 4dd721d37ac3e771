"""Numbering the cells of text that has no quotes.

On short cells this is several times as fast as a CSV reader, and with FIMI files reading is most of the job.
"""

import numpy as np
import pyarrow as pa

from fih_toolbox.files.io import arrow
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array

_LF, _CR = b"\n\r"
_SMALL_TABLE_BITS = (16, 19)
#: A cell's key is its bytes in base 257, which for this many is the cell itself.
_EXACT_BYTES = 7


def number_cells(text: bytes, marks: bytes) -> tuple[Array, Array, pa.Array]:
    """Each line's number of cells, each cell's code, and each code's text."""
    data = np.append(np.frombuffer(text, np.uint8), np.uint8(_LF))  # Ends the last cell, so no loop checks.
    ends_cell = np.zeros(256, bool)
    ends_cell[[*marks, _LF, _CR]] = True
    lengths, codes = np.empty((2, len(data)), np.int32)
    pool = np.empty(len(data), np.uint8)
    for bits in (*_SMALL_TABLE_BITS, len(data).bit_length() + 1):  # A small table stays in the cache.
        slots, room = np.zeros(1 << bits, np.int32), 1 << bits - 1
        keys, offsets = np.empty(room, np.uint64), np.empty(room + 1, np.int64)
        lines, cells, distinct = _number(
            data, ends_cell, 64 - bits, slots, keys, offsets, pool, lengths, codes
        )
        if distinct:
            break
    buffers = [pa.py_buffer(part.copy()) for part in (offsets[: distinct + 1], pool[: offsets[distinct]])]
    texts = pa.Array.from_buffers(arrow.TEXT, distinct, [None, *buffers])
    return lengths[:lines].copy(), codes[:cells].copy(), texts


@kernel
def _number(
    data: Array,
    ends_cell: Array,
    shift: int,
    slots: Array,
    keys: Array,
    offsets: Array,
    pool: Array,
    lengths: Array,
    codes: Array,
) -> tuple[int, int, int]:
    """Returns the numbers of lines, cells and distinct cells, or zeros if `keys` has no room for them."""
    lines = cells = distinct = line_start = 0
    offsets[0] = 0
    one = np.uint64(1)
    at, size, last_slot = np.uint64(0), np.uint64(len(data) - 1), np.uint64(len(slots) - 1)
    while at < size or cells > line_start:
        start, key = at, np.uint64(0)
        while not ends_cell[data[at]]:
            key = key * np.uint64(257) + np.uint64(data[at])
            at += one
        length = np.int64(at - start)
        slot = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(shift)
        while True:
            code = slots[slot] - 1
            if code < 0:
                if distinct == len(keys):
                    return 0, 0, 0
                code, distinct = distinct, distinct + 1
                slots[slot], keys[code], offsets[distinct] = distinct, key, offsets[code] + length
                for k in range(length):
                    pool[offsets[code] + k] = data[np.int64(start) + k]
                break
            if keys[code] == key and offsets[code + 1] - offsets[code] == length:
                differences = 0
                for k in range(length if length > _EXACT_BYTES else 0):
                    differences |= pool[np.uint64(offsets[code] + k)] ^ data[start + np.uint64(k)]
                if not differences:
                    break
            slot = (slot + one) & last_slot
        codes[cells] = code
        cells += 1
        if data[at] == _LF or data[at] == _CR:
            lengths[lines] = cells - line_start
            lines, line_start = lines + 1, cells
            if data[at] == _CR and data[at + one] == _LF:
                at += one
        at += one
    return lines, cells, distinct
