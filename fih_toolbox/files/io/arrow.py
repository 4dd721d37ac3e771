"""Crossing between Arrow, NumPy and Python. `pa.array` and `to_numpy` would import pandas, which is slow."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io.formulas import FORMULA_START, GUARD, NEGATIVE_NUMBER
from fih_toolbox.model.arrays.sets import Array, offsets_of

TEXT = pa.large_string()


def from_numpy(values: Array) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_numpy(values: pa.Array, dtype: type = np.int32) -> Array:
    """A writable copy of an array that has no nulls."""
    values = values.cast(pa.from_numpy_dtype(np.uint8 if dtype is bool else dtype))
    if not len(values):
        return np.empty(0, dtype)
    return np.frombuffer(values.buffers()[1], dtype, len(values) + values.offset)[values.offset :].copy()


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    return pa.Array.from_buffers(TEXT, len(encoded), [None, *map(pa.py_buffer, (offsets, b"".join(encoded)))])


def scalar(text: str) -> pa.Scalar:
    return strings([text])[0]


def take(values: pa.Array, indices: Array) -> pa.Array:
    return values.take(from_numpy(indices))


def encode(values: pa.Array) -> tuple[Array, pa.Array]:
    """Each value's number, and the distinct values in order of first appearance."""
    coded = pc.dictionary_encode(values)
    return to_numpy(coded.indices), coded.dictionary


def bounds(texts: pa.Array) -> Array:
    """Where each text starts in their buffer, and where the last ends."""
    return np.frombuffer(texts.buffers()[1], np.int64)[texts.offset :][: len(texts) + 1]


def joined_bytes(texts: pa.Array) -> pa.Buffer:
    """All the texts end to end, without a copy."""
    start, stop = bounds(texts)[[0, -1]].tolist()
    return texts.buffers()[2][start:stop]


def starts_with_any(texts: pa.Array, marks: str) -> Array:
    """Which texts start with one of these ASCII marks. It is far quicker than a pattern."""
    edges = bounds(texts)
    if edges[0] == edges[-1]:
        return np.zeros(len(texts), bool)
    is_mark = np.zeros(256, bool)
    is_mark[list(marks.encode())] = True
    firsts = np.frombuffer(texts.buffers()[2], np.uint8).take(edges[:-1], mode="clip")
    return is_mark.take(firsts) & (edges[1:] > edges[:-1])


def matching(texts: pa.Array, pattern: str) -> Array:
    """Which texts hold a match of a regular expression, in RE2's syntax."""
    return to_numpy(pc.match_substring_regex(texts, pattern), bool)


def from_mask(mask: Array) -> pa.Array:
    return from_numpy(mask.view(np.uint8)).cast(pa.bool_())


def sort_order(texts: pa.Array) -> Array:
    """UTF-8 bytes sort as their code points do."""
    return to_numpy(pc.sort_indices(texts), np.int64)


def guarded_column(cells: pa.Array) -> pa.Array:
    """`formulas.guarded` for an Arrow array of texts."""
    risky = pc.match_substring_regex(cells, FORMULA_START.pattern)
    if not risky.true_count:
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, NEGATIVE_NUMBER.pattern))
    return pc.if_else(risky, pc.binary_join_element_wise(scalar(GUARD), cells, scalar("")), cells)
