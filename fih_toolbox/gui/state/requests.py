"""All that the window can ask of its worker, and the envelopes that pass between them.

To add a request, declare it here with the type of its answer, and give the worker a function under
`@answers(TheRequest)` that takes its fields. mypy checks the two against each other, and every use.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, dataclass_transform

from fih_toolbox.evaluation.summary import LinkOffer, Price
from fih_toolbox.experiments.results import RunRecord
from fih_toolbox.figures.charts.values import Chart, LinkGraph, RulePlot
from fih_toolbox.figures.lattice.scene import Scene
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.values import (
    Catalog,
    DataFacts,
    Exported,
    FamilyListing,
    FoundItem,
    Leaving,
    Line,
    Needs,
    Page,
    Patterns,
    Repeated,
    Seen,
    TableRow,
)
from fih_toolbox.model.settings import FamilyLists, Items
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import DataFile, Plan, Run

if TYPE_CHECKING:
    from fih_toolbox.files import Export, Preview

A = TypeVar("A")

Axis = Literal["min_count", "secret_count"]


@dataclass_transform(frozen_default=True)
class _Value:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Only mypy holds them frozen: each method that is generated here delays the first paint.
        dataclass(repr=False, unsafe_hash=True)(cls)


class Request(_Value, Generic[A]):
    """Its answer is an `A`."""

    is_job: ClassVar[bool] = False  #: Jobs take turns. Any other request is answered alongside them.
    can_stop: ClassVar[bool] = False  #: It can end early with the best that it has.


class Remember(Request[None]):
    runs: tuple[Run, ...]  #: What an earlier worker found.
    ledger: DeliveryLedger


class WarmUp(Request[None]):
    """Load or compile the kernels that opening a file needs, while the user is still choosing one."""


class ListAlgorithms(Request[Catalog]):
    with_plugins: bool


class PreviewFile(Request[tuple["Preview", Failure | None]]):
    source: DataFile


class ReadFile(Request[DataFacts]):
    is_job = True
    source: DataFile


class CountPatterns(Request[Patterns]):
    plan: Plan


class CountNeeds(Request[Needs]):
    plan: Plan


class PriceCover(Request[Price]):
    plan: Plan


class CompleteName(Request[list[str]]):
    plan: Plan
    typed: str


class ResolveItemsets(Request[tuple[Items, ...]]):
    plan: Plan
    given: str | tuple[str, ...]  #: A file's path, or typed lines.
    any_kind: bool = False  #: Rules, links and families too, each as a `Line`.


class DrawOriginal(Request[Scene]):
    plan: Plan
    focus: Items


class DrawLattices(Request[Scene]):
    left: str  #: "original", "ideal" or a run's id.
    run_id: str
    focus: Items


class DrawTree(Request[Scene]):
    run_id: str
    focus: Items


class SpellFormula(Request[str]):
    plan: Plan


class CountBorders(Request[str]):
    """Its answer says how large the borders are, and how they differ."""

    plan: Plan
    run_id: str
    is_positive: bool


class MeasureExposure(Request[Seen]):
    run_id: str


class SeeWhatLeaves(Request[Leaving]):
    run_id: str


class RunMethod(Request[Run]):
    is_job = can_stop = True
    asked: Run


class RunSweep(Request[list[RunRecord]]):
    """Each run is also sent ahead as it ends, in a list of its own."""

    is_job = can_stop = True
    plan: Plan
    axis: Axis
    values: str  #: As they were typed.
    repeats: int
    #: The algorithms, with their options. None compares the border methods.
    entrants: dict[str, dict[str, Any]] | None


class Query(_Value):
    """A table, which stays in the worker. Its function there goes under `@builds(TheQuery)`."""


class PlanQuery(Query):
    plan: Plan


class PatternRows(PlanQuery):
    terms: tuple[str, ...] = ()  #: Each must match one of a pattern's items.
    shortest: int = 1
    longest: int | None = None
    kind: str = "frequent"


class FamilyRows(PlanQuery):
    """The patterns at the family level."""

    families: FamilyLists
    column: str | None
    asked: PatternRows


class RuleRows(PlanQuery):
    confidence: str
    lift: float
    terms: tuple[str, ...]
    one_item: bool


class PlotRules(Request[RulePlot | None]):
    query: RuleRows


class DrawLinks(Request[tuple[LinkGraph | None, LinkGraph | None]]):
    """Before, and after the run if one is named."""

    plan: Plan
    run_id: str


class OfferLink(Request[tuple[LinkOffer, Line] | None]):
    plan: Plan
    pair: Items


class FindItems(Request[tuple[list[FoundItem], int]]):
    plan: Plan
    typed: str


class ListFamilies(Request[list[FamilyListing]]):
    plan: Plan
    families: FamilyLists
    column: str | None


class ReadFamilies(Request[FamilyLists]):
    path: str


class ListColumns(Request[Items]):
    plan: Plan


class BasketRows(PlanQuery):
    holding: Items


class BorderRows(PlanQuery):
    run_id: str  #: Empty before there is a result.
    is_positive: bool


class LostRows(Query):
    run_id: str


class ChangedRows(Query):
    run_id: str


class ProductRows(Query):
    run_id: str


class SortedRows(Query):
    query: Query
    column: int
    descending: bool


class FetchPage(Request[Page]):
    query: Query
    start: int


class LocateItemset(Request[int | None]):
    query: Query
    items: Items


class FetchRows(Request[list[TableRow]]):
    query: Query
    spans: tuple[range, ...]


class Output(NamedTuple):
    path: str
    inputs: tuple[str, ...]  #: The files that it must not replace.


class Write(Request[A]):
    to: Output


class ExportRun(Write[Exported]):
    is_job = True
    run_id: str
    project: str  #: The file that records it, if there is one.
    force: bool
    resend: bool


class RunProject(Request[Repeated]):
    is_job = True
    project: str
    data: str
    folder: str
    force: bool
    resend: bool
    renamed: tuple[tuple[str, str], ...]
    not_renamed: Items


class SaveReport(Write[None]):
    is_job = True
    run_id: str
    rivals: tuple[str, ...]
    written: "Export | None"  #: If None, the ledger says whether it was exported.


class SaveNote(Write[None]):
    is_job = True
    run_id: str
    written: "Export | None"  #: If None, the ledger says whether it was exported.


class SaveFigure(Write[None]):
    is_job = True
    figure: Scene | Chart
    size: tuple[int, int] | None


class SaveQuery(Write[None]):
    query: Query


class SaveCells(Write[None]):
    header: list[str]
    rows: list[tuple[Any, ...]]


class SaveSweep(Write[None]):
    runs: list[RunRecord]


class SaveFamilies(Write[None]):
    families: FamilyLists


class SaveItemsets(Write[None]):
    plan: Plan
    itemsets: tuple[Items, ...]


class SynthesizeBaskets(Write[str]):
    """Its answer is what there is to say of the baskets."""

    is_job = can_stop = True
    run_id: str
    release_path: str  #: If given, the release in this file is used, and not the run's.
    seed: int


class Interrupt(Enum):
    STOP = auto()  #: End with the best so far.
    ABANDON = auto()  #: Give up at the next report, since the answer is no longer wanted.


class Progressed(NamedTuple):
    text: str
    fraction: float | None


class Answered(NamedTuple):
    value: Any  #: Of the type that its request declares.
    is_whole: bool = True  #: If not, more follows.


#: Each message is a request's number, and then one of these.
ToWorker = tuple[int, Request[Any] | Interrupt]
ToWindow = tuple[int, Progressed | Answered | Failure]
