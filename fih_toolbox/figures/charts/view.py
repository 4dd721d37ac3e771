"""The widget of any chart."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from fih_toolbox.figures.canvas import Canvas, tooltip
from fih_toolbox.figures.charts.drawing import RowsDrawing
from fih_toolbox.figures.charts.relations import GraphDrawing, PictureDrawing, RuleDrawing, drawing_of
from fih_toolbox.figures.charts.values import Bars, Chart, LineChart, Picture, RowKey
from fih_toolbox.figures.palette import theme_of

if TYPE_CHECKING:
    from fih_toolbox.figures.charts.line_plots import PlotGrid

_LOWEST, _MOST_CLAIMED, _LOWEST_PLOT = 80, 190, 160


class ChartView(QAbstractScrollArea):
    """A click or the arrows select a row, and `selected` gives its algorithm's name or its itemset."""

    selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.selection: RowKey | None = None
        self.rows: RowsDrawing | None = None
        self.scatter: PictureDrawing | None = None
        self.plots: PlotGrid | None = None
        self._placeholder, self._rows_in_sight = "", 0
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(20)
        self.setMinimumSize(200, _LOWEST)

    def sizeHint(self) -> QSize:
        return QSize(480, 220)

    def set_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.setAccessibleName(chart.title if chart else "Chart")
        self._lay_out()

    def show_every_row(self, most: int) -> None:
        """Claim the height that the first `most` rows need when they close up."""
        self._rows_in_sight = most

    def set_placeholder(self, text: str) -> None:
        """What to say while there is no chart."""
        self._placeholder = text
        self.viewport().update()

    def select(self, key: RowKey | None) -> None:
        self.selection = key
        if self.rows and (row := self._selected_row()) is not None:
            box, bar = self.rows.row_box(row), self.verticalScrollBar()
            lowest = math.ceil(box.bottom()) - self.viewport().height()
            bar.setValue(max(lowest, min(bar.value(), int(box.top()) if row else 0)))
            self.setAccessibleDescription(" ".join(self.rows.describe(row)))
        self.viewport().update()

    def _selected_row(self) -> int | None:
        keys = [row.key for row in self.rows.chart.rows] if self.rows else []
        return keys.index(self.selection) if self.selection in keys else None

    def _choose(self, row: int | None) -> None:
        if self.rows and row is not None and 0 <= row < len(self.rows.chart.rows):
            self.select(self.rows.chart.rows[row].key)
            self.selected.emit(self.selection)

    def _row_at(self, y: float) -> int | None:
        return self.rows.row_at(y + self.verticalScrollBar().value()) if self.rows else None

    def _lay_out(self) -> None:
        chart, size = self.chart, self.viewport().size()
        self.rows = self.scatter = None
        if isinstance(chart, LineChart):
            height = self._place_plots(chart, size)
        else:
            if self.plots is not None:
                self.plots.hide()
            if isinstance(chart, Picture):
                self.scatter = drawing_of(chart, size.width(), size.height())
            elif chart:
                self.rows = RowsDrawing(chart, size.width(), size.height())
            height = round(self.rows.height) if self.rows else 0
        if self._rows_in_sight:
            self._claim_height()
        self.verticalScrollBar().setPageStep(size.height())
        self.verticalScrollBar().setRange(0, max(0, height - size.height()))
        self.viewport().update()

    def _claim_height(self) -> None:
        """It is measured with room for a scroll bar, so that one coming or going does not change it."""
        height, width = 0.0, self.width() - self.verticalScrollBar().sizeHint().width()
        if isinstance(self.chart, Bars):
            height = RowsDrawing(
                replace(self.chart, rows=self.chart.rows[: self._rows_in_sight]), width, 0
            ).height
        self.setMinimumHeight(max(_LOWEST, min(math.ceil(height), _MOST_CLAIMED)))

    def _place_plots(self, chart: LineChart, size: QSize) -> int:
        # Late, so that the first paint does not wait for pyqtgraph.
        from fih_toolbox.figures.charts.line_plots import PlotGrid, columns_for, header_of

        columns, top = columns_for(chart, size.width()), int(header_of(chart, size.width()).height)
        height = max(size.height() - top, _LOWEST_PLOT * math.ceil(len(chart.plots) / columns))
        self.plots = self.plots or PlotGrid(self.viewport())
        self.plots.set_chart(chart, theme_of(self), columns)
        self.plots.setGeometry(0, top - self.verticalScrollBar().value(), size.width(), height)
        self.plots.show()
        return top + height

    def scrollContentsBy(self, _dx: int, dy: int) -> None:
        if self.plots is not None:
            self.plots.move(0, self.plots.y() + dy)
        self.viewport().update()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._lay_out()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            canvas, scrolled = Canvas(painter, theme_of(self)), self.verticalScrollBar().value()
            painter.fillRect(event.rect(), QColor(canvas.theme.paper))
            painter.translate(0, -scrolled)
            if self.rows:
                self.rows.draw(canvas, self.selection, QRectF(event.rect().translated(0, scrolled)))
            elif self.scatter:
                self.scatter.draw(canvas)
            elif isinstance(self.chart, LineChart):
                from fih_toolbox.figures.charts.line_plots import header_of

                header_of(self.chart, self.viewport().width()).draw(canvas)
            else:
                canvas.placeholder(QRectF(self.viewport().rect()), self._placeholder)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            dots = self.scatter.describe(QPointF(event.pos())) if self.scatter else []
            QToolTip.showText(
                event.globalPos(), tooltip(dots) if dots else self.tooltip_at(event.pos().y()), self
            )
            return True
        return super().viewportEvent(event)

    def tooltip_at(self, y: float) -> str:
        row = self._row_at(y)
        return tooltip(self.rows.describe(row)) if self.rows and row is not None else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if isinstance(self.scatter, RuleDrawing | GraphDrawing) and (
            key := self.scatter.key_at(event.position())
        ):
            self.selected.emit(key)
        else:
            self._choose(self._row_at(event.position().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.rows and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            row = self._selected_row()
            self._choose(0 if row is None else row + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)
