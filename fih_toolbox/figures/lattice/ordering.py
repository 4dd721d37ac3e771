"""Link the chosen nodes, and order each level so that few links cross."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import networkx as nx
import numpy as np

from fih_toolbox.figures.lattice.scene import Edge, Node
from fih_toolbox.model.arrays.sets import Array

_SWEEPS = 2


def link(nodes: Sequence[Node]) -> tuple[Edge, ...]:
    places = {node.items: k for k, node in enumerate(nodes)}
    return tuple(
        Edge(places[subset], k, primary=gap == len(node.items) - 1)
        for k, node in enumerate(nodes)
        for gap in range(len(node.items))
        if (subset := node.items[:gap] + node.items[gap + 1 :]) in places
    )


def dictionary_order(nodes: Sequence[Node]) -> dict[int, list[int]]:
    """The nodes of each size, as textbooks order them. No two primary links cross."""
    levels: dict[int, list[int]] = {}
    for k in sorted(range(len(nodes)), key=lambda k: (len(nodes[k].items), nodes[k].items)):
        levels.setdefault(len(nodes[k].items), []).append(k)
    return levels


def untangled_order(nodes: Sequence[Node], edges: Sequence[Edge], focus: int | None) -> dict[int, list[int]]:
    """Sweep up and down, moving each node to the mean place of its neighbours, and keep the best order.

    These are the barycentres of Sugiyama, Tagawa and Toda. The focus stays in the middle of its level.
    """
    levels = dictionary_order(nodes)
    if not edges:
        return levels
    graph = nx.empty_graph(len(nodes), nx.DiGraph)
    # A small view draws only the first ranks, so their links count most.
    graph.add_weighted_edges_from((a, b, (8 + max(nodes[a].rank, nodes[b].rank)) ** -2) for a, b, _ in edges)
    places = np.zeros(len(nodes))

    def settle(level: list[int]) -> None:
        if focus in level:
            level.remove(focus)
            level.insert(len(level) // 2, focus)
        places[level] = range(len(level))

    def barycentre(links: Mapping[int, Mapping[int, Mapping[str, float]]], k: int) -> float:
        total = sum(link["weight"] for link in links[k].values())
        if not total:
            return places[k]
        return sum(link["weight"] * places[other] for other, link in links[k].items()) / total

    for level in levels.values():
        settle(level)
    crossings = _crossing_counter(graph, levels)
    fewest, best = crossings(places), copy.deepcopy(levels)
    for links, sizes in [(graph.pred, list(levels)), (graph.succ, list(levels)[::-1])] * _SWEEPS:
        for size in sizes:
            levels[size].sort(key=partial(barycentre, links))
            settle(levels[size])
        if (found := crossings(places)) < fewest:
            fewest, best = found, copy.deepcopy(levels)
    return best


def _crossing_counter(graph: nx.DiGraph, levels: dict[int, list[int]]) -> Callable[[Array], float]:
    """A function from each node's place in its level to the weight of the links that cross."""
    gaps = [np.array(links).T for level in levels.values() if (links := list(graph.edges(level, "weight")))]

    def crossings(places: Array) -> float:
        total = 0.0
        for starts, ends, weights in gaps:
            first, second = places[starts.astype(int)], places[ends.astype(int)]
            total += weights @ (np.less.outer(first, first) & np.greater.outer(second, second)) @ weights
        return total

    return crossings
