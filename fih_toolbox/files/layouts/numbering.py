"""The numbers that stand in an export for a key of several columns."""

import hashlib

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.layout import Arrivals
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.model.arrays.sets import Array


def transaction_numbers(dataset: Dataset) -> Array:
    """Each transaction's number, from 1.

    Where transactions' lines are scattered, counting in order of appearance would mark those that lost their
    first line: their numbers would come late. So the order is drawn from a hash of the original with its
    keys, which `verify` can repeat and a recipient cannot. What one release wrote, later ones must pair.
    """
    runs, count = dataset.reading.runs, len(dataset)
    assert isinstance(runs, LongRuns)
    if runs.are_together:
        return np.arange(1, count + 1, dtype=np.int32)
    seed = hashlib.sha256(dataset.transactions.digest)
    for _, key in sorted(zip(runs.roles.keys, runs.keys, strict=True), key=lambda pair: pair[0]):
        seed.update(arrow.joined_bytes(arrow.take(runs.source.grid.texts, key)))
    draws = np.frombuffer(hashlib.shake_128(seed.digest()).digest(8 * count), "<u8")
    bits = np.uint64(count.bit_length())  # Each draw carries its number in its lowest bits.
    order = np.sort(draws << bits | np.arange(1, count + 1, dtype=np.uint64))
    return (order & np.uint64((1 << int(bits)) - 1)).astype(np.int32)


def record_numbers(dataset: Dataset, dropped: Array, arrivals: Arrivals, given: Array | None = None) -> Array:
    """Each record's transaction's number, or 0. Unless the numbers are `given`, they have no gaps."""
    runs = dataset.reading.runs
    assert isinstance(runs, LongRuns)
    own, of_run = dataset.reading.runs_at(np.arange(len(dataset))), np.zeros(len(runs.entries), np.int32)
    stays = np.ones(len(runs.source.grid), bool)
    stays[dropped] = stays[runs.lines[arrivals.entries]] = False
    if given is None:
        numbers = transaction_numbers(dataset)
        is_used = np.zeros(len(numbers) + 1, bool)
        has_lines = np.logical_or.reduceat(stays[runs.lines], runs.entries.offsets[:-1])
        has_lines[arrivals.runs] = True
        is_used[numbers] = has_lines[own]
        given = np.cumsum(is_used, dtype=np.int32)[numbers]
    of_run[own] = given
    of_record = np.zeros(len(stays), np.int32)
    of_record[runs.lines] = np.repeat(of_run, runs.entries.lengths)
    of_record[runs.lines[arrivals.entries]] = of_run[arrivals.runs]
    return of_record
