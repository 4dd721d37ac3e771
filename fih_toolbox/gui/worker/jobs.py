"""The worker's long work: running an algorithm, and writing files."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from fih_toolbox import files
from fih_toolbox.api.advice.note import recipient_note
from fih_toolbox.api.compare import compare, compare_borders
from fih_toolbox.api.deliveries import run as deliveries
from fih_toolbox.api.deliveries.recording import Keeper, deliver, export_of
from fih_toolbox.api.methods import pack
from fih_toolbox.api.outside import Outside
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.api.synthesize import check_baskets_output, synthesize
from fih_toolbox.experiments.results import Comparison, RunRecord
from fih_toolbox.figures import saving
from fih_toolbox.figures.charts.values import Chart
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.report.build import build_report
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.requests import Axis, Output
from fih_toolbox.gui.state.values import Exported, Line, Repeated
from fih_toolbox.gui.worker.store import Context, answers
from fih_toolbox.model.errors import InputError
from fih_toolbox.projects.history import History
from fih_toolbox.projects.recipe import Items, Plan, Run
from fih_toolbox.projects.storage import read_project

# Thresholds are separated by semicolons, spaces or commas, but the comma of 0,5% is part of its number.
_LISTED = re.compile(r"\s*;\s*|,?\s+(?![%\s])|(?<=%),")


@answers(ask.RunMethod)
def run(context: Context, asked: Run) -> Run:
    """Run an algorithm or, given its edits, check them and measure them again."""
    job = context.job(asked.plan)
    problem = job.problem
    if not job.has_work and not (job.terms and len(job.terms.frozen)):
        raise InputError(f"There is nothing to hide: no secret is in {problem.hide_below:,} baskets or more.")
    context.store.runs[asked.id] = asked
    done = context.result(asked.id)
    context.report("Measuring the result")
    context.make_room(asked.plan)
    if isinstance(done, Outside) and asked.file:
        asked = replace(asked, file=replace(asked.file, sha256=done.sha256))
    else:
        asked = replace(asked, saved=pack(done))
    context.store.runs[asked.id] = replace(asked, summary=done.summary(context))
    return context.store.runs[asked.id]


@answers(ask.RunSweep)
def sweep(
    context: Context, plan: Plan, axis: Axis, values: str, repeats: int, entrants: dict[str, Any] | None
) -> list[RunRecord]:
    """The recipient's lowest support is left out: it suits one support only."""
    given: dict[str, Any] = {"repeats": repeats, "seed": plan.settings.seed, "progress": context}
    given["on_run"] = lambda record: context.send_ahead([record])
    settings = replace(
        plan.in_force, hide_below=None, columns=(), also_key=(), pseudonyms=(), fresh_pseudonyms=False
    )
    if axis == "min_count":
        supports = values if ":" in values else _LISTED.split(values.strip(",; "))
        given |= {"sensitive": plan.sensitive, "min_support": supports}
    else:
        given |= {"draw": re.findall(r"[^,;\s]+", values), "min_support": plan.support}
        settings = replace(settings, keep=(), protect=())  # They may clash with random secrets.
    if entrants is None:
        return compare_borders(context.dataset(plan), **given).runs
    given |= {**vars(settings), "as_published": plan.as_published, "options": entrants}
    return compare(context.dataset(plan), algorithms=list(entrants), **given).runs


@answers(ask.SynthesizeBaskets)
def synthesize_baskets(context: Context, to: Output, run_id: str, release_path: str, seed: int) -> str:
    check_baskets_output(to.path, True, tuple(map(Path, filter(None, (*to.inputs, release_path)))))
    built = synthesize(release_path or context.release(run_id), seed=seed, progress=context)
    return " ".join((*built.sentences(), *built.save(to.path, force=True, progress=context)))


@answers(ask.SaveSweep)
def save_sweep(context: Context, to: Output, runs: list[RunRecord]) -> None:
    Comparison(runs, len(runs), tuple(map(Path, to.inputs))).save(to.path, force=True)


@answers(ask.ExportRun)
def export(context: Context, to: Output, run_id: str, project: str, force: bool, resend: bool) -> Exported:
    files.check_output(to.path, force, to.inputs)
    done = context.result(run_id)
    asked = context.store.runs[run_id]
    ledger = context.store.ledger
    context.make_room(asked.plan)
    if not isinstance(done, Result):
        return Exported(done.save(to.path, force=force, progress=context), ledger)
    if project:  # A script may have delivered from it meanwhile.
        ledger = ledger.merged(read_project(project).ledger)
    history = History(done.job.dataset, ledger, resend)
    sent = deliver(done, to.path, history, Keeper(project) if project else None, force, context)
    if sent.result.edits is done.edits:
        return Exported(sent.export, sent.ledger)
    written = Run(
        asked.plan,
        asked.algorithm,
        asked.options,
        summary=sent.result.summary(context),
        saved=pack(sent.result),
    )
    context.store.runs[written.id] = written
    return Exported(sent.export, sent.ledger, written)


@answers(ask.RunProject)
def run_project(
    context: Context,
    project: str,
    data: str,
    folder: str,
    force: bool,
    resend: bool,
    renamed: tuple[tuple[str, str], ...],
    not_renamed: Items,
) -> Repeated:
    done = deliveries.run(
        project,
        data,
        folder,
        force=force,
        resend=resend,
        renamed=dict(renamed),
        not_renamed=not_renamed,
        progress=context,
    )
    ledger = read_project(project).ledger
    return Repeated(
        ledger, str(done.export.path), ledger.deliveries[-1].headline, done.result.conclusion(context).is_safe
    )


@answers(ask.SaveReport)
def report(
    context: Context, to: Output, run_id: str, rivals: tuple[str, ...], written: files.Export | None
) -> None:
    saving.check_report_output(to.path, True, to.inputs)
    done = context.result(run_id)
    others = [context.store.runs[rival] for rival in rivals]
    written = written or _recorded_export(context, done)
    records = [{**one.summary.record(), "algorithm": one.algorithm} for one in others if one.summary]
    saving.write_report(build_report(done, written, records, progress=context), to.path, True, to.inputs)


@answers(ask.SaveNote)
def note(context: Context, to: Output, run_id: str, written: files.Export | None) -> None:
    files.check_output(to.path, True, to.inputs)
    done = context.result(run_id)
    written = written or _recorded_export(context, done)
    recipient_note(done, to.path, written, force=True)


def _recorded_export(context: Context, done: Shareable) -> files.Export | None:
    """The ledger records deliveries of rows only."""
    return export_of(done, context.store.ledger) if isinstance(done, Result) else None


@answers(ask.SaveFigure)
def save_figure(context: Context, to: Output, figure: Scene | Chart, size: saving.Size | None) -> None:
    saving.save_figure(figure, to.path, True, to.inputs, size=size)


@answers(ask.SaveItemsets)
def save_itemsets(context: Context, to: Output, plan: Plan, itemsets: tuple[Items, ...]) -> None:
    dataset = context.dataset(plan)
    found = files.resolve_itemsets(dataset, [one for one in itemsets if not isinstance(one, Line)])
    lines = [one[0] for one in itemsets if isinstance(one, Line)]
    files.write_itemsets(to.path, dataset.transactions, found, True, to.inputs, lines)


@answers(ask.SaveCells)
def save_cells(context: Context, to: Output, header: list[str], rows: list[tuple[Any, ...]]) -> None:
    cells = [["n/a" if cell is None else cell for cell in row] for row in rows]
    files.write_table(to.path, header, cells, True, to.inputs)
