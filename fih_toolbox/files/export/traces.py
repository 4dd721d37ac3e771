"""What the layout of an export shows to a curious recipient."""

from collections.abc import Iterator

import numpy as np

from fih_toolbox.files.dataset import Dataset
from fih_toolbox.files.export.planning import Columns, ExportPlan
from fih_toolbox.files.layouts.wide import WideRuns
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Edits


def new_blanks(dataset: Dataset, edits: Edits, columns: Columns = None) -> tuple[tuple[str, int], ...]:
    """Each column that had no blanks, and how many it has in the export."""
    runs = dataset.reading.runs
    if not isinstance(runs, WideRuns):
        return ()
    entries = dataset.reading.deleted_entries(edits.unplaced)
    return tuple(_new_blanks(runs, entries, ExportPlan(dataset, columns).leaving))


def _new_blanks(runs: WideRuns, entries: Array, leaving: tuple[int, ...]) -> Iterator[tuple[str, int]]:
    blanks = runs.source.missing_codes()
    for place, count in zip(*np.unique(runs.places(entries)[1], return_counts=True), strict=True):
        column = runs.item_columns[place]
        if (
            column in leaving
            and runs.absent(place) in ("", runs.source.missing)
            and not np.isin(runs.body.codes(column), blanks).any()
        ):
            yield runs.columns[column], int(count)
