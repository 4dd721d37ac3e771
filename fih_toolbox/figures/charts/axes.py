"""The frame of a chart that fills its room: its heading, its legend and, for dots, two axes."""

import math

from PySide6.QtCore import QPointF, QRectF

from fih_toolbox.figures.canvas import CENTRE, LINE, RIGHT, SMALL, Canvas, Key, legend_height, pen
from fih_toolbox.figures.charts.drawing import MARGIN, draw_heading, heading_height
from fih_toolbox.figures.charts.values import Chart

REACH = 9  # How near a dot the pointer must be.
_TICK_ROOM = 60

Span = tuple[float, float]


class Header:
    """A chart's heading, over its legend."""

    def __init__(self, chart: Chart, keys: list[Key], width: float) -> None:
        self._chart, self._keys = chart, keys
        self._width = width - 2 * MARGIN
        self._legend_top = heading_height(chart, self._width)
        self.height = self._legend_top + legend_height(keys, self._width)

    def draw(self, canvas: Canvas) -> None:
        draw_heading(canvas, QRectF(MARGIN, 0, self._width, self._legend_top), self._chart)
        canvas.legend(QRectF(MARGIN, self._legend_top, self._width, LINE), self._keys)


class Axes:
    def __init__(self, corner: QPointF, width: float, height: float, across: Span, up: Span) -> None:
        """They fill the chart from `corner` on, with room for their titles above and below."""
        self.across, self.up = across, up
        self._title_width = width - 2 * MARGIN
        left, top = corner.x(), corner.y() + LINE + 4
        self.plot = QRectF(left, top, max(1, width - left - 2 * MARGIN), max(1, height - top - 2 * LINE - 4))

    def place(self, x: float, y: float) -> QPointF:
        (left, right), (low, high), plot = self.across, self.up, self.plot
        return QPointF(
            plot.left() + plot.width() * (x - left) / (right - left),
            plot.bottom() - plot.height() * (y - low) / (high - low),
        )

    def draw(self, canvas: Canvas, x_title: str, y_title: str, is_percent: bool = False) -> None:
        plot, muted = self.plot, canvas.theme.muted
        canvas.text(
            QRectF(MARGIN, plot.top() - LINE - 4, self._title_width, LINE), y_title, muted, size=SMALL
        )
        canvas.text(
            QRectF(plot.left(), plot.bottom() + LINE, plot.width(), LINE), x_title, muted, CENTRE, SMALL
        )
        grid = pen(canvas.theme.rule, opacity=0.6)
        highest = min(100, self.up[1]) if is_percent else self.up[1]
        for value in _ticks(self.up[0], highest, 2 * plot.height() / _TICK_ROOM):
            y = self.place(0, value).y()
            canvas.line(plot.left(), y, plot.right(), y, grid)
            text = f"{value}%" if is_percent else f"{value:,}"
            canvas.text(QRectF(0, y - LINE / 2, plot.left() - 5, LINE), text, muted, RIGHT, SMALL)
        for value in _ticks(*self.across, plot.width() / _TICK_ROOM):
            x = self.place(value, 0).x()
            canvas.line(x, plot.top(), x, plot.bottom(), grid)
            box = QRectF(x - _TICK_ROOM / 2, plot.bottom(), _TICK_ROOM, LINE)
            canvas.text(box, f"{value:,}", muted, CENTRE, SMALL)


def _ticks(low: float, high: float, most: float) -> range:
    """Round whole numbers between two values."""
    step = int(round_step(max(1, (high - low) / max(2, most))))
    return range(max(0, math.ceil(low / step)) * step, math.floor(high) + 1, step)


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least this."""
    power = 10 ** math.floor(math.log10(least))
    return power * next((factor for factor in (1, 2, 5) if power * factor >= least), 10)
