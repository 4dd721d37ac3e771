"""The support that an itemset's parts predict: s(X−a)·s(X−b)/s(X−a−b), over its pairs of items a and b."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.itemsets import Itemsets

_BLOCK_PAIRS = 1 << 20


class Surprise(NamedTuple):
    """For each itemset, how many standard deviations its support is above its prediction."""

    lowest: Array  #: Over its pairs of items.
    mean: Array
    highest: Array


class Predictor:
    """Predicts for itemsets of up to `longest` items whose subsets are all frequent."""

    def __init__(self, frequent: Itemsets, longest: int) -> None:
        self._parts = frequent.take(frequent.sets.lengths < longest)
        self._index = SetIndex(self._parts.sets)
        self._counts = np.append(self._parts.counts, frequent.transactions)  # Not found is the empty set.

    def can_predict(self, sets: Sets) -> Array:
        """Whether each itemset's subsets are all frequent."""
        return (sets.lengths == 1) | (sets.sums(self._index.find_subsets(sets) < 0) == 0)

    def predict(self, sets: Sets, cuts: Array | None = None, whole_rows: bool = False) -> Array:
        """Each itemset's mean prediction, once it has been taken out of `cuts` of its rows.

        Either `whole_rows` go, or its items share the deletions evenly. One item has no prediction: 0.
        """
        predicted = np.zeros(len(sets))
        for places, length, first, second, rest in self._parts_of(sets):
            if cuts is not None:
                each = cuts[places, None] / length
                spared = 0 if whole_rows else each
                first, second = first - (length * each - spared), second - (length * each - spared)
                rest = rest - (length * each - 2 * spared)
            predicted[places] = (first * second / np.maximum(rest, 1)).mean(axis=1)
        return predicted

    def surprise(self, itemsets: Itemsets) -> Surprise:
        found = Surprise(*np.zeros((3, len(itemsets))))
        for places, _, first, second, rest in self._parts_of(itemsets.sets):
            predicted = first * second / rest
            spread = np.sqrt(predicted * (1 - first / rest) * (1 - second / rest) + 1)
            z = (itemsets.counts[places, None] - predicted) / spread
            found.lowest[places], found.mean[places], found.highest[places] = z.min(1), z.mean(1), z.max(1)
        return found

    def _parts_of(self, sets: Sets) -> Iterator[tuple[Array, int, Array, Array, Array]]:
        """In blocks of one length: their places, the length, and s(X−a), s(X−b) and s(X−a−b) by pair."""
        lengths = sets.lengths
        for length in ascending(lengths[lengths > 1]).tolist():
            a, b = np.triu_indices(length, 1)
            all_places = np.flatnonzero(lengths == length)
            for places in np.array_split(all_places, 1 + len(all_places) * len(a) // _BLOCK_PAIRS):
                less_one = self._index.find_subsets(sets.take(places))
                less_two = self._index.find_subsets(self._parts.sets.take(less_one))
                ones = self._counts[less_one].reshape(-1, length).astype(np.float64)
                # With a gone, b is one place earlier.
                rest = self._counts[less_two.reshape(-1, length, length - 1)[:, a, b - 1]]
                yield places, length, ones[:, a], ones[:, b], rest
