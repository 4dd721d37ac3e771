"""Run a hiding algorithm or a release rule, or bring back what one gave, without asking which it is."""

import contextlib
import functools

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.release import release, release_from
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.hiding.algorithm import Algorithm, Options
from fih_toolbox.hiding.builtin import Deferred
from fih_toolbox.hiding.registry import AlgorithmLike, find_algorithm
from fih_toolbox.hiding.runner import Hiding, check_guarantee
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.edits import Deletions, Edits, Moves
from fih_toolbox.model.errors import FihError, InputError
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sharing import PATTERNS, ROWS, Sharing
from fih_toolbox.projects.first_version import translated
from fih_toolbox.projects.recipe import SavedHiding
from fih_toolbox.releases.catalog import RULES, ReleaseRule

Method = Algorithm | ReleaseRule

_FEW_ROWS = [list(row) for row in ("abcd", "abc", "abd", "acd", "cd", "ac", "bd")]


def find_method(wanted: AlgorithmLike) -> Method:
    rule = RULES.get(wanted.strip().lower()) if isinstance(wanted, str) else None
    return rule or find_algorithm(wanted)


def sharing_of(method: Method) -> Sharing:
    return PATTERNS if isinstance(method, ReleaseRule) else ROWS


def run_method(
    job: Job, method: Method, options: Options, as_published: bool, progress: Progress = SILENT
) -> Shareable:
    """`as_published` has a rule release the true counts. Loading compiled code is not in the run's time."""
    if isinstance(method, Algorithm):
        _load_algorithm(method)
        return job.run(method, options=options, progress=progress)
    _load_rule(method.name)
    if not as_published:
        _load_algorithm(find_algorithm(DEFAULT_ALGORITHM))
    limit = options.get("time_limit")
    return release(job, method.name, as_published=as_published, time_limit=limit, progress=progress)


def pack(done: Shareable) -> SavedHiding:
    """What a project stores of a result. Items go by name, so that they mean the same to any reader."""
    hiding = done.hiding
    items, places = np.unique(hiding.edits.deletions.items, return_inverse=True)
    return SavedHiding(
        rows=hiding.edits.deletions.rows.astype("<i8").tobytes(),
        items=places.astype("<i4").tobytes(),
        names=done.job.problem.data.named(items),
        left_out=hiding.edits.left_out.astype("<i8").tobytes(),
        targets=hiding.edits.destinations.astype("<i8").tobytes() if len(hiding.edits.moves) else b"",
        status=str(hiding.status),
        seconds=hiding.seconds,
        gap=None if hiding.gap is None else float(hiding.gap),
        lower_bound=None if hiding.lower_bound is None else int(hiding.lower_bound),
    )


def restore(job: Job, name: str, options: Options, as_published: bool, saved: SavedHiding) -> Shareable:
    """The result that was packed. Its edits are checked again, and its algorithm need not be installed."""
    hiding = Hiding(_unpacked(job, saved), saved.status, saved.seconds, saved.gap, saved.lower_bound)
    if name in RULES and as_published:
        return release_from(job, name, hiding, as_published=True)
    result = Result(job, name, options, hiding)
    check_guarantee(job.problem, name, result.outcome.change)
    result.refuse_ghosts()
    return release_from(job, name, hiding, as_published=False) if name in RULES else result


def _unpacked(job: Job, saved: SavedHiding) -> Edits:
    items = np.frombuffer(saved.items, "<i4")
    if saved.names is None:
        return Edits(translated(job.dataset, np.frombuffer(saved.rows, "<i8"), items))
    if len(items) and not 0 <= items.min() <= items.max() < len(saved.names):
        raise InputError("A saved edit names no item.")
    ids = [files.resolve_items(job.dataset, [name])[0] for name in saved.names]
    items = np.array(ids, np.int32)[items]
    left_out = np.unique(np.frombuffer(saved.left_out, "<i8"))
    rows, targets = np.frombuffer(saved.rows, "<i8"), np.frombuffer(saved.targets, "<i8")
    moved = np.flatnonzero(targets >= 0)
    return Edits(Deletions.of(rows, items), left_out, Moves.of(rows[moved], items[moved], targets[moved]))


def _load_algorithm(algorithm: Algorithm) -> None:
    """Run a built-in once on a few rows, or the first to need a kernel or the solver would pay for all."""
    if isinstance(algorithm.function, Deferred):
        _run_once(algorithm)


@functools.cache
def _run_once(algorithm: Algorithm) -> None:
    with contextlib.suppress(FihError):
        prepare(_FEW_ROWS, [{"a", "c"}, {"b", "d"}, {"a", "b"}], 2, margin=0).run(algorithm)


@functools.cache
def _load_rule(name: str) -> None:
    release(prepare(_FEW_ROWS, [{"a", "b", "c"}], 2, margin=0), name, as_published=True)
