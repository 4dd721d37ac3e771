"""A figure as the bytes of a PNG or a PDF. Qt reports a failed write poorly, so it writes to memory."""

import contextlib
import math
from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter

from fih_toolbox.figures.canvas import Canvas
from fih_toolbox.figures.charts.drawing import RowsDrawing
from fih_toolbox.figures.charts.relations import drawing_of
from fih_toolbox.figures.charts.values import Bars, Chart, LineChart, Picture
from fih_toolbox.figures.lattice.drawing import LatticeDrawing
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.theme import Theme
from fih_toolbox.model.version import VERSION

POINTS_A_PIXEL = 0.75

_SHARPNESS = 2
_MOST_PIXELS = 32_000  # QPainter draws nothing beyond 32,767.


def natural_width(figure: Scene | Chart) -> float:
    if isinstance(figure, Scene):
        compact = figure.whole and all(len(label) < 3 for node in figure.nodes for label in node.labels)
        return len(figure.sides) * (560 if compact else 800)
    if isinstance(figure, LineChart):
        return 340 * min(3, max(2, len(figure.plots)))
    return max(720, 120 + 150 * len(figure.columns)) if isinstance(figure, Bars) else 720


def height_at(figure: Scene | Chart, width: float) -> float:
    if isinstance(figure, Scene):
        rows = max((len(level.nodes) for level in figure.levels), default=0)
        return max(400, 130 + 20 * min(rows, 26))
    if isinstance(figure, LineChart):
        from fih_toolbox.figures.charts.line_plots import columns_for, header_height

        columns = columns_for(figure, width)
        return header_height(figure, width) + math.ceil(len(figure.plots) / columns) * width / columns * 0.75
    return width / 2 if isinstance(figure, Picture) else RowsDrawing(figure, width).height


def draw_figure(canvas: Canvas, figure: Scene | Chart, box: QRectF) -> None:
    canvas.painter.save()
    canvas.painter.translate(box.topLeft())
    if isinstance(figure, Scene):
        LatticeDrawing(figure, QRectF(0, 0, box.width(), box.height()), can_pan=False).draw(canvas)
    elif isinstance(figure, LineChart):
        from fih_toolbox.figures.charts.line_plots import draw_lines

        draw_lines(canvas, figure, box.width(), box.height())
    elif isinstance(figure, Picture):
        drawing_of(figure, box.width(), box.height()).draw(canvas)
    else:
        RowsDrawing(figure, box.width(), box.height()).draw(canvas)
    canvas.painter.restore()


def figure_png(figure: Scene | Chart, theme: Theme) -> bytes:
    box = _natural_box(figure)
    scale = min(_SHARPNESS, _MOST_PIXELS / box.height())
    image = QImage((box.size() * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(QColor(theme.paper))
    image.setDevicePixelRatio(
        max(1, scale)
    )  # Unlike a scaled painter, this also enlarges pyqtgraph's markers.
    with QPainter(image) as painter:
        painter.scale(min(1, scale), min(1, scale))
        draw_figure(Canvas(painter, theme), figure, box)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def figure_pdf(figure: Scene | Chart, theme: Theme) -> bytes:
    box, buffer = _natural_box(figure), QBuffer()
    with pdf_pages(buffer, box.size(), theme) as (_, canvas):
        canvas.painter.fillRect(box.adjusted(0, 0, 2, 2), QColor(theme.paper))
        draw_figure(canvas, figure, box)
    return bytes(buffer.data().data())


@contextlib.contextmanager
def pdf_pages(
    buffer: QBuffer, size: QSizeF, theme: Theme, title: str = ""
) -> Iterator[tuple[QPdfWriter, Canvas]]:
    """Pages of `size` pixels, at 96 to the inch."""
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator(f"FIH Toolbox {VERSION}")
    # pyqtgraph lays its text out for the screen, and misplaces it at any other resolution.
    writer.setResolution(round(QGuiApplication.primaryScreen().logicalDotsPerInch()))
    writer.setPageSize(QPageSize(size * POINTS_A_PIXEL, QPageSize.Unit.Point))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        scale = writer.resolution() / 96
        painter.scale(scale, scale)
        yield writer, Canvas(painter, theme)


def _natural_box(figure: Scene | Chart) -> QRectF:
    width = natural_width(figure)
    return QRectF(0, 0, width, height_at(figure, width))
