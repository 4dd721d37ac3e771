"""What calamine does not tell of a sheet: its hidden rows and columns, and formulas that have no value."""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

_HIDDEN = rb"""\shidden=["'](?:1|true)["']"""
_ROW, _COLUMN = (re.compile(rb"<(?:\w+:)?%b\b([^>]*)>" % tag) for tag in (b"row", b"col"))
#: A cell whose formula is followed by no value. Only a formula for text can have an empty one.
_UNVALUED = re.compile(
    rb"<(?:\w+:)?c\b([^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</(?:\w+:)?f>)"
    rb"\s*(<(?:\w+:)?v\s*/>|<(?:\w+:)?v></(?:\w+:)?v>)?\s*</(?:\w+:)?c>"
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MOST_COLUMNS = 16_384
#: The records of an .xlsb file, by [MS-XLSB].
_ROW_HEADER, _COLUMN_INFO, _BUNDLED_SHEET = 0, 60, 156


@dataclass
class SheetMarks:
    """Rows and columns count from 0."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    unvalued: list[str] = field(default_factory=list)  #: Such as "B7".


def sheet_marks(data: bytes, index: int, height: int) -> SheetMarks:
    """The marks of the workbook's sheet at this index, whose data has this many rows."""
    if not data.startswith(b"PK"):
        return _of_xls(data, index)
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.namelist()
    if "content.xml" in members:
        return _of_ods(archive.read("content.xml"), index, height)
    if "xl/workbook.bin" in members:
        sheets = [body for kind, body in _records(archive.read("xl/workbook.bin")) if kind == _BUNDLED_SHEET]
        (length,) = struct.unpack_from("<I", sheets[index], 8)
        return _of_xlsb(
            _part(archive, "workbook.bin", sheets[index][12 : 12 + 2 * length].decode("utf-16-le"))
        )
    sheet = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")[index]
    relation = next(value for name, value in sheet.items() if name.endswith("}id"))
    return _of_xlsx(_part(archive, "workbook.xml", relation))


def _part(archive: zipfile.ZipFile, workbook: str, relation: str) -> bytes:
    relations = ElementTree.fromstring(archive.read(f"xl/_rels/{workbook}.rels"))
    target = {one.get("Id"): one.get("Target", "") for one in relations}[relation]
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
    paths = (posixpath.normpath(posixpath.join(folder, target)).lstrip("/").lower() for folder in ("xl", ""))
    return archive.read(next(members[path] for path in paths if path in members))


def _of_xlsx(xml: bytes) -> SheetMarks:
    marks = SheetMarks()
    if b"hidden=" in xml and re.search(_HIDDEN, xml):
        row = 0
        for attributes in _ROW.findall(xml):
            row = int(_attribute(attributes, b"r") or row + 1)
            if re.search(_HIDDEN, attributes):
                marks.rows.add(row - 1)
        for attributes in _COLUMN.findall(xml):
            if re.search(_HIDDEN, attributes):
                first, last = (int(_attribute(attributes, end)) for end in (b"min", b"max"))
                marks.columns.update(range(first - 1, min(last, _MOST_COLUMNS)))
    if b"f>" in xml or b"<f " in xml:
        for attributes, value in _UNVALUED.findall(xml):
            if not (value and _attribute(attributes, b"t") == "str"):
                marks.unvalued.append(_attribute(attributes, b"r") or "one with no address")
    return marks


def _attribute(attributes: bytes, name: bytes) -> str:
    found = re.search(rb"""\s%b=["']([^"']*)""" % name, attributes)
    return found[1].decode() if found else ""


def _of_ods(xml: bytes, index: int, height: int) -> SheetMarks:
    marks = SheetMarks()
    if b":visibility=" not in xml:
        return marks
    table = ElementTree.fromstring(xml).findall(f".//{{*}}spreadsheet/{_TABLE}table")[index]
    for kind, hidden, limit in (("row", marks.rows, height), ("column", marks.columns, _MOST_COLUMNS)):
        start = 0
        for element in table.iter(f"{_TABLE}table-{kind}"):
            stop = start + int(element.get(f"{_TABLE}number-{kind}s-repeated", 1))
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                hidden.update(range(start, min(stop, limit)))
            start = stop
    return marks


def _of_xls(data: bytes, index: int) -> SheetMarks:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    sheet = book.sheet_by_index(index)
    rows, columns = (
        {at for at, one in infos.items() if one.hidden} for infos in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    return SheetMarks(rows, columns)


def _of_xlsb(part: bytes) -> SheetMarks:
    marks = SheetMarks()
    for kind, body in _records(part):
        if kind == _ROW_HEADER and body[11] & 0x10:
            marks.rows.add(struct.unpack_from("<I", body)[0])
        elif kind == _COLUMN_INFO and body[16] & 1:
            first, last = struct.unpack_from("<II", body)
            marks.columns.update(range(first, min(last + 1, _MOST_COLUMNS)))
    return marks


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _variable_integer(part, at)
        size, at = _variable_integer(part, at)
        yield kind, part[at : at + size]
        at += size


def _variable_integer(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, the lowest first. Returns the number, and where it ends."""
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1
