"""Opening data, samples and projects, and saving projects, without ever dropping unsaved work."""

import contextlib
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QWidget

from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.samples import Sample
from fih_toolbox.gui.client.controller import Controller, Opened
from fih_toolbox.gui.delivery import ITEMSET_KINDS, Saver
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.dialogs.importing import ImportDialog
from fih_toolbox.gui.dialogs.prompts import Button
from fih_toolbox.gui.state.failures import Failure, Trouble, failure_of
from fih_toolbox.gui.state.values import DataFacts
from fih_toolbox.gui.state.wording import NAMES_SECRETS
from fih_toolbox.gui.state.workspace import Marking
from fih_toolbox.model.errors import FihError
from fih_toolbox.projects.recipe import DataFile
from fih_toolbox.projects.storage import SUFFIX, Project, is_project, read_project, write_project

_RECENT_KEPT = 8
_PROJECT_KINDS = f"Projects (*{SUFFIX})"


class Documents(QObject):
    recent_changed = Signal()
    #: Other work has been opened. The argument says whether it came with secrets.
    opened = Signal(bool)

    def __init__(self, window: QWidget, controller: Controller, delivery: Saver, settings: QSettings) -> None:
        super().__init__(window)
        self._window, self._delivery, self._settings = window, delivery, settings
        self._controller, self._workspace = controller, controller.workspace
        self._folders = delivery.folders

    def choose(self) -> None:
        kinds = f"All files (*);;{_PROJECT_KINDS}"
        if path := self._folders.file_to_open("data", "Open data or a project", kinds):
            self.open_path(path)

    def open_path(self, path: str) -> None:
        """A project opens at once, and data after a look at how it will be read."""
        path = os.path.abspath(path)  # noqa: PTH100  # Unlike resolve(), it keeps the name that the user knows.
        if not self.may_discard():
            return
        if is_project(path):
            self.open_project(path)
        else:
            self._preview(self._as_last_read(path), self._begin)

    def open_recent(self, source: DataFile) -> None:
        if self.may_discard():
            self.open(source)

    def open_sample(self, sample: Sample) -> None:
        if self.may_discard():
            self._controller.read(DataFile(str(sample.data)), partial(self._begin_sample, sample))

    def open(self, source: DataFile, support: str = "", secrets: str = "", remember: bool = True) -> None:
        """Open data or a project with no preview, unless there is a question about how to read it."""
        if is_project(source.path):
            self.open_project(source.path, support, secrets)
            return
        done = partial(self._begin, support=support, secrets=secrets, remember=remember)
        self._controller.read(source, done, partial(self._ask_how, source, done))

    def open_project(self, path: str, support: str = "", secrets: str = "") -> None:
        try:
            project = read_project(path)
        except FihError as error:
            self._controller.complain(failure_of(error))
            return
        if support:
            project = replace(project, plan=replace(project.plan, support=support), runs=())
        source = project.plan.source
        assert source

        def resume(found: DataFile, facts: DataFacts) -> None:
            self._controller.resume(project, path, found, facts)
            self._remember(DataFile(path))
            self.opened.emit(True)
            if secrets:
                self._controller.load_itemsets("secrets", secrets)

        def find() -> None:
            if moved := prompts.file_to_open(
                self._window, "Find the project's data", str(Path(path).parent), ""
            ):
                self._controller.read(replace(source, path=moved), resume)

        if os.path.isfile(source.path):  # noqa: PTH113
            self._controller.read(source, resume, partial(self._ask_how, source, resume))
        else:
            self._controller.tell(f"The project's data, {source.path}, is not there.", True, "Find it…", find)

    def change_reading(self) -> None:
        """Read the file in another way, or another file in its place. The secrets and settings stay."""

        def carry_on(source: DataFile, facts: DataFacts) -> None:
            self._controller.carry_on(source, facts)
            self._remember(source)

        if source := self._workspace.plan.source:
            self._preview(source, carry_on)

    def add_other_files(self) -> None:
        title = "Add another tool's sanitized file"
        self._controller.score(
            prompts.files_to_open(self._window, title, str(self._folders.last("data") or ""))
        )

    def load_itemsets(self, role: Marking) -> None:
        title = "Load secrets" if role == "secrets" else "Load patterns to keep"
        if path := self._folders.file_to_open("list", title, f"All files (*);;{ITEMSET_KINDS}"):
            self._controller.load_itemsets(role, path)

    def save(self, ask_name: bool = False) -> bool:
        workspace = self._workspace
        path = "" if ask_name else workspace.project_path
        path = path or self._delivery.private_path("Save the project", f"project{SUFFIX}", _PROJECT_KINDS)
        if not path:
            return False
        assert workspace.plan.source and workspace.facts
        plan = replace(workspace.plan, source=replace(workspace.plan.source, options=workspace.facts.reading))
        sweeps = tuple(
            replace(one, plan=plan if one.plan == workspace.plan else None) for one in workspace.sweeps
        )
        runs = tuple(workspace.runs_to_save)
        project = Project(plan, workspace.ticked, workspace.options, runs, workspace.ledger, sweeps)
        try:
            ledger = write_project(project, *self._delivery.output(path, workspace.project_path))
        except FihError as error:
            self._controller.complain(failure_of(error))
            return False
        workspace.set(project_path=path, saved=workspace.snapshot(), ledger=ledger)
        self._remember(DataFile(path))
        self._controller.tell(f"Saved {path}. {NAMES_SECRETS}{self._left_out()}")
        return True

    def may_discard(self) -> bool:
        if not self._workspace.unsaved:
            return True
        detail = "Your secrets, settings, results and sweeps are not saved. A project keeps them. "
        detail += NAMES_SECRETS
        if self._workspace.ledger.deliveries and not self._workspace.project_path:
            detail += " It also records what was sent, which a later delivery needs to stay safe."
        detail += self._left_out()
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = prompts.ask(self._window, "Save this work as a project?", detail, buttons, Button.Save)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def recent(self) -> list[DataFile]:
        with contextlib.suppress(ValueError, TypeError):
            listed = json.loads(str(self._settings.value("recent", "[]")))
            return [DataFile(str(path), ReadOptions.of(**options)) for path, options in listed]
        return []

    def _as_last_read(self, path: str) -> DataFile:
        return next((one for one in self.recent() if one.path == path), DataFile(path))

    def _left_out(self) -> str:
        has_stale = any(run.summary and self._workspace.is_stale(run) for run in self._workspace.runs)
        return " It leaves out the results that are out of date." if has_stale else ""

    def _remember(self, source: DataFile) -> None:
        recent = [source, *(one for one in self.recent() if one.path != source.path)][:_RECENT_KEPT]
        self._settings.setValue("recent", json.dumps([(one.path, one.options.as_dict()) for one in recent]))
        self._folders.remember("data", source.path)
        self.recent_changed.emit()

    def _begin_sample(self, sample: Sample, source: DataFile, facts: DataFacts) -> None:
        self._controller.begin(source, facts, sample.min_support)
        self._workspace.edit(as_published=sample.as_published)
        self._begun(str(sample.secrets))

    def _begin(
        self, source: DataFile, facts: DataFacts, support: str = "", secrets: str = "", remember: bool = True
    ) -> None:
        self._controller.begin(source, facts, support)
        if remember:
            self._remember(source)
        self._begun(secrets)

    def _begun(self, secrets: str) -> None:
        self.opened.emit(bool(secrets))
        if secrets:  # They are in a file already, so they are not unsaved work.
            self._controller.load_itemsets("secrets", secrets, self._workspace.mark_saved)

    def _ask_how(self, source: DataFile, done: Opened, failure: Failure) -> None:
        if failure.trouble is Trouble.INPUT and os.path.isfile(source.path):  # noqa: PTH113
            self._preview(source, done, failure)
        else:
            self._controller.complain(failure)

    def _preview(self, source: DataFile, done: Opened, failure: Failure | None = None) -> None:
        def choose_another() -> None:
            if path := self._folders.file_to_open("data", "Choose another file", "All files (*)"):
                dialog.reject()
                if is_project(path):
                    self.open_path(path)
                else:
                    self._preview(self._as_last_read(path), done)

        dialog = ImportDialog(self._window, self._controller, source, failure)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.opened.connect(done)
        dialog.another_wanted.connect(choose_another)
        dialog.open()
