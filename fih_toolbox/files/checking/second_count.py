"""A second, blunter count of a file. The reader shares its blind spots with the writer, and this does not.

Names are folded loosely, and the lines and columns that the reader skipped are counted too.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from fih_toolbox.files.checking.loose_names import LooseNames, is_numeric, loosely, without_renaming
from fih_toolbox.files.checking.naming_columns import usual_names
from fih_toolbox.files.dataset import Dataset, Found
from fih_toolbox.files.detect.headings import is_numbered, to_amount
from fih_toolbox.files.io import arrow
from fih_toolbox.files.io.blocks import in_blocks, streamed, unreported
from fih_toolbox.files.layouts.layout import Runs
from fih_toolbox.files.layouts.long import LongRuns
from fih_toolbox.files.layouts.reading import as_sets
from fih_toolbox.files.sources.columnar import TableSource, open_table
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.files.sources.grid_edits import no_indices
from fih_toolbox.files.vocabulary import by_value, fold
from fih_toolbox.model.arrays.pairs import as_pairs, halves, of_pairs
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, occurring
from fih_toolbox.model.phrases import quoted

_LIST = r"^[\[{]|[0-9][;|] ?[0-9]"
_ODD_NUMBER = r"^(?:\+|0[0-9])[0-9]*(?:\.0*)?$|^[0-9]+\.0*$"
_SAMPLE, _COPIED = 1_000, 0.9
_COMMENT = r"^(?:[#%]+|//|--)(?:\s|$)"


def second_counts(original: Dataset, other: Dataset, watched: Array) -> Iterator[Found]:
    """The watched items of the original in another file, in each way that a recipient might count them."""
    if not len(watched):
        return iter(())
    runs = other.reading.runs
    if not isinstance(runs, LongRuns):
        return _Counter(original, other, runs, ascending(watched)).by_line()
    # Only the columns are needed, so a large file's grouping can be let go.
    bare = replace(runs, entries=Sets.of([]), lines=no_indices(), records=None, keys=[])
    return _Counter(original, other, bare, ascending(watched)).by_key(bare, len(runs.lines))


class _Counter:
    """Its parts give pairs of a record and an item. It lets go of the other file's transactions."""

    def __init__(self, original: Dataset, other: Dataset, runs: Runs, watched: Array) -> None:
        self._original, self._watched = original, watched
        self._layout, self._filled = other.layout, other.transactions.filled
        self._runs, self._grid = runs, other.source.grid
        self._header = min(other.options.header or 0, len(self._grid))
        self._names = LooseNames(original, _names_of(original, watched))

    def by_line(self) -> Iterator[Found]:
        runs, used = self._runs, occurring(self._runs.entries.items, len(self._runs.spellings))
        items_of = self._names.find(runs.spellings, used)
        rows = _rows(runs.entries, items_of)
        counted = runs.counted_records()
        more = [self._in_other_columns(counted), self._in_skipped_lines(counted)]
        lists = [pairs for pairs in self._in_other_lists(counted) if len(pairs)]
        if lists or sum(map(len, more)):
            records = np.arange(len(rows)) if runs.records is None else runs.records
            own = as_pairs(records[rows.owners], rows.items)
            # A list of quantities may have the items' numbers too, but not in the same rows.
            copies = [pairs for pairs in lists if np.count_nonzero(np.isin(own, pairs)) >= _COPIED * len(own)]
            rows = of_pairs(np.concatenate([own, *more, *copies]))
        yield self._found(rows, "counting every line and spelling", self._transactions(used))

    def by_key(self, runs: LongRuns, lines_read: int) -> Iterator[Found]:
        grid, roles, total = self._grid, runs.roles, self._filled
        records = np.arange(self._header, len(grid), dtype=np.int32)
        if lines_read < len(records):  # The reader skipped some.
            records = records[grid.records.lengths[self._header :] >= len(runs.columns)]
        own = self._in_column(records, roles.item, self._names)
        yield self._found(self._by_keys(own, roles.keys), "counting every line and spelling", total)
        for column, heading in enumerate(runs.columns):
            names = None if column == roles.item else self._names_under(heading, column in roles.keys)
            if names is None or not len(
                pairs := self._in_column(records, column, names, names is self._names)
            ):
                continue
            pairs = np.append(own, pairs)
            rows = of_pairs(pairs) if column in roles.keys else self._by_keys(pairs, roles.keys)
            yield self._found(rows, f"going by the column {quoted(heading)} too", total)

    def _found(self, rows: Sets, where: str, transactions: int) -> Found:
        spellings = {item: tuple(sorted(texts)) for item, texts in self._names.surprises.items()}
        return Found(rows, transactions, where, spellings)

    def _transactions(self, used: Array) -> int:
        """The rows that hold items, less any comments that the reader took for baskets."""
        runs, total = self._runs, self._filled
        marked = pc.match_substring_regex(arrow.take(runs.spellings, used), _COMMENT)
        if self._layout != "baskets" or not marked.true_count:
            return total
        firsts = runs.entries.items[runs.entries.offsets[:-1][runs.entries.lengths > 0]]
        return total - int(np.isin(firsts, used[arrow.to_numpy(marked, bool)]).sum())

    def _in_other_columns(self, records: Array) -> Array:
        """An item may be named in such a column's cells or, in a table, by its heading."""
        runs, found = self._runs, [no_indices()]
        for column in runs.other_columns:
            heading = runs.columns[column] if column < len(runs.columns) else ""
            if self._original.layout != "table":
                found.append(self._in_column(records, column, self._names, words_only=True))
            if self._layout != "baskets":
                found.append(self._under_heading(records, column, heading))
        return np.concatenate(found)

    def _in_other_lists(self, records: Array) -> Iterator[Array]:
        """Each other column that holds lists, and so could be a copy of the baskets as they were."""
        source, texts = self._runs.source, self._grid.texts
        for column in self._runs.other_columns:
            codes = self._runs.codes_in(records, column)
            if pc.match_substring_regex(arrow.take(texts, codes[:_SAMPLE]), _LIST).true_count:
                yield _hits(records, codes, self._names.find(texts, ascending(codes)))
        if isinstance(source, TableSource) and source.list_column is not None:
            for name in source.batches.schema.names:
                if name != source.list_column and "list<" in str(source.batches.schema.field(name).type):
                    grid = open_table(source.batches, source.name, name, unreported).grid
                    items_of = self._names.find(grid.texts, np.arange(len(grid.texts)))
                    yield _hits(grid.records.owners, grid.codes, items_of)

    def _under_heading(self, records: Array, column: int, heading: str) -> Array:
        grid, names = self._grid, self._original.transactions.names
        named = self._names.items_in(heading) | self._names.items_in(without_renaming(heading))
        is_attribute = any(
            loosely(names[item].rpartition("=")[0]) == loosely(heading) for item in self._watched
        )
        if not heading or not (named or is_attribute):
            return no_indices()
        used, kinds = np.unique(self._runs.codes_in(records, column), return_inverse=True)
        items_of = Sets.of(
            self._names.items_in(f"{heading}={text}") if is_attribute else named if _is_present(text) else ()
            for text in grid.spell(used)
        )
        return _hits(records, kinds, items_of)

    def _in_skipped_lines(self, counted: Array) -> Array:
        """Each could be a basket: a title, a header, or a comment that names items in words."""
        grid, is_skipped = self._grid, np.ones(len(self._grid), bool)
        is_skipped[counted] = is_skipped[self._runs.declarations] = False
        if self._header and (self._layout != "baskets" or self._is_header_numbered()):
            is_skipped[self._header - 1] = False
        found = []
        for are_remarks in (False, True):
            records = np.flatnonzero(is_skipped)
            records = records[np.isin(records, self._runs.remarks) == are_remarks]
            cells = grid.records.take(records)
            words_only = are_remarks or self._layout != "baskets"
            items_of = self._names.find(grid.texts, ascending(cells.items[cells.items != BLANK]), words_only)
            found.append(_hits(records[cells.owners], cells.items, items_of))
        return np.concatenate(found)

    def _is_header_numbered(self) -> bool:
        heading = self._grid.rows(self._header - 1, self._header)[0]
        return is_numbered(
            [cell for k, cell in enumerate(heading) if k not in self._runs.other_columns], bare=True
        )

    def _in_column(self, records: Array, column: int, names: LooseNames, words_only: bool = False) -> Array:
        blocks = in_blocks(records)
        is_used = np.zeros(len(self._grid.texts), bool)
        for codes in streamed(lambda block: self._runs.codes_in(block, column), blocks):
            is_used[codes] = True
        items_of = names.find(self._grid.texts, np.flatnonzero(is_used), words_only)
        if not len(items_of.items):
            return no_indices()
        names_any = items_of.offsets[1:] > items_of.offsets[:-1]

        def hits(block: Array) -> Array:
            codes = self._runs.codes_in(block, column)
            places = np.flatnonzero(names_any[codes])
            return _pairs(block[places], items_of.take(codes[places]))

        return np.concatenate(list(streamed(hits, blocks)))

    def _names_under(self, heading: str, is_key: bool) -> LooseNames | None:
        """What would name the watched items in a column. None if the original shows that it names none."""
        runs = self._original.reading.runs
        same = [k for k, name in enumerate(runs.columns) if fold(name) == fold(heading)]
        if is_key or not same or not isinstance(runs, LongRuns):
            return self._names
        usual = usual_names(self._original, runs, same[0])
        if usual is None:
            return None
        is_telling = usual != BLANK
        if same[0] != runs.roles.label:  # A price that two items share names neither.
            is_telling &= np.bincount(usual)[usual] == 1
        items = self._watched[is_telling[self._watched]]
        return LooseNames(
            self._original, zip(runs.source.grid.spell(usual[items]), items.tolist(), strict=True)
        )

    def _by_keys(self, pairs: Array, keys: tuple[int, ...]) -> Sets:
        """Gather lines by their keys, of which those that are the same number are one."""
        records, items = halves(pairs)
        columns = [self._grid.column(records, key) for key in keys]
        if not (has_key := np.logical_and.reduce([codes != BLANK for codes in columns])).all():
            columns, items = [codes[has_key] for codes in columns], items[has_key]
        groups = self._by_value(columns.pop())
        while columns:
            groups = arrow.encode(arrow.from_numpy(as_pairs(groups, self._by_value(columns.pop()))))[0]
        pairs = as_pairs(groups, items)
        del groups
        return of_pairs(pairs)

    def _by_value(self, codes: Array) -> Array:
        used = occurring(codes, len(self._grid.texts))

        def has_odd(some: Array) -> bool:
            return bool(pc.match_substring_regex(arrow.take(self._grid.texts, some), _ODD_NUMBER).true_count)

        if self._original.options.case == "keep" or not any(streamed(has_odd, in_blocks(used))):
            return codes
        numbers = np.zeros(len(self._grid.texts), np.int32)
        numbers[used] = arrow.encode(by_value(arrow.take(self._grid.texts, used)))[0]
        return numbers[codes]


def _names_of(original: Dataset, watched: Array) -> Iterator[tuple[str, int]]:
    """An item's name, and its ids or else its usual description."""
    aliases: dict[int, list[str]] = {item: [] for item in watched.tolist()}
    for text, item in original.reading.vocabulary.aliases:
        if item in aliases and (original.source.is_spmf or not aliases[item]):
            aliases[item].append(text)
    for item, texts in aliases.items():
        name = original.transactions.names[item]
        if not (original.source.is_spmf and texts and is_numeric(name)):  # That number is another's id.
            yield name, item
        if original.source.is_spmf or not any(is_numeric(text) for text in texts):
            yield from ((text, item) for text in texts)


def _is_present(text: str) -> bool:
    amount = to_amount(text)
    return amount is None or amount > 0


def _rows(entries: Sets, items_of: Sets) -> Sets:
    """Each run's items, given those of each spelling."""
    if items_of.lengths.max(initial=0) > 1:
        pairs = _hits(entries.owners, entries.items, items_of)
        return of_pairs(pairs, len(entries))
    item_of = np.full(len(items_of), -1, np.int32)
    item_of[items_of.lengths > 0] = items_of.items
    return as_sets(entries, item_of)


def _hits(records: Array, codes: Array, items_of: Sets) -> Array:
    """The pairs of each record with the items that its cell names."""
    places = np.flatnonzero((items_of.offsets[1:] > items_of.offsets[:-1])[codes])
    return _pairs(records[places], items_of.take(codes[places]))


def _pairs(records: Array, items: Sets) -> Array:
    return as_pairs(np.repeat(records, items.lengths), items.items)
