"""Level-wise border revision."""

import numpy as np

from fih_toolbox.borders.levels import as_sets
from fih_toolbox.borders.task import Task
from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.mining.families import maximal_mask, superset_mask
from fih_toolbox.model.arrays.set_index import distinct
from fih_toolbox.model.arrays.sets import Array, Sets


def revise(task: Task) -> Sets:
    """Replace each member of the original positive border that holds a secret by its subsets, longest first.

    Source: Verykios, Stavropoulos, Zorkadis and Elmagarmid's slides, "A Constraint-Based Model for the
    Frequent Itemset Hiding Problem", give it as the method to compare with.
    Cost: mining the maximal itemsets, then a search of the border for each subset tried. It never lists
    the frequent itemsets.
    """
    mined = task.mined
    terms = task.terms()
    terms = terms.take(np.argsort(terms.lengths, kind="stable"))
    if mined is None:
        original = task.mine("maximal").sets
    else:
        original = mined.sets.take(maximal_mask(mined.sets, task.progress))
    spoiled = superset_mask(original, terms)
    border, waiting = original.take(~spoiled), original.take(spoiled)
    level = Sets.of([])
    top = int(waiting.lengths.max(initial=0))
    for size in range(top, 0, -1):
        task.progress.report("Revising the border", 1 - size / top)
        level = distinct(Sets.join(level, waiting.take(waiting.lengths == size)))
        held = holders(level, terms)
        secret_of = np.full(len(level), len(terms))
        np.minimum.at(secret_of, held.items, held.owners)
        clean = secret_of == len(terms)
        tried = level.take(clean)
        border = Sets.join(border, tried.take(supports(border, tried) == 0))
        secrets = terms.take(secret_of[~clean])
        task.check_size(len(border) + len(secrets.items))
        level = _without_one(level.take(~clean).items.reshape(-1, size), secrets)
    return border


def _without_one(level: Array, secrets: Sets) -> Sets:
    """Each itemset less each item of its secret in turn. Every clean subset is inside one of those."""
    copies = level[secrets.owners]
    return as_sets(copies[copies != secrets.items[:, None]].reshape(len(copies), level.shape[1] - 1))
