"""Refuse a release that no mining could have given, naming an itemset that shows it."""

import numpy as np

from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import braced


def check_release(release: Itemsets, source: str) -> None:
    """Each itemset is listed once, is frequent, and has all its subsets listed with counts no lower."""
    sets, counts = release.sets, release.counts

    def name(items: Array) -> str:
        return braced(release.names[item] for item in items)

    def fault(node: int, text: str) -> InputError:
        return InputError(f"{source}: {name(sets[node])} {text}")

    if not len(release):
        raise InputError(f"{source} lists no itemsets, so there is nothing to build rows from.")
    index = SetIndex(sets)
    if (node := _first(index.first != np.arange(len(sets)))) is not None:
        raise fault(node, "is listed twice.")
    if (node := _first(counts > release.transactions)) is not None:
        raise fault(
            node, f"has a count of {counts[node]:,}, but there are {release.transactions:,} transactions."
        )
    if (node := _first(counts < release.min_count)) is not None:
        raise fault(node, f"has a count of {counts[node]:,}, under the min_count of {release.min_count:,}.")
    owners, subsets = sets.owners, index.find_subsets(sets)
    if (entry := _first((subsets >= 0) & (counts[subsets] < counts[owners]))) is not None:
        node, subset = owners[entry], subsets[entry]
        above = f"above the {counts[subset]:,} of its subset {name(sets[subset])}"
        raise fault(node, f"has a count of {counts[node]:,}, {above}. No data has such counts.")
    if (entry := _first((subsets < 0) & (sets.lengths > 1)[owners])) is not None:
        items = sets[owners[entry]]
        raise fault(
            owners[entry],
            f"is listed without its subset {name(items[items != sets.items[entry]])}. "
            "A release must list every subset, so closed or maximal itemsets will not do: "
            "mine all the frequent ones.",
        )


def _first(mask: Array) -> int | None:
    return int(mask.argmax()) if mask.any() else None
