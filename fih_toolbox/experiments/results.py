"""The runs of a comparison: their means and spreads, their table and their CSV."""

import json
import os
import statistics
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fih_toolbox import files
from fih_toolbox.evaluation.scores import TITLES, show_metric
from fih_toolbox.model.phrases import counted

RunRecord = dict[str, Any]

FORMAT_VERSION = 1
#: The algorithms that run when none is named. Each takes seconds at most.
COMPARED = ("least-loss", "ma", "cbma", "hcba", "mm1", "mm2", "wba")
DRAW_REPEATS = 5
#: The status of a run that gave no result. Its `error` says why.
FAILED = "failed"

#: What tables and charts show unless asked for more.
OF_ALGORITHMS = (
    "side_effects",
    "information_loss",
    "border_loss",
    "items_deleted",
    "rows_changed",
    "seconds",
)
OF_BORDERS = ("seconds", "peak_bytes")
SHARES = ("information_loss", "border_loss", "dissimilarity")
_SETTING = ("min_count", "scenario", "secret_count")
MEASURE_TITLES = {**TITLES, "peak_bytes": "Peak memory"}


class Figure(NamedTuple):
    mean: float
    spread: float | None  #: The sample standard deviation, given two runs or more.
    best: bool


@dataclass(frozen=True)
class Entry:
    """One entrant's repeats, at one threshold and on one scenario or number of secrets."""

    min_count: int
    scenario: int | None
    secret_count: int
    name: str
    runs: tuple[RunRecord, ...]
    figures: dict[str, Figure]  #: By metric, over the runs that did not fail.

    @property
    def status(self) -> str:
        """Each status of the runs, with its count where they differ."""
        found = [left_open(run) or run["status"] for run in self.runs]
        if len(set(found)) == 1:
            return found[0]
        return ", ".join(f"{found.count(status)} {status}" for status in dict.fromkeys(found))


@dataclass(eq=False, repr=False)
class Comparison:
    """`runs` has a flat dict for each run. They name the secrets."""

    runs: list[RunRecord] = field(default_factory=list)
    planned: int = 0  #: How many runs there are when none is cut off.
    inputs: tuple[Path, ...] = ()  #: Files that no output may replace.

    def __repr__(self) -> str:
        return "\n\n".join(self.tables()) or "<no runs>"

    @property
    def finished(self) -> bool:
        return len(self.runs) == self.planned

    @property
    def name_key(self) -> str:
        return name_key(self.runs[0]) if self.runs else "algorithm"

    @property
    def x_key(self) -> str:
        """What a chart of these runs goes along."""
        return "min_count" if len({run["min_count"] for run in self.runs}) > 1 else "secret_count"

    def chart_runs(self) -> list[RunRecord]:
        """The runs, renamed so that a chart along `x_key` does not average different secrets together."""
        lists = {(run["scenario"], run["secret_count"]) for run in self.runs}
        if len(lists) < 2 or (self.x_key == "secret_count" and len({n for _, n in lists}) == len(lists)):
            return self.runs
        # A chart picks a line's colour and marker by its name's first word.
        key = self.name_key
        tags = [
            f"#{run['scenario']}" if run["scenario"] else _secrets_of(None, run["secret_count"])
            for run in self.runs
        ]
        return [{**run, key: f"{run[key]}/{tag}"} for run, tag in zip(self.runs, tags, strict=True)]

    def summary(self) -> list[Entry]:
        """Lower is better. Rules that release patterns are ranked apart from algorithms that edit rows.

        An entrant that failed or missed one of the repeats is not ranked, since its mean is over other draws.
        Nor is a file that leaves a secret open.
        """
        metrics, lines = OF_BORDERS if self.name_key == "method" else tuple(TITLES), []
        for setting, runs in _grouped(self.runs, _SETTING).items():
            for kind in _grouped(runs, ("is_release",)).values():
                entrants = by_name(kind)
                repeats = len({run["repeat"] for run in kind})
                columns = {metric: _figures(entrants.values(), metric, repeats) for metric in metrics}
                for k, (name, own) in enumerate(entrants.items()):
                    figures = {metric: one for metric, column in columns.items() if (one := column[k])}
                    lines.append(Entry(setting[0], setting[1], setting[2], name, tuple(own), figures))
        return lines

    def tables(self) -> list[str]:
        """A table for each threshold and scenario or number of secrets, with * on the best of each column."""
        metrics: tuple[str, ...] = OF_BORDERS if self.name_key == "method" else OF_ALGORITHMS
        if any("lost_rules" in run for run in self.runs):
            metrics = ("lost_rules", "ghost_rules", *metrics)
        if any(run.get("ghosts") for run in self.runs):
            metrics = (*metrics, "ghosts")
        blocks: dict[str, list[list[str]]] = {}
        for line in self.summary():
            heading = f"Threshold {line.min_count:,}, {_secrets_of(line.scenario, line.secret_count)}"
            header = [self.name_key.title(), *(MEASURE_TITLES[metric] + " " for metric in metrics), "Status"]
            cells = (_cell(metric, line.figures.get(metric)) for metric in metrics)
            blocks.setdefault(heading, [header]).append([line.name, *cells, line.status])
        return ["\n".join([heading, *_aligned(rows)]) for heading, rows in blocks.items()]

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write a table with a row a run. Lists, such as the secrets, are written as JSON.

        Args:
            path: Where to write. Its ending picks the format.
            force: Replace an existing file, unless it is an input.
        """
        rows = [{"format_version": FORMAT_VERSION, **run} for run in self.runs]
        last = ("error", "secrets")
        keys = dict.fromkeys(key for row in rows for key in row if key not in ("exposure", *last))
        header = [*keys, *last]
        cells = ([_csv_cell(row.get(key)) for key in header] for row in rows)
        files.write_table(path, header, cells, force=force, inputs=self.inputs)

    def to_json(self) -> dict[str, Any]:
        """What `fih compare --json` prints."""
        summary = [
            {
                self.name_key: line.name,
                **{key: getattr(line, key) for key in _SETTING},
                "runs": len(line.runs),
                **{metric: figure._asdict() for metric, figure in line.figures.items()},
            }
            for line in self.summary()
        ]
        return {
            "format_version": FORMAT_VERSION,
            "finished": self.finished,
            "runs": self.runs,
            "summary": summary,
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a comparison. `comparison` has the runs that had finished."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(f"{len(comparison.runs):,} finished runs are in this exception's `comparison`")
        self.comparison = comparison


def name_key(run: RunRecord) -> str:
    """Under which it names its border method or its algorithm."""
    return "method" if "method" in run else "algorithm"


def by_name(runs: Iterable[RunRecord]) -> dict[str, list[RunRecord]]:
    groups: dict[str, list[RunRecord]] = {}
    for run in runs:
        groups.setdefault(run[name_key(run)], []).append(run)
    return groups


def left_open(run: RunRecord) -> str:
    """Empty unless it fails to hide a secret, as only another tool's file can."""
    failures = run.get("hiding_failures")
    return f"{counted(failures, 'secret')} not hidden" if failures else ""


def drop_outs(runs: Iterable[RunRecord]) -> str:
    """Where secrets need no hiding, since they are rare already. Empty if every run had all to hide."""
    measured = [run for run in runs if run.get("secrets_to_hide") is not None]
    sentences = []
    for (scenario, total), own in _grouped(measured, ("scenario", "secret_count")).items():
        first_at: dict[int, int] = {}
        for run in sorted(own, key=lambda run: run["min_count"]):
            if run["secrets_to_hide"] < total:
                first_at.setdefault(run["secrets_to_hide"], run["min_count"])
        if first_at:
            steps = ", ".join(
                f"{left or 'none'} from a support of {count:,}" for left, count in first_at.items()
            )
            sentences.append(f"Still to hide, of {_secrets_of(scenario, total)}: {steps}.")
    return " ".join(sentences)


def _grouped(runs: Iterable[RunRecord], keys: Sequence[str]) -> dict[tuple[Any, ...], list[RunRecord]]:
    groups: dict[tuple[Any, ...], list[RunRecord]] = {}
    for run in runs:
        groups.setdefault(tuple(run.get(key) for key in keys), []).append(run)
    return groups


def _figures(entrants: Collection[list[RunRecord]], metric: str, repeats: int) -> list[Figure | None]:
    samples = [[run[metric] for run in runs if run.get(metric) is not None] for runs in entrants]
    competes = [
        len(values) == repeats and not any(map(left_open, runs))
        for values, runs in zip(samples, entrants, strict=True)
    ]
    ranked = [
        statistics.fmean(values) for values, is_ranked in zip(samples, competes, strict=True) if is_ranked
    ]
    best = min(ranked) if ranked and min(ranked) < max(ranked) else None
    return [
        Figure(
            statistics.fmean(values),
            statistics.stdev(values) if len(values) > 1 else None,
            is_ranked and statistics.fmean(values) == best,
        )
        if values
        else None
        for values, is_ranked in zip(samples, competes, strict=True)
    ]


def _secrets_of(scenario: int | None, count: int) -> str:
    secrets = counted(count, "secret")
    return secrets if scenario is None else f"scenario {scenario} ({secrets})"


def show_figure(metric: str, value: float) -> str:
    if metric == "peak_bytes":
        return f"{value / 2**20:,.2f} MiB"
    if metric == "seconds":
        return f"{value:.3f}"
    if metric in SHARES:
        return show_metric(metric, value)
    return show_metric(metric, round(value) if value >= 100 or value % 1 == 0 else round(value, 1))


def _cell(metric: str, figure: Figure | None) -> str:
    if figure is None:
        return "n/a "
    spread = "" if figure.spread is None else f" ± {show_figure(metric, figure.spread)}"
    return show_figure(metric, figure.mean) + spread + ("*" if figure.best else " ")


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), status])
        for name, *cells, status in rows
    ]


def _csv_cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple | dict) else value
