"""A real window with a real worker, driven as a user drives it."""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtWidgets import QApplication

from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.window import MainWindow
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.projects.recipe import DataFile

PATIENCE_MS = 180_000  # A first run compiles kernels.

PLUGINS = '''
import os, time
import fih_toolbox as fih


def _blunt(problem):
    """Delete each secret's first item from all its rows."""
    rows, items = [], []
    for target, holders in zip(problem.targets, problem.holders):
        rows += problem.touched[list(holders)].tolist()
        items += [target[0]] * len(holders)
    return fih.Deletions.of(rows, items)


def patient(problem, options, progress):
    """Searches until it is <b>told</b> to stop."""
    while not progress.should_stop():
        progress.report("Best so far: 7 side effects", 0.5)
        time.sleep(0.02)
    return fih.Solution(_blunt(problem), "stopped")


def slow_disk(problem, options, progress):
    os.fsync = lambda descriptor: time.sleep(999)
    return _blunt(problem)


def hungry(problem, options, progress):
    raise MemoryError


def fatal(problem, options, progress):
    os._exit(9)
'''


class User:
    def __init__(self, window, qtbot, monkeypatch, folder):
        self.window, self.qtbot, self.folder = window, qtbot, folder
        self.workspace, self.link = window.workspace, window.controller.link
        #: What the user will type into the next file dialogs, and what those dialogs suggested.
        self.paths, self.suggested = [], []
        self.answer, self.questions = prompts.Button.Discard, []
        monkeypatch.setattr(prompts, "file_to_open", lambda *_: str(self.paths.pop(0)))
        monkeypatch.setattr(prompts, "files_to_open", lambda *_: list(map(str, self.paths.pop(0))))
        monkeypatch.setattr(prompts, "folder", lambda *_: str(self.paths.pop(0)))
        monkeypatch.setattr(prompts, "file_to_save", self._name_file)
        monkeypatch.setattr(prompts, "ask", lambda _, text, *__: self.questions.append(text) or self.answer)

    def _name_file(self, _parent, _title, suggested, _kinds):
        self.suggested.append(suggested)
        return str(self.paths.pop(0))

    @property
    def bench(self):
        return self.window.bench

    @property
    def steps(self):
        return self.window.bench.steps

    @property
    def notice(self):
        return self.window.notices.text.text() if self.window.notices.isVisible() else ""

    @property
    def status(self):
        return self.window.status.text.text()

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until nothing is asked, and nothing more comes of the answers."""
        while True:
            self.qtbot.wait(15)
            if self.link.idle:
                return
            self.until(lambda: self.link.idle)

    def click(self, widget, at=None, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        at = at or QPoint(8, widget.height() // 2)
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at)
        if wait:
            self.settle()

    def click_row(self, table, number, x=60):
        self.click(table.viewport(), QPoint(x, table.rowViewportPosition(number) + 5))

    def type(self, entry, text, enter=True):
        entry.setFocus()
        entry.selectAll()
        self.qtbot.keyClick(entry, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(entry, text)
        if enter:
            self.qtbot.keyClick(entry, Qt.Key.Key_Return)
        self.settle()

    def press(self, keys, wait=True):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.qtbot.keySequence(self.window.focusWidget() or self.window, keys)
        if wait:
            self.settle()

    def menu(self, name, *paths):
        self.paths += paths
        action = self.window.menus.actions[name]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def pick(self, box, text):
        box.setCurrentIndex(box.findText(text))
        assert box.currentText() == text
        box.activated.emit(box.currentIndex())
        self.settle()

    def send_columns(self, **fates):
        self.click(self.steps.columns)
        dialog = self.dialog
        for controls in dialog.controls:
            if fate := fates.get(controls.fate.accessibleName()):
                self.pick(controls.fate, fate)
        self.click(dialog.go)

    def tick_only(self, *names):
        picker = self.steps.algorithms
        picker.others.switch.setChecked(True)
        for name, entry in picker.entries.items():
            if entry.box.isChecked() != (name in names):
                self.click(entry.box, wait=False)

    def run(self, *names):
        self.tick_only(*names)
        self.click(self.steps.run)

    def export(self, name):
        self.click(self.steps.export)
        self.type(self.dialog.path, str(self.folder / name))
        return self.folder / name

    def open_example(self):
        """A copy of the worked example, with its secrets."""
        sample = next(one for one in SAMPLES if one.title == "Worked example")
        data, secrets = self.folder / "example.txt", self.folder / "secrets.txt"
        data.write_bytes(sample.data.read_bytes())
        secrets.write_bytes(sample.secrets.read_bytes())
        self.window.documents.open(DataFile(str(data)), sample.min_support, str(secrets))
        self.settle()
        return data, secrets

    def open_text(self, name, text, support, **reading):
        (self.folder / name).write_text(text, encoding="utf-8")
        self.window.documents.open(DataFile(str(self.folder / name), ReadOptions(**reading)), support)
        self.settle()
        return self.folder / name

    def cells(self, table, column=0):
        return [str(table.rows.row(k).cells[column]) for k in range(table.rows.total)]


def install_plugins(folder, name, source, entries):
    (folder / f"{name}.py").write_text(source)
    record = folder / f"{name}-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    lines = [f"{entry} = {name}:{entry}" for entry in entries]
    (record / "entry_points.txt").write_text("\n".join(["[fih_toolbox.algorithms]", *lines]))


def new_window(folder):
    window = MainWindow(QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat))
    window.resize(1366, 730)
    window.show()
    return window


def discard(window):
    window.controller.link.close()
    window.deleteLater()
    QApplication.sendPostedEvents(window, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="module")
def own_look(qapp):
    """The window's theme must not reach the tests of other areas."""
    palette = qapp.palette()
    yield
    qapp.setStyleSheet("")
    qapp.setPalette(palette)


@pytest.fixture(scope="module")
def plugin_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    install_plugins(folder, "window_plugins", PLUGINS, ["patient", "slow_disk", "hungry", "fatal"])
    return folder


@pytest.fixture(scope="module")
def shared_window(own_look, plugin_folder):
    """One for a module's tests, since a worker takes a second to start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(plugin_folder)
        window = new_window(plugin_folder)
    yield window
    discard(window)


@pytest.fixture
def user(shared_window, plugin_folder, qtbot, monkeypatch, tmp_path):
    """Its plugins are on the path only meanwhile, for a new worker, and so reach no other window."""
    monkeypatch.syspath_prepend(plugin_folder)
    shared_window.workspace.set(ticked=(DEFAULT_ALGORITHM,), options={})
    someone = User(shared_window, qtbot, monkeypatch, tmp_path)
    yield someone
    if someone.dialog:
        someone.dialog.reject()
    if someone.link.job:
        someone.link.cancel()


@pytest.fixture
def newcomer(own_look, qtbot, monkeypatch, tmp_path):
    """Starts a window of its own each time that it is called. They share their settings."""
    windows = []

    def start(plugin=None):
        if plugin is not None:
            install_plugins(tmp_path, "lone_plugin", plugin, ["lone"])
            monkeypatch.syspath_prepend(tmp_path)
        windows.append(new_window(tmp_path))
        return User(windows[-1], qtbot, monkeypatch, tmp_path)

    yield start
    for window in windows:
        discard(window)
