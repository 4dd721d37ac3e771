"""Put a result to a recipient's tests, and give each secret its verdict."""

from dataclasses import replace

import numpy as np

from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.recipient import Lineup
from fih_toolbox.evaluation.relations import relation_exposures
from fih_toolbox.evaluation.verdicts import (
    COVERED,
    MOST_COUNTED,
    STANDS_OUT,
    Assessment,
    Exposure,
    Guesses,
    SecretExposure,
    Suspect,
)
from fih_toolbox.hiding.cover.plan import FEWEST_TRANSACTIONS
from fih_toolbox.hiding.cover.vicinity import Vicinity, vicinity_of
from fih_toolbox.hiding.kinds.families import family_level
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.mining.tracer import Tracer
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.progress import SILENT, Progress

# A recipient lists itemsets of up to this many items, or as many as the longest secret has.
_LONGEST = 6
_LEAVE_ROWS_OUT = "Leave rows out instead of deleting items."
Assessed = tuple[Assessment, tuple[Suspect, ...]]


def measure_exposure(outcome: Outcome, rows_leave: bool, progress: Progress = SILENT) -> Exposure:
    """What the rows show, whatever file they are written to. Unless `rows_leave`, only counts are seen."""
    progress.report("Checking what a recipient could find")
    problem = outcome.problem
    if not problem.stated_secrets:
        return _of_itemsets(outcome, rows_leave, progress)
    exposure = Exposure(outcome.hidden_below, (), int(np.count_nonzero(_is_short(outcome))))
    if len(problem.secret_sets):
        exposure = _of_itemsets(outcome, rows_leave, progress)
    found = dict(enumerate(exposure.secrets)) | relation_exposures(outcome)
    if level := family_level(problem):
        pooled = _of_itemsets(Outcome(level.problem, level.change(outcome.change)), rows_leave, progress)
        for secret, one in zip(level.secrets, pooled.secrets, strict=True):
            names, label = secret.statement.names(problem.data), secret.statement.describe(problem.data)
            found[problem.secrets.index(secret)] = replace(one, items=names, label=label, is_plain=False)
        guesses = (
            Guesses(
                f"{name} pooled",
                f"{title}, with families pooled",
                tuple(one._replace(items=()) for one in suspects),
            )
            for name, title, suspects in pooled.guesses
        )
        exposure = replace(exposure, guesses=(*exposure.guesses, *guesses))
    return replace(exposure, secrets=tuple(found[k] for k in range(len(problem.secrets))))


def _of_itemsets(outcome: Outcome, rows_leave: bool, progress: Progress) -> Exposure:
    problem, data, after = outcome.problem, outcome.problem.data, outcome.secret_supports
    vicinity = _vicinity_after(outcome, progress)
    lineup = _line_up(outcome, vicinity) if vicinity else None
    places = lineup.find(problem.secret_sets) if lineup else np.full(len(after), -1)
    is_marked = is_marked_by_short_rows(outcome) & rows_leave
    assessed = _assess(outcome, lineup, places, is_marked)
    among = _others_found(outcome, vicinity, progress) if rows_leave else {}
    secrets = []
    for k, (items, (assessment, suspects)) in enumerate(zip(problem.secret_sets, assessed, strict=True)):
        secret = SecretExposure(
            items=data.named(items),
            label=data.describe(items),
            support_before=int(problem.secret_supports[k]),
            reappears_at=int(after[k]),
            **assessment._asdict(),
            among=among.get(int(after[k])),
            suspects=suspects,
        )
        if lineup and places[k] >= 0 and len(items) > 1:
            rank, peers = lineup.lift_rank(places[k])
            secret = replace(secret, lift_rank=rank, lift_peers=peers)
        secrets.append(secret)
    level, short_rows = outcome.hidden_below, int(np.count_nonzero(_is_short(outcome)))
    return Exposure(level, tuple(secrets), short_rows, lineup.guesses() if lineup else ())


def with_new_blanks(exposure: Exposure, new_blanks: tuple[tuple[str, int], ...]) -> Exposure:
    """Add the columns that had no blanks, each with how many it has now."""
    secrets, found = list(exposure.secrets), []
    for name, count in new_blanks:
        found.append(Finding(Severity.WARNING, f"The column {name} had no blanks, and now has {count:,}."))
    if new_blanks:
        reason = "the new blanks show where values were deleted, and the rest of each row helps to guess them"
        secrets = [
            one.standing_out(reason, _LEAVE_ROWS_OUT) if one.reappears_at < one.support_before else one
            for one in secrets
        ]
    layout = {"new_blanks": new_blanks}
    return replace(exposure, secrets=tuple(secrets), layout=layout, layout_findings=tuple(found))


def _vicinity_after(outcome: Outcome, progress: Progress) -> Vicinity | None:
    problem, most = outcome.problem, outcome.problem.settings.max_itemsets
    if outcome.may_have_ghosts:
        return vicinity_of(outcome.data_after, outcome.frequent_after, outcome.hidden_below, most, progress)
    before = vicinity_of(problem.data, problem.frequent, problem.hide_below, most, progress)
    longest = max(_LONGEST, int(problem.secret_sets.lengths.max(initial=0)))
    return before.after(outcome.change, longest) if before else None


def lineup_of(outcome: Outcome, progress: Progress) -> Lineup | None:
    """None if there are too many itemsets near the threshold to list."""
    vicinity = _vicinity_after(outcome, progress)
    return _line_up(outcome, vicinity) if vicinity else None


def _line_up(outcome: Outcome, vicinity: Vicinity) -> Lineup:
    problem, change = outcome.problem, outcome.change
    secrets = replace(vicinity.near, sets=problem.secret_sets, counts=outcome.secret_supports)
    decoys = problem.cover.decoys
    decoys = replace(
        vicinity.near, sets=decoys.sets, counts=change.supports_after(decoys.sets, decoys.counts)
    )
    item_counts = change.item_counts_after(problem.data.item_counts)
    return Lineup(problem.data, item_counts, vicinity, secrets, decoys)


def _assess(outcome: Outcome, lineup: Lineup | None, places: Array, is_marked: Array) -> list[Assessed]:
    problem = outcome.problem
    crowd, advice = max(2, problem.settings.crowd), _advice(outcome)
    targets = SetIndex(problem.targets).find(problem.secret_sets)
    found: dict[int, Assessed] = {}
    # The shortest come first, since a secret that holds another shares its verdict.
    for k in np.argsort(problem.secret_sets.lengths, kind="stable").tolist():
        secret = problem.secret_sets.between(k, k + 1)
        if problem.secret_supports[k] < problem.hide_below:
            untouched = ", so nothing was done to it" if targets[k] < 0 else ""
            found[k] = Assessment(COVERED, None, f"it was rare already{untouched}"), ()
        elif targets[k] < 0:
            inner = next(
                int(j) for j in np.flatnonzero(supports(secret, problem.secret_sets)) if targets[j] >= 0
            )
            reason = (
                f"it is hidden with the shorter secret {problem.data.describe(problem.secret_sets[inner])}"
            )
            found[k] = found[inner][0]._replace(reason=reason, advice=""), found[inner][1]
        elif is_marked[k]:
            reason = "most rows that lost it are now shorter than any original, which shows what is missing"
            found[k] = Assessment(STANDS_OUT, 1, reason, _LEAVE_ROWS_OUT), ()
        elif lineup is None:
            reason = "too many combinations are near the minimum support to check its look-alikes"
            found[k] = Assessment(STANDS_OUT, 1, reason, "Use a higher minimum support."), ()
        else:
            assessment, suspects = _assess_target(problem, lineup, int(targets[k]), int(places[k]), crowd)
            found[k] = (
                assessment._replace(advice=advice if assessment.verdict == STANDS_OUT else ""),
                suspects,
            )
    return [found[k] for k in range(len(found))]


def _assess_target(problem: Problem, lineup: Lineup, target: int, place: int, crowd: int) -> Assessed:
    if place >= 0:
        companions = lineup.find(problem.cover.decoys.sets.take(problem.cover.companions[target]))
        return lineup.assess(place, companions[companions >= 0], crowd)
    parts = lineup.parts_of(problem.targets.between(target, target + 1))
    if not len(parts):
        return Assessment(
            COVERED, None, "a part of it is now far under the minimum support, so it does not show"
        ), ()
    return lineup.assess_part(int(parts[np.argmax(lineup.itemsets.counts[parts])]), problem.ideal, crowd)


def _advice(outcome: Outcome) -> str:
    problem = outcome.problem
    if len(outcome.decoys) < len(problem.cover.decoys):
        return "This result was made without cover. Run it again."
    if problem.settings.margin != "auto" or problem.settings.crowd < 2:
        return "Run again with the default safety settings, which give each secret look-alikes."
    if len(problem.data) < FEWEST_TRANSACTIONS:
        return "This data is too small to give a secret look-alikes."
    return (
        "Too few patterns can pass for so many secrets. Mark fewer, or make them links, which leave no gap."
    )


def _is_short(outcome: Outcome) -> Array:
    """For each changed row, whether it is there, and shorter than any original."""
    change = outcome.change
    if change.left_out:
        return np.zeros(len(change.rows), np.bool_)
    return change.after.lengths < outcome.problem.data.rows.lengths.min(initial=1 << 31)


def is_marked_by_short_rows(outcome: Outcome) -> Array:
    """For each plain secret, whether most rows that lost it are shorter than any original."""
    problem, is_short = outcome.problem, _is_short(outcome)
    before, after = (
        holders(rows.take(is_short), problem.secret_sets).lengths
        for rows in (outcome.change.before, outcome.change.after)
    )
    return 2 * (before - after) > problem.secret_supports - outcome.secret_supports


def _others_found(outcome: Outcome, vicinity: Vicinity | None, progress: Progress) -> dict[int, int]:
    """For each secret's support with no more than MOST_COUNTED, the other itemsets that mining there adds."""
    levels = ascending(outcome.secret_supports[outcome.secret_supports > 0]).tolist()
    if vicinity and len(vicinity.near) > MOST_COUNTED + 1:
        crowded = np.sort(vicinity.near.counts)[-MOST_COUNTED - 2]  # The border alone has too many here.
        levels = [level for level in levels if level > crowded]
    if not levels:
        return {}
    data, frequent = outcome.data_after, outcome.frequent_after
    tracer = Tracer(data, levels[0])
    # A search that goes well past the count costs little more, and is likelier to answer for every level.
    low, high, limit = 0, len(levels), 2 * len(frequent) + 100 * MOST_COUNTED
    found: dict[int, int] = {}
    while low < high and max(found.values(), default=0) <= MOST_COUNTED:
        # The lowest level answers for all and usually fits, so it goes first; then bisect.
        middle = (low + high) // 2 if low else 0
        traces = tracer.trace(levels[middle], FREQUENT, limit, progress=progress)
        if traces is None:
            low = middle + 1
        else:
            new = traces.histogram(min(frequent.min_count, len(data) + 1))
            found = {level: int(new[level:].sum()) - 1 for level in levels[middle:]}
            high = middle
    return {level: others for level, others in found.items() if others <= MOST_COUNTED}
