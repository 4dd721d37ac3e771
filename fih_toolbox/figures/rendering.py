"""A figure as the bytes of a PNG, a PDF or an SVG. Qt reports a failed write poorly, so it uses memory."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from fih_toolbox.figures.canvas import Canvas
from fih_toolbox.figures.charts.drawing import RowsDrawing
from fih_toolbox.figures.charts.relations import drawing_of
from fih_toolbox.figures.charts.values import Bars, Chart, LineChart, Picture
from fih_toolbox.figures.lattice.drawing import LatticeDrawing
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.theme import LIGHT
from fih_toolbox.model.version import VERSION

POINTS_A_PIXEL = 0.75

_SHARPNESS = 2
_MOST_PIXELS = 32_000  # QPainter draws nothing beyond 32,767.


def natural_width(figure: Scene | Chart) -> float:
    if isinstance(figure, Scene):
        compact = figure.whole and all(len(label) < 3 for node in figure.nodes for label in node.labels)
        return min(2, len(figure.sides)) * (560 if compact else 800)
    if isinstance(figure, LineChart):
        return 340 * min(3, len(figure.plots)) if len(figure.plots) > 1 else 520
    return max(720, 120 + 150 * len(figure.columns)) if isinstance(figure, Bars) else 720


def height_at(figure: Scene | Chart, width: float) -> float:
    if isinstance(figure, Scene):
        rows = max((len(level.nodes) for level in figure.levels), default=0)
        return max(400, 130 + 20 * min(rows, 26)) * math.ceil(len(figure.sides) / 2)
    if isinstance(figure, LineChart):
        from fih_toolbox.figures.charts.line_plots import columns_for, header_of

        columns = columns_for(figure, width)
        rows = math.ceil(len(figure.plots) / columns)
        return header_of(figure, width).height + rows * width / columns * 0.75
    return width / 2 if isinstance(figure, Picture) else RowsDrawing(figure, width).height


def draw_figure(canvas: Canvas, figure: Scene | Chart, box: QRectF) -> None:
    canvas.painter.save()
    canvas.painter.translate(box.topLeft())
    if isinstance(figure, Scene):
        _draw_lattices(canvas, figure, box.size())
    elif isinstance(figure, LineChart):
        from fih_toolbox.figures.charts.line_plots import draw_lines

        draw_lines(canvas, figure, box.width(), box.height())
    elif isinstance(figure, Picture):
        drawing_of(figure, box.width(), box.height()).draw(canvas)
    else:
        RowsDrawing(figure, box.width(), box.height(), most_pitch=math.inf).draw(canvas)
    canvas.painter.restore()


def _draw_lattices(canvas: Canvas, scene: Scene, size: QSizeF) -> None:
    """Two sides to a row."""
    rows = math.ceil(len(scene.sides) / 2)
    width, height = size.width() / min(2, len(scene.sides)), size.height() / rows
    for row in range(rows):
        sides = scene.sides[2 * row : 2 * row + 2]
        box = QRectF(0, row * height, width * len(sides), height)
        LatticeDrawing(replace(scene, sides=sides), box, can_pan=False).draw(canvas)


def _draw_whole(canvas: Canvas, figure: Scene | Chart, box: QRectF) -> None:
    """Bars that are too many for the box shrink, so that none is cut off."""
    canvas.painter.fillRect(box.adjusted(0, 0, 2, 2), QColor(canvas.theme.paper))
    scale = 1.0
    if isinstance(figure, Bars):
        while (
            RowsDrawing(figure, box.width() / scale, box.height() / scale).height > box.height() / scale + 1
        ):
            scale *= 0.95
    canvas.painter.scale(scale, scale)
    draw_figure(canvas, figure, QRectF(0, 0, box.width() / scale, box.height() / scale))


def figure_png(figure: Scene | Chart, box: QRectF) -> bytes:
    scale = min(_SHARPNESS, _MOST_PIXELS / box.height())
    image = QImage((box.size() * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.paper))
    # Unlike a scaled painter, this also enlarges pyqtgraph's markers.
    image.setDevicePixelRatio(max(1, scale))
    with QPainter(image) as painter:
        painter.scale(min(1, scale), min(1, scale))
        _draw_whole(Canvas(painter, LIGHT), figure, box)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def figure_pdf(figure: Scene | Chart, box: QRectF) -> bytes:
    buffer = QBuffer()
    with pdf_pages(buffer, box.size()) as (_, canvas):
        _draw_whole(canvas, figure, box)
    return bytes(buffer.data().data())


def figure_svg(figure: Scene | Chart, box: QRectF) -> bytes:
    """Through Qt's own generator: pyqtgraph's exporter crashes on PySide6 6.12."""
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setTitle("Lattice" if isinstance(figure, Scene) else figure.title)
    generator.setDescription(f"FIH Toolbox {VERSION}")
    resolution = round(QGuiApplication.primaryScreen().logicalDotsPerInch())  # As for a PDF.
    generator.setResolution(resolution)
    generator.setSize((box.size() * resolution / 96).toSize())
    generator.setViewBox(box)
    with QPainter(generator) as painter:
        _draw_whole(Canvas(painter, LIGHT), figure, box)
    return bytes(buffer.data().data())


WRITERS = {".png": figure_png, ".pdf": figure_pdf, ".svg": figure_svg}


@contextlib.contextmanager
def pdf_pages(buffer: QBuffer, size: QSizeF, title: str = "") -> Iterator[tuple[QPdfWriter, Canvas]]:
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
        yield writer, Canvas(painter, LIGHT)


def box_for(figure: Scene | Chart, size: tuple[int, int] | None = None) -> QRectF:
    """Without a size, the one that suits the figure."""
    if size:
        return QRectF(0, 0, *size)
    width = natural_width(figure)
    return QRectF(0, 0, width, height_at(figure, width))
