"""Compare two versions of a database, row by row."""

import numpy as np

from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.sets import Array, Sets


def overlaps(old: Sets, new: Sets) -> Array:
    """For each row of `old`, how many of its items the same row of `new` has."""
    shared = np.zeros(len(old), np.int32)
    _overlaps(old.offsets, old.items, new.offsets, new.items, shared)
    return shared


@kernel
def _overlaps(old_offsets: Array, old: Array, new_offsets: Array, new: Array, shared: Array) -> None:
    for row in range(len(shared)):
        i, j = old_offsets[row], new_offsets[row]
        while i < old_offsets[row + 1] and j < new_offsets[row + 1]:
            shared[row] += old[i] == new[j]
            i, j = i + (old[i] <= new[j]), j + (new[j] <= old[i])
