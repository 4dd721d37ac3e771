"""Writing a workbook of one sheet, with every value exactly as it is given."""

import contextlib
import datetime
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fih_toolbox.files.io.compression import packed
from fih_toolbox.model.errors import OutputError

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_576, 16_384, 32_767
#: Writing and checking this many takes about a minute and a gigabyte.
_MOST_CELLS = 10_000_000
#: Excel keeps 15 digits of a number.
LONGEST_NUMBER = 15
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_OTHER_FORMATS = "Use a name that ends in .csv or .parquet."


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and some need 17."""

    def __format__(self, _spec: str) -> str:
        return repr(float(self)).removesuffix(".0")


def check_fits(rows: int, columns: int, cells: int | None = None) -> None:
    """`cells` is for rows that are not all as wide."""
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS or (cells or rows * columns) > _MOST_CELLS:
        raise OutputError(
            f"{rows:,} rows of {columns:,} columns are too many for a workbook, which takes up to "
            f"{_MOST_ROWS:,} rows, {_MOST_COLUMNS:,} columns and {_MOST_CELLS:,} cells. {_OTHER_FORMATS}"
        )


def write_workbook(path: Path, rows: Iterable[Sequence[object]], sheet_name: str) -> None:
    """`path` is the temporary file of `atomic_output`, whose folder also takes the rows meanwhile."""
    import xlsxwriter

    out = io.BytesIO()  # A compressed file cannot seek.
    book = xlsxwriter.Workbook(out, {"constant_memory": True, "tmpdir": path.parent, "remove_timezone": True})
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # The same data, the same bytes.
    try:
        sheet = book.add_worksheet(sheet_name)
    except xlsxwriter.exceptions.InvalidWorksheetName:  # Other spreadsheets allow more than Excel.
        sheet = book.add_worksheet()
    try:
        _fill(book, sheet, rows)
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # The OSError that it wraps.
    finally:
        with contextlib.suppress(OSError):
            sheet.row_data_fh.close()  # Windows would not remove the folder while this is open.
    with packed(path) as file:
        file.write(out.getbuffer())


def _fill(book: "Workbook", sheet: "Worksheet", rows: Iterable[Sequence[object]]) -> None:
    """Text stays text, and is never a formula or a link. So does what a number cell cannot hold."""
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            if value is None or value == "":
                continue
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) and math.isfinite(value):
                sheet.write_number(row, column, _Exact(value))
            elif isinstance(value, int) and abs(value) < 10**LONGEST_NUMBER:
                sheet.write_number(row, column, value)
            elif type(value) in formats:
                sheet.write_datetime(row, column, value, formats[type(value)])
            elif len(text := str(value)) > _LONGEST_TEXT:
                raise OutputError(
                    f"Row {row + 1:,} has a text of {len(text):,} characters in column {column + 1}, "
                    f"and a workbook's cell holds {_LONGEST_TEXT:,}. {_OTHER_FORMATS}"
                )
            elif text.startswith("<r>"):  # XlsxWriter would take it for its own markup.
                sheet.write_rich_string(row, column, "<", "r", text[2:])
            else:
                sheet.write_string(row, column, text)
