"""Rows, columns, cards and splitters, which arrange the controls."""

import time
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from fih_toolbox.gui.widgets.controls import OneLine, Style, button, literal, styled

L = TypeVar("L", bound=QBoxLayout)
LayoutPart = QWidget | QLayout | int | None

_TURN_SECONDS = 0.005


def _fill(layout: L, parts: Iterable[LayoutPart], margin: int, spacing: int, grow: QWidget | None) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, stretch=int(part is grow))
    return layout


def row(*parts: LayoutPart, margin: int = 0, spacing: int = 8, grow: QWidget | None = None) -> QHBoxLayout:
    """Side by side. A number is a gap, None stretches, and `grow` takes the spare room."""
    return _fill(QHBoxLayout(), parts, margin, spacing, grow)


def column(*parts: LayoutPart, margin: int = 0, spacing: int = 8, grow: QWidget | None = None) -> QVBoxLayout:
    """As `row`, from the top down."""
    return _fill(QVBoxLayout(), parts, margin, spacing, grow)


def captioned(title: str, control: QWidget) -> QHBoxLayout:
    caption = OneLine(title)
    return row(caption, control, grow=caption)


def panel(layout: QLayout, role: Style = "") -> QFrame:
    made = styled(QFrame(), role)
    made.setLayout(layout)
    return made


def card(title: str | QWidget, body: QWidget, *tools: QWidget) -> QFrame:
    """A framed view under its title and its tools."""
    heading = OneLine(title, "heading") if isinstance(title, str) else title
    top = row(heading, *tools, grow=heading, spacing=6)
    top.setContentsMargins(10, 4, 6, 2)
    top.addStrut(26)
    return panel(column(top, body, margin=2, spacing=0, grow=body), "card")


def bare_card(body: QWidget, tool: QWidget) -> QFrame:
    """A framed view that draws its own title, so its tool stands beside it and costs no height."""
    return panel(row(body, column(tool, None, margin=3), margin=2, spacing=0, grow=body), "card")


def split(name: str, across: bool, *parts: tuple[QWidget, int]) -> QSplitter:
    """Widgets with their shares of the room. The window remembers it by its name."""
    made = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    made.setObjectName(name)
    made.setHandleWidth(8)
    made.setChildrenCollapsible(False)
    for widget, _ in parts:
        made.addWidget(widget)
    made.setSizes([share * 10_000 for _, share in parts])  # Qt scales them down in proportion.
    return made


def enlarger() -> QPushButton:
    """A card's tool that gives it all the room of its tab, and then gives that back."""

    is_enlarged = False

    def toggle() -> None:
        nonlocal is_enlarged
        is_enlarged = not is_enlarged
        inner = made.parentWidget()
        while inner and isinstance(splitter := inner.parentWidget(), QSplitter):
            for other in filter(None, map(splitter.widget, range(splitter.count()))):
                other.setVisible(other is inner or not is_enlarged)
            inner = splitter
        made.setText("Restore" if is_enlarged else "Enlarge")

    made = button("Enlarge", toggle, "link")
    return made


def scrolling(content: QWidget) -> QScrollArea:
    made = QScrollArea()
    made.setWidget(content)
    content.setAutoFillBackground(False)
    made.setWidgetResizable(True)
    made.setFrameShape(QFrame.Shape.NoFrame)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return made


def order_tabs(layout: QLayout) -> None:
    """Have Tab follow the layout. Left alone, Qt puts the widgets that were added late at the end."""

    def focusable(inside: QLayout | None) -> Iterator[QWidget]:
        for item in filter(None, map(inside.itemAt, range(inside.count()))) if inside else ():
            widget = item.widget()
            if isinstance(widget, QScrollArea):
                widget = widget.widget()
            if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                yield widget
            else:
                yield from focusable(widget.layout() if widget else item.layout())

    for first, second in pairwise(focusable(layout)):
        QWidget.setTabOrder(first, second)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def gradually(owner: QWidget, steps: Iterator[object]) -> None:
    """Take the steps between other events, so that the window never stands still for all of them."""

    def take_some() -> None:
        end = time.monotonic() + _TURN_SECONDS
        if any(time.monotonic() > end for _ in steps):
            gradually(owner, steps)

    QTimer.singleShot(1, owner, take_some)


class Fold(QWidget):
    """Settings that most people never need, behind a title that opens them."""

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self.switch = styled(QToolButton(), "fold")
        self.switch.setCheckable(True)
        self.switch.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # After a click, Tab goes on into it.
        self.switch.toggled.connect(self._show)
        self.body = panel(content)
        self.setLayout(column(self.switch, self.body, spacing=4))
        self.set_title(title)

    def set_title(self, title: str) -> None:
        self._title = literal(title)
        self._show(self.switch.isChecked())

    def _show(self, is_open: bool) -> None:
        self.switch.setText(f"{'▾' if is_open else '▸'} {self._title}")
        self.body.setVisible(is_open)
