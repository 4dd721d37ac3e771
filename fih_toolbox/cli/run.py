"""Apply a project to new data, export it, and record the delivery in the project.

A file is written only if the guarantee holds in it, and in it joined to the earlier deliveries.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fih_toolbox.cli.arguments import add_json, add_output, add_resend
from fih_toolbox.cli.hide import say_result
from fih_toolbox.cli.output import announce_compiling, say, say_json
from fih_toolbox.cli.reporting import add_report, check_report, save_report, say_conclusion
from fih_toolbox.model.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "project", metavar="PROJECT", help="a project, from the window or from fih hide --project"
    )
    data = "files to deliver in turn (default: the project's own data)"
    parser.add_argument("data", metavar="DATA", nargs="*", help=data)
    add_output(parser, "the file to write, or a folder in which each keeps its name with -shared added")
    add_resend(parser)
    renamed = "an item's old name and its new one, which the project remembers; may be repeated"
    parser.add_argument(
        "--renamed", nargs=2, action="append", default=[], metavar=("OLD", "NEW"), help=renamed
    )
    kept = "a secret's item that keeps its name, though a new name is nearly the same; may be repeated"
    parser.add_argument("--not-renamed", action="append", default=[], metavar="ITEM", help=kept)
    add_report(parser)
    add_json(parser)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.deliveries import run as running

    announce_compiling()
    routes = running.routes(arguments.project, arguments.data or None, arguments.output, arguments.force)
    if (arguments.report or arguments.note) and len(routes) > 1:
        raise InputError("A report or a note is of one delivery. Run the project on one file at a time.")
    check_report(arguments, (Path(arguments.project), *routes[0]))
    records = []
    for source, target in routes:
        done = running.run(
            arguments.project,
            source,
            target,
            force=arguments.force,
            resend=arguments.resend,
            renamed=dict(arguments.renamed),
            not_renamed=arguments.not_renamed,
            progress=arguments.progress,
        )
        reported = save_report(arguments, done.result, done.export)
        if arguments.json:
            records.append({**done.to_json(), "report": arguments.report, "note": arguments.note})
            continue
        say(f"{source.name}:", *done.result.job.dataset.notes, *(one.text for one in done.findings))
        say_result(done.result, done.export, arguments.progress)
        say(f"Recorded the delivery in {arguments.project}.", *reported)
        say_conclusion(done.result, done.export, arguments.progress)
    if arguments.json:
        say_json(records[0] if len(records) == 1 else {"deliveries": records})
