"""Numbering texts as they arrive.

Arrow's dictionary encoding cannot be fed a block at a time, and takes over 100 bytes for each distinct text.
A long file has millions of keys.
"""

import numpy as np
import pyarrow as pa

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import BLOCK_CELLS, Growing
from fih_toolbox.files.io.words import ends_agree, first_word, mixed, text_key
from fih_toolbox.model.arrays.kernel import i64, kernel, lean_kernel, prefetch, u64
from fih_toolbox.model.arrays.sets import Array

_FULLEST, _LOOK_AHEAD = 0.75, 8


class TextPool:
    """The distinct texts, in order of first appearance."""

    def __init__(self) -> None:
        self._bytes, self._offsets = Growing(), Growing()
        self._offsets.extend(np.zeros(1, np.int64))
        self._slots = np.zeros(16, np.int64)  # A text's hash, above its code plus one.

    def __len__(self) -> int:
        return len(self._offsets.array) - 1

    def add(self, texts: pa.Array) -> Array:
        """Each text's code."""
        codes = np.empty(len(texts), np.int32)
        for start in range(0, len(texts), BLOCK_CELLS):
            self._add(texts[start : start + BLOCK_CELLS], codes[start : start + BLOCK_CELLS])
        return codes

    def finish(self) -> pa.Array:
        parts = (pa.py_buffer(part.array) for part in (self._offsets, self._bytes))
        return pa.Array.from_buffers(arrow.TEXT, len(self), [None, *parts])

    def _add(self, texts: pa.Array, codes: Array) -> None:
        known, bounds = len(self), arrow.bounds(texts)
        if (needed := int((known + len(texts)) / _FULLEST)) >= len(self._slots):
            old, self._slots = self._slots, np.zeros(1 << needed.bit_length(), np.int64)
            _move(old, self._slots)
        self._offsets.extend(bounds[1:] - bounds[0] + len(self._bytes.array))
        self._bytes.extend(np.frombuffer(arrow.joined_bytes(texts), np.uint8))
        self._bytes.extend(np.zeros(8, np.uint8))  # The last text is read a word at a time too.
        hashes = np.zeros(len(texts) + 3 * _LOOK_AHEAD, np.int64)
        count = _number(self._bytes.array, self._offsets.array, known, self._slots, hashes, codes)
        self._offsets.cut(count + 1)
        self._bytes.cut(int(self._offsets.array[-1]))


@kernel
def _move(old: Array, slots: Array) -> None:
    for entry in old:
        if entry:
            slot = (entry >> 32) & (len(slots) - 1)
            while slots[slot]:
                slot = (slot + 1) & (len(slots) - 1)
            slots[slot] = entry


@lean_kernel
def _number(data: Array, offsets: Array, known: int, slots: Array, hashes: Array, codes: Array) -> int:
    """Code the texts after the `known` ones, and close up over their repeats. Returns how many remain."""
    for k in range(len(codes)):
        start = offsets[known + k]
        hashes[k] = mixed(text_key(data, start, offsets[known + k + 1] - start)) >> u64(33)
    count, end, last_slot = known, offsets[known], len(slots) - 1
    for k in range(len(codes)):
        # A text that is known takes three reads from memory, each of which tells where the next is.
        prefetch(slots, i64(hashes[k + 3 * _LOOK_AHEAD] & last_slot))
        prefetch(offsets, i64(slots[hashes[k + 2 * _LOOK_AHEAD] & last_slot] & 0xFFFFFFFF))
        prefetch(data, i64(offsets[max(0, (slots[hashes[k + _LOOK_AHEAD] & last_slot] & 0xFFFFFFFF) - 1)]))
        start, end, slot = end, offsets[known + k + 1], hashes[k] & last_slot
        while slots[slot]:
            code = (slots[slot] & 0xFFFFFFFF) - 1
            if slots[slot] >> 32 == hashes[k] and offsets[code + 1] - offsets[code] == end - start:
                length, old = end - start, offsets[code]
                if first_word(data, old, length) == first_word(data, start, length) and ends_agree(
                    data, old, data, start, length
                ):
                    break
            slot = (slot + 1) & last_slot
        if not slots[slot]:
            for at in range(end - start):
                data[u64(offsets[count] + at)] = data[u64(start + at)]
            offsets[count + 1] = offsets[count] + end - start
            count += 1
            slots[slot] = hashes[k] << 32 | count
        codes[k] = (slots[slot] & 0xFFFFFFFF) - 1
    return count
