"""Steps of kernels that hash and compare texts eight bytes at a time. An array needs eight bytes to spare."""

import numpy as np

from fih_toolbox.model.arrays.kernel import inline_kernel, u64
from fih_toolbox.model.arrays.lanes import word_at
from fih_toolbox.model.arrays.sets import Array

#: For each length up to a word's, the bits of that many bytes.
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


@inline_kernel
def mixed(key: int) -> int:
    """Distinct keys stay distinct, and every bit has a say in the highest ones."""
    return (key ^ key >> u64(29)) * u64(0x9E3779B97F4A7C15)


@inline_kernel
def first_word(data: Array, start: int, length: int) -> int:
    return u64(word_at(data, start)) & _MASKS[u64(min(length, 8))]


@inline_kernel
def text_key(data: Array, start: int, length: int) -> int:
    """Two texts of one length are the same if their keys and their ends agree."""
    key, at = first_word(data, start, length), 8
    while at < length:
        key = mixed(key) + u64(word_at(data, start + min(at, length - 8)))
        at += 8
    return key


@inline_kernel
def ends_agree(data: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """Whether two texts are the same in all the words that follow their first."""
    at = length - 8
    while at > 0 and word_at(data, start + at) == word_at(other, other_start + at):
        at -= 8
    return at <= 0
