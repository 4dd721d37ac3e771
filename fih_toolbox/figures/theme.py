"""Colours for light and dark.

Most hues are from the colour-blind-safe sets of Okabe and Ito, and of Paul Tol. No set tells sixteen series
apart, so colour never stands alone: a bar has a name, a line a marker, and a node a shape.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fih_toolbox.figures.lattice.scene import State

# A name's place picks its colour and its marker. The most compared have the most distinct colours.
_SERIES = (
    "least-loss", "hcba", "wba", "ma", "cbma", "ilp", "mm1", "mm2",
    "transversal", "constraint", "inline", "exact", "rss", "dsa", "levelwise", "naive", "fhsar",
)  # fmt: skip


def series_number(name: str) -> int:
    """A number for an algorithm that is the same in every chart and on every machine."""
    name = name.partition(" ")[0]  # A second run, such as "wba (2)", is still that algorithm.
    return _SERIES.index(name) if name in _SERIES else len(_SERIES) + zlib.crc32(name.encode()) % 240


class Paint(NamedTuple):
    fill: str
    line: str
    text: str


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    paper: str
    ink: str
    muted: str
    rule: str
    accent: str
    wash: str  #: A faint tint of the accent.
    alert: str
    states: Mapping[State, Paint]
    series: tuple[str, ...]

    def algorithm(self, name: str) -> str:
        return self.series[series_number(name) % len(self.series)]


LIGHT = Theme(
    name="light",
    window="#f3f4f6",
    paper="#ffffff",
    ink="#1c2330",
    muted="#5f6877",
    rule="#d5d9e0",
    accent="#0072b2",
    wash="#edf5fb",
    alert="#b84a00",
    states={
        State.KEPT: Paint("#d3e8f7", "#6aa5cf", "#1c2330"),
        State.SECRET: Paint("#b84a00", "#8a3700", "#ffffff"),
        State.SUPERSET: Paint("#fbe0b0", "#d08f1a", "#1c2330"),
        State.LOST: Paint("#b58ae0", "#5b2a86", "#14161a"),
        State.GHOST: Paint("#b7ebd8", "#007a59", "#1c2330"),
        State.INFREQUENT: Paint("#ffffff", "#b4bac5", "#5f6877"),
    },
    series=(
        *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#332288", "#999933"),
        *("#882255", "#44aa99", "#8c613c", "#333333", "#117733", "#aa4499", "#6677cc", "#888888"),
        "#ee3377",
    ),
)

DARK = Theme(
    name="dark",
    window="#262a31",
    paper="#1b1e24",
    ink="#e8ebf0",
    muted="#a0a8b6",
    rule="#3d434e",
    accent="#56b4e9",
    wash="#1f2b38",
    alert="#ff9248",
    states={
        State.KEPT: Paint("#24455f", "#4a86b0", "#e8ebf0"),
        State.SECRET: Paint("#f08438", "#ffb27d", "#14161a"),
        State.SUPERSET: Paint("#5e4718", "#c99a35", "#f6ecd6"),
        State.LOST: Paint("#8450c8", "#d4b8f5", "#ffffff"),
        State.GHOST: Paint("#125a45", "#4fd6ac", "#e8ebf0"),
        State.INFREQUENT: Paint("#1b1e24", "#5d6573", "#a0a8b6"),
    },
    series=(
        *("#3d9bdc", "#f0b429", "#1fbf92", "#f07a30", "#e092bd", "#9ad5f7", "#9184ee", "#bbbb55"),
        *("#d0568f", "#66ccbb", "#bd9068", "#e0e0e0", "#55aa66", "#cc70bd", "#99a8ee", "#999999"),
        "#ff6699",
    ),
)
