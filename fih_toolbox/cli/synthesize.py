"""Build a synthetic basket file from a release alone, with no other itemset frequent in it."""

from argparse import ArgumentParser, Namespace

from fih_toolbox.cli.arguments import add_json, add_output
from fih_toolbox.cli.output import announce_compiling, say, say_json
from fih_toolbox.releases.catalog import SYNTHESIS_ITEMSETS, SYNTHESIS_SECONDS


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("release", metavar="RELEASE.json", help="what `fih patterns` or `fih mine` wrote")
    add_json(parser)
    add_output(parser, "the synthetic file, with one basket on each line")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the database (default 0)")
    seconds = f"seconds that the search may take (default {SYNTHESIS_SECONDS:g})"
    parser.add_argument("--time-limit", type=float, metavar="S", help=seconds)
    limit = f"refuse more itemsets, with the negative border above pairs (default {SYNTHESIS_ITEMSETS:,})"
    parser.add_argument("--max-itemsets", type=int, default=SYNTHESIS_ITEMSETS, metavar="N", help=limit)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.api.synthesize import check_baskets_output, synthesize

    check_baskets_output(arguments.output, arguments.force, paths_among(arguments.release))
    announce_compiling()
    synthesis = synthesize(
        arguments.release,
        seed=arguments.seed,
        time_limit=arguments.time_limit,
        max_itemsets=arguments.max_itemsets,
        progress=arguments.progress,
    )
    notes = synthesis.save(arguments.output, force=arguments.force, progress=arguments.progress)
    if arguments.json:
        say_json({**synthesis.to_json(), "output": arguments.output, "notes": notes})
    else:
        say(*synthesis.sentences(), *notes, f"Wrote {arguments.output}, and verified it by reading it back.")
