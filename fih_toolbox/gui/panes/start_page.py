"""The empty window: open a file, a recent one or a sample."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.documents import Documents
from fih_toolbox.gui.widgets.controls import OneLine, button, label, paragraph
from fih_toolbox.gui.widgets.layouts import clear, column, panel, row
from fih_toolbox.gui.widgets.style import app_icon

_RECENT_SHOWN = 4
_PITCH = (
    "Share transaction data without its secret patterns. Pick the patterns to hide, see what that costs, "
    "and export a file that is checked to hide them."
)


class StartPage(QWidget):
    painted = Signal()

    def __init__(self, documents: Documents) -> None:
        super().__init__()
        self._documents = documents
        icon = label()
        icon.setPixmap(app_icon().pixmap(52, 52))
        self.open = button("Open a file…", documents.choose, "primary")
        self.open.setMinimumSize(150, 36)
        kinds = paragraph("or drop one here: CSV, text, Excel, Parquet or a project", "muted")
        self.samples = [
            _tile(one.title, one.description, partial(documents.open_sample, one)) for one in SAMPLES
        ]
        self._recent = column(spacing=6)
        self._recent_part = panel(column(22, label("Recent", "heading"), self._recent))
        content = panel(
            column(
                row(icon, label("FIH Toolbox", "title"), None, spacing=14),
                4,
                paragraph(_PITCH),
                16,
                row(self.open, kinds, spacing=14, grow=kinds),
                22,
                label("Try a sample", "heading"),
                column(*self.samples, spacing=6),
                self._recent_part,
            )
        )
        content.setFixedWidth(self.fontMetrics().averageCharWidth() * 92)
        self.setLayout(column(None, row(None, content, None), 30, None))
        documents.recent_changed.connect(self._list_recent)
        self._list_recent()

    def paintEvent(self, _event: QPaintEvent) -> None:
        self.painted.emit()

    def _list_recent(self) -> None:
        clear(self._recent)
        recent = self._documents.recent()[:_RECENT_SHOWN]
        for source in recent:
            path = Path(source.path)
            self._recent.addWidget(
                _tile(path.name, str(path.parent), partial(self._documents.open_recent, source))
            )
        self._recent_part.setVisible(bool(recent))


def _tile(title: str, detail: str, clicked: Callable[[], object]) -> QPushButton:
    tile = button("", clicked, "tile")
    tile.setAccessibleName(title)
    tile.setAccessibleDescription(detail)
    tile.setCursor(Qt.CursorShape.PointingHandCursor)
    layout = column(OneLine(title, "heading"), OneLine(detail, "note"), spacing=0)
    layout.setContentsMargins(12, 7, 12, 7)
    tile.setLayout(layout)
    tile.setMinimumHeight(layout.sizeHint().height())
    return tile
