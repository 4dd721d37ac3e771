"""Text that a spreadsheet would run as a formula."""

import re
from typing import Any

from fih_toolbox.files.vocabulary import SPACES

# Python and Arrow both read these, and they disagree on what `\s` and `\d` are.
_START = re.compile(f"^([{SPACES}]*[=+\\-@]|[\t\r])")
_NEGATIVE_NUMBER = re.compile(r"^-[0-9]+(\.[0-9]+)?$")
_GUARD = "'"


def is_formula(text: str) -> bool:
    return bool(_START.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def guarded(cell: Any) -> Any:
    """The cell, with a leading apostrophe if it would run."""
    return _GUARD + cell if isinstance(cell, str) and is_formula(cell) else cell


def guarded_column(cells: Any) -> Any:
    """`guarded` for an Arrow array of texts."""
    import pyarrow.compute as pc

    from fih_toolbox.files.io import arrow

    risky = pc.match_substring_regex(cells, _START.pattern)
    if not risky.true_count:
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, _NEGATIVE_NUMBER.pattern))
    return pc.if_else(
        risky, pc.binary_join_element_wise(arrow.scalar(_GUARD), cells, arrow.scalar("")), cells
    )
