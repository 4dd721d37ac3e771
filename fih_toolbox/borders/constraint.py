"""Constraint-based border revision."""

import numpy as np

from fih_toolbox.borders.levels import ItemsetLevel
from fih_toolbox.borders.task import Task
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.arrays.kernel import i64, kernel, prefetch
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import renumber, tally, transpose
from fih_toolbox.model.arrays.sets import Array, Sets

_AHEAD = 12


def revise(task: Task) -> Sets:
    """Apriori, in which a candidate must also falsify every term of the secrets' DNF formula.

    That constraint is antimonotone, so refusing the terms themselves is enough: a superset of one then lacks
    a subset, and is never generated. No itemset that holds a secret is counted.

    Source: Verykios, Stavropoulos, Zorkadis and Elmagarmid, "A Constraint-Based Model for the Frequent
    Itemset Hiding Problem".
    Cost: a count of each ideal itemset and of each member of their negative border. It mines nothing else.
    """
    items = task.ranked_items()
    rows, terms = task.by_rank(task.data.rows, items, whole=False), task.by_rank(task.terms(), items)
    index = RowIndex(rows, np.arange(len(items), dtype=np.int32))
    is_term = SetIndex(terms)
    below = Sets.singletons(np.arange(len(items)))
    level = ItemsetLevel.of_pairs(_pairs(task, rows, terms, len(items)))
    found = len(items) + len(level.items)
    border = []
    while True:
        border.append(below.take(tally(level.subsets.ravel(), len(below)) == 0))
        if not len(level.items):
            break
        below = level.sets
        blocks = []
        for block in level.candidates():
            size = block.items.shape[1]
            task.progress.report(f"Counting candidates of {size} items")
            allowed = block.take(is_term.find(block.sets) < 0) if size in terms.lengths else block
            blocks.append(allowed.take(index.supports(allowed.sets) >= task.min_count))
            found += len(blocks[-1].items)
            task.check_size(found)
        level = ItemsetLevel.join(blocks)
    ranked = Sets.join(*border)
    return renumber(ranked.offsets, ranked.items, items)


def _pairs(task: Task, rows: Sets, terms: Sets, count: int) -> Array:
    """Nearly every pair of items is a candidate, so they are counted an item at a time and never listed."""
    by_item = transpose(rows, count)
    barred = terms.take(terms.lengths == 2).items.reshape(-1, 2)
    counts = np.zeros(count, np.int64)
    pairs = [np.zeros((0, 2), np.int32)]
    found = count
    for item in range(count):
        task.progress.report("Counting candidates of 2 items", item / count)
        counts[item:] = 0
        counts[barred[barred[:, 0] == item, 1]] = -1
        _count_partners(rows.offsets, rows.items, by_item[item], item, counts)
        partners = np.flatnonzero(counts[item:] >= task.min_count)
        pairs.append(np.full((len(partners), 2), item, np.int32))
        pairs[-1][:, 1] += partners
        found += len(partners)
        task.check_size(found)
    return np.concatenate(pairs)


@kernel
def _count_partners(offsets: Array, items: Array, rows: Array, item: int, counts: Array) -> None:
    """Count the items after `item` in these rows, which hold it. A count of -1 marks one not to count."""
    for at in range(len(rows)):
        if at + 2 * _AHEAD < len(rows):  # The rows lie far apart in memory.
            prefetch(offsets, i64(rows[at + 2 * _AHEAD] + 1))
            prefetch(items, offsets[rows[at + _AHEAD] + 1] - 1)
        k = offsets[rows[at] + 1] - 1
        while items[k] > item:
            counts[items[k]] += counts[items[k]] >= 0
            k -= 1
