"""Line charts, plotted by pyqtgraph under a heading and a legend of our own."""

import html
import math
from functools import partial

import numpy as np
import shiboken6
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from fih_toolbox.figures.charts.axes import Header, round_step

# isort: split
import pyqtgraph as pg  # After PySide6, or it may pick another Qt binding that is installed.

from fih_toolbox.figures.canvas import NORMAL, SMALL, Canvas, Key, font, pen, tooltip, width_of
from fih_toolbox.figures.charts.values import LineChart, Plot
from fih_toolbox.figures.theme import Theme, series_number

_SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star")
_NARROWEST_PLOT, _MOST_TICKS = 220, 6


def _symbol(name: str) -> str:
    return _SYMBOLS[series_number(name) % len(_SYMBOLS)]


def _draw_swatch(canvas: Canvas, box: QRectF, name: str) -> None:
    colour, middle = canvas.theme.algorithm(name), box.center()
    canvas.line(box.left(), middle.y(), box.right(), middle.y(), pen(colour, 1.8))
    shape = pg.graphicsItems.ScatterPlotItem.Symbols[_symbol(name)]
    canvas.painter.fillPath(QTransform(9, 0, 0, 9, middle.x(), middle.y()).map(shape), QColor(colour))


def header_of(chart: LineChart, width: float) -> Header:
    return Header(chart, [Key(name, partial(_draw_swatch, name=name)) for name in chart.names], width)


def columns_for(chart: LineChart, width: float) -> int:
    rows = math.ceil(len(chart.plots) / min(3, max(1, width // _NARROWEST_PLOT)))
    return math.ceil(len(chart.plots) / rows)


class PlotGrid(QWidget):
    """The plots of a chart. They are redrawn one at a time, so that the window never waits for all."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.plots: dict[int, pg.PlotWidget] = {}
        self._wanted: tuple[LineChart, Theme, int] | None = None
        self._stale: list[int] = []
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._redraw_next)

    def set_chart(self, chart: LineChart, theme: Theme, columns: int) -> None:
        if self._wanted == (chart, theme, columns):
            return
        self._wanted = (chart, theme, columns)
        places = range(len(chart.plots))
        for at in [at for at in self.plots if at not in places]:
            self.plots.pop(at).deleteLater()
        # Those that were waiting keep their turn, so that a stream of changes starves none.
        self._stale = [at for at in dict.fromkeys([*self._stale, *places]) if at in places]
        self._timer.start()

    @property
    def is_drawn(self) -> bool:
        return not self._stale

    def finish(self) -> None:
        while self._stale:
            self._redraw_next()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        for at in self.plots:
            self._position(at)

    def _redraw_next(self) -> None:
        if self._wanted and self._stale:
            at = self._stale.pop(0)
            (chart, theme, _) = self._wanted
            if at not in self.plots:
                self.plots[at] = pg.PlotWidget(self, enableMenu=False)
                self.plots[at].setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.plots[at].setBackground(theme.paper)
            _fill(self.plots[at].getPlotItem(), chart, chart.plots[at], theme)
            self._position(at)
            self.plots[at].show()
        if not self._stale:
            self._timer.stop()

    def _position(self, at: int) -> None:
        if self._wanted:
            chart, _, columns = self._wanted
            width, height = self.width() // columns, self.height() // math.ceil(len(chart.plots) / columns)
            self.plots[at].setGeometry(at % columns * width, at // columns * height, width, height)


def _fill(item: pg.PlotItem, chart: LineChart, plot: Plot, theme: Theme) -> None:
    item.clear()
    xs = sorted({point.x for one in chart.plots for points in one.series.values() for point in points})
    _label(item, chart, plot, theme)
    _scale(item, plot, theme, xs)
    for name, points in plot.series.items():
        x, mean, spread = np.array([point[:3] for point in points], float).T
        colour = theme.algorithm(name)
        if spread.any():
            stroke = pg.mkPen(pen(colour, opacity=0.6).color())
            beam = (xs[-1] - xs[0]) / 60
            below = np.minimum(spread, mean)
            item.addItem(pg.ErrorBarItem(x=x, y=mean, top=spread, bottom=below, beam=beam, pen=stroke))
        item.addItem(pg.PlotCurveItem(x, mean, pen=pg.mkPen(colour, width=1.8), antialias=True))
        tips = [tooltip([name, f"{chart.x_title}: {one.x:,}", f"{plot.title}: {one.text}"]) for one in points]
        look = {"symbol": _symbol(name), "size": 8, "pen": None, "brush": colour, "antialias": True}
        # The cache holds bitmaps, which would be blurred in a saved figure.
        item.addItem(pg.ScatterPlotItem(x, mean, data=tips, hoverable=True, tip=_tip, useCache=False, **look))


def _tip(data: str, **_place: float) -> str:
    return data


def _label(item: pg.PlotItem, chart: LineChart, plot: Plot, theme: Theme) -> None:
    absent = [name for name in chart.names if name not in plot.series]
    listed = ", ".join(absent) if len(", ".join(absent)) < 20 else f"{len(absent)} of {len(chart.names)}"
    note = f" <span style='color: {theme.muted}'>(n/a: {html.escape(listed)})</span>" if absent else ""
    item.setTitle(f"<b>{html.escape(plot.title)}</b>{note}", color=theme.ink, size=f"{NORMAL}px")
    item.setLabel("bottom", html.escape(chart.x_title), color=theme.muted, **{"font-size": f"{SMALL}px"})
    item.layout.setContentsMargins(4, 0, 14, 6)


def _scale(item: pg.PlotItem, plot: Plot, theme: Theme, xs: list[float]) -> None:
    """Fixed axes: y from zero, so that differences are not exaggerated, and x at the values that were run."""
    item.hideButtons()
    item.setMouseEnabled(False, False)
    top = max((one.mean + one.spread for points in plot.series.values() for one in points), default=0) or 1
    item.setYRange(0, top, padding=0.07)
    item.setXRange(min(xs, default=0), max(xs, default=1), padding=0.08)
    left, bottom = item.getAxis("left"), item.getAxis("bottom")
    for axis in (left, bottom):
        axis.setPen(theme.rule)
        axis.setTextPen(theme.muted)
        axis.setStyle(tickFont=font(SMALL), tickLength=3)
        axis.enableAutoSIPrefix(False)
    step = round_step(top / 5)
    ticks = [(k * step, f"{k * step:,.10g}") for k in range(int(top * 1.001 / step) + 1)]
    left.setTicks([ticks])
    left.setWidth(max(28, *(width_of(text, SMALL) for _, text in ticks)) + 12)
    left.setGrid(150)
    left.setZValue(-1000)  # Behind the lines.
    bottom.setTicks([[(x, f"{x:,}") for x in _spaced(xs)]])
    bottom.setHeight(32)


def _spaced(xs: list[float]) -> list[float]:
    """The x values that are far enough apart to be labelled."""
    kept = xs[:1]
    for x in xs[1:]:
        if x - kept[-1] >= (xs[-1] - xs[0]) / _MOST_TICKS:
            kept.append(x)
    return kept


def draw_lines(canvas: Canvas, chart: LineChart, width: float, height: float) -> None:
    """Draw on a page or an image, with the top left corner at the origin."""
    header = header_of(chart, width)
    header.draw(canvas)
    grid = PlotGrid()
    grid.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    grid.resize(int(width), int(height - header.height))
    grid.show()
    grid.set_chart(chart, canvas.theme, columns_for(chart, width))
    grid.finish()
    grid.grab()  # pyqtgraph settles its layout only when it paints.
    for plot in grid.plots.values():
        place = QRectF(plot.geometry()).translated(0, header.height)
        plot.scene().render(canvas.painter, place, QRectF(plot.rect()))
    shiboken6.delete(grid)
