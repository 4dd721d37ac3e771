"""Telling titles and headers from data."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence

from fih_toolbox.files.detect.first_rows import FirstRows, Row, counts_up, extent
from fih_toolbox.files.detect.headings import has_role, is_numbered, numbered_stretch, to_amount, with_role
from fih_toolbox.files.options import ReadOptions

_MOST_TITLE_ROWS, _FEWEST_UNDER_UNITS, _ROWS_BELOW = 20, 10, 50
_BESIDE_BASKETS = ("key", "row", "person", "day", "count", "amount")
_CODE = re.compile(r"\d+(\.0+)?")
_UNIT = re.compile(r"[-–]|\(.*\)|\[.*\]")
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|text|time|basket")
_ORANGE_FLAGS = re.compile(r"((c|class|i|ignore|m|meta|w|weight|\w+=\S*)( +|$))*")
_ORANGE_NO_ITEM = re.compile(r"\b(i|ignore|m|meta|w|weight)\b(?!=)")


def named_by(options: ReadOptions, row: Sequence[str]) -> bool:
    wanted = {name.casefold() for name in (*options.key, options.item or "") if not name.isdigit()}
    return any(cell and cell.casefold() in wanted for cell in row)


def _has_till_names(row: Sequence[str]) -> bool:
    return bool(with_role(row, "key", "person") and with_role(row, "item", "label"))


def header_at(rows: list[Row], options: ReadOptions) -> int:
    """The first row that is not a title."""
    if "".join(rows[0]).isdigit():
        return 0
    usual = statistics.median_low(len(row) - row.count("") for row in rows)
    top = rows[:_MOST_TITLE_ROWS]
    for at, row in enumerate(top):
        if sum(map(bool, row)) > 1 and (named_by(options, row) or _has_till_names(row)):
            return at
    least = usual if usual <= 3 else max(3, usual // 2 + 1)
    for at, row in enumerate(top):
        filled = sum(map(bool, row))
        if filled + (not row[0]) >= max(2, least):  # An id column may have no name.
            return at
    return 0


def is_header(sample: FirstRows, options: ReadOptions) -> bool:
    """For a layout that usually has one."""
    names = sample.names
    if named_by(options, names) or _has_till_names(names) or sample.is_onehot:
        return True
    if sample.starts_like_data:
        return False
    like_data = [name in cells for name, cells in zip(names, sample.columns, strict=True) if name]
    return sum(like_data) < len(like_data) / 2 and not all(name.isdigit() for name in names)


def orange_flags(sample: FirstRows, is_next_blank: bool) -> Row | None:
    """The third of the three rows that head Orange's tables: names, types and flags. None in other files."""
    if len(sample.rows) < 2:
        return None
    types, flags = sample.rows[0], sample.rows[1]
    if is_next_blank:
        flags = []
    # A type may also be the list of its values.
    if not all(_ORANGE_TYPE.fullmatch(cell) or " " in cell for cell in types if cell):
        return None
    if not any(map(_ORANGE_TYPE.fullmatch, types)) and not any(flags):
        return None
    recurring = sum(cells.count(cell) > 1 for cell, cells in zip(types, sample.columns, strict=False))
    is_orange = all(map(_ORANGE_FLAGS.fullmatch, flags)) and recurring < len(sample.used) / 2
    return flags if is_orange and extent(types) == extent(sample.names) else None


def orange_extras(flags: Row) -> list[int]:
    """The columns that Orange's flags set apart from the data."""
    return [column for column, flag in enumerate(flags) if _ORANGE_NO_ITEM.search(flag)]


def lacks_first_name(sample: FirstRows) -> bool:
    """Whether each row starts with a name that the header leaves no room for, as R's `write.table` has it."""
    width = len(sample.names)
    if len(sample.rows) < 3 or not all(sample.names) or not any(row[-1] for row in sample.rows):
        return False
    return (
        all(len(row) == width + 1 for row in sample.rows) and sample.is_unique(0) and not sample.names_recur
    )


def starts_with_units(sample: FirstRows) -> bool:
    """Whether the row under the header gives units: words over numbers, or only dashes and brackets."""
    if len(sample.rows) <= _FEWEST_UNDER_UNITS:
        return False
    first, below = sample.rows[0], FirstRows(sample.names, sample.rows[1:])
    if re.search(r"\d", "".join(first)) or any(first[len(sample.names) :]):
        return False
    filled = [(cell, cells) for cell, cells in zip(first, below.columns, strict=False) if cell]
    if any(cell in cells for cell, cells in filled) or not below.is_rectangular:
        return False
    return all(_UNIT.fullmatch(cell) for cell, _ in filled) or any(
        cells and to_amount(cell) is None and all(to_amount(one) is not None for one in cells)
        for cell, cells in filled
    )


def item_columns(row: Sequence[str]) -> range:
    """Where the items stand under the kind of heading that people put above baskets. Empty for other rows.

    Where the last name is that of the items, they go on beyond it.
    """
    names = row[: extent(row)]
    if "".join(names).isdigit():
        return range(0)
    if stretch := numbered_stretch(names):
        others = [name for k, name in enumerate(names) if k not in stretch]
        is_said = has_role(names[stretch[0]].rstrip("0123456789").replace("(s)", ""), "item")
        if is_said or len(with_role(others, *_BESIDE_BASKETS)) == len(others):
            return stretch
    is_last = bool(names) and has_role(names[-1].removesuffix("(s)"), "item", "list")
    if is_last and len(with_role(names[:-1], *_BESIDE_BASKETS)) == len(names) - 1:
        return range(len(names) - 1, len(names))
    return range(0)


def baskets_header(numbered: list[tuple[int, Row]], counts: Counter[str]) -> int:
    """The last row of whatever stands above the baskets, or 0. `counts` tallies the cells of these rows."""
    top = numbered[:_MOST_TITLE_ROWS]
    header = 0
    for at, (number, row) in enumerate(top[:-1]):
        cells = list(filter(None, row))
        if cells[0] != "0" and "".join(cells).isdigit():
            break
        below = [row for _, row in numbered[at + 1 : at + 1 + _ROWS_BELOW]]
        unseen = all(counts[cell] == 1 for cell in cells if not cell.isdigit())
        numbers_below = all(_CODE.fullmatch(cell) for row in below for cell in row if cell)
        if (unseen and item_columns(row)) or _counts_columns(row, below, counts, numbers_below):
            return number
        is_remark = cells[0].startswith(("# ", "sep=")) or cells[0] == "#"
        if is_remark or (cells[0][0] in "#%" and numbers_below):
            header = number
        elif not unseen or all(map(_CODE.fullmatch, cells)):
            break
        elif top[at + 1][0] > number + 1 and numbered[-1][0] - top[at + 1][0] == len(numbered) - at - 2 >= 3:
            # The only blank row sets it apart from the rest.
            if " " in cells[0] or len(numbered) > 50 or numbers_below:
                header = number
        elif 2 * sum(counts[cell] > 1 for cell in cells) >= len(cells):
            break  # It is a basket with a rare item, such as 101, 102, POST.
        elif len(below) >= 5 and (numbers_below or _heads_ids(row, below)):
            header = number
    return header


def _counts_columns(row: Row, below: list[Row], counts: Counter[str], numbers_below: bool) -> bool:
    """Whether the row is the 0, 1, 2 that pandas writes over columns that have no names."""
    names = row if row[0] else row[1:]
    if names[:1] != ["0"] or not is_numbered(names, bare=True) or any(len(one) != len(row) for one in below):
        return False
    is_padded = not all(one[-1] for one in below)
    return not numbers_below or (is_padded and len(names) > 2) or all(counts[name] == 1 for name in names)


def _heads_ids(row: Row, below: list[Row]) -> bool:
    return not any(map(str.isdigit, row[0])) and counts_up([one[0] for one in below])
