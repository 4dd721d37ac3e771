"""Time every feature of the window, as its user waits for it.

    python benchmarks/window.py [TEXT ...]
    python benchmarks/window.py --own DATA SECRETS SUPPORT

TEXT picks the cases whose names hold it; without it, three run. A cell is the milliseconds from an action
until its answer is painted. A *stall* is the longest that the event loop stood still. `--stalls` gives each
action's, with the CPU time of the window and its worker, which other programs do not inflate.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
from cases import find_cases, markdown_table, write_section
from large import write_case
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.window import MainWindow
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM

SMALL = "shop"
PUBLIC = ("retail-44-50", "BMS2-39-50")
LARGE = ("5M rows", "5M itemsets (mushroom)", "1,000 secrets", "a basket of 5,000 items")
USUAL = (SMALL, PUBLIC[1], *LARGE[:1])
REFOCUSES, PATIENCE = 9, 120
# What the docs list: the size of the case, the steps of an analyst's job, and the worst.
DOCUMENTED = (
    *("Rows", "Itemsets", "Open it", "Set the support", "Load the secrets", "Patterns tab", "Summary tab"),
    *("Results tab", "Cancel", "Export and verify", "Save the report", "Save the project", "Reopen it"),
    *("Refocus the lattice, median", "Longest stall", "Peak of all processes, MiB"),
)

FIRST_PAINT = """
import os, sys
from fih_toolbox.gui.panes.start_page import StartPage
StartPage.paintEvent = lambda *_: os._exit(0)
from fih_toolbox.cli import main
main([])
"""


class Meter:
    """Watches the event loop from within, and the memory of this process and its children from a thread."""

    def __init__(self):
        self.stall = self.stall_cpu = self.peak = 0
        self._last, self._processes = (time.perf_counter(), time.thread_time()), [psutil.Process()]
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        threading.Thread(target=self._weigh, daemon=True).start()

    def reset(self):
        self._tick()
        self.stall = self.stall_cpu = self.peak = 0

    def cpu(self):
        own, total = self._processes[0], 0.0
        self._processes = [own, *own.children(recursive=True)]
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def _tick(self):
        (wall, cpu), self._last = self._last, (time.perf_counter(), time.thread_time())
        self.stall = max(self.stall, self._last[0] - wall)
        self.stall_cpu = max(self.stall_cpu, self._last[1] - cpu)

    def _weigh(self):
        while True:
            with contextlib.suppress(psutil.Error):
                self.peak = max(self.peak, sum(one.memory_info().rss for one in self._processes))
            time.sleep(0.02)


class Tour:
    """One window, taken through all that it does."""

    def __init__(self, meter, folder, verbose):
        self.meter, self.folder, self.verbose = meter, folder, verbose
        self.times, self.stall, self.peak = {}, 0, 0
        self.window = MainWindow(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat))
        self.window.resize(1366, 730)
        self.controller, self.workspace = self.window.controller, self.window.workspace
        self.link = self.controller.link
        self.controller.noticed.connect(lambda notice: notice.is_problem and print(notice.text))
        prompts.ask = lambda *_: prompts.Button.Discard
        prompts.file_to_save = lambda _, __, suggested, ___: str(folder / suggested.name)

    def wait(self, condition=None):
        """By default, until nothing is asked and nothing more comes of the answers."""
        deadline = time.monotonic() + PATIENCE
        for _ in range(3):
            QApplication.processEvents()
            while not (condition() if condition else self.link.idle):
                assert time.monotonic() < deadline, "no answer came"
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def time(self, name, action, condition=None):
        cpu = self.meter.cpu()
        self.meter.reset()
        began = time.perf_counter()
        action()
        self.wait(condition)
        took, meter = time.perf_counter() - began, self.meter
        self.times.setdefault(name, []).append(took)
        self.stall, self.peak = max(self.stall, meter.stall), max(self.peak, meter.peak)
        if self.verbose:
            stalls = f"stall {1000 * meter.stall:4.0f} (CPU {1000 * meter.stall_cpu:3.0f})"
            used = f"CPU {1000 * (meter.cpu() - cpu):6.0f}  {meter.peak / 2**30:.2f} GiB"
            print(f"{name:36} {1000 * took:6.0f} ms  {stalls}  {used}", file=sys.stderr)

    def sort(self, name, table):
        for k in (k for k, column in enumerate(table.rows.columns) if column.sortable):
            self.time(f"Sort {name}", lambda k=k: table.sort_by(k))

    def save(self, name, table):
        self.time(f"Save {name} as CSV", lambda: self.window.delivery.save_table(table.rows, name))
        saved = list(self.folder.glob(f"*{name.replace(' ', '-')}.csv"))
        assert saved
        saved[0].unlink()

    def pick(self, name, box, number):
        self.time(name, lambda: (box.setCurrentIndex(number), box.activated.emit(number)))

    def tab(self, title):
        pane = getattr(self.window.bench, title.lower())
        self.time(f"{title} tab", lambda: self.window.bench.tabs.setCurrentWidget(pane))
        return pane

    def open(self, data, secrets, support):
        self.window.show()
        QApplication.processEvents()
        self.time("Build the tabs and start the worker", lambda: None)
        self.time("Preview the file", lambda: self.window.documents.open_path(str(data)))
        self.time("Open it", QApplication.activeModalWidget().go.click)
        self.time("Set the support", lambda: self.workspace.edit(support=support))
        higher = str(self.workspace.patterns.min_count * 11 // 10)
        self.time("Raise the support", lambda: self.workspace.edit(support=higher))
        self.time("Lower it again", lambda: self.workspace.edit(support=support))
        self.workspace.edit(support="1")
        self.time("Replace a support that is too low", lambda: self.workspace.edit(support=support))
        self.time("Load the secrets", lambda: self.controller.load_itemsets("secrets", str(secrets)))
        table = self.window.bench.data.table
        self.sort("the baskets", table)
        self.save("the baskets", table)
        self.time("Select all the baskets", table.selectAll)
        self.time("Open the manual", lambda: self.window.show_manual("walkthrough"))
        self.time("Search the manual", lambda: self.window.manual.search.setText("pseudonym"))
        self.window.manual.close()

    def browse(self):
        self.time("List the decoys", self.controller.asked_why.emit)
        pane, secret = self.tab("Patterns"), self.workspace.plan.secrets[0]
        table = pane.table
        self.time("Unmark or mark a secret", lambda: self.workspace.toggle("secrets", secret))
        self.time("Unmark or mark a secret", self.workspace.undo)
        for text in (secret[0][:1], secret[0], ", ".join(secret), ""):
            self.time("Search the patterns", lambda text=text: pane.search.setText(text))
        self.time("Filter by length", lambda: pane.shortest.setValue(2))
        self.pick("Closed or maximal only", pane.kind, 1)
        self.pick("Closed or maximal only", pane.kind, 2)
        self.time("Filter by length", pane.clear_filters)
        self.save("the patterns", table)
        self.sort("the patterns", table)
        self.time("Sort the patterns", lambda: table.sort_by(2))

    def run(self):
        def start(algorithm=DEFAULT_ALGORITHM):
            self.workspace.set(ticked=(algorithm,), options={DEFAULT_ALGORITHM: {"time_limit": 600}})
            self.controller.run()

        def is_searching():
            return not self.link.job or self.link.job.text.startswith(("Search", "Best"))

        table, view = self.window.bench.patterns.table, self.window.bench.patterns.lattices.view
        self.controller.answered.disconnect()  # A search that ends early must not change the tab.
        self.time("Start a search", start, is_searching)
        for number in range(5, 5 + 10 * REFOCUSES, 10):
            items = table.rows.row(number).items
            self.time(
                "Refocus the lattice, meanwhile",
                lambda k=number: table.selectRow(k),
                lambda items=items: view.scene.focus == items,
            )
        middle = table.rows.total // 2
        bar = table.verticalScrollBar()
        self.time("Scroll far, meanwhile", lambda: bar.setValue(middle), lambda: table.rows.row(middle))
        worker = self.link.pid
        self.time("Cancel", self.link.cancel, lambda: not psutil.pid_exists(worker))
        self.time("Recover from that", lambda: None)
        self.time("Start a search", start, is_searching)
        self.time("Stop", self.controller.stop, lambda: self.workspace.current)

    def inspect(self):
        self.tab("Summary")
        delivery, pane = self.window.delivery, self.tab("Results")
        self.pick("Align the negative borders", pane.side, 1)
        self.pick("Positive borders again", pane.side, 0)
        self.time("Save the lattices", lambda: delivery.save_figure(pane.lattices.view.scene, "lattices"))
        pane = self.tab("Changes")
        self.sort("the lost patterns", pane.lost)
        self.save("the changed rows", pane.changed)
        pane = self.tab("Exposure")
        self.time("Stress a secret's crowd", lambda: self.workspace.select(self.workspace.plan.secrets[-1]))
        self.time("Save a chart", lambda: delivery.save_figure(pane.chart.chart, "exposure"))

    def deliver(self):
        window = self.window
        self.time("See what leaves", window.delivery.export)
        dialog = QApplication.activeModalWidget()
        dialog.path.setText(str(self.folder / "shared.dat"))
        self.time("Export and verify", dialog.go.click)
        self.time("Save the report", window.delivery.report)
        self.time("Save the recipient's note", window.delivery.note)
        self.time("Save the project", window.documents.save)
        assert (self.folder / "shared.dat").exists() and any(self.folder.glob("*report.pdf"))
        assert any(self.folder.glob("*note.txt"))
        self.time("Reopen it", lambda: window.documents.open_path(self.workspace.project_path))
        assert self.workspace.current

    def research(self):
        pane, delivery = self.tab("Results"), self.window.delivery
        self.time("Add another tool's file", lambda: self.controller.score([str(self.folder / "shared.dat")]))
        assert self.workspace.current.file and pane.borders.rows.total
        self.time("Offer a figure's size", lambda: delivery.offer_figure(pane.chart.chart, "bars"))
        prompts.file_to_save = lambda _, __, suggested, ___: str(self.folder / f"{suggested.stem}.svg")
        self.time("Save a chart as SVG", QApplication.activeModalWidget().go.click)
        assert any(self.folder.glob("*bars.svg"))
        self.workspace.set(ticked=("rss",))
        self.workspace.edit(as_published=True)
        self.tab("Results")
        self.time("Release by rss, and draw its tree", self.controller.run)
        pane = self.tab("Sweep")
        self.time(
            "Load its plotting", lambda: None, lambda: "fih_toolbox.figures.charts.line_plots" in sys.modules
        )
        self.time("Sweep rss at five supports", pane.go.click)
        assert pane.runs
        self.time("Save the project with its sweep", self.window.documents.save)


def measure(meter, data, secrets, support, folder, verbose):
    tour = Tour(meter, folder, verbose)
    tour.open(data, secrets, support)
    sizes = {"Rows": tour.workspace.facts.transactions, "Itemsets": tour.workspace.patterns.count}
    for part in (tour.browse, tour.run, tour.inspect, tour.deliver, tour.research):
        part()
    tour.link.close()
    tour.window.hide()
    figures = {name: 1000 * max(times) for name, times in tour.times.items()}
    figures["Refocus the lattice, median"] = 1000 * statistics.median(
        tour.times["Refocus the lattice, meanwhile"]
    )
    return (
        sizes
        | figures
        | {"Longest stall": 1000 * tour.stall, "Peak of all processes, MiB": tour.peak / 2**20}
    )


def first_paint():
    def once():
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True)
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(3))


def files_of(name, folder):
    if name == SMALL:
        return SAMPLES[0].data, SAMPLES[0].secrets, SAMPLES[0].min_support
    if name in PUBLIC:
        case = find_cases([name])[0]
        return case.data_path, case.secrets_path, str(case.min_count)
    return write_case(name, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "wanted", nargs="*", metavar="TEXT", help=f"of: {'; '.join((SMALL, *PUBLIC, *LARGE))}"
    )
    parser.add_argument("--own", nargs=3, metavar=("DATA", "SECRETS", "SUPPORT"), help="your own files")
    parser.add_argument("--stalls", action="store_true", help="tell of each action on standard error")
    parser.add_argument("--write", action="store_true", help="put the main rows in docs/measurements.md")
    given = parser.parse_args()
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    painted, found = first_paint(), {}
    QApplication(["window"]).setStyle("Fusion")
    meter = Meter()
    names = [name for name in (SMALL, *PUBLIC, *LARGE) if any(text in name for text in given.wanted)]
    for name in [Path(given.own[0]).name] if given.own else names or USUAL:
        with tempfile.TemporaryDirectory() as folder:
            files = given.own or files_of(name, Path(folder))
            found[name] = measure(meter, *files, Path(folder), given.stalls)
    start = f"From the command to the first paint: {painted:.2f} s ({QApplication.platformName()}).\n\n"
    features = dict.fromkeys(feature for figures in found.values() for feature in figures)
    rows = [[one, *(f"{figures.get(one, 0):,.0f}" for figures in found.values())] for one in features]
    header = ["Slowest of each, ms", *found]
    print(start + markdown_table(header, rows))
    if given.write:
        write_section("window", start + markdown_table(header, [row for row in rows if row[0] in DOCUMENTED]))


if __name__ == "__main__":
    main()
