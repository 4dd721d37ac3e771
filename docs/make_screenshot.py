"""Write the manual's pictures: the shop sample after one run, and after four. It needs no display.

python docs/make_screenshot.py
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings
from PySide6.QtWidgets import QApplication

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.window import MainWindow
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM


def settle(window):
    """Wait for the worker's answers, and for the questions that follow from them."""
    for _ in range(10):
        QApplication.processEvents()
        while not window.controller.link.idle:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def main():
    os.environ["QT_QPA_PLATFORM"], os.environ["QT_SCALE_FACTOR"] = "offscreen", "1.5"
    QApplication(["screenshot"]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(QSettings(f"{folder}/settings.ini", QSettings.Format.IniFormat))
        window.resize(1366, 768)
        window.show()
        window.documents.open_sample(SAMPLES[0])
        settle(window)
        window.controller.run()
        settle(window)
        window.grab().save(str(Path(__file__).with_name("screenshot.png")))
        window.workspace.set(ticked=(DEFAULT_ALGORITHM, "ma", "hcba", "mm1"))
        window.controller.run()
        settle(window)
        assert len(window.workspace.fresh_runs) == 4
        window.grab().save(str(Path(__file__).with_name("comparison.png")))
        window.controller.link.close()


if __name__ == "__main__":
    main()
