"""Another tool's sanitized file, as a result that can be scored and drawn, but never exported."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.hide import Job
from fih_toolbox.api.keywords import Columns, DataLike, PathLike, paths_among
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.api.verify import Verdict, check_pair
from fih_toolbox.evaluation.exposure import measure_exposure, with_new_blanks
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.evaluation.verdicts import Exposure, SecretExposure
from fih_toolbox.files.io.atomic import expanded
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.kinds.stating import problem_of
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.hiding.solution import DONE
from fih_toolbox.mining.change import Change
from fih_toolbox.model.arrays.pairs import as_pairs
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.findings import Finding, worst_first
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress


class _Unproved(Outcome):
    @property
    def may_have_ghosts(self) -> bool:
        """A secret that is still frequent is no ghost, but only mining finds what holds it."""
        return super().may_have_ghosts or bool((self.secret_supports >= self.min_count).any())


@dataclass(frozen=True, eq=False, repr=False)
class Outside(Shareable):
    """Its metrics are those of `verify`. Its lattice and borders are over the original's items."""

    job: Job
    algorithm: str  #: The name that it goes by.
    hiding: Hiding
    change: Change
    checked: Verdict
    sha256: str  #: Empty for data in memory.
    options: Options = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<{self.headline()}>"

    @cached_property
    def outcome(self) -> Outcome:
        return _Unproved(self.job.problem, self.change)

    @cached_property
    def metrics(self) -> Metrics:
        return replace(self.checked.metrics, seconds=None)

    @cached_property
    def cover_cost(self) -> int:
        return 0

    def supports(self, sets: Sets, before: Array) -> Array:
        return self.change.supports_after(sets, before)

    def headline(self) -> str:
        total, failures = len(self.job.problem.secrets), self.metrics.hiding_failures
        hides = f"hides {total - failures:,} of {counted(total, 'secret')}"
        ghosts = f" It has {counted(self.metrics.ghosts, 'ghost')}." if self.metrics.ghosts else ""
        return f"{self.algorithm}, from another tool, {hides}, and {self._losses()}.{ghosts}"

    def summary(self, progress: Progress = SILENT) -> Summary:
        summary = super().summary(progress)
        leaks = self.checked.findings
        return replace(summary, verdict_text=f"Not hidden: {leaks[0].text}") if leaks else summary

    def exposure_with(self, columns: Columns, progress: Progress = SILENT) -> Exposure:
        return self._exposure

    @cached_property
    def _exposure(self) -> Exposure:
        exposure = measure_exposure(self.outcome, True)
        leaks = {one.items for one in self.checked.findings}
        if not self.change.added:  # Otherwise a cell that lost its value may have another.
            blanks = files.new_blanks(self.job.dataset, self.hiding.edits, self.job.shipment.columns)
            exposure = with_new_blanks(exposure, blanks)

        def judged(secret: SecretExposure) -> SecretExposure:
            return secret.standing_out("it is not hidden", "") if secret.items in leaks else secret

        return replace(exposure, secrets=tuple(map(judged, exposure.secrets)))

    def findings(self, columns: Columns = None, progress: Progress = SILENT) -> list[Finding]:
        return worst_first([*self.checked.findings, *self._exposure.findings()])

    def plan_columns(self, columns: Columns = None) -> NoReturn:
        raise OutputError(f"{self.algorithm} is another tool's file. It is only scored, and never exported.")

    def save(
        self, path: PathLike, *, columns: Columns = None, force: bool = False, progress: Progress = SILENT
    ) -> NoReturn:
        """Always refused."""
        self.plan_columns()

    def figures(self) -> dict[str, Any]:
        """Nothing is known of the settings that made it."""
        unknown = dict.fromkeys(("margin", "crowd", "edit", "cover_cost"))
        return {
            **super().figures(),
            **unknown,
            "items_added": self.checked.items_added,
            "sha256": self.sha256,
        }

    def to_json(self, columns: Columns = None, progress: Progress = SILENT) -> dict[str, Any]:
        return {**self.figures(), "verdict": self.verdict, "exposure": self._exposure.to_json()}


def score(job: Job, sanitized: DataLike, name: str | None = None, *, progress: Progress = SILENT) -> Outside:
    """Check another tool's sanitized data as `verify` does, to set it beside a job's own results.

    Args:
        job: What `prepare` gave for the original. Its decoys are no concern of the other tool.
        sanitized: A path, lists of items, or a DataFrame.
        name: What to call it. By default, its file's name.
        progress: Hears of long work.

    >>> from fih_toolbox import prepare
    >>> job = prepare([["a", "b"], ["a", "b"]], [{"a", "b"}], 2)
    >>> score(job, [["a", "b"], ["a"]]).metrics.side_effects
    1
    """
    own = job.bare.problem
    paths = paths_among(sanitized)
    checked, outcome = check_pair(
        job.dataset, sanitized, own.secrets, own.threshold, own.settings, own.frequent, progress
    )
    problem, change = outcome.problem, outcome.change
    if len(problem.data.names) > len(own.data.names):
        places = {item: k for k, item in enumerate(own.data.names)}
        new_ids = np.array([places.get(item, -1) for item in problem.data.names])
        rows, before, after = (
            renumber(one.offsets, one.items, new_ids)
            for one in (problem.data.rows, change.before, change.after)
        )
        change, data = replace(change, before=before, after=after), replace(own.data, rows=rows)
        problem = problem_of(data, own.frequent, own.secrets, problem.threshold, problem.settings, progress)
    job = replace(job, problem=problem, inputs=(*job.inputs, *paths), terms=None)
    name = name or (paths[0].name if paths else "sanitized")
    sha256 = _sha256(expanded(sanitized)) if isinstance(sanitized, str | os.PathLike) else ""
    return Outside(job, name, Hiding(_edits_of(change), DONE, 0.0), change, checked, sha256)


def _edits_of(change: Change) -> Edits:
    """What was taken out. What was put in shows in the change alone."""
    if change.left_out:
        return Edits(left_out=change.rows)
    before, after = (as_pairs(change.rows[one.owners], one.items) for one in (change.before, change.after))
    gone = np.setdiff1d(before, after, assume_unique=True)
    return Edits(Deletions.of(gone >> 32, gone.astype(np.int32)))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
