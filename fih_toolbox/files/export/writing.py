"""Writing an edited source to a file, in the format that the file's name asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.export.json_text import json_bytes
from fih_toolbox.files.export.splicing import spliced
from fih_toolbox.files.export.typed_tables import edited_tables
from fih_toolbox.files.export.values import column_names
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, column_rows, unreported
from fih_toolbox.files.io.compression import inner_suffix, packed
from fih_toolbox.files.io.xlsx import check_fits, write_workbook
from fih_toolbox.files.layouts.baskets import BasketRuns
from fih_toolbox.files.options import BASKETS_SUFFIXES, JSON_SUFFIXES
from fih_toolbox.files.sources.columnar import TableSource
from fih_toolbox.files.sources.delimited import TextSource
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import GridEdits, edited_blocks
from fih_toolbox.files.sources.json_data import JsonSource
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import OutputError

_UNWRITABLE = (".xls", ".xlsm", ".xlsb", ".ods", ".zip", ".7z", ".zst")


def choose_format(dataset: Dataset, path: Path) -> str:
    """`same` for the source's own text, or `text`, `json`, `workbook` or `parquet`."""
    source, layout = dataset.source, dataset.layout
    suffix, is_arff = inner_suffix(path), bool(source.missing)
    if suffix in _UNWRITABLE:
        raise OutputError(f"Cannot write {suffix} files. End the name in .xlsx, .csv, .parquet or .gz.")
    if (
        suffix in BASKETS_SUFFIXES
        and layout != "baskets"
        and not is_arff
        and suffix != inner_suffix(source.name)
    ):
        raise OutputError(f"Other programs take a {suffix} file for baskets, and this is {layout}. Use .csv.")
    wanted = {".xlsx": "workbook", ".parquet": "parquet", ".pq": "parquet"}.get(suffix)
    if (suffix == ".arff" and not is_arff) or (is_arff and (wanted or suffix in (".csv", *BASKETS_SUFFIXES))):
        raise OutputError("An export keeps its input's shape, so ARFF is written from ARFF and only as ARFF.")
    if isinstance(source, JsonSource) and suffix in (*JSON_SUFFIXES, inner_suffix(source.name)):
        return "json"
    if suffix in JSON_SUFFIXES:
        raise OutputError("An export keeps its input's shape, so JSON is written only from JSON. Use .csv.")
    if wanted and source.is_spmf:
        raise OutputError("An SPMF file is exported as text. End the name in .txt.")
    has_ids = isinstance(dataset.reading.runs, BasketRuns) and dataset.reading.runs.other_columns
    if wanted == "parquet" and has_ids and not isinstance(source, TableSource):
        raise OutputError("Baskets with a column of ids cannot be turned into Parquet. Use .csv or .xlsx.")
    return wanted or ("same" if isinstance(source, TextSource) else "text")


def write(dataset: Dataset, edits: GridEdits, form: str, path: Path, report: OnFraction) -> dict[str, Any]:
    """Write the file. Returns the options that read it back, where they differ from the source's."""
    source, is_baskets = dataset.source, isinstance(dataset.reading.runs, BasketRuns)
    names = column_names(source, edits)
    if is_baskets and not dataset.options.header and not _has_words(names):
        names = None
    if form == "workbook":
        from fih_toolbox.files.export.sheet_cells import sheet_rows

        check_sheet_size(dataset, len(source.grid) - len(edits.dropped) + bool(names), edits.columns)
        heading: list[Sequence[object]] = [names] if names else []
        rows = chain(heading, sheet_rows(dataset, edits, report))
        write_workbook(path, rows, source.settled.get("sheet", "Sheet1"))
        return {"sheet": None} | ({"header": 1} if names else {})
    with packed(path) as file:
        if form == "same":
            assert isinstance(source, TextSource)
            file.writelines(spliced(source, edits, report))
            return {}
        if form == "json":
            assert isinstance(source, JsonSource)
            suffix = inner_suffix(path)
            as_lines = source.is_lines if suffix == inner_suffix(source.name) else suffix != ".json"
            file.write(json_bytes(source, edits, as_lines, report))
            return {}
        if form == "parquet":
            if isinstance(source, TableSource):
                _write_parquet(file, edited_tables(source, edits, report))
            else:
                _write_parquet(file, _text_tables(dataset, edits, report))
            return {"header": 0}
        separator = choose_separator(source.grid.texts, path) if is_baskets else _table_separator(path)
        if names:
            write_grid(file, Grid.of_values([names], names), GridEdits(), separator)
        write_grid(file, source.grid, edits, separator, report)
        return {"separator": separator, "encoding": "utf-8"} | ({"header": 1} if names else {})


def check_sheet_size(dataset: Dataset, rows: int, columns: tuple[int, ...] | None) -> None:
    grid = dataset.source.grid
    if columns and not isinstance(dataset.reading.runs, BasketRuns):
        check_fits(rows, len(columns))
    else:
        check_fits(rows, int(grid.records.lengths.max(initial=0)), len(grid.codes))


def choose_separator(names: pa.Array, path: Path) -> str:
    """For baskets: spaces as in FIMI's files, unless the file's name or the items' names want otherwise."""
    if pc.match_substring(names, "\t").true_count:  # Among spaces, a tab reads as one more space.
        return _table_separator(path)
    plain = not pc.match_substring_regex(names, r"\s").true_count
    suffix = inner_suffix(path)
    return (
        " "
        if suffix in BASKETS_SUFFIXES or (plain and suffix not in (".csv", ".tsv"))
        else _table_separator(path)
    )


def write_grid(
    file: Any, grid: Grid, edits: GridEdits, separator: str, report: OnFraction = unreported
) -> None:
    """Write delimited UTF-8. A text is quoted if it holds anything that could be taken for a separator."""
    special = r'[,;|\t\r\n"]|^[@#%]|^sep=' + ("| " if separator == " " else "")
    quote, nothing = arrow.scalar('"'), arrow.scalar("")

    def with_quotes(texts: pa.Array) -> pa.Array:
        if not (needs_quotes := pc.match_substring_regex(texts, special)).true_count:
            return texts
        inner = pc.replace_substring(texts.filter(needs_quotes), '"', '""')
        return pc.replace_with_mask(
            texts, needs_quotes, pc.binary_join_element_wise(quote, inner, quote, nothing)
        )

    grid = Grid(grid.offsets, grid.codes, with_quotes(grid.texts))
    edits = replace(
        edits, rewrites=tuple(one._replace(texts=with_quotes(one.texts)) for one in edits.rewrites)
    )

    for rows in edited_blocks(grid, edits, report):
        joined = pc.binary_join(rows, arrow.scalar(separator))
        file.write(arrow.joined_bytes(pc.binary_join_element_wise(joined, nothing, arrow.scalar("\n"))))


def _table_separator(path: Path) -> str:
    return "\t" if inner_suffix(path) == ".tsv" else ","


def _has_words(names: list[str] | None) -> bool:
    """A DataFrame of baskets has columns 0, 1, 2, which in a file would be taken for items."""
    return any(re.search(r"\D", name) for name in names or ())


def _write_parquet(file: Any, tables: Iterator[pa.Table]) -> None:
    """The row groups are of one size. Those of the edited blocks would show how many rows each had lost."""
    import pyarrow.parquet

    waiting = next(tables)
    size = column_rows(waiting.num_columns)
    with pyarrow.parquet.ParquetWriter(file, waiting.schema) as writer:
        for table in tables:
            while len(waiting) > size:
                writer.write_table(waiting[:size].combine_chunks())
                waiting = waiting[size:]
            waiting = pa.concat_tables([waiting, table])
        writer.write_table(waiting.combine_chunks(), size)


def _text_tables(dataset: Dataset, edits: GridEdits, report: OnFraction) -> Iterator[pa.Table]:
    """The rows of data as text columns or, for baskets, as one column of lists."""
    runs, grid = dataset.reading.runs, dataset.source.grid
    blank, stays = arrow.scalar(""), edits.kept(0, len(grid))
    is_data = np.zeros(len(grid), bool)
    is_data[runs.counted_records()] = True
    edits = replace(edits, dropped=np.flatnonzero(~(stays & is_data)))

    def lists(rows: pa.Array) -> pa.Table:
        filled = pc.not_equal(rows.values, blank)
        kept = Sets(arrow.to_numpy(rows.offsets, np.int64), np.arange(len(filled))).keep(
            arrow.to_numpy(filled, bool)
        )
        items = pa.LargeListArray.from_arrays(arrow.from_numpy(kept.offsets), rows.values.filter(filled))
        return pa.table([items], ["items"])

    def columns(rows: pa.Array) -> pa.Table:
        kept = range(len(dataset.columns)) if edits.columns is None else edits.columns
        cells = pc.if_else(pc.equal(rows.values, blank), pa.nulls(1, arrow.TEXT)[0], rows.values)
        starts = arrow.to_numpy(rows.offsets, np.int64)[:-1]
        return pa.table(
            [arrow.take(cells, starts + k) for k in range(len(kept))], list(map(runs.heading, kept))
        )

    arranged = lists if isinstance(runs, BasketRuns) else columns
    return map(arranged, edited_blocks(grid, edits, report))
