"""Setting a sanitized file, from any tool, beside its original."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.rereading import read_like
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.overlap import overlaps
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.set_ops import renumber
from fih_toolbox.model.sets import Array, Sets, offsets_of
from fih_toolbox.model.transactions import Transactions


def load_pair(original: Dataset, sanitized_source: Any) -> tuple[Transactions, Transactions]:
    """The original and the sanitized transactions, with the same names and row for row.

    A missing transaction is empty, and an extra one is empty in the original.
    """
    other, found = read_like(original, sanitized_source)
    if _have_keys(original, other) and _keys_match(original, other):
        rows = paired_by_key(original, other, found.rows)
    else:
        rows = _paired_by_line(original, other, found.rows)
    before = original.transactions
    extra = np.full(len(rows) - len(before), before.occurrences)
    sides = [Sets(np.append(before.rows.offsets, extra), before.rows.items), rows]
    if len(found.names) == len(before.names):
        return replace(before, rows=sides[0]) if len(extra) else before, replace(before, rows=rows)
    order = sorted(range(len(found.names)), key=found.names.__getitem__)
    names = tuple(found.names[item] for item in order)
    labels = (*before.labels, *found.names[len(before.names) :])
    descriptions = tuple(labels[item] for item in order) if before.descriptions else None
    first, second = (renumber(side.offsets, side.items, np.argsort(order)) for side in sides)
    return Transactions(first, names, descriptions), Transactions(second, names, descriptions)


def paired_by_key(original: Dataset, other: Dataset, rows: Sets) -> Sets:
    """The other's rows, each in the place of the original's with its key or, failing that, its number."""
    return _placed(rows, _places_by_key(original, other), len(original))


def _places_by_key(original: Dataset, other: Dataset) -> Array:
    ours, theirs = _keys(original), _keys(other)
    if len(original.options.key) > 1 and len(other.options.key) == 1:
        ours = pc.cast(arrow.from_numpy(np.arange(1, len(original) + 1)), arrow.TEXT)
    return arrow.to_numpy(
        pc.coalesce(pc.index_in(theirs, ours), arrow.from_numpy(np.array([-1]))[0]), np.int64
    )


def _keys_match(original: Dataset, other: Dataset) -> bool:
    """Whether the other file kept the keys. One that numbers its transactions anew is paired in order."""
    if np.count_nonzero(_places_by_key(original, other) >= 0) >= len(other) / 2:
        return True
    if other.layout == "long" and len(other) > len(original) and other.options.key != original.options.key:
        raise InputError(
            f"{other.source.name} has no column {listed(original.options.key)}, and "
            f"{listed(other.options.key)} splits it into more transactions than the original has."
        )
    return False


def _keys(dataset: Dataset) -> Any:
    runs = dataset.reading.runs
    kept = dataset.reading.runs_at(np.arange(len(dataset)))
    parts = [arrow.take(runs.source.grid.texts, key[kept]) for key in runs.keys]
    return pc.binary_join_element_wise(*parts, arrow.scalar("\0"))


def _have_keys(original: Dataset, other: Dataset) -> bool:
    return all(
        one.reading.runs.keys and (one.layout == "long" or len(pc.unique(_keys(one))) == len(one))
        for one in (original, other)
    )


def _placed(rows: Sets, places: Array, count: int) -> Sets:
    """Put each row in its place among `count`. Those whose place is -1 go after them."""
    homeless = places < 0
    places = np.where(homeless, count + np.cumsum(homeless) - 1, places)
    lengths = np.zeros(count + int(homeless.sum()), np.int64)
    lengths[places] = rows.lengths
    in_order = bool((places[1:] > places[:-1]).all())
    return Sets(offsets_of(lengths), rows.items if in_order else rows.take(np.argsort(places)).items)


def _paired_by_line(original: Dataset, other: Dataset, rows: Sets) -> Sets:
    """Tools differ in whether they keep blank lines, so take the pairing that adds the fewest items."""
    before, count = original.transactions.rows, len(original)
    ours, theirs = _lines(original), _lines(other)
    row_at = np.full(max(ours.max(initial=0), theirs.max(initial=0)) + 1, -1)
    row_at[ours] = np.arange(count)
    best: tuple[int, Sets] | None = None
    for places in (row_at[theirs], theirs, np.arange(len(rows))):
        placed = _placed(rows, np.where(places < count, places, -1), count)
        added = len(placed.items) - int(overlaps(before, placed).sum())
        if best is None or added < best[0]:
            best = added, placed
        if not added:
            break
    assert best is not None
    return best[1]


def _lines(dataset: Dataset) -> Array:
    """Each transaction's line among the lines of data, from 0."""
    if dataset.layout == "long":
        return np.arange(len(dataset))
    records, skipped = dataset.reading.records, dataset.reading.runs.remarks
    return records - (dataset.options.header or 0) - np.searchsorted(skipped, records)
