"""A downward-closed family as a tree, for listing the itemsets inside a row without trying the others."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.kernel import kernel, u32, u64
from fih_toolbox.model.set_ops import SetIndex
from fih_toolbox.model.sets import Array, offsets_of


class Trie(NamedTuple):
    """Node k is itemset `order[k]`: its parent plus `items[k]`. Siblings are consecutive."""

    order: Array
    items: Array
    children: Array  #: For each node, its first child and the end of its children.
    roots: Array  #: For each item, its one-item node or -1.


def build_trie(family: Itemsets, item_counts: Array) -> Trie:
    sets = family.sets
    # Each itemset hangs from the subset without its commonest item, so that common items have few children.
    ranks = np.argsort(np.argsort(item_counts, kind="stable")).astype(np.int32)[sets.items]
    commonest = np.flatnonzero(
        ranks == np.repeat(np.maximum.reduceat(ranks, sets.offsets[:-1]), sets.lengths)
    )
    parents = SetIndex(sets).find_subsets(sets)[commonest]
    order = np.argsort(parents, kind="stable")
    first_child = offsets_of(np.bincount(parents + 1, minlength=len(sets) + 1))
    items = sets.items[commonest][order]
    roots = np.full(len(item_counts), -1, np.int32)
    roots[items[: first_child[1]]] = np.arange(first_child[1])
    spans = np.stack([first_child[order + 1], first_child[order + 2]], axis=1).astype(np.int32)
    return Trie(order, items, spans, roots)


@kernel
def nodes_inside(trie: Trie, row: Array, present: Array, nodes: Array, parents: Array) -> int:
    """List the nodes inside `row` from place 1 on, each after its parent's place, and give the end.

    Place 0 stands for the empty set. `present` is scratch, a zero for each item.
    """
    end = 1
    for item in row:
        present[item] = 1
        if trie.roots[item] >= 0:
            nodes[end], parents[end] = trie.roots[item], 0
            end += 1
    items, children, place = trie.items, trie.children, 1
    while place < end:
        node = u32(nodes[u64(place)])
        for child in range(children[node, 0], children[node, 1]):
            nodes[u64(end)], parents[u64(end)] = child, place
            end += present[u32(items[u32(child)])]
        place += 1
    for item in row:
        present[item] = 0
    return end
