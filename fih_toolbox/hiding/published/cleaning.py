"""Which items to delete from a row so that it holds no secret, and what that row then costs.

Algorithm 1 (Menon, Sarkar and Mukherjee) deletes the item in most of the row's secrets, until none is left.
Algorithm 2 (Kagklis and others) breaks its ties by the fewest ideal itemsets in the row, then by support.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.trie import Trie
from fih_toolbox.model.arrays.kernel import i64, kernel, u64
from fih_toolbox.model.arrays.set_index import SetIndex, scramble
from fih_toolbox.model.arrays.set_ops import tally
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Deletions
from fih_toolbox.model.progress import Progress


class Cleaning(NamedTuple):
    """For each of some touched rows, the items to delete and their cost."""

    victims: Sets
    costs: Array


def clean_rows(problem: Problem, rows: Array) -> Deletions:
    """Algorithm 1 on these touched rows, with random ties."""
    victims = _algorithm_1(problem, rows)
    return problem.deletions(rows[victims.owners], victims.items)


def cbma_costs(problem: Problem, rows: Array, progress: Progress) -> Cleaning:
    """Algorithm 1. A victim costs the frequent itemsets in the row that hold it, secrets aside."""
    victims = _algorithm_1(problem, rows)
    progress.report("Weighing the rows")
    is_secret = SetIndex(Sets.join(problem.secret_sets, problem.targets)).find(problem.frequent.sets) >= 0
    # With the secrets' supports set to 0, they are the itemsets that are weak under a bar of 1.
    marked = replace(problem.frequent, counts=np.where(is_secret, 0, problem.frequent.counts))
    trie = Trie(marked, problem.data.item_counts, progress)
    found = trie.tally(problem.rows.take(rows), victims, np.ones(len(victims.items)), progress)
    return Cleaning(victims, victims.sums(found.itemsets - found.weak).astype(np.float64))


def hcba_costs(problem: Problem, rows: Array, progress: Progress) -> Cleaning:
    """Algorithm 2. A victim costs |A| + log2|D|·|E| + P, over the ideal itemsets in the row that hold it."""
    data = problem.data
    items, choices = problem.rows.take(rows), problem.choices(rows)
    trie = Trie(problem.ideal, data.item_counts, progress)
    weights = trie.count(items, choices, progress)
    victims, bars = _pick(problem, rows, choices, data.item_counts[choices.items] - weights * (len(data) + 1))
    itemsets, weak, weak_support = map(victims.sums, trie.tally(items, victims, bars, progress))
    return Cleaning(victims, itemsets + (math.log2(len(data)) + 1) * weak - weak_support / len(data))


def rough_costs(problem: Problem, rows: Array) -> Cleaning:
    """As Algorithm 2 but quick: a victim costs all the ideal itemsets that hold it, in the row or not."""
    uses = tally(problem.ideal.sets.items, len(problem.data.names))
    choices = problem.choices(rows)
    victims, _ = _pick(problem, rows, choices, -uses[choices.items])
    return Cleaning(victims, victims.sums(1.0 + uses[victims.items]))


def _algorithm_1(problem: Problem, rows: Array) -> Sets:
    choices = problem.choices(rows)
    return _pick(problem, rows, choices, np.zeros(len(choices.items), np.int64))[0]


def _pick(problem: Problem, rows: Array, choices: Sets, merits: Array) -> tuple[Sets, Array]:
    """Each row's victims, with ties going to the choice of most merit.

    With each victim comes its *bar*: the best support of any secret that holds it or an earlier victim.
    """
    held = problem.held.take(rows)
    item_bars = np.zeros(len(problem.data.names), np.int64)
    np.maximum.at(item_bars, problem.targets.items, problem.supports[problem.targets.owners])
    bars = np.zeros(len(choices.items), np.int64)
    _pick_victims(
        choices.offsets, choices.items, merits, held.offsets, held.items, problem.victims.offsets,
        problem.victims.items, item_bars, problem.rng().integers(1 << 62, size=len(rows)), bars,
    )  # fmt: skip
    return choices.keep(bars > 0), bars[bars > 0]


@kernel
def _pick_victims(
    choice_offsets: Array,
    choices: Array,
    merits: Array,
    held_offsets: Array,
    held: Array,
    victim_offsets: Array,
    victims: Array,
    item_bars: Array,
    ties: Array,
    bars: Array,
) -> None:
    votes, broken = np.zeros(len(item_bars), np.int64), np.zeros(len(held), np.bool_)
    for row in range(len(ties)):
        bar = 0
        while True:
            for k in range(held_offsets[row], held_offsets[row + 1]):
                for j in range(victim_offsets[held[k]], victim_offsets[held[k] + 1]):
                    votes[victims[j]] += not broken[k]
            picked, best = -1, (0, 0, 0)
            for k in range(choice_offsets[row], choice_offsets[row + 1]):
                item = choices[k]
                rank = (votes[item], merits[k], i64(scramble(ties[row] + item) >> u64(1)))
                if votes[item] and rank > best:
                    picked, best = k, rank
                votes[item] = 0
            if picked < 0:
                break
            for k in range(held_offsets[row], held_offsets[row + 1]):
                for j in range(victim_offsets[held[k]], victim_offsets[held[k] + 1]):
                    broken[k] |= victims[j] == choices[picked]
            bars[picked] = bar = max(bar, item_bars[choices[picked]])
