"""A downward-closed family as a set-enumeration tree over its items in code-point order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets


@dataclass(frozen=True, eq=False)
class Tree:
    """Node `k` is `sets[k]`. The link from its prefix is primary; those from other subsets are secondary."""

    sets: Sets

    @cached_property
    def index(self) -> SetIndex:
        return SetIndex(self.sets)

    @cached_property
    def parents(self) -> Array:
        """Each node's prefix, which is the node less its last item. A single item has -1."""
        offsets = self.sets.offsets
        prefixes = Sets(offsets - np.arange(len(offsets)), np.delete(self.sets.items, offsets[1:] - 1))
        return self.index.find(prefixes)

    @cached_property
    def primary_links(self) -> Array:
        """How many nodes each node is the prefix of."""
        return np.bincount(self.parents + 1, minlength=len(self.sets) + 1)[1:]

    def subsets(self, node: int) -> Array:
        """The nodes that link to this one, by the item left out: the last is primary, the rest secondary."""
        found = self.index.find_subsets(self.sets.between(node, node + 1))
        return found[found >= 0]

    @cached_property
    def order(self) -> Array:
        """The nodes by length, then by their items. It depends on nothing but the family."""
        lengths, last_items = self.sets.lengths, self.sets.items[self.sets.offsets[1:] - 1]
        ranks = np.zeros(len(self.sets) + 1, np.int64)  # The spare last place is the root's.
        levels = [np.zeros(0, np.int64)]
        for length in range(1, int(lengths.max(initial=0)) + 1):
            nodes = np.flatnonzero(lengths == length)
            nodes = nodes[np.argsort(ranks[self.parents[nodes]] << 32 | last_items[nodes])]
            ranks[nodes] = np.arange(len(nodes))
            levels.append(nodes)
        return np.concatenate(levels)
