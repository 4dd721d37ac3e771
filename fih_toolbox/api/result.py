"""One algorithm's checked result: its metrics, its exposure, and its export."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from fih_toolbox import files
from fih_toolbox.api.keywords import PathLike
from fih_toolbox.api.shareable import Columns, Shareable
from fih_toolbox.evaluation.exposure import measure_exposure, with_giveaways
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.price import cover_cost
from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.evaluation.verification import prove_hidden
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.mining.change import Change
from fih_toolbox.model.caching import Memo
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array, Sets

if TYPE_CHECKING:
    from fih_toolbox.api.hide import Job


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shareable):
    job: "Job"
    algorithm: str
    options: Options
    hiding: Hiding
    _exposure: Memo[Exposure] = field(default_factory=lambda: Memo(8), init=False)

    def __repr__(self) -> str:
        metrics = self.metrics
        return (
            f"<{self.algorithm}: {metrics.side_effects:,} side effects, {metrics.items_deleted:,} deletions>"
        )

    @property
    def edits(self) -> Edits:
        return self.hiding.edits

    @property
    def deletions(self) -> Deletions:
        return self.edits.deletions

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(self.job.problem, Change.of(self.job.problem.data, self.edits))

    @cached_property
    def cover_cost(self) -> int:
        return cover_cost(self.outcome)

    def exposure_with(self, columns: Columns, progress: Progress = SILENT) -> Exposure:
        problem, of_rows = self.job.problem, self.exposure_of_rows(progress)

        def add_layout() -> Exposure:
            giveaways = files.traces(self.job.dataset, self.edits, problem.secret_sets, columns)
            return with_giveaways(of_rows, giveaways, problem)

        return self._exposure.get(repr(columns), add_layout)

    def exposure_of_rows(self, progress: Progress = SILENT, rows_leave: bool = True) -> Exposure:
        """Whatever file they are written to. Unless `rows_leave`, only their counts can be seen."""
        return self._exposure.get(rows_leave, lambda: measure_exposure(self.outcome, rows_leave, progress))

    def supports(self, sets: Sets, before: Array) -> Array:
        return self.outcome.change.supports_after(sets, before)

    def headline(self) -> str:
        problem, hiding = self.job.problem, self.hiding
        gap = f", gap {hiding.gap:.2%}" if hiding.gap else ""
        bound = f" No hiding can lose fewer than {hiding.lower_bound:,}." if hiding.lower_bound else ""
        rows = len(self.edits.left_out)
        left_out = f" It leaves out {rows:,} of {counted(len(problem.data), 'row')}." if rows else ""
        return (
            f"{self.algorithm} ({self.status}{gap}) holds {counted(len(problem.secrets), 'secret')} below "
            f"{self.outcome.hidden_below:,}, and {self._losses()}.{left_out}{bound}"
        )

    def findings(self, columns: Columns = None, progress: Progress = SILENT) -> list[Finding]:
        return self.exposure_with(columns, progress).findings()

    def plan_columns(self, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return files.plan_columns(self.job.dataset, columns)

    def sanitized(self, columns: Columns = None) -> Any:
        """The sanitized data, as the lists or the DataFrame that it came in."""
        return files.sanitized(self.job.dataset, self.edits, columns)

    def save(
        self, path: PathLike, *, columns: Columns = None, force: bool = False, progress: Progress = SILENT
    ) -> files.Export:
        job = self.job
        check = partial(prove_hidden, job.problem)
        return files.write_export(
            job.dataset,
            self.edits,
            path,
            check,
            watched=job.problem.watched,
            columns=columns,
            force=force,
            inputs=job.inputs,
            progress=progress,
        )

    def to_json(self, columns: Columns = None, progress: Progress = SILENT) -> dict[str, Any]:
        exposure = self.exposure_with(columns, progress)
        return {**self.figures(), "verdict": exposure.verdict, "exposure": exposure.to_json()}
