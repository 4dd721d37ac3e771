"""The Results tab: two linked lattices over the borders, the charts and the table of runs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QCheckBox, QMenu, QWidget

from fih_toolbox.figures.charts.run_charts import metric_bars
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import MARGIN, Lattices, Pane, RunChooser, chart_view, named_runs
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Needs
from fih_toolbox.gui.state.wording import run_name
from fih_toolbox.gui.widgets.border_table import BorderTable
from fih_toolbox.gui.widgets.controls import OneLine, button, combo, label, refill
from fih_toolbox.gui.widgets.layouts import bare_card, card, column, enlarger, panel, row, split
from fih_toolbox.gui.widgets.run_table import RunTable
from fih_toolbox.projects.recipe import Run

_FORMULA_LETTERS = 2000
_BARS_IN_SIGHT = 8


class ResultsPane(Pane):
    def __init__(self, controller: Controller, delivery: Saver, add_file: Callable[[], None]) -> None:
        super().__init__(controller, delivery, "plan", "needs", "runs", "chosen")
        self.lattices, self.chooser = Lattices(controller, self.refresh_soon), RunChooser(controller)
        self.against = combo("Compare with")
        self.against.activated.connect(lambda: self.refresh())
        self.as_tree = QCheckBox("As a tree")
        self.as_tree.setChecked(True)
        self.as_tree.toggled.connect(lambda: self.refresh())
        self.synthesize = button(
            "Synthesize baskets…",
            partial(delivery.synthesize, False),
            "link",
            "Build a basket file from this release alone",
        )
        self.revive = button(
            "Go back to its settings",
            self.workspace.revive,
            "link",
            "The support, secrets and safety settings that gave this result",
        )
        self.add_file = button("Add a file…", add_file, "link", "Compare with another tool's sanitized file")
        controller.link.activity.connect(lambda: self.add_file.setEnabled(controller.can_score))
        choosing = self.against, label("against", "muted"), self.chooser.box, self.as_tree, self.revive
        sides = panel(row(label("Lattices", "heading"), 8, *choosing, None))
        lattice = card(
            sides,
            self.lattices.view,
            self.synthesize,
            self.add_file,
            enlarger(),
            self.saver(self.lattices.view, "lattices"),
        )

        self.chart, self.table = chart_view(), RunTable(controller)
        self.chart.show_every_row(_BARS_IN_SIGHT)
        self.chart.set_placeholder("Each result gets its bars here.")
        self.chart.selected.connect(self._choose_by_name)
        charts = bare_card(self.chart, self.saver(self.chart, "metrics"))
        beside = split("results-beside", True, (self._borders(), 1), (charts, 1))
        views = split("results", False, (lattice, 2), (beside, 1))
        self.runs = bare_card(self.table, self.saver(self.table, "results"))
        self.setLayout(column(views, self.runs, margin=MARGIN, grow=views))

    def _borders(self) -> QWidget:
        self.side = combo("Which border", (("Positive", True), ("Negative", False)))
        self.side.setToolTip(
            "Positive: the longest frequent itemsets. Negative: the shortest infrequent ones."
        )
        self.side.activated.connect(lambda: self.refresh())
        self.borders, self.border_counts = BorderTable(self.controller), OneLine(role="note")
        self._border_counts = Feed[str](
            self.controller.link, self.border_counts.setText, lambda _: self.border_counts.setText("")
        )
        self.formula = OneLine(role="note")
        self._whole_formula = ""
        self.formula.setContentsMargins(8, 1, 8, 1)
        self._formula = Feed(self.controller.link, self._show_formula, self.formula.setText)
        saver = button("Save…", self._offer_borders, "link")
        self._border_menu = QMenu(saver)
        self._border_menu.addAction(
            "Save the table…", partial(self.delivery.save_table, self.borders.rows, "borders")
        )
        self._border_menu.addAction(
            "Copy the formula", lambda: QApplication.clipboard().setText(self._whole_formula)
        )
        self.border_counts.setContentsMargins(8, 2, 8, 0)
        lists = panel(column(self.borders, self.border_counts, self.formula, spacing=0))
        return card("Borders", lists, self.side, enlarger(), saver)

    def _offer_borders(self) -> None:
        saver = self._border_menu.parentWidget()
        assert saver
        self._border_menu.popup(saver.mapToGlobal(saver.rect().bottomLeft()))

    def _show_formula(self, formula: str) -> None:
        self._whole_formula = formula
        self.formula.setText(f"Secrets as a formula (DNF): {formula[:_FORMULA_LETTERS]}" if formula else "")

    def refresh(self) -> None:
        workspace, current = self.workspace, self.workspace.current
        fresh = workspace.fresh_runs
        offered = [("Original", "original"), ("Ideal", "ideal"), *named_runs(fresh, workspace.runs)]
        refill(self.against, offered, self.against.currentData())
        is_release = bool(current and current.is_release)
        for control in (self.as_tree, self.synthesize):
            control.setVisible(is_release)
        as_tree = is_release and self.as_tree.isChecked()
        self.revive.setVisible(workspace.can_revive)
        self.against.setEnabled(bool(current) and not as_tree)
        if current is None:
            self.lattices.say(self.why_no_result())
        elif as_tree:
            self.against.setCurrentIndex(0)
            self.lattices.show(lambda focus: ask.DrawTree(current.id, focus))
        else:
            self.lattices.show(lambda focus: ask.DrawLattices(self.against.currentData(), current.id, focus))
        self._refresh_borders(current)
        bars = [
            {**run.summary.record(), "algorithm": run_name(run, workspace.runs)}
            for run in fresh
            if run.summary
        ]
        self.chart.set_chart(metric_bars(bars) if bars else None)
        self.chart.select(run_name(current, workspace.runs) if current else None)
        self.add_file.setEnabled(self.controller.can_score)
        self.table.refresh()
        self.runs.setVisible(bool(workspace.runs))

    def _refresh_borders(self, current: Run | None) -> None:
        plan, positive = self.workspace.plan, self.side.currentData()
        ready = current is not None or isinstance(self.workspace.needs, Needs)
        if ready:
            run_id = current.id if current else ""
            self.borders.show_query(ask.BorderRows(plan, run_id, positive), "These borders are empty.")
            self._border_counts.want(ask.CountBorders(plan, run_id, positive))
            self._formula.want(ask.SpellFormula(plan))
        else:
            self.borders.show_text("")
            self._border_counts.drop()
            self.border_counts.setText("")
            self._formula.drop()
            self._show_formula("")

    def _choose_by_name(self, name: str) -> None:
        workspace = self.workspace
        workspace.choose(dict(named_runs(workspace.fresh_runs, workspace.runs)).get(name))
