"""The `long` layout: a row for each item bought, with key columns that say in which transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.files import arrow
from fih_toolbox.files.detection import Shape
from fih_toolbox.files.edits import NUMBERS, Edits
from fih_toolbox.files.grid import BLANK, Grid
from fih_toolbox.files.headings import to_number
from fih_toolbox.files.layout import Body, Removal, Runs
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.roles import Roles, find_roles
from fih_toolbox.files.source import Source
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import counted, quoted
from fih_toolbox.model.set_ops import tally, transpose
from fih_toolbox.model.sets import Array, Sets


@dataclass(eq=False, kw_only=True)
class LongRuns(Runs):
    body: Body
    roles: Roles
    lines: Array  #: Each entry's record.
    voided: Array  #: The records that were left out for their quantity.

    def codes(self, column: int) -> Array:
        """What each entry's line has in a column."""
        return self.source.grid.column(self.lines, column)

    def aliases(self) -> tuple[Array, list[str]]:
        if self.roles.label is None:
            return super().aliases()
        spellings, labels, _ = pairs_by_use(self.entries.items, self.codes(self.roles.label))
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

    def edits(self, removal: Removal, columns: Sequence[str] | None) -> Edits:
        leaving, header = self.leaving(columns), self.body.shape.header
        if leaving == tuple(range(len(self.columns))):
            return Edits(dropped=np.sort(np.concatenate([self.lines[removal.entries], self.voided])))
        stays = np.zeros(len(self.source.grid), bool)
        stays[np.delete(self.lines, removal.entries)] = True
        if header:
            stays[header - 1] = True
        numbers = None
        if NUMBERS in leaving:
            of_run = np.zeros(len(self.entries), np.int32)
            kept = np.arange(len(of_run)) if removal.kept_runs is None else removal.kept_runs
            of_run[kept] = np.arange(1, len(kept) + 1)
            numbers = np.zeros(len(stays), np.int32)
            numbers[self.lines] = np.repeat(of_run, self.entries.lengths)
        return Edits(
            dropped=np.flatnonzero(~stays),
            columns=leaving,
            numbers=numbers,
            numbers_heading=self.heading(NUMBERS),
        )


def read(source: Source, shape: Shape, options: ReadOptions) -> Runs:
    body, grid = Body(source, shape), source.grid
    roles = find_roles(body, options)
    notes = [roles.describe(body)]
    lines = body.records
    if (itemless := grid.column(lines, roles.item) == BLANK).any():
        first = source.place(lines[itemless.argmax()])
        notes.append(f"Skipped {counted(itemless.sum(), 'row')} with no item, from {first}.")
        lines = lines[~itemless]
    voided = lines[:0]
    if options.positive_only:
        positive = _quantities(body, lines, roles.quantity) > 0
        lines, voided = lines[positive], lines[~positive]
        notes.append(f"Excluded {counted(len(voided), 'row')} with a quantity of zero or less.")

    groups = np.zeros(len(lines), np.int32)
    for key in roles.keys:
        codes = grid.column(lines, key)
        if (codes == BLANK).any():
            cause = f"the item has no {quoted(body.names[key])}. Fill it in, or choose another --key."
            raise source.fault(lines[codes.argmin()], cause)
        groups = arrow.number(groups.astype(np.int64) << 32 | codes)
    members = group_members(groups)
    lines = lines[members.items]
    firsts = lines[members.offsets[:-1]]
    return LongRuns(
        source=source,
        entries=Sets(members.offsets, grid.column(lines, roles.item)),
        spellings=grid.texts,
        records=firsts,
        keys=[grid.column(firsts, key) for key in roles.keys],
        columns=body.names,
        settled=roles.as_options(body),
        notes=notes + body.notes,
        body=body,
        roles=roles,
        lines=lines,
        voided=voided,
    )


def group_members(groups: Array) -> Sets:
    """For each group number, the places that have it."""
    each_alone = Sets(np.arange(len(groups) + 1, dtype=np.int64), groups)
    return transpose(each_alone, int(groups.max(initial=-1)) + 1)


def pairs_by_use(items: Array, values: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs of an item and a value that is not blank, and their counts, the most used first."""
    numbers, pairs = arrow.encode(arrow.from_numpy((items.astype(np.int64) << 32 | values)[values != BLANK]))
    counts = tally(numbers, len(pairs))
    order = np.argsort(-counts, kind="stable")
    ordered = arrow.to_numpy(pairs, np.int64)[order]
    return ordered >> 32, ordered & 0xFFFFFFFF, counts[order]


def _numbers(grid: Grid, codes: Array) -> Array:
    """The cells as numbers, with NaN for those that are none."""
    used, numbers = np.flatnonzero(tally(codes, len(grid.texts))), np.empty(len(grid.texts))
    numbers[used] = [np.nan if (number := to_number(text)) is None else number for text in grid.spell(used)]
    return numbers[codes]


def _quantities(body: Body, lines: Array, column: int | None) -> Array:
    source = body.source
    if column is None:
        raise InputError(f"{source.name} has no column named like a quantity. Name it with --quantity.")
    codes = source.grid.column(lines, column)
    quantities = _numbers(source.grid, codes)
    if len(bad := np.flatnonzero(np.isnan(quantities))):
        text = source.grid.spell(codes[bad[:1]])[0]
        raise source.fault(lines[bad[0]], f"the quantity {quoted(text)} is not a number.")
    return quantities
