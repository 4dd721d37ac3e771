"""The itemsets of one length that could be hidden, cut into groups without regard to which are secret."""

import math

import numpy as np

from fih_toolbox.hiding.cover.prediction import Predictor
from fih_toolbox.hiding.cover.vicinity import Vicinity
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.transactions import Transactions

# Going deeper may cost a secret about this share of the patterns.
_DEPTH_BUDGET = 0.0008
# A ceiling is drawn from the supports of this many crowds of look-alikes. With fewer, its rank would mark it.
_CROWDS_DRAWN_FROM = 3


def companions_needed(crowd: int, secrets: int) -> int:
    """How many other itemsets cover some secrets that are alike. Two secrets may share one."""
    return max(crowd - 1, math.ceil(secrets * (crowd - 1) / 2))


class Pool:
    """An itemset's *rank* is its place in `itemsets`, where the highest prediction comes first.

    A *group* is the fewest neighbours that give each other a full crowd, with the look-alikes that they have.
    """

    def __init__(
        self,
        data: Transactions,
        vicinity: Vicinity,
        predictor: Predictor,
        secrets: Sets,
        hidden: Sets,
        settings: Settings,
    ) -> None:
        """`secrets` are of one length. Whatever holds one of the shorter `hidden` itemsets will not show."""
        self._crowd, self._top, length = settings.crowd, vicinity.level - 1, len(secrets[0])

        def showing(found: Itemsets) -> Itemsets:
            found = found.take(found.sets.lengths == length)
            return found.take(~superset_mask(found.sets, hidden))

        pool = showing(vicinity.frequent)
        pool = pool.take(may_be_hidden(data, pool.sets, settings))
        cuts = pool.counts - self._top
        if settings.edit == "move" and length == 2:  # Moves give a pair's items back much of what they lose.
            cuts = cuts // 2
        predicted = predictor.predict(pool.sets, cuts, settings.edit == "rows")
        # Ties go by the items, since the miner's order is its own affair.
        order = np.lexsort((*pool.sets.items.reshape(-1, length).T, -predicted))
        self.itemsets, self._predicted = pool.take(order), predicted[order]
        #: The secrets' ranks.
        self.secrets = SetIndex(self.itemsets.sets).find(secrets)
        start, end = vicinity.alike(np.sort(self._predicted[self.secrets]), self._predicted)
        self._secrets_alike = end - start

        self._nearest = np.sort(vicinity.near.counts[vicinity.near.sets.lengths >= min(2, length)])[::-1]
        near = showing(vicinity.near)
        predicted = predictor.predict(near.sets)
        order = np.argsort(predicted, kind="stable")
        self._near_supports, self._near_predicted = near.counts[order], predicted[order]
        self._starts, self._ends = vicinity.alike(self._near_predicted, self._predicted)
        self._look_alikes = self._ends - self._starts

        depth = _affordable_depth(vicinity.frequent, self._crowd)
        self._deepest = max(0, self._top - depth)
        # One that is above all its look-alikes would head a recipient's list, so the further above it is,
        # the fewer of them count. On dense data, the patterns that are lost anyway make up for that.
        if depth >= self._top // 10:
            ratios = (self._predicted + 1) / (self._near_predicted.max(initial=0) + 1)
            closeness = 1 - np.log(ratios) / math.log(vicinity.tolerance)
            counted = np.ceil((self._crowd - 2) * closeness).clip(0, self._crowd // 2).astype(np.int64)
            self._look_alikes = np.where(
                ratios > 1, np.minimum(self._look_alikes, counted), self._look_alikes
            )
        self._coin = (data.digest[0] + settings.seed) % 2
        # A decoy of one item would take a whole product away.
        self._has_decoys = length > 1
        self._bounds = _cut(self._look_alikes, self._crowd if self._has_decoys else 1)

    def choose_decoys(self) -> tuple[Array, list[range]]:
        """The ranks of the decoys and, for each secret, the span of ranks that it is hidden in."""
        bounds, secrets = self._bounds, np.sort(self.secrets)
        is_hidden, spans = np.zeros(len(self.itemsets), np.bool_), []
        groups = bounds.searchsorted(self.secrets, "right") - 1
        for group in groups:
            is_hidden[bounds[group] : bounds[group + 1]] = True
        for rank, group in zip(self.secrets, groups, strict=True):
            first, last = group, group + 1
            # Another secret is not cover, so a group that has several takes in its neighbours.
            while self._has_decoys and last - first < len(bounds) - 1:
                count = int(secrets.searchsorted(bounds[last]) - secrets.searchsorted(bounds[first]))
                others = bounds[last] - bounds[first] - count + self._look_alikes[rank]
                if others >= companions_needed(self._crowd, count):
                    break
                # A group that is hidden already is free. Otherwise the side is drawn, or it would be a clue.
                is_above_free = first > 0 and is_hidden[bounds[first] - 1]
                is_below_free = last < len(bounds) - 1 and is_hidden[bounds[last]]
                goes_up = is_above_free if is_above_free != is_below_free else (self._coin + group) % 2
                if last == len(bounds) - 1 or (first > 0 and goes_up):
                    first -= 1
                else:
                    last += 1
            is_hidden[bounds[first] : bounds[last]] = True
            spans.append(range(bounds[first], bounds[last]))
        is_hidden[secrets] = False
        return np.flatnonzero(is_hidden), spans

    def ceiling_ranges(self, decoys: Array, spans: list[range]) -> dict[int, tuple[int, int]]:
        """By rank, for the secrets and what `choose_decoys` gave.

        Those that share a span of several groups share a range, or its secrets could lie above its decoys.
        """
        ranges = {rank: self._ceiling_range(rank) for rank in (*self.secrets.tolist(), *decoys.tolist())}
        for rank, span in sorted(zip(self.secrets.tolist(), spans, strict=True), reverse=True):
            if self._bounds.searchsorted(span.stop) - self._bounds.searchsorted(span.start) > 1:
                ranges.update(dict.fromkeys(span, self._ceiling_range(rank)))
        return ranges

    def _ceiling_range(self, rank: int) -> tuple[int, int]:
        """The lowest and highest supports at which it is among the look-alikes that its crowd counts on."""
        crowd, top = self._crowd, self._top
        group = self._bounds.searchsorted(rank, "right")
        mates = int(self._bounds[group] - self._bounds[group - 1]) - 1
        noise = math.isqrt(top)
        if mates >= crowd - 1 or not self._look_alikes[rank]:
            lowest, highest = top - noise, top
        else:
            alike = slice(self._starts[rank], self._ends[rank])
            # What each look-alike's support would be, were it predicted as much as this one. Upwards only
            # half of that is allowed, since the threshold bounds them all.
            scales = (self._predicted[rank] + 1) / (self._near_predicted[alike] + 1)
            levels = np.sort(self._near_supports[alike] * np.minimum(scales, np.sqrt(scales)))[::-1]
            # Some must stay above it, and some below.
            above = companions_needed(crowd, int(self._secrets_alike[rank]))
            first = min(above, len(levels) // 2)
            last = max(first, min(above + _CROWDS_DRAWN_FROM * crowd, len(levels) - crowd // 2))
            highest = top - noise // 3 if mates else min(int(levels[first]), self._nearest[: above + 1][-1])
            lowest = max(0, min(int(levels[last]), highest - noise))
        if lowest < self._deepest:
            return self._deepest, int(max(highest, (self._deepest + top + 1) // 2))
        return int(lowest), int(highest)


@kernel
def _cut(look_alikes: Array, crowd: int) -> Array:
    """The bounds of the smallest groups in which each member has a full crowd."""
    bounds, groups, start = np.zeros(len(look_alikes) + 1, np.int64), 0, 0
    fewest = crowd
    for rank in range(len(look_alikes)):
        fewest = min(fewest, look_alikes[rank])
        if rank + 1 - start + fewest >= crowd:
            groups += 1
            bounds[groups] = start = rank + 1
            fewest = crowd
    groups = max(groups, 1)
    bounds[groups] = len(look_alikes)  # Those left over join the last group.
    return bounds[: groups + 1]


def may_be_hidden(data: Transactions, sets: Sets, settings: Settings) -> Array:
    """No itemset that is to be kept is a decoy, nor is a part of one, or one that is all protected."""
    allowed = sets.sums(~np.isin(sets.items, data.ids(settings.protect))) > 0
    if settings.keep:
        allowed &= supports(Sets.of(map(data.ids, settings.keep)), sets) == 0
    return allowed


def _affordable_depth(frequent: Itemsets, crowd: int) -> int:
    """How far under the threshold a secret may go.

    Each deletion lowers a share of the patterns in its row, and about one in σ of those is lost by it. On
    sparse data that is next to nothing. On dense data, a few more deletions double the side effects.
    """
    lost_a_deletion = frequent.counts.sum() / frequent.transactions / frequent.min_count
    return int(max(crowd - 1, _DEPTH_BUDGET * len(frequent)) / lost_a_deletion)
