"""The worker's tables: what each one lists, and the window's requests for them."""

from collections.abc import Callable
from functools import partial
from typing import Concatenate, ParamSpec

import numpy as np

from fih_toolbox.api.aligned import AlignedBorders, align
from fih_toolbox.files.dataset import Dataset
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.requests import Output, Query
from fih_toolbox.gui.state.values import PAGE_ROWS, Column, Page, TableRow
from fih_toolbox.gui.state.wording import quoted_name, titled
from fih_toolbox.gui.worker.records import CellMaker, Listed, Records, lengths_of
from fih_toolbox.gui.worker.store import Context, answers
from fih_toolbox.mining.lookup import rows_of
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets, ordered
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.projects.recipe import Items, Plan

COUNT, SHARE = "{:,}", "{:.2%}"
LIFT = Column("Lift", "{:,.2f}", "How many times more often its items meet than by chance", widest="9,999.00")
_DECOY = Column("Decoy", COUNT, "1 for a pattern that was hidden as cover for a secret")
_KEPT = Column("Asked to keep", COUNT, "1 for a pattern that you asked to keep")
_BORDERS = (
    Column("Original", tip="Whether it is on the border before hiding", sortable=False),
    Column(
        "Ideal", tip="The border if only the secrets went: new or gone, against the original", sortable=False
    ),
    Column("Achieved", tip="The border of this result: new or gone, against the ideal", sortable=False),
)

P = ParamSpec("P")
TableColumns = dict[Column, Listed | CellMaker]
Builder = Callable[Concatenate[Context, P], Records]
_BUILDERS: dict[object, Builder[...]] = {}


def builds(query: Callable[P, Query]) -> Callable[[Builder[P]], Builder[P]]:
    """As `answers`, for the function that makes a kind of table."""
    return lambda function: _BUILDERS.setdefault(query, function)


@answers(ask.FetchPage)
def page(context: Context, query: Query, start: int) -> Page:
    table = table_of(context, query)
    return Page(start, len(table.order), tuple(table.columns), table.rows(start, start + PAGE_ROWS))


@answers(ask.FetchRows)
def rows(context: Context, query: Query, spans: tuple[range, ...]) -> list[TableRow]:
    table = table_of(context, query)
    return [row for span in spans for row in table.rows(span.start, span.stop)]


@answers(ask.LocateItemset)
def locate(context: Context, query: Query, items: Items) -> int | None:
    """The row of an itemset, if the table has it."""
    table = table_of(context, query)
    return None if table.entries else table.row_of(np.array(table.data.ids(items), np.int32))


@answers(ask.SaveQuery)
def save(context: Context, to: Output, query: Query) -> None:
    # Late, so that starting does not wait for Arrow.
    from fih_toolbox.files.io.arrow import strings
    from fih_toolbox.files.listings.tables import NamedSets, Table, save_table

    table = table_of(context, query)
    names = strings(map(quoted_name, table.data.labels))
    columns = [
        NamedSets(one.sets, names) if isinstance(one, Listed) else one for one in table.columns.values()
    ]
    titles = [column.title for column in table.columns]
    save_table(to.path, Table(titles, columns, table.order), True, to.inputs, context)


def table_of(context: Context, query: Query) -> Records:
    return context.store.tables.get(query, lambda: _BUILDERS[type(query)](context, **vars(query)))


@builds(ask.SortedRows)
def _sorted(context: Context, query: Query, column: int, descending: bool) -> Records:
    return table_of(context, query).sorted_by(column, descending)


@builds(ask.PatternRows)
def _patterns(
    context: Context,
    plan: Plan,
    terms: tuple[str, ...] = (),
    shortest: int = 1,
    longest: int | None = None,
    kind: str = "frequent",
) -> Records:
    data, found = context.dataset(plan).transactions, context.itemsets(plan)
    order = context.derived(plan, "order", Itemsets.commonest_first)
    if kind != "frequent":
        order = order[context.outline(plan).mask(kind, context)[order]]
    log_lifts = context.derived(plan, "lifts", lambda _: found.log_lifts(data.item_counts))
    return pattern_table(data, found, order, log_lifts, ask.PatternRows(plan, terms, shortest, longest))


def pattern_table(
    data: Transactions, found: Itemsets, order: Array, log_lifts: Array, asked: ask.PatternRows
) -> Records:
    """Those of `order` that have the terms and the length that were asked for."""
    sets, counts = found.sets, found.counts
    if asked.terms or asked.shortest > 1 or asked.longest:
        lengths = sets.lengths
        shown = (lengths >= asked.shortest) & (lengths <= (asked.longest or len(data.names)))
        for term in asked.terms:
            shown &= sets.totals(matching(data, term)) > 0
        order = order[shown[order]]
    columns: TableColumns = {
        Column("Pattern"): Listed(sets),
        Column("Items", COUNT, is_spare=True): lengths_of(sets),
        Column("Support", COUNT, "The baskets that hold it", widest=f"{len(data):,}"): counts.take,
        Column("Share", SHARE, "Of all baskets", is_spare=True): lambda records: counts[records] / len(data),
        LIFT: lambda records: np.exp(log_lifts[records]),
    }
    return Records(data, columns, order)


def matching(data: Transactions, term: str) -> Array:
    """The item of exactly that name if there is one, or else those whose names hold the text."""
    term = term.casefold()
    texts = [(a.casefold(), b.casefold()) for a, b in zip(data.names, data.labels, strict=True)]
    exact = np.array([term in pair for pair in texts])
    return exact if exact.any() else np.array([term in name or term in label for name, label in texts])


@builds(ask.BasketRows)
def _transactions(context: Context, plan: Plan, holding: Items) -> Records:
    data = context.dataset(plan).transactions
    columns: TableColumns = {
        Column("Number", COUNT, widest=f"{len(data):,}"): lambda records: records + 1,
        Column("Items", COUNT): lengths_of(data.rows),
        Column("Basket", sortable=False): Listed(data.rows, are_baskets=True),
    }
    if holding:
        return Records(data, columns, rows_of(data).holders(Sets.of([data.ids(holding)])).items)
    return Records(data, columns, np.arange(len(data), dtype=np.int32))


def _among(sets: Sets, index: SetIndex) -> CellMaker:
    return lambda records: (index.find(sets.take(records)) >= 0).astype(np.int8)


@builds(ask.LostRows)
def _lost(context: Context, run_id: str) -> Records:
    done = context.result(run_id)
    problem, outcome = done.job.problem, done.outcome
    ideal = problem.ideal
    columns: TableColumns = {
        Column("Pattern"): Listed(ideal.sets),
        Column("Before", COUNT, "Its support in the original"): ideal.counts.take,
    }
    if done.metrics.rows_changed is not None:
        columns[Column("After", COUNT, "Its support in the result")] = outcome.ideal_supports.take
    for flag, sets in ((_DECOY, done.decoys.sets), (_KEPT, outcome.lost_keeps)):
        if len(sets):
            columns[flag] = _among(ideal.sets, SetIndex(sets))
    return Records(problem.data, columns, ideal.commonest_first(np.flatnonzero(outcome.is_lost)))


@builds(ask.ChangedRows)
def _changed_rows(context: Context, run_id: str) -> Records:
    done = context.result(run_id)
    dataset, change, deletions = done.job.dataset, done.outcome.change, done.hiding.edits.deletions
    deleted = Sets(np.append(np.searchsorted(deletions.rows, change.rows), len(deletions)), deletions.items)
    widest = dataset.locate([len(dataset) - 1])[0][:40]
    where = Column("Where", tip="In the original file", sortable=False, widest=widest)

    def locate(records: Array) -> list[str]:
        """Another tool's file can have rows that the original lacks."""
        rows = change.rows[records]
        places = dataset.locate(np.minimum(rows, len(dataset) - 1))
        return [place if row < len(dataset) else "Added" for row, place in zip(rows, places, strict=True)]

    columns: TableColumns = {where: locate}
    if change.left_out == len(change.rows):
        columns[Column("Items", COUNT)] = lengths_of(change.before)
        columns[Column("Row left out", sortable=False)] = Listed(change.before, are_baskets=True)
    else:
        if len(done.hiding.edits.moves):
            columns[Column("Moves", sortable=False)] = _moves(dataset, done.hiding.edits, deleted)
        else:
            columns[Column("Deleted", sortable=False)] = Listed(deleted, are_baskets=True)
        columns[Column("Before", sortable=False)] = Listed(change.before, are_baskets=True, deleted=deleted)
        columns[Column("After", sortable=False)] = Listed(change.after, are_baskets=True)
    return Records(dataset.transactions, columns, np.arange(len(change.rows), dtype=np.int32))


def _moves(dataset: Dataset, edits: Edits, gone: Sets) -> CellMaker:
    """For each changed row: where its items went, and where its new ones came from."""
    moves, labels = edits.moves, dataset.transactions.labels
    order = np.argsort(moves.targets, kind="stable")
    come = Sets(
        np.append(moves.targets[order].searchsorted(edits.changed_rows), len(moves)), moves.items[order]
    )

    def listed(items: Sets, ends: Array, word: str, record: int) -> list[str]:
        others = ends[items.offsets[record] : items.offsets[record + 1]]
        places = zip(items[record], others, dataset.locate(others.clip(0)), strict=True)
        return [
            f"{labels[item]} {word} {place}" if other >= 0 else f"{labels[item]} deleted"
            for item, other, place in places
        ]

    sides = (gone, edits.destinations, "to"), (come, moves.rows[order], "from")
    return lambda records: [
        "; ".join(text for side in sides for text in listed(*side, record)) for record in records
    ]


@builds(ask.ProductRows)
def _products(context: Context, run_id: str) -> Records:
    losses = context.result(run_id).product_losses
    columns: TableColumns = {
        Column("Product"): Listed(Sets.singletons(losses.items)),
        Column("Baskets lost", COUNT): losses.baskets.take,
        Column("Of", COUNT, "The baskets that held it"): losses.data.item_counts[losses.items].take,
        Column("Share", "{:.1%}"): losses.shares.take,
    }
    if losses.units is not None:
        columns[Column("Units lost", "{:,.10g}")] = losses.units.take
    if losses.values is not None:
        columns[Column("Value lost", "{:,.2f}", losses.value_title)] = losses.values.take
    return Records(losses.data, columns, ordered(np.arange(len(losses.items)), -losses.baskets))


def _aligned(context: Context, plan: Plan, run_id: str, is_positive: bool) -> AlignedBorders:
    def make() -> AlignedBorders:
        results = [context.result(run_id)] if run_id else []
        return align(context.outline(plan), context.job(plan).problem, results, is_positive, context)

    return context.store.tables.get((plan, run_id, is_positive), make)


@answers(ask.CountBorders)
def count_borders(context: Context, plan: Plan, run_id: str, is_positive: bool) -> str:
    aligned = _aligned(context, plan, run_id, is_positive)
    parts = []
    for k, (column, members) in enumerate(zip(_BORDERS, aligned.members, strict=False)):
        new, gone = aligned.differences(k)
        parts.append(
            titled(
                f"{column.title} {np.count_nonzero(members):,}", f"+{new:,} −{gone:,}" if new or gone else ""
            )
        )
    return " · ".join(parts)


@builds(ask.BorderRows)
def _border(context: Context, plan: Plan, run_id: str, is_positive: bool) -> Records:
    aligned = _aligned(context, plan, run_id, is_positive)
    columns: TableColumns = {Column("Itemset"): Listed(aligned.itemsets.sets)}
    for k, column in enumerate(_BORDERS[: len(aligned.titles)]):
        columns[column] = partial(aligned.marks, k)
    columns[Column("Original support", COUNT, is_spare=True)] = aligned.itemsets.counts.take
    return Records(context.dataset(plan).transactions, columns, aligned.order())
