"""Work out what cover will cost before a run, and what it did cost after one."""

from dataclasses import replace

import numpy as np

from fih_toolbox.evaluation.link_offers import link_offer
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.summary import ColumnsPrice, Price, SecretPrice
from fih_toolbox.hiding.groupings.running import regrouping_estimate
from fih_toolbox.hiding.groupings.terms import Terms
from fih_toolbox.hiding.kinds.families import all_decoys, decoy_mask, family_level
from fih_toolbox.hiding.kinds.stating import problem_of
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import RowIndex, holders, supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.pooling import pattern_holders
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.progress import SILENT, Progress

_DEAR_SHARE = 0.05


def price_of(problem: Problem, progress: Progress = SILENT) -> Price:
    settings, doomed = problem.settings, problem.ideal.sets.take(decoy_mask(problem, problem.ideal.sets))
    secrets = _secret_prices(problem, doomed)
    if level := family_level(problem):  # Their names are not the data's, so only their labels are given.
        pooled = _secret_prices(level.problem, level.pooling.rows(doomed))
        secrets += [one._replace(items=(), decoys=((),) * len(one.decoys)) for one in pooled]
    price = Price(tuple(secrets), len(all_decoys(problem)), len(doomed), len(problem.ideal))
    if len(doomed) <= _DEAR_SHARE * len(problem.ideal):
        return price
    if pairs := [k for k, one in enumerate(secrets) if len(one.items) == 2 and one.patterns]:
        offer = link_offer(problem, max(pairs, key=lambda k: secrets[k].patterns))
        price = replace(price, link=offer if offer.link_edits else None)
    if settings.crowd <= 2:
        return price
    smaller = replace(settings, crowd=max(2, (settings.crowd + 1) // 2))
    other = problem_of(problem.data, problem.frequent, problem.secrets, problem.threshold, smaller, progress)
    patterns = int(np.count_nonzero(decoy_mask(other, problem.ideal.sets)))
    return replace(price, cheaper=(smaller.crowd, patterns)) if patterns < len(doomed) else price


def _secret_prices(problem: Problem, doomed: Sets) -> list[SecretPrice]:
    data, cover = problem.data, problem.cover
    index, secrets = RowIndex(doomed, cover.decoys.sets.items), []
    for k, target in enumerate(problem.targets):
        own = cover.decoys.sets.take(cover.companions[k])
        patterns = len(ascending(index.holders(own).items))
        names, labels = tuple(map(data.named, own)), tuple(map(data.describe, own))
        ceiling = int(problem.ceilings[k])
        secrets.append(
            SecretPrice(data.named(target), data.describe(target), ceiling, names, labels, patterns)
        )
    return secrets


def with_columns_price(price: Price, problem: Problem, terms: Terms, progress: Progress) -> Price:
    """Add what the columns that regroup the lines will cost, from a short search."""
    estimate = regrouping_estimate(problem, terms, progress, is_quick=True)
    if estimate is None or not len(estimate.deletions):
        return price
    columns = tuple(dict.fromkeys(one.column for one in terms.groupings if one.column))
    share = len(estimate.deletions) / problem.data.occurrences
    return replace(price, columns=ColumnsPrice(columns, len(estimate.deletions), share, estimate.lost))


def cover_cost(outcome: Outcome) -> int:
    """The side effects that hold a decoy, or that the edits which merely hide the secrets do not cause."""
    problem, change = outcome.problem, outcome.change
    is_bare = not len(problem.cover.decoys) and (problem.ceilings == problem.hide_below - 1).all()
    if problem.settings.margin == "0" or (is_bare and not problem.stated_secrets):
        return 0
    lost = problem.ideal.take(outcome.is_lost)
    rows = _rows_that_hide(outcome)
    before, after = change.before.take(rows), change.after.take(rows)
    remaining = lost.counts - supports(before, lost.sets) + supports(after, lost.sets)
    min_count = (
        problem.threshold.count(len(problem.data) - len(rows)) if change.left_out else problem.min_count
    )
    is_decoy = decoy_mask(problem, lost.sets) | superset_mask(lost.sets, outcome.decoys.sets)
    return int(np.count_nonzero((remaining >= min_count) | is_decoy))


def _rows_that_hide(outcome: Outcome) -> Array:
    """Places among the changed rows: for each secret, just enough of those in which it was broken."""
    problem, change = outcome.problem, outcome.change
    stated = [one.statement.terms for one in problem.stated_secrets]
    before, after = (
        Sets.join(holders(rows, problem.targets), pattern_holders(rows, stated))
        for rows in (change.before, change.after)
    )
    pairs = list(zip(problem.standings, outcome.standings, strict=True))[len(problem.secret_sets) :]
    stated_needs = np.array([max(0, old.support - new.limit + 1) for old, new in pairs], np.int64)
    needs = np.append(problem.supports - (outcome.hidden_below - 1), stated_needs)
    chosen = np.zeros(len(change.rows), np.bool_)
    for k, need in enumerate(needs.tolist()):
        broken = np.setdiff1d(before[k], after[k], assume_unique=True)
        chosen[broken[np.argsort(~chosen[broken], kind="stable")[:need]]] = True
    return np.flatnonzero(chosen)
