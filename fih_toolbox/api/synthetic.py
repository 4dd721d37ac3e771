"""Synthetic rows: how well they match their release, and their checked file."""

import os
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fih_toolbox import files
from fih_toolbox.files.io.formulas import is_formula
from fih_toolbox.files.listings.tables import refuse_non_text
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.synthesis.ghosts import check_synthetic
from fih_toolbox.releases.wording import braced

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
        names = "mean_error max_error ghosts missed infrequent placeholders empty_rows status seconds"
        return {
            **{name: getattr(self, name) for name in names.split()},
            "transactions": len(self.transactions),
            "min_count": self.release.min_count,
            "released": len(self.release),
            "worst": [asdict(one) for one in self.worst()],
        }

    def save(
        self, path: str | os.PathLike[str], *, force: bool = False, progress: Progress = SILENT
    ) -> tuple[str, ...]:
        """Write a basket a line, and return any notes on how to read the file.

        It takes its name only once it is read back and mined.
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


def check_baskets_output(path: str | os.PathLike[str], force: bool, inputs: tuple[Path, ...]) -> None:
    """Refuse now what `Synthesis.save` would refuse after the work is done."""
    refuse_non_text(path, ".csv, .txt or .dat", also=(".json",))
    files.check_output(path, force, inputs)
