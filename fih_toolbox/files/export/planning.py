"""From edits of transactions to edits of cells: what leaves, and what must be made true again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fih_toolbox.files.dataset import Dataset, StandIns
from fih_toolbox.files.export.lines import Lines
from fih_toolbox.files.export.moved_lines import MovedLines
from fih_toolbox.files.export.running_numbers import renumbered
from fih_toolbox.files.export.totals import Total, find_totals, handed_on, recomputed
from fih_toolbox.files.export.uncounted import Prose, withheld_records
from fih_toolbox.files.groupings.pseudonyms import pseudonyms
from fih_toolbox.files.layouts.baskets import BasketRuns
from fih_toolbox.files.layouts.layout import Removal
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.layouts.numbering import record_numbers
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, Rewrite
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.phrases import counted, listed

Columns = str | Sequence[str] | None


def plan_columns(dataset: Dataset, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that an export would send, and those that would stay behind.

    Args:
        dataset: The data to export.
        columns: The columns that the user asks for, `"all"`, or None for the layout's default.
    """
    plan = ExportPlan(dataset, columns)
    return plan.sent, plan.left_behind


@dataclass(eq=False)
class ExportPlan:
    dataset: Dataset
    columns: Columns = None
    stand_ins: StandIns = field(default_factory=StandIns)

    def __post_init__(self) -> None:
        self._runs = self.dataset.reading.runs
        names = self.columns.split(",") if isinstance(self.columns, str) else self.columns
        self._asked = [str(name).strip() for name in names or () if str(name).strip()] or None
        self._wanted = self._runs.leaving(self._asked)
        #: What to tell the user, once `cell_edits` has run.
        self.notes = list(self.dataset.source.export_notes)

    @cached_property
    def leaving(self) -> tuple[int, ...]:
        return tuple(column for column in self._wanted if column not in self._withheld)

    @property
    def sent(self) -> tuple[str, ...]:
        return tuple(map(self._runs.heading, self.leaving))

    @property
    def left_behind(self) -> tuple[str, ...]:
        return tuple(name for column, name in enumerate(self._runs.columns) if column not in self.leaving)

    @cached_property
    def _lines(self) -> Lines:
        return Lines.of(self._runs)

    @cached_property
    def _side_columns(self) -> list[int]:
        """Those that would leave and hold no items."""
        runs = self._runs
        if isinstance(runs, LongRuns):
            return [k for k in self._wanted if k not in (NUMBERS, runs.roles.item, runs.roles.label)]
        return [k for k in runs.other_columns if k in self._wanted or k >= len(runs.columns)]

    @cached_property
    def _totals(self) -> dict[int, Total | None]:
        keys = self._runs.roles.keys if isinstance(self._runs, LongRuns) else ()
        columns = [column for column in self._side_columns if column not in keys]
        return find_totals(self.dataset, self._lines, columns) if columns else {}

    @cached_property
    def _withheld(self) -> tuple[int, ...]:
        """A total that cannot be made true leaves only if it is asked for by name."""
        if self._asked not in (None, ["all"]):
            return ()
        return tuple(column for column, total in self._totals.items() if total is None)

    def cell_edits(self, edits: Edits) -> GridEdits:
        dataset, runs = self.dataset, self._runs
        removal = dataset.reading.removal(edits)
        cells = replace(runs.edits(removal), header=min(dataset.options.header or 0, len(runs.source.grid)))
        if isinstance(runs, BasketRuns):
            cells = replace(cells, omitted=self._withheld)
        elif self.leaving != tuple(range(len(runs.columns))):
            cells = replace(cells, columns=self.leaving)
        if NUMBERS in self.leaving:
            numbers = record_numbers(dataset, cells.dropped, removal.arrivals, self.stand_ins.numbers)
            cells = replace(cells, numbers=numbers, numbers_heading=runs.heading(NUMBERS))
            self.notes.append(
                f"The key became the transaction's number, in the column {cells.numbers_heading!r}."
            )
        if isinstance(runs, LongRuns) and len(edits.moves):
            cells, mended = self._with_moved_lines(removal, cells), []
        else:
            mended = [
                one for one in self._mended(removal, cells, len(edits.left_out) > 0) if len(one.records)
            ]
        prose = Prose(dataset, edits)
        if isinstance(source := dataset.source, TextSource):
            cells = replace(cells, head=prose.cleaned(source.text.head))
            if cells.head != source.text.head:
                self.notes.append(
                    "Comments that give a row, an item or a count of the data were not exported."
                )
        withheld = withheld_records(dataset, cells, prose)
        self._note(mended, withheld.filled)
        dropped = (
            ascending(np.append(cells.dropped, withheld.records)) if len(withheld.records) else cells.dropped
        )
        rewrites = [one for one in (*cells.rewrites, *mended) if one.column not in self.stand_ins.pseudonyms]
        return replace(cells, rewrites=(*rewrites, *self._pseudonyms(cells.hosts)), dropped=dropped)

    def _pseudonyms(self, hosts: Array | None) -> list[Rewrite]:
        columns = [column for column in self.stand_ins.pseudonyms if column in self.leaving]
        if columns:
            names = listed(map(self._runs.heading, columns))
            self.notes.append(f"These columns have pseudonyms, which is not anonymisation: {names}.")
        return [pseudonyms(self.dataset, column, self.stand_ins.key, hosts) for column in columns]

    def _with_moved_lines(self, removal: Removal, cells: GridEdits) -> GridEdits:
        moved, hosts = MovedLines(self.dataset, self._lines, removal), np.arange(len(self._lines.grid))
        hosts[moved.records] = moved.hosts
        columns = [column for column in self._side_columns if column not in self._withheld]
        rewrites = [one for column in columns for one in moved.rewrites(column, self._totals.get(column))]
        self.notes.append("Each moved line sits in its new transaction, and has that transaction's columns.")
        return replace(cells, rewrites=(*cells.rewrites, *rewrites), order=moved.order, hosts=hosts)

    def _mended(self, removal: Removal, cells: GridEdits, whole_runs_go: bool) -> Iterator[Rewrite]:
        keys = self._runs.roles.keys if isinstance(self._runs, LongRuns) else ()
        columns = [
            k
            for k in self._side_columns
            if k not in (*self._withheld, *self.stand_ins.pseudonyms) and (whole_runs_go or k not in keys)
        ]
        if not columns:
            return
        lines = self._lines
        stays = cells.kept(0, len(lines.grid))[lines.runs.items]
        places = np.searchsorted(lines.ids, removal.edited_runs(self._runs.entries))
        own, own_stays = lines.take(places), stays[lines.runs.positions(places)]
        for column in columns:
            if total := self._totals.get(column):
                yield from recomputed(self.dataset, lines.sample, own, column, total, removal, own_stays)
            elif not stays.all():
                for batch in self._batches():
                    yield from renumbered(
                        lines.take(batch), column, stays[lines.runs.positions(batch)], whole_runs_go
                    )
                yield from handed_on(lines.sample, own, column, own_stays)

    def _batches(self) -> list[Array]:
        """Places among the lines' runs."""
        lines, batches = self._lines, self.stand_ins.batches
        if batches is None:
            return [np.arange(len(lines.ids))]
        of_run = np.full(len(self._runs.entries), batches.max())
        of_run[self.dataset.reading.runs_at(np.arange(len(batches)))] = batches
        return [np.flatnonzero(of_run[lines.ids] == batch) for batch in ascending(batches)]

    def _note(self, mended: list[Rewrite], uncounted: Array) -> None:
        def named(columns: Sequence[int]) -> str:
            return listed([self._lines.heading(k) or f"column {k + 1}" for k in dict.fromkeys(columns)], 20)

        options, notes = self.dataset.options, self.notes
        if self.left_behind:
            notes.append(f"These columns were not exported: {listed(self.left_behind, 20)}.")
        if self._withheld:
            notes.append(
                f"These follow from the items, and could not be recalculated: {named(self._withheld)}."
            )
        if stale := [k for k, total in self._totals.items() if total is None and k not in self._withheld]:
            notes.append(f"These columns could not be recalculated, and show the edits: {named(stale)}.")
        if mended:
            notes.append(f"These columns were recalculated: {named([one.column for one in mended])}.")
        if len(uncounted):
            first = self.dataset.source.place(uncounted[0])
            notes.append(
                f"Left behind {counted(len(uncounted), 'row')} that no transaction counts, from {first}."
            )
        if options.exclude or options.max_basket or options.positive_only:
            notes.append("What was excluded from the data is not in the export either.")
