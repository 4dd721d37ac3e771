"""Weka's ARFF: a header of attributes, then comma-separated rows in which `?` is missing."""

import re

import arff
import numpy as np

from fih_toolbox.files.io.blocks import OnFraction
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.splitting import split
from fih_toolbox.files.sources.text import LINE_END, Dialect, Text
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.set_ops import tally
from fih_toolbox.model.sets import Array

_DATA = re.compile(rb"(?i)[\r\n][ \t]*@data\b[^\r\n]*\r?\n?")
_FIRST_ROW = re.compile(rb"(?<=[\r\n])[ \t]*([^%\s][^\r\n]*)")


def find_rows(text: bytes, name: str) -> tuple[int, Dialect]:
    """Where the rows start, and how they are written."""
    marker = _DATA.search(text)
    if not marker:
        raise InputError(f"{name} is not a whole ARFF file: it has no @data line.")
    start = marker.end()
    first_row = (_FIRST_ROW.search(text, start) or [b"", b""])[1]
    if first_row.startswith(b"{"):
        raise InputError(f"{name} is sparse ARFF. Save it in full, with Weka's SparseToNonSparse filter.")
    rows = LINE_END.split(text[start : start + 65_536])
    double = any(re.search(rb'(^|,) *"', row) for row in rows if not row.startswith(b"%"))
    separator = "\t" if b"\t" in first_row and b"," not in first_row else ","
    return start, Dialect(separator, '"' if double else "'", escape="\\", comment="%")


def open_arff(text: Text, name: str, report: OnFraction, partial: bool) -> TextSource:
    attributes = _attributes(LINE_END.sub(b"\n", text.head).decode(), name)
    parts = split(text, report)
    source = TextSource(
        name=name,
        grid=parts.grid,
        columns=tuple(tidy(column) for column, _ in attributes),
        layout="table",
        settled={"encoding": text.encoding},
        partial=partial,
        missing="?",
        text=text,
        parts=parts,
    )
    if b"%" in text.head or any(b"%" in block.read() for block in text.blocks):
        source.export_notes.append("The file's comments are kept. Check that they give nothing away.")
    source.check_closed()
    records = np.flatnonzero(np.diff(source.grid.offsets) == len(attributes))
    for column, (_, values) in enumerate(attributes):
        if isinstance(values, list):
            _check_declared(source, records, column, {"?", "", *(tidy(value or "") for value in values)})
    return source


def _attributes(header: str, name: str) -> list[tuple[str, str | list[str]]]:
    # Weka allows these and liac-arff does not: a comment after a declaration, tabs, and dates.
    header = re.sub(r"(?im)^(\s*@attribute.*(?:\}|numeric|real|integer|string))\s*%.*", r"\1", header)
    header = re.sub(r"(?im)^[ \t]*(@\w+)\t", r"\1 ", header)
    header = re.sub(r"(?im)^(\s*@attribute\s+(?:'.*?'|\S+)\s+)date\b.*", r"\1string", header)
    try:
        return arff.loads(header)["attributes"]
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(f"{name} has a faulty ARFF header: {error}") from None


def _check_declared(source: TextSource, records: Array, column: int, declared: set[str]) -> None:
    codes = source.grid.column(records, column)
    used = np.flatnonzero(tally(codes, len(source.grid.texts)))
    for code, value in zip(used, source.grid.spell(used), strict=True):
        if value not in declared and source.columns:
            cause = f"{quoted(value)} is not a declared value of {quoted(source.columns[column])}."
            raise source.fault(records[np.argmax(codes == code)], cause)
