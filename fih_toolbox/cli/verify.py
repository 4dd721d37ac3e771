"""Check and score a sanitized file from any tool. The exit status is 1 if a secret is not hidden."""

from argparse import ArgumentParser, Namespace

from fih_toolbox.cli.arguments import (
    add_also_key,
    add_data,
    add_hide_below,
    add_kinds,
    add_secrets,
    add_support,
    hiding_settings,
)
from fih_toolbox.cli.output import say, say_json, say_metrics
from fih_toolbox.cli.reading import load_data
from fih_toolbox.model.phrases import counted


def configure(parser: ArgumentParser) -> None:
    add_data(parser, "ORIGINAL")
    parser.add_argument("sanitized", metavar="SANITIZED", help="the file to be shared")
    add_secrets(parser)
    add_support(parser)
    add_hide_below(parser)
    add_also_key(parser)
    add_kinds(parser)
    papers = "0 passes a rule that is merely infrequent, as the papers do (default auto)"
    parser.add_argument("--margin", default="auto", metavar="M", help=papers)


def run(arguments: Namespace) -> int:
    from fih_toolbox.api.verify import verify

    dataset = load_data(arguments.data, arguments, only_to_check=True)
    settings = hiding_settings(arguments)
    verdict = verify(dataset, arguments.sanitized, arguments.sensitive, arguments.min_support, **settings)
    if arguments.json:
        say_json(verdict.to_json())
    else:
        say(*dataset.notes, f"Frequent means in at least {counted(verdict.min_count, 'transaction')}.")
        say_metrics(verdict.metrics, skip=["seconds"])
        if verdict.items_added:
            say(f"The sanitized file has {counted(verdict.items_added, 'item')} that were added to rows.")
        say(*(f"NOT HIDDEN: {finding.text}" for finding in verdict.findings))
        if verdict.hidden:
            say("Every secret is hidden.")
    return 0 if verdict.hidden else 1
