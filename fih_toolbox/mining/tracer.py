"""Run the search over a database on all cores, within a limit."""

import time
from functools import partial

import numpy as np

from fih_toolbox.mining.counting import item_bitmaps
from fih_toolbox.mining.search import occurrences, search
from fih_toolbox.mining.trace_rows import NEAR_MISSES
from fih_toolbox.mining.traces import Traces
from fih_toolbox.model.arrays.kernel import in_parallel
from fih_toolbox.model.arrays.lanes import padded_words
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.transactions import Transactions

# Enough tasks to balance the cores and move a progress bar. Fixed, so that the order of results is too.
_TASKS = 24
_SMALL_DATA, _MODEST_DATA, _MOMENT_SECONDS = 2_000, 200_000, 0.0006
# Projecting an item that is in one row of this many would shorten its bitmaps too little to pay.
_COMMON = 6
_MOST_OCCURRENCES = 4_000_000_000  # A row's start is kept in 32 bits.
_DOING = {NEAR_MISSES: "Finding the negative border"}


class Tracer:
    """A database made ready for searches at any count from `lowest` up."""

    def __init__(self, data: Transactions, lowest: int) -> None:
        if data.occurrences > _MOST_OCCURRENCES:
            raise LimitError(f"The data has over {_MOST_OCCURRENCES:,} items in all, which is the limit.")
        frequent = np.flatnonzero(data.item_counts >= lowest)
        self._ids = frequent[np.argsort(-data.item_counts[frequent], kind="stable")].astype(np.int32)
        self._counts = data.item_counts[self._ids]
        ranks = np.full(len(data.names), -1, np.int32)
        ranks[self._ids] = np.arange(len(frequent))
        common = int(np.count_nonzero(self._counts * _COMMON >= len(data)))
        bitmaps = item_bitmaps(data.rows, np.where(ranks < common, ranks, -1), padded_words(len(data)))
        rows = renumber(data.rows.offsets, data.rows.items, ranks) if common < len(frequent) else Sets.of([])
        lists = occurrences(rows.offsets, rows.items, self._counts, common)
        self._database = (bitmaps.ravel(), bitmaps.shape[1], rows.items, *lists)

    def trace(
        self, min_count: int, mode: int, limit: int, floor: int | None = None, progress: Progress = SILENT
    ) -> Traces | None:
        """Search at `min_count`, or give None as soon as there is more than `limit` of what `mode` counts."""
        width = int(np.count_nonzero(self._counts >= min_count))
        ids, counts = self._ids[:width], self._counts[:width]
        spent = np.zeros(1 if counts.sum() < _SMALL_DATA else min(_TASKS, width))
        settings = (min_count, min_count if floor is None else floor, mode, float(limit), spent)
        run = partial(search, *self._database, ids, counts, *settings)
        parts: list[Array] = []
        doing = _DOING.get(mode, "Mining")
        progress.report(doing, 0.0)
        # A small search is over before threads could start, so it gets a moment without them.
        until = time.perf_counter() + (_MOMENT_SECONDS if counts.sum() < _MODEST_DATA else 0)
        while len(parts) < len(spent) and time.perf_counter() < until:
            parts.append(run(len(parts)))
        try:
            for part in in_parallel(run, range(len(parts), len(spent))):
                parts.append(part)
                progress.report(doing, len(parts) / len(spent))
        except BaseException:
            spent[:] = np.inf  # The threads must not run on after Ctrl-C.
            raise
        return Traces(parts, width + 1, min_count, mode) if spent.sum() <= limit else None


def trace(
    data: Transactions,
    min_count: int,
    mode: int,
    limit: int,
    floor: int | None = None,
    progress: Progress = SILENT,
) -> Traces | None:
    return Tracer(data, min_count).trace(min_count, mode, limit, floor, progress)
