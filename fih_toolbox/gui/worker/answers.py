"""The worker's answers to the window's questions. Each may be asked while a job is running."""

import heapq
from dataclasses import replace
from typing import Any

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.border import Borders
from fih_toolbox.api.data import info
from fih_toolbox.api.hide import prepare
from fih_toolbox.api.release import Release
from fih_toolbox.borders.catalog import DEFAULT_METHOD
from fih_toolbox.borders.task import Task
from fih_toolbox.evaluation.findings import CROWD
from fih_toolbox.figures.charts.data_charts import exposure_chart, item_bars, most_exposed_first
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.lattice.tree import tree_scene
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.state.messages import (
    Choice,
    DataFacts,
    Failure,
    Leaving,
    Need,
    Needs,
    Patterns,
    Seen,
    Sighting,
)
from fih_toolbox.gui.state.wording import failure_of
from fih_toolbox.gui.worker.store import Context
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.registry import algorithms, broken_plugins
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.mining.tracer import trace
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.projects.recipe import DataFile, Items, Plan, Run
from fih_toolbox.releases.catalog import RULES

_SUPPORTS = ("90%", "80%", "60%", "40%", "20%", "10%", "5%", "3%", "2%", "1%", "0.5%", "0.2%", "0.1%")
_SAMPLE_ROWS, _ENOUGH_PATTERNS, _TOO_MANY_PATTERNS = 50_000, 100, 50_000
_COMPLETIONS = 30
_WARNINGS = 5
_PREVIEW_CELLS = 60


def remember(context: Context, runs: tuple[Run, ...]) -> None:
    """Learn of the results that an earlier worker found."""
    context.store.runs.update({run.id: run for run in runs})


def choices(_context: Context, with_plugins: bool) -> tuple[list[Choice], list[str]]:
    """Every algorithm and rule, and a sentence for each plugin that is broken."""
    hiding = algorithms() if with_plugins else {one.name: one for one in BUILTIN}
    broken = (
        broken_plugins()
        if with_plugins
        else ["Plugins were skipped: loading them ended the background process."]
    )
    return [
        Choice(one.name, one.title, one.summary, one.source, tuple(one.options), is_release)
        for is_release, catalog in ((False, hiding), (True, RULES))
        for one in catalog.values()
    ], broken


def warm_up(_context: Context) -> None:
    """Load the kernels that opening a file needs, or compile them, while the user is still choosing one."""
    sample = SAMPLES[0]
    problem = prepare(sample.data, sample.secrets, sample.min_support).problem
    lattice_scene(problem.data, problem.frequent, problem)


def preview(_context: Context, source: DataFile) -> tuple[files.Preview, Failure | None]:
    seen = files.preview(source.path, **source.options.as_dict())
    cells = [cells[:_PREVIEW_CELLS] for cells in seen.cells]
    return replace(seen, cells=cells, error=None), failure_of(seen.error) if seen.error else None


def read(context: Context, source: DataFile) -> DataFacts:
    dataset = context.read(source)
    data = dataset.transactions
    return DataFacts(
        **vars(info(dataset)),
        sha256=dataset.sha256,
        reading=dataset.options,
        suggested_support=_first_support(data),
        chart=item_bars(data),
    )


def _first_support(data: Transactions) -> str:
    """The highest round support that shows a fair number of patterns, judged on a sample of the rows."""
    sample = replace(data, rows=data.rows.take(np.arange(0, len(data), 1 + len(data) // _SAMPLE_ROWS)))
    chosen = "100%"
    for support in _SUPPORTS:
        count = max(2, Threshold.parse(support).count(len(sample)))
        found = trace(sample, count, FREQUENT, _TOO_MANY_PATTERNS)
        if found is None:
            break
        chosen = support if count > 2 or len(sample) < len(data) else "2"
        if count == 2 or np.count_nonzero(found.decode()[0].lengths > 1) >= _ENOUGH_PATTERNS:
            break
    return chosen


def patterns(context: Context, plan: Plan) -> Patterns:
    found = context.itemsets(plan)
    return Patterns(found.min_count, len(found), int(found.sets.lengths.max(initial=0)))


def needs(context: Context, plan: Plan) -> Needs:
    problem, dataset = context.job(plan).problem, context.dataset(plan)
    data, frequent = problem.data, problem.frequent
    rows = dict(zip(problem.targets, problem.needs.tolist(), strict=True))
    index = context.derived(
        plan, "index", lambda _: RowIndex(frequent.sets, np.arange(len(data.names), dtype=np.int32))
    )
    holding = index.supports(problem.secret_sets) - (problem.secret_supports >= problem.min_count)
    by_ids = {
        ids: Need(support, rows.get(ids, 0), supersets)
        for ids, support, supersets in zip(
            problem.secret_sets, problem.secret_supports.tolist(), holding.tolist(), strict=True
        )
    }

    listed = (*plan.secrets, *plan.settings.keep, *((item,) for item in plan.settings.protect))
    ids_of = {items: tuple(sorted(files.resolve_items(dataset, items).tolist())) for items in listed}
    return Needs(
        secrets={secret: by_ids[ids_of[secret]] for secret in plan.secrets},
        labels={items: tuple(data.labels[item] for item in ids) for items, ids in ids_of.items()},
        targets=len(problem.targets),
        doomed=int(
            np.count_nonzero(~problem.is_ideal)
            - np.count_nonzero(problem.secret_supports >= problem.min_count)
        ),
        hide_below=problem.hide_below,
        margin=problem.margin,
    )


def complete(context: Context, plan: Plan, typed: str) -> list[str]:
    """Names of items that hold the text: those that start with it first, then the most frequent."""
    data, typed = context.dataset(plan).transactions, typed.casefold()
    ranked = (
        (not text.casefold().startswith(typed), -data.item_counts[item], text)
        for texts in filter(None, (data.names, data.descriptions))
        for item, text in enumerate(texts)
        if typed in text.casefold()
    )
    return list(dict.fromkeys(text for *_, text in heapq.nsmallest(_COMPLETIONS, ranked)))


def resolve(context: Context, plan: Plan, given: str | list[str]) -> tuple[Items, ...]:
    """The itemsets of a file, or of typed lines."""
    dataset = context.dataset(plan)
    found = (
        files.resolve_itemsets(dataset, given)
        if isinstance(given, str)
        else (files.parse_itemset(dataset.transactions, line) for line in given)
    )
    return tuple(map(dataset.transactions.named, found))


def original(context: Context, plan: Plan, focus: Items) -> Scene:
    """The lattice in which secrets are chosen. It does not wait for their ceilings."""
    dataset = context.dataset(plan)
    try:
        secrets = context.secrets(plan)
    except FihError:  # The steps say what is wrong with the secrets, and the lattice can do without them.
        secrets = None
    return lattice_scene(dataset.transactions, context.itemsets(plan), focus=focus, secrets=secrets)


def lattice(context: Context, plan: Plan, left: str, right: str, focus: Items) -> Scene:
    """A side is "original", "ideal" or a run's id."""
    problem = context.job(plan).problem
    return lattice_scene(
        problem.data, problem.frequent, problem, context.side(left), context.side(right), focus
    )


def tree(context: Context, run_id: str, focus: Items) -> Scene:
    done: Any = context.result(run_id)
    return tree_scene(done, focus or None)


def formula(context: Context, plan: Plan) -> str:
    problem = context.job(plan).problem
    task = Task(problem.data, problem.min_count, problem.secret_sets, problem.frequent)
    return Borders(task, DEFAULT_METHOD, problem.border.sets, 0.0, 0).formula


def exposure(context: Context, run_id: str) -> Seen:
    done = context.result(run_id)
    if isinstance(done, Release):
        lines = [*(one.text for one in done.findings()), *done.victim_sentences()]
        return Seen(None, tuple(map(Sighting, lines)))
    found = context.exposure(run_id)
    return Seen(
        exposure_chart(found, done.job.problem.hide_below),
        (
            *(Sighting(one.text) for one in found.edit_findings()),
            *(Sighting(one.sentence(found.min_count), one.items) for one in most_exposed_first(found)),
        ),
    )


def leaving(context: Context, run_id: str, columns: list[str] | None) -> Leaving:
    done = context.result(run_id)
    if isinstance(done, Release):
        lines = tuple(one.text for one in done.findings()[:_WARNINGS])
        return Leaving(warnings=lines) if done.as_published else Leaving(remarks=lines)
    dataset = done.job.dataset
    planned = Leaving(dataset.columns, files.plan_columns(dataset, columns)[0])
    context.part(planned._replace(remarks=("Measuring…",), is_whole=False))
    found = context.exposure(run_id, columns)
    findable = [one for one in found.secrets if one.reappears_at]
    plainest = min(findable, key=lambda one: CROWD + 1 if one.among is None else one.among, default=None)
    lead = "The easiest secret to find again: " * (len(found.secrets) > 1)
    remarks = (lead + plainest.sentence(found.min_count),) if plainest else ()
    warnings = [one.text for one in found.edit_findings()]
    more = [f"And {len(warnings) - _WARNINGS:,} more."] * (len(warnings) > _WARNINGS)
    return planned._replace(remarks=remarks, warnings=(*warnings[:_WARNINGS], *more))
