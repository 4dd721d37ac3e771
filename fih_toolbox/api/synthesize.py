"""Inverse mining: build a basket file from a release alone."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from fih_toolbox.api.data import paths_among
from fih_toolbox.api.released import Release
from fih_toolbox.api.synthetic import Synthesis
from fih_toolbox.files.listings.from_json import parse_listing, read_json_listing
from fih_toolbox.hiding.algorithm import Option, time_limit_option
from fih_toolbox.model.errors import InputError, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.releases.catalog import SYNTHESIS_ITEMSETS, SYNTHESIS_SECONDS
from fih_toolbox.releases.synthesis.consistency import check_release
from fih_toolbox.releases.synthesis.inverse import invert
from fih_toolbox.releases.synthesis.ledger import Ledger, by_rarity, check_size
from fih_toolbox.releases.synthesis.pacing import Pace
from fih_toolbox.releases.synthesis.spelling import spell_out

_BYTES_A_CELL = 50  # To hold a row or an item, write it and read it back.
_BYTES_A_PAIR = 9  # Its count, and a flag while the counts are checked.


def synthesize(
    release: Any,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    max_itemsets: int = SYNTHESIS_ITEMSETS,
    progress: Progress = SILENT,
) -> Synthesis:
    """Rows that match a release's supports as closely as can be found, with no other itemset frequent.

    `release` is a JSON file or its parsed content, or what `patterns` or `mine` returned.

    >>> one = {"items": ["tea"], "count": 2}
    >>> synthesize({"transactions": 2, "min_count": 1, "itemsets": [one]}).baskets()
    [['tea'], ['tea']]
    """
    seconds = time_limit_option(SYNTHESIS_SECONDS).read(time_limit)
    rng = np.random.default_rng(Option("seed", int, 0, "", minimum=0).read(seed))
    began = time.perf_counter()
    progress.report("Reading the release")
    itemsets, inputs = _as_release(release, max_itemsets, progress)
    _check_room(itemsets)
    progress.report("Finding the negative border")
    ledger = Ledger.of(itemsets, max_itemsets)
    mixture, counts, status = invert(ledger, rng, Pace(seconds, progress))
    rows, placeholders = spell_out(mixture, itemsets, rng)
    ghosts, found = len(ledger.over_cap(counts)[0]), counts[: len(itemsets)].astype(np.int64)
    return Synthesis(itemsets, rows, found, ghosts, placeholders, status, time.perf_counter() - began, inputs)


def _as_release(given: Any, max_itemsets: int, progress: Progress) -> tuple[Itemsets, tuple[Path, ...]]:
    """The checked itemsets in tree order, and the files that they came from."""
    source, inputs = "The release", paths_among(given)
    if inputs:
        source, itemsets = str(given), read_json_listing(given, max_itemsets, progress)
    elif isinstance(given, Release):
        itemsets, inputs = given.itemsets, paths_among(given.job.dataset.path, *given.job.inputs)
    elif isinstance(given, Itemsets):
        itemsets = given
    elif isinstance(given, Mapping):
        itemsets = parse_listing(given, source)
    else:
        raise InputError(
            f"A release is a JSON file, or what patterns() or mine() gave, not {type(given).__name__}."
        )
    check_size(len(itemsets), max_itemsets)
    check_release(itemsets, source)
    return by_rarity(itemsets), inputs


def _check_room(release: Itemsets) -> None:
    items = len(release.names)
    cells = release.transactions + sum(release.counts[:items].tolist())
    needed = max(cells * _BYTES_A_CELL, items * items // 2 * _BYTES_A_PAIR)
    if needed > (free := psutil.virtual_memory().available):
        raise LimitError(
            f"The release's {release.transactions:,} transactions of {counted(items, 'item')} would take "
            f"about {needed >> 20:,} MB to build, and {free >> 20:,} MB is free."
        )
