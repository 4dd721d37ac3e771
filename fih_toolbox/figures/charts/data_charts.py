"""Charts of the data, and of what one result did to it."""

from typing import TYPE_CHECKING

import numpy as np

from fih_toolbox.figures.charts.values import Bar, BarRow, Bars
from fih_toolbox.model.sets import Array
from fih_toolbox.model.transactions import Transactions

if TYPE_CHECKING:
    from fih_toolbox.api.result import Result


def item_bars(data: Transactions, most: int = 30) -> Bars:
    counts = data.item_counts
    rows = tuple(
        BarRow(
            (data.names[k],),
            data.labels[k],
            (Bar(int(counts[k]), f"{counts[k]:,} · {counts[k] / len(data):.1%}"),),
        )
        for k in _largest(counts, most)
    )
    return Bars("Most frequent items", _part(len(rows), len(counts)), ("Baskets",), rows)


def loss_bars(result: "Result", most: int = 30) -> Bars:
    """In baskets and, where the file has quantities, in units."""
    data, units = result.job.problem.data, result.job.dataset.units_lost(result.edits)
    lost = data.item_counts - result.outcome.change.item_counts_after(data.item_counts)
    rows = []
    for k in _largest(lost, most):
        share = float(lost[k] / data.item_counts[k])
        bars = [Bar(int(lost[k]), f"{lost[k]:,}"), Bar(share, f"{share:.1%}")]
        if units is not None:  # Returns can make the total negative, which has a figure but no bar.
            bars.append(Bar(max(0.0, float(units[k])), f"{units[k]:,.10g}"))
        rows.append(BarRow((data.names[k],), data.labels[k], tuple(bars)))
    columns = ("Baskets lost", "Share of its baskets", "Units lost")[: 2 if units is None else 3]
    return Bars(
        "Products that lost most", _part(len(rows), int(np.count_nonzero(lost))), columns, tuple(rows)
    )


def _largest(counts: Array, most: int) -> list[int]:
    order = np.argsort(-counts, kind="stable")[:most]
    return order[counts[order] > 0].tolist()


def _part(shown: int, total: int) -> str:
    return f"The {shown:,} highest, of {total:,}." if shown < total else ""
