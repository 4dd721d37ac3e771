"""Run an algorithm within some terms: the groupings first, and then what the transactions still need."""

import time
from dataclasses import replace

import numpy as np

from fih_toolbox.hiding.algorithm import Algorithm, Options
from fih_toolbox.hiding.cover.plan import Cover
from fih_toolbox.hiding.groupings.placing import check_movable, place_within
from fih_toolbox.hiding.groupings.search import Demand, Estimate, search_groupings
from fih_toolbox.hiding.groupings.terms import Count, Terms
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.runner import Hiding, check_guarantee, run_algorithm
from fih_toolbox.hiding.solution import DONE, OPTIMAL, STOPPED
from fih_toolbox.mining.change import Change
from fih_toolbox.mining.counting import supports
from fih_toolbox.mining.families import minimal_mask
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import HidingError, Remedy
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress

RESEND = Remedy(
    "To send them changed all the same, which shows the edits to whoever has both", {"resend": True}
)
# A deletion can empty a basket, and so lower a limit. Each round meets the limits as they then are.
_MOST_ROUNDS = 30


def run_within(
    problem: Problem, terms: Terms, algorithm: Algorithm, options: Options, progress: Progress
) -> Hiding:
    if problem.settings.edit == "move":
        check_movable(problem, terms)
        hiding, began = run_within(problem.deleting, terms, algorithm, options, progress), time.perf_counter()
        edits = place_within(problem, terms, hiding.edits, progress, algorithm.name == DEFAULT_ALGORITHM)
        status = DONE if hiding.status == OPTIMAL else hiding.status
        return Hiding(
            _meet(problem, terms, edits, progress), status, hiding.seconds + time.perf_counter() - began
        )
    began, edits = time.perf_counter(), terms.fixed
    if estimate := regrouping_estimate(problem, terms, progress):
        edits = _with(problem, edits, estimate.deletions)
    rest = _remaining(problem, terms, edits)
    try:
        hiding = run_algorithm(rest, algorithm, options, progress)
    except HidingError as error:
        if not len(terms.frozen):
            raise
        raise HidingError(f"{error.cause} {_sent_before(terms)}", *error.remedies, RESEND) from error
    edits = meet_terms(problem, terms, _joined(edits, hiding.edits), progress)
    if edits is hiding.edits and np.array_equal(rest.ceilings, problem.with_decoys.ceilings):
        lost_anyway = len(problem.ideal) - len(rest.ideal)
        bound = None if hiding.lower_bound is None else hiding.lower_bound + lost_anyway
        return replace(hiding, lower_bound=bound)
    # What the algorithm proved of its own part says nothing of the whole.
    status = DONE if hiding.status == OPTIMAL else hiding.status
    return Hiding(edits, STOPPED if progress.should_stop() else status, time.perf_counter() - began)


def regrouping_estimate(
    problem: Problem, terms: Terms, progress: Progress, is_quick: bool = False
) -> Estimate | None:
    """The deletions that the columns call for, if they call for any."""
    by_column = [one for one in terms.groupings if one.column]
    demands = [found for one in by_column if (found := Count(problem, one, terms.fixed).demand(True))]
    if not demands:
        return None
    if own := Count(problem, terms.groupings[0], terms.fixed).demand(False):
        demands.append(own)
    return _search(problem, terms, demands, terms.fixed, progress, is_quick)


def meet_terms(problem: Problem, terms: Terms, edits: Edits, progress: Progress) -> Edits:
    """The same edits, if they meet the terms. Otherwise those with as many more as it takes."""
    if problem.settings.edit != "move" or not any(
        Count(problem, one, edits).demand(True) for one in terms.groupings
    ):
        return _meet(problem, terms, edits, progress)
    return _place_anew(problem, terms, edits, progress, jointly=False)


def hide_more(problem: Problem, terms: Terms, edits: Edits, progress: Progress, jointly: bool) -> Edits:
    """Add to edits that meet the terms, for a problem with more cover."""
    # Where most items found no place, the totals are past saving, and to search again would be slow.
    if problem.settings.edit != "move" or 2 * len(edits.moves) < len(edits.deletions):
        return _meet(problem, terms, edits, progress)
    return _place_anew(problem, terms, edits, progress, jointly)


def _place_anew(problem: Problem, terms: Terms, edits: Edits, progress: Progress, jointly: bool) -> Edits:
    check_movable(problem, terms)
    deleted = _meet(problem, terms, Edits(edits.deletions, moves=terms.fixed.moves), progress)
    return _meet(problem, terms, place_within(problem, terms, deleted, progress, jointly), progress)


def _meet(problem: Problem, terms: Terms, edits: Edits, progress: Progress) -> Edits:
    for done in range(_MOST_ROUNDS + 1):
        counts = [Count(problem, grouping, edits) for grouping in terms.groupings]
        demands = [found for count in counts if (found := count.demand(True, done))]
        if not demands or done == _MOST_ROUNDS:
            break
        more = _search(problem, terms, demands, edits, progress).deletions
        if len(more):
            edits = _with(problem, edits, more)
        elif done:
            break
    for count in counts:
        refuse_failures(problem, terms, count)
    check_guarantee(problem, "Hiding", Change.of(problem.data, edits))
    return edits


def refuse_failures(problem: Problem, terms: Terms, count: Count) -> None:
    if not count.failures:
        return
    standing, where = count.failures[0], count.grouping.where
    secret = standing.secret.statement.describe(problem.data)
    cause = f"{secret} cannot be hidden{f' ({where})' if where else ''}: it stays {standing.fact()}"
    cause += f", and must be {standing.demand()}."
    remedies = []
    if len(terms.frozen):
        cause += f" {_sent_before(terms)}"
        remedies.append(RESEND)
    elif problem.settings.protect:
        cause += " Protect fewer items."
    if count.grouping.column:
        remedies.append(Remedy(f"To send it without {count.grouping.column}", {"columns": None}))
    raise HidingError(cause, *remedies)


def _sent_before(terms: Terms) -> str:
    return f"{len(terms.frozen):,} transactions were sent before, and go out as they did then."


def _search(
    problem: Problem,
    terms: Terms,
    demands: list[Demand],
    edits: Edits,
    progress: Progress,
    is_quick: bool = False,
) -> Estimate:
    rows = problem.data.rows
    is_fixed = np.isin(rows.items, problem.protected, kind="table")
    if problem.settings.edit == "rows":
        is_fixed = np.repeat(rows.sums(is_fixed) > 0, rows.lengths)
    is_fixed[rows.positions(terms.frozen)] = True
    return search_groupings(problem, demands, problem.data.gone_mask(edits), is_fixed, progress, is_quick)


def _with(problem: Problem, edits: Edits, more: Deletions) -> Edits:
    return _joined(
        edits, Edits(left_out=more.changed_rows) if problem.settings.edit == "rows" else Edits(more)
    )


def _joined(first: Edits, second: Edits) -> Edits:
    if not len(first.changed_rows):
        return second
    left_out = ascending(np.append(first.left_out, second.left_out))
    rows = np.append(first.deletions.rows, second.deletions.rows)
    items = np.append(first.deletions.items, second.deletions.items)
    stays = ~np.isin(rows, left_out)
    return Edits(Deletions.of(rows[stays], items[stays]), left_out, first.moves)


def _remaining(problem: Problem, terms: Terms, edits: Edits) -> Problem:
    """What is left after some edits. Its targets are the secrets and decoys that are still over."""
    change, cover = Change.of(problem.data, edits), problem.cover
    data = problem.data.edited(edits) if len(edits.changed_rows) else problem.data

    def after(found: Itemsets) -> Itemsets:
        return replace(found, counts=change.supports_after(found.sets, found.counts))

    frequent = after(problem.frequent)
    frequent = frequent.take(frequent.counts >= problem.min_count)
    held = after(
        Itemsets.join(replace(cover.decoys, sets=problem.targets, counts=problem.supports), cover.decoys)
    )
    limit = problem.secrets[0].limit(data.filled)
    ceilings: Array = np.append(problem.ceilings, cover.decoy_ceilings) * limit // problem.hide_below
    frozen = data.rows.take(terms.frozen)
    ceilings = np.maximum(ceilings, supports(frozen, held.sets))
    is_over = held.counts > ceilings
    held, ceilings = held.take(is_over), ceilings[is_over]
    # The algorithm answers for the other rows only. `meet_terms` judges them all.
    secret_supports = change.supports_after(problem.secret_sets, problem.secret_supports)
    order = np.array(
        sorted(np.flatnonzero(minimal_mask(held.sets)), key=lambda k: held.sets[k].tolist()), np.int64
    )
    held = held.take(order)
    return replace(
        problem,
        data=data,
        frequent=frequent,
        secret_supports=secret_supports - supports(frozen, problem.secret_sets),
        hide_below=limit,
        targets=held.sets,
        supports=held.counts,
        cover=Cover.without_decoys(held, ceilings[order]),
        keep=problem.keep.take(SetIndex(frequent.sets).find(problem.keep) >= 0),
        frozen=terms.frozen,
        facts=problem.facts.after(problem.data, data),
    )
