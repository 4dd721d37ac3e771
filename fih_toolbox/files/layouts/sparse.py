"""Sparse ARFF: `{1 yes, 4 2.5}` lists a row's values by their columns' numbers, from 0.

A value that is left out is 0, or the first that its attribute declares. That is no item if it says "absent",
as 0 and `no` do. Otherwise it is an item like any other, and deleting it writes a `?`.
"""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.headings import to_amount
from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, spans, streamed
from fih_toolbox.files.layouts.layout import Removal, Runs
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.arff import Attribute, SparseSource, undeclared
from fih_toolbox.files.sources.arff_cells import unquoted
from fih_toolbox.files.sources.cell_lists import pieces
from fih_toolbox.files.sources.grid import CodedRows, Grid
from fih_toolbox.files.sources.grid_edits import GridEdits, Rewrite
from fih_toolbox.files.sources.source import Source
from fih_toolbox.files.vocabulary import tidy
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import quoted

_PIECE = re.compile(r"\s*(\d{1,9})\s+(\S.*?)\s*")
_LINE = re.compile(r"(\{\s*)(.*?)(\s*\})")


@dataclass(eq=False, kw_only=True)
class SparseRuns(Runs):
    """A run's entries are its line's pieces, and then one for each of `implied`."""

    #: The columns whose value is an item even where it is left out.
    implied: list[int]

    def only_says_present(self) -> bool:
        """A value that goes is then left out like most others, and no `?` is written."""
        return not self.implied

    def edits(self, removal: Removal) -> GridEdits:
        offsets, records = self.entries.offsets, self.counted_records()
        runs = removal.edited_runs(self.entries)
        goes = np.zeros(len(self.entries.items), bool)
        goes[removal.entries] = True
        lines = arrow.take(self.source.grid.texts, self.source.grid.column(records[runs], 0))
        separator = ", " if any(", " in line for line in self.source.grid.texts[:100].to_pylist()) else ","
        olds, moved = pieces(lines, ",").to_pylist(), removal.arrivals.entries
        sources = self.entries.owners_at(moved)
        origins = zip(runs.searchsorted(sources).tolist(), (moved - offsets[sources]).tolist(), strict=True)
        new = [self._values(olds[source])[place] for source, place in origins]
        texts = [
            self._edited(
                line,
                old,
                goes[offsets[run] : offsets[run + 1]].tolist(),
                new[removal.arrivals_in(run)],
                separator,
            )
            for run, line, old in zip(runs, lines.to_pylist(), olds, strict=True)
        ]
        return GridEdits(
            rewrites=(Rewrite(0, records[runs], arrow.strings(texts)),), dropped=records[removal.runs]
        )

    def _values(self, old: list[str]) -> list[tuple[int, str]]:
        """Each entry's column and piece. An implied one has no piece."""
        written = [(int(piece.split()[0]) if piece.strip() else -1, piece.strip()) for piece in old]
        return written + [(column, "") for column in self.implied]

    def _edited(
        self, line: str, old: list[str], goes: list[bool], new: list[tuple[int, str]], separator: str
    ) -> str:
        columns = [column for column, _ in self._values(old)]
        kept = {column: piece.strip() for column, piece in zip(columns, old, strict=False) if column >= 0}
        for column in (column for column, is_gone in zip(columns, goes, strict=True) if is_gone):
            kept.pop(column, None)
            if column in self.implied:
                kept[column] = f"{column} ?"
        kept.update(new)
        ends = _LINE.fullmatch(line)
        assert ends
        return ends[1] + separator.join(kept[column] for column in sorted(kept) if kept[column]) + ends[3]


def read(source: Source, shape: Shape, options: ReadOptions, report: OnFraction) -> Runs:
    assert isinstance(source, SparseSource)
    grid, attributes, is_onehot = source.grid, source.attributes, shape.layout == "onehot"
    is_row = arrow.starts_with_any(grid.texts, "{") & arrow.to_numpy(pc.ends_with(grid.texts, "}"), bool)
    is_comment = arrow.starts_with_any(grid.texts, "%")
    if len(stray := np.flatnonzero(~(is_row | is_comment)[grid.codes] & (grid.codes != 0))):
        raise source.fault(stray[0], "the row is not in braces, as the sparse rows before it are.")
    records = np.flatnonzero(is_row[grid.codes])
    firsts = {k: one.values[0] for k, one in enumerate(attributes) if one.values and k not in shape.keys}
    implied = [k for k, value in firsts.items() if to_amount(value) != 0 and not is_onehot]
    slot_of = np.full(len(attributes) + 1, -1)
    slot_of[implied] = np.arange(len(implied))

    def items(span: tuple[int, int]) -> CodedRows:
        lists = pieces(arrow.take(grid.texts, grid.codes[records[slice(*span)]]), ",")
        lengths = arrow.to_numpy(pc.list_value_length(lists))
        owners = np.repeat(np.arange(len(lengths)), lengths)
        codes, distinct = arrow.encode(lists.flatten())
        columns, names = [], []
        for code, piece in enumerate(distinct.to_pylist()):
            try:
                column, name = _item(piece, attributes, is_onehot)
            except InputError as error:
                raise source.fault(records[span[0] + owners[np.argmax(codes == code)]], error.cause) from None
            columns.append(column)
            names.append("" if column in shape.keys else name)
        # Each row gets a slot for each implied value, which is blank where the row gives another.
        slots = np.tile(len(names) + 1 + np.arange(len(implied)), (len(lengths), 1))
        given = slot_of[np.array(columns, np.int64)][codes]
        slots[owners[given >= 0], given[given >= 0]] = len(names)
        names += ["", *(f"{attributes[k].name}={firsts[k]}" for k in implied)]
        codes = np.insert(codes, np.repeat(np.cumsum(lengths), len(implied)), slots.ravel())
        return CodedRows(lengths + len(implied), codes, arrow.strings(names))

    sizes = np.diff(arrow.bounds(grid.texts))[grid.codes[records]] // 4 + len(implied)
    found = Grid.of_blocks(streamed(items, spans(np.append(0, np.cumsum(sizes))), report))
    return SparseRuns(
        source=source,
        entries=found.records,
        spellings=found.texts,
        records=records,
        remarks=np.flatnonzero(is_comment[grid.codes]),
        keeps_empty=True,
        columns=source.columns or (),
        implied=implied,
    )


def _item(piece: str, attributes: list[Attribute], is_onehot: bool) -> tuple[int, str]:
    """A piece's column and its item, which is "" where the value says that there is none."""
    if not piece.strip():
        return -1, ""
    found = _PIECE.fullmatch(piece)
    if not found or int(found[1]) >= len(attributes):
        raise InputError(f"{quoted(piece.strip())} is not an attribute's number followed by a value.")
    column, value = int(found[1]), tidy(unquoted(found[2]))
    name, declared = attributes[column]
    if declared is not None and value not in ("?", *declared):
        raise InputError(undeclared(value, attributes[column]))
    is_default = declared is None or value == declared[0] or is_onehot
    if value == "?" or (is_default and to_amount(value) == 0):
        return column, ""
    return column, name if is_onehot else f"{name}={value}"
