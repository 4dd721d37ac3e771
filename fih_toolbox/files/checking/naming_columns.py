"""The columns of a `long` file that name its items again, as a description does a code."""

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.detect.headings import has_role
from fih_toolbox.files.layouts.long import LongRuns, pairs_by_use
from fih_toolbox.files.sources.grid import BLANK
from fih_toolbox.model.arrays.sets import Array, ascending

#: A column names items if at least this share of the lines have their item's usual value in it.
_AGREEMENT = 0.8
_SAMPLE = 50_000


def usual_names(dataset: Dataset, runs: LongRuns, column: int) -> Array | None:
    """Each item's most used value in the column, as a grid code. None if the column does not name items."""
    is_label = column == runs.roles.label
    if not is_label and has_role(runs.columns[column], "amount", "quantity"):
        return None
    items, values = dataset.reading.item_of[runs.entries.items], runs.codes(column)
    items, values = items[items >= 0], values[items >= 0]
    # Fewer lines only agree more, so a sample is enough to rule out a column such as a member's number.
    step = len(items) // _SAMPLE
    if not is_label and step > 1 and _usual(dataset, items[::step], values[::step])[1] < _AGREEMENT / 2:
        return None
    usual, agreement = _usual(dataset, items, values)
    names_items = agreement >= _AGREEMENT and len(ascending(usual)) > len(usual) / 2
    return usual if is_label or names_items else None


def _usual(dataset: Dataset, items: Array, values: Array) -> tuple[Array, float]:
    """Also gives the share of the lines that have their item's usual value."""
    paired_items, paired_values = pairs_by_use(items, values)
    usual = np.full(len(dataset.transactions.names), BLANK, np.int64)
    present, firsts = np.unique(paired_items, return_index=True)
    usual[present] = paired_values[firsts]
    return usual, float(np.mean(usual[items] == values))
