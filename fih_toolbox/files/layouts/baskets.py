"""The `baskets` layout: a transaction a row. SPMF's files name their items in `@ITEM` lines."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.layouts.closing_up import close_up
from fih_toolbox.files.layouts.layout import Removal, Runs, find_column
from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.files.sources.grid_edits import GridEdits
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.phrases import counted, listed, quoted
from fih_toolbox.model.sets import Array, Sets, ascending, ranks_within

_OTHER_SEPARATOR = re.compile(r" *[,;\t] *")
_ITEM_LINE = re.compile(r"@ITEM=([^=]+)=(.*)")


@dataclass(eq=False, kw_only=True)
class BasketRuns(Runs):
    header: int
    #: For each `@ITEM` line: its record, and the grid code of its id.
    named: list[tuple[int, int]] = field(default_factory=list)

    def aliases(self) -> tuple[Array, list[str]]:
        codes = np.array([code for _, code in self.named], np.int64)
        return codes, self.source.grid.spell(codes)

    def counted_records(self) -> Array:
        """Those with an item, and those of a basket that has an id and is empty."""
        grid = self.source.grid
        is_counted = self.entries.sums(self.entries.items != BLANK) > 0
        bare = np.flatnonzero(~is_counted[self.header :]) + self.header
        cells = grid.records.take(bare)
        is_filled, is_other = cells.items != BLANK, np.isin(ranks_within(cells.lengths), self.other_columns)
        is_counted[bare] = (cells.sums(is_filled) > 0) & (cells.sums(is_filled & ~is_other) == 0)
        is_counted[self.remarks] = False
        return np.flatnonzero(is_counted)

    def edits(self, removal: Removal) -> GridEdits:
        edits, excluded = close_up(self, removal), set(self.excluded.tolist())
        unnamed = np.array([record for record, code in self.named if code in excluded], np.int64)
        return replace(edits, dropped=ascending(np.append(edits.dropped, unnamed)))


def read(source: Source, shape: Shape, options: ReadOptions, _report: OnFraction) -> Runs:
    source.check_quotes(None)
    grid, header = source.grid, min(shape.header, len(source.grid))
    runs = BasketRuns(source=source, entries=grid.records, spellings=grid.texts, header=header)
    skipped = [np.arange(grid.offsets[header])]  # Cells that hold no item.
    if source.is_spmf:
        runs.remarks = _read_names(runs, grid)
        runs.declarations = runs.remarks[
            [text[0] == "@" for text in grid.spell(grid.column(runs.remarks, 0))]
        ]
        skipped.append(grid.records.positions(runs.remarks))
    if source.columns is not None or any(shape.sample.names):
        runs.columns = shape.sample.titles
    names = shape.sample.titles or ("column 1",)
    given = () if options.key == NO_KEY or not len(grid) else options.key
    keys = [find_column(names, name, source.name) for name in given]
    if not options.key and _starts_with_ids(shape):
        keys = [0]
        runs.notes.append("The first column is read as an id or a count.")
    runs.other_columns = tuple(keys)
    for key in keys:
        starts = grid.offsets[:-1] + key
        skipped.append(starts[starts < grid.offsets[1:]])
        runs.settled["key"] = tuple(names[key] for key in keys)
    _check_for_lists(runs, shape, options)
    if any(map(len, skipped)):
        runs.entries = Sets(grid.offsets, grid.codes.copy())
        runs.entries.items[np.concatenate(skipped)] = BLANK
    return runs


def _starts_with_ids(shape: Shape) -> bool:
    sample = shape.sample
    if len(sample.rows) < 2 or len(sample.names) < 2:
        return False
    if any(sample.names):
        counts_items = all(row[0] == str(sum(map(bool, row[1:]))) for row in sample.rows)
        return counts_items or (has_role(sample.names[0], "key", "row") and sample.is_unique(0))
    # With no heading, only a count that appears nowhere else: T1, T2, T3.
    ids = [re.fullmatch(r"(\D*)(\d{1,18})", row[0]) for row in sample.rows[:50]]
    steps = {(id[1], int(id[2]) - at) if id else None for at, id in enumerate(ids)}
    if len(ids) < 5 or len(steps) > 1 or None in steps:
        return False
    others = [cell for row in sample.rows[:50] for cell in row[1:] if cell]
    return bool(others) and not any(re.fullmatch(r"\D?\d+", cell) for cell in others)


def _check_for_lists(runs: BasketRuns, shape: Shape, options: ReadOptions) -> None:
    """A cell such as `tea;jam` is one item, and a secret would survive in it."""
    if not shape.sample.rows:
        return
    counts, texts = shape.sample.counts, runs.source.grid.texts
    lists = {cell: parts for cell in counts if len(parts := _OTHER_SEPARATOR.split(cell)) > 1}
    parts = [part for each in lists.values() for part in each]
    are_most = sum(counts[cell] for cell in lists) > counts.total() / 2
    if are_most and len(set(parts)) < 0.7 * len(parts) and not options.layout:
        raise InputError(
            f"{runs.source.name} seems to hold a whole basket in a cell, as in {quoted(next(iter(lists)))}.",
            Remedy("If each cell is one item", {"layout": "baskets"}),
        )
    suspects = texts.filter(pc.match_substring_regex(texts, _OTHER_SEPARATOR.pattern)).to_pylist()
    if mixed := [cell for cell in suspects if all(part in counts for part in _OTHER_SEPARATOR.split(cell))]:
        runs.notes.append(f"Each of these is read as one item, though its parts are items: {listed(mixed)}.")


def _read_names(runs: BasketRuns, grid: Grid) -> Array:
    """Give the ids their names. Returns the records that are not transactions."""
    marked = arrow.to_numpy(pc.match_substring_regex(grid.texts, "^[@#%]"), bool).astype(bool)
    records = np.flatnonzero(marked[grid.codes[grid.offsets[:-1]]])
    texts = grid.texts.to_pylist()
    codes = {text: code for code, text in enumerate(texts)}
    separator, names = runs.source.settled["separator"], dict[str, str]()
    for record in records.tolist():
        line = _ITEM_LINE.fullmatch(separator.join(texts[code] for code in grid.records[record].tolist()))
        if line and (name := tidy(line[2])):
            item = tidy(line[1])
            if names.setdefault(item, name) != name:
                raise runs.source.fault(record, f"item {item} is already named {quoted(names[item])}.")
            if item in codes:
                runs.named.append((record, codes[item]))
    runs.spellings = arrow.strings(names.get(text, text) for text in texts)
    if names:
        runs.notes.append(f"Named {counted(len(names), 'item')} from the @ITEM lines.")
    if shared := [name for name, ids in Counter(names.values()).items() if ids > 1]:
        runs.notes.append(f"Ids that have the same name are one item: {listed(shared)}.")
    return records
