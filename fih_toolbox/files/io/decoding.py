"""Bytes to text."""

import codecs
import logging
from typing import NamedTuple

from fih_toolbox.files.io.atomic import PathLike
from fih_toolbox.files.io.compression import read_bytes, unpack
from fih_toolbox.model.errors import InputError, Remedy

#: The reader of delimited text keeps these two for its own use.
ROW_END, UNUSED = b"\x1e", b"\x1f"

# Its warning says that characters were replaced, where the file is refused or is empty.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class Decoded(NamedTuple):
    utf8: bytes
    encoding: str
    mark: bytes  #: The byte-order mark, if there was one.


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    from bs4 import UnicodeDammit

    # These names leave the byte order to the mark, which is read first.
    given = [encoding] if encoding and encoding not in ("utf-16", "utf-32", "utf-8-sig") else []
    result = UnicodeDammit(data, given, user_encodings=["utf-8", "cp1252"])
    used = codecs.lookup(result.original_encoding or "utf-8").name
    # Where these fail, the library asks whichever guesser is installed. Its answer is not taken.
    known = given or [codecs.lookup(result.detector.sniffed_encoding or "utf-8").name, "cp1252"]
    if result.detector.markup and (result.contains_replacement_characters or used not in known):
        raise _not_text(name, encoding)
    mark = data[: len(data) - len(result.detector.markup)]
    text = result.detector.markup if used == "utf-8" else result.unicode_markup or ""
    del result  # It holds both forms of the text.
    utf8 = text.encode() if isinstance(text, str) else text
    if any(control in utf8 for control in (b"\0", ROW_END, UNUSED)):
        raise _not_text(name, encoding)
    return Decoded(utf8, used, mark)


def read_text(path: PathLike) -> str:
    """A text file's content, in whichever encoding it was saved."""
    return decode(unpack(read_bytes(path), str(path)), str(path)).utf8.decode()


def _not_text(name: str, encoding: str | None) -> InputError:
    return InputError(
        f"{name} is a binary file, or its text is not {encoding or 'UTF-8, UTF-16 or Windows-1252'}.",
        Remedy("If it is text in another encoding, such as cp1250 or utf-16-le", {"encoding": None}),
    )
