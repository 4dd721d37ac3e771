"""The Sweep tab: how each metric moves with the support or with the number of secrets."""

import importlib
import threading
import time
from collections.abc import Iterator
from typing import Any

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSpinBox

from fih_toolbox.experiments.results import RunRecord
from fih_toolbox.figures.charts.run_charts import comparison_chart
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.delivery import Delivery
from fih_toolbox.gui.panes.pane import MARGIN, Pane, chart_view
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Column, Needs, Patterns, TableRow
from fih_toolbox.gui.state.wording import counted, status_text
from fih_toolbox.gui.widgets.controls import button, combo, field, label, paragraph, say
from fih_toolbox.gui.widgets.layouts import bare_card, column, gradually, row, split
from fih_toolbox.gui.widgets.run_table import METRICS, metric_columns
from fih_toolbox.gui.widgets.table_view import TableView

_REDRAW_MS = 700


def _load_plotting() -> Iterator[Any]:
    """Import pyqtgraph in short steps. Most of its time goes on having PySide set up each class of Qt."""
    with_numpy = threading.Thread(target=importlib.import_module, args=("numpy",))  # It needs no Qt.
    with_numpy.start()
    while with_numpy.is_alive():
        with_numpy.join(0.002)
        yield None
    for module in (QtCore, QtGui, QtWidgets):
        yield from (getattr(module, name) for name in dir(module))
    yield from map(importlib.import_module, ("pyqtgraph", "fih_toolbox.figures.charts.line_plots"))


class SweepPane(Pane):
    def __init__(self, controller: Controller, delivery: Delivery) -> None:
        super().__init__(controller, delivery, "plan", "patterns", "needs", "ticked")
        self.what = combo("What to compare", (("Ticked algorithms", False), ("Border methods", True)))
        self.axis = combo("Against", (("Support", "min_count"), ("Number of secrets", "secret_count")))
        self.values, self.repeats = field("Values"), QSpinBox(minimum=1, maximum=100)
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
        self.setLayout(column(form, self.note, views, margin=MARGIN, grow=views))
        self.runs: list[RunRecord] = []
        self._order: ask.RunSweep | None = None
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)
        controller.link.activity.connect(self._enable)
        self.workspace.watch(self._clear, "facts")
        self._loading = _load_plotting()

    def refresh(self) -> None:
        workspace, by_support = self.workspace, self.axis.currentData() == "min_count"
        gradually(self, self._loading)
        self.values.setPlaceholderText(self._usual_values())
        if not by_support:
            text = f"Secrets are drawn at random, at a support of {workspace.plan.support}."
        elif workspace.plan.sensitive:
            text = f"Your {counted(len(workspace.plan.sensitive), 'secret')} at each support."
            text += " Type a list, or a range such as 1%:3%:0.5%."
        else:
            text = "Choose the secrets first, or sweep the number of secrets."
        if self.what.currentData():
            text += " Each border method is measured on time and memory."
        else:
            text += f" It runs {', '.join(self.controller.ticked) or 'nothing'}, with your safety settings."
        if self.runs and self._order and self._order.plan != workspace.plan:
            say(self.note, f"The sweep below is from before your last change. {text}", "alert")
        else:
            say(self.note, text, "note")
        self._enable()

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
        """From the chosen support upwards, since a lower one may explode."""
        found, facts = self.workspace.patterns, self.workspace.facts
        if not (isinstance(found, Patterns) and facts):
            return ""
        if self.axis.currentData() != "min_count":
            return "1, 2, 3" if found.count < 100 else "2, 5, 10" if found.count < 5000 else "10, 20, 50"
        needs = self.workspace.needs
        commonest = (
            max(need.support for need in needs.secrets.values())
            if isinstance(needs, Needs)
            else facts.transactions
        )
        reach = max(0, min(found.min_count, commonest - found.min_count))
        return ", ".join(dict.fromkeys(str(found.min_count + reach * k // 4) for k in range(5)))

    def _start(self) -> None:
        workspace, began = self.workspace, time.monotonic()
        entrants = {name: workspace.options.get(name, {}) for name in self.controller.ticked}
        order = ask.RunSweep(
            workspace.plan,
            self.axis.currentData(),
            self.values.text().strip() or self._usual_values(),
            self.repeats.value(),
            None if self.what.currentData() else entrants,
        )

        def add(runs: list[RunRecord]) -> None:
            if order is not self._order:  # Only now, so that a slip in the values costs no earlier sweep.
                self._order, self.runs = order, []
                self.refresh_soon()
            self.runs += runs
            workspace.sweep_seconds = time.monotonic() - began
            if not self._redraw.isActive():
                self._redraw.start()

        self.controller.tell()
        self.controller.link.send(
            Call(order, lambda _: self._draw(), part=add, text="Starting", subject="Sweep")
        )

    def _clear(self) -> None:
        self.runs = []
        self.workspace.sweep_seconds = 0.0
        self._draw()

    def _draw(self) -> None:
        self._redraw.stop()
        self._table_card.setVisible(bool(self.runs))
        if not (self.runs and self._order):
            self.chart.set_chart(None)
            return
        self.chart.set_chart(comparison_chart(self.runs, self._order.axis))
        if self._order.entrants is None:
            keys: tuple[str, ...]
            name, keys = "method", ("seconds", "peak_bytes", "border_size")
            measures = [
                *metric_columns(keys[:1]),
                Column("Peak bytes", "{:,}"),
                Column("Border size", "{:,}"),
            ]
        else:
            name, keys, measures = "algorithm", METRICS, metric_columns()
        setting = [Column(title, "{:,}") for title in ("Support", "Secrets", "Repeat")]
        rows = [
            TableRow(
                (
                    *(run[key] for key in (name, "min_count", "secret_count", "repeat")),
                    *("" if run["error"] else run[key] for key in keys),
                    run["error"] or status_text(run),
                )
            )
            for run in self.runs
        ]
        self.table.show_rows([Column(name.title()), *setting, *measures, Column("Status")], rows)
