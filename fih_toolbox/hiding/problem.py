"""One hiding problem, built once and shared by every algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from fih_toolbox.hiding.cover.plan import Cover, plan_cover
from fih_toolbox.hiding.cover.pool import may_be_hidden
from fih_toolbox.hiding.secrets import Secret, Standing, StatedSecret, count_for, judge_counts
from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.mining.families import maximal_mask, minimal_mask, superset_mask
from fih_toolbox.mining.pooling import pattern_holders
from fih_toolbox.model.arrays.set_index import Groups, SetIndex, distinct, group_equal
from fih_toolbox.model.arrays.set_ops import renumber, transpose
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.defaults import EDITS
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.row_facts import RowFacts
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.statements import Kind, Pattern, members_of, pattern_of
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.model.transactions import Transactions


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """Delete items from `data` so that each of `targets` is in no more rows than its ceiling.

    Only the *touched* rows, those that hold a target, can change. `rows`, `holders`, `held` and `groups`
    number them from 0 in file order, and `deletions` turns those numbers back into the data's. An algorithm
    gets `with_decoys`.
    """

    data: Transactions
    frequent: Itemsets
    threshold: Threshold
    settings: Settings
    secrets: tuple[Secret, ...]  #: All of them: the plain itemsets as given, then `stated_secrets`.
    secret_sets: Sets  #: The plain itemsets.
    secret_supports: Array
    hide_below: int  #: Every secret must end under this count.
    targets: Sets  #: The minimal secrets that are not yet under `hide_below`.
    supports: Array  #: Of each target.
    cover: Cover
    keep: Sets  #: Ideal itemsets to put before all others.
    protected: Array  #: Items that are not to be deleted: the user's, and any that `with_facts` spares.
    #: Rows that were sent before. They count, but cannot change, so they are not among the touched ones.
    frozen: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    #: Where cover must last, the ceilings of the itemsets with a family and of their decoys.
    family_ceilings: tuple[tuple[Pattern, int], ...] = ()
    #: Where cover must last, the share of its limit at which each rule, link and decoy rule ends.
    lasting_shares: tuple[tuple[Secret, Fraction], ...] = ()
    facts: RowFacts = field(default_factory=RowFacts, kw_only=True)

    @property
    def min_count(self) -> int:
        return self.frequent.min_count

    @property
    def stated_secrets(self) -> tuple[Secret, ...]:
        """The rules, the links and the itemsets with a family."""
        return self.secrets[len(self.secret_sets) :]

    @cached_property
    def counted_supports(self) -> Array:
        """Of all that the secrets count, in order."""
        if not self.stated_secrets:
            return self.secret_supports
        return np.append(self.secret_supports, count_for(self.stated_secrets, self.data.rows))

    @cached_property
    def standings(self) -> list[Standing]:
        """Each secret's, before any edit."""
        return judge_counts(self.secrets, self.counted_supports, self.data.filled)

    @property
    def watched(self) -> Array:
        """The items that have a say in whether the secrets are hidden."""
        return np.array([item for secret in self.secrets for item in secret.items], np.int32)

    @property
    def ceilings(self) -> Array:
        """The most rows that may still hold each target."""
        return self.cover.ceilings

    def ceilings_among(self, transactions: int) -> Array:
        """The ceilings once rows are left out, so that this many remain."""
        return self.ceilings * self.secrets[0].limit(transactions) // self.hide_below

    @property
    def margin(self) -> int:
        """How far under `hide_below` the lowest ceiling is."""
        return self.hide_below - int(self.ceilings.min(initial=self.hide_below - 1))

    def with_facts(self, facts: RowFacts) -> "Problem":
        """An item that would leave a telling blank is spared, unless a secret or a decoy has no other."""
        if facts.never_blank is None:
            return replace(self, facts=facts)
        spared, own = set(facts.never_blank.tolist()), set(self.protected.tolist())
        patterns = [*(one.statement.terms for one in self.secrets), *map(pattern_of, self.cover.decoys.sets)]
        barred = spared | own
        for pattern in patterns:
            if not any(barred.isdisjoint(term.members) for term in pattern):
                spared -= set(members_of(pattern))
        return replace(self, facts=facts, protected=np.array(sorted(spared | own), np.int32))

    def may_be_decoys(self, sets: Sets) -> Array:
        """Which of these itemsets may be hidden for cover, given what is kept, protected or spared."""
        has_victim = sets.sums(~np.isin(sets.items, self.protected)) > 0
        return may_be_hidden(self.data, sets, self.settings) & has_victim

    @property
    def asked_to_protect(self) -> Array:
        return np.array(self.data.ids(self.settings.protect), np.int32)

    @property
    def deleting(self) -> "Problem":
        """The same problem, for the deletions that come before any placing."""
        return replace(self, settings=replace(self.settings, edit="delete"))

    @property
    def with_decoys(self) -> "Problem":
        """The problem in which the decoys are targets too, and nothing tells them from the secrets."""
        return self._with_decoys if len(self.cover.decoys) else self

    @cached_property
    def _with_decoys(self) -> "Problem":
        decoys = self.cover.decoys
        both = Itemsets.join(replace(decoys, sets=self.targets, counts=self.supports), decoys)
        order = _in_order(both.sets, minimal_mask(both.sets))
        targets, ceilings = both.take(order), np.concatenate([self.ceilings, self.cover.decoy_ceilings])
        cover = Cover.without_decoys(targets, ceilings[order])
        return replace(self, targets=targets.sets, supports=targets.counts, cover=cover)

    @property
    def less_frozen(self) -> "Problem":
        """The same needs, with the frozen rows taken off each target's support and ceiling."""
        if not len(self.frozen):
            return self
        used = supports(self.data.rows.take(self.frozen), self.targets)
        cover = replace(self.cover, ceilings=self.ceilings - used)
        return replace(self, supports=self.supports - used, cover=cover)

    @cached_property
    def _touched_and_holders(self) -> tuple[Array, Sets]:
        rows = holders(self.data.rows, self.targets)
        if len(self.frozen):
            rows = rows.keep(~np.isin(rows.items, self.frozen, kind="table"))
        is_touched = np.zeros(len(self.data), np.bool_)
        is_touched[rows.items] = True
        places = np.cumsum(is_touched, dtype=np.int32) - np.int32(1)
        return np.flatnonzero(is_touched), Sets(rows.offsets, places[rows.items])

    @property
    def touched(self) -> Array:
        """The data's row numbers."""
        return self._touched_and_holders[0]

    @property
    def holders(self) -> Sets:
        """For each target, its touched rows."""
        return self._touched_and_holders[1]

    @property
    def needs(self) -> Array:
        """How many rows each target must lose."""
        return self.supports - self.ceilings

    @cached_property
    def victims(self) -> Sets:
        """For each target, the items that it may give up."""
        return self.targets.keep(~np.isin(self.targets.items, self.protected))

    @cached_property
    def rows(self) -> Sets:
        """The items of each touched row."""
        return self.data.rows.take(self.touched)

    @cached_property
    def held(self) -> Sets:
        """For each touched row, the targets that it holds."""
        return transpose(self.holders, len(self.touched))

    @cached_property
    def groups(self) -> Groups:
        """Touched rows that have the same frequent items and targets, and so are interchangeable."""
        matters = self.data.item_counts >= self.min_count
        matters[self.targets.items] = True
        return group_equal(self.rows.keep(matters[self.rows.items]))

    @cached_property
    def distinct_rows(self) -> Sets:
        """The items of each group's first row."""
        return self.rows.take(self.groups.first)

    @cached_property
    def is_ideal(self) -> Array:
        """For each frequent itemset, whether it holds no secret itemset. A rule or a link dooms none."""
        is_ideal = ~superset_mask(self.frequent.sets, self.targets)
        if pooled := _with_families(self.stated_secrets):
            is_ideal[pattern_holders(self.frequent.sets, pooled).items] = False
        return is_ideal

    @cached_property
    def ideal(self) -> Itemsets:
        return self.frequent.take(self.is_ideal)

    @cached_property
    def on_border(self) -> Array:
        """For each ideal itemset, whether it is maximal."""
        return maximal_mask(self.ideal.sets)

    @cached_property
    def border(self) -> Itemsets:
        """The ideal positive border."""
        return self.ideal.take(self.on_border)

    def choices(self, rows: Array) -> Sets:
        """For each of these touched rows, the items whose deletion breaks one of its secrets."""
        held = self.held.take(rows)
        offered = self.victims.take(held.items)
        return renumber(offered.offsets[held.offsets], offered.items, np.arange(len(self.data.names)))

    def rng(self) -> np.random.Generator:
        """A fresh generator from the seed, so that a result does not depend on what ran before it."""
        return np.random.default_rng(self.settings.seed)

    def deletions(self, rows: Array, items: Array) -> Deletions:
        """Deletions from touched rows."""
        return Deletions.of(self.touched[rows], items)


def build_problem(
    data: Transactions,
    frequent: Itemsets,
    secrets: Sets,
    threshold: Threshold,
    settings: Settings,
    progress: Progress = SILENT,
    stated: Sequence[StatedSecret] = (),
) -> Problem:
    """`frequent` is all of the data's frequent itemsets at the threshold. `stated` is the other secrets."""
    seed = settings.seed
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise InputError(f"The seed must be a whole number from 0 to 2^63 - 1, not {seed}.", option="seed")
    if settings.edit not in (None, *EDITS):
        raise InputError(
            f"{settings.edit!r} is not a kind of edit. Choose from {', '.join(EDITS)}.", option="edit"
        )
    lowest = Threshold.parse(settings.hide_below or threshold)
    if lowest.count(len(data)) > frequent.min_count:
        raise InputError(
            f"Hiding below {lowest.count(len(data)):,} would leave the secrets frequent at "
            f"{frequent.min_count:,}. It cannot be higher than the minimum support.",
            option="hide_below",
        )
    hide_below = min(_hiding_count(data, secrets, one) for one in (threshold, lowest))
    progress.report("Finding the secrets' rows")
    secrets = distinct(secrets)
    counted = replace(frequent, sets=secrets, counts=supports(data.rows, secrets))
    targets = counted.take(_in_order(secrets, minimal_mask(secrets) & (counted.counts >= hide_below)))
    problem = Problem(
        data=data,
        frequent=frequent,
        threshold=threshold,
        settings=settings,
        secrets=(*(Secret(items, hide_below, (threshold, lowest)) for items in secrets), *stated),
        secret_sets=secrets,
        secret_supports=counted.counts,
        hide_below=hide_below,
        targets=targets.sets,
        supports=targets.counts,
        cover=Cover.without_decoys(targets, np.full(len(targets), hide_below - 1)),
        keep=Sets.of(map(data.ids, settings.keep)),
        protected=np.array(data.ids(settings.protect), np.int32),
    )
    _check_wishes(problem)
    return replace(problem, cover=plan_cover(data, frequent, targets, hide_below, settings, progress))


def _with_families(stated: Sequence[Secret]) -> list[Pattern]:
    return [one.statement.terms for one in stated if one.statement.kind == Kind.ITEMSET]


def _in_order(sets: Sets, wanted: Array) -> Array:
    """A fixed order makes the result independent of the order in which the secrets were listed."""
    return np.array(sorted(np.flatnonzero(wanted), key=lambda k: sets[k].tolist()), np.int64)


def _hiding_count(data: Transactions, secrets: Sets, threshold: Threshold) -> int:
    """The count to hide below. A share is taken of the rows that a reader is sure to find afterwards."""
    if not threshold.is_share:
        return threshold.count(len(data))
    # Only secrets of one item can empty a row, and only a row that holds nothing else.
    rows, alone = data.rows, secrets.take(secrets.lengths == 1).items
    if len(alone):
        new_ids = np.arange(len(data.names))
        new_ids[alone] = -1
        rows = renumber(rows.offsets, rows.items, new_ids)
    return threshold.count(int(np.count_nonzero(rows.lengths)))


def _check_wishes(problem: Problem) -> None:
    data, keep = problem.data, problem.keep
    stuck = problem.targets.take(problem.victims.lengths == 0)
    if len(stuck):
        raise InputError(
            f"The secret {data.describe(stuck[0])} cannot be hidden: all its items are protected.",
            option="protect",
        )
    if not len(keep):
        return
    pooled = pattern_holders(keep, _with_families(problem.stated_secrets))
    doomed = keep.take(np.append(holders(keep, problem.secret_sets).items, pooled.items))
    if len(doomed):
        raise InputError(f"{data.describe(doomed[0])} cannot be kept: it holds a secret.", option="keep")
    rare = keep.take(SetIndex(problem.ideal.sets).find(keep) < 0)
    if len(rare):
        raise InputError(
            f"{data.describe(rare[0])} cannot be kept frequent: it is in {supports(data.rows, rare)[0]:,} "
            f"transactions, and the threshold is {problem.min_count:,}.",
            option="keep",
        )
