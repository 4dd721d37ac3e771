"""What a file says about its transactions besides their items: columns, room, dates and stores, values."""

import re

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.export.lines import Lines
from fih_toolbox.files.export.totals import amounts_in
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.baskets import BasketRuns
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.layouts.wide import WideRuns
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.row_facts import RowFacts, Values
from fih_toolbox.model.settings import Settings

_STORE = re.compile(r"(?i)store|shop|branch|outlet|filiale|magasin|tienda")
_UNIT_PRICE = re.compile(r"(?i)price|preis|prix|precio|unit|each|rate")
_LINE_AMOUNT = re.compile(r"(?i)total|amount|line|extended")


def row_facts(dataset: Dataset, settings: Settings) -> RowFacts:
    """Those that a job with these settings has a use for."""
    values = None if settings.value is None else _values(dataset, settings.value)
    if settings.edit == "delete" and settings.margin != "0":
        return RowFacts(values=values, never_blank=_never_blank(dataset))
    if settings.edit != "move":
        return RowFacts(values=values)
    return RowFacts(_columns(dataset), _room(dataset), _venues(dataset), values)


def value_columns(dataset: Dataset) -> tuple[str, ...]:
    """The columns that could say what a line is worth."""
    runs = dataset.reading.runs
    if not isinstance(runs, LongRuns):
        return ()
    sample, taken = Lines.of(runs).sample, (runs.roles.item, runs.roles.label, *runs.roles.keys)
    return tuple(
        name
        for column, name in enumerate(runs.columns)
        if column not in taken
        and np.isnan(amounts_in(sample, sample.codes(column))[0]).mean() < 0.5
        and not sample.is_about_transactions(column)
    )


def _columns(dataset: Dataset) -> Array | None:
    """An item that is its column's only value is simply there or not, so it gets none."""
    if dataset.layout != "table":
        return None
    reading, names = dataset.reading, dataset.transactions.names
    if isinstance(reading.runs, WideRuns):
        entries = np.sort(reading.first_entries())
        columns = np.empty(len(names), np.int64)
        columns[reading.item_of[reading.runs.entries.items[entries]]] = reading.runs.places(entries)[1]
    else:
        columns = np.unique([name.partition("=")[0] for name in names], return_inverse=True)[1]
    return np.where(np.bincount(columns)[columns] > 1, columns, -1)


def _never_blank(dataset: Dataset) -> Array | None:
    if (columns := _columns(dataset)) is None:
        return None
    filled = np.bincount(columns + 1, dataset.transactions.item_counts)[columns + 1]
    return np.flatnonzero((columns >= 0) & (filled == len(dataset)))


def _room(dataset: Dataset) -> Array | None:
    """An item that is listed twice takes two cells."""
    runs = dataset.reading.runs
    if not isinstance(runs, BasketRuns):
        return None
    taken = runs.entries.totals(dataset.reading.item_of >= 0)[
        dataset.reading.runs_at(np.arange(len(dataset)))
    ]
    return taken.max() - taken


def _venues(dataset: Dataset) -> Array | None:
    runs, venues = dataset.reading.runs, None
    records = dataset.reading.records_at(np.arange(len(dataset)))
    is_long = isinstance(runs, LongRuns)
    for column, name in enumerate(runs.columns):
        if (is_long or column in runs.other_columns) and (has_role(name, "day") or _STORE.search(name)):
            used, codes = np.unique(runs.codes_in(records, column), return_inverse=True)
            days = pc.replace_substring_regex(
                arrow.take(runs.source.grid.texts, used), r"[ T]\d\d?:\d\d.*", ""
            )
            own = arrow.encode(days)[0][codes].astype(np.int64)
            venues = own if venues is None else np.unique(venues << 32 | own, return_inverse=True)[1]
    return venues


def _values(dataset: Dataset, name: str) -> Values:
    reading, runs, data = dataset.reading, dataset.reading.runs, dataset.transactions
    if not isinstance(runs, LongRuns):
        raise InputError("Only a file with a line for each item has a column of values.", option="value")
    try:
        column, lines = runs.body.find(name), Lines.of(runs)
    except InputError as error:
        raise InputError(error.cause, option="value") from None
    title, codes = runs.columns[column], runs.codes(column)
    if column in (runs.roles.item, *runs.roles.keys) or lines.sample.is_about_transactions(column):
        cause = (
            f"The column {quoted(title)} does not say what a line is worth. Name a price or a line's amount."
        )
        raise InputError(cause, option="value")
    amounts = amounts_in(lines, codes)[0]
    if len(bad := np.flatnonzero(np.isnan(amounts) & (codes != BLANK))):
        text, place = runs.source.grid.spell(codes[bad[:1]])[0], runs.source.place(runs.lines[bad[0]])
        raise InputError(
            f"{runs.source.name}, {place}: the value {quoted(text)} is not a number.", option="value"
        )
    amounts, items = np.nan_to_num(amounts), reading.item_of[runs.entries.items]
    if runs.roles.quantity not in (None, column):
        assert runs.roles.quantity is not None
        quantities = np.nan_to_num(amounts_in(lines, runs.codes(runs.roles.quantity))[0])
        if _is_unit_price(title, items, amounts, quantities):
            title, amounts = f"{title} × {runs.columns[runs.roles.quantity]}", amounts * quantities
    row_of = np.full(len(runs.entries), -1)
    row_of[reading.runs_at(np.arange(len(data)))] = np.arange(len(data))
    rows = row_of[runs.entries.owners]
    counts = (rows >= 0) & (items >= 0)
    return Values(
        title, np.bincount(data.rows.find(rows[counts], items[counts]), amounts[counts], data.occurrences)
    )


def _is_unit_price(heading: str, items: Array, amounts: Array, quantities: Array) -> bool:
    """A line's amount grows with its quantity, and a price does not. The heading is asked last."""
    known = (items >= 0) & (amounts > 0) & (quantities > 0)
    items, amounts, quantities = items[known], np.log(amounts[known]), np.log(quantities[known])
    quantities -= (np.bincount(items, quantities) / np.bincount(items).clip(1))[items]
    if np.count_nonzero(np.abs(quantities) > 1e-9) >= 10:
        return bool(amounts @ quantities < 0.5 * (quantities @ quantities))
    return bool(_UNIT_PRICE.search(heading)) and not _LINE_AMOUNT.search(heading)
