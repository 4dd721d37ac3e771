"""Charts of the data, and of what one result did to it."""

from typing import TYPE_CHECKING

import numpy as np

from fih_toolbox.evaluation.findings import Exposure
from fih_toolbox.figures.charts import Bar, Bars, Range, Ranges, Row
from fih_toolbox.model.sets import Array
from fih_toolbox.model.transactions import Transactions

if TYPE_CHECKING:
    from fih_toolbox.api.result import Result


def item_bars(data: Transactions, most: int = 30) -> Bars:
    counts = data.item_counts
    rows = tuple(
        Row(
            (data.names[k],),
            data.labels[k],
            (Bar(int(counts[k]), f"{counts[k]:,} · {counts[k] / len(data):.1%}"),),
        )
        for k in _largest(counts, most)
    )
    return Bars("Most frequent items", _part(len(rows), len(counts)), ("Transactions",), rows)


def loss_bars(result: "Result", most: int = 30) -> Bars:
    data = result.job.problem.data
    lost = np.bincount(result.deletions.items, minlength=len(data.names))
    rows = []
    for k in _largest(lost, most):
        share = float(lost[k] / data.item_counts[k])
        bars = (Bar(int(lost[k]), f"{lost[k]:,}"), Bar(share, f"{share:.1%}"))
        rows.append(Row((data.names[k],), data.labels[k], bars))
    note = _part(len(rows), int(np.count_nonzero(lost)))
    return Bars("Products that lost most", note, ("Baskets lost", "Share of its baskets"), tuple(rows))


def exposure_chart(exposure: Exposure, hide_below: int, most: int | None = None) -> Ranges:
    """The secrets that ended nearest the threshold come first, since a recipient meets them first."""
    secrets = sorted(exposure.secrets, key=lambda one: (-one.reappears_at, -one.support_before))[:most]
    rows = tuple(
        Range(one.items, one.label, one.support_before, one.reappears_at, one.sentence(exposure.min_count))
        for one in secrets
    )
    note = _part(len(rows), len(exposure.secrets), "nearest the threshold")
    return Ranges("Where each secret ended", note, rows, exposure.min_count, hide_below)


def _largest(counts: Array, most: int) -> list[int]:
    order = np.argsort(-counts, kind="stable")[:most]
    return order[counts[order] > 0].tolist()


def _part(shown: int, total: int, which: str = "highest") -> str:
    return f"The {shown:,} {which}, of {total:,}." if shown < total else ""
