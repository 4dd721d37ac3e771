"""Text that a spreadsheet would run as a formula."""

import re
from typing import Any

from fih_toolbox.model.phrases import SPACES

# Python and Arrow both read these, and they disagree on what `\s` and `\d` are.
FORMULA_START = re.compile(f"^([{SPACES}]*[=+\\-@]|[\t\r])")
NEGATIVE_NUMBER = re.compile(r"^-[0-9]+(\.[0-9]+)?$")
GUARD = "'"


def is_formula(text: str) -> bool:
    return bool(FORMULA_START.match(text)) and not NEGATIVE_NUMBER.fullmatch(text)


def guarded(cell: Any) -> Any:
    """The cell, with a leading apostrophe if it would run."""
    return GUARD + cell if isinstance(cell, str) and is_formula(cell) else cell
