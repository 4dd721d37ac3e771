"""Write figures and reports to files. Qt is loaded only here and now, and needs no display."""

import functools
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fih_toolbox.figures.charts.run_charts import RunRecord, comparison_chart
from fih_toolbox.figures.charts.values import Chart
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.theme import LIGHT, Theme
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, check_output, expanded
from fih_toolbox.model.errors import OutputError

if TYPE_CHECKING:
    from fih_toolbox.figures.report.document import Report

_PACKAGES = "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core"
_ADVICE = f"On Debian or Ubuntu: sudo apt install {_PACKAGES}"


def check_figure_output(
    path: PathLike, force: bool = False, inputs: Inputs = (), suffixes: tuple[str, ...] = (".png", ".pdf")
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
        # Letter case is ignored, as the file systems of Windows and macOS ignore it.
        if len({str(expanded(one).resolve()).casefold() for one in (path, export)}) == 1:
            raise OutputError(
                f"{path} is the export. The report names the secrets, so it needs its own name."
            )
    check_figure_output(path, force, inputs, (".pdf",))


def save_figure(
    figure: Scene | Chart, path: PathLike, force: bool = False, inputs: Inputs = (), theme: Theme = LIGHT
) -> None:
    """Save a lattice or a chart as PNG or PDF, by the name's ending."""
    inputs = tuple(inputs)
    check_figure_output(path, force, inputs)
    from fih_toolbox.figures.rendering import figure_pdf, figure_png

    content = (figure_png if Path(path).suffix.lower() == ".png" else figure_pdf)(figure, theme)
    with atomic_output(path, force, inputs) as temporary:
        temporary.write_bytes(content)


def save_comparison_chart(
    runs: Iterable[RunRecord], x_key: str, path: PathLike, force: bool = False, inputs: Inputs = ()
) -> None:
    save_figure(comparison_chart(runs, x_key), path, force, inputs)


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
def _own_application() -> Any:
    from PySide6.QtWidgets import QApplication

    # Windows and macOS always have their own platform, and only that one finds their fonts.
    return QApplication(["fih"] if sys.platform in ("win32", "darwin") else ["fih", "-platform", "offscreen"])
