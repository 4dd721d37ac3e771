"""The edited rows as a workbook's cells: numbers as numbers, and codes such as `007` as text."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.export.values import edited_values
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, reported, spans
from fih_toolbox.files.io.xlsx import LONGEST_NUMBER
from fih_toolbox.files.layouts.baskets import BasketRuns
from fih_toolbox.files.layouts.joined import JoinedRuns
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.sources.columnar import TableSource
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits, edited_blocks
from fih_toolbox.files.sources.in_memory import PandasSource
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.sources.workbook import WorkbookSource
from fih_toolbox.model.arrays.sets import Array, Sets, ranks_within

_DIGITS = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(?P<exponent>e[-+][0-9]+)?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,([0-9]{1,2}|[0-9]{4,})")
_BOOLEANS = {"True": True, "False": False}


def sheet_rows(dataset: Dataset, edits: GridEdits, report: OnFraction) -> Iterator[list[object]]:
    source = dataset.source
    if isinstance(source, WorkbookSource):
        yield from edited_values(source.grid, edits, source.cells, report)
        return
    rows = pa.concat_arrays(list(edited_blocks(source.grid, edits)))
    codes, texts = arrow.encode(rows.flatten())
    cells = Sets(arrow.to_numpy(rows.offsets, np.int64), codes)
    del rows
    spelled = np.array(texts.to_pylist(), object)
    values = spelled[codes]
    header = int(np.count_nonzero(edits.kept(0, edits.header)))
    for places, column in _columns(dataset, edits, cells, header):
        used, kinds = np.unique(codes[places], return_inverse=True)
        values[places] = np.array(_typed(dataset, column, spelled[used].tolist()), object)[kinds]
    for start, stop in reported(spans(cells.offsets), report):
        yield from (values[a:b].tolist() for a, b in pairwise(cells.offsets[start : stop + 1].tolist()))


def _columns(
    dataset: Dataset, edits: GridEdits, cells: Sets, header: int
) -> Iterator[tuple[Array, int | None]]:
    """The cells of data that share a type, and their column in the source. Baskets' items have none."""
    runs, lengths = dataset.reading.runs, cells.lengths[header:]
    kept, starts = (
        edits.kept_columns(int(cells.lengths.max(initial=0)) + len(edits.omitted)),
        cells.offsets[header:-1],
    )
    are_baskets = isinstance(runs, BasketRuns) and dataset.source.columns is None
    alone = [place for place, column in enumerate(kept) if not are_baskets or column in runs.other_columns]
    for place in alone:
        yield starts[lengths > place] + place, kept[place]
    if are_baskets:
        yield cells.offsets[header] + np.flatnonzero(~np.isin(ranks_within(lengths), alone)), None


def _typed(dataset: Dataset, column: int | None, texts: list[str]) -> list[object]:
    """The values of a column's distinct texts."""
    runs, numerals = dataset.reading.runs, texts
    kind = "text" if isinstance(runs, JoinedRuns) and column == runs.item else _kind(dataset.source, column)
    if kind == "boolean":
        return [_BOOLEANS.get(text, text) for text in texts]
    are_names = column is None or (
        isinstance(runs, LongRuns) and column in (runs.roles.item, *runs.roles.keys)
    )
    is_item = dataset.layout != "long" and column not in runs.other_columns
    if not are_names and not is_item and any(map(_DECIMAL_COMMA.fullmatch, texts)):
        numerals = [text.replace(",", ".") for text in texts]
    numbers = [_number(text, are_names) for text in numerals]
    has_codes = any(n is None and _DIGITS.fullmatch(text) for n, text in zip(numbers, numerals, strict=True))
    if kind == "text" or has_codes:
        return list(texts)
    return [text if number is None else number for number, text in zip(numbers, texts, strict=True)]


def _number(text: str, is_name: bool) -> float | None:
    """None unless a number cell holds the same. As a name, `1.10` is not `1.1`."""
    if not (match := _NUMBER.fullmatch(text)):
        return None
    is_short = sum(map(str.isdigit, text)) <= LONGEST_NUMBER
    if text.lstrip("-").isdigit():
        return int(text) if is_short and text != "-0" else None
    is_exact = repr(float(text)) == text
    return float(text) if is_exact or (is_short and not is_name and not match["exponent"]) else None


def _kind(source: Source, column: int | None) -> str | None:
    """`text` or `boolean`, where the source's own type says so."""
    if column is None or column == NUMBERS:
        return None
    if isinstance(source, TableSource):
        name = str(source.batches.schema.field(column).type)
    elif isinstance(source, PandasSource):
        name = str(source.frame.dtypes.iloc[column])
    else:
        return None
    return "text" if "str" in name else "boolean" if "bool" in name else None
