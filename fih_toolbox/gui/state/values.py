"""What the worker's answers are made of. Nothing here is large."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.figures.charts.values import Bars
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.hiding.algorithm import Option
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.settings import Items
from fih_toolbox.model.sharing import Sharing
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import Run

if TYPE_CHECKING:
    from fih_toolbox.files import Export

PAGE_ROWS = 100


class MethodChoice(NamedTuple):
    """An algorithm or a rule for releasing patterns, as the window offers it."""

    name: str
    title: str
    summary: str
    source: str
    options: tuple[Option, ...]
    sharing: Sharing


class Catalog(NamedTuple):
    choices: dict[str, MethodChoice]
    broken_plugins: list[str]  #: A sentence for each.


class ColumnFacts(NamedTuple):
    name: str
    is_usual: bool  #: It is sent unless the user says otherwise.
    is_optional: bool
    holds_items: bool
    regroups: bool  #: If it is sent, the secrets are hidden under it.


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
    columns: tuple[ColumnFacts, ...] = ()  #: Empty if there is nothing to choose.
    value_columns: tuple[str, ...] = ()  #: Those that could say what a line is worth.


@dataclass(frozen=True)
class Patterns:
    min_count: int
    count: int


class Line(tuple[str, ...]):
    """Where the window lists itemsets: a secret that is more than one, with its text as the only member."""

    __slots__ = ()


class FoundItem(NamedTuple):
    name: str
    label: str
    baskets: int


class FamilyListing(NamedTuple):
    name: str
    members: tuple[FoundItem, ...]
    absent: Items  #: Listed in it, but not in the data.


class Need(NamedTuple):
    support: int
    rows: int  #: How many rows it must leave. None need to, if it is rare or holds another secret.
    supersets: int  #: The frequent patterns that hold it, itself aside.
    state: str = ""  #: Of a `Line`: how it stands, in place of those figures.
    about: tuple[str, ...] = ()  #: Its families' members, and what its * stands for.
    kind: str = "itemset"


@dataclass(frozen=True)
class Needs:
    """What the secrets ask of any algorithm."""

    secrets: dict[Items, Need]
    labels: dict[Items, Items]  #: Of the secrets, the itemsets to keep and the protected items.
    targets: int
    doomed: int  #: The patterns that must go with the secrets.
    hide_below: int


class Seen(NamedTuple):
    """What a recipient can still see."""

    exposure: Exposure
    findings: list[Finding]  #: Besides the verdicts.


class Leaving(NamedTuple):
    """What an export would send, and what that would give away."""

    sent: tuple[str, ...]  #: Of the file's columns.
    seen: Seen | None = None  #: None while it is being measured.


class Exported(NamedTuple):
    written: "Export"
    ledger: DeliveryLedger
    run: Run | None = None  #: What was written, if earlier deliveries made it hide more than the run did.


class Repeated(NamedTuple):
    """A delivery of new data."""

    ledger: DeliveryLedger
    output: str
    text: str
    is_safe: bool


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


class TableRow(NamedTuple):
    cells: tuple[Any, ...]
    items: Items = ()  #: The itemset that the row stands for, if any.
    run_id: str = ""
    is_alarming: bool = False


class Page(NamedTuple):
    start: int
    total: int
    columns: tuple[Column, ...]
    rows: list[TableRow]
