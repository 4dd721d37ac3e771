"""Keeps the workspace and the worker in step: opening data, counting what follows from it, and running."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from fih_toolbox.gui.client.link import CANCELLED, Call, Link
from fih_toolbox.gui.state.messages import Choice, DataFacts, Failure, Patterns
from fih_toolbox.gui.state.workspace import Workspace
from fih_toolbox.model.errors import InputError
from fih_toolbox.projects.recipe import DataFile, Items, Plan, Run
from fih_toolbox.projects.storage import Project


@dataclass(frozen=True)
class Notice:
    """A sentence for the user, perhaps with a button that does the obvious thing."""

    text: str = ""
    is_problem: bool = False
    action: str = ""
    act: Callable[[], Any] | None = None


class Controller(QObject):
    noticed = Signal(object)
    #: Views should ask again for whatever they did not get.
    retrying = Signal()
    #: The algorithms are known, and with them any broken plugins.
    listed = Signal()
    #: The first result of a batch has arrived.
    answered = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace = workspace = Workspace()
        self.link = Link(lambda: Call("answers.remember", (workspace.runs,)), self)
        self.choices: dict[str, Choice] = {}
        self.broken_plugins: list[str] = []
        self._trust_plugins = True
        self._counting: tuple[str, Plan, str] | None = None
        self._queue: list[Run] = []
        self._leader: Run | None = None  # The batch's best result so far.
        self.link.failed.connect(self.complain)
        self.link.ended.connect(self._recover)
        workspace.watch("plan facts patterns needs", self._count)

    def tell(self, text: str = "", is_problem: bool = False, action: str = "", act: Any = None) -> None:
        self.noticed.emit(Notice(text, is_problem, action, act))

    def complain(self, failure: Failure) -> None:
        if failure.kind == "DataChanged":
            self.tell(f"{failure.message} Your secrets are safe.", True, "Read it again", self.reread)
        elif failure.kind not in ("died", "cancelled"):  # `_recover` speaks of those.
            self.tell(failure.message, True)

    def list_algorithms(self) -> None:
        def show(answer: tuple[list[Choice], list[str]]) -> None:
            self.choices, self.broken_plugins = {choice.name: choice for choice in answer[0]}, answer[1]
            self.listed.emit()

        def failed(failure: Failure) -> None:
            self._trust_plugins = failure is CANCELLED  # One that ends the worker would end every other too.

        if not self.choices:
            self.link.ask("choices", Call("answers.choices", (self._trust_plugins,), show, failed))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that the work came from, which no output may replace."""
        workspace = self.workspace
        data = workspace.plan.source.path if workspace.plan.source else ""
        return tuple(filter(None, (data, workspace.project_path, *workspace.itemset_files)))

    def read(self, source: DataFile, done: Callable[[DataFile, DataFacts], None], failed: Any = None) -> None:
        """Nothing in the workspace changes unless the file can be read."""
        if self.link.job:
            with QSignalBlocker(self.link):  # The old data is not worth reading again for a new worker.
                self.link.cancel()
        self.list_algorithms()
        self.tell()

        def arrive(facts: DataFacts) -> None:
            done(replace(source, sha256=facts.sha256), facts)

        text = f"Reading {Path(source.path).name}"
        self.link.send(Call("answers.read", (source,), arrive, failed, text=text, is_job=True))

    def begin(self, source: DataFile, facts: DataFacts, support: str = "") -> None:
        """Start afresh on other data."""
        self.workspace.set(project_path="", itemset_files={})
        self.workspace.start(Plan(source, support or facts.suggested_support), facts)
        self.workspace.set(saved=self.workspace.snapshot())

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
        workspace.set(project_path=path, itemset_files={}, ticked=project.ticked, options=project.options)
        workspace.start(plan, facts)
        if unchanged:
            workspace.set(unchecked=tuple(replace(run, plan=plan) for run in project.runs))
            workspace.set(saved=workspace.snapshot())
            self._start_batch(list(workspace.unchecked))
        else:
            name = Path(source.path).name
            self.tell(
                f"{name} has changed since this project was saved. Check the secrets, and run again.",
                True,
            )

    def load_itemsets(self, role: str, path: str, then: Callable[[], None] = lambda: None) -> None:
        workspace, plan = self.workspace, self.workspace.plan

        def add(itemsets: tuple[Items, ...]) -> None:
            if workspace.plan.source == plan.source:
                workspace.set(itemset_files={**workspace.itemset_files, path: itemsets})
                workspace.mark(role, itemsets)
                then()

        self.link.send(Call("answers.resolve", (plan, path), add, text=f"Reading {Path(path).name}"))

    @property
    def ticked(self) -> tuple[str, ...]:
        """In the registry's order. A project may name a plugin that is not installed here."""
        return tuple(name for name in self.choices if name in self.workspace.ticked)

    @property
    def can_run(self) -> bool:
        return self.workspace.can_run and bool(self.ticked) and not self.link.job

    def run(self) -> None:
        """Run the ticked algorithms one after another."""
        workspace = self.workspace
        if not self.can_run:
            return
        try:
            runs = [self._asked(self.choices[name]) for name in self.ticked]
        except InputError as error:
            self.tell(str(error), True)
            return
        self.tell()
        # A result that is in hand is not worked out again, unless that would leave nothing to do.
        in_hand = [
            (run.algorithm, run.options) for run in workspace.fresh_runs if run.summary["status"] != "stopped"
        ]
        self._start_batch([run for run in runs if (run.algorithm, run.options) not in in_hand] or runs)

    def stop(self) -> None:
        self._queue.clear()
        self.link.stop()

    def retry(self) -> None:
        self.tell()
        self.list_algorithms()
        self.workspace.set(
            **{name: None for name in ("patterns", "needs") if isinstance(getattr(self.workspace, name), str)}
        )
        self._count()
        self.retrying.emit()

    def _asked(self, choice: Choice) -> Run:
        given = self.workspace.options.get(choice.name, {})
        try:
            options = {option.name: option.read(given.get(option.name)) for option in choice.options}
        except InputError as error:
            raise InputError(f"{choice.name}: {error}") from None
        return Run(self.workspace.plan, choice.name, options, choice.is_release)

    def _start_batch(self, runs: list[Run]) -> None:
        self._queue, self._leader = runs, None
        self._run_next()

    def _run_next(self) -> None:
        self._queue = [run for run in self._queue if not self.workspace.is_stale(run)]
        if not self._queue:
            return
        run = self._queue.pop(0)

        def failed(failure: Failure) -> None:
            if failure is CANCELLED or failure.kind == "DataChanged":
                self._queue.clear()
                return
            self._take(replace(run, error=failure.message, saved=None))
            if failure.kind != "died":
                self.tell(failure.message, True)

        more = f", then {len(self._queue)} more" if self._queue else ""
        subject = run.algorithm + more
        self.link.send(
            Call(
                "jobs.run",
                (run,),
                self._take,
                failed,
                is_job=True,
                can_stop=True,
                text="Starting",
                subject=subject,
            )
        )

    def _take(self, run: Run) -> None:
        """The best hiding of a batch is the one shown, until the user picks another."""

        def rank(one: Run) -> tuple[Any, ...]:
            return (
                bool(one.error),
                one.is_release,
                one.summary.get("side_effects"),
                one.summary.get("items_deleted") or 0,
            )

        leader = self._leader
        leads = leader is None or (
            self.workspace.chosen is leader and not run.error and rank(run) < rank(leader)
        )
        self._leader = run if leads else leader
        self.workspace.add_run(run, leads)
        if leader is None:
            self.answered.emit()
        self._run_next()

    def _count(self) -> None:
        """Ask for whatever the plan does not yet have: its patterns first, and then its secrets' needs."""
        workspace, plan = self.workspace, self.workspace.plan
        wanted = None
        if workspace.facts and workspace.patterns is None:
            wanted = "patterns", plan.mining, "Mining"
        elif isinstance(workspace.patterns, Patterns) and workspace.needs is None and plan.secrets:
            wanted = "needs", plan, "Counting the secrets"
        if wanted != self._counting:
            self._counting = wanted
            self.link.abandon("count")  # A support that was far too low must not hold up the next.
            if wanted:
                self._ask_for(*wanted)

    def _ask_for(self, name: str, plan: Plan, text: str) -> None:
        def keep(answer: Any) -> None:
            self._counting = None
            self.workspace.set(**{name: answer.message if isinstance(answer, Failure) else answer})

        self.link.ask("count", Call(f"answers.{name}", (plan,), keep, keep, text=text))

    def _recover(self, why: Failure, calls: list[Call]) -> None:
        """After a job the views carry on. Their own work is not repeated unasked: it may end alike."""
        had_job = any(call.is_job for call in calls)
        if had_job:
            self.retry()
            if isinstance(self.workspace.patterns, Patterns):  # So that the next click does not wait for it.
                self.link.ask("warming", Call("answers.patterns", (self.workspace.plan,), text="Restarting"))
        if calls and (why is not CANCELLED or not had_job):
            self.tell(why.message, why is not CANCELLED, "" if had_job else "Try again", self.retry)
