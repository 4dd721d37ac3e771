"""Turn a mixture into the transactions of a file."""

import numpy as np

from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import renumber
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.synthesis.draft import Mixture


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
