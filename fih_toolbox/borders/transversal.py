"""Border revision by minimal transversals."""

import numpy as np

from fih_toolbox.borders.hitting_sets import transversal_complements
from fih_toolbox.borders.levels import border_above_pairs, sorted_pairs
from fih_toolbox.borders.task import Task
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.progress import SILENT, Progress

# Past this many vertices, MMCS meets so many dead ends on a nearly complete graph that splitting pays.
_WIDE = 32


def revise(task: Task) -> Sets:
    """Complement the minimal hitting sets of Min(negative border ∪ secrets).

    Edges of one item are in every hitting set, and leave with their item. Edges of two are nearly all pairs
    on sparse data, so they are held as the graph of the pairs that are not edges. A hitting set that leaves
    out item v, and none before it, must take every item that is not v's neighbour there. So MMCS runs once
    for each v, on the edges among its later neighbours, or the same split is made again if those are many.

    Source: Stavropoulos, Verykios and Kagklis, "A Transversal Hypergraph Approach for the Frequent Itemset
    Hiding Problem".
    Cost: mining the frequent itemsets and listing their negative border above the pairs, then MMCS.
    """
    items = task.ranked_items()
    found = _complements(task, *_hypergraph(task, items), len(items), task.progress)
    return renumber(found.offsets, found.items, items)


def _complements(task: Task, pairs: Array, edges: Sets, vertices: int, progress: Progress) -> Sets:
    """The complements of the minimal hitting sets of `edges` and of every pair that is not in `pairs`."""
    bounds = np.arange(vertices + 1)
    graph = Sets(np.searchsorted(pairs[:, 0], bounds), pairs[:, 1].astype(np.int32))
    edges = edges.take(np.argsort(edges.items[edges.offsets[:-1]], kind="stable"))
    starts = np.searchsorted(edges.items[edges.offsets[:-1]], bounds)

    widest = int(graph.lengths.max(initial=0))
    most_pairs = widest * (widest - 1) // 2
    task.check_size(most_pairs)
    offsets = np.zeros(most_pairs + len(edges) + 1, np.int64)
    members = np.empty(2 * most_pairs + len(edges.items), np.int32)
    places = np.full(vertices, -1)
    parts = [Sets.of([])]
    count = 0
    for vertex in range(vertices):
        progress.report("Enumerating the transversals", vertex / vertices)
        size = _edges_near(
            vertex, graph.offsets, graph.items, starts, edges.offsets, edges.items, places, offsets, members
        )
        near, local = graph[vertex], Sets(offsets[: size + 1], members[: offsets[size]])
        if len(near) > _WIDE and size > len(near) ** 2 // 4:  # The pairs crowd the list again.
            outside = _complements(task, *_split(local, len(near)), len(near), SILENT)
        else:
            outside = transversal_complements(local, len(near), task.max_itemsets - count)
        parts.append(Sets(outside.offsets, near[outside.items]))
        count += len(outside)
        task.check_size(count)
    rest = Sets.join(*parts)
    firsts = np.repeat(bounds[:-1], [len(part) for part in parts[1:]])
    found = Sets(rest.offsets + np.arange(count + 1), np.insert(rest.items, rest.offsets[:-1], firsts))
    # A hitting set is not minimal after all if it could spare one of the vertices before its v.
    return found.take(supports(found, found) == 1)


def _split(edges: Sets, vertices: int) -> tuple[Array, Sets]:
    """The pairs that are not edges, and the longer edges."""
    pairs = edges.take(edges.lengths == 2).items
    free = np.ones((vertices, vertices), np.bool_)
    free[pairs[::2], pairs[1::2]] = False
    return np.argwhere(np.triu(free, 1)), edges.take(edges.lengths > 2)


def _hypergraph(task: Task, items: Array) -> tuple[Array, Sets]:
    """The pairs that are not edges, and the edges of three items or more, as places in `items`."""
    frequent = task.mine().sets
    # The minimal members of the negative border and the secrets are the minimal itemsets outside these.
    ideal = task.by_rank(frequent.take(~superset_mask(frequent, task.terms())), items)
    del frequent
    edges = [Sets.of([])]
    for block in border_above_pairs(ideal, SetIndex(ideal)):
        task.progress.report("Listing the negative border")
        edges.append(block)
        task.check_size(sum(map(len, edges)))
    return sorted_pairs(ideal), Sets.join(*edges)


@kernel
def _edges_near(
    item: int,
    graph_offsets: Array,
    graph: Array,
    edge_starts: Array,
    offsets: Array,
    items: Array,
    places: Array,
    out_offsets: Array,
    out: Array,
) -> int:
    """Write the edges among `item` and its later neighbours, numbered as those are, less `item` itself.

    `places` is scratch, a -1 for each item. `edge_starts` says where the edges with each first item start.
    """
    near, count = graph[graph_offsets[item] : graph_offsets[item + 1]], 0
    for place in range(len(near)):
        places[near[place]] = place
    for place in range(len(near) + 1):
        first = near[place - 1] if place else item
        for edge in range(edge_starts[first], edge_starts[first + 1]):
            size, k = out_offsets[count], offsets[edge] + (place == 0)
            while k < offsets[edge + 1] and places[items[k]] >= 0:
                out[size] = places[items[k]]
                size, k = size + 1, k + 1
            if k == offsets[edge + 1]:
                count += 1
                out_offsets[count] = size
        k = graph_offsets[first]
        for other in range(place, len(near) if place else 0):
            while k < graph_offsets[first + 1] and graph[k] < near[other]:
                k += 1
            if k == graph_offsets[first + 1] or graph[k] != near[other]:
                size = out_offsets[count]
                out[size], out[size + 1] = place - 1, other
                count += 1
                out_offsets[count] = size + 2
    for neighbour in near:
        places[neighbour] = -1
    return count
