"""Delimited text, held in blocks of whole lines so that an export can repeat its bytes."""

import re
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from fih_toolbox.files.io.atomic import PathLike
from fih_toolbox.files.io.blocks import OnFraction, streamed
from fih_toolbox.files.io.compression import opened
from fih_toolbox.files.io.decoding import Decoded
from fih_toolbox.model.arrays.kernel import CORES
from fih_toolbox.model.errors import InputError

LINE_END = re.compile(rb"\r\n?|\n")
_WORTH_THREADS, LARGEST_BLOCK = 1_000_000, 2_100_000
#: A text of this many bytes is held compressed.
LARGE_TEXT = 100_000_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    #: Only ARFF has one. It then has both kinds of quote, and `%` starts a comment.
    escape: str | None = None

    @property
    def marks(self) -> bytes:
        """The bytes that part cells. Where spaces do, so do tabs."""
        return b" \t" if self.separator == " " else self.separator.encode()


class Block(NamedTuple):
    data: bytes
    #: The length of the text, if `data` is compressed.
    size: int | None = None

    @staticmethod
    def of(lines: bytes | memoryview, compressed: bool) -> "Block":
        if not compressed:
            return Block(bytes(lines))
        return Block(pa.Codec("zstd", 1).compress(lines).to_pybytes(), len(lines))

    def read(self) -> bytes:
        return self.data if self.size is None else pa.decompress(self.data, self.size, "zstd", asbytes=True)


class FileBlock(NamedTuple):
    """A block that is left in its file, and read from there each time."""

    path: PathLike
    start: int
    size: int

    def read(self) -> bytes:
        with opened(self.path) as file:
            file.seek(self.start)
            lines = file.read(self.size)
        if len(lines) < self.size:
            raise InputError(f"{self.path} changed while it was being read.")
        return lines


@dataclass(frozen=True, eq=False)
class Text:
    """`head` and `blocks` are UTF-8. The file had this byte-order mark and encoding."""

    mark: bytes
    encoding: str
    dialect: Dialect
    head: bytes  #: What comes before the records, such as an ARFF header.
    blocks: list[Block | FileBlock]

    @staticmethod
    def of(decoded: Decoded, start: int, dialect: Dialect, report: OnFraction) -> "Text":
        text, cuts = decoded.utf8, [start]
        size = min((len(text) - start) // min(CORES, 1 + len(text) // _WORTH_THREADS), LARGEST_BLOCK)
        while cuts[-1] < len(text) or len(cuts) == 1:
            line_end = LINE_END.search(text, cuts[-1] + size)
            cuts.append(line_end.end() if line_end else len(text))
        parts = [memoryview(text)[slice(*span)] for span in pairwise(cuts)]
        blocks: list[Block | FileBlock]
        if len(text) >= LARGE_TEXT:
            blocks = list(streamed(partial(Block.of, compressed=True), parts, report))
        else:
            blocks = [Block(text)] if len(parts[0]) == len(text) else [Block(bytes(lines)) for lines in parts]
        return Text(decoded.mark, decoded.encoding, dialect, text[:start], blocks)
