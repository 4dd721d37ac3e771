"""Save a result together with the project that repeats it."""

from dataclasses import replace

from fih_toolbox import files
from fih_toolbox.api.deliveries.recording import Keeper, Sent, deliver
from fih_toolbox.api.keywords import PathLike
from fih_toolbox.api.methods import pack
from fih_toolbox.api.result import Result
from fih_toolbox.files.io.atomic import Inputs, expanded
from fih_toolbox.model.errors import InputError, OutputError, Remedy
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.statements import members_of
from fih_toolbox.projects.history import History
from fih_toolbox.projects.ledger import DeliveryLedger
from fih_toolbox.projects.recipe import DataFile, Plan, Project, Run
from fih_toolbox.projects.storage import check_project_name, read_project


def stored_ledger(project: PathLike, output: PathLike, inputs: Inputs) -> DeliveryLedger:
    """That of the project if it exists, or a new one. Refuses a name under which it cannot be written."""
    path = expanded(project)
    check_project_name(str(path))
    if path.absolute() == expanded(output).absolute():
        raise OutputError("The export and the project need different names.")
    files.check_output(path, True, inputs)
    return read_project(str(path)).ledger if path.exists() else DeliveryLedger()


def save_with_project(
    result: Result, path: PathLike, project: PathLike, force: bool, resend: bool, progress: Progress
) -> Sent:
    dataset, problem = result.job.dataset, result.job.problem
    if dataset.path is None:
        raise InputError(
            "A project needs its data in a file. Save the data, and load that.", option="project"
        )
    ledger = stored_ledger(project, path, (dataset.path, *result.job.inputs))
    statements = result.job.statements
    plan = Plan(
        source=DataFile(str(dataset.path), dataset.options, dataset.sha256),
        support=str(problem.threshold),
        secrets=tuple(problem.data.named(members_of(one.left)) for one in statements if one.is_plain),
        lines=tuple(files.write_statement(problem.data, one) for one in statements if not one.is_plain),
        settings=problem.settings,
    )
    if expanded(project).exists() and not force:
        stored = read_project(str(expanded(project))).plan
        if replace(stored, source=None, secrets=(), lines=()) != replace(
            plan, source=None, secrets=(), lines=()
        ) or (set(stored.sensitive) != set(plan.sensitive)):
            raise OutputError(
                f"{project} exists, with other secrets or settings.",
                Remedy("To replace those, and keep its record of deliveries", {"force": True}),
            )
    options = dict(result.options)

    def recipe(written: Result) -> Project:
        run = Run(plan, result.algorithm, options, saved=pack(written))
        return Project(plan, (result.algorithm,), {result.algorithm: options}, (run,))

    history = result.job.shipment.history
    if history is None or (history.ledger.ids, history.resend) != (ledger.ids, resend):
        history = History(dataset, ledger, resend)
    return deliver(result, path, history, Keeper(str(expanded(project)), recipe), force, progress)
