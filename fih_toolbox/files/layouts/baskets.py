"""The `baskets` layout: a transaction a row. SPMF's files name their items in `@ITEM` lines."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.layouts.closing_up import close_up
from fih_toolbox.files.layouts.layout import Removal, Runs
from fih_toolbox.files.layouts.taking_in import take_in
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.files.sources.grid_edits import GridEdits
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, ranks_within
from fih_toolbox.model.phrases import counted, listed, quoted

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

    @property
    def has_fixed_cells(self) -> bool:
        return self.source.is_rectangular

    def written(self, entries: Array) -> list[str]:
        return self.source.grid.spell(self.source.grid.codes[entries])

    def cells_in(self, records: Array, column: int) -> Array:
        grid = self.source.grid
        if not self._has_runs_of_spaces:
            return super().cells_in(records, column)
        starts, end = grid.offsets[records], grid.offsets[records.max(initial=0) + 1]
        first = starts.min(initial=end)
        filled = np.append(
            np.flatnonzero(grid.codes[first:end]) + first, end
        )  # Several spaces are one separator.
        cells = filled.take(np.searchsorted(filled, starts) + column, mode="clip")
        return np.where(cells < grid.offsets[records + 1], cells, -1)

    @cached_property
    def _has_runs_of_spaces(self) -> bool:
        return self.source.settled.get("separator") == " " and not self.source.grid.codes.all()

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
        edits, excluded = take_in(self, removal, close_up(self, removal)), set(self.excluded.tolist())
        unnamed = np.array([record for record, code in self.named if code in excluded], np.int64)
        return replace(edits, dropped=ascending(np.append(edits.dropped, unnamed)))


def read(source: Source, shape: Shape, options: ReadOptions, _report: OnFraction) -> Runs:
    source.check_quotes(None)
    grid, header = source.grid, min(shape.header, len(source.grid))
    runs = BasketRuns(source=source, entries=grid.records, spellings=grid.texts, header=header)
    runs.remarks = shape.comments[shape.comments >= header]
    if source.is_spmf:
        _read_names(runs, grid)
        is_declaration = arrow.starts_with_any(grid.texts, "@")
        runs.declarations = runs.remarks[is_declaration[grid.column(runs.remarks, 0)]]
    runs.other_columns = tuple(shape.keys)
    if source.columns is not None or any(shape.sample.names):
        runs.columns = shape.sample.titles
    skipped = [  # The cells that hold no item.
        np.arange(grid.offsets[header]),
        grid.records.positions(np.concatenate([runs.remarks, shape.totals])),
    ]
    for key in shape.keys:
        cells = runs.cells_in(np.arange(len(grid), dtype=np.int32), key)
        skipped.append(cells[cells >= 0])
    if shape.keys:
        runs.notes.append(f"These columns hold no items: {listed(options.key)}.")
    _note_lists(runs, shape)
    if any(map(len, skipped)):
        runs.entries = Sets(grid.offsets, grid.codes.copy())
        runs.entries.items[np.concatenate(skipped)] = BLANK
    return runs


def _note_lists(runs: BasketRuns, shape: Shape) -> None:
    """A cell such as `tea;jam` is one item, and a secret would survive in it."""
    if not shape.sample.rows or runs.source.settled.get("separator") == " ":
        return
    texts = runs.source.grid.texts
    suspects = texts.filter(pc.match_substring_regex(texts, _OTHER_SEPARATOR.pattern)).to_pylist()
    counts = shape.sample.counts if suspects else {}
    if mixed := [cell for cell in suspects if all(part in counts for part in _OTHER_SEPARATOR.split(cell))]:
        runs.notes.append(f"Each of these is read as one item, though its parts are items: {listed(mixed)}.")


def _read_names(runs: BasketRuns, grid: Grid) -> None:
    """Give the ids the names that the `@ITEM` lines say."""
    texts = grid.texts.to_pylist()
    codes = {text: code for code, text in enumerate(texts)}
    separator, names = runs.source.settled["separator"], dict[str, str]()
    for record in runs.remarks.tolist():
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
