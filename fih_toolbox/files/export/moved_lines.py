"""In a `long` file a moved line joins its new transaction: it sits among its lines, and takes its columns."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import are_moments
from fih_toolbox.files.export.lines import Lines
from fih_toolbox.files.export.running_numbers import numbered_afresh
from fih_toolbox.files.export.totals import Total, new_totals
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.layout import Removal
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of, ranks_within


class MovedLines:
    def __init__(self, dataset: Dataset, lines: Lines, removal: Removal) -> None:
        assert isinstance(lines.layout, LongRuns)
        self._dataset, self._lines, self._runs, self._removal = dataset, lines, lines.layout, removal
        arrivals, offsets = removal.arrivals, lines.runs.offsets
        #: The records that move, and for each a record of its new transaction, next to which it belongs.
        self.records = self._runs.lines[arrivals.entries].astype(np.int64)
        self._follows = arrivals.places > 0
        self.hosts = self._runs.lines[offsets[arrivals.runs] + arrivals.places - self._follows].astype(
            np.int64
        )

    @cached_property
    def order(self) -> Array:
        """Every record of the grid, in its new order."""
        (gaps, ties), count = self._gaps(), len(self._lines.grid)
        turns = np.lexsort((ties, gaps))
        others = np.delete(np.arange(count), self.records)
        return np.insert(others, others.searchsorted(gaps[turns]), self.records[turns])

    def rewrites(self, column: int, total: Total | None) -> Iterator[Rewrite]:
        """What a column that names no item must say now."""
        runs, grid, sample = self._runs, self._lines.grid, self._lines.sample
        if column in runs.roles.keys:
            keys = runs.keys[runs.roles.keys.index(column)][self._removal.arrivals.runs]
            yield self._for_moved(column, keys)
        elif total or sample.is_on_first_lines(column):
            yield from self._for_whole_runs(column, total)
        elif sample.is_about_transactions(column) or are_moments(grid.spell(sample.codes(column)[:200])):
            yield self._for_moved(column, grid.column(self.hosts, column))
        else:
            yield from numbered_afresh(self._lines, self._after, column, self._staying_in_order)

    def _gaps(self) -> tuple[Array, Array]:
        """For each line that moves, the old record before which it goes, and its turn among those that do."""
        runs, targets = self._runs, self._removal.arrivals.runs
        offsets, beside = runs.entries.offsets, self.hosts + self._follows
        steps = np.diff(runs.lines)
        within = np.delete(steps, offsets[1:-1] - 1)
        if not len(within) or np.mean(within == 1) >= 0.5:
            return beside, ~self._follows
        # Transactions are scattered, so two lines of one side by side would show.
        records = np.sort(runs.lines)
        items = self._lines.grid.column(records, runs.roles.item)
        if np.count_nonzero(np.diff(items)) < 2 * len(runs.spellings) < len(records):
            return self._among_its_item(records, items)
        rng = np.random.default_rng(list(self._dataset.transactions.digest))
        first, last = runs.lines[offsets[targets]], runs.lines[offsets[targets + 1] - 1]
        alone = self.records if np.median(within) > len(records) / 20 else beside
        return np.where(
            first < last, rng.integers(first + 1, last + 1 + (first == last)), alone
        ), ~self._follows

    def _among_its_item(self, records: Array, items: Array) -> tuple[Array, Array]:
        """In a file that is sorted by item, a line stays in its item's stretch, in the order of the keys."""
        runs, grid = self._runs, self._lines.grid
        stretches = np.cumsum(np.diff(items, prepend=items[0]) != 0, dtype=np.int64) << 32
        texts = arrow.take(grid.texts, runs.keys[0])
        for keys in ([pc.utf8_length(texts), texts], [texts]):
            table = pa.table(keys, [str(k) for k in range(len(keys))])
            ranks = np.argsort(
                arrow.to_numpy(pc.sort_indices(table, [(name, "ascending") for name in table.column_names]))
            )
            places = stretches | ranks[runs.entries.owners[np.argsort(runs.lines)]]
            if (np.diff(places) >= 0).all():
                wanted = stretches[records.searchsorted(self.records)] | ranks[self._removal.arrivals.runs]
                return np.append(records, records[-1] + 1)[places.searchsorted(wanted)], wanted
        return self.records, self.records

    @cached_property
    def _staying_in_order(self) -> Array:
        stays = np.zeros(len(self._lines.grid), bool)
        stays[np.delete(self._runs.lines, self._removal.entries)] = stays[self.records] = True
        return self.order[stays[self.order]]

    @cached_property
    def _after(self) -> Lines:
        """The transactions that lose or gain a line, as they will be."""
        entries, removal = self._runs.entries, self._removal
        ids = removal.edited_runs(entries)
        old = np.setdiff1d(entries.positions(ids), removal.entries, assume_unique=True)
        owners = ids.searchsorted(np.append(entries.owners_at(old), removal.arrivals.runs))
        records, places = np.append(self._runs.lines[old], self.records), np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        in_order = records[np.lexsort((places[records], owners))]
        return Lines(self._runs, ids, Sets(offsets_of(np.bincount(owners, minlength=len(ids))), in_order))

    def _for_moved(self, column: int, codes: Array) -> Rewrite:
        order = np.argsort(self.records)
        return Rewrite(column, self.records[order], arrow.take(self._lines.grid.texts, codes[order]))

    def _for_whole_runs(self, column: int, total: Total | None) -> Iterator[Rewrite]:
        after, sample, grid = self._after, self._lines.sample, self._lines.grid
        before = self._lines.take(after.ids)
        texts = arrow.take(grid.texts, before.first_codes(column))
        if total:
            texts = pc.coalesce(
                new_totals(self._dataset, sample, before, column, total, self._removal), texts
            )
        texts = arrow.take(texts, after.runs.owners)
        if sample.is_on_first_lines(column):
            is_first = arrow.from_mask(ranks_within(after.runs.lengths) == 0)
            texts = pc.if_else(is_first, texts, arrow.scalar(""))
        return after.rewrites_where_new(column, texts)
