"""The pairs of a data's commonest items, whose lifts say what is ordinary there."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fih_toolbox.mining.counting import supports
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.caching import kept_with_its_argument
from fih_toolbox.model.transactions import Transactions

_COMMONEST = 50


class Pairs(NamedTuple):
    sets: Sets
    counts: Array

    def predicted(self, item_counts: Array, transactions: int) -> Array:
        """Each one's support if its items were unrelated."""
        return item_counts[self.sets.items].reshape(-1, 2).prod(axis=1) / max(1, transactions)


def _common_pairs(data: Transactions) -> Pairs:
    items = np.argsort(-data.item_counts, kind="stable")[:_COMMONEST]
    items = np.sort(items[data.item_counts[items] > 0]).astype(np.int32)
    both = items[np.stack(np.triu_indices(len(items), 1), axis=1)].ravel()
    sets = Sets(np.arange(0, len(both) + 1, 2), both)
    return Pairs(sets, supports(data.rows, sets))


common_pairs = kept_with_its_argument(_common_pairs)


def ordinary_lift(data: Transactions) -> Fraction:
    """Their median lift, rounded down to three decimals, and at least 1."""
    pairs = common_pairs(data)
    lifts = pairs.counts / pairs.predicted(data.item_counts, data.filled)
    return Fraction(math.floor(1000 * max(1, np.median(lifts) if len(lifts) else 1)), 1000)
