"""What the window and its worker say to each other. Nothing here is large."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fih_toolbox.figures.charts.values import Bars, Ranges
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.projects.recipe import Items, Plan

PAGE_ROWS = 100


class Request(NamedTuple):
    number: int
    name: str  #: A function of the worker, as `module.function` within this package.
    arguments: tuple[Any, ...]
    is_job: bool  #: Jobs take turns. Any other request is answered alongside them.


class Stop(NamedTuple):
    """Asks a job to end with the best that it has."""

    number: int


class Abandon(NamedTuple):
    """Asks a request to give up when it next reports, since its answer is no longer wanted."""

    number: int


class Reply(NamedTuple):
    number: int
    kind: str  #: "progress", "part", "done" or "failed".
    value: Any


@dataclass(frozen=True)
class Failure:
    message: str
    kind: str = ""  #: The error's class, or "died" or "cancelled" for the worker's end.
    option: str = ""  #: The reading option that settles an ambiguity.
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """An algorithm or a rule for releasing patterns, as the window offers it."""

    name: str
    title: str
    summary: str
    source: str
    options: tuple[Any, ...]  #: Each an `Option`.
    is_release: bool


@dataclass(frozen=True)
class DataFacts:
    sha256: str
    reading: ReadOptions  #: As settled.
    transactions: int
    items: int
    occurrences: int
    longest: int
    layout: str
    notes: tuple[str, ...]
    suggested_support: str
    chart: Bars  #: Of the most frequent items.


@dataclass(frozen=True)
class Patterns:
    min_count: int
    count: int
    longest: int


class Need(NamedTuple):
    support: int
    rows: int  #: How many rows it must leave. None need to, if it is rare or holds another secret.
    supersets: int  #: The frequent patterns that hold it, itself aside.


@dataclass(frozen=True)
class Needs:
    """What the secrets ask of any algorithm."""

    secrets: dict[Items, Need]
    labels: dict[Items, Items]  #: Of the secrets, the itemsets to keep and the protected items.
    targets: int
    doomed: int  #: The patterns that must go with the secrets.
    hide_below: int
    margin: int


class Sighting(NamedTuple):
    sentence: str
    items: Items = ()  #: The secret that it is about, if any.


@dataclass(frozen=True)
class Seen:
    """What a recipient can still see."""

    chart: Ranges | None
    sightings: tuple[Sighting, ...]


class Leaving(NamedTuple):
    """What an export would send, and what that would give away."""

    columns: tuple[str, ...] = ()  #: All of the file's.
    sent: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_whole: bool = True


@dataclass(frozen=True)
class PatternFilter:
    terms: tuple[str, ...] = ()  #: Each must match one of a pattern's items.
    shortest: int = 1
    longest: int | None = None
    kind: str = "frequent"


class SweepOrder(NamedTuple):
    plan: Plan
    of_borders: bool
    axis: str  #: "min_count" or "secret_count".
    values: str  #: As they were typed.
    repeats: int
    algorithms: tuple[str, ...]
    options: dict[str, dict[str, Any]]


class Column(NamedTuple):
    title: str
    form: str = ""  #: How a number is shown. Text has none.
    tip: str = ""
    sortable: bool = True
    widest: str = ""  #: Text to leave room for, where the first rows are narrower than later ones.
    is_spare: bool = False  #: It gives way to long itemsets. It is still saved.


class Basket(NamedTuple):
    """A cell that lists items, of which those at `deleted` are marked."""

    labels: tuple[str, ...]
    deleted: tuple[int, ...] = ()

    def __str__(self) -> str:
        return ", ".join(self.labels)


class Row(NamedTuple):
    cells: tuple[Any, ...]
    items: Items = ()  #: The itemset that the row stands for, if any.
    run_id: str = ""


@dataclass(frozen=True)
class TableQuery:
    name: str  #: A function of the worker's `tables`.
    arguments: tuple[Any, ...]
    #: The column to sort by, and whether the highest comes first. Without one, the table's own order holds.
    sort: tuple[int, bool] | None = None


@dataclass(frozen=True)
class Page:
    start: int
    total: int
    columns: tuple[Column, ...]
    rows: list[Row] = field(default_factory=list)
