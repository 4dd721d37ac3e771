"""Telling titles and headers from data."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from fih_toolbox.files.detect.first_rows import FirstRows, Row, extent
from fih_toolbox.files.detect.headings import has_role, is_numbered, to_amount, with_role
from fih_toolbox.files.options import ReadOptions

_MOST_TITLE_ROWS, _FEWEST_UNDER_UNITS = 20, 10
_UNIT = re.compile(r"[-–]|\(.*\)|\[.*\]")


def named_by(options: ReadOptions, row: Sequence[str]) -> bool:
    wanted = {name.casefold() for name in (*options.key, options.item or "") if not name.isdigit()}
    return any(cell and cell.casefold() in wanted for cell in row)


def _has_till_names(row: Sequence[str]) -> bool:
    return bool(with_role(row, "key", "person") and with_role(row, "item", "label"))


def header_at(rows: list[Row], options: ReadOptions) -> int:
    """The first row that is not a title."""
    usual = statistics.median_low(sum(map(bool, row)) for row in rows)
    top = rows[:_MOST_TITLE_ROWS]
    for at, row in enumerate(top):
        if sum(map(bool, row)) > 1 and (named_by(options, row) or _has_till_names(row)):
            return at
    least = usual if usual <= 3 else max(3, usual // 2 + 1)
    for at, row in enumerate(top):
        filled = sum(map(bool, row))
        if filled > 1 and filled + (not row[0]) >= least:  # An id column may have no name.
            return at
    return 0


def is_header(sample: FirstRows, options: ReadOptions) -> bool:
    """For a layout that usually has one."""
    names = sample.names
    if named_by(options, names) or _has_till_names(names) or sample.is_onehot:
        return True
    like_data = [name in cells for name, cells in zip(names, sample.columns, strict=True) if name]
    return sum(like_data) < len(like_data) / 2 and not all(name.isdigit() for name in names)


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


def is_heading(row: Sequence[str]) -> bool:
    """Whether a row is the kind of heading that people put above baskets."""
    names = list(row[: extent(row)])
    if len(names) > 1 and has_role(names[0], "key", "row"):
        names = names[1:]
    if names and has_role(names[0].removesuffix("(s)"), "item"):
        return len(names) == 1 or is_numbered(names[1:])
    return is_numbered(names)


def baskets_header(numbered: list[tuple[int, Row]]) -> int:
    """The last row of whatever stands above the baskets, or 0."""
    top = numbered[:_MOST_TITLE_ROWS]
    counts = Counter(filter(None, chain.from_iterable(row for _, row in numbered)))
    header = 0
    for at, (number, row) in enumerate(top[:-1]):
        cells = list(filter(None, row))
        below = [row for _, row in numbered[at + 1 :]]
        unseen = all(counts[cell] == 1 for cell in cells if not cell.isdigit())
        numbers_below = all(cell.isdigit() for row in below[:50] for cell in row if cell)
        counts_columns = cells[0] == "0" and is_numbered(cells, bare=True) and not numbers_below
        if (unseen and is_heading(row)) or (counts_columns and len(row) == len(below[0])):
            return number
        is_remark = cells[0].startswith(("# ", "sep=")) or cells[0] == "#"
        if is_remark or (cells[0][0] in "#%" and numbers_below):
            header = number
        elif not unseen or all(map(str.isdigit, cells)):
            break
        elif numbers_below and len(below) >= 5:
            header = number
        elif top[at + 1][0] > number + 1 and numbered[-1][0] - top[at + 1][0] == len(below) - 1 >= 3:
            # The only blank row sets it apart from the rest.
            header = number if " " in cells[0] or len(numbered) > 50 else header
    return header
