"""The window.

Its process holds only small values (`state`) and the views of them (`widgets`, `panes`, `dialogs`). All the
work and all the large arrays are in one child process, the `worker`, which the `client` talks to. Importing
this module imports neither Qt nor numba.
"""

import os
import sys

from fih_toolbox.model.errors import FihError
from fih_toolbox.model.system.log import failures_logged


def check_desktop() -> None:
    """Say what the window lacks here. Qt would abort, and blame the wrong library."""
    from fih_toolbox.model.system.qt_libraries import missing_packages

    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise FihError("There is no display to open the window on. `fih --help` lists the other commands.")
    if missing := missing_packages(window=True):
        raise FihError(
            f"The window needs {', '.join(missing)}, which this system lacks. "
            f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(missing.values())}"
        )
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise FihError(f"The window needs Qt, which did not load: {error}.") from None


def main() -> int:
    """The windowed launcher. Its one optional argument is a data file or a project."""
    try:
        with failures_logged():
            check_desktop()
            from fih_toolbox.gui.window import launch

            return launch(sys.argv[1] if len(sys.argv) > 1 else "")
    except FihError as error:
        sys.exit(str(error))
