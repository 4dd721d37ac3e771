"""Working out the header and the layout from the first rows."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, zip_longest

import numpy as np

from fih_toolbox.files.headings import has_role, is_numbered, to_amount, to_number, with_role
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.source import Source
from fih_toolbox.model.errors import AmbiguityError, InputError

_SAMPLE_ROWS, _SAMPLE_CELLS, _MOST_TITLE_ROWS = 1_000, 20_000, 20
_READINGS = {
    "baskets": "a transaction a row (baskets)",
    "long": "an item bought a row (long)",
    "onehot": "an item a column (onehot)",
    "table": "an attribute a column (table)",
}
Row = list[str]


@dataclass(frozen=True)
class Sample:
    """A possible header, and the first rows under it that are not blank."""

    names: Sequence[str]
    rows: list[Row]

    @cached_property
    def columns(self) -> list[list[str]]:
        """Each column's cells that are not blank."""
        columns = list(zip_longest(*self.rows, fillvalue=""))[: len(self.names)]
        return [list(filter(None, column)) for column in columns] + [[]] * (len(self.names) - len(columns))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, chain.from_iterable(self.rows)))

    @cached_property
    def is_rectangular(self) -> bool:
        least, most = _extent(self.names), len(self.names)
        fitting = sum(len(row) >= least and not any(row[most:]) for row in self.rows)
        return fitting >= min(0.9 * len(self.rows), max(2, len(self.rows) - 1))

    @cached_property
    def names_recur(self) -> bool:
        """Whether the header looks like the rows under it."""
        names = [name for name in self.names if name]
        if all(to_number(name) is not None for name in names):
            return True
        rows = [row for row in self.rows if row != list(self.names)] if with_role(names, "key") else self.rows
        return not set(names).isdisjoint(chain.from_iterable(rows))

    @cached_property
    def ids(self) -> list[int]:
        """The columns that identify rows: those named so, and a first one in which no text repeats."""
        used = [k for k, cells in enumerate(self.columns) if cells]
        named = [k for k in used if has_role(self.names[k], "key", "row") and (self.names[k] or k == used[0])]
        named += [k for k in used if has_role(self.names[k], "person", "day")]
        return sorted(k for k in named if self.is_unique(k) or has_role(self.names[k], "key", "person"))

    def is_unique(self, column: int) -> bool:
        return len(set(self.columns[column])) == len(self.rows)

    def is_grouped(self, column: int) -> bool:
        """Whether a column comes in short runs of equal values, as a till's transaction numbers do."""
        cells = self.columns[column]
        runs = sum(1 for _ in groupby(cells))
        return 1 < runs == len(set(cells)) < len(cells) and (runs >= 10 or len(cells) <= 6 * runs)

    @cached_property
    def onehot_ids(self) -> list[int]:
        """The columns of a one-hot table that are not items."""
        amounts = [{to_amount(cell) for cell in set(cells)} for cells in self.columns]
        ids = [k for k in self.ids if not amounts[k] <= {0, 1} or not self.names[k]]
        ids += [k for k in with_role(self.names, "day", "row") if None in amounts[k]]
        first = next((k for k, cells in enumerate(self.columns) if cells or self.names[k]), 0)
        if len(self.names) > first + 1 and self.is_unique(first):
            flags_only = all(each <= {0, 1} for each in amounts[first + 1 :])
            if None in amounts[first] or (len(self.rows) > (3 if flags_only else 20)):
                ids.append(first)
        return sorted(set(ids))

    @cached_property
    def is_onehot(self) -> bool:
        if all(to_amount(name) in (0, 1) for name in self.names) or not self.is_rectangular:
            return False
        if any(to_amount(cell) is None for row in self.rows[:3] for cell in row[5:]):
            return False  # Most files end here, cheaply.
        columns = [cells for k, cells in enumerate(self.columns) if k not in self.onehot_ids]
        amounts = {cell: to_amount(cell) for cell in set(chain.from_iterable(columns))}
        if len(columns) < 2 or None in amounts.values():
            return False
        if set(amounts.values()) <= {0, 1}:
            return True
        present = [sum(bool(amounts[cell]) for cell in cells) for cells in columns]
        return not self.names_recur and statistics.median(present) <= 0.8 * len(self.rows)

    @cached_property
    def shares_values(self) -> bool:
        """Whether values turn up in several columns, as items do in baskets."""
        spread = Counter(chain.from_iterable(map(set, self.columns)))
        return sum(self.counts[value] for value, columns in spread.items() if columns > 1) > (
            0.3 * self.counts.total()
        )

    @cached_property
    def repeats_within_rows(self) -> bool:
        """Whether most rows hold a value twice, as baskets rarely do."""
        filled = [list(filter(None, row)) for row in self.rows]
        return sum(len(set(row)) < len(row) for row in filled) >= 0.5 * len(filled)


@dataclass(frozen=True)
class Shape:
    layout: str
    header: int
    sample: Sample


def detect(source: Source, options: ReadOptions) -> Shape:
    layout = options.layout or source.layout or ("long" if options.item or options.label else None)
    only_baskets = source.layout == "baskets" and (source.is_spmf or "separator" not in source.settled)
    if only_baskets and layout != "baskets":
        raise InputError(f"{source.name} can only be read as baskets, not as {layout}.")
    if only_baskets or (layout == source.layout == "baskets" and _starts_with_numbers(source)):
        return Shape("baskets", options.header or 0, Sample([], []))
    numbered = _first_rows(source, max((options.header or 0) - 1, 0))
    rows = [row for _, row in numbered]
    if source.columns is not None:
        sample = Sample(source.columns, rows)
        return Shape(layout or _headed_layout(sample, source, options, sure=True) or "baskets", 0, sample)
    if not rows:
        if options.header:
            raise InputError(f"{source.name} has no row {options.header} to be its header.")
        return Shape(layout or "baskets", 0, Sample([], []))
    if options.header and numbered[0][0] != options.header and layout != "baskets":
        raise source.fault(options.header - 1, "the header is blank.")

    if options.header != 0 and layout != "baskets":
        at = 0 if options.header else _header_at(rows, options)
        sample, sure = Sample(rows[at], rows[at + 1 :]), bool(options.header)
        if layout and (sure or _is_header(sample, options)):
            return Shape(layout, numbered[at][0], sample)
        titles_recur = any(cell in sample.counts for row in rows[:at] for cell in row if not cell.isdigit())
        if not layout and not titles_recur and (found := _headed_layout(sample, source, options, sure)):
            return Shape(found, numbered[at][0], sample)
    header = options.header
    if header is None:
        header = _baskets_header(numbered) if layout in (None, "baskets") else 0
    body = [row for number, row in numbered if number > header]
    names = next((row for number, row in numbered if number == header and _is_heading(row)), None)
    sample = Sample(names or [""] * max(map(len, body), default=0), body)
    return Shape(layout or _headless_layout(sample, source), header, sample)


def _first_rows(source: Source, start: int) -> list[tuple[int, Row]]:
    """The first rows that are not blank, each with its number."""
    grid = source.grid
    if start >= len(grid):
        return []
    filled = grid.codes[grid.offsets[start] :][: 50 * _SAMPLE_CELLS] != 0
    if not filled.any():
        return []
    start = int(grid.record_of(grid.offsets[start] + filled.argmax()))
    by_cells = int(np.searchsorted(grid.offsets, grid.offsets[start] + _SAMPLE_CELLS))
    rows = grid.rows(start, min(start + _SAMPLE_ROWS, max(by_cells, start + 2 * _MOST_TITLE_ROWS)))
    return [(number, row) for number, row in enumerate(rows, start + 1) if any(row)]


def _starts_with_numbers(source: Source) -> bool:
    """A FIMI file needs no closer look."""
    first = [cell for row in source.grid.rows(0, 1) for cell in row if cell]
    return bool(first) and all(map(str.isdigit, first))


def _extent(row: Sequence[str]) -> int:
    return max((k for k, cell in enumerate(row, 1) if cell), default=0)


def _named_by(options: ReadOptions, row: Sequence[str]) -> bool:
    wanted = {name.casefold() for name in (*options.key, options.item or "") if not name.isdigit()}
    return any(cell and cell.casefold() in wanted for cell in row)


def _has_till_names(row: Sequence[str]) -> bool:
    return bool(with_role(row, "key", "person") and with_role(row, "item", "label"))


def _header_at(rows: list[Row], options: ReadOptions) -> int:
    """The first row that is not a title."""
    usual = statistics.median_low(sum(map(bool, row)) for row in rows)
    top = rows[:_MOST_TITLE_ROWS]
    for at, row in enumerate(top):
        if sum(map(bool, row)) > 1 and (_named_by(options, row) or _has_till_names(row)):
            return at
    least = usual if usual <= 3 else max(3, usual // 2 + 1)
    return next(
        (
            at
            for at, row in enumerate(top)
            if sum(map(bool, row)) + (not row[0]) >= least > 1 and sum(map(bool, row)) > 1
        ),
        0,
    )


def _is_header(sample: Sample, options: ReadOptions) -> bool:
    """For a layout that usually has one."""
    names = sample.names
    if _named_by(options, names) or _has_till_names(names) or sample.is_onehot:
        return True
    like_data = [name in cells for name, cells in zip(names, sample.columns, strict=True) if name]
    return sum(like_data) < len(like_data) / 2 and not all(name.isdigit() for name in names)


def _headed_layout(sample: Sample, source: Source, options: ReadOptions, sure: bool) -> str | None:
    """The layout if `sample.names` is the header, or None if that is data too."""
    names = sample.names
    keys, items = with_role(names, "key", "person"), with_role(names, "item", "label")
    named = sure or not sample.names_recur
    if (
        named
        and items
        and (keys or options.key)
        and not all(to_amount(c) in (0, 1) for c in sample.columns[items[0]][:50] or "a")
    ):
        one_a_row = bool(keys) and sample.is_unique(keys[0]) and len(sample.rows) > 1
        return "baskets" if one_a_row and len(names) == 2 and not sample.is_rectangular else "long"
    if not sample.rows:
        return "table" if sure else None
    if sample.is_onehot:
        return "onehot"
    if _is_heading(names) and (sure or not sample.repeats_within_rows):
        return "baskets" if sure else None
    if not named or not sample.is_rectangular:
        return "baskets" if sure and not sample.is_rectangular else None

    used = [k for k, cells in enumerate(sample.columns) if cells or names[k]]
    if len(used) == 1 or (not sure and source.settled.get("separator") == " " and len(sample.rows) < 20):
        return "baskets" if sure else None
    if options.key:
        given = [k for k in used if _named_by(options, [names[k]]) or str(k + 1) in options.key]
        return "table" if len(given) == 1 and sample.is_unique(given[0]) and len(used) > 2 else "long"
    repeating = [k for k in keys if not sample.is_unique(k)]
    if len(used) == 2 and (repeating or items or (sample.is_grouped(used[0]) and not sample.shares_values)):
        return "long"
    if repeating or items or any(sample.is_grouped(k) and len(set(sample.columns[k])) >= 10 for k in used):
        raise _ambiguous(source, "long", "table")
    if not sure and (len(sample.rows) < 3 or max(sample.counts.values()) == 1):
        return None  # Too little to show that the first row is unlike the others.
    if sample.shares_values and not sample.repeats_within_rows:
        padded = len({_extent(row) for row in sample.rows}) > 1 and all(
            all(row[: _extent(row)]) for row in sample.rows
        )
        if padded:
            return "baskets" if sure else None
        raise _ambiguous(source, "table", "baskets")
    if len(used) == 2 and max(len(set(sample.columns[k])) for k in used) > 20:
        raise _ambiguous(source, "long", "table")
    return "table"


def _headless_layout(sample: Sample, source: Source) -> str:
    if source.settled.get("separator") == " " or any(sample.names) or len(sample.rows) < 5:
        return "baskets"
    if len({len(row) for row in sample.rows}) > 1 or len(sample.names) < 2:
        return "baskets"
    if len(sample.names) == 2 and sample.is_grouped(0) and not sample.shares_values:
        raise _ambiguous(source, "long", "baskets")
    if sample.repeats_within_rows and len(sample.rows) >= 20:
        flags = all(to_amount(cell) in (0, 1) for cell in sample.counts)
        raise _ambiguous(source, "onehot" if flags else "table", "baskets")
    return "baskets"


def _is_heading(row: Sequence[str]) -> bool:
    """Whether a row is the kind of heading that people put above baskets."""
    names = list(row[: _extent(row)])
    if len(names) > 1 and has_role(names[0], "key", "row"):
        names = names[1:]
    if names and has_role(names[0].removesuffix("(s)"), "item"):
        return len(names) == 1 or is_numbered(names[1:])
    return is_numbered(names)


def _baskets_header(numbered: list[tuple[int, Row]]) -> int:
    """The last row of whatever stands above the baskets, or 0."""
    top = numbered[:_MOST_TITLE_ROWS]
    counts = Counter(filter(None, chain.from_iterable(row for _, row in numbered)))
    header = 0
    for at, (number, row) in enumerate(top[:-1]):
        cells = list(filter(None, row))
        below = [row for _, row in numbered[at + 1 :]]
        unseen = all(counts[cell] == 1 for cell in cells if not cell.isdigit())
        numbers_below = all(cell.isdigit() for row in below[:50] for cell in row if cell)
        counts_columns = cells[0] == "0" and is_numbered(cells, bare=True) and not numbers_below
        if (unseen and _is_heading(row)) or (counts_columns and len(row) == len(below[0])):
            return number
        if cells[0].startswith("sep=") or (cells[0][0] in "#%" and numbers_below):
            header = number
        elif not unseen or all(map(str.isdigit, cells)):
            break
        elif numbers_below and len(below) >= 5:
            header = number
        elif top[at + 1][0] > number + 1 and numbered[-1][0] - top[at + 1][0] == len(below) - 1 >= 3:
            # The only blank row sets it apart from the rest.
            header = number if " " in cells[0] or len(numbered) > 50 else header
    return header


def _ambiguous(source: Source, *layouts: str) -> AmbiguityError:
    readings = " or ".join(_READINGS[layout] for layout in layouts)
    return AmbiguityError(f"{source.name} could hold {readings}. Say which with --layout.", "layout", layouts)
