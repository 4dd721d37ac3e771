"""The itemsets whose supports a synthetic file answers for, and which of them one change to a row moves."""

from dataclasses import dataclass

import numpy as np

from fih_toolbox.mining.families import outside_border_mask
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.kernel import kernel
from fih_toolbox.model.set_ops import transpose
from fih_toolbox.model.sets import Array, Sets, offsets_of
from fih_toolbox.releases.tree import Tree

ITEM, NODE, FIRST, END = range(4)  # The columns of `Ledger.links`.
_CLOSE_ENOUGH = 1e-4


@dataclass(frozen=True, eq=False)
class Ledger:
    """The released itemsets, then their negative border. Node `i` is the single item `i`."""

    sets: Sets
    wanted: Array  #: The support of each released itemset. Later nodes are the border.
    cap: int  #: No border itemset may be in more rows.
    transactions: int
    items: int
    #: For each item, a trie of the nodes that hold it, spelled without it. Row `i` is item `i`'s root.
    links: Array

    @staticmethod
    def of(release: Itemsets, limit: int) -> "Ledger":
        """`release` is downward closed and in tree order, and lists each of its names."""
        tree = Tree(release.sets)
        sets = Sets.join(release.sets, _border(tree, limit))
        items = int(np.count_nonzero(release.sets.lengths == 1))
        links = _links(sets, tree, items)
        return Ledger(sets, release.counts, release.min_count - 1, release.transactions, items, links)

    def counts(self, rows: Sets, weights: Array) -> Array:
        """Each node's support, where row `k` stands for `weights[k]` transactions."""
        counts = np.zeros(len(self.sets))
        _count(self.links, rows.offsets, rows.items, weights.astype(np.float64), counts)
        return counts

    def over_cap(self, counts: Array) -> Array:
        """The border nodes that are frequent. Fractional counts get a solver's tolerance."""
        return len(self.wanted) + np.flatnonzero(counts[len(self.wanted) :] > self.cap + 0.01)

    def errors(self, counts: Array) -> Array:
        """The relative error of each released support."""
        return np.abs(counts[: len(self.wanted)] - self.wanted) / self.wanted

    def is_matched(self, counts: Array) -> bool:
        """Whether the error is too small to be worth more work."""
        return bool(self.errors(counts).max() < _CLOSE_ENOUGH)


@kernel
def moved(links: Array, item: int, row: Array, length: int, held: Array, out: Array) -> int:
    """List in `out` the nodes that hold `item` and otherwise lie in `row[:length]`, whose mask is `held`."""
    out[0], size = item, 1
    for k in range(length):
        if row[k] != item:  # Every pair is a node, so a root's children need no search.
            out[size] = links[item, FIRST] + row[k] - (row[k] > item)
            size += 1
    at = 1
    while at < size:
        link = out[at]
        for child in range(links[link, FIRST], links[link, END]):
            out[size] = child
            size += held[links[child, ITEM]]
        out[at] = links[link, NODE]
        at += 1
    return size


@kernel
def _count(links: Array, offsets: Array, items: Array, weights: Array, counts: Array) -> None:
    held, nodes = np.zeros(len(counts), np.bool_), np.empty(len(counts) + 1, np.int32)
    for row in range(len(weights)):
        members = items[offsets[row] : offsets[row + 1]]
        for length in range(len(members)):
            for k in range(moved(links, int(np.int64(members[length])), members, length, held, nodes)):
                counts[nodes[k]] += weights[row]
            held[members[length]] = True
        for item in members:
            held[item] = False


def _border(tree: Tree, limit: int) -> Sets:
    """The negative border over the family's own items, in tree order as the family is."""
    family = tree.sets
    # Each node joins with each of its later siblings, which directly follow it.
    later = np.searchsorted(tree.parents, tree.parents, "right") - np.arange(len(family)) - 1
    if (most := int(later.sum() + np.count_nonzero(tree.parents < 0))) > limit:
        raise LimitError(
            f"With its negative border the release has up to {most:,} itemsets, and the limit is {limit:,}. "
            "Use a release with a higher threshold, or raise the limit with --max-itemsets."
        )
    firsts = np.repeat(np.arange(len(family)), later)
    seconds = firsts + 1 + np.arange(len(firsts)) - offsets_of(later)[firsts]
    prefixes = family.take(firsts)
    joined = Sets(
        prefixes.offsets + np.arange(len(firsts) + 1),
        np.insert(prefixes.items, prefixes.offsets[1:], family.items[family.offsets[seconds + 1] - 1]),
    )
    return joined.take((tree.index.find(joined) < 0) & outside_border_mask(joined, family))


def _links(sets: Sets, released: Tree, items: int) -> Array:
    """There is a link for each entry of `sets.items`. Its parent is that entry in the set less one item."""
    owners, entries = sets.owners, np.arange(len(sets.items), dtype=np.int32)
    last = (sets.offsets[1:] - 1).astype(np.int32)[owners]
    left_out = last - (entries == last)
    shorter = released.index.find_subsets(sets)[left_out]
    parents = (sets.offsets[shorter] - sets.offsets[owners]).astype(np.int32) + entries - (entries == last)
    parents[:items] = -1
    # Siblings go side by side. A root's come in the order of their items, which `moved` relies on.
    pairs = np.flatnonzero((parents >= 0) & (parents < items))
    children = transpose(Sets.singletons(parents + 1), len(entries) + 1)
    order, others = children.items, sets.items[left_out[pairs]]
    order[children.offsets[parents[pairs] + 1] + others - (others > parents[pairs])] = pairs
    links = np.empty((len(entries), 4), np.int32)
    links[:, ITEM], links[:, NODE] = sets.items[left_out[order]], owners[order]
    links[:, FIRST], links[:, END] = children.offsets[order + 1], children.offsets[order + 2]
    return links
