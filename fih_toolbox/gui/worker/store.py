"""What the worker holds. All of it is rebuilt on demand from the window's small values."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from fih_toolbox import files
from fih_toolbox.api.border import Outline
from fih_toolbox.api.data import mine
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.methods import find_method, restore, run_method
from fih_toolbox.api.outside import score
from fih_toolbox.api.release import Release
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.gui.state.failures import DataChanged
from fih_toolbox.gui.state.requests import Request
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.caching import Memo
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.projects.history import History
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import DataFile, Plan, Run

A = TypeVar("A")
P = ParamSpec("P")

_LARGE_DATA = 30_000_000  # Items in all.
_ANSWERS: dict[object, Callable[..., Any]] = {}


def answers(
    request: Callable[P, Request[A]],
) -> Callable[[Callable[Concatenate["Context", P], A]], Callable[Concatenate["Context", P], A]]:
    """Make a function the one that answers a kind of request. It takes a context, then the fields."""
    return lambda function: _ANSWERS.setdefault(request, function)


# Each of these owns what is made from it, so that all of that is freed with it.
@dataclass
class _Prepared:
    job: Job
    results: Memo[Shareable] = field(default_factory=lambda: Memo(32))


@dataclass
class _Mined:
    itemsets: Itemsets
    prepared: Memo[_Prepared] = field(default_factory=lambda: Memo(1))
    derived: Memo[Any] = field(default_factory=lambda: Memo(8))


@dataclass
class _Loaded:
    dataset: files.Dataset
    mined: Memo[_Mined] = field(default_factory=lambda: Memo(1))
    secrets: Memo[Sets] = field(default_factory=lambda: Memo(1))


class Store:
    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}
        self.ledger = DeliveryLedger()
        self.loaded: Memo[_Loaded] = Memo(1)
        self.tables: Memo[Any] = Memo(12)


class Context(Progress):
    """One request's way to the store. Whatever has to be made first reports to that request."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def answer(self, request: Request[A]) -> A:
        return _ANSWERS[type(request)](self, **vars(request))

    def send_ahead(self, part: object) -> None:
        """Send a first answer, or a piece of one, before the whole."""

    def read(self, source: DataFile) -> files.Dataset:
        """Read the file as it is now. If that fails, the data in hand stays."""
        dataset = files.load(source.path, progress=self, **source.options.as_dict())
        self.store.tables.clear()
        return self.store.loaded.get(replace(source, sha256=dataset.sha256), lambda: _Loaded(dataset)).dataset

    def make_room(self, plan: Plan) -> None:
        """Before work that copies large data, let go of the tables. Scrolling one makes it again."""
        if self.dataset(plan).transactions.occurrences > _LARGE_DATA:
            self.store.tables.clear()
            self._mined(plan).derived.clear()

    def dataset(self, plan: Plan) -> files.Dataset:
        return self._loaded(plan).dataset

    def itemsets(self, plan: Plan) -> Itemsets:
        return self._mined(plan).itemsets

    def secrets(self, plan: Plan) -> Sets:
        loaded = self._loaded(plan)
        return loaded.secrets.get(plan.secrets, lambda: files.resolve_itemsets(loaded.dataset, plan.secrets))

    def derived(self, plan: Plan, name: str, make: Callable[[Itemsets], A]) -> A:
        """Something worth keeping that depends on the frequent itemsets alone."""
        mined = self._mined(plan)
        return mined.derived.get(name, lambda: make(mined.itemsets))

    def outline(self, plan: Plan) -> Outline:
        return self.derived(plan, "outline", lambda found: Outline(self.dataset(plan).transactions, found))

    def job(self, plan: Plan) -> Job:
        return self._prepared(plan).job

    def result(self, run_id: str) -> Shareable:
        run = self.store.runs[run_id]
        prepared = self._prepared(run.plan)
        return prepared.results.get(run_id, lambda: self._carry_out(prepared.job, run))

    def release(self, run_id: str) -> Release:
        done = self.result(run_id)
        assert isinstance(done, Release)
        return done

    def side(self, name: str) -> str | Shareable:
        """A side of a lattice, from "original", "ideal" or a run's id."""
        return self.result(name) if name in self.store.runs else name

    def _loaded(self, plan: Plan) -> _Loaded:
        source = plan.source
        assert source

        def make() -> _Loaded:
            self.report(f"Reading {Path(source.path).name} again")
            dataset = files.load(source.path, progress=self, **source.options.as_dict())
            if dataset.sha256 != source.sha256:
                raise DataChanged(f"{Path(source.path).name} has changed on disk since it was opened.")
            return _Loaded(dataset)

        return self.store.loaded.get(source, make)

    def _mined(self, plan: Plan) -> _Mined:
        loaded = self._loaded(plan)
        min_count = Threshold.parse(plan.support).count(len(loaded.dataset))

        def make() -> _Mined:
            self.store.tables.clear()
            return _Mined(mine(loaded.dataset, min_count, progress=self))

        return loaded.mined.get(min_count, make)

    def _prepared(self, plan: Plan) -> _Prepared:
        dataset, mined = self.dataset(plan), self._mined(plan)
        # The window shows each idle secret as such, so none has to be refused.
        given = {
            **vars(plan.in_force),
            "allow_infrequent": True,
            "frequent": mined.itemsets,
            "progress": self,
        }
        earlier = self.store.ledger.before(dataset.sha256)
        given["history"] = History(dataset, earlier) if earlier.deliveries else None
        return mined.prepared.get(
            (plan, tuple(earlier.ids)),
            lambda: _Prepared(
                prepare(dataset, plan.sensitive if plan.lines else self.secrets(plan), plan.support, **given)
            ),
        )

    def _carry_out(self, job: Job, run: Run) -> Shareable:
        if run.file:
            done = score(job, run.file.path, progress=self)
            if run.file.sha256 not in ("", done.sha256):
                raise InputError(f"{run.algorithm} has changed since it was added. Add it again.")
            return done
        if run.saved:
            return restore(job, run.algorithm, run.options, run.plan.as_published, run.saved)
        return run_method(job, find_method(run.algorithm), run.options, run.plan.as_published, self)
