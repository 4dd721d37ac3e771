"""Weka's ARFF: a header of attributes, then rows in which `?` is missing. A sparse row lists some values."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fih_toolbox.files.io.blocks import OnFraction, part
from fih_toolbox.files.io.decoding import UNUSED, Decoded
from fih_toolbox.files.sources.arff_cells import unquoted, without_trailing_comments
from fih_toolbox.files.sources.cell_lists import QUOTED
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.splitting import split
from fih_toolbox.files.sources.text import LINE_END, Dialect, Text
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.arrays.sets import Array, occurring
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import quoted

_DATA = re.compile(rb"(?i)[\r\n][ \t]*@data\b[^\r\n]*\r?\n?")
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(\w+).*)\s*")
_VALUE = re.compile(rf"{QUOTED}|[^\s,]+")
_TYPES = ("numeric", "real", "integer", "string", "date")
_WEIGHT = re.compile(r"[,\s]\s*\{\s*[\d.]+\s*\}$")
_SAMPLE_BYTES = 65_536


class Attribute(NamedTuple):
    name: str
    values: list[str] | None  #: Those that it declares, if it is nominal.


@dataclass(eq=False, kw_only=True)
class SparseSource(TextSource):
    """Each line is one cell."""

    attributes: list[Attribute]


def open_arff(decoded: Decoded, name: str, report: OnFraction, partial: bool) -> TextSource:
    if not (marker := _DATA.search(decoded.utf8)):
        raise InputError(f"{name} is not a whole ARFF file: it has no @data line.")
    start, size = marker.end(), len(decoded.utf8)
    attributes = _attributes(decoded.utf8[:start], name)
    if decoded.utf8.find(b"%", start) >= 0:
        decoded = decoded._replace(
            utf8=decoded.utf8[:start] + without_trailing_comments(decoded.utf8[start:])
        )
    dialect = _dialect(decoded.utf8[start : start + _SAMPLE_BYTES], name)
    text = Text.of(decoded, start, dialect, part(report, 0, 0.2))
    parts = split(text, part(report, 0.2, 1))
    common: dict[str, Any] = {
        "name": name,
        "grid": parts.grid,
        "columns": tuple(attribute.name for attribute in attributes),
        "layout": "table",
        "settled": {"encoding": text.encoding},
        "partial": partial,
        "missing": "?",
        "text": text,
        "parts": parts,
    }
    is_sparse = dialect.quote is None
    source = (
        SparseSource(**common, is_sparse=True, attributes=attributes) if is_sparse else TextSource(**common)
    )
    if len(decoded.utf8) < size:
        source.export_notes.append("The comments at the ends of rows were not exported.")
    if b"%" in decoded.utf8:
        source.export_notes.append("The file's comments are kept. Check that they give nothing away.")
    if not is_sparse:
        records = np.flatnonzero(np.diff(source.grid.offsets) == len(attributes))
        for column, attribute in enumerate(attributes):
            _check_declared(source, records, column, attribute)
    return source


def _dialect(start: bytes, name: str) -> Dialect:
    lines = [line.strip() for line in start.decode(errors="ignore").splitlines()]
    rows = [line for line in lines if line and not line.startswith("%")] or [""]
    if any(map(_WEIGHT.search, rows)):
        raise InputError(
            f"{name} gives its rows weights, and each row counts once here. Save it without them."
        )
    if rows[0].startswith("{"):
        return Dialect(UNUSED.decode(), quote=None)
    bare = re.sub(QUOTED, "", rows[0])
    separator = next((mark for mark in ",\t " if mark in bare), ",")
    quotes = "".join(cell[0] for row in rows for cell in re.findall(QUOTED, row))
    return Dialect(separator, '"' if quotes.count('"') > quotes.count("'") else "'", escape="\\")


def _attributes(header: bytes, name: str) -> list[Attribute]:
    attributes = []
    for number, line in enumerate(LINE_END.split(without_trailing_comments(header)), 1):
        if not line.lstrip().lower().startswith(b"@attribute"):
            continue
        found = _ATTRIBUTE.fullmatch(line.decode())
        if found and (found[3] or "").lower() == "relational":
            raise InputError(
                f"{name} is multi-instance ARFF, with a table in each row. Save it as one table."
            )
        if not found or (found[3] and found[3].lower() not in _TYPES):
            raise InputError(
                f"{name} has a faulty ARFF header: line {number} does not give a name and a type."
            )
        values = None if found[3] else [tidy(unquoted(value)) for value in _VALUE.findall(found[2])]
        attributes.append(Attribute(tidy(unquoted(found[1])), values))
    if not attributes:
        raise InputError(f"{name} has a faulty ARFF header: it declares no attribute.")
    return attributes


def _check_declared(source: TextSource, records: Array, column: int, attribute: Attribute) -> None:
    if attribute.values is None:
        return
    codes, declared = source.grid.column(records, column), {"?", "", *attribute.values}
    used = occurring(codes, len(source.grid.texts))
    for code, value in zip(used, source.grid.spell(used), strict=True):
        # A value with spaces may lack its quotes in both places.
        if value not in declared and not declared.issuperset(value.split()):
            raise source.fault(records[np.argmax(codes == code)], undeclared(value, attribute))


def undeclared(value: str, attribute: Attribute) -> str:
    return f"{quoted(value)} is not a declared value of {quoted(attribute.name)}."
