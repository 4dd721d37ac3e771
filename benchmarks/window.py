"""Time the window: its first paint, and how it responds while it works.

    python benchmarks/window.py [TEXT ...]

TEXT picks the cases whose names hold it. A *stall* is the longest that the event loop stood still, from the
opening of the file to the export. Beside it is the same in CPU time, which other programs do not inflate.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from cases import find_cases, markdown_table
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from fih_toolbox.gui.plan import Source
from fih_toolbox.gui.window import MainWindow
from fih_toolbox.gui.workbench import TABS
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM

PUBLIC = ("retail-44-50", "BMS2-39-50")
LARGE = ("5M rows", "5M itemsets (mushroom)", "1,000 secrets")
REFOCUSES = 15

FIRST_PAINT = """
import os, sys
from fih_toolbox.gui.start_page import StartPage
StartPage.paintEvent = lambda *_: os._exit(0)
from fih_toolbox.cli import main
main([])
"""
# In a process of its own, since the window's must stay free of numba.
WRITE_CASE = """
import pathlib, subprocess, sys
from scale import CASES, DRAW
name, data, secrets = sys.argv[1:]
write, threshold, count = CASES[name]
write(pathlib.Path(data))
drawn = subprocess.check_output([sys.executable, "-c", DRAW, data, threshold, str(count)])
pathlib.Path(secrets).write_bytes(drawn)
print(threshold)
"""


class Stalls:
    def __init__(self):
        self.longest = self.longest_cpu = 0.0
        self._last = time.perf_counter(), time.thread_time()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        (wall, cpu), self._last = self._last, (time.perf_counter(), time.thread_time())
        self.longest = max(self.longest, self._last[0] - wall)
        self.longest_cpu = max(self.longest_cpu, self._last[1] - cpu)


def seconds_until(condition, action=lambda: None):
    """From the action until the condition holds, with the event loop running."""
    began = time.perf_counter()
    action()
    QApplication.processEvents()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    return time.perf_counter() - began


def first_paint():
    def once():
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True)
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(3))


def refocus_times(window):
    """From picking a pattern in the table until the lattice around it is painted."""
    table, view = window.bench.patterns.table, window.bench.patterns.lattices.view
    for number in range(5, 5 + 6 * REFOCUSES, 6):
        items = table.rows.row(number).items
        took = seconds_until(
            lambda items=items: view.scene.focus == items, lambda k=number: table.selectRow(k)
        )
        yield took + seconds_until(lambda: True)  # One more turn of the loop paints it.


def measure(data, secrets, support, folder):
    window = MainWindow(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat))
    window.resize(1366, 730)
    window.show()
    controller, workspace, link = window.controller, window.workspace, window.controller.link

    def settled(action=lambda: None):
        return seconds_until(lambda: link.idle, action) + seconds_until(lambda: link.idle)

    def run(seconds):
        workspace.set(options={DEFAULT_ALGORITHM: {"time_limit": seconds}})
        seconds_until(lambda: link.job.fraction is not None, controller.run)

    stalls = Stalls()
    settled()
    stalls.longest = stalls.longest_cpu = 0.0
    opening = settled(lambda: window.documents.open(Source(str(data)), support, str(secrets)))
    run(600)
    refocuses = list(refocus_times(window))
    table = window.bench.patterns.table
    middle = table.rows.total // 2
    paging = seconds_until(lambda: table.rows.row(middle), lambda: table.verticalScrollBar().setValue(middle))
    assert link.job, "the search ended before the browsing did"
    worker = link.pid
    cancelling = seconds_until(lambda: not psutil.pid_exists(worker), link.cancel)
    settled()
    run(600)
    stopping = seconds_until(lambda: workspace.current, controller.stop)
    touring = sum(settled(lambda k=k: window.show_tab(k)) for k in range(len(TABS)))
    window.delivery.export()
    dialog = QApplication.activeModalWidget()
    dialog.path.setText(str(folder / "out.dat"))
    settled(dialog.go.click)
    assert (folder / "out.dat").exists()
    link.close()
    window.hide()
    milliseconds = (stalls.longest, stalls.longest_cpu, statistics.median(refocuses), max(refocuses), paging)
    stall, stall_cpu, refocus, slowest, page = (f"{1000 * one:,.0f}" for one in milliseconds)
    sizes = f"{workspace.facts.transactions:,}", f"{workspace.patterns.count:,}"
    seconds = (f"{one:.2f}" for one in (cancelling, stopping, touring))
    return [*sizes, f"{opening:.1f}", f"{stall} ({stall_cpu})", f"{refocus} ({slowest})", page, *seconds]


def files_of(name, folder):
    if name in PUBLIC:
        case = find_cases([name])[0]
        return case.data_path, case.secrets_path, str(case.min_count)
    data, secrets = folder / "data.dat", folder / "secrets.txt"
    command = [sys.executable, "-c", WRITE_CASE, name, data, secrets]
    return data, secrets, subprocess.check_output(command, cwd=Path(__file__).parent, text=True).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wanted", nargs="*", metavar="TEXT")
    wanted = parser.parse_args().wanted
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    painted, rows = first_paint(), []
    QApplication(["window"]).setStyle("Fusion")
    for name in (*PUBLIC, *LARGE):
        if not wanted or any(text in name for text in wanted):
            with tempfile.TemporaryDirectory() as folder:
                rows.append([name, *measure(*files_of(name, Path(folder)), Path(folder))])
    print(f"From the command to the first paint: {painted:.2f} s ({QApplication.platformName()}).\n")
    header = [
        "Case",
        "Rows",
        "Itemsets",
        "Open, s",
        "Stall (CPU), ms",
        "Refocus (slowest), ms",
        "Far page, ms",
    ]
    print(markdown_table([*header, "Cancel, s", "Stop, s", "Every tab, s"], rows))


if __name__ == "__main__":
    main()
