"""The itemsets of the window's border lists, and its closed and maximal patterns."""

from dataclasses import replace

import numpy as np

from fih_toolbox.api.result import Result
from fih_toolbox.figures.lattice.lookup import lookup_of
from fih_toolbox.figures.lattice.sides import IDEAL, ORIGINAL, family_of
from fih_toolbox.gui.worker.store import Context
from fih_toolbox.mining.families import closed_mask, maximal_mask
from fih_toolbox.mining.miner import mine, negative_border
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.kernel import in_parallel
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.projects.recipe import Plan

_BLOCK = 1 << 16


def of_kind(context: Context, plan: Plan, kind: str) -> Array:
    """For each frequent itemset, whether it is "closed" or "maximal"."""
    data = context.dataset(plan).transactions

    def make(frequent: Itemsets) -> Array:
        context.report(f"Finding the {kind} patterns")
        if not _outweighs(frequent, data):
            return closed_mask(frequent) if kind == "closed" else maximal_mask(frequent.sets)
        mask = np.zeros(len(frequent), np.bool_)
        mask[lookup_of(frequent).places(mine(data, frequent.min_count, kind).sets)] = True
        return mask

    return context.derived(plan, kind, make)


def positive(context: Context, plan: Plan, side: str) -> Itemsets:
    """`side` is as for a lattice. Supports are those in the original."""
    frequent = context.itemsets(plan)
    if side == ORIGINAL:
        return frequent.take(np.flatnonzero(of_kind(context, plan, "maximal")))
    problem, done = context.job(plan).problem, context.side(side)
    if side == IDEAL or not done.metrics.side_effects:
        return problem.border
    context.report("Finding the achieved border")
    if isinstance(done, Result) and _outweighs(frequent, problem.data):
        found = mine(problem.data.edited(Edits(done.deletions)), frequent.min_count, "maximal")
        return frequent.take(lookup_of(frequent).places(found.sets))
    kept = frequent.take(family_of(done, frequent, problem).present)
    return kept.take(maximal_mask(kept.sets))


def negative(context: Context, plan: Plan, side: str) -> Itemsets:
    """It is made of secrets, of lost itemsets, and of the original's negative border."""
    data, frequent = context.dataset(plan).transactions, context.itemsets(plan)
    outer = context.derived(plan, "negative", lambda _: negative_border(data, frequent, progress=context))
    if side == ORIGINAL:
        return outer
    problem, lookup = context.job(plan).problem, lookup_of(frequent)
    family = family_of(context.side(side), frequent, problem)

    def on_border(pool: Itemsets, places: Array) -> Itemsets:
        def pick(some: Array) -> Array:
            return some[family.has_all_subsets(lookup, pool.sets.take(some))]

        blocks = np.array_split(places, 1 + len(places) // _BLOCK)
        return pool.take(np.concatenate(list(in_parallel(pick, blocks))))

    lacking = np.append(lookup.places(problem.targets), np.flatnonzero(problem.is_ideal & ~family.present))
    parts = on_border(frequent, lacking), on_border(outer, np.arange(len(outer)))
    counts = np.concatenate([part.counts for part in parts])
    return replace(frequent, sets=Sets.join(*(part.sets for part in parts)), counts=counts)


def _outweighs(frequent: Itemsets, data: Transactions) -> bool:
    """Whether a pass over the itemsets costs more than a search of the rows, which need not list them."""
    return len(frequent.sets.items) > data.occurrences
