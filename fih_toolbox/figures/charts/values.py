"""Charts as plain values that are ready to draw."""

from dataclasses import dataclass
from typing import NamedTuple

from fih_toolbox.evaluation.verdicts import Exposure, SecretExposure, Suspect
from fih_toolbox.figures.lattice.scene import Items

#: What a row stands for: an algorithm's name, or an itemset.
RowKey = str | Items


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


class Range(NamedTuple):
    key: Items
    label: str
    before: int
    after: int
    sentence: str


@dataclass(frozen=True)
class Ranges:
    """Where each secret began and ended, against the threshold and the count to hide below."""

    title: str
    note: str
    rows: tuple[Range, ...]
    min_count: int
    hide_below: int


class Point(NamedTuple):
    x: float
    mean: float
    spread: float
    text: str


class Plot(NamedTuple):
    title: str
    series: dict[
        str, tuple[Point, ...]
    ]  #: By algorithm. One to which the measure does not apply is left out.


@dataclass(frozen=True)
class Lines:
    """A plot for each measure, with a line for each algorithm."""

    title: str
    note: str
    x_title: str
    names: tuple[str, ...]
    plots: tuple[Plot, ...]


@dataclass(frozen=True)
class Scatter:
    """A secret among its look-alikes, by support and by the support that their items predict."""

    title: str
    note: str
    dots: tuple[Suspect, ...]
    min_count: int

    @staticmethod
    def of(exposure: Exposure, secret: SecretExposure) -> "Scatter | None":
        """None if a recipient sees nothing that stands for the secret."""
        if not secret.suspects:
            return None
        return Scatter(secret.label, f"{secret.verdict.capitalize()}.", secret.suspects, exposure.min_count)


Chart = Bars | Ranges | Lines | Scatter
