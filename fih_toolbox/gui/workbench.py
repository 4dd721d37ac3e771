"""The window once there is data: the steps on the left, and the evidence on the right."""

from PySide6.QtWidgets import QTabWidget, QWidget

from fih_toolbox.gui.controller import Controller
from fih_toolbox.gui.data_pane import DataPane
from fih_toolbox.gui.delivery import Delivery
from fih_toolbox.gui.inspection_panes import ChangesPane, ExposurePane
from fih_toolbox.gui.patterns_pane import PatternsPane
from fih_toolbox.gui.results_pane import ResultsPane
from fih_toolbox.gui.steps import Command, Steps
from fih_toolbox.gui.sweep_pane import SweepPane
from fih_toolbox.gui.widgets import row, split

TABS = ("Data", "Patterns", "Results", "Changes", "Exposure", "Sweep")


class Workbench(QWidget):
    def __init__(self, controller: Controller, delivery: Delivery, command: Command) -> None:
        super().__init__()
        self.steps = Steps(controller, command)
        self.data = DataPane(controller, delivery, lambda: command("find"))
        self.patterns = PatternsPane(controller, delivery)
        self.results = ResultsPane(controller, delivery)
        self.changes = ChangesPane(controller, delivery)
        self.exposure = ExposurePane(controller, delivery)
        self.sweep = SweepPane(controller, delivery)
        self.tabs = QTabWidget()
        for title in TABS:
            self.tabs.addTab(getattr(self, title.lower()), title)
        sides = split("steps", True, (self.steps, 23), (self.tabs, 77))
        sides.setStretchFactor(1, 1)
        sides.setHandleWidth(2)
        sides.setSizes([self.steps.minimumWidth(), 1000])
        self.setLayout(row(sides))
        controller.answered.connect(self._show_results)

    def _show_results(self) -> None:
        if self.tabs.currentWidget() in (self.data, self.patterns):
            self.tabs.setCurrentWidget(self.results)
