"""A table whose rows stay in the worker and arrive a page at a time, so that millions of them scroll."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from fih_toolbox.gui.client.link import WORKING, Call, Link
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.requests import FetchPage, FetchRows, Query, SortedRows
from fih_toolbox.gui.state.values import PAGE_ROWS, Column, Page, TableRow
from fih_toolbox.gui.widgets.controls import tip

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole

_ROOT = QModelIndex()
_PAGES_KEPT = 12
_MOST_ROWS = 50_000_000  # Qt counts a table's height in 32-bit pixels.
_LONG_NUMBER = 1e6  # The lift of a long pattern can have dozens of digits.
_TIP_LETTERS = 1500


def shown(value: object, column: Column) -> str:
    if value is None:
        return "n/a"
    if isinstance(value, float) and abs(value) >= _LONG_NUMBER:
        return f"{value:.1e}"
    return column.form.format(value) if column.form and not isinstance(value, str) else str(value)


def _sorted(
    rows: Sequence[TableRow], columns: Sequence[Column], column: int, descending: bool
) -> list[TableRow]:
    """In a column of numbers, the rows that have none come last."""
    if not columns[column].form:
        return sorted(rows, key=lambda row: str(row.cells[column]).casefold(), reverse=descending)
    numbered = [row for row in rows if isinstance(row.cells[column], int | float)]
    rest = [row for row in rows if not isinstance(row.cells[column], int | float)]
    return sorted(numbered, key=lambda row: row.cells[column], reverse=descending) + rest


class TableModel(QAbstractTableModel):
    """Shows the worker's answer to a query, or a few rows that it is handed."""

    refused = Signal(str)

    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link
        self.query: Query | None = None
        self.columns: tuple[Column, ...] = ()
        self.total = 0
        #: The column to sort by, and whether the highest comes first.
        self.sorted_by: tuple[int, bool] | None = None
        self._pages: dict[int, list[TableRow]] = {}
        self._showing: Query | None = None  # The old rows stay in sight until the new ones arrive.
        self._fetching = self._broken = False

    @property
    def is_behind(self) -> bool:
        """Whether the rows in sight answer an earlier query."""
        return self._showing != self.query

    def show_query(self, query: Query) -> None:
        if isinstance(query, SortedRows):
            query = query.query
        if self.sorted_by:
            query = SortedRows(query, *self.sorted_by)
        if query != self.query or self._broken:
            self.query = query
            self._broken = False
            self._fetch(0)

    def show_rows(self, columns: Sequence[Column], rows: Sequence[TableRow]) -> None:
        """They are put in the order of `sorted_by`."""
        self._link.forget(self)
        self.query, self._fetching = None, False
        self._reset(tuple(columns), len(rows))
        if self.sorted_by and self.sorted_by[0] < len(columns):
            rows = _sorted(rows, columns, *self.sorted_by)
        self._pages = {k: list(rows[k : k + PAGE_ROWS]) for k in range(0, len(rows), PAGE_ROWS)}
        self.endResetModel()

    def held_rows(self) -> list[TableRow]:
        """All the rows of a table that was handed them."""
        return [row for page in self._pages.values() for row in page]

    def gather(self, spans: tuple[range, ...], then: Callable[[list[TableRow]], None]) -> None:
        """Hand over these rows, once any that are not here have arrived."""
        if self._showing:
            self._link.send(Call(FetchRows(self._showing, spans), then, text=WORKING))
        else:
            held = self.held_rows()
            then([held[number] for span in spans for number in span])

    def row(self, number: int) -> TableRow | None:
        """A row that has arrived. One that has not is sent for."""
        if not 0 <= number < self.total:
            return None
        start = number - number % PAGE_ROWS
        if start in self._pages:
            return self._pages[start][number - start]
        if not self._fetching and not self._broken:
            self._fetch(start)
        return None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else min(self.total, _MOST_ROWS)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == ItemRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if column.form else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == ItemRole.DisplayRole:
            if self.sorted_by and self.sorted_by[0] == section:
                return f"{column.title} {'▾' if self.sorted_by[1] else '▴'}"
            return column.title
        return tip(column.tip) if role == ItemRole.ToolTipRole else None

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role not in (ItemRole.DisplayRole, ItemRole.ToolTipRole) or not (row := self.row(index.row())):
            return None
        column = self.columns[index.column()]
        text = shown(row.cells[index.column()], column)[:_TIP_LETTERS]
        if role == ItemRole.DisplayRole:
            return text
        return None if column.form else tip(text)

    def _fetch(self, start: int) -> None:
        assert self.query
        self._fetching = True
        self._link.ask(self, Call(FetchPage(self.query, start), self._arrive, self._fail, text=WORKING))

    def _arrive(self, page: Page) -> None:
        self._fetching = False
        if self.is_behind:
            self._reset(page.columns, page.total)
            self._pages = {page.start: page.rows}
            self.endResetModel()
            return
        self._pages[page.start] = page.rows
        if len(self._pages) > _PAGES_KEPT:
            del self._pages[max(self._pages, key=lambda start: abs(start - page.start))]
        last = self.index(page.start + len(page.rows) - 1, len(self.columns) - 1)
        self.dataChanged.emit(self.index(page.start, 0), last)

    def _reset(self, columns: tuple[Column, ...], total: int) -> None:
        self.beginResetModel()
        self._showing, self.columns, self.total = self.query, columns, total

    def _fail(self, failure: Failure) -> None:
        self._reset(self.columns, 0)
        self._showing, self._pages, self._fetching, self._broken = None, {}, False, True
        self.endResetModel()
        self.refused.emit(failure.message)
