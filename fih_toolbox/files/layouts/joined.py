"""Baskets that each stand in one cell. The other columns stay behind as those of a `long` file do."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import BLOCK_CELLS, OnFraction, streamed
from fih_toolbox.files.layouts.layout import Body, Removal, Runs
from fih_toolbox.files.options import NO_KEY, ReadOptions, separator_name
from fih_toolbox.files.sources.cell_lists import name_in, pieces, with_more_pieces, with_pieces
from fih_toolbox.files.sources.grid import CodedRows, Grid
from fih_toolbox.files.sources.grid_edits import GridEdits, Rewrite
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.phrases import quoted

_BLOCK_ROWS = BLOCK_CELLS // 10


@dataclass(eq=False, kw_only=True)
class JoinedRuns(Runs):
    """A run's entries are the pieces of its cell, in order."""

    body: Body
    item: int
    separator: str

    def leaving(self, columns: Sequence[str] | None) -> tuple[int, ...]:
        if columns is not None and list(columns) == ["all"]:
            return tuple(range(len(self.columns)))
        return tuple(sorted({self.item, *self.body.shape.keys, *self.body.find_all(columns or ())}))

    def roles_among(self, leaving: tuple[int, ...] | None) -> dict[str, Any]:
        leaving = leaving or tuple(range(len(self.columns)))
        keys = tuple(self.option_among(leaving, key) for key in self.body.shape.keys if key in leaving)
        return {"key": keys or NO_KEY, "item": self.option_among(leaving, self.item)}

    def edits(self, removal: Removal) -> GridEdits:
        records, cells = self._edited_cells(removal)
        rewrite = Rewrite(self.item, records, arrow.strings(cells))
        return GridEdits(rewrites=(rewrite,), dropped=self.body.records[removal.runs])

    def _edited_cells(self, removal: Removal) -> tuple[Array, list[str]]:
        """The records that lose or gain an entry, and what their cells then say."""
        runs, offsets, arrivals = removal.edited_runs(self.entries), self.entries.offsets, removal.arrivals
        records, stays = self.body.records[runs], np.ones(len(self.entries.items), bool)
        stays[removal.entries] = False
        cells = arrow.take(self.source.grid.texts, self.source.grid.column(records, self.item))
        olds, texts = pieces(cells, self.separator), []
        sources = self.entries.owners_at(arrivals.entries)
        moved = arrow.to_numpy(olds.offsets)[runs.searchsorted(sources)] + arrivals.entries - offsets[sources]
        new = list(zip(arrivals.places.tolist(), arrow.take(olds.flatten(), moved).to_pylist(), strict=True))
        model = self._model() if new else ""
        for run, cell, old in zip(runs.tolist(), cells.to_pylist(), olds.to_pylist(), strict=True):
            kept = stays[offsets[run] : offsets[run + 1]].tolist()
            if taken := new[removal.arrivals_in(run)] if new else []:
                cell, old, kept = with_more_pieces(cell, old, kept, taken, model, self.separator)
            texts.append(with_pieces(cell, old, kept, self.separator))
        return records, texts

    def _model(self) -> str:
        """The longest basket, which shows how several items are written."""
        record = self.body.records[self.entries.lengths.argmax(0, keepdims=True)]
        return self.source.grid.spell(self.source.grid.column(record, self.item))[0]


def read(source: Source, shape: Shape, options: ReadOptions, report: OnFraction) -> Runs:
    body, grid, separator = Body(source, shape), source.grid, options.item_separator or ""
    if options.item is None:
        raise InputError(f"{source.name} has no column of items separated by {separator_name(separator)}s.")
    item = body.find(options.item)
    if item in shape.keys:
        raise InputError(f"The column {quoted(body.names[item])} cannot be both the key and the item.")
    codes = body.codes(item)

    def split(span: tuple[int, int]) -> CodedRows:
        lists = pieces(arrow.take(grid.texts, codes[slice(*span)]), separator)
        numbers, distinct = arrow.encode(lists.flatten())
        names = arrow.strings(map(name_in, distinct.to_pylist()))
        return CodedRows(arrow.to_numpy(pc.list_value_length(lists)), numbers, names)

    cuts = [*range(0, len(codes), _BLOCK_ROWS), len(codes)]
    found = Grid.of_blocks(streamed(split, list(pairwise(cuts)), report))
    where = f" of {quoted(body.names[item])}" if len(body.names) > 1 else ""
    return JoinedRuns(
        source=source,
        entries=found.records,
        spellings=found.texts,
        records=body.records,
        keys=[body.codes(key) for key in shape.keys],
        columns=body.names,
        settled={"item": body.option(item)},
        notes=[
            f"Each cell{where} is a basket, whose items are separated by {separator_name(separator)}s.",
            *body.notes,
        ],
        body=body,
        other_columns=tuple(k for k in range(len(body.names)) if k != item),
        declarations=body.declarations,
        item=item,
        separator=separator,
    )
