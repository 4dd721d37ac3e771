"""Write figures and reports to files. Qt is loaded only here and now, and needs no display."""

import functools
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from fih_toolbox.figures.charts.run_charts import RunRecord, comparison_chart
from fih_toolbox.figures.charts.values import LEAST_SIDE, MOST_SIDE, Chart
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, check_output, is_same_name
from fih_toolbox.model.errors import InputError, OutputError
from fih_toolbox.model.system.qt_libraries import TO_DRAW

if TYPE_CHECKING:
    from fih_toolbox.figures.report.document import Report

#: A width and a height, in pixels at 96 to the inch.
Size = tuple[int, int]

_ADVICE = f"On Debian or Ubuntu: sudo apt install {' '.join(TO_DRAW.values())} fonts-dejavu-core"


def check_figure_output(
    path: PathLike,
    force: bool = False,
    inputs: Inputs = (),
    suffixes: tuple[str, ...] = (".png", ".pdf", ".svg"),
) -> None:
    """Refuse now what saving would refuse after the work is done."""
    check_output(path, force, inputs)
    if Path(path).suffix.lower() not in suffixes:
        raise OutputError(f"Cannot write {path}: the name must end in {' or '.join(suffixes)}.")
    _start_qt()


def check_report_output(
    path: PathLike, force: bool = False, inputs: Inputs = (), export: PathLike | None = None
) -> None:
    """`export` is still to be written. A report in its place would send the secrets to the recipient."""
    if export is not None:
        check_output(path, True, inputs)
        if is_same_name(path, export):
            raise OutputError(
                f"{path} is the export. The report names the secrets, so it needs its own name."
            )
    check_figure_output(path, force, inputs, (".pdf",))


def check_size(size: Size | None) -> None:
    if size is not None and (len(size) != 2 or not all(LEAST_SIDE <= side <= MOST_SIDE for side in size)):
        raise InputError(
            f"A figure's width and height must each be from {LEAST_SIDE} to {MOST_SIDE:,} pixels."
        )


def save_figure(
    figure: Scene | Chart,
    path: PathLike,
    force: bool = False,
    inputs: Inputs = (),
    size: Size | None = None,
) -> None:
    """Save a lattice or a chart as PNG, PDF or SVG, by the name's ending."""
    inputs = tuple(inputs)
    check_size(size)
    check_figure_output(path, force, inputs)
    from fih_toolbox.figures.rendering import WRITERS, box_for

    content = WRITERS[Path(path).suffix.lower()](figure, box_for(figure, size))
    with atomic_output(path, force, inputs) as temporary:
        temporary.write_bytes(content)


def save_comparison_chart(
    runs: Iterable[RunRecord],
    x_key: str,
    path: PathLike,
    force: bool = False,
    inputs: Inputs = (),
    *,
    metric: str | None = None,
    size: Size | None = None,
) -> None:
    """Chart a comparison's runs.

    Args:
        runs: What `Comparison.chart_runs` gives.
        x_key: "min_count" or "secret_count". If the runs have one value of it, the chart has bars.
        path: A name that ends in .png, .pdf or .svg.
        force: Replace an existing file.
        inputs: Files that it must not replace.
        metric: Chart this one alone, such as "side_effects".
        size: Width and height, in pixels at 96 to the inch. A PNG has twice as many each way.
    """
    save_figure(comparison_chart(runs, x_key, [metric] if metric else None), path, force, inputs, size=size)


def write_report(report: "Report", path: PathLike, force: bool = False, inputs: Inputs = ()) -> None:
    """The report never replaces the files that it speaks of, nor any of `inputs`."""
    inputs = (*inputs, *report.files)
    check_report_output(path, force, inputs)
    from fih_toolbox.figures.report.typesetting import report_pdf

    content = report_pdf(report)
    with atomic_output(path, force, inputs) as temporary:
        temporary.write_bytes(content)


def _start_qt() -> None:
    if threading.current_thread() is not threading.main_thread():
        raise OutputError("Figures and reports can be drawn only in the main thread.")
    try:
        from PySide6.QtGui import QFontDatabase
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise OutputError(f"Drawing needs Qt, which did not load: {error}. {_ADVICE}") from None
    if QApplication.instance() is None:
        _own_application()
    if not QFontDatabase.families():
        raise OutputError(f"Drawing needs a font, and this machine has none. {_ADVICE}")


@functools.cache
def _own_application() -> object:
    from PySide6.QtWidgets import QApplication

    # Windows and macOS always have their own platform, and only that one finds their fonts.
    return QApplication(["fih"] if sys.platform in ("win32", "darwin") else ["fih", "-platform", "offscreen"])
