"""What a recipient can list around a threshold. Cover is planned on it, and exposure is measured on it."""

from dataclasses import dataclass, replace

from fih_toolbox.mining.change import Change
from fih_toolbox.mining.families import outside_border_mask
from fih_toolbox.mining.limits import trace_within
from fih_toolbox.mining.miner import negative_border
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.caching import kept_with_its_argument
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.transactions import Transactions

# Two predictions are about the same within this share, and this many times the noise of a count.
_ALIKE_SHARE, _ALIKE_NOISE = 0.28, 0.7


@dataclass(frozen=True, eq=False)
class Vicinity:
    frequent: Itemsets
    near: Itemsets  #: The negative border, down to a support of `floor`.

    @property
    def level(self) -> int:
        return self.frequent.min_count

    @property
    def floor(self) -> int:
        return _floor(self.level)

    @property
    def tolerance(self) -> float:
        """Two predictions are about the same if neither is over this many times the other."""
        return 1 + _ALIKE_SHARE + _ALIKE_NOISE / self.level**0.5

    def alike(self, in_order: Array, predicted: Array, leeway: float = 1.0) -> tuple[Array, Array]:
        """For each of `predicted`, where those that are about the same start and end among `in_order`."""
        factor = 1 + leeway * (self.tolerance - 1)
        return in_order.searchsorted(predicted / factor), in_order.searchsorted(predicted * factor, "right")

    def after(self, change: Change, longest: int) -> "Vicinity":
        """Its itemsets of up to `longest` items after deletions. Supports only fall, so nothing is mined."""
        both = Itemsets.join(*(one.take(one.sets.lengths <= longest) for one in (self.frequent, self.near)))
        both = replace(both, counts=change.supports_after(both.sets, both.counts))
        frequent = both.take(both.counts >= self.level)
        near = both.take((both.counts < self.level) & (both.counts >= self.floor))
        return Vicinity(frequent, near.take(outside_border_mask(near.sets, frequent.sets)))


def _floor(level: int) -> int:
    return (level + 1) // 2


_known = kept_with_its_argument(lambda _: dict[int, Itemsets]())


def vicinity_of(
    data: Transactions, frequent: Itemsets, level: int, max_itemsets: int, progress: Progress
) -> Vicinity | None:
    """`frequent` spares some mining if it is at `level`. None if there are too many itemsets to list."""
    if level != frequent.min_count:
        if (traces := trace_within(data, level, FREQUENT, max_itemsets, progress)) is None:
            return None
        frequent = Itemsets(*traces.decode(), data.names, len(data), level)
    known = _known(data)  # The border at a threshold holds for any secrets.
    if (near := known.get(level)) is None:
        try:
            near = negative_border(data, frequent, _floor(level), max_itemsets, progress)
        except LimitError:
            return None
        known.clear()
        known[level] = near
    return Vicinity(frequent, near)
