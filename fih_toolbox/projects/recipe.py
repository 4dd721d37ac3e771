"""The small values that describe the user's work. A project stores them, and all else follows from them."""

import uuid
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.experiments.results import RunRecord
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.model.settings import FamilyLists, Items, Settings
from fih_toolbox.model.sharing import PATTERNS, ROWS, Sharing
from fih_toolbox.projects.ledger import DeliveryLedger

_SETTINGS = {field.name for field in fields(Settings)}


@dataclass(frozen=True)
class DataFile:
    """A data file and how to read it. With a hash, only those very bytes will do."""

    path: str
    options: ReadOptions = field(default_factory=ReadOptions)
    sha256: str = ""


class PlanChanges(TypedDict, total=False):
    """The fields of a plan, and of its settings, that the user can change."""

    source: DataFile | None
    support: str
    secrets: tuple[Items, ...]
    as_published: bool
    lines: tuple[str, ...]
    margin: str
    crowd: int
    edit: str | None
    hide_below: str | None
    value: str | None
    seed: int
    keep: tuple[Items, ...]
    protect: Items
    columns: Items
    also_key: Items
    pseudonyms: Items
    fresh_pseudonyms: bool
    min_confidence: str | None
    max_lift: str | None
    families: FamilyLists
    family_column: str | None


@dataclass(frozen=True)
class Plan:
    """Everything that a result depends on, besides its algorithm."""

    source: DataFile | None = None
    support: str = ""
    secrets: tuple[Items, ...] = ()
    settings: Settings = field(default_factory=Settings)
    #: The papers' settings: no margin, no lower threshold, and true counts in a release.
    as_published: bool = False
    #: The secrets that are more than itemsets, as typed: rules, links, and those with a family or a *.
    lines: tuple[str, ...] = ()

    @property
    def sensitive(self) -> tuple[Items | str, ...]:
        """Every secret, as `prepare` takes them."""
        return (*self.secrets, *self.lines)

    @property
    def reading(self) -> "Plan":
        """Only what the transactions depend on."""
        return Plan(self.source)

    @property
    def mining(self) -> "Plan":
        """Only what the frequent itemsets depend on."""
        return Plan(self.source, self.support)

    @property
    def in_force(self) -> Settings:
        """The settings, less those that the papers' settings override."""
        if self.as_published:
            return replace(self.settings, margin="0", hide_below=None, edit=None)
        return self.settings

    def changed(self, **changes: Unpack[PlanChanges]) -> "Plan":
        own: dict[str, Any] = dict(changes)
        settings = {name: own.pop(name) for name in own.keys() & _SETTINGS}
        return replace(self, settings=replace(self.settings, **settings), **own)


@dataclass(frozen=True)
class SavedHiding:
    """A `Hiding` without NumPy. Rows are little-endian int64, and items are int32 places in `names`."""

    rows: bytes
    items: bytes
    #: None in a project of version 1, whose items are the data's own ids.
    names: Items | None
    left_out: bytes
    status: str
    seconds: float
    gap: float | None
    lower_bound: int | None
    #: For each of `rows`, the row that its item moved to, or -1. Empty if none moved.
    targets: bytes = b""


@dataclass(frozen=True, eq=False)
class Run:
    """One algorithm on one plan: asked for, and then with a `summary` or an `error`."""

    plan: Plan
    algorithm: str
    options: dict[str, Any] = field(default_factory=dict)
    sharing: Sharing = ROWS
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    summary: Summary | None = None
    error: str = ""
    saved: SavedHiding | None = None
    #: Another tool's sanitized file, which is scored in place of running an algorithm.
    file: DataFile | None = None

    @property
    def is_release(self) -> bool:
        return self.sharing == PATTERNS

    @staticmethod
    def of_file(plan: Plan, file: DataFile) -> "Run":
        """Its folder tells it from another file of the same name."""
        path = Path(file.path)
        return Run(plan, path.name, {"folder": str(path.parent)}, file=file)


@dataclass(frozen=True, eq=False)
class SavedSweep:
    """The runs of a sweep, so far."""

    plan: Plan | None  #: None if it was out of date when its project was saved.
    axis: str  #: The key of the runs that it goes along.
    runs: tuple[RunRecord, ...]
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Project:
    plan: Plan
    ticked: tuple[str, ...]  #: The algorithms to run.
    options: dict[str, dict[str, Any]]  #: By algorithm.
    runs: tuple[Run, ...] = ()
    ledger: DeliveryLedger = field(default_factory=DeliveryLedger)
    sweeps: tuple[SavedSweep, ...] = ()
