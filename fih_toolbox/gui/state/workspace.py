"""The state of the user's work, free of Qt. Views observe it, and a dead worker loses none of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, Literal, TypedDict, Unpack

from fih_toolbox.evaluation.summary import Price, Summary
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.values import DataFacts, Line, Needs, Patterns
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import Items, Plan, PlanChanges, Run, SavedSweep

#: The lists of the plan that the user marks itemsets into. Each protected item is an itemset of one.
Marking = Literal["secrets", "keep", "protect"]
Topic = Literal[
    "plan", "ticked", "options", "runs", "unchecked", "chosen", "selected",
    "facts", "patterns", "needs", "price", "project_path", "saved", "ledger", "sweeps",
]  # fmt: skip


class _Changes(TypedDict, total=False):
    plan: Plan
    ticked: tuple[str, ...]
    options: dict[str, dict[str, Any]]
    runs: tuple[Run, ...]
    unchecked: tuple[Run, ...]
    chosen: Run | None
    selected: Items
    facts: DataFacts | None
    patterns: Patterns | Failure | None
    needs: Needs | Failure | None
    price: Price | Failure | None
    project_path: str
    saved: tuple[object, ...]
    ledger: DeliveryLedger
    sweeps: tuple[SavedSweep, ...]


_UNCOUNTED: _Changes = {"patterns": None, "needs": None, "price": None}


class Workspace:
    """An attribute that is a `Topic` can be watched. Change those through `set` or `edit`."""

    def __init__(self) -> None:
        self._watchers: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)
        self._past: list[Plan] = []
        self._future: list[Plan] = []
        self.plan = Plan()
        #: The ticked algorithms, and the options that were changed for each.
        self.ticked: tuple[str, ...] = (DEFAULT_ALGORITHM,)
        self.options: dict[str, dict[str, Any]] = {}
        self.runs: tuple[Run, ...] = ()
        #: A project's results that have not yet been checked again. Saving it must not drop them.
        self.unchecked: tuple[Run, ...] = ()
        self.chosen: Run | None = None
        self.sweeps: tuple[SavedSweep, ...] = ()
        self.selected: Items = ()
        # What the worker has found for the plan so far.
        self.facts: DataFacts | None = None
        self.patterns: Patterns | Failure | None = None
        self.needs: Needs | Failure | None = None
        self.price: Price | Failure | None = None
        self.project_path = ""
        self.ledger = DeliveryLedger()
        #: Files that secrets and itemsets to keep came from or went to, with what they hold.
        self.itemset_files: dict[str, tuple[Items, ...]] = {}
        self.saved = self.snapshot()

    def watch(self, watcher: Callable[[], None], *topics: Topic) -> None:
        for topic in topics:
            self._watchers[topic].append(watcher)

    def set(self, **values: Unpack[_Changes]) -> None:
        changed = {name: value for name, value in values.items() if getattr(self, name) != value}
        vars(self).update(changed)
        for watcher in dict.fromkeys(watcher for name in changed for watcher in self._watchers[name]):
            watcher()

    def edit(self, **changes: Unpack[PlanChanges]) -> None:
        """Change the plan. Edits to the secrets, and to what is kept or protected, can be undone."""
        self._adopt(self.plan.changed(**changes))

    def start(self, plan: Plan, facts: DataFacts, afresh: bool = True) -> None:
        """Turn to newly read data. Unless it is `afresh`, the results and the history of edits stay."""
        if afresh:
            self._past.clear()
            self._future.clear()
        gone: _Changes = {"runs": (), "unchecked": (), "chosen": None, "sweeps": ()} if afresh else {}
        self.set(**_UNCOUNTED | gone | {"plan": plan, "facts": facts, "selected": ()})

    def select(self, items: Items) -> None:
        """Only an itemset has a place in every view."""
        self.set(selected=() if isinstance(items, Line) else items)

    def choose(self, run_id: str | None) -> None:
        self.set(chosen=self.find_run(run_id))

    def marked(self, role: Marking) -> tuple[Items, ...]:
        if role == "secrets":
            return (*self.plan.secrets, *(Line((line,)) for line in self.plan.lines))
        if role == "keep":
            return self.plan.settings.keep
        return tuple((item,) for item in self.plan.settings.protect)

    def mark(self, role: Marking, itemsets: Iterable[Items], **more: Unpack[PlanChanges]) -> None:
        """A new secret is no longer kept. A wish to keep never removes a secret: the clash is reported."""
        new = dict.fromkeys(itemsets)
        changes = _listing(role, [*self.marked(role), *new])
        if role == "secrets":
            changes["keep"] = tuple(one for one in self.plan.settings.keep if one not in new)
        self.edit(**changes | more)

    def unmark(self, role: Marking, itemsets: Iterable[Items]) -> None:
        gone = frozenset(itemsets)
        self.edit(**_listing(role, [one for one in self.marked(role) if one not in gone]))

    def toggle(self, role: Marking, items: Items) -> None:
        if items in self.marked(role):
            self.unmark(role, [items])
        elif items:
            self.mark(role, [items])

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    @property
    def sent_columns(self) -> Items:
        """Those of the data's columns that an export would have."""
        settings, columns = self.plan.settings, self.facts.columns if self.facts else ()
        if not settings.columns:
            return tuple(one.name for one in columns if one.is_usual or one.name in settings.pseudonyms)
        named = {name.casefold() for name in (*settings.columns, *settings.pseudonyms)}
        return tuple(
            one.name
            for place, one in enumerate(columns, 1)
            if settings.columns == ("all",)
            or not one.is_optional
            or named & {one.name.casefold(), str(place)}
        )

    def is_stale(self, run: Run) -> bool:
        return run.plan != self.plan

    @property
    def can_revive(self) -> bool:
        """Whether the chosen result is out of date, and the plan can go back to its own."""
        run = self.chosen
        return bool(run and run.summary and self.is_stale(run) and run.plan.source == self.plan.source)

    def revive(self) -> None:
        if self.chosen and self.can_revive:
            self._adopt(self.chosen.plan)

    def find_run(self, run_id: str | None) -> Run | None:
        return next((run for run in self.runs if run.id == run_id), None)

    @property
    def fresh_runs(self) -> list[Run]:
        """The results that answer the plan as it stands."""
        return [run for run in self.runs if run.summary and not self.is_stale(run)]

    @property
    def runs_to_save(self) -> list[Run]:
        return [*self.fresh_runs, *(run for run in self.unchecked if not self.is_stale(run))]

    @property
    def current(self) -> Run | None:
        """The chosen result, if it can be inspected and exported."""
        return self.chosen if self.chosen in self.fresh_runs else None

    @property
    def exportable(self) -> Run | None:
        """The current result, unless it is another tool's file."""
        return None if self.current and self.current.file else self.current

    @property
    def summary(self) -> Summary | None:
        """Of the current result."""
        return self.current.summary if self.current else None

    @property
    def can_run(self) -> bool:
        """Nothing is known to stand in the way. A run need not wait for the counts."""
        refused = isinstance(self.patterns, Failure) or isinstance(self.needs, Failure)
        idle = isinstance(self.needs, Needs) and not self.needs.targets
        return bool(self.plan.sensitive and self.ticked) and not refused and not idle

    def add_run(self, run: Run, choose: bool) -> None:
        """A result takes the place of its algorithm's last one, unless other options make it a rival."""

        def outdated(old: Run) -> bool:
            if old.file or run.file:
                return bool(old.file and run.file and old.file.path == run.file.path)
            rival = old.summary and not self.is_stale(old) and (old.options != run.options or run.error)
            return old.algorithm == run.algorithm and not rival

        runs = (*(old for old in self.runs if not outdated(old)), run)
        unchecked = tuple(
            old
            for old in self.unchecked
            if run.error or (old.algorithm, old.options) != (run.algorithm, run.options)
        )
        self.set(
            runs=runs, unchecked=unchecked, chosen=run if choose or self.chosen not in runs else self.chosen
        )

    def remove_run(self, gone: Run | None) -> None:
        runs = tuple(run for run in self.runs if run is not gone)
        unchecked = tuple(run for run in self.unchecked if not gone or run.id != gone.id)
        chosen = self.chosen if self.chosen in runs else next(reversed(runs), None)
        self.set(runs=runs, unchecked=unchecked, chosen=chosen)

    def mark_saved(self) -> None:
        self.set(saved=self.snapshot())

    def snapshot(self) -> tuple[object, ...]:
        runs = frozenset(run.id for run in self.runs_to_save)
        return self.plan, self.ticked, self.options, runs, self.sweeps

    @property
    def unsaved(self) -> bool:
        """A threshold alone is not work that is worth a question."""
        settings = self.plan.settings
        has_wishes = self.plan.sensitive or settings.keep or settings.protect or settings.families
        is_worth_it = bool(self.project_path or has_wishes or self.sweeps)
        is_unrecorded = bool(self.ledger.deliveries) and not self.project_path
        return is_unrecorded or (is_worth_it and self.snapshot() != self.saved)

    def _adopt(self, plan: Plan) -> None:
        if _wishes(plan) != _wishes(self.plan):
            self._past.append(self.plan)
            self._future.clear()
        self._replan(plan)

    def _travel(self, origin: list[Plan], destination: list[Plan]) -> None:
        if origin:
            destination.append(self.plan)
            self._replan(self.plan.changed(**_wishes(origin.pop())))

    def _replan(self, plan: Plan) -> None:
        if plan != self.plan:
            patterns = self.patterns if plan.support == self.plan.support else None
            self.set(plan=plan, patterns=patterns, needs=None, price=None)


def _listing(role: Marking, itemsets: list[Items]) -> PlanChanges:
    if role == "keep":
        return {"keep": tuple(dict.fromkeys(itemsets))}
    if role == "protect":
        return {"protect": tuple(dict.fromkeys(chain(*itemsets)))}
    lines = dict.fromkeys(one[0] for one in itemsets if isinstance(one, Line))
    plain = dict.fromkeys(one for one in itemsets if not isinstance(one, Line))
    return {"secrets": tuple(plain), "lines": tuple(lines)}


def _wishes(plan: Plan) -> PlanChanges:
    """What Undo brings back."""
    return {
        "secrets": plan.secrets,
        "lines": plan.lines,
        "keep": plan.settings.keep,
        "protect": plan.settings.protect,
        "families": plan.settings.families,
        "family_column": plan.settings.family_column,
    }
