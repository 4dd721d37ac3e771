"""Telling what kind of source a file is, by its content."""

import codecs
import hashlib
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fih_toolbox.files.io.blocks import OnFraction, part, unreported
from fih_toolbox.files.io.compression import inner_suffix, read_bytes, read_start, unpack, unpack_limit
from fih_toolbox.files.io.decoding import decode
from fih_toolbox.files.options import JSON_SUFFIXES, ReadOptions
from fih_toolbox.files.sources.delimited import find_dialect, open_text
from fih_toolbox.files.sources.large_text import large_text
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.sources.text import Text

_WORKBOOK, _PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), re.compile(rb"PAR1[\x00-\x08\x0e-\x1f]")
_ARFF = re.compile(rb"(?i)(?>\s*%[^\r\n]*+)*+\s*@relation\s")
#: A list or an object, and then what only JSON could have there.
_JSON = re.compile(rb"\s*(?:\[\s*[\[\]{\"\d-]|\{\s*[\"}])")
#: The first line of JSON Lines is whole by itself, and another follows it.
_JSON_LINES = re.compile(rb"\s*[\[{][^\r\n]*[\]}][ \t]*[\r\n]+[\[{]")
_WORTH_A_THREAD = 1_000_000
_PREVIEW_BYTES, _PREVIEW_ROWS = 500_000, 2_000


def open_source(
    given: Any, options: ReadOptions, report: OnFraction, keep: bool = True
) -> tuple[Source, str]:
    """The source, and the SHA-256 of its bytes if it is a file.

    A file that is only checked, and never exported, need not `keep` its bytes in memory.
    """
    report(0)
    if not isinstance(given, str | os.PathLike):
        from fih_toolbox.files.sources.in_memory import open_in_memory

        return open_in_memory(given, options.item, report), ""
    if large := large_text(given, options, _is_delimited, keep, part(report, 0, 0.3)):
        return open_text(large[0], str(given), part(report, 0.3, 1), partial=False), large[1]
    sha, hashing = hashlib.sha256(), []

    def read() -> bytes:
        data = read_bytes(given)
        if len(data) < _WORTH_A_THREAD:
            sha.update(data)
        else:
            hashing.append(meanwhile.submit(sha.update, data))
        return unpack(data, str(given), options.max_unpacked_mb, part(report, 0.05, 0.2))

    with ThreadPoolExecutor(1) as meanwhile:  # Decoding leaves the other cores idle.
        source = _open(read, given, options, part(report, 0.2, 1))
    for job in hashing:
        job.result()
    return source, sha.hexdigest()


def _is_delimited(start: bytes, suffix: str) -> bool:
    """Whether a text with this start can be neither ARFF, whose comments may go on, nor JSON."""
    return not (
        suffix in (".arff", *JSON_SUFFIXES) or _ARFF.match(start + b"\n@relation ") or _JSON.match(start)
    )


def open_start(path: str | os.PathLike[str], options: ReadOptions) -> Source:
    """The first rows of a file, read quickly however large it is."""
    content = read_start(path, _PREVIEW_BYTES)
    partial = len(content) == _PREVIEW_BYTES
    start = content.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").lstrip(b"\xff\xfe")
    is_one_document = _JSON.match(start) and not _JSON_LINES.match(start)
    if content.startswith(_WORKBOOK) or _PARQUET.match(content) or is_one_document:  # No part will do.
        content, partial = unpack(read_bytes(path), str(path), options.max_unpacked_mb), False
    elif partial and (end := max(content.rfind(b"\n"), content.rfind(b"\r")) + 1):
        content = content[: end + (content[end : end + 1] == b"\0" and end % 2)]  # UTF-16 has two bytes.
    source = _open(lambda: content, path, options, unreported, _PREVIEW_ROWS, partial)
    if partial and content.isascii():
        source.settled["encoding"] = options.encoding  # The rest of the file may show which it is.
    return source


def _open(
    read: Callable[[], bytes],
    path: str | os.PathLike[str],
    options: ReadOptions,
    report: OnFraction,
    rows: int | None = None,
    partial: bool = False,
) -> Source:
    """The content is read here, so that no caller holds a large text while it is split."""
    content, name, suffix = read(), str(path), inner_suffix(path)
    if content.startswith(_WORKBOOK):
        from fih_toolbox.files.sources.workbook import open_workbook

        return open_workbook(content, name, options, rows, report)
    if _PARQUET.match(content):
        from fih_toolbox.files.sources.columnar import open_parquet

        limit = unpack_limit(options.max_unpacked_mb)
        return open_parquet(content, name, options.item, rows, limit, report)
    decoded = decode(content, name, options.encoding)
    del content
    if suffix == ".arff" or _ARFF.match(decoded.utf8):
        from fih_toolbox.files.sources.arff import open_arff

        return open_arff(decoded, name, report, partial)
    if _JSON.match(decoded.utf8) or (suffix in JSON_SUFFIXES and decoded.utf8.strip()):
        from fih_toolbox.files.sources.json_data import open_json

        if source := open_json(decoded, name, suffix in JSON_SUFFIXES, report):
            source.partial = partial
            return source
    text = Text.of(decoded, 0, find_dialect(decoded.utf8, name, suffix, options), part(report, 0, 0.2))
    del decoded
    return open_text(text, name, part(report, 0.2, 1), partial)
