"""What the search writes, and how that counts towards its limit.

The search writes a *trace*, in preorder: rows of (position in the path, 2·item + is perfect, count). A
node is its item followed by its perfect extensions, with the count on the last row and OPEN on the others.
A *near miss*, an extension with a count from `floor` to below `min_count`, is one row.
"""

import numpy as np

from fih_toolbox.model.arrays.kernel import inline_kernel, kernel, lean_kernel, u64
from fih_toolbox.model.arrays.sets import Array

OPEN = -1

# What the limit is counted in, and what a trace is decoded to.
FREQUENT, NODES, NEAR_MISSES = 0, 1, 2


@kernel
def with_room(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    larger = np.empty(max(size, 2 * len(array)), array.dtype)
    for k in range(len(array)):
        larger[k] = array[k]
    return larger


@inline_kernel
def write_row(trace: Array, size: int, position: int, code: int, count: int) -> int:
    trace[u64(size)], trace[u64(size + 1)], trace[u64(size + 2)] = position, code, count
    return size + 3


@inline_kernel
def node_weight(mode: int, perfect: int, misses: int) -> float:
    """What one node adds towards the limit."""
    return float(1 << min(perfect, 62)) if mode == FREQUENT else 1.0 + misses


@lean_kernel
def is_over(spent: Array, limit: float) -> bool:
    total = 0.0
    for share in spent:
        total += share
    return total > limit
