"""Choose the strongest links between products, and lay them out."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from fih_toolbox.figures.charts.values import LinkEdge, LinkGraph, Product
from fih_toolbox.mining.change import Change
from fih_toolbox.mining.pooling import pattern_supports
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.settings import Items
from fih_toolbox.model.statements import Kind, Pattern, Statement, pattern_of
from fih_toolbox.model.transactions import Transactions

_STRONGEST, _MOST_SECRET = 18, 18


def strongest_links(data: Transactions, frequent: Itemsets, secret: Sequence[Statement]) -> list[Statement]:
    """The secrets that join two products, then the frequent pairs that are furthest above chance."""
    pairs = frequent.take(frequent.sets.lengths == 2)
    ends = pairs.sets.items.reshape(-1, 2)
    predicted = data.item_counts[ends].prod(axis=1) / data.filled
    surprise = (pairs.counts - predicted) / np.sqrt(predicted)
    best = np.argsort(-surprise, kind="stable")[:_STRONGEST]
    joined: list[Pattern] = [
        one.terms for one in secret if len(one.terms) == 2 and all(term.members for term in one.terms)
    ]
    del joined[_MOST_SECRET:]
    joined += map(pattern_of, ends[best[surprise[best] > 0]].tolist())
    return [Statement(Kind.LINK, (left,), (right,)) for left, right in dict.fromkeys(joined)]


def link_graphs(
    data: Transactions,
    links: Sequence[Statement],
    key_of: Callable[[Statement], Items],
    ordinary: float,
    change: Change | None,
) -> tuple[LinkGraph, LinkGraph | None]:
    """The graph before a change and, given one, after it. Each product has the same place in both."""
    terms = list(dict.fromkeys(term for link in links for term in link.terms))
    ends = [(terms.index(link.left[0]), terms.index(link.right[0])) for link in links]
    places = _laid_out(ends)
    products = tuple(Product(term.label(data), *places[k]) for k, term in enumerate(terms))
    patterns = [*((term,) for term in terms), *(link.terms for link in links)]

    def graph(title: str, counts: list[int], transactions: int) -> LinkGraph:
        edges = tuple(
            LinkEdge(key_of(link), (a, b), both, both * transactions / max(1, counts[a] * counts[b]))
            for link, (a, b), both in zip(links, ends, counts[len(terms) :], strict=True)
        )
        return LinkGraph(title, "", products, edges, ordinary)

    counts = pattern_supports(data.rows, patterns)
    before = graph("The strongest links", counts.tolist(), data.filled)
    if change is None:
        return before, None
    counts = counts - pattern_supports(change.before, patterns) + pattern_supports(change.after, patterns)
    return before, graph("The same links in the result", counts.tolist(), data.filled - change.emptied)


def _laid_out(ends: list[tuple[int, int]]) -> dict[int, tuple[float, float]]:
    """Springs place the products. Then each takes a cell of a grid, so that no name covers another."""
    import networkx  # Late, since only this needs it.

    graph = networkx.Graph(ends)
    springs = networkx.spring_layout(graph, seed=0, iterations=200)
    columns = max(2, round(math.sqrt(0.7 * len(graph))))
    rows = max(2, math.ceil(len(graph) / columns))
    from_top = sorted(graph, key=lambda node: springs[node][1])
    places = {}
    for row in range(rows):
        across = sorted(from_top[row * columns : (row + 1) * columns], key=lambda node: springs[node][0])
        for column, node in enumerate(across):
            # Staggered, or an edge would run through the products between its ends.
            x = (column + 0.3 * (row % 2) + 0.1 * (row % 3)) / (columns - 0.5)
            places[node] = x, (row + 0.3 * (column % 2) + 0.1 * (column % 3)) / (rows - 0.5)
    return places
