"""The `onehot` layout: a column for each item, whose cells say whether, or how many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fih_toolbox.files.detect.headings import OPPOSITES, to_amount
from fih_toolbox.files.detect.shape import Shape
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import OnFraction, part
from fih_toolbox.files.layouts.layout import Body, Runs
from fih_toolbox.files.layouts.wide import WideRuns, code_matrix, common_fields, in_blocks, split_columns
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.grid import CodedRows, Grid
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.phrases import quoted

#: In fewer rows, the last may be the sum of the others by chance.
_FEWEST_SUMMED = 4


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
        excluded = set(arrow.take(self.spellings, self.excluded).to_pylist())
        gone = {k for k in self.item_columns if self.columns[k] in excluded}
        return tuple(k for k in super().leaving(columns) if k not in gone)


def read(source: Source, shape: Shape, options: ReadOptions, report: OnFraction) -> Runs:
    body, grid = Body(source, shape), source.grid
    keys, columns = split_columns(body)
    _skip_sums(body, columns)
    counts = np.zeros(len(grid.texts), np.int64)
    for some in in_blocks(body, columns, lambda codes: np.bincount(codes.ravel()), part(report, 0, 0.4)):
        counts[: len(some)] += some
    used, amounts = np.flatnonzero(counts), np.zeros(len(grid.texts))
    amounts[used] = [np.nan if (amount := to_amount(text)) is None else amount for text in grid.spell(used)]
    if np.isnan(amounts).any():
        raise _not_an_amount(body, columns, np.isnan(amounts))
    if (amounts < 0).any():
        body.notes.append("A quantity below zero counts as absent.")
    holds_item, spellings = amounts > 0, arrow.strings(body.names[k] for k in columns)

    def items(codes: Array) -> CodedRows:
        rows, places = np.divmod(np.flatnonzero(holds_item.take(codes)), max(1, len(columns)))
        return CodedRows(np.bincount(rows, minlength=len(codes)), places, spellings)

    found = Grid.of_blocks(in_blocks(body, columns, items, part(report, 0.4, 1)))
    return OnehotRuns(
        **common_fields(body, keys, columns),
        entries=found.records,
        spellings=found.texts,
        holds_item=holds_item,
        amount_of=amounts,
        usual_absent=_most_used_absent(source, counts, amounts),
    )


def _skip_sums(body: Body, columns: list[int]) -> None:
    """A last row that holds the columns' sums is no transaction, even if nothing says so."""
    grid, records = body.source.grid, body.records
    if len(records) <= _FEWEST_SUMMED or len(columns) < 2:
        return
    stated = [to_amount(cell) for cell in grid.spell(code_matrix(body, records[-1:], columns)[0])]
    if sum((amount or 0) > 1 for amount in stated) < 2:
        return
    for column, amount in zip(columns, stated, strict=True):
        uses = tally(grid.column(records[:-1], column), len(grid.texts))
        used = np.flatnonzero(uses)
        if amount is None or not np.isclose(
            uses[used] @ [to_amount(one) or 0 for one in grid.spell(used)], amount
        ):
            return
    body.records = records[:-1]
    body.notes.append(f"Skipped {body.source.place(records[-1])}, which holds the sums of the columns.")


def _not_an_amount(body: Body, columns: list[int], is_bad: Array) -> InputError:
    row, column = min((int(bad.argmax()), k) for k in columns if (bad := is_bad[body.codes(k)]).any())
    text = body.source.grid.spell(body.codes(column)[row : row + 1])[0]
    others = [k for k in range(len(body.names)) if k not in columns or is_bad[body.codes(k)].any()]
    return body.source.fault(
        body.records[row],
        f"{quoted(text)} under {quoted(body.names[column])} is neither yes, no nor a quantity.",
        Remedy("If that column holds no item", {"layout": "onehot", "key": body.shape.sample.as_key(others)}),
        Remedy("If the columns are attributes", {"layout": "table"}),
    )


def _most_used_absent(source: Source, counts: Array, amounts: Array) -> str | None:
    absent = counts * (amounts == 0)
    return source.grid.spell(absent.argmax(keepdims=True))[0] if absent.any() else None
