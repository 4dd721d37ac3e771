"""Draw the rules by support and confidence, and the strongest links between products."""

import math
from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPen

from fih_toolbox.evaluation.verdicts import Suspicion
from fih_toolbox.figures.canvas import (
    CENTRE,
    LINE,
    SMALL,
    Canvas,
    Key,
    pen,
    width_of,
    wrapped,
)
from fih_toolbox.figures.charts.axes import REACH, Axes, Header
from fih_toolbox.figures.charts.drawing import MARGIN
from fih_toolbox.figures.charts.scatter import ScatterDrawing, draw_dot
from fih_toolbox.figures.charts.values import LinkEdge, LinkGraph, Picture, RuleDot, RulePlot, Scatter
from fih_toolbox.figures.theme import Theme
from fih_toolbox.model.settings import Items

_NAME_WIDTH, _NAME_LINE = 104, 12


def _draw_rule(canvas: Canvas, box: QRectF, lift: float) -> None:
    colour, radius = QColor(canvas.theme.accent), 2.5 + min(3.5, max(0, math.log2(lift)))
    colour.setAlphaF(0.5)
    canvas.painter.setPen(pen(canvas.theme.paper, 0.5))
    canvas.painter.setBrush(colour)
    canvas.painter.drawEllipse(box.center(), radius, radius)


class RuleDrawing:
    def __init__(self, chart: RulePlot, width: float, height: float) -> None:
        self.chart = chart
        keys = [Key(f"Lift {lift}", partial(_draw_rule, lift=lift)) for lift in (1, 8)]
        keys.append(Key("Secret", partial(draw_dot, kind=Suspicion.SECRET)))
        self._header = Header(chart, keys, width)
        supports, percents = [dot.support for dot in chart.dots], [100 * dot.confidence for dot in chart.dots]
        spare = 1 + 0.05 * (max(supports) - min(supports))
        across = min(supports) - spare, max(supports) + spare
        up = min(percents) - 2, max(percents) + 2
        self._axes = Axes(QPointF(MARGIN + 36, self._header.height), width, height, across, up)

    def _nearest(self, point: QPointF) -> RuleDot | None:
        def distance(dot: RuleDot) -> float:
            return (self._axes.place(dot.support, 100 * dot.confidence) - point).manhattanLength()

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
        chart = self.chart
        self._header.draw(canvas)
        self._axes.draw(canvas, "Support", "Confidence", is_percent=True)
        for dot in sorted(chart.dots, key=lambda dot: dot.key in chart.secrets):
            centre = self._axes.place(dot.support, 100 * dot.confidence)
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
        self.chart = chart
        kinds = (("Linked", 2, False), ("Secret", 2, True), (f"Lift up to {chart.ordinary:.3g}", 1, False))
        keys = [Key(text, partial(_draw_key, strength=k, is_secret=secret)) for text, k, secret in kinds]
        self._header = Header(chart, keys, width)
        top = self._header.height + LINE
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
        self._header.draw(canvas)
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
