"""Writing a workbook of one sheet."""

import datetime
import io
from collections.abc import Iterable, Sequence
from typing import Any

from fih_toolbox.model.errors import OutputError

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_fits(rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise OutputError(
            f"A sheet holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Use .csv."
        )


def workbook_bytes(rows: Iterable[Sequence[Any]], sheet_name: str) -> bytes:
    import xlsxwriter

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # The same data, the same bytes.
        try:
            sheet = book.add_worksheet(sheet_name)
        except xlsxwriter.exceptions.InvalidWorksheetName:  # Other spreadsheets allow more than Excel.
            sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
        for row, values in enumerate(rows):
            check_fits(row + 1, len(values))
            for column, value in enumerate(values):
                if isinstance(value, str):
                    if value:
                        sheet.write_string(row, column, value)  # Never as a formula or a link.
                elif value is not None:
                    sheet.write(row, column, value, formats.get(type(value)))
    return out.getvalue()
