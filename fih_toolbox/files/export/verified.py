"""The verified export: write a temporary file, read it back, check it, and only then give it its name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fih_toolbox.files.dataset import Dataset, Export
from fih_toolbox.files.export.frames import rebuilt
from fih_toolbox.files.export.pairing import Marks, paired
from fih_toolbox.files.export.rereading import in_terms_of
from fih_toolbox.files.export.writing import choose_format, choose_separator, write, write_grid
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output
from fih_toolbox.files.io.blocks import OnFraction, part, step
from fih_toolbox.files.io.compression import packed
from fih_toolbox.files.layouts.numbering import record_numbers
from fih_toolbox.files.loading import read
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import NUMBERS, GridEdits
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import InputError, OutputError
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions

Columns = str | Sequence[str] | None
_NO_LIMIT_MB = 1 << 40


def plan_columns(dataset: Dataset, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that an export would send, and those that would stay behind."""
    runs = dataset.reading.runs
    leaving = runs.leaving(column_list(columns))
    return tuple(map(runs.heading, leaving)), tuple(n for k, n in enumerate(runs.columns) if k not in leaving)


def check_format(dataset: Dataset, path: PathLike) -> None:
    """Refuse now a name that asks for a format in which this data cannot be exported."""
    choose_format(dataset, Path(path))


def write_export(
    dataset: Dataset,
    edits: Edits,
    path: PathLike,
    check: Callable[[Transactions], None],
    *,
    columns: Columns = None,
    force: bool = False,
    inputs: Inputs = (),
    progress: Progress = SILENT,
) -> Export:
    """Write the data with the edits, in its own shape.

    `check` is given the transactions that were read back, with the dataset's names and ids, and may raise.
    """
    target = Path(path).expanduser()
    form = choose_format(dataset, target)
    leaving, left_behind = plan_columns(dataset, columns)
    with atomic_output(path, force, (dataset.path, *inputs)) as temporary:
        writing, checking = (step(progress, f"{doing} {target.name}") for doing in ("Writing", "Checking"))
        writing(0)
        cells = grid_edits(dataset, edits, columns)
        options = _options_to_read(dataset, cells, write(dataset, cells, form, temporary, writing))
        notes = _notes(dataset, cells, left_behind)
        del cells
        try:
            found, rows, sha256 = _read_back(dataset, temporary, options, checking)
        except InputError as error:
            cause = str(error).replace(str(temporary), target.name)
            raise OutputError(f"{path} was not written, since it could not be read back: {cause}") from None
        check(found)
        if not _are_equal(rows, dataset.transactions.edited(edits).rows, dataset.layout == "long"):
            raise OutputError(f"{path} was not written, since it did not read back as the sanitized data.")
    return Export(target, sha256, leaving, left_behind, notes)


def sanitized(dataset: Dataset, edits: Edits, columns: Columns = None) -> Any:
    """The data with the edits: lists or a DataFrame as they came in, or lists of names for a file."""
    if dataset.path is None:
        return rebuilt(dataset.source, grid_edits(dataset, edits, columns))
    after = dataset.transactions.edited(edits)
    return [list(after.named(row)) for row in after.rows]


def write_baskets(
    path: PathLike, transactions: Transactions, force: bool = False, inputs: Inputs = ()
) -> ReadOptions:
    """Write a fresh baskets file. `path` may be the empty temporary file of `atomic_output`.

    Returns the options that read it back the same. Few files need any: those whose names differ only in
    letter case, or whose rows happen to look like a table.
    """
    names, target = arrow.strings(transactions.names), Path(path)
    separator = choose_separator(names, target)
    is_empty = target.is_file() and not target.stat().st_size
    with atomic_output(path, force or is_empty, inputs) as temporary, packed(temporary) as file:
        write_grid(
            file, Grid(transactions.rows.offsets, transactions.rows.items, names), GridEdits(), separator
        )
    return ReadOptions(layout="baskets", separator=separator, encoding="utf-8", header=0, case="keep")


def column_list(columns: Columns) -> list[str] | None:
    names = columns.split(",") if isinstance(columns, str) else columns
    return [str(name).strip() for name in names or () if str(name).strip()] or None


def grid_edits(dataset: Dataset, edits: Edits, columns: Columns) -> GridEdits:
    cells = dataset.reading.runs.edits(dataset.reading.removal(edits.deletions), column_list(columns))
    return replace(cells, numbers=record_numbers(dataset)) if NUMBERS in (cells.columns or ()) else cells


def _options_to_read(dataset: Dataset, edits: GridEdits, changed: dict[str, Any]) -> ReadOptions:
    """How a recipient reads the export: in the same layout, with nothing excluded."""
    old = dataset.options
    header = (old.header or 0) - int(np.searchsorted(edits.dropped, old.header or 0))
    options = ReadOptions(
        layout=old.layout,
        separator=old.separator,
        encoding=old.encoding,
        header=header,
        case="keep",
        max_unpacked_mb=_NO_LIMIT_MB,
    )
    return replace(
        options, label="", quantity="", **dataset.reading.runs.roles_among(edits.columns) | changed
    )


def _read_back(
    dataset: Dataset, path: Path, options: ReadOptions, report: OnFraction
) -> tuple[Transactions, Sets, str]:
    """The file's transactions, the same in the dataset's order, and the file's SHA-256."""
    back, sha256 = read(path, options, part(report, 0, 0.85))
    found = in_terms_of(dataset, back)
    if dataset.layout != "long":
        return found, found.rows, sha256
    marks = Marks.of(back)  # A transaction may now first appear later than it did.
    del back
    report(0.9)
    return found, paired(dataset, marks, found.rows), sha256


def _are_equal(found: Sets, expected: Sets, with_empty_rows: bool) -> bool:
    """An emptied row is a blank line, which is no transaction to a reader."""

    def ends(rows: Sets) -> Array:
        return rows.offsets if with_empty_rows else rows.offsets[1:][rows.offsets[1:] > rows.offsets[:-1]]

    return np.array_equal(found.items, expected.items) and np.array_equal(ends(found), ends(expected))


def _notes(dataset: Dataset, edits: GridEdits, left_behind: tuple[str, ...]) -> tuple[str, ...]:
    notes = list(dataset.source.export_notes)
    if left_behind:
        notes.append(f"These columns stayed behind: {listed(left_behind, 20)}.")
    if edits.numbers is not None:
        notes.append(f"The key became the transaction's number, in the column {edits.numbers_heading!r}.")
    options = dataset.options
    if options.exclude or options.max_basket or options.positive_only:
        notes.append("What was excluded from the data is not in the export either.")
    return tuple(notes)
