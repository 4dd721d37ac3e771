"""One side of a lattice: which frequent itemsets it has, and what it says of a few chosen nodes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fih_toolbox.api.shareable import Shareable
from fih_toolbox.figures.lattice.scene import Border, Mark, Part, Side, State
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.lookup import Lookup, at, lookup_of
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.caching import kept_with_its_argument
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted

ORIGINAL, IDEAL = "original", "ideal"
_DECOY = "A decoy: it is hidden so that a secret cannot be told from it."

#: From itemsets and their original supports to their supports on one side; -1 where there is none.
Supports = Callable[[Sets, Array], Array]


@dataclass(frozen=True, eq=False)
class Family:
    """What is frequent on one side. It is downward closed."""

    title: str
    summary: str
    secrets: Sets
    present: Array  #: For each frequent itemset.
    supports: Supports = lambda _, before: before
    decoys: Sets | None = None
    #: All that a recipient mines, where that is more than a part of the ideal itemsets.
    mined: Itemsets | None = None
    ghosts: Itemsets | None = None
    min_count: int | None = None  #: As for a `Side`.

    def side(self, lookup: Lookup, nodes: Sets, before: Array, above: Sets) -> Side:
        """`nodes` are non-empty itemsets, `before` their original supports, and `above` as `Lookup` gives."""
        places, members = lookup.index.find(nodes), self.present
        if self.mined is not None:
            lookup, members = lookup_of(self.mined), np.ones(len(self.mined), np.bool_)
            above = lookup.above(nodes)
        present = at(members, lookup.index.find(nodes))
        maximal = present & (above.totals(members) == 0)
        lacks_no_subset = nodes.sums(~at(members, lookup.index.find_subsets(nodes))) == 0
        negative = ~present & ((nodes.lengths == 1) | lacks_no_subset)
        is_secret = SetIndex(self.secrets).find(nodes) >= 0
        holds_secret = superset_mask(nodes, self.secrets)
        is_decoy = SetIndex(self.decoys or Sets.of([])).find(nodes) >= 0
        marks = []
        for k, (place, support) in enumerate(zip(places, self.supports(nodes, before).tolist(), strict=True)):
            if is_secret[k]:
                state = State.SECRET
            elif place < 0:
                state = State.GHOST if present[k] else State.INFREQUENT
            elif holds_secret[k]:
                state = State.SUPERSET
            else:
                state = State.KEPT if present[k] else State.LOST
            border = Border.POSITIVE if maximal[k] else Border.NEGATIVE if negative[k] else None
            mark = Mark(state, None if support < 0 else support, bool(present[k]), border)
            marks.append(mark._replace(role=Part.D, note=_DECOY) if is_decoy[k] else mark)
        return Side(self.title, self.summary, tuple(marks), self.min_count)


def family_of(source: str | Shareable, frequent: Itemsets, problem: Problem | None) -> Family:
    """`source` is ORIGINAL, IDEAL, a Result or a Release."""
    if source == ORIGINAL:
        secrets = problem.secret_sets if problem else Sets.of([])
        everything = np.broadcast_to(True, len(frequent))
        return Family("Original", f"{len(frequent):,} frequent", secrets, everything)
    if problem is None:
        raise InputError("Only the original lattice can be drawn before there are secrets.")
    if isinstance(source, str):
        return Family(
            "Ideal", f"{np.count_nonzero(problem.is_ideal):,} to keep", problem.secret_sets, problem.is_ideal
        )
    own = source.job.problem
    same_data = own.frequent is frequent or own.data.digest == problem.data.digest
    if not same_data or own.min_count != problem.min_count:
        raise InputError(f"The result of {source.algorithm} is for other data, or another threshold.")
    present, metrics = _survivors(source), source.metrics
    if own.frequent is not frequent:  # Another mining may have listed them in another order.
        present = present[lookup_of(own.frequent).index.find(frequent.sets)]
    facts = [f"{len(own.ideal) - metrics.side_effects:,} kept", f"{metrics.side_effects:,} lost"]
    family = Family(source.algorithm, "", own.secret_sets, present, source.supports, source.decoys.sets)
    if metrics.hiding_failures:
        facts.insert(0, f"{counted(metrics.hiding_failures, 'secret')} not hidden")
    if metrics.ghosts:
        facts.append(counted(metrics.ghosts, "ghost"))
    if metrics.ghosts or metrics.hiding_failures:
        family = replace(family, mined=source.outcome.frequent_after, ghosts=_ghosts(source))
    if (min_count := source.outcome.min_count) != own.min_count:
        facts.append(f"frequent from {min_count:,}")
        family = replace(family, min_count=min_count)
    return replace(family, summary=", ".join(facts))


@kept_with_its_argument
def _ghosts(source: Shareable) -> Itemsets:
    mined = source.outcome.frequent_after
    return mined.take(lookup_of(source.job.problem.frequent).index.find(mined.sets) < 0).by_support()


@kept_with_its_argument
def _survivors(source: Shareable) -> Array:
    """For each frequent itemset, whether a Result or a Release has it."""
    is_ideal = source.job.problem.is_ideal
    present = is_ideal.copy()
    present[is_ideal] = ~source.outcome.is_lost
    return present
