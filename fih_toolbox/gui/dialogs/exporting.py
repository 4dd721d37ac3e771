"""A look at what will leave, before it does."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QLabel, QWidget

from fih_toolbox.files.io.atomic import check_output, expanded
from fih_toolbox.files.io.compression import shared_name
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call, Feed
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import Failure, failure_of
from fih_toolbox.gui.state.values import Exported, Leaving
from fih_toolbox.gui.widgets.controls import Field, button, dialog_buttons, label, paragraph, say
from fih_toolbox.gui.widgets.layouts import column, row
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.findings import Severity
from fih_toolbox.model.phrases import listed
from fih_toolbox.projects.recipe import Run

if TYPE_CHECKING:
    from fih_toolbox.files import Export

_YES, _NO = prompts.Button.Yes, prompts.Button.No
_COLUMNS_NAMED, _FINDINGS_SHOWN = 20, 3
_RELEASE_KINDS = "JSON (*.json);;CSV (*.csv);;SPMF text (*.txt)"
_PATTERNS_ONLY = "The patterns and their counts are sent, and no rows. End the name in .json, .csv or .txt."
_ALL_COLUMNS = "The data is sent in the file's own shape, with the edits."
_SOME_COLUMNS = "The data is sent with the edits. Its columns are chosen under Data, before the run."


def suggested_export(run: Run) -> Path:
    assert run.plan.source
    path = Path(run.plan.source.path)
    folder = Path.home() if any(path == sample.data for sample in SAMPLES) else path.parent
    name = shared_name(path)
    return folder / (f"{name.rpartition('-shared')[0]}-patterns.json" if run.is_release else name)


def _some(lines: list[str]) -> str:
    if len(lines) > _FINDINGS_SHOWN + 1:
        lines = [*lines[:_FINDINGS_SHOWN], f"And {len(lines) - _FINDINGS_SHOWN:,} more."]
    return "\n".join(lines)


class ExportDialog(QDialog):
    """It closes once the file is written and verified. Then `written` says what was."""

    def __init__(self, parent: QWidget, controller: Controller, run: Run, suggested: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._controller, self.run, self._folder = controller, run, suggested.parent
        self.written: Export | None = None
        self._confirmed = ""  # The existing file that the user has agreed to replace.
        facts = controller.workspace.facts
        of_rows = _SOME_COLUMNS if facts and facts.columns else _ALL_COLUMNS
        self.leaving, self.remarks = paragraph(role="note"), paragraph(role="note")
        assert run.summary
        found = run.summary.conclusion
        self.verdict = paragraph(found.sentence(), "heading")
        self.warnings, self.problem = paragraph(role="alert"), paragraph(role="alert")
        self.path = Field("File to write")
        self.path.setText(str(suggested))
        self.browse = button("Browse…", self._browse)
        buttons, self.go = dialog_buttons(self, "Export and verify", self._export)
        check = "The file gets this name only once it has been read back and checked."
        self.setLayout(
            column(
                self.verdict,
                self.warnings,
                self.remarks,
                6,
                label("What it cost", "heading"),
                paragraph(" ".join(found.costs)),
                6,
                label("What is sent", "heading"),
                paragraph(_PATTERNS_ONLY if run.is_release else of_rows),
                self.leaving,
                6,
                label("Where to", "heading"),
                row(self.path, self.browse),
                paragraph(check, "note"),
                self.problem,
                None,
                buttons,
                margin=18,
            )
        )
        self.setMinimumWidth(620)
        for one in (self.leaving, self.remarks, self.warnings, self.problem):
            one.hide()
        self.path.setFocus()
        self._writing = False
        self._feed = Feed(controller.link, self._show, self._refuse)
        self._feed.want(ask.SeeWhatLeaves(run.id))

    def done(self, result: int) -> None:
        self._feed.drop()
        if self._writing:
            self._controller.link.cancel()
        super().done(result)

    def _show(self, answer: Leaving) -> None:
        sent, seen = answer.sent, answer.seen
        say(self.leaving, f"The file will have: {listed(sent, _COLUMNS_NAMED)}." if sent else "")
        if seen is None:
            return
        self.go.setEnabled(not self._writing)
        say(self.remarks, _some([one.text for one in seen.findings if one.severity is Severity.NOTE]))
        warnings = [one.text for one in seen.findings if one.severity > Severity.NOTE]
        exposed = _some([one.sentence() for one in seen.exposure.standing_out])
        self._grow(self.warnings, f"{exposed}\n{_some(warnings)}".strip())

    def _refuse(self, message: str) -> None:
        self.go.setEnabled(not self._writing)
        self._grow(self.problem, message)

    def _grow(self, target: QLabel, text: str) -> None:
        say(target, text)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _browse(self) -> None:
        kinds = _RELEASE_KINDS if self.run.is_release else "All files (*)"
        if chosen := prompts.file_to_save(self, "Export", Path(self.path.text()), kinds):
            self._confirmed = chosen
            self.path.setText(chosen)

    def _export(self) -> None:
        controller, typed = self._controller, self.path.text().strip()
        if controller.workspace.is_stale(self.run):
            self._refuse("This result is out of date. Close this, and press Run.")
            return
        if controller.link.job or not typed:
            self._refuse("Other work must finish first." if typed else "Give the file a name.")
            return
        target = str(self._folder / expanded(typed))
        try:
            check_output(target, True, controller.inputs)
        except OutputError as error:
            self._refuse(failure_of(error).message)
            return
        if Path(target).exists() and Path(target) != Path(self._confirmed):
            answer = prompts.ask(self, f"{Path(target).name} exists.", "Replace it?", _YES | _NO, _NO)
            if answer != _YES:
                return
        to = ask.Output(target, controller.inputs)
        self._send(
            ask.ExportRun(to, self.run.id, controller.workspace.project_path, Path(target).exists(), False)
        )

    def _send(self, request: ask.ExportRun) -> None:
        say(self.problem, "")
        self._set_writing(True)
        self._controller.link.send(
            Call(request, self._finish, partial(self._fail, request), text="Exporting")
        )

    def _set_writing(self, writing: bool) -> None:
        self._writing = writing
        self.go.setText("Writing and checking…" if writing else "Export and verify")
        for one in (self.go, self.path, self.browse):
            one.setEnabled(not writing)

    def _finish(self, done: Exported) -> None:
        self._set_writing(False)
        self.written, workspace = done.written, self._controller.workspace
        workspace.set(ledger=done.ledger)
        if done.run:
            self.run = done.run
            workspace.add_run(done.run, choose=True)
        self.accept()

    def _fail(self, request: ask.ExportRun, failure: Failure) -> None:
        self._set_writing(False)
        if (
            failure.option == "resend"
            and prompts.ask(self, failure.cause, prompts.RESEND, _YES | _NO, _NO) == _YES
        ):
            self._send(replace(request, resend=True))
        else:
            self._refuse(failure.message)
