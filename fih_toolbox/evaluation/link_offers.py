"""What a secret pair costs as an itemset, and what it would cost as a link."""

import numpy as np

from fih_toolbox.evaluation.summary import LinkOffer
from fih_toolbox.hiding.kinds.aims import drawn_share, relation_aim
from fih_toolbox.hiding.kinds.posing import demand_of
from fih_toolbox.hiding.kinds.stating import Limits
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.secrets import count_for
from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.statements import Kind, Statement, members_of, pattern_of


def link_offer(problem: Problem, target: int) -> LinkOffer:
    """`target` is a pair's place among the problem's targets."""
    data, cover, pair = problem.data, problem.cover, problem.targets.between(target, target + 1)
    companions = cover.companions[target]
    edits = problem.needs[target] + (cover.decoys.counts - cover.decoy_ceilings)[companions].sum()
    hidden = Sets.join(pair, cover.decoys.sets.take(companions))
    doomed = np.count_nonzero(superset_mask(problem.frequent.sets, hidden)) - (
        problem.supports[target] >= problem.min_count
    )

    left, right = pattern_of(pair.items.tolist())
    link = Statement(Kind.LINK, (left,), (right,))
    (secret,) = Limits(data, problem.threshold, problem.settings).secrets([link])
    counts = count_for([secret], data.rows).tolist()
    standing = secret.judge(counts, data.filled)
    link_edits, link_patterns = 0, 0
    if not standing.is_hidden:
        goal = relation_aim(standing, drawn_share(problem, standing)).goal
        demand = demand_of(problem, goal, counts, data.filled, True)
        # As if its rows were picked at random, and lost its first victim.
        victim = Sets.of([members_of(demand.victims[:1])])
        exposed = problem.frequent.take(superset_mask(problem.frequent.sets, victim))
        hits = (
            supports(data.rows.take(holders(data.rows, pair).items), exposed.sets) * demand.need / counts[0]
        )
        link_edits, link_patterns = (
            demand.need,
            int(np.count_nonzero(exposed.counts - hits < problem.min_count)),
        )
    return LinkOffer(
        data.named(pair[0]), link.describe(data), int(edits), int(doomed), link_edits, link_patterns
    )
