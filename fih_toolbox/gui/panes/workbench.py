"""The window once there is data: the steps on the left, and the evidence on the right."""

from collections.abc import Iterator

from PySide6.QtWidgets import QTabWidget, QWidget

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.changes import ChangesPane
from fih_toolbox.gui.panes.data import DataPane
from fih_toolbox.gui.panes.exposure import ExposurePane
from fih_toolbox.gui.panes.links import LinksPane
from fih_toolbox.gui.panes.patterns import PatternsPane
from fih_toolbox.gui.panes.results import ResultsPane
from fih_toolbox.gui.panes.rules import RulesPane
from fih_toolbox.gui.panes.steps import Command, StepsPane
from fih_toolbox.gui.panes.summary import SummaryPane
from fih_toolbox.gui.panes.sweep import SweepPane
from fih_toolbox.gui.widgets.layouts import row, split

#: In the order of their shortcuts.
TABS = ("Data", "Patterns", "Results", "Changes", "Exposure", "Sweep", "Rules", "Links", "Summary")


class Workbench(QWidget):
    def build(self, controller: Controller, delivery: Saver, command: Command) -> Iterator[object]:
        """A part at a time. Each goes straight to its place, since Qt styles a widget anew at every move."""
        self.steps, self.tabs = StepsPane(controller, command), QTabWidget()
        self.panes: list[QWidget] = []  #: As `TABS` lists them.
        sides = split("steps", True, (self.steps, 23), (self.tabs, 77))
        sides.setStretchFactor(1, 1)
        sides.setHandleWidth(2)
        sides.setSizes([self.steps.minimumWidth(), 1000])
        self.setLayout(row(sides))
        yield None
        self.data = DataPane(controller, delivery, lambda: command("find"))
        yield self._add(self.data)
        self.patterns = PatternsPane(controller, delivery)
        yield self._add(self.patterns)
        self.results = ResultsPane(controller, delivery, lambda: command("other files"))
        yield self._add(self.results)
        self.changes = ChangesPane(controller, delivery)
        yield self._add(self.changes)
        self.exposure = ExposurePane(controller, delivery)
        yield self._add(self.exposure)
        self.sweep = SweepPane(controller, delivery)
        yield self._add(self.sweep)
        self.rules = RulesPane(controller, delivery)
        yield self._add(self.rules, 2)
        self.links = LinksPane(controller, delivery)
        yield self._add(self.links, 3)
        self.summary = SummaryPane(controller, delivery, command)
        yield self._add(self.summary, 4)
        self._controller = controller
        controller.answered.connect(self._show_results)
        controller.asked_summary.connect(self._show_summary)
        controller.asked_why.connect(lambda: self.tabs.setCurrentWidget(self.exposure))

    def _add(self, pane: QWidget, place: int = -1) -> int:
        self.panes.append(pane)
        return self.tabs.insertTab(place, pane, TABS[self.tabs.count()])

    def _show_results(self) -> None:
        """One result opens on its summary, and several on their comparison."""
        is_comparing, shown = self._controller.is_comparing, self.tabs.currentWidget()
        if shown in (self.data, self.patterns, self.rules, self.summary):
            self.tabs.setCurrentWidget(self.results if is_comparing else self.summary)
        if self.tabs.currentWidget() is not self.summary:
            self._controller.tell_verdict()

    def _show_summary(self) -> None:
        self._controller.tell()
        self.tabs.setCurrentWidget(self.summary)
