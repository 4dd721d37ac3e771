"""The `onehot` layout: a column for each item, whose cells say whether, or how many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fih_toolbox.files import arrow
from fih_toolbox.files.detection import Shape
from fih_toolbox.files.edits import Edits
from fih_toolbox.files.headings import OPPOSITES, to_amount
from fih_toolbox.files.layout import Body, Removal, Runs
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.source import Source
from fih_toolbox.files.wide import WideRuns, code_matrix, common_fields, split_columns
from fih_toolbox.model.phrases import quoted
from fih_toolbox.model.set_ops import tally
from fih_toolbox.model.sets import Array


@dataclass(eq=False, kw_only=True)
class OnehotRuns(WideRuns):
    amount_of: Array  #: For each grid code.
    usual_absent: str | None

    def amounts(self, entries: Array) -> Array | None:
        if np.isin(self.amount_of, (0, 1)).all():
            return None
        return self.amount_of[self.source.grid.codes[self.places(entries)[0]]]

    def absent(self, column: int) -> str:
        grid, codes = self.source.grid, self.body.codes(self.item_columns[column])
        own = _most_used_absent(self.source, tally(codes, len(grid.texts)), self.amount_of)
        if own is not None:
            return own
        present = grid.spell(codes[:1])[0]
        word = OPPOSITES.get(present.casefold(), "0")
        word = word.upper() if present.isupper() else word.title() if present.istitle() else word
        # In a typed table, another column's spelling may not fit this one.
        return word if self.usual_absent is None or self.source.columns is not None else self.usual_absent

    def leaving(self, columns: Sequence[str] | None) -> tuple[int, ...]:
        gone = {self.item_columns[spelling - 1] for spelling in self.excluded.tolist()}
        keeps_header = bool(self.source.missing)  # ARFF declares its columns above the grid.
        return tuple(k for k in super().leaving(columns) if k not in gone or keeps_header)

    def edits(self, removal: Removal, columns: Sequence[str] | None) -> Edits:
        edits, kept = super().edits(removal, columns), self.leaving(columns)
        if len(kept) == len(self.columns):
            return edits
        stays = np.zeros(len(self.source.grid), bool)
        stays[self.body.records] = True
        stays[edits.dropped] = False
        stays[max(self.body.shape.header - 1, 0)] |= bool(self.body.shape.header)
        return replace(edits, columns=kept, dropped=np.flatnonzero(~stays))


def read(source: Source, shape: Shape, options: ReadOptions) -> Runs:
    body, grid = Body(source, shape), source.grid
    keys, columns = split_columns(body, options, shape.sample.onehot_ids)
    codes = code_matrix(body, columns)
    counts = tally(codes.ravel(), len(grid.texts))
    used, amounts = np.flatnonzero(counts), np.zeros(len(grid.texts))
    amounts[used] = [np.nan if (amount := to_amount(text)) is None else amount for text in grid.spell(used)]
    if np.isnan(amounts).any():
        row, column = np.argwhere(np.isnan(amounts)[codes])[0]
        text, name = grid.spell(codes[row, column : column + 1])[0], body.names[columns[column]]
        raise source.fault(
            body.records[row],
            f"{quoted(text)} under {quoted(name)} is neither yes, no nor a quantity. "
            "If that column is not an item, name it with --key; if it is an attribute, use --layout table.",
        )
    if (amounts < 0).any():
        body.notes.append("A quantity below zero counts as absent.")
    matrix = (amounts > 0)[codes] * np.arange(1, len(columns) + 1, dtype=np.int32)
    return OnehotRuns(
        **common_fields(body, keys, columns, matrix),
        spellings=arrow.strings(["", *(body.names[k] for k in columns)]),
        amount_of=amounts,
        usual_absent=_most_used_absent(source, counts, amounts),
    )


def _most_used_absent(source: Source, counts: Array, amounts: Array) -> str | None:
    absent = counts * (amounts == 0)
    return source.grid.spell(absent.argmax(keepdims=True))[0] if absent.any() else None
