"""Give each secret its own ceiling, so that no single support marks the hidden itemsets."""

import hashlib
import json

import numpy as np

from fih_toolbox.mining.limits import trace_within
from fih_toolbox.mining.miner import negative_border
from fih_toolbox.mining.trace_rows import FREQUENT
from fih_toolbox.model.caching import kept_with_its_argument
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.errors import InputError, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions

_LOOK_ALIKES = 10
# Counting look-alikes is a mining run, and the count at a threshold holds for any secrets.
_known = kept_with_its_argument(lambda _: dict[int, Array]())


def band_width(
    margin: str,
    data: Transactions,
    frequent: Itemsets,
    threshold: int,
    secrets: int,
    progress: Progress,
) -> int:
    """How many supports below `threshold` the ceilings of this many secrets are drawn from."""
    text = margin.strip().lower() or "auto"
    if text == "auto":
        return _narrowest_band(data, frequent, threshold, secrets, progress)
    if not (text.isascii() and text.isdigit() and len(text) < 19) or int(text) > threshold:
        raise InputError(
            f"The margin must be 'auto' or a whole number from 0 to {threshold:,}, not {margin}.",
            option="margin",
        )
    return max(1, int(text))


def _narrowest_band(
    data: Transactions, frequent: Itemsets, threshold: int, secrets: int, progress: Progress
) -> int:
    widest = max(1, threshold // 10)
    if widest == 1 or not secrets:
        return 1
    known = _known(data)
    if threshold not in known:
        known[threshold] = _look_alikes(data, frequent, threshold, widest, progress)
    enough = np.flatnonzero(np.cumsum(known[threshold]) >= _LOOK_ALIKES * secrets)
    return int(enough[0]) if len(enough) else widest


def _look_alikes(
    data: Transactions, frequent: Itemsets, threshold: int, widest: int, progress: Progress
) -> Array:
    """How many lie at each depth below the threshold.

    Where they are too many to count, none are given, since the widest band is the safe side.
    """
    if threshold != frequent.min_count:
        if (traces := trace_within(data, threshold, FREQUENT, MAX_ITEMSETS, progress)) is None:
            return np.zeros(0)
        frequent = Itemsets(*traces.decode(), data.names, len(data), threshold)
    try:
        border = negative_border(data, frequent, threshold - widest, progress=progress)
    except LimitError:
        return np.zeros(0)
    return np.bincount(threshold - border.counts[border.sets.lengths > 1])


def draw_ceilings(data: Transactions, secrets: Sets, threshold: int, width: int, seed: int) -> Array:
    """Uniform over the band. The draw is keyed by the original data, so a recipient cannot replay it."""
    ceilings = np.full(len(secrets), threshold - 1, np.int64)
    for k, secret in enumerate(secrets if width > 1 else ()):
        digest = hashlib.sha256(data.digest + json.dumps([data.named(secret), seed]).encode()).digest()
        ceilings[k] -= int.from_bytes(digest, "big") % width
    return ceilings
