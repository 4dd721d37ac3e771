"""Charts as plain values that are ready to draw."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from fih_toolbox.evaluation.verdicts import COVERED, Exposure, SecretExposure, Suspect
from fih_toolbox.model.settings import Items

#: What a row stands for: an algorithm's name, or an itemset.
RowKey = str | Items

LEAST_SIDE, MOST_SIDE = 200, 4000  #: Of a saved figure, in pixels.
_MOST_SECRETS = 40  # In one plot.


class Bar(NamedTuple):
    value: float | None  #: None has no bar at all, unlike zero.
    text: str
    spread: float = 0.0
    best: bool = False


class BarRow(NamedTuple):
    key: RowKey
    label: str
    bars: tuple[Bar, ...]  #: One for each column.


@dataclass(frozen=True)
class Bars:
    """A row for each algorithm or item, and a column of bars for each measure."""

    title: str
    note: str
    columns: tuple[str, ...]
    rows: tuple[BarRow, ...]

    def singly(self) -> dict[str, "Bars"]:
        """Each measure as a chart of its own."""
        return {
            title: replace(
                self, columns=(title,), rows=tuple(row._replace(bars=(row.bars[k],)) for row in self.rows)
            )
            for k, title in enumerate(self.columns)
        }


class Point(NamedTuple):
    x: float
    mean: float
    spread: float
    text: str


class Plot(NamedTuple):
    title: str
    #: By algorithm. One to which the measure does not apply is left out.
    series: dict[str, tuple[Point, ...]]


@dataclass(frozen=True)
class LineChart:
    """A plot for each measure, with a line for each algorithm."""

    title: str
    note: str
    x_title: str
    names: tuple[str, ...]
    plots: tuple[Plot, ...]

    def singly(self) -> dict[str, "LineChart"]:
        """Each measure as a chart of its own."""
        return {plot.title: replace(self, names=tuple(plot.series), plots=(plot,)) for plot in self.plots}


@dataclass(frozen=True)
class Scatter:
    """The secrets among their look-alikes, by support and by the support that their items predict."""

    title: str
    note: str
    dots: tuple[Suspect, ...]
    min_count: int
    stressed: tuple[Suspect, ...] = ()  #: One secret and its crowd. The other dots then fade.

    @staticmethod
    def of(exposure: Exposure, stressed: SecretExposure | None = None) -> "Scatter | None":
        """None if a recipient sees nothing that stands for any secret."""
        visible = [one for one in exposure.secrets if one.suspects]
        shown = sorted(visible, key=lambda one: (one != stressed, one.verdict == COVERED))[:_MOST_SECRETS]
        if not shown:
            return None
        dots = tuple(dict.fromkeys(dot for secret in shown for dot in secret.suspects))
        total = len(exposure.secrets)
        note = f"{len(shown):,} of {total:,} secrets." if len(shown) < total else ""
        crowd = stressed.suspects if stressed else ()
        return Scatter("Secrets among their look-alikes", note, dots, exposure.min_count, crowd)


class RuleDot(NamedTuple):
    key: Items  #: What marks it as a secret.
    label: str
    support: int
    confidence: float
    lift: float


@dataclass(frozen=True)
class RulePlot:
    title: str
    note: str
    dots: tuple[RuleDot, ...]
    secrets: frozenset[Items] = frozenset()


class Product(NamedTuple):
    label: str
    x: float  #: From 0 to 1, as `y` is.
    y: float


class LinkEdge(NamedTuple):
    key: Items  #: What marks it as a secret.
    ends: tuple[int, int]  #: Places among the products.
    support: int
    lift: float


@dataclass(frozen=True)
class LinkGraph:
    title: str
    note: str
    products: tuple[Product, ...]
    edges: tuple[LinkEdge, ...]
    ordinary: float  #: A lift up to this is no link.
    secrets: frozenset[Items] = frozenset()


#: A chart that fills the room that it is given.
Picture = Scatter | RulePlot | LinkGraph
Chart = Bars | LineChart | Picture
