"""Taking items out of baskets so that an edited row is laid out like the others."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.io import arrow
from fih_toolbox.files.layouts.layout import Removal, Runs
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import GridEdits, Rewrite
from fih_toolbox.model.arrays.sets import Array, ascending, offsets_of, ranks_within

#: A file's style is judged from about this many of its cells.
_SAMPLE_CELLS = 40_000
#: With holes between the items of this share of the rows, one more hole does not show.
_HOLES_ARE_USUAL = 0.2
_NEARLY_ALL = 0.9


@dataclass(eq=False)
class BasketCells:
    """The cells of some records of a baskets file, end to end."""

    runs: Runs
    records: Array

    def __post_init__(self) -> None:
        grid = self.runs.source.grid
        self.cells = grid.records.positions(self.records)
        self.widths = (grid.offsets[self.records + 1] - grid.offsets[self.records]).astype(np.int64)
        self.offsets, self.columns = offsets_of(self.widths), ranks_within(self.widths)
        self.owners = np.repeat(np.arange(len(self.records)), self.widths)
        self.codes, self.spellings = grid.codes[self.cells], self.runs.entries.items[self.cells]
        self.is_item = self.spellings != BLANK
        self.is_spare = ~self.is_item & ~np.isin(self.columns, self.runs.other_columns)

    def count(self, mask: Array) -> Array:
        return np.bincount(self.owners[mask], minlength=len(self.records))

    def previous(self, mask: Array) -> Array:
        """For each cell, the nearest of these at or before it in its row, or -1."""
        found = np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))
        return np.where(found >= self.offsets[self.owners], found, -1)

    def following(self, mask: Array) -> Array:
        """For each cell, the nearest of these at or after it in its row, or -1."""
        found = np.minimum.accumulate(np.where(mask, np.arange(len(mask)), len(mask))[::-1])[::-1]
        return np.where(found < self.offsets[self.owners + 1], found, -1)

    @cached_property
    def is_padding(self) -> Array:
        return self.is_spare & (self.following(self.is_item) < 0)

    @property
    def usual_pad(self) -> str:
        code = np.bincount(self.codes[self.is_padding], minlength=1).argmax()
        return self.runs.source.grid.texts[int(code)].as_py()

    def keeps_columns(self, item_of: Array) -> bool:
        """Whether each item has a column of its own, with holes between them."""
        items, columns = item_of[self.spellings[self.is_item]], self.columns[self.is_item]
        items, columns = items[items >= 0].astype(np.int64), columns[items >= 0]
        has_holes = (self.is_spare & ~self.is_padding).any()
        return bool(has_holes) and len(ascending(items << 32 | columns)) == len(ascending(items))


def close_up(runs: Runs, removal: Removal) -> GridEdits:
    grid = runs.source.grid
    gone = removal.entries[~np.isin(grid.record_of(removal.entries), removal.runs)]
    if not len(gone):
        return GridEdits(dropped=removal.runs)
    rows, sample = BasketCells(runs, ascending(grid.record_of(gone))), sample_of(runs)
    is_gone = np.zeros(len(rows.cells), bool)
    is_gone[np.searchsorted(rows.cells, gone)] = True
    if runs.source.settled.get("separator") == " ":
        goes = is_gone | _spaces_that_go(rows, is_gone, sample)
        return GridEdits(vacated=rows.cells[goes], dropped=removal.runs)

    is_padded = are_padded(rows, sample)[rows.owners]
    slots = origins = np.flatnonzero(rows.is_item & is_padded)
    if not _has_holes(sample, removal.item_of):
        origins = slots[np.argsort(2 * rows.owners[slots] + is_gone[slots], kind="stable")]
    shown = np.arange(len(rows.cells))
    shown[slots] = origins
    is_vacated = is_gone & ~is_padded

    shown = shown[~is_vacated]
    columns, records = ranks_within(rows.count(~is_vacated)), rows.records[rows.owners[shown]]
    is_pad, has_moved = is_gone[shown], columns != rows.columns[shown]
    texts = respelled(
        runs, rows.cells[shown], columns, has_moved & rows.is_item[shown] & ~is_pad, sample, removal.item_of
    )
    texts[is_pad] = sample.usual_pad
    written = texts != np.array(None)
    return GridEdits(
        shifted=rows.cells[slots],
        origins=rows.cells[origins],
        vacated=rows.cells[is_vacated],
        rewrites=tuple(Rewrite.by_column(columns[written], records[written], texts[written])),
        dropped=removal.runs,
    )


def sample_of(runs: Runs) -> BasketCells:
    """Rows that hold items, from all over the file."""
    records = np.arange(0, len(runs.entries), 1 + len(runs.entries.items) // _SAMPLE_CELLS)
    rows = BasketCells(runs, records)
    return BasketCells(runs, records[rows.count(rows.is_item) > 0])


def are_padded(rows: BasketCells, sample: BasketCells) -> Array:
    """Which of the rows keep their width."""
    runs = rows.runs
    if runs.source.is_rectangular:
        return np.ones(len(rows.records), bool)
    if "separator" not in runs.source.settled:  # Lists have no columns.
        return np.zeros(len(rows.records), bool)
    pads, padded = sample.count(sample.is_padding), []
    for width in ascending(sample.widths).tolist():
        own = pads[sample.widths == width]
        is_usual = 2 * len(own) > len(pads)
        # Where every row is full, only a header says that they are meant to be of one width.
        is_declared = len(own) == len(pads) and width == len(runs.columns)
        if (is_usual and own.max() > pads.min()) or len(ascending(own)) > 2 or is_declared:
            padded.append(width)
    is_key = ~rows.is_item & ~rows.is_spare
    has_key_after_item = rows.count(is_key & (rows.previous(rows.is_item) >= 0)) > 0
    return np.isin(rows.widths, padded) | has_key_after_item


def _has_holes(sample: BasketCells, item_of: Array) -> bool:
    """Whether items stay where they are: each in a column of its own, or with holes between them."""
    with_holes = np.count_nonzero(sample.count(sample.is_spare & ~sample.is_padding))
    return sample.keeps_columns(item_of) or int(with_holes) > _HOLES_ARE_USUAL * len(sample.records)


def _spaces_that_go(rows: BasketCells, is_gone: Array, sample: BasketCells) -> Array:
    """Where spaces separate, each further space is a blank cell. An item takes its own spaces with it."""
    is_filled = rows.codes != BLANK
    if is_filled.all():
        return ~is_filled
    stays = is_filled & ~is_gone
    before, after = rows.previous(is_filled), rows.following(is_filled)
    indent = _right_aligned_indent(sample)
    if indent is not None:
        goes = (after >= 0) & is_gone[after] & (rows.columns >= indent)
    else:
        goes = (before >= 0) & is_gone[before]
        ends = sample.count((sample.codes == BLANK) & (sample.following(sample.codes != BLANK) < 0))
        if _is_left_aligned(ends):
            goes[rows.offsets[1:] - 1] = False  # The last space of a row leaves one more blank than another.
        else:  # The row ends as it did, and not with the gap after an inner item.
            goes = (goes | (rows.following(stays) < 0)) & (after >= 0)
    return ~is_filled & (goes | (rows.count(stays) == 0)[rows.owners])


def _is_left_aligned(end_spaces: Array) -> bool:
    return len(end_spaces) > 0 and np.bincount(end_spaces).max() < _NEARLY_ALL * len(end_spaces)


def _right_aligned_indent(sample: BasketCells) -> int | None:
    """If items end at even steps, how many spaces start a line beyond those of its first item."""
    filled = np.flatnonzero(sample.codes != BLANK)
    is_first = np.diff(sample.owners[filled], prepend=-1) > 0
    gaps = np.where(is_first, sample.columns[filled], np.diff(filled, prepend=0) - 1)
    lengths = arrow.to_numpy(pc.utf8_length(arrow.take(sample.runs.source.grid.texts, sample.codes[filled])))
    steps = gaps + lengths
    if is_first.all() or not np.ptp(gaps[~is_first]):
        return None
    inner = np.bincount(steps[~is_first])
    if inner.max() < _NEARLY_ALL * inner.sum():
        return None
    return max(0, int(np.bincount(steps[is_first]).argmax() - inner.argmax()))


def _recased(text: str) -> str:
    return text[0].swapcase() + text[1:]


def respelled(
    runs: Runs, shown: Array, columns: Array, has_moved: Array, sample: BasketCells, item_of: Array
) -> Array:
    """A new text, or None, for each cell. A first column may have `Milk` or `101` for `milk` or `101.0`."""
    texts, grid = np.full(len(shown), None), runs.source.grid
    used = ascending(sample.spellings[sample.is_item])
    items = item_of[used][item_of[used] >= 0]
    has_floats = any(text.endswith(".0") for text in grid.spell(ascending(sample.codes[sample.is_item])))
    if len(ascending(items)) == len(items) and not has_floats:
        return texts

    seen: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    floats: defaultdict[int, set[bool]] = defaultdict(set)
    capitals: defaultdict[int, set[bool]] = defaultdict(set)
    cells = np.flatnonzero(sample.is_item)
    for column, item, text in zip(
        sample.columns[cells].tolist(),
        item_of[sample.spellings[cells]].tolist(),
        grid.spell(sample.codes[cells]),
        strict=True,
    ):
        seen[column, item][text] += 1
        floats[column].add(text.endswith(".0"))
        capitals[column].add(text[0].isupper())
    spellings = {(item, text) for (_, item), usual in seen.items() for text in usual}
    has_capitals = any((item, _recased(text)) in spellings for item, text in spellings if text[0].isalpha())

    def fitted(column: int, cell: int) -> str | None:
        text, name = grid.spell(grid.codes[cell : cell + 1])[0], runs.entries.items[cell]
        usual = seen[column, int(item_of[name])]
        if text in usual or text != runs.spellings[int(name)].as_py():  # It may carry a quantity.
            return None
        if usual:
            return usual.most_common(1)[0][0]
        if has_capitals and capitals[column] == {text[0].islower()} and text[0].isalpha():
            return _recased(text)
        whole = text.removesuffix(".0")
        if whole.isdigit() and floats[column] == {text == whole}:
            return whole + ".0" if text == whole else whole
        return None

    moved = np.flatnonzero(has_moved)
    pairs = columns[moved] << 32 | grid.codes[shown[moved]]
    _, firsts, kinds = np.unique(pairs, return_index=True, return_inverse=True)
    fits = [fitted(int(columns[at]), int(shown[at])) for at in moved[firsts]]
    texts[moved] = np.array(fits, object)[kinds]
    return texts
