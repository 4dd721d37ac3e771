"""The menus: every command, its shortcut, and when it applies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.widgets.basics import literal
from fih_toolbox.gui.widgets.style import THEMES
from fih_toolbox.gui.workbench import TABS
from fih_toolbox.model.version import VERSION

if TYPE_CHECKING:
    from fih_toolbox.gui.window import MainWindow

Key = QKeySequence.StandardKey

_KEYS = """In a table: Space marks a secret, F4 sorts by the current column, and Copy copies a cell.

In a list of secrets or results: Delete removes one.

In a lattice: the arrows select, Enter moves the focus, Space marks a secret, + and − zoom, and 0 fits.

The menus show the other shortcuts."""


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace, self._link = window, window.workspace, window.controller.link
        self.actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[], Any]] = {}
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._run(bar.addMenu("&Run"))
        self._view(bar.addMenu("&View"))
        self._help(bar.addMenu("&Help"))
        self._workspace.watch("plan facts patterns needs runs chosen ticked selected", self._refresh)
        self._link.activity.connect(self._refresh)
        self._refresh()

    def _add(
        self, menu: QMenu, name: str, text: str, act: Callable[[], Any], keys: Any = "", when: Any = None
    ) -> QAction:
        commits = name not in ("undo", "redo", "stop", "cancel")

        def commit_and_act() -> None:
            if commits:
                self._window.commit()
            if action.isEnabled():  # What was just typed may have made a result stale.
                act()

        action = self.actions[name] = menu.addAction(text)
        action.setShortcuts(
            QKeySequence.keyBindings(keys) if isinstance(keys, Key) else list(map(QKeySequence, keys.split()))
        )
        action.triggered.connect(commit_and_act)
        if when:
            self._conditions[action] = when
        return action

    def _has_data(self) -> bool:
        return self._workspace.facts is not None

    def _can_deliver(self) -> bool:
        return self._workspace.current is not None and not self._link.job

    def _file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        documents, delivery = window.documents, window.delivery
        add("open", "&Open…", documents.choose, Key.Open)
        recent, samples = menu.addMenu("Open re&cent"), menu.addMenu("Open a sa&mple")
        for sample in SAMPLES:
            self._add(samples, sample.title, sample.title, partial(documents.open_sample, sample))

        def list_recent() -> None:
            recent.clear()
            for source in documents.recent():
                recent.addAction(literal(Path(source.path).name), partial(documents.open_recent, source))
            recent.setEnabled(not recent.isEmpty())

        menu.aboutToShow.connect(list_recent)
        add("reading", "Change &how the data is read…", documents.change_reading, "", self._has_data)
        add("reread", "Read the data a&gain", window.controller.reread, "", self._has_data)
        menu.addSeparator()
        add("save", "&Save project", partial(window.after_typing, documents.save), Key.Save, self._has_data)
        add(
            "save as",
            "Save project &as…",
            partial(window.after_typing, partial(documents.save, True)),
            "Ctrl+Shift+S",
            self._has_data,
        )
        menu.addSeparator()
        add("export", "&Export…", partial(window.after_typing, delivery.export), "Ctrl+E", self._can_deliver)
        add("report", "Save a &report…", delivery.report, "Ctrl+Shift+E", self._can_deliver)
        add("command", "Copy the command &line", delivery.copy_command, "Ctrl+Shift+C", self._can_deliver)
        menu.addSeparator()
        add("quit", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        window, workspace, add = self._window, self._workspace, partial(self._add, menu)

        def toggle(role: str) -> None:
            workspace.toggle(role, workspace.selected)

        add("undo", "&Undo", workspace.undo, Key.Undo, lambda: workspace.can_undo)
        add("redo", "&Redo", workspace.redo, Key.Redo, lambda: workspace.can_redo)
        menu.addSeparator()
        add("find", "&Find a pattern", window.find_pattern, Key.Find, self._has_data)
        add(
            "support",
            "Set the m&inimum support",
            lambda: window.bench.steps.reveal_support(),
            "Ctrl+L",
            self._has_data,
        )
        add(
            "type",
            "&Type a secret",
            lambda: window.bench.steps.reveal(window.bench.steps.secrets),
            "Ctrl+T",
            self._has_data,
        )
        for role, text, keys in (
            ("secrets", "&Mark or unmark as secret", "Ctrl+D"),
            ("keep", "&Keep or stop keeping", "Ctrl+K"),
        ):
            add(
                role,
                text,
                partial(toggle, role),
                keys,
                lambda: workspace.selected,
            )
        add("mark all", "Mark &every pattern in the table", window.mark_all, "Ctrl+Shift+D", self._has_data)
        menu.addSeparator()
        for role, load, save in (
            ("secrets", "&Load secrets…", "&Save secrets…"),
            ("keep", "Load &patterns to keep…", "Sa&ve patterns to keep…"),
        ):
            add(f"load {role}", load, partial(window.documents.load_itemsets, role), "", self._has_data)
            add(
                f"save {role}",
                save,
                partial(window.delivery.save_itemsets, role),
                "",
                lambda role=role: workspace.plan.get(role),
            )
        add(
            "clear",
            "Remove &all secrets",
            lambda: workspace.edit(secrets=()),
            "",
            lambda: workspace.plan.secrets,
        )

    def _run(self, menu: QMenu) -> None:
        controller, link, add = self._window.controller, self._link, partial(self._add, menu)
        add(
            "run",
            "&Run",
            partial(self._window.after_typing, controller.run),
            "Ctrl+R F5",
            lambda: controller.can_run,
        )
        add(
            "algorithms",
            "Choose the &algorithms",
            lambda: self._window.bench.steps.reveal_algorithms(),
            "Ctrl+G",
            self._has_data,
        )
        add(
            "stop",
            "&Stop, and keep the best so far",
            controller.stop,
            "Ctrl+.",
            lambda: link.job and link.job.can_stop,
        )
        add("cancel", "&Cancel", link.cancel, "Ctrl+Shift+X", lambda: link.busiest)
        menu.addSeparator()
        synthesize, workspace = self._window.delivery.synthesize, self._workspace

        def has_release() -> bool:
            return self._can_deliver() and bool(workspace.current and workspace.current.is_release)

        add(
            "synthesize",
            "S&ynthesize baskets from this release…",
            partial(synthesize, False),
            "",
            has_release,
        )
        add(
            "synthesize file",
            "Synthesize from a release &file…",
            partial(synthesize, True),
            "",
            lambda: not link.job,
        )

    def _view(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        for k, title in enumerate(TABS):
            add(title, f"&{k + 1} {title}", partial(window.show_tab, k), f"Ctrl+{k + 1}", self._has_data)
        menu.addSeparator()
        group = QActionGroup(menu)
        for name, text in zip(THEMES, ("Theme of the &system", "&Light theme", "&Dark theme"), strict=True):
            action = group.addAction(add(name, text, partial(window.choose_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == window.theme)

    def _help(self, menu: QMenu) -> None:
        def show(title: str, text: str) -> None:
            prompts.ask(self._window, title, text, prompts.Button.Ok, prompts.Button.Ok)

        about = partial(show, f"FIH Toolbox {VERSION}", "Share transaction data without its secret patterns.")
        self._add(menu, "keys", "&Keyboard", partial(show, "Keyboard", _KEYS), Key.HelpContents)
        self._add(menu, "about", "&About", about).setMenuRole(QAction.MenuRole.AboutRole)

    def _refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
