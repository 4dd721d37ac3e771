"""The PDF report of a result or a release."""

import datetime
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Columns, Shareable
from fih_toolbox.figures.charts.run_charts import RunRecord
from fih_toolbox.figures.report import details
from fih_toolbox.figures.report.document import Report
from fih_toolbox.figures.report.summary import columns_text, first_page
from fih_toolbox.figures.saving import check_report_output, write_report
from fih_toolbox.files.dataset import Export
from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.model.errors import FihError, InputError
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
    written = export if export is None or isinstance(export, Export) else _checked(result, export, progress)
    others = [run for run in others if run is not result]
    leaving, left_behind = (written.columns, written.left_behind) if written else result.plan_columns(columns)
    if isinstance(result, Result):
        result = result.as_exported(written) if written else result
        if result.plan_columns()[0] != leaving:
            result = result.sending([name for name in leaving if name in dataset.columns], progress)
    exposure, findings = result.exposure_with(None, progress), result.findings(None, progress)
    conclusion = result.conclusion(progress)
    runs = [
        {**asdict(run.metrics), "algorithm": run.algorithm} if isinstance(run, Shareable) else run
        for run in others
    ]
    blocks = (
        *first_page(
            conclusion,
            written.path.name if written else "",
            columns_text(leaving, left_behind, isinstance(result, Release)),
        ),
        *details.settings(result, (*dataset.notes, *(written.notes if written else ()))),
        *details.metrics(result, _told_apart(result, runs)),
        *details.charts(result, exposure, conclusion),
        *details.verification(result, written),
        *details.appendix(result, exposure, findings, conclusion),
    )
    source = dataset.path.name if dataset.path else "Data in memory"
    target = f"exported as {written.path.name}" if written else "not yet exported"
    subtitle = f"{datetime.date.today():%Y-%m-%d} · {source} · {target}"
    title = "Pattern release report" if isinstance(result, Release) else "Hiding report"
    return Report(title, subtitle, _WARNING, blocks, _files(result, export))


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
    job = result.job
    return tuple(filter(None, (job.dataset.path, *job.inputs, _path_of(export) if export else None)))


def _checked(result: Shareable, given: PathLike, progress: Progress) -> Export:
    """A path proves nothing, so the file is checked again before the report vouches for it."""
    if not isinstance(result, Release):
        raise InputError("For a report, give the export as the value that save() returned.")
    path = _path_of(given)
    try:
        return result.check_file(path, progress)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (FihError, ValueError, LookupError):
        raise InputError(f"{path} is not the file that this release wrote.") from None
