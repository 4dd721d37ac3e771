"""The `long` layout: a row for each item bought, with key columns that say in which transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.files.detect.headings import to_number
from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import BLOCK_CELLS, OnFraction, code_type, part, reported, streamed
from fih_toolbox.files.layouts.grouping import group_by
from fih_toolbox.files.layouts.layout import Body, Removal, Runs
from fih_toolbox.files.layouts.spellings import key_twins
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import BLANK, Grid
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, Rewrite
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, occurring
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import counted, quoted


@dataclass(frozen=True)
class Roles:
    """The columns that have a part to play."""

    keys: tuple[int, ...]
    item: int
    label: int | None
    quantity: int | None

    @staticmethod
    def of(body: Body, options: ReadOptions) -> "Roles":
        keys, item = body.find_all(options.key), body.find(options.item or "")
        if item in keys:
            raise InputError(f"The column {quoted(body.names[item])} cannot be both the key and the item.")
        label, quantity = (body.find(given) if given else None for given in (options.label, options.quantity))
        return Roles(tuple(keys), item, label, quantity)

    def describe(self, body: Body) -> str:
        keys = " and ".join(quoted(body.names[key]) for key in self.keys)
        label = "" if self.label is None else f", described by {quoted(body.names[self.label])}"
        quantity = "" if self.quantity is None else f" Quantities are in {quoted(body.names[self.quantity])}."
        return f"The key is {keys}, and the item is {quoted(body.names[self.item])}{label}.{quantity}"


@dataclass(eq=False, kw_only=True)
class LongRuns(Runs):
    body: Body
    roles: Roles
    lines: Array  #: Each entry's record.
    are_together: bool  #: Whether each transaction's lines follow one another, so that `lines` ascends.
    #: For each key column that has a key in several spellings, the code of each code's usual spelling.
    respelled: dict[int, Array]

    def codes(self, column: int) -> Array:
        """What each entry's line has in a column."""
        return self.source.grid.column(self.lines, column)

    def aliases(self) -> tuple[Array, list[str]]:
        if self.roles.label is None:
            return super().aliases()
        spellings, labels = pairs_by_use(self.entries.items, self.codes(self.roles.label))
        return spellings, self.source.grid.spell(labels)

    def amounts(self, entries: Array) -> Array | None:
        if self.roles.quantity is None:
            return None
        amounts = _numbers(
            self.source.grid, self.source.grid.column(self.lines[entries], self.roles.quantity)
        )
        return np.nan_to_num(amounts).clip(0)

    def leaving(self, columns: Sequence[str] | None) -> tuple[int, ...]:
        if columns is not None and list(columns) == ["all"]:
            return tuple(range(len(self.columns)))
        keys = self.roles.keys
        wanted = {self.roles.item, *self.body.find_all(columns or ()), *(keys if len(keys) == 1 else ())}
        return tuple(sorted(wanted if wanted.issuperset(keys) else {NUMBERS, *wanted}))

    def counted_records(self) -> Array:
        return self.lines

    def roles_among(self, leaving: tuple[int, ...] | None) -> dict[str, Any]:
        """The options that find the key and the item in an export of these columns."""
        columns = leaving or range(len(self.columns))
        names = [self.heading(k) for k in columns]
        keys = [NUMBERS] if NUMBERS in columns else self.roles.keys
        named = any(self.body.shape.sample.names)

        def option(column: int) -> str:
            at = columns.index(column)
            is_heading = column == NUMBERS or self.body.shape.sample.names[column]
            return names[at] if named and is_heading and names.count(names[at]) == 1 else str(at + 1)

        return {"key": tuple(map(option, keys)), "item": option(self.roles.item)}

    def edits(self, removal: Removal) -> GridEdits:
        """The export's plan takes the moved lines to their new transactions."""
        gone = np.setdiff1d(removal.entries, removal.arrivals.entries, assume_unique=True)
        return GridEdits(rewrites=tuple(self._keys_as_one()), dropped=np.sort(self.lines[gone]))

    def _keys_as_one(self) -> Iterator[Rewrite]:
        """A key that was merged leaves in one spelling, so that every program finds the same transactions."""
        for column, usual in self.respelled.items():
            records = np.sort(self.lines)
            codes = self.source.grid.column(records, column)
            differs = usual[codes] != codes
            yield Rewrite(column, records[differs], arrow.take(self.source.grid.texts, usual[codes[differs]]))


def read(source: Source, shape: Shape, options: ReadOptions, report: OnFraction) -> Runs:
    body, grid = Body(source, shape), source.grid
    roles = Roles.of(body, options)
    notes = [roles.describe(body)]
    lines = body.records
    del body.records  # Once the lines are grouped, they would be held twice.
    codes = grid.column(lines, roles.item)
    if (itemless := codes == BLANK).any():
        first = source.place(lines[itemless.argmax()])
        notes.append(f"Skipped {counted(itemless.sum(), 'row')} with no item, from {first}.")
        lines, codes = lines[~itemless], codes[~itemless]
    del itemless
    if options.positive_only:
        positive = _quantities(body, lines, roles.quantity) > 0
        notes.append(f"Excluded {counted((~positive).sum(), 'row')} with a quantity of zero or less.")
        lines, codes = lines[positive], codes[positive]
    used, items = _compacted(codes, len(grid.texts))
    del codes

    respelled: dict[int, Array] = {}
    keys = (
        _key_codes(body, lines, key, options.case, respelled)
        for key in reported(roles.keys, part(report, 0.2, 0.9))
    )
    offsets, places = group_by(keys, len(grid.texts))
    are_together = places is None
    if places is not None:
        items = items[places]
        has_gaps = lines[-1] - lines[0] >= len(lines)
        lines = (
            lines[places]
            if has_gaps
            else np.add(places, lines[0], out=places).astype(lines.dtype, copy=False)
        )
    del places
    report(0.9)
    firsts = lines[offsets[:-1]]
    return LongRuns(
        source=source,
        entries=Sets(offsets, items),
        spellings=arrow.take(grid.texts, used),
        records=firsts,
        keys=[_usual(grid.column(firsts, key), respelled.get(key)) for key in roles.keys],
        respelled=respelled,
        declarations=body.declarations,
        columns=body.names,
        settled={"key": tuple(map(body.option, roles.keys)), "item": body.option(roles.item)},
        notes=notes + body.notes,
        body=body,
        roles=roles,
        lines=lines,
        are_together=are_together,
    )


def _key_codes(body: Body, lines: Array, key: int, case: str | None, respelled: dict[int, Array]) -> Array:
    source = body.source
    codes = source.grid.column(lines, key)
    if not codes.all():
        cause = f"the item has no {quoted(body.names[key])}. Fill it in."
        other = Remedy("If another column identifies a transaction", {"key": None})
        raise source.fault(lines[codes.argmin()], cause, other)
    if case == "keep" or not (twins := key_twins(source.grid.texts, codes)):
        return codes
    rare, usual = source.grid.spell(np.array(next(iter(twins.items()))))
    if case is None:
        raise AmbiguityError(
            f"{source.name}, {source.place(lines[np.argmax(codes == next(iter(twins)))])}: the key "
            f"{quoted(rare)} is spelled {quoted(usual)} elsewhere, and other programs may take them for one.",
            Remedy("If they are one transaction", {"case": "merge"}),
            Remedy("If every spelling is a key or an item of its own", {"case": "keep"}),
            choices=("merge", "keep"),
        )
    body.notes.append(
        f"Merged {counted(len(twins), 'respelled key')}, such as {quoted(rare)} = {quoted(usual)}."
    )
    respelled[key] = np.arange(len(source.grid.texts), dtype=codes.dtype)
    respelled[key][list(twins)] = list(twins.values())
    return respelled[key][codes]


def _usual(codes: Array, respelled: Array | None) -> Array:
    return codes if respelled is None else respelled[codes]


def _compacted(codes: Array, count: int) -> tuple[Array, Array]:
    """The codes in use, after the blank's, and the same cells coded by their places among those."""
    used = ascending(np.append(BLANK, occurring(codes, count)))
    places = np.zeros(count, code_type(len(used)))
    places[used] = np.arange(len(used))
    return used, places[codes]


def pairs_by_use(items: Array, values: Array) -> tuple[Array, Array]:
    """The distinct pairs of an item and a value that is not blank, the most used first."""

    def counted_pairs(start: int) -> tuple[Array, Array]:
        some_items, some_values = items[start : start + BLOCK_CELLS], values[start : start + BLOCK_CELLS]
        pairs = (some_items.astype(np.int64) << 32 | some_values)[some_values != BLANK]
        numbers, distinct = arrow.encode(arrow.from_numpy(pairs))
        return arrow.to_numpy(distinct, np.int64), tally(numbers, len(distinct))

    blocks = streamed(counted_pairs, range(0, len(items) + 1, BLOCK_CELLS))
    found, uses = map(np.concatenate, zip(*blocks, strict=True))
    numbers, pairs = arrow.encode(arrow.from_numpy(found))
    counts = np.bincount(numbers, uses)
    ordered = arrow.to_numpy(pairs, np.int64)[np.argsort(-counts, kind="stable")]
    return ordered >> 32, ordered & 0xFFFFFFFF


def _numbers(grid: Grid, codes: Array) -> Array:
    """The cells as numbers, with NaN for those that are none."""
    used, numbers = occurring(codes, len(grid.texts)), np.empty(len(grid.texts))
    numbers[used] = [np.nan if (number := to_number(text)) is None else number for text in grid.spell(used)]
    return numbers[codes]


def _quantities(body: Body, lines: Array, column: int | None) -> Array:
    source = body.source
    if column is None:
        raise InputError(
            f"{source.name} has no column named like a quantity.", Remedy("To name it", {"quantity": None})
        )
    codes = source.grid.column(lines, column)
    quantities = _numbers(source.grid, codes)
    if len(bad := np.flatnonzero(np.isnan(quantities))):
        text = source.grid.spell(codes[bad[:1]])[0]
        raise source.fault(lines[bad[0]], f"the quantity {quoted(text)} is not a number.")
    return quantities
