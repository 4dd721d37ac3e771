"""The PDF report of a result or a release."""

import datetime
import hashlib
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fih_toolbox import files
from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.evaluation.findings import Exposure
from fih_toolbox.figures.charts.run_charts import RunRecord
from fih_toolbox.figures.report import details
from fih_toolbox.figures.report.document import Report
from fih_toolbox.figures.report.summary import summary
from fih_toolbox.figures.saving import check_report_output, write_report
from fih_toolbox.files.dataset import Export
from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.model.errors import FihError, InputError
from fih_toolbox.model.progress import SILENT, Progress

_WARNING = "This report names the secrets. Do not share it with whoever gets the data."


def report(
    result: Result | Release,
    path: PathLike,
    export: Export | PathLike | None = None,
    *,
    others: Iterable[Result | Release | RunRecord] = (),
    columns: Any = None,
    force: bool = False,
    progress: Progress = SILENT,
) -> None:
    """Write a PDF report. It names the secrets, so it is not for the recipient of the data.

    `export` is what `Result.save` returned, or the file that `Release.save` wrote. Without it the report
    says that nothing was verified, and tells of an export of `columns`. `others` are runs to compare with.
    Call it from the main thread. It starts Qt, so a program with a QApplication of its own makes that first.
    """
    check_report_output(path, force, _files(result, export))
    write_report(build_report(result, export, others, columns, progress=progress), path, force)


def build_report(
    result: Result | Release,
    export: Export | PathLike | None = None,
    others: Iterable[Result | Release | RunRecord] = (),
    columns: Any = None,
    *,
    exposure: Exposure | None = None,
    progress: Progress = SILENT,
) -> Report:
    """`exposure` spares measuring it again: it is what `exposure_with` gave for the columns that leave."""
    progress.report("Making the report")
    dataset = result.job.dataset
    leaving: tuple[str, ...] = ()
    left_behind: tuple[str, ...] = ()
    notes, written = dataset.notes, None
    if isinstance(result, Release):
        written = None if export is None else _checked_listing(result, _path_of(export), progress)
    else:
        leaving, left_behind = files.plan_columns(dataset, columns)
        if isinstance(export, Export):
            if dataset.layout == "long" and export.columns != leaving:
                columns = [name for name in export.columns if name in dataset.columns]
            leaving, left_behind, notes = export.columns, export.left_behind, notes + export.notes
            written = details.Written(export.path, export.sha256)
        elif export is not None:
            raise InputError("For a report, give the export as the value that save() returned.")
        exposure = exposure or (
            result.exposure if columns is None else result.exposure_with(columns, progress)
        )
    runs = [
        {**asdict(run.metrics), "algorithm": run.algorithm} if isinstance(run, Result | Release) else run
        for run in others
        if run is not result
    ]
    blocks = (
        *summary(result, exposure, leaving, left_behind),
        *details.settings(result, notes),
        *details.metrics(result, _told_apart(result, runs)),
        *details.charts(result, exposure),
        *details.verification(result, written),
        *details.appendix(result, exposure),
    )
    source = dataset.path.name if dataset.path else "Data in memory"
    target = f"exported as {written.path.name}" if written else "not yet exported"
    subtitle = f"{datetime.date.today():%Y-%m-%d} · {source} · {target}"
    title = "Pattern release report" if isinstance(result, Release) else "Hiding report"
    return Report(title, subtitle, _WARNING, blocks, _files(result, export))


def _told_apart(result: Result | Release, runs: list[RunRecord]) -> list[RunRecord]:
    """Other runs of the result's own algorithm must not be averaged into its row."""
    own = {**asdict(result.metrics), "algorithm": result.algorithm}
    return [
        {**run, "algorithm": f"{result.algorithm} (other)"} if run["algorithm"] == result.algorithm else run
        for run in runs
        if any(run.get(key) != value for key, value in own.items())
    ]


def _path_of(export: Export | PathLike) -> Path:
    return expanded(export if isinstance(export, str | os.PathLike) else export.path).absolute()


def _files(result: Result | Release, export: Export | PathLike | None) -> tuple[Path, ...]:
    job = result.job
    return tuple(filter(None, (job.dataset.path, *job.inputs, _path_of(export) if export else None)))


def _checked_listing(release: Release, path: Path, progress: Progress) -> details.Written:
    """A path proves nothing, so the file is checked again before the report vouches for it."""
    from fih_toolbox.releases.checking import check_listing

    try:
        check_listing(release.job.problem, release.itemsets, progress, path)
        with path.open("rb") as file:
            return details.Written(path, hashlib.file_digest(file, "sha256").hexdigest())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (FihError, ValueError, LookupError):
        raise InputError(f"{path} is not the file that this release wrote.") from None
