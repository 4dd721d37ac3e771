"""Everything that the window writes, besides the project: exports, reports, figures, tables and secrets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QWidget

from fih_toolbox.experiments.results import RunRecord
from fih_toolbox.figures.charts.values import Chart
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.dialogs.exporting import ExportDialog, suggested_export
from fih_toolbox.gui.dialogs.folders import Folders
from fih_toolbox.gui.state import command_line
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.requests import Output
from fih_toolbox.gui.state.values import Needs
from fih_toolbox.gui.state.wording import NAMES_SECRETS
from fih_toolbox.gui.state.workspace import Marking
from fih_toolbox.gui.widgets.table_model import TableModel
from fih_toolbox.model.settings import FamilyLists
from fih_toolbox.projects.recipe import Run

if TYPE_CHECKING:
    from fih_toolbox.files import Export

ITEMSET_KINDS = "Text (*.txt);;All files (*)"
_TABLE_KINDS = "CSV (*.csv);;Excel (*.xlsx);;Tab-separated (*.tsv);;Parquet (*.parquet)"
_MAY_TELL = "It can show the secrets, so keep it from the recipient."


class Saver:
    def __init__(self, window: QWidget, controller: Controller, settings: QSettings) -> None:
        self._window, self.folders = window, Folders(window, settings)
        self._controller, self._workspace = controller, controller.workspace
        self._family_files: dict[FamilyLists, str] = {}
        #: For each run that has been exported: what was written.
        self._exports: dict[str, Export] = {}
        self.on_export: Callable[[], None] = lambda: None

    def export(self) -> None:
        run = self._workspace.exportable
        if run is None:
            return
        dialog = ExportDialog(self._window, self._controller, run, self._suggested(run))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def announce() -> None:
            written = dialog.written
            assert written
            self._exports[dialog.run.id] = written
            self.folders.remember("export", written.path)
            self.on_export()
            text = f"Exported {written.path}, and verified it by reading it back. {' '.join(written.notes)}"
            self._controller.tell(text.strip(), False, "Save a report…", partial(self.report, dialog.run))

        dialog.accepted.connect(announce)
        dialog.open()

    def report(self, run: Run | None = None) -> None:
        run = run or self._workspace.current
        if run is None or run not in self._workspace.fresh_runs:
            self._controller.tell("That result is out of date. Press Run.", True)
        elif to := self._private("Save the report", "report.pdf", "PDF (*.pdf)"):
            rivals = tuple(one.id for one in self._workspace.fresh_runs if one is not run)
            self._write(ask.SaveReport(to, run.id, rivals, self._exports.get(run.id)), NAMES_SECRETS)

    def offer_figure(self, figure: Scene | Chart | None, name: str) -> None:
        from fih_toolbox.gui.dialogs.figure import FigureDialog  # Late: the first paint needs no renderer.

        if figure is None:
            self._controller.tell("There is nothing to save yet.")
        else:
            FigureDialog(self._window, figure, lambda part, size: self.save_figure(part, name, size)).open()

    def note(self) -> None:
        run = self._workspace.exportable
        if run is None:
            return
        written = self._exports.get(run.id)
        export = written.path if written else self._suggested(run)
        suggested = export.with_name(f"{export.name.partition('.')[0]}-note.txt")
        if path := self.folders.file_to_save(
            "export", "Save a note for the recipient", suggested, "Text (*.txt)"
        ):
            self._write(ask.SaveNote(self.output(path), run.id, written), "It may go to the recipient.")

    def exported_name(self, run: Run) -> str:
        """Empty unless it is another tool's file, or was exported since the window was opened."""
        if run.file:
            return run.algorithm
        return self._exports[run.id].path.name if run.id in self._exports else ""

    def save_figure(self, figure: Scene | Chart, name: str, size: tuple[int, int] | None = None) -> None:
        if to := self._private("Save the figure", f"{name}.png", "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)"):
            self._write(ask.SaveFigure(to, figure, size), _MAY_TELL)

    def save_table(self, table: TableModel, name: str) -> None:
        if not table.total:
            self._controller.tell("There is nothing to save yet.")
        elif to := self._private("Save the table", f"{name}.csv", _TABLE_KINDS):
            if table.query:
                self._write(ask.SaveQuery(to, table.query), _MAY_TELL)
            else:
                header = [column.title for column in table.columns]
                self._write(ask.SaveCells(to, header, [row.cells for row in table.held_rows()]), _MAY_TELL)

    def save_sweep(self, runs: list[RunRecord]) -> None:
        if to := self._private("Save the sweep", "sweep.csv", _TABLE_KINDS):
            self._write(ask.SaveSweep(to, runs), NAMES_SECRETS)

    def synthesize(self, from_file: bool) -> None:
        """Build a basket file from a release: the chosen one, or one in a file."""
        run, release = self._workspace.current, ""
        if from_file:
            release = self.folders.file_to_open("export", "Choose a release", "Releases (*.json)")
        if not (release if from_file else run):
            return
        origin = Path(release) if from_file or not run else self._suggested(run)
        suggested = origin.with_name(f"{origin.stem}-synthetic.csv")
        kinds, seed = "CSV (*.csv);;Text (*.txt)", self._workspace.plan.settings.seed
        if path := self.folders.file_to_save("export", "Save synthetic baskets", suggested, kinds):
            self._write(ask.SynthesizeBaskets(self.output(path), run.id if run else "", release, seed))

    def save_itemsets(self, role: Marking, then: Callable[[], None] = lambda: None) -> None:
        workspace, itemsets = self._workspace, self._workspace.marked(role)
        title = "Save the secrets" if role == "secrets" else "Save the patterns to keep"

        def remember() -> None:
            workspace.itemset_files[path] = itemsets
            then()

        if path := self.private_path(title, f"{role}.txt", ITEMSET_KINDS):
            to = self.output(path, *workspace.itemset_files)  # A list may replace the file that it came from.
            note = NAMES_SECRETS if role == "secrets" else ""
            self._write(ask.SaveItemsets(to, workspace.plan, itemsets), note, remember)

    def _save_families(self, families: FamilyLists, then: Callable[[], None]) -> None:
        def remember() -> None:
            self._family_files[families] = path
            then()

        self._controller.tell("The command reads its families from a file, so they must be saved first.")
        if path := self.private_path("Save the families", "families.csv", "CSV (*.csv)"):
            self._write(ask.SaveFamilies(self.output(path), families), then=remember)

    def copy_command(self) -> None:
        """The command needs the secrets in a file, so it may ask to save them first."""
        run, needs = self._workspace.current, self._workspace.needs
        if run is None or run.summary is None:
            return
        files: dict[str, str] = {}
        for role in ("secrets", "keep"):
            if wanted := set(self._workspace.marked(role)):
                holding = [
                    path for path, held in self._workspace.itemset_files.items() if set(held) == wanted
                ]
                if not holding:
                    self._controller.tell(
                        "The command reads its secrets and patterns from a file, so they must be saved first."
                    )
                    self.save_itemsets(role, self.copy_command)
                    return
                files[role] = holding[-1]
        if families := run.plan.settings.families:
            if families not in self._family_files:
                self._save_families(families, self.copy_command)
                return
            files["families"] = self._family_files[families]
        written = self._exports.get(run.id)
        output = written.path if written else self._suggested(run)
        idle = isinstance(needs, Needs) and not all(need.support for need in needs.secrets.values())
        command = command_line.quoted(command_line.arguments_of(run, files, str(output), idle))
        QApplication.clipboard().setText(command)
        if run.summary.status in ("stopped", "time limit"):
            command += "\nThis run was cut short, so a repeat may differ."
        self._controller.tell(f"Copied: {command}")

    def private_path(self, title: str, name: str, kinds: str) -> str:
        """Ask where to save what is not for the recipient. It steers away from the exports' folders."""
        source = self._workspace.plan.source
        stem = f"{Path(source.path).name.partition('.')[0]}-" if source and not name.startswith(".") else ""
        shared = {Path(path).parent for path in self._exported}
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        places = [Path(str(one)) for one in (self.folders.last("private"), documents, Path.home()) if one]
        folder = next((one for one in places if one.is_dir() and one not in shared), Path.home())
        return self.folders.file_to_save("private", title, folder / f"{stem}{name.replace(' ', '-')}", kinds)

    def output(self, path: str, *replaceable: str) -> Output:
        """It replaces no input but those given, and no export: only another export may do that."""
        inputs = [one for one in self._controller.inputs if one not in replaceable]
        return Output(path, (*inputs, *self._exported))

    @property
    def _exported(self) -> list[str]:
        recorded = (one.output for one in self._workspace.ledger.deliveries)
        return [*(str(written.path) for written in self._exports.values()), *recorded]

    def _suggested(self, run: Run) -> Path:
        beside_data = suggested_export(run)
        return (self.folders.last("export") or beside_data.parent) / beside_data.name

    def _private(self, title: str, name: str, kinds: str) -> Output | None:
        path = self.private_path(title, name, kinds)
        return self.output(path) if path else None

    def _write(
        self, request: ask.Write[Any], note: str = "", then: Callable[[], None] = lambda: None
    ) -> None:
        def announce(remarks: str | None) -> None:
            self._controller.tell(f"Saved {request.to.path}. {remarks or note}".strip())
            then()

        self._controller.link.send(Call(request, announce, text=f"Saving {Path(request.to.path).name}"))
