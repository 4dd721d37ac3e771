"""Start the application."""

import os
import signal
import sys

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from fih_toolbox.files.options import ReadOptions
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.state.wording import failure_of
from fih_toolbox.gui.window import MainWindow
from fih_toolbox.projects.recipe import DataFile


def launch(
    path: str = "",
    options: ReadOptions | None = None,
    support: str = "",
    secrets: str = "",
    remember: bool = True,
) -> int:
    """Show the window until it is closed, with a data file or a project open if one is given."""
    application = QApplication(["fih-toolbox"])
    application.setStyle("Fusion")
    window = MainWindow(QSettings("fih-toolbox", "window"))
    sys.excepthook = lambda _kind, error, _trace: window.controller.tell(failure_of(error).message, True)
    # Python would not see Ctrl-C while Qt waits. The worker ends by itself when this process does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    if path:
        source = DataFile(os.path.abspath(path), options or ReadOptions())  # noqa: PTH100
        QTimer.singleShot(0, window, lambda: window.documents.open(source, support, secrets, remember))
    else:
        window.controller.link.send(Call("answers.warm_up"))
    return application.exec()
