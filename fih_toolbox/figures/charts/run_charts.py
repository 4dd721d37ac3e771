"""Charts that compare runs. A run is a flat dict, as `to_json()` gives it."""

import statistics
from collections.abc import Iterable, Mapping, Sequence

from fih_toolbox.evaluation.scores import TITLES, show_metric
from fih_toolbox.experiments.results import (
    MEASURE_TITLES,
    OF_ALGORITHMS,
    OF_BORDERS,
    SHARES,
    RunRecord,
    by_name,
    drop_outs,
    left_open,
    name_key,
    show_figure,
)
from fih_toolbox.figures.charts.values import Bar, BarRow, Bars, LineChart, Plot, Point
from fih_toolbox.model.errors import InputError

CHARTED = ("side_effects", "information_loss", "items_deleted", "seconds")
X_TITLES = {"min_count": "Minimum support (transactions)", "secret_count": "Number of secrets"}

_UNITS = {**dict.fromkeys(SHARES, (" (%)", 100.0)), "peak_bytes": (" (MiB)", 2**-20)}


def metric_bars(runs: Iterable[RunRecord], keys: Sequence[str] = CHARTED) -> Bars:
    """A row for each algorithm. Several runs of one give their mean and standard deviation."""
    groups = by_name(runs)
    columns = [[_summary(own, key) for own in groups.values()] for key in keys]
    # A release changes no row, so it is ranked only against other releases.
    kinds = [any(_is_release(run) for run in own) for own in groups.values()]
    # A mean that lacks a failed repeat is over other draws than its rivals', so it is not ranked.
    ranked = [not any(left_open(run) or run.get("error") for run in own) for own in groups.values()]
    rows = []
    for at, (name, own) in enumerate(groups.items()):
        bars = []
        for key, column in zip(keys, columns, strict=True):
            if (found := column[at]) is None:
                bars.append(Bar(None, "failed" if all(run.get("error") for run in own) else "n/a"))
                continue
            rivals = zip(column, kinds, ranked, strict=True)
            means = [one[0] for one, kind, is_ranked in rivals if one and kind == kinds[at] and is_ranked]
            is_best = ranked[at] and found[0] == min(means) < max(means)
            bars.append(Bar(found[0], _shown(key, found[0]), found[1], is_best))
        rows.append(BarRow(name, name, tuple(bars)))
    repeated = any(len(own) > 1 for own in groups.values())
    note = "Lower is better; the best is bold."
    if 0 < sum(kinds) < len(kinds):
        note += " Releases are ranked apart."
    note += _remarks(groups, repeated)
    return Bars("Comparison", note, tuple(MEASURE_TITLES[key] for key in keys), tuple(rows))


def comparison_chart(
    runs: Iterable[RunRecord], x_key: str, keys: Sequence[str] | None = None
) -> Bars | LineChart:
    """Each measure against `x_key`, or bars if that has one value."""
    if x_key not in X_TITLES:
        raise InputError(f"A chart runs along {' or '.join(X_TITLES)}, not {x_key!r}.")
    runs = list(runs)
    of_borders = any("method" in run for run in runs)
    keys = keys or (OF_BORDERS if of_borders else OF_ALGORITHMS)
    check_metrics(keys, of_borders)
    xs, groups = sorted({run[x_key] for run in runs if run.get(x_key) is not None}), by_name(runs)
    if len(xs) < 2:
        return metric_bars(runs, keys)
    plots = []
    for key in keys:
        unit, scale = _UNITS.get(key, ("", 1))
        series = {}
        for name, own in groups.items():
            found = {x: _summary([run for run in own if run.get(x_key) == x], key) for x in xs}
            if points := tuple(_point(key, x, *one, scale) for x, one in found.items() if one):
                series[name] = points
        plots.append(Plot(MEASURE_TITLES[key] + unit, series))
    repeated = len(runs) > len({(run[name_key(run)], run.get(x_key)) for run in runs})
    note = "Lower is better." + _remarks(groups, repeated)
    return LineChart("Comparison", note, X_TITLES[x_key], tuple(groups), tuple(plots))


def _point(key: str, x: float, mean: float, spread: float, scale: float) -> Point:
    text = f"{_shown(key, mean)} ± {_shown(key, spread)}" if spread else _shown(key, mean)
    return Point(x, mean * scale, spread * scale, text)


def check_metrics(keys: Iterable[str], of_borders: bool) -> None:
    known = OF_BORDERS if of_borders else tuple(TITLES)
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f"There is no metric {unknown[0]!r} to chart. Choose from {', '.join(known)}.")


def _is_release(run: RunRecord) -> bool:
    return run.get("side_effects") is not None and run.get("items_deleted") is None


def _summary(runs: Iterable[RunRecord], key: str) -> tuple[float, float] | None:
    values = [run[key] for run in runs if run.get(key) is not None and not run.get("error")]
    if not values:
        return None
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else 0.0


def _shown(key: str, value: float) -> str:
    if key == "peak_bytes":
        return f"{value / 2**20:,.1f} MiB" if value >= 2**20 else f"{value / 2**10:,.0f} KiB"
    return show_metric(key, value) if key == "seconds" else show_figure(key, value)


def _remarks(groups: Mapping[str, list[RunRecord]], repeated: bool) -> str:
    text = (" Mean ± standard deviation." if repeated else "") + _failures(groups)
    if leaking := [name for name, own in groups.items() if any(map(left_open, own))]:
        text += f" Secrets are left open by {', '.join(leaking)}."
    return f"{text} {drop_outs(run for own in groups.values() for run in own)}".rstrip()


def _failures(groups: Mapping[str, Sequence[RunRecord]]) -> str:
    failed = {name: sum(bool(run.get("error")) for run in own) for name, own in groups.items()}
    listed = ", ".join(f"{name} ({count} of {len(groups[name])})" for name, count in failed.items() if count)
    return f" Failed runs are left out: {listed}." if listed else ""
