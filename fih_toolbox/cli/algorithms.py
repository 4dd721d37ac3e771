"""List the algorithms, release rules and border methods, with their sources and options."""

from argparse import ArgumentParser, Namespace
from typing import Any

from fih_toolbox.borders.catalog import METHODS
from fih_toolbox.cli.arguments import add_json
from fih_toolbox.cli.output import complain, say, say_json
from fih_toolbox.hiding.algorithm import Algorithm
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.registry import algorithms, broken_plugins
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.releases.catalog import DEFAULT_RULE, RULES, ReleaseRule

_BUILT_IN = {*(algorithm.name for algorithm in BUILTIN), *RULES}


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    for sentence in broken_plugins():
        complain(sentence)
    if arguments.json:
        say_json(
            {
                "algorithms": [_as_json(algorithm) for algorithm in algorithms().values()],
                "release_rules": [_as_json(rule) for rule in RULES.values()],
                "border_methods": [{"name": name, "summary": summary} for name, summary in METHODS.items()],
                "broken_plugins": broken_plugins(),
            }
        )
        return
    indent = " " * (4 + max(map(len, [*algorithms(), *METHODS])))
    for heading, listed in (
        ("Algorithms that edit rows (fih hide, fih compare)", algorithms()),
        ("Rules that release patterns (fih patterns, fih compare)", RULES),
    ):
        say(heading)
        for name, algorithm in listed.items():
            first, *rest = _describe(algorithm)
            say(f"  {name}".ljust(len(indent)) + first, *(indent + line for line in rest if line))
        say("")
    say("Border methods (fih border, fih compare --borders)")
    say(*(f"  {name}".ljust(len(indent)) + summary for name, summary in METHODS.items()))


def _describe(algorithm: Algorithm | ReleaseRule) -> list[str]:
    mark = ""
    if algorithm.name in (DEFAULT_ALGORITHM, DEFAULT_RULE):
        mark = " (default)"
    elif algorithm.name not in _BUILT_IN:
        mark = " (plugin)"
    options = (
        f"Option {one.name}: {one.help}" + ("" if one.default is None else f" (default {one.default})")
        for one in algorithm.options
    )
    return [
        algorithm.title + mark,
        algorithm.summary,
        algorithm.source and f"Source: {algorithm.source}",
        *options,
    ]


def _as_json(algorithm: Algorithm | ReleaseRule) -> dict[str, Any]:
    return {
        **{key: getattr(algorithm, key) for key in ("name", "title", "summary", "source")},
        "plugin": algorithm.name not in _BUILT_IN,
        "options": [
            {"name": one.name, "type": one.type.__name__, "default": one.default, "help": one.help}
            for one in algorithm.options
        ],
    }
