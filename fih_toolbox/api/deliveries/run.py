"""Apply a project to new data."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, overload

from fih_toolbox import files
from fih_toolbox.api.deliveries.fitting import fitted
from fih_toolbox.api.deliveries.recording import Keeper, deliver
from fih_toolbox.api.hide import Job, prepare
from fih_toolbox.api.keywords import PathLike
from fih_toolbox.api.result import Result
from fih_toolbox.files.io.atomic import expanded
from fih_toolbox.hiding.registry import find_algorithm
from fih_toolbox.mining.counting import supports
from fih_toolbox.model.errors import InputError, OutputError
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.settings import Items
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.projects.history import History, item_now
from fih_toolbox.projects.recipe import Project
from fih_toolbox.projects.storage import read_project
from fih_toolbox.releases.catalog import RULES


@dataclass(frozen=True, eq=False)
class Delivered:
    """One file that `run` wrote, proved and recorded."""

    result: Result
    export: files.Export
    #: What was different in this data, such as a secret that is absent or rare.
    findings: tuple[Finding, ...]

    def to_json(self) -> dict[str, Any]:
        notes = [*self.result.job.dataset.notes, *(one.text for one in self.findings), *self.export.notes]
        return {**self.result.to_json(), **self.export.to_json(), "notes": notes}


@overload
def run(
    project: PathLike,
    data: PathLike | None = None,
    output: PathLike | None = None,
    *,
    force: bool = False,
    resend: bool = False,
    renamed: Mapping[str, str] | None = None,
    not_renamed: str | Sequence[str] = (),
    progress: Progress = SILENT,
) -> Delivered: ...
@overload
def run(
    project: PathLike,
    data: list[Any] | tuple[PathLike, ...],
    output: PathLike | None = None,
    *,
    force: bool = False,
    resend: bool = False,
    renamed: Mapping[str, str] | None = None,
    not_renamed: str | Sequence[str] = (),
    progress: Progress = SILENT,
) -> list[Delivered]: ...
def run(
    project: PathLike,
    data: PathLike | Iterable[PathLike] | None = None,
    output: PathLike | None = None,
    *,
    force: bool = False,
    resend: bool = False,
    renamed: Mapping[str, str] | None = None,
    not_renamed: str | Sequence[str] = (),
    progress: Progress = SILENT,
) -> Delivered | list[Delivered]:
    """Apply a project's reading, secrets, settings and columns to data, export it, and record that.

    A file is written only if the guarantee holds in it, and in it joined to the earlier deliveries.

    Args:
        project: The project's file, which gets the record.
        data: A file, or a list of files to deliver in turn. By default, the project's own data.
        output: The file to write, or a folder in which each file keeps its name with `-shared` added.
        force: Replace an existing file, unless it is an input.
        resend: Let transactions that were sent before go out changed, though that shows the edits.
        renamed: The new name of each item that has been renamed. The project remembers it.
        not_renamed: Items of the secrets that keep their names, though a new name is nearly theirs.
        progress: Hears of long work.

    Returns:
        What was delivered, or a list of those for a list of files. If one fails, those before it stand.
    """
    path, delivered = str(expanded(project)), []
    not_renamed = [not_renamed] if isinstance(not_renamed, str) else not_renamed
    is_one = data is None or isinstance(data, str | os.PathLike)
    for source, target in routes(path, data, output, force):
        recipe = read_project(path)
        pairs = tuple(dict.fromkeys([*recipe.ledger.renamed, *(renamed or {}).items()]))
        recipe = replace(recipe, ledger=replace(recipe.ledger, renamed=pairs))
        dataset = fitted(recipe, source, _secret_names(recipe), not_renamed, progress)
        for old, new in (renamed or {}).items():
            if not any(
                dataset.transactions.item_counts[dataset.reading.vocabulary.matches(one)].any()
                for one in (old, new)
            ):
                raise InputError(f"{source.name} has no item {new!r}.", option="renamed")
        history = History(dataset, recipe.ledger, resend)
        job, findings = _prepared(recipe, dataset, history, progress)
        files.check_format(dataset, target, job.shipment.columns)
        algorithm = _algorithm(recipe)
        result = job.run(algorithm, options=recipe.options.get(algorithm), progress=progress)
        sent = deliver(result, target, history, Keeper(path), force, progress, findings)
        delivered.append(Delivered(sent.result, sent.export, findings))
    return delivered[0] if is_one else delivered


def routes(
    project: str, data: PathLike | Iterable[PathLike] | None, output: PathLike | None, force: bool
) -> list[tuple[Path, Path]]:
    """Each file to read, with the file to write. A slip in any is refused before the first is delivered."""
    recipe = read_project(project)
    assert recipe.plan.source
    find_algorithm(_algorithm(recipe))
    data = recipe.plan.source.path if data is None else data
    given = [data] if isinstance(data, str | os.PathLike) else data
    if (
        not isinstance(given, list | tuple)
        or not given
        or not all(isinstance(one, str | os.PathLike) for one in given)
    ):
        raise InputError("A project is run on files. Give a path, or a list of paths.", option="data")
    if output is None:
        raise InputError("Give the file to write, or a folder.", option="output")
    sources, place = [expanded(one).absolute() for one in given], expanded(output)
    if len(sources) > 1 and not place.is_dir():
        raise OutputError(f"Several files are delivered into a folder, and {output} is not one.")
    targets = [place / files.shared_name(one) if place.is_dir() else place for one in sources]
    for source, target in zip(sources, targets, strict=True):
        if not source.exists():
            raise InputError(f"There is no file {source}.")
        if targets.count(target) > 1:
            raise OutputError(f"Two of the files would both be written to {target}.")
        files.check_output(target, force, (project, recipe.plan.source.path, *sources))
    return list(zip(sources, targets, strict=True))


def _algorithm(project: Project) -> str:
    """That of the last delivery, if it is still ticked. Otherwise the first that is."""
    ticked = [name for name in project.ticked if name not in RULES]
    if not ticked:
        raise InputError("The project has no algorithm that edits the rows. Open it, and tick one.")
    used = [one.algorithm for one in project.ledger.deliveries if one.algorithm in ticked]
    return used[-1] if used else ticked[0]


def _secret_names(project: Project) -> list[str]:
    if not project.plan.sensitive:
        raise InputError("The project has no secrets. Open it, and mark some.")
    names = [name for secret in project.plan.secrets for name in secret]

    def note(name: str) -> str:
        names.append(name)
        return name

    for line in project.plan.lines:
        files.with_items_renamed(line, note)
    return names


def _prepared(
    project: Project, dataset: files.Dataset, history: History, progress: Progress
) -> tuple[Job, tuple[Finding, ...]]:
    plan, data = project.plan, dataset.transactions

    def today(names: Items) -> Items:
        items = (item_now(dataset, name, project.ledger.renamed) for name in names)
        return data.named(item for item in items if item >= 0)

    min_count, keep, findings = Threshold.parse(plan.support).count(len(data)), [], []
    for wish in plan.settings.keep:
        names = today(wish)
        if (
            len(names) == len(wish)
            and supports(data.rows, files.resolve_itemsets(dataset, [names]))[0] >= min_count
        ):
            keep.append(names)
        else:
            text = f"{listed(wish, quote=False)} is not frequent in this data, so it cannot be kept."
            findings.append(Finding(Severity.NOTE, text, wish))
    settings = replace(
        plan.in_force, keep=tuple(keep), protect=today(plan.settings.protect), allow_infrequent=True
    )
    families = tuple((name, (*items, *today(items))) for name, items in settings.families)
    settings = replace(settings, families=families)
    lines = [files.with_items_renamed(line, lambda name: today((name,))[0]) for line in plan.lines]
    secrets = [*map(today, plan.secrets), *lines]
    job = prepare(dataset, secrets, plan.support, history=history, progress=progress, **vars(settings))
    problem = job.shipment.bare
    for items, support in zip(problem.secret_sets, problem.secret_supports.tolist(), strict=True):
        if support < problem.hide_below:
            unsold = [data.labels[item] for item in items if not data.item_counts[item]]
            cause = (
                f"this data has no {listed(unsold)}"
                if unsold
                else f"it is in {counted(support, 'transaction')}"
            )
            text = f"The secret {data.describe(items)} is not frequent this time: {cause}."
            findings.append(Finding(Severity.NOTE, text, data.named(items)))
    for standing in problem.standings[len(problem.secret_sets) :]:
        if standing.is_hidden:
            statement = standing.secret.statement
            text = (
                f"The secret {statement.describe(data)} is hidden already this time: it is {standing.fact()}."
            )
            findings.append(Finding(Severity.NOTE, text, statement.names(data)))
    return job, tuple(findings)
