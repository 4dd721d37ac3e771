"""Constraint-based border revision."""

import numpy as np

from fih_toolbox.borders.levels import as_sets, candidates, check_size
from fih_toolbox.borders.task import Task
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.kernel import kernel
from fih_toolbox.model.set_ops import SetIndex, renumber, transpose
from fih_toolbox.model.sets import Array, Sets

_TOO_MANY = "The constraint method finds"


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
    index, is_term = RowIndex(rows, np.arange(len(items), dtype=np.int32)), SetIndex(terms)
    below, level = Sets.singletons(np.arange(len(items))), _pairs(task, rows, terms, len(items))
    border, found = [], len(items) + len(level)
    while True:
        covered = np.zeros(len(below), np.bool_)
        covered[SetIndex(below).find_subsets(as_sets(level))] = True
        border.append(below.take(~covered))
        if not len(level):
            break
        below, blocks = as_sets(level), []
        for block in candidates(level):
            task.progress.report(f"Counting candidates of {block.shape[1]} items")
            allowed = block[is_term.find(as_sets(block)) < 0]
            blocks.append(allowed[index.supports(as_sets(allowed)) >= task.min_count])
            found += len(blocks[-1])
            check_size(found, task.max_itemsets, _TOO_MANY)
        level = np.concatenate(blocks)
    ranked = Sets.join(*border)
    return renumber(ranked.offsets, ranked.items, items)


def _pairs(task: Task, rows: Sets, terms: Sets, count: int) -> Array:
    """Nearly every pair of items is a candidate, so they are counted an item at a time and never listed."""
    by_item, barred = transpose(rows, count), terms.take(terms.lengths == 2).items.reshape(-1, 2)
    counts, pairs, found = np.zeros(count, np.int64), [np.zeros((0, 2), np.int32)], count
    for item in range(count):
        task.progress.report("Counting candidates of 2 items", item / count)
        counts[item:] = 0
        counts[barred[barred[:, 0] == item, 1]] = -1
        _count_partners(rows.offsets, rows.items, by_item[item], item, counts)
        partners = np.flatnonzero(counts[item:] >= task.min_count)
        pairs.append(np.full((len(partners), 2), item, np.int32))
        pairs[-1][:, 1] += partners
        found += len(partners)
        check_size(found, task.max_itemsets, _TOO_MANY)
    return np.concatenate(pairs)


@kernel
def _count_partners(offsets: Array, items: Array, rows: Array, item: int, counts: Array) -> None:
    """Count the items after `item` in these rows, which hold it. A count of -1 marks one not to count."""
    for row in rows:
        k = offsets[row + 1] - 1
        while items[k] > item:
            counts[items[k]] += counts[items[k]] >= 0
            k -= 1
