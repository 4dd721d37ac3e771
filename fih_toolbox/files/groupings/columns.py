"""Which columns regroup the lines or name the items, and the baskets that they give."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fih_toolbox.files.checking.naming_columns import usual_names
from fih_toolbox.files.dataset import Dataset, Found
from fih_toolbox.files.detect.headings import are_moments, has_role
from fih_toolbox.files.detect.look import find_columns
from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import NUMBERS
from fih_toolbox.files.vocabulary import by_value
from fih_toolbox.model.arrays.pairs import as_pairs, of_pairs
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import quoted

#: A column belongs to the transaction if this share of the lines repeat the line before them in it.
_STEADY = 0.9
_SAMPLE = 200


class ColumnValues(NamedTuple):
    of_entries: Array  #: The number of each entry's value, or -1 for a blank.
    texts: pa.Array


def holds_items(dataset: Dataset, column: int) -> bool:
    runs = dataset.reading.runs
    return column == runs.roles.item if isinstance(runs, LongRuns) else column not in runs.other_columns


def side_columns(dataset: Dataset, names: Sequence[str], option: str) -> list[int]:
    """The columns that an option names. None may hold the items."""
    runs = dataset.reading.runs
    columns = find_columns(runs.columns, names, dataset.source.name) if names else []
    for column in columns:
        if holds_items(dataset, column):
            raise InputError(f"The column {quoted(runs.columns[column])} holds items.", option=option)
    return columns


def grouping_columns(dataset: Dataset, leaving: Iterable[int], named: Sequence[str] = ()) -> list[int]:
    """Those that are `named`, and those of `leaving` that regroup the lines as a member's number does."""
    runs, found = dataset.reading.runs, set(side_columns(dataset, named, "also_key"))
    if isinstance(runs, LongRuns):
        found.update(column for column in leaving if column != NUMBERS and _regroups(runs, column))
    else:
        named_ids = (column for column in runs.other_columns if 0 <= column < len(runs.columns))
        found.update(
            set(leaving) & {column for column in named_ids if has_role(runs.columns[column], "person")}
        )
    return sorted(found)


def _regroups(runs: LongRuns, column: int) -> bool:
    roles, name = runs.roles, runs.columns[column]
    if column in (roles.item, roles.label, roles.quantity):
        return False
    if has_role(name, "person"):
        return True
    if roles.keys == (column,) or has_role(name, "day", "place", "amount", "quantity", "count"):
        return False
    codes = runs.codes(column)
    follows = np.ones(len(codes), np.bool_)
    follows[runs.entries.offsets[:-1]] = False
    if np.count_nonzero((codes[1:] == codes[:-1]) & follows[1:]) < _STEADY * np.count_nonzero(follows):
        return False
    used = _used(runs.source.grid.texts, codes)
    # A column pools transactions if each of its values has more of them than it has values.
    pools = len(used) ** 2 < np.count_nonzero(codes[~follows])
    return len(used) > 1 and not pools and not are_moments(runs.source.grid.spell(used[:_SAMPLE]))


def _used(texts: pa.Array, codes: Array) -> Array:
    counts = tally(codes, len(texts))
    counts[BLANK] = 0
    return np.flatnonzero(counts)


def numbered(texts: pa.Array, codes: Array) -> ColumnValues:
    """The distinct values among some cells of a grid."""
    used = _used(texts, codes)
    numbers, values = arrow.encode(by_value(arrow.take(texts, used)))
    number_of = np.full(len(texts), -1, np.int32)
    number_of[used] = numbers
    return ColumnValues(number_of[codes], values)


def values_in(dataset: Dataset, column: int) -> ColumnValues:
    runs = dataset.reading.runs
    if isinstance(runs, LongRuns):
        return numbered(runs.source.grid.texts, runs.codes(column))
    codes = np.repeat(runs.codes_in(runs.counted_records(), column), runs.entries.lengths)
    return numbered(runs.source.grid.texts, codes)


class Regrouper:
    """Makes the groupings of some data."""

    def __init__(self, dataset: Dataset, leaving: Iterable[int], watched: Array) -> None:
        """A column among `leaving` that names the items may give a `watched` one's name to other lines."""
        self._dataset, reading, data = dataset, dataset.reading, dataset.transactions
        entries = reading.runs.entries
        row_of = np.full(len(entries), -1, np.int32)
        row_of[reading.runs_at(np.arange(len(data)))] = np.arange(len(data))
        rows, items = np.repeat(row_of, entries.lengths), reading.item_of[entries.items]
        is_counted = (rows >= 0) & (items >= 0)
        own = np.flatnonzero(is_counted).astype(np.int32)
        lines, seen, named_by = [own], [items[own]], []
        for name, taken_for in self._namesakes(leaving, watched):
            others = np.flatnonzero(is_counted & (taken_for >= 0) & (taken_for != items)).astype(np.int32)
            if len(others):
                lines.append(others)
                seen.append(taken_for[others])
                named_by.append(name)
        self._entries = np.concatenate(lines)
        rows = rows[self._entries]
        places = data.rows.find(rows, items[self._entries]).astype(np.int32)
        self.by_transaction = Grouping("", rows, places, np.concatenate(seen), len(data), tuple(named_by))

    def _namesakes(self, leaving: Iterable[int], watched: Array) -> Iterator[tuple[str, Array]]:
        runs = self._dataset.reading.runs
        for column, usual in naming_columns(self._dataset, leaving):
            assert isinstance(runs, LongRuns)
            items = watched[usual[watched] != BLANK]
            if column != runs.roles.label:  # A price that two items share names neither.
                items = items[np.bincount(usual)[usual[items]] == 1]
            while len(items):  # Watched items that share a name take a turn each.
                codes, firsts = np.unique(usual[items], return_index=True)
                item_of = np.full(len(runs.source.grid.texts), -1, np.int32)
                item_of[codes] = items[firsts]
                yield runs.columns[column], item_of[runs.codes(column)]
                items = np.delete(items, firsts)

    def by(self, column: int) -> tuple[Grouping, pa.Array]:
        """The grouping by a column, and each group's value."""
        values, name = values_in(self._dataset, column), self._dataset.columns[column]
        groups = values.of_entries[self._entries]
        grouping = replace(self.by_transaction, column=name, groups=groups, count=len(values.texts))
        return grouping.lines(groups >= 0), values.texts


def naming_columns(dataset: Dataset, leaving: Iterable[int]) -> Iterator[tuple[int, Array]]:
    """Those that name the items again, each with its usual value for every item."""
    runs = dataset.reading.runs
    if not isinstance(runs, LongRuns):
        return
    for column in leaving:
        if column in (NUMBERS, runs.roles.item, *runs.roles.keys):
            continue
        if (usual := usual_names(dataset, runs, column)) is not None:
            yield column, usual


def regrouped_count(original: Dataset, other: Dataset, column: int, watched: Array) -> Found:
    """The watched items of the original in another file, gathered by one of that file's columns."""
    ids = np.full(len(other.transactions.names) + 1, -1, np.int32)
    for item, name in enumerate(other.transactions.names):
        if matches := original.reading.vocabulary.matches(name):
            ids[item] = matches[0]
    groups, items = (
        values_in(other, column).of_entries,
        other.reading.item_of[other.reading.runs.entries.items],
    )
    is_counted = (groups >= 0) & (items >= 0)
    groups, items = groups[is_counted], ids[items[is_counted]]
    is_watched = np.isin(items, watched, kind="table")
    found = np.count_nonzero(tally(groups, int(groups.max(initial=0)) + 1))
    rows = of_pairs(as_pairs(groups[is_watched], items[is_watched]))
    return Found(rows, int(found), f"grouped by {other.columns[column]}", is_regrouped=True)
