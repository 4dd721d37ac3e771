"""Indexes of the itemsets and the rows, so that looking around an itemset makes no pass over either."""

import numpy as np

from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import renumber, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.caching import kept_with_its_argument
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.transactions import Transactions


class Lookup:
    """Finds itemsets among the frequent ones, and those one item above them. A *place* is an index there."""

    def __init__(self, frequent: Itemsets) -> None:
        lengths = frequent.sets.lengths
        self.index = SetIndex(frequent.sets)
        self.level_sizes: list[int] = np.bincount(lengths).tolist()
        self.singles, self.pairs = np.flatnonzero(lengths == 1), np.flatnonzero(lengths == 2)
        self._pairs = frequent.sets.take(self.pairs)
        self._pairs_of = transpose(self._pairs, len(frequent.names))

    def places(self, sets: Sets) -> Array:
        """Of those of the itemsets that are frequent."""
        found = self.index.find(sets)
        return found[found >= 0]

    def above(self, nodes: Sets) -> Sets:
        """For each non-empty node, the places of the frequent itemsets that add one item to it."""
        degrees = self._pairs_of.lengths
        # An added item is in a frequent pair with each of the node's items, so try those of the least paired.
        anchors = np.minimum.reduceat(degrees[nodes.items] << 32 | nodes.items, nodes.offsets[:-1]) % (
            1 << 32
        )
        tried = self._pairs_of.take(anchors)
        added = self._pairs.items.reshape(-1, 2)[tried.items].sum(axis=1) - anchors[tried.owners]
        bases = nodes.take(tried.owners)
        items = np.insert(bases.items, bases.offsets[1:], added)
        larger = renumber(offsets_of(bases.lengths + 1), items, np.arange(len(degrees)))
        places = self.index.find(larger)
        return Sets(tried.offsets, places).keep((places >= 0) & (larger.lengths > bases.lengths))


lookup_of = kept_with_its_argument(Lookup)


@kept_with_its_argument
def rows_of(data: Transactions) -> RowIndex:
    return RowIndex(data.rows, np.arange(len(data.names), dtype=np.int32))


def at(mask: Array, places: Array) -> Array:
    """A mask's values at some places, where -1 is an itemset that was not found."""
    found = places >= 0
    found[found] = mask[places[found]]
    return found
