"""The linear program of inverse mining, solved by column generation. It runs in a child process.

A variable is the number of copies of one transaction. The objective is the summed relative error of the
released supports. A border itemset becomes a constraint once an answer puts it over the cap.
"""

from collections.abc import Iterator

import highspy
import numpy as np

from fih_toolbox.mining.counting import holders
from fih_toolbox.model.arrays.kernel import kernel
from fih_toolbox.model.arrays.set_index import SetIndex, distinct
from fih_toolbox.model.arrays.set_ops import transpose
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.system.child import Channel
from fih_toolbox.releases.synthesis.draft import Mixture, sets_of
from fih_toolbox.releases.synthesis.ledger import Ledger, moved

_CLIMBS, _NEW_COLUMNS = 400, 100
# Without a toll on border itemsets that are not yet constraints, pricing would fill rows with them.
_TOLL = 1e-3
_EMPTY_ROW = 1e-3
_ZERO = 1e-6
_TINY = 1e-9
# The search ends when this many rounds of pricing together gain under this share.
_PATIENCE, _GAIN = 8, 0.005
# A slight mean error is chased only while that is cheap. Work is not time, so that a run repeats.
_SLIGHT, _MUCH_WORK = 2e-4, 10**9


def serve(channel: Channel) -> None:
    """Send each better mixture as it is found, and then False."""
    for mixture in generate(*channel.receive()):
        channel.send(mixture)
    channel.send(False)
    channel.receive()  # The parent ends this process once it has read all that.


def generate(ledger: Ledger, start: Sets, seed: int) -> Iterator[Mixture]:
    """Ever better mixtures that keep the border infrequent, starting from the columns `start`."""
    rng = np.random.default_rng(seed)
    master = _Master(ledger)
    master.add_columns(distinct(Sets.join(Sets.of([[]]), start)))
    errors: list[float] = []
    while True:
        mixture = master.solve()
        counts = ledger.counts(*mixture)
        nodes, sets = ledger.over_cap(counts)
        if len(nodes):
            master.add_caps(nodes, sets)
            continue
        yield mixture
        errors.append(ledger.errors(counts).mean())
        if _is_enough(errors, master.work):
            return
        found = _price(ledger, master.duals(), mixture.rows, rng)
        found = found.take(SetIndex(master.rows).find(found) < 0).between(0, _NEW_COLUMNS)
        if not len(found):
            return
        master.add_columns(found)


def _is_enough(errors: list[float], work: int) -> bool:
    stalled = len(errors) > _PATIENCE and errors[-1] > errors[-1 - _PATIENCE] * (1 - _GAIN)
    return stalled or errors[-1] < (_SLIGHT if work > _MUCH_WORK else _ZERO)


def _price(ledger: Ledger, duals: Array, basis: Sets, rng: np.random.Generator) -> Sets:
    """Transactions of negative reduced cost, the best first. Those of the basis have none to begin with."""
    starts = basis.take(rng.integers(len(basis), size=_CLIMBS))
    masks, gains = np.zeros((_CLIMBS, ledger.items), np.bool_), np.zeros(_CLIMBS)
    masks[starts.owners, starts.items] = True
    _climb(ledger.links, duals, masks, rng.integers(ledger.items, size=_CLIMBS), ledger.scratch(), gains)
    masks = masks[np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > _ZERO)]]
    return distinct(sets_of(masks))


class _Master:
    """Constraint 0 sums the copies, and constraint k + 1 is about `nodes[k]`. HiGHS keeps its basis."""

    def __init__(self, ledger: Ledger) -> None:
        size = len(ledger.wanted)
        self.rows = Sets.of([])
        self.work = 0  #: Simplex iterations times the matrix's entries.
        self._ledger = ledger
        self._nodes = np.arange(size)
        self._slacks = 2 * size
        self._sets = ledger.sets.between(0, size)
        self._tolls = np.where(np.isinf(ledger.counts(self.rows, np.zeros(0))), 0, -_TOLL)
        self._highs = highspy.Highs()
        self._highs.silent()
        totals = np.append(ledger.transactions, ledger.wanted).astype(np.float64)
        self._highs.addRows(size + 1, totals, totals, *_matrix(Sets.of([[]] * (size + 1))))
        slacks = Sets.singletons(np.tile(np.arange(1, size + 1), 2))
        self._add_variables(slacks, np.tile((ledger.cap + 1) / ledger.wanted, 2), np.repeat([1, -1], size))

    def add_columns(self, rows: Sets) -> None:
        held = transpose(holders(rows, self._sets), len(rows))
        entries = np.insert(held.items + 1, held.offsets[:-1], 0)
        columns = Sets(held.offsets + np.arange(len(rows) + 1), entries)
        self._add_variables(columns, _EMPTY_ROW * (rows.lengths == 0))
        self.rows = Sets.join(self.rows, rows)

    def add_caps(self, nodes: Array, sets: Sets) -> None:
        held, caps = holders(self.rows, sets), np.full(len(nodes), self._ledger.cap)
        matrix = _matrix(Sets(held.offsets, held.items + self._slacks))
        self._highs.addRows(len(nodes), np.full(len(nodes), -np.inf), caps.astype(np.float64), *matrix)
        self._nodes, self._sets = np.append(self._nodes, nodes), Sets.join(self._sets, sets)

    def solve(self) -> Mixture:
        self._highs.run()
        self.work += self._highs.getInfo().simplex_iteration_count * self._highs.getNumNz()
        if (status := self._highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS ended with {status.name}")
        copies = np.array(self._highs.getSolution().col_value[self._slacks :])
        return Mixture(self.rows.take(copies > _ZERO), copies[copies > _ZERO])

    def duals(self) -> Array:
        """What each node of the ledger is worth in a new transaction."""
        duals = self._tolls.copy()
        duals[self._nodes] = self._highs.getSolution().row_dual[1:]
        return duals

    def _add_variables(self, columns: Sets, costs: Array, signs: Array | int = 1) -> None:
        size = len(columns)
        self._highs.addCols(size, costs, np.zeros(size), np.full(size, np.inf), *_matrix(columns, signs))


def _matrix(lines: Sets, signs: Array | int = 1) -> tuple[int, Array, Array, Array]:
    """Rows or columns of ones, as HiGHS takes them."""
    return (
        len(lines.items),
        lines.offsets[:-1].astype(np.int32),
        lines.items,
        signs * np.ones(len(lines.items)),
    )


@kernel
def _climb(links: Array, duals: Array, masks: Array, turns: Array, nodes: Array, gains: Array) -> None:
    """Flip items of each row of `masks` while that raises the duals of the nodes in it, and sum the gains.

    Rows start their passes over the items at their own `turns`, so that they reach different peaks.
    """
    items = masks.shape[1]
    row = np.empty(items, np.int32)
    for start in range(len(masks)):
        held, item, idle, length = masks[start], turns[start], 0, -1
        while idle < items:
            if length < 0:
                length = 0
                for other in range(items):
                    if held[other]:
                        row[length] = other
                        length += 1
            gain = 0.0
            for k in range(moved(links, item, row, length, held, nodes)):
                gain += -duals[nodes[k]] if held[item] else duals[nodes[k]]
            idle += 1
            if gain > _TINY:
                held[item], idle, length = not held[item], 0, -1
                gains[start] += gain
            item = (item + 1) % items
