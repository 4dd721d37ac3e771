"""Writing an edited source to a file, in the format that the file's name asks for."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files import arrow
from fih_toolbox.files.delimited import TextSource
from fih_toolbox.files.edits import Edits, edited
from fih_toolbox.files.grid import Grid
from fih_toolbox.files.packing import inner_suffix, packed
from fih_toolbox.files.source import Source
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.sets import offsets_of

_BLOCK_CELLS = 2_000_000
_UNWRITABLE = (".xls", ".xlsm", ".xlsb", ".ods", ".zip", ".7z", ".zst")
_BASKETS_ONLY = (".dat", ".ssv")


def choose_format(source: Source, layout: str, path: Path) -> str:
    """`same` for the source's own text, or `text`, `workbook` or `parquet`."""
    suffix, is_arff = inner_suffix(path), bool(source.missing)
    if suffix in _UNWRITABLE:
        raise OutputError(f"Cannot write {suffix} files. End the name in .xlsx, .csv, .parquet or .gz.")
    if suffix in _BASKETS_ONLY and layout != "baskets" and not is_arff and source.layout != "baskets":
        raise OutputError(f"A {suffix} file is always read as baskets, and this is {layout}. Use .csv.")
    wanted = {".xlsx": "workbook", ".parquet": "parquet", ".pq": "parquet"}.get(suffix)
    if (suffix == ".arff" and not is_arff) or (is_arff and (wanted or suffix in (".csv", *_BASKETS_ONLY))):
        raise OutputError("An export keeps its input's shape, so ARFF is written from ARFF and only as ARFF.")
    if wanted and source.is_spmf:
        raise OutputError("An SPMF file is exported as text. End the name in .txt.")
    return wanted or ("same" if isinstance(source, TextSource) else "text")


def write(source: Source, edits: Edits, form: str, path: Path, layout: str, header: int) -> dict[str, Any]:
    """Write the file. Returns the options that read it back, where they differ from the source's."""
    names = source.column_names(edits)
    if layout == "baskets" and form != "parquet" and not header and not _has_words(names):
        names = None
    with packed(path) as file:
        if form == "same":
            assert isinstance(source, TextSource)
            file.writelines(source.spliced(edits))
            return {}
        if form == "workbook":
            from fih_toolbox.files.workbook import workbook_bytes

            rows = [*([names] if names else []), *source.values(edits)]
            file.write(workbook_bytes(rows, source.settled.get("sheet", "Sheet1")))
            return {"sheet": None} | ({"header": 1} if names else {})
        if form == "parquet":
            import pyarrow.parquet

            table = source.edited_table(edits)
            pyarrow.parquet.write_table(
                _as_table(source, edits, layout, header) if table is None else table, file
            )
            return {"header": 0}
        grid = edited(source.grid, edits)
        separator = choose_separator(grid.texts, path) if layout == "baskets" else _table_separator(path)
        if names:
            write_grid(file, Grid.of_values([len(names)], names), separator)
        write_grid(file, grid, separator)
        return {"separator": separator, "encoding": "utf-8"} | ({"header": 1} if names else {})


def choose_separator(names: pa.Array, path: Path) -> str:
    """For baskets: spaces as in FIMI's files, unless the file's name or the items' names want otherwise."""
    if pc.match_substring(names, "\t").true_count:  # Among spaces, a tab reads as one more space.
        return _table_separator(path)
    plain = not pc.match_substring_regex(names, r"\s").true_count
    suffix = inner_suffix(path)
    return (
        " "
        if suffix in _BASKETS_ONLY or (plain and suffix not in (".csv", ".tsv"))
        else _table_separator(path)
    )


def write_grid(file: Any, grid: Grid, separator: str) -> None:
    """Write delimited UTF-8. A text is quoted if it holds anything that could be taken for a separator."""
    special = r'[,;|\t\r\n"]|^[@#%]|^sep=' + ("| " if separator == " " else "")
    quote, nothing = arrow.scalar('"'), arrow.scalar("")
    in_quotes = pc.binary_join_element_wise(
        quote, pc.replace_substring(grid.texts, '"', '""'), quote, nothing
    )
    texts = pc.if_else(pc.match_substring_regex(grid.texts, special), in_quotes, grid.texts)
    step = max(1, _BLOCK_CELLS * len(grid) // max(1, len(grid.codes)))
    for start in range(0, len(grid), step):
        bounds = grid.offsets[start : start + step + 1]
        cells = arrow.take(texts, grid.codes[bounds[0] : bounds[-1]])
        rows = pa.LargeListArray.from_arrays(arrow.from_numpy(bounds - bounds[0]), cells)
        lines = pc.binary_join(rows, arrow.scalar(separator))
        file.write(arrow.joined_bytes(pc.binary_join_element_wise(lines, nothing, arrow.scalar("\n"))))


def _table_separator(path: Path) -> str:
    return "\t" if inner_suffix(path) == ".tsv" else ","


def _has_words(names: list[str] | None) -> bool:
    """A DataFrame of baskets has columns 0, 1, 2, which in a file would be taken for items."""
    return any(re.search(r"\D", name) for name in names or ())


def _as_table(source: Source, edits: Edits, layout: str, header: int) -> pa.Table:
    """Text columns, or for baskets one column of lists."""
    grid, names = edited(source.grid, edits), source.column_names(edits)
    header -= int(np.searchsorted(edits.dropped, header))
    if layout == "baskets":
        rows = grid.records.take(np.arange(header, len(grid)))
        rows = rows.keep(arrow.to_numpy(pc.binary_length(grid.texts))[rows.items] > 0)
        offsets = arrow.from_numpy(offsets_of(rows.lengths))
        return pa.table(
            [pa.LargeListArray.from_arrays(offsets, arrow.take(grid.texts, rows.items))], ["items"]
        )
    records = header + np.flatnonzero(grid.filled[header:])
    width = int(np.diff(grid.offsets)[records].min(initial=len(grid.codes)))
    names = names or (grid.rows(header - 1, header)[0] if header else [""] * width)[:width]
    columns = [arrow.take(grid.texts, grid.column(records, k)) for k in range(len(names))]
    return pa.table([pc.if_else(pc.equal(column, ""), None, column) for column in columns], names)
