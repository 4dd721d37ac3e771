"""The one table widget: it sorts, copies, and shares the selected itemset with every other view."""

import csv
import io
from collections.abc import Sequence

from PySide6.QtCore import QItemSelectionModel, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from fih_toolbox.figures.palette import theme_of
from fih_toolbox.figures.short_names import ShortNames
from fih_toolbox.files.io.formulas import guarded
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.state.requests import LocateItemset, PlanQuery, Query
from fih_toolbox.gui.state.values import PAGE_ROWS, Basket, Column, Line, TableRow
from fih_toolbox.gui.widgets.table_cells import PADDING, CellLook, CellPainter
from fih_toolbox.gui.widgets.table_model import TableModel, shown
from fih_toolbox.projects.recipe import Plan

_ROWS_MEASURED = 30
_MOST_COPIED = 10_000
_FADE_MS = 250  # Rows that are slow to be replaced fade, so that they are not taken for the answer.
_BESIDE_A_NAME = 56  # Padding, a tick box and a scroll bar.


class TableView(QTableView):
    #: The user has picked a row.
    picked = Signal(object)

    def __init__(
        self, controller: Controller, name: str, stretch: Sequence[int] = (0,), in_dialog: bool = False
    ) -> None:
        """The columns in `stretch` share the spare width, or else the last takes it.

        A table in a dialog shares no selection.
        """
        super().__init__()
        self.controller = controller
        self.rows = TableModel(controller.link)
        self.placeholder = ""
        self._empty = ""
        self._stretch = stretch
        self._following = self._is_compact = False
        self._itemset_width = 0  # What most itemsets need. It only grows, so that rows do not jump about.
        self._awaited: int | None = None  # A row that was picked before its page had arrived.
        self.theme = theme_of(self)
        self.faded = False
        self.setAccessibleName(name)
        self.setModel(self.rows)
        self.setItemDelegate(CellPainter(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        # With the table's own, each paint would ask of millions of rows whether they are selected.
        header.setSelectionModel(QItemSelectionModel(self.rows, header))
        header.setStretchLastSection(not stretch)
        header.setSectionsClickable(True)
        header.sectionClicked.connect(self.sort_by)
        self._plan = Plan()
        self.short_names = ShortNames()
        self._widths: dict[int, int] = {}  # Of the columns that do not stretch.
        self.selectionModel().selectionChanged.connect(lambda: self._pick())
        self._fade = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade.timeout.connect(self.viewport().update)
        self.rows.modelReset.connect(self._arrange)
        self.rows.refused.connect(self._say)
        self.rows.dataChanged.connect(self._take_page)
        if not in_dialog:
            controller.workspace.watch(self._follow, "selected")
            controller.workspace.watch(self._drop_if_old, "plan")
            controller.workspace.watch(lambda: setattr(self, "_itemset_width", 0), "facts")

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 2 * self.verticalHeader().defaultSectionSize())

    def compact(self) -> None:
        """Show tight rows, and no spare column. Those are still saved."""
        self._is_compact = True
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)

    def show_query(self, query: Query, empty: str = "") -> None:
        self._empty = empty
        self._plan = query.plan if isinstance(query, PlanQuery) else self.controller.workspace.plan
        self.rows.show_query(query)
        self._fade.start()

    def show_rows(self, columns: Sequence[Column], rows: Sequence[TableRow], empty: str = "") -> None:
        self._empty = empty
        self.rows.show_rows(columns, rows)

    def show_text(self, text: str) -> None:
        self.show_rows((), (), text)

    def sort_by(self, column: int) -> None:
        """Numbers sort from the highest first, and a second time reverses the order."""
        model = self.rows
        if not (0 <= column < len(model.columns) and model.columns[column].sortable):
            return
        if model.sorted_by and model.sorted_by[0] == column:
            model.sorted_by = column, not model.sorted_by[1]
        else:
            model.sorted_by = column, bool(model.columns[column].form)
        if model.query:
            model.show_query(model.query)
        else:
            model.show_rows(model.columns, model.held_rows())
        self._fade.start()

    def look(self, row: TableRow, column: int) -> CellLook:
        if row.is_alarming:
            return CellLook("alert")
        return CellLook("muted" if row.cells[column] is None else "ink")

    def decorate(self, painter: QPainter, room: QRect, row: TableRow, column: int) -> QRect:
        """Draw whatever goes with a cell's text, and give the room that is left for it."""
        return room

    def move_to(self, number: int | None) -> None:
        """Select a row on the program's behalf, which tells no one."""
        self._following = True
        if number is None:
            self.clearSelection()
        else:
            self._select_only(number)
        self._following = False

    def _select_only(self, number: int) -> None:
        index = self.rows.index(number, max(0, self.currentIndex().column()))
        flag = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)

    @property
    def selected_spans(self) -> tuple[range, ...]:
        """The selected rows, from the top. They may be millions, so they are never listed one by one."""
        selection = self.selectionModel().selection()
        parts = map(selection.at, range(selection.size()))
        return tuple(range(*ends) for ends in sorted({(part.top(), part.bottom() + 1) for part in parts}))

    @property
    def selected_count(self) -> int:
        return sum(map(len, self.selected_spans))

    def _pick(self) -> None:
        """The other views follow one row. Several are only for copying or marking."""
        is_one = not self._following and self.selected_count == 1
        self._awaited = self.selected_spans[0].start if is_one else None
        self._announce()

    def _announce(self) -> None:
        if self._awaited is not None and (row := self.rows.row(self._awaited)):
            self._awaited = None
            self.picked.emit(row)
            if row.items:
                self.controller.workspace.select(row.items)

    def _take_page(self) -> None:
        self.viewport().update()
        self._announce()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.MoveToStartOfDocument):
            self._select_only(0)  # Qt would only move the cursor, and leave the selection out of sight.
        elif event.matches(QKeySequence.StandardKey.MoveToEndOfDocument):
            self._select_only(self.rows.rowCount() - 1)
        elif event.key() == Qt.Key.Key_F4:
            self.sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _copy(self) -> None:
        """The current cell or, of several rows, a table that a spreadsheet can paste."""
        columns, count = self.rows.columns, self.selected_count

        def copy_rows(rows: list[TableRow]) -> None:
            text = io.StringIO()
            lines = [[one.title for one in columns], *(map(shown, row.cells, columns) for row in rows)]
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
                map(guarded, line) for line in lines
            )
            QApplication.clipboard().setText(text.getvalue())

        if count > _MOST_COPIED:
            self.controller.tell(
                f"At most {_MOST_COPIED:,} rows can be copied. Save the table instead.", True
            )
        elif count > 1:
            self.rows.gather(self.selected_spans, copy_rows)
        elif row := self.rows.row(self.currentIndex().row()):
            place = self.currentIndex().column()
            QApplication.clipboard().setText(shown(row.cells[place], columns[place]))

    def keyboardSearch(self, _text: str) -> None:
        """Qt's own would walk through millions of rows."""

    def paintEvent(self, event: QPaintEvent) -> None:
        self.theme = theme_of(self)
        self.faded = self.rows.is_behind and not self._fade.isActive()
        super().paintEvent(event)
        if not self.rows.total:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(self.theme.muted))
                room = self.viewport().rect().adjusted(16, 0, -16, 0)
                painter.drawText(
                    room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.placeholder
                )

    def _drop_if_old(self) -> None:
        """Scrolling the old rows would have the worker go back to data or secrets that it has let go."""
        plan = self.controller.workspace.plan
        if self.rows.query and self._plan not in (plan, plan.mining, plan.reading):
            self.show_text("")

    def _say(self, text: str) -> None:
        self.placeholder = text
        self.viewport().update()

    def _arrange(self) -> None:
        model, header, metrics = self.rows, self.horizontalHeader(), self.fontMetrics()
        self._awaited = None
        self._say(self._empty)
        header.setVisible(model.total > 0)
        sample = [row for k in range(min(model.total, PAGE_ROWS)) if (row := model.row(k))]
        self._widths = {}
        self.short_names = ShortNames()
        for row in sample:
            if row.items and isinstance(row.cells[0], Basket):
                self.short_names.add(row.cells[0].labels)
        for k, column in enumerate(model.columns):
            stretches = k in self._stretch
            header.setSectionHidden(k, self._is_compact and column.is_spare)
            header.setSectionResizeMode(
                k, header.ResizeMode.Stretch if stretches else header.ResizeMode.Interactive
            )
            if not stretches:
                title = model.headerData(k, Qt.Orientation.Horizontal)
                texts = [
                    title,
                    column.widest,
                    *(shown(r.cells[k], column)[:40] for r in sample[:_ROWS_MEASURED]),
                ]
                self._widths[k] = max(map(metrics.horizontalAdvance, texts)) + 2 * PADDING + 6
                header.resizeSection(k, self._widths[k])
        needs = sorted(
            metrics.horizontalAdvance(str(row.cells[0])[:200])
            for row in sample
            if len(row.items) > 1 or isinstance(row.items, Line)
        )
        self._itemset_width = max(self._itemset_width, needs[len(needs) * 4 // 5] if needs else 0)
        self._make_room()
        self._follow()

    def _make_room(self) -> None:
        """Long itemsets get the room of the columns that can be spared, and then a second line."""
        if self._is_compact:
            return
        lack = self._itemset_width + _BESIDE_A_NAME + sum(self._widths.values()) - self.width()
        for k in (k for k, column in enumerate(self.rows.columns) if column.is_spare):
            is_sorted = self.rows.sorted_by and self.rows.sorted_by[0] == k
            self.setColumnHidden(k, lack > 0 and not is_sorted)
            if self.isColumnHidden(k):
                lack -= self._widths.get(k, 0)
        lines = 2 if lack > 0 and self._itemset_width else 1
        if self.verticalHeader().defaultSectionSize() != (height := self.fontMetrics().height() * lines + 9):
            self.verticalHeader().setDefaultSectionSize(height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def _follow(self) -> None:
        """Show the itemset that is selected, wherever it was picked."""
        items, model = self.controller.workspace.selected, self.rows
        here = model.row(self.currentIndex().row()) if self.selectionModel().hasSelection() else None
        first = model.row(0)
        self.controller.link.forget(self)
        if not (first and first.items) or (here and here.items == items):
            return
        if here and isinstance(here.items, Line) and not items:
            return
        self.move_to(None)
        if items and model.query and self.isVisible():
            found = Call(LocateItemset(model.query, items), self.move_to, lambda _: None)
            self.controller.link.ask(self, found)
        elif items and not model.query:
            self.move_to(next((k for k, row in enumerate(model.held_rows()) if row.items == items), None))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()
