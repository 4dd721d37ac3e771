"""For `wba`: the border itemsets that deleting each victim from each row would lower."""

import numpy as np

from fih_toolbox.hiding.published.one_by_one import Turn
from fih_toolbox.mining.counting import holders
from fih_toolbox.model.arrays.kernel import kernel, u64
from fih_toolbox.model.arrays.sets import Array, Sets, offsets_of, ranks_within

_KEY_BITS = 62
_BLOCK = 1024  # The ends of this many lists stay in the cache.


def list_terms(turn: Turn, rows: Sets) -> tuple[Sets, Array]:
    """Each candidate's terms, the commonest first, and a number whose bits are the commonest of them.

    Candidate `v * len(rows) + r` is victim v in row r.
    """
    by_victim = turn.by_victim
    groups = len(rows)
    held_by = holders(rows, turn.border)
    order = np.lexsort((-held_by.lengths[by_victim.items], by_victim.owners))
    watched, ranks = by_victim.items[order], ranks_within(by_victim.lengths)
    bits = (1 << _KEY_BITS) >> np.minimum(ranks + 1, _KEY_BITS + 1)
    ends, keys = np.zeros((2, len(by_victim) * groups), np.int64)
    lists = (
        held_by.offsets,
        held_by.items,
        watched,
        by_victim.owners.astype(np.int64) * groups,
        groups,
        bits,
    )
    _deal(*lists, ends, keys, np.empty(0, np.int32))
    offsets = offsets_of(ends)
    terms = np.empty(offsets[-1], np.int32)
    _deal(*lists, offsets.copy(), keys, terms)
    return Sets(offsets, terms), keys


@kernel
def _deal(
    offsets: Array,
    held_by: Array,
    watched: Array,
    bases: Array,
    groups: int,
    bits: Array,
    ends: Array,
    keys: Array,
    out: Array,
) -> None:
    """Count each itemset for the candidates that hold it and, if `out` has room, append it to their terms."""
    places = np.empty(len(watched), np.int64)
    for k, itemset in enumerate(watched):
        places[k] = offsets[itemset]
    for block_end in range(_BLOCK, groups + _BLOCK, _BLOCK):
        for k, itemset in enumerate(watched):
            at, end = u64(places[k]), u64(offsets[itemset + 1])
            while at < end and held_by[at] < block_end:
                candidate = u64(bases[k] + held_by[at])
                if len(out):
                    out[u64(ends[candidate])] = itemset
                    keys[candidate] |= bits[k]
                ends[candidate] += 1
                at += u64(1)
            places[k] = at
