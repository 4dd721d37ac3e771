"""Write itemsets with their supports as JSON, CSV or SPMF text."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, check_output
from fih_toolbox.files.io.blocks import step, streamed
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.files.listings.tables import CellsOf, NamedSets, Table, delimited_chunks, refuse_non_text
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress

FORMAT_VERSION = 1

_BLOCK = 100_000
_WRITING = "Writing the itemsets"
# A quoted name also keeps its cell from starting as a spreadsheet's formula does.
_NEEDS_QUOTES = re.compile(r'[,"\r\n]|\A[\s=+\-@]')
_SPMF_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_LINE_BREAK = re.compile(r"[\r\n]+")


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
    lines = _lines(itemsets, names, ", ", (',\n{"items": [', '], "count": ', "}"), progress)
    for k, chunk in enumerate(lines):
        yield chunk if k else chunk[1:]
    yield b"\n]}\n"


def csv_chunks(itemsets: Itemsets, progress: Progress) -> Iterator[bytes]:
    """The `items` cell is itself a line of CSV, so that a name may hold a comma."""
    quoted = ['"' + n.replace('"', '""') + '"' if _NEEDS_QUOTES.search(n) else n for n in itemsets.names]
    columns: list[NamedSets | CellsOf] = [
        NamedSets(itemsets.sets, arrow.strings(quoted)),
        itemsets.counts.take,
        lambda records: np.round(itemsets.counts[records] / itemsets.transactions, 9),
    ]
    table = Table(("items", "count", "support"), columns, np.arange(len(itemsets), dtype=np.int32))
    return delimited_chunks(table, ",", step(progress, _WRITING))


def spmf_chunks(itemsets: Itemsets, progress: Progress) -> Iterator[bytes]:
    """SPMF's items are numbers. Other names get fresh numbers without gaps, declared in `@ITEM` lines."""
    names, used = list(itemsets.names), _used(itemsets)
    if not all(_SPMF_NUMBER.fullmatch(names[item]) for item in used):
        yield b"@CONVERTED_FROM_TEXT\n"
        for number, item in enumerate(used, 1):
            yield f"@ITEM={number}={_LINE_BREAK.sub(' ', names[item])}\n".encode()
            names[item] = str(number)
    yield from _lines(itemsets, names, " ", ("", " #SUP: ", "\n"), progress)


_WRITERS: dict[str, Callable[[Itemsets, Progress], Iterator[bytes]]] = {
    ".json": json_chunks,
    ".csv": csv_chunks,
}


def _used(itemsets: Itemsets) -> list[int]:
    used = np.zeros(len(itemsets.names), np.bool_)
    used[itemsets.sets.items] = True
    return np.flatnonzero(used).tolist()


def _lines(
    itemsets: Itemsets, names: Sequence[str], between: str, frame: tuple[str, str, str], progress: Progress
) -> Iterator[bytes]:
    """`frame` is what stands before a line's names, between them and its count, and after that."""
    listed = NamedSets(itemsets.sets, arrow.strings(names), between)
    before, middle, after = map(arrow.scalar, frame)

    def render(first: int) -> bytes:
        records = np.arange(first, min(first + _BLOCK, len(itemsets)))
        counts = arrow.from_numpy(itemsets.counts[records]).cast(arrow.TEXT)
        lines = pc.binary_join_element_wise(before, listed(records), middle, counts, after, arrow.scalar(""))
        return arrow.joined_bytes(lines).to_pybytes()

    return streamed(render, range(0, len(itemsets), _BLOCK), step(progress, _WRITING))
