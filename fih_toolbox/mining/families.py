"""Questions about a family of itemsets: which are maximal, closed, minimal, or hold a secret."""

from collections.abc import Iterator

import numpy as np

from fih_toolbox.mining.counting import RowIndex, holders
from fih_toolbox.model.arrays.kernel import in_parallel
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress

_BLOCK = 1 << 17


def _subsets_in(family: Sets, queries: Sets) -> Iterator[tuple[int, Sets, Array]]:
    """In blocks: where one starts, its queries, and each one-item-shorter subset's place in `family`."""
    index = SetIndex(family)

    def look_up(start: int) -> tuple[int, Sets, Array]:
        block = queries.between(start, start + _BLOCK)
        return start, block, index.find_subsets(block)

    return in_parallel(look_up, range(0, len(queries), _BLOCK))


def maximal_mask(family: Sets, progress: Progress = SILENT) -> Array:
    """The members with no member one item above them: a downward-closed family's positive border."""
    maximal = np.ones(len(family) + 1, np.bool_)  # The spare last place takes the subsets not found.
    for start, _, below in _subsets_in(family, family):
        progress.report("Finding the maximal itemsets", start / len(family))
        maximal[below] = False
    return maximal[:-1]


def closed_mask(family: Itemsets) -> Array:
    """The members with no member of the same support one item above them."""
    closed = np.ones(len(family) + 1, np.bool_)
    for start, block, below in _subsets_in(family.sets, family.sets):
        closed[below[family.counts[below] == family.counts[start + block.owners]]] = False
    return closed[:-1]


def outside_border_mask(candidates: Sets, family: Sets) -> Array:
    """Of itemsets outside a downward-closed family, those on its negative border."""
    minimal = candidates.lengths == 1
    for start, block, below in _subsets_in(family, candidates):
        minimal[start : start + len(block)] |= block.sums(below < 0) == 0
    return minimal


def lowest_mask(family: Sets) -> Array:
    """The members with no member one item below them."""
    lowest = np.ones(len(family), np.bool_)
    for start, block, below in _subsets_in(family, family):
        lowest[start : start + len(block)] = block.sums(below >= 0) == 0
    return lowest


def superset_mask(family: Sets, secrets: Sets) -> Array:
    """The members that hold at least one of the secrets."""
    union = RowIndex(family, secrets.items).union(secrets)
    return np.unpackbits(union.view(np.uint8), count=len(family), bitorder="little").view(np.bool_)


def minimal_mask(sets: Sets) -> Array:
    """Of distinct sets, those that hold none of the others."""
    return np.bincount(holders(sets, sets).items, minlength=len(sets)) == 1
