"""Hide the secrets, and export a file that is proved to hide them."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from fih_toolbox.cli.arguments import (
    add_columns,
    add_data,
    add_hiding_settings,
    add_output,
    add_resend,
    add_secrets,
    add_support,
    hiding_settings,
)
from fih_toolbox.cli.output import say, say_json, say_metrics, say_values_lost
from fih_toolbox.cli.reading import load_data
from fih_toolbox.cli.reporting import add_report, check_report, save_report, say_conclusion
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.registry import find_algorithm
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.threshold import Threshold

if TYPE_CHECKING:
    from fih_toolbox.api.result import Result
    from fih_toolbox.files import Export


def configure(parser: ArgumentParser) -> None:
    add_data(parser)
    add_secrets(parser)
    add_support(parser)
    add_output(parser, "the sanitized file, in the input's own shape")
    names = f"{', '.join(one.name for one in BUILTIN)}, or a plugin's (default {DEFAULT_ALGORITHM})"
    parser.add_argument("--algorithm", default=DEFAULT_ALGORITHM, metavar="A", help=names)
    option = "one of the algorithm's own options, which `fih algorithms` lists"
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help=option)
    add_hiding_settings(parser)
    add_columns(parser)
    project = "save the recipe and record this delivery in a project, for fih run"
    parser.add_argument("--project", metavar="P", help=project)
    add_resend(parser)
    add_report(parser)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.deliveries.keeping import stored_ledger
    from fih_toolbox.api.hide import prepare
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.files import check_format, check_output, plan_columns
    from fih_toolbox.projects.history import History

    threshold, progress = Threshold.parse(arguments.min_support), arguments.progress
    inputs = paths_among(arguments.data, arguments.sensitive, arguments.keep, arguments.families)
    check_output(arguments.output, force=arguments.force, inputs=inputs)
    check_report(arguments, (*inputs, *paths_among(arguments.project)))
    ledger = stored_ledger(arguments.project, arguments.output, inputs) if arguments.project else None
    dataset = load_data(arguments.data, arguments)
    # A slip in these should not wait for the run.
    check_format(dataset, arguments.output, arguments.columns)
    plan_columns(dataset, arguments.columns)
    options = {
        name.replace("-", "_"): value for name, _, value in (o.partition("=") for o in arguments.option)
    }
    find_algorithm(arguments.algorithm).settings(options, arguments.time_limit)
    history = History(dataset, ledger.before(dataset.sha256), arguments.resend) if ledger else None
    job = prepare(dataset, arguments.sensitive, threshold, history=history, **hiding_settings(arguments))
    if not arguments.json:
        transactions = counted(len(dataset), "transaction")
        say(
            *dataset.notes,
            f"Frequent means in at least {job.problem.min_count:,} of {transactions}.",
        )
        say(*job.families(), *job.price(progress).sentences())
    result = job.run(arguments.algorithm, time_limit=arguments.time_limit, options=options, progress=progress)
    export = result.save(
        arguments.output,
        force=arguments.force,
        project=arguments.project,
        resend=arguments.resend,
        progress=progress,
    )
    result = result.as_exported(export)
    reported = save_report(arguments, result, export)
    if arguments.json:
        written = {
            "report": arguments.report,
            "note": arguments.note,
            "project": arguments.project,
            "notes": [*dataset.notes, *export.notes],
        }
        say_json({**result.to_json(progress=progress), **export.to_json(), **written})
        return
    say_result(result, export, progress)
    if arguments.project:
        say(f"Saved {arguments.project}. It names the secrets, so do not share it with the recipient.")
    say(*reported)
    say_conclusion(result, export, progress)


def say_result(result: "Result", export: "Export", progress: Progress) -> None:
    data, exposure = result.job.problem.data, result.exposure_with(None, progress)
    say(result.headline())
    say(*(f"Could not keep {data.describe(itemset)}." for itemset in result.outcome.lost_keeps))
    say_metrics(result.metrics)
    say_values_lost(result.product_losses)
    say("What a recipient can see:", *(f"  {finding.text}" for finding in exposure.findings()))
    say(*export.notes, f"Wrote {export.path}, and verified it by reading it back.")
