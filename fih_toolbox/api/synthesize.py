"""Inverse mining: build a basket file from a release alone."""

import os
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.keywords import PathLike, paths_among
from fih_toolbox.api.release import Release
from fih_toolbox.files.io.formulas import is_formula
from fih_toolbox.files.listings.from_json import parse_listing, read_json_listing
from fih_toolbox.files.listings.tables import refuse_non_text
from fih_toolbox.hiding.algorithm import Option, time_limit_option
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError, LimitError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import braced, counted, listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.system.memory import available_memory
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.catalog import SYNTHESIS_ITEMSETS, SYNTHESIS_SECONDS
from fih_toolbox.releases.synthesis.consistency import check_release
from fih_toolbox.releases.synthesis.draft import spell_out
from fih_toolbox.releases.synthesis.fitting import Pace
from fih_toolbox.releases.synthesis.ghosts import check_synthetic
from fih_toolbox.releases.synthesis.inverse import invert
from fih_toolbox.releases.synthesis.ledger import Ledger, by_rarity, check_size

_BYTES_A_CELL = 50  # To hold a row or an item, write it and read it back.
_BYTES_A_PAIR = 9  # Its count, and a flag while the counts are checked.
_WORST = 5
# Reading drops it, unlike an apostrophe. A spreadsheet does not, as it may a plain space or a tab.
_GUARD = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Miss:
    items: tuple[str, ...]
    released: int
    synthetic: int


@dataclass(frozen=True, eq=False, repr=False)
class Synthesis:
    """Synthetic rows, and how well they match the release."""

    release: Itemsets
    transactions: Transactions
    counts: Array  #: Each itemset of `release`, as counted in the rows.
    ghosts: int  #: Itemsets of the release's negative border that are frequent in the rows.
    placeholders: int  #: Rows that hold no released item, and so hold a rare made-up one.
    status: str  #: `optimal` if every support is met exactly.
    seconds: float
    inputs: tuple[Path, ...]

    def __repr__(self) -> str:
        return f"<{len(self.transactions):,} synthetic transactions, mean error {self.mean_error:.2%}>"

    @cached_property
    def errors(self) -> Array:
        """The relative error of each released support."""
        return np.abs(self.counts - self.release.counts) / self.release.counts

    @property
    def mean_error(self) -> float:
        return float(self.errors.mean())

    @property
    def max_error(self) -> float:
        return float(self.errors.max())

    @property
    def missed(self) -> int:
        """How many released supports are not met exactly."""
        return int(np.count_nonzero(self.errors))

    @property
    def infrequent(self) -> int:
        """How many released itemsets are under the threshold in the rows."""
        return int(np.count_nonzero(self.counts < self.release.min_count))

    @property
    def empty_rows(self) -> int:
        return int(np.count_nonzero(self.transactions.rows.lengths == 0))

    def worst(self, most: int = _WORST) -> list[Miss]:
        """Up to `most` of the supports that were missed, the largest relative error first."""
        nodes = np.argsort(-self.errors, kind="stable")[: min(most, self.missed)]
        return [
            Miss(tuple(sorted(one.items)), one.count, int(count))
            for one, count in zip(self.release.take(nodes), self.counts[nodes], strict=True)
        ]

    def baskets(self) -> list[list[str]]:
        return [list(self.transactions.named(row)) for row in self.transactions.rows]

    def sentences(self) -> list[str]:
        release = self.release
        lines = [
            f"Built {counted(len(self.transactions), 'transaction')} "
            f"from {counted(len(release), 'itemset')}. "
            f"No other itemset is in {release.min_count:,} or more of them."
        ]
        if self.missed:
            lines.append(
                f"Missed {self.missed:,} of {counted(len(release), 'support')}: "
                f"the mean error over all is {self.mean_error:.3%}, and the largest is {self.max_error:.2%}."
            )
            lines += [
                f"{braced(one.items)} is in {one.synthetic:,}, not {one.released:,}." for one in self.worst()
            ]
        else:
            lines.append("Every support is met exactly.")
        if self.infrequent:
            lines.append(f"Mining the rows will not find {counted(self.infrequent, 'released itemset')}.")
        if self.status not in (DONE, OPTIMAL):
            lines.append(f"The search ended early ({self.status}), so a closer match may exist.")
        if self.placeholders:
            rows = counted(self.placeholders, "transaction")
            lines.append(f"A rare made-up item, such as other-1, stands in {rows} with no released item.")
        if self.empty_rows:
            rows = counted(self.empty_rows, "transaction")
            lines.append(
                f"Readers will skip {rows} left blank: at a threshold of 1, any item would be frequent."
            )
        return lines

    def to_json(self) -> dict[str, Any]:
        """What `fih synthesize --json` prints."""
        return {
            "mean_error": self.mean_error,
            "max_error": self.max_error,
            "ghosts": self.ghosts,
            "missed": self.missed,
            "infrequent": self.infrequent,
            "placeholders": self.placeholders,
            "empty_rows": self.empty_rows,
            "status": self.status,
            "seconds": self.seconds,
            "transactions": len(self.transactions),
            "min_count": self.release.min_count,
            "released": len(self.release),
            "worst": [asdict(one) for one in self.worst()],
        }

    def save(self, path: PathLike, *, force: bool = False, progress: Progress = SILENT) -> tuple[str, ...]:
        """Write a basket a line, and return any notes on how to read the file.

        Args:
            path: A text file. It takes this name only once it is read back and mined.
            force: Replace an existing file, unless it is an input.
            progress: Hears of long work.
        """
        check_baskets_output(path, force, self.inputs)
        with files.atomic_output(path, force, self.inputs) as temporary:
            progress.report("Writing the transactions")
            names = self.transactions.names
            guarded = [name for name in names if is_formula(name)]
            spelled = tuple(_GUARD + name if is_formula(name) else name for name in names)
            options = files.write_baskets(temporary, replace(self.transactions, names=spelled))
            progress.report("Verifying the transactions")
            notes = check_synthetic(self.release, self.transactions, temporary, options)
        if guarded:
            notes += (
                f"A no-break space stands before {listed(guarded)}, so that a spreadsheet shows text and "
                "runs no formula. The toolbox ignores it; in other programs, trim the names.",
            )
        return notes


def check_baskets_output(path: PathLike, force: bool, inputs: tuple[Path, ...]) -> None:
    """Refuse now what `Synthesis.save` would refuse after the work is done."""
    refuse_non_text(path, ".csv, .txt or .dat", also=(".json",))
    files.check_output(path, force, inputs)


def synthesize(
    release: PathLike | Mapping[str, Any] | Release | Itemsets,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    max_itemsets: int = SYNTHESIS_ITEMSETS,
    progress: Progress = SILENT,
) -> Synthesis:
    """Rows that match a release's supports as closely as can be found, with no other itemset frequent.

    Args:
        release: A JSON file or its parsed content, or what `patterns` or `mine` returned.
        seed: Settles random choices.
        time_limit: Seconds of search.
        max_itemsets: Refuse a release that has more than this many, with its negative border.
        progress: Hears of long work.

    >>> one = {"items": ["tea"], "count": 2}
    >>> synthesize({"transactions": 2, "min_count": 1, "itemsets": [one]}).baskets()
    [['tea'], ['tea']]
    """
    seconds = time_limit_option(SYNTHESIS_SECONDS).read(time_limit)
    rng = np.random.default_rng(Option("seed", int, 0, "", minimum=0).read(seed))
    began = time.perf_counter()
    progress.report("Reading the release")
    itemsets, inputs = _as_release(release, max_itemsets, progress)
    _check_room(itemsets)
    progress.report("Finding the negative border")
    ledger = Ledger.of(itemsets, max_itemsets)
    mixture, counts, status = invert(ledger, rng, Pace(seconds, progress))
    rows, placeholders = spell_out(mixture, itemsets, rng)
    ghosts = len(ledger.over_cap(counts)[0])
    found = counts[: len(itemsets)].astype(np.int64)
    return Synthesis(itemsets, rows, found, ghosts, placeholders, status, time.perf_counter() - began, inputs)


def _as_release(given: object, max_itemsets: int, progress: Progress) -> tuple[Itemsets, tuple[Path, ...]]:
    """The checked itemsets in tree order, and the files that they came from."""
    source, inputs = "The release", paths_among(given)
    if isinstance(given, str | os.PathLike):
        source, itemsets = str(given), read_json_listing(given, max_itemsets, progress)
    elif isinstance(given, Release):
        itemsets, inputs = given.itemsets, given.inputs
    elif isinstance(given, Itemsets):
        itemsets = given
    elif isinstance(given, Mapping):
        itemsets = parse_listing(given, source)
    else:
        raise InputError(
            f"A release is a JSON file, or what patterns() or mine() gave, not {type(given).__name__}."
        )
    check_size(len(itemsets), max_itemsets)
    check_release(itemsets, source)
    return by_rarity(itemsets), inputs


def _check_room(release: Itemsets) -> None:
    items = len(release.names)
    cells = release.transactions + sum(release.counts[:items].tolist())
    needed = max(cells * _BYTES_A_CELL, items * items // 2 * _BYTES_A_PAIR)
    if needed > (free := available_memory()):
        raise LimitError(
            f"The release's {release.transactions:,} transactions of {counted(items, 'item')} would take "
            f"about {needed >> 20:,} MB to build, and {free >> 20:,} MB is free."
        )
