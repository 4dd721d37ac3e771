"""How a table's cells are drawn."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from fih_toolbox.figures.canvas import share_out
from fih_toolbox.figures.short_names import ShortNames
from fih_toolbox.gui.state.values import Basket
from fih_toolbox.gui.widgets.table_model import Index, shown

if TYPE_CHECKING:
    from fih_toolbox.gui.widgets.table_view import TableView

PADDING = 8
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_LEAST_LETTERS = 5


class CellLook(NamedTuple):
    """How a cell stands out. `tone` names a colour of the theme."""

    tone: Literal["ink", "muted", "accent", "alert"] = "ink"
    bold: bool = False
    struck: bool = False


def _fitted(names: Sequence[str], metrics: QFontMetrics, width: int, short: ShortNames) -> str:
    """Shorten the longest names rather than drop the last, or a pair would pass for a single item."""
    whole = ", ".join(names)
    if width < len(names) * _LEAST_LETTERS * metrics.averageCharWidth():
        return metrics.elidedText(whole[:600], Qt.TextElideMode.ElideRight, width)
    if metrics.horizontalAdvance(whole) <= width:
        return whole
    room = width - (len(names) - 1) * metrics.horizontalAdvance(", ")
    shares = share_out([metrics.horizontalAdvance(name) + 1 for name in names], room)

    def fitted(name: str, share: float) -> str:
        text = short.shortened(name, lambda text: metrics.horizontalAdvance(text) <= share)
        # Codes and column=value items have no spaces, and often differ only at their ends.
        cut = Qt.TextElideMode.ElideRight if " " in name else Qt.TextElideMode.ElideMiddle
        return metrics.elidedText(text, cut, int(share))

    return ", ".join(map(fitted, names, shares))


def draw_itemset(painter: QPainter, room: QRect, names: Sequence[str], short: ShortNames) -> None:
    """Where the room is tall enough, a long one takes two lines of about equal length."""
    short.add(names)
    metrics = painter.fontMetrics()
    lines = [names]
    ends = list(accumulate(metrics.horizontalAdvance(f"{name}, ") for name in names))
    too_long = metrics.horizontalAdvance(", ".join(names)) > room.width()
    if too_long and room.height() >= 2 * metrics.height() and len(names) > 1:
        cut = min(range(1, len(names)), key=lambda k: abs(2 * ends[k - 1] - ends[-1]))
        lines = [names[:cut], names[cut:]]
    for k, line in enumerate(lines):
        shift = round((k - (len(lines) - 1) / 2) * metrics.height())
        comma = "," if k < len(lines) - 1 else ""
        text = _fitted(line, metrics, room.width() - metrics.horizontalAdvance(comma), short)
        painter.drawText(room.translated(0, shift), _MIDDLE, text + comma)


class CellPainter(QStyledItemDelegate):
    """Draws a cell in one call, where Qt's own delegate asks the model seven questions."""

    def __init__(self, table: "TableView") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, theme = self._table, self._table.theme
        painter.save()
        painter.setOpacity(0.3 if table.faded else 1)
        if option.state & QStyle.StateFlag.State_Selected:
            tint = QColor(theme.accent)
            tint.setAlpha(80 if option.state & QStyle.StateFlag.State_HasFocus else 48)
            painter.fillRect(option.rect, tint)
        if row := table.rows.row(index.row()):
            column, cell = table.rows.columns[index.column()], row.cells[index.column()]
            room = table.decorate(painter, option.rect.adjusted(PADDING, 0, -PADDING, 0), row, index.column())
            if isinstance(cell, Basket) and cell.deleted:
                self._draw_basket(painter, room, cell)
            elif isinstance(cell, Basket) and row.items:
                look = table.look(row, index.column())
                if self._dress(painter, look).horizontalAdvance(str(cell)[:600]) > room.width():
                    self._dress(painter, look._replace(bold=False))  # Bold is wider, and would cut the name.
                draw_itemset(painter, room, cell.labels, table.short_names)
            else:
                look = table.look(row, index.column())
                self._draw(painter, room, shown(cell, column), look, right=bool(column.form))
        painter.restore()

    def _draw_basket(self, painter: QPainter, room: QRect, basket: Basket) -> None:
        """A long basket is shown from just before its first deletion."""
        first = basket.deleted[0]
        width = self._table.fontMetrics().horizontalAdvance
        start = first if width(", ".join(basket.labels[: first + 1])[:600]) > room.width() * 0.85 else 0
        for k, name in enumerate(basket.labels[start:], start):
            lead = "" if not k else "… " if k == start else ", "
            room.setLeft(room.left() + self._draw(painter, room, lead, CellLook()))
            look = CellLook("alert", bold=True, struck=True) if k in basket.deleted else CellLook()
            room.setLeft(room.left() + self._draw(painter, room, name, look))
            if room.width() <= 0:
                break

    def _draw(self, painter: QPainter, room: QRect, text: str, look: CellLook, right: bool = False) -> int:
        """Gives the width that all of the text would take."""
        metrics = self._dress(painter, look)
        text = text[:600]
        if right:  # A number is never cut short: it may use the padding on its left.
            painter.drawText(room.adjusted(-PADDING, 0, 0, 0), _MIDDLE | Qt.AlignmentFlag.AlignRight, text)
        else:
            painter.drawText(
                room, _MIDDLE, metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            )
        return metrics.horizontalAdvance(text)

    def _dress(self, painter: QPainter, look: CellLook) -> QFontMetrics:
        font = QFont(self._table.font())
        font.setBold(look.bold)
        font.setStrikeOut(look.struck)
        painter.setFont(font)
        painter.setPen(QColor(getattr(self._table.theme, look.tone)))
        return QFontMetrics(font)
