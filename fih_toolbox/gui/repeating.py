"""Run the project on new data: one file after another, with a question wherever one needs an answer."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.dialogs.deliveries import DeliveriesDialog
from fih_toolbox.gui.dialogs.prompts import Button
from fih_toolbox.gui.documents import Documents
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.values import Repeated
from fih_toolbox.model.phrases import counted, quoted


class Repeating:
    def __init__(self, window: QWidget, controller: Controller, documents: Documents) -> None:
        self._window, self._controller, self._documents = window, controller, documents
        self._workspace = controller.workspace
        self._waiting: list[ask.RunProject] = []
        self._done: list[Repeated] = []

    def show_deliveries(self) -> None:
        dialog = DeliveriesDialog(self._window, self._workspace.ledger, self.start)
        dialog.go.setEnabled(self.can_start())
        dialog.open()

    def can_start(self) -> bool:
        return bool(self._workspace.plan.sensitive) and not self._controller.link.job

    def start(self) -> None:
        """The project is the recipe, and gets the record, so it is saved first."""
        workspace = self._workspace
        assert workspace.plan.source
        if (workspace.unsaved or not workspace.project_path) and not self._documents.save():
            return
        sent = workspace.ledger.deliveries
        near = Path(sent[-1].data if sent else workspace.plan.source.path).parent
        paths = prompts.files_to_open(self._window, "Choose the new data", str(near))
        near = Path(sent[-1].output).parent if sent else near
        if paths and (folder := prompts.folder(self._window, "Choose a folder for the exports", str(near))):
            self._waiting = [
                ask.RunProject(workspace.project_path, path, folder, False, False, (), ())
                for path in sorted(paths)
            ]
            self._done = []
            self._controller.tell()
            self._go_on()

    def _go_on(self) -> None:
        if not self._waiting:
            self._tell()
            return
        request = self._waiting.pop(0)
        failed = partial(self._fail, request)
        subject = Path(request.data).name
        self._controller.link.send(Call(request, self._take, failed, text="Starting", subject=subject))

    def _take(self, done: Repeated) -> None:
        self._workspace.set(ledger=done.ledger)
        self._done.append(done)
        self._go_on()

    def _fail(self, request: ask.RunProject, failure: Failure) -> None:
        if again := self._answered(request, failure):
            self._waiting.insert(0, again)
            self._go_on()
        else:
            rest = f" and {len(self._waiting):,} more" if self._waiting else ""
            self._tell(f"Not delivered: {Path(request.data).name}{rest}. {failure.message}")

    def _answered(self, request: ask.RunProject, failure: Failure) -> ask.RunProject | None:
        """The request again, if the user agrees to something that gets past the failure."""
        for remedy in failure.questions:
            match remedy.options:
                case {"force": True} if self._agrees(failure, "Replace it?"):
                    return replace(request, force=True)
                case {"resend": True} if self._agrees(failure, prompts.RESEND):
                    return replace(request, resend=True)
                case {"renamed": (str(old), str(new))} if self._agrees(
                    failure, f"Is it now called {quoted(new)}?"
                ):
                    return replace(request, renamed=(*request.renamed, (old, new)))
                case {"not_renamed": str(name)} if self._agrees(
                    failure, f"Is each of those a different item from {quoted(name)}?"
                ):
                    return replace(request, not_renamed=(*request.not_renamed, name))
        return None

    def _agrees(self, failure: Failure, question: str) -> bool:
        return (
            prompts.ask(self._window, failure.cause, question, Button.Yes | Button.No, Button.No)
            == Button.Yes
        )

    def _tell(self, problem: str = "") -> None:
        parts = []
        if len(self._done) == 1:
            parts = [
                f"Exported {self._done[0].output}, and verified it by reading it back.",
                self._done[0].text,
            ]
        elif self._done:
            folder = Path(self._done[0].output).parent
            parts = [f"Exported and verified {counted(len(self._done), 'file')} in {folder}."]
            if exposed := sum(not one.is_safe for one in self._done):
                parts.append(f"Not safe to send: {exposed:,} of them.")
        is_problem = bool(problem) or any(not one.is_safe for one in self._done)
        text = " ".join([*parts, problem]).strip()
        self._controller.tell(text, is_problem, "See the deliveries", self.show_deliveries)
