"""Spreadsheets. An export is a new workbook of one sheet's values, so nothing else can travel with it."""

import io
import zipfile
from dataclasses import dataclass
from itertools import chain
from typing import Any

import python_calamine as calamine

from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.io.compression import check_unpacked, unpack_limit
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.errors import AmbiguityError, InputError, Remedy
from fih_toolbox.model.phrases import listed, quoted


@dataclass(eq=False, kw_only=True)
class WorkbookSource(Source):
    cells: list[Any]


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
        table = sheet.to_python(skip_empty_area=False, nrows=rows)
    except calamine.PasswordError:
        raise InputError(f"{name} is password-protected. Save a copy without the password.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, UnicodeError) as error:
        cause = "is password-protected, or is a truncated, oversized or damaged workbook"
        raise InputError(f"{name} {cause} ({error}).") from None
    cells = list(chain.from_iterable(table))
    others = [other for other in book.sheet_names if other != sheet.name]
    not_carried = "Only values were carried over: no formulas, formats, comments or document properties."
    return WorkbookSource(
        name=name,
        grid=Grid.of_values(table, cells, report),
        settled={"sheet": sheet.name},
        notes=[f"Read the sheet {quoted(sheet.name)}, and not {listed(others)}."] if others else [],
        export_notes=[not_carried, *([f"These sheets stayed behind: {listed(others)}."] if others else [])],
        sheets=tuple(book.sheet_names),
        partial=len(table) == rows,
        is_rectangular=True,
        cells=cells,
    )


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
