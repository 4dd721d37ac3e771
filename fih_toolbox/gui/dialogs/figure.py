"""Which part of a figure to save, and at what size."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from fih_toolbox.figures.charts.values import LEAST_SIDE, MOST_SIDE, Bars, Chart, LineChart
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.rendering import box_for
from fih_toolbox.gui.widgets.controls import combo, dialog_buttons, label
from fih_toolbox.gui.widgets.layouts import column


class FigureDialog(QDialog):
    def __init__(
        self, parent: QWidget, figure: Scene | Chart, save: Callable[[Scene | Chart, tuple[int, int]], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save the figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._save = save
        self._figures: dict[str, Scene | Chart] = {"All of them": figure}
        if isinstance(figure, Bars | LineChart):
            self._figures.update(figure.singly())
        self.part = combo("Chart", ((title, title) for title in self._figures))
        self.part.activated.connect(self._suggest_size)
        self.wide, self.high = (
            QSpinBox(minimum=LEAST_SIDE, maximum=MOST_SIDE, suffix=" pixels") for _ in "xy"
        )
        form = QFormLayout()
        form.addRow("&Chart", self.part)
        form.setRowVisible(self.part, len(self._figures) > 2)
        form.addRow("&Width", self.wide)
        form.addRow("&Height", self.high)
        note = label("96 pixels make an inch. Next, choose PNG, SVG or PDF.", "note")
        buttons, self.go = dialog_buttons(self, "Save…", self._finish)
        self.setLayout(column(form, note, buttons, margin=14))
        self._suggest_size()

    def _suggest_size(self) -> None:
        box = box_for(self._figures[self.part.currentData()])
        self.wide.setValue(round(box.width()))
        self.high.setValue(round(box.height()))

    def _finish(self) -> None:
        figure, size = self._figures[self.part.currentData()], (self.wide.value(), self.high.value())
        self.accept()
        self._save(figure, size)
