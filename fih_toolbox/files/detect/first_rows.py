"""The first rows of a source, and what can be told from them."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise, zip_longest

import numpy as np

from fih_toolbox.files.detect.headings import has_role, to_amount, to_number, with_role
from fih_toolbox.files.options import NO_KEY
from fih_toolbox.files.sources.source import Source

SAMPLE_CELLS = 20_000
_SAMPLE_ROWS, _FEWEST_ROWS = 1_000, 40
#: The share of rows in which a trait must hold. Real files have a few stray rows.
NEARLY_ALL = 0.9
#: From this many rows, or runs of rows, a pattern is no accident.
MANY_ROWS, MANY_RUNS = 20, 10
_DIGITS = re.compile(r"\d+")
_SERIAL = re.compile(r"(\D*)(\d{1,18})(\.0+|\D*)")
Row = list[str]


@dataclass(frozen=True)
class FirstRows:
    """A possible header, and the first rows under it that are not blank."""

    names: Sequence[str]
    rows: list[Row]
    #: The columns that the source sets apart from the data: an index, or Orange's meta attributes.
    aside: Sequence[int] = ()

    @cached_property
    def columns(self) -> list[list[str]]:
        """Each column's cells that are not blank."""
        columns = list(zip_longest(*self.rows, fillvalue=""))[: len(self.names)]
        return [list(filter(None, column)) for column in columns] + [[]] * (len(self.names) - len(columns))

    @property
    def titles(self) -> tuple[str, ...]:
        """The names, with a column that has none called by its number."""
        return tuple(name or f"column {number}" for number, name in enumerate(self.names, 1))

    def option(self, column: int) -> str:
        """How an option names a column."""
        name = self.titles[column] if column < len(self.names) else ""
        return name if self.titles.count(name) == 1 and (name,) != NO_KEY else str(column + 1)

    def as_key(self, columns: Sequence[int]) -> tuple[str, ...]:
        return tuple(map(self.option, columns)) or NO_KEY

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, chain.from_iterable(self.rows)))

    @cached_property
    def is_rectangular(self) -> bool:
        least, most = extent(self.names), len(self.names)
        fitting = sum(len(row) >= least and not any(row[most:]) for row in self.rows)
        return fitting >= min(0.9 * len(self.rows), max(2, len(self.rows) - 1))

    @cached_property
    def is_ragged(self) -> bool:
        """Whether the rows end in different columns, and have no gaps."""
        extents = [extent(row) for row in self.rows]
        return len(set(extents)) > 1 and all(
            all(row[:end]) for row, end in zip(self.rows, extents, strict=True)
        )

    @cached_property
    def names_recur(self) -> bool:
        """Whether the header looks like the rows under it."""
        names = [name for name in self.names if name]
        if "".join(names).isdigit() or all(to_number(name) is not None for name in names):
            return True
        if self.starts_like_data:
            return True
        rows = [row for row in self.rows if row != list(self.names)] if with_role(names, "key") else self.rows
        return not set(names).isdisjoint(chain.from_iterable(rows))

    @cached_property
    def starts_like_data(self) -> bool:
        """Whether the first name is a number, a date or a code of the same form as those under it."""
        if not self.names or not _DIGITS.search(self.names[0]) or self.holds_flags(0):
            return False
        return _DIGITS.sub("9", self.names[0]) in {_DIGITS.sub("9", cell) for cell in self.columns[0][:50]}

    @cached_property
    def used(self) -> list[int]:
        """The columns that have a name or any cell."""
        return [k for k, cells in enumerate(self.columns) if cells or self.names[k]]

    @cached_property
    def ids(self) -> list[int]:
        """The columns that are named like a row's id, or not at all, and in which next to nothing repeats."""
        named = [k for k in self.used if has_role(self.names[k], "key", "row", "person", "day")]
        return [k for k in named if len(set(self.columns[k])) >= max(2, NEARLY_ALL * len(self.rows))]

    def holds_flags(self, column: int) -> bool:
        cells = set(self.columns[column])
        return bool(cells) and all(to_amount(cell) in (0, 1) for cell in cells)

    def is_unique(self, column: int) -> bool:
        return len(set(self.columns[column])) == len(self.rows)

    def is_grouped(self, column: int) -> bool:
        """Whether a column comes in short runs of equal values, as a till's transaction numbers do."""
        cells = self.columns[column]
        runs = sum(1 for _ in groupby(cells))
        if not 1 < runs < len(cells) or len(set(cells)) < NEARLY_ALL * runs:
            return False
        return runs >= MANY_RUNS or len(cells) <= 6 * runs

    def is_filled(self, column: int) -> bool:
        return len(self.columns[column]) >= NEARLY_ALL * len(self.rows)

    def variety(self, column: int) -> int:
        return len(set(self.columns[column]))

    @cached_property
    def has_key_runs(self) -> bool:
        return any(self.is_grouped(k) and self.variety(k) >= MANY_RUNS for k in self.used)

    @cached_property
    def cells_repeat_names(self) -> bool:
        """Whether each column holds only its own name or a blank, in no way that baskets would."""
        return (
            len(self.rows) >= 5
            and all(set(cells) <= {name} for name, cells in zip(self.names, self.columns, strict=True))
            and self.is_rectangular
            and any(not all(row[: extent(row)]) for row in self.rows)
        )

    @cached_property
    def onehot_ids(self) -> list[int]:
        """The columns of a one-hot table that are not items."""
        others = [k for k in self.used if self.columns[k] and not self.holds_flags(k)]
        ids = {*self.aside, *(k for k in self.ids if k in others or not self.names[k])}
        ids.update(k for k in others if has_role(self.names[k], "key", "person", "day"))
        if others and others[0] == self.used[0] and self.is_unique(first := others[0]):
            is_text = all(to_amount(cell) is None for cell in self.columns[first])
            # Quantities that never repeat are unlikely, and more so beside columns of yes and no.
            if is_text or len(self.rows) > (3 if len(others) == 1 else 20):
                ids.add(first)
        ids.update(k for k in others if has_role(self.names[k], "count", "amount"))
        return sorted(ids.union(self._totals(ids)))

    def _totals(self, ids: set[int]) -> list[int]:
        """The first or last column, if it holds each row's sum or its number of items."""
        columns = [k for k in self.used if k not in ids]
        for total in (columns[-1], columns[0]) if len(columns) > 2 else ():
            is_named = has_role(self.names[total], "count", "amount")
            if not is_named and (self.holds_flags(total) or len(self.rows) < 5):
                continue
            for row in self.rows[:_FEWEST_ROWS]:
                amounts = {k: to_amount(row[k]) or 0 for k in columns if k < len(row)}
                stated = amounts.pop(total, 0)
                if stated not in (sum(amounts.values()), sum(map(bool, amounts.values()))):
                    break
            else:
                return [total]
        return []

    @cached_property
    def is_onehot(self) -> bool:
        if "".join(self.names).isdigit() and all(len(set(row)) > 3 for row in self.rows[:1]):
            return False  # Under codes only flags would show it. FIMI's files end here.
        if all(to_amount(name) in (0, 1) for name in self.names) or not self.is_rectangular:
            return False
        if sum(to_amount(cell) is None for row in self.rows[:1] for cell in row) > 4:
            return False  # Most files end here, cheaply.
        columns = [cells for k, cells in enumerate(self.columns) if k not in self.onehot_ids]
        amounts = {cell: to_amount(cell) for cell in set(chain.from_iterable(columns))}
        if len(columns) < 2 or None in amounts.values():
            return False
        if set(amounts.values()) <= {0, 1}:
            return True
        if self.is_ragged and 0 not in amounts.values() and not self.repeats_within_rows:
            return False  # These are baskets of numeric codes.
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


def first_rows(source: Source, start: int, cells: int = SAMPLE_CELLS) -> list[tuple[int, Row]]:
    """The first rows that are not blank, each with its number."""
    grid = source.grid
    if start >= len(grid):
        return []
    if not grid.records[start].any():
        filled = grid.codes[grid.offsets[start] :][: 50 * SAMPLE_CELLS] != 0
        if not filled.any():
            return []
        start = int(grid.record_of(grid.offsets[start] + filled.argmax()))
    fewest = _FEWEST_ROWS if cells == SAMPLE_CELLS else MANY_ROWS + 2
    by_cells = int(np.searchsorted(grid.offsets, grid.offsets[start] + cells))
    rows = grid.rows(start, min(start + _SAMPLE_ROWS, max(by_cells, start + fewest)))
    return [(number, row) for number, row in enumerate(rows, start + 1) if any(row)]


def extent(row: Sequence[str]) -> int:
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return end


def counts_up(cells: Sequence[str]) -> bool:
    """Whether most cells are one more than the cell before, as in 1, 2, 3 or T7, T8, T9."""
    if len(set(cells := cells[:100])) < len(cells) / 2:
        return False
    serials = [_SERIAL.fullmatch(cell) for cell in cells]
    steps = sum(
        bool(one and other and (one[1], int(one[2]) + 1) == (other[1], int(other[2])))
        for one, other in pairwise(serials)
    )
    return steps >= max(3, 0.8 * (len(serials) - 1))
