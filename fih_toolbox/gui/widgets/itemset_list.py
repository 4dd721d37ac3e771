"""The list of secrets, or of what to keep or protect. A row's words are made only when it is in sight."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from fih_toolbox.figures.palette import theme_of
from fih_toolbox.figures.short_names import ShortNames
from fih_toolbox.gui.state.values import Line, Need, Needs
from fih_toolbox.gui.state.wording import joined, need_texts, quoted_name
from fih_toolbox.gui.widgets.controls import tip
from fih_toolbox.gui.widgets.table_cells import draw_itemset
from fih_toolbox.gui.widgets.table_model import Index, ItemRole
from fih_toolbox.projects.recipe import Items

_ROOT = QModelIndex()
_ROWS_IN_SIGHT, _ROWS_MEASURED = 4, 50
_OTHER_STEPS = 40  # The lines of text that the rest of the window's side takes.
_REMOVER = 24  # The width of the × at a row's end.


class _ItemsetModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.listed: list[Items] = []
        self.needs: Needs | None = None
        #: Kept while the needs are counted again, or descriptions would flicker to item codes.
        self.labels: dict[Items, Items] = {}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def labels_of(self, row: int) -> Items:
        return self.labels.get(self.listed[row], self.listed[row])

    def need(self, row: int) -> Need | None:
        return self.needs.secrets.get(self.listed[row]) if self.needs else None

    def details(self, row: int) -> list[str]:
        need = self.need(row)
        return need_texts(need, self.needs.hide_below) if need and self.needs else [""]

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if not 0 <= (row := index.row()) < len(self.listed):
            return None
        if role == ItemRole.DisplayRole:
            return joined(self.labels_of(row))
        if role == ItemRole.ToolTipRole:
            about = need.about if (need := self.need(row)) else ()
            return tip("\n".join((joined(self.labels_of(row)), self.details(row)[0], *about)).strip())
        return self.details(row)[0] if role == ItemRole.AccessibleDescriptionRole else None


class ItemsetList(QListView):
    """Delete, or a click on a row's ×, asks to remove it."""

    picked = Signal(object)
    removed = Signal(object)

    def __init__(self, name: str, has_details: bool) -> None:
        super().__init__()
        self.rows = _ItemsetModel()
        self.has_details = has_details
        self.row_height = 0
        self._usual_height = self._given_up = 0
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setItemDelegate(_ItemsetPainter(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.selectionModel().selectionChanged.connect(lambda: self._pick())

    def show_itemsets(self, listed: list[Items], needs: Needs | None) -> None:
        rows = self.rows
        here = self.currentIndex().row()
        scrolled = self.verticalScrollBar().value()
        rows.needs, rows.labels = needs, needs.labels if needs else rows.labels
        grown = len(listed) == len(rows.listed) + 1
        if listed != rows.listed:
            rows.beginResetModel()
            rows.listed = listed
            rows.endResetModel()
            selection = self.selectionModel()
            selection.setCurrentIndex(
                rows.index(min(here, len(listed) - 1)), selection.SelectionFlag.NoUpdate
            )
        self.setVisible(bool(listed))
        self._size_rows()
        self.verticalScrollBar().setValue(self.verticalScrollBar().maximum() if grown else scrolled)

    def _size_rows(self) -> None:
        """The names get a second line if some need it."""
        rows, metrics, parent = self.rows, self.fontMetrics(), self.parentWidget()
        room = (parent or self).width() - _REMOVER - 6
        first = map(rows.labels_of, range(min(len(rows.listed), _ROWS_MEASURED)))
        is_long = any(len(names) > 1 and metrics.horizontalAdvance(joined(names)) > room for names in first)
        self.row_height = metrics.height() * (1 + is_long + self.has_details) + 7
        spare = self.window().height() - _OTHER_STEPS * metrics.height() if self.has_details else 0
        # Half a row shows that more follow.
        in_sight = max(_ROWS_IN_SIGHT - is_long, spare // self.row_height) + 0.5
        self._usual_height = round(self.row_height * min(len(rows.listed), in_sight))
        self.give_up(0)
        self.doItemsLayout()

    def give_up(self, pixels: int) -> None:
        """Be that much shorter than now, or taller if it is negative, as far as a row and a half allow."""
        most = max(0, self._usual_height - round(1.5 * self.row_height))
        self._given_up = min(max(0, self._given_up + pixels), most)
        self.setFixedHeight(self._usual_height - self._given_up)

    def follow(self, selected: Items) -> None:
        selection, listed = self.selectionModel(), self.rows.listed
        if not selected and any(isinstance(listed[index.row()], Line) for index in self.selectedIndexes()):
            return
        if selected not in listed:
            self.clearSelection()
        elif not selection.isSelected(index := self.rows.index(listed.index(selected))):
            selection.setCurrentIndex(index, selection.SelectionFlag.ClearAndSelect)

    def _pick(self) -> None:
        if len(rows := self.selectedIndexes()) == 1:
            self.picked.emit(self.rows.listed[rows[0].row()])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        on_remover = row >= 0 and event.position().x() > self.viewport().width() - _REMOVER
        if on_remover and event.button() == Qt.MouseButton.LeftButton:
            self.removed.emit([self.rows.listed[row]])
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            chosen = self.selectedIndexes() or [self.currentIndex()]
            self.removed.emit([self.rows.listed[index.row()] for index in chosen if index.isValid()])
        else:
            super().keyPressEvent(event)


class _ItemsetPainter(QStyledItemDelegate):
    def __init__(self, view: ItemsetList) -> None:
        super().__init__(view)
        self._view = view
        self._short_names = ShortNames()

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(_REMOVER, self._view.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, font, rows, row = theme_of(self._view), self._view.font(), self._view.rows, index.row()
        painter.save()
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, QColor(f"#30{theme.accent[1:]}"))
        painter.setFont(font)
        painter.setPen(QColor(theme.muted))
        cross = option.rect.adjusted(option.rect.width() - _REMOVER, 0, 0, 0)
        painter.drawText(cross, Qt.AlignmentFlag.AlignCenter, "×")
        room = option.rect.adjusted(6, 3, -_REMOVER, -4)
        name = room.adjusted(0, 0, 0, -painter.fontMetrics().height() if self._view.has_details else 0)
        painter.setPen(QColor(theme.ink))
        labels = rows.labels_of(row)
        names = list(labels if isinstance(labels, Line) else map(quoted_name, labels))
        draw_itemset(painter, name, names, self._short_names)
        room.setTop(name.bottom() + 1)
        font.setPointSizeF(font.pointSizeF() * 0.92)
        painter.setFont(font)
        need, texts, metrics = rows.need(row), rows.details(row), painter.fontMetrics()
        painter.setPen(QColor(theme.alert if need and not need.support else theme.muted))
        text = next((one for one in texts if metrics.horizontalAdvance(one) <= room.width()), texts[-1])
        draw_itemset(painter, room, [text], ShortNames())
        painter.restore()
