"""Export a result as a delivery of a project, and record it there."""

import datetime
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.keywords import PathLike
from fih_toolbox.hiding.groupings.lasting import with_lasting_cover
from fih_toolbox.hiding.groupings.running import RESEND
from fih_toolbox.hiding.groupings.terms import watched_items
from fih_toolbox.model.errors import InputError, OutputError
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import Progress
from fih_toolbox.projects.history import History, edits_among
from fih_toolbox.projects.ledger import Delivery, DeliveryLedger
from fih_toolbox.projects.recipe import Project
from fih_toolbox.projects.storage import change_project

if TYPE_CHECKING:
    from fih_toolbox.api.result import Result


class Sent(NamedTuple):
    result: "Result"  #: As it was written, which may hide more than was asked.
    export: files.Export
    ledger: DeliveryLedger  #: With this delivery as its last.


class Keeper(NamedTuple):
    """The file in which a delivery is recorded."""

    path: str
    #: Its new recipe, given the result as it is written. None leaves the recipe as it is.
    recipe: Callable[["Result"], Project] | None = None


def deliver(
    result: "Result",
    path: PathLike,
    history: History,
    keeper: Keeper | None,
    force: bool,
    progress: Progress,
    remarks: Sequence[Finding] = (),
) -> Sent:
    """The record is stored before the file gets its name, so nothing is ever sent without one."""
    if result.job.shipment.history is not history:
        _refuse_changes(result, history)
        result = result.within(replace(result.job.shipment, history=history), progress)
    ledgers = [history.ledger]

    def store(ledger: DeliveryLedger) -> None:
        def update(stored: Project | None) -> Project:
            assert keeper
            if stored and not set(stored.ledger.ids) <= set(ledgers[-1].ids):
                raise OutputError(f"{keeper.path} has recorded another delivery meanwhile. Run this again.")
            project = keeper.recipe(result) if keeper.recipe else stored
            if project is None:
                raise OutputError(f"{keeper.path} is gone, so the delivery cannot be recorded.")
            if stored and project is not stored:  # A new recipe keeps the old one's comparisons.
                others = (run for run in stored.runs if run.file)
                project = replace(project, runs=(*project.runs, *others), sweeps=stored.sweeps)
            return replace(project, ledger=ledger)

        if keeper:
            change_project(keeper.path, update, (result.job.dataset.path, *result.job.inputs))
        ledgers.append(ledger)

    def record(export: files.Export) -> None:
        replaced = {one.id for one in history.overlapping} if history.resend else set()
        earlier = (
            replace(one, is_replaced=one.is_replaced or one.id in replaced) for one in ledgers[0].deliveries
        )
        store(
            replace(ledgers[0], deliveries=(*earlier, _delivery(result, history, export, remarks, progress)))
        )

    try:
        export = result.write(path, force, progress, record, (Path(keeper.path),) if keeper else ())
    except OutputError:
        if len(ledgers) > 1:  # It was recorded, and then could not take its name.
            store(ledgers[0])
        raise
    *earlier, last = ledgers[-1].deliveries
    try:
        store(replace(ledgers[-1], deliveries=(*earlier, replace(last, is_written=True))))
    except OutputError as error:
        raise OutputError(f"{path} was written and recorded, but not marked as finished. {error}") from None
    return Sent(result, export, ledgers[-1])


def _refuse_changes(result: "Result", history: History) -> None:
    changed = np.setxor1d(
        edits_among(result.edits, history.frozen), edits_among(history.fixed, history.frozen)
    )
    if len(changed):
        earlier = history.overlapping[0]
        raise InputError(
            f"This result changes {counted(len(np.unique(changed >> 32)), 'transaction')} that went out on "
            f"{earlier.when} in {Path(earlier.output).name}. Comparing the two files would show the edits.",
            RESEND,
        )


def _delivery(
    result: "Result", history: History, export: files.Export, remarks: Sequence[Finding], progress: Progress
) -> Delivery:
    job, dataset = result.job, result.job.dataset
    shipment = job.shipment
    if job.terms and job.terms.crowds:
        covered, crowds = job.problem, job.terms.crowds
    else:
        covered, crowds = with_lasting_cover(job.problem, (), None, progress)
    watched = watched_items(covered)
    numbers = shipment.stand_ins(result.edits).numbers
    return Delivery(
        id=uuid.uuid4().hex,
        sent_at=datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
        data=str(dataset.path or ""),
        data_sha256=dataset.sha256,
        data_columns=dataset.columns,
        output=str(export.path.absolute()),
        output_sha256=export.sha256,
        columns=export.columns,
        left_behind=export.left_behind,
        notes=export.notes,
        transactions=len(dataset),
        repeated=len(history.frozen),
        algorithm=result.algorithm,
        verdict=result.exposure_with(None, progress).verdict,
        headline=" ".join(
            [
                result.conclusion(progress).sentence(),
                result.headline(),
                *(one.text for one in remarks),
            ]
        ),
        names=dataset.transactions.names,
        crowds=crowds,
        groupings=tuple(grouping.column for grouping, _ in shipment.by_column),
        fresh=shipment.fresh,
        trail=history.trail(result.edits, watched, shipment.by_column, numbers),
        is_written=False,
    )


def export_of(result: "Result", ledger: DeliveryLedger) -> files.Export | None:
    """The latest delivery that was this very result."""
    dataset, everywhere = result.job.dataset, np.arange(len(result.job.dataset))
    for one in reversed(ledger.deliveries):
        if one.data_sha256 != dataset.sha256 or not one.is_written:
            continue
        sent = History(dataset, replace(ledger, deliveries=(one,))).fixed
        if np.array_equal(edits_among(sent, everywhere), edits_among(result.edits, everywhere)):
            return files.Export(Path(one.output), one.output_sha256, one.columns, one.left_behind, one.notes)
    return None
