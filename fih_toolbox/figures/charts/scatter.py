"""Draw the secrets among their look-alikes: each one's support against the support that its items predict."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPolygonF

from fih_toolbox.evaluation.verdicts import Suspect, Suspicion
from fih_toolbox.figures.canvas import LINE, SMALL, Canvas, Key, pen, width_of
from fih_toolbox.figures.charts.axes import REACH, Axes, Header
from fih_toolbox.figures.charts.drawing import MARGIN
from fih_toolbox.figures.charts.values import Scatter

_FADED = 0.3


class ScatterDrawing:
    def __init__(self, chart: Scatter, width: float, height: float) -> None:
        self.chart = chart
        kinds = [kind for kind in Suspicion if any(dot.kind is kind for dot in chart.dots)]
        keys = [Key(kind.capitalize(), partial(draw_dot, kind=kind)) for kind in kinds]
        keys.append(Key(f"Frequent from {chart.min_count:,}", _draw_threshold))
        keys.append(Key("As predicted", _draw_diagonal_key))
        self._header = Header(chart, keys, width)
        predictions, supports = [dot.predicted for dot in chart.dots], [dot.support for dot in chart.dots]
        # The ranges are kept wide, or a difference of one transaction would look like a gap.
        right = 1.2 * max(1, *predictions)
        across = 0.8 * min(predictions) - 0.03 * right, right
        up = 0.9 * min(chart.min_count / 2, *supports), 1.12 * max(chart.min_count, *supports)
        left = MARGIN + width_of(f"{round(up[1]):,}", SMALL) + 8
        self.axes = Axes(QPointF(left, self._header.height), width, height, across, up)

    def describe(self, point: QPointF) -> list[str]:
        """A line for each dot at a point. They often lie on one another."""
        return [
            f"{dot.label}, {dot.kind}: support {dot.support:,}, predicted {dot.predicted:,.0f}"
            for dot in self.chart.dots
            if (self.axes.place(dot.predicted, dot.support) - point).manhattanLength() <= REACH
        ]

    def draw(self, canvas: Canvas) -> None:
        chart, axes, plot = self.chart, self.axes, self.axes.plot
        self._header.draw(canvas)
        axes.draw(canvas, "Support that its items predict", "Support")
        _draw_threshold(canvas, QRectF(plot.left(), axes.place(0, chart.min_count).y(), plot.width(), 0))
        low, high = max(axes.across[0], axes.up[0]), min(axes.across[1], axes.up[1])
        if low < high:
            canvas.painter.setPen(pen(canvas.theme.muted))
            canvas.painter.drawLine(axes.place(low, low), axes.place(high, high))
        # No other dot may cover a secret, nor a faded dot a stressed one.
        for dot in sorted(chart.dots, key=lambda dot: (dot in chart.stressed, dot.kind is Suspicion.SECRET)):
            centre = axes.place(dot.predicted, dot.support)
            canvas.painter.setOpacity(1 if dot in chart.stressed or not chart.stressed else _FADED)
            draw_dot(canvas, QRectF(centre, centre), dot.kind)
        canvas.painter.setOpacity(1)
        if chart.stressed:
            self._name(canvas, chart.stressed[0])

    def _name(self, canvas: Canvas, dot: Suspect) -> None:
        """Above the threshold, where no dot is."""
        centre, plot = self.axes.place(dot.predicted, dot.support), self.axes.plot
        width = min(plot.width(), width_of(dot.label, SMALL))
        left = min(max(plot.left(), centre.x() - width / 2), plot.right() - width)
        box = QRectF(left, self.axes.place(0, self.chart.min_count).y() - LINE - 2, width, LINE)
        canvas.line(centre.x(), centre.y() - 7, centre.x(), box.bottom(), pen(canvas.theme.alert, 0.8))
        canvas.text(box, dot.label, canvas.theme.alert, size=SMALL)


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
