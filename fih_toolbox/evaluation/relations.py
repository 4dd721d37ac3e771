"""What a result does to the rules, and whether a secret rule or link stands out in it."""

from fractions import Fraction

import numpy as np

from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.verdicts import COVERED, STANDS_OUT, Assessment, SecretExposure
from fih_toolbox.hiding.cover.pool import companions_needed
from fih_toolbox.hiding.kinds.aims import confidences_below
from fih_toolbox.hiding.secrets import RuleSecret, Standing
from fih_toolbox.mining.pairs import common_pairs
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.statements import Kind

# This many standard deviations under independence, a pair is a hole that chance does not explain.
_HOLE = 3.0
# Two lifts, or two confidences, look alike within this share.
_LIKE_LIFT, _LIKE_CONFIDENCE = 0.15, 0.1


def relation_exposures(outcome: Outcome) -> dict[int, SecretExposure]:
    """Of each rule and link, by its place among the secrets."""
    problem = outcome.problem
    places = [k for k, one in enumerate(problem.secrets) if one.statement.kind != Kind.ITEMSET]
    if not places:
        return {}
    company, found = _Company(outcome), {}
    for k in places:
        before, after = problem.standings[k], outcome.standings[k]
        statement = after.secret.statement
        found[k] = SecretExposure(
            items=statement.names(problem.data),
            label=statement.describe(problem.data),
            support_before=before.support,
            reappears_at=after.support,
            **company.assess(k)._asdict(),
            kind=statement.kind.value,
            strength_before=before.strength,
            strength=after.strength,
            is_plain=False,
        )
    return found


def _surprise(counts: Array, left: Array, right: Array, transactions: int) -> Array:
    """How many standard deviations each count is above that of unrelated sides."""
    predicted = left * right / transactions
    return (counts - predicted) / np.sqrt(
        predicted * (1 - left / transactions) * (1 - right / transactions) + 1
    )


class _Company:
    """The ordinary pairs and the near misses among the rules, as the recipient finds them."""

    def __init__(self, outcome: Outcome) -> None:
        problem, change = outcome.problem, outcome.change
        self._outcome, self._crowd = outcome, max(2, problem.settings.crowd)
        self._transactions = max(1, problem.data.filled - change.emptied)
        pairs, secret_items = common_pairs(problem.data), {one.items for one in problem.secrets}
        is_other = np.array([items not in secret_items for items in pairs.sets], np.bool_)
        counts = change.supports_after(pairs.sets, pairs.counts)[is_other]
        sides = change.item_counts_after(problem.data.item_counts)[pairs.sets.items].reshape(-1, 2)[is_other]
        self._lifts = counts * self._transactions / np.maximum(sides.prod(axis=1), 1)
        self._surprises = _surprise(counts, sides[:, 0], sides[:, 1], self._transactions)
        self._rules = [one for one in outcome.standings if isinstance(one.secret, RuleSecret)]
        self._confidences: dict[Fraction, Array] = {}

    def assess(self, place: int) -> Assessment:
        before, after = self._outcome.problem.standings[place], self._outcome.standings[place]
        if before.is_hidden and after.support == before.support:
            return Assessment(COVERED, None, f"it was {before.fact()} already, so nothing was done to it")
        now = f"it was {before.fact()}, and is {after.fact()}"
        lift, surprise = self._lift_and_surprise(after)
        deeper = int(np.count_nonzero(self._surprises <= surprise))
        if surprise < -_HOLE and deeper < self._crowd - 1:
            reason = f"{now}. Its sides are now together far less often than chance would have them"
            return Assessment(
                STANDS_OUT, 1 + deeper, reason, "Allow a higher limit, or hide fewer secrets with it."
            )
        if isinstance(after.secret, RuleSecret):
            return self._among_rules(after, after.secret.confidence, now)
        is_alike = (abs(self._lifts - lift) <= _LIKE_LIFT * lift) | (abs(self._surprises - surprise) <= 1)
        size = 1 + int(np.count_nonzero(is_alike))
        reason = f"{now}, like {counted(size - 1, 'other pair')} of common items"
        if size >= self._crowd:
            return Assessment(COVERED, size, reason)
        return Assessment(STANDS_OUT, size, reason, "Few pairs here have such a lift. Try another limit.")

    def _lift_and_surprise(self, standing: Standing) -> tuple[float, float]:
        stated, outcome = standing.secret.statement, self._outcome
        left, right = outcome.pattern_supports([stated.left, stated.right])
        surprise = _surprise(np.array(standing.support), left, right, self._transactions)
        return standing.support * self._transactions / max(1, left * right), float(surprise)

    def _among_rules(self, standing: Standing, limit: Fraction, now: str) -> Assessment:
        """A recipient who lowers the confidence a little at a time must meet enough others on the way."""
        own, advice = (
            standing.strength or 0.0,
            "Run again with the default safety settings, or with another confidence.",
        )
        if own >= limit:
            reason = f"{now}. It is only too rare, so mining at a lower support finds it again"
            return Assessment(STANDS_OUT, 1, reason, advice)
        if limit not in self._confidences:
            self._confidences[limit] = confidences_below(self._outcome.frequent_after, limit)
        lowest, confidences = own * (1 - _LIKE_CONFIDENCE), self._confidences[limit]
        met = [one for one in self._rules if lowest <= (one.strength or 0.0) < limit]
        listed = sum(self._is_listed(one) for one in met)
        others = len(confidences) - int(confidences.searchsorted(lowest)) - listed
        reason = f"{now}, among {counted(others, 'other rule')} under the limit"
        if others >= companions_needed(self._crowd, len(met)):
            return Assessment(COVERED, 1 + others, reason)
        return Assessment(
            STANDS_OUT, 1 + others // len(met), reason, "Few rules are near it. Try another confidence."
        )

    def _is_listed(self, standing: Standing) -> bool:
        """Whether a secret rule is itself among the near misses."""
        stated = standing.secret.statement
        is_simple = len(stated.right) == 1 and len(standing.secret.items) == len(stated.terms)
        return is_simple and standing.support >= self._outcome.min_count
