"""The menus: every command, its shortcut, and when it applies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.dialogs.columns import ColumnsDialog
from fih_toolbox.gui.panes.workbench import TABS
from fih_toolbox.gui.state.workspace import Marking
from fih_toolbox.gui.widgets.controls import literal
from fih_toolbox.gui.widgets.style import THEMES
from fih_toolbox.model.system.log import log_path
from fih_toolbox.model.version import VERSION

if TYPE_CHECKING:
    from fih_toolbox.gui.window import MainWindow

StandardKey = QKeySequence.StandardKey


def _always() -> bool:
    return True


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace, self._link = window, window.workspace, window.controller.link
        self.actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[], object]] = {}
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._run(bar.addMenu("&Run"))
        self._view(bar.addMenu("&View"))
        self._help(bar.addMenu("&Help"))
        self._workspace.watch(
            self._refresh, "plan", "facts", "patterns", "needs", "runs", "chosen", "ticked", "selected"
        )
        self._link.activity.connect(self._refresh)
        self._refresh()

    def _add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        act: Callable[[], object],
        keys: StandardKey | str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        """Unless `when` says otherwise, a command applies once there is data."""
        commits = name not in ("undo", "redo", "stop", "cancel")

        def commit_and_act() -> None:
            if commits:
                self._window.commit()
            if action.isEnabled():  # What was just typed may have made a result stale.
                act()

        action = self.actions[name] = menu.addAction(text)
        action.setShortcuts(
            QKeySequence.keyBindings(keys)
            if isinstance(keys, StandardKey)
            else list(map(QKeySequence, keys.split()))
        )
        action.triggered.connect(commit_and_act)
        self._conditions[action] = when or (lambda: self._workspace.facts)
        return action

    def _after_typing(self, act: Callable[[], object]) -> Callable[[], None]:
        return lambda: self._window.bench.steps.after_typing(act)

    def _can_deliver(self) -> bool:
        return self._workspace.exportable is not None and not self._link.job

    def _file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        documents, delivery, typed = window.documents, window.delivery, self._after_typing
        add("open", "&Open…", documents.choose, StandardKey.Open, _always)
        recent, samples = menu.addMenu("Open re&cent"), menu.addMenu("Open a sa&mple")
        for sample in SAMPLES:
            self._add(
                samples, sample.title, sample.title, partial(documents.open_sample, sample), "", _always
            )

        def list_recent() -> None:
            recent.clear()
            for source in documents.recent():
                recent.addAction(literal(Path(source.path).name), partial(documents.open_recent, source))
            recent.setEnabled(not recent.isEmpty())

        menu.aboutToShow.connect(list_recent)
        add("reading", "Change the file, or &how it is read…", documents.change_reading)
        add("reread", "Read the data a&gain", window.controller.reread)
        menu.addSeparator()
        add("save", "&Save project", typed(documents.save), StandardKey.Save)
        add("save as", "Save project &as…", typed(partial(documents.save, True)), "Ctrl+Shift+S")
        menu.addSeparator()
        add(
            "columns",
            "Choose the colum&ns to send…",
            lambda: ColumnsDialog(window, self._workspace).open(),
            when=lambda: self._workspace.facts and self._workspace.facts.columns,
        )
        add("export", "&Export…", typed(delivery.export), "Ctrl+E", self._can_deliver)
        add("report", "Save a &report…", delivery.report, "Ctrl+Shift+E", self._can_deliver)
        add("note", "Save a no&te for the recipient…", delivery.note, when=self._can_deliver)
        add("command", "Copy the command &line", delivery.copy_command, "Ctrl+Shift+C", self._can_deliver)
        menu.addSeparator()
        add(
            "repeat", "Run on ne&w data…", typed(window.repeating.start), "Ctrl+N", window.repeating.can_start
        )
        add("deliveries", "List the &deliveries", window.repeating.show_deliveries)
        menu.addSeparator()
        add("quit", "&Quit", window.close, "Ctrl+Q", _always).setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        window, workspace, add = self._window, self._workspace, partial(self._add, menu)

        def add_marking(role: Marking, text: str, keys: str) -> None:
            add(
                role,
                text,
                partial(window.toggle_selected, role),
                keys,
                lambda: workspace.selected,
            )

        def add_files(role: Marking, load: str, save: str) -> None:
            add(f"load {role}", load, partial(window.documents.load_itemsets, role))
            saving = partial(window.delivery.save_itemsets, role)
            add(f"save {role}", save, saving, when=lambda: workspace.marked(role))

        add("undo", "&Undo", workspace.undo, StandardKey.Undo, lambda: workspace.can_undo)
        add("redo", "&Redo", workspace.redo, StandardKey.Redo, lambda: workspace.can_redo)
        menu.addSeparator()
        add("find", "&Find a pattern", window.find_pattern, StandardKey.Find)
        add("support", "Set the m&inimum support", lambda: window.bench.steps.reveal_support(), "Ctrl+L")
        add("type", "&Type a secret", lambda: window.bench.steps.reveal(window.bench.steps.secrets), "Ctrl+T")
        add_marking("secrets", "&Mark or unmark as secret", "Ctrl+D")
        add_marking("keep", "&Keep or stop keeping", "Ctrl+K")
        add("mark all", "Mark &every pattern in the table", window.mark_all, "Ctrl+Shift+D")
        menu.addSeparator()
        add("families", "Fami&lies…", lambda: window.bench.steps.edit_families())
        add_files("secrets", "&Load secrets…", "&Save secrets…")
        add_files("keep", "Load &patterns to keep…", "Sa&ve patterns to keep…")
        clear = partial(workspace.edit, secrets=(), lines=())
        add("clear", "Remove &all secrets", clear, when=lambda: workspace.plan.sensitive)

    def _run(self, menu: QMenu) -> None:
        window, link, add = self._window, self._link, partial(self._add, menu)
        controller, workspace = window.controller, self._workspace
        synthesize = window.delivery.synthesize

        def can_stop() -> bool:
            return bool(link.job and link.job.can_stop)

        def has_release() -> bool:
            return self._can_deliver() and bool(workspace.current and workspace.current.is_release)

        add("run", "&Run", self._after_typing(controller.run), "Ctrl+R F5", lambda: controller.can_run)
        add("algorithms", "Choose the &algorithms", lambda: window.bench.steps.reveal_algorithms(), "Ctrl+G")
        add(
            "other files",
            "Add another &tool's file…",
            self._after_typing(window.documents.add_other_files),
            when=lambda: controller.can_score,
        )
        papers = add(
            "papers",
            "Use the &papers' settings",
            lambda: workspace.edit(as_published=not workspace.plan.as_published),
        )
        papers.setCheckable(True)
        workspace.watch(lambda: papers.setChecked(workspace.plan.as_published), "plan")
        add("stop", "&Stop, and keep the best so far", controller.stop, "Ctrl+.", can_stop)
        add("cancel", "&Cancel", link.cancel, "Ctrl+Shift+X", lambda: link.busiest)
        menu.addSeparator()
        from_run, from_file = partial(synthesize, False), partial(synthesize, True)
        add("synthesize", "S&ynthesize baskets from this release…", from_run, when=has_release)
        add("synthesize file", "Synthesize from a release &file…", from_file, when=lambda: not link.job)

    def _view(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        for k, title in enumerate(TABS):
            add(title, f"&{k + 1} {title}", partial(window.show_tab, k), f"Ctrl+{k + 1}")
        menu.addSeparator()
        group = QActionGroup(menu)
        for name, text in zip(THEMES, ("Theme of the &system", "&Light theme", "&Dark theme"), strict=True):
            action = group.addAction(add(name, text, partial(window.choose_theme, name), "", _always))
            action.setCheckable(True)
            action.setChecked(name == window.theme)

    def _help(self, menu: QMenu) -> None:
        def show(title: str, text: str) -> None:
            prompts.ask(self._window, title, text, prompts.Button.Ok, prompts.Button.Ok)

        def open_log() -> None:
            if not log_path().exists():
                show("The log is empty", "No failure has been recorded.")
            elif not QDesktopServices.openUrl(QUrl.fromLocalFile(log_path())):
                show("No program could open the log", str(log_path()))

        about = partial(show, f"FIH Toolbox {VERSION}", "Share transaction data without its secret patterns.")
        manual = self._window.show_manual
        self._add(
            menu, "manual", "&Manual", partial(manual, "walkthrough"), StandardKey.HelpContents, _always
        )
        self._add(menu, "glossary", "&Glossary", partial(manual, "glossary"), "", _always)
        self._add(menu, "keys", "&Keyboard", partial(manual, "walkthrough", "shortcuts"), "", _always)
        self._add(menu, "log", "Open the &log of failures", open_log, "", _always)
        self._add(menu, "about", "&About", about, "", _always).setMenuRole(QAction.MenuRole.AboutRole)

    def _refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
