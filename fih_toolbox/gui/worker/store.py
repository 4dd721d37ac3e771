"""What the worker holds. All of it is rebuilt on demand from the window's small values."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from fih_toolbox import files
from fih_toolbox.api.data import mine
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.methods import find_method, restore, run_method
from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.evaluation.findings import Exposure
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.sets import Sets
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.projects.recipe import DataFile, Plan, Run

T = TypeVar("T")

_LARGE_DATA = 30_000_000  # Items in all.


class DataChanged(InputError):
    """The data file is no longer the one that the work was done on."""


class Memo(Generic[T]):
    """The most recently used values. Threads that want the same one wait for a single making of it."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._entries: dict[Hashable, tuple[threading.Lock, list[T]]] = {}

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            lock, made = self._entries[key] = self._entries.pop(key, (threading.Lock(), []))
            if len(self._entries) > self._size:
                del self._entries[next(iter(self._entries))]
        with lock:
            if not made:
                made.append(make())
        return made[0]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


# Each of these owns what is made from it, so that all of that is freed with it.
@dataclass
class _Prepared:
    job: Job
    results: Memo[Result | Release] = field(default_factory=lambda: Memo(32))
    exposures: Memo[Exposure] = field(default_factory=lambda: Memo(32))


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
        self.loaded: Memo[_Loaded] = Memo(1)
        self.tables: Memo[Any] = Memo(12)


class Context(Progress):
    """One request's way to the store. Whatever has to be made first reports to that request."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def part(self, value: Any) -> None:
        """Send one piece of the answer ahead."""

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

    def derived(self, plan: Plan, name: str, make: Callable[[Itemsets], T]) -> T:
        """Something worth keeping that depends on the frequent itemsets alone."""
        mined = self._mined(plan)
        return mined.derived.get(name, lambda: make(mined.itemsets))

    def job(self, plan: Plan) -> Job:
        return self._prepared(plan).job

    def result(self, run_id: str) -> Result | Release:
        run = self.store.runs[run_id]
        prepared = self._prepared(run.plan)
        return prepared.results.get(run_id, lambda: self._carry_out(prepared.job, run))

    def exposure(self, run_id: str, columns: list[str] | None = None) -> Exposure:
        """Of a hiding, if these other columns leave too."""
        plan = self.store.runs[run_id].plan
        done: Any = self.result(run_id)

        def measure() -> Exposure:
            self.make_room(plan)
            return done.exposure_with(columns, self)

        return self._prepared(plan).exposures.get((run_id, *(columns or ())), measure)

    def side(self, name: str | None) -> Any:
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
        return mined.prepared.get(
            plan, lambda: _Prepared(prepare(dataset, self.secrets(plan), plan.support, **given))
        )

    def _carry_out(self, job: Job, run: Run) -> Any:
        if run.saved:
            return restore(job, run.algorithm, run.options, run.plan.as_published, run.saved)
        return run_method(job, find_method(run.algorithm), run.options, run.plan.as_published, self)
