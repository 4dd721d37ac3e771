"""How a node's state, border and role look, and the legend that explains them."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainterPath, QPolygonF

from fih_toolbox.figures.canvas import CENTRE, RIGHT, SMALL, Canvas, Key, pen
from fih_toolbox.figures.lattice.scene import Border, Part, Scene, State
from fih_toolbox.figures.theme import Paint, Theme

_TO_HIDE = (State.SECRET, State.SUPERSET)


def outline(state: State, box: QRectF) -> QPainterPath:
    """Each state has its own shape, so that it shows without colour."""
    path = QPainterPath()
    left, top, right, bottom, middle = box.left(), box.top(), box.right(), box.bottom(), box.center().y()
    cut = min(6, box.height() * 0.35) if box.height() < 24 else 4  # Several lines of text reach the corners.
    if state is State.KEPT:
        radius = min(10.5, box.height() / 2)
        path.addRoundedRect(box, radius, radius)
        return path
    corners = {
        State.SECRET: [
            *((left, middle), (left + cut, top), (right - cut, top)),
            *((right, middle), (right - cut, bottom), (left + cut, bottom)),
        ],
        State.SUPERSET: [(left + cut, top), (right, top), (right - cut, bottom), (left, bottom)],
        State.LOST: [
            *((left + cut * 0.7, middle), (left, top), (right, top)),
            *((right - cut * 0.7, middle), (right, bottom), (left, bottom)),
        ],
        State.GHOST: [(left + cut, top), (right - cut, top), (right, bottom), (left, bottom)],
        State.INFREQUENT: [(left, top), (right, top), (right, bottom), (left, bottom)],
    }[state]
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))
    path.closeSubpath()
    return path


def paint_of(theme: Theme, state: State, present: bool) -> Paint:
    """A secret, or a superset of one, is hollow once it is hidden."""
    paint = theme.states[state]
    if present or state not in _TO_HIDE:
        return paint
    if state is State.SECRET:
        return Paint(theme.paper, paint.fill, paint.fill)
    return Paint(theme.paper, paint.line, theme.muted)


def draw_shape(
    canvas: Canvas, box: QRectF, state: State, present: bool = True, border: Border | None = None
) -> None:
    painter, paint = canvas.painter, paint_of(canvas.theme, state, present)
    inner = box
    if border is not None:
        painter.fillPath(outline(state, box), QColor(canvas.theme.paper))
        # A sliver of paper keeps the ring apart from a strong colour.
        if state is State.SECRET:
            inner = box.adjusted(2.4, 1.8, -2.4, -1.8)
    painter.fillPath(outline(state, inner), QColor(paint.fill))
    if border is None:
        painter.strokePath(
            outline(state, box), pen(paint.line, 1.3 if state in _TO_HIDE and not present else 0.8)
        )
    else:
        hidden = state is State.SECRET and not present
        _draw_ring(canvas, box, border, state, paint.line if hidden else None)


def draw_badge(canvas: Canvas, box: QRectF, role: Part) -> None:
    disc, theme = QRectF(box.center().x() - 6, box.center().y() - 6, 12, 12), canvas.theme
    canvas.painter.setPen(pen(theme.ink, 0.8))
    canvas.painter.setBrush(QColor(theme.ink if role is Part.V else theme.paper))
    canvas.painter.drawEllipse(disc)
    canvas.text(disc, role.name, theme.paper if role is Part.V else theme.ink, CENTRE, 9, bold=True)


def _draw_ring(
    canvas: Canvas, box: QRectF, border: Border, state: State = State.KEPT, colour: str | None = None
) -> None:
    stroke = pen(colour or canvas.theme.ink, 1.6, dashed=border is Border.NEGATIVE)
    canvas.painter.strokePath(outline(state, box), stroke)


def _draw_with(canvas: Canvas, box: QRectF) -> None:
    canvas.text(box, "with", align=RIGHT, size=SMALL)


RELATIVE = Key("The bold itemset, with or without an item", _draw_with)


def _draw_link(canvas: Canvas, box: QRectF, dashed: bool) -> None:
    y = box.center().y()
    canvas.line(box.left(), y, box.right(), y, pen(canvas.theme.muted, 1 if dashed else 1.5, dashed))


def legend_keys(scene: Scene) -> list[Key]:
    """An entry for each thing that the scene has."""
    found = {
        one for side in scene.sides for mark in side.marks for one in (mark.state, mark.border, mark.role)
    }
    titles = {state: state.value for state in State} | {State.GHOST: "Ghost: frequent only afterwards"}
    keys = [Key(titles[state], partial(draw_shape, state=state)) for state in State if state in found]
    if not found & {State.SECRET, State.SUPERSET, State.LOST, State.GHOST} and State.KEPT in found:
        keys[0] = keys[0]._replace(text="Frequent")
    if any(mark.state in _TO_HIDE and not mark.present for side in scene.sides for mark in side.marks):
        keys.append(Key("Hollow: hidden", partial(draw_shape, state=State.SECRET, present=False)))
    keys += [Key(border.value, partial(_draw_ring, border=border)) for border in Border if border in found]
    keys += [Key(role.value, partial(draw_badge, role=role)) for role in Part if role in found]
    if scene.is_tree:
        keys.append(Key("Primary link", partial(_draw_link, dashed=False)))
        keys.append(Key("Secondary link", partial(_draw_link, dashed=True)))
    return keys
