"""The Changes and Exposure tabs: what one result cost, and what it still shows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.delivery import Delivery
from fih_toolbox.gui.panes.pane import MARGIN, Pane, RunChooser
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Seen
from fih_toolbox.gui.state.wording import counted, lost_keeps_text
from fih_toolbox.gui.widgets.controls import OneLine, label, paragraph
from fih_toolbox.gui.widgets.layouts import bare_card, card, column, row, split
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.projects.recipe import Run

_NO_ROWS = "A release of patterns changes no rows."
_LIMITS = (
    "Hiding keeps each secret below the support. It is not anonymisation: someone who holds the original, "
    "or two different exports, sees what changed."
)


class _ResultPane(Pane):
    """Shows the chosen result, or says why there is none."""

    def __init__(self, controller: Controller, delivery: Delivery) -> None:
        super().__init__(controller, delivery, "plan", "runs", "chosen")
        self.chooser, self.summary, self.absence = (
            RunChooser(controller),
            paragraph(role="muted"),
            paragraph(role="muted"),
        )
        self.absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.absence)
        top = row(label("Result"), self.chooser.box, 6, self.summary, grow=self.summary)
        self.setLayout(column(top, self._stack, margin=MARGIN, grow=self._stack))

    def set_views(self, views: QWidget) -> None:
        self._stack.addWidget(views)

    def show_run(self, run: Run, summary: Summary) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        current = self.workspace.current
        self._stack.setCurrentIndex(bool(current))
        self.absence.setText(self.why_no_result())
        self.summary.setText("")
        if current and current.summary:
            self.show_run(current, current.summary)


class ChangesPane(_ResultPane):
    def __init__(self, controller: Controller, delivery: Delivery) -> None:
        super().__init__(controller, delivery)
        self.lost, self.products = TableView(controller, "Lost patterns"), TableView(controller, "Products")
        self.changed = TableView(controller, "Changed rows", stretch=(2, 3))
        self._titles = OneLine(role="heading"), OneLine(role="heading")
        upper = split(
            "changes-upper",
            True,
            (card(self._titles[0], self.lost, self.saver(self.lost, "lost patterns")), 1),
            (card("Products that lost most", self.products, self.saver(self.products, "products")), 1),
        )
        lower = card(self._titles[1], self.changed, self.saver(self.changed, "changed rows"))
        self.set_views(split("changes", False, (upper, 4), (lower, 5)))

    def show_run(self, run: Run, summary: Summary) -> None:
        metrics = summary.metrics
        self._titles[0].setText(f"{counted(metrics.side_effects, 'pattern')} lost, most frequent first")
        self.lost.show_query(ask.LostRows(run.id), "No pattern was lost, besides those that hold a secret.")
        if metrics.items_deleted is None or metrics.rows_changed is None:
            self._titles[1].setText("Rows")
            self.products.show_text(_NO_ROWS)
            self.changed.show_text(_NO_ROWS)
            return
        self.summary.setText(
            f"{counted(metrics.items_deleted, 'item')} deleted: {metrics.dissimilarity:.2%} of all. "
            + lost_keeps_text(summary)
        )
        self._titles[1].setText(f"{counted(metrics.rows_changed, 'row')} changed")
        self.products.show_query(ask.ProductRows(run.id))
        self.changed.show_query(ask.ChangedRows(run.id))


class ExposurePane(_ResultPane):
    def __init__(self, controller: Controller, delivery: Delivery) -> None:
        super().__init__(controller, delivery)
        self.chart, self.sentences = self.itemset_chart(), QListWidget()
        self.sentences.setAccessibleName("What a recipient can still see")
        self.sentences.setWordWrap(True)
        self.sentences.setSpacing(4)
        self.sentences.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.sentences.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.sentences.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sentences.currentRowChanged.connect(self._pick)
        self._secrets: list[tuple[str, ...]] = []
        self._picture = bare_card(self.chart, self.saver(self.chart, "exposure"))
        words = card("What a recipient can still see", self.sentences)
        self.set_views(split("exposure", False, (self._picture, 1), (words, 1)))
        self._feed = Feed(controller.link, self._show, self._say)
        self._run: Run | None = None
        self.workspace.watch(self._follow, "selected")

    def show_run(self, run: Run, summary: Summary) -> None:
        self.summary.setText(_LIMITS)
        if run is not self._run:
            self._run = run
            self._say("Measuring…")
        self._feed.want(ask.MeasureExposure(run.id))

    def _say(self, text: str) -> None:
        self._show(Seen(None, [Finding(Severity.NOTE, text)]))

    def _show(self, seen: Seen) -> None:
        self.chart.set_chart(seen.chart)
        self._picture.setVisible(seen.chart is not None)
        self._secrets = []
        self.sentences.clear()
        self.sentences.addItems([one.text for one in seen.findings])
        self._secrets = [one.items for one in seen.findings]
        self._follow()

    def _pick(self, row: int) -> None:
        if 0 <= row < len(self._secrets) and self._secrets[row]:
            self.workspace.set(selected=self._secrets[row])

    def _follow(self) -> None:
        selected = self.workspace.selected
        self.sentences.setCurrentRow(
            self._secrets.index(selected) if selected and selected in self._secrets else -1
        )
