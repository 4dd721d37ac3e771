"""Numbers that count rows, lines or transactions. A gap in them would show where one has gone."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.export.lines import Lines
from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.sets import Array, ranks_within

_NUMBERED = r"^(?P<prefix>.*?)(?P<number>[0-9]{1,18}?)(?:\.0)?$"
#: Numbers count up if this share of their steps are alike.
_EVEN = 0.8
#: With no heading to go by, this many transactions of several lines must number them.
_ENOUGH = 5


def running_order(texts: pa.Array) -> Array | None:
    """If the texts count up in some order, as `3, 1, 2` or `T01, T02` do, that order."""
    numbers = _numbers(texts)
    if numbers is None or len(numbers) < 3:
        return None
    order = np.argsort(numbers, kind="stable")
    return order if _are_even(np.diff(numbers[order])) else None


def renumbered(lines: Lines, column: int, stays: Array, whole_runs_go: bool) -> Iterator[Rewrite]:
    """The lines that stay take the first of the column's own numbers, so these keep their form."""
    sample, grid = lines.sample, lines.grid
    if has_role(lines.heading(column), "quantity", "amount"):
        return
    if sample.is_constant(column):
        if not whole_runs_go or not _may_count(arrow.take(grid.texts, sample.first_codes(column))):
            return
        codes = lines.first_codes(column)
        new = np.repeat(_closed(codes, lines.runs.sums(stays) > 0, grid.texts), lines.runs.lengths)
    elif _may_count(arrow.take(grid.texts, sample.codes(column))):
        new = _closed(lines.codes(column), stays, grid.texts)
    elif _numbers_lines(sample, column):
        touched = np.flatnonzero(lines.runs.sums(~stays))
        lines, stays = lines.take(touched), stays[lines.runs.positions(touched)]
        if (order := _order_within(lines, column)) is None:
            return
        new, places = lines.codes(column), order[stays[order]]
        firsts = np.repeat(lines.runs.offsets[:-1], lines.runs.sums(stays))
        new[places] = new[order[firsts + ranks_within(lines.runs.sums(stays))]]
    else:
        return
    changed = np.flatnonzero(stays & (new != lines.codes(column)))
    yield from lines.rewrites(column, changed, arrow.take(grid.texts, new[changed]))


def _closed(codes: Array, stays: Array, texts: pa.Array) -> Array:
    order, new = running_order(arrow.take(texts, codes)), codes.copy()
    if order is not None:
        new[order[stays[order]]] = codes[order[: np.count_nonzero(stays)]]
    return new


def _may_count(texts: pa.Array) -> bool:
    return _numbers(texts) is not None and len(pc.unique(texts)) == len(texts)


def _numbers_lines(sample: Lines, column: int) -> bool:
    """Whether the column counts the lines of each transaction, as 1, 2, 3 or 10, 20, 30."""
    numbers, order = (
        _numbers(arrow.take(sample.grid.texts, sample.codes(column))),
        _order_within(sample, column),
    )
    if numbers is None or order is None:
        return False
    is_first = ranks_within(sample.runs.lengths) == 0
    steps, firsts = np.diff(numbers[order], prepend=0)[~is_first], numbers[order][is_first]
    is_named = any(word in sample.heading(column).casefold() for word in ("line", "pos", "seq"))
    if not is_named and np.count_nonzero(sample.runs.lengths > 1) < _ENOUGH:
        return False
    return _are_even(steps) and np.mean(firsts == np.median(firsts)) >= _EVEN


def _order_within(lines: Lines, column: int) -> Array | None:
    numbers = _numbers(arrow.take(lines.grid.texts, lines.codes(column)), blank=0)
    return None if numbers is None else np.lexsort((numbers, lines.runs.owners))


def _are_even(steps: Array) -> bool:
    if not len(steps):
        return False
    usual = np.partition(steps, len(steps) // 2)[len(steps) // 2]
    return bool(usual > 0 and np.mean(steps == usual) >= _EVEN)


def _numbers(texts: pa.Array, blank: int | None = None) -> Array | None:
    """The whole numbers at the ends of the texts, if they all have one and are otherwise alike."""
    if blank is not None:
        texts = pc.if_else(pc.equal(texts, arrow.scalar("")), arrow.scalar(str(blank)), texts)
    if pc.ascii_is_decimal(texts).false_count or (pc.max(pc.binary_length(texts)).as_py() or 0) > 18:
        parts = pc.extract_regex(texts, _NUMBERED)
        if parts.null_count or len(pc.unique(parts.field("prefix"))) > 1:
            return None
        texts = parts.field("number")
    return arrow.to_numpy(texts, np.int64)
