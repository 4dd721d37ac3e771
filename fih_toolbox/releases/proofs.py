"""The secrets that released supports give away.

The rule is support(A ∪ B) ≥ support(A) + support(B) − support(A ∩ B).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.itemsets import Itemset, Itemsets
from fih_toolbox.model.set_ops import SetIndex, renumber
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.releases.wording import braced

# A and B are released with all their subsets, so neither can have more than half as many items.
_LONGEST = 62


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
        least = f"{braced(self.secret)} is provably in at least {self.lower_bound:,} transactions"
        return f"{least}: {first}, plus {second}, less {common}."

    def to_json(self) -> dict[str, Any]:
        supports = [one._asdict() for one in (self.first, self.second, self.common)]
        return {"items": self.secret, "lower_bound": self.lower_bound, "supports": supports}


def find_proofs(problem: Problem, released: Itemsets) -> tuple[Proof, ...]:
    """A proof for each secret that the rule puts at `hide_below` or more.

    A and B are first sought within the secret. Failing that, both may hold the other items of a frequent
    superset: among buyers of those, two items can be common that are rare overall.
    """
    prover, proofs = _Prover(released), []
    family, secrets = problem.frequent.sets, problem.secrets
    secrets = secrets.take((problem.secret_supports >= problem.hide_below) & (secrets.lengths <= _LONGEST))
    removed = family.take(~problem.is_ideal)
    above = RowIndex(removed, secrets.items)
    for k in range(len(secrets)):
        proof = prover.best(secrets[k], Sets.of([[]]))
        if proof is None or proof.lower_bound < problem.hide_below:
            supersets = removed.take(above.holders(secrets.between(k, k + 1)).items)
            proof = prover.best(secrets[k], supersets.keep(~np.isin(supersets.items, secrets[k])))
        if proof is not None and proof.lower_bound >= problem.hide_below:
            proofs.append(proof)
    return tuple(proofs)


class _Prover:
    def __init__(self, released: Itemsets) -> None:
        self._names = released.names
        self._same_ids = np.arange(len(released.names), dtype=np.int32)
        self._sets = Sets.join(released.sets, Sets.of([[]]))
        self._counts = np.append(released.counts, released.transactions)
        self._index = SetIndex(self._sets)

    def best(self, secret: Array, contexts: Sets) -> Proof | None:
        """The highest bound from two itemsets that are each one context plus a part of the secret."""
        keys, nodes = self._parts(secret, contexts)
        width, whole = len(secret), (1 << len(secret)) - 1
        # Widening A or B never lowers the bound, so only the largest parts need pairing.
        largest = np.ones(len(keys), np.bool_)
        for bit in range(width):
            largest[np.searchsorted(keys, keys[keys >> bit & 1 == 1] ^ 1 << bit)] = False
        tops = np.flatnonzero(largest)
        owners = keys[tops] >> width
        by_context = Sets(np.searchsorted(owners, np.arange(len(contexts) + 1)), tops)
        partners = by_context.take(owners)
        first, second = tops[partners.owners], partners.items
        covers = (first < second) & ((keys[first] | keys[second]) & whole == whole)
        if not covers.any():
            return None
        first, second = first[covers], second[covers]
        trios = nodes[np.array([first, second, np.searchsorted(keys, keys[first] & keys[second])])]
        trio = trios[:, np.argmax(np.array([1, 1, -1]) @ self._counts[trios])]
        supports = (Itemset(self._named(self._sets[node]), int(self._counts[node])) for node in trio)
        return Proof(self._named(secret), *supports)

    def _parts(self, secret: Array, contexts: Sets) -> tuple[Array, Array]:
        """The released itemsets of that form, in order of their keys: the context, then a bit an item."""
        nodes = self._index.find(contexts)
        keys, nodes = np.flatnonzero(nodes >= 0) << len(secret), nodes[nodes >= 0]
        for bit, item in enumerate(secret):
            sets = self._sets.take(nodes)
            offsets = sets.offsets + np.arange(len(sets) + 1)
            found = self._index.find(
                renumber(offsets, np.insert(sets.items, sets.offsets[1:], item), self._same_ids)
            )
            keys, nodes = np.append(keys, keys[found >= 0] | 1 << bit), np.append(nodes, found[found >= 0])
        order = np.argsort(keys)
        return keys[order], nodes[order]

    def _named(self, items: Array) -> tuple[str, ...]:
        return tuple(self._names[item] for item in items)
