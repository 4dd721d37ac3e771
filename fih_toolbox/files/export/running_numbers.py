"""Numbers that count rows, lines or transactions. A gap in them would show where one has gone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.export.lines import Lines
from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.grid_edits import Rewrite
from fih_toolbox.model.arrays.sets import Array, Sets, ranks_within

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


def numbered_afresh(lines: Lines, after: Lines, column: int, in_order: Array) -> Iterator[Rewrite]:
    """Where lines move. `after` is the edited transactions, and `in_order` every line, as they will be."""
    sample, grid = lines.sample, lines.grid
    if has_role(lines.heading(column), "quantity", "amount"):
        return
    if _may_count(arrow.take(grid.texts, sample.codes(column))):
        old = np.sort(lines.runs.items)
        codes = grid.column(old, column)
        numbers, every = (
            _numbers(arrow.take(grid.texts, codes)),
            replace(lines, runs=Sets.singletons(in_order)),
        )
        if numbers is None or (steps := np.diff(numbers)).min(initial=1) <= 0:
            yield from renumbered(lines, column, np.isin(lines.runs.items, in_order), False)
            return
        new = codes[: len(in_order)] if _are_even(steps) else codes[np.isin(old, in_order)]
        yield from every.rewrites_where_new(column, arrow.take(grid.texts, new))
    elif _numbers_lines(sample, column):
        texts = _line_numbers(lines, column, int(after.runs.lengths.max()))
        yield from after.rewrites_where_new(column, arrow.take(texts, ranks_within(after.runs.lengths)))


def _line_numbers(lines: Lines, column: int, count: int) -> pa.Array:
    """At least this many, as the longest transaction has them and would go on."""
    longest = lines.take(lines.runs.lengths.argmax(0, keepdims=True))
    texts = arrow.take(lines.grid.texts, longest.codes(column))
    numbers = _numbers(texts, blank=0)
    if numbers is None:
        return arrow.strings(map(str, range(1, count + 1)))
    texts, numbers = arrow.take(texts, np.argsort(numbers)).to_pylist(), np.sort(numbers)
    more = numbers[-1] + (numbers[-1] - numbers[-2]) * np.arange(1, count - len(texts) + 1)
    return arrow.strings([*texts, *(str(number).zfill(len(texts[0])) for number in more.tolist())])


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
