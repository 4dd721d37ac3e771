"""Write itemsets with their supports as JSON, CSV or SPMF text."""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, check_output
from fih_toolbox.files.io.blocks import step, streamed
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array

FORMAT_VERSION = 1

_BLOCK = 100_000
_NOT_TEXT = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".arff", ".pdf", ".zip")
# A quoted name also keeps its cell from starting as a spreadsheet's formula does.
_NEEDS_QUOTES = re.compile(r'[,"\r\n]|\A[\s=+\-@]')
_SPMF_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_LINE_BREAK = re.compile(r"[\r\n]+")


def refuse_non_text(path: PathLike, choices: str, also: Sequence[str] = ()) -> None:
    """Plain text under such a name would not open in the program that the name calls for."""
    if (suffix := inner_suffix(path)) in (*_NOT_TEXT, *also):
        raise OutputError(f"This cannot be written as {suffix}. Use a name that ends in {choices}.")


def check_listing_output(path: PathLike, force: bool = False, inputs: Inputs = ()) -> None:
    """Refuse now what `write_listing` would refuse after the work is done."""
    refuse_non_text(path, ".json, .csv or .txt (SPMF)")
    check_output(path, force, inputs)


def write_listing(
    itemsets: Itemsets,
    path: PathLike,
    *,
    force: bool = False,
    inputs: Inputs = (),
    check: Callable[[Path], None] | None = None,
    progress: Progress = SILENT,
) -> None:
    """The name's ending picks the format: `.json`, `.csv`, or SPMF text for any other.

    `check` is given the finished temporary file, and stops the writing by raising.
    """
    inputs = tuple(inputs)
    check_listing_output(path, force, inputs)
    chunks = _WRITERS.get(inner_suffix(path), spmf_chunks)(itemsets, progress)
    with atomic_output(path, force, inputs) as temporary:
        with packed(temporary) as file:
            file.writelines(chunks)
        if check:
            check(temporary)


def json_chunks(
    itemsets: Itemsets, progress: Progress = SILENT, more: Mapping[str, Any] | None = None
) -> Iterator[bytes]:
    """One JSON object, with an itemset a line."""
    head = {
        "format_version": FORMAT_VERSION,
        **(more or {}),
        "transactions": itemsets.transactions,
        "min_count": itemsets.min_count,
    }
    yield json.dumps(head)[:-1].encode() + b', "itemsets": ['
    names = [json.dumps(name) for name in itemsets.names]
    lines = _lines(
        itemsets,
        names,
        ", ",
        lambda items, counts: (',\n{"items": [', items, '], "count": ', counts, "}"),
        progress,
    )
    for k, chunk in enumerate(lines):
        yield chunk if k else chunk[1:]
    yield b"\n]}\n"


def csv_chunks(itemsets: Itemsets, progress: Progress) -> Iterator[bytes]:
    """The `items` cell is itself a line of CSV, so that a name may hold a comma."""
    quoted = ['"' + n.replace('"', '""') + '"' if _NEEDS_QUOTES.search(n) else n for n in itemsets.names]
    # Without a byte-order mark, Excel garbles accents. A name that is not listed must not bring one.
    plain = all(quoted[item].isascii() for item in _used(itemsets))
    yield (b"" if plain else codecs.BOM_UTF8) + b"items,count,support\r\n"

    def cells(items: Any, counts: Array) -> Sequence[Any]:
        return '"', items, '",', counts, ",", np.round(counts / itemsets.transactions, 9), "\r\n"

    yield from _lines(itemsets, [name.replace('"', '""') for name in quoted], ", ", cells, progress)


def spmf_chunks(itemsets: Itemsets, progress: Progress) -> Iterator[bytes]:
    """SPMF's items are numbers. Other names get fresh numbers without gaps, declared in `@ITEM` lines."""
    names, used = list(itemsets.names), _used(itemsets)
    if not all(_SPMF_NUMBER.fullmatch(names[item]) for item in used):
        yield b"@CONVERTED_FROM_TEXT\n"
        for number, item in enumerate(used, 1):
            yield f"@ITEM={number}={_LINE_BREAK.sub(' ', names[item])}\n".encode()
            names[item] = str(number)
    yield from _lines(itemsets, names, " ", lambda items, counts: (items, " #SUP: ", counts, "\n"), progress)


_WRITERS: dict[str, Callable[[Itemsets, Progress], Iterator[bytes]]] = {
    ".json": json_chunks,
    ".csv": csv_chunks,
}


def _used(itemsets: Itemsets) -> list[int]:
    used = np.zeros(len(itemsets.names), np.bool_)
    used[itemsets.sets.items] = True
    return np.flatnonzero(used).tolist()


def _lines(
    itemsets: Itemsets,
    names: Sequence[str],
    between: str,
    parts: Callable[[Any, Array], Sequence[Any]],
    progress: Progress,
) -> Iterator[bytes]:
    """`parts` lays out a block's lines from its joined names and its counts, as texts and columns."""
    words = arrow.strings(names)

    def as_text(part: Any) -> Any:
        if isinstance(part, str):
            return arrow.scalar(part)
        return arrow.from_numpy(part).cast(arrow.TEXT) if isinstance(part, np.ndarray) else part

    def render(first: int) -> bytes:
        block = itemsets.sets.between(first, first + _BLOCK)
        lists = pa.LargeListArray.from_arrays(arrow.from_numpy(block.offsets), arrow.take(words, block.items))
        line = parts(pc.binary_join(lists, as_text(between)), itemsets.counts[first : first + _BLOCK])
        return arrow.joined_bytes(pc.binary_join_element_wise(*map(as_text, line), as_text(""))).to_pybytes()

    return streamed(render, range(0, len(itemsets), _BLOCK), step(progress, "Writing the itemsets"))
