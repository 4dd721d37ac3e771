"""Explain why a threshold gives too many itemsets, and what would work."""

import math
from dataclasses import replace

import numpy as np

from fih_toolbox.mining.tracer import trace
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.transactions import Transactions

# Trials stop here, so that a refusal stays quick and the suggestion is comfortable to work with.
_COMFORTABLE = 1_000_000
_FEW_BASKETS = 20
_NAMED_BASKETS = 5


def refusal(data: Transactions, min_count: int, mode: int, limit: int) -> LimitError:
    trial_limit = min(limit, _COMFORTABLE)
    message = f"A threshold of {min_count:,} gives more than {limit:,} itemsets, which is the limit. "
    message += _huge_baskets(data, min_count, mode, limit, trial_limit)
    failing, working = min_count, int(data.item_counts.max()) + 1
    while working > max(failing + 1, failing * 1.15):
        middle = max(failing + 1, math.isqrt(failing * working))
        if trace(data, middle, mode, trial_limit) is None:
            failing = middle
        else:
            working = middle
    if working > data.item_counts.max():
        message += f"Only a threshold of {working:,} or more is sure to work, and nothing is frequent there. "
    else:
        message += f"A threshold of {working:,} ({working / len(data):.3%}) would work. "
    return LimitError(message + "--max-itemsets raises the limit.")


def _huge_baskets(data: Transactions, min_count: int, mode: int, limit: int, trial_limit: int) -> str:
    """Name the few baskets without which the threshold would work, if there are such."""
    lengths = data.rows.lengths
    # A basket can explode by itself only if it has more subsets than the limit.
    huge = np.flatnonzero(lengths >= max(math.log2(limit), 2 * np.median(lengths)))
    huge = huge[np.argsort(-lengths[huge], kind="stable")][:_FEW_BASKETS]
    if not len(huge) and len(data) <= _FEW_BASKETS:
        huge = np.flatnonzero(lengths >= math.log2(limit))
    if not len(huge):
        return ""
    shortest = lengths[huge].min()
    if trace(replace(data, rows=data.rows.take(lengths < shortest)), min_count, mode, trial_limit) is None:
        return ""
    total = int((lengths >= shortest).sum())
    named = ", ".join(f"number {row + 1:,} ({lengths[row]:,} items)" for row in huge[:_NAMED_BASKETS])
    more = f" and {total - _NAMED_BASKETS:,} more" if total > _NAMED_BASKETS else ""
    remedy = f"--max-basket {shortest - 1} leaves them out."
    return f"The cause is the baskets of {shortest:,} items or more: {named}{more}. {remedy} "
