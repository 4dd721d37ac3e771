"""Cover that lasts: each secret's crowd is named, and held down with it.

Look-alikes are cover only in the file in which they were found. In another month some of them are frequent,
and by member all are. So there the nearest of them join the decoys.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from fih_toolbox.hiding.cover.levels import Crowd, Level
from fih_toolbox.hiding.cover.plan import FEWEST_TRANSACTIONS, Cover
from fih_toolbox.hiding.cover.prediction import Predictor
from fih_toolbox.hiding.cover.vicinity import Vicinity, vicinity_of
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import minimal_mask, superset_mask
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.settings import Items


def name_crowds(problem: Problem, known: Sequence[Crowd], progress: Progress) -> tuple[Crowd, ...]:
    """The crowd of each secret that is frequent or nearly so. One that is `known` keeps its members."""
    data, cover, settings = problem.data, problem.cover, problem.settings
    if settings.margin == "0":
        return ()
    earlier = {one.secret.items: one for one in known if not one.secret.right}
    targets = SetIndex(problem.targets).find(problem.secret_sets)
    crowds = []
    for place in np.flatnonzero(minimal_mask(problem.secret_sets)):
        names, target = data.named(problem.secret_sets[place]), targets[place]
        if names in earlier:
            crowds.append(earlier[names])
        elif target >= 0:
            companions = tuple(
                Level(data.named(cover.decoys.sets[k]), float(cover.decoy_ceilings[k] / len(data)))
                for k in cover.companions[target]
            )
            crowds.append(Crowd(Level(names, float(problem.ceilings[target] / len(data))), companions))
        elif 2 * problem.secret_supports[place] >= problem.hide_below:
            crowds.append(Crowd(Level(names, (problem.hide_below - 1) / len(data)), ()))
    is_short = any(len(one.companions) < settings.crowd - 1 for one in crowds)
    if not is_short or settings.margin != "auto" or len(data) < FEWEST_TRANSACTIONS or problem.hide_below < 2:
        return tuple(crowds)
    vicinity = vicinity_of(data, problem.frequent, problem.hide_below, settings.max_itemsets, progress)
    return tuple(_filled(problem, vicinity, crowds) if vicinity else crowds)


def _filled(problem: Problem, vicinity: Vicinity, crowds: list[Crowd]) -> Iterable[Crowd]:
    """Look-alikes are taken from those with the nearest prediction, and the nearest the threshold."""
    data, near = problem.data, vicinity.near
    longest = int(problem.secret_sets.lengths.max())
    near = near.take((near.sets.lengths > 1) & (near.sets.lengths <= longest))
    near = near.take(~superset_mask(near.sets, problem.secret_sets) & problem.may_be_decoys(near.sets))
    predictor = Predictor(vicinity.frequent, longest)
    predicted, uses = predictor.predict(near.sets), np.zeros(len(near))
    for crowd in crowds:
        secret, lacking = (
            Sets.of([data.ids(crowd.secret.items)]),
            problem.settings.crowd - 1 - len(crowd.companions),
        )
        if lacking <= 0 or not predictor.can_predict(secret)[0]:
            yield crowd
            continue
        taken = _present(problem, [one.items for one in crowd.companions])[0]
        places = np.flatnonzero((near.sets.lengths == len(secret[0])) & (SetIndex(taken).find(near.sets) < 0))
        distances = abs(np.log((predicted[places] + 1) / (predictor.predict(secret)[0] + 1)))
        # One that serves two secrets already is worth less to a third.
        distances += np.log(vicinity.level / near.counts[places]) + uses[places] // 2
        chosen = places[np.argsort(distances, kind="stable")[:lacking]]
        uses[chosen] += 1
        more = (
            Level(data.named(near.sets[k]), max(float(near.counts[k] / len(data)), crowd.secret.share))
            for k in chosen
        )
        yield Crowd(crowd.secret, (*crowd.companions, *more))


def _present(problem: Problem, itemsets: Iterable[Items]) -> tuple[Sets, Array]:
    """Those whose items the data has, and their places."""
    found = {}
    for place, names in enumerate(itemsets):
        try:
            found[place] = problem.data.ids(names)
        except InputError:
            continue
    return Sets.of(found.values()), np.array(list(found), np.int64)


def with_crowds(problem: Problem, crowds: Sequence[Crowd], count_sent: Callable[[Sets], Array]) -> Problem:
    """The problem whose cover is these crowds. A decoy may be under its ceiling already.

    `count_sent` gives itemsets' supports in the rows that were sent before, and are not in this data.
    """
    if not crowds:
        return problem
    data, top = problem.data, problem.hide_below - 1

    def ceilings_of(shares: Iterable[float]) -> Array:
        return np.minimum(top, np.rint(np.fromiter(shares, float) * len(data)).astype(np.int64))

    shares: dict[Items, float] = {}
    for level in (level for crowd in crowds for level in crowd.companions):
        shares.setdefault(level.items, level.share)
    names = sorted(shares)
    sets, places = _present(problem, names)
    is_allowed = problem.may_be_decoys(sets) & ~superset_mask(sets, problem.secret_sets)
    sets, names = sets.take(is_allowed), [names[place] for place in places[is_allowed]]
    decoys = replace(problem.frequent, sets=sets, counts=supports(data.rows, sets))
    levels = np.array([shares[one] for one in names])
    decoy_ceilings, place_of = ceilings_of(levels), {one: k for k, one in enumerate(names)}

    crowds = sorted(crowds, key=lambda crowd: data.ids(crowd.secret.items))
    companions = Sets.of(
        [place_of[one.items] for one in crowd.companions if one.items in place_of] for crowd in crowds
    )
    secrets = Sets.of(data.ids(crowd.secret.items) for crowd in crowds)
    own_levels = np.array([crowd.secret.share for crowd in crowds])
    ceilings, sent = ceilings_of(own_levels), count_sent(decoys.sets)
    # Over all the deliveries, a secret falls as far short of its level as its companions do of theirs.
    # Otherwise it would be the one that is always just under the threshold.
    if sent.any() or (decoys.counts < decoy_ceilings).any():
        reached, allowed = (
            companions.totals(sent + np.minimum(decoys.counts, decoy_ceilings)),
            companions.totals(levels),
        )
        due = np.rint(own_levels * reached / np.maximum(allowed, 1e-12) - count_sent(secrets)).astype(
            np.int64
        )
        ceilings = np.where(allowed > 0, due.clip(ceilings // 2, ceilings), ceilings)
    counts = supports(data.rows, secrets)
    is_over = (counts > ceilings) & (secrets.sums(~np.isin(secrets.items, problem.protected)) > 0)
    cover = Cover(ceilings[is_over], decoys, decoy_ceilings, companions.take(is_over))
    return replace(problem, targets=secrets.take(is_over), supports=counts[is_over], cover=cover)
