"""The worker's long work: running an algorithm, and writing files."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fih_toolbox import files
from fih_toolbox.api import synthesize as synthesizing
from fih_toolbox.api.compare import compare, compare_borders
from fih_toolbox.api.methods import pack
from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.api.synthesize import check_baskets_output
from fih_toolbox.experiments.results import Comparison
from fih_toolbox.figures import saving
from fih_toolbox.figures.report.build import build_report
from fih_toolbox.gui.state.messages import SweepOrder
from fih_toolbox.gui.worker.store import Context
from fih_toolbox.model.errors import InputError
from fih_toolbox.projects.recipe import Items, Plan, Run
from fih_toolbox.releases.catalog import RULES

Inputs = tuple[str, ...]

# Thresholds stand apart by semicolons, spaces or commas, but the comma of 0,5% is part of its number.
_LISTED = re.compile(r"\s*;\s*|,?\s+(?![%\s])|(?<=%),")


def run(context: Context, asked: Run) -> Run:
    """Run an algorithm or, given its edits, check them and measure them again."""
    problem = context.job(asked.plan).problem
    if not len(problem.targets):
        raise InputError(f"There is nothing to hide: no secret is in {problem.hide_below:,} baskets or more.")
    context.store.runs[asked.id] = asked
    done = context.result(asked.id)
    context.report("Measuring the result")
    summary = {
        **asdict(done.metrics),
        "status": done.status,
        "gap": done.hiding.gap,
        "lower_bound": done.hiding.lower_bound,
        "secrets": len(problem.secrets),
        "ideal": len(problem.ideal),
        "lost_keeps": [problem.data.describe(itemset) for itemset in done.outcome.lost_keeps],
        "provable": [proof.sentence() for proof in done.provable] if isinstance(done, Release) else [],
    }
    context.store.runs[asked.id] = replace(asked, summary=summary, saved=pack(done))
    return context.store.runs[asked.id]


def sweep(context: Context, order: SweepOrder) -> None:
    """Each run is sent as it ends. The recipient's lowest support is left out: it suits one support only."""
    plan, settings = order.plan, order.plan.in_force
    if order.axis == "min_count":
        supports = order.values if ":" in order.values else _LISTED.split(order.values.strip(",; "))
        given: dict[str, Any] = {"sensitive": plan.secrets, "min_support": supports}
    else:
        given = {"draw": re.findall(r"[^,;\s]+", order.values), "min_support": plan.support}
    given |= {
        "repeats": order.repeats,
        "seed": plan.settings.seed,
        "on_run": context.part,
        "progress": context,
    }
    if order.of_borders:
        compare_borders(context.dataset(plan), **given)
        return
    if order.axis == "min_count":
        given |= {"keep": plan.settings.keep, "protect": plan.settings.protect}
    options = {
        name: own for name, own in order.options.items() if name in order.algorithms and name not in RULES
    }
    given |= {"margin": settings.margin, "as_published": plan.as_published, "options": options}
    compare(context.dataset(plan), algorithms=order.algorithms, **given)


def synthesize(context: Context, run_id: str, release_path: str, seed: int, path: str, inputs: Inputs) -> str:
    """Build baskets from the release in a file, or else from a run's. Gives what there is to say of them."""
    check_baskets_output(path, True, tuple(map(Path, filter(None, (*inputs, release_path)))))
    given: Any = release_path or context.result(run_id)
    built = synthesizing.synthesize(given, seed=seed, progress=context)
    return " ".join((*built.sentences(), *built.save(path, force=True, progress=context)))


def save_sweep(_context: Context, runs: list[dict[str, Any]], path: str, inputs: Inputs) -> None:
    Comparison(runs, len(runs), tuple(map(Path, inputs))).save(path, force=True)


def export(context: Context, run_id: str, path: str, columns: Any, force: bool, inputs: Inputs) -> Any:
    """Gives what a report needs to know of the file."""
    done = context.result(run_id)
    context.make_room(context.store.runs[run_id].plan)
    guarded = replace(done.job, inputs=tuple(map(Path, inputs)))  # An export replaces none of them.
    done = replace(done, job=guarded)
    return done.save(path, columns=columns, force=force, progress=context)


def report(
    context: Context, run_id: str, others: list[str], written: Any, columns: Any, path: str, inputs: Inputs
) -> None:
    """`written` is what `export` gave for these `columns`, if the run has been exported."""
    saving.check_report_output(path, True, inputs)
    done, rivals = context.result(run_id), [context.store.runs[other] for other in others]
    summaries = [{**rival.summary, "algorithm": rival.algorithm} for rival in rivals]
    exposure = context.exposure(run_id, columns) if isinstance(done, Result) else None
    made = build_report(done, written, summaries, exposure=exposure, progress=context)
    saving.write_report(made, path, True, inputs)


def save_figure(_context: Context, figure: Any, path: str, inputs: Inputs) -> None:
    saving.save_figure(figure, path, True, inputs)


def save_itemsets(
    context: Context, plan: Plan, itemsets: tuple[Items, ...], path: str, inputs: Inputs
) -> None:
    dataset = context.dataset(plan)
    files.write_itemsets(path, dataset.transactions, files.resolve_itemsets(dataset, itemsets), True, inputs)


def save_rows(
    _context: Context, header: list[str], rows: list[tuple[Any, ...]], path: str, inputs: Inputs
) -> None:
    files.write_table(
        path, header, [["n/a" if cell is None else cell for cell in row] for row in rows], True, inputs
    )
