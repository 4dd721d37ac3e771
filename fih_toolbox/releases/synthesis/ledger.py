"""The itemsets whose supports a synthetic file answers for, and which of them one change to a row moves."""

from dataclasses import dataclass, replace

import numpy as np

from fih_toolbox.borders.levels import as_sets, border_above_pairs
from fih_toolbox.model.arrays.kernel import i64, inline_kernel, kernel, u32, u64
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import renumber, tally
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.errors import MORE_ITEMSETS, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.releases.tree import Tree

ITEM, NODE, FIRST, END = range(4)  # The columns of `Ledger.links`.
_CLOSE_ENOUGH = 1e-4
_SEARCH_COST = 8  # Of one binary search, in children passed over.


@dataclass(frozen=True, eq=False)
class Ledger:
    """Its *nodes* are the released itemsets, the longer sets of their negative border, and all pairs.

    Node `i` is the single item `i`. Nearly every pair is on the border of sparse data, so the pairs are not
    listed: each has just a count, in a triangle that follows the other nodes' counts. A released pair is
    watched through its own node, and its place in the triangle stays at minus infinity.
    """

    sets: Sets  #: The nodes before the triangle.
    wanted: Array  #: The support of each released itemset.
    cap: int  #: No later node may be in more rows.
    transactions: int
    items: int
    #: For each item, a trie of the `sets` that hold it, spelled without it. Row `i` is item `i`'s root.
    links: Array

    @staticmethod
    def of(release: Itemsets, limit: int) -> "Ledger":
        """`release` is downward closed, and as `by_rarity` gives it."""
        index = SetIndex(release.sets)
        parts = [release.sets]
        for block in border_above_pairs(release.sets, index):
            parts.append(block)
            check_size(sum(map(len, parts)), limit)
        sets, items = Sets.join(*parts), len(release.names)
        links = _links(sets, index, items)
        return Ledger(sets, release.counts, release.min_count - 1, release.transactions, items, links)

    def counts(self, rows: Sets, weights: Array) -> Array:
        """Each node's support, where row `k` stands for `weights[k]` transactions."""
        counts = np.zeros(len(self.sets) + self._rows_of_pairs[-1])
        first, second = self.sets.take(self.sets.lengths == 2).items.reshape(-1, 2).T
        counts[len(self.sets) + self._rows_of_pairs[second] + first] = -np.inf
        held, nodes = np.zeros(self.items, np.bool_), self.scratch()
        _count(self.links, rows.offsets, rows.items, weights.astype(np.float64), held, nodes, counts)
        return counts

    def scratch(self) -> Array:
        """Room for all that `moved` can list."""
        return np.empty(len(self.sets) + self.items + 1, np.int64)

    def over_cap(self, counts: Array) -> tuple[Array, Sets]:
        """The border's frequent nodes, and their itemsets. Fractional counts get a solver's tolerance."""
        nodes = len(self.wanted) + np.flatnonzero(counts[len(self.wanted) :] > self.cap + 0.01)
        listed = nodes < len(self.sets)
        places = nodes[~listed] - len(self.sets)
        seconds = np.searchsorted(self._rows_of_pairs, places, "right") - 1
        pairs = np.column_stack([places - self._rows_of_pairs[seconds], seconds])
        return nodes, Sets.join(self.sets.take(nodes[listed]), as_sets(pairs))

    def errors(self, counts: Array) -> Array:
        """The relative error of each released support."""
        return np.abs(counts[: len(self.wanted)] - self.wanted) / self.wanted

    def is_matched(self, counts: Array) -> bool:
        """Whether the error is too small to be worth more work."""
        return bool(self.errors(counts).max() < _CLOSE_ENOUGH)

    @property
    def _rows_of_pairs(self) -> Array:
        """Where in the triangle each item's pairs with earlier items start."""
        return offsets_of(np.arange(self.items))


def by_rarity(release: Itemsets) -> Itemsets:
    """The same itemsets in tree order, with only their own items, and those numbered from the rarest."""
    singles = release.take(release.sets.lengths == 1)
    items = singles.sets.items[np.lexsort((singles.sets.items, singles.counts))]
    ranks = np.full(len(release.names), -1)
    ranks[items] = np.arange(len(items))
    sets = renumber(release.sets.offsets, release.sets.items, ranks)
    return replace(release, sets=sets, names=tuple(release.names[item] for item in items)).take(
        Tree(sets).order
    )


def check_size(count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(
            f"With its negative border the release has more than {limit:,} itemsets, which is the limit. "
            "Use a release with a higher threshold.",
            MORE_ITEMSETS,
        )


@inline_kernel
def moved(links: Array, item: int, row: Array, length: int, held: Array, out: Array) -> int:
    """List the nodes that hold `item` and otherwise lie in `row[:length]`, whose mask is `held`.

    `out` is the ledger's `scratch`, whose length tells where the triangle starts.
    """
    triangle = len(out) - len(held) - 1
    out[0], size, at = item, u64(1), u64(0)
    while at < size:
        link = u64(out[at])
        first, end = u64(links[link, FIRST]), u64(links[link, END])
        if end - first <= _SEARCH_COST * length:
            for child in range(first, end):
                out[size] = child
                size += u64(held[u32(links[child, ITEM])])
        else:
            for k in range(length):
                child, span = first, end - first
                while span > 1:
                    half = span >> u64(1)
                    child += half if links[child + half, ITEM] <= row[k] else u64(0)
                    span -= half
                out[size] = child
                size += u64(links[child, ITEM] == row[k])
        out[at] = links[link, NODE]
        at += u64(1)
    for k in range(length):
        low, high = i64(min(item, row[k])), i64(max(item, row[k]))
        out[size] = triangle + (high * (high - 1) >> 1) + low
        size += u64(low < high)
    return i64(size)


@kernel
def _count(
    links: Array, offsets: Array, items: Array, weights: Array, held: Array, nodes: Array, counts: Array
) -> None:
    for row in range(len(weights)):
        members = items[offsets[row] : offsets[row + 1]]
        for length in range(len(members)):
            for k in range(moved(links, i64(members[length]), members, length, held, nodes)):
                counts[nodes[k]] += weights[row]
            held[members[length]] = True
        for item in members:
            held[item] = False


def _links(sets: Sets, released: SetIndex, items: int) -> Array:
    """There is a link for each entry of `sets.items`. Its parent is that entry in the set less one item."""
    owners, entries = sets.owners, np.arange(len(sets.items), dtype=np.int32)
    offsets = sets.offsets.astype(np.int32)
    last = offsets[1:][owners] - np.int32(1)
    is_last = entries == last
    left_out = last - is_last
    parents = offsets[released.find_subsets(sets)[left_out]] - offsets[owners] + entries - is_last
    parents[:items], left_out[:items] = -1, entries[:items]
    del entries, last
    steps = sets.items[left_out]
    order = np.argsort(parents.astype(np.int64) << 32 | steps)  # Siblings go side by side, by their items.
    children = offsets_of(tally(parents + np.int32(1), len(parents) + 1)).astype(np.int32)
    links = np.empty((len(order), 4), np.int32)
    links[:, ITEM], links[:, NODE] = steps[order], owners[order]
    links[:, FIRST], links[:, END] = children[1:][order], children[2:][order]
    return links
