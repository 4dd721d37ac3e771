"""Release the frequent patterns with their counts, less the secrets and whatever gives them away."""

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
from fih_toolbox.cli.reporting import add_report, check_report, save_report, say_conclusion
from fih_toolbox.model.phrases import counted
from fih_toolbox.model.threshold import Threshold
from fih_toolbox.releases.catalog import DEFAULT_RULE, RULES


def configure(parser: ArgumentParser) -> None:
    add_data(parser)
    add_secrets(parser)
    add_support(parser)
    add_output(parser, "the release, as .json, .csv or, under any other name, SPMF text")
    rule = f"the rule that removes patterns (default {DEFAULT_RULE})"
    parser.add_argument("--algorithm", type=str.lower, choices=RULES, default=DEFAULT_RULE, help=rule)
    unsafe = "release the true counts, although they can prove a secret frequent, and list such proofs"
    parser.add_argument("--as-published", action="store_true", help=unsafe)
    add_hiding_settings(parser)
    add_report(parser)


def run(arguments: Namespace) -> None:
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.api.release import patterns
    from fih_toolbox.files.listings.itemsets import check_listing_output

    threshold = Threshold.parse(arguments.min_support)
    inputs = paths_among(arguments.data, arguments.sensitive, arguments.keep, arguments.families)
    check_listing_output(arguments.output, arguments.force, inputs)
    check_report(arguments, inputs)
    dataset = load_data(arguments.data, arguments)
    release = patterns(
        dataset,
        arguments.sensitive,
        threshold,
        arguments.algorithm,
        as_published=arguments.as_published,
        time_limit=arguments.time_limit,
        **hiding_settings(arguments),
    )
    arguments.progress.report("Measuring the release")
    metrics = release.metrics
    export = release.save(arguments.output, force=arguments.force, progress=arguments.progress)
    reported = save_report(arguments, release, export)
    if arguments.json:
        say_json({**release.to_json(), "output": arguments.output, "notes": list(dataset.notes)})
        return
    data = dataset.transactions
    say(
        *dataset.notes,
        f"Frequent means in at least {release.min_count:,} of {counted(len(data), 'transaction')}.",
    )
    say(*release.sentences())
    say(*(f"Could not keep {data.describe(itemset)}." for itemset in release.outcome.lost_keeps))
    say_metrics(metrics)
    say(f"Wrote {arguments.output}, and verified it by reading it back.", *reported)
    say_conclusion(release, export, arguments.progress)
