"""A downward-closed family as a tree, for counting the itemsets inside a row without trying the others."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fih_toolbox.model.arrays.kernel import in_parallel, kernel, popcount, trailing_zeros, u32, u64
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress

_LANES = 64
_FEW_LANES = 12  # Up to this many are quicker taken one by one than all at once.
_ARRANGING = "Arranging the itemsets"
_TASK_WORK = 20_000_000
# Each byte's bits, as the bytes of a word.
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


class Tally(NamedTuple):
    """For each question, the itemsets inside its row that hold its item."""

    itemsets: Array
    weak: Array  #: How many of them have a support under the question's bar.
    weak_support: Array  #: The sum of those supports.


class Trie:
    """Each itemset hangs from its subset without its commonest item, so common items have few children."""

    def __init__(self, family: Itemsets, item_counts: Array, progress: Progress = SILENT) -> None:
        sets = family.sets
        self._ranks = np.argsort(np.argsort(item_counts, kind="stable"))
        last, stems = np.empty(len(sets), np.int32), np.empty(len(sets.items) - len(sets), np.int32)
        _split_commonest(sets.offsets, sets.items, self._ranks, last, stems)
        progress.report(_ARRANGING)
        index = SetIndex(sets)
        progress.report(_ARRANGING)
        parents = index.find(Sets(sets.offsets - np.arange(len(sets) + 1), stems))
        progress.report(_ARRANGING)
        #: In preorder: each node's item as its rank, its depth, its support, and the end of its subtree.
        self._nodes = np.empty((len(sets), 4), np.int32)
        lengths = sets.lengths
        _lay_out(np.argsort(lengths, kind="stable"), parents, last, lengths, family.counts, self._nodes)

    def count(self, rows: Sets, asked: Sets, progress: Progress) -> Array:
        """As `tally` gives `itemsets`, but in one walk for all the questions about a row."""
        items, slots = np.unique(self._ranks[asked.items], return_inverse=True)
        counts = np.empty(len(slots), np.int64)
        slot_of = np.full(len(self._ranks), -1)
        slot_of[items] = np.arange(len(items))

        def answer(start: int, end: int) -> None:
            spans = (rows.offsets[start : end + 1], rows.items, asked.offsets[start : end + 1], slots)
            _count(self._nodes, self._ranks, slot_of, len(items), *spans, counts)

        self._share_out(answer, len(rows), progress, "Weighing the items")
        return counts

    def tally(self, rows: Sets, asked: Sets, bars: Array, progress: Progress) -> Tally:
        """Each entry of `asked.items` is a question about that row of `rows`, and has a bar in `bars`."""
        order = np.argsort(self._ranks[asked.items], kind="stable")  # Questions on one item share their walk.
        questions = (asked.owners[order], self._ranks[asked.items[order]], bars[order].astype(np.int32))
        sums = np.empty((len(order), 3), np.int64)

        def answer(start: int, end: int) -> None:
            part = [column[start:end] for column in (*questions, sums)]
            _tally(self._nodes, self._ranks, rows.offsets, rows.items, *part)

        self._share_out(answer, len(order), progress, "Weighing the rows")
        sums[order] = sums.copy()
        return Tally(*sums.T)

    def _share_out(self, work: Callable[[int, int], None], lanes: int, progress: Progress, text: str) -> None:
        step = _LANES * (1 + _TASK_WORK // (len(self._nodes) + 1000))
        for done, _ in enumerate(in_parallel(lambda start: work(start, start + step), range(0, lanes, step))):
            progress.report(text, done * step / lanes)


@kernel
def _split_commonest(offsets: Array, items: Array, ranks: Array, last: Array, stems: Array) -> None:
    size = 0
    for index in range(len(last)):
        best = items[offsets[index]]
        for k in range(offsets[index], offsets[index + 1]):
            best = items[k] if ranks[items[k]] > ranks[best] else best
        last[index] = ranks[best]
        for k in range(offsets[index], offsets[index + 1]):
            if items[k] != best:
                stems[size] = items[k]
                size += 1


@kernel
def _lay_out(
    by_length: Array, parents: Array, last: Array, lengths: Array, counts: Array, nodes: Array
) -> None:
    """The spare last entry of each working array is the empty set's, which is parent -1."""
    sizes, free = np.ones(len(parents) + 1, np.int32), np.zeros(len(parents) + 1, np.int32)
    for index in by_length[::-1]:
        sizes[parents[index]] += sizes[index]
    for index in by_length:
        at = free[parents[index]]
        free[parents[index]], free[index] = at + sizes[index], at + 1
        nodes[at, 0], nodes[at, 1], nodes[at, 2] = last[index], lengths[index], counts[index]
        nodes[at, 3] = at + sizes[index]


@kernel
def _count(
    nodes: Array,
    ranks: Array,
    slot_of: Array,
    slots: int,
    offsets: Array,
    items: Array,
    asked_offsets: Array,
    asked: Array,
    out: Array,
) -> None:
    """Walk the tree once for 64 rows. An item gains what the rows' counts gain in each of its subtrees."""
    in_row, inside = np.zeros(len(ranks), np.uint64), np.empty(_LANES + 1, np.uint64)
    counts, totals = np.zeros(_LANES, np.int32), np.empty((slots, _LANES), np.int32)
    path, spread = np.empty(_LANES + 1, np.int64), np.empty(_LANES // 8, np.uint64)
    inside[0], flags = ~u64(0), spread.view(np.uint8)
    for first in range(0, len(offsets) - 1, _LANES):
        lanes = min(_LANES, len(offsets) - 1 - first)
        for lane in range(lanes):
            counts[lane] = 0
            for k in range(offsets[first + lane], offsets[first + lane + 1]):
                in_row[ranks[items[k]]] |= u64(1) << u64(lane)
            for k in range(asked_offsets[first + lane], asked_offsets[first + lane + 1]):
                totals[asked[k], lane] = 0
        at, top = 0, 0
        while True:
            depth = nodes[at, 1] if at < len(nodes) else 1
            while top >= depth:
                slot, top = path[top], top - 1
                for lane in range(_LANES if slot >= 0 else 0):
                    totals[u64(slot), lane] += counts[lane]
            if at == len(nodes):
                break
            holding = inside[depth - 1] & in_row[nodes[at, 0]]
            if not holding:
                at = nodes[at, 3]
                continue
            slot = slot_of[nodes[at, 0]]
            inside[depth], path[depth], top, at = holding, slot, depth, at + 1
            for lane in range(_LANES if slot >= 0 else 0):
                totals[u64(slot), lane] -= counts[lane]
            for byte in range(_LANES // 8):
                spread[byte] = _SPREAD[holding >> u64(8 * byte) & u64(255)]
            for lane in range(_LANES):
                counts[lane] += flags[lane]
        for k in range(offsets[first], offsets[first + lanes]):
            in_row[ranks[items[k]]] = 0
        for lane in range(lanes):
            for k in range(asked_offsets[first + lane], asked_offsets[first + lane + 1]):
                out[k] = totals[asked[k], lane]


@kernel
def _tally(
    nodes: Array,
    ranks: Array,
    offsets: Array,
    items: Array,
    rows: Array,
    asked: Array,
    bars: Array,
    sums: Array,
) -> None:
    """Walk the tree once for 64 questions, each a bit of a word."""
    in_row, is_asked = np.zeros(len(ranks), np.uint64), np.zeros(len(ranks), np.uint64)
    # For each depth of the path: the questions whose row holds it, and those whose item is on it.
    inside, met = np.empty(_LANES + 1, np.uint64), np.empty(_LANES + 1, np.uint64)
    inside[0], met[0] = ~u64(0), u64(0)
    bar, counts, weak = np.zeros(_LANES, np.int32), np.empty(_LANES, np.int32), np.empty(_LANES, np.int32)
    supports, spread = np.empty(_LANES, np.uint64), np.empty(_LANES // 8, np.uint64)
    flags = spread.view(np.uint8)
    for first in range(0, len(rows), _LANES):
        lanes, top_bar = min(_LANES, len(rows) - first), 0
        for lane in range(lanes):
            bit, row = u64(1) << u64(lane), rows[first + lane]
            is_asked[asked[first + lane]] |= bit
            bar[lane], counts[lane], weak[lane], supports[lane] = bars[first + lane], 0, 0, 0
            top_bar = max(top_bar, bar[lane])
            for k in range(offsets[row], offsets[row + 1]):
                in_row[ranks[items[k]]] |= bit
        at, commonest = u32(0), u32(asked[first + lanes - 1])
        while at < len(nodes):
            item, depth, support = u32(nodes[at, 0]), u32(nodes[at, 1]), nodes[at, 2]
            holding = inside[depth - u32(1)] & in_row[item]
            if item > commonest:  # Items only get commoner from here down.
                holding &= met[depth - u32(1)]
            if not holding:
                at = u32(nodes[at, 3])
                continue
            inside[depth], met[depth] = holding, met[depth - u32(1)] | is_asked[item]
            active, at = holding & met[depth], u32(at + 1)
            if popcount(active) <= _FEW_LANES:
                while active:
                    one = trailing_zeros(active)
                    counts[one] += 1
                    weak[one] += support < bar[one]
                    supports[one] += u32(support) * u32(support < bar[one])
                    active &= active - u64(1)
                continue
            for byte in range(_LANES // 8):
                spread[byte] = _SPREAD[active >> u64(8 * byte) & u64(255)]
            for lane in range(_LANES):
                counts[lane] += flags[lane]
            if support < top_bar:
                for lane in range(_LANES):
                    is_weak = flags[lane] & (support < bar[lane])
                    weak[lane] += is_weak
                    supports[lane] += u32(support) * u32(is_weak)
        for lane in range(lanes):
            row, question = rows[first + lane], first + lane
            sums[question, 0], sums[question, 1], sums[question, 2] = counts[lane], weak[lane], supports[lane]
            is_asked[asked[first + lane]] = 0
            for k in range(offsets[row], offsets[row + 1]):
                in_row[ranks[items[k]]] = 0
