"""Putting items into baskets so that a row that took one in is laid out like the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.closing_up import BasketCells, are_padded, respelled, sample_of
from fih_toolbox.files.layouts.layout import Removal, Runs
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import GridEdits, Rewrite
from fih_toolbox.model.arrays.sets import Array, ascending, ranks_within
from fih_toolbox.model.errors import OutputError


class _Laid(NamedTuple):
    """The new cells of the rows that take items in, end to end."""

    owners: Array
    picks: Array  #: A cell of the same record, which it copies or stands in for.
    shows: Array  #: The cell whose text it has, from any record, or -1 for a new blank.
    is_item: Array

    def take(self, which: Array) -> "_Laid":
        return _Laid(*(part[which] for part in self))


def take_in(runs: Runs, removal: Removal, edits: GridEdits) -> GridEdits:
    """`edits` close the rows up. Those that take an item in are then laid out afresh."""
    if not len(removal.arrivals.entries):
        return edits
    rows, sample = BasketCells(runs, ascending(removal.arrivals.runs)), sample_of(runs)
    if runs.source.settled.get("separator") == " ":
        laid = _with_spaces(rows, _merged(rows, removal, rows.codes != BLANK), sample)
    else:
        laid = _in_columns(rows, removal, sample)
    return _as_edits(rows, laid, sample, removal.item_of, edits)


def _merged(rows: BasketCells, removal: Removal, wanted: Array) -> _Laid:
    """The wanted cells that stay, with each arrival before the cell that it is to precede."""
    arrivals, stays = removal.arrivals, np.flatnonzero(wanted & ~np.isin(rows.cells, removal.entries))
    owners = rows.records.searchsorted(arrivals.runs)
    cells = rows.cells[stays]
    places = stays.searchsorted(rows.offsets[owners] + arrivals.places)
    own = _Laid(rows.owners[stays], cells, cells, rows.is_item[stays])
    new = (owners, rows.cells[rows.offsets[owners]], arrivals.entries, np.ones(len(owners), bool))
    return _Laid(*(np.insert(part, places, more) for part, more in zip(own, new, strict=True)))


def _in_columns(rows: BasketCells, removal: Removal, sample: BasketCells) -> _Laid:
    """A row that is padded keeps its width: its items take the first of the cells that can hold one."""
    grid = rows.runs.source.grid
    laid, is_padded = _merged(rows, removal, np.ones(len(rows.cells), bool)), are_padded(rows, sample)
    slots = np.flatnonzero((rows.is_item | rows.is_spare) & is_padded[rows.owners])
    items = laid.take(laid.is_item & is_padded[laid.owners])
    needed, room = np.bincount(items.owners, minlength=len(rows.records)), rows.count(slots)
    if (needed > room).any():
        if rows.runs.source.is_rectangular:
            raise OutputError("An item cannot move to a row whose cells are all taken.")
        is_padded &= needed <= room
        slots, items = slots[is_padded[rows.owners[slots]]], items.take(is_padded[items.owners])
        needed, room = needed * is_padded, room * is_padded
    taken = slots[ranks_within(room) < np.repeat(needed, room)]
    if sample.keeps_columns(removal.item_of):
        columns = items.shows - grid.offsets[grid.record_of(items.shows)]
        own = rows.offsets[items.owners] + columns
        if (columns < rows.widths[items.owners]).all():
            taken = own
    shows, is_item = rows.cells.copy(), np.zeros(len(rows.cells), bool)
    shows[slots], is_item[taken] = np.where(rows.is_item[slots], -1, shows[slots]), True
    shows[taken] = items.shows
    picks = np.where((shows >= 0) & (grid.record_of(shows) == rows.records[rows.owners]), shows, rows.cells)
    padded = _Laid(rows.owners, picks, shows, is_item).take(is_padded[rows.owners])
    both = _Laid(*map(np.concatenate, zip(padded, laid.take(~is_padded[laid.owners]), strict=True)))
    return both.take(np.argsort(both.owners, kind="stable"))


@dataclass(frozen=True)
class _Gap:
    """How many blank cells stand in some kind of place: a fixed number, or what pads a text to a width."""

    width: int
    after: int = 0  #: 1 if the text before the gap is padded.
    before: int = 0  #: 1 if the text after it is.

    @staticmethod
    def of(sizes: Array, previous: Array, following: Array) -> "_Gap":
        def fit(after: int, before: int) -> tuple[int, _Gap]:
            votes = np.bincount(sizes + after * previous + before * following, minlength=1)
            return int(votes.max()), _Gap(int(votes.argmax()), after, before)

        return max((fit(0, 0), fit(1, 0), fit(0, 1)), key=lambda found: found[0])[1]

    def sizes(self, previous: Array, following: Array) -> Array:
        return (self.width - self.after * previous - self.before * following).clip(0)


def _with_spaces(rows: BasketCells, filled: _Laid, sample: BasketCells) -> _Laid:
    """Where spaces separate, each further space is a blank cell. They are counted out as the file does."""
    grid, known = rows.runs.source.grid, np.flatnonzero(sample.codes != BLANK)
    if len(known) == len(sample.codes):
        return filled

    def places(owners: Array, cells: Array) -> tuple[Array, Array, Array, Array]:
        lengths = arrow.to_numpy(pc.utf8_length(arrow.take(grid.texts, grid.codes[cells])), np.int64)
        is_first = np.diff(owners, prepend=-1) > 0
        return is_first, np.roll(is_first, -1), np.roll(lengths, 1) * ~is_first, lengths

    is_first, is_last, previous, lengths = places(sample.owners[known], sample.cells[known])
    sizes = np.where(is_first, sample.columns[known], np.diff(known, prepend=0) - 1)
    lead, inner = (_Gap.of(sizes[some], previous[some], lengths[some]) for some in (is_first, ~is_first))
    end = _Gap.of(sample.widths - 1 - sample.columns[known[is_last]], lengths[is_last], 0 * sample.widths)

    is_first, is_last, previous, lengths = places(filled.owners, filled.shows)
    before = np.where(is_first, lead.sizes(previous, lengths), inner.sizes(previous, lengths))
    # An id or a count keeps its own cell, in which it may be written anew.
    is_key = ~filled.is_item & ~np.roll(filled.is_item, 1) | (~filled.is_item & is_first)
    starts = np.where(is_first, grid.offsets[rows.records[filled.owners]], np.roll(filled.shows, 1) + 1)
    before[is_key] = (filled.shows - starts)[is_key]
    counts = before + 1 + is_last * end.sizes(lengths, 0 * lengths)
    laid = filled.take(np.repeat(np.arange(len(counts)), counts))
    is_blank = ranks_within(counts) != np.repeat(before, counts)
    return laid._replace(shows=np.where(is_blank, -1, laid.shows), is_item=laid.is_item & ~is_blank)


def _as_edits(
    rows: BasketCells, laid: _Laid, sample: BasketCells, item_of: Array, edits: GridEdits
) -> GridEdits:
    grid = rows.runs.source.grid
    widths = np.bincount(laid.owners, minlength=len(rows.records))
    columns, records = ranks_within(widths), rows.records[laid.owners]
    cells, fits = grid.offsets[records] + columns, columns < rows.widths[laid.owners]
    is_shifted = fits & (laid.picks != cells)
    has_moved = laid.is_item & (laid.shows != cells)
    texts = respelled(rows.runs, laid.shows, columns, has_moved, sample, item_of)
    is_new = laid.is_item & (laid.shows != laid.picks) & (texts == np.array(None))
    texts[is_new] = np.array(grid.spell(grid.codes[laid.shows[is_new]]), object)
    texts[laid.shows < 0] = sample.usual_pad

    others = ~np.isin(grid.record_of(edits.shifted), rows.records)
    shifted = np.append(edits.shifted[others], cells[is_shifted])
    order = np.argsort(shifted)
    vacated = edits.vacated[~np.isin(grid.record_of(edits.vacated), rows.records)]
    return replace(
        edits,
        are_baskets=True,
        shifted=shifted[order],
        origins=np.append(edits.origins[others], laid.picks[is_shifted])[order],
        appended=laid.picks[~fits],
        vacated=ascending(np.append(vacated, rows.cells[rows.columns >= widths[rows.owners]])),
        rewrites=(
            *(one.take(~np.isin(one.records, rows.records)) for one in edits.rewrites),
            *_rewrites(records, columns, texts, laid.is_item),
        ),
    )


def _rewrites(records: Array, columns: Array, texts: Array, is_item: Array) -> Iterator[Rewrite]:
    """Items and pads apart, since a file may quote the one and not the other."""
    is_written = texts != np.array(None)
    for kind in (is_written & is_item, is_written & ~is_item):
        yield from Rewrite.by_column(columns[kind], records[kind], texts[kind])
