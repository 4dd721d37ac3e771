"""Draw the charts that have a row for each algorithm, item or secret."""

import math
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from fih_toolbox.figures.canvas import (
    LEFT,
    LINE,
    NORMAL,
    RIGHT,
    SMALL,
    Canvas,
    Key,
    height_of,
    legend_height,
    pen,
    width_of,
)
from fih_toolbox.figures.charts.values import Bars, Chart, Ranges, RowKey

MARGIN = 8
_TITLE, _PITCH, _LEAST_PITCH = 22, 22, 15
_NARROWEST_COLUMN = 88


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

    def __init__(self, chart: Bars | Ranges, width: float, room: float = math.inf) -> None:
        self.chart, self._width = chart, width - 2 * MARGIN
        longest = sorted((row.label for row in chart.rows), key=len)[-20:]
        share = 0.55 if isinstance(chart, Bars) and len(chart.columns) == 1 else 0.42
        self._labels = min(max(map(width_of, longest), default=0) + 10, self._width * share)
        self._top = heading_height(chart, self._width)
        self._plot = self._width - self._labels
        if isinstance(chart, Bars):
            # Columns that would be too narrow go on in a block below.
            self._blocks = math.ceil(len(chart.columns) / max(1, self._plot // _NARROWEST_COLUMN))
            self._header = float(LINE)
        else:
            self._blocks, self._header = 1, legend_height(_range_keys(chart), self._width) + 2
        spare = (room - self._top - MARGIN) / self._blocks - self._header
        self.pitch = min(_PITCH, max(_LEAST_PITCH, spare / max(1, len(chart.rows))))
        self._block = self._header + self.pitch * max(1, len(chart.rows))
        self.height = self._top + self._blocks * self._block + MARGIN

    def row_box(self, row: int, block: int = 0) -> QRectF:
        top = self._top + block * self._block + self._header + row * self.pitch
        return QRectF(MARGIN, top, self._width, self.pitch)

    def row_at(self, y: float) -> int | None:
        block, within = divmod(y - self._top, self._block)
        row = math.floor((within - self._header) / self.pitch)
        return row if 0 <= block < self._blocks and 0 <= row < len(self.chart.rows) else None

    def describe(self, row: int) -> list[str]:
        chart = self.chart
        if isinstance(chart, Ranges):
            return [chart.rows[row].label, chart.rows[row].sentence]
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
            if isinstance(chart, Bars):
                self._draw_bars(canvas, chart, block, boxes)
            else:
                self._draw_ranges(canvas, chart, boxes)

    def _draw_bars(self, canvas: Canvas, chart: Bars, block: int, boxes: dict[int, QRectF]) -> None:
        theme, across = canvas.theme, math.ceil(len(chart.columns) / self._blocks)
        width, top = self._plot / across, self.row_box(0, block).top()
        for at, column in enumerate(range(len(chart.columns))[block * across :][:across]):
            left, bars = MARGIN + self._labels + at * width, [row.bars[column] for row in chart.rows]
            canvas.text(
                QRectF(left, top - LINE, width - 4, LINE), chart.columns[column], theme.muted, size=SMALL
            )
            longest = max((bar.value or 0) + bar.spread for bar in bars)
            room = width - max(width_of(bar.text, SMALL, bar.best) for bar in bars) - 14
            scale = max(0, room) / longest if longest else 0
            for k, box in boxes.items():
                bar, key, y, end = bars[k], chart.rows[k].key, box.center().y(), left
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

    def _draw_ranges(self, canvas: Canvas, chart: Ranges, boxes: dict[int, QRectF]) -> None:
        theme = canvas.theme
        canvas.legend(QRectF(MARGIN, self._top, self._width, self._header), _range_keys(chart))
        low = min(chart.hide_below, *(row.after for row in chart.rows))
        high = max(chart.min_count, *(row.before for row in chart.rows))
        numbers = width_of(f"{high:,}", SMALL) + 10
        left, span = MARGIN + self._labels + numbers, max(1, self._plot - 2 * numbers)

        def x_of(count: int) -> float:
            return left + span * (count - low) / max(1, high - low)

        top, bottom = self.row_box(0).top(), self.row_box(len(chart.rows)).top()
        safe = QRectF(left - numbers, top, x_of(chart.hide_below) - left + numbers, bottom - top)
        canvas.painter.fillRect(safe, pen(theme.accent, opacity=0.09).color())
        for count, dashed in {chart.hide_below: True, chart.min_count: False}.items():
            _draw_limit(canvas, QRectF(x_of(count), top, 0, bottom - top), dashed)
        for k, box in boxes.items():
            row, y = chart.rows[k], box.center().y()
            start, end = x_of(row.before), x_of(row.after)
            canvas.line(end, y, start, y, pen(theme.muted, 1.5, opacity=0.7))
            _draw_dot(canvas, QRectF(start, y, 0, 0), is_after=False)
            _draw_dot(canvas, QRectF(end, y, 0, 0), is_after=True)
            canvas.text(
                QRectF(end - numbers, box.top(), numbers - 7, box.height()),
                f"{row.after:,}",
                None,
                RIGHT,
                SMALL,
            )
            if row.before != row.after:
                place = QRectF(start + 7, box.top(), numbers, box.height())
                canvas.text(place, f"{row.before:,}", theme.muted, LEFT, SMALL)


def _draw_dot(canvas: Canvas, box: QRectF, is_after: bool) -> None:
    theme = canvas.theme
    canvas.painter.setPen(pen(theme.accent if is_after else theme.muted, 1.4))
    canvas.painter.setBrush(QColor(theme.accent if is_after else theme.paper))
    canvas.painter.drawEllipse(QPointF(box.center()), 3.6, 3.6)


def _draw_limit(canvas: Canvas, box: QRectF, dashed: bool) -> None:
    x, theme = box.center().x(), canvas.theme
    canvas.line(x, box.top(), x, box.bottom(), pen(theme.accent if dashed else theme.alert, 1.5, dashed))


def _range_keys(chart: Ranges) -> list[Key]:
    keys = [
        Key("Support before", partial(_draw_dot, is_after=False)),
        Key("After", partial(_draw_dot, is_after=True)),
        Key(f"Frequent from {chart.min_count:,}", partial(_draw_limit, dashed=False)),
    ]
    if chart.hide_below != chart.min_count:
        keys.append(Key(f"Hidden below {chart.hide_below:,}", partial(_draw_limit, dashed=True)))
    return keys
