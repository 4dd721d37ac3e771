"""The secrets that released supports give away.

The rule is support(A ∪ B) ≥ support(A) + support(B) − support(A ∩ B).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.arrays.kernel import i64, kernel
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemset
from fih_toolbox.model.phrases import braced
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.tree import Tree

# A key packs a context's number above a bit for each item. Covering a longer itemset would take an A or a B
# of 25 items, whose subsets alone are more than can be mined.
_LONGEST, _CONTEXTS_AT_ONCE = 48, 1 << 14


@dataclass(frozen=True)
class Proof:
    """`first` and `second` together hold the secret. `common` is what they share, perhaps nothing."""

    secret: tuple[str, ...]
    first: Itemset
    second: Itemset
    common: Itemset

    @property
    def lower_bound(self) -> int:
        return self.first.count + self.second.count - self.common.count

    def sentence(self) -> str:
        first, second, common = (
            f"{count:,} for {braced(items) if items else 'all transactions'}"
            for items, count in (self.first, self.second, self.common)
        )
        least = f"{braced(self.secret)} can be proved to be in at least {self.lower_bound:,} transactions"
        return f"{least}: {first}, plus {second}, less {common}."

    def to_json(self) -> dict[str, Any]:
        supports = [one._asdict() for one in (self.first, self.second, self.common)]
        return {"items": self.secret, "lower_bound": self.lower_bound, "supports": supports}


class Prover:
    """Finds proofs from `counts`, which has the released support of each node of the tree, or 0."""

    def __init__(self, data: Transactions, tree: Tree, counts: Array, transactions: int) -> None:
        self._data, self._tree = data, tree
        self._same_ids = np.arange(len(data.names), dtype=np.int32)
        # The empty set follows the nodes, and the last place is for what is not found.
        self._empty, self._counts = len(counts), np.append(counts, [transactions, 0])

    def proofs(self, missing: Sets, least: int, progress: Progress = SILENT) -> tuple[Proof, ...]:
        """A proof for each of these unreleased itemsets that the rule puts at `least` or more."""
        missing = missing.take(missing.lengths <= _LONGEST)
        proofs = list[Proof]()
        if not len(missing):
            return ()
        above = RowIndex(self._tree.sets, missing.items)
        for k in range(len(missing)):
            progress.report("Looking for what the counts prove", k / len(missing))
            proofs += islice(
                (one for one in self._attempts(missing[k], above) if one.lower_bound >= least), 1
            )
        return tuple(proofs)

    def _attempts(self, secret: Array, above: RowIndex) -> Iterator[Proof]:
        """A and B are first sought within the secret.

        Failing that, both may hold a *context*, the other items of a frequent superset: among buyers of
        those, two items can be common that are rare overall.
        """
        if not (proof := self._best(secret, Sets.of([[]]), np.array([self._empty]))):
            return  # No two released itemsets cover it, and a context would not change that.
        yield proof
        supersets = above.holders(Sets.of([secret])).items
        for start in range(0, len(supersets), _CONTEXTS_AT_ONCE):
            block = self._tree.sets.take(supersets[start : start + _CONTEXTS_AT_ONCE])
            if proof := self._best(secret, *self._released(block.keep(~np.isin(block.items, secret)))[:2]):
                yield proof

    def _best(self, secret: Array, contexts: Sets, nodes: Array) -> Proof | None:
        """The highest bound from two itemsets that are each one context plus a part of the secret."""
        keys = np.arange(len(contexts)) << len(secret)
        sets = contexts
        for bit, item in enumerate(secret):
            offsets = sets.offsets + np.arange(len(sets) + 1)
            items = np.insert(sets.items, sets.offsets[1:], item)
            longer, found, picked = self._released(renumber(offsets, items, self._same_ids))
            keys, nodes = np.append(keys, keys[picked] | 1 << bit), np.append(nodes, found)
            sets = Sets.join(sets, longer)
        order = np.argsort(keys)
        keys, counts = keys[order], self._counts[nodes[order]]
        # Widening A or B never lowers the bound, so only the largest parts need pairing.
        largest = np.ones(len(keys), np.bool_)
        for bit in range(len(secret)):
            largest[np.searchsorted(keys, keys[keys >> bit & 1 == 1] ^ 1 << bit)] = False
        trio = _best_cover(keys, counts, np.flatnonzero(largest), len(secret))
        if trio[0] < 0:
            return None
        named = self._data.named
        return Proof(named(secret), *(Itemset(named(sets[order[k]]), int(counts[k])) for k in trio))

    def _released(self, sets: Sets) -> tuple[Sets, Array, Array]:
        """Those of the sets that are released, their nodes, and the mask that picks them."""
        nodes = self._tree.index.find(sets)
        picked = self._counts[nodes] > 0
        return sets.take(picked), nodes[picked], picked


@kernel
def _best_cover(keys: Array, counts: Array, tops: Array, width: int) -> tuple[int, int, int]:
    """The two `tops` of one context that have all the bits and the highest bound, and their common part."""
    whole, best, highest = (1 << width) - 1, (-1, -1, -1), -(1 << 62)
    for at in range(len(tops)):
        first = tops[at]
        for second in tops[at + 1 :]:
            if keys[second] >> width != keys[first] >> width:
                break
            if (keys[first] | keys[second]) & whole == whole:
                common, end = i64(0), first
                while common < end:
                    middle = (common + end) // 2
                    if keys[middle] < keys[first] & keys[second]:
                        common = middle + 1
                    else:
                        end = middle
                bound = counts[first] + counts[second] - counts[common]
                if bound > highest:
                    best, highest = (first, second, common), bound
    return best
