"""Finding where a sanitized file's rows stood, when some were left out and nothing says which."""

import numpy as np

from fih_toolbox.model.arrays.kernel import inline_kernel, kernel
from fih_toolbox.model.arrays.sets import Array, Sets

#: How far past the first row that could be its original an unchanged one is looked for.
_LOOK_AHEAD = 32


def places_in_order(original: Sets, rows: Sets) -> Array | None:
    """Rising places in the original, each of a row that holds all of this row's items; or None."""
    places = np.empty(len(rows), np.int32)
    for are_equal in (True, False):
        if _place(original.offsets, original.items, rows.offsets, rows.items, are_equal, places):
            return places
    return None


@inline_kernel
def _spare(
    offsets: Array, items: Array, row: int, their_offsets: Array, theirs: Array, their_row: int
) -> int:
    """How many more items the row has than theirs, or -1 if it lacks one of theirs."""
    wanted, end = their_offsets[their_row], their_offsets[their_row + 1]
    spare = offsets[row + 1] - offsets[row] - (end - wanted)
    for at in range(offsets[row], offsets[row + 1]):
        if wanted < end and items[at] == theirs[wanted]:
            wanted += 1
    return spare if wanted == end else -1


@kernel
def _place(
    offsets: Array, items: Array, their_offsets: Array, theirs: Array, are_equal: bool, places: Array
) -> bool:
    """Find each row's last possible place, from the end. Then move it up to the closest match before that."""
    row = len(offsets) - 1
    for k in range(len(places) - 1, -1, -1):
        while True:
            row -= 1
            if row < k:
                return False
            spare = _spare(offsets, items, row, their_offsets, theirs, k)
            if spare == 0 or (spare > 0 and not are_equal):
                break
        places[k] = row
    first = 0
    for k in range(len(places)):
        fewest = _spare(offsets, items, places[k], their_offsets, theirs, k)
        for row in range(min(places[k] - 1, first + _LOOK_AHEAD), first - 1, -1):
            spare = _spare(offsets, items, row, their_offsets, theirs, k)
            if 0 <= spare <= fewest:
                fewest, places[k] = spare, row
        first = places[k] + 1
    return True
