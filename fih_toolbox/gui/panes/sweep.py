"""The Sweep tab: how each metric moves with the support or with the number of secrets."""

import importlib
import threading
from collections.abc import Iterator
from dataclasses import replace

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSpinBox

from fih_toolbox.experiments.results import OF_BORDERS, RunRecord, by_name, name_key
from fih_toolbox.figures.charts.run_charts import comparison_chart
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import MARGIN, Pane, chart_view
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Column, Needs, Patterns, TableRow
from fih_toolbox.gui.state.wording import counted, status_text
from fih_toolbox.gui.widgets.controls import Field, button, combo, label, paragraph, refill, say
from fih_toolbox.gui.widgets.layouts import bare_card, column, gradually, panel, row, split
from fih_toolbox.gui.widgets.run_table import METRICS, metric_columns
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.projects.recipe import SavedSweep

_REDRAW_MS = 700
_SETTING = {
    "min_count": "Support",
    "secret_count": "Secrets",
    "secrets_to_hide": "To hide",
    "repeat": "Repeat",
}


def _load_plotting() -> Iterator[object]:
    """Import pyqtgraph in short steps. Most of its time goes on having PySide set up each class of Qt."""
    with_numpy = threading.Thread(target=importlib.import_module, args=("numpy",))  # It needs no Qt.
    with_numpy.start()
    while with_numpy.is_alive():
        with_numpy.join(0.002)
        yield None
    for module in (QtCore, QtGui, QtWidgets):
        yield from (getattr(module, name) for name in dir(module))
    yield from map(importlib.import_module, ("pyqtgraph", "fih_toolbox.figures.charts.line_plots"))


def _title(sweep: SavedSweep) -> str:
    names = list(by_name(sweep.runs))
    values = [run[sweep.axis] for run in sweep.runs]
    span = f"{min(values):,} to {max(values):,}"
    who = ", ".join(names) if len(names) < 5 else f"{len(names)} algorithms"
    return f"{who} at supports of {span}" if sweep.axis == "min_count" else f"{who} with {span} secrets"


class SweepPane(Pane):
    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery, "plan", "patterns", "needs", "ticked")
        self.what = combo("What to compare", (("Ticked algorithms", False), ("Border methods", True)))
        self.axis = combo("Against", (("Support", "min_count"), ("Number of secrets", "secret_count")))
        self.values, self.repeats = Field("Values"), QSpinBox(minimum=1, maximum=100)
        self.repeats.setAccessibleName("Repeats")
        self.go = button("Run sweep", self._start, "primary")
        self.values.returnPressed.connect(self.go.click)
        self.what.activated.connect(lambda: self.refresh())
        self.axis.activated.connect(self._turn)
        form = row(
            self.what,
            label("against"),
            self.axis,
            label("at"),
            self.values,
            label("Repeats"),
            self.repeats,
            6,
            self.go,
        )
        self.note = paragraph(role="note")
        self.chart, self.table = chart_view(), TableView(controller, "Sweep", ())
        self.table.compact()
        self.chart.set_placeholder(
            "Press Run sweep. A line for each algorithm grows here as the runs finish."
        )
        saver = button(
            "Save…", lambda: delivery.save_sweep(self.runs), "link", "Save the table, with each run's secrets"
        )
        self._table_card = bare_card(self.table, saver)
        self._table_card.hide()
        views = split(
            "sweep", False, (bare_card(self.chart, self.saver(self.chart, "sweep")), 7), (self._table_card, 2)
        )
        self.kept = combo("Sweep")
        self.kept.activated.connect(lambda: self._show(self.kept.currentData()))
        self._kept_row = panel(row(label("Showing"), self.kept, button("Remove", self._remove, "link"), None))
        self._kept_row.hide()
        self.setLayout(column(form, self.note, self._kept_row, views, margin=MARGIN, grow=views))
        self._shown_id = ""
        self._drawn: SavedSweep | None = None
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self.refresh_soon)
        controller.link.activity.connect(self._enable)
        self.workspace.watch(self._draw_soon, "sweeps")
        self._loading = _load_plotting()

    @property
    def sweep(self) -> SavedSweep | None:
        """The one that was picked, or else the latest."""
        sweeps = self.workspace.sweeps
        return next((one for one in sweeps if one.id == self._shown_id), sweeps[-1] if sweeps else None)

    @property
    def runs(self) -> list[RunRecord]:
        return list(self.sweep.runs) if self.sweep else []

    def refresh(self) -> None:
        workspace = self.workspace
        by_support = self.axis.currentData() == "min_count"
        gradually(self, self._loading)
        self.values.setPlaceholderText(self._usual_values())
        if not by_support:
            text = f"Secrets are drawn at random, at a support of {workspace.plan.support}."
        elif workspace.plan.sensitive:
            text = self._secrets_text()
            text += " Type a list, or a range such as 1%:3%:0.5%."
        else:
            text = "Choose the secrets first, or sweep the number of secrets."
        if self.what.currentData():
            text += " Each border method is measured on time and memory."
        else:
            text += f" It runs {', '.join(self.controller.ticked) or 'nothing'}, with your safety settings."
        if self.sweep and self.sweep.plan != workspace.plan:
            say(self.note, f"The sweep below is from before your last change. {text}", "alert")
        else:
            say(self.note, text, "note")
        self._enable()
        if not self._redraw.isActive():
            self._draw()

    def _secret_supports(self) -> list[int]:
        needs = self.workspace.needs
        if not isinstance(needs, Needs):
            return []
        return [need.support for need in needs.secrets.values() if need.kind == "itemset"]

    def _secrets_text(self) -> str:
        supports, found = self._secret_supports(), self.workspace.patterns
        if not supports or not isinstance(found, Patterns):
            return "Your secrets at each support."
        frequent = [support for support in supports if support >= found.min_count]
        if not frequent:
            return f"No secret is frequent at a support above {max(supports):,}."
        which = f"Your {counted(len(supports), 'secret itemset')}"
        if len(frequent) < len(supports):
            which = f"{len(frequent):,} of your {len(supports):,} secret itemsets"
        verb = "is" if len(frequent) == 1 else "are all"
        return f"{which} {verb} frequent up to a support of {min(frequent):,}."

    def _enable(self) -> None:
        workspace = self.workspace
        has_secrets = workspace.plan.sensitive or self.axis.currentData() != "min_count"
        has_entrants = self.controller.ticked or self.what.currentData()
        ready = isinstance(workspace.patterns, Patterns) and not self.controller.link.job
        self.go.setEnabled(bool(ready and has_secrets and has_entrants))

    def _turn(self) -> None:
        self.values.clear()
        self.repeats.setValue(1 if self.axis.currentData() == "min_count" else 3)  # One draw misleads.
        self.refresh()

    def _usual_values(self) -> str:
        """Supports at which no secret drops out: upwards of the chosen one, since a lower may explode."""
        found, facts = self.workspace.patterns, self.workspace.facts
        if not (isinstance(found, Patterns) and facts):
            return ""
        if self.axis.currentData() != "min_count":
            return "1, 2, 3" if found.count < 100 else "2, 5, 10" if found.count < 5000 else "10, 20, 50"
        frequent = [support for support in self._secret_supports() if support >= found.min_count]
        highest = min([2 * found.min_count, facts.transactions, *frequent])
        lowest = max(1, min(found.min_count, highest - 4))
        return ", ".join(dict.fromkeys(str(lowest + (highest - lowest) * k // 4) for k in range(5)))

    def _start(self) -> None:
        workspace = self.workspace
        entrants = {name: workspace.options.get(name, {}) for name in self.controller.ticked}
        order = ask.RunSweep(
            workspace.plan,
            self.axis.currentData(),
            self.values.text().strip() or self._usual_values(),
            self.repeats.value(),
            None if self.what.currentData() else entrants,
        )

        begun = SavedSweep(order.plan, order.axis, ())

        def add(runs: list[RunRecord]) -> None:
            so_far = next((one for one in workspace.sweeps if one.id == begun.id), begun)
            if so_far is begun:
                self._shown_id = begun.id
            others = (one for one in workspace.sweeps if one is not so_far)
            workspace.set(sweeps=(*others, replace(so_far, runs=(*so_far.runs, *runs))))

        self.controller.tell()
        self.controller.link.send(
            Call(order, lambda _: self._show(self._shown_id), part=add, text="Starting", subject="Sweep")
        )

    def _show(self, sweep_id: str) -> None:
        self._shown_id = sweep_id
        self._redraw.stop()
        self.refresh_soon()

    def _remove(self) -> None:
        self.workspace.set(sweeps=tuple(one for one in self.workspace.sweeps if one is not self.sweep))
        self._show("")

    def _draw_soon(self) -> None:
        """While runs stream in, the chart is drawn only now and then."""
        if not self.controller.link.job:
            self.refresh_soon()
        elif not self._redraw.isActive():
            self._redraw.start()

    def _draw(self) -> None:
        sweep, sweeps = self.sweep, self.workspace.sweeps
        titles = [(f"{number}. {_title(one)}", one.id) for number, one in enumerate(sweeps, 1)]
        refill(self.kept, titles, sweep and sweep.id)
        if sweep is self._drawn:
            return
        self._drawn = sweep
        self._kept_row.setVisible(bool(sweep))
        self._table_card.setVisible(bool(sweep))
        if sweep is None:
            self.chart.set_chart(None)
            return
        self.chart.set_chart(comparison_chart(sweep.runs, sweep.axis))
        name = name_key(sweep.runs[0])
        keys: tuple[str, ...]
        if name == "method":
            keys = (*OF_BORDERS, "border_size")
            measures = [
                *metric_columns(keys[:1]),
                Column("Peak bytes", "{:,}"),
                Column("Border size", "{:,}"),
            ]
        else:
            keys, measures = METRICS, metric_columns()

        def row_of(run: RunRecord) -> TableRow:
            figures = ("" if run.get("error") else run.get(key) for key in keys)
            return TableRow(
                (run[name], *map(run.get, _SETTING), *figures, run.get("error") or status_text(run))
            )

        setting = [Column(title, "{:,}") for title in _SETTING.values()]
        columns = [Column(name.title()), *setting, *measures, Column("Status")]
        self.table.show_rows(columns, list(map(row_of, sweep.runs)))
