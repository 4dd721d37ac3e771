"""The Data tab: the size of the data, how it was read, its commonest items, and its baskets."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import MARGIN, Pane, chart_view
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.widgets.controls import OneLine, button, paragraph, say
from fih_toolbox.gui.widgets.layouts import bare_card, card, column, panel, row, split
from fih_toolbox.gui.widgets.table_view import TableView

_FIGURES = ("baskets", "different items", "items in all", "items a basket", "in the largest basket")


class DataPane(Pane):
    def __init__(self, controller: Controller, delivery: Saver, choose: Callable[[], None]) -> None:
        super().__init__(controller, delivery, "facts", "plan", "selected")
        self.figures = {name: OneLine(role="figure") for name in _FIGURES}
        tiles = row(
            *(column(value, OneLine(name, "muted"), spacing=0) for name, value in self.figures.items())
        )
        self.onward = button("Choose the secrets", choose, "primary")
        tiles.addWidget(self.onward)
        self.notes = paragraph(role="note")
        self.chart, self.table = chart_view(), TableView(controller, "Baskets", stretch=(2,))
        self.chart.selected.connect(self.workspace.select)
        self.workspace.watch(lambda: self.chart.select(self.workspace.selected or None), "selected")
        self.only_selected = QCheckBox("Only with the selected pattern")
        self.only_selected.toggled.connect(lambda: self.refresh())
        views = split(
            "data",
            True,
            (bare_card(self.chart, self.saver(self.chart, "items")), 4),
            (card("Baskets", self.table, self.only_selected, self.saver(self.table, "baskets")), 5),
        )
        self.setLayout(
            column(panel(column(tiles, self.notes, margin=14), "card"), views, margin=MARGIN, grow=views)
        )

    def refresh(self) -> None:
        facts, selected = self.workspace.facts, self.workspace.selected
        assert facts
        mean = round(facts.occurrences / facts.transactions, 1)
        values = (facts.transactions, facts.items, facts.occurrences, mean, facts.longest)
        for shown, value in zip(self.figures.values(), values, strict=True):
            shown.setText(f"{value:,}")
        self.onward.setVisible(not self.workspace.plan.sensitive)
        say(self.notes, " ".join(facts.notes))
        if self.chart.chart is not facts.chart:
            self.chart.set_chart(facts.chart)
        self.only_selected.setEnabled(bool(selected))
        holding = selected if self.only_selected.isChecked() else ()
        self.table.show_query(ask.BasketRows(self.workspace.plan.reading, holding), "No basket holds it.")
