"""The worker's answers about rules, links and families."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.data import at_family_level
from fih_toolbox.api.keywords import as_statements
from fih_toolbox.api.result import Result
from fih_toolbox.evaluation.link_offers import link_offer
from fih_toolbox.evaluation.summary import LinkOffer
from fih_toolbox.figures.charts.link_graph import link_graphs, strongest_links
from fih_toolbox.figures.charts.values import LinkGraph, RuleDot, RulePlot
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Column, FamilyListing, FoundItem, Line
from fih_toolbox.gui.worker.records import Listed, Records
from fih_toolbox.gui.worker.store import Context, answers
from fih_toolbox.gui.worker.tables import (
    COUNT,
    LIFT,
    SHARE,
    TableColumns,
    builds,
    matching,
    pattern_table,
    table_of,
)
from fih_toolbox.gui.worker.wishes import entry_of
from fih_toolbox.mining.miner import mine
from fih_toolbox.mining.pairs import ordinary_lift
from fih_toolbox.mining.rules import find_rules
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.settings import FamilyLists, Items
from fih_toolbox.model.statements import (
    Kind,
    Pattern,
    Statement,
    Term,
    pattern_of,
    read_confidence,
    read_lift,
)
from fih_toolbox.projects.recipe import Plan

_MOST_DOTS, _MOST_FOUND = 1500, 1000


@builds(ask.RuleRows)
def _rules(
    context: Context, plan: Plan, confidence: str, lift: float, terms: tuple[str, ...], one_item: bool
) -> Records:
    data = context.dataset(plan).transactions
    least = read_confidence(confidence)
    rules = context.derived(
        plan,
        f"rules {least} {one_item}",
        lambda found: find_rules(found, least, one_item, progress=context).by_confidence(),
    )
    sets, counts, shown = rules.frequent.sets, rules.counts, rules.lifts >= lift
    for term in terms:
        shown &= (sets.totals(matching(data, term)) > 0)[rules.whole]
    left, right = sets.take(rules.left), sets.take(rules.right)
    columns: TableColumns = {
        Column("If a basket has"): Listed(left),
        Column("It also has"): Listed(right),
        Column("Support", COUNT, "The baskets that hold both sides", widest=f"{len(data):,}"): counts.take,
        Column("Share", SHARE, "Of all baskets", is_spare=True): lambda records: counts[records] / len(data),
        Column(
            "Confidence", "{:.1%}", "Of the baskets with the left side, those that hold both"
        ): rules.confidences.take,
        LIFT: rules.lifts.take,
    }

    def entries(records: Array) -> list[Items]:
        sides = zip(left.take(records), right.take(records), strict=True)
        return [entry_of(data, Statement(Kind.RULE, pattern_of(a), pattern_of(b))) for a, b in sides]

    return Records(data, columns, np.flatnonzero(shown).astype(np.int32), entries)


@answers(ask.PlotRules)
def plot_rules(context: Context, query: ask.RuleRows) -> RulePlot | None:
    """The most confident, and an even sample of the rest."""
    table = table_of(context, query)
    total = len(table.order)
    first = _MOST_DOTS // 10
    if not total:
        return None
    order = np.append(table.order[:first], table.order[first :: 1 + total // _MOST_DOTS])
    dots = tuple(
        RuleDot(row.items, f"{row.cells[0]} -> {row.cells[1]}", row.cells[2], row.cells[4], row.cells[5])
        for row in replace(table, order=order).rows(0, len(order))
    )
    sample = f"A sample of {len(dots):,} of the {total:,}. " if len(dots) < total else ""
    return RulePlot("Support against confidence", f"{sample}Click a rule to mark it as a secret.", dots)


@builds(ask.FamilyRows)
def _by_family(
    context: Context, plan: Plan, families: FamilyLists, column: str | None, asked: ask.PatternRows
) -> Records:
    dataset = context.dataset(plan)
    own = dataset.transactions
    members = files.families_of(dataset, families, column)
    key = f"families {hash((families, column))}"
    data = context.derived(plan, key, lambda _: at_family_level(dataset, families, column))
    found = context.derived(
        plan, f"{key} {asked.kind}", lambda one: mine(data, one.min_count, asked.kind, progress=context)
    )
    table = pattern_table(data, found, found.commonest_first(), found.log_lifts(data.item_counts), asked)
    terms = {f"[{name}]": Term(items, f"[{name}]") for name, items in members.items()}

    def pattern(names: Iterable[str]) -> Pattern:
        return tuple(sorted(terms.get(name) or Term(own.ids([name])) for name in names))

    def entries(records: Array) -> list[Items]:
        return [entry_of(own, Statement(Kind.ITEMSET, pattern(one.items))) for one in found.take(records)]

    return replace(table, entries=entries)


@answers(ask.DrawLinks)
def draw_links(context: Context, plan: Plan, run_id: str) -> tuple[LinkGraph | None, LinkGraph | None]:
    data = context.dataset(plan).transactions
    try:
        secrets = [one.statement for one in context.job(plan).problem.secrets] if plan.sensitive else []
        ordinary = read_lift(plan.settings.max_lift) if plan.settings.max_lift else ordinary_lift(data)
    except FihError:  # The steps say what is wrong, and the graph can do without the secrets.
        secrets, ordinary = [], ordinary_lift(data)
    links = strongest_links(data, context.itemsets(plan), secrets)
    if not links:
        return None, None
    done = context.result(run_id) if run_id else None
    key_of = _marked_as(context, plan) if secrets else lambda link: entry_of(data, link)
    before, after = link_graphs(
        data, links, key_of, float(ordinary), done.outcome.change if isinstance(done, Result) else None
    )
    joined = {one.terms for one in secrets}
    marked = frozenset(key_of(link) for link in links if link.terms in joined)
    before = replace(before, secrets=marked, note="Click a line to make its products look unrelated.")
    return before, after and replace(after, secrets=marked, note="A dashed line is no longer a link.")


def _marked_as(context: Context, plan: Plan) -> Callable[[Statement], Items]:
    """A click on an edge that is a link already must unmark it, whichever way round it was typed."""
    dataset = context.dataset(plan)
    data = dataset.transactions
    stated = as_statements(dataset, plan.lines, plan.settings)
    typed = {one.terms: entry_of(data, one) for one in stated if one.kind == Kind.LINK}
    return lambda link: typed.get(link.terms) or entry_of(data, link)


@answers(ask.OfferLink)
def offer_link(context: Context, plan: Plan, pair: Items) -> tuple[LinkOffer, Line] | None:
    """None for a pair that needs no hiding."""
    problem = context.job(plan).problem
    ids = files.resolve_itemsets(context.dataset(plan), [pair])
    if (target := int(SetIndex(problem.targets).find(ids)[0])) < 0:
        return None
    left, right = pattern_of(ids.items.tolist())
    line = files.write_statement(problem.data, Statement(Kind.LINK, (left,), (right,)))
    return link_offer(problem, target), Line((line,))


@answers(ask.FindItems)
def find_items(context: Context, plan: Plan, typed: str) -> tuple[list[FoundItem], int]:
    """The commonest items that match any part of the text, and how many match in all."""
    dataset = context.dataset(plan)
    data = dataset.transactions
    parts = [part.strip() for part in typed.split(",") if part.strip()]
    wildcards = [part if "*" in part else f"*{part}*" for part in parts or ["*"]]
    found = {item for wildcard in wildcards for item in dataset.reading.vocabulary.like(wildcard)}
    ranked = sorted(found, key=lambda item: (-data.item_counts[item], item))[:_MOST_FOUND]
    return [FoundItem(data.names[k], data.labels[k], int(data.item_counts[k])) for k in ranked], len(found)


@answers(ask.ListFamilies)
def list_families(
    context: Context, plan: Plan, families: FamilyLists, column: str | None
) -> list[FamilyListing]:
    dataset = context.dataset(plan)
    data = dataset.transactions
    absent = files.absent_members(dataset, families)
    return [
        FamilyListing(
            name,
            tuple(FoundItem(data.names[k], data.labels[k], int(data.item_counts[k])) for k in members),
            tuple(absent.get(name, ())),
        )
        for name, members in sorted(files.families_of(dataset, families, column).items())
    ]


@answers(ask.ReadFamilies)
def read_families(context: Context, path: str) -> FamilyLists:
    return files.read_families(path)


@answers(ask.SaveFamilies)
def save_families(context: Context, to: ask.Output, families: FamilyLists) -> None:
    files.write_families(to.path, families, True, to.inputs)


@answers(ask.ListColumns)
def list_columns(context: Context, plan: Plan) -> Items:
    dataset = context.dataset(plan)
    return dataset.columns if dataset.layout == "long" else ()
