"""The one interface of a hiding and a release of patterns: either is scored, explained and saved."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fih_toolbox import files
from fih_toolbox.api.keywords import Columns as Columns
from fih_toolbox.api.keywords import PathLike
from fih_toolbox.evaluation.conclusion import Conclusion
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.products import ProductLosses
from fih_toolbox.evaluation.scores import Metrics
from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.kinds.families import all_decoys
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.statements import Statement, statements_of

if TYPE_CHECKING:
    from fih_toolbox.api.hide import Job


class Shareable(ABC):
    job: "Job"
    algorithm: str
    options: Options
    hiding: Hiding  #: The edits to the rows that this rests on, with the whole run's status and time.

    @cached_property
    @abstractmethod
    def outcome(self) -> Outcome: ...

    @abstractmethod
    def supports(self, sets: Sets, before: Array) -> Array:
        """What the recipient finds for itemsets whose true supports are `before`, or -1 for nothing."""

    @abstractmethod
    def headline(self) -> str:
        """What was done and what it cost, in a sentence or two."""

    @abstractmethod
    def exposure_with(self, columns: Columns, progress: Progress = SILENT) -> Exposure:
        """How the secrets fare in a recipient's tests, if these columns of the file leave too."""

    @cached_property
    @abstractmethod
    def cover_cost(self) -> int:
        """How many of the side effects bought cover. Merely hiding the secrets cost the rest."""

    @abstractmethod
    def findings(self, columns: Columns = None, progress: Progress = SILENT) -> list[Finding]:
        """What a recipient can still learn, the worst first."""

    @abstractmethod
    def plan_columns(self, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The file's columns that would leave, and those that would stay behind."""

    @abstractmethod
    def save(
        self, path: PathLike, *, columns: Columns = None, force: bool = False, progress: Progress = SILENT
    ) -> files.Export:
        """Write the file for the recipient. It gets its name only once it is read back and proved safe.

        Args:
            path: Where to write. Its ending picks the format.
            columns: The columns to send, in place of the run's. Where they call for it, more is hidden.
            force: Replace an existing file, unless it is an input.
            progress: Hears of long work.
        """

    @abstractmethod
    def to_json(self, columns: Columns = None, progress: Progress = SILENT) -> dict[str, Any]:
        """`figures`, and what a recipient can still learn. It names the secrets."""

    def sending(self, columns: Columns, progress: Progress = SILENT) -> "Shareable":
        """What is exported with these columns."""
        return self

    def as_exported(self, export: files.Export) -> "Shareable":
        """What is in a file that `save` wrote."""
        return self

    def export_at(self, path: Path, progress: Progress = SILENT) -> files.Export:
        """What `save` returned for a file, where that can be proved again from the file alone."""
        raise InputError("For a report, give the export as the value that save() returned.")

    def victim_sentences(self) -> list[str]:
        """Why the method chose each itemset that it removed to cover a secret."""
        return []

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that it came from, which no output may replace."""
        return tuple(filter(None, (self.job.dataset.path, *self.job.inputs)))

    @cached_property
    def product_losses(self) -> ProductLosses:
        return ProductLosses.of(self.job.dataset, self.hiding.edits, self.outcome)

    @property
    def exposure(self) -> Exposure:
        """Of the default export."""
        return self.exposure_with(None)

    @property
    def verdict(self) -> str:
        """That of the worst secret: "covered" or "stands out"."""
        return self.exposure.verdict

    @property
    def decoys(self) -> Itemsets:
        """The itemsets that were hidden only as cover, with their true supports."""
        return self.outcome.decoys

    @property
    def all_decoys(self) -> list[Statement]:
        """`decoys`, and those that a recipient finds by pooling the families."""
        if self.job.problem.stated_secrets:
            return all_decoys(self.job.problem)
        return statements_of(self.decoys.sets)

    def _losses(self) -> str:
        lost, cover = self.metrics.side_effects, self.cover_cost
        text = f"{lost:,} of {counted(len(self.job.problem.ideal), 'other pattern')}"
        if self.metrics.lost_rules is not None:
            rules = f"{counted(self.metrics.lost_rules, 'rule')}, with {self.metrics.ghost_rules:,} new"
            text = f"{rules}, and {text}"
        if cover:
            text += f": {lost - cover:,} to hide the secrets, and {cover:,} to disguise them"
        return f"loses {text}"

    @property
    def edit(self) -> str:
        """The kind of edit that was made: "delete", "rows" or "move"."""
        if self.job.problem.settings.edit == "move":
            return "move"
        return "rows" if len(self.hiding.edits.left_out) else "delete"

    @property
    def status(self) -> str:
        return self.hiding.status

    @property
    def seconds(self) -> float:
        return self.hiding.seconds

    @property
    def min_count(self) -> int:
        return self.job.problem.min_count

    @cached_property
    def metrics(self) -> Metrics:
        return self.outcome.metrics(self.seconds)

    @property
    def lost(self) -> Itemsets:
        """The side effects, with their original supports, most frequent first."""
        return self.job.problem.ideal.take(self.outcome.is_lost).by_support()

    @property
    def lost_keeps(self) -> list[tuple[str, ...]]:
        """The itemsets that were asked to be kept, and were lost all the same."""
        return [self.job.problem.data.named(itemset) for itemset in self.outcome.lost_keeps]

    def conclusion(self, progress: Progress = SILENT) -> Conclusion:
        """Whether it is safe to send, why, what it cost, and what to do next."""
        from fih_toolbox.api.advice.concluding import conclude  # It needs this class.

        return conclude(self, progress)

    def summary(self, progress: Progress = SILENT) -> Summary:
        """The figures and the headline, without the data that they came from."""
        hiding = self.hiding
        lost_keeps = tuple(map(self.job.problem.data.describe, self.outcome.lost_keeps))
        exposure = self.exposure_with(None, progress)
        return Summary(
            headline=self.headline(),
            metrics=self.metrics,
            status=self.status,
            gap=hiding.gap,
            lower_bound=hiding.lower_bound,
            lost_keeps=lost_keeps,
            cover_cost=self.cover_cost,
            rows_left_out=len(hiding.edits.left_out),
            verdict=exposure.verdict,
            verdict_text=exposure.headline(),
            conclusion=self.conclusion(progress),
        )

    def sentences(self) -> list[str]:
        """The headline, the verdict and the findings."""
        return [self.headline(), self.exposure.headline(), *(finding.text for finding in self.findings())]

    def figures(self) -> dict[str, Any]:
        """The metrics and the settings that they were measured under."""
        problem = self.job.problem
        return {
            **self.metrics.shown(),
            "algorithm": self.algorithm,
            "status": self.status,
            "transactions": len(problem.data),
            "min_count": problem.min_count,
            "hide_below": problem.hide_below,
            "margin": problem.margin,
            "crowd": problem.settings.crowd if problem.settings.margin == "auto" else None,
            "edit": self.edit,
            "rows_left_out": len(self.hiding.edits.left_out),
            "decoys": [decoy.names(problem.data) for decoy in self.all_decoys],
            "cover_cost": self.cover_cost,
            "seed": problem.settings.seed,
            "frequent": len(problem.frequent),
            "ideal": len(problem.ideal),
            "lost_keeps": self.lost_keeps,
            "gap": self.hiding.gap,
            "lower_bound": self.hiding.lower_bound,
        }
