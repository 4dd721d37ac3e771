"""The worker's tables. Each is a few arrays, from which only the page in sight is made into rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.result import Result
from fih_toolbox.figures.sides import ORIGINAL, family_of
from fih_toolbox.gui.messages import PAGE_ROWS, Basket, Column, Page, PatternFilter, Row, TableQuery
from fih_toolbox.gui.plan import Items, Plan
from fih_toolbox.gui.store import Context
from fih_toolbox.gui.wording import joined
from fih_toolbox.mining.counting import holders
from fih_toolbox.mining.families import closed_mask, maximal_mask, outside_border_mask
from fih_toolbox.mining.miner import negative_border
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import SetIndex
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions

COUNT, SHARE = "{:,}", "{:.2%}"
_SAVED_AT_ONCE = 20_000
_LIFT = Column(
    "Lift", "{:,.2f}", "How many times more often its items meet than by chance", widest="9,999.00"
)

#: From some records' numbers to their cells in one column.
Cells = Callable[[Array], Sequence[Any]]


@dataclass(frozen=True)
class Table:
    data: Transactions
    #: Each column with its cells: an array of numbers, or a function for those that are made on demand.
    columns: dict[Column, Array | Cells]
    order: Array  #: The records that are shown, from the top.
    sets: Sets | None = None  #: The itemset that each record stands for. The first column shows it.

    def rows(self, start: int, end: int) -> list[Row]:
        records = self.order[start:end]
        cells = [one(records) if callable(one) else one[records].tolist() for one in self.columns.values()]
        names = map(self.data.named, self.sets.take(records)) if self.sets else [()] * len(records)
        return list(map(Row, zip(*cells, strict=True), names))

    def sorted_by(self, column: int, descending: bool) -> "Table":
        keys = list(self.columns.values())[column]
        if callable(keys):
            keys = self._dictionary_keys()
        keys = keys[self.order]
        return replace(self, order=self.order[np.argsort(-keys if descending else keys, kind="stable")])

    def _dictionary_keys(self) -> Array:
        """Each itemset's first few labels, packed into a number that sorts as they do."""
        assert self.sets is not None
        sets, lengths, labels = self.sets, self.sets.lengths, self.data.labels
        ranks = np.empty(len(labels), np.int64)
        ranks[sorted(range(len(labels)), key=lambda item: labels[item].casefold())] = (
            np.arange(len(labels)) + 1
        )
        keys, bits = np.zeros(len(sets), np.int64), len(labels).bit_length()
        for place in range(min(62 // bits, int(lengths.max(initial=0)))):
            long_enough = lengths > place
            keys <<= bits
            keys[long_enough] |= ranks[sets.items[sets.offsets[:-1][long_enough] + place]]
        return keys


def page(context: Context, query: TableQuery, start: int) -> Page:
    table = _table(context, query)
    return Page(start, len(table.order), tuple(table.columns), table.rows(start, start + PAGE_ROWS))


def locate(context: Context, query: TableQuery, items: Items) -> int | None:
    """The row of an itemset, if the table has it."""
    table = _table(context, query)
    assert table.sets is not None
    sets, ids = table.sets, [table.data.names.index(name) for name in items]
    records = np.flatnonzero(sets.lengths == len(ids))
    for place, item in enumerate(ids):
        records = records[sets.items[sets.offsets[records] + place] == item]
    rows = np.flatnonzero(table.order == records[0]) if len(records) else records
    return int(rows[0]) if len(rows) else None


def save(context: Context, query: TableQuery, path: str, inputs: tuple[str, ...]) -> None:
    table = _table(context, query)

    def rows() -> Iterator[list[Any]]:
        for start in range(0, len(table.order), _SAVED_AT_ONCE):
            context.report("Writing the table", start / len(table.order))
            for row in table.rows(start, start + _SAVED_AT_ONCE):
                yield [str(cell) if isinstance(cell, Basket) else cell for cell in row.cells]

    files.write_table(path, [column.title for column in table.columns], rows(), True, inputs)


def _table(context: Context, query: TableQuery) -> Table:
    def make() -> Table:
        if query.sort:
            return _table(context, replace(query, sort=None)).sorted_by(*query.sort)
        return _BUILDERS[query.name](context, *query.arguments)

    return context.store.tables.get(query, make)


def _labels(data: Transactions, sets: Sets) -> Iterator[Items]:
    return (tuple(data.labels[item] for item in ids) for ids in sets)


def _named(data: Transactions, sets: Sets) -> Cells:
    return lambda records: [joined(labels) for labels in _labels(data, sets.take(records))]


def _baskets(data: Transactions, sets: Sets) -> Cells:
    return lambda records: [Basket(labels) for labels in _labels(data, sets.take(records))]


def _commonest_first(found: Itemsets) -> Array:
    lengths = found.sets.lengths
    return np.argsort(lengths - found.counts * (lengths.max(initial=0) + 1), kind="stable")


def _patterns(context: Context, plan: Plan, wanted: PatternFilter) -> Table:
    data, found = context.dataset(plan).transactions, context.itemsets(plan)
    lengths = found.sets.lengths
    shown = (lengths >= wanted.shortest) & (lengths <= (wanted.longest or len(data.names)))
    if wanted.kind == "closed":
        shown &= context.derived(plan, "closed", closed_mask)
    elif wanted.kind == "maximal":
        shown &= _maximal(context, plan)
    for term in wanted.terms:
        shown &= found.sets.sums(_matching(data, term)[found.sets.items]) > 0
    order = context.derived(plan, "order", _commonest_first)
    columns: dict[Column, Array | Cells] = {
        Column("Pattern"): _named(data, found.sets),
        Column("Items", COUNT): context.derived(plan, "lengths", lambda _: lengths),
        Column("Support", COUNT, "The baskets that hold it", widest=f"{len(data):,}"): found.counts,
        Column("Share", SHARE, "Of all baskets"): context.derived(
            plan, "shares", lambda _: found.counts / len(data)
        ),
        _LIFT: context.derived(plan, "lifts", lambda _: np.exp(found.log_lifts(data.item_counts))),
    }
    return Table(data, columns, order[shown[order]], found.sets)


def _maximal(context: Context, plan: Plan) -> Array:
    return context.derived(plan, "maximal", lambda found: maximal_mask(found.sets))


def _matching(data: Transactions, term: str) -> Array:
    """The item of exactly that name if there is one, or else those whose names hold the text."""
    term, texts = (
        term.casefold(),
        [(a.casefold(), b.casefold()) for a, b in zip(data.names, data.labels, strict=True)],
    )
    exact = np.array([term in pair for pair in texts])
    return exact if exact.any() else np.array([term in name or term in label for name, label in texts])


def _transactions(context: Context, plan: Plan, holding: Items) -> Table:
    dataset = context.dataset(plan)
    data, order = dataset.transactions, np.arange(len(dataset), dtype=np.int32)
    columns: dict[Column, Array | Cells] = {
        Column("Number", COUNT, widest=f"{len(data):,}"): order + 1,
        Column("Items", COUNT): data.rows.lengths.astype(np.int32),
        Column("Basket", sortable=False): _baskets(data, data.rows),
    }
    if holding:
        order = holders(data.rows, files.resolve_itemsets(dataset, [holding])).items
    return Table(data, columns, order)


def _lost(context: Context, run_id: str) -> Table:
    done = context.result(run_id)
    data, is_lost = done.job.problem.data, done.outcome.is_lost
    lost = done.job.problem.ideal.take(is_lost)
    columns: dict[Column, Array | Cells] = {
        Column("Pattern"): _named(data, lost.sets),
        Column("Before", COUNT, "Its support in the original"): lost.counts,
    }
    if isinstance(done, Result):
        columns[Column("After", COUNT, "Its support in the result")] = done.outcome.ideal_supports[is_lost]
    if len(wished := done.outcome.lost_keeps):
        was_wished = SetIndex(wished).find(lost.sets) >= 0
        columns[Column("Asked to keep", COUNT, "1 for a pattern that you asked to keep")] = was_wished.astype(
            np.int8
        )
    return Table(data, columns, _commonest_first(lost), lost.sets)


def _changed_rows(context: Context, run_id: str) -> Table:
    done = context.result(run_id)
    dataset, change = done.job.dataset, done.outcome.change
    data = dataset.transactions

    def marked(records: Array) -> list[Basket]:
        pairs = zip(change.before.take(records), map(frozenset, change.after.take(records)), strict=True)
        return [
            Basket(
                tuple(data.labels[item] for item in before),
                tuple(k for k, item in enumerate(before) if item not in after),
            )
            for before, after in pairs
        ]

    def deleted(records: Array) -> list[Basket]:
        return [Basket(tuple(one.labels[k] for k in one.deleted)) for one in marked(records)]

    columns: dict[Column, Array | Cells] = {
        Column(
            "Where", tip="In the original file", sortable=False, widest=dataset.locate(len(data) - 1)[:40]
        ): (lambda records: [dataset.locate(row) for row in change.rows[records].tolist()]),
        Column("Deleted", sortable=False): deleted,
        Column("Before", sortable=False): marked,
        Column("After", sortable=False): _baskets(data, change.after),
    }
    return Table(data, columns, np.arange(len(change.rows)))


def _products(context: Context, run_id: str) -> Table:
    done = context.result(run_id)
    assert isinstance(done, Result)
    data = done.job.problem.data
    items, lost = np.unique(done.deletions.items, return_counts=True)
    sets, before = Sets.singletons(items), data.item_counts[items]
    columns: dict[Column, Array | Cells] = {
        Column("Product"): _named(data, sets),
        Column("Baskets lost", COUNT): lost,
        Column("Of", COUNT, "The baskets that held it"): before,
        Column("Share", "{:.1%}"): lost / before,
    }
    if (units := done.job.dataset.units_lost(done.deletions)) is not None:
        columns[Column("Units lost", "{:,.10g}")] = units[items]
    return Table(data, columns, np.argsort(-lost, kind="stable"), sets)


def _border(context: Context, plan: Plan, side: str, positive: bool, title: str) -> Table:
    """`side` is as for a lattice. Supports are those in the original."""
    data, frequent = context.dataset(plan).transactions, context.itemsets(plan)
    problem = None if side == ORIGINAL else context.job(plan).problem
    present = family_of(context.side(side), frequent, problem).present
    if positive and problem is None:
        found = frequent.take(_maximal(context, plan))
    elif positive and problem and np.array_equal(present, problem.is_ideal):
        found = problem.border
    elif positive:
        found = frequent.take(present)
        found = found.take(maximal_mask(found.sets))
    else:  # It is made of what the family lacks, and of the original's negative border.
        outer = context.derived(plan, "negative", lambda _: negative_border(data, frequent, progress=context))
        sets = Sets.join(frequent.sets.take(~present), outer.sets)
        candidates = replace(
            frequent, sets=sets, counts=np.concatenate([frequent.counts[~present], outer.counts])
        )
        found = candidates.take(outside_border_mask(sets, frequent.sets.take(present)))
    columns: dict[Column, Array | Cells] = {
        Column(f"{title} ({len(found):,})"): _named(data, found.sets),
        Column("Original support", COUNT): found.counts,
    }
    return Table(data, columns, _commonest_first(found), found.sets)


_BUILDERS: dict[str, Callable[..., Table]] = {
    "patterns": _patterns,
    "transactions": _transactions,
    "lost": _lost,
    "changed rows": _changed_rows,
    "products": _products,
    "border": _border,
}
