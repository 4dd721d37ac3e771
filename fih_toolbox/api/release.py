"""Release the frequent patterns, less the secrets and whatever gives them away."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.released import Release
from fih_toolbox.api.result import Result
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.sets import Array
from fih_toolbox.model.threshold import ThresholdLike
from fih_toolbox.releases.catalog import DEFAULT_RULE, find_rule
from fih_toolbox.releases.rules import Role, assign_roles, choose_victims
from fih_toolbox.releases.tree import Tree


def release(
    job: Job,
    rule: str = DEFAULT_RULE,
    *,
    as_published: bool = False,
    time_limit: float | None = None,
    progress: Progress = SILENT,
) -> Release:
    """Run one rule on a prepared job. `as_published` keeps the true counts, which can prove a secret."""
    chosen, problem = find_rule(rule), job.problem
    options = chosen.settings({"as_published": as_published}, time_limit)
    progress.report(f"Running {chosen.name}")
    _ = problem.is_ideal  # Shared work is charged to no algorithm.
    began, tree = time.perf_counter(), Tree(problem.frequent.sets)
    walks = choose_victims(chosen.name, problem, tree)
    roles = assign_roles(problem, tree, walks)
    kept, witness = roles <= Role.P, None
    counts = np.where(kept, problem.frequent.counts, 0)
    if not options["as_published"]:
        witness = _witness(job, tree, kept, options["time_limit"], progress)
        counts[kept] = np.where(witness.outcome.is_lost, 0, witness.outcome.ideal_supports)
        roles[kept & (counts == 0)] = Role.DROPPED
    seconds = time.perf_counter() - began
    return Release(job, chosen.name, options, tree, walks, roles, counts, witness, seconds)


def patterns(
    data: Any,
    sensitive: Any,
    min_support: ThresholdLike,
    algorithm: str = DEFAULT_RULE,
    *,
    as_published: bool = False,
    time_limit: float | None = None,
    progress: Progress = SILENT,
    **settings: Any,
) -> Release:
    """Mine, and release the patterns without the secrets. `settings` are those of `prepare`.

    >>> rows = [["a", "b"], ["a", "b"], ["a"], ["b"]]
    >>> [one.items for one in patterns(rows, [{"a", "b"}], 2).itemsets if len(one.items) > 1]
    []
    """
    # A slip here should not wait for the mining.
    options = find_rule(algorithm).settings({"as_published": as_published}, time_limit)
    if options["as_published"] and settings.get("margin", "auto") == "auto":
        settings["margin"] = 0  # No row is edited, so the search for a band would be wasted.
    job = prepare(data, sensitive, min_support, progress=progress, **settings)
    found = release(job, algorithm, as_published=as_published, time_limit=time_limit, progress=progress)
    found.find_proofs(progress)
    return found


def _witness(job: Job, tree: Tree, kept: Array, time_limit: float | None, progress: Progress) -> Result:
    """Hide the secrets in the rows. The algorithm sees only the kept nodes, and so spares no victim."""
    problem = job.problem
    wishes = problem.keep.take(kept[tree.index.find(problem.keep)])
    narrowed = replace(problem, frequent=problem.frequent.take(kept), keep=wishes)
    return replace(job, problem=narrowed).run(DEFAULT_ALGORITHM, time_limit=time_limit, progress=progress)
