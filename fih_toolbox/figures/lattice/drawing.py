"""Draw a scene: its sides next to each other, under one zoom and one pan, and the legend."""

from dataclasses import dataclass, field
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainterPath, QTransform

from fih_toolbox.figures.canvas import (
    LEFT,
    NORMAL,
    RIGHT,
    SMALL,
    Canvas,
    Key,
    height_of,
    legend_height,
    pen,
    width_of,
)
from fih_toolbox.figures.lattice.node_labels import BADGE, PADDING
from fih_toolbox.figures.lattice.node_shapes import (
    RELATIVE,
    draw_badge,
    draw_shape,
    legend_keys,
    outline,
    paint_of,
)
from fih_toolbox.figures.lattice.placement import HEADING, TEXT_LINE, Band, heading_parts, place
from fih_toolbox.figures.lattice.scene import Scene, Side
from fih_toolbox.model.phrases import braced

_MARGIN, _TITLE = 8, 22
_FAR = 8000.0  # Beyond any pane.
_LEAST_FIT, _LEAST_ZOOM, _MOST_ZOOM = 0.7, 0.2, 4.0


@dataclass
class LatticeDrawing:
    scene: Scene
    box: QRectF
    expanded: bool = False
    pinned: int | None = None
    can_pan: bool = True  #: If not, as on paper, it shrinks to fit whatever that takes.
    zoom: float = 1.0
    pan: QPointF = field(default_factory=QPointF)

    def __post_init__(self) -> None:
        self._lay_out(legend_keys(self.scene))
        if any(spot.is_relative for spot in self.placement.spots.values()):
            self._lay_out([*self._keys, RELATIVE])
        self.fit()

    def _lay_out(self, keys: list[Key]) -> None:
        scene, box = self.scene, self.box
        self._keys = keys
        width = box.width() - 2 * _MARGIN
        height = legend_height(self._keys, width)
        self._legend = QRectF(box.left() + _MARGIN, box.bottom() - height - 2, width, height)
        notes = [scene.caption, *(mark.note for mark in scene.sides[-1].marks if mark.role)]
        height = min(height_of(max(notes, key=len), width), box.height() / 7) + 4 if scene.is_tree else 0
        self._caption = QRectF(self._legend.left(), self._legend.top() - height, width, height)
        width, top = box.width() / len(scene.sides), box.top() + _TITLE
        self.panes = [
            QRectF(box.left() + k * width, top, width, max(1, self._caption.top() - top - 2))
            for k in range(len(scene.sides))
        ]
        self.placement = place(scene, self.panes[0].size(), self.expanded, self.pinned)
        self.boxes = {k: spot.box for k, spot in self.placement.spots.items()}

    def fit(self) -> None:
        """Show everything if it stays legible, and otherwise the focus."""
        pane, size = self.panes[0], self.placement.size
        self.zoom = min(pane.width() / size.width(), pane.height() / size.height())
        if self.can_pan and self.zoom < _LEAST_FIT:
            self.zoom = _LEAST_FIT if self.scene.whole else 1.0
        focus = self.scene.focus_node
        middle = QRectF(QPointF(), size) if focus is None else self.boxes[focus]
        self.pan_to(pane.center() - pane.topLeft() - middle.center() * self.zoom)
        self._fitted = (self.zoom, self.pan)

    @property
    def moved(self) -> bool:
        return (self.zoom, self.pan) != self._fitted

    def pan_to(self, pan: QPointF) -> None:
        """Pan no further than the lattice's edges, and centre what is smaller than the pane."""

        def held(offset: float, spare: float) -> float:
            return spare / 2 if spare > 0 else min(0, max(spare, offset))

        spare = self.panes[0].size() - self.placement.size * self.zoom
        self.pan = QPointF(held(pan.x(), spare.width()), held(pan.y(), spare.height()))

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = self.panes[0].center() if about is None else about
        about = about - self.panes[self.side_at(about)].topLeft()
        pane, size = self.panes[0], self.placement.size
        least = max(_LEAST_ZOOM, min(_LEAST_FIT, pane.width() / size.width(), pane.height() / size.height()))
        old = self.zoom
        self.zoom = min(_MOST_ZOOM, max(least, self.zoom * factor))
        self.pan_to(about - (about - self.pan) * (self.zoom / old))

    def reveal(self, node: int) -> None:
        """Pan just far enough to show a node."""
        box, pane = self.box_of(node).adjusted(-4, -HEADING - 4, 4, 4), self.panes[0]
        x = max(0, pane.left() - box.left()) or min(0, pane.right() - box.right())
        y = max(0, pane.top() - box.top()) or min(0, pane.bottom() - box.bottom())
        self.pan_to(self.pan + QPointF(x, y))

    def side_at(self, point: QPointF) -> int:
        return sum(point.x() >= pane.left() for pane in self.panes[1:])

    def box_of(self, node: int, side: int = 0) -> QRectF:
        return self._transform(side).mapRect(self.boxes[node])

    def node_at(self, point: QPointF) -> int | None:
        side = self.side_at(point)
        if not self.panes[side].contains(point) or self.band_at(point):
            return None
        inside = self._transform(side).inverted()[0].map(point)
        return next((k for k, box in self.boxes.items() if box.contains(inside)), None)

    def band_at(self, point: QPointF) -> Band | None:
        """The level whose heading is at a point."""
        side = self.side_at(point)
        bands = () if self.placement.upright else self.placement.bands
        return next((band for band in bands if self.heading_of(band, side).contains(point)), None)

    def heading_of(self, band: Band, side: int = 0) -> QRectF:
        column = self._transform(side).mapRect(band.box)
        return QRectF(
            column.left() - 10, self.panes[side].top(), column.width() + 20, HEADING * min(1, self.zoom)
        )

    def _transform(self, side: int) -> QTransform:
        origin = self.panes[side].topLeft() + self.pan
        return QTransform(self.zoom, 0, 0, self.zoom, origin.x(), origin.y())

    def draw(self, canvas: Canvas, selected: int | None = None, hovered: int | None = None) -> None:
        painter, theme, scene = canvas.painter, canvas.theme, self.scene
        focus = scene.focus_node
        lit = next((k for k in (hovered, selected, focus) if k is not None), None)
        for at, (side, pane) in enumerate(zip(scene.sides, self.panes, strict=True)):
            self._draw_title(canvas, side, pane, focus)
            painter.save()
            painter.setClipRect(pane)
            painter.save()
            painter.setTransform(self._transform(at), combine=True)
            if self.placement.upright:
                self._draw_region(canvas, side)
            self._draw_links(canvas, side, lit)
            for k in self.boxes:
                if self.box_of(k, at).intersects(pane):
                    self._draw_node(canvas, side, k, k == focus, k == selected)
            painter.restore()
            if not self.placement.upright:
                self._draw_headings(canvas, at)
            painter.restore()
            if at:
                canvas.line(pane.left(), self.box.top() + 4, pane.left(), pane.bottom(), pen(theme.rule))
        if scene.is_tree:
            note = "" if selected is None else scene.sides[-1].marks[selected].note
            canvas.paragraph(self._caption.adjusted(0, 2, 0, 0), note or scene.caption)
        canvas.legend(self._legend, self._keys)

    def _draw_title(self, canvas: Canvas, side: Side, pane: QRectF, focus: int | None) -> None:
        box = QRectF(pane.left() + _MARGIN, self.box.top() + 2, pane.width() - 2 * _MARGIN, _TITLE - 2)
        canvas.text(box, side.title, size=NORMAL + 1, bold=True)
        around = "" if focus is None else f" · around {braced(self.scene.nodes[focus].labels)}"
        box.setLeft(box.left() + width_of(side.title, NORMAL + 1, True) + 8)
        canvas.text(box, side.summary + around, canvas.theme.muted)

    def _draw_headings(self, canvas: Canvas, side: int) -> None:
        pane, theme = self.panes[side], canvas.theme
        strip = QRectF(pane.left() + 1, pane.top(), pane.width() - 1, HEADING * min(1, self.zoom) - 1)
        canvas.painter.fillRect(strip, QColor(theme.paper))
        for band in self.placement.bands:
            box = self.heading_of(band, side)
            name, more = heading_parts(band.size, band.more)
            if width_of(name + " " + more, SMALL) + 3 > box.width():
                name = f"{band.size}:"
            widths = width_of(name, SMALL), width_of(more, SMALL) + (4 if more else 0)
            spare = max(0, box.width() - sum(widths)) / 2
            canvas.text(box.adjusted(spare, 0, 0, 0), name, theme.muted, LEFT, SMALL)
            canvas.text(box.adjusted(spare + widths[0], 0, -spare, 0), more, theme.accent, RIGHT, SMALL)

    def _draw_region(self, canvas: Canvas, side: Side) -> None:
        """Shade the side's family. Its edge runs between the positive border and the negative one."""
        region = QPainterPath()
        boxes = self.boxes
        bands = self.placement.bands
        for band in bands:
            middles = [(boxes[a].right() + boxes[b].left()) / 2 for a, b in pairwise(band.nodes)]
            top = -_FAR if band is bands[0] else band.box.top()
            walls = pairwise([-_FAR, *middles, _FAR])
            for k, (left, right) in zip(band.nodes, walls, strict=True):
                if side.marks[k].present:
                    cell = QPainterPath()
                    cell.addRect(QRectF(QPointF(left - 0.1, top - 0.1), QPointF(right, band.box.bottom())))
                    region = region.united(cell)
        canvas.painter.fillPath(region, QColor(canvas.theme.wash))
        canvas.painter.strokePath(region, pen(canvas.theme.accent, 1.5, opacity=0.7))

    def _draw_links(self, canvas: Canvas, side: Side, lit: int | None) -> None:
        boxes, theme, is_tree = self.boxes, canvas.theme, self.scene.is_tree
        plain = 0.6 if self.placement.upright or is_tree else 0.35
        for edge in self.scene.edges:
            if edge.subset not in boxes or edge.superset not in boxes:
                continue
            start, end = boxes[edge.subset], boxes[edge.superset]
            if self.placement.upright:
                path = QPainterPath(QPointF(start.center().x(), start.bottom()))
                path.lineTo(end.center().x(), end.top())
            else:
                middle, y1, y2 = (start.right() + end.left()) / 2, start.center().y(), end.center().y()
                path = QPainterPath(QPointF(start.right(), y1))
                path.cubicTo(middle, y1, middle, y2, end.left(), y2)
            dashed, solid = is_tree and not edge.primary, is_tree and edge.primary
            if lit in (edge.subset, edge.superset):
                stroke = pen(theme.accent, 1.6 if solid else 1.1, dashed)
            else:
                opacity = (plain + 0.3 if solid else plain) * (
                    1 if side.marks[edge.superset].present else 0.5
                )
                stroke = pen(theme.muted, 1.5 if solid else 0.9, dashed, opacity)
            canvas.painter.strokePath(path, stroke)

    def _draw_node(self, canvas: Canvas, side: Side, k: int, is_focus: bool, is_selected: bool) -> None:
        (box, lines, _), mark = self.placement.spots[k], side.marks[k]
        if is_selected:
            canvas.painter.strokePath(outline(mark.state, box), pen(canvas.theme.accent, 7, opacity=0.8))
        draw_shape(canvas, box, mark.state, mark.present, mark.border)
        inside = box.adjusted(PADDING, 0, -PADDING, 0)
        colour = paint_of(canvas.theme, mark.state, mark.present).text
        if mark.role:
            draw_badge(canvas, QRectF(inside.left() - 1, inside.top(), 12, inside.height()), mark.role)
            inside.setLeft(inside.left() + BADGE)
        count = f"{mark.support:,}" if mark.support is not None else ""
        if self.placement.upright:
            beside = width_of(count, SMALL) + 5 if count else 0
            spare = max(0, inside.width() - width_of(lines[0]) - beside) / 2
            inside.adjust(spare, 0, -spare, 0)
        for at, line in enumerate(lines):
            row = inside.translated(0, (at - (len(lines) - 1) / 2) * TEXT_LINE)
            canvas.text(row, line, colour, bold=is_focus)
        if count:
            canvas.text(inside, count, colour, RIGHT, SMALL)
