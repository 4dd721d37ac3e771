"""The widget of one lattice, or of two that pan, zoom and select together."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip, QWidget

from fih_toolbox.figures.canvas import Canvas, tooltip
from fih_toolbox.figures.lattice.drawing import LatticeDrawing
from fih_toolbox.figures.lattice.scene import Items, Scene, State
from fih_toolbox.figures.palette import theme_of

_K = Qt.Key
_ARROWS = {_K.Key_Left: (-1, 0), _K.Key_Right: (1, 0), _K.Key_Up: (0, -1), _K.Key_Down: (0, 1)}
_ZOOM_STEP, _PAN_STEP = 1.25, 40


class LatticeView(QWidget):
    """Click or use the arrows to select, double-click or Enter to refocus, and Space to mark a secret.

    The wheel, + and − zoom, 0 fits, and a drag or Shift with an arrow pans. M, or a click on "+N more",
    shows more of each level; the wheel then scrolls, and zooms with Ctrl.
    """

    selected = Signal(object)
    refocus_requested = Signal(object)
    secret_toggled = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.drawing: LatticeDrawing | None = None
        self.selection: Items | None = None
        self._placeholder = ""
        self._hovered: int | None = None
        self._pressed: QPointF | None = None
        self._grip: QPointF | None = None  # While dragging, the pointer's place less the pan.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 150)
        self.setAccessibleName("Lattice")

    @property
    def scene(self) -> Scene | None:
        return self.drawing.scene if self.drawing else None

    def sizeHint(self) -> QSize:
        return QSize(900, 340)

    def set_scene(self, scene: Scene | None) -> None:
        """The zoom and the pan stay if the nodes do, as when one side changes to another result."""
        old = self.drawing
        self._hovered = None
        if old and self.hasFocus():
            QToolTip.hideText()  # What the arrows showed may no longer be true.
        same = old if old and scene and old.scene.nodes == scene.nodes else None
        self.drawing = (
            LatticeDrawing(scene, QRectF(self.rect()), bool(same and same.expanded)) if scene else None
        )
        if self.drawing and same and same.moved:
            self.drawing.zoom_by(same.zoom / self.drawing.zoom)
            self.drawing.pan_to(same.pan)
        self.select(self.selection)

    def set_placeholder(self, text: str) -> None:
        """What to say while there is no scene."""
        self._placeholder = text
        self.update()

    def select(self, items: Iterable[str] | None) -> bool:
        """Select an itemset and bring it into view. False means that it takes a refocus to show it."""
        self.selection = None if items is None else tuple(sorted(items))
        self.update()
        node = self._selected_node()
        if self.drawing is None or node is None:
            return False
        if node not in self.drawing.boxes:
            self._lay_out(self.drawing.expanded)
        if node in self.drawing.boxes:
            self.drawing.reveal(node)
        self.setAccessibleDescription(" ".join(self.drawing.scene.describe(node)))
        return True

    def center_of(self, items: Iterable[str], side: int = 0) -> QPoint | None:
        """Where an itemset is drawn, if it is."""
        node = self.scene.find(items) if self.scene else None
        if self.drawing is None or node is None or node not in self.drawing.boxes:
            return None
        return self.drawing.box_of(node, side).center().toPoint()

    def fit(self) -> None:
        if self.drawing:
            self.drawing.fit()
            self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        if self.drawing:
            self.drawing.zoom_by(factor, about)
            self.update()

    def toggle_more(self) -> None:
        """Switch between the nodes that fit and all that the scene has."""
        if self.drawing and not self.drawing.scene.whole:
            self._lay_out(not self.drawing.expanded)

    def _selected_node(self) -> int | None:
        return self.scene.find(self.selection) if self.scene and self.selection is not None else None

    def _lay_out(self, expanded: bool) -> None:
        if self.scene:
            self.drawing = LatticeDrawing(self.scene, QRectF(self.rect()), expanded, self._selected_node())
            self._hovered = None
            self.update()

    def _itemset_at(self, point: QPointF) -> Items | None:
        """The empty set is drawn, but nothing can be done with it."""
        node = self.drawing.node_at(point) if self.drawing else None
        return (self.scene.nodes[node].items or None) if self.scene and node is not None else None

    def _choose(self, items: Items | None) -> None:
        if items:
            self.select(items)
            self.selected.emit(items)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            canvas = Canvas(painter, theme_of(self))
            painter.fillRect(self.rect(), QColor(canvas.theme.paper))
            if self.drawing:
                self.drawing.draw(canvas, self._selected_node(), self._hovered)
            else:
                canvas.placeholder(QRectF(self.rect()), self._placeholder)
            if self.hasFocus():
                canvas.focus_frame(QRectF(self.rect()))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._lay_out(bool(self.drawing and self.drawing.expanded))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tooltip_at(QPointF(event.pos())), self)
            return True
        return super().event(event)

    def tooltip_at(self, point: QPointF) -> str:
        if self.drawing is None:
            return ""
        if (node := self.drawing.node_at(point)) is not None:
            return tooltip(self.drawing.scene.describe(node))
        if (band := self.drawing.band_at(point)) and not self.drawing.scene.whole:
            action = "Click to show only what fits." if self.drawing.expanded else "Click to show more."
            count = f"{band.more:,} more frequent itemsets of this size"
            return tooltip([count, action, "Double-click an itemset to see those around it."])
        return ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position() if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.drawing is None:
            return
        point = event.position()
        if self._pressed is not None and self._grip is None:
            far = (point - self._pressed).manhattanLength() >= QApplication.startDragDistance()
            self._grip = self._pressed - self.drawing.pan if far else None
        if self._grip is not None:
            self.drawing.pan_to(point - self._grip)
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.update()
            return
        hovered = self.drawing.node_at(point)
        active = hovered is not None or (self.drawing.band_at(point) and not self.drawing.scene.whole)
        self.setCursor(Qt.CursorShape.PointingHandCursor if active else Qt.CursorShape.ArrowCursor)
        if hovered != self._hovered:
            self._hovered = hovered
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = self._pressed is not None and self._grip is None
        self._pressed = self._grip = None
        self.unsetCursor()
        if clicked and self.drawing and self.drawing.band_at(event.position()):
            self.toggle_more()
        elif clicked:
            self._choose(self._itemset_at(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (items := self._itemset_at(event.position())):
            self.refocus_requested.emit(items)

    def leaveEvent(self, _event: QEvent) -> None:
        self._hovered = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = QPointF(event.angleDelta()) / 120
        if (
            self.drawing
            and self.drawing.expanded
            and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.drawing.pan_to(self.drawing.pan + notches * _PAN_STEP)
            self.update()
        else:
            self.zoom_by(_ZOOM_STEP ** notches.y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = event.key(), event.modifiers()
        items = self.selection if self._selected_node() is not None else None
        if self.drawing is None:
            super().keyPressEvent(event)
        elif key in _ARROWS and modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.drawing.pan_to(self.drawing.pan - QPointF(*_ARROWS[_K(key)]) * _PAN_STEP)
            self.update()
        elif key in _ARROWS:
            self._step(self.drawing, *_ARROWS[_K(key)])
        elif key in (_K.Key_Plus, _K.Key_Equal, _K.Key_Minus):
            self.zoom_by(1 / _ZOOM_STEP if key == _K.Key_Minus else _ZOOM_STEP)
        elif key in (_K.Key_0, _K.Key_Home):
            self.fit()
        elif key == _K.Key_M:
            self.toggle_more()
        elif key in (_K.Key_Return, _K.Key_Enter) and items:
            self.refocus_requested.emit(items)
        elif key == _K.Key_Space and items:
            self.secret_toggled.emit(items)
        else:
            super().keyPressEvent(event)

    def _step(self, drawing: LatticeDrawing, dx: int, dy: int) -> None:
        """Select the nearest node in a direction, and show what hovering over it would."""
        scene, current = drawing.scene, self._selected_node()
        centres = {k: box.center() for k, box in drawing.boxes.items() if scene.nodes[k].items}
        if current not in centres:
            target = scene.focus_node if scene.focus else next(iter(centres), None)
        else:
            offsets = {k: centre - centres[current] for k, centre in centres.items()}
            ahead = {k: (d.x() * dx + d.y() * dy, abs(d.x() * dy + d.y() * dx)) for k, d in offsets.items()}
            within_level = bool(dx) == drawing.placement.upright
            reached = [
                k for k, (along, across) in ahead.items() if along > 1 and (across < 1 or not within_level)
            ]
            target = min(reached, key=lambda k: (round(ahead[k][0]), ahead[k][1]), default=None)
        if target is not None:
            self._choose(scene.nodes[target].items)
            corner = self.mapToGlobal(drawing.box_of(target).bottomRight().toPoint())
            QToolTip.showText(corner, tooltip(scene.describe(target)), self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.drawing is None:
            return
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        items = self._itemset_at(QPointF(event.pos())) if by_mouse else self.selection
        scene = self.drawing.scene
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if items and (node := scene.find(items)) is not None:
            self._choose(items)
            is_secret = scene.sides[0].marks[node].state is State.SECRET
            text = "Unmark as &secret" if is_secret else "Mark as &secret"
            menu.addAction(f"{text}\tSpace", lambda: self.secret_toggled.emit(items))
            if not scene.whole:
                menu.addAction("&Focus here\tEnter", lambda: self.refocus_requested.emit(items))
            menu.addSeparator()
        if not scene.whole:
            menu.addAction("Show fe&wer\tM" if self.drawing.expanded else "Show &more\tM", self.toggle_more)
        menu.addAction("Zoom &in\t+", lambda: self.zoom_by(_ZOOM_STEP))
        menu.addAction("Zoom &out\t-", lambda: self.zoom_by(1 / _ZOOM_STEP))
        menu.addAction("Fi&t\t0", self.fit)
        menu.popup(event.globalPos())
