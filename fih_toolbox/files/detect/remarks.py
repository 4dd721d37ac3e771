"""Lines that are no data, wherever they stand: comments and totals."""

import re

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.first_rows import Row
from fih_toolbox.files.detect.headings import to_number
from fih_toolbox.files.io import arrow
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import no_indices
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.sets import Array

#: SPMF's three, and the one mark of two letters. A single slash starts the paths of a clickstream.
_SPMF_MARKS, _SLASHES = "#%@", "//"
_MARKS = (*_SPMF_MARKS, _SLASHES)
_MOST_LOOKED_AT, _END_ROWS = 200, 4
_TOTAL = (
    r"(?i)^((grand|sub|overall|column)[ -]?)?"
    r"(totals?|totale|totaal|sum|summe|somme|suma|gesamt(summe|ergebnis)?|all|合計|合计|итого):?$"
)


def marked_records(source: Source, marks: str) -> Array:
    """The records that start with one of these marks."""
    grid = source.grid
    if not marks or source.columns is not None:
        return no_indices()
    is_marked = arrow.starts_with_any(grid.texts, marks.replace(_SLASHES, ""))
    if _SLASHES in marks:
        is_marked |= arrow.to_numpy(pc.starts_with(grid.texts, _SLASHES), bool)
    return _starting_with(grid, is_marked) if is_marked.any() else no_indices()


def comment_marks(source: Source) -> str:
    """The marks that start only comments. In `#1 pencil`, `#1001` and `#sale` a mark is part of the data."""
    separator = source.settled.get("separator")
    sure = _SPMF_MARKS if source.is_spmf else ""
    if separator is None or not arrow.starts_with_any(source.grid.texts, "".join(_MARKS)).any():
        return sure
    return "".join(mark for mark in _MARKS if mark in sure or _starts_comments(source, mark, separator))


def _starts_comments(source: Source, mark: str, separator: str) -> bool:
    grid, records = source.grid, marked_records(source, mark)
    if not len(records):
        return False
    others = np.setdiff1d(np.arange(min(len(grid), len(records) + _MOST_LOOKED_AT)), records)
    data = [row for row in _rows(grid, others) if any(row)]
    cells = {cell for row in data for cell in row if cell}
    if not cells or any(cell.startswith(mark) for cell in cells):
        return False
    unmarked = [row for row in data if not "".join(row).startswith(_MARKS)]
    are_numbers, widths = "".join(map("".join, unmarked)).isdigit(), set(map(len, data))
    for row in _rows(grid, records):
        words = list(filter(None, row))
        if separator != " " and widths == {len(row)} and len(words) == len(row) > 1:
            return False  # It fills the columns, as a header does.
        is_sentence = " " in separator.join(words) and (separator == " " or len(words) == 1)
        is_prose = is_sentence and len(cells.intersection(words)) < len(words) / 3
        is_foreign = is_prose or (are_numbers and separator == " ")
        is_set_off = mark != "@" and bool(re.match(rf"{mark}+($|[\s=*-])", words[0]))
        if not is_set_off and not (is_foreign and len(records) <= len(grid) / 2):
            return False
    return True


def totals_records(source: Source) -> Array:
    """The rows that say `Total` and otherwise hold numbers. They are sought if one is at either end."""
    grid = source.grid
    if source.partial or len(grid) < 3:
        return no_indices()
    ends = grid.rows(0, _END_ROWS) + grid.rows(max(0, len(grid) - _END_ROWS), len(grid))
    if not any(map(_is_total, ends)):
        return no_indices()
    is_label = arrow.matching(grid.texts, _TOTAL)
    labelled = np.unique(grid.record_of(np.flatnonzero(is_label[grid.codes])))
    if len(labelled) > min(_MOST_LOOKED_AT, max(2, len(grid) // 4)):
        return no_indices()  # So common a word is an item, or a value.
    rows = dict(zip(labelled.tolist(), _rows(grid, labelled), strict=True))
    # A header of numeric codes may have such a name too.
    totals = [record for record, row in rows.items() if _is_total(row) and (record or source.columns)]
    # A header may name a column so, but no row of data may hold the word.
    if any(to_number(cell) is not None for row in rows.values() if not _is_total(row) for cell in row):
        return no_indices()
    return np.array(totals, np.int64)


def _is_total(row: Row) -> bool:
    if "".join(row).isdigit():
        return False
    words = [cell for cell in row if cell and to_number(cell.strip("$€£% ")) is None]
    numbers = sum(map(bool, row)) - len(words)
    return bool(words) and numbers > 2 * (len(words) - 1) and bool(re.match(_TOTAL, words[0]))


def _starting_with(grid: Grid, is_wanted: Array) -> Array:
    """The records whose first cell that is not blank has one of the wanted codes."""
    cells = np.flatnonzero(is_wanted[grid.codes])
    records, firsts = np.unique(grid.record_of(cells), return_index=True)
    cells, starts = cells[firsts], grid.offsets[records]
    leads = np.ones(len(cells), bool)
    while (is_open := leads & (cells > starts)).any():
        cells = cells - is_open
        leads &= ~is_open | (grid.codes[cells] == 0)
    return records[leads]


def _rows(grid: Grid, records: Array) -> list[Row]:
    return [grid.spell(grid.records[record]) for record in records[:_MOST_LOOKED_AT].tolist()]
