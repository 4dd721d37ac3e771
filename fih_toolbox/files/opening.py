"""Telling what kind of source a file is, by its content."""

import hashlib
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fih_toolbox.files.decoding import decode
from fih_toolbox.files.delimited import open_text
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.packing import inner_suffix, read_bytes, read_start, unpack, unpack_limit
from fih_toolbox.files.source import Source
from fih_toolbox.model.progress import Progress

_WORKBOOK, _PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), re.compile(rb"PAR1[\x00-\x08\x0e-\x1f]")
_ARFF = re.compile(rb"(?i)(?:\s*%[^\r\n]*+)*+\s*@relation\s")
_PREVIEW_BYTES, _PREVIEW_ROWS = 500_000, 2_000


def open_source(
    given: Any, options: ReadOptions, progress: Progress, message: str = ""
) -> tuple[Source, str]:
    """The source, and the SHA-256 of its bytes if it is a file."""
    if not isinstance(given, str | os.PathLike):
        from fih_toolbox.files.in_memory import open_in_memory

        return open_in_memory(given, options.item), ""
    message = message or f"Reading {Path(given).name}"
    progress.report(message)
    data = read_bytes(given)
    content = unpack(data, str(given), options.max_unpacked_mb)
    source = _open(content, given, options, lambda share: progress.report(message, share))
    return source, hashlib.sha256(data).hexdigest()


def open_start(path: str | os.PathLike[str], options: ReadOptions) -> Source:
    """The first rows of a file, read quickly however large it is."""
    content = read_start(path, _PREVIEW_BYTES)
    partial = len(content) == _PREVIEW_BYTES
    if content.startswith(_WORKBOOK) or _PARQUET.match(content):  # Their index is at the end.
        content = unpack(read_bytes(path), str(path), options.max_unpacked_mb)
    elif partial and (end := max(content.rfind(b"\n"), content.rfind(b"\r")) + 1):
        content = content[: end + (content[end : end + 1] == b"\0" and end % 2)]  # UTF-16 has two bytes.
    source = _open(content, path, options, lambda _: None, _PREVIEW_ROWS, partial)
    if partial and content.isascii():
        source.settled["encoding"] = options.encoding  # The rest of the file may show which it is.
    return source


def _open(
    content: bytes,
    path: str | os.PathLike[str],
    options: ReadOptions,
    report: Callable[[float], None],
    rows: int | None = None,
    partial: bool = False,
) -> Source:
    name = str(path)
    if content.startswith(_WORKBOOK):
        from fih_toolbox.files.workbook import open_workbook

        return open_workbook(content, name, options, rows)
    if _PARQUET.match(content):
        from fih_toolbox.files.columnar import open_parquet

        limit = unpack_limit(options.max_unpacked_mb)
        return open_parquet(io.BytesIO(content), name, options.item, rows, limit)
    decoded = decode(content, name, options.encoding)
    if inner_suffix(path) == ".arff" or _ARFF.match(decoded.utf8):
        from fih_toolbox.files.arff import open_arff

        return open_arff(decoded, name, report, partial)
    return open_text(decoded, name, inner_suffix(path), options, report, partial)
