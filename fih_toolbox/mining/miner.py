"""Frequent, closed and maximal itemsets, and the negative border."""

import numpy as np

from fih_toolbox.mining import limits
from fih_toolbox.mining.families import closed_mask, maximal_mask, outside_border_mask
from fih_toolbox.mining.trace_rows import FREQUENT, NEAR_MISSES, NODES
from fih_toolbox.mining.tracer import Tracer
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.defaults import KINDS, MAX_ITEMSETS
from fih_toolbox.model.errors import MORE_ITEMSETS, InputError, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions


def mine(
    data: Transactions,
    min_count: int,
    kind: str = "frequent",
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
) -> Itemsets:
    """The non-empty itemsets in at least `min_count` rows, in an order that depends on the data alone.

    Closed and maximal itemsets are found without listing the frequent ones, and `max_itemsets` then
    bounds the candidates.
    """
    if kind not in KINDS:
        raise InputError(f"The kind of itemsets must be one of {', '.join(KINDS)}, not {kind!r}.")
    if max_itemsets < 1:
        raise InputError(f"The limit on itemsets must be at least 1, not {max_itemsets}.")
    mode = FREQUENT if kind == "frequent" else NODES
    traces = limits.trace_within(data, min_count, mode, max_itemsets, progress)
    if traces is None:
        progress.report("Looking for a threshold that works")
        raise limits.refusal(data, min_count, mode, max_itemsets)
    found = Itemsets(*traces.decode(), data.names, len(data), min_count)
    if kind == "frequent":
        return found.as_all_of(data)
    # A node that is not closed (or maximal) always has another node exactly one item above it.
    return found.take(closed_mask(found) if kind == "closed" else maximal_mask(found.sets))


def negative_border(
    data: Transactions,
    frequent: Itemsets,
    floor: int = 0,
    max_itemsets: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
    tracer: Tracer | None = None,
) -> Itemsets:
    """The minimal infrequent itemsets with a support of `floor` or more. `frequent` is all of the data's.

    At floor 0, sparse data has a member for nearly every pair of frequent items. A `tracer` of the data
    spares making one.
    """
    min_count = frequent.min_count
    tracer = tracer or Tracer(data, min_count)
    traces = tracer.trace(min_count, NEAR_MISSES, max_itemsets + len(frequent), floor, progress)
    if traces is None:
        raise LimitError(
            f"The negative border at a count of {min_count:,} has over {max_itemsets:,} candidates. "
            "A higher threshold has fewer.",
            MORE_ITEMSETS,
        )
    misses, counts = traces.decode()
    minimal = outside_border_mask(misses, frequent.sets)
    rare = np.flatnonzero((data.item_counts >= floor) & (data.item_counts < min_count))
    return Itemsets(
        Sets.join(Sets.singletons(rare), misses.take(minimal)),
        np.concatenate([data.item_counts[rare], counts[minimal]]),
        data.names,
        len(data),
        min_count,
    )
