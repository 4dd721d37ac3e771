"""Hide the secrets, and export a file that is proved to hide them."""

from argparse import ArgumentParser, Namespace

from fih_toolbox.cli.arguments import (
    add_data,
    add_hiding_settings,
    add_output,
    add_secrets,
    add_support,
    hiding_settings,
)
from fih_toolbox.cli.output import say, say_json, say_metrics
from fih_toolbox.cli.reading import load_data
from fih_toolbox.cli.reporting import add_report, check_report, save_report
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.registry import find_algorithm
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.threshold import Threshold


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
    columns = "other columns of a long file to export as well: A,B or all"
    parser.add_argument("--columns", metavar="C", help=columns)
    add_report(parser)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.hide import prepare
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.files import check_format, check_output, plan_columns

    threshold, progress = Threshold.parse(arguments.min_support), arguments.progress
    inputs = paths_among(arguments.data, arguments.sensitive, arguments.keep)
    check_output(arguments.output, force=arguments.force, inputs=inputs)
    check_report(arguments, inputs)
    dataset = load_data(arguments.data, arguments)
    # A slip in these should not wait for the run.
    check_format(dataset, arguments.output, arguments.columns)
    plan_columns(dataset, arguments.columns)
    options = {
        name.replace("-", "_"): value for name, _, value in (o.partition("=") for o in arguments.option)
    }
    find_algorithm(arguments.algorithm).settings(options, arguments.time_limit)
    job = prepare(dataset, arguments.sensitive, threshold, **hiding_settings(arguments))
    if not arguments.json:
        transactions = counted(len(dataset), "transaction")
        say(*dataset.notes, f"Frequent means in at least {job.problem.min_count:,} of {transactions}.")
        say(*job.price(progress).sentences())
    result = job.run(arguments.algorithm, time_limit=arguments.time_limit, options=options, progress=progress)
    exposure = result.exposure_with(arguments.columns, progress)
    export = result.save(
        arguments.output, columns=arguments.columns, force=arguments.force, progress=progress
    )
    reported = save_report(arguments, result, export)
    if arguments.json:
        written = {
            "output": str(export.path),
            "sha256": export.sha256,
            "columns_left_behind": export.left_behind,
            "report": arguments.report,
            "notes": [*dataset.notes, *export.notes],
        }
        say_json({**result.to_json(arguments.columns), **written})
        return
    say(result.headline())
    say(*(f"Could not keep {job.problem.data.describe(itemset)}." for itemset in result.outcome.lost_keeps))
    say_metrics(result.metrics)
    say(exposure.headline(), *(f"  {finding.text}" for finding in exposure.findings()))
    say(*export.notes, f"Wrote {arguments.output}, and verified it by reading it back.", *reported)
