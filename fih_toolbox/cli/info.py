"""Show the size of a file and how it is read."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from fih_toolbox.cli.arguments import add_data
from fih_toolbox.cli.output import say, say_json, say_table
from fih_toolbox.cli.reading import load_data


def configure(parser: ArgumentParser) -> None:
    add_data(parser)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.data import info

    found = info(load_data(arguments.data, arguments))
    if arguments.json:
        say_json(asdict(found))
        return
    say(*found.notes)
    say_table(
        [
            ("Layout", found.layout),
            ("Transactions", f"{found.transactions:,}"),
            ("Items", f"{found.items:,}"),
            ("Item occurrences", f"{found.occurrences:,}"),
            ("Longest transaction", f"{found.longest:,}"),
        ]
    )
