"""The toolbox's own tables, which people open in spreadsheets: as CSV, TSV, a workbook or Parquet."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, check_output
from fih_toolbox.files.io.blocks import OnFraction, reported, step, streamed
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.files.io.formulas import guarded
from fih_toolbox.files.io.xlsx import check_fits, write_workbook
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.progress import SILENT, Progress

_BLOCK = 50_000
_NOT_TEXT = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq", ".arff", ".pdf", ".zip")
_TYPED = (".xlsx", ".parquet", ".pq")

#: From some records to their cells in one column: an array of numbers, or a list of Python values.
CellsOf = Callable[[Array], Array | Sequence[object]]


@dataclass(frozen=True)
class NamedSets:
    """A column whose cells list items."""

    sets: Sets
    names: pa.Array
    between: str = ", "

    def __call__(self, records: Array) -> pa.Array:
        sets = self.sets.take(records)
        lists = pa.LargeListArray.from_arrays(
            arrow.from_numpy(sets.offsets), arrow.take(self.names, sets.items)
        )
        return pc.binary_join(lists, arrow.scalar(self.between))


@dataclass(frozen=True)
class Table:
    """Its cells are made a block of rows at a time, so it may have millions."""

    header: Sequence[str]
    columns: Sequence[NamedSets | CellsOf]
    records: Array  #: The rows, from the top.

    def blocks(self) -> list[Array]:
        return [self.records[start : start + _BLOCK] for start in range(0, len(self.records), _BLOCK)]


def refuse_non_text(path: PathLike, choices: str, also: Sequence[str] = ()) -> None:
    """Plain text under such a name would not open in the program that the name calls for."""
    if (suffix := inner_suffix(path)) in (*_NOT_TEXT, *also):
        raise OutputError(f"This cannot be written as {suffix}. Use a name that ends in {choices}.")


def check_table_output(path: PathLike, force: bool = False, inputs: Inputs = ()) -> None:
    """Refuse now what `write_table` would refuse after the work is done. Its parameters are the same."""
    if inner_suffix(path) not in _TYPED:
        refuse_non_text(path, ".csv, .tsv, .xlsx or .parquet", also=(".json", ".jsonl", ".png", ".html"))
    check_output(path, force, inputs)


def write_table(
    path: PathLike,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    force: bool = False,
    inputs: Inputs = (),
) -> None:
    """Write a small table.

    Args:
        path: Its ending picks the format: `.xlsx`, `.parquet`, `.tsv`, or else CSV.
        header: The columns' titles.
        rows: Texts, numbers, or None for a blank.
        force: Whether to replace a file that is not an input.
        inputs: The files that must never be replaced.
    """
    table = list(rows)

    def column(place: int) -> CellsOf:
        return lambda records: [table[record][place] for record in records]

    columns = [column(place) for place in range(len(header))]
    save_table(path, Table(header, columns, np.arange(len(table))), force, inputs)


def save_table(
    path: PathLike, table: Table, force: bool = False, inputs: Inputs = (), progress: Progress = SILENT
) -> None:
    """`write_table` for a table of any size."""
    inputs, suffix, report = tuple(inputs), inner_suffix(path), step(progress, "Writing the table")
    check_table_output(path, force, inputs)
    with atomic_output(path, force, inputs) as temporary:
        if suffix == ".xlsx":
            check_fits(len(table.records) + 1, len(table.header))
            write_workbook(temporary, chain([table.header], _python_rows(table, report)), "Sheet1")
            return
        with packed(temporary) as file:
            if suffix in _TYPED:
                import pyarrow.parquet

                columns = [_as_arrow(column(table.records)) for column in table.columns]
                pyarrow.parquet.write_table(pa.Table.from_arrays(columns, list(table.header)), file)
            else:
                file.writelines(delimited_chunks(table, "\t" if suffix == ".tsv" else ",", report))


def delimited_chunks(table: Table, separator: str, report: OnFraction) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    quote, nothing = arrow.scalar('"'), arrow.scalar("")

    def as_text(cells: pa.Array | Array | Sequence[object]) -> pa.Array:
        if isinstance(cells, np.ndarray):
            return _as_arrow(cells).cast(arrow.TEXT)
        are_lists = not isinstance(cells, Sequence)
        if are_lists:
            texts = arrow.guarded_column(cells)
        else:
            texts = arrow.strings("" if cell is None else str(guarded(cell)) for cell in cells)
        quoted = pc.binary_join_element_wise(quote, pc.replace_substring(texts, '"', '""'), quote, nothing)
        return (
            quoted
            if are_lists
            else pc.if_else(pc.match_substring_regex(texts, f'["\r\n{separator}]'), quoted, texts)
        )

    def lines(columns: Iterable[pa.Array | Array | Sequence[object]]) -> bytes:
        rows = pc.binary_join_element_wise(*map(as_text, columns), arrow.scalar(separator))
        return arrow.joined_bytes(
            pc.binary_join_element_wise(rows, nothing, arrow.scalar("\r\n"))
        ).to_pybytes()

    if not _is_ascii(table):  # Without a byte-order mark, Excel garbles accents.
        yield codecs.BOM_UTF8
    yield lines([title] for title in table.header)
    yield from streamed(lambda some: lines(column(some) for column in table.columns), table.blocks(), report)


def _python_rows(table: Table, report: OnFraction) -> Iterator[Sequence[object]]:
    for records in reported(table.blocks(), report):
        columns = [column(records) for column in table.columns]
        yield from zip(*(c if isinstance(c, Sequence) else c.tolist() for c in columns), strict=True)


def _as_arrow(cells: pa.Array | Array | Sequence[object]) -> pa.Array:
    """A column of Python values is numbers if they all are, and otherwise text."""
    if isinstance(cells, np.ndarray):
        return arrow.from_mask(cells) if cells.dtype == bool else arrow.from_numpy(cells)
    if not isinstance(cells, Sequence):
        return cells
    if set(map(type, cells)) <= {str}:
        return arrow.strings(map(str, cells))
    if all(cell is None or (isinstance(cell, int | float) and not abs(cell) > 2**53) for cell in cells):
        return pa.array(cells)
    return pa.array([None if cell is None else str(cell) for cell in cells], arrow.TEXT)


def _is_ascii(table: Table) -> bool:
    """A name that is not listed does not count: the mark would show that the data has one."""
    for column in table.columns:
        if isinstance(column, NamedSets):
            is_foreign = ~arrow.to_numpy(pc.string_is_ascii(column.names), bool)
            if is_foreign.any() and any(
                is_foreign[column.sets.take(some).items].any() for some in table.blocks()
            ):
                return False
        elif isinstance(column(table.records[:1]), Sequence):
            texts = (str(cell) for some in table.blocks() for cell in column(some))
            if not all(map(str.isascii, texts)):
                return False
    return all(title.isascii() for title in table.header)
