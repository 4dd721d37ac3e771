"""What a comparison varies: thresholds, and lists of secrets."""

import random
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import InputError, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.statements import Statement, statements_of
from fih_toolbox.model.threshold import Threshold, ThresholdLike

MOST_THRESHOLDS = 1000
_DRAWN_SIZES = range(2, 6)


class Trial(NamedTuple):
    """One list of secrets and one seed, on which every entrant runs at every threshold."""

    secrets: list[Statement]
    seed: int
    repeat: int  #: From 1.
    scenario: int | None = None  #: Its place in a scenarios file, from 1.


def read_thresholds(given: ThresholdLike | Iterable[ThresholdLike]) -> list[Threshold]:
    """One threshold, a list of them, or `START:END:STEP`, which includes END if a step lands on it."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        thresholds = [Threshold.parse(one) for one in given]
        if not thresholds:
            raise InputError("Give at least one threshold.")
        return thresholds
    if not isinstance(given, str) or ":" not in given:
        return [Threshold.parse(given)]
    if given.count(":") != 2:
        raise InputError(f"A range of thresholds is START:END:STEP, such as 1%:3%:0.5%, not {given}.")
    start, end, step = (Threshold.parse(part) for part in given.split(":"))
    if not start.is_share == end.is_share == step.is_share:
        raise InputError(f"The range {given} mixes counts and shares. Write all three parts the same way.")
    low, high = sorted((start.value, end.value))
    count = (high - low) // step.value + 1
    if count > MOST_THRESHOLDS:
        raise LimitError(f"The range {given} has {count:,} thresholds. The limit is {MOST_THRESHOLDS:,}.")
    values = (start.value + k * step.value * (1 if start.value == low else -1) for k in range(count))
    return [Threshold(value, start.is_share, _spelled(value, start.is_share)) for value in values]


def _spelled(value: Fraction, is_share: bool) -> str:
    if not is_share:
        return str(value)
    percent = Decimal(100 * value.numerator) / value.denominator
    return f"{percent:f}%" if Fraction(percent) == 100 * value else f"{value.numerator}/{value.denominator}"


def read_counts(given: int | str | Iterable[int | str], what: str) -> list[int]:
    """Whole numbers above zero: one, a list, or text such as `10,20,50`."""
    parts = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
    texts = [str(part).strip() for part in parts]
    if not texts or not all(re.fullmatch(r"0*[1-9][0-9]{0,5}", text) for text in texts):
        raise InputError(f"{what} must be from 1 to 999,999, and whole, not {given}.")
    return list(dict.fromkeys(map(int, texts)))


def draw_trials(frequent: Itemsets, counts: Sequence[int], seeds: Sequence[int]) -> list[Trial]:
    """For each seed, random frequent itemsets of which none holds another.

    Each is drawn by taking a size from 2 to 5, then an itemset of that size. A seed's shorter lists are the
    start of its longest, so that only the number of secrets differs between them.
    """
    sets = frequent.sets
    pools = []
    for size in _DRAWN_SIZES:
        pool = sets.take(sets.lengths == size).items.reshape(-1, size)
        pools.append(pool[np.lexsort(pool.T)])  # The draw must not depend on the miner's order.
    drawn = [_draw(pools, max(counts), seed) for seed in seeds]
    if (fewest := min(map(len, drawn))) < max(counts):
        raise InputError(
            f"Cannot draw {max(counts):,} secrets at a count of {frequent.min_count:,}: a draw ran out after "
            f"{fewest:,} frequent itemsets of 2 to 5 items. Draw fewer, or use a lower threshold."
        )
    return [
        Trial(statements_of(Sets.of(secrets[:count])), seed, repeat)
        for count in sorted(counts)
        for repeat, (seed, secrets) in enumerate(zip(seeds, drawn, strict=True), 1)
    ]


def _draw(pools: Sequence[Array], count: int, seed: int) -> list[tuple[int, ...]]:
    # Only `random()` keeps its sequence from one Python to the next, and a seed must too.
    uniform = random.Random(seed).random
    left = [len(pool) for pool in pools]
    moved: dict[tuple[int, int], int] = {}  # A shuffle that stores only the places that it has changed.
    chosen: dict[tuple[int, ...], None] = {}
    inside_chosen: set[tuple[int, ...]] = set()
    while len(chosen) < count and (sizes := [k for k, size in enumerate(left) if size]):
        k = sizes[int(uniform() * len(sizes))]
        place = int(uniform() * left[k])
        left[k] -= 1
        itemset = tuple(pools[k][moved.get((k, place), place)].tolist())
        moved[k, place] = moved.get((k, left[k]), left[k])
        parts = [part for size in range(2, len(itemset)) for part in combinations(itemset, size)]
        if itemset not in inside_chosen and chosen.keys().isdisjoint(parts):
            chosen[itemset] = None
            inside_chosen.update(parts)
    return list(chosen)
