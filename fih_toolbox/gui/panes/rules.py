"""The Rules tab: find the association rules that matter, and mark them."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox

from fih_toolbox.figures.charts.values import RulePlot
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import MARGIN, Pane, chart_view
from fih_toolbox.gui.panes.patterns import MarkingTable
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Patterns
from fih_toolbox.gui.state.wording import counted
from fih_toolbox.gui.widgets.controls import OneLine, SearchField, label
from fih_toolbox.gui.widgets.layouts import bare_card, card, column, row, split
from fih_toolbox.projects.recipe import Items

_USUAL_CONFIDENCE = 50


class RulesPane(Pane):
    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery, "plan", "patterns")
        self.table = MarkingTable(controller, "Rules", (0, 1), self._mark)
        self.chart = chart_view()
        self._plot: RulePlot | None = None
        self.chart.selected.connect(self.table.toggle)
        self._feed = Feed[RulePlot | None](controller.link, self._show_plot, self._say)
        self.search = SearchField("Search the rules")
        self.confidence = QDoubleSpinBox(minimum=0.1, maximum=100, decimals=1, singleStep=5, suffix="%")
        self.confidence.setValue(_USUAL_CONFIDENCE)
        self.lift = QDoubleSpinBox(minimum=0, maximum=9999, singleStep=0.25)
        self.lift.setSpecialValueText("any")
        for box, name in ((self.confidence, "Least confidence"), (self.lift, "Least lift")):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
        self.one_item = QCheckBox("One item on the right")
        self.one_item.setChecked(True)
        for changed in (
            self.search.textChanged,
            self.confidence.valueChanged,
            self.lift.valueChanged,
            self.one_item.toggled,
        ):
            changed.connect(lambda: self.refresh_soon())
        filters = row(
            self.search,
            6,
            label("Confidence from"),
            self.confidence,
            label("Lift from"),
            self.lift,
            6,
            self.one_item,
        )
        self.count = OneLine("Rules", "heading")
        self.table.rows.modelReset.connect(lambda: self.count.setText(counted(self.table.rows.total, "rule")))
        listing = card(self.count, self.table, self.saver(self.table, "rules"))
        views = split(
            "rules", True, (listing, 13), (bare_card(self.chart, self.saver(self.chart, "rules")), 8)
        )
        self.setLayout(column(filters, views, margin=MARGIN, grow=views))

    @property
    def _least_confidence(self) -> str:
        return f"{self.confidence.value():g}%"

    def refresh(self) -> None:
        plan, found = self.workspace.plan, self.workspace.patterns
        if not isinstance(found, Patterns):
            self.table.show_text(found.message if found else "Mining…")
            self._feed.drop()
            self._say("")
            return
        query = ask.RuleRows(
            plan.mining,
            self._least_confidence,
            self.lift.value(),
            self.search.terms,
            self.one_item.isChecked(),
        )
        self.table.show_query(query, "No rule matches. Try a lower confidence or support.")
        self._feed.want(ask.PlotRules(query))
        self._show_plot(self._plot)

    def _mark(self, rules: tuple[Items, ...]) -> None:
        """Unless a confidence has been chosen, they are to vanish from this very list."""
        self.workspace.mark(
            "secrets",
            rules,
            min_confidence=self.workspace.plan.settings.min_confidence or self._least_confidence,
        )

    def _show_plot(self, plot: RulePlot | None) -> None:
        self._plot = plot
        self.chart.set_chart(plot and replace(plot, secrets=frozenset(self.workspace.marked("secrets"))))

    def _say(self, text: str) -> None:
        self.chart.set_placeholder(text)
        self._show_plot(None)
