"""Compare algorithms, or border methods, on the very same problems."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from fih_toolbox.api.data import paths_among
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.release import release
from fih_toolbox.api.sweeping import Steps, collect, plan_sweep
from fih_toolbox.borders.catalog import METHODS, find_method
from fih_toolbox.borders.measuring import measure
from fih_toolbox.borders.task import Task
from fih_toolbox.evaluation.scores import TITLES
from fih_toolbox.experiments.results import COMPARED, Comparison, Run
from fih_toolbox.hiding.algorithm import Algorithm, Options
from fih_toolbox.hiding.builtin import Deferred
from fih_toolbox.hiding.registry import AlgorithmLike, find_algorithm
from fih_toolbox.hiding.solution import DONE
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM, MAX_ITEMSETS
from fih_toolbox.model.errors import FihError, InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.releases.catalog import RULES


def compare(
    data: Any,
    sensitive: Any = None,
    min_support: Any = None,
    algorithms: str | Iterable[AlgorithmLike] | None = None,
    *,
    scenarios: Any = None,
    draw: Any = None,
    repeats: int | None = None,
    seed: int = 0,
    margin: int | str = 0,
    as_published: bool = True,
    time_limit: float | None = None,
    options: Mapping[str, Options] | None = None,
    exposure: bool = False,
    max_itemsets: int = MAX_ITEMSETS,
    frequent: Itemsets | None = None,
    on_run: Callable[[Run], None] | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Comparison:
    """Run each algorithm, release rule or plain function at each threshold, on each list of secrets.

    `min_support` is a threshold, a list of them, or `START:END:STEP`. The secrets are one of `sensitive`,
    `scenarios` (a file, or a list of lists of itemsets) and `draw` (how many to draw, such as `[10, 20]`).
    Repeat k uses the seed `seed + k - 1`. `options` has each algorithm's own, by its name. `settings` are
    those of `prepare`, such as `hide_below`, and `frequent` spares the mining as it does there. `exposure`
    adds that, or a release's proofs, to each run. The defaults are the papers': no margin, and true counts.

    A run that fails is kept with its `error`. `on_run` is given each run as it ends. Ctrl-C raises a
    `KeyboardInterrupt` whose `comparison` has the finished runs.

    >>> found = compare([["a", "b"], ["a", "b"], ["a"], ["b"]], [{"a", "b"}], "1:2:1", ["wba"])
    >>> [(run["min_count"], run["items_deleted"]) for run in found.runs]
    [(1, 2), (2, 1)]
    """
    entrants = _entrants(algorithms, options or {}, time_limit)
    plan = plan_sweep(data, sensitive, min_support, scenarios, draw, repeats, seed, max_itemsets, progress)
    plan.mined = frequent
    plan.frequent_at(plan.thresholds[0])  # Every other threshold is read off this one.
    trials = plan.trials()
    steps = Steps(progress, len(plan.thresholds) * len(trials) * len(entrants))

    def run_one(job: Callable[[], Job], entrant: Algorithm, chosen: Options) -> Run:
        load_kernels(entrant)
        if entrant.name in RULES:
            if not as_published:
                load_kernels(find_algorithm(DEFAULT_ALGORITHM))
            found = release(
                job(), entrant.name, as_published=as_published, time_limit=time_limit, progress=steps
            )
            if exposure:
                found.find_proofs(steps)
            return found.to_json() if exposure else found.figures()
        result = job().run(entrant, options=chosen, progress=steps)
        return {
            **(result.to_json(result.exposure_with(None, steps)) if exposure else result.figures()),
            "options": chosen,
        }

    def runs() -> Iterator[Run]:
        for threshold in plan.thresholds:
            at = plan.frequent_at(threshold)
            for trial in trials:
                # One problem at a time is in memory, and every entrant gets that one.
                job = functools.cache(
                    functools.partial(
                        prepare, plan.dataset, trial.secrets, threshold, margin=margin, seed=trial.seed,
                        allow_infrequent=True, frequent=at, progress=steps, **settings,
                    )
                )  # fmt: skip
                if not steps.done:
                    job()  # A setting that cannot work is the caller's slip, not a failed run.
                for entrant, chosen in entrants:
                    names = {"algorithm": entrant.name, "is_release": entrant.name in RULES}
                    work = functools.partial(run_one, job, entrant, chosen)
                    yield plan.record(names, threshold, trial, TITLES, work)

    inputs = (*plan.inputs, *paths_among(settings.get("keep")))
    return collect(runs(), steps, inputs, on_run)


def compare_borders(
    data: Any,
    sensitive: Any = None,
    min_support: Any = None,
    methods: str | Iterable[str] | None = None,
    *,
    scenarios: Any = None,
    draw: Any = None,
    repeats: int | None = None,
    seed: int = 0,
    max_itemsets: int = MAX_ITEMSETS,
    on_run: Callable[[Run], None] | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """As `compare`, for the border methods' `seconds` and `peak_bytes`. Each does its own mining."""
    chosen = list(dict.fromkeys(map(find_method, _listed(methods, METHODS))))
    plan = plan_sweep(data, sensitive, min_support, scenarios, draw, repeats, seed, max_itemsets, progress)
    trials = plan.trials()
    steps = Steps(progress, len(plan.thresholds) * len(trials) * len(chosen))

    def run_one(task: Task, method: str) -> Run:
        border, seconds, peak = measure(task, method)
        return {"seconds": seconds, "peak_bytes": peak, "border_size": len(border), "status": DONE}

    def runs() -> Iterator[Run]:
        for threshold in plan.thresholds:
            for trial in trials:
                task = Task(
                    plan.dataset.transactions, plan.count(threshold), trial.secrets, None, max_itemsets, steps
                )
                for method in chosen:
                    work = functools.partial(run_one, task, method)
                    yield plan.record({"method": method}, threshold, trial, ("seconds", "peak_bytes"), work)

    return collect(runs(), steps, plan.inputs, on_run)


def _listed(given: Any, default: Iterable[str]) -> list[Any]:
    if isinstance(given, str):
        given = [name for name in given.split(",") if name.strip()]
    elif callable(given) or isinstance(given, Algorithm):
        given = [given]
    if not (found := list(default if given is None else given)):
        raise InputError("Name at least one to compare.")
    return found


def _entrants(
    given: Any, options: Mapping[str, Options], time_limit: float | None
) -> list[tuple[Algorithm, Options]]:
    """Each entrant with its checked options, so that a slip does not wait for the mining."""
    found: dict[str, Algorithm] = {}
    for one in _listed(given, COMPARED):
        rule = RULES.get(one.strip().lower()) if isinstance(one, str) else None
        entrant = rule or find_algorithm(one)
        if found.setdefault(entrant.name, entrant) != entrant or (entrant.name in RULES and not rule):
            raise InputError(f"Two entrants are named {entrant.name}. Rename one: Algorithm(name, function).")
    for name in options.keys() - (found.keys() - RULES.keys()):
        raise InputError(f"There are options for {name}, which is not one of the algorithms being compared.")
    return [(entrant, entrant.settings(options.get(name), time_limit)) for name, entrant in found.items()]


def load_kernels(algorithm: Algorithm) -> None:
    """Run a built-in once on a few rows, or the first to need a kernel or the solver would pay for all."""
    if isinstance(algorithm.function, Deferred) or algorithm is RULES.get(algorithm.name):
        _run_once(algorithm)


@functools.cache
def _run_once(algorithm: Algorithm) -> None:
    rows = [list(row) for row in ("abcd", "abc", "abd", "acd", "cd", "ac", "bd")]
    with contextlib.suppress(FihError):
        if algorithm.name in RULES:
            release(prepare(rows, [{"a", "b", "c"}], 2, margin=0), algorithm.name, as_published=True)
        else:
            prepare(rows, [{"a", "c"}, {"b", "d"}, {"a", "b"}], 2, margin=0).run(algorithm)
