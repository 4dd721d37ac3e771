"""The rule that finds what stands beside the items of baskets: ids, dates, lengths and row names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import chain, pairwise

from fih_toolbox.files.detect.first_rows import (
    MANY_ROWS,
    MANY_RUNS,
    NEARLY_ALL,
    FirstRows,
    Row,
    counts_up,
    extent,
)
from fih_toolbox.files.detect.header import item_columns
from fih_toolbox.files.detect.headings import are_moments, are_prices, has_role
from fih_toolbox.files.detect.look import Look
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.phrases import quoted

_MOST_LEADING, _FEWEST_ROWS, _ROWS_LOOKED_AT = 4, 5, 200
#: So many rows do not all start with their length by chance.
_SURE_LENGTHS = 8
#: A column with no repeats is no column of items, where items would have repeated this often.
_SOME_REPEATS, _MANY_REPEATS = 5, 20
#: So many items that are always first, and never together, are more likely customers or stores.
_FEWEST_OWN_VALUES = 8


class Sign(IntEnum):
    """How strongly a column seems to hold no items."""

    NONE = 0
    LIKELY = 1
    SURE = 2


def beside_baskets(look: Look) -> list[Remedy]:
    sample = look.settled.sample
    rows, width = sample.rows[:_ROWS_LOOKED_AT], extent(sample.names)
    if not look.is_plain:  # pandas writes a code as 101.0 in the columns that have gaps.
        rows = [[cell.removesuffix(".0") for cell in row] for row in rows]
    signs = dict.fromkeys(look.source.index_columns, Sign.SURE)
    if stretch := item_columns(sample.names):
        others = [k for k in range(width) if k not in stretch]
        signs |= {k: Sign.SURE for k in others if not has_role(sample.names[k].removesuffix("(s)"), "item")}
    elif width and has_role(sample.names[0], "key", "row") and 0 in sample.ids:
        signs[0] = Sign.SURE
    signs = _lengths(rows, is_headed=bool(width)) | signs
    first = next(k for k in range(len(signs) + 1) if k not in signs)
    while first < _MOST_LEADING and (sign := _sign(rows, first, [row[first + 1 :] for row in rows])):
        signs[first] = sign
        first += 1

    last = max(map(extent, rows), default=0) - 1
    if all(extent(row) == last + 1 for row in rows):
        while last > first and (
            sign := signs.get(last) or _sign(rows, last, [row[first:last] for row in rows])
        ):
            signs[last] = sign
            last -= 1
    else:
        _refuse_last_cells(look, rows, first)

    sure, likely = sorted(k for k in signs if signs[k] == Sign.SURE), sorted(signs)
    if sure == likely:
        return [Remedy("", {"key": sample.as_key(sure)})]
    numbers = " and ".join(str(k + 1) for k in likely)
    return [
        Remedy(f"If there is no item in column {numbers}", {"key": sample.as_key(likely)}),
        Remedy("If the cells there are items", {"key": sample.as_key(sure)}),
    ]


def _lengths(rows: list[Row], is_headed: bool) -> dict[int, Sign]:
    """A column that says how many items its row has, with the ids before it."""
    for column in range(_MOST_LEADING):
        right = 0
        for number, row in enumerate(rows):
            after = list(filter(None, row[column + 1 :]))
            right += column < len(row) and row[column] in (str(len(after)), str(len(set(after))))
            if number - right > (1 - NEARLY_ALL) * len(rows):
                break
        lengths = {row[column] for row in rows if column < len(row)}
        if right < NEARLY_ALL * len(rows) or len(lengths) < 2:
            continue
        are_words = not any(cell.isdigit() for row in rows for cell in row[column + 1 :])
        if is_headed or (are_words and len(rows) > 2) or len(rows) >= _SURE_LENGTHS:
            return dict.fromkeys(range(column + 1), Sign.SURE)
        if len(rows) >= _FEWEST_ROWS:
            return dict.fromkeys(range(column + 1), Sign.LIKELY)
    return {}


def _sign(rows: list[Row], column: int, rest: list[Row]) -> Sign:
    """Compare a column with the rest of its rows."""
    return _sign_of_cells([row[column] for row in rows if column < len(row) and row[column]], rest)


def _sign_of_cells(cells: list[str], rest: list[Row]) -> Sign:
    if len(cells) < max(2, NEARLY_ALL * len(rest)) or sum(map(any, rest)) <= len(rest) / 2:
        return Sign.NONE
    column = _Column(cells, rest)
    return next(filter(None, (sign(column) for sign in _SIGNS)), Sign.NONE)


@dataclass
class _Column:
    cells: list[str]
    rest: list[Row]  #: The other cells of each row.

    @cached_property
    def others(self) -> Counter[str]:
        return Counter(filter(None, chain.from_iterable(self.rest)))

    @cached_property
    def values(self) -> list[str]:
        return list(dict.fromkeys(self.cells))

    @property
    def repeats(self) -> int:
        return len(self.cells) - len(self.values)

    @cached_property
    def shared(self) -> float:
        """The share of its values that are also among the other cells."""
        return sum(value in self.others for value in self.values) / len(self.values)

    @cached_property
    def lengths(self) -> list[str]:
        return [str(len(row) - row.count("")) for row in self.rest]

    @cached_property
    def is_other_kind(self) -> bool:
        """Whether it has digits where the other cells are words."""
        if "".join(chain.from_iterable(self.rest)).isdigit() or not all(map(_has_digit, self.values)):
            return False
        return sum(map(_has_digit, self.others)) <= (1 - NEARLY_ALL) * len(self.others)


def _dates(column: _Column) -> Sign:
    return Sign.SURE if are_moments(column.cells) and not are_moments(list(column.others)) else Sign.NONE


def _counting_up(column: _Column) -> Sign:
    if not counts_up(column.cells):
        return Sign.NONE
    is_alone = not counts_up([row[0] for row in column.rest if row])
    if column.is_other_kind or (is_alone and len(column.cells) >= MANY_ROWS):
        return Sign.SURE
    return Sign.LIKELY if len(column.cells) >= _FEWEST_ROWS else Sign.NONE


def _row_lengths(column: _Column) -> Sign:
    if column.cells != column.lengths or len(column.values) < 2:
        return Sign.NONE
    return Sign.SURE if column.is_other_kind or len(column.cells) >= _SURE_LENGTHS else Sign.NONE


def _all_distinct(column: _Column) -> Sign:
    count = len(column.cells)
    if count < _FEWEST_ROWS or column.repeats > (1 - NEARLY_ALL) * count / 2 or column.shared > 0.5:
        return Sign.NONE
    if column.is_other_kind:
        return Sign.SURE
    others = column.others
    is_among_codes = "".join([*column.values, *others]).isdigit() and _overlap(column.values, others)
    if is_among_codes and _are_at_an_end(column.cells, column.rest):
        return Sign.NONE  # In sorted baskets the rarest code is often at one end, and may never repeat.
    total = others.total()
    chance = sum(uses * (uses - 1) for uses in others.values()) / max(1, total * (total - 1))
    expected = chance * count * (count - 1) / 2 / (1 + column.repeats)
    if all(_magnitude(one) < _magnitude(two) for one, two in pairwise(column.cells)) and expected >= 1:
        return Sign.SURE if expected >= _MANY_REPEATS and count >= MANY_ROWS else Sign.LIKELY
    if expected >= _MANY_REPEATS and count >= MANY_ROWS and not column.shared and not is_among_codes:
        return Sign.SURE
    return Sign.LIKELY if expected >= _SOME_REPEATS else Sign.NONE


def _values_of_its_own(column: _Column) -> Sign:
    """Customers or stores before baskets, in runs or in no order, or prices."""
    values = column.values
    if len(values) < 3 or column.shared >= NEARLY_ALL or any("=" in value for value in values):
        return Sign.NONE
    is_ragged = len(set(column.lengths)) > 1
    if column.is_other_kind and not column.shared and (is_ragged or are_prices(column.cells)):
        return Sign.LIKELY if len(column.cells) >= _FEWEST_ROWS else Sign.NONE
    if not is_ragged or column.repeats < MANY_RUNS or _is_sorted(column):
        return Sign.NONE
    in_runs = len(values) >= MANY_RUNS and FirstRows([""], [[cell] for cell in column.cells]).is_grouped(0)
    if in_runs and (column.shared < 0.5 or counts_up(values)):
        return Sign.LIKELY
    return Sign.LIKELY if not column.shared and len(values) >= _FEWEST_OWN_VALUES else Sign.NONE


_SIGNS = (_dates, _counting_up, _row_lengths, _all_distinct, _values_of_its_own)


def _is_sorted(column: _Column) -> bool:
    """Whether the rows of each run are in order, as in a sorted file. A customer's baskets are not."""
    rows = zip(column.cells, column.rest, strict=False)
    pairs = [(one[0], two[0]) for (a, one), (b, two) in pairwise(rows) if a == b and one and two]
    if len(pairs) < column.repeats / 4:
        return False
    return all(a <= b for a, b in pairs) or all(_magnitude(a) <= _magnitude(b) for a, b in pairs)


def _overlap(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether the ranges of two sets of whole numbers overlap."""
    first, second = (sorted(map(_magnitude, each)) for each in (some, others))
    return first[0] <= second[-1] and second[0] <= first[-1]


def _are_at_an_end(cells: list[str], rest: list[Row]) -> bool:
    """Whether each number is the largest of its row, or each the smallest."""
    pairs = zip(cells, rest, strict=False)
    return len({_magnitude(cell) > _magnitude(other) for cell, row in pairs for other in row if other}) == 1


def _magnitude(digits: str) -> tuple[int, str]:
    return len(digits), digits


def _refuse_last_cells(look: Look, rows: list[Row], first: int) -> None:
    """An id or a time at the end of ragged rows is in no one column, so no option can set it apart."""
    filled = [cells for row in rows if (cells := list(filter(None, row[first:])))]
    lasts = [cells[-1] for cells in filled]
    if _sign_of_cells(lasts, [cells[:-1] for cells in filled]) == Sign.SURE:
        raise InputError(
            f"{look.source.name} seems to end each row with an id, a count or a timestamp, such as "
            f"{quoted(lasts[0])}. Move it to the start of the row, or delete it."
        )


def _has_digit(text: str) -> bool:
    return text.isdigit() or any(map(str.isdigit, text))
