"""What the file layer hands to its callers. Importing this needs neither numba nor pyarrow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fih_toolbox.files.options import ReadOptions
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import FihError
from fih_toolbox.model.phrases import listed
from fih_toolbox.model.transactions import Transactions

if TYPE_CHECKING:
    from fih_toolbox.files.layouts.reading import Reading
    from fih_toolbox.files.sources.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Transactions, with all that is needed to write them back. It never reads its file again."""

    transactions: Transactions
    path: Path | None
    #: Of the file's bytes or, for data from memory, of the transactions.
    sha256: str
    layout: str
    #: Passing these again reads the same.
    options: ReadOptions
    #: What was assumed, merged and excluded.
    notes: tuple[str, ...]
    columns: tuple[str, ...]
    reading: "Reading"

    def __len__(self) -> int:
        return len(self.transactions)

    def __repr__(self) -> str:
        name = f"{self.path.name}: " if self.path else ""
        return f"<{name}{len(self):,} transactions, {len(self.transactions.names):,} items, {self.layout}>"

    @property
    def source(self) -> "Source":
        return self.reading.runs.source

    @property
    def default_edit(self) -> str:
        """`rows` for a table, where a blank would show the edit, unless it only says present or absent."""
        return "delete" if self.layout != "table" or self.reading.runs.only_says_present() else "rows"

    def locate(self, rows: Sequence[int] | Array) -> list[str]:
        """Where each of these transactions is in the source: its line, or its key."""
        runs, rows = self.reading.runs, np.asarray(rows, np.int64)
        if self.layout != "long":
            return runs.source.places(self.reading.records_at(rows))
        parts = [
            [f"{name} {value}" for value in runs.source.grid.spell(key[self.reading.runs_at(rows)])]
            for name, key in zip(self.options.key, runs.keys, strict=True)
        ]
        return list(map(", ".join, zip(*parts, strict=True)))

    def units_lost(self, edits: Edits) -> Array | None:
        """For each item, the quantity that the edits take out. None if the source has no quantities."""
        reading = self.reading
        entries = reading.lost_entries(Edits(edits.unplaced, edits.left_out))
        amounts = reading.runs.amounts(entries)
        if amounts is None:
            return None
        items = reading.item_of[reading.runs.entries.items[entries]]
        return np.bincount(items, amounts, len(self.transactions.names))


@dataclass(frozen=True)
class Preview:
    """A first look at a file. Whatever could be read is here, even if `error` is set."""

    options: ReadOptions
    cells: list[list[str]] = field(default_factory=list)  #: The first rows, title and header included.
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    transactions: list[tuple[str, ...]] = field(default_factory=list)
    error: FihError | None = None


@dataclass(frozen=True)
class Export:
    path: Path
    sha256: str
    columns: tuple[str, ...]
    left_behind: tuple[str, ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        return {"output": str(self.path), "sha256": self.sha256, "columns_left_behind": self.left_behind}


class Found(NamedTuple):
    """One way to count a sanitized file. The secrets judge whether they are hidden in it."""

    rows: Sets  #: With the original's item ids. It may hold only the items that were watched.
    transactions: int  #: What a share is taken of.
    where: str = ""  #: How it was counted, to follow a count in a sentence. Empty for the reader's own way.
    #: For an item, the texts that were counted as it, though the reader does not take them for it.
    spellings: Mapping[int, tuple[str, ...]] = MappingProxyType({})
    #: If the rows are only the worst that the file could mean, the cause of that doubt.
    doubt: str = ""
    #: Whether the rows are the baskets of another column, and not transactions.
    is_regrouped: bool = False

    def explain(self, items: Sequence[int]) -> str:
        """How these items were counted, to follow a count in a sentence."""
        spellings = [text for item in items for text in self.spellings.get(item, ())]
        return (f", {self.where}" if self.where else "") + (
            f" (such as {listed(spellings, 4)})" if spellings else ""
        )


class StandIns(NamedTuple):
    """What stands in an export for the values that identify someone, or a transaction."""

    pseudonyms: tuple[int, ...] = ()  #: The columns that get them.
    key: bytes = b""  #: Their secret.
    numbers: Array | None = None  #: Each transaction's number, if that is not the usual one.
    #: If some were sent before, the delivery that each first went in. Gaps close within each, as they did.
    batches: Array | None = None
