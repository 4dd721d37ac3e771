"""Where else another tool's file may hold a secret: under an unknown name, or on another sheet."""

from collections.abc import Iterator, Sequence

import numpy as np

from fih_toolbox.files.checking.rereading import read_sheet
from fih_toolbox.files.checking.second_count import second_counts
from fih_toolbox.files.dataset import Dataset, Found
from fih_toolbox.model.arrays.overlap import overlaps
from fih_toolbox.model.arrays.pairs import as_pairs, of_pairs
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets, ascending, ranks_within
from fih_toolbox.model.phrases import listed, quoted


def on_other_sheets(original: Dataset, other: Dataset, own: Found, watched: Array) -> Iterator[Found]:
    """Each sheet by itself, hidden ones too, and then those together that could be parts of one table."""
    parts, rows = [own.rows], own.transactions
    for sheet in other.source.sheets:
        is_own = sheet == other.options.sheet
        if (is_own and not other.source.hides_cells) or (
            reading := read_sheet(original, other.path or other.source.name, sheet)
        ) is None:
            continue
        read, is_understood = reading
        counts = list(second_counts(original, read, watched))
        where = f"on the sheet {quoted(sheet)}" + (" with its hidden cells" if is_own else "")
        if not is_understood:
            doubt = f"The sheet {quoted(sheet)} names items, and is not laid out like the original."
            yield Found(_as_close_as_can_be(counts[0].rows), own.transactions, doubt=doubt)
        for found in counts:  # A share of a few rows would make a secret of any note.
            transactions = max(found.transactions, own.transactions)
            yield found._replace(where=where, transactions=transactions)
        if not is_own and read.columns == other.columns and rows + counts[0].transactions <= len(original):
            parts.append(counts[0].rows)
            rows += counts[0].transactions
    if len(parts) > 1:
        yield Found(Sets.join(*parts), rows, "on its sheets together")


def _as_close_as_can_be(rows: Sets) -> Sets:
    """The same occurrences of each item, all in the first rows."""
    counts = np.bincount(rows.items)
    return of_pairs(as_pairs(ranks_within(counts), np.repeat(np.arange(len(counts)), counts)))


def under_unknown_names(original: Dataset, after: Sets, unknown: Sequence[str], watched: Array) -> Found:
    """The rows as they would be if the names that the original lacks stood for the items that vanished.

    `after` is paired with the original, and the unknown names have the ids after the original's.
    """
    before, known = original.transactions, len(original.transactions.names)
    is_watched, is_unknown = np.zeros(known + len(unknown), bool), after.items >= known
    is_watched[watched] = True
    suspects = ascending(after.owners[is_unknown])
    old = before.rows.take(suspects[suspects < len(before)])
    pairs = [as_pairs(after.owners, after.items), as_pairs(suspects[old.owners], old.items)]

    familiar = after.keep(~is_unknown)
    if overlaps(before.rows, familiar).sum() < len(familiar.items):  # The rows may be in another order.
        counts = tally(after.items, len(is_watched))
        for item in watched.tolist():
            could_be = is_unknown & (counts <= before.item_counts[item] - counts[item])[after.items]
            pairs.append(as_pairs(after.owners[could_be], np.array(item)))
    merged = np.concatenate(pairs)
    rows = of_pairs(merged[is_watched[merged.astype(np.int32)]])
    most_used = np.argsort(-tally(after.items[is_unknown], len(is_watched))[known:], kind="stable")
    names = listed([unknown[k] for k in most_used], 4)
    doubt = (
        f"The sanitized data has names that the original lacks, such as {names}, where a secret's item was."
    )
    return Found(rows, int(np.count_nonzero(after.lengths)), doubt=doubt)
