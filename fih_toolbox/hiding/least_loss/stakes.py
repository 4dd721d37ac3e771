"""What deletions can cost: the ideal itemsets at risk, merged where they must share a fate."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import RowIndex
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_index import SetIndex, group_equal
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of
from fih_toolbox.model.itemsets import Itemsets

# Past this many (itemset, group of rows) pairs, the itemsets are sampled. It bounds memory at about 0.5 GiB.
_MOST_ENTRIES = 30_000_000


@dataclass(frozen=True, eq=False)
class Stakes:
    """A *stake* is some ideal itemsets that are lost together, once more than `slack` of their rows are hit.

    A row of `groups[k]` is hit when it loses one of `items[k]`. Itemsets that no minimal hiding can lose
    are left out.
    """

    choices: Sets  #: For each group of equal rows, the items whose deletion breaks one of its secrets.
    groups: Sets
    items: Sets
    slack: Array
    sizes: Array  #: How many itemsets each stake stands for.
    keeps: Array  #: How many of those were asked to be kept.
    pairs: int  #: The number of (row, stake) pairs.
    #: False if there were too many, so that these are a sample whose sizes stand for the rest.
    complete: bool

    def __len__(self) -> int:
        return len(self.slack)

    @cached_property
    def worth(self) -> Array:
        """Weights under which one itemset to keep outweighs all the others."""
        return self.sizes + self.keeps * (int(self.sizes.sum()) + 1)


class Risks(NamedTuple):
    """Each costs its weight once more than `slack` of the rows that hold its set lose an `exposed` item."""

    sets: Sets
    exposed: Sets
    slack: Array
    weights: Array
    unless: Array | None = None  #: For each, an item whose rows do not count, or -1.


def find_stakes(problem: Problem, ideal: Itemsets, risks: Risks | None = None) -> Stakes:
    """The stakes among `ideal`, which is the problem's ideal itemsets or some of them, or among `risks`."""
    risks = risks or Risks(
        ideal.sets, ideal.sets, ideal.counts - problem.min_count, np.ones(len(ideal), np.int8)
    )
    universe, choices = len(problem.data.names), problem.choices(problem.groups.first)

    # Each deletion of a minimal hiding meets one unit of the need of a secret that holds its item.
    demand = np.bincount(problem.victims.items, problem.needs[problem.victims.owners], universe).astype(
        np.int64
    )
    slack = risks.slack
    candidates = np.flatnonzero(risks.exposed.totals(demand) > slack)
    sets = risks.sets.take(candidates)
    keeps = SetIndex(problem.keep).find(sets) >= 0
    index = RowIndex(problem.distinct_rows, sets.items)
    entries = index.supports(sets) + sets.lengths
    picked, scale = sample_within(entries, keeps, _MOST_ENTRIES, problem.rng())
    candidates, sets = candidates[picked], sets.take(picked)
    groups, items = index.holders(sets), risks.exposed.take(candidates)
    items, weights = items.keep(demand[items.items] > 0), scale * risks.weights[candidates]
    if risks.unless is not None:
        groups = groups.keep(
            problem.distinct_rows.find(groups.items, risks.unless[candidates][groups.owners]) < 0
        )

    # One run of numbers for each itemset says all that decides its fate: groups, then items, then slack.
    keys, lengths = (
        np.empty(len(groups.items) + len(items.items) + len(sets), np.int32),
        np.zeros(len(sets), np.int64),
    )
    group_counts = np.zeros(len(sets), np.int64)
    size = _write_keys(
        groups.offsets, groups.items, items.offsets, items.items, choices.offsets, choices.items,
        problem.groups.sizes, slack[candidates], np.zeros(universe, np.bool_), keys, lengths, group_counts,
    )  # fmt: skip
    at_risk = np.flatnonzero(lengths)
    fates = Sets(offsets_of(lengths[at_risk]), keys[:size])
    same = group_equal(fates)
    leaders = at_risk[same.first]
    starts = np.stack([fates.offsets[same.first], fates.offsets[same.first] + group_counts[leaders]], axis=1)
    groups = Sets(starts.ravel(), fates.items).take(2 * np.arange(len(leaders)))
    return Stakes(
        choices=choices,
        groups=groups,
        items=items.take(leaders),
        slack=slack[candidates[leaders]],
        sizes=np.bincount(same.of, weights[at_risk], len(leaders)).astype(np.int64),
        keeps=np.bincount(same.of, (scale * keeps[picked])[at_risk], len(leaders)).astype(np.int64),
        pairs=int(tally(groups.items, len(choices)) @ problem.groups.sizes),
        complete=len(picked) == len(entries),
    )


def sample_within(entries: Array, wanted: Array, most: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """One in every so many, and how many each stands for. The `wanted` have half the room to themselves."""
    steps = np.ones(len(entries), np.int64)
    if entries.sum() > most:
        for part in (wanted, ~wanted):
            steps[part] = 1 + entries[part].sum() // (most // 2 if wanted.any() else most)
    picked = np.flatnonzero(rng.integers(steps) == 0)
    return picked, steps[picked]


@kernel
def _write_keys(
    group_offsets: Array,
    groups: Array,
    item_offsets: Array,
    items: Array,
    choice_offsets: Array,
    choices: Array,
    group_sizes: Array,
    slack: Array,
    marked: Array,
    keys: Array,
    lengths: Array,
    group_counts: Array,
) -> int:
    """Keep the groups in which an itemset can be hit, and the itemsets with more such rows than slack."""
    size = 0
    for index in range(len(slack)):
        start, rows = size, 0
        for k in range(item_offsets[index], item_offsets[index + 1]):
            marked[items[k]] = True
        for k in range(group_offsets[index], group_offsets[index + 1]):
            for choice in range(choice_offsets[groups[k]], choice_offsets[groups[k] + 1]):
                if marked[choices[choice]]:
                    keys[size] = groups[k]
                    size += 1
                    rows += group_sizes[groups[k]]
                    break
        group_counts[index] = size - start
        for k in range(item_offsets[index], item_offsets[index + 1]):
            marked[items[k]] = False
            keys[size] = len(group_sizes) + items[k]
            size += 1
        keys[size] = len(group_sizes) + len(marked) + slack[index]
        size = size + 1 if rows > slack[index] else start
        lengths[index] = size - start
    return size
