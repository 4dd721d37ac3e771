"""Find transactions that would improve the linear program, by climbing from its present ones."""

import numpy as np

from fih_toolbox.model.kernel import kernel
from fih_toolbox.model.sets import Array
from fih_toolbox.releases.synthesis.ledger import moved

_TINY = 1e-9


@kernel
def climb(links: Array, duals: Array, masks: Array, turns: Array, nodes: Array, gains: Array) -> None:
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
