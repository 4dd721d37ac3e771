"""Labels, buttons and fields. Whatever text they are given shows as it is, never as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
#: What the style sheet tells apart.
Style = Literal[
    "", "title", "figure", "heading", "muted", "note", "alert", "step", "step-next", "step-done",
    "card", "side", "foot", "notice", "problem", "primary", "link", "tile", "fold", "safe", "unsafe",
]  # fmt: skip


def styled(widget: W, role: Style) -> W:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
    return widget


def tip(text: str) -> str:
    """A tooltip is always read as markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """In a button or a menu, & marks a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: Style = "") -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return styled(made, role)


def paragraph(text: str = "", role: Style = "") -> QLabel:
    """Text that wraps to the room it has. One long word cannot widen the window."""
    made = label(text, role)
    made.setWordWrap(True)
    policy = made.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    made.setSizePolicy(policy)
    return made


def say(target: QLabel, text: str, role: Style | None = None) -> None:
    """Set a label's text. With none, it takes no room."""
    target.setText(text)
    target.setVisible(bool(text))
    if role is not None:
        styled(target, role)


class OneLine(QLabel):
    """One line that ends in an ellipsis where it does not fit, with all of it in the tooltip."""

    def __init__(self, text: str = "", role: Style = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        styled(self, role).setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tip(text))

    def paintEvent(self, _event: QPaintEvent) -> None:
        room = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), shown)


def button(text: str, clicked: Callable[[], object], role: Style = "", hint: str = "") -> QPushButton:
    made = styled(QPushButton(text), role)
    made.setAutoDefault(True)  # Enter presses it when it has the keyboard.
    made.setToolTip(tip(hint))
    made.clicked.connect(lambda: clicked())
    return made


class Field(QLineEdit):
    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)

    def event(self, event: QEvent) -> bool:
        """With nothing typed, Undo and Redo are the window's, though the field has the keyboard."""
        if event.type() == QEvent.Type.ShortcutOverride and not (self.text() and self.isModified()):
            return False
        return super().event(event)


class SearchField(Field):
    def __init__(self, name: str) -> None:
        super().__init__(name, "Search by item, such as: milk, bread")
        self.setClearButtonEnabled(True)

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.text().split(","))))


def combo(name: str, choices: Iterable[tuple[str, object]] = ()) -> QComboBox:
    made = QComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    refill(made, choices)
    return made


def refill(box: QComboBox, choices: Iterable[tuple[str, object]], current: object = None) -> None:
    """Offer these texts and values, without a signal."""
    with QSignalBlocker(box):
        box.clear()
        for text, value in choices:
            box.addItem(text, value)
        box.setCurrentIndex(max(0, box.findData(current)))


def dialog_buttons(dialog: QDialog, text: str, act: Callable[[], object]) -> tuple[QWidget, QPushButton]:
    """Cancel and the default button, in the system's order. Gives their row, and the second."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, dialog)
    go = styled(buttons.addButton(text, QDialogButtonBox.ButtonRole.AcceptRole), "primary")
    go.setDefault(True)
    buttons.accepted.connect(act)
    buttons.rejected.connect(dialog.reject)
    return buttons, go
