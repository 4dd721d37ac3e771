"""A recipient's tests: list the itemsets just under the threshold, and rank them in several ways."""

from typing import NamedTuple

import numpy as np

from fih_toolbox.evaluation.verdicts import COVERED, STANDS_OUT, Assessment, Guesses, Suspect, Suspicion
from fih_toolbox.hiding.cover.pool import companions_needed
from fih_toolbox.hiding.cover.prediction import Predictor
from fih_toolbox.hiding.cover.vicinity import Vicinity
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.transactions import Transactions

_GUESSES, _SHOWN_LOOK_ALIKES = 5, 20
# Hiding moves the predictions a little from what was planned, so they are matched a little more loosely.
_LEEWAY = 1.25


class Ranking(NamedTuple):
    name: str
    title: str
    scores: Array  #: Highest first. Minus infinity is not on the list.
    #: At one support, which comes first: 1 for the higher prediction, -1 for the lower, and 0 for neither.
    side: int


class Shortfall(NamedTuple):
    """Why a secret stands out."""

    lacking: int  #: How many more harmless itemsets it needs.
    ranking: Ranking | None = None  #: The one that it leads. With none, its crowd is too small.
    secrets: int = 1  #: How many secrets come as early in that, itself included.
    rivals: int = 0  #: And how many other itemsets.


class Lineup:
    """The *suspects*: the negative border from half the threshold up, and the hidden itemsets on it."""

    def __init__(
        self, data: Transactions, item_counts: Array, vicinity: Vicinity, secrets: Itemsets, decoys: Itemsets
    ) -> None:
        """All but `data`, which gives the names, is as it is after hiding."""
        self._data, self._vicinity = data, vicinity
        hidden = Itemsets.join(secrets, decoys)
        predictor = Predictor(vicinity.frequent, int(vicinity.frequent.sets.lengths.max(initial=0)) + 2)
        self.predictor, self.frequent, self.tolerance = predictor, vicinity.frequent, vicinity.tolerance
        deep = hidden.take((hidden.counts < vicinity.floor) & predictor.can_predict(hidden.sets))
        self.itemsets = Itemsets.join(vicinity.near, deep)
        sets, self._index = self.itemsets.sets, SetIndex(self.itemsets.sets)
        self.is_secret = SetIndex(secrets.sets).find(sets) >= 0
        self._is_decoy = SetIndex(decoys.sets).find(sets) >= 0
        self._lengths, self.predicted = sets.lengths, predictor.predict(sets)
        self._lifts = self.itemsets.log_lifts(item_counts)
        self._by_length: dict[int, tuple[Array, Array]] = {}

        counts, z = self.itemsets.counts, predictor.surprise(self.itemsets)
        is_close, is_several = counts >= 0.9 * vicinity.level, self._lengths > 1
        self._rankings = [
            Ranking(name, title, np.where(is_several & is_listed, scores, -np.inf), side)
            for name, title, scores, is_listed, side in (
                ("nearest", "Nearest the threshold", counts, True, 0),
                ("hole", "Furthest below what their items predict", -z.lowest, True, 1),
                ("near hole", "Near the threshold, and rarer than predicted", -z.mean, is_close, 1),
                ("overdue", "Most expected to be frequent", self.predicted, True, 1),
                ("near lift", "Near the threshold, with the highest lift", self._lifts, is_close, -1),
                ("strong", "Still the strongest links", z.highest, counts >= vicinity.floor, -1),
            )
        ]
        # For each ranking, the secrets' scores and the others', in order.
        self._sorted = [
            (np.sort(one.scores[self.is_secret]), np.sort(one.scores[~self.is_secret]))
            for one in self._rankings
        ]

    def find(self, sets: Sets) -> Array:
        """Each itemset's place among the suspects, or -1."""
        return self._index.find(sets)

    def parts_of(self, itemset: Sets) -> Array:
        """The suspects that one itemset holds."""
        return np.flatnonzero(supports(itemset, self.itemsets.sets))

    def guesses(self) -> tuple[Guesses, ...]:
        # Ties must not follow the order of the suspects, in which the secrets may come last.
        ties, found = np.random.default_rng(0).random(len(self.itemsets)), []
        for name, title, scores, _ in self._rankings:
            best = np.lexsort((ties, -scores))[:_GUESSES]
            found.append(Guesses(name, title, tuple(map(self._suspect, best[scores[best] > -np.inf]))))
        return tuple(found)

    def assess(self, place: int, companions: Array, crowd: int) -> tuple[Assessment, tuple[Suspect, ...]]:
        """A secret's verdict, and it with some of its crowd. `companions` are the places of its decoys."""
        others = self._crowd_of(place, companions, crowd)
        size, shown = len(others) + 1, self._nearest(place, others, companions)
        shortfall = self.shortfall(place, companions, crowd)
        if shortfall is None:
            return Assessment(COVERED, size, f"one of {size:,} look-alikes"), shown
        _, ranking, secrets, rivals = shortfall
        if ranking is None:
            return Assessment(STANDS_OUT, size, self._why_alone(place, size)), shown
        reason = (
            f"it comes first if a recipient ranks by “{ranking.title}”"
            if secrets + rivals == 1
            else f"it is in the first {secrets + rivals:,} if a recipient ranks by "
            f"“{ranking.title}”, with only {counted(rivals, 'harmless pattern')} among them"
        )
        return Assessment(STANDS_OUT, 1 + rivals // secrets, reason), shown

    def shortfall(self, place: int, companions: Array, crowd: int) -> Shortfall | None:
        """None if the secret is covered."""
        if (lacking := crowd - 1 - len(self._crowd_of(place, companions, crowd))) > 0:
            return Shortfall(lacking)
        for ranking, (secret_scores, other_scores) in zip(self._rankings, self._sorted, strict=True):
            score = ranking.scores[place]
            if score == -np.inf:
                continue
            secrets = len(secret_scores) - int(secret_scores.searchsorted(score))
            rivals = len(other_scores) - int(other_scores.searchsorted(score))
            needed = secrets
            if len(companions) and secrets <= 2:  # Which member of a group comes first is then chance.
                rivals += int(np.count_nonzero(ranking.scores[companions] < score))
            elif ranking.name == "nearest" and not len(companions):
                needed = companions_needed(crowd, secrets)
            if rivals < needed:
                return Shortfall(needed - rivals, ranking, secrets, rivals)
        return None

    def support_behind(self, place: int, more: int) -> int:
        """The highest support at which a suspect is behind this many more harmless ones."""
        counts = self.itemsets.counts
        lower = np.sort(counts[(counts < counts[place]) & ~self.is_secret & (self._lengths > 1)])
        return int(lower[-more] if more <= len(lower) else counts[place])

    def _crowd_of(self, place: int, companions: Array, crowd: int) -> Array:
        # It cannot be told from its decoys, so what looks like one of those could be it too.
        alike = np.concatenate([self._alike(one) for one in (place, *companions[:crowd])])
        return np.union1d(alike[~self.is_secret[alike]], companions)

    def assess_part(self, place: int, before: Itemsets, crowd: int) -> tuple[Assessment, tuple[Suspect, ...]]:
        """For a secret that the recipient does not come across, since this part of it is infrequent too.

        `before` is the frequent itemsets that hold no secret. Any that holds the part could be the secret.
        """
        alike, part = self._alike(place), self.itemsets.sets.between(place, place + 1)
        others = alike[~self.is_secret[alike] & (alike != place)]
        size = 1 + len(others) + int(np.count_nonzero(superset_mask(before.sets, part)))
        lost = f"only its part {self._data.describe(part[0])} shows"
        reason = f"{lost}, and it is one of {counted(size, 'pattern')} that could explain that"
        verdict = COVERED if size >= crowd else STANDS_OUT
        return Assessment(verdict, size, reason), self._nearest(place, others, others[:0])

    def lift_rank(self, place: int) -> tuple[int, int]:
        """Its place, from the lowest lift, among the suspects whose support is within σ/10 of its own."""
        counts = self.itemsets.counts
        is_peer = abs(counts - counts[place]) <= max(1, self._vicinity.level // 10)
        lifts = self._lifts[is_peer & (self._lengths > 1) & ~self.is_secret]
        return 1 + int(np.count_nonzero(lifts < self._lifts[place] - 1e-9)), 1 + len(lifts)

    def _alike(self, place: int) -> Array:
        """The suspects of its length with about its prediction, itself included."""
        length = int(self._lengths[place])
        if length not in self._by_length:
            places = np.flatnonzero(self._lengths == length)
            places = places[np.argsort(self.predicted[places], kind="stable")]
            self._by_length[length] = places, self.predicted[places]
        places, predicted = self._by_length[length]
        start, end = self._vicinity.alike(predicted, self.predicted[place], _LEEWAY)
        return places[start:end]

    def _why_alone(self, place: int, size: int) -> str:
        length = int(self._lengths[place])
        noun, of = {1: "item", 2: "pair"}.get(length, "set"), f" of {length} items" if length > 2 else ""
        subject = f"the only {noun}{of}" if size == 1 else f"one of only {size} {noun}s{of}"
        if self.predicted[place] > self._vicinity.level:
            return f"{subject} this far below what {'its' if size == 1 else 'their'} items predict"
        return f"{subject} like it just under the minimum support"

    def _nearest(self, place: int, others: Array, companions: Array) -> tuple[Suspect, ...]:
        counts = self.itemsets.counts
        distances = abs(counts[others] - counts[place]) + abs(self.predicted[others] - self.predicted[place])
        nearest = others[np.argsort(distances, kind="stable")[:_SHOWN_LOOK_ALIKES]]
        crowd = np.union1d(nearest, companions[:_SHOWN_LOOK_ALIKES])
        return self._suspect(place), *(self._suspect(other, Suspicion.LOOK_ALIKE) for other in crowd)

    def _suspect(self, place: int, kind: Suspicion = Suspicion.OTHER) -> Suspect:
        if self.is_secret[place]:
            kind = Suspicion.SECRET
        elif self._is_decoy[place]:
            kind = Suspicion.DECOY
        data, items = self._data, self.itemsets.sets[place]
        support, predicted = int(self.itemsets.counts[place]), float(self.predicted[place])
        return Suspect(data.named(items), data.describe(items), support, predicted, kind)
