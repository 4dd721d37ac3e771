"""The rules that find a first line that is no basket, where only the rest of the file can show it."""

import numpy as np

from fih_toolbox.files.detect.first_rows import MANY_ROWS, Row
from fih_toolbox.files.detect.look import Look
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import occurring
from fih_toolbox.model.errors import Remedy

#: Where more rows than this have only items that are in no other row, a first row like that is no surprise.
_FEW_LONE_ROWS = 0.02
#: Above fewer rows than this, any first row may look so by chance.
_FEWEST_ROWS = 4
_MOST_DIGITS = 18


def line_of_sizes(look: Look) -> list[Remedy]:
    """Two numbers, which are how many rows follow and how many items they have, or the highest one."""
    first = _first_row(look)
    if len(first) != 2 or not all(map(_is_whole, first)) or look.given.layout not in (None, "baskets"):
        return []
    grid, header, sizes = look.source.grid, look.numbered[0][0], list(map(int, first))
    if not any(len(look.numbered) - 1 <= size < len(grid) for size in sizes):
        return []
    records = np.arange(header, len(grid))
    below = grid.records.take(records[~np.isin(records, look.comments)])
    items = grid.spell(occurring(below.items[below.items != BLANK], len(grid.texts)))
    highest = max(map(int, filter(_is_whole, items)), default=len(items))
    row_counts = len(below), np.count_nonzero(below.sums(below.items != BLANK))  # A blank line may be a row.
    for rows, width in (sizes, sizes[::-1]):
        if rows in row_counts and width in (len(items), highest, highest + 1):
            heading, basket = _heading_or_basket(look)
            return [heading] if rows >= MANY_ROWS or rows > highest + 1 else [heading, basket]
    return []


def unseen_first_row(look: Look) -> list[Remedy]:
    """A first row whose cells are in no other row, where no other row is like that, may be a heading."""
    first, rows = _first_row(look), look.plain.sample.rows
    if look.plain.header or len(rows) < MANY_ROWS or len(first) < 2 or any(map(str.isdigit, first)):
        return []
    unseen = (all(look.counts[cell] == 1 for cell in row if cell) for row in rows)
    return _heading_or_basket(look) if next(unseen) and not any(unseen) else []


def lone_first_word(look: Look) -> list[Remedy]:
    """A word that is nowhere else in the file may be a title, if it looks like one or such rows are rare."""
    first, grid = _first_row(look), look.source.grid
    if look.plain.header or len(first) != 1:
        return []
    (word,) = first
    if word.isdigit() or look.counts[word] > 1:
        return []
    is_common = tally(grid.codes, len(grid.texts)) > 1
    is_common[BLANK] = False
    common_cells = grid.records.between(0, look.numbered[-1][0]).totals(is_common)
    is_lone = common_cells[[number - 1 for number, _ in look.numbered]] == 0
    others = "".join(cell for cell in look.counts if cell != word)
    is_set_off = word.endswith(":") or (word[0].isupper() and others.islower())
    is_rare = len(is_lone) >= MANY_ROWS and is_lone[1:].mean() <= _FEW_LONE_ROWS
    return _heading_or_basket(look) if is_lone[0] and (is_set_off or is_rare) else []


def _first_row(look: Look) -> Row:
    """Its cells that are not blank, if it could be a heading."""
    if look.source.columns is not None or look.given.header is not None or len(look.numbered) <= _FEWEST_ROWS:
        return []
    return list(filter(None, look.numbered[0][1]))


def _is_whole(cell: str) -> bool:
    return cell.isdecimal() and len(cell) <= _MOST_DIGITS


def _heading_or_basket(look: Look) -> list[Remedy]:
    return [
        Remedy("If the first row is a heading", {"layout": "baskets", "header": look.numbered[0][0]}),
        Remedy("If the first row is a basket", {"layout": "baskets", "header": 0}),
    ]
