"""A look at what will leave, before it does."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QListWidgetItem, QWidget

from fih_toolbox.files.io.atomic import check_output, expanded
from fih_toolbox.files.io.compression import inner_suffix
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call, Feed
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import Failure, failure_of
from fih_toolbox.gui.state.values import Leaving
from fih_toolbox.gui.state.wording import summary_text
from fih_toolbox.gui.widgets.controls import button, dialog_buttons, field, label, paragraph, say
from fih_toolbox.gui.widgets.layouts import column, row
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.findings import Severity
from fih_toolbox.model.phrases import listed
from fih_toolbox.projects.recipe import Run

if TYPE_CHECKING:
    from fih_toolbox.files import Export

_YES, _NO = prompts.Button.Yes, prompts.Button.No
_COLUMNS_NAMED, _FINDINGS_SHOWN = 20, 3
_BOXES_A_ROW, _COLUMN_WIDTH = 3, 185
_RELEASE_KINDS = "JSON (*.json);;CSV (*.csv);;SPMF text (*.txt)"
_PATTERNS_ONLY = "The patterns and their counts are sent, and no rows. End the name in .json, .csv or .txt."
_ALL_COLUMNS = "The data is sent in the file's own shape, with the edits."
_SOME_COLUMNS = "The ticked columns are sent. Send only those that you must: more can undo the hiding."


def suggested_export(run: Run) -> Path:
    assert run.plan.source
    path = Path(run.plan.source.path)
    inner = path if inner_suffix(path) == path.suffix.lower() else path.with_suffix("")
    folder = Path.home() if any(path == sample.data for sample in SAMPLES) else path.parent
    if run.is_release:
        return folder / f"{inner.stem}-patterns.json"
    if inner.suffix.lower() in (".xls", ".xlsm", ".xlsb", ".ods"):
        return folder / f"{inner.stem}-shared.xlsx"
    return folder / f"{inner.stem}-shared{path.name[len(inner.stem) :]}"


def _some(lines: list[str]) -> str:
    if len(lines) > _FINDINGS_SHOWN + 1:
        lines = [*lines[:_FINDINGS_SHOWN], f"And {len(lines) - _FINDINGS_SHOWN:,} more."]
    return "\n".join(lines)


class ExportDialog(QDialog):
    """It closes once the file is written and verified. Then `written` says what was."""

    def __init__(self, parent: QWidget, controller: Controller, run: Run) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._controller, self.run = controller, run
        self.written: Export | None = None
        self._confirmed = ""  # The existing file that the user has agreed to replace.
        self._what = paragraph(_PATTERNS_ONLY if run.is_release else _ALL_COLUMNS)
        self.columns = QListWidget()
        self.columns.setFlow(QListWidget.Flow.LeftToRight)
        self.columns.setWrapping(True)
        self.columns.setAccessibleName("Columns to send")
        self.columns.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.columns.itemChanged.connect(self._choose)
        self.chosen_columns: ask.ColumnChoice = ()
        self._usual: tuple[str, ...] = ()
        self.leaving, self.remarks = paragraph(role="note"), paragraph(role="note")
        self.verdict = paragraph("Measuring…")
        self.warnings, self.problem = paragraph(role="alert"), paragraph(role="alert")
        self.path = field("File to write")
        self.path.setText(str(suggested_export(run)))
        self.browse = button("Browse…", self._browse)
        buttons, self.go = dialog_buttons(self, "Export and verify", self._export)
        check = "The file gets this name only once it has been read back and checked."
        self.setLayout(
            column(
                paragraph(summary_text(run.summary) if run.summary else ""),
                6,
                label("What is sent", "heading"),
                self._what,
                self.columns,
                self.leaving,
                6,
                label("What the recipient can still see", "heading"),
                self.verdict,
                self.warnings,
                self.remarks,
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
        for one in (self.columns, self.leaving, self.remarks, self.warnings, self.problem):
            one.hide()
        self.path.setFocus()
        self._writing = False
        self._feed = Feed(controller.link, self._show, self._refuse)
        self._look()

    def done(self, result: int) -> None:
        self._feed.drop()
        if self._writing:
            self._controller.link.cancel()
        super().done(result)

    def _look(self) -> None:
        self.go.setEnabled(not self.chosen_columns)  # What another column gives away must be seen first.
        self._feed.want(ask.SeeWhatLeaves(self.run.id, self.chosen_columns))

    def _show(self, answer: Leaving) -> None:
        sent, seen = answer.sent, answer.seen
        if answer.offered and not self.columns.count():
            self._offer(answer)
        say(self.leaving, f"The file will have: {listed(sent, _COLUMNS_NAMED)}." if answer.offered else "")
        if seen is None:
            say(self.verdict, "Measuring…", "")
            return
        self.go.setEnabled(not self._writing)
        say(self.verdict, seen.exposure.headline(), "heading")
        say(self.remarks, _some([one.text for one in seen.findings if one.severity is Severity.NOTE]))
        warnings = [one.text for one in seen.findings if one.severity > Severity.NOTE]
        exposed = _some([one.sentence() for one in seen.exposure.standing_out])
        self._grow(self.warnings, f"{exposed}\n{_some(warnings)}".strip())

    def _offer(self, answer: Leaving) -> None:
        self._what.setText(_SOME_COLUMNS)
        sent, size = set(answer.sent), QSize(_COLUMN_WIDTH, self.fontMetrics().height() + 8)
        for name in answer.offered:
            item = QListWidgetItem(name)
            item.setCheckState(Qt.CheckState.Checked if name in sent else Qt.CheckState.Unchecked)
            item.setSizeHint(size)
            if name in answer.required:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.columns.addItem(item)
        self._usual = self._ticked()
        self.columns.setFixedHeight(min(-(-len(answer.offered) // _BOXES_A_ROW), 5) * size.height() + 4)
        self.columns.show()

    def _ticked(self) -> tuple[str, ...]:
        items = map(self.columns.item, range(self.columns.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    def _choose(self) -> None:
        ticked = self._ticked()
        if ticked == self._usual:
            self.chosen_columns = ()
        else:
            self.chosen_columns = ("all",) if len(ticked) == self.columns.count() else ticked
        if ticked:
            say(self.problem, "")
            self._look()
        else:
            self._feed.drop()
            self._refuse("Tick at least one column.")
            self.go.setEnabled(False)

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
        target = str(suggested_export(self.run).parent / expanded(typed))
        try:
            check_output(target, True, controller.inputs)
        except OutputError as error:
            self._refuse(failure_of(error).message)
            return
        if Path(target).exists() and Path(target) != Path(self._confirmed):
            answer = prompts.ask(self, f"{Path(target).name} exists.", "Replace it?", _YES | _NO, _NO)
            if answer != _YES:
                return
        say(self.problem, "")
        self._set_writing(True)
        to = ask.Output(target, controller.inputs)
        request = ask.ExportRun(to, self.run.id, self.chosen_columns, force=Path(target).exists())
        controller.link.send(Call(request, self._finish, self._fail, text="Exporting"))

    def _set_writing(self, writing: bool) -> None:
        self._writing = writing
        self.go.setText("Writing and checking…" if writing else "Export and verify")
        for one in (self.go, self.path, self.browse, self.columns):
            one.setEnabled(not writing)

    def _finish(self, written: "Export") -> None:
        self._set_writing(False)
        self.written = written
        self.accept()

    def _fail(self, failure: Failure) -> None:
        self._set_writing(False)
        self._refuse(failure.message)
