"""The Changes tab: what one result cost."""

from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import ResultPane
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.wording import counted, lost_keeps_text
from fih_toolbox.gui.widgets.controls import OneLine
from fih_toolbox.gui.widgets.layouts import card, split
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.projects.recipe import Run


class ChangesPane(ResultPane):
    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery)
        self.lost, self.products = TableView(controller, "Lost patterns"), TableView(controller, "Products")
        self.changed = TableView(controller, "Changed rows", stretch=(2, 3))
        self._titles = OneLine(role="heading"), OneLine(role="heading")
        upper = split(
            "changes-upper",
            True,
            (card(self._titles[0], self.lost, self.saver(self.lost, "lost patterns")), 1),
            (card("Worst-hit products", self.products, self.saver(self.products, "products")), 1),
        )
        lower = card(self._titles[1], self.changed, self.saver(self.changed, "changed rows"))
        self.stack.addWidget(split("changes", False, (upper, 4), (lower, 5)))

    def show_run(self, run: Run, summary: Summary) -> None:
        metrics = summary.metrics
        self._titles[0].setText(f"{counted(metrics.side_effects, 'pattern')} lost, most frequent first")
        self.lost.show_query(ask.LostRows(run.id), "No pattern was lost, besides those that hold a secret.")
        if metrics.items_deleted is None or metrics.rows_changed is None:
            self._titles[1].setText("Rows")
            self.products.show_text(run.sharing.no_rows)
            self.changed.show_text(run.sharing.no_rows)
            return
        if summary.rows_left_out:
            edited = f"{counted(summary.rows_left_out, 'row')} left out"
            ghosts = counted(metrics.ghosts, "pattern")
            text = f"{edited}, with {metrics.dissimilarity:.2%} of all items. That made {ghosts} frequent."
        else:
            edited = f"{counted(metrics.rows_changed, 'row')} changed"
            text = f"{counted(metrics.items_deleted, 'item')} deleted: {metrics.dissimilarity:.2%} of all."
            if metrics.items_moved:
                rest = (
                    f"With no safe place, {text}" if metrics.items_deleted else "Every total is what it was."
                )
                text = f"{counted(metrics.items_moved, 'item')} moved to other baskets. {rest}"
        self.summary.setText(f"{text} {lost_keeps_text(summary)}")
        self._titles[1].setText(edited)
        self.products.show_query(ask.ProductRows(run.id), "No product lost anything.")
        self.changed.show_query(ask.ChangedRows(run.id))
