"""Where each secret should end: far enough under its limit to have company, and no further."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.cover.plan import draw_between
from fih_toolbox.hiding.cover.pool import companions_needed
from fih_toolbox.hiding.kinds.families import family_level
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import LinkSecret, RuleSecret, Secret, Standing, StatedSecret, judge
from fih_toolbox.mining.pooling import Pooling
from fih_toolbox.mining.rules import SimpleRules
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.statements import Kind, Statement, members_of

_STEPS = 1_000_000  # Goals are drawn in these parts of a limit.
# A rule ends between these shares of its limit, as high as its look-alikes allow.
_RULE_LOWEST, _RULE_HIGHEST, _RULE_SPREAD = 0.8, 0.98, 0.06
# A link ends under its limit by at most this share, and by less where a count's noise is less.
_LINK_DEPTH = 0.06


class Aim(NamedTuple):
    """Whenever `enough` is not hidden, edits are made until `goal` is."""

    goal: Secret
    enough: Secret


def aims_of(problem: Problem) -> list[Aim]:
    """Of every secret and decoy."""
    aims = list(_itemset_aims(problem, Pooling([], len(problem.data.names))))
    if level := family_level(problem):
        aims += _itemset_aims(level.problem, level.pooling)
    shares = dict(problem.lasting_shares) or drawn_shares(problem)
    standings = {one.secret: one for one in problem.standings}
    if decoys := [one for one in shares if one not in standings]:
        standings |= {one.secret: one for one in judge(decoys, problem.data.rows, problem.data.filled)}
    return aims + [relation_aim(standings[secret], share) for secret, share in shares.items()]


def drawn_shares(problem: Problem) -> dict[Secret, Fraction]:
    """For each rule and link, the share of its limit at which it ends."""
    relations = [one for one in problem.standings if one.secret.statement.kind != Kind.ITEMSET]
    span = _rule_span(problem, relations)
    return {one.secret: drawn_share(problem, one, span) for one in relations}


def confidences_below(frequent: Itemsets, limit: Fraction) -> Array:
    """Of the rules with one item on the right that just miss the limit, ascending."""
    rules = SimpleRules(frequent)
    misses = (rules.left >= 0) & ~rules.holding(frequent.counts, 1, limit)
    return np.sort(frequent.counts[rules.whole[misses]] / frequent.counts[rules.left[misses]])


def _itemset_aims(problem: Problem, pooling: Pooling) -> Iterator[Aim]:
    posed = problem.with_decoys
    # A secret that is rare already must stay so, though rows go or items move.
    belows = dict.fromkeys(problem.secret_sets, problem.hide_below)
    belows.update(zip(posed.targets, (posed.ceilings + 1).tolist(), strict=True))
    for items in sorted(belows):
        pattern, thresholds = pooling.pattern(items), problem.secrets[0].thresholds
        goal = StatedSecret(members_of(pattern), belows[items], thresholds, Statement(Kind.ITEMSET, pattern))
        yield Aim(goal, goal)


def _rule_span(problem: Problem, relations: list[Standing]) -> tuple[float, float]:
    """The shares of the limit between which a rule has enough look-alikes above it."""
    rules = [one.secret for one in relations if isinstance(one.secret, RuleSecret) and not one.is_hidden]
    highest = _RULE_HIGHEST
    if rules and problem.settings.margin == "auto":
        others = confidences_below(problem.ideal, rules[0].confidence)
        wanted = 2 * companions_needed(problem.settings.crowd, len(rules))  # Edits move look-alikes too.
        if 0 < wanted <= len(others):
            highest = min(highest, float(others[-wanted] / rules[0].confidence))
        elif wanted:
            highest = _RULE_LOWEST + 2 * _RULE_SPREAD
    highest = max(highest, _RULE_LOWEST + _RULE_SPREAD)
    return highest - _RULE_SPREAD, highest


def drawn_share(
    problem: Problem, standing: Standing, rule_span: tuple[float, float] = (_RULE_LOWEST, _RULE_HIGHEST)
) -> Fraction:
    if problem.settings.margin == "0":
        return Fraction(1)
    secret, depth = standing.secret, min(_LINK_DEPTH, standing.limit**-0.5)
    span = rule_span if isinstance(secret, RuleSecret) else (1 - depth, 1 - depth / 4)
    lowest, highest = (round(share * _STEPS) for share in span)
    return Fraction(draw_between(problem.data, secret.items, problem.settings.seed, lowest, highest), _STEPS)


def as_share(share: float) -> Fraction:
    return Fraction(round(share * _STEPS), _STEPS)


def relation_aim(standing: Standing, share: Fraction) -> Aim:
    """Other edits may bring it halfway back to its limit, and one that was under it may stay where it is."""
    secret = standing.secret
    return Aim(
        _tightened(secret, share), secret if standing.is_hidden else _tightened(secret, (1 + share) / 2)
    )


def _tightened(secret: Secret, share: Fraction) -> Secret:
    if isinstance(secret, RuleSecret):
        return replace(secret, confidence=secret.confidence * share)
    assert isinstance(secret, LinkSecret)
    return replace(secret, lift=secret.lift * share)
