"""List the frequent, closed or maximal itemsets."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from fih_toolbox.cli.arguments import add_data, add_families, add_output, add_support, hiding_settings
from fih_toolbox.cli.output import clear_progress, say
from fih_toolbox.cli.reading import load_data
from fih_toolbox.model.defaults import KINDS
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.threshold import Threshold

if TYPE_CHECKING:
    from fih_toolbox.model.itemsets import Itemsets
    from fih_toolbox.model.transactions import Transactions

_SHOWN = 1000


def configure(parser: ArgumentParser) -> None:
    add_data(parser)
    add_support(parser)
    parser.add_argument("--kind", choices=KINDS, default="frequent")
    add_families(parser)
    add_output(parser, "write them as .json, .csv or, under any other name, SPMF text", required=False)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.data import at_family_level, mine
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.files.listings.itemsets import check_listing_output, json_chunks, write_listing

    threshold = Threshold.parse(arguments.min_support)
    inputs = paths_among(arguments.data, arguments.families)
    if arguments.output:
        check_listing_output(arguments.output, force=arguments.force, inputs=inputs)
    dataset = load_data(arguments.data, arguments)
    found = mine(dataset, threshold, arguments.kind, **hiding_settings(arguments))
    if arguments.output or arguments.json:
        arguments.progress.report("Sorting the itemsets")
        found = found.by_support()
    if arguments.output:
        write_listing(
            found, arguments.output, force=arguments.force, inputs=inputs, progress=arguments.progress
        )
    if arguments.json:
        clear_progress()
        sys.stdout.buffer.writelines(json_chunks(found, more={"notes": dataset.notes}))
        return
    among = f"{found.min_count:,} of {counted(found.transactions, 'transaction')}"
    say(*dataset.notes, f"{counted(len(found), f'{arguments.kind} itemset')} in at least {among}.")
    if arguments.output:
        say(f"Wrote {arguments.output}.")
    elif len(found):
        _show(found, at_family_level(dataset, arguments.families, arguments.family_column))


def _show(found: "Itemsets", data: "Transactions") -> None:
    top = found.by_support(_SHOWN)
    width = len(f"{top.counts[0]:,}")
    for items, count in zip(top.sets, top.counts, strict=True):
        say(f"  {count:>{width},}  {count / len(data):7.2%}  {data.describe(items)}")
    if len(found) > len(top):
        say(f"These are the {len(top):,} most frequent. Use -o or --json for all.")
