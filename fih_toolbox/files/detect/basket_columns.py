"""The rule that finds what stands beside the items of baskets: ids, dates, lengths and row names."""

from collections import Counter
from enum import IntEnum
from itertools import chain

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
from fih_toolbox.files.options import NO_KEY
from fih_toolbox.model.errors import AmbiguityError, Remedy
from fih_toolbox.model.phrases import quoted

_MOST_LEADING, _FEWEST_ROWS, _ROWS_LOOKED_AT = 4, 5, 300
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
    others = Counter(filter(None, chain.from_iterable(rest)))
    if len(cells) < max(2, NEARLY_ALL * len(rest)) or sum(map(any, rest)) <= len(rest) / 2:
        return Sign.NONE
    if are_moments(cells) and not are_moments(list(others)):
        return Sign.SURE
    values = list(dict.fromkeys(cells))
    shared = sum(value in others for value in values) / len(values)
    is_other_kind = all(map(_has_digit, values)) and sum(map(_has_digit, others)) <= len(others) / 10
    if len(cells) < _FEWEST_ROWS:
        return Sign.SURE if is_other_kind and counts_up(cells) else Sign.NONE
    if counts_up(cells):
        is_alone = not counts_up([row[0] for row in rest if row])
        return Sign.SURE if is_other_kind or (is_alone and len(cells) >= MANY_ROWS) else Sign.LIKELY
    filled = [str(sum(map(bool, row))) for row in rest]
    if cells == filled and len(values) > 1 and (is_other_kind or len(cells) >= _SURE_LENGTHS):
        return Sign.SURE

    repeats, total = len(cells) - len(values), others.total()
    chance = sum(count * (count - 1) for count in others.values()) / max(1, total * (total - 1))
    expected = chance * len(cells) * (len(cells) - 1) / 2
    if repeats <= (1 - NEARLY_ALL) * len(cells) / 2 and shared <= 0.5:
        if is_other_kind or (expected >= _MANY_REPEATS * (1 + repeats) and shared <= 1 - NEARLY_ALL):
            return Sign.SURE if len(cells) >= MANY_ROWS or is_other_kind else Sign.LIKELY
        if expected >= _SOME_REPEATS * (1 + repeats):
            return Sign.LIKELY
    if any("=" in value for value in values):
        return Sign.NONE  # They are the values of an attribute.
    is_ragged = len(set(filled)) > 1
    column = FirstRows([""], [[cell] for cell in cells])
    in_runs = column.is_grouped(0) and len(values) >= MANY_RUNS and repeats >= len(cells) / 4
    if is_ragged and in_runs and (shared < 0.5 or (counts_up(values) and shared < NEARLY_ALL)):
        return Sign.LIKELY
    if is_ragged and not shared and len(values) >= _FEWEST_OWN_VALUES and repeats >= MANY_RUNS:
        return Sign.LIKELY
    if not shared and len(values) > 2 and is_other_kind and (is_ragged or are_prices(cells)):
        return Sign.LIKELY
    return Sign.NONE


def _refuse_last_cells(look: Look, rows: list[Row], first: int) -> None:
    """An id or a time at the end of ragged rows is in no one column, so no option can set it apart."""
    filled = [cells for row in rows if (cells := list(filter(None, row[first:])))]
    lasts = [cells[-1] for cells in filled]
    if _sign_of_cells(lasts, [cells[:-1] for cells in filled]) == Sign.SURE:
        key = look.settled.sample.as_key(range(first)) if first else NO_KEY
        raise AmbiguityError(
            f"{look.source.name} seems to end each row with an id, a count or a timestamp, such as "
            f"{quoted(lasts[0])}. Move it to the start of the row, or delete it.",
            Remedy("If it is an item", {"layout": "baskets", "key": key}),
        )


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
