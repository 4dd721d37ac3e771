"""Give each secret its ceiling and, where it has too few look-alikes, its decoys.

With one secret, nothing here depends on which member of its group it is, so neither does the export.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fih_toolbox.hiding.cover.pool import Pool
from fih_toolbox.hiding.cover.prediction import Predictor
from fih_toolbox.hiding.cover.vicinity import Vicinity, vicinity_of
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.sets import Array, Sets, ascending
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.transactions import Transactions

MOST_CROWD = 1000
#: With fewer transactions than this, no support is far from any prediction, so cover would buy nothing.
FEWEST_TRANSACTIONS = 30


@dataclass(frozen=True, eq=False)
class Cover:
    ceilings: Array  #: Of each target.
    decoys: Itemsets  #: With their true supports.
    decoy_ceilings: Array
    companions: Sets  #: For each target, the places in `decoys` of those that it is hidden among.

    @staticmethod
    def without_decoys(targets: Itemsets, ceilings: Array) -> "Cover":
        none = np.zeros(0, np.int64)
        return Cover(ceilings, targets.take(none), none, Sets.of([] for _ in ceilings))


def plan_cover(
    data: Transactions,
    frequent: Itemsets,
    targets: Itemsets,
    level: int,
    settings: Settings,
    progress: Progress,
) -> Cover:
    """The targets must end under `level`. `frequent` is all of the data's frequent itemsets."""
    margin, crowd = settings.margin, settings.crowd
    if type(crowd) is not int or not 1 <= crowd <= MOST_CROWD:
        cause = f"The crowd must be a whole number from 1 to {MOST_CROWD:,}, not {crowd}."
        raise InputError(cause, option="crowd")
    if margin != "auto":
        if not (margin.isascii() and margin.isdigit() and len(margin) < 19) or int(margin) > level:
            cause = f"The margin must be 'auto' or a whole number from 0 to {level:,}, not {margin}."
            raise InputError(cause, option="margin")
        return _spread(data, targets, level, int(margin), settings.seed)
    if len(targets) and crowd > 1 and level > 1 and len(data) >= FEWEST_TRANSACTIONS:
        progress.report("Looking for cover")
        if vicinity := vicinity_of(data, frequent, level, settings.max_itemsets, progress):
            cover = _in_crowds(data, vicinity, targets, settings)
            if settings.edit != "rows" or _leaves_enough_rows(data, targets, cover.decoys):
                return cover
    return _spread(data, targets, level, level // 10, settings.seed)


def _spread(data: Transactions, targets: Itemsets, level: int, width: int, seed: int) -> Cover:
    """Each ceiling is any of the `width` supports under `level`."""
    ceilings = [draw_between(data, target, seed, level - max(1, width), level - 1) for target in targets.sets]
    return Cover.without_decoys(targets, np.array(ceilings, np.int64))


def _in_crowds(data: Transactions, vicinity: Vicinity, targets: Itemsets, settings: Settings) -> Cover:
    lengths = targets.sets.lengths
    predictor = Predictor(vicinity.frequent, int(lengths.max()))
    ceilings = np.full(len(targets), vicinity.level - 1, np.int64)
    decoys, decoy_ceilings = targets.take(lengths < 0), list[int]()
    companions: list[Iterable[int]] = [[] for _ in ceilings]

    for length in ascending(lengths).tolist():
        # An itemset that holds a hidden one is not on the border, so no recipient comes across it.
        shorter = Sets.join(decoys.sets, targets.sets.take(lengths < length))
        places = np.flatnonzero((lengths == length) & ~superset_mask(targets.sets, shorter))
        if not len(places):
            continue
        pool = Pool(data, vicinity, predictor, targets.sets.take(places), shorter, settings)
        chosen, spans = pool.choose_decoys()
        ranges = pool.ceiling_ranges(chosen, spans)
        drawn = {
            rank: draw_between(data, pool.itemsets.sets[rank], settings.seed, *ends)
            for rank, ends in ranges.items()
        }
        for place, rank, span in zip(places, pool.secrets, spans, strict=True):
            ceilings[place] = drawn[rank]
            companions[place] = range(*(len(decoys) + chosen.searchsorted([span.start, span.stop])))
        decoys = Itemsets.join(decoys, pool.itemsets.take(chosen))
        decoy_ceilings += [drawn[rank] for rank in chosen]
    return Cover(ceilings, decoys, np.array(decoy_ceilings, np.int64), Sets.of(companions))


def _leaves_enough_rows(data: Transactions, targets: Itemsets, decoys: Itemsets) -> bool:
    """Itemsets that are in nearly all rows between them cannot be made rare by leaving rows out."""
    if not len(decoys):
        return True
    is_touched = superset_mask(data.rows, Sets.join(targets.sets, decoys.sets))
    return bool(is_touched.mean() <= 0.9)


def draw_between(data: Transactions, itemset: Iterable[int], seed: int, lowest: int, highest: int) -> int:
    """Uniform, and keyed by the original data, so that a recipient cannot replay it."""
    if lowest == highest:
        return highest
    digest = hashlib.sha256(data.digest + json.dumps([data.named(itemset), seed]).encode()).digest()
    return highest - int.from_bytes(digest, "big") % (highest - lowest + 1)
