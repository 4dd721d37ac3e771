"""The toolbox's own CSV tables, which people open in spreadsheets."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.files.io.formulas import guarded


def write_table(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    force: bool = False,
    inputs: Inputs = (),
) -> None:
    """Write CSV, or a workbook if the name asks for one.

    In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    with atomic_output(path, force, inputs) as temporary, packed(temporary) as file:
        if inner_suffix(path) == ".xlsx":
            from fih_toolbox.files.io.xlsx import workbook_bytes

            file.write(workbook_bytes([header, *rows], "Sheet1"))
            return
        table = io.StringIO()
        csv.writer(table, "excel-tab" if inner_suffix(path) == ".tsv" else "excel").writerows(
            map(guarded, row) for row in chain([header], rows)
        )
        text = table.getvalue()
        # Without a byte-order mark, Excel garbles accents.
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))
