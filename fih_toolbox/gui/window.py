"""The main window, which holds the parts together, and the start of the application."""

import os
import signal
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QMargins, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFileOpenEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QStackedWidget

from fih_toolbox.files.options import ReadOptions
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.dialogs.manual import ManualWindow
from fih_toolbox.gui.documents import Documents
from fih_toolbox.gui.menus import Menus
from fih_toolbox.gui.panes.patterns import MarkingTable
from fih_toolbox.gui.panes.start_page import StartPage
from fih_toolbox.gui.panes.workbench import Workbench
from fih_toolbox.gui.repeating import Repeating
from fih_toolbox.gui.state.failures import failure_of
from fih_toolbox.gui.state.requests import WarmUp
from fih_toolbox.gui.state.workspace import Marking
from fih_toolbox.gui.widgets.bars import NoticeBar, StatusBar
from fih_toolbox.gui.widgets.layouts import column, gradually, panel
from fih_toolbox.gui.widgets.style import app_icon, set_theme
from fih_toolbox.model.system.log import log_failure
from fih_toolbox.projects.recipe import DataFile

_LAYOUT = "layout 1"  # The settings' group. Its number is the version of what it holds.


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(app_icon())
        self._settings = settings
        self.theme = str(settings.value("theme", "system"))
        set_theme(self.theme)
        self.controller = Controller(self)
        self.workspace = self.controller.workspace
        self.controller.list_algorithms()  # The worker starts up while the window does.
        self.delivery = Saver(self, self.controller, settings)
        self.documents = Documents(self, self.controller, self.delivery, settings)
        self.repeating = Repeating(self, self.controller, self.documents)
        self.notices, self.status = NoticeBar(self.controller), StatusBar(self.controller)
        self.start = StartPage(self.documents)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self.setCentralWidget(panel(column(self.notices, self._pages, spacing=0, grow=self._pages)))
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self.documents.opened.connect(self._show_work)
        self.controller.listed.connect(self._report_plugins)
        self.workspace.watch(
            self._refresh_title,
            "plan",
            "runs",
            "unchecked",
            "ticked",
            "options",
            "saved",
            "project_path",
            "ledger",
            "sweeps",
        )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self._refresh_title()
        self.resize(self.screen().availableSize().shrunkBy(QMargins(0, 30, 0, 0)).boundedTo(QSize(1500, 940)))
        self.restoreGeometry(self._remembered("window"))
        self.start.open.setFocus()
        self._bench = Workbench()
        self._building = self._build_bench()
        self.start.painted.connect(lambda: gradually(self, self._building))

    @property
    def bench(self) -> Workbench:
        """It is built just after the first paint, while the worker is starting, or else when first needed."""
        list(self._building)
        return self._bench

    def _build_bench(self) -> Iterator[object]:
        self._pages.addWidget(self._bench)
        yield from self._bench.build(
            self.controller, self.delivery, lambda name: self.menus.actions[name].trigger()
        )
        for splitter in self._bench.findChildren(QSplitter):
            splitter.restoreState(self._remembered(splitter.objectName()))

    def report_fault(self, error: BaseException) -> None:
        log_failure(error)
        self.controller.complain(failure_of(error))

    def warm_up(self) -> None:
        self.controller.link.send(Call(WarmUp()))

    def commit(self) -> None:
        if self.workspace.facts:
            self.bench.steps.commit()

    def show_tab(self, number: int) -> None:
        self.bench.tabs.setCurrentWidget(self.bench.panes[number])
        self.bench.tabs.setFocus()

    def find_pattern(self) -> None:
        self.bench.tabs.setCurrentWidget(self.bench.patterns)
        self.bench.patterns.search.setFocus()
        self.bench.patterns.search.selectAll()

    def toggle_selected(self, role: Marking) -> None:
        focused = self.focusWidget()
        if isinstance(focused, MarkingTable):
            focused.toggle_selected(role)
        else:
            self.workspace.toggle(role, self.workspace.selected)

    def mark_all(self) -> None:
        """From another tab it only shows the table, so that nothing is marked unseen."""
        if self.bench.patterns.isVisible():
            self.bench.patterns.table.mark_all()
        else:
            self.find_pattern()

    @cached_property
    def manual(self) -> ManualWindow:
        return ManualWindow(self)

    def show_manual(self, page: str, anchor: str = "") -> None:
        self.manual.search.clear()
        self.manual.show_page(page, anchor)

    def choose_theme(self, name: str) -> None:
        self.theme = name
        self._settings.setValue("theme", name)
        set_theme(name)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = event.mimeData().urls()[0].toLocalFile()
        # Later, or a question would hold up the program that the file was dragged from.
        QTimer.singleShot(0, self, lambda: self.documents.open_path(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.commit()
        if not self.documents.may_discard():
            event.ignore()
            return
        self._settings.setValue(f"{_LAYOUT}/window", self.saveGeometry())
        for splitter in self.bench.findChildren(QSplitter):
            self._settings.setValue(f"{_LAYOUT}/{splitter.objectName()}", splitter.saveState())
        self.controller.link.close()

    def _remembered(self, name: str) -> QByteArray:
        state = self._settings.value(f"{_LAYOUT}/{name}")
        return state if isinstance(state, QByteArray) else QByteArray()

    def _follow_system(self) -> None:
        set_theme(self.theme)

    def _show_work(self, has_secrets: bool) -> None:
        bench = self.bench
        bench.patterns.clear_filters()
        bench.tabs.setCurrentWidget(bench.patterns if has_secrets else bench.data)
        self._pages.setCurrentWidget(bench)
        bench.tabs.setFocus()

    def _report_plugins(self) -> None:
        if broken := self.controller.broken_plugins:
            self.controller.tell(" ".join(broken), True)

    def _refresh_title(self) -> None:
        source = self.workspace.plan.source
        name = Path(self.workspace.project_path or (source.path if source else "")).name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – FIH Toolbox" if name else "FIH Toolbox[*]")
        self.setWindowModified(self.workspace.unsaved)


class Application(QApplication):
    #: macOS sends a double-clicked file as an event, and not as an argument.
    file_opened = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(event.file())
        return super().event(event)


def launch(
    path: str = "",
    options: ReadOptions | None = None,
    support: str = "",
    secrets: str = "",
    remember: bool = True,
) -> int:
    """Show the window until it is closed, with a data file or a project open if one is given."""
    application = Application(["fih-toolbox"])
    application.setDesktopFileName("fih-toolbox")
    application.setStyle("Fusion")
    window = MainWindow(QSettings("fih-toolbox", "window"))
    application.file_opened.connect(window.documents.open_path)
    sys.excepthook = lambda _kind, error, _trace: window.report_fault(error)
    # Python would not see Ctrl-C while Qt waits. The worker ends by itself when this process does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    if path:
        source = DataFile(os.path.abspath(path), options or ReadOptions())  # noqa: PTH100
        QTimer.singleShot(0, window, lambda: window.documents.open(source, support, secrets, remember))
        window.documents.opened.connect(window.warm_up, Qt.ConnectionType.SingleShotConnection)
    else:
        window.warm_up()
    return application.exec()
