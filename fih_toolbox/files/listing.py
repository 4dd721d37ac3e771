"""Write itemsets with their supports as JSON, CSV or SPMF text."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import atomic_output, write_table
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.kernel import in_parallel

_BLOCK = 100_000
_BLOCKS_AT_ONCE = 8


def write_listing(
    itemsets: Itemsets, path: str | os.PathLike[str], *, force: bool = False, inputs: Iterable[Path] = ()
) -> None:
    """The name's ending picks the format: `.json`, `.csv`, or SPMF text for any other."""
    suffix = Path(path).suffix.lower()
    if suffix == ".csv":
        write_table(path, ["items", "count", "support"], csv_rows(itemsets), force=force, inputs=inputs)
        return
    with atomic_output(path, force=force, inputs=inputs) as temporary, temporary.open("wb") as file:
        file.writelines(json_chunks(itemsets) if suffix == ".json" else spmf_chunks(itemsets))


def csv_rows(itemsets: Itemsets) -> Iterator[tuple[str, int, float]]:
    """Items stand apart by commas, and one that holds a comma or a quote is quoted as in CSV."""
    quoted = {n: '"' + n.replace('"', '""') + '"' if "," in n or '"' in n else n for n in itemsets.names}
    for items, count in itemsets:
        yield ", ".join(map(quoted.__getitem__, items)), count, round(count / itemsets.transactions, 9)


def json_chunks(itemsets: Itemsets, more: Mapping[str, Any] | None = None) -> Iterator[bytes]:
    head = {**(more or {}), "transactions": itemsets.transactions, "min_count": itemsets.min_count}
    yield json.dumps(head)[:-1].encode() + b', "itemsets": ['
    names = [json.dumps(name) for name in itemsets.names]
    for k, chunk in enumerate(_lines(itemsets, names, ',\n{"items": [', ", ", '], "count": ', "}")):
        yield chunk if k else chunk[1:]
    yield b"\n]}\n"


def spmf_chunks(itemsets: Itemsets) -> Iterator[bytes]:
    """SPMF's items are numbers. Other names get fresh numbers without gaps, declared in `@ITEM` lines."""
    names, used = list(itemsets.names), np.unique(itemsets.sets.items).tolist()
    if not all(names[item].isascii() and names[item].isdigit() for item in used):
        yield b"@CONVERTED_FROM_TEXT\n"
        for number, item in enumerate(used, 1):
            yield f"@ITEM={number}={' '.join(names[item].splitlines())}\n".encode()
            names[item] = str(number)
    yield from _lines(itemsets, names, "", " ", " #SUP: ", "\n")


def _lines(
    itemsets: Itemsets, names: Sequence[str], start: str, between: str, middle: str, end: str
) -> Iterator[bytes]:
    words = pa.array(names, pa.large_string())
    start, between, middle, end, nothing = (
        pa.scalar(text, words.type) for text in (start, between, middle, end, "")
    )

    def render(first: int) -> bytes:
        block = itemsets.sets.between(first, first + _BLOCK)
        items = pc.binary_join(pa.LargeListArray.from_arrays(block.offsets, words.take(block.items)), between)
        counts = pa.array(itemsets.counts[first : first + _BLOCK]).cast(words.type)
        lines = pc.binary_join_element_wise(start, items, middle, counts, end, nothing)
        return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()].to_pybytes()

    firsts = range(0, len(itemsets), _BLOCK)
    for at in range(0, len(firsts), _BLOCKS_AT_ONCE):  # A few at a time, or a slow pipe would pile them up.
        yield from in_parallel(render, firsts[at : at + _BLOCKS_AT_ONCE])
