"""Setting a sanitized file, from any tool, beside its original."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.checking.other_places import on_other_sheets, under_unknown_names
from fih_toolbox.files.checking.rereading import read_like
from fih_toolbox.files.checking.second_count import second_counts
from fih_toolbox.files.checking.subsequence import places_in_order
from fih_toolbox.files.dataset import Dataset, Found
from fih_toolbox.files.export.running_numbers import running_order
from fih_toolbox.files.groupings.columns import grouping_columns, regrouped_count
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import BLOCK_CELLS, part, spans, step
from fih_toolbox.files.layouts.numbering import transaction_numbers
from fih_toolbox.files.loading import title
from fih_toolbox.files.sources.grid_edits import NUMBERS
from fih_toolbox.files.sources.text_pool import TextPool
from fih_toolbox.model.arrays.overlap import overlaps
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, offsets_of
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False)
class Marks:
    """What tells a file's transactions apart. With these in hand, the rest of a large file can be let go."""

    name: str
    is_long: bool
    key: tuple[str, ...]
    keys: list[pa.Array] | None
    lines: Array

    @staticmethod
    def of(dataset: Dataset) -> "Marks":
        keys = list(_keys(dataset)) if dataset.reading.runs.keys else None
        return Marks(
            dataset.source.name, dataset.layout == "long", dataset.options.key, keys, _lines(dataset)
        )


def load_pair(
    original: Dataset,
    sanitized_source: Any,
    progress: Progress = SILENT,
    *,
    watched: Sequence[int] | Array = (),
    also_key: Sequence[str] = (),
    check: Callable[[Found], object] = lambda _: None,
) -> tuple[Transactions, Transactions]:
    """The original and the sanitized transactions, with the same names and row for row.

    A missing transaction is empty, and an extra one is empty in the original.

    Args:
        original: The data as it was loaded.
        sanitized_source: A path, or whatever else `load` takes.
        progress: Is told how far the work is.
        watched: The items that the second, blunter counts look for.
        also_key: Columns of the sanitized data to count by, besides those that look like a member's number.
        check: Is given each count of the sanitized data, the reader's own first.
    """
    report, watched = step(progress, f"Reading {title(sanitized_source)}"), np.asarray(watched, np.int64)
    other, found = read_like(original, sanitized_source, part(report, 0, 0.85))
    own = Found(found.rows, found.filled)
    check(own)
    blunt, marks = second_counts(original, other, watched), Marks.of(other)
    elsewhere = list(on_other_sheets(original, other, own, watched)) if len(watched) else []
    for column in grouping_columns(other, range(len(other.columns)), also_key):
        elsewhere.append(regrouped_count(original, other, column, watched))
    del other  # The second counts need only the cells.
    for count in chain(blunt, elsewhere):
        check(count)
    report(0.9)
    rows = paired(original, marks, found.rows)
    if unknown := found.names[len(original.transactions.names) :]:
        check(under_unknown_names(original, rows, unknown, watched))
    before = original.transactions
    if extra := len(rows) - len(before):
        before = replace(
            before, rows=Sets(np.pad(before.rows.offsets, (0, extra), "edge"), before.rows.items)
        )
    if len(found.names) == len(before.names):
        return before, replace(before, rows=rows)
    order = sorted(range(len(found.names)), key=found.names.__getitem__)
    names = tuple(found.names[item] for item in order)
    labels = (*before.labels, *found.names[len(before.names) :])
    descriptions = tuple(labels[item] for item in order) if before.descriptions else None
    first, second = (renumber(side.offsets, side.items, np.argsort(order)) for side in (before.rows, rows))
    return Transactions(first, names, descriptions), Transactions(second, names, descriptions)


def paired(original: Dataset, other: Marks, rows: Sets) -> Sets:
    """The other's rows, each in the place of the original's with its key, its number or its line.

    Where rows were left out and the rest closed up or were numbered anew, they are found in order.
    """
    places = _places_by_key(original, other)
    if places is None:
        return _closest(original, rows, chain(_places_by_line(original, other), _in_order(original, rows)))
    if _is_numbered(original, other):
        return _closest(original, rows, _places_by_number(original, rows, places))
    by_rank = _by_rank(original, rows, other)
    return _closest(original, rows, chain([places], _in_order(original, rows), by_rank))


def _is_numbered(original: Dataset, other: Marks) -> bool:
    return NUMBERS in original.reading.runs.leaving(None) and len(other.key) == 1


def _places_by_key(original: Dataset, other: Marks) -> Array | None:
    """None unless the other file kept the keys. One that numbers its transactions anew is paired in order."""
    if other.keys is None or not original.reading.runs.keys:
        return None
    count, pool = len(original), TextPool()
    for keys in (
        _counting(count, _first_number(other.keys)) if _is_numbered(original, other) else _keys(original)
    ):
        pool.add(keys)
    are_distinct = len(pool) == count
    places = np.concatenate([np.empty(0, np.int32), *map(pool.add, other.keys)])
    if not are_distinct or (not other.is_long and len(ascending(places)) < len(places)):
        return None
    places[places >= count] = -1
    if np.count_nonzero(places >= 0) >= len(places) / 2:
        return places
    if other.is_long and len(places) > count and other.key != original.options.key:
        raise InputError(
            f"{other.name} has no column {listed(original.options.key)}, and "
            f"{listed(other.key)} splits it into more transactions than the original has."
        )
    return None


def _places_by_number(original: Dataset, rows: Sets, places: Array) -> Iterator[Array]:
    """The numbers may be those of our exports, with or without gaps, or another tool's plain count."""
    row_of = np.full(len(original) + 1, -1, np.int32)
    row_of[transaction_numbers(original) - 1] = np.arange(len(original))
    yield row_of[places]
    yield places
    yield from _in_order(original, rows, row_of[:-1], np.argsort(places))
    yield from _in_order(original, rows)


def _by_rank(original: Dataset, rows: Sets, other: Marks) -> Iterator[Array]:
    """Keys that count up keep their order when their gaps are closed, wherever their rows stand."""
    if len(rows) < len(original) and other.keys:
        ours = running_order(pa.concat_arrays(list(_keys(original))))
        theirs = running_order(pa.concat_arrays(other.keys))
        if ours is not None and theirs is not None:
            yield from _in_order(original, rows, ours, theirs)


def _in_order(
    original: Dataset, rows: Sets, ours: Array | None = None, theirs: Array | None = None
) -> Iterator[Array]:
    """The places that make the rows a subsequence of the original's, with each side in a given order."""
    if len(rows) >= len(original):
        return
    if ours is None or theirs is None:
        ours, theirs = np.arange(len(original)), np.arange(len(rows))
    found = places_in_order(original.transactions.rows.take(ours), rows.take(theirs))
    if found is not None:
        places = np.empty(len(rows), np.int32)
        places[theirs] = ours[found]
        yield places


def _places_by_line(original: Dataset, other: Marks) -> Iterator[Array]:
    """Tools differ in whether they keep blank lines."""
    ours, theirs = _lines(original), other.lines
    row_at = np.full(max(ours.max(initial=0), theirs.max(initial=0)) + 1, -1, np.int32)
    row_at[ours] = np.arange(len(ours))
    yield row_at[theirs]
    yield theirs
    yield np.arange(len(theirs))


def _closest(original: Dataset, rows: Sets, pairings: Iterable[Array]) -> Sets:
    """The rows in the places that add the fewest items or, if some are missing, that change no other."""
    best: tuple[tuple[int, bool], Sets] | None = None
    before = original.transactions.rows
    longest = int(max(before.lengths.max(initial=0), rows.lengths.max(initial=0))) + 1
    ours, theirs = (np.bincount(side.lengths, minlength=longest) for side in (before, rows))
    may_be_whole = len(rows) < len(before) and bool((theirs <= ours).all())
    for places in pairings:
        placed = _placed(rows, places, len(original))
        shared = overlaps(before, placed)
        some_shrank = may_be_whole and bool(((shared > 0) & (shared < before.lengths)).any())
        faults = len(placed.items) - int(shared.sum()), some_shrank
        if best is None or faults < best[0]:
            best = faults, placed
        if not any(faults):
            break
    assert best is not None
    return best[1]


def _placed(rows: Sets, places: Array, count: int) -> Sets:
    """Put each row in its place among `count`. Those that have none go after them."""
    if homeless := np.count_nonzero(is_homeless := (places < 0) | (places >= count)):
        places = places.copy()
        places[is_homeless] = count + np.arange(homeless)
    lengths = np.zeros(count + homeless, np.int32)
    lengths[places] = rows.lengths
    placed = Sets(offsets_of(lengths), rows.items)
    if (places[1:] > places[:-1]).all():
        return placed
    items = np.empty_like(rows.items)
    for start, stop in spans(rows.offsets):
        items[placed.positions(places[start:stop])] = rows.between(start, stop).items
    return Sets(placed.offsets, items)


def _keys(dataset: Dataset) -> Iterator[pa.Array]:
    """Each transaction's key as one text, a block at a time."""
    runs = dataset.reading.runs
    for start in range(0, len(dataset), BLOCK_CELLS):
        some = dataset.reading.runs_at(np.arange(start, min(start + BLOCK_CELLS, len(dataset))))
        parts = [arrow.take(runs.source.grid.texts, key[some]) for key in runs.keys]
        yield pc.binary_join_element_wise(*parts, arrow.scalar("\0"))


def _first_number(keys: list[pa.Array]) -> int:
    """A project's later deliveries go on from the numbers of the last."""
    try:
        return max(1, min((pc.min(part.cast(pa.int32())).as_py() for part in keys if len(part)), default=1))
    except pa.ArrowInvalid:
        return 1


def _counting(count: int, first: int) -> Iterator[pa.Array]:
    for start in range(0, count, BLOCK_CELLS):
        yield arrow.from_numpy(np.arange(start, min(start + BLOCK_CELLS, count)) + first).cast(arrow.TEXT)


def _lines(dataset: Dataset) -> Array:
    """Each transaction's line among the lines of data, from 0."""
    rows = np.arange(len(dataset), dtype=np.int32)
    if dataset.layout == "long":
        return rows
    records, remarks = dataset.reading.records_at(rows), dataset.reading.runs.remarks
    lines = records - (dataset.options.header or 0)
    return lines - np.searchsorted(remarks, records) if len(remarks) else lines
