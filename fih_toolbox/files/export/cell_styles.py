"""How a text file quotes and spaces its cells, so that a new or moved cell looks like its neighbours."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.text import Dialect
from fih_toolbox.model.arrays.sets import Array

_NEARLY_ALL = 0.9


class Alignment(NamedTuple):
    """A column whose cells are padded to one width."""

    width: int
    to_right: bool
    margin: int  #: The spaces on the side that it is aligned to.


@dataclass(eq=False)
class CellStyles:
    #: Some rows of data, each cell with its quotes and spaces.
    sample: list[list[str]]
    dialect: Dialect

    def quotes(self, column: int) -> bool:
        """Whether the column has quotes where it needs none."""
        plain = [core for cell in self._column(column) if (core := cell.strip(" ")) and self._is_plain(core)]
        return _usual(map(self.is_quoted, plain)) > 0 if plain else self.quotes_all

    @cached_property
    def quotes_all(self) -> bool:
        cores = [cell.strip(" ") for row in self.sample for cell in row]
        plain = [core for core in cores if self._is_plain(core)]
        return sum(map(self.is_quoted, plain)) > _NEARLY_ALL * len(plain)

    def is_quoted(self, cell: str) -> bool:
        return cell.lstrip(" ")[:1] == self.dialect.quote

    def quoted(self, texts: pa.Array, always: Array) -> pa.Array:
        """The texts, in quotes where they need them or `always` says so."""
        quote, escape = self.dialect.quote, self.dialect.escape
        if quote is None:
            return texts
        needs = pc.match_substring_regex(
            pc.utf8_ltrim(texts, " "), "[" + "".join(f"\\x{ord(c):02x}" for c in self._special) + "]"
        )
        wanted = pc.or_(needs, arrow.from_mask(always))
        if not wanted.true_count:
            return texts
        inner, mark = pc.replace_substring(texts, quote, (escape or quote) + quote), arrow.scalar(quote)
        return pc.if_else(wanted, pc.binary_join_element_wise(mark, inner, mark, arrow.scalar("")), texts)

    @cached_property
    def has_spaces(self) -> bool:
        return any(cell != cell.strip(" ") for row in self.sample for cell in row)

    def spaced(self, cells: pa.Array, columns: Array, is_last: Array) -> pa.Array:
        """The cells with the spaces that are usual in these places."""
        cores = pc.utf8_trim(cells, " ")
        lengths = arrow.to_numpy(pc.utf8_length(cores), np.int64)
        leads = np.where(columns == 0, self._usual_lead(first=True), self._usual_lead(first=False))
        trails = np.where(is_last, self._usual_trail(last=True), self._usual_trail(last=False))
        if self._has_bare_blanks:
            leads[lengths == 0] = trails[lengths == 0] = 0
        for column, (width, to_right, margin) in self._alignments.items():
            here = columns == column
            near, far = (trails, leads) if to_right else (leads, trails)
            near[here], far[here] = margin, (width - margin - lengths[here]).clip(0)
        if self._ends_are_trimmed:
            trails[is_last] = 0
        before, after = (pc.binary_repeat(arrow.scalar(" "), arrow.from_numpy(n)) for n in (leads, trails))
        return pc.binary_join_element_wise(before, cores, after, arrow.scalar(""))

    @cached_property
    def _special(self) -> str:
        return self.dialect.marks.decode() + "\r\n" + (self.dialect.quote or "")

    def _is_plain(self, core: str) -> bool:
        return not set(core[1:-1] if self.is_quoted(core) else core) & set(self._special)

    def _column(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if column < len(row)]

    def _usual_lead(self, first: bool) -> int:
        cells = (cell for row in self.sample for cell in (row[:1] if first else row[1:]))
        return _usual(_lead(cell) for cell in cells if cell.strip(" "))

    def _usual_trail(self, last: bool) -> int:
        cells = (cell for row in self.sample for cell in (row[-1:] if last else row[:-1]))
        return _usual(_trail(cell) for cell in cells if cell.strip(" "))

    @cached_property
    def _has_bare_blanks(self) -> bool:
        blanks = [cell for row in self.sample for cell in row[1:] if not cell.strip(" ")]
        return bool(blanks) and not _usual(map(len, blanks))

    @cached_property
    def _ends_are_trimmed(self) -> bool:
        return not any(_trail(row[-1]) for row in self.sample if row[-1].strip(" ")) and not any(
            len(row[-1]) > 1 for row in self.sample if not row[-1].strip(" ")
        )

    @cached_property
    def _alignments(self) -> dict[int, Alignment]:
        found = {}
        for column in range(max(map(len, self.sample), default=0)):
            inner = [row[column] for row in self.sample if column < len(row) - 1]
            cells = inner if inner and self._ends_are_trimmed else self._column(column)
            width = _usual(map(len, cells))
            if sum(len(cell) == width for cell in cells) < _NEARLY_ALL * len(cells):
                continue
            leads, trails = ({side(cell) for cell in cells if cell.strip(" ")} for side in (_lead, _trail))
            # One space before texts that happen to be of one length belongs to the separator.
            is_padded = len({cell.count(" ") for cell in cells}) > 1 or max(leads | trails, default=0) > 1
            if is_padded and (max(leads | trails, default=0) or not all(map(str.strip, cells))):
                to_right = (len(leads), max(leads, default=0)) > (len(trails), max(trails, default=0) + 1)
                to_right |= len(leads) > len(trails)
                found[column] = Alignment(width, to_right, min(trails if to_right else leads, default=0))
        return found


def _usual(values: Iterable[int]) -> int:
    return next((value for value, _ in Counter(values).most_common(1)), 0)


def _lead(cell: str) -> int:
    return len(cell) - len(cell.lstrip(" "))


def _trail(cell: str) -> int:
    return len(cell) - len(cell.rstrip(" "))
