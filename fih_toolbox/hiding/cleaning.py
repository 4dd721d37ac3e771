"""Which items to delete from a row so that it holds no secret, and what that row then costs.

Algorithm 1 (Menon, Sarkar and Mukherjee) deletes the item in most of the row's secrets, until none is left.
Algorithm 2 (Kagklis and others) breaks its ties by the fewest ideal itemsets in the row, then by support.
"""

import math
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.trie import Trie, build_trie, nodes_inside
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.kernel import i64, in_parallel, kernel, u32, u64
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.set_ops import SetIndex, renumber, scramble
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Deletions

_BLOCK = 512


class Cleaning(NamedTuple):
    """For each of some touched rows, the items to delete and their cost."""

    victims: Sets
    costs: Array


def clean_rows(problem: Problem, rows: Array) -> Deletions:
    """Algorithm 1 on these touched rows, with random ties."""
    nothing = problem.frequent.take(np.zeros(0, np.int64))
    victims = _clean(problem, rows, nothing, np.zeros(0, np.bool_), False, SILENT).victims
    return problem.deletions(rows[victims.owners], victims.items)


def cbma_costs(problem: Problem, rows: Array, progress: Progress) -> Cleaning:
    """Algorithm 1. A victim costs the frequent itemsets in the row that hold it, secrets aside."""
    counted = SetIndex(problem.secrets).find(problem.frequent.sets) < 0
    return _clean(problem, rows, problem.frequent, counted, False, progress)


def hcba_costs(problem: Problem, rows: Array, progress: Progress) -> Cleaning:
    """Algorithm 2. A victim costs |A| + log2|D|·|E| + P, over the ideal itemsets in the row that hold it."""
    return _clean(problem, rows, problem.ideal, np.ones(len(problem.ideal), np.bool_), True, progress)


def _clean(
    problem: Problem, rows: Array, family: Itemsets, counted: Array, improved: bool, progress: Progress
) -> Cleaning:
    data, held, items = problem.data, problem.held.take(rows), problem.rows.take(rows)
    trie = build_trie(family, data.item_counts)
    counts = family.counts[trie.order].astype(np.int32)
    plain = counted[trie.order].astype(np.float64)
    endangered = plain + improved * (math.log2(len(data)) + 1 - counts / len(data))
    prices = np.stack([plain, endangered], axis=1)
    bars = np.zeros(len(data.names), np.int64)  # Each item's best-supported secret, in this row or not.
    np.maximum.at(bars, problem.targets.items, problem.supports[problem.targets.owners])
    ties = problem.rng().integers(1 << 62, size=len(rows))
    chosen, costs = np.full(len(held.items), -1, np.int32), np.zeros(len(rows))

    def clean_block(start: int) -> None:
        _clean_block(
            start, min(start + _BLOCK, len(rows)), items.offsets, items.items, held.offsets, held.items,
            problem.victims.offsets, problem.victims.items, bars, data.item_counts,
            trie, counts, prices, improved, ties, chosen, costs,
        )  # fmt: skip

    for done, _ in enumerate(in_parallel(clean_block, range(0, len(rows), _BLOCK))):
        progress.report("Pricing the rows", done * _BLOCK / len(rows))
    return Cleaning(renumber(held.offsets, chosen + 1, np.arange(-1, len(data.names))), costs)


@kernel
def _itemsets_by_item(
    trie: Trie, nodes: Array, parents: Array, end: int, below: Array, weights: Array
) -> None:
    """Set each listed item's weight to the number of listed itemsets that hold it."""
    for place in range(1, end):
        below[place] = 1
    for place in range(end - 1, 0, -1):
        below[u32(parents[place])] += below[place]
        weights[u32(trie.items[u32(nodes[place])])] += below[place]


@kernel
def _price(
    trie: Trie,
    nodes: Array,
    parents: Array,
    end: int,
    holds: Array,
    victim: int,
    counts: Array,
    bar: int,
    prices: Array,
) -> float:
    """The price of the listed itemsets that hold the victim; those with a count under `bar` are dearer."""
    holds[0], total = 0, 0.0
    for place in range(1, end):
        node = u32(nodes[place])
        holds[place] = holds[u32(parents[place])] | (trie.items[node] == victim)
        total += holds[place] * prices[node, u32(counts[node] < bar)]
    return total


@kernel
def _clean_block(
    first: int,
    last: int,
    row_offsets: Array,
    row_items: Array,
    held_offsets: Array,
    held: Array,
    victim_offsets: Array,
    victims: Array,
    bars: Array,
    item_counts: Array,
    trie: Trie,
    counts: Array,
    prices: Array,
    improved: bool,
    ties: Array,
    chosen: Array,
    costs: Array,
) -> None:
    """Fill `chosen`, which parallels `held`, with the item that breaks each secret in each row."""
    present, votes = np.zeros(len(item_counts), np.uint8), np.zeros(len(item_counts), np.int32)
    weights = np.zeros(len(item_counts), np.int32)
    nodes, parents = np.empty(len(counts) + 2, np.int32), np.empty(len(counts) + 2, np.int32)
    scratch = np.empty(len(counts) + 2, np.int32)
    for index in range(first, last):
        row, bar = row_items[row_offsets[index] : row_offsets[index + 1]], i64(0)
        end = nodes_inside(trie, row, present, nodes, parents)
        for item in row:
            weights[item] = 0
        if improved:
            _itemsets_by_item(trie, nodes, parents, end, scratch, weights)
        while True:
            for item in row:
                votes[item] = 0
            for k in range(held_offsets[index], held_offsets[index + 1]):
                for j in range(victim_offsets[held[k]], victim_offsets[held[k] + 1]):
                    votes[victims[j]] += chosen[k] < 0
            victim, best = i64(-1), (0, 0, 0, 0)
            for item in row:
                luck = i64(scramble(ties[index] + item) >> u64(1))
                rank = (i64(votes[item]), -i64(weights[item]), improved * item_counts[item], luck)
                if votes[item] and rank > best:
                    victim, best = i64(item), rank
            if victim < 0:
                break
            for k in range(held_offsets[index], held_offsets[index + 1]):
                for j in range(victim_offsets[held[k]], victim_offsets[held[k] + 1]):
                    if victims[j] == victim and chosen[k] < 0:
                        chosen[k] = victim
            bar = max(bar, bars[victim])
            costs[index] += _price(trie, nodes, parents, end, scratch, victim, counts, bar, prices)
