"""Keep mining within its limit, and explain why a threshold passes it and what would work."""

import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from fih_toolbox.mining.sampling import can_sample, surely_over, surely_within
from fih_toolbox.mining.tracer import Tracer, trace
from fih_toolbox.mining.traces import Traces
from fih_toolbox.model.errors import MORE_ITEMSETS, LimitError, Remedy
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions

# Trials stop here, so that a refusal stays quick and the suggestion is comfortable to work with.
_COMFORTABLE = 1_000_000
# The suggestion is refined until trials that ran to their end have read this many items.
_MOST_READ = 10_000_000
_FEW_BASKETS = 20
_NAMED_BASKETS = 5


def trace_within(
    data: Transactions, min_count: int, mode: int, limit: int, progress: Progress = SILENT
) -> Traces | None:
    """As `trace`, but quick to give up on many rows."""
    if can_sample(data, min_count, mode) and surely_over(data, min_count, limit):
        return None
    return trace(data, min_count, mode, limit, progress=progress)


def refusal(data: Transactions, min_count: int, mode: int, limit: int) -> LimitError:
    trial_limit = min(limit, _COMFORTABLE)
    message = f"A threshold of {min_count:,} gives more than {limit:,} itemsets, which is the limit. "
    cause, remedies = _huge_baskets(data, min_count, mode, limit, trial_limit)
    message += cause
    working = _working_count(data, min_count, mode, trial_limit)
    if working > data.item_counts.max():
        message += f"Only a threshold of {working:,} or more is sure to work, and nothing is frequent there."
    else:
        message += f"A threshold of {working:,} ({working / len(data):.3%}) would work."
    return LimitError(message, *remedies, MORE_ITEMSETS)


def _working_count(data: Transactions, failing: int, mode: int, limit: int) -> int:
    """A low count that stays within the limit. A trial that fails ends early, so the trials go upwards."""
    tracer = cache(partial(Tracer, data, failing + 1))
    beyond = working = int(data.item_counts.max()) + 1
    read = 0
    while working > max(failing + 1, failing * 1.15) and read < _MOST_READ:
        middle = max(failing + 1, math.isqrt(failing * working))
        middle = min(middle, 2 * failing) if working == beyond else middle
        if can_sample(data, middle, mode):
            fits = surely_within(data, middle, limit)
        else:
            fits = tracer().trace(middle, mode, limit) is not None
            read += data.occurrences if fits else 0
        if fits:
            working = middle
        else:
            failing = middle
    return working


def _huge_baskets(
    data: Transactions, min_count: int, mode: int, limit: int, trial_limit: int
) -> tuple[str, list[Remedy]]:
    """Name the few baskets without which the threshold would work, if there are such."""
    lengths = data.rows.lengths
    # A basket can explode by itself only if it has more subsets than the limit.
    huge = np.flatnonzero(lengths >= max(math.log2(limit), 2 * np.median(lengths)))
    huge = huge[np.argsort(-lengths[huge], kind="stable")][:_FEW_BASKETS]
    if not len(huge) and len(data) <= _FEW_BASKETS:
        huge = np.flatnonzero(lengths >= math.log2(limit))
    if not len(huge):
        return "", []
    shortest = lengths[huge].min()
    others = replace(data, rows=data.rows.take(lengths < shortest))
    if trace_within(others, min_count, mode, trial_limit) is None:
        return "", []
    total = int((lengths >= shortest).sum())
    named = ", ".join(f"number {row + 1:,} ({lengths[row]:,} items)" for row in huge[:_NAMED_BASKETS])
    more = f" and {total - _NAMED_BASKETS:,} more" if total > _NAMED_BASKETS else ""
    remedy = Remedy("To leave those baskets out", {"max_basket": int(shortest) - 1})
    return f"The cause is the baskets of {shortest:,} items or more: {named}{more}. ", [remedy]
