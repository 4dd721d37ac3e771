"""Text and legends on any paint device. All text is plain: nothing here reads markup."""

import functools
import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTextLayout, QTextOption

from fih_toolbox.figures.theme import Theme

LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
SMALL, NORMAL = 10, 11
LINE = 18

_LEADING = 3
_SWATCH = 24
_TOOLTIP_LINE = 400


@functools.cache
def font(size: int = NORMAL, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(size)
    made.setBold(bold)
    # Unhinted text is equally wide on a screen, in a PDF and at any zoom.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setFeature(QFont.Tag("liga"), 0)  # A hash with an "ff" ligature could not be copied from a PDF.
    return made


@functools.lru_cache(maxsize=8192)
def width_of(text: str, size: int = NORMAL, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text) + 1


def elided(text: str, width: float, size: int = NORMAL, bold: bool = False, middle: bool = False) -> str:
    if width_of(text, size, bold) <= width + 0.5:
        return text
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    return QFontMetricsF(font(size, bold)).elidedText(text, mode, width - 1)


def wrapped(text: str, width: float, size: int = NORMAL, most: int = 100, bold: bool = False) -> list[str]:
    """The lines of a paragraph. Past `most` lines, the last ends in an ellipsis."""
    if width_of(text, size, bold) <= width:
        return [text]
    # Qt counts places in UTF-16 units.
    layout, units = QTextLayout(text, font(size, bold)), text.encode("utf-16-le", "replace")
    lines: list[str] = []
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while len(lines) < most and (line := layout.createLine()).isValid():
        line.setLineWidth(width - 1)
        end = None if len(lines) == most - 1 else 2 * (line.textStart() + line.textLength())
        lines.append(units[2 * line.textStart() : end].decode("utf-16-le").rstrip())
    layout.endLayout()
    return [*lines[:-1], elided(lines[-1], width, size, bold)] if lines else [""]


def height_of(paragraph: str, width: float, size: int = NORMAL) -> float:
    return len(wrapped(paragraph, width, size)) * (size + _LEADING) if paragraph else 0


def share_out(needs: Sequence[float], room: float) -> list[float]:
    """Give each its need, or where the room is short, cut the greediest to one common size."""
    shares = list(needs)
    for done, k in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[k] = min(needs[k], room / (len(needs) - done))
        room -= shares[k]
    return shares


def pen(colour: str, width: float = 1, dashed: bool = False, opacity: float = 1) -> QPen:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    made = QPen(shade, width)
    made.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dashed:
        made.setCapStyle(Qt.PenCapStyle.FlatCap)
        made.setDashPattern([4.5 / width, 2.5 / width])
    return made


def tooltip(lines: Sequence[str]) -> str:
    """Qt reads a tooltip as HTML whenever it looks like it, so it is always given as escaped HTML."""
    first, *rest = (
        html.escape(line if len(line) <= _TOOLTIP_LINE else line[:_TOOLTIP_LINE] + "…") for line in lines
    )
    spacing = "pre" if max(map(len, lines)) < 80 else "pre-wrap"
    return f"<p style='white-space: {spacing}'><b>{first}</b>{''.join(f'<br>{line}' for line in rest)}</p>"


class Key(NamedTuple):
    """An entry of a legend."""

    text: str
    swatch: Callable[["Canvas", QRectF], None]


def flow(keys: Iterable[Key], width: float) -> list[QRectF]:
    """Where each entry of a legend goes, in as many lines as it takes."""
    boxes, x, y = [], 0.0, 0.0
    for key in keys:
        need = min(width, _SWATCH + 5 + width_of(key.text, SMALL))
        if x and x + need > width:
            x, y = 0, y + LINE
        boxes.append(QRectF(x, y, need, LINE))
        x += need + 12
    return boxes


def legend_height(keys: Iterable[Key], width: float) -> float:
    return max((box.bottom() for box in flow(keys, width)), default=0)


@dataclass(frozen=True)
class Canvas:
    painter: QPainter
    theme: Theme

    def __post_init__(self) -> None:
        self.painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)

    def text(
        self,
        box: QRectF,
        text: str,
        colour: str | None = None,
        align: Qt.AlignmentFlag = LEFT,
        size: int = NORMAL,
        bold: bool = False,
    ) -> None:
        """One line, cut short with an ellipsis if it does not fit."""
        self.painter.setFont(font(size, bold))
        self.painter.setPen(QColor(colour or self.theme.ink))
        flags = (align | Qt.AlignmentFlag.AlignVCenter).value
        flags |= (Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip).value
        self.painter.drawText(box, flags, elided(text, box.width(), size, bold))

    def paragraph(
        self,
        box: QRectF,
        text: str,
        colour: str | None = None,
        size: int = NORMAL,
        align: Qt.AlignmentFlag = LEFT,
    ) -> None:
        """As many lines as the box holds."""
        pitch = size + _LEADING
        for at, line in enumerate(wrapped(text, box.width(), size, max(1, int(box.height() // pitch)))):
            self.text(
                QRectF(box.left(), box.top() + at * pitch, box.width(), pitch), line, colour, align, size
            )

    def placeholder(self, box: QRectF, text: str) -> None:
        spare = max(0, box.height() - height_of(text, box.width() - 32, NORMAL + 1)) / 2
        self.paragraph(box.adjusted(16, spare, -16, 0), text, self.theme.muted, NORMAL + 1, CENTRE)

    def focus_frame(self, box: QRectF) -> None:
        """Show that a widget has the keyboard."""
        self.painter.setPen(pen(self.theme.accent))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(box.adjusted(0.5, 0.5, -0.5, -0.5))

    def line(self, x1: float, y1: float, x2: float, y2: float, stroke: QPen) -> None:
        self.painter.setPen(stroke)
        self.painter.drawLine(QLineF(x1, y1, x2, y2))

    def legend(self, box: QRectF, keys: Sequence[Key]) -> None:
        for key, place in zip(keys, flow(keys, box.width()), strict=True):
            place.translate(box.topLeft())
            key.swatch(self, QRectF(place.left(), place.center().y() - 6, _SWATCH, 12))
            self.text(place.adjusted(_SWATCH + 5, 0, 0, 0), key.text, self.theme.muted, size=SMALL)
