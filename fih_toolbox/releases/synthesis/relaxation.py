"""Fit the fullest rows all at once, by gradient descent on the chance that each holds each item.

In dense data one flip moves thousands of supports, and local search is soon stuck. Here the supports are
smooth: an itemset's is the sum, over the rows, of the product of its items' chances. A growing charge on
their variance drives each chance to 0 or 1, as in deterministic annealing.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fih_toolbox.mining.counting import holders
from fih_toolbox.model.arrays.kernel import f32, in_parallel, lean_kernel
from fih_toolbox.model.arrays.set_ops import renumber, tally
from fih_toolbox.model.arrays.sets import Array, Sets, ranks_within
from fih_toolbox.releases.synthesis.draft import Mixture, sets_of
from fih_toolbox.releases.synthesis.ledger import Ledger

#: The most rows and items that are fitted. The rest stay as they are.
ROWS, _ITEMS = 1024, 256
_STEPS = 500
_TASKS = 4  # Fixed, so that the sums do not depend on the number of cores.
_SAMPLE = 2000  # Of the released itemsets, to tell the fullest rows by.
_RATE, _MOMENTUM, _MEMORY = 0.5, 0.9, 0.99  # Of Adam.
_BLUR = 0.3  # How far the chances start from the rows, towards their item's mean.
_LAST_VARIANCE_PRICE = 3.0
# While a border itemset is over its cap, its weight grows and its goal sinks.
_BORDER_WEIGHT, _GROWTH, _SINKING = 3.0, 1.03, 0.3


def relaxed(
    ledger: Ledger, mixture: Mixture, counts: Array, rng: np.random.Generator, paced: Callable[[float], float]
) -> Mixture:
    """The mixture, whose `counts` these are, with its fullest rows fitted. A few caps may then be passed.

    `paced` is told what share of the descent is done, and gives a larger one if time is short.
    """
    sample = ledger.sets.take(rng.integers(len(ledger.wanted), size=_SAMPLE))
    fullness = tally(holders(mixture.rows, sample).items, len(mixture.rows))
    fitted, others = np.split(np.argsort(-fullness, kind="stable"), [ROWS])
    uses = tally(ledger.sets.between(0, len(ledger.wanted)).items, ledger.items)
    items = np.sort(np.argsort(-uses, kind="stable")[:_ITEMS])
    nodes, paths = _nodes_among(ledger, counts, items)

    rows, weights = mixture.rows.take(fitted), mixture.copies[fitted]
    masks = np.zeros((len(rows), ledger.items), np.bool_)
    masks[rows.owners, rows.items] = True
    is_border = nodes >= len(ledger.wanted)
    wanted = np.append(ledger.wanted, ledger.cap)[np.minimum(nodes, len(ledger.wanted))]
    goals = wanted - counts[nodes] + ledger.counts(rows, weights)[nodes]
    scales = np.where(is_border, _BORDER_WEIGHT, 1) / np.maximum(wanted, 1)
    chances = np.ascontiguousarray(masks[:, items].T, np.float32)
    masks[:, items] = _descend(paths, goals, scales, is_border, weights, chances, paced).T > 0.5
    return Mixture(
        Sets.join(mixture.rows.take(others), sets_of(masks)), np.append(mixture.copies[others], weights)
    )


def _nodes_among(ledger: Ledger, counts: Array, items: Array) -> tuple[Array, Sets]:
    """In preorder, the nodes of only these items, and their itemsets as places in `items`.

    The border's nodes that are far under the cap are left out.
    """
    near, near_sets = replace(ledger, cap=ledger.cap // 4).over_cap(counts)
    nodes = np.append(np.arange(len(ledger.wanted)), near)
    sets = Sets.join(ledger.sets.between(0, len(ledger.wanted)), near_sets)
    places = np.full(ledger.items, -1)
    places[items] = np.arange(len(items))
    paths = renumber(sets.offsets, sets.items, places)
    spelled = np.full((int(paths.lengths.max()), len(paths)), -1, np.int16)
    spelled[ranks_within(paths.lengths), paths.owners] = paths.items
    order = np.lexsort(spelled[::-1])
    order = order[(paths.lengths == sets.lengths)[order]]
    return nodes[order], paths.take(order)


def _descend(
    paths: Sets,
    goals: Array,
    scales: Array,
    is_border: Array,
    weights: Array,
    chances: Array,
    paced: Callable[[float], float],
) -> Array:
    """Adam, with each step clipped to 0 and 1. `chances` has a line for each item."""
    lasts, depths = paths.items[paths.offsets[1:] - 1], paths.lengths
    roots = np.append(np.flatnonzero(depths == 1), len(paths))
    cuts = roots[roots.searchsorted(np.linspace(0, len(paths), _TASKS + 1))]
    aims = goals.copy()
    supports = np.empty(len(paths))
    done, step = 0.0, 0
    chances += _BLUR * (chances.mean(axis=1, keepdims=True) - chances)
    mean, square = np.zeros_like(chances), np.zeros_like(chances)

    def slopes_of(span: tuple[int, int]) -> Array:
        part = slice(*span)
        products, pulls = np.zeros((2, depths.max() + 1, len(weights)), np.float32)
        products[0] = weights
        slopes = np.zeros_like(chances)
        path = np.zeros(len(products), np.int64)
        _add_slopes(
            lasts[part], depths[part], aims[part], scales[part], is_border[part], supports[part],
            _LAST_VARIANCE_PRICE * done**3, chances, products, pulls, path, slopes,
        )  # fmt: skip
        return slopes

    while done < 1:
        slopes = np.sum(list(in_parallel(slopes_of, pairwise(cuts))), axis=0)
        step += 1
        mean += (1 - _MOMENTUM) * (slopes - mean)
        square += (1 - _MEMORY) * (slopes * slopes - square)
        chances -= _RATE * mean / (np.sqrt(square / (1 - _MEMORY**step)) + 1e-9)
        np.clip(chances, 0, 1, out=chances)
        before, done = done, paced(done + 1 / _STEPS)
        excess = np.where(is_border, supports - goals, 0)
        scales[excess > 0.3] *= _GROWTH ** (min(done - before, 0.1) * _STEPS)
        np.minimum(goals, aims - _SINKING * excess, out=aims)
    return chances


@lean_kernel
def _add_slopes(
    lasts: Array,
    depths: Array,
    aims: Array,
    scales: Array,
    is_border: Array,
    supports: Array,
    variance_price: float,
    chances: Array,
    products: Array,
    pulls: Array,
    path: Array,
    slopes: Array,
) -> None:
    """Walk the tree once. Going down gives each node's support, and coming up gives the chances' slopes.

    For each depth of the path, `products` has each row's part of the support, and `pulls` the cost's slope
    with respect to that part.
    """
    weights, top = products[0], 0
    unit = f32(2**30 / weights.sum())  # Sums of integers are vectorised, and the same on every machine.
    for node in range(len(lasts) + 1):
        depth = depths[node] if node < len(lasts) else 1
        while top >= depth:
            pull, above, product = pulls[top], pulls[top - 1], products[top - 1]
            slope, chance = slopes[path[top]], chances[path[top]]
            for row in range(len(weights)):
                slope[row] += pull[row] * product[row]
                above[row] += pull[row] * chance[row]
            top -= 1
        if node == len(lasts):
            break
        top, path[depth] = depth, lasts[node]
        chance, parent, product, pull = (
            chances[lasts[node]],
            products[depth - 1],
            products[depth],
            pulls[depth],
        )
        total = np.int32(0)
        for row in range(len(weights)):
            product[row] = chance[row] * parent[row]
            total = np.int32(total + np.int32(product[row] * unit))
        supports[node] = total / unit
        error, spread = supports[node] - aims[node], scales[node] * variance_price
        if is_border[node]:
            error, spread = max(error, 0.0), 0.0
        by_error, by_spread = f32(scales[node] * error), f32(spread)
        for row in range(len(weights)):
            pull[row] = by_error + by_spread * (f32(0.5) * weights[row] - product[row])
