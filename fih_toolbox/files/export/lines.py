"""Each transaction's lines in the source, for work on the columns that hold no items."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.layout import Runs
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, ranks_within

_SAMPLE_RUNS = 2_000
_FEWEST_LINES = 3
NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Lines:
    layout: Runs
    ids: Array  #: The layout's runs that these are.
    runs: Sets  #: The records of each. Outside the `long` layout it has one.

    @staticmethod
    def of(layout: Runs) -> "Lines":
        if isinstance(layout, LongRuns):
            return Lines(layout, np.arange(len(layout.entries)), Sets(layout.entries.offsets, layout.lines))
        records = layout.counted_records()
        ids = records if layout.records is None else np.arange(len(records))
        return Lines(layout, ids, Sets.singletons(records))

    @property
    def grid(self) -> Grid:
        return self.layout.source.grid

    @cached_property
    def sample(self) -> "Lines":
        """From all over the file, which may be sorted."""
        return self.take(np.arange(0, len(self.ids), 1 + len(self.ids) // _SAMPLE_RUNS))

    def take(self, places: Array) -> "Lines":
        return replace(self, ids=self.ids[places], runs=self.runs.take(places))

    def heading(self, column: int) -> str:
        return self.layout.columns[column] if column < len(self.layout.columns) else ""

    def codes(self, column: int) -> Array:
        return self.layout.codes_in(self.runs.items, column)

    def first_codes(self, column: int) -> Array:
        return self.layout.codes_in(self.runs.items[self.runs.offsets[:-1]], column)

    def is_constant(self, column: int) -> bool:
        """Whether the column is about whole transactions: further lines repeat it or leave it blank."""
        codes, firsts = self.codes(column), np.repeat(self.first_codes(column), self.runs.lengths)
        differing = np.count_nonzero(self.runs.sums((codes != firsts) & (codes != BLANK)))
        return bool(differing <= (1 - NEARLY_ALL) * np.count_nonzero(self.runs.lengths > 1))

    def is_about_transactions(self, column: int) -> bool:
        """Constant, and not merely because nearly all lines say the same, as with a quantity of 1."""
        if self.is_on_first_lines(column):
            return True
        codes, is_later = self.codes(column), ranks_within(self.runs.lengths) > 0
        differing = np.count_nonzero((codes != np.roll(codes, 1))[is_later])
        by_chance = np.count_nonzero((codes != np.roll(codes, len(codes) // 2))[is_later])
        return bool(by_chance and differing <= (1 - NEARLY_ALL) * by_chance)

    def is_on_first_lines(self, column: int) -> bool:
        """Some shops fill an order's columns on its first line only."""
        is_first, is_filled = ranks_within(self.runs.lengths) == 0, self.codes(column) != BLANK
        if np.count_nonzero(~is_first) < _FEWEST_LINES or is_filled[~is_first].any():
            return False
        return bool(is_filled[is_first].mean() >= NEARLY_ALL)

    def rewrites_where_new(self, column: int, texts: pa.Array) -> Iterator[Rewrite]:
        """From a text for each line."""
        is_new = pc.not_equal(texts, arrow.take(self.grid.texts, self.codes(column)))
        return self.rewrites(column, np.flatnonzero(arrow.to_numpy(is_new, bool)), texts.filter(is_new))

    def rewrites(self, column: int, places: Array, texts: pa.Array) -> Iterator[Rewrite]:
        """New texts for the lines at these places. Among runs of spaces, a column has several places."""
        order = np.argsort(self.runs.items[places], kind="stable")
        records, texts = self.runs.items[places][order], arrow.take(texts, order)
        cells = self.layout.cells_in(records, column)
        columns = cells - self.grid.offsets[records]
        if (columns != column).any() and self._is_right_aligned(column):
            spare = self._lengths(cells) - arrow.to_numpy(pc.utf8_length(texts), np.int64)
            spaces = pc.binary_repeat(arrow.scalar(" "), arrow.from_numpy(spare.clip(0)))
            texts = pc.binary_join_element_wise(spaces, texts, arrow.scalar(""))
        for place in ascending(columns[cells >= 0]).tolist():
            yield Rewrite(place, records[columns == place], texts.filter(arrow.from_mask(columns == place)))

    def _is_right_aligned(self, column: int) -> bool:
        records = Lines.of(self.layout).sample.runs.items
        cells = self.layout.cells_in(records, column)
        previous = self.layout.cells_in(records, column - 1) if column else self.grid.offsets[records]
        return not np.ptp(cells - previous + self._lengths(cells))

    def _lengths(self, cells: Array) -> Array:
        return arrow.to_numpy(pc.utf8_length(arrow.take(self.grid.texts, self.grid.codes[cells])), np.int64)
