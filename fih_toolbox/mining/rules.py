"""Association rules, read off the frequent itemsets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.errors import MORE_ITEMSETS, FihError, LimitError, Remedy
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress

if TYPE_CHECKING:
    import pandas

_BLOCK = 1 << 17


class AssociationRule(NamedTuple):
    antecedent: tuple[str, ...]
    consequent: tuple[str, ...]
    count: int  # type: ignore[assignment]  # The name that the JSON uses; tuple.count is no loss.
    confidence: float
    lift: float


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """Rule `k` is `left[k] -> right[k]`, and `whole[k]` is the two together. All are places in `frequent`."""

    frequent: Itemsets
    whole: Array
    left: Array
    right: Array

    def __len__(self) -> int:
        return len(self.whole)

    def __repr__(self) -> str:
        return f"<{len(self):,} rules, at count {self.frequent.min_count:,}>"

    def __iter__(self) -> Iterator[AssociationRule]:
        for start in range(0, len(self), _BLOCK):
            some = self.take(slice(start, start + _BLOCK))
            left, right = (
                [one.items for one in self.frequent.take(side)] for side in (some.left, some.right)
            )
            yield from map(
                AssociationRule,
                left,
                right,
                some.counts.tolist(),
                some.confidences.tolist(),
                some.lifts.tolist(),
            )

    @property
    def counts(self) -> Array:
        return self.frequent.counts[self.whole]

    @cached_property
    def confidences(self) -> Array:
        return self.counts / self.frequent.counts[self.left]

    @cached_property
    def lifts(self) -> Array:
        return self.confidences / (self.frequent.counts[self.right] / self.frequent.transactions)

    def take(self, which: Array | slice) -> "Rules":
        """The rules that a mask picks, or those at some indices."""
        return replace(self, whole=self.whole[which], left=self.left[which], right=self.right[which])

    def by_confidence(self) -> "Rules":
        """The same rules, with the most confident first, then the most frequent."""
        return self.take(np.lexsort((-self.counts, -self.confidences)))

    def to_pandas(self) -> "pandas.DataFrame":
        """A DataFrame with the columns of mlxtend's `association_rules`, and `count`."""
        try:
            import pandas
        except ImportError:
            raise FihError("to_pandas() needs pandas: pip install pandas") from None
        is_side = np.zeros(len(self.frequent), np.bool_)
        is_side[self.left] = is_side[self.right] = True
        sides = np.empty(len(self.frequent), object)
        sides[is_side] = [frozenset(one.items) for one in self.frequent.take(is_side)]
        shares = self.frequent.counts / max(1, self.frequent.transactions)
        both, left, right, confidence = (
            shares[self.whole],
            shares[self.left],
            shares[self.right],
            self.confidences,
        )
        leverage = both - left * right
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = np.maximum(both * (1 - left), left * (right - both))
            columns = {
                "antecedents": sides[self.left],
                "consequents": sides[self.right],
                "antecedent support": left,
                "consequent support": right,
                "support": both,
                "confidence": confidence,
                "lift": self.lifts,
                "representativity": np.ones(len(self)),
                "leverage": leverage,
                "conviction": np.where(confidence < 1, (1 - right) / (1 - confidence), np.inf),
                "zhangs_metric": np.where(spread == 0, 0, leverage / spread),
                "jaccard": both / (left + right - both),
                "certainty": np.where(right == 1, 0, (confidence - right) / (1 - right)),
                "kulczynski": (confidence + both / right) / 2,
                "count": self.counts,
            }
        return pandas.DataFrame(columns, copy=False)


def least_counts(left_counts: Array, confidence: Fraction) -> Array:
    """For each antecedent's support, the least support at which a rule has this confidence. It is exact."""
    fits = int(left_counts.max(initial=0)) * confidence.numerator < 2**62 and confidence.denominator < 2**62
    scaled = left_counts.astype(np.int64 if fits else object) * confidence.numerator
    return (-(-scaled // confidence.denominator)).astype(np.int64)


class SimpleRules:
    """The rules with one item on the right: one for each entry of `frequent.sets.items`."""

    def __init__(self, frequent: Itemsets) -> None:
        self.index = SetIndex(frequent.sets)
        self.whole = frequent.sets.owners
        #: -1 for an itemset of one item, which makes no rule.
        self.left = self.index.find_subsets(frequent.sets)

    def holding(self, counts: Array, min_count: int, confidence: Fraction) -> Array:
        """For each, whether it can be mined when the itemsets have these supports."""
        needed = np.maximum(least_counts(counts, confidence), min_count)
        return (counts[self.whole] >= needed[self.left]) & (self.left >= 0)


def find_rules(
    frequent: Itemsets,
    confidence: Fraction,
    one_item: bool = False,
    most: int = MAX_ITEMSETS,
    progress: Progress = SILENT,
) -> Rules:
    """`frequent` is all the frequent itemsets. With `one_item`, only the rules with one item on the right.

    Moving an item to the right can only lower a confidence, so each rule grows from one that holds.
    """
    sets, counts, simple = frequent.sets, frequent.counts, SimpleRules(frequent)
    needed, alone = least_counts(counts, confidence), np.zeros(len(frequent.names), np.int32)
    singles = np.flatnonzero(sets.lengths == 1)
    alone[sets.items[sets.offsets[singles]]] = singles
    entries = np.flatnonzero(simple.holding(counts, frequent.min_count, confidence))
    parts = [Rules(frequent, simple.whole[entries], simple.left[entries], alone[sets.items[entries]])]
    total, waiting = len(entries), [] if one_item else list(parts)
    while waiting and total <= most:
        progress.report(f"Found {total:,} rules")
        rules = waiting.pop()
        if len(rules) > _BLOCK:
            waiting.append(rules.take(slice(_BLOCK, None)))
        if len(grown := _grown(rules.take(slice(_BLOCK)), simple, needed)):
            parts.append(grown)
            waiting.append(grown)
            total += len(grown)
    if total > most:
        remedies = [] if one_item else [Remedy("For those with one item on the right", {"one_item": True})]
        cause = f"There are more than {most:,} rules. A higher support or confidence gives fewer."
        raise LimitError(cause, *remedies, MORE_ITEMSETS)
    columns = zip(*((part.whole, part.left, part.right) for part in parts), strict=True)
    return Rules(frequent, *map(np.concatenate, columns))


def _grown(rules: Rules, simple: SimpleRules, needed: Array) -> Rules:
    """The rules that hold once an item goes from the left to the end of the right."""
    sets, counts = rules.frequent.sets, rules.frequent.counts
    entries = sets.positions(rules.left)
    parents = np.repeat(np.arange(len(rules)), sets.offsets[rules.left + 1] - sets.offsets[rules.left])
    is_later = sets.items[entries] > sets.items[sets.offsets[rules.right + 1] - 1][parents]
    entries, parents = entries[is_later], parents[is_later]
    left = simple.left[entries]
    holds = (left >= 0) & (counts[rules.whole[parents]] >= needed[left])
    entries, parents = entries[holds], parents[holds]
    right = sets.take(rules.right[parents])
    longer = Sets(
        offsets_of(right.lengths + 1), np.insert(right.items, right.offsets[1:], sets.items[entries])
    )
    return Rules(rules.frequent, rules.whole[parents], left[holds], simple.index.find(longer))
