"""The minimal hitting sets of a hypergraph.

Murakami and Uno's MMCS, from "Efficient Algorithms for Dualizing Large-Scale Hypergraphs". It branches on the
vertices of an edge that is not yet hit, and backs up as soon as a chosen vertex is no longer the only one to
hit some edge, its *critical* edge. An edge that is hit twice matters no more, so each depth lists the others.
"""

import numpy as np

from fih_toolbox.mining.trace_rows import with_room
from fih_toolbox.model.arrays.kernel import i64, kernel, lean_kernel, popcount, trailing_zeros, u32, u64
from fih_toolbox.model.arrays.sets import Array, Sets


def transversal_complements(edges: Sets, vertices: int, most: int) -> Sets:
    """For each minimal hitting set, the vertices outside it. Past `most` sets, it gives only one more.

    On sparse data a hitting set has nearly every vertex, and its complement a handful.
    """
    return Sets(*_mmcs(edges.offsets, edges.items, vertices, most))


@lean_kernel
def _narrowest(masks: Array, listed: Array, start: int, end: int, allowed: Array) -> int:
    """The listed edge not yet hit that has the fewest allowed vertices, or -1."""
    best, fewest = -1, 1 << 62
    for k in range(u64(start), u64(end)):
        if listed[k] >> 32 == 0:
            choices = 0
            for word in range(len(allowed)):
                choices += popcount(masks[word, u32(listed[k])] & allowed[word])
            if choices < fewest:
                best, fewest = listed[k], choices
                if choices <= 1:
                    break
    return best


@lean_kernel
def _choose(
    masks: Array, listed: Array, start: int, end: int, vertex: int, depth: int, critical: Array
) -> int:
    """Continue the list with the edges that still matter once `vertex` is chosen at `depth`.

    Gives the new end, or -1 if an earlier vertex would lose its last critical edge.
    """
    for earlier in range(depth + 1):
        critical[earlier] = False
    size, words, bit = end, masks[vertex >> 6], u64(vertex & 63)
    for k in range(u64(start), u64(end)):
        hitter, is_hit = listed[k] >> 32, i64(words[u32(listed[k])] >> bit & u64(1))
        listed[u64(size)] = listed[k] + (is_hit * depth << 32)
        size += 1 - (is_hit & (hitter > 0))
        critical[u64(hitter * (1 - is_hit))] = True
    for earlier in range(1, depth):
        if not critical[earlier]:
            return -1
    return size


@kernel
def _mmcs(offsets: Array, items: Array, vertices: int, most: int) -> tuple[Array, Array]:
    """A listed edge is its number, under the depth of the one vertex that hits it, or 0."""
    edges, words = len(offsets) - 1, (vertices + 63) // 64
    masks = np.zeros((words, edges), np.uint64)
    for edge in range(edges):
        for vertex in items[offsets[edge] : offsets[edge + 1]]:
            masks[vertex >> 6, edge] |= u64(1) << u64(vertex & 63)
    listed, critical = np.arange(edges), np.zeros(vertices + 2, np.bool_)
    allowed, is_outside = np.full(words, ~u64(0)), np.ones(vertices, np.bool_)
    # For each depth: the vertices yet to try, the one being tried, and where its list of edges ends.
    untried = np.zeros((vertices + 2, words), np.uint64)
    chosen, ends = np.full(vertices + 2, -1), np.zeros(vertices + 3, np.int64)
    ends[1] = edges
    out_offsets, out = np.zeros(1, np.int64), np.empty(0, np.int32)
    depth, found, is_minimal = i64(0), 0, True
    while found <= most:
        if is_minimal:
            edge = _narrowest(masks, listed, ends[depth], ends[depth + 1], allowed)
            if edge >= 0:
                listed = with_room(listed, 2 * ends[depth + 1] - ends[depth])
                depth += 1
                chosen[depth] = -1
                for word in range(words):
                    untried[depth, word] = masks[word, edge] & allowed[word]
                    allowed[word] &= ~masks[word, edge]
            else:
                size = out_offsets[found]
                found += 1
                out_offsets, out = with_room(out_offsets, found + 1), with_room(out, size + vertices)
                for vertex in range(vertices):
                    out[size] = vertex
                    size += is_outside[vertex]
                out_offsets[found] = size
        depth = _next_vertex(depth, untried, chosen, allowed, is_outside)
        if not depth:
            break
        ends[depth + 1] = _choose(masks, listed, ends[depth - 1], ends[depth], chosen[depth], depth, critical)
        is_minimal = ends[depth + 1] >= 0
    return out_offsets[: found + 1], out[: out_offsets[found]]


@lean_kernel
def _next_vertex(depth: int, untried: Array, chosen: Array, allowed: Array, is_outside: Array) -> int:
    """Choose the next vertex at this depth or, failing that, above it. Gives its depth, or 0 at the end."""
    while depth:
        vertex = chosen[depth]
        if vertex >= 0:  # Its later siblings may choose it again.
            is_outside[vertex] = True
            allowed[vertex >> 6] |= u64(1) << u64(vertex & 63)
        for word in range(len(allowed)):
            bits = untried[depth, word]
            if bits:
                untried[depth, word] = bits & bits - u64(1)
                chosen[depth] = 64 * word + i64(trailing_zeros(bits))
                is_outside[chosen[depth]] = False
                return depth
        depth -= 1
    return 0
