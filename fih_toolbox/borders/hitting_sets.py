"""The minimal hitting sets of a hypergraph.

Murakami and Uno's MMCS, from "Efficient Algorithms for Dualizing Large-Scale Hypergraphs". It branches on the
vertices of an edge that is not yet hit, and backs up as soon as a chosen vertex is no longer the only one to
hit some edge, its *critical* edge.
"""

import numpy as np

from fih_toolbox.model.kernel import inline_kernel, kernel
from fih_toolbox.model.set_ops import transpose
from fih_toolbox.model.sets import Array, Sets

_OPEN, _CHOSEN = 0, -1  # Any other state is the depth, from 1, at which a vertex waits to be tried.
_FIRST_ROOM = 4096


def transversal_complements(edges: Sets, vertices: int, most: int) -> Sets:
    """For each minimal hitting set, the vertices outside it. Past `most` sets, it gives only one more.

    On sparse data a hitting set has nearly every vertex, and its complement a handful.
    """
    incident, room = transpose(edges, vertices), _FIRST_ROOM
    while True:
        offsets, items = np.zeros(min(room, most + 2), np.int64), np.empty(room + vertices, np.int32)
        found = _mmcs(edges.offsets, edges.items, incident.offsets, incident.items, offsets, items)
        if abs(found) > most or found >= 0:
            return Sets(offsets[: abs(found) + 1].copy(), items[: offsets[abs(found)]].copy())
        room *= 4


@inline_kernel
def _narrowest(offsets: Array, items: Array, hits: Array, state: Array, waiting: Array, count: int) -> tuple:
    """The edge not yet hit with the fewest open vertices, or -1, and how many of `waiting` still matter."""
    best, fewest, k = -1, 1 << 62, 0
    while k < count and fewest > 1:
        edge = waiting[k]
        if hits[edge]:
            count -= 1
            waiting[k], waiting[count] = waiting[count], edge
            continue
        choices = 0
        for j in range(offsets[edge], offsets[edge + 1]):
            choices += state[items[j]] == _OPEN
        if choices < fewest:
            best, fewest = edge, choices
        k += 1
    return best, count


@kernel
def _mmcs(
    offsets: Array, items: Array, vertex_offsets: Array, incident: Array, out_offsets: Array, out: Array
) -> int:
    """The number of complements written, negated if they filled the room before the search ended."""
    edges, vertices = len(offsets) - 1, len(vertex_offsets) - 1
    waiting, hits, hitter = np.arange(edges), np.zeros(edges, np.int64), np.zeros(edges, np.int64)
    state, critical = np.zeros(vertices, np.int64), np.zeros(vertices, np.int64)
    # For each depth: the place reached in its edge, that edge's end, and how many edges wait.
    stack = np.zeros((vertices + 2, 3), np.int64)
    stack[0, 2] = edges
    depth, found, minimal, fresh = 0, 0, True, False
    while True:
        if minimal:
            edge, count = _narrowest(offsets, items, hits, state, waiting, stack[depth, 2])
            if edge >= 0:
                depth += 1
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = offsets[edge], offsets[edge + 1], count
                for k in range(offsets[edge], offsets[edge + 1]):
                    if state[items[k]] == _OPEN:
                        state[items[k]] = depth
            else:
                size = out_offsets[found]
                if found + 1 == len(out_offsets) or size + vertices > len(out):
                    return -found
                for vertex in range(vertices):
                    out[size] = vertex
                    size += state[vertex] != _CHOSEN
                found += 1
                out_offsets[found] = size
            fresh = edge >= 0
        while depth:
            at = stack[depth, 0]
            if not fresh:  # Take back this depth's vertex, which its later siblings may choose again.
                vertex = items[at]
                state[vertex], critical[vertex] = _OPEN, 0
                for k in range(vertex_offsets[vertex], vertex_offsets[vertex + 1]):
                    hits[incident[k]] -= 1
                    critical[hitter[incident[k]]] += hits[incident[k]] == 1
            while at < stack[depth, 1] and state[items[at]] != depth:
                at += 1
            stack[depth, 0], fresh = at, False
            if at < stack[depth, 1]:
                break
            depth -= 1
        if not depth:
            return found
        vertex, minimal = items[stack[depth, 0]], True
        state[vertex] = _CHOSEN
        for k in range(vertex_offsets[vertex], vertex_offsets[vertex + 1]):
            hit = incident[k]
            hits[hit] += 1
            if hits[hit] == 1:
                hitter[hit] = vertex
                critical[vertex] += 1
            elif hits[hit] == 2:
                critical[hitter[hit]] -= 1
                minimal &= critical[hitter[hit]] > 0
