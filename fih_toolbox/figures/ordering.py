"""Link the chosen nodes, and order each level so that few links cross."""

from collections.abc import Sequence

import networkx as nx

from fih_toolbox.figures.scene import Edge, Node

_SWEEPS = 3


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


def untangled_order(nodes: Sequence[Node], edges: Sequence[Edge]) -> dict[int, list[int]]:
    """Move each node to the mean place of its neighbours (Sugiyama, Tagawa and Toda's barycentres)."""
    levels = dictionary_order(nodes)
    graph = nx.empty_graph(len(nodes))
    graph.add_edges_from((edge.subset, edge.superset) for edge in edges)
    layout = nx.multipartite_layout(graph, subset_key=levels)
    places = {k: float(point[1]) for k, point in layout.items()}
    # A small view draws only the first ranks, so their links count most.
    weights = [1 / (4 + node.rank) ** 2 for node in nodes]

    def barycentre(k: int) -> float:
        total = sum(weights[other] for other in graph[k])
        return sum(weights[other] * places[other] for other in graph[k]) / total if total else places[k]

    for level in [*levels.values(), *reversed(levels.values())] * _SWEEPS:
        level.sort(key=barycentre)
        places.update({k: 2 * (at + 0.5) / len(level) - 1 for at, k in enumerate(level)})
    return levels
