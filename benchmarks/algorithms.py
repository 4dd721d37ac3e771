"""Compare the published algorithms and the border methods on the benchmark cases, at the papers' settings."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from cases import Case, add_case_options, find_cases, markdown_table, write_section

import fih_toolbox as fih
from fih_toolbox.experiments.results import show_figure

PUBLISHED = "ma,cbma,hcba,ilp,mm1,mm2,wba"

#: CPU seconds of Kagklis, Verykios and others' toolbox of 2015, with HiGHS as its solver. 100 is "over 100".
_GAVE_UP = 100
_SECONDS_2015 = {
    case: dict(zip(("ma", "cbma", "hcba", "wba", "mm1", "mm2", "ilp"), seconds, strict=True))
    for case, seconds in {
        "chess-2557-10": (0.3, 44, 100, 100, 0.4, 6.6, 20),
        "mushroom-1625-10": (0.4, 100, 100, 100, 1.8, 35, 4.2),
        "BMS1-51-10": (0.3, 0.6, 0.8, 5.7, 0.3, 0.9, 13),
        "retail-88-10": (1.3, 1.7, 3.2, 100, 7.4, 38, 81),
        "retail-44-10": (1.5, 4.2, 16, 100, 14, 41, 100),
    }.items()
}

Runs = dict[str, dict[str, Any]]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_case_options(parser)
    parser.add_argument("--algorithms", default=PUBLISHED, metavar="A,B", help=f"default {PUBLISHED}")
    parser.add_argument(
        "--time-limit", type=float, metavar="S", help="seconds that a solver or search may take"
    )
    parser.add_argument("--no-borders", action="store_true", help="leave the border methods out")
    arguments = parser.parse_args()
    hidden: list[tuple[Case, Runs]] = []
    revised: list[tuple[Case, Runs]] = []
    for case in find_cases(arguments.only):
        print(case.name, file=sys.stderr)
        problem = (case.load(), case.secrets_path, case.min_count)
        hidden.append(
            (case, _by_name(fih.compare(*problem, arguments.algorithms, time_limit=arguments.time_limit)))
        )
        if not arguments.no_borders:
            revised.append((case, _by_name(fih.compare_borders(*problem))))
    parts = [*_quality(hidden), *_speed(hidden), *_borders(revised)]
    print(text := "\n\n".join(parts))
    if arguments.write:
        write_section("algorithms", text)


def _by_name(comparison: Any) -> Runs:
    for run in comparison.runs:
        if run["error"]:
            raise SystemExit(f"{run[comparison.name_key]} failed: {run['error']}")
    return {run[comparison.name_key]: run for run in comparison.runs}


def _table(results: list[tuple[Case, Runs]], cells: Callable[[Case, Runs], list[str]]) -> str:
    rows = (
        [f"{case.data_name} ({case.min_count:,})", str(case.secret_count), *cells(case, runs)]
        for case, runs in results
    )
    return markdown_table(["Data (σ)", "Secrets", *(f"`{name}`" for name in results[0][1])], rows)


def _marked(runs: Runs, metric: str) -> list[str]:
    best = min(run[metric] for run in runs.values())
    return [
        ("**{}**" if run[metric] == best else "{}").format(show_figure(metric, run[metric]))
        for run in runs.values()
    ]


def _quality(results: list[tuple[Case, Runs]]) -> list[str]:
    def three(_case: Case, runs: Runs) -> list[str]:
        columns = zip(
            runs.values(), _marked(runs, "side_effects"), _marked(runs, "information_loss"), strict=True
        )
        return [
            f"{lost} / {run['seconds']:.2f}{'†' if run['status'] == 'time limit' else ''} / {loss}"
            for run, lost, loss in columns
        ]

    cut_short = any(run["status"] == "time limit" for _, runs in results for run in runs.values())
    return [
        "Side effects / seconds / information loss. The least is bold."
        + (" † marks a run that its time limit cut short." if cut_short else ""),
        _table(results, three),
        "Share of the longest other patterns that is lost:",
        _table(results, lambda _case, runs: _marked(runs, "border_loss")),
    ]


def _speed(results: list[tuple[Case, Runs]]) -> list[str]:
    def ratios(case: Case, runs: Runs) -> list[str]:
        cells = []
        for name, run in runs.items():
            old, new = _SECONDS_2015[case.name].get(name), run["seconds"]
            over = "> " if old == _GAVE_UP else ""
            cells.append(f"{over}{old} → {new:.3f} ({over}{old / new:,.0f}×)" if old else "")
        return cells

    timed = [(case, runs) for case, runs in results if case.name in _SECONDS_2015]
    caption = "The 2015 toolbox's CPU seconds, as recorded once, against each algorithm's own step here:"
    return [caption, _table(timed, ratios)] if timed else []


def _borders(results: list[tuple[Case, Runs]]) -> list[str]:
    def both(_case: Case, runs: Runs) -> list[str]:
        return list(map(" / ".join, zip(_marked(runs, "seconds"), _marked(runs, "peak_bytes"), strict=True)))

    caption = "The border methods' seconds / peak memory, each with the mining that it needs:"
    return [caption, _table(results, both)] if results else []


if __name__ == "__main__":
    main()
