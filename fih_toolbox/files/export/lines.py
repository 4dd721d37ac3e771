"""Each transaction's lines in the source, for work on the columns that hold no items."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.layout import Runs
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.sets import Array, Sets

_SAMPLE_RUNS = 2_000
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
        return replace(self, ids=self.ids[:_SAMPLE_RUNS], runs=self.runs.between(0, _SAMPLE_RUNS))

    def take(self, places: Array) -> "Lines":
        return replace(self, ids=self.ids[places], runs=self.runs.take(places))

    def heading(self, column: int) -> str:
        return self.layout.columns[column] if column < len(self.layout.columns) else ""

    def codes(self, column: int) -> Array:
        return self._codes(self.runs.items, column)

    def first_codes(self, column: int) -> Array:
        return self._codes(self.runs.items[self.runs.offsets[:-1]], column)

    def _codes(self, records: Array, column: int) -> Array:
        offsets = self.grid.offsets
        is_there = offsets[records + 1] - offsets[records] > column
        codes = np.full(len(records), BLANK, self.grid.codes.dtype)
        codes[is_there] = self.grid.column(records[is_there], column)
        return codes

    def is_constant(self, column: int) -> bool:
        """Whether the column is about whole transactions: further lines repeat it or leave it blank."""
        codes, firsts = self.codes(column), np.repeat(self.first_codes(column), self.runs.lengths)
        differing = np.count_nonzero(self.runs.sums((codes != firsts) & (codes != BLANK)))
        return bool(differing <= (1 - NEARLY_ALL) * np.count_nonzero(self.runs.lengths > 1))

    def rewrite(self, column: int, places: Array, texts: pa.Array) -> Rewrite:
        """New texts for the lines at these places."""
        records = self.runs.items[places]
        order = np.argsort(records, kind="stable")
        return Rewrite(column, records[order], arrow.take(texts, order))
