"""A large file of delimited UTF-8, taken a block at a time so that it is never whole in memory."""

import codecs
import hashlib
from collections.abc import Callable
from itertools import pairwise
from typing import IO

from fih_toolbox.files.io.atomic import PathLike, expanded
from fih_toolbox.files.io.blocks import OnFraction, streamed
from fih_toolbox.files.io.compression import inner_suffix, opened
from fih_toolbox.files.io.decoding import decode
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.delimited import dialect_signs, find_dialect
from fih_toolbox.files.sources.text import LARGE_TEXT, LARGEST_BLOCK, LINE_END, Block, FileBlock, Text
from fih_toolbox.model.errors import InputError

_PEEK_BYTES = 4_096


def large_text(
    path: PathLike,
    options: ReadOptions,
    is_delimited: Callable[[bytes, str], bool],
    keep: bool,
    report: OnFraction,
) -> tuple[Text, str] | None:
    """The text and its file's SHA-256, or None if the file is small or is anything else.

    Args:
        path: The file.
        options: How it is to be read.
        is_delimited: Judges the text by its start and its name's ending.
        keep: Whether the text is held in memory, as an export of it needs. If not, it stays in the file.
        report: Is told how far the reading is.
    """
    try:
        size = expanded(path).stat().st_size
    except OSError:  # Reading it will say why.
        return None
    if size < LARGE_TEXT:
        return None
    with opened(path) as file:
        start = file.read(LARGEST_BLOCK)
        mark = codecs.BOM_UTF8 if start.startswith(codecs.BOM_UTF8) else b""
        if not is_delimited(start[len(mark) :], inner_suffix(path)):
            return None
        cuts = [len(mark)]
        while cuts[-1] < size or len(cuts) == 1:
            cuts.append(min(size, _line_end(file, cuts[-1] + LARGEST_BLOCK)))

    def take(span: tuple[int, int]) -> tuple[bytes, set[bytes], Block | FileBlock] | None:
        block = FileBlock(path, span[0], span[1] - span[0])
        lines = block.read()
        if not _is_utf8(lines, options):
            return None
        return lines, dialect_signs(lines), Block.of(lines, compressed=True) if keep else block

    sha, seen = hashlib.sha256(mark), set[bytes]()
    blocks: list[Block | FileBlock] = []
    telling = []  # The blocks that have a say in the dialect.
    for taken in streamed(take, list(pairwise(cuts)), report):
        if taken is None:
            return None
        lines, signs, block = taken
        sha.update(lines)
        if not blocks or not signs <= seen:
            telling.append(lines)
        seen |= signs
        blocks.append(block)
    dialect = find_dialect(b"".join(telling), str(path), inner_suffix(path), options)
    return Text(mark, "utf-8", dialect, b"", blocks), sha.hexdigest()


def _is_utf8(lines: bytes, options: ReadOptions) -> bool:
    try:
        return decode(lines, "", options.encoding).encoding == "utf-8"
    except InputError:  # Reading the whole file will say why.
        return False


def _line_end(file: IO[bytes], at: int) -> int:
    """Where the line that holds this byte ends, or a place at or past the file's end."""
    while True:
        file.seek(at)
        ahead = file.read(_PEEK_BYTES + 1)  # With one to spare, a CR and its LF stay together.
        if (found := LINE_END.search(ahead)) and found.start() < _PEEK_BYTES:
            return at + found.end()
        if len(ahead) <= _PEEK_BYTES:
            return at + len(ahead)
        at += _PEEK_BYTES
