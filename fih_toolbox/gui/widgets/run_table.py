"""The table of runs, and the columns of the metrics."""

from dataclasses import fields

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from fih_toolbox.evaluation.scores import MEANINGS, TITLES, Metrics
from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.experiments.results import left_open
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.state.values import Column, TableRow
from fih_toolbox.gui.state.wording import given_away_text, run_name, status_text
from fih_toolbox.gui.widgets.table_cells import CellLook
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.model.sharing import SHARINGS, Sharing
from fih_toolbox.projects.recipe import Run

METRICS = (
    "side_effects",
    "information_loss",
    "border_loss",
    "items_deleted",
    "rows_changed",
    "dissimilarity",
    "seconds",
)
_OF_RULES = ("lost_rules", "ghost_rules")  # Shown only where a confidence was given.
_SHORT_TITLES = {"information_loss": "Info. loss", "items_deleted": "Deleted", "rows_changed": "Rows"}
_RUNS_IN_SIGHT = 8.5


def metric_columns(keys: tuple[str, ...] = METRICS) -> list[Column]:
    forms = {metric.name: metric.metadata["form"] for metric in fields(Metrics)}
    return [
        Column(
            _SHORT_TITLES.get(key, TITLES[key]),
            forms[key],
            f"{TITLES[key]}: {MEANINGS[key].lower()}",
            is_spare=key == "dissimilarity",
        )
        for key in keys
    ]


_COLUMNS = (
    Column("Algorithm"),
    Column("Verdict", tip="Safe to send if a recipient can neither find nor guess a secret"),
    *metric_columns(METRICS[:1]),
    Column("For cover", "{:,}", "Of the patterns lost, those that went to disguise the secrets"),
    *metric_columns((*METRICS[1:], *_OF_RULES)),
    Column("Status"),
)


def _figures(summary: Summary) -> list[float | None]:
    lost, *rest = (getattr(summary.metrics, key) for key in (*METRICS, *_OF_RULES))
    return [lost, summary.cover_cost, *rest]


def _leaks(run: Run) -> bool:
    """A file that leaves a secret open cannot be the best at anything."""
    return bool(run.summary and run.summary.metrics.hiding_failures)


class RunTable(TableView):
    """A row for each run, with the best of each metric in bold. Releases are ranked apart."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Results", stretch=())
        self.compact()
        self._workspace = controller.workspace
        self._best: dict[tuple[Sharing, int], float] = {}
        self._shown: list[TableRow] = []
        self.picked.connect(lambda row: self._workspace.choose(row.run_id))
        self.rows.modelReset.connect(self._select_chosen)

    def refresh(self) -> None:
        workspace = self._workspace
        self._best = {}
        for sharing in SHARINGS:
            alike = (
                run.summary for run in workspace.fresh_runs if run.sharing == sharing and not _leaks(run)
            )
            for place, values in enumerate(zip(*map(_figures, filter(None, alike)), strict=True), 2):
                if len(known := set(values) - {None}) > 1:
                    self._best[sharing, place] = min(known)
        rows = [self._row(run) for run in workspace.runs]
        columns = _COLUMNS
        if not any(run.plan.settings.min_confidence for run in workspace.runs):
            end = -1 - len(_OF_RULES)
            columns = (*columns[:end], columns[-1])
            rows = [row._replace(cells=(*row.cells[:end], row.cells[-1])) for row in rows]
        if rows != self._shown:
            self._shown = rows
            self.show_rows(columns, rows)
        height = min(len(rows), _RUNS_IN_SIGHT) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(round(height) + self.horizontalHeader().sizeHint().height() + 2)
        self._select_chosen()

    def _row(self, run: Run) -> TableRow:
        values: list[object] = [""] * (len(_COLUMNS) - 2)
        status = run.error
        if run.summary:
            values = ["Safe" if run.summary.conclusion.is_safe else "Not safe", *_figures(run.summary)]
            status = given_away_text(run.summary) or status_text(run.summary.record())
            if run.file:
                values[2] = None
                status = left_open(run.summary.record()) or "Another tool's file"
                values[0] = "Hidden" if run.summary.conclusion.is_safe else values[0]
            if _leaks(run):
                values[0] = "Not hidden"
        if self._workspace.is_stale(run):
            status = "Out of date"
        return TableRow((run_name(run, self._workspace.runs), *values, status), run_id=run.id)

    def _select_chosen(self) -> None:
        chosen = self._workspace.chosen
        ids = [row.run_id for row in self.rows.held_rows()]
        self.move_to(ids.index(chosen.id) if chosen and chosen.id in ids else None)

    def look(self, row: TableRow, column: int) -> CellLook:
        run = self._workspace.find_run(row.run_id)
        if run is None or self._workspace.is_stale(run) or row.cells[column] is None:
            return CellLook("muted")
        if run.summary is None or (run.summary.given_away and column == len(row.cells) - 1):
            return CellLook("alert")
        if column == 1 and not run.summary.conclusion.is_safe:
            return CellLook("alert")
        is_best = not _leaks(run) and self._best.get((run.sharing, column)) == row.cells[column]
        return CellLook("accent", bold=True) if is_best else CellLook()

    def _remove(self, rows: list[TableRow]) -> None:
        for row in rows:
            self._workspace.remove_run(self._workspace.find_run(row.run_id))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.rows.gather(self.selected_spans, self._remove)
        else:
            super().keyPressEvent(event)
