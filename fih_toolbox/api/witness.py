"""A release's witness: a hiding in the rows, whose counts are released in place of the true ones."""

from dataclasses import replace

import numpy as np

from fih_toolbox.api.hide import Job
from fih_toolbox.api.result import Result
from fih_toolbox.hiding.problem import build_problem
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.model.progress import SILENT, Progress


def find_witness(job: Job, victims: Sets, time_limit: float | None, progress: Progress) -> Result:
    """Hide the secrets and the pairs that the rule removed, so that no count can prove either frequent."""
    if job.problem.settings.edit == "move":
        raise InputError(
            "A release of patterns shares no rows, so it has no items to move.",
            Remedy("To release patterns", {"edit": job.dataset.default_edit}),
        )
    if job.problem.settings.margin != "0":
        return _with_victims(job, victims, progress).run(time_limit=time_limit, progress=progress)
    # With the papers' settings only the secrets are hidden, and nothing that is removed is spared.
    problem = job.problem
    frequent = problem.frequent.take(problem.is_ideal & ~superset_mask(problem.frequent.sets, victims))
    narrowed = replace(problem, frequent=frequent, keep=_without(problem.keep, victims))
    return replace(replace(job, problem=narrowed).run(time_limit=time_limit, progress=progress), job=job)


def witness_from(job: Job, victims: Sets, hiding: Hiding) -> Result:
    """The witness that had these edits, which may or may not hide the victims."""
    witness = Result(_with_victims(job, victims, SILENT), DEFAULT_ALGORITHM, {}, hiding)
    hides_all = all(standing.is_hidden for standing in witness.outcome.standings)
    return witness if hides_all else replace(witness, job=job)


def _with_victims(job: Job, victims: Sets, progress: Progress) -> Job:
    problem, data = job.problem, job.problem.data
    victims = victims.take(victims.sums(~np.isin(victims.items, problem.asked_to_protect)) > 0)
    if not len(victims):
        return job
    settings = replace(problem.settings, keep=tuple(map(data.named, _without(problem.keep, victims))))
    secrets = Sets.join(problem.secret_sets, victims)
    return replace(
        job, problem=build_problem(data, problem.frequent, secrets, problem.threshold, settings, progress)
    )


def _without(keep: Sets, victims: Sets) -> Sets:
    """The rules pay no heed to what is to be kept."""
    return keep.take(~superset_mask(keep, victims))
