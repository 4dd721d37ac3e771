"""What the tabs have in common: they work only while in sight, and their figures and tables can be saved."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.figures.charts.view import ChartView
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.lattice.view import LatticeView
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.state.requests import Request
from fih_toolbox.gui.state.wording import run_name
from fih_toolbox.gui.state.workspace import Topic
from fih_toolbox.gui.widgets.controls import button, combo, label, paragraph, refill
from fih_toolbox.gui.widgets.layouts import column, row
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.projects.recipe import Items, Run

MARGIN = 10


class Pane(QWidget):
    def __init__(self, controller: Controller, delivery: Saver, *topics: Topic) -> None:
        """`refresh` is called when one of the workspace's `topics` has changed."""
        super().__init__()
        self.controller, self.workspace, self.delivery = controller, controller.workspace, delivery
        self._soon = QTimer(self, singleShot=True, interval=0)  # Several changes at once cost one refresh.
        self._soon.timeout.connect(self._refresh_in_sight)
        self.workspace.watch(self.refresh_soon, *topics)
        controller.retrying.connect(self.refresh_soon)

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_soon(self) -> None:
        self._soon.start()

    def showEvent(self, _event: QShowEvent) -> None:
        self.refresh_soon()

    def _refresh_in_sight(self) -> None:
        if self.isVisible() and self.workspace.facts:
            self.refresh()

    def saver(self, view: TableView | ChartView | LatticeView, name: str) -> QPushButton:
        if isinstance(view, TableView):
            return button(
                "Save…", lambda: self.delivery.save_table(view.rows, name), "link", "Save the table"
            )

        def save() -> None:
            self.delivery.offer_figure(view.scene if isinstance(view, LatticeView) else view.chart, name)

        return button("Save…", save, "link", "Save as PNG, SVG or PDF")

    def why_no_result(self) -> str:
        chosen = self.workspace.chosen
        if chosen is None and self.workspace.plan.sensitive:
            return "Press Run to hide the secrets."
        if chosen is None:
            return "Choose the secrets, then press Run."
        if self.workspace.is_stale(chosen):
            return (
                "This result is out of date: the data, support, secrets or settings have changed. Press Run."
            )
        return chosen.error


class ResultPane(Pane):
    """Shows the chosen result on the second page of its `stack`, or says why there is none."""

    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery, "plan", "runs", "chosen")
        self.chooser, self.summary = RunChooser(controller), paragraph()
        self.absence = paragraph(role="muted")
        self.absence.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.absence)
        top = row(label("Result"), self.chooser.box, 6, self.summary, grow=self.summary)
        self.setLayout(column(top, self.stack, margin=MARGIN, grow=self.stack))

    def show_run(self, run: Run, summary: Summary) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        current = self.workspace.current
        self.stack.setCurrentIndex(bool(current))
        self.absence.setText(self.why_no_result())
        self.summary.setText("")
        if current and current.summary:
            self.show_run(current, current.summary)


def chart_view() -> ChartView:
    view = ChartView()
    view.setFrameShape(ChartView.Shape.NoFrame)
    return view


class RunChooser:
    """A box of the results that can be inspected. It is the workspace's choice, wherever it stands."""

    def __init__(self, controller: Controller) -> None:
        self._workspace = controller.workspace
        self.box = combo("Result")
        self.box.activated.connect(lambda: self._workspace.choose(self.box.currentData()))
        self._workspace.watch(self._refresh, "plan", "runs", "chosen")
        self._refresh()

    def _refresh(self) -> None:
        current = self._workspace.current
        offered = named_runs(self._workspace.fresh_runs, self._workspace.runs)
        refill(self.box, offered if current else [("No result", None), *offered], current and current.id)
        self.box.setEnabled(bool(offered))


def named_runs(some: list[Run], runs: tuple[Run, ...]) -> list[tuple[str, str]]:
    return [(run_name(run, runs), run.id) for run in some]


class Lattices:
    """A lattice view that follows the selection, and asks for the scene around it."""

    def __init__(self, controller: Controller, refresh: Callable[[], None]) -> None:
        self._workspace, self._refresh = controller.workspace, refresh
        self.view = LatticeView()
        self._feed = Feed[Scene](controller.link, self.view.set_scene, self.say)
        self._focus: Items = ()
        self.view.selected.connect(self._workspace.select)
        self.view.refocus_requested.connect(self._refocus)
        self.view.secret_toggled.connect(lambda items: self._workspace.toggle("secrets", items))
        self._workspace.watch(self._follow, "selected")
        self._workspace.watch(lambda: None if self.view.isVisible() else self.say(""), "plan")

    def show(self, around: Callable[[Items], Request[Scene]]) -> None:
        """`around` gives the request for a focus."""
        if self.view.scene is None:
            self.view.set_placeholder("Drawing…")
        self._feed.want(around(self._focus))

    def say(self, text: str) -> None:
        self._feed.drop()
        self.view.set_scene(None)
        self.view.set_placeholder(text)

    def _follow(self) -> None:
        """A click in the lattice leaves it still. A pick from elsewhere moves its focus."""
        items, scene = self._workspace.selected, self.view.scene
        if items and items == self.view.selection:
            return
        if scene and (items == self._focus or (items and scene.whole and scene.find(items) is not None)):
            self.view.select(items or None)
        else:  # The old scene is not worth drawing again. The new one takes up the selection.
            self.view.selection = items or None
            self._refocus(items)

    def _refocus(self, items: Items) -> None:
        self._focus = items
        self._refresh()
