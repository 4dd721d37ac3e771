"""Spreadsheets. An export is a new workbook of one sheet's values, so nothing else can travel with it."""

import io
import zipfile
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
import python_calamine as calamine

from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.io.compression import check_unpacked, unpack_limit
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.sheet_marks import SheetMarks, sheet_marks
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import counted, listed, quoted

_ONLY_VALUES = "Only values were exported: no formulas, formats, comments or document properties."


@dataclass(eq=False, kw_only=True)
class WorkbookSource(Source):
    cells: list[Any]
    row_numbers: Array  #: Each record's row in the sheet.

    def places(self, records: Array) -> list[str]:
        return [f"row {row}" for row in self.row_numbers[records].tolist()]


def open_workbook(
    data: bytes, name: str, options: ReadOptions, rows: int | None, report: OnFraction
) -> WorkbookSource:
    try:
        if data.startswith(b"PK"):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)), name, options)
        elif "EncryptedPackage".encode("utf-16-le") in data:
            raise calamine.PasswordError
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _choose_sheet(book, name, options.sheet)
        table = sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)
    except calamine.PasswordError:
        raise InputError(f"{name} is password-protected. Save a copy without the password.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, UnicodeError) as error:
        cause = "is password-protected, or is a truncated, oversized or damaged workbook"
        raise InputError(f"{name} {cause} ({error}).") from None
    is_partial = len(table) == rows
    marks = _marks(data, book, sheet, name, len(table))
    notes, stay_behind = _blank_errors(table, marks), []
    if others := [other for other in book.sheet_names if other != sheet.name]:
        notes.insert(0, f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}.")
        stay_behind.append(f"These sheets were not exported: {listed(others)}.")
    numbers = np.arange(len(table)) + 1
    if hidden := _hidden_parts(table, marks):
        notes.append(f"{'Read' if options.with_hidden else 'Left out'} what the sheet hides: {hidden}.")
        if options.with_hidden:
            stay_behind.append(f"What the sheet hides is in plain view in the export: {hidden}.")
        else:
            stay_behind.append(f"What the sheet hides was not exported: {hidden}.")
            numbers = numbers[[row not in marks.rows for row in range(len(table))]]
            shown = [column not in marks.columns for column in range(len(table[0]))]
            table = [list(compress(table[number - 1], shown)) for number in numbers.tolist()]
    cells = list(chain.from_iterable(table))
    return WorkbookSource(
        name=name,
        grid=Grid.of_values(table, cells, report),
        settled={"sheet": sheet.name},
        notes=notes,
        hides_cells=bool(hidden) and not options.with_hidden,
        export_notes=[_ONLY_VALUES, *stay_behind],
        sheets=tuple(book.sheet_names),
        partial=is_partial,
        is_rectangular=True,
        cells=cells,
        row_numbers=numbers,
    )


def _marks(
    data: bytes, book: calamine.CalamineWorkbook, sheet: calamine.CalamineSheet, name: str, height: int
) -> SheetMarks:
    names = book.sheet_names
    if not data.startswith(b"PK"):  # Its reader counts only the worksheets.
        names = [one.name for one in book.sheets_metadata if one.typ == calamine.SheetTypeEnum.WorkSheet]
    try:
        return sheet_marks(data, names.index(sheet.name), height)
    except MemoryError:
        raise
    except Exception as error:  # Four formats' parsers each have faults of their own.
        raise InputError(f"{name} is a damaged workbook: what it hides cannot be told ({error!r}).") from None


def _blank_errors(table: list[list[Any]], marks: SheetMarks) -> list[str]:
    """Make each error a blank, as a formula with no value already is. Returns the notes that name them."""
    notes, errors = [], []
    if calamine.CellError in set(map(type, chain.from_iterable(table))):
        for row, values in enumerate(table):
            for column, value in enumerate(values):
                if isinstance(value, calamine.CellError):
                    errors.append(f"{_letters(column)}{row + 1} {value.value}")
                    values[column] = ""
        notes.append(f"Read {counted(len(errors), 'cell')} with an error as blank: {listed(errors)}.")
    if marks.unvalued:
        notes.append(
            f"Read {counted(len(marks.unvalued), 'formula')} with no stored value as blank: "
            f"{listed(marks.unvalued)}. To store the values, open the workbook and save it."
        )
    return notes


def _hidden_parts(table: list[list[Any]], marks: SheetMarks) -> str:
    """The hidden rows and columns that hold anything, in words."""
    rows = [row for row in sorted(marks.rows) if row < len(table) and any(one != "" for one in table[row])]
    width = len(table[0]) if table else 0
    columns = [k for k in sorted(marks.columns) if k < width and any(values[k] != "" for values in table)]
    parts = [f"{counted(len(rows), 'row')}, from row {rows[0] + 1}"] if rows else []
    if columns:
        parts.append(f"{counted(len(columns), 'column')}, from column {_letters(columns[0])}")
    return "; ".join(parts)


def _letters(column: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return xl_col_to_name(column)


def _check_archive(archive: zipfile.ZipFile, name: str, options: ReadOptions) -> None:
    if not any(member.startswith("xl/") or member == "content.xml" for member in archive.namelist()):
        raise InputError(f"{name} is a zip archive and not a workbook. Take the data file out of it first.")
    size = sum(member.file_size for member in archive.infolist())
    check_unpacked(size, unpack_limit(options.max_unpacked_mb), name)


def _choose_sheet(book: calamine.CalamineWorkbook, name: str, wanted: str | None) -> calamine.CalamineSheet:
    names = book.sheet_names
    if wanted is not None:
        numbered = {str(number): sheet for number, sheet in enumerate(names, 1)}
        known = numbered | {sheet.strip().casefold(): sheet for sheet in names}
        if wanted.strip().casefold() not in known:
            raise InputError(f"{name} has no sheet {quoted(wanted)}. Its sheets are {listed(names, 20)}.")
        return book.get_sheet_by_name(known[wanted.strip().casefold()], load_merged_cells=False)
    sheets = [
        book.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        raise InputError(f"{name} is empty: no visible sheet holds anything.")
    largest = max(sheets, key=lambda sheet: sheet.height)
    rivals = [sheet for sheet in sheets if sheet.height * 10 > largest.height]
    if largest is not rivals[0]:
        choices = [sheet.name for sheet in sheets]
        message = f"{name}: the data could be on the sheets {listed(choices)}."
        remedies = (Remedy(f"If it is on {quoted(sheet)}", {"sheet": sheet}) for sheet in choices)
        raise AmbiguityError(message, *remedies, choices=choices)
    return largest
