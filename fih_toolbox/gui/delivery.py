"""Everything that the window writes, besides the project: exports, reports, figures, tables and secrets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QWidget

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.dialogs.exporting import ExportDialog, suggested_export
from fih_toolbox.gui.state import command_line
from fih_toolbox.gui.state.messages import Needs
from fih_toolbox.gui.state.wording import NAMES_SECRETS
from fih_toolbox.gui.widgets.table_model import TableModel
from fih_toolbox.projects.recipe import Run

ITEMSET_KINDS = "Text (*.txt);;All files (*)"
# The rest can be written alongside a run.
_JOBS = ("jobs.report", "jobs.save_figure", "jobs.synthesize")
_MAY_TELL = "It can show the secrets, so keep it from the recipient."


class Delivery:
    def __init__(self, window: QWidget, controller: Controller, settings: QSettings) -> None:
        self._window, self._settings = window, settings
        self._controller, self._workspace = controller, controller.workspace
        #: For each run that has been exported: what was written, and with which other columns.
        self._exports: dict[str, tuple[Any, list[str] | None]] = {}

    def export(self) -> None:
        run = self._workspace.current
        if run is None:
            return
        dialog = ExportDialog(self._window, self._controller, run)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def announce() -> None:
            written = dialog.written
            self._exports[run.id] = (written, dialog.extra_columns)
            notes = " ".join(getattr(written, "notes", ()))
            text = f"Exported {_path_of(written)}, and verified it by reading it back. {notes}"
            self._controller.tell(text.strip(), False, "Save a report…", partial(self.report, run))

        dialog.accepted.connect(announce)
        dialog.open()

    def report(self, run: Run | None = None) -> None:
        run = run or self._workspace.current
        if run not in self._workspace.fresh_runs:
            self._controller.tell("That result is out of date. Press Run.", True)
        elif run:
            others = [one.id for one in self._workspace.fresh_runs if one is not run]
            exported = self._exports.get(run.id, (None, None))
            if path := self.private_path("Save the report", "report.pdf", "PDF (*.pdf)"):
                self._write("jobs.report", (run.id, others, *exported), path, NAMES_SECRETS)

    def save_figure(self, figure: Any, name: str) -> None:
        if figure is None:
            self._controller.tell("There is nothing to save yet.")
        elif path := self.private_path("Save the figure", f"{name}.png", "PNG (*.png);;PDF (*.pdf)"):
            self._write("jobs.save_figure", (figure,), path, _MAY_TELL)

    def save_table(self, table: TableModel, name: str) -> None:
        if not table.total:
            self._controller.tell("There is nothing to save yet.")
        elif path := self.private_path("Save the table", f"{name}.csv", "CSV (*.csv)"):
            if table.query:
                self._write("tables.save", (table.query,), path, _MAY_TELL)
            else:
                cells = [row.cells for row in table.held_rows()]
                self._write(
                    "jobs.save_rows", ([column.title for column in table.columns], cells), path, _MAY_TELL
                )

    def save_sweep(self, runs: list[dict[str, Any]]) -> None:
        def mark_saved() -> None:
            self._workspace.set(sweep_seconds=0.0)

        if path := self.private_path("Save the sweep", "sweep.csv", "CSV (*.csv)"):
            self._write("jobs.save_sweep", (runs,), path, NAMES_SECRETS, mark_saved)

    def synthesize(self, from_file: bool) -> None:
        """Build a basket file from a release: the chosen one, or one in a file."""
        run, release = self._workspace.current, ""
        if from_file:
            release = prompts.file_to_open(self._window, "Choose a release", "", "Releases (*.json)")
        if not (release if from_file else run):
            return
        origin = Path(release) if from_file or not run else suggested_export(run)
        suggested = origin.with_name(f"{origin.stem}-synthetic.csv")
        if path := prompts.file_to_save(
            self._window, "Save synthetic baskets", suggested, "CSV (*.csv);;Text (*.txt)"
        ):
            arguments = (run.id if run else "", release, self._workspace.plan.settings.seed)
            self._write("jobs.synthesize", arguments, path, "", can_stop=True)

    def save_itemsets(self, role: str, then: Callable[[], None] = lambda: None) -> None:
        """`role` is `secrets` or `keep`."""
        workspace, plan = self._workspace, self._workspace.plan
        itemsets, title = (
            plan.get(role),
            "Save the secrets" if role == "secrets" else "Save the patterns to keep",
        )

        def remember() -> None:
            workspace.set(itemset_files={**workspace.itemset_files, path: itemsets})
            then()

        if path := self.private_path(title, f"{role}.txt", ITEMSET_KINDS):
            # A list may be saved over the file that it came from.
            inputs = tuple(one for one in self._controller.inputs if one not in workspace.itemset_files)
            note = NAMES_SECRETS if role == "secrets" else ""
            self._write("jobs.save_itemsets", (plan, itemsets), path, note, remember, inputs)

    def copy_command(self) -> None:
        """The command needs the secrets in a file, so it may ask to save them first."""
        run, needs, files = self._workspace.current, self._workspace.needs, {}
        if run is None:
            return
        for role in ("secrets", "keep"):
            if wanted := set(run.plan.get(role)):
                holding = [
                    path for path, held in self._workspace.itemset_files.items() if set(held) == wanted
                ]
                if not holding:
                    self._controller.tell(
                        "The command reads its itemsets from a file, so they must be saved first."
                    )
                    self.save_itemsets(role, self.copy_command)
                    return
                files[role] = holding[-1]
        written, columns = self._exports.get(run.id, (suggested_export(run), None))
        idle = isinstance(needs, Needs) and not all(need.support for need in needs.secrets.values())
        command = command_line.quoted(
            command_line.arguments_of(run, files, str(_path_of(written)), columns, idle)
        )
        QApplication.clipboard().setText(command)
        cut_short = run.summary["status"] in ("stopped", "time limit")
        self._controller.tell(
            f"Copied: {command}" + "\nThis run was cut short, so a repeat may differ." * cut_short
        )

    def private_path(self, title: str, name: str, kinds: str) -> str:
        """Ask where to save what is not for the recipient. It steers away from the exports' folders."""
        source = self._workspace.plan.source
        stem = f"{Path(source.path).name.partition('.')[0]}-" if source and not name.startswith(".") else ""
        shared = {_path_of(written).parent for written, _ in self._exports.values()}
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        places = [
            Path(str(one)) for one in (self._settings.value("private folder"), documents, Path.home()) if one
        ]
        folder = next((one for one in places if one.is_dir() and one not in shared), Path.home())
        path = prompts.file_to_save(self._window, title, folder / f"{stem}{name.replace(' ', '-')}", kinds)
        if path:
            self._settings.setValue("private folder", str(Path(path).parent))
        return path

    def kept_files(self) -> tuple[str, ...]:
        """The exports, which nothing but another export may replace."""
        return tuple(str(_path_of(written)) for written, _ in self._exports.values())

    def _write(
        self,
        name: str,
        arguments: tuple[Any, ...],
        path: str,
        note: str,
        then: Callable[[], None] = lambda: None,
        inputs: tuple[str, ...] | None = None,
        can_stop: bool = False,
    ) -> None:
        def announce(remarks: str | None) -> None:
            self._controller.tell(f"Saved {path}. {remarks or note}".strip())
            then()

        guarded = (*(self._controller.inputs if inputs is None else inputs), *self.kept_files())
        text = f"Saving {Path(path).name}"
        self._controller.link.send(
            Call(
                name,
                (*arguments, path, guarded),
                announce,
                text=text,
                is_job=name in _JOBS,
                can_stop=can_stop,
                output=path,
            )
        )


def _path_of(written: Any) -> Path:
    return Path(getattr(written, "path", written))
