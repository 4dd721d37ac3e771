"""Draw the rules by support and confidence, and the strongest links between products."""

import math
from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPen

from fih_toolbox.evaluation.verdicts import Suspicion
from fih_toolbox.figures.canvas import (
    CENTRE,
    LINE,
    RIGHT,
    SMALL,
    Canvas,
    Key,
    legend_height,
    pen,
    width_of,
    wrapped,
)
from fih_toolbox.figures.charts.drawing import MARGIN, draw_heading, heading_height
from fih_toolbox.figures.charts.relation_values import LinkEdge, LinkGraph, RuleDot, RulePlot
from fih_toolbox.figures.charts.scatter import REACH, TICK_ROOM, ScatterDrawing, draw_dot, ticks
from fih_toolbox.figures.charts.values import Picture, Scatter
from fih_toolbox.figures.theme import Theme
from fih_toolbox.model.settings import Items

_NAME_WIDTH, _NAME_LINE = 104, 12


def _below_heading(chart: RulePlot | LinkGraph, keys: list[Key], width: float) -> float:
    return heading_height(chart, width) + legend_height(keys, width)


def _draw_top(canvas: Canvas, chart: RulePlot | LinkGraph, keys: list[Key], width: float) -> None:
    top = heading_height(chart, width)
    draw_heading(canvas, QRectF(MARGIN, 0, width, top), chart)
    canvas.legend(QRectF(MARGIN, top, width, LINE), keys)


def _draw_rule(canvas: Canvas, box: QRectF, lift: float) -> None:
    colour, radius = QColor(canvas.theme.accent), 2.5 + min(3.5, max(0, math.log2(lift)))
    colour.setAlphaF(0.5)
    canvas.painter.setPen(pen(canvas.theme.paper, 0.5))
    canvas.painter.setBrush(colour)
    canvas.painter.drawEllipse(box.center(), radius, radius)


class RuleDrawing:
    def __init__(self, chart: RulePlot, width: float, height: float) -> None:
        self.chart, self._width = chart, width - 2 * MARGIN
        self._keys = [Key(f"Lift {lift}", partial(_draw_rule, lift=lift)) for lift in (1, 8)]
        self._keys.append(Key("Secret", partial(draw_dot, kind=Suspicion.SECRET)))
        top, left = _below_heading(chart, self._keys, self._width) + LINE + 4, MARGIN + 36
        self._plot = QRectF(left, top, max(1, width - left - 2 * MARGIN), max(1, height - top - 2 * LINE - 4))
        supports, percents = [dot.support for dot in chart.dots], [100 * dot.confidence for dot in chart.dots]
        spare = 1 + 0.05 * (max(supports) - min(supports))
        self._across, self._up = (
            (min(supports) - spare, max(supports) + spare),
            (min(percents) - 2, max(percents) + 2),
        )

    def place(self, support: float, percent: float) -> QPointF:
        (left, right), (low, high), plot = self._across, self._up, self._plot
        x = plot.left() + plot.width() * (support - left) / (right - left)
        return QPointF(x, plot.bottom() - plot.height() * (percent - low) / (high - low))

    def _nearest(self, point: QPointF) -> RuleDot | None:
        def distance(dot: RuleDot) -> float:
            return (self.place(dot.support, 100 * dot.confidence) - point).manhattanLength()

        dot = min(self.chart.dots, key=distance)
        return dot if distance(dot) <= REACH else None

    def key_at(self, point: QPointF) -> Items | None:
        dot = self._nearest(point)
        return dot.key if dot else None

    def describe(self, point: QPointF) -> list[str]:
        dot = self._nearest(point)
        if dot is None:
            return []
        return [dot.label, f"Support {dot.support:,}, confidence {dot.confidence:.1%}, lift {dot.lift:.2f}"]

    def draw(self, canvas: Canvas) -> None:
        chart, plot, theme = self.chart, self._plot, canvas.theme
        _draw_top(canvas, chart, self._keys, self._width)
        canvas.text(
            QRectF(MARGIN, plot.top() - LINE - 4, self._width, LINE), "Confidence", theme.muted, size=SMALL
        )
        canvas.text(
            QRectF(plot.left(), plot.bottom() + LINE, plot.width(), LINE),
            "Support",
            theme.muted,
            CENTRE,
            SMALL,
        )
        grid = pen(theme.rule, opacity=0.6)
        for percent in ticks(self._up[0], min(100, self._up[1]), 2 * plot.height() / TICK_ROOM):
            y = self.place(0, percent).y()
            canvas.line(plot.left(), y, plot.right(), y, grid)
            canvas.text(
                QRectF(0, y - LINE / 2, plot.left() - 5, LINE), f"{percent}%", theme.muted, RIGHT, SMALL
            )
        for count in ticks(*self._across, plot.width() / TICK_ROOM):
            x = self.place(count, 0).x()
            canvas.line(x, plot.top(), x, plot.bottom(), grid)
            canvas.text(
                QRectF(x - TICK_ROOM / 2, plot.bottom(), TICK_ROOM, LINE),
                f"{count:,}",
                theme.muted,
                CENTRE,
                SMALL,
            )
        for dot in sorted(chart.dots, key=lambda dot: dot.key in chart.secrets):
            centre = self.place(dot.support, 100 * dot.confidence)
            if dot.key in chart.secrets:
                draw_dot(canvas, QRectF(centre, centre), Suspicion.SECRET)
            else:
                _draw_rule(canvas, QRectF(centre, centre), dot.lift)


def _stroke(theme: Theme, strength: float, is_secret: bool) -> QPen:
    """`strength` is a lift over the ordinary one. What is no link is dashed, so it shows without colour."""
    colour = theme.alert if is_secret else theme.accent if strength > 1 else theme.muted
    if strength <= 1:
        return pen(colour, 1.2, dashed=True)
    return pen(colour, min(6, 1.5 + 1.5 * math.log2(strength)), opacity=1 if is_secret else 0.55)


def _draw_key(canvas: Canvas, box: QRectF, strength: float, is_secret: bool) -> None:
    y = box.center().y()
    canvas.line(box.left(), y, box.right(), y, _stroke(canvas.theme, strength, is_secret))


class GraphDrawing:
    def __init__(self, chart: LinkGraph, width: float, height: float) -> None:
        self.chart, self._width = chart, width - 2 * MARGIN
        kinds = (("Linked", 2, False), ("Secret", 2, True), (f"Lift up to {chart.ordinary:.3g}", 1, False))
        self._keys = [
            Key(text, partial(_draw_key, strength=k, is_secret=secret)) for text, k, secret in kinds
        ]
        top = _below_heading(chart, self._keys, self._width) + LINE
        room = QRectF(_NAME_WIDTH / 2, top, max(1, width - _NAME_WIDTH), max(1, height - top - 2 * LINE))
        self._places = [
            room.topLeft() + QPointF(x * room.width(), y * room.height()) for _, x, y in chart.products
        ]

    def line_of(self, edge: LinkEdge) -> QLineF:
        return QLineF(self._places[edge.ends[0]], self._places[edge.ends[1]])

    def _nearest(self, point: QPointF) -> LinkEdge | None:
        def distance(edge: LinkEdge) -> float:
            line = self.line_of(edge)
            along = QPointF.dotProduct(point - line.p1(), line.p2() - line.p1()) / max(1, line.length() ** 2)
            return QLineF(point, line.pointAt(min(1, max(0, along)))).length()

        edge = min(self.chart.edges, key=distance)
        return edge if distance(edge) <= REACH else None

    def key_at(self, point: QPointF) -> Items | None:
        edge = self._nearest(point)
        return edge.key if edge else None

    def describe(self, point: QPointF) -> list[str]:
        edge = self._nearest(point)
        if edge is None:
            return []
        names = " ~ ".join(self.chart.products[end].label for end in edge.ends)
        return [names, f"Support {edge.support:,}, lift {edge.lift:.2f}"]

    def draw(self, canvas: Canvas) -> None:
        chart, painter, theme = self.chart, canvas.painter, canvas.theme
        _draw_top(canvas, chart, self._keys, self._width)
        for edge in sorted(chart.edges, key=lambda edge: edge.key in chart.secrets):
            painter.setPen(_stroke(theme, edge.lift / chart.ordinary, edge.key in chart.secrets))
            painter.drawLine(self.line_of(edge))
        backing = QColor(theme.paper)
        backing.setAlphaF(0.75)
        for product, place in zip(chart.products, self._places, strict=True):
            painter.setPen(pen(theme.paper))
            painter.setBrush(QColor(theme.ink))
            painter.drawEllipse(place, 4, 4)
            for k, text in enumerate(wrapped(product.label, _NAME_WIDTH, SMALL, 2)):
                width = width_of(text, SMALL)
                box = QRectF(place.x() - width / 2, place.y() + 5 + k * _NAME_LINE, width, _NAME_LINE)
                painter.fillRect(box, backing)
                canvas.text(box, text, align=CENTRE, size=SMALL)


PictureDrawing = ScatterDrawing | RuleDrawing | GraphDrawing


def drawing_of(chart: Picture, width: float, height: float) -> PictureDrawing:
    if isinstance(chart, Scatter):
        return ScatterDrawing(chart, width, height)
    if isinstance(chart, RulePlot):
        return RuleDrawing(chart, width, height)
    return GraphDrawing(chart, width, height)
