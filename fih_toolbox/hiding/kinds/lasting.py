"""Cover that lasts for rules and links: each keeps its level, and a rule's look-alikes are held down with it.

Left alone, they would pass the limit in some month. The secret would be the one near miss that never does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from fih_toolbox.hiding.cover.levels import Crowd, Level
from fih_toolbox.hiding.kinds.aims import as_share, drawn_shares
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import RuleSecret, Secret, judge
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.rules import SimpleRules
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.statements import Kind, Statement, members_of, pattern_of

# However low its companions fall in one delivery, a rule keeps this much of its level.
_LEAST_KEPT = 0.7


def with_relation_crowds(problem: Problem, known: Sequence[Crowd]) -> tuple[Problem, tuple[Crowd, ...]]:
    """Also gives the crowd of each rule and link. One that is `known` keeps its level and its members."""
    if problem.settings.margin == "0":
        return problem, ()
    earlier = {one.secret.key: one for one in known}
    crowds, shares = list[Crowd](), dict[Secret, Fraction]()
    near_misses = None  # One list serves all the rules, so that each gets other members.
    for secret, share in drawn_shares(problem).items():
        level = _level(problem, secret.statement, float(share))
        crowd = earlier.get(level.key, Crowd(level, ()))
        if isinstance(secret, RuleSecret) and problem.settings.margin == "auto" and not crowd.companions:
            near_misses = near_misses or _near_misses(problem, secret.confidence)
            members = (next(near_misses, None) for _ in range(problem.settings.crowd - 1))
            companions = (_level(problem, one, crowd.secret.share) for one in members if one)
            crowd = Crowd(crowd.secret, tuple(companions))
        crowds.append(crowd)
        decoys = list(_decoys(problem, secret, crowd))
        for decoy in decoys:
            shares.setdefault(decoy, as_share(crowd.secret.share))
        shares[secret] = as_share(crowd.secret.share * _part_reached(problem, decoys, crowd.secret.share))
    return replace(problem, lasting_shares=tuple(shares.items())), tuple(crowds)


def _level(problem: Problem, statement: Statement, share: float) -> Level:
    left, right = (
        tuple(sorted(term.name(problem.data) for term in side)) for side in (statement.left, statement.right)
    )
    return Level(left, share, statement.kind.value, right)


def _near_misses(problem: Problem, limit: Fraction) -> Iterator[Statement]:
    """The rules under the limit that are the surest to be near it in other months too, the surest first."""
    ideal, rules = problem.ideal, SimpleRules(problem.ideal)
    secrets = Sets.of(one.items for one in problem.secrets)
    is_free = problem.may_be_decoys(ideal.sets) & ~superset_mask(ideal.sets, secrets)
    misses = np.flatnonzero((rules.left >= 0) & ~rules.holding(ideal.counts, 1, limit) & is_free[rules.whole])
    lefts = ideal.counts[rules.left[misses]]
    confidences = ideal.counts[rules.whole[misses]] / lefts
    noise = np.sqrt(confidences * (1 - confidences) / lefts)
    for entry in misses[np.argsort(noise - confidences, kind="stable")]:
        left, right = ideal.sets[rules.left[entry]].tolist(), [int(ideal.sets.items[entry])]
        yield Statement(Kind.RULE, pattern_of(left), pattern_of(right))


def _decoys(problem: Problem, secret: Secret, crowd: Crowd) -> Iterator[RuleSecret]:
    """Its companions whose items this data has, and which may be edited."""
    for level in crowd.companions:
        try:
            left, right = (pattern_of(problem.data.ids(side)) for side in (level.items, level.right))
        except InputError:
            continue
        items = members_of(left + right)
        if isinstance(secret, RuleSecret) and problem.may_be_decoys(Sets.of([items])):
            yield replace(secret, items=items, stated=Statement(Kind.RULE, left, right))


def _part_reached(problem: Problem, decoys: Sequence[RuleSecret], share: float) -> float:
    """A rule falls as far short of its level as its companions do, or it alone would be always just under."""
    standings = judge(decoys, problem.data.rows, problem.data.filled)
    parts = [
        min(1.0, (standing.strength or 0.0) / (share * float(decoy.confidence)))
        for decoy, standing in zip(decoys, standings, strict=True)
    ]
    return max(_LEAST_KEPT, float(np.mean(parts))) if parts else 1.0
