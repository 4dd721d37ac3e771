"""Line charts, plotted by pyqtgraph under a heading and a legend of our own."""

import html
import math
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QTransform

# isort: split
import pyqtgraph as pg  # After PySide6, or it may pick another Qt binding that is installed.

from fih_toolbox.figures.canvas import NORMAL, SMALL, Canvas, Key, font, legend_height, pen, tooltip, width_of
from fih_toolbox.figures.chart_drawing import MARGIN, draw_heading, heading_height
from fih_toolbox.figures.charts import Lines, Plot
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


def _keys(chart: Lines) -> list[Key]:
    return [Key(name, partial(_draw_swatch, name=name)) for name in chart.names]


def header_height(chart: Lines, width: float) -> float:
    return heading_height(chart, width - 2 * MARGIN) + legend_height(_keys(chart), width - 2 * MARGIN)


def draw_header(canvas: Canvas, chart: Lines, width: float) -> None:
    box = QRectF(MARGIN, 0, width - 2 * MARGIN, header_height(chart, width))
    draw_heading(canvas, box, chart)
    canvas.legend(box.adjusted(0, heading_height(chart, box.width()), 0, 0), _keys(chart))


def columns_for(chart: Lines, width: float) -> int:
    rows = math.ceil(len(chart.plots) / min(3, max(1, width // _NARROWEST_PLOT)))
    return math.ceil(len(chart.plots) / rows)


def plot_widget(chart: Lines, theme: Theme, columns: int) -> pg.GraphicsLayoutWidget:
    widget = pg.GraphicsLayoutWidget()
    widget.setBackground(theme.paper)
    widget.setAntialiasing(True)
    widget.ci.setContentsMargins(4, 2, 14, 2)
    widget.ci.setSpacing(10)
    xs = sorted({point.x for plot in chart.plots for points in plot.series.values() for point in points})
    for at, plot in enumerate(chart.plots):
        item = widget.addPlot(*divmod(at, columns), enableMenu=False)
        _style(item, chart, plot, theme, xs)
        if at >= len(chart.plots) - columns:
            item.setLabel("bottom", chart.x_title, color=theme.muted, **{"font-size": f"{SMALL}px"})
        for name, points in plot.series.items():
            x, mean, spread = (np.array(column, float) for column in list(zip(*points, strict=True))[:3])
            colour = theme.algorithm(name)
            if spread.any():
                whiskers = pg.mkPen(pen(colour, opacity=0.6).color(), width=1)
                beam = (xs[-1] - xs[0]) / 60
                below = np.minimum(spread, mean)
                item.addItem(pg.ErrorBarItem(x=x, y=mean, top=spread, bottom=below, beam=beam, pen=whiskers))
            item.addItem(pg.PlotCurveItem(x, mean, pen=pg.mkPen(colour, width=1.8), antialias=True))
            tips = [
                tooltip([name, f"{chart.x_title}: {one.x:,}", f"{plot.title}: {one.text}"]) for one in points
            ]
            dots = pg.ScatterPlotItem(
                x, mean, data=tips, symbol=_symbol(name), size=8, pen=None, brush=colour
            )
            dots.opts.update(hoverable=True, tip=lambda x, y, data: data, antialias=True, useCache=False)
            item.addItem(dots)
    for column in range(columns):
        widget.ci.layout.setColumnStretchFactor(column, 1)
    return widget


def _style(item: pg.PlotItem, chart: Lines, plot: Plot, theme: Theme, xs: list[float]) -> None:
    absent = [name for name in chart.names if name not in plot.series]
    listed = ", ".join(absent) if len(", ".join(absent)) < 20 else f"{len(absent)} of {len(chart.names)}"
    note = f" <span style='color: {theme.muted}'>n/a: {html.escape(listed)}</span>" if absent else ""
    item.setTitle(f"<b>{html.escape(plot.title)}</b>{note}", color=theme.ink, size=f"{NORMAL}px")
    item.hideButtons()
    item.setMouseEnabled(False, False)
    top = (
        max((point.mean + point.spread for points in plot.series.values() for point in points), default=0)
        or 1
    )
    item.setYRange(0, top, padding=0.05)
    if xs:
        item.setXRange(xs[0], xs[-1], padding=0.08)
    left, bottom = item.getAxis("left"), item.getAxis("bottom")
    for axis in (left, bottom):
        axis.setPen(theme.rule)
        axis.setTextPen(theme.muted)
        axis.setStyle(tickFont=font(SMALL), tickLength=3, maxTickLevel=0)
        axis.enableAutoSIPrefix(False)
    step = next(
        s * 10 ** math.floor(math.log10(top / 5))
        for s in (1, 2, 5, 10)
        if s * 10 ** math.floor(math.log10(top / 5)) >= top / 5
    )
    ticks = [(k * step, f"{k * step:,.10g}") for k in range(int(top * 1.05 / step) + 1)]
    left.setTicks([ticks])
    left.setWidth(max(width_of(text, SMALL) for _, text in ticks) + 14)
    left.setGrid(150)
    bottom.setTicks([[(x, f"{x:,}") for x in _spaced(xs)]])


def _spaced(xs: list[float]) -> list[float]:
    """The x values that are far enough apart to be labelled."""
    kept = xs[:1]
    for x in xs[1:]:
        if x - kept[-1] >= (xs[-1] - xs[0]) / _MOST_TICKS:
            kept.append(x)
    return kept


def draw_lines(canvas: Canvas, chart: Lines, width: float, height: float) -> None:
    """Draw on a page or an image, with the top left corner at the origin."""
    draw_header(canvas, chart, width)
    top = header_height(chart, width)
    widget = plot_widget(chart, canvas.theme, columns_for(chart, width))
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(int(width), int(height - top))
    widget.show()
    widget.grab()  # pyqtgraph settles its layout only when it paints.
    source = QRectF(widget.rect())
    widget.scene().render(canvas.painter, source.translated(0, top), source)
    widget.close()
