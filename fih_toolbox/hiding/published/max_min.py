"""The two Max-Min heuristics."""

import numpy as np

from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.published.one_by_one import Deleter, Turn, hide_in_turn
from fih_toolbox.mining.counting import item_bitmaps
from fih_toolbox.model.arrays.kernel import inline_kernel, kernel, trailing_zeros, u32, u64
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.progress import Progress


def mm1(problem: Problem, options: Options, progress: Progress) -> Deletions:
    """Moustakides and Verykios, "A MaxMin Approach for Hiding Frequent Itemsets": Max-Min 1.

    Guarantee: each victim is the item whose weakest border itemset is strongest; nothing about the total.
    Cost: for each deletion, a pass over the border itemsets that hold an item of the secret.
    """
    return _max_min(problem, False, progress)


def mm2(problem: Problem, options: Options, progress: Progress) -> Deletions:
    """Moustakides and Verykios, "A MaxMin Approach for Hiding Frequent Itemsets": Max-Min 2.

    Guarantee: as `mm1`, and the victim's weakest border itemsets keep their support if any row allows it.
    Cost: as `mm1`, and a search of the secret's rows, 64 at a time.
    """
    return _max_min(problem, True, progress)


def _max_min(problem: Problem, sparing: bool, progress: Progress) -> Deletions:
    rng = problem.rng()

    def rule(turn: Turn) -> Deleter:
        rows, border, by_victim = turn.rows, turn.border, turn.by_victim
        # A deletion reads one word of many bitmaps, so those words are put side by side.
        bitmaps = np.ascontiguousarray(item_bitmaps(rows, np.arange(border.items.max(initial=0) + 1)).T)
        left = np.packbits(np.arange(64 * len(bitmaps)) < len(rows), bitorder="little").view(np.uint64)
        return lambda picked, chosen: _delete(
            bitmaps, left, border.offsets, border.items, by_victim.offsets, by_victim.items, turn.now,
            sparing, rng.random((len(picked), len(by_victim))), picked, chosen,
        )  # fmt: skip

    order = np.lexsort((-problem.targets.lengths, problem.supports))
    return hide_in_turn(problem, order, rule, progress)


@inline_kernel
def _holding(bitmaps: Array, offsets: Array, items: Array, itemset: int, word: int, rows: int) -> int:
    """Those of `rows`, a word of a bitmap, that hold the itemset."""
    for k in range(u64(offsets[u32(itemset)]), u64(offsets[u32(itemset + 1)])):
        rows &= bitmaps[u64(word), u32(items[k])]
    return rows


@kernel
def _delete(
    bitmaps: Array,
    left: Array,
    offsets: Array,
    items: Array,
    victim_offsets: Array,
    by_victim: Array,
    now: Array,
    sparing: bool,
    tie_breaks: Array,
    out_rows: Array,
    out_victims: Array,
) -> None:
    """`left` marks the rows that still hold the secret."""
    weakest, first = np.empty(len(now), np.int64), 0
    # While a victim's lowest support stands, its weakest itemsets stay so, and searched rows stay harmful.
    searched, searched_at = np.zeros(len(victim_offsets), np.int64), np.zeros(len(victim_offsets), np.int64)
    for step in range(len(out_rows)):
        victim, best = 0, -1
        for one in range(len(victim_offsets) - 1):
            lowest = 1 << 62
            for k in range(victim_offsets[one], victim_offsets[one + 1]):
                lowest = min(lowest, now[u32(by_victim[u64(k)])])
            if lowest > best or (lowest == best and tie_breaks[step, one] > tie_breaks[step, victim]):
                victim, best = one, lowest
        watched, count = by_victim[victim_offsets[victim] : victim_offsets[victim + 1]], 0
        if sparing:
            for itemset in watched:
                if now[u32(itemset)] == best:
                    weakest[count] = itemset
                    count += 1
        while not left[first]:
            first += 1
        word, rows = first, left[first]
        for other in range(searched[victim] if searched_at[victim] == best else first, len(left)):
            searched[victim], searched_at[victim] = other, best
            harmless, k = left[other], 0
            while harmless and k < count:
                harmless ^= _holding(bitmaps, offsets, items, weakest[k], other, harmless)
                k += 1
            if harmless:
                word, rows = other, harmless
                break
        row = u64(1) << u64(trailing_zeros(rows))
        left[word] ^= row
        for itemset in watched:
            now[u32(itemset)] -= _holding(bitmaps, offsets, items, itemset, word, row) != 0
        out_rows[step], out_victims[step] = 64 * word + np.int64(trailing_zeros(rows)), victim
