"""The first rows of a source, and what can be told from them."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, zip_longest

import numpy as np

from fih_toolbox.files.detect.headings import has_role, to_amount, to_number, with_role
from fih_toolbox.files.sources.source import Source

_SAMPLE_ROWS, _SAMPLE_CELLS, _FEWEST_ROWS = 1_000, 20_000, 40
Row = list[str]


@dataclass(frozen=True)
class FirstRows:
    """A possible header, and the first rows under it that are not blank."""

    names: Sequence[str]
    rows: list[Row]

    @cached_property
    def columns(self) -> list[list[str]]:
        """Each column's cells that are not blank."""
        columns = list(zip_longest(*self.rows, fillvalue=""))[: len(self.names)]
        return [list(filter(None, column)) for column in columns] + [[]] * (len(self.names) - len(columns))

    @property
    def titles(self) -> tuple[str, ...]:
        """The names, with a column that has none called by its number."""
        return tuple(name or f"column {number}" for number, name in enumerate(self.names, 1))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, chain.from_iterable(self.rows)))

    @cached_property
    def is_rectangular(self) -> bool:
        least, most = extent(self.names), len(self.names)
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
    def used(self) -> list[int]:
        """The columns that have a name or any cell."""
        return [k for k, cells in enumerate(self.columns) if cells or self.names[k]]

    @cached_property
    def ids(self) -> list[int]:
        """The columns that are named like a row's id, or not at all, and in which next to nothing repeats."""
        named = [k for k in self.used if has_role(self.names[k], "key", "row", "person", "day")]
        return [k for k in named if len(set(self.columns[k])) >= max(2, 0.9 * len(self.rows))]

    def holds_flags(self, column: int) -> bool:
        cells = set(self.columns[column])
        return bool(cells) and all(to_amount(cell) in (0, 1) for cell in cells)

    def is_unique(self, column: int) -> bool:
        return len(set(self.columns[column])) == len(self.rows)

    def is_grouped(self, column: int) -> bool:
        """Whether a column comes in short runs of equal values, as a till's transaction numbers do."""
        cells = self.columns[column]
        runs = sum(1 for _ in groupby(cells))
        return 1 < runs == len(set(cells)) < len(cells) and (runs >= 10 or len(cells) <= 6 * runs)

    @cached_property
    def has_key_runs(self) -> bool:
        return any(self.is_grouped(k) and len(set(self.columns[k])) >= 10 for k in self.used)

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
        ids = {k for k in self.ids if k in others or not self.names[k]}
        ids.update(k for k in others if has_role(self.names[k], "key", "person", "day"))
        if others and others[0] == self.used[0] and self.is_unique(first := others[0]):
            is_text = all(to_amount(cell) is None for cell in self.columns[first])
            # Quantities that never repeat are unlikely, and more so beside columns of yes and no.
            if is_text or len(self.rows) > (3 if len(others) == 1 else 20):
                ids.add(first)
        return sorted(ids)

    @cached_property
    def is_onehot(self) -> bool:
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


def first_rows(source: Source, start: int) -> list[tuple[int, Row]]:
    """The first rows that are not blank, each with its number."""
    grid = source.grid
    if start >= len(grid):
        return []
    filled = grid.codes[grid.offsets[start] :][: 50 * _SAMPLE_CELLS] != 0
    if not filled.any():
        return []
    start = int(grid.record_of(grid.offsets[start] + filled.argmax()))
    by_cells = int(np.searchsorted(grid.offsets, grid.offsets[start] + _SAMPLE_CELLS))
    rows = grid.rows(start, min(start + _SAMPLE_ROWS, max(by_cells, start + _FEWEST_ROWS)))
    return [(number, row) for number, row in enumerate(rows, start + 1) if any(row)]


def extent(row: Sequence[str]) -> int:
    return max((k for k, cell in enumerate(row, 1) if cell), default=0)
