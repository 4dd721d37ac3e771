"""Compare algorithms, or border methods, on the very same problems."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Unpack

from fih_toolbox import files
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.keywords import (
    DataLike,
    HideKeywords,
    ItemsetsLike,
    PathLike,
    ReadKeywords,
    SecretsLike,
    as_dataset,
    as_settings,
    as_statements,
    paths_among,
    refuse_columns,
    split_keywords,
)
from fih_toolbox.api.methods import Method, find_method, run_method, sharing_of
from fih_toolbox.api.outside import score
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.borders import catalog as border_catalog
from fih_toolbox.borders.measuring import measure
from fih_toolbox.borders.task import Task
from fih_toolbox.evaluation.scores import OF_EVERY_RUN
from fih_toolbox.experiments.plan import read_counts, read_thresholds
from fih_toolbox.experiments.results import COMPARED, DRAW_REPEATS, OF_BORDERS, Comparison, RunRecord
from fih_toolbox.experiments.run import RunCounter, Sweep, collect
from fih_toolbox.files.io.atomic import expanded
from fih_toolbox.hiding.algorithm import Algorithm, Options
from fih_toolbox.hiding.registry import AlgorithmLike
from fih_toolbox.hiding.solution import DONE
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.defaults import MAX_ITEMSETS
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sharing import PATTERNS
from fih_toolbox.model.statements import Statement, only_itemsets
from fih_toolbox.model.threshold import ThresholdLike
from fih_toolbox.releases.catalog import RULES

Thresholds = ThresholdLike | Iterable[ThresholdLike] | None
Scenarios = PathLike | Iterable[SecretsLike] | None
Draws = int | str | Iterable[int | str] | None


def compare(
    data: DataLike,
    sensitive: SecretsLike | None = None,
    min_support: Thresholds = None,
    algorithms: AlgorithmLike | Iterable[AlgorithmLike] | None = None,
    *,
    sanitized: PathLike | Iterable[PathLike] | Mapping[str, DataLike] = (),
    scenarios: Scenarios = None,
    draw: Draws = None,
    repeats: int | None = None,
    as_published: bool = True,
    witness: bool = False,
    time_limit: float | None = None,
    options: Mapping[str, Options] | None = None,
    exposure: bool = False,
    frequent: Itemsets | None = None,
    on_run: Callable[[RunRecord], None] | None = None,
    on_result: Callable[[Shareable], None] | None = None,
    progress: Progress = SILENT,
    **keywords: Unpack[HideKeywords],
) -> Comparison:
    """Run each algorithm, release rule or plain function at each threshold, on each list of secrets.

    A run that fails is kept with its `error`. Ctrl-C raises a `KeyboardInterrupt` whose `comparison` has
    the finished runs.

    Args:
        sensitive: One list of secrets. Give exactly one of this, `scenarios` and `draw`.
        min_support: A threshold, a list of them, or "START:END:STEP".
        algorithms: Names, algorithms or functions. By default, the quick ones.
        sanitized: Other tools' files for `sensitive`, or such data by name. Each is scored as by `verify`.
        scenarios: A file with a list of secrets a line, or a list of such lists.
        draw: How many random secrets to draw, such as [10, 20].
        repeats: Repeat k uses the seed `seed + k - 1`.
        as_published, witness: Rules release true counts, unless the first is false or the second true.
        time_limit: Seconds, for each run of a method that has a time limit.
        options: Each algorithm's own, by its name.
        exposure: Add to each run what a recipient can still learn.
        on_run: Is given each run as it ends.
        on_result: Is given the result behind each run that did not fail, for its lattice or its borders.
        data, frequent, progress, keywords: As for `prepare`, but the margin is 0, as in the papers.

    >>> found = compare([["a", "b"], ["a", "b"], ["a"], ["b"]], [{"a", "b"}], "1:2:1", ["wba"])
    >>> [(run["min_count"], run["items_deleted"]) for run in found.runs]
    [(1, 2), (2, 1)]
    """
    entrants = _entrants(algorithms, options or {}, time_limit)
    others = _other_files(sanitized, [entrant.name for entrant, _ in entrants])
    if others and sensitive is None:
        raise InputError(
            "Another tool's file hides one list of secrets, so it needs that list to be compared."
        )
    refuse_columns(keywords)
    reading, hiding = split_keywords({"margin": 0, "seed": 0, "max_itemsets": MAX_ITEMSETS, **keywords})
    seed, most = hiding["seed"], hiding["max_itemsets"]
    plan = _plan(
        data, reading, sensitive, min_support, scenarios, draw, repeats, seed, most, progress, hiding
    )
    if frequent is not None:
        frequent.require_all_of(plan.dataset.transactions)
    plan.mined = frequent
    plan.frequent_at(plan.thresholds[0])  # Every other threshold is read off this one.
    trials = plan.trials()
    steps = RunCounter(progress, len(plan.thresholds) * len(trials) * (len(entrants) + len(others)))

    def figures_of(done: Shareable) -> RunRecord:
        figures = done.to_json(progress=steps) if exposure else done.figures()
        if on_result:
            on_result(done)
        return {**figures, "secrets_to_hide": sum(not one.is_hidden for one in done.job.problem.standings)}

    def run_one(job: Callable[[], Job], entrant: Method, chosen: Options) -> RunRecord:
        figures = figures_of(run_method(job(), entrant, chosen, as_published and not witness, steps))
        return {**figures, "options": chosen} if isinstance(entrant, Algorithm) else figures

    def score_one(job: Callable[[], Job], name: str) -> RunRecord:
        return figures_of(score(job(), others[name], name, progress=steps))

    def runs() -> Iterator[RunRecord]:
        for threshold in plan.thresholds:
            at = plan.frequent_at(threshold)
            for trial in trials:
                # A secret may well be infrequent at some thresholds of a sweep.
                given = {**hiding, "seed": trial.seed, "allow_infrequent": True, "frequent": at}
                # One problem at a time is in memory, and every entrant gets that one.
                job = functools.cache(
                    functools.partial(
                        prepare, plan.dataset, trial.secrets, threshold, progress=steps, **given
                    )
                )
                if not steps.done:
                    job()  # A setting that cannot work is the caller's slip, not a failed run.
                for entrant, chosen in entrants:
                    names = {"algorithm": entrant.name, "is_release": sharing_of(entrant) == PATTERNS}
                    work = functools.partial(run_one, job, entrant, chosen)
                    yield plan.record(names, threshold, trial, OF_EVERY_RUN, work)
                for name in others:
                    names = {"algorithm": name, "is_release": False}
                    work = functools.partial(score_one, job, name)
                    yield plan.record(names, threshold, trial, OF_EVERY_RUN, work)

    return collect(runs(), steps, (*plan.inputs, *paths_among(hiding.get("keep"), *others.values())), on_run)


def compare_borders(
    data: DataLike,
    sensitive: ItemsetsLike | None = None,
    min_support: Thresholds = None,
    methods: str | Iterable[str] | None = None,
    *,
    scenarios: Scenarios = None,
    draw: Draws = None,
    repeats: int | None = None,
    seed: int = 0,
    max_itemsets: int = MAX_ITEMSETS,
    on_run: Callable[[RunRecord], None] | None = None,
    progress: Progress = SILENT,
    **reading: Unpack[ReadKeywords],
) -> Comparison:
    """As `compare`, for the `seconds` and `peak_bytes` of border methods. Each does its own mining.

    Args:
        methods: Any of "levelwise", "transversal" and "constraint". By default, all.
        sensitive, min_support, scenarios, draw, repeats, on_run: As for `compare`.
        data, seed, max_itemsets, progress, reading: As for `prepare`.
    """
    chosen = list(dict.fromkeys(map(border_catalog.find_method, _listed(methods, border_catalog.METHODS))))
    plan = _plan(
        data, reading, sensitive, min_support, scenarios, draw, repeats, seed, max_itemsets, progress, {}
    )
    trials = plan.trials()
    steps = RunCounter(progress, len(plan.thresholds) * len(trials) * len(chosen))

    def run_one(task: Task, method: str) -> RunRecord:
        border, seconds, peak = measure(task, method)
        to_hide = int((supports(task.data.rows, task.secrets) >= task.min_count).sum())
        figures = {"seconds": seconds, "peak_bytes": peak, "border_size": len(border)}
        return {**figures, "secrets_to_hide": to_hide, "status": DONE}

    def runs() -> Iterator[RunRecord]:
        rows = plan.dataset.transactions
        for threshold in plan.thresholds:
            for trial in trials:
                secrets = only_itemsets(rows, trial.secrets)
                task = Task(rows, plan.count(threshold), secrets, None, max_itemsets, steps)
                for method in chosen:
                    work = functools.partial(run_one, task, method)
                    yield plan.record({"method": method}, threshold, trial, OF_BORDERS, work)

    return collect(runs(), steps, plan.inputs, on_run)


def _plan(
    data: DataLike,
    reading: Mapping[str, Any],
    sensitive: SecretsLike | None,
    min_support: Thresholds,
    scenarios: Scenarios,
    draw: Draws,
    repeats: int | None,
    seed: int,
    max_itemsets: int,
    progress: Progress,
    hiding: Mapping[str, Any],
) -> Sweep:
    if sum(given is not None for given in (sensitive, scenarios, draw)) != 1:
        raise InputError("Give the secrets in exactly one way: sensitive, scenarios or draw.")
    if min_support is None:
        raise InputError("Give min_support: a threshold, a list of them, or START:END:STEP.")
    thresholds = read_thresholds(min_support)
    draws = [] if draw is None else read_counts(draw, "Each number of secrets to draw")
    repeats = (DRAW_REPEATS if draws else 1) if repeats is None else read_counts([repeats], "The repeats")[0]
    if not isinstance(seed, int) or not 0 <= seed <= 2**63 - repeats:
        raise InputError(f"The seed must be a whole number from 0 to 2^63 - {repeats}, not {seed}.")
    dataset = as_dataset(data, reading, progress)
    by_count = {threshold.count(len(dataset.transactions)): threshold for threshold in reversed(thresholds)}
    lists: dict[int | None, list[Statement]] = {}
    settings = as_settings(dataset, hiding)
    if sensitive is not None:
        lists = {None: as_statements(dataset, sensitive, settings)}
    elif isinstance(scenarios, str | os.PathLike):
        families = files.families_of(dataset, settings.families, settings.family_column)
        lists = dict(enumerate(files.read_scenarios(dataset, scenarios, families), 1))
    elif scenarios is not None:
        lists = {number: as_statements(dataset, one, settings) for number, one in enumerate(scenarios, 1)}
    if not (lists or draws) or not all(map(len, lists.values())):
        raise InputError("There is nothing to compare on: each run needs at least one secret.")
    thresholds = [by_count[count] for count in sorted(by_count)]
    inputs = paths_among(dataset.path, sensitive, scenarios, hiding.get("families"))
    return Sweep(
        dataset, thresholds, range(seed, seed + repeats), lists, draws, inputs, max_itemsets, progress
    )


def _other_files(
    given: PathLike | Iterable[PathLike] | Mapping[str, DataLike], taken: list[str]
) -> dict[str, DataLike]:
    """Each by its name or, where that would not tell it from another entrant, by its whole path."""
    others: dict[str, DataLike] = {}
    if isinstance(given, Mapping):
        others.update(given)
    else:
        listed = [given] if isinstance(given, str | os.PathLike) else given
        paths = list(dict.fromkeys(expanded(path).absolute() for path in listed))
        names = [*taken, *(path.name for path in paths)]
        others.update({path.name if names.count(path.name) == 1 else str(path): path for path in paths})
    for name, one in others.items():
        if name in taken:
            raise InputError(f"Two of those compared are named {name}. Rename the sanitized data.")
        if isinstance(one, str | os.PathLike) and not expanded(one).is_file():
            raise InputError(f"Cannot read {one}: there is no such file.")
    return others


def _listed(given: Any, default: Iterable[str]) -> list[Any]:
    if isinstance(given, str):
        given = [name for name in given.split(",") if name.strip()]
    elif callable(given) or isinstance(given, Algorithm):
        given = [given]
    if not (found := list(default if given is None else given)):
        raise InputError("Name at least one to compare.")
    return found


def _entrants(
    given: AlgorithmLike | Iterable[AlgorithmLike] | None,
    options: Mapping[str, Options],
    time_limit: float | None,
) -> list[tuple[Method, Options]]:
    """Each entrant with its checked options, so that a slip does not wait for the mining."""
    found: dict[str, Method] = {}
    for entrant in map(find_method, _listed(given, COMPARED)):
        if found.setdefault(entrant.name, entrant) != entrant or RULES.get(entrant.name, entrant) != entrant:
            raise InputError(
                f"Two of those compared are named {entrant.name}. Rename one: Algorithm(name, function)."
            )
    if stray := sorted(options.keys() - found.keys()):
        raise InputError(
            f"There are options for {stray[0]}, which is not one of the algorithms being compared."
        )
    return [(entrant, entrant.settings(options.get(name), time_limit)) for name, entrant in found.items()]
