"""One algorithm's checked result: its metrics, its exposure, and its export."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fih_toolbox import files
from fih_toolbox.api.deliveries.shipment import Shipment
from fih_toolbox.api.keywords import PathLike, column_names
from fih_toolbox.api.shareable import Columns, Shareable
from fih_toolbox.evaluation.exposure import measure_exposure, with_new_blanks
from fih_toolbox.evaluation.outcome import Outcome
from fih_toolbox.evaluation.price import cover_cost
from fih_toolbox.evaluation.recounts import with_recounts
from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.evaluation.verification import prove_hidden
from fih_toolbox.hiding.algorithm import Options
from fih_toolbox.hiding.groupings.running import meet_terms, refuse_failures
from fih_toolbox.hiding.groupings.terms import Count
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.hiding.solution import DONE, OPTIMAL
from fih_toolbox.mining.change import Change
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.caching import Memo
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.statements import Kind

if TYPE_CHECKING:
    from fih_toolbox.api.hide import Job


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shareable):
    job: "Job"
    algorithm: str
    options: Options
    hiding: Hiding
    _exposure: Memo[Exposure] = field(default_factory=lambda: Memo(8), init=False)
    _sending: Memo["Result"] = field(default_factory=lambda: Memo(2), init=False)
    _exported: dict[str, "Result"] = field(default_factory=dict, init=False)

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

    def refuse_ghosts(self) -> None:
        """Mining checks the moves, whoever planned them. Those that were sent before cannot be helped."""
        terms = self.job.terms
        if len(self.edits.moves) and not (terms and len(terms.fixed.moves)) and self.outcome.ghosts:
            ghosts = counted(self.outcome.ghosts, "rare itemset")
            raise HidingError(f"The moves of {self.algorithm} make {ghosts} frequent.")

    def sending(self, columns: Columns, progress: Progress = SILENT) -> "Result":
        """The result that is exported with these columns, which hides more where they call for it."""
        shipment, names = self.job.shipment, column_names(columns)
        if columns is None or names == shipment.bare.settings.columns:
            return self
        bare = replace(shipment.bare, settings=replace(shipment.bare.settings, columns=names))
        return self._sending.get(names, lambda: self.within(replace(shipment, bare=bare), progress))

    def as_exported(self, export: files.Export) -> "Result":
        """The result that is in a file that `save` wrote, which may hide more than this one."""
        return self._exported.get(export.sha256, self)

    def within(self, shipment: Shipment, progress: Progress) -> "Result":
        """The same edits, and any more that another shipment of the data calls for."""
        problem, terms = shipment.posed(self.job.terms.crowds if self.job.terms else (), progress)
        hiding = self.hiding.with_edits(
            meet_terms(problem, terms, self.edits, progress) if terms else self.edits
        )
        return replace(
            self, job=replace(self.job, problem=problem, shipment=shipment, terms=terms), hiding=hiding
        )

    def exposure_with(self, columns: Columns, progress: Progress = SILENT) -> Exposure:
        if (sent := self.sending(columns, progress)) is not self:
            return sent.exposure_with(None, progress)
        job, of_rows = self.job, self.exposure_of_rows(progress)

        def add_layout() -> Exposure:
            seen = with_new_blanks(of_rows, files.new_blanks(job.dataset, self.edits, job.shipment.columns))
            return with_recounts(seen, job.problem, job.terms, self.edits)

        return self._exposure.get("export", add_layout)

    def exposure_of_rows(self, progress: Progress = SILENT, rows_leave: bool = True) -> Exposure:
        """Whatever file they are written to. Unless `rows_leave`, only their counts can be seen."""
        return self._exposure.get(rows_leave, lambda: measure_exposure(self.outcome, rows_leave, progress))

    def supports(self, sets: Sets, before: Array) -> Array:
        return self.outcome.change.supports_after(sets, before)

    def headline(self) -> str:
        problem, hiding = self.job.problem, self.hiding
        bound = f" No algorithm can lose fewer than {hiding.lower_bound:,}." if hiding.lower_bound else ""
        rows = len(self.edits.left_out)
        left_out = f" It leaves out {rows:,} of {counted(len(problem.data), 'row')}." if rows else ""
        ended = [] if self.status in (DONE, OPTIMAL) else [self.status]
        if hiding.gap:
            ended.append(f"within {hiding.gap:.2%} of its own best")
        name = f"{self.algorithm} ({', '.join(ended)})" if ended else self.algorithm
        held = f"{name} brings {self._held()}"
        products = " ".join(self.product_losses.sentences())
        return f"{held}, and {self._losses()}.{left_out}{self._moved()}{bound} {products}"

    def _held(self) -> str:
        """Each kind of secret, with its limit."""
        limits = {one.secret.statement.kind: one.demand() for one in self.outcome.standings}
        counts = Counter(one.statement.kind for one in self.job.problem.secrets)
        below = f"below {counted(self.outcome.hidden_below, 'basket')}"
        if counts.keys() <= {Kind.ITEMSET}:
            return f"{counted(counts.total(), 'secret')} {below}"
        phrases = {
            Kind.ITEMSET: below,
            Kind.RULE: f"{limits.get(Kind.RULE)} confidence",
            Kind.LINK: f"to a lift of {limits.get(Kind.LINK)}",
        }
        if self.job.problem.settings.margin == "0":
            phrases[Kind.RULE] += f" or {below}"
        return " and ".join(f"{counted(counts[kind], kind)} {phrases[kind]}" for kind in Kind if counts[kind])

    def _moved(self) -> str:
        if self.edit != "move":
            return ""
        moved, deleted = len(self.edits.moves), len(self.edits.unplaced)
        text = f" It moves {counted(moved, 'item')}, so some baskets never happened." if moved else ""
        return text + (f" It deletes {counted(deleted, 'item')} that found no safe place." if deleted else "")

    def findings(self, columns: Columns = None, progress: Progress = SILENT) -> list[Finding]:
        return self.exposure_with(columns, progress).findings()

    def plan_columns(self, columns: Columns = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return files.plan_columns(self.job.dataset, self.job.shipment.columns if columns is None else columns)

    def sanitized(self, columns: Columns = None) -> Any:
        """The sanitized data, as the lists or the DataFrame that it came in, and proved as a file is.

        `columns` is as for `save`.
        """
        sent = self.sending(columns)
        job, shipment = sent.job, sent.job.shipment
        sent._refuse_failed_groupings()
        return files.sanitized(
            job.dataset,
            sent.edits,
            shipment.columns,
            shipment.stand_ins(sent.edits),
            check=partial(prove_hidden, job.problem),
            watched=job.problem.watched,
            grouped_by=shipment.grouped_by,
        )

    def _refuse_failed_groupings(self) -> None:
        """What leaves is proved to hold these very rows, so what is joined to them can be counted."""
        if terms := self.job.terms:
            for grouping in terms.groupings:
                refuse_failures(self.job.problem, terms, Count(self.job.problem, grouping, self.edits))

    def save(
        self,
        path: PathLike,
        *,
        columns: Columns = None,
        force: bool = False,
        project: PathLike | None = None,
        resend: bool = False,
        progress: Progress = SILENT,
    ) -> files.Export:
        """Write the file for the recipient. It gets its name only once it is read back and proved safe.

        Args:
            path: Where to write. Its ending picks the format.
            columns: The columns to send, in place of the run's. Where they call for it, more is hidden.
            force: Replace an existing file, unless it is an input.
            project: A project in which to save the recipe and record this delivery, for `run`.
            resend: Let transactions that the project has sent before go out changed.
            progress: Hears of long work.
        """
        from fih_toolbox.api.deliveries.keeping import save_with_project  # It needs this class.

        sent = self.sending(columns, progress)
        if project is None:
            export = sent.write(path, force, progress)
        else:
            sent, export, _ = save_with_project(sent, path, project, force, resend, progress)
        if sent is not self:
            self._exported[export.sha256] = sent
        if sent.edits is self.edits:
            return export
        metrics = sent.metrics
        more = (
            f"This export had to hide more: it lacks {counted(metrics.items_deleted or 0, 'item')} in "
            f"all, and has {counted(metrics.side_effects, 'lost pattern')}."
        )
        return replace(export, notes=(*export.notes, more))

    def write(
        self,
        path: PathLike,
        force: bool,
        progress: Progress,
        proved: Callable[[files.Export], None] = lambda _: None,
        inputs: tuple[Path, ...] = (),
    ) -> files.Export:
        """`proved` hears of the file just before it gets its name. It replaces none of `inputs`."""
        job, shipment = self.job, self.job.shipment
        self._refuse_failed_groupings()
        return files.write_export(
            job.dataset,
            self.edits,
            path,
            partial(prove_hidden, job.problem),
            watched=job.problem.watched,
            columns=shipment.columns,
            grouped_by=shipment.grouped_by,
            stand_ins=shipment.stand_ins(self.edits),
            force=force,
            inputs=(*job.inputs, *inputs),
            proved=proved,
            progress=progress,
        )

    def to_json(self, columns: Columns = None, progress: Progress = SILENT) -> dict[str, Any]:
        sent = self.sending(columns, progress)
        exposure, losses = sent.exposure_with(None, progress), sent.product_losses
        cost = {"products": losses.records(), "value_lost": losses.value_lost}
        verdicts = {**sent.conclusion(progress).to_json(), "verdict": exposure.verdict}
        return {**sent.figures(), **cost, **verdicts, "exposure": exposure.to_json()}
