"""Pseudonyms in place of a column's values."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.groupings.columns import numbered, values_in
from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.arrays.sets import Array

# Fifteen digits and no leading zero: a spreadsheet keeps that many, and a column of numbers stays one.
_LOWEST, _SPAN = np.uint64(10**14), np.uint64(9 * 10**14)


def pseudonyms(dataset: Dataset, column: int, key: bytes, hosts: Array | None = None) -> Rewrite:
    """Each value becomes a keyed hash of itself, so only who has the key can test a guess. Blanks stay.

    Where lines move, each record takes the value of its record in `hosts`.
    """
    runs = dataset.reading.runs
    records = np.sort(runs.counted_records())
    values = numbered(
        runs.source.grid.texts, runs.codes_in(records if hosts is None else hosts[records], column)
    )
    texts = values.texts.cast(pa.large_binary()).to_pylist()
    digests = b"".join(hashlib.blake2b(text, digest_size=8, key=key).digest() for text in texts)
    numbers = arrow.from_numpy(_LOWEST + np.frombuffer(digests, "<u8") % _SPAN).cast(arrow.TEXT)
    # A line that moves to a transaction with a blank must lose its own value.
    changes = (values.of_entries >= 0) | (runs.codes_in(records, column) != BLANK)
    cells = pa.concat_arrays([arrow.strings([""]), numbers])
    return Rewrite(column, records[changes], arrow.take(cells, values.of_entries[changes] + 1), is_whole=True)


def has_only_pseudonyms(dataset: Dataset, column: int) -> bool:
    """For an export that was read back."""
    values = values_in(dataset, column).texts
    return not pc.match_substring_regex(values, r"^[1-9][0-9]{14}$").false_count
