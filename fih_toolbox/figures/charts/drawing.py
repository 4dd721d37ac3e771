"""Draw the charts that have a row for each algorithm or item."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from fih_toolbox.figures.canvas import (
    LEFT,
    LINE,
    NORMAL,
    RIGHT,
    SMALL,
    Canvas,
    height_of,
    pen,
    width_of,
)
from fih_toolbox.figures.charts.values import Bars, Chart, RowKey

MARGIN = 8
_TITLE, _PITCH, _LEAST_PITCH = 22, 22, 13
_NARROWEST_COLUMN = 76


def heading_height(chart: Chart, width: float) -> float:
    return _TITLE + (0 if _note_fits_beside(chart, width) else height_of(chart.note, width, SMALL) + 2)


def draw_heading(canvas: Canvas, box: QRectF, chart: Chart) -> None:
    line = QRectF(box.left(), box.top() + 2, box.width(), _TITLE - 2)
    canvas.text(line, chart.title, size=NORMAL + 1, bold=True)
    if _note_fits_beside(chart, box.width()):
        canvas.text(line, chart.note, canvas.theme.muted, RIGHT, SMALL)
    else:
        canvas.paragraph(box.adjusted(0, _TITLE, 0, 0), chart.note, canvas.theme.muted, SMALL)


def _note_fits_beside(chart: Chart, width: float) -> bool:
    return (
        width_of(chart.title, NORMAL + 1, True) + width_of(chart.note, SMALL) + 12 <= width or not chart.note
    )


class RowsDrawing:
    """A chart laid out for a width. Its rows close up to fit `room`, down to a legible pitch."""

    def __init__(self, chart: Bars, width: float, room: float = math.inf, most_pitch: float = _PITCH) -> None:
        self.chart, self._width = chart, width - 2 * MARGIN
        longest = sorted((row.label for row in chart.rows), key=len)[-20:]
        share = 0.55 if len(chart.columns) == 1 else 0.42
        self._labels = min(max(map(width_of, longest), default=0) + 10, self._width * share)
        self._top = heading_height(chart, self._width)
        self._plot = self._width - self._labels
        # Columns that would be too narrow go on in a block below.
        self._blocks = math.ceil(len(chart.columns) / max(1, self._plot // _NARROWEST_COLUMN))
        spare = (room - self._top - MARGIN) / self._blocks - LINE
        self.pitch = min(most_pitch, max(_LEAST_PITCH, spare / max(1, len(chart.rows))))
        self._block = LINE + self.pitch * max(1, len(chart.rows))
        self.height = self._top + self._blocks * self._block + MARGIN

    def row_box(self, row: int, block: int = 0) -> QRectF:
        top = self._top + block * self._block + LINE + row * self.pitch
        return QRectF(MARGIN, top, self._width, self.pitch)

    def row_at(self, y: float) -> int | None:
        block, within = divmod(y - self._top, self._block)
        row = math.floor((within - LINE) / self.pitch)
        return row if 0 <= block < self._blocks and 0 <= row < len(self.chart.rows) else None

    def describe(self, row: int) -> list[str]:
        chart = self.chart
        bars = zip(chart.columns, chart.rows[row].bars, strict=True)
        return [chart.rows[row].label, *(f"{column}: {bar.text}" for column, bar in bars)]

    def draw(self, canvas: Canvas, selected: RowKey | None = None, visible: QRectF | None = None) -> None:
        chart = self.chart
        draw_heading(canvas, QRectF(MARGIN, 0, self._width, self._top), chart)
        if not chart.rows:
            canvas.text(self.row_box(0), "None.", canvas.theme.muted)
            return
        for block in range(self._blocks):
            boxes = {k: self.row_box(k, block) for k in range(len(chart.rows))}
            boxes = {k: box for k, box in boxes.items() if visible is None or box.intersects(visible)}
            for k, box in boxes.items():
                if chart.rows[k].key == selected:
                    shade = pen(canvas.theme.accent, opacity=0.18).color()
                    canvas.painter.fillRect(box.adjusted(-4, 0, 4, 0), shade)
                canvas.text(
                    QRectF(box.left(), box.top(), self._labels - 8, box.height()),
                    chart.rows[k].label,
                    align=RIGHT,
                )
                box.setLeft(box.left() + self._labels)
            self._draw_bars(canvas, chart, block, boxes)

    def _draw_bars(self, canvas: Canvas, chart: Bars, block: int, boxes: dict[int, QRectF]) -> None:
        theme, across = canvas.theme, math.ceil(len(chart.columns) / self._blocks)
        width, top = self._plot / across, self.row_box(0, block).top()
        for at, column in enumerate(range(len(chart.columns))[block * across :][:across]):
            left = MARGIN + self._labels + at * width
            bars = [row.bars[column] for row in chart.rows]
            canvas.text(
                QRectF(left, top - LINE, width - 4, LINE), chart.columns[column], theme.muted, size=SMALL
            )
            longest = max((bar.value or 0) + bar.spread for bar in bars)
            room = width - max(width_of(bar.text, SMALL, bar.best) for bar in bars) - 14
            scale = max(0, room) / longest if longest else 0
            for k, box in boxes.items():
                bar = bars[k]
                key = chart.rows[k].key
                y = box.center().y()
                end = left
                if bar.value is not None:
                    colour = theme.algorithm(key) if isinstance(key, str) else theme.accent
                    length = max(bar.value * scale, 1 if bar.value else 0)
                    canvas.painter.fillRect(
                        QRectF(left, y - self.pitch * 0.32, length, self.pitch * 0.64), QColor(colour)
                    )
                    end = left + (bar.value + bar.spread) * scale
                    if bar.spread:
                        start = left + max(0, bar.value - bar.spread) * scale
                        canvas.line(start, y, end, y, pen(theme.ink))
                        for x in (start, end):
                            canvas.line(x, y - 2.5, x, y + 2.5, pen(theme.ink))
                place = QRectF(end + 4, box.top(), left + width - end - 4, box.height())
                canvas.text(
                    place, bar.text, theme.muted if bar.value is None else None, LEFT, SMALL, bar.best
                )
            canvas.line(left, top, left, top + self.pitch * len(bars), pen(theme.rule))
