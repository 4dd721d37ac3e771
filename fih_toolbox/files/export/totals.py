"""Columns that count or add up a transaction's items. Left as they were, they would mark the edited rows."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import has_role, to_number
from fih_toolbox.files.export.lines import NEARLY_ALL, Lines
from fih_toolbox.files.export.running_numbers import running_order
from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.joined import JoinedRuns
from fih_toolbox.files.layouts.layout import Removal
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.sources.cell_lists import pieces
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, ranks_within

_AMOUNT = re.compile(r"(?P<before>[$€£¥]? ?)(?P<number>-?\d(?:[\d.,' \xa0\u202f]*\d)?)(?P<after> ?[$€£¥]?)")
_TOTAL = re.compile(
    r"(?i)total|sum\b|summe|amount|taxes|revenue|(?<![a-z])(tax|count|items)$|itemcount|basket.?size"
)
_MOST_FACTORS = 12
_FEWEST_LINES = 3
#: A column of this many transactions that goes this closely with their lengths is some kind of total.
_ENOUGH, _CORRELATED = 30, 0.5


class Total(NamedTuple):
    """How a column follows from a transaction's entries."""

    #: The columns whose product is summed over the lines. With none, the entries are counted.
    factors: tuple[int, ...] = ()
    of_amounts: bool = False  #: Whether it sums the quantities that the entries themselves carry.
    of_distinct: bool = False  #: Whether an item counts once.


def find_totals(dataset: Dataset, lines: Lines, columns: list[int]) -> dict[int, Total | None]:
    """The totals among these columns. None stands for one whose formula is not known."""
    sample, found = lines.sample, dict[int, Total | None]()
    if dataset.layout == "table" or not columns:
        return found
    is_long = isinstance(lines.layout, LongRuns)
    telling = sample.runs.lengths > 1 if is_long else np.ones(len(sample.ids), bool)
    for column in columns:
        codes, heading = sample.first_codes(column), sample.heading(column)
        if _lists_the_items_again(sample, codes):
            found[column] = None
            continue
        if running_order(arrow.take(lines.grid.texts, codes)) is not None:
            continue
        # A heading may lie: one well-known file has its count under `Transaction`.
        is_id = has_role(heading, "key", "row") and len(ascending(codes)) == len(codes)
        if is_id or (has_role(heading, "person") and len(codes) < _ENOUGH):
            continue
        if not sample.is_constant(column):
            if _is_running_total(dataset, sample, column):
                found[column] = None
            continue
        values, decimals = amounts_in(sample, codes)
        is_known = telling & ~np.isnan(values)
        if 2 * is_known.sum() <= telling.sum():
            continue
        for total in _formulas(sample, column):
            sums = _sums(dataset, sample, total, None)
            if _agree(values, sums, decimals, sample, total)[is_known].mean() >= NEARLY_ALL:
                found[column] = total
                break
        else:
            lengths = _sums(dataset, sample, Total(), None)[is_known]
            is_named = _TOTAL.search(heading) and len(np.unique(values[~np.isnan(values)])) > 1
            if is_named or (_correlate(values[is_known], lengths) and not has_role(heading, "person")):
                found[column] = None
    return found


def new_totals(
    dataset: Dataset, sample: Lines, lines: Lines, column: int, total: Total, removal: Removal
) -> pa.Array:
    """What each of these transactions' totals is afterwards, or null where it was no number."""
    old, decimals = amounts_in(lines, lines.first_codes(column))
    before, after = _sums(dataset, lines, total, None), _sums(dataset, lines, total, removal)
    # What the formula does not explain, such as a voucher, stays in the total.
    new = after + np.where(_agree(old, before, decimals, lines, total), 0, old - before)
    form = _Form.of(lines.grid.spell(sample.first_codes(column)))
    values, kinds = np.unique(np.nan_to_num(new), return_inverse=True)
    texts = arrow.take(arrow.strings(map(form.spell, values.tolist())), kinds)
    return pc.if_else(arrow.from_mask(np.isnan(new)), pa.nulls(1, arrow.TEXT)[0], texts)


def recomputed(
    dataset: Dataset, sample: Lines, lines: Lines, column: int, total: Total, removal: Removal, stays: Array
) -> Iterator[Rewrite]:
    """`lines` are the edited transactions', and `stays` masks them."""
    texts, owners = new_totals(dataset, sample, lines, column, total, removal), lines.runs.owners
    is_known = arrow.to_numpy(texts.is_valid(), bool)[owners]
    places = np.flatnonzero(stays & ((lines.codes(column) != BLANK) | _heirs(lines, stays)) & is_known)
    return lines.rewrites(column, places, arrow.take(texts, owners[places]))


def handed_on(sample: Lines, lines: Lines, column: int, stays: Array) -> Iterator[Rewrite]:
    """If the one line that has an order's columns goes, the next takes them."""
    if not sample.is_on_first_lines(column):
        return
    places = np.flatnonzero(_heirs(lines, stays) & (lines.codes(column) == BLANK))
    yield from lines.rewrites(
        column, places, arrow.take(lines.grid.texts, lines.first_codes(column)[lines.runs.owners[places]])
    )


def _lists_the_items_again(sample: Lines, codes: Array) -> bool:
    """Beside a basket in one cell, another cell may list the items' descriptions or quantities."""
    if not isinstance(layout := sample.layout, JoinedRuns):
        return False
    lengths = layout.entries.offsets[sample.ids + 1] - layout.entries.offsets[sample.ids]
    own = arrow.to_numpy(pc.list_value_length(pieces(arrow.take(sample.grid.texts, codes), layout.separator)))
    return bool((lengths > 1).any() and np.mean((own == lengths)[lengths > 1]) > 0.5)


def _is_running_total(dataset: Dataset, sample: Lines, column: int) -> bool:
    """Whether each line adds its own amount to the line before."""
    sample = sample.take(np.flatnonzero(sample.runs.lengths > 1)[:_ENOUGH])
    values, decimals = amounts_in(sample, sample.codes(column))
    steps = np.diff(values, prepend=0)[ranks_within(sample.runs.lengths) > 0]
    if len(steps) < _FEWEST_LINES or not np.mean(steps > 0) >= NEARLY_ALL or not np.ptp(steps) > 0:
        return False
    lasts = values[sample.runs.offsets[1:] - 1]
    return any(
        _agree(lasts, _sums(dataset, sample, total, None), decimals, sample, total).mean() >= NEARLY_ALL
        for total in _formulas(sample, column)
        if total.factors
    )


def _heirs(lines: Lines, stays: Array) -> Array:
    """A mask of each transaction's first line among those that stay."""
    is_heir = np.zeros(len(stays), bool)
    is_heir[stays] = ranks_within(lines.runs.sums(stays)) == 0
    return is_heir


def _formulas(sample: Lines, column: int) -> Iterator[Total]:
    yield from (Total(), Total(of_distinct=True), Total(of_amounts=True))
    if isinstance(layout := sample.layout, LongRuns):
        others = [
            k for k in range(len(layout.columns)) if k not in (column, layout.roles.item, *layout.roles.keys)
        ]
        numeric = [
            k
            for k in others
            if np.isnan(amounts_in(sample, sample.codes(k)[:200])[0]).mean() < 1 - NEARLY_ALL
        ]
        yield from (Total((factor,)) for factor in numeric)
        yield from map(Total, combinations(numeric[:_MOST_FACTORS], 2))


def _sums(dataset: Dataset, lines: Lines, total: Total, removal: Removal | None) -> Array:
    """What the formula gives for each transaction, as it is or after a removal that edits only these."""
    layout = lines.layout
    entries, own = layout.entries.positions(lines.ids), layout.entries.take(lines.ids)
    weights = (own.items != BLANK).astype(float)
    if total.of_distinct:
        pairs = own.owners.astype(np.int64) << 32 | (dataset.reading.item_of[own.items] + 1)
        is_repeat = np.ones(len(pairs), bool)
        is_repeat[np.unique(np.where(own.items != BLANK, pairs, -1), return_index=True)[1]] = False
        weights[is_repeat] = 0
    if total.of_amounts and (amounts := layout.amounts(entries)) is not None:
        weights *= amounts
    for factor in total.factors:
        weights *= np.nan_to_num(amounts_in(lines, lines.codes(factor))[0])
    if removal is None:
        return Sets(own.offsets, entries).sums(weights)
    moved, targets = (
        entries.searchsorted(removal.arrivals.entries),
        lines.ids.searchsorted(removal.arrivals.runs),
    )
    gains = np.bincount(targets, weights[moved], len(lines.ids))
    weights[np.isin(entries, removal.entries)] = 0
    return Sets(own.offsets, entries).sums(weights) + gains


def _agree(values: Array, sums: Array, decimals: int, lines: Lines, total: Total) -> Array:
    """Each line's amount may have been rounded by itself."""
    slack = 0.5 * 10.0**-decimals * lines.runs.lengths if decimals and total.factors else 0
    return np.abs(values - sums) <= slack + 1e-6


def _correlate(values: Array, lengths: Array) -> bool:
    if len(values) < _ENOUGH or not np.ptp(values) or not np.ptp(lengths):
        return False
    return bool(np.corrcoef(values, lengths)[0, 1] > _CORRELATED)


def amounts_in(lines: Lines, codes: Array) -> tuple[Array, int]:
    """The cells as numbers, with NaN for those that are none, and the most decimals that they have."""
    used, kinds = np.unique(codes, return_inverse=True)
    matches = map(_AMOUNT.fullmatch, lines.grid.spell(used))
    numbers = [to_number(match["number"]) if match else None for match in matches]
    decimals = max(
        (len(f"{number:.6f}".rstrip("0").split(".")[1]) for number in numbers if number), default=0
    )
    return np.array(numbers, float)[kinds], decimals


class _Form(NamedTuple):
    """How a column writes its numbers."""

    before: str
    after: str
    point: str
    thousands: str
    digits: int  #: To which zeros pad the whole part.
    fewest_decimals: int
    most_decimals: int

    @staticmethod
    def of(texts: list[str]) -> "_Form":
        matches = [match for text in texts if (match := _AMOUNT.fullmatch(text))]
        point, thousands, digits, decimals = ".", "", 1, []
        for match in matches:
            text = match["number"].lstrip("-")
            size = len(str(int(abs(to_number(text) or 0))))
            whole, fraction = text, ""
            if (last := re.fullmatch(r"(.*)([.,])(\d+)", text)) and len(re.sub(r"\D", "", last[1])) >= size:
                whole, point, fraction = last.groups()
            thousands = re.sub(r"\d", "", whole)[:1] or thousands
            if whole.startswith("0"):
                digits = max(digits, len(whole))
            decimals.append(len(fraction))
        before, after = (matches[0]["before"], matches[0]["after"]) if matches else ("", "")
        return _Form(
            before, after, point, thousands, digits, min(decimals, default=0), max(decimals, default=0)
        )

    def spell(self, value: float) -> str:
        decimals = min(self.most_decimals, max(self.fewest_decimals, 9))
        whole, _, fraction = f"{round(value, decimals) + 0.0:,.{decimals}f}".partition(".")
        fraction = fraction.rstrip("0").ljust(self.fewest_decimals, "0")
        number = whole.replace(",", self.thousands).zfill(self.digits) + (
            self.point + fraction if fraction else ""
        )
        return self.before + number + self.after
