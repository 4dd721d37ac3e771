"""What the rules of detection look at: the first rows of a source, under the options settled so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from fih_toolbox.files.detect.first_rows import SAMPLE_CELLS, FirstRows, Row, extent, first_rows
from fih_toolbox.files.detect.header import (
    baskets_header,
    header_at,
    item_columns,
    lacks_first_name,
    named_by,
    orange_extras,
    orange_flags,
    starts_with_units,
)
from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.detect.remarks import marked_records, totals_records
from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.files.sources.grid_edits import no_indices
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import listed, quoted

#: FIMI's files are read so quickly that a look at more would show in the time.
_SAMPLE_OF_CODES = 600
#: Dense FIMI files have equal rows as long files do, but wider ones than this.
WIDEST_LONG = 12


@dataclass(frozen=True)
class Headed:
    """The rows under a header, or all of them if `header` is 0."""

    header: int
    sample: FirstRows
    #: The records under the header that give units, or Orange's types and flags.
    declarations: tuple[int, ...] = ()
    is_orange: bool = False
    #: Whether the header has no cell over the first column, which holds the rows' names.
    is_short: bool = False


@dataclass(eq=False)
class Look:
    source: Source
    given: ReadOptions
    #: The given options, with what the rules have settled so far.
    options: ReadOptions
    _under: dict[tuple[int, bool], Headed] = field(default_factory=dict)

    @property
    def is_spaced(self) -> bool:
        return self.source.settled.get("separator") == " "

    @cached_property
    def comments(self) -> Array:
        records = marked_records(self.source, self.options.comment or "")
        return records[records != (self.given.header or 0) - 1]

    @cached_property
    def totals(self) -> Array:
        return no_indices() if self.source.layout else totals_records(self.source)

    @cached_property
    def numbered(self) -> list[tuple[int, Row]]:
        """The first rows that are neither blank nor remarks, each with its number."""
        if self.source.is_sparse or self.source.is_lists:
            return []
        start, comments = max((self.given.header or 0) - 1, 0), self.comments
        below = comments[comments >= start]
        start += int(np.count_nonzero(below == start + np.arange(len(below))))
        first = [cell for row in self.source.grid.rows(start, start + 1) for cell in row if cell]
        is_fimi = self.is_spaced and all(map(str.isdigit, first))
        rows = first_rows(self.source, start, _SAMPLE_OF_CODES if is_fimi else SAMPLE_CELLS)
        widths = {len(row) - row.count("") for _, row in rows}
        if is_fimi and len(widths) == 1 and min(widths) <= WIDEST_LONG:  # It may be a long file.
            rows = first_rows(self.source, start)
        skipped = {*comments[comments < (rows[-1][0] if rows else 0)].tolist(), *self.totals.tolist()}
        if self.is_spaced and not self._has_blank_cells(rows):  # Several spaces are one separator.
            rows = [(number, list(filter(None, row))) for number, row in rows]
        return [(number, row) for number, row in rows if number - 1 not in skipped]

    def _has_blank_cells(self, rows: list[tuple[int, Row]]) -> bool:
        """Whether single spaces separate the columns of a table, some of whose cells are blank."""
        if self.given.layout in (None, "baskets"):
            return False
        widths = {len(row) for _, row in rows}
        return len(widths) == 1 and len({sum(map(bool, row)) for _, row in rows}) > 1

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each text occurs in the first rows."""
        return Counter(filter(None, chain.from_iterable(row for _, row in self.numbered)))

    @cached_property
    def is_plain(self) -> bool:
        """Whether the first rows have only letters and digits, so that they hide no notation."""
        return "".join(self.counts).isalnum()

    @cached_property
    def top(self) -> Headed:
        """The rows under the one that is the header if any is."""
        if self.source.columns is not None or self.given.header is not None or not self.numbered:
            return self.under(self.given.header or 0)
        return self.under(self.numbered[header_at([row for _, row in self.numbered], self.given)][0])

    @property
    def is_header_known(self) -> bool:
        return self.source.columns is not None or bool(self.given.header)

    @cached_property
    def has_header(self) -> bool:
        """Whether the top row is unlike those below it, and has only a title above it."""
        sample = self.top.sample
        if self.is_header_known:
            return True
        if not self.top.header or sample.names_recur:
            return False
        above = [row for number, row in self.numbered if number < self.top.header]
        return not any(cell in sample.counts for row in above for cell in row if not cell.isdigit())

    @cached_property
    def plain(self) -> Headed:
        """The rows under whatever would stand above baskets."""
        header = self.options.header
        if header is None and self.source.columns is None:
            header = baskets_header(self.numbered, self.counts)
        return self.under(header or 0, has_columns=False)

    @property
    def settled(self) -> Headed:
        """The rows under the header, once the layout and the header are known."""
        has_columns = self.options.layout != "baskets" or bool(self.options.item_separator)
        return self.under(self.options.header or 0, has_columns)

    def under(self, header: int, has_columns: bool = True) -> Headed:
        if (header, has_columns) not in self._under:
            self._under[header, has_columns] = self._headed(header, has_columns)
        return self._under[header, has_columns]

    def _headed(self, header: int, has_columns: bool) -> Headed:
        below = [(number, row) for number, row in self.numbered if number > header]
        rows = [row for _, row in below]
        if self.source.columns is not None:
            return Headed(
                0,
                FirstRows(self.source.columns, [row for _, row in self.numbered], self.source.index_columns),
            )
        names = next((row for number, row in self.numbered if number == header), [])
        if names and not has_columns and not item_columns(names) and not named_by(self.given, names):
            names = []
        is_title = sum(map(bool, names)) == 1 and bool(names[0]) and all(extent(row) > 1 for row in rows[:5])
        if not names or (has_columns and is_title and rows):
            return Headed(header, FirstRows([""] * max(map(len, rows), default=0), rows))
        sample = FirstRows(names, rows)
        if lacks_first_name(sample) and not has_item_last(names):
            return Headed(header, FirstRows(["", *names], rows), is_short=True)
        if not has_columns or not below or below[0][0] > header + 3:
            return Headed(header, sample)
        is_next_blank = len(below) > 1 and below[1][0] > below[0][0] + 1
        if (flags := orange_flags(sample, is_next_blank)) is not None:
            data = FirstRows(names, rows[1:] if is_next_blank else rows[2:], orange_extras(flags))
            return Headed(header, data, (below[0][0] - 1, below[0][0]), is_orange=True)
        if starts_with_units(sample):
            return Headed(header, FirstRows(names, rows[1:]), (below[0][0] - 1,))
        return Headed(header, sample)

    def settle(self, found: dict[str, object]) -> None:
        """Take these options, where none is given or settled."""
        new: dict[str, Any] = {
            name: value for name, value in found.items() if getattr(self.options, name) in (None, ())
        }
        if new:
            self.options = replace(self.options, **new)

    def find(self, sample: FirstRows, given: Sequence[str]) -> list[int]:
        """The columns that an option names."""
        if tuple(given) == NO_KEY or not sample.names:
            return []
        width = max(map(len, sample.rows), default=0) if self.options.layout == "baskets" else 0
        names = [*sample.titles, *(f"column {k + 1}" for k in range(len(sample.names), width))]
        return find_columns(names, given, self.source.name)


def has_item_last(names: Sequence[str]) -> bool:
    """Whether the header ends in a name such as `Items`, beyond which baskets go on."""
    return len(item_columns(names)) == 1 and has_role(names[-1], "list")


def find_columns(names: Sequence[str], given: Sequence[str], source: str) -> list[int]:
    whole = ",".join(given)  # A name may hold commas of its own.
    if len(given) > 1 and (same := [k for k, name in enumerate(names) if name.replace(", ", ",") == whole]):
        return same[:1]
    return list(dict.fromkeys(_find_column(names, one, source) for one in given))


def _find_column(names: Sequence[str], given: str, source: str) -> int:
    wanted = tidy(given)
    found = [k for k, name in enumerate(names) if name == wanted]
    found = found or [k for k, name in enumerate(names) if name.casefold() == wanted.casefold()]
    found = found or [k for k in range(len(names)) if str(k + 1) == wanted]
    if len(found) > 1:
        numbers = " or ".join(str(k + 1) for k in found)
        raise InputError(f"{source} has several columns named {quoted(given)}. Give its number: {numbers}.")
    if not found:
        raise InputError(f"{source} has no column {quoted(given)}. Its columns are {listed(names, 20)}.")
    return found[0]
