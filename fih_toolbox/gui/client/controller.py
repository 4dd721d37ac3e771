"""Keeps the workspace and the worker in step: opening data, counting what follows from it, and running."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from fih_toolbox.gui.client.link import A, Call, Link
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import CANCELLED, DIED, Failure, Trouble, failure_of
from fih_toolbox.gui.state.requests import Request
from fih_toolbox.gui.state.values import Catalog, DataFacts, MethodChoice, Needs, Patterns
from fih_toolbox.gui.state.workspace import Marking, Workspace
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.sharing import SHARINGS
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import DataFile, Items, Plan, Run
from fih_toolbox.projects.storage import Project

Opened = Callable[[DataFile, DataFacts], None]


@dataclass(frozen=True)
class Notice:
    """A sentence for the user, perhaps with a button that does the obvious thing."""

    text: str = ""
    is_problem: bool = False
    action: str = ""
    act: Callable[[], object] | None = None
    is_verdict: bool = False  #: It tells of the current result, whichever that is.


class Controller(QObject):
    noticed = Signal(object)
    #: Views should ask again for whatever they did not get.
    retrying = Signal()
    #: The algorithms are known, and with them any broken plugins.
    listed = Signal()
    #: The first result of a batch has arrived.
    answered = Signal()
    #: The user wants to see the secrets' cover.
    asked_why = Signal()
    asked_summary = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace = Workspace()
        self.link = Link(lambda: ask.Remember(workspace.runs, workspace.ledger), self)
        self.choices: dict[str, MethodChoice] = {}
        self.broken_plugins: list[str] = []
        self._trust_plugins = True
        self._counting: Request[Any] | None = None
        self._queue: list[Run] = []
        self._leader: Run | None = None  # The batch's best result so far.
        self._best_in_hand: Run | None = None  # Of the ticked algorithms that the batch need not run again.
        self.link.failed.connect(self.complain)
        self.link.ended.connect(self._recover)
        workspace.watch(self._share_ledger, "ledger")
        workspace.watch(self._count, "plan", "facts", "patterns", "needs", "price")

    def tell(
        self,
        text: str = "",
        is_problem: bool = False,
        action: str = "",
        act: Callable[[], object] | None = None,
    ) -> None:
        self.noticed.emit(Notice(text, is_problem, action, act))

    def tell_verdict(self) -> None:
        if summary := self.workspace.summary:
            found, show = summary.conclusion, self.asked_summary.emit
            text = f"{found.sentence()} {found.costs[0]}"
            self.noticed.emit(Notice(text, not found.is_safe, "See the summary", show, is_verdict=True))
        else:
            self.tell()

    def complain(self, failure: Failure) -> None:
        if failure.trouble is Trouble.DATA_CHANGED:
            self.tell(f"{failure.message} Your secrets are safe.", True, "Read it again", self.reread)
        elif failure not in (DIED, CANCELLED):  # `_recover` speaks of those.
            self.tell(failure.message, True)

    def list_algorithms(self) -> None:
        def show(catalog: Catalog) -> None:
            self.choices, self.broken_plugins = catalog
            self.listed.emit()

        def failed(failure: Failure) -> None:
            self._trust_plugins = failure is CANCELLED  # One that ends the worker would end every other too.

        if not self.choices:
            self.link.ask("choices", Call(ask.ListAlgorithms(self._trust_plugins), show, failed))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that the work came from, which no output may replace."""
        workspace = self.workspace
        data = workspace.plan.source.path if workspace.plan.source else ""
        others = [run.file.path for run in (*workspace.runs, *workspace.unchecked) if run.file]
        return tuple(filter(None, (data, workspace.project_path, *workspace.itemset_files, *others)))

    def read(self, source: DataFile, done: Opened, failed: Callable[[Failure], None] | None = None) -> None:
        """Nothing in the workspace changes unless the file can be read."""
        if self.link.job:
            with QSignalBlocker(self.link):  # The old data is not worth reading again for a new worker.
                self.link.cancel()
        self.list_algorithms()
        self.tell()

        def arrive(facts: DataFacts) -> None:
            done(replace(source, sha256=facts.sha256), facts)

        self.link.send(Call(ask.ReadFile(source), arrive, failed, text=f"Reading {Path(source.path).name}"))

    def begin(self, source: DataFile, facts: DataFacts, support: str = "") -> None:
        """Start afresh on other data."""
        self.workspace.itemset_files.clear()
        self.workspace.set(project_path="", ledger=DeliveryLedger())
        self.workspace.start(Plan(source, support or facts.suggested_support), facts)
        self.workspace.mark_saved()

    def carry_on(self, source: DataFile, facts: DataFacts) -> None:
        """Keep the secrets, for data that has been read anew."""
        self.workspace.start(replace(self.workspace.plan, source=source), facts, afresh=False)
        self.retrying.emit()

    def reread(self) -> None:
        if source := self.workspace.plan.source:
            self.read(source, self.carry_on)

    def resume(self, project: Project, path: str, source: DataFile, facts: DataFacts) -> None:
        workspace, plan = self.workspace, replace(project.plan, source=source)
        unchanged = source == replace(project.plan.source or source, path=source.path)
        workspace.itemset_files.clear()
        workspace.set(
            project_path=path, ticked=project.ticked, options=project.options, ledger=project.ledger
        )
        workspace.start(plan, facts)
        sweeps = (
            replace(one, plan=plan if unchanged and one.plan == project.plan else None)
            for one in project.sweeps
        )
        workspace.set(sweeps=tuple(sweeps))
        if unchanged:
            workspace.set(unchecked=tuple(replace(run, plan=plan) for run in project.runs))
            workspace.mark_saved()
            self._start_batch(list(workspace.unchecked))
        else:
            name = Path(source.path).name
            self.tell(
                f"{name} has changed since this project was saved. Check the secrets, and run again.", True
            )

    def load_itemsets(self, role: Marking, path: str, then: Callable[[], None] = lambda: None) -> None:
        workspace, plan = self.workspace, self.workspace.plan

        def add(itemsets: tuple[Items, ...]) -> None:
            if workspace.plan.source == plan.source:
                workspace.itemset_files[path] = itemsets
                workspace.mark(role, itemsets)
                then()

        self.link.send(
            Call(ask.ResolveItemsets(plan, path, role == "secrets"), add, text=f"Reading {Path(path).name}")
        )

    @property
    def ticked(self) -> tuple[str, ...]:
        """In the registry's order. A project may name a plugin that is not installed here."""
        return tuple(name for name in self.choices if name in self.workspace.ticked)

    @property
    def can_run(self) -> bool:
        return self.workspace.can_run and bool(self.ticked) and not self.link.job

    @property
    def is_comparing(self) -> bool:
        """Whether there are several results, or soon will be."""
        return len(self.workspace.fresh_runs) + len(self._queue) > 1

    def run(self) -> None:
        """Run the ticked algorithms one after another."""
        workspace = self.workspace
        if not self.can_run:
            return
        try:
            runs = [self._asked(self.choices[name]) for name in self.ticked]
        except InputError as error:
            self.complain(failure_of(error))
            return
        self.tell()
        # A result that is in hand is not worked out again, unless that would leave nothing to do.
        asked = [(run.algorithm, run.options) for run in runs]
        in_hand = [
            run
            for run in workspace.fresh_runs
            if run.summary and run.summary.status != "stopped" and (run.algorithm, run.options) in asked
        ]
        done = [(run.algorithm, run.options) for run in in_hand]
        missing = [run for run in runs if (run.algorithm, run.options) not in done]
        best = min(in_hand, key=_rank, default=None) if missing else None
        others = [run.file for run in workspace.runs if run.file and workspace.is_stale(run)]
        self._start_batch([*(missing or runs), *(Run.of_file(workspace.plan, file) for file in others)], best)

    @property
    def can_score(self) -> bool:
        return isinstance(self.workspace.needs, Needs) and not self.link.job

    def score(self, paths: list[str]) -> None:
        """Add other tools' sanitized files to the results."""
        if paths and self.can_score:
            self.tell()
            self._start_batch([Run.of_file(self.workspace.plan, DataFile(path)) for path in paths])

    def stop(self) -> None:
        self._queue.clear()
        self.link.stop()

    def retry(self) -> None:
        self.tell()
        self.list_algorithms()
        if isinstance(self.workspace.patterns, Failure):
            self.workspace.set(patterns=None)
        if isinstance(self.workspace.needs, Failure):
            self.workspace.set(needs=None)
        if isinstance(self.workspace.price, Failure):
            self.workspace.set(price=None)
        self._count()
        self.retrying.emit()

    def _share_ledger(self) -> None:
        self.link.send(Call(ask.Remember((), self.workspace.ledger)))

    def _asked(self, choice: MethodChoice) -> Run:
        given = self.workspace.options.get(choice.name, {})
        try:
            options = {option.name: option.read(given.get(option.name)) for option in choice.options}
        except InputError as error:
            raise InputError(f"{choice.name}: {error.cause}") from None
        return Run(self.workspace.plan, choice.name, options, choice.sharing)

    def _start_batch(self, runs: list[Run], best_in_hand: Run | None = None) -> None:
        self._queue, self._leader, self._best_in_hand = runs, None, best_in_hand
        self._run_next()

    def _run_next(self) -> None:
        self._queue = [run for run in self._queue if not self.workspace.is_stale(run)]
        if not self._queue:
            return
        run = self._queue.pop(0)

        def failed(failure: Failure) -> None:
            if failure is CANCELLED or failure.trouble is Trouble.DATA_CHANGED:
                self._queue.clear()
                return
            self._take(replace(run, error=failure.message, saved=None))
            if failure is not DIED:
                self.tell(failure.message, True)

        more = f", then {len(self._queue)} more" if self._queue else ""
        self.link.send(
            Call(ask.RunMethod(run), self._take, failed, text="Starting", subject=run.algorithm + more)
        )

    def _take(self, run: Run) -> None:
        """The best hiding of a batch is the one shown, until the user picks another."""
        leader = self._leader
        leads = leader is None or (self.workspace.chosen is leader and _rank(run) < _rank(leader))
        self._leader = run if leads else leader
        self.workspace.add_run(run, leads)
        if leader is None:
            earlier = self._best_in_hand
            if earlier and earlier in self.workspace.fresh_runs and _rank(earlier) < _rank(run):
                self._leader = earlier
                self.workspace.choose(earlier.id)
            self.answered.emit()
        self._run_next()

    def _count(self) -> None:
        """Ask for whatever the plan does not yet have: its patterns, its secrets' needs, then their price."""
        workspace, plan = self.workspace, self.workspace.plan
        if workspace.facts and workspace.patterns is None:
            self._ask(ask.CountPatterns(plan.mining), lambda found: workspace.set(patterns=found), "Mining")
        elif isinstance(workspace.patterns, Patterns) and workspace.needs is None and plan.sensitive:
            self._ask(ask.CountNeeds(plan), lambda found: workspace.set(needs=found), "Counting the secrets")
        elif isinstance(workspace.needs, Needs) and workspace.price is None:
            self._ask(
                ask.PriceCover(plan),
                lambda found: workspace.set(price=found),
                "Working out what cover will cost",
            )
        else:
            self._counting = None
            self.link.abandon("count")

    def _ask(self, request: Request[A], keep: Callable[[A | Failure], None], text: str) -> None:
        def arrive(found: A | Failure) -> None:
            self._counting = None
            keep(found)

        if request != self._counting:
            self._counting = request
            self.link.abandon("count")  # A support that was far too low must not hold up the next.
            self.link.ask("count", Call(request, arrive, arrive, text=text))

    def _recover(self, why: Failure, calls: list[Call]) -> None:
        """After a job the views carry on. Their own work is not repeated unasked: it may end alike."""
        had_job = any(call.request.is_job for call in calls)
        if had_job:
            self.retry()
            if isinstance(self.workspace.patterns, Patterns):  # So that the next click does not wait for it.
                self.link.ask("warming", Call(ask.CountPatterns(self.workspace.plan), text="Restarting"))
        if calls and (why is not CANCELLED or not had_job):
            self.tell(why.message, why is not CANCELLED, "" if had_job else "Try again", self.retry)


def _rank(run: Run) -> tuple[float, ...]:
    """Hidings, releases, other tools' files, then failures. Within each, the covered come first."""
    if run.summary is None:
        return (math.inf,)
    metrics = run.summary.metrics
    kind = len(SHARINGS) if run.file else SHARINGS.index(run.sharing)
    return kind, not run.summary.conclusion.is_safe, metrics.side_effects, metrics.items_deleted or 0
