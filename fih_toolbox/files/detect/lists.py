"""The rule that finds a whole basket in each cell of a column."""

import re
from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

from fih_toolbox.files.detect.first_rows import MANY_ROWS, NEARLY_ALL, FirstRows, Row, counts_up
from fih_toolbox.files.detect.header import named_by
from fih_toolbox.files.detect.headings import are_moments, has_role, to_number, with_role
from fih_toolbox.files.detect.look import Headed, Look
from fih_toolbox.files.io import arrow
from fih_toolbox.files.options import NO_KEY, separator_name
from fih_toolbox.files.sources.cell_lists import BRACKETED, name_in, pieces
from fih_toolbox.model.errors import Remedy
from fih_toolbox.model.phrases import quoted

_MARKS, _MARKS_IN_NAMES = ",;|\t", "/+& "
_MARK = re.compile(r"[,;|\[{(]")
_CELLS_LOOKED_AT = 200
#: The least share of cells that hold several items, and of items that turn up in several places of a list.
_SOME_CELLS, _SOME_ITEMS = 0.2, 0.3
#: Items recombine: the distinct ones are at most this share of those in the distinct lists.
_MOST_DISTINCT = 0.7


class ListColumn(NamedTuple):
    column: int
    separator: str
    #: Whether the mark is one that names have too, as spaces and slashes are, with no brackets around.
    is_doubtful: bool = False


def split_cells(cells: list[str], separator: str) -> list[Row]:
    lists = pieces(arrow.strings(cells), separator).to_pylist()
    return [list(filter(None, map(name_in, each))) for each in lists]


def basket_in_a_cell(look: Look) -> list[Remedy]:
    given = look.given
    if (
        given.layout not in (None, "baskets")
        or look.source.layout
        or (look.is_plain and not given.item_separator)
    ):
        return []
    top = look.top
    if typed := [
        k for k in look.source.list_columns if not given.item or k in look.find(top.sample, [given.item])
    ]:
        typed = [k for k in typed if has_role(top.sample.names[k], "list", "item")] or typed
        if given.item or not set(with_role(top.sample.names, "item", "label")) - set(typed):
            return [_reading(top, ListColumn(k, ",")) for k in typed]
    sample = top.sample if top.sample.rows else look.under(0).sample
    if not given.item_separator and not sample.is_rectangular:
        return []
    if _repeats_a_key(sample) and not _MARK.search("".join(look.counts)) and not given.item_separator:
        return []
    columns = look.find(sample, [given.item]) if given.item and any(sample.names) else sample.used
    found = [one for k in columns if (one := _list_column(look, sample, k))]
    named = [one for one in found if has_role(sample.names[one.column], "list", "item", "label")]
    if not named and not given.item and with_role(sample.names, "item", "label"):
        return []  # Another column names the item, and these are its options or tags.
    if not (found := named or found):
        return []

    headed = top if _is_header(look, found[0]) else look.under(0)
    if len(sample.used) == 1 and given.header is None and look.source.columns is None:
        headed = look.under(_last_title(look, found[0]) or headed.header)
    readings = [_reading(headed, one) for one in found]
    repeating = [k for k in with_role(sample.names, "key") if sample.is_grouped(k)]
    others = [k for k in sample.used if k != found[0].column and not _is_beside_baskets(sample, k)]
    is_said = bool(given.item_separator) or has_role(sample.names[found[0].column], "list")
    if is_said and (not repeating or given.item_separator):
        return readings
    if not found[0].is_doubtful and not repeating and (named or given.item or not others):
        return readings
    if not headed.header and look.source.columns is None and sample.shares_values:
        return []  # Baskets, some of whose items have such marks in their names.
    return [*readings, Remedy("If each cell is one value", {"item_separator": ""})]


def _list_column(look: Look, sample: FirstRows, column: int) -> ListColumn | None:
    cells, name = sample.columns[column][:_CELLS_LOOKED_AT], sample.names[column]
    if separator := look.given.item_separator:
        is_only = bool(look.given.item) or len(sample.used) == 1
        return ListColumn(column, separator) if is_only or separator in "".join(cells) else None
    joined = "".join(cells)
    if joined.isalnum() or not cells or are_moments(cells):
        return None
    is_named = has_role(name, "list") and look.has_header
    is_bracketed = sum(bool(re.match(BRACKETED, cell[:2_000])) for cell in cells) > len(cells) / 2
    if not is_named and not is_bracketed and all(map(_is_one_number, cells)):
        return None
    candidates: list[tuple[bool, int, str]] = []
    for mark in (mark for mark in _MARKS + _MARKS_IN_NAMES if mark in joined):
        if mark in _MARKS_IN_NAMES and (candidates or _repeats_a_key(sample)):
            break
        lists = split_cells(cells, mark)
        several = sum(len(each) > 1 for each in lists)
        is_evident = several >= _SOME_CELLS * len(cells) and _recombine(lists, mark)
        if is_evident or (several and (is_bracketed or (is_named and mark in _MARKS))):
            candidates.append((is_evident, several, mark))
        elif mark in _MARKS and _are_many_lengths(lists) and not _repeats_a_key(sample):
            return ListColumn(column, mark, is_doubtful=mark == ",")
    if candidates:
        mark = max(candidates)[2]
        is_code = joined.replace(mark, "").isdigit()
        return ListColumn(column, mark, mark in _MARKS_IN_NAMES and not is_bracketed and not is_code)
    return ListColumn(column, ",") if is_bracketed and (is_named or len(sample.used) == 1) else None


def _is_one_number(cell: str) -> bool:
    """Whether its one mark is a decimal comma, or groups thousands."""
    return to_number(cell) is not None and not re.search(r"[, ]\d+[, ]", cell)


def _are_many_lengths(lists: list[Row]) -> bool:
    """From a large catalogue few items recur in a sample, but the lists still differ in length."""
    lengths = list(map(len, lists))
    return len(lists) >= MANY_ROWS and len(set(lengths)) > 3 and lengths.count(1) < len(lists) / 2


def _recombine(lists: list[Row], mark: str) -> bool:
    """Whether the parts behave as items. Those of names and addresses keep their places."""
    distinct = set(map(tuple, lists))
    places: dict[str, set[int]] = defaultdict(set)
    for each in distinct:
        for place, part in enumerate(each):
            places[part].add(place)
    parts = [part for each in distinct for part in each]
    moving = sum(len(places[part]) > 1 for part in parts)
    if mark == " ":  # The words of names recombine too, but less.
        return len(places) <= len(parts) / 3 and moving >= len(parts) / 2 and len(set(map(len, lists))) > 1
    return len(places) <= _MOST_DISTINCT * len(parts) and moving >= _SOME_ITEMS * len(parts)


def _repeats_a_key(sample: FirstRows) -> bool:
    """Whether no column tells the rows apart, in a table of several."""
    return (len(sample.used) > 1 and not any(map(sample.is_unique, sample.used[:2]))) or sample.has_key_runs


def _is_header(look: Look, found: ListColumn) -> bool:
    sample = look.top.sample
    if look.given.header is not None or look.source.columns is not None:
        return look.given.header != 0
    name, cells = sample.names[found.column], sample.columns[found.column]
    if named_by(look.given, sample.names):
        return True
    if re.match(BRACKETED, name) or (found.separator in name and found.separator != " "):
        return False
    if any(to_number(cell) is not None for cell in sample.names):
        return False
    items = {item for each in split_cells(cells, found.separator) for item in each}
    if not items.isdisjoint(name.split(found.separator)):
        return False
    has_digits = any(re.search(r"\d", cell) for cell in sample.names)
    return (
        has_role(name, "list", "item", "key")
        or (not has_digits and len(sample.used) > 1)
        or bool(cells and re.match(BRACKETED, cells[0]))
    )


def _last_title(look: Look, found: ListColumn) -> int:
    """Above lists in brackets, the last row that is neither a list nor one of their items. Otherwise 0."""
    cells = [(number, "".join(row)) for number, row in look.numbered[:_CELLS_LOOKED_AT]]
    first = next((at for at, (_, cell) in enumerate(cells) if re.match(BRACKETED, cell)), 0)
    items = {
        item for each in split_cells([cell for _, cell in cells[first:]], found.separator) for item in each
    }
    return max((number for number, _ in takewhile(lambda one: one[1] not in items, cells[:first])), default=0)


def _is_beside_baskets(sample: FirstRows, column: int) -> bool:
    cells = sample.columns[column]
    if has_role(sample.names[column], "key", "row", "person", "day", "count", "amount"):
        return True
    return sample.is_unique(column) or are_moments(cells) or all(to_number(c) is not None for c in cells)


def _reading(headed: Headed, found: ListColumn) -> Remedy:
    sample = headed.sample
    others = [k for k in sample.used if k != found.column]
    distinct = [k for k in others if sample.variety(k) >= NEARLY_ALL * len(sample.rows)]
    ids = [k for k in distinct if has_role(sample.names[k], "key")]
    ids += [k for k in distinct if has_role(sample.names[k], "row") or counts_up(sample.columns[k])]
    ids += [k for k in distinct if k == 0 and not has_role(sample.names[k], "person", "day", "amount")]
    options = {
        "layout": "baskets",
        "header": headed.header,
        "key": sample.as_key(ids[:1]) if ids else NO_KEY,
        "item": sample.option(found.column),
        "item_separator": separator_name(found.separator),
    }
    return Remedy(f"If each cell of {quoted(sample.titles[found.column])} is a whole basket", options)
