"""One algorithm's checked result: its metrics, its exposure, and its export."""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from fih_toolbox import files
from fih_toolbox.api.scored import Scored
from fih_toolbox.evaluation.exposure import measure_exposure
from fih_toolbox.evaluation.findings import Exposure
from fih_toolbox.evaluation.metrics import Outcome
from fih_toolbox.evaluation.verification import prove_hidden
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.solution import Solution
from fih_toolbox.mining.change import Change
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.progress import SILENT, Progress

if TYPE_CHECKING:
    from fih_toolbox.api.hide import Job


@dataclass(frozen=True, eq=False, repr=False)
class Result(Scored):
    job: "Job"
    algorithm: str
    options: Options
    solution: Solution
    seconds: float

    def __repr__(self) -> str:
        metrics = self.metrics
        return (
            f"<{self.algorithm}: {metrics.side_effects:,} side effects, {metrics.items_deleted:,} deletions>"
        )

    @property
    def deletions(self) -> Deletions:
        return self.solution.deletions

    @property
    def edits(self) -> Edits:
        return Edits(self.deletions)

    @property
    def status(self) -> str:
        return self.solution.status

    @cached_property
    def outcome(self) -> Outcome:
        return Outcome(self.job.problem, Change.of(self.job.problem.data, self.deletions))

    @cached_property
    def exposure(self) -> Exposure:
        """What a recipient of the default export can still learn."""
        return self.exposure_with(None)

    def exposure_with(self, columns: Any, progress: Progress = SILENT) -> Exposure:
        """What a recipient can still learn if these columns of the file leave too."""
        problem = self.job.problem
        traces = files.traces(self.job.dataset, self.edits, problem.secrets, columns)
        exposure = measure_exposure(self.outcome, problem.data.edited(self.edits), progress)
        return exposure.with_traces(traces)

    def sanitized(self, columns: Any = None) -> Any:
        """The sanitized data, as the lists or the DataFrame that it came in."""
        return files.sanitized(self.job.dataset, self.edits, columns)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        columns: Any = None,
        force: bool = False,
        progress: Progress = SILENT,
    ) -> files.Export:
        """Export in the input's own shape. The file gets its name only once it is proved to be safe."""
        job = self.job
        check = partial(prove_hidden, job.problem, job.hide_below)
        return files.write_export(
            job.dataset,
            self.edits,
            path,
            check,
            columns=columns,
            force=force,
            inputs=job.inputs,
            progress=progress,
        )

    def figures(self) -> dict[str, Any]:
        return {**super().figures(), "gap": self.solution.gap, "lower_bound": self.solution.lower_bound}

    def to_json(self, exposure: Exposure | None = None) -> dict[str, Any]:
        """What `fih hide --json` prints. It names the secrets."""
        return {**self.figures(), "exposure": (exposure or self.exposure).to_json()}
