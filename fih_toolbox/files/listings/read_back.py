"""Read back what `listing` wrote, a block at a time, so that it can be checked before it is shared."""

import csv
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json

from fih_toolbox.files.io.compression import inner_suffix, read_bytes, unpack
from fih_toolbox.model.arrays.sets import Array

#: An Arrow list of names for each itemset, and the counts.
Block = tuple[Any, Array]

_BLOCK_BYTES = 1 << 24
_NAMES = pa.list_(pa.string())


def read_back(path: Path) -> Iterator[Block]:
    suffix = inner_suffix(path)
    is_plain = suffix == path.suffix.lower()
    with path.open("rb") if is_plain else io.BytesIO(unpack(read_bytes(path), str(path))) as file:
        yield from _READERS.get(suffix, _spmf_blocks)(file)


def _whole_lines(file: Any) -> Iterator[bytes]:
    while block := file.read(_BLOCK_BYTES):
        yield block + file.readline()


def _json_blocks(file: Any) -> Iterator[Block]:
    schema = pa.schema({"items": _NAMES, "count": pa.int64()})
    file.readline()  # All that comes before the first itemset.
    for block in _whole_lines(file):
        if objects := block.removesuffix(b"]}\n").replace(b",\n", b"\n"):
            table = pyarrow.json.read_json(
                pa.BufferReader(objects), parse_options=pyarrow.json.ParseOptions(schema)
            )
            yield table["items"].combine_chunks(), table["count"].to_numpy()


def _csv_blocks(file: Any) -> Iterator[Block]:
    with pyarrow.csv.open_csv(
        file,
        pyarrow.csv.ReadOptions(block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types={"items": pa.string(), "count": pa.int64(), "support": pa.float64()}
        ),
    ) as batches:
        for batch in batches:
            cells = batch["items"]
            if pc.any(pc.match_substring(cells, '"')).as_py():
                lines = io.StringIO("\n".join(cells.to_pylist()), newline="")
                names = pa.array(csv.reader(lines, skipinitialspace=True), _NAMES)
            else:
                names = pc.split_pattern(cells, ", ")
            yield names, batch["count"].to_numpy()


def _spmf_blocks(file: Any) -> Iterator[Block]:
    declared: list[str] = []
    while (line := file.readline()).startswith(b"@"):
        if line.startswith(b"@ITEM="):
            declared.append(line.removesuffix(b"\n").decode().split("=", 2)[2])
    file.seek(-len(line), io.SEEK_CUR)
    for block in _whole_lines(file):
        lines = pc.split_pattern(pa.array([block[:-1]], pa.string()), "\n").flatten()
        halves = pc.split_pattern(lines, " #SUP: ")
        names = pc.split_pattern(pc.list_element(halves, 0), " ")
        if declared:
            numbers = names.flatten().cast(pa.int32()).to_numpy()
            names = pa.ListArray.from_arrays(names.offsets, pa.array(declared).take(numbers - 1))
        yield names, pc.list_element(halves, 1).cast(pa.int64()).to_numpy()


_READERS: dict[str, Callable[[Any], Iterator[Block]]] = {".json": _json_blocks, ".csv": _csv_blocks}
