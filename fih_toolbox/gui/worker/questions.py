"""The worker's answers to the window's questions. Each may be asked while a job is running."""

import heapq
from dataclasses import replace

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.data import info, suggest_support
from fih_toolbox.api.hide import prepare
from fih_toolbox.api.methods import Method, sharing_of
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.borders.task import Task
from fih_toolbox.evaluation.summary import Price
from fih_toolbox.figures.charts.data_charts import item_bars
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.figures.lattice.tree import tree_scene
from fih_toolbox.files.groupings.columns import grouping_columns, holds_items
from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.files.layouts.wide import WideRuns
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import Failure, failure_of
from fih_toolbox.gui.state.values import (
    Catalog,
    ColumnFacts,
    DataFacts,
    Leaving,
    MethodChoice,
    Need,
    Needs,
    Patterns,
    Seen,
)
from fih_toolbox.gui.worker.store import Context, answers
from fih_toolbox.gui.worker.wishes import entry_of, line_needs
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.groupings.running import hide_more
from fih_toolbox.hiding.groupings.terms import Terms
from fih_toolbox.hiding.least_loss.search import Search
from fih_toolbox.hiding.registry import algorithms, broken_plugins
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.progress import SILENT
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import DataFile, Items, Plan, Run
from fih_toolbox.releases.catalog import RULES

_COMPLETIONS = 30
_PREVIEW_CELLS = 60
_MOST_COLUMNS_OFFERED = 500  # Past that, a one-hot file's items are left out by name, when it is read.


@answers(ask.Remember)
def remember(context: Context, runs: tuple[Run, ...], ledger: DeliveryLedger) -> None:
    context.store.ledger = ledger
    context.store.runs.update({run.id: run for run in runs})


@answers(ask.ListAlgorithms)
def catalog(context: Context, with_plugins: bool) -> Catalog:
    if with_plugins:
        hiding, broken = list(algorithms().values()), broken_plugins()
    else:
        hiding, broken = list(BUILTIN), ["Plugins were skipped: loading them ended the background process."]
    methods: list[Method] = [*hiding, *RULES.values()]
    choices = {
        one.name: MethodChoice(one.name, one.title, one.summary, one.source, one.options, sharing_of(one))
        for one in methods
    }
    return Catalog(choices, broken)


@answers(ask.WarmUp)
def warm_up(context: Context) -> None:
    sample = SAMPLES[0]
    job = prepare(sample.data, sample.secrets, sample.min_support)
    problem = job.problem
    lattice_scene(problem.data, problem.frequent, problem)
    done = job.run()
    done.summary()
    lattice_scene(problem.data, problem.frequent, problem, "original", done)
    # On harder data, the default also merges two searches, tries `wba` and adds cover.
    search = Search(problem, problem.ideal, SILENT)
    search.adopt(search.run(effort=0.01).deleted)
    job.run("wba")
    hide_more(problem, Terms((Grouping.by_transaction(problem.data),)), Edits(), SILENT, jointly=False)


@answers(ask.PreviewFile)
def preview(context: Context, source: DataFile) -> tuple[files.Preview, Failure | None]:
    seen = files.preview(source.path, **source.options.as_dict())
    cells = [cells[:_PREVIEW_CELLS] for cells in seen.cells]
    return replace(seen, cells=cells, error=None), failure_of(seen.error) if seen.error else None


@answers(ask.ReadFile)
def read(context: Context, source: DataFile) -> DataFacts:
    dataset = context.read(source)
    data = dataset.transactions
    return DataFacts(
        **vars(info(dataset)),
        sha256=dataset.sha256,
        reading=dataset.options,
        suggested_support=suggest_support(data),
        chart=item_bars(data),
        columns=_column_facts(dataset),
        value_columns=files.value_columns(dataset),
    )


def _column_facts(dataset: files.Dataset) -> tuple[ColumnFacts, ...]:
    runs = dataset.reading.runs
    everything = range(len(dataset.columns))
    usual, regrouping = runs.leaving(None), grouping_columns(dataset, everything)
    is_table = isinstance(runs, WideRuns)
    found = tuple(
        ColumnFacts(
            name,
            place in usual,
            is_table or place not in usual,
            holds_items(dataset, place),
            place in regrouping,
        )
        for place, name in enumerate(dataset.columns)
    )
    if len(found) > _MOST_COLUMNS_OFFERED and dataset.layout == "onehot":
        return ()
    return found if any(one.is_optional or not one.holds_items for one in found) else ()


@answers(ask.CountPatterns)
def patterns(context: Context, plan: Plan) -> Patterns:
    found = context.itemsets(plan)
    return Patterns(found.min_count, len(found))


@answers(ask.CountNeeds)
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
    lines = line_needs(context.job(plan), plan.lines)
    labels = {items: tuple(data.labels[item] for item in ids) for items, ids in ids_of.items()}
    return Needs(
        secrets={secret: by_ids[ids_of[secret]] for secret in plan.secrets}
        | {line: need for line, (_, need) in lines.items()},
        labels=labels | {line: shown for line, (shown, _) in lines.items()},
        targets=len(problem.targets) or int(context.job(plan).has_work),
        doomed=int(
            np.count_nonzero(~problem.is_ideal)
            - np.count_nonzero(problem.secret_supports >= problem.min_count)
        ),
        hide_below=problem.hide_below,
    )


@answers(ask.PriceCover)
def price(context: Context, plan: Plan) -> Price:
    return context.job(plan).price(context)


@answers(ask.CompleteName)
def complete(context: Context, plan: Plan, typed: str) -> list[str]:
    """Names of items that hold the text: those that start with it first, then the most frequent."""
    data, typed = context.dataset(plan).transactions, typed.casefold()
    ranked = (
        (not text.casefold().startswith(typed), -data.item_counts[item], text)
        for texts in filter(None, (data.names, data.descriptions))
        for item, text in enumerate(texts)
        if typed in text.casefold()
    )
    families = [f"[{name}]" for name, _ in plan.settings.families if typed in f"[{name}]".casefold()]
    return families[:_COMPLETIONS] + list(
        dict.fromkeys(text for *_, text in heapq.nsmallest(_COMPLETIONS, ranked))
    )


@answers(ask.ResolveItemsets)
def resolve(
    context: Context, plan: Plan, given: str | tuple[str, ...], any_kind: bool = False
) -> tuple[Items, ...]:
    dataset = context.dataset(plan)
    if any_kind:
        families = files.families_of(dataset, plan.settings.families, plan.settings.family_column)
        statements = (
            files.resolve_secrets(dataset, given, families)
            if isinstance(given, str)
            else [files.parse_secret(dataset, line, families) for line in given]
        )
        return tuple(entry_of(dataset.transactions, one) for one in statements)
    found = (
        files.resolve_itemsets(dataset, given)
        if isinstance(given, str)
        else (files.parse_itemset(dataset.transactions, line) for line in given)
    )
    return tuple(map(dataset.transactions.named, found))


@answers(ask.DrawOriginal)
def original(context: Context, plan: Plan, focus: Items) -> Scene:
    """The lattice in which secrets are chosen. It does not wait for their ceilings."""
    dataset = context.dataset(plan)
    try:
        secrets = context.secrets(plan)
    except FihError:  # The steps say what is wrong with the secrets, and the lattice can do without them.
        secrets = None
    return lattice_scene(dataset.transactions, context.itemsets(plan), focus=focus, secrets=secrets)


@answers(ask.DrawLattices)
def lattices(context: Context, left: str, run_id: str, focus: Items) -> Scene:
    done = context.result(run_id)
    problem = done.job.problem
    return lattice_scene(problem.data, problem.frequent, problem, context.side(left), done, focus)


@answers(ask.DrawTree)
def tree(context: Context, run_id: str, focus: Items) -> Scene:
    return tree_scene(context.release(run_id), focus or None)


@answers(ask.SpellFormula)
def formula(context: Context, plan: Plan) -> str:
    problem = context.job(plan).problem
    return Task(problem.data, problem.min_count, problem.secret_sets).formula()


@answers(ask.MeasureExposure)
def exposure(context: Context, run_id: str) -> Seen:
    done = context.result(run_id)
    seen = _seen(context, done)
    seen.findings.extend(Finding(Severity.NOTE, text) for text in done.victim_sentences())
    return seen


@answers(ask.SeeWhatLeaves)
def leaving(context: Context, run_id: str) -> Leaving:
    done = context.result(run_id)
    planned = Leaving(done.plan_columns()[0])
    context.send_ahead(planned)
    return planned._replace(seen=_seen(context, done))


def _seen(context: Context, done: Shareable) -> Seen:
    exposure = done.exposure_with(None, context)
    verdicts = set(exposure.findings()) - set(exposure.edit_findings())
    return Seen(exposure, [one for one in done.findings(None, context) if one not in verdicts])
