"""Setting a sanitized file, from any tool, beside its original."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.loading import interpret
from fih_toolbox.files.long import LongRuns
from fih_toolbox.files.opening import open_source
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.source import Source
from fih_toolbox.files.vocabulary import listed, quoted
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.kernel import kernel
from fih_toolbox.model.progress import SILENT
from fih_toolbox.model.set_ops import renumber
from fih_toolbox.model.sets import Array, Sets, offsets_of
from fih_toolbox.model.transactions import Transactions


def load_pair(original: Dataset, sanitized_source: Any) -> tuple[Transactions, Transactions]:
    """The original and the sanitized transactions, with the same names and row for row.

    A missing transaction is empty, and an extra one is empty in the original.
    """
    other, found = _read_like(original, sanitized_source)
    rows = paired_by_key(original, other, found.rows) if _have_keys(original, other) else None
    if rows is None:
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


def in_terms_of(original: Dataset, other: Dataset) -> Transactions:
    """The other's rows with the original's item ids. New items get the ids after those."""
    names, vocabulary = original.transactions.names, original.reading.vocabulary
    rows = other.transactions.rows
    if other.transactions.names == names:
        return replace(original.transactions, rows=rows)
    ids, new = [], list[str]()
    for name in other.transactions.names:
        if matches := vocabulary.matches(name):
            ids.append(matches[0] if len(matches) == 1 else -2)
        else:
            ids.append(len(names) + len(new))
            new.append(name)
    if -2 in ids:
        name = other.transactions.names[ids.index(-2)]
        items = listed(names[item] for item in vocabulary.matches(name))
        raise InputError(f"{_name(other)} has {quoted(name)}, which could be any of the original's {items}.")
    rows = renumber(rows.offsets, rows.items, np.array(ids, np.int32))
    return Transactions(rows, (*names, *new)) if new else replace(original.transactions, rows=rows)


def paired_by_key(original: Dataset, other: Dataset, rows: Sets) -> Sets:
    """The other's rows, each in the place of the original's with its key or, failing that, its number."""
    ours, theirs = _keys(original), _keys(other)
    if len(original.options.key) > 1 and len(other.options.key) == 1:
        ours = pc.cast(arrow.from_numpy(np.arange(1, len(original) + 1)), arrow.TEXT)
    places = pc.coalesce(pc.index_in(theirs, ours), arrow.from_numpy(np.array([-1], np.int32))[0])
    return _placed(rows, arrow.to_numpy(places, np.int64), len(original))


def _name(dataset: Dataset) -> str:
    return dataset.reading.runs.source.name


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
        added = _count_added(before.offsets, before.items, placed.offsets, placed.items)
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


@kernel
def _count_added(offsets: Array, items: Array, new_offsets: Array, new_items: Array) -> int:
    added = len(new_items)
    for row in range(len(offsets) - 1):
        at = offsets[row]
        for k in range(new_offsets[row], new_offsets[row + 1]):
            while at < offsets[row + 1] and items[at] < new_items[k]:
                at += 1
            added -= at < offsets[row + 1] and items[at] == new_items[k]
    return added


def _read_like(original: Dataset, given: Any) -> tuple[Dataset, Transactions]:
    """Read the sanitized file in the way that finds the most of the original's items.

    A secret that is missed because of a different separator or header would pass for hidden.
    """
    known = len(original.transactions.names)
    best: tuple[tuple[int, int], Dataset, Transactions] | None = None
    faults: list[InputError] = []
    for other in _readings(original, given, faults):
        found = _without_excluded(original, in_terms_of(original, other))
        familiar = int(np.count_nonzero(found.rows.items < known))
        score = familiar, familiar - found.occurrences
        if best is None or score > best[0]:
            best = score, other, found
        if familiar == found.occurrences and not _header_holds_items(original, other):
            break
    if best is None:
        raise faults[0]
    (familiar, _), other, found = best
    strange = found.names[known:]
    vocabulary = original.reading.vocabulary
    joined = [
        name
        for name in strange
        if len(parts := re.split(r"\s*[,;|\t]\s*", name)) > 1 or len(parts := name.split()) > 1
        if all(vocabulary.matches(part) for part in parts if part)
    ]
    if joined or familiar < found.occurrences / 2:
        if faults and not familiar:
            raise faults[0]
        raise InputError(
            f"{_name(other)} cannot be compared with {_name(original)}: it has items that the original "
            f"lacks, such as {listed(joined or strange, 3)}. Save it with the original's layout and separator."
        )
    return other, found


def _readings(original: Dataset, given: Any, faults: list[InputError]) -> Iterator[Dataset]:
    """The readings that work, the most like the original's first. The faults of the others are noted."""
    old = original.options
    if isinstance(given, Dataset):
        yield given
        return
    if isinstance(given, Iterator):
        given = list(given)
    base = ReadOptions(case="keep", label="", quantity="", max_unpacked_mb=old.max_unpacked_mb)
    like = replace(base, separator=old.separator, sheet=old.sheet, item=old.item)
    # Told by their bytes, UTF-8 and UTF-16 need no help. Another encoding may have been named for a reason.
    for opening in dict.fromkeys([like, replace(like, encoding=old.encoding), base]):
        try:
            source, _ = open_source(given, opening, SILENT)
        except InputError as error:
            faults.append(error)
            continue
        for options in _ways(original, source, base):
            try:
                yield interpret(source, options)
            except InputError as error:
                faults.append(error)


def _ways(original: Dataset, source: Source, base: ReadOptions) -> Iterator[ReadOptions]:
    old, runs = original.options, original.reading.runs
    same = replace(base, layout=old.layout, key=old.key, item=old.item if old.layout == "long" else None)
    header = old.header or 0
    titled = source.columns is None and source.grid.rows(0, header) == runs.source.grid.rows(0, header)
    if titled and (runs.source.columns is None or old.layout == "baskets"):
        yield replace(same, header=header)
    yield same
    if isinstance(runs, LongRuns):
        ours = replace(same, **runs.roles_among(runs.leaving(None)))
        yield replace(ours, header=min(header, 1) if runs.source.columns is None else None)
        yield replace(same, key=())
    yield replace(base, layout=old.layout, header=0 if old.layout == "baskets" else None)
    yield base


def _header_holds_items(original: Dataset, other: Dataset) -> bool:
    """Whether baskets were skipped as a heading that the original does not have."""
    header, grids = other.options.header or 0, [one.reading.runs.source.grid for one in (original, other)]
    if (
        other.layout != "baskets"
        or grids[0].rows(0, header) == grids[1].rows(0, header)
        and original.options.header
    ):
        return False
    return any(original.reading.vocabulary.matches(cell) for row in grids[1].rows(0, header) for cell in row)


def _without_excluded(original: Dataset, found: Transactions) -> Transactions:
    """Another tool may keep items that were excluded from the original. They are not new."""
    known, excluded = (
        len(original.transactions.names),
        set(map(str.casefold, original.reading.vocabulary.excluded)),
    )
    stays = np.array([True] * known + [name.casefold() not in excluded for name in found.names[known:]])
    if stays.all():
        return found
    rows = renumber(found.rows.offsets, found.rows.items, np.where(stays, np.cumsum(stays) - 1, -1))
    return Transactions(rows, tuple(name for name, kept in zip(found.names, stays, strict=True) if kept))
