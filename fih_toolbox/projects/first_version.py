"""The edits in a project of version 1. It named neither its items nor how its file was read."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fih_toolbox.files import Dataset
from fih_toolbox.files.io import arrow
from fih_toolbox.files.loading import interpret
from fih_toolbox.files.options import NO_KEY
from fih_toolbox.files.vocabulary import TYPOGRAPHY, tidy
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.errors import InputError


def translated(dataset: Dataset, rows: Array, ids: Array) -> Deletions:
    """The same deletions in the data as it is read today.

    Args:
        dataset: The project's data.
        rows: Each deletion's transaction, as release 0.1.0 counted them.
        ids: Each deletion's item, by its place among the names that release 0.1.0 found.
    """
    for earlier in _earlier_readings(dataset):
        with contextlib.suppress(InputError, IndexError):
            items = _items_by_old_id(earlier)[ids]
            earlier.transactions.positions(Deletions.of(rows, items))  # Refuses what does not fit.
            if earlier is dataset:
                return Deletions.of(rows, items)
            today = [dataset.reading.vocabulary.find(name) for name in earlier.transactions.named(items)]
            records = dataset.reading.records_at(np.arange(len(dataset)))
            deletions = Deletions.of(np.searchsorted(records, earlier.reading.records_at(rows)), today)
            dataset.transactions.positions(deletions)
            return deletions
    raise InputError(
        f"The saved edits do not fit {dataset.source.name} as it is read now. If release 0.1.0 saved them, "
        "it read the file in another way. Run the algorithm again."
    )


def _earlier_readings(dataset: Dataset) -> Iterator[Dataset]:
    """Today's reading, and then those that took ids, comments or a heading for items."""
    yield dataset
    options = dataset.options
    if options.layout == "long" or options.item_separator:
        return
    for key in dict.fromkeys([options.key, options.key[:1], NO_KEY]):
        for header in dict.fromkeys([options.header, 0, 1]):
            with contextlib.suppress(InputError):
                yield interpret(dataset.source, replace(options, key=key, header=header, comment=""))


def _items_by_old_id(dataset: Dataset) -> Array:
    runs, item_of = dataset.reading.runs, dataset.reading.item_of
    used = np.flatnonzero(item_of >= 0)
    counts = tally(runs.entries.items, len(runs.spellings))[used].tolist()
    spelled = sorted(zip(arrow.take(runs.spellings, used).to_pylist(), counts, used.tolist(), strict=True))
    usual: dict[str, tuple[str, int, int]] = {}
    for spelling in spelled:
        key = spelling[0] if dataset.options.case == "keep" else _old_fold(spelling[0])
        if key not in usual or spelling[1] > usual[key][1]:
            usual[key] = spelling
    return item_of[[code for _, _, code in sorted(usual.values())]]


def _old_fold(text: str) -> str:
    if re.search("[ÂÃ]|â€", text):
        with contextlib.suppress(UnicodeError):
            text = tidy(text.encode("cp1252").decode())
    return text.translate(TYPOGRAPHY).casefold()
