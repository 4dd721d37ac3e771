"""Draw the secrets among their look-alikes: each one's support against the support that its items predict."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPolygonF

from fih_toolbox.evaluation.verdicts import Suspect, Suspicion
from fih_toolbox.figures.canvas import CENTRE, LINE, RIGHT, SMALL, Canvas, Key, legend_height, pen, width_of
from fih_toolbox.figures.charts.drawing import MARGIN, draw_heading, heading_height
from fih_toolbox.figures.charts.values import Scatter

REACH = 9  # How near a dot the pointer must be.
TICK_ROOM = 60
_FADED = 0.3


class ScatterDrawing:
    def __init__(self, chart: Scatter, width: float, height: float) -> None:
        self.chart, self._width = chart, width - 2 * MARGIN
        kinds = [kind for kind in Suspicion if any(dot.kind is kind for dot in chart.dots)]
        self._keys = [Key(kind.capitalize(), partial(draw_dot, kind=kind)) for kind in kinds]
        self._keys.append(Key(f"Frequent from {chart.min_count:,}", _draw_threshold))
        self._keys.append(Key("As predicted", _draw_diagonal_key))
        self._legend_top = heading_height(chart, self._width)
        top = self._legend_top + legend_height(self._keys, self._width) + LINE + 4
        predictions, supports = [dot.predicted for dot in chart.dots], [dot.support for dot in chart.dots]
        # The ranges are kept wide, or a difference of one transaction would look like a gap.
        right = 1.2 * max(1, *predictions)
        self._across = 0.8 * min(predictions) - 0.03 * right, right
        self._up = 0.9 * min(chart.min_count / 2, *supports), 1.12 * max(chart.min_count, *supports)
        left = MARGIN + width_of(f"{round(self._up[1]):,}", SMALL) + 8
        self._plot = QRectF(left, top, max(1, width - left - 2 * MARGIN), max(1, height - top - 2 * LINE - 4))

    def place(self, predicted: float, support: float) -> QPointF:
        (left, right), (low, high), plot = self._across, self._up, self._plot
        x = plot.left() + plot.width() * (predicted - left) / (right - left)
        return QPointF(x, plot.bottom() - plot.height() * (support - low) / (high - low))

    def describe(self, point: QPointF) -> list[str]:
        """A line for each dot at a point. They often lie on one another."""
        return [
            f"{dot.label}, {dot.kind}: support {dot.support:,}, predicted {dot.predicted:,.0f}"
            for dot in self.chart.dots
            if (self.place(dot.predicted, dot.support) - point).manhattanLength() <= REACH
        ]

    def draw(self, canvas: Canvas) -> None:
        chart, plot, theme = self.chart, self._plot, canvas.theme
        draw_heading(canvas, QRectF(MARGIN, 0, self._width, self._legend_top), chart)
        canvas.legend(QRectF(MARGIN, self._legend_top, self._width, LINE), self._keys)
        canvas.text(
            QRectF(MARGIN, plot.top() - LINE - 4, self._width, LINE), "Support", theme.muted, size=SMALL
        )
        below = QRectF(plot.left(), plot.bottom() + LINE, plot.width(), LINE)
        canvas.text(below, "Support that its items predict", theme.muted, CENTRE, SMALL)
        for count in ticks(*self._up, 2 * plot.height() / TICK_ROOM):
            y = self.place(0, count).y()
            canvas.line(plot.left(), y, plot.right(), y, pen(theme.rule, opacity=0.6))
            canvas.text(
                QRectF(0, y - LINE / 2, plot.left() - 5, LINE), f"{count:,}", theme.muted, RIGHT, SMALL
            )
        for count in ticks(*self._across, plot.width() / TICK_ROOM):
            x = self.place(count, 0).x()
            canvas.line(x, plot.top(), x, plot.bottom(), pen(theme.rule, opacity=0.6))
            box = QRectF(x - TICK_ROOM / 2, plot.bottom(), TICK_ROOM, LINE)
            canvas.text(box, f"{count:,}", theme.muted, CENTRE, SMALL)
        _draw_threshold(canvas, QRectF(plot.left(), self.place(0, chart.min_count).y(), plot.width(), 0))
        low, high = max(self._across[0], self._up[0]), min(self._across[1], self._up[1])
        if low < high:
            canvas.painter.setPen(pen(theme.muted))
            canvas.painter.drawLine(self.place(low, low), self.place(high, high))
        # No other dot may cover a secret, nor a faded dot a stressed one.
        for dot in sorted(chart.dots, key=lambda dot: (dot in chart.stressed, dot.kind is Suspicion.SECRET)):
            centre = self.place(dot.predicted, dot.support)
            canvas.painter.setOpacity(1 if dot in chart.stressed or not chart.stressed else _FADED)
            draw_dot(canvas, QRectF(centre, centre), dot.kind)
        canvas.painter.setOpacity(1)
        if chart.stressed:
            self._name(canvas, chart.stressed[0])

    def _name(self, canvas: Canvas, dot: Suspect) -> None:
        """Above the threshold, where no dot is."""
        centre, plot = self.place(dot.predicted, dot.support), self._plot
        width = min(plot.width(), width_of(dot.label, SMALL))
        left = min(max(plot.left(), centre.x() - width / 2), plot.right() - width)
        box = QRectF(left, self.place(0, self.chart.min_count).y() - LINE - 2, width, LINE)
        canvas.line(centre.x(), centre.y() - 7, centre.x(), box.bottom(), pen(canvas.theme.alert, 0.8))
        canvas.text(box, dot.label, canvas.theme.alert, size=SMALL)


def ticks(low: float, high: float, most: float) -> range:
    """Round whole numbers between two values."""
    least = max(1, (high - low) / max(2, most))
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return range(max(0, math.ceil(low / step)) * step, math.floor(high) + 1, step)


def draw_dot(canvas: Canvas, box: QRectF, kind: Suspicion) -> None:
    """Each kind has its own shape, so that it shows without colour."""
    theme, painter, centre = canvas.theme, canvas.painter, box.center()
    if kind is Suspicion.SECRET:
        painter.setPen(pen(theme.paper))
        painter.setBrush(QColor(theme.alert))
        painter.drawPolygon(
            QPolygonF([centre + QPointF(x, y) for x, y in ((0, -7), (7, 0), (0, 7), (-7, 0))])
        )
    elif kind is Suspicion.DECOY:
        painter.setPen(pen(theme.paper))
        painter.setBrush(QColor(theme.accent))
        painter.drawRect(QRectF(centre.x() - 4.5, centre.y() - 4.5, 9, 9))
    else:
        painter.setPen(pen(theme.muted, 1.4))
        painter.setBrush(QColor(theme.paper if kind is Suspicion.LOOK_ALIKE else theme.muted))
        painter.drawEllipse(centre, 4, 4)


def _draw_threshold(canvas: Canvas, box: QRectF) -> None:
    y = box.center().y()
    canvas.line(box.left(), y, box.right(), y, pen(canvas.theme.ink, 1.2, dashed=True))


def _draw_diagonal_key(canvas: Canvas, box: QRectF) -> None:
    canvas.line(box.left() + 4, box.bottom(), box.right() - 4, box.top(), pen(canvas.theme.muted))
