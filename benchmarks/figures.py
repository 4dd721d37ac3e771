"""Time the lattice, the charts and the report: python benchmarks/figures.py [FOLDER]

FOLDER holds data/benchmark and cases. Refocusing is building a scene, sending it, laying it out and painting
it, at the size that it has in a 1366×768 window.
"""

import os
import pickle
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import fih_toolbox as fih
from fih_toolbox.experiments.results import OF_ALGORITHMS
from fih_toolbox.figures.charts.run_charts import comparison_chart
from fih_toolbox.figures.lattice.build import lattice_scene

CASES = ("mushroom-1625-10", "retail-44-50", "BMS2-39-50")
FOCUSES = 9


def milliseconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return 1000 * (time.perf_counter() - began)


def refocus_row(name, result, view):
    problem = result.job.problem

    def refocus(focus):
        scene = lattice_scene(problem.data, problem.frequent, problem, right=result, focus=focus)
        view.set_scene(pickle.loads(pickle.dumps(scene)))
        view.grab()

    _ = result.metrics
    first = milliseconds(refocus, None)
    picks = np.random.default_rng(0).integers(len(problem.frequent), size=FOCUSES)
    times = [milliseconds(refocus, problem.data.named(problem.frequent.sets[k])) for k in picks]
    cells = (len(problem.frequent), first, statistics.median(times), max(times))
    print(f"| {name} |", *(f"{cell:,.0f} |" for cell in cells))


def one_basket(items, extra):
    """A lattice of 2^items - 1 itemsets, and nearly 2^extra more."""
    rows = [[f"item {k}" for k in range(items)]] * 3 + [[f"other {k}" for k in range(extra)]] * 2
    return fih.hide(rows, [["item 0", "item 1", "item 2"]], 2, "mm1", margin=0)


def longest_stall(application, view, chart):
    stalls = [milliseconds(view.set_chart, chart)]
    while not view.plots.is_drawn:
        stalls.append(milliseconds(application.processEvents))
    return max(*stalls, milliseconds(application.processEvents))


def sweep(seed):
    rng = np.random.default_rng(seed)
    runs = [
        {"algorithm": name, "min_count": x, **{key: rng.random() for key in OF_ALGORITHMS}}
        for name in ("ma", "cbma", "hcba", "wba", "mm1", "mm2", "ilp", "least-loss")
        for x in range(50, 150, 10)
        for _ in range(3)
    ]
    return comparison_chart(runs, "min_count")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    import fih_toolbox.figures.charts.line_plots  # noqa: F401  # The window loads it ahead; window.py times that.
    from fih_toolbox.figures.charts.view import ChartView
    from fih_toolbox.figures.lattice.view import LatticeView

    folder = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared")
    application, view, charts = QApplication([]), LatticeView(), ChartView()
    for widget in (view, charts):
        widget.resize(1040, 340)
        widget.show()
    warm = one_basket(9, 1).job.problem
    lattice_scene(warm.data, warm.frequent, warm)
    print("| Lattice | Itemsets | First scene (ms) | Refocus, median (ms) | Refocus, worst (ms) |")
    print("|---|--:|--:|--:|--:|")
    for case in CASES:
        name, count, _ = case.split("-")
        data = fih.load(next((folder / "data" / "benchmark").glob(f"{name}.*")))
        result = fih.hide(data, folder / "cases" / f"{case}.txt", count, "mm1", margin=0)
        refocus_row(case, result, view)
    for items, extra in ((19, 17), (22, 20)):
        refocus_row(f"Baskets of {items} and {extra}", one_basket(items, extra), view)

    print("\n| Task | Milliseconds |\n|---|--:|")
    for seed, which in enumerate(("first", "later")):
        stall = longest_stall(application, charts, sweep(seed))
        print(f"| Longest stall for the {which} sweep chart of 8 algorithms | {stall:,.0f} |")
    pairs = [one.items for one in result.job.problem.frequent if len(one.items) == 2][:1000]
    many = fih.hide(data, pairs, count, "mm1", margin=0)
    with tempfile.TemporaryDirectory() as output:
        for run in (result, many):
            _ = run.exposure, run.metrics
            secrets = len(run.job.problem.secrets)
            took = milliseconds(fih.report, run, Path(output) / f"{secrets}.pdf")
            print(f"| Report on {name} with {secrets:,} secrets | {took:,.0f} |")


if __name__ == "__main__":
    main()
