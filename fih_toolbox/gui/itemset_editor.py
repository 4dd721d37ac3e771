"""A list of itemsets, with a field that completes items' names."""

from collections.abc import Callable

from PySide6.QtCore import QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCompleter,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from fih_toolbox.figures.palette import theme_of
from fih_toolbox.gui.controller import Controller
from fih_toolbox.gui.link import Call
from fih_toolbox.gui.messages import Failure, Needs
from fih_toolbox.gui.plan import Items
from fih_toolbox.gui.table_model import Index
from fih_toolbox.gui.widgets import column, field, paragraph, say, tip
from fih_toolbox.gui.wording import joined, need_texts, quoted_name

_DETAILS, _ALARMING = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_ROWS_IN_SIGHT = 4
_REMOVER = 24  # The width of the × at a row's end.


class ItemsetEditor(QWidget):
    """Edits one part of the plan: `secrets`, `keep` or `protect`."""

    refused = Signal()

    def __init__(self, controller: Controller, role: str, name: str, hint: str) -> None:
        super().__init__()
        self._controller, self._workspace, self._role = controller, controller.workspace, role
        self.entry, self.slip = field(name, hint), paragraph(role="alert")
        self.list = _List(self, name, two_lines=role == "secrets")
        self._names = QStringListModel(self)
        self.completer = QCompleter(self._names, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self.entry)
        self.completer.activated.connect(self._complete)
        self.entry.textEdited.connect(self._suggest)
        self.entry.returnPressed.connect(self._enter)
        self.setLayout(column(self.entry, self.slip, self.list, spacing=4))
        self.slip.hide()
        self._listed: list[Items] = []
        self._workspace.watch("plan needs", self._refresh)
        self._workspace.watch("selected", self._follow)
        self._refresh()

    def remove(self, rows: list[int]) -> None:
        gone = [self._listed[row] for row in rows]
        self._workspace.unmark(self._role, [items[0] for items in gone] if self._role == "protect" else gone)

    def pick(self, row: int) -> None:
        self._workspace.set(selected=self._listed[row])

    def _refresh(self) -> None:
        values, needs = getattr(self._workspace.plan, self._role), self._workspace.needs
        listed = [(item,) for item in values] if self._role == "protect" else list(values)
        grown, here = len(listed) == len(self._listed) + 1, self.list.currentRow()
        if listed != self._listed:
            self._listed = listed
            self.list.clear()
            self.list.addItems([joined(items) for items in listed])
            self.list.setCurrentRow(
                min(here, len(listed) - 1), self.list.selectionModel().SelectionFlag.NoUpdate
            )
        for row, items in enumerate(listed):
            _describe(self.list.item(row), items, needs if isinstance(needs, Needs) else None)
        self.list.setVisible(bool(listed))
        self.list.setFixedHeight(round(self.list.row_height * min(len(listed), _ROWS_IN_SIGHT + 0.5)))
        if grown and len(listed) > _ROWS_IN_SIGHT:
            self.list.scrollToBottom()

    def _follow(self) -> None:
        selected = self._workspace.selected
        if selected not in self._listed:
            self.list.clearSelection()
        elif not self.list.item(row := self._listed.index(selected)).isSelected():
            self.list.setCurrentRow(row, self.list.selectionModel().SelectionFlag.ClearAndSelect)

    def _suggest(self, text: str) -> None:
        def offer(names: list[str]) -> None:
            self._names.setStringList(names)
            if names and self.entry.hasFocus() and typed not in names:
                self.completer.complete()
                self._popup.setCurrentIndex(self._names.index(-1))
            else:
                self._popup.hide()

        say(self.slip, "")
        typed = text.rpartition(",")[2].strip()
        self._controller.link.forget(self)
        if typed:
            asked = (self._workspace.plan, typed)
            self._controller.link.ask(self, Call("answers.complete", asked, offer, lambda _: None))
        else:
            self._popup.hide()

    @property
    def _popup(self) -> QAbstractItemView:
        popup = self.completer.popup()
        assert popup
        return popup

    def _complete(self, name: str) -> None:
        head, comma, _ = self.entry.text().rpartition(",")
        self.entry.setText(f"{head}{comma}{' ' if comma else ''}{quoted_name(name)}, ")

    def _enter(self) -> None:
        if not (
            self._popup.isVisible() and self._popup.currentIndex().isValid()
        ):  # Or it takes a completion.
            self.submit(lambda: None)

    def submit(self, then: Callable[[], None]) -> None:
        """Add whatever has been typed, and go on only if it is understood."""
        text, plan = self.entry.text(), self._workspace.plan
        self._popup.hide()
        self._controller.link.forget(self)

        def add(itemsets: tuple[Items, ...]) -> None:
            if self._role == "protect":
                self._workspace.edit(protect=tuple(dict.fromkeys(self._workspace.plan.protect + itemsets[0])))
            else:
                self._workspace.mark(self._role, itemsets)
            then()

        def refuse(failure: Failure) -> None:
            self.entry.setText(self.entry.text() or text)
            say(self.slip, failure.message)
            self.refused.emit()

        if lines := [line.strip(" ,") for line in text.splitlines() if line.strip(" ,")]:
            self.entry.clear()
            self._controller.link.send(Call("answers.resolve", (plan, lines), add, refuse))
        else:
            then()


def _describe(item: QListWidgetItem, items: Items, needs: Needs | None) -> None:
    need = needs.secrets.get(items) if needs else None
    if needs:
        item.setText(need.label if need else needs.labels.get(items, item.text()))
    details = need_texts(need, needs.hide_below) if need and needs else [""]
    item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, details[0])
    item.setData(_DETAILS, details)
    item.setData(_ALARMING, bool(need and not need.support))
    item.setToolTip(tip(f"{item.text()}\n{details[0]}".strip()))


class _List(QListWidget):
    """Delete, or a click on a row's ×, removes it."""

    def __init__(self, editor: ItemsetEditor, name: str, two_lines: bool) -> None:
        super().__init__()
        self._editor = editor
        self.row_height = self.fontMetrics().height() * (1 + two_lines) + 7
        self.setAccessibleName(name)
        self.setItemDelegate(_Rows(self))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.itemSelectionChanged.connect(self._pick)

    def _pick(self) -> None:
        if len(rows := self.selectedIndexes()) == 1:
            self._editor.pick(rows[0].row())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        if row >= 0 and event.position().x() > self.viewport().width() - _REMOVER:
            self._editor.remove([row])
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.count():
            self._editor.remove([index.row() for index in self.selectedIndexes()] or [self.currentRow()])
        else:
            super().keyPressEvent(event)


class _Rows(QStyledItemDelegate):
    def __init__(self, view: _List) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(_REMOVER, self._view.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, font = theme_of(self._view), self._view.font()
        painter.save()
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, QColor(f"#30{theme.accent[1:]}"))
        room = option.rect.adjusted(6, 3, -_REMOVER, 0)
        tone = theme.alert if index.data(_ALARMING) else theme.muted
        for texts, colour in (([index.data()], theme.ink), (index.data(_DETAILS), tone)):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            metrics = painter.fontMetrics()
            text = next((one for one in texts if metrics.horizontalAdvance(one) <= room.width()), texts[-1])
            short = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, Qt.TextFlag.TextSingleLine, short)
            room.setTop(room.top() + metrics.height())
            font.setPointSizeF(font.pointSizeF() * 0.92)
        painter.setFont(self._view.font())
        painter.setPen(QColor(theme.muted))
        painter.drawText(
            option.rect.adjusted(option.rect.width() - _REMOVER, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, "×"
        )
        painter.restore()
