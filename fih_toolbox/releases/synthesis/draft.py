"""A synthetic database while it is worked on: rows as bitmaps, each standing for some equal transactions."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.mining.counting import item_bitmaps
from fih_toolbox.model.arrays.set_index import group_equal
from fih_toolbox.model.arrays.set_ops import renumber, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.synthesis.ledger import Ledger
from fih_toolbox.releases.synthesis.moves import FitState

# The most rows that one halving adds. Beyond that, a few light rows make the fine corrections for all.
_SPLIT_AT_ONCE = 1 << 16


class Mixture(NamedTuple):
    """A database as its distinct rows and the copies of each. The linear program's are fractional."""

    rows: Sets
    copies: Array

    def rounded(self, total: int) -> "Mixture":
        """Whole copies that sum to `total`, by largest remainders."""
        shares = self.copies * (total / self.copies.sum())
        copies = np.floor(shares)
        copies[np.argsort(copies - shares, kind="stable")[: total - int(copies.sum())]] += 1
        return Mixture(self.rows.take(copies > 0), copies[copies > 0])

    def halved(self, grain: int, most_rows: int, rng: np.random.Generator) -> "Mixture":
        """The same database, with rows of more than `grain` copies cut in two, the lightest first."""
        heavy = rng.permutation(np.flatnonzero(self.copies > grain))
        heavy = heavy[
            np.argsort(self.copies[heavy], kind="stable")[: min(_SPLIT_AT_ONCE, most_rows - len(self.copies))]
        ]
        halves, copies = self.copies[heavy] // 2, self.copies.copy()
        copies[heavy] -= halves
        order = rng.permutation(len(copies) + len(heavy))  # Neighbours share a word of each bitmap.
        sources = np.append(np.arange(len(copies)), heavy)
        return Mixture(self.rows.take(sources[order]), np.append(copies, halves)[order])

    def merged(self) -> "Mixture":
        groups = group_equal(self.rows)
        return Mixture(self.rows.take(groups.first), np.bincount(groups.of, self.copies))


def lay_out(ledger: Ledger, mixture: Mixture, counts: Array) -> FitState:
    """`counts` are the ledger's for this mixture. The board changes them in place."""
    rows = mixture.rows
    return FitState(
        ledger.sets.offsets,
        ledger.sets.items,
        ledger.links,
        ledger.wanted.astype(np.float64),
        ledger.cap,
        mixture.copies,
        by_row=item_bitmaps(transpose(rows, ledger.items), np.arange(len(rows))),
        by_item=item_bitmaps(rows, np.arange(ledger.items)),
        counts=counts,
        prices=np.zeros(3),
        row=np.zeros(ledger.items, np.int32),
        held=np.zeros(ledger.items, np.bool_),
        nodes=ledger.scratch(),
    )


def read_off(board: FitState) -> Mixture:
    bitmaps = board.by_row
    octets = bitmaps.view(np.uint8).ravel()
    filled = np.flatnonzero(octets)  # Most are empty in sparse data, so only these are unpacked.
    bits = np.flatnonzero(np.unpackbits(octets[filled], bitorder="little").view(np.bool_))
    items = (filled % (8 * bitmaps.shape[1]) * 8)[bits >> 3] + (bits & 7)
    lengths = np.bitwise_count(bitmaps).sum(axis=1, dtype=np.int64)
    return Mixture(Sets(offsets_of(lengths), items.astype(np.int32)), board.weights)


def sets_of(masks: Array) -> Sets:
    """The items that each line of a Boolean matrix marks."""
    return Sets(offsets_of(masks.sum(axis=1)), np.nonzero(masks)[1].astype(np.int32))


def spell_out(mixture: Mixture, release: Itemsets, rng: np.random.Generator) -> tuple[Transactions, int]:
    """Every copy as a row, in random order, and how many of the rows hold only a placeholder.

    A blank line is no transaction, so a row with no released item gets an item that is rare enough not to
    matter. At a threshold of 1 no item is, and the row stays empty.
    """
    copies, is_empty = mixture.copies.astype(np.int64), mixture.rows.lengths == 0
    padded = int(copies[is_empty].sum()) if release.min_count > 1 else 0
    rows, names = mixture.rows, release.names
    if padded:
        count = -(-padded // (release.min_count // 2))
        stem = "other"
        while any(name.casefold().startswith(f"{stem}-") for name in names):
            stem += "+"
        rows = Sets.join(rows.take(~is_empty), Sets.singletons(len(names) + np.arange(count)))
        names = (*names, *(f"{stem}-{number}" for number in range(1, count + 1)))
        copies = np.append(copies[~is_empty], padded // count + (np.arange(count) < padded % count))
    order = sorted(range(len(names)), key=names.__getitem__)
    rows, names = renumber(rows.offsets, rows.items, np.argsort(order)), tuple(sorted(names))
    return Transactions(rows.take(rng.permutation(np.repeat(np.arange(len(rows)), copies))), names), padded
