"""Work out what cover will cost before a run, and what it did cost after one."""

from dataclasses import replace

import numpy as np

from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.summary import ColumnsPrice, Price, SecretPrice
from fih_toolbox.hiding.groupings.running import regrouping_estimate
from fih_toolbox.hiding.groupings.terms import Terms
from fih_toolbox.hiding.problem import Problem, build_problem
from fih_toolbox.mining.counting import RowIndex, holders, supports
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.mining.pooling import pattern_holders
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array, Sets, ascending

_DEAR_SHARE = 0.05


def price_of(problem: Problem, progress: Progress = SILENT) -> Price:
    data, cover, settings = problem.data, problem.cover, problem.settings
    decoys = cover.decoys.sets
    doomed = problem.ideal.sets.take(superset_mask(problem.ideal.sets, decoys))
    index = RowIndex(doomed, decoys.items)
    secrets = []
    for k, target in enumerate(problem.targets):
        own = decoys.take(cover.companions[k])
        patterns = len(ascending(index.holders(own).items))
        names, labels = tuple(map(data.named, own)), tuple(map(data.describe, own))
        ceiling = int(problem.ceilings[k])
        secrets.append(
            SecretPrice(data.named(target), data.describe(target), ceiling, names, labels, patterns)
        )
    price = Price(tuple(secrets), len(decoys), len(doomed), len(problem.ideal))
    if len(doomed) <= _DEAR_SHARE * len(problem.ideal) or settings.crowd <= 2:
        return price
    smaller = replace(settings, crowd=max(2, (settings.crowd + 1) // 2))
    other = build_problem(data, problem.frequent, problem.secret_sets, problem.threshold, smaller, progress)
    patterns = int(np.count_nonzero(superset_mask(problem.ideal.sets, other.cover.decoys.sets)))
    return replace(price, cheaper=(smaller.crowd, patterns)) if patterns < len(doomed) else price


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
    return int(np.count_nonzero((remaining >= min_count) | superset_mask(lost.sets, outcome.decoys.sets)))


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
