"""Charts of the data, and of what one result did to it."""

import numpy as np

from fih_toolbox.evaluation.products import ProductLosses
from fih_toolbox.figures.charts.values import Bar, BarRow, Bars
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.transactions import Transactions

_MOST_ITEMS = 30


def item_bars(data: Transactions) -> Bars:
    counts = data.item_counts
    rows = tuple(
        BarRow(
            (data.names[k],),
            data.labels[k],
            (Bar(int(counts[k]), f"{counts[k]:,} · {counts[k] / len(data):.1%}"),),
        )
        for k in _largest(counts, _MOST_ITEMS)
    )
    return Bars("Most frequent items", _part(len(rows), len(counts)), ("Baskets",), rows)


def loss_bars(losses: ProductLosses, most: int) -> Bars:
    """In baskets and, where they are known, in units and in value."""
    data = losses.data
    shares = losses.shares
    rows = []
    amounts = [("Units lost", losses.units, ",.10g"), ("Value lost", losses.values, ",.2f")]
    known = [(title, values, form) for title, values, form in amounts if values is not None]
    for k in _largest(losses.baskets, most):
        item, lost = losses.items[k], int(losses.baskets[k])
        bars = [Bar(lost, f"{lost:,}"), Bar(float(shares[k]), f"{shares[k]:.1%}")]
        # Returns can make a total negative, which has a figure but no bar.
        bars += [Bar(max(0.0, float(values[k])), format(values[k], form)) for _, values, form in known]
        rows.append(BarRow((data.names[item],), data.labels[item], tuple(bars)))
    columns = ("Baskets lost", "Share of its baskets", *(title for title, _, _ in known))
    return Bars("Worst-hit products", _part(len(rows), len(losses.items)), columns, tuple(rows))


def _largest(counts: Array, most: int) -> list[int]:
    order = np.argsort(-counts, kind="stable")[:most]
    return order[counts[order] > 0].tolist()


def _part(shown: int, total: int) -> str:
    return f"The {shown:,} highest, of {total:,}." if shown < total else ""
