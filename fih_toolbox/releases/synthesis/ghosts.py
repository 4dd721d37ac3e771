"""Prove, on the bytes that were written, that a synthetic file has no unreleased frequent itemset."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from fih_toolbox.files.io.compression import NO_LIMIT_MB
from fih_toolbox.files.loading import load
from fih_toolbox.files.options import ReadOptions, separator_name
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.mining.tracer import trace
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import HidingError, InputError, OutputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.checking import DIFFERS


def check_synthetic(
    release: Itemsets, built: Transactions, path: Path, options: ReadOptions
) -> tuple[str, ...]:
    """The file holds the rows that were built, and mining it finds nothing that the release does not list.

    Returns a note if the file needs `options` to read so, as when its rows happen to look like a table.
    """
    notes: tuple[str, ...] = ()
    found = _read_as(built, path)
    if found is None:
        found = _read_as(built, path, **{**asdict(options), "key": "none"})
        flags = f"--separator {separator_name(options.separator or ' ')} --header 0 --key none --case keep"
        notes = (f"Read this file with --layout baskets {flags}. Without those it would be misread.",)
    if found is None:
        raise OutputError(DIFFERS)
    traces = trace(found, release.min_count, FREQUENT, len(release))
    if traces is None:
        raise HidingError("Nothing was written: the file would have more frequent itemsets than the release.")
    frequent, _ = traces.decode()
    ghosts = SetIndex(release.sets).find(_in_ids_of(release.names, frequent, found.names)) < 0
    if ghosts.any():
        ghost = found.describe(frequent[ghosts.argmax()])
        raise HidingError(f"Nothing was written: {ghost} would be frequent, and is not released.")
    return notes


def _read_as(built: Transactions, path: Path, **options: Any) -> Transactions | None:
    """The file's transactions, if they are the rows that were built. A blank line is no transaction."""
    try:
        found = load(path, **{**options, "max_unpacked_mb": NO_LIMIT_MB}).transactions
    except InputError:
        return None
    rows, lengths = _in_ids_of(built.names, found.rows, found.names), built.rows.lengths
    same = np.array_equal(rows.items, built.rows.items) and np.array_equal(rows.lengths, lengths[lengths > 0])
    return found if same else None


def _in_ids_of(names: tuple[str, ...], sets: Sets, own_names: tuple[str, ...]) -> Sets:
    """Any name that `names` lacks becomes the id after the last."""
    ids = {name: k for k, name in enumerate(names)}
    return renumber(sets.offsets, sets.items, np.array([ids.get(name, len(ids)) for name in own_names]))
