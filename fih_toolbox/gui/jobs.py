"""The worker's long jobs, which take turns: running an algorithm, and writing files."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fih_toolbox import files
from fih_toolbox.api.releasing import Release
from fih_toolbox.api.result import Result
from fih_toolbox.figures import saving
from fih_toolbox.figures.report import report as write_report
from fih_toolbox.gui.plan import Items, Plan, Run
from fih_toolbox.gui.store import Context, edits_of
from fih_toolbox.model.errors import InputError

Inputs = tuple[str, ...]


def run(context: Context, asked: Run) -> Run:
    """Run an algorithm or, given its edits, check them and measure them again."""
    problem = context.job(asked.plan).problem
    if not len(problem.targets):
        raise InputError(f"There is nothing to hide: no secret is in {problem.hide_below:,} baskets or more.")
    context.store.runs[asked.id] = asked
    done = context.result(asked.id)
    context.report("Measuring the result")
    edits, is_release = edits_of(done), isinstance(done, Release)
    summary = {
        **asdict(done.metrics),
        "status": done.status,
        "gap": None if is_release else edits.gap,
        "lower_bound": None if is_release else edits.lower_bound,
        "secrets": len(problem.secrets),
        "ideal": len(problem.ideal),
        "lost_keeps": [problem.data.describe(itemset) for itemset in done.outcome.lost_keeps],
        "provable": len(done.provable) if isinstance(done, Release) else 0,
    }
    context.store.runs[asked.id] = replace(asked, summary=summary, edits=edits, seconds=done.seconds)
    return context.store.runs[asked.id]


def export(context: Context, run_id: str, path: str, columns: Any, force: bool, inputs: Inputs) -> Any:
    """Gives what a report needs to know of the file."""
    done = _guarding(context.result(run_id), inputs)
    if isinstance(done, Release):
        done.save(path, force=force, progress=context)
        return path
    return done.save(path, columns=columns, force=force, progress=context)


def report(context: Context, run_id: str, others: list[str], written: Any, path: str, inputs: Inputs) -> None:
    done, rivals = _guarding(context.result(run_id), inputs), [context.store.runs[other] for other in others]
    summaries = [{**rival.summary, "algorithm": rival.algorithm} for rival in rivals]
    write_report(done, path, written, others=summaries, force=True, progress=context)


def save_figure(_context: Context, figure: Any, path: str, inputs: Inputs) -> None:
    saving.save_figure(figure, path, True, inputs)


def save_itemsets(
    context: Context, plan: Plan, itemsets: tuple[Items, ...], path: str, inputs: Inputs
) -> None:
    dataset = context.dataset(plan)
    files.write_itemsets(path, dataset.transactions, files.resolve_itemsets(dataset, itemsets), True, inputs)


def _guarding(done: Result | Release, inputs: Inputs) -> Result | Release:
    """The same result, told of the files that the window read, which an export must not replace."""
    return replace(done, job=replace(done.job, inputs=tuple(map(Path, inputs))))


def save_rows(
    _context: Context, header: list[str], rows: list[tuple[Any, ...]], path: str, inputs: Inputs
) -> None:
    files.write_table(
        path, header, [["n/a" if cell is None else cell for cell in row] for row in rows], True, inputs
    )
