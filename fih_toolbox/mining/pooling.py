"""Count families of items, by giving each an item of its own in every row that holds a member."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.model.arrays.set_ops import renumber, transpose
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.statements import Ids, Pattern, Term
from fih_toolbox.model.transactions import Transactions

# No reader gives a name that starts with this, so the families' items stay last in code-point order.
_LAST_LETTER = "\U0010ffff"


class Pooling:
    """Family `k` of those in some patterns is the item `first + k`."""

    def __init__(self, patterns: Iterable[Pattern], first: int) -> None:
        """`first` is above every item's id."""
        found = {term.members: term for pattern in patterns for term in pattern if len(term.members) > 1}
        self.first, self.families = first, [found[members] for members in sorted(found)]
        self._ids: dict[Ids, int] = {term.members: first + k for k, term in enumerate(self.families)}

    def item(self, term: Term) -> int:
        return self._ids.get(term.members, term.members[0])

    def sets(self, patterns: Iterable[Pattern]) -> Sets:
        return Sets.of(map(self.item, pattern) for pattern in patterns)

    def pattern(self, items: Iterable[int]) -> Pattern:
        """The reverse of `sets`."""
        terms = (Term((item,)) if item < self.first else self.families[item - self.first] for item in items)
        return tuple(sorted(terms))

    def members(self, items: Array) -> Sets:
        """For each id, the real items that it stands for."""
        own = Sets.singletons(np.arange(self.first))
        return Sets.join(own, Sets.of(term.members for term in self.families)).take(items)

    def rows(self, rows: Sets, dropped: Sequence[int] = ()) -> Sets:
        """The rows with their families' items added, and without the items in `dropped`."""
        if not self.families:
            return rows
        families_of = transpose(Sets.of(term.members for term in self.families), self.first)
        ids, is_kept = np.arange(self.first), np.ones(self.first, np.bool_)
        is_kept[list(dropped)] = False
        becomes = Sets(
            offsets_of(families_of.lengths + 1),
            np.insert(families_of.items + np.int32(self.first), families_of.offsets[:-1], ids),
        )
        new_ids = np.append(np.where(is_kept, ids, -1), self.first + np.arange(len(self.families)))
        each = becomes.take(rows.items)
        return renumber(each.offsets[rows.offsets], each.items, new_ids)

    def data(self, data: Transactions, dropped: Sequence[int] = ()) -> Transactions:
        if not self.families:
            return data
        written = tuple(term.written for term in self.families)
        names = tuple(f"{_LAST_LETTER}{k:09}" for k in range(len(written)))
        return Transactions(self.rows(data.rows, dropped), data.names + names, data.labels + written)


def _pooled(rows: Sets, patterns: Sequence[Pattern]) -> tuple[Sets, Sets]:
    if all(len(term.members) == 1 for pattern in patterns for term in pattern):
        return rows, Sets.of((term.members[0] for term in pattern) for pattern in patterns)
    highest = max(term.members[-1] for pattern in patterns for term in pattern)
    pooling = Pooling(patterns, 1 + max(highest, int(rows.items.max(initial=0))))
    return pooling.rows(rows), pooling.sets(patterns)


def pattern_supports(rows: Sets, patterns: Sequence[Pattern]) -> Array:
    """How many rows hold each pattern."""
    return supports(*_pooled(rows, patterns))


def pattern_holders(rows: Sets, patterns: Sequence[Pattern]) -> Sets:
    """For each pattern, the rows that hold it."""
    return holders(*_pooled(rows, patterns))


def by_family(data: Transactions, families: Mapping[str, Ids]) -> Transactions:
    """The data at the family level: each member is replaced by its families, named as in `[pastry]`."""
    written: dict[int, list[str]] = {}
    for name, members in families.items():
        for item in members:
            written.setdefault(item, []).append(f"[{name}]")
    if not written:
        return data
    becomes = [written.get(item, [name]) for item, name in enumerate(data.names)]
    ids = {name: k for k, name in enumerate(sorted({name for names in becomes for name in names}))}
    each = Sets.of(map(ids.__getitem__, names) for names in becomes).take(data.rows.items)
    rows = renumber(each.offsets[data.rows.offsets], each.items, np.arange(len(ids)))
    labels = dict(zip(data.names, data.labels, strict=True))
    return Transactions(rows, tuple(ids), data.descriptions and tuple(labels.get(name, name) for name in ids))
