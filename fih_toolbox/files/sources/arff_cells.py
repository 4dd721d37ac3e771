"""ARFF's cells as Weka splits them: in either kind of quote, with escapes, and up to a comment."""

import re

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.decoding import UNUSED
from fih_toolbox.files.sources.grid import CodedRows
from fih_toolbox.files.sources.plain_cells import number_cells
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array

#: What a byte is part of.
_PLAIN, _QUOTED, _COMMENT_LINE, _TRAILING_COMMENT = range(4)
_LF, _CR, _TAB, _SPACE, _COMMA, _BRACE, _PERCENT, _BACKSLASH, _SINGLE, _DOUBLE = b"\n\r\t ,{%\\'\""
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def unquoted(token: str) -> str:
    """A value as it is meant. In quotes, `?` is a value and not a gap, so it keeps them."""
    token = token.strip()
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    value = _ESCAPE.sub(lambda found: _unescaped(found[1]), token[1:-1])
    return "'?'" if value == "?" else value


def _unescaped(code: str) -> str:
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def without_trailing_comments(rows: bytes) -> bytes:
    """They would stay behind in any case: a row that had lost its own would show that it was edited."""
    if b"%" not in rows:
        return rows
    data = np.frombuffer(rows, np.uint8)
    return data[_parts(data) != _TRAILING_COMMENT].tobytes()


def arff_cells(text: bytes, marks: bytes) -> tuple[CodedRows, Array, Array]:
    """The cells, those that hold separators, and how many each holds. A line of comment is one blank cell."""
    data = np.frombuffer(text, np.uint8).copy()
    is_inner = (_parts(data) != _PLAIN) & ((data == marks[0]) | (data == marks[-1]))
    data[is_inner] = UNUSED[0]
    lengths, codes, spellings = number_cells(data.tobytes(), marks)
    separators = arrow.to_numpy(pc.count_substring(spellings, UNUSED.decode()))
    wide = np.flatnonzero((separators > 0)[codes])
    is_special = pc.match_substring_regex(spellings, "^\\s*['\"%]")
    values = (
        "" if cell.lstrip().startswith("%") else unquoted(cell.replace(UNUSED.decode(), chr(marks[0])))
        for cell in spellings.filter(is_special).to_pylist()
    )
    spellings = pc.replace_with_mask(spellings, is_special, arrow.strings(values))
    return CodedRows(lengths, codes, spellings), wide, separators[codes[wide]]


def _parts(data: Array) -> Array:
    parts = np.empty(len(data), np.uint8)
    _scan(np.require(data, requirements="W"), parts)
    return parts


@kernel
def _scan(data: Array, parts: Array) -> None:
    part, quote, is_escaped, is_blank, before = _PLAIN, 0, False, True, _LF
    for at in range(len(data)):
        byte = np.int64(data[at])
        is_space = byte in (_SPACE, _TAB)
        if byte in (_LF, _CR):
            part, is_escaped, is_blank = _PLAIN, False, True
        elif part == _QUOTED:
            if byte == quote and not is_escaped:
                part = _PLAIN
            is_escaped = byte == _BACKSLASH and not is_escaped
        elif part == _PLAIN:
            if byte == _PERCENT:
                part = _COMMENT_LINE if is_blank else _TRAILING_COMMENT
                back = at - 1
                while back >= 0 and np.int64(data[back]) in (_SPACE, _TAB):
                    parts[back] = part
                    back -= 1
            elif byte in (_SINGLE, _DOUBLE) and before in (_LF, _CR, _SPACE, _TAB, _COMMA, _BRACE):
                part, quote = _QUOTED, int(byte)
            is_blank = is_blank and is_space
        parts[at], before = part, int(byte)
