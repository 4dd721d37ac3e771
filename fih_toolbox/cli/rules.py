"""List the association rules, with their support, confidence and lift."""

import sys
from argparse import ArgumentParser, Namespace

from fih_toolbox.cli.arguments import (
    add_confidence,
    add_data,
    add_families,
    add_output,
    add_support,
    hiding_settings,
)
from fih_toolbox.cli.output import clear_progress, say
from fih_toolbox.cli.reading import load_data
from fih_toolbox.model.phrases import counted

_SHOWN = 1000


def configure(parser: ArgumentParser) -> None:
    add_data(parser)
    add_support(parser)
    add_confidence(parser, "the least confidence", required=True)
    parser.add_argument("--one-item", action="store_true", help="only rules with one item on the right")
    add_families(parser)
    add_output(parser, "write them as .json, .csv, .tsv, .xlsx or .parquet", required=False)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.data import at_family_level, rules
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.files.listings.rules import check_rules_output, rules_json, write_rules

    inputs = paths_among(arguments.data, arguments.families)
    if arguments.output:
        check_rules_output(arguments.output, arguments.force, inputs)
    dataset = load_data(arguments.data, arguments)
    settings = hiding_settings(arguments)
    found = rules(dataset, arguments.min_support, one_item=arguments.one_item, **settings).by_confidence()
    if arguments.output:
        write_rules(found, arguments.output, arguments.force, inputs, arguments.progress)
    if arguments.json:
        clear_progress()
        sys.stdout.buffer.writelines(rules_json(found, {"notes": dataset.notes}))
        return
    among = f"{found.frequent.min_count:,} of {counted(len(dataset), 'transaction')}"
    say(*dataset.notes, f"{counted(len(found), 'rule')} in at least {among}.")
    if arguments.output:
        say(f"Wrote {arguments.output}.")
    elif len(found):
        data = at_family_level(dataset, arguments.families, arguments.family_column)
        top = found.take(slice(_SHOWN))
        say(f"  {'Count':>9}  Confidence   Lift  Rule")
        for k, rule in enumerate(top):
            left, right = (
                ", ".join(data.labels[item] for item in top.frequent.sets[side[k]])
                for side in (top.left, top.right)
            )
            say(f"  {rule.count:>9,}  {rule.confidence:10.1%} {rule.lift:6.2f}  {left} -> {right}")
        if len(found) > len(top):
            say(f"These are the {len(top):,} most confident. Use -o or --json for all.")
