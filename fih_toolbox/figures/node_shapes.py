"""How a node's state, border and role look, and the legend that explains them."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainterPath, QPolygonF

from fih_toolbox.figures.canvas import CENTRE, Canvas, Key, pen
from fih_toolbox.figures.scene import Border, Role, Scene, State


def outline(state: State, box: QRectF) -> QPainterPath:
    """Each state has its own shape, so that it shows without colour."""
    path = QPainterPath()
    left, top, right, bottom, middle = box.left(), box.top(), box.right(), box.bottom(), box.center().y()
    cut = min(6, box.height() * 0.35)
    if state is State.KEPT:
        path.addRoundedRect(box, box.height() / 2, box.height() / 2)
        return path
    corners = {
        State.SECRET: [
            *((left, middle), (left + cut, top), (right - cut, top)),
            *((right, middle), (right - cut, bottom), (left + cut, bottom)),
        ],
        State.SUPERSET: [(left + cut, top), (right, top), (right - cut, bottom), (left, bottom)],
        State.LOST: [
            *((left + cut * 0.8, middle), (left, top), (right, top)),
            *((right - cut * 0.8, middle), (right, bottom), (left, bottom)),
        ],
        State.INFREQUENT: [(left, top), (right, top), (right, bottom), (left, bottom)],
    }[state]
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))
    path.closeSubpath()
    return path


def draw_shape(canvas: Canvas, box: QRectF, state: State, border: Border | None = None) -> None:
    paint = canvas.theme.states[state]
    if border is None:
        canvas.painter.setPen(pen(paint.line, 0.8))
        canvas.painter.setBrush(QColor(paint.fill))
        canvas.painter.drawPath(outline(state, box))
        return
    # A sliver of paper inside the ring keeps it visible around a dark fill.
    canvas.painter.fillPath(outline(state, box), QColor(canvas.theme.paper))
    inset = 1.8 * (state in (State.SECRET, State.LOST))
    canvas.painter.fillPath(outline(state, box.adjusted(inset, inset, -inset, -inset)), QColor(paint.fill))
    canvas.painter.strokePath(outline(state, box), pen(canvas.theme.ink, 1.6, border is Border.NEGATIVE))


def draw_badge(canvas: Canvas, box: QRectF, role: Role) -> None:
    disc, theme = QRectF(box.center().x() - 6, box.center().y() - 6, 12, 12), canvas.theme
    canvas.painter.setPen(pen(theme.ink, 0.8))
    canvas.painter.setBrush(QColor(theme.ink if role is Role.V else theme.paper))
    canvas.painter.drawEllipse(disc)
    canvas.text(disc, role.name, theme.paper if role is Role.V else theme.ink, CENTRE, 9, bold=True)


def _draw_ring(canvas: Canvas, box: QRectF, border: Border) -> None:
    canvas.painter.strokePath(outline(State.KEPT, box), pen(canvas.theme.ink, 1.6, border is Border.NEGATIVE))


def _draw_link(canvas: Canvas, box: QRectF, dashed: bool) -> None:
    y = box.center().y()
    canvas.line(box.left(), y, box.right(), y, pen(canvas.theme.muted, 1 if dashed else 1.5, dashed))


def legend_keys(scene: Scene) -> list[Key]:
    """An entry for each thing that the scene has."""
    found = {
        one for side in scene.sides for mark in side.marks for one in (mark.state, mark.border, mark.role)
    }
    keys = [Key(state.value, partial(draw_shape, state=state)) for state in State if state in found]
    if not found & {State.SECRET, State.SUPERSET, State.LOST} and State.KEPT in found:
        keys[0] = keys[0]._replace(text="Frequent")
    keys += [Key(border.value, partial(_draw_ring, border=border)) for border in Border if border in found]
    keys += [Key(role.value, partial(draw_badge, role=role)) for role in Role if role in found]
    if scene.is_tree:
        keys.append(Key("Primary link", partial(_draw_link, dashed=False)))
        keys.append(Key("Secondary link", partial(_draw_link, dashed=True)))
    return keys
