"""Reading a sanitized file in the terms of its original."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.checking.loose_names import loosely, without_renaming
from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import to_amount
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, part, unreported
from fih_toolbox.files.loading import OPENING_SHARE, interpret
from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.files.sources.grid_edits import NUMBERS
from fih_toolbox.files.sources.opening import open_source
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import fold
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import occurring
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed, quoted
from fih_toolbox.model.transactions import Transactions

_MANY_ENTRIES = 5_000_000


def make_room(original: Dataset) -> None:
    """The original and its sanitized copy side by side are the peak of a large job's memory."""
    if len(original.reading.runs.entries.items) > _MANY_ENTRIES:
        from fih_toolbox.model.system.memory import release_memory

        if original.layout == "long":  # In the other layouts the cells are few, or are the entries.
            original.source.grid.pack()
        pa.default_memory_pool().release_unused()
        release_memory()


def in_terms_of(original: Dataset, other: Dataset) -> Transactions:
    """The other's rows with the original's item ids. New items get the ids after those."""
    names, vocabulary = original.transactions.names, original.reading.vocabulary
    rows = other.transactions.rows
    if other.transactions.names == names:
        return replace(original.transactions, rows=rows)

    @cache
    def by_loose_name() -> dict[str, list[int]]:
        found = defaultdict(list)
        for item, own in enumerate(names):
            found[loosely(own)].append(item)
        return found

    def renamed(name: str) -> list[int]:
        found = by_loose_name().get(loosely(name)) or by_loose_name().get(loosely(without_renaming(name)), [])
        return found if len(found) == 1 else []

    ids, new = [], list[str]()
    for name in other.transactions.names:
        if matches := vocabulary.matches(name) or renamed(name):
            ids.append(matches[0] if len(matches) == 1 else -2)
        else:
            ids.append(len(names) + len(new))
            new.append(name)
    if -2 in ids:
        name = other.transactions.names[ids.index(-2)]
        items = listed(names[item] for item in vocabulary.matches(name))
        raise InputError(
            f"{other.source.name} has {quoted(name)}, which could be any of the original's {items}."
        )
    rows = renumber(rows.offsets, rows.items, np.array(ids, np.int32))
    return Transactions(rows, (*names, *new)) if new else replace(original.transactions, rows=rows)


def read_like(original: Dataset, given: Any, report: OnFraction) -> tuple[Dataset, Transactions]:
    """Read the sanitized file in the way that finds the most of the original's items.

    A secret that is missed because of a different separator or header would pass for hidden.
    """
    known = len(original.transactions.names)
    best: tuple[tuple[int, int], Dataset, Transactions] | None = None
    faults: list[InputError] = []
    for other in _readings(original, given, faults, report):
        found = _without_excluded(original, in_terms_of(original, other))
        if not found.occurrences and not _is_emptied(original, other):
            faults.append(_unlike(original, other, "none of the original's items are found in it"))
            continue
        familiar = int(found.item_counts[:known].sum())
        score = familiar, familiar - found.occurrences
        if best is None or score > best[0]:
            best = score, other, found
        is_plausible = familiar >= 0.9 * found.occurrences > original.transactions.occurrences / 2
        is_plausible |= _has_same_columns(original, other) and len(found.names) == known
        is_split = not _lists_among(original, found.names[known:])
        if is_plausible and is_split and not _header_holds_items(original, other):
            break
    if best is None:
        raise faults[0]
    (familiar, _), other, found = best
    strange = found.names[known:]
    joined = _lists_among(original, strange)
    if joined or familiar < found.occurrences / 2:
        if faults and not familiar:
            raise faults[0]
        lacking = listed(joined or strange, 3)
        raise _unlike(original, other, f"it has items that the original lacks, such as {lacking}")
    return other, found


def read_sheet(original: Dataset, path: Path | str, sheet: str) -> tuple[Dataset, bool] | None:
    """A sheet with its hidden cells, and whether it reads like the original. If not, each row is a basket."""
    options = replace(_plain_options(original), sheet=sheet, with_hidden=True)
    source, _ = open_source(path, options, unreported)
    if not source.grid.codes.any():
        return None
    try:
        return read_like(original, source, unreported)[0], True
    except InputError:
        lines = replace(options, layout="baskets", key=NO_KEY, header=0, item_separator="", comment="")
        return interpret(source, replace(lines, quantity="")), False


def _has_same_columns(original: Dataset, other: Dataset) -> bool:
    """Then few items are no sign of a misreading."""
    is_table = original.layout in ("onehot", "table") and other.layout == original.layout
    return is_table and other.columns == original.columns and other.options.key == original.options.key


def _plain_options(original: Dataset) -> ReadOptions:
    """What holds for any file that is compared with the original. Nothing is excluded from it."""
    old = original.options
    return ReadOptions(
        case=old.case, label="", with_hidden=old.with_hidden, max_unpacked_mb=old.max_unpacked_mb
    )


def _unlike(original: Dataset, other: Dataset, cause: str) -> InputError:
    return InputError(
        f"{other.source.name} cannot be compared with {original.source.name}: {cause}. "
        "Save it with the original's layout and separator."
    )


def _is_emptied(original: Dataset, other: Dataset) -> bool:
    """Whether a file that shows no items has none. Misread, its text can pass for a header or for keys."""
    grid = other.source.grid
    cells = arrow.take(grid.texts, occurring(grid.codes, len(grid.texts)))
    new = cells.filter(pc.invert(pc.is_in(cells, original.source.grid.texts))).to_pylist()
    headings = set(map(fold, (*original.columns, original.reading.runs.heading(NUMBERS))))
    return all(fold(cell) in headings or to_amount(cell) is not None for cell in new)


def _readings(
    original: Dataset, given: Any, faults: list[InputError], report: OnFraction
) -> Iterator[Dataset]:
    """The readings that work, the most like the original's first. The faults of the others are noted."""
    old = original.options
    if isinstance(given, Dataset):
        yield given
        return
    if isinstance(given, Iterator):
        given = list(given)
    base, top = _plain_options(original), original.source.grid.rows(0, old.header or 0)
    make_room(original)
    like = replace(base, separator=old.separator, sheet=old.sheet, item=old.item)
    # Told by their bytes, UTF-8 and UTF-16 need no help. Another encoding may have been named for a reason.
    openings = [like, replace(like, encoding=old.encoding), base, replace(base, separator=" ")]
    seen = []
    for opening in dict.fromkeys(openings):
        try:
            source = (
                given
                if isinstance(given, Source)
                else open_source(given, opening, part(report, 0, OPENING_SHARE), keep=False)[0]
            )
            if not len(source.grid):
                raise InputError(f"{source.name} is empty.")
        except InputError as error:
            faults.append(error)
            continue
        for options in () if source.settled in seen else dict.fromkeys(_ways(original, top, source, base)):
            try:
                yield interpret(source, options, part(report, OPENING_SHARE, 1))
            except InputError as error:
                faults.append(error)
        seen.append(source.settled)


def _ways(
    original: Dataset, top: list[list[str]], source: Source, base: ReadOptions
) -> Iterator[ReadOptions]:
    """`top` has the original's rows down to its header."""
    old, runs = original.options, original.reading.runs
    same = replace(base, layout=old.layout, item_separator=old.item_separator, comment=old.comment)
    same = replace(same, quantity=old.quantity if old.layout == "baskets" else "", **runs.roles_among(None))
    header = old.header or 0
    tops = [list(map(sorted, rows)) for rows in (source.grid.rows(0, header), top)]
    titled = source.columns is None and tops[0] == tops[1]  # The columns may be in another order.
    if source.columns is None and set(source.grid.rows(0, 1)[0]) <= set(runs.source.columns or ()):
        yield replace(same, header=1)  # Names that stood outside the grid are now its first row.
    if titled and (runs.source.columns is None or old.layout == "baskets"):
        yield replace(same, header=header)
    yield same
    if runs.leaving(None) != tuple(range(len(runs.columns))):
        ours = replace(same, **runs.roles_among(runs.leaving(None)))
        yield replace(ours, header=min(header, 1) if runs.source.columns is None else None)
    yield replace(same, key=())
    yield replace(same, key=NO_KEY)
    yield replace(base, layout=old.layout, header=0 if old.layout == "baskets" else None)
    yield base


def _header_holds_items(original: Dataset, other: Dataset) -> bool:
    """Whether baskets were skipped as a heading that the original does not have."""
    skipped = other.source.grid.rows(0, other.options.header or 0)
    if other.layout != "baskets" or skipped == original.source.grid.rows(0, original.options.header or 0):
        return False
    return any(original.reading.vocabulary.matches(cell) for row in skipped for cell in row)


def _lists_among(original: Dataset, names: Sequence[str]) -> list[str]:
    """The names that are really several of the original's items, behind another separator."""
    spaced = bool(names) and any(" " in name for name in original.transactions.names)
    separator = re.compile(r"[,;|\t]+" if spaced else r"[,;|\s]+")
    is_item = original.reading.vocabulary.matches
    return [
        name
        for name in names
        if len(parts := separator.split(name)) > 1 and all(map(is_item, filter(None, parts)))
    ]


def _without_excluded(original: Dataset, found: Transactions) -> Transactions:
    """Another tool may keep items that were excluded from the original. They are not new."""
    known, excluded = len(original.transactions.names), set(map(fold, original.reading.vocabulary.excluded))
    stays = np.array([True] * known + [fold(name) not in excluded for name in found.names[known:]])
    if stays.all():
        return found
    rows = renumber(found.rows.offsets, found.rows.items, np.where(stays, np.cumsum(stays) - 1, -1))
    return Transactions(rows, tuple(name for name, kept in zip(found.names, stays, strict=True) if kept))
