"""Prove the guarantee on data that was read back from a file."""

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.model.transactions import Transactions


def prove_hidden(problem: Problem, threshold: Threshold, found: Transactions) -> None:
    """Count the secrets by name in `found`. A share is also taken of the rows that a reader finds there."""
    limit = min(problem.hide_below, threshold.count(int(np.count_nonzero(found.rows.lengths))))
    ids = {name: k for k, name in enumerate(found.names)}
    secrets = Sets.of([ids.get(name, len(ids)) for name in problem.data.named(s)] for s in problem.secrets)
    counts = supports(found.rows, secrets)
    for k in np.flatnonzero(counts >= limit):
        raise HidingError(
            f"Nothing was exported: {problem.data.describe(problem.secrets[k])} would be in {counts[k]:,} "
            f"transactions, and must be in fewer than {limit:,}."
        )
