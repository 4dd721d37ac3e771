"""Set a report's blocks on A4 pages."""

from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QBuffer, QRectF, QSizeF
from PySide6.QtGui import QColor, QPdfWriter

from fih_toolbox.figures.canvas import LEFT, RIGHT, SMALL, Canvas, pen, wrapped
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.rendering import draw_figure, height_at, pdf_pages
from fih_toolbox.figures.report.document import Banner, Element, Heading, Paragraph, Report, TextTable, Tiles

_PAGE = QSizeF(793.7, 1122.5)
_BODY = QRectF(60, 54, _PAGE.width() - 120, _PAGE.height() - 116)
_TEXT, _LEADING, _CELL_LEADING = 12, 17, 14
_FOOTER = "Confidential: this report names the secrets. Do not share it."
_LATTICE_SCALE, _LATTICE_HEIGHT = 0.68, 420


def report_pdf(report: Report) -> bytes:
    buffer = QBuffer()
    with pdf_pages(buffer, _PAGE, report.title) as (writer, canvas):
        pages = _Pages(writer, canvas)
        pages.open_with(report)
        for block in report.blocks:
            pages.add(block)
    return bytes(buffer.data().data())


class _Pages:
    def __init__(self, writer: QPdfWriter, canvas: Canvas) -> None:
        self._writer, self._canvas, self._theme = writer, canvas, canvas.theme
        self._number, self._y = 0, _BODY.top()
        self._heading = ""  # Waits for its first block, so that it never ends a page.
        self._turn()

    def open_with(self, report: Report) -> None:
        canvas = self._canvas
        canvas.text(self._take(34), report.title, size=24, bold=True)
        canvas.text(self._take(20), report.subtitle, self._theme.muted, size=_TEXT)
        canvas.text(self._take(20), report.warning, self._theme.alert, size=_TEXT, bold=True)
        self._y += 12

    def add(self, block: Element) -> None:
        if isinstance(block, Heading):
            if block.new_page:
                self._turn()
            self._heading = block.text
        elif isinstance(block, Paragraph):
            self._add_paragraph(block)
        elif isinstance(block, Banner):
            self._add_banner(block)
        elif isinstance(block, Tiles):
            self._add_tiles(block)
        elif isinstance(block, TextTable):
            self._add_table(block)
        else:
            scale, most = (
                (_LATTICE_SCALE, _LATTICE_HEIGHT) if isinstance(block, Scene) else (1, _BODY.height() - 60)
            )
            height = min(height_at(block, _BODY.width() / scale), most)
            box, painter = self._take(height * scale + 10), self._canvas.painter
            painter.save()
            painter.translate(box.left(), box.top() + 4)
            painter.scale(scale, scale)
            draw_figure(self._canvas, block, QRectF(-8, 0, box.width() / scale + 16, height))
            painter.restore()

    def _turn(self) -> None:
        if self._number:
            self._writer.newPage()
        self._number, self._y = self._number + 1, _BODY.top()
        box = QRectF(_BODY.left(), _BODY.bottom() + 14, _BODY.width(), 16)
        self._canvas.text(box, _FOOTER, self._theme.alert, size=SMALL)
        self._canvas.text(box, f"Page {self._number}", self._theme.muted, RIGHT, SMALL)

    def _make_room(self, height: float) -> bool:
        """Turn the page unless this much fits, and say whether it was turned."""
        if self._heading:
            height += 40
        full = self._y + height > _BODY.bottom()
        if full:
            self._turn()
        return full

    def _take(self, height: float) -> QRectF:
        self._make_room(height)
        if self._heading:
            if self._y > _BODY.top():
                self._y += 12
            box = QRectF(_BODY.left(), self._y, _BODY.width(), 24)
            self._canvas.text(box, self._heading, self._theme.accent, size=15, bold=True)
            self._heading = ""
            self._y = self._y + 28
        self._y += height
        return QRectF(_BODY.left(), self._y - height, _BODY.width(), height)

    def _add_paragraph(self, block: Paragraph) -> None:
        indent = 16 if block.bullet else 0
        for at, line in enumerate(wrapped(block.text, _BODY.width() - indent, _TEXT, block.most_lines)):
            box = self._take(_LEADING)
            if block.bullet and not at:
                self._canvas.text(box.adjusted(4, 0, 0, 0), "•", self._theme.muted, size=_TEXT)
            self._canvas.text(box.adjusted(indent, 0, 2, 0), line, size=_TEXT)
        self._y += 3 if block.bullet else 5

    def _add_banner(self, block: Banner) -> None:
        colour = self._theme.accent if block.is_good else self._theme.alert
        lines = wrapped(block.text, _BODY.width() - 28, _TEXT, 3)
        box, canvas = self._take(52 + len(lines) * _LEADING), self._canvas
        canvas.painter.fillRect(box, pen(colour, opacity=0.1).color())
        canvas.painter.fillRect(QRectF(box.left(), box.top(), 4, box.height()), QColor(colour))
        line = QRectF(box.left() + 16, box.top() + 8, box.width() - 24, 32)
        canvas.text(line, block.headline, colour, size=22, bold=True)
        for text in lines:
            line = QRectF(line.left(), line.bottom(), line.width(), _LEADING)
            canvas.text(line, text, size=_TEXT)
        self._y += 10

    def _add_tiles(self, block: Tiles) -> None:
        self._y += 4
        row = self._take(66)
        width = (row.width() + 10) / len(block.tiles)
        for at, (figure, caption) in enumerate(block.tiles):
            box = QRectF(row.left() + at * width, row.top(), width - 10, row.height())
            self._canvas.painter.fillRect(box, QColor(self._theme.wash))
            self._canvas.text(box.adjusted(12, 6, -6, -26), figure, size=20, bold=True)
            self._canvas.text(box.adjusted(12, 38, -6, -8), caption, self._theme.muted)

    def _add_table(self, table: TextTable) -> None:
        widths = [width * _BODY.width() / sum(table.widths) for width in table.widths]

        def set_cells(row: Sequence[str], bold: bool = False) -> list[list[str]]:
            return [
                wrapped(cell, w - 10, SMALL, table.most_lines, bold)
                for cell, w in zip(row, widths, strict=False)
            ]

        def height(cells: Sequence[Sequence[str]]) -> float:
            return max(map(len, cells)) * _CELL_LEADING + 4 if cells else 0

        def draw(cells: Sequence[Sequence[str]], bold: bool) -> None:
            box = self._take(height(cells))
            for column, (lines, left) in enumerate(
                zip(cells, accumulate([box.left(), *widths]), strict=False)
            ):
                align = RIGHT if column in table.numeric else LEFT
                if align is LEFT and column - 1 in table.numeric:
                    left += 10
                for at, line in enumerate(lines):
                    place = QRectF(
                        left, box.top() + 2 + at * _CELL_LEADING, widths[column] - 4, _CELL_LEADING
                    )
                    self._canvas.text(place, line, None, align, SMALL, bold)
            stroke = pen(self._theme.muted if bold else self._theme.rule, 0.6)
            self._canvas.line(box.left(), box.bottom(), box.right(), box.bottom(), stroke)

        header = set_cells(table.header, bold=True)
        for at, row in enumerate(table.rows):
            cells = set_cells(row)
            turned = self._make_room(height(cells) + (0 if at else height(header)))
            if header and (turned or not at):
                draw(header, bold=True)
            draw(cells, bold=False)
        self._y += 8
