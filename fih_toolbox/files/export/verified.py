"""The verified export: write a temporary file, read it back, check it, and only then give it its name."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from fih_toolbox.files.checking.loose_names import namesakes
from fih_toolbox.files.checking.rereading import in_terms_of, make_room
from fih_toolbox.files.checking.second_count import second_counts
from fih_toolbox.files.dataset import Dataset, Export, Found, StandIns
from fih_toolbox.files.export.frames import rebuilt
from fih_toolbox.files.export.planning import Columns, ExportPlan
from fih_toolbox.files.export.writing import (
    check_sheet_size,
    choose_format,
    choose_separator,
    write,
    write_grid,
)
from fih_toolbox.files.groupings.columns import regrouped_count
from fih_toolbox.files.groupings.pseudonyms import has_only_pseudonyms
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.atomic import Inputs, PathLike, atomic_output, expanded
from fih_toolbox.files.io.blocks import OnFraction, step, unreported
from fih_toolbox.files.io.compression import NO_LIMIT_MB, packed
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.layouts.wide import WideRuns
from fih_toolbox.files.loading import Loadable, interpret, read
from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.files.sources.grid import Grid
from fih_toolbox.files.sources.grid_edits import GridEdits
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import InputError, OutputError
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions

_AS_THEY_ARE = StandIns()


def check_format(dataset: Dataset, path: PathLike, columns: Columns = None) -> None:
    """Refuse now a name that asks for a format in which this data, or so much of it, cannot be exported."""
    if choose_format(dataset, Path(path)) == "workbook":
        check_sheet_size(
            dataset, len(dataset.reading.runs.counted_records()), ExportPlan(dataset, columns).leaving
        )


def write_export(
    dataset: Dataset,
    edits: Edits,
    path: PathLike,
    check: Callable[[Found], None],
    *,
    watched: Sequence[int] | Array = (),
    columns: Columns = None,
    grouped_by: Sequence[int] = (),
    stand_ins: StandIns = _AS_THEY_ARE,
    force: bool = False,
    inputs: Inputs = (),
    proved: Callable[[Export], None] = lambda _: None,
    progress: Progress = SILENT,
) -> Export:
    """Write the data with the edits, in its own shape.

    Args:
        dataset: The data as it was loaded.
        edits: What hiding changed.
        path: The file's name, whose ending picks the format.
        check: Is given each count of the written file, and stops the export by raising.
        watched: The items that the second, blunter counts look for.
        columns: The columns to send, `"all"`, or None for the layout's default.
        grouped_by: The data's columns under which the file is counted too, if they leave.
        stand_ins: The pseudonyms, and the transactions' numbers.
        force: Whether to replace a file that is not an input.
        inputs: Further files that must never be replaced.
        proved: Hears of the file once it has passed, before it gets its name.
        progress: Is told how far the work is.
    """
    target, watched = expanded(path), np.asarray(watched, np.int64)
    form, plan = choose_format(dataset, target), ExportPlan(dataset, columns, stand_ins)
    with atomic_output(path, force, (dataset.path, *inputs)) as temporary:
        writing, checking = (step(progress, f"{doing} {target.name}") for doing in ("Writing", "Checking"))
        writing(0)
        cells = plan.cell_edits(edits)
        options = _options_to_read(dataset, cells, write(dataset, cells, form, temporary, writing))
        order = _order_written(dataset, cells)
        del cells
        proof = _Proof(plan, edits, check, watched, grouped_by, f"{path} was not written")
        try:
            sha256 = proof.read_back(temporary, options, order, checking)
        except InputError as error:
            cause = error.cause.replace(str(temporary), target.name)
            raise OutputError(f"{path} was not written, since it could not be read back: {cause}") from None
        notes = [
            f"{quoted(other)} was counted as another item than {quoted(name)}. "
            "If they are one, spell them alike."
            for name, other in namesakes(dataset, watched)
        ]
        export = Export(target, sha256, plan.sent, plan.left_behind, (*plan.notes, *notes))
        proved(export)
    return export


def sanitized(
    dataset: Dataset,
    edits: Edits,
    columns: Columns = None,
    stand_ins: StandIns = _AS_THEY_ARE,
    *,
    check: Callable[[Found], None] = lambda _: None,
    watched: Sequence[int] | Array = (),
    grouped_by: Sequence[int] = (),
) -> Any:
    """The data with the edits: lists or a DataFrame as they came in, or lists of names for a file.

    It is counted as a file is, and the parameters are those of `write_export`.
    """
    plan, watched = ExportPlan(dataset, columns, stand_ins), np.asarray(watched, np.int64)
    if dataset.path is not None:
        rows = _expected(dataset, edits, plan.leaving, np.delete(np.arange(len(dataset)), edits.left_out))
        lists = _as_baskets(rows, dataset.transactions.names)
        check(Found(rows, lists.transactions.filled))
        for count in second_counts(dataset, lists, watched):
            check(count)
        return [list(dataset.transactions.named(row)) for row in rows]
    cells = plan.cell_edits(edits)
    data = rebuilt(dataset, cells)
    if len(data):
        proof = _Proof(plan, edits, check, watched, grouped_by, "The sanitized data was withheld")
        try:
            proof.read_back(data, _options_to_read(dataset, cells, {}), _order_written(dataset, cells))
        except InputError as error:
            raise OutputError(f"{proof.refusal}, since it could not be read back: {error.cause}") from None
    return data


@dataclass(frozen=True, eq=False)
class _Proof:
    """What must hold of the data that leaves, whether as a file or in memory."""

    plan: ExportPlan
    edits: Edits
    check: Callable[[Found], None]
    watched: Array
    grouped_by: Sequence[int]
    refusal: str  #: How a message starts.

    def read_back(
        self, sent: Loadable, options: ReadOptions, order: Array | None, report: OnFraction = unreported
    ) -> str:
        """Read and count it, and give a file's SHA-256. `order` is that of its transactions, if it is new."""
        dataset, leaving = self.plan.dataset, self.plan.leaving
        make_room(dataset)
        back, sha256 = read(sent, options, report, keep=False)
        back.source.forget_bytes()
        make_room(dataset)
        found = in_terms_of(dataset, back)
        self.check(Found(found.rows, found.filled))
        # A DataFrame's index is read before its columns.
        as_read = sorted(leaving, key=lambda column: column not in dataset.source.index_columns)
        for column in set(self.plan.stand_ins.pseudonyms).intersection(leaving):
            if not has_only_pseudonyms(back, as_read.index(column)):
                raise OutputError(f"{self.refusal}, since {dataset.columns[column]} had a real value.")
        places = [as_read.index(column) for column in self.grouped_by if column in leaving]
        regrouped = [regrouped_count(dataset, back, place, self.watched) for place in places]
        counts, digest = second_counts(dataset, back, self.watched), _digest(found.rows)
        del back, found  # The second counts need only the cells.
        for count in chain(counts, regrouped):
            self.check(count)
        if digest != _digest(_expected(dataset, self.edits, leaving, order)):
            raise OutputError(f"{self.refusal}, since it did not read back as the sanitized data.")
        return sha256


def _as_baskets(rows: Sets, names: tuple[str, ...]) -> Dataset:
    """What reading these rows as lists of names would give."""
    grid = Grid(rows.offsets, rows.items + np.int32(1), arrow.strings(["", *names]))
    return interpret(Source(name="The data", grid=grid, layout="baskets"), ReadOptions(case="keep"))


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
    plain = ReadOptions("baskets", NO_KEY, header=0, item_separator="", comment="", quantity="", case="keep")
    return replace(plain, separator=separator, encoding="utf-8")


def _options_to_read(dataset: Dataset, edits: GridEdits, changed: dict[str, Any]) -> ReadOptions:
    """How a recipient reads the export: as the original was read, with nothing excluded."""
    old, runs = dataset.options, dataset.reading.runs
    leaving = edits.columns
    if edits.omitted:
        leaving = tuple(edits.kept_columns(1 + max(runs.other_columns)))
    options = replace(
        old,
        header=int(edits.kept(0, edits.header).sum()),
        exclude=(),
        positive_only=False,
        max_basket=None,
        max_unpacked_mb=NO_LIMIT_MB,
        label="",
        quantity=old.quantity if dataset.layout == "baskets" else "",
    )
    return replace(options, **runs.roles_among(leaving) | changed)


def _order_written(dataset: Dataset, edits: GridEdits) -> Array | None:
    """The transactions as a reader meets them, if that has changed: one may now first appear later."""
    runs = dataset.reading.runs
    if not isinstance(runs, LongRuns) or runs.are_together:
        return None
    count = len(runs.source.grid)
    lines = np.where(edits.kept(0, count)[runs.lines], runs.lines, count)
    firsts = np.minimum.reduceat(lines, runs.entries.offsets[:-1])
    if edits.order is not None and edits.hosts is not None:
        run_of, records = np.full(count, len(firsts)), edits.order[edits.kept(0, count)[edits.order]]
        run_of[runs.lines] = runs.entries.owners
        firsts = np.full(len(firsts) + 1, count)
        np.minimum.at(firsts, run_of[edits.hosts[records]], np.arange(len(records)))
    return np.argsort(firsts[dataset.reading.runs_at(np.arange(len(dataset)))], kind="stable")


def _expected(dataset: Dataset, edits: Edits, leaving: tuple[int, ...], order: Array | None) -> Sets:
    """The sanitized rows, without the items of the columns that stay behind."""
    rows, runs = dataset.transactions.edited(edits).rows, dataset.reading.runs
    if isinstance(runs, WideRuns) and not set(leaving).issuperset(runs.item_columns):
        columns = np.array(runs.item_columns)[runs.places(np.arange(len(runs.entries.items)))[1]]
        leaves = np.isin(columns, leaving)
        removal = dataset.reading.removal(edits)
        arrivals, entries = removal.arrivals, runs.entries
        moved = np.where(leaves[arrivals.entries], entries.items[arrivals.entries], 0)
        leaves[removal.entries] = False
        sent = entries.keep(leaves)
        offsets = sent.offsets + arrivals.runs.searchsorted(np.arange(len(sent) + 1))
        items = np.insert(sent.items, sent.offsets[arrivals.runs], moved)
        rows = renumber(offsets, items, dataset.reading.item_of).take(
            dataset.reading.runs_at(np.arange(len(dataset)))
        )
    return rows if order is None else rows.take(order)


def _digest(rows: Sets) -> bytes:
    """An emptied row is a blank line, or none, which is no transaction to a reader."""
    ends = rows.offsets[1:][rows.offsets[1:] > rows.offsets[:-1]]
    sha = hashlib.sha256(np.ascontiguousarray(rows.items, np.int32).data)
    return sha.digest() + hashlib.sha256(ends.astype(np.int64, copy=False).data).digest()
