"""What a curious recipient can still learn from sanitized data."""

from dataclasses import replace

import numpy as np

from fih_toolbox.evaluation.findings import CROWD, Exposure, SecretExposure
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.mining.miner import negative_border
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.mining.tracer import Tracer
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.set_index import SetIndex
from fih_toolbox.model.sets import Array
from fih_toolbox.model.transactions import Transactions


def measure_exposure(outcome: Outcome, sanitized: Transactions, progress: Progress = SILENT) -> Exposure:
    progress.report("Measuring exposure")
    problem, after = outcome.problem, outcome.secret_supports
    secrets = replace(problem.frequent, sets=problem.secret_sets, counts=after)
    reach = max(1, problem.min_count // 10)
    lowest = int(after[after > 0].min(initial=problem.min_count))
    tracer, floor = Tracer(sanitized, lowest), max(1, lowest - reach)
    try:
        border = negative_border(sanitized, outcome.survivors, floor, progress=progress, tracer=tracer)
    except LimitError:
        border = None
    companions = _companions(tracer, outcome.survivors, after, border, progress)
    ranks = _lift_ranks(sanitized, secrets, border, reach) if border is not None else {}
    lengths = problem.data.rows.lengths
    return Exposure(
        min_count=problem.min_count,
        secrets=tuple(
            SecretExposure(
                sanitized.named(secret),
                sanitized.describe(secret),
                int(problem.secret_supports[k]),
                int(after[k]),
                companions.get(int(after[k])),
                *ranks.get(k, (None, None)),
            )
            for k, secret in enumerate(problem.secret_sets)
        ),
        short_rows=int(np.count_nonzero(outcome.change.after.lengths < lengths.min(initial=1 << 31))),
    )


def _companions(
    tracer: Tracer, frequent: Itemsets, supports: Array, border: Itemsets | None, progress: Progress
) -> dict[int, int]:
    """For each support with no more than CROWD, the other itemsets that mining there adds."""
    levels = np.unique(supports[supports > 0]).tolist()
    if border is not None and len(border) > CROWD + 1:
        crowded = np.sort(border.counts)[-CROWD - 2]  # The border alone is a crowd here, so spare the mining.
        levels = [level for level in levels if level > crowded]
    # A search that goes well past a crowd costs little more, and is likelier to answer for every level.
    low, high, limit = 0, len(levels), 2 * len(frequent) + 100 * CROWD
    found: dict[int, int] = {}
    while low < high and max(found.values(), default=0) <= CROWD:
        # The lowest level answers for all and usually fits, so it goes first; then bisect.
        middle = (low + high) // 2 if low else 0
        traces = tracer.trace(levels[middle], FREQUENT, limit, progress=progress)
        if traces is None:
            low = middle + 1
        else:
            new = traces.histogram(min(frequent.min_count, frequent.transactions + 1))
            found = {level: int(new[level:].sum()) - 1 for level in levels[middle:]}
            high = middle
    return {level: others for level, others in found.items() if others <= CROWD}


def _lift_ranks(
    data: Transactions, secrets: Itemsets, border: Itemsets, reach: int
) -> dict[int, tuple[int, int]]:
    """Each secret's place, from the lowest lift, among the border itemsets within `reach` of its support."""
    border = border.take(border.sets.lengths > 1)  # One item's lift is always 1.
    lifts, own_lifts = border.log_lifts(data.item_counts), secrets.log_lifts(data.item_counts)
    order = np.argsort(border.counts, kind="stable")
    lifts, counts = lifts[order], border.counts[order]
    listed = np.zeros(len(secrets) + 1, np.bool_)
    listed[SetIndex(secrets.sets).find(border.sets)] = True
    ranks = {}
    for k in np.flatnonzero((secrets.counts > 0) & (secrets.sets.lengths > 1)).tolist():
        first, end = np.searchsorted(counts, [secrets.counts[k] - reach, secrets.counts[k] + reach + 1])
        lower = np.count_nonzero(lifts[first:end] < own_lifts[k] - 1e-9)
        ranks[k] = (int(lower) + 1, int(end - first) + (not listed[k]))
    return ranks
