"""A report as plain values: text, tables and figures, in reading order."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fih_toolbox.figures.charts.values import Chart
from fih_toolbox.figures.lattice.scene import Scene


class Heading(NamedTuple):
    text: str
    new_page: bool = False


class Paragraph(NamedTuple):
    text: str
    bullet: bool = False
    most_lines: int = 12


class Banner(NamedTuple):
    """The answer, with its reason."""

    headline: str
    text: str
    is_good: bool


class Tiles(NamedTuple):
    """A row of large figures, each with its caption."""

    tiles: tuple[tuple[str, str], ...]


class TextTable(NamedTuple):
    header: tuple[str, ...]  #: Empty for none. It repeats on each page.
    rows: tuple[tuple[str, ...], ...]
    widths: tuple[float, ...]  #: In proportion.
    numeric: tuple[int, ...] = ()  #: The columns that are set to the right.
    most_lines: int = 4  #: In a cell.


Element = Heading | Paragraph | Banner | Tiles | TextTable | Scene | Chart


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    warning: str
    blocks: tuple[Element, ...]
    #: The data, the secrets and the export, none of which the report may replace.
    files: tuple[Path, ...]
