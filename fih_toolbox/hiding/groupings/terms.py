"""What a result must meet besides its own transactions, and what is still missing from that."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.hiding.cover.levels import Crowd
from fih_toolbox.hiding.groupings.search import Demand
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import Secret, Standing, judge
from fih_toolbox.mining.pooling import pattern_supports
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.statements import Kind, Pattern, members_of, pattern_of


@dataclass(frozen=True, eq=False)
class Terms:
    #: The secrets are hidden under each. The first is the transactions themselves.
    groupings: tuple[Grouping, ...]
    crowds: tuple[Crowd, ...] = ()
    #: The transactions that were sent before, and the edits that they were sent with.
    frozen: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    fixed: Edits = field(default_factory=Edits)
    findings: tuple[Finding, ...] = ()


def by_share(secret: Secret) -> Secret:
    """For other baskets than the data's transactions, of which its own count was taken."""
    return replace(secret, below=1 << 62)


def watched_items(problem: Problem) -> Array:
    pooled = [item for pattern, _ in problem.family_ceilings for item in members_of(pattern)]
    return ascending(
        np.concatenate([problem.watched, problem.cover.decoys.sets.items, np.array(pooled, np.int32)])
    )


class Count:
    """How the secrets stand under one grouping, after some edits."""

    def __init__(self, problem: Problem, grouping: Grouping, edits: Edits) -> None:
        self.grouping, self._problem, data = grouping, problem, problem.data
        self._baskets, self.baskets = grouping.baskets_after(data, edits, watched_items(problem))
        is_own = not grouping.column and not grouping.is_join
        secrets = problem.secrets if is_own else tuple(map(by_share, problem.secrets))
        #: Of each of the problem's secrets.
        self.standings = judge(secrets, self._baskets, self.baskets)
        #: Whether the earlier deliveries show it by themselves, which nothing can undo.
        self.is_out = [False] * len(secrets)
        if grouping.is_join:
            earlier = judge(secrets, grouping.earlier, len(grouping.earlier) + grouping.others)
            self.is_out = [not standing.is_hidden for standing in earlier]

    @property
    def failures(self) -> list[Standing]:
        pairs = zip(self.standings, self.is_out, strict=True)
        return [standing for standing, is_out in pairs if not standing.is_hidden and not is_out]

    def demand(self, is_binding: bool, rounds: int = 0) -> Demand | None:
        """What is still to be broken, after this many rounds that fell short."""
        # In a fixed order, so that the result does not depend on which of a crowd is the secret.
        wanted = sorted([*self._itemset_needs(), *self._stated_needs(rounds)])
        if not wanted:
            return None
        terms = sorted({term.members for pattern, _, _ in wanted for term in pattern})
        numbers = {members: number for number, members in enumerate(terms)}
        targets = Sets.of([numbers[term.members] for term in pattern] for pattern, _, _ in wanted)
        victims = Sets.of([numbers[term.members] for term in pattern] for _, pattern, _ in wanted)
        needs = np.array([need for _, _, need in wanted], np.int64)
        return Demand(self.grouping, Sets.of(terms), targets, victims, needs, is_binding)

    def _itemset_needs(self) -> Iterator[tuple[Pattern, Pattern, int]]:
        """A decoy is treated as a secret is, or the secrets alone would be rare in every grouping."""
        problem, grouping, cover = self._problem, self.grouping, self._problem.cover
        secret, plain = self.standings[0].secret, problem.secret_sets
        patterns = [
            *map(pattern_of, Sets.join(plain, cover.decoys.sets)),
            *(one for one, _ in problem.family_ceilings),
        ]
        limit = secret.limit(self.baskets)
        own = np.append(problem.ceilings, problem.hide_below - 1)[SetIndex(problem.targets).find(plain)]
        ceilings = np.array(
            [*own, *cover.decoy_ceilings, *(most for _, most in problem.family_ceilings)], np.int64
        )
        if not grouping.is_join:
            most = ceilings * limit // problem.hide_below
        elif grouping.column:
            # No more than this delivery alone could bear, so that leaving earlier ones out shows nothing.
            alone = secret.limit(int(np.count_nonzero(tally(grouping.groups, grouping.count))))
            most = np.maximum(
                ceilings * alone // problem.hide_below, pattern_supports(grouping.earlier, patterns)
            )
        else:
            most = np.full(len(patterns), limit)
        needs = pattern_supports(self._baskets, patterns) - np.minimum(most, limit - 1)
        needs[: len(plain)][self.is_out[: len(plain)]] = 0
        for place in np.flatnonzero(needs > 0):
            yield patterns[place], patterns[place], int(needs[place])

    def _stated_needs(self, rounds: int) -> Iterator[tuple[Pattern, Pattern, int]]:
        """Deleting moves a rule's or a link's limit, so each round asks for a little more than is lacking."""
        for standing in self.failures:
            statement, lacking = standing.secret.statement, standing.support - standing.limit + 1
            if not statement.is_plain:
                # A rule's right side does the most good, where it can go.
                victims = statement.right if statement.kind == Kind.RULE and not rounds else statement.terms
                yield statement.terms, victims, lacking + lacking * rounds // 4
