"""Compare algorithms, or border methods, on the same problems.

It exports no data, so it defaults to the papers' settings: no margin, and true counts in a release.
"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from fih_toolbox.borders.catalog import METHODS
from fih_toolbox.cli.arguments import (
    add_data,
    add_hide_below,
    add_output,
    add_run_settings,
    add_secrets,
    add_support,
    hiding_settings,
)
from fih_toolbox.cli.output import complain, say, say_json
from fih_toolbox.cli.reading import load_data
from fih_toolbox.experiments.results import (
    COMPARED,
    DRAW_REPEATS,
    Comparison,
    Interrupted,
    drop_outs,
    left_open,
)
from fih_toolbox.hiding.registry import algorithms, broken_plugins
from fih_toolbox.model.errors import HidingError, InputError, OutputError
from fih_toolbox.model.phrases import counted

if TYPE_CHECKING:
    from fih_toolbox.api.shareable import Shareable
    from fih_toolbox.files import Dataset


def configure(parser: ArgumentParser) -> None:
    add_data(parser)
    secrets = parser.add_mutually_exclusive_group(required=True)
    add_secrets(secrets, required=False)
    secrets.add_argument(
        "--scenarios", metavar="FILE", help="one run on each line, with its secrets separated by ;"
    )
    secrets.add_argument("--draw", metavar="N,N", help="draw this many random secrets, such as 10,20,50")
    add_support(parser, ", or a range START:END:STEP")
    entrants = parser.add_mutually_exclusive_group()
    names = f"any that `fih algorithms` lists, or all (default {','.join(COMPARED)})"
    entrants.add_argument("--algorithms", metavar="A,B", help=names)
    methods = f"compare border methods instead, on time and memory (default {','.join(METHODS)})"
    entrants.add_argument("--borders", nargs="?", const=",".join(METHODS), metavar="M,M", help=methods)
    other = "another tool's sanitized file, to score beside the algorithms; it can be repeated"
    parser.add_argument("--sanitized", action="append", default=[], metavar="FILE", help=other)
    option = "one of an algorithm's own options, which `fih algorithms` lists"
    parser.add_argument("--option", action="append", default=[], metavar="A.NAME=VALUE", help=option)
    repeats = f"runs of each, a seed apart (default {DRAW_REPEATS} with --draw, else 1)"
    parser.add_argument("--repeats", type=int, metavar="N", help=repeats)
    add_run_settings(parser, margin="0")
    add_hide_below(parser)
    witness = "release safe counts and not the true ones, as `fih patterns` does"
    parser.add_argument("--witness", action="store_true", help=witness)
    parser.add_argument("--chart", metavar="PNG", help="charts of each metric, as .png, .svg or .pdf")
    parser.add_argument("--metric", metavar="NAME", help="chart this metric alone, such as side_effects")
    parser.add_argument("--size", type=_size, metavar="WxH", help="of each figure in pixels, such as 640x400")
    parser.add_argument(
        "--lattice", metavar="PNG", help="the original's lattice and each result's, as .png, .svg or .pdf"
    )
    aligned = "a table of the original, the ideal and each result's positive border"
    parser.add_argument("--achieved", metavar="CSV", help=aligned)
    add_output(parser, "a CSV file with a row for each run; it names the secrets", required=False)


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)):
        raise ArgumentTypeError(f"give a width and a height, such as 640x400, not {text}")
    return int(found[1]), int(found[2])


def _check(arguments: Namespace) -> None:
    """Refuse now what would otherwise be refused after the work."""
    from fih_toolbox.api.keywords import paths_among
    from fih_toolbox.experiments.plan import read_thresholds
    from fih_toolbox.figures.charts.run_charts import check_metrics
    from fih_toolbox.figures.saving import check_figure_output, check_size
    from fih_toolbox.files import check_table_output

    thresholds = read_thresholds(arguments.min_support)
    of_borders = arguments.borders is not None
    draws_results = arguments.lattice or arguments.achieved
    if of_borders and (draws_results or arguments.sanitized):
        raise InputError("Border methods hide nothing, so they have no results to set side by side.")
    if draws_results and (
        len(thresholds) > 1 or not arguments.sensitive or arguments.repeats not in (None, 1)
    ):
        raise InputError("Lattices and borders need one support and one list of secrets, with no repeats.")
    figures = [path for path in (arguments.chart, arguments.lattice) if path]
    tables = [path for path in (arguments.output, arguments.achieved) if path]
    if (arguments.metric and not arguments.chart) or (arguments.size and not figures):
        raise InputError("A metric or a size is given, but no figure to draw.")
    check_metrics(filter(None, [arguments.metric]), of_borders)
    check_size(arguments.size)
    lists = arguments.sensitive, arguments.scenarios, arguments.families
    inputs = paths_among(arguments.data, *lists, *arguments.sanitized)
    for path in figures:
        check_figure_output(path, arguments.force, inputs)
    outputs = [Path(path).resolve() for path in (*figures, *tables)]
    if twice := [path for path in outputs if outputs.count(path) > 1]:
        raise OutputError(f"Two outputs cannot both be {twice[0].name}.")
    for path in tables:
        check_table_output(path, force=arguments.force, inputs=inputs)


def run(arguments: Namespace) -> None:
    _check(arguments)
    for sentence in broken_plugins():
        complain(sentence)
    dataset = load_data(arguments.data, arguments)
    results: list[Shareable] = []
    try:
        comparison = _compare(dataset, arguments, results)
    except Interrupted as interrupted:
        if interrupted.comparison.runs:
            _hand_over(interrupted.comparison, results, dataset, arguments)
        raise
    _hand_over(comparison, results, dataset, arguments)
    if all(run["error"] for run in comparison.runs):
        raise HidingError("Every run failed.")


def _compare(dataset: "Dataset", arguments: Namespace, results: list["Shareable"]) -> Comparison:
    """`results` gets those that are still to be drawn."""
    from fih_toolbox.api.compare import compare, compare_borders
    from fih_toolbox.releases.catalog import RULES

    secrets = {"sensitive": arguments.sensitive, "scenarios": arguments.scenarios, "draw": arguments.draw}
    sweep = {**secrets, "min_support": arguments.min_support, "repeats": arguments.repeats}
    if arguments.borders is not None:
        limits = {"seed": arguments.seed, "max_itemsets": arguments.max_itemsets}
        return compare_borders(
            dataset, methods=arguments.borders, progress=arguments.progress, **sweep, **limits
        )
    options: dict[str, dict[str, str]] = {}
    for text in arguments.option:
        key, equals, value = text.partition("=")
        algorithm, _, name = key.rpartition(".")
        if not (algorithm and equals):
            raise InputError(f"An option is ALGORITHM.NAME=VALUE, such as ilp.time_limit=5, not {text}.")
        options.setdefault(algorithm.lower(), {})[name.replace("-", "_")] = value
    chosen = arguments.algorithms
    if chosen == "all":
        chosen = [*algorithms(), *RULES]
    return compare(
        dataset,
        algorithms=chosen,
        sanitized=arguments.sanitized,
        on_result=results.append if arguments.lattice or arguments.achieved else None,
        witness=arguments.witness,
        time_limit=arguments.time_limit,
        options=options,
        exposure=arguments.json,
        **sweep,
        **hiding_settings(arguments),
    )


def _hand_over(
    comparison: Comparison, results: list["Shareable"], dataset: "Dataset", arguments: Namespace
) -> None:
    """A closed pipe must not cost the files, nor a full disk the tables."""
    for run in {(run[comparison.name_key], run["error"]): run for run in comparison.runs}.values():
        if run["error"]:
            complain(f"{run[comparison.name_key]} failed at {run['min_count']:,}: {run['error']}")
    written = []
    try:
        if arguments.output:
            comparison.save(arguments.output, force=arguments.force)
            written.append(f"Wrote {arguments.output}. It names the secrets.")
        if arguments.chart:
            from fih_toolbox.figures.saving import save_comparison_chart

            save_comparison_chart(
                comparison.chart_runs(),
                comparison.x_key,
                arguments.chart,
                arguments.force,
                comparison.inputs,
                metric=arguments.metric,
                size=arguments.size,
            )
            written.append(f"Wrote {arguments.chart}.")
        if arguments.lattice and results:
            from fih_toolbox.figures.lattice.public import save_lattice

            save_lattice(results, arguments.lattice, size=arguments.size, force=arguments.force)
            written.append(f"Wrote {arguments.lattice}. It shows the secrets.")
        if arguments.achieved and results:
            from fih_toolbox.api.aligned import aligned_borders

            aligned_borders(results).save(arguments.achieved, force=arguments.force)
            written.append(f"Wrote {arguments.achieved}. It can show the secrets.")
    finally:
        if arguments.json:
            say_json({**comparison.to_json(), "notes": dataset.notes})
        else:
            say(
                *dataset.notes,
                *(table + "\n" for table in comparison.tables()),
                *_legend(comparison),
                *written,
            )


def _legend(comparison: Comparison) -> list[str]:
    runs = comparison.runs
    lines = ["Lower is better, and * marks the best."]
    repeats = max(run["repeat"] for run in runs)
    if repeats > 1:
        lines.append(f"Figures are the mean ± standard deviation of {repeats:,} repeats.")
    if len({run.get("is_release") for run in runs}) > 1:
        lines.append("Release rules share patterns and not rows, so they are ranked apart.")
    if any(map(left_open, runs)):
        lines.append("A file that does not hide every secret is not ranked.")
    if dropped := drop_outs(runs):
        lines.append(dropped)
    if not comparison.finished:
        lines.append(f"Only {len(runs):,} of {counted(comparison.planned, 'run')} had finished.")
        lines.append("A mean over fewer repeats than its neighbours' is not ranked.")
    return lines
