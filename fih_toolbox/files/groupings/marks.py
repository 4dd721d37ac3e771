"""Hashes by which a transaction, or a member, is known again in a later file. Projects store them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.groupings.columns import numbered
from fih_toolbox.files.io import arrow
from fih_toolbox.files.vocabulary import fold
from fih_toolbox.model.arrays.kernel import kernel, u64
from fih_toolbox.model.arrays.sets import Array


class Fingerprints(NamedTuple):
    keys: Array  #: Of each transaction's key. Empty if the data has none.
    contents: Array  #: Of each transaction's items.


def fingerprints(dataset: Dataset) -> Fingerprints:
    data, runs = dataset.transactions, dataset.reading.runs
    of_items = hashed(arrow.strings(map(fold, data.names))) >> np.uint64(32)
    contents = data.rows.totals(of_items.astype(np.int64)).astype(np.uint32)
    keys, own = np.zeros(len(data) if runs.keys else 0, np.uint64), np.arange(len(data))
    for codes in runs.keys:
        values = numbered(runs.source.grid.texts, codes[dataset.reading.runs_at(own)])
        keys = (
            keys * np.uint64(0x9E3779B97F4A7C15)
            + np.append(hashed(values.texts), np.uint64(0))[values.of_entries]
        )
    return Fingerprints(keys, contents)


def hashed(texts: pa.Array) -> Array:
    """64 bits for each text, the same in every release."""
    hashes = np.empty(len(texts), np.uint64)
    if len(texts):
        bounds = arrow.bounds(texts)
        _hash_texts(bounds - bounds[0], np.frombuffer(arrow.joined_bytes(texts), np.uint8).copy(), hashes)
    return hashes


@kernel
def _hash_texts(bounds: Array, letters: Array, hashes: Array) -> None:
    for index in range(len(hashes)):
        bits = u64(0xCBF29CE484222325)
        for k in range(bounds[index], bounds[index + 1]):
            bits = (bits ^ u64(letters[k])) * u64(0xBF58476D1CE4E5B9)
            bits ^= bits >> u64(29)
        hashes[index] = bits * u64(0x94D049BB133111EB)
