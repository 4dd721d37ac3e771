"""More cover for the secrets that stand out in a result.

Cover is planned before the edits, which move the predictions and the look-alikes, so it can fall short.
"""

from dataclasses import replace

import numpy as np

from fih_toolbox.evaluation.exposure import is_marked_by_short_rows, lineup_of
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.recipient import Lineup, Shortfall
from fih_toolbox.hiding.cover.plan import Cover
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress


def more_cover(outcome: Outcome, cover: Cover, progress: Progress) -> Cover | None:
    """`cover` is what the outcome was made to meet. None if no addition would help."""
    if is_marked_by_short_rows(outcome).any() or (lineup := lineup_of(outcome, progress)) is None:
        return None
    problem = outcome.problem
    ceilings, decoys, decoy_ceilings = cover.ceilings.copy(), cover.decoys, cover.decoy_ceilings
    for target, place in enumerate(lineup.find(problem.targets).tolist()):
        companions = lineup.find(problem.cover.decoys.sets.take(problem.cover.companions[target]))
        companions = companions[companions >= 0]
        # A lone secret and its decoys must keep giving the same export.
        if place < 0 or (len(companions) and len(ceilings) == 1):
            continue
        shortfall = lineup.shortfall(place, companions, problem.settings.crowd)
        if shortfall is None:
            continue
        if shortfall.ranking and not shortfall.ranking.side:
            ceilings[target] = min(ceilings[target], lineup.support_behind(place, shortfall.lacking))
            continue
        found = _company(
            problem, lineup, place, shortfall, decoys.take(np.arange(len(cover.decoys), len(decoys)))
        )
        decoys = Itemsets.join(decoys, found)
        decoy_ceilings = np.append(decoy_ceilings, np.full(len(found), lineup.itemsets.counts[place]))
    if len(decoys) == len(cover.decoys) and np.array_equal(ceilings, cover.ceilings):
        return None
    return replace(cover, ceilings=ceilings, decoys=decoys, decoy_ceilings=decoy_ceilings)


def _company(problem: Problem, lineup: Lineup, place: int, shortfall: Shortfall, added: Itemsets) -> Itemsets:
    """The rarest frequent itemsets that would rival a secret at its support. Those `added` serve it too."""
    length, support = len(lineup.itemsets.sets[place]), lineup.itemsets.counts[place]
    pool = lineup.frequent.take(lineup.frequent.sets.lengths == length)
    pool = pool.take(problem.may_be_decoys(pool.sets) & (length > 1))
    predicted = lineup.predictor.predict(pool.sets, pool.counts - support, problem.settings.edit == "rows")
    distances: Array = np.log((predicted + 1) / (lineup.predicted[place] + 1))
    side = shortfall.ranking.side if shortfall.ranking else 0
    fits = np.flatnonzero(side * distances > 0 if side else abs(distances) < np.log(lineup.tolerance))
    is_added = SetIndex(added.sets).find(pool.sets.take(fits)) >= 0
    fits, lacking = fits[~is_added], max(0, shortfall.lacking - int(is_added.sum()))
    chosen = pool.sets.take(fits[np.argsort(pool.counts[fits], kind="stable")[:lacking]])
    return problem.frequent.take(SetIndex(problem.frequent.sets).find(chosen))
