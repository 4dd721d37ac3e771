"""Prove, on the bytes that were written, that a listing shows no secret."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fih_toolbox.files.listings.read_back import read_back
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.errors import HidingError, OutputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress

DIFFERS = "Nothing was written: the file did not read back as it was meant to."


def check_listing(problem: Problem, released: Itemsets, progress: Progress, path: Path) -> None:
    """No listed itemset holds a secret, and the file lists exactly the released itemsets and counts."""
    known = pa.array(released.names, pa.string())
    same_ids = np.arange(len(released.names))
    done = 0
    for names, counts in read_back(path):
        progress.report("Verifying the release", done / max(1, len(released)))
        ids = pc.index_in(names.flatten(), known)
        if ids.null_count:
            name = names.flatten().filter(ids.is_null())[0].as_py()
            raise OutputError(
                f"Nothing was written: this format changes an item's name to {name!r}. Use .json."
            )
        found = renumber(names.offsets.to_numpy(), ids.to_numpy(), same_ids)
        shown = problem.secret_sets.take(supports(found, problem.secret_sets) > 0)
        if len(shown):
            raise HidingError(f"Nothing was written: the file would list {problem.data.describe(shown[0])}.")
        meant = released.sets.between(min(done, len(released)), done + len(found))
        pairs = (
            (found.offsets, meant.offsets),
            (found.items, meant.items),
            (counts, released.counts[done:][: len(found)]),
        )
        if not all(np.array_equal(*pair) for pair in pairs):
            raise OutputError(DIFFERS)
        done += len(found)
    if done != len(released):
        raise OutputError(DIFFERS)
