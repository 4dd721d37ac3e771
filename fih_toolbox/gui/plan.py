"""The small values that describe the user's work. They pass between the window and its worker."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from fih_toolbox.files.options import ReadOptions

#: An itemset, as its items' names in code-point order.
Items = tuple[str, ...]


@dataclass(frozen=True)
class Source:
    """A data file and how to read it. With a hash, only those very bytes will do."""

    path: str
    options: ReadOptions = field(default_factory=ReadOptions)
    sha256: str = ""


@dataclass(frozen=True)
class Plan:
    """Everything that a result depends on, besides its algorithm. The worker can rebuild all from this."""

    source: Source | None = None
    support: str = ""
    secrets: tuple[Items, ...] = ()
    keep: tuple[Items, ...] = ()
    protect: Items = ()
    margin: str = "auto"
    hide_below: str = ""
    seed: int = 0
    #: The papers' settings: no margin, no lower threshold, and true counts in a release.
    as_published: bool = False

    @property
    def reading(self) -> "Plan":
        """Only what the transactions depend on."""
        return Plan(self.source)

    @property
    def mining(self) -> "Plan":
        """Only what the frequent itemsets depend on."""
        return Plan(self.source, self.support)

    def settings(self) -> dict[str, Any]:
        """The keywords of `prepare` that are not itemsets."""
        if self.as_published:
            return {"margin": "0", "hide_below": None, "seed": self.seed}
        return {"margin": self.margin or "auto", "hide_below": self.hide_below or None, "seed": self.seed}


@dataclass(frozen=True)
class Edits:
    """A `Solution` without NumPy: its deletions are little-endian int64 rows and int32 items."""

    rows: bytes
    items: bytes
    status: str
    gap: float | None
    lower_bound: int | None


@dataclass(frozen=True, eq=False)
class Run:
    """One algorithm on one plan: asked for, and then with a `summary` or an `error`."""

    plan: Plan
    algorithm: str
    options: dict[str, Any] = field(default_factory=dict)
    is_release: bool = False
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    #: The metrics, and `status`, `gap`, `lower_bound`, `ideal`, `secrets`, `lost_keeps` and `provable`.
    summary: dict[str, Any] = field(default_factory=dict)
    error: str = ""
    edits: Edits | None = None
    seconds: float = 0.0
