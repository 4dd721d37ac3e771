"""The PDF report of a result or a release."""

import datetime
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from fih_toolbox.api.shareable import Columns, Shareable
from fih_toolbox.figures.charts.run_charts import RunRecord
from fih_toolbox.figures.report import details
from fih_toolbox.figures.report.document import Report
from fih_toolbox.figures.report.subjects import subject_of
from fih_toolbox.figures.report.summary import first_page
from fih_toolbox.figures.saving import check_report_output, write_report
from fih_toolbox.files.dataset import Export
from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.model.progress import SILENT, Progress

_WARNING = "This report names the secrets. Do not share it with whoever gets the data."


def report(
    result: Shareable,
    path: PathLike,
    export: Export | PathLike | None = None,
    *,
    others: Iterable[Shareable | RunRecord] = (),
    columns: Columns = None,
    force: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Write a PDF report. It names the secrets, so it is not for the recipient of the data.

    Call it from the main thread. It starts Qt, so a program with a QApplication of its own makes that first.

    Args:
        result: What `hide` or `patterns` gave.
        path: The PDF file.
        export: What `save` returned or, for a release, its file. Without it, nothing is said to be verified.
        others: Runs to compare with.
        columns: The other columns that would leave, if there is no export.
        force: Replace an existing file, unless it is an input.
        progress: Hears of long work.
    """
    check_report_output(path, force, _files(result, export))
    write_report(build_report(result, export, others, columns, progress=progress), path, force)


def build_report(
    result: Shareable,
    export: Export | PathLike | None = None,
    others: Iterable[Shareable | RunRecord] = (),
    columns: Columns = None,
    *,
    progress: Progress = SILENT,
) -> Report:
    progress.report("Making the report")
    dataset = result.job.dataset
    # A path proves nothing, so the file is checked again before the report vouches for it.
    written = export if isinstance(export, Export | None) else result.export_at(_path_of(export), progress)
    others = [run for run in others if run is not result]
    leaving, left_behind = (written.columns, written.left_behind) if written else result.plan_columns(columns)
    if written:
        result = result.as_exported(written)
    if result.plan_columns()[0] != leaving:
        result = result.sending([name for name in leaving if name in dataset.columns], progress)
    subject = subject_of(result)
    exposure, findings = result.exposure_with(None, progress), result.findings(None, progress)
    conclusion = result.conclusion(progress)
    runs = [
        {**asdict(run.metrics), "algorithm": run.algorithm} if isinstance(run, Shareable) else run
        for run in others
    ]
    what_is_sent = subject.what_is_sent(leaving, left_behind)
    blocks = (
        *first_page(conclusion, written.path.name if written else "", what_is_sent),
        *details.settings(subject, (*dataset.notes, *(written.notes if written else ()))),
        *details.metrics(result, _told_apart(result, runs)),
        *details.charts(subject, exposure, conclusion),
        *details.verification(subject, written),
        *details.appendix(result, exposure, findings, conclusion),
    )
    source = dataset.path.name if dataset.path else "Data in memory"
    target = f"exported as {written.path.name}" if written else "not yet exported"
    subtitle = f"{datetime.date.today():%Y-%m-%d} · {source} · {target}"
    return Report(subject.title, subtitle, _WARNING, blocks, _files(result, export))


def _told_apart(result: Shareable, runs: list[RunRecord]) -> list[RunRecord]:
    """Other runs of the result's own algorithm must not be averaged into its row."""
    own = {**asdict(result.metrics), "algorithm": result.algorithm}
    return [
        {**run, "algorithm": f"{result.algorithm} (other)"} if run["algorithm"] == result.algorithm else run
        for run in runs
        if any(run.get(key) != value for key, value in own.items())
    ]


def _path_of(export: Export | PathLike) -> Path:
    return expanded(export if isinstance(export, str | os.PathLike) else export.path).absolute()


def _files(result: Shareable, export: Export | PathLike | None) -> tuple[Path, ...]:
    return (*result.inputs, _path_of(export)) if export else result.inputs
