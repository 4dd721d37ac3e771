import csv
import json
import statistics
import weakref

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.experiments import run as sweeping
from fih_toolbox.experiments.plan import read_thresholds
from fih_toolbox.figures.charts.run_charts import metric_bars

_RNG, _ITEMS = np.random.default_rng(0), np.array(list("abcdefghi"))
ROWS = [row for _ in range(100) if (row := _ITEMS[_RNG.random(9) < 0.6].tolist())]
SECRETS = [["a", "b"], ["c", "d", "e"]]


def everything(problem, options, progress):
    """Deletes a victim from every row that holds a secret."""
    return problem.deletions(
        problem.holders.items, problem.victims.items[problem.victims.offsets[problem.holders.owners]]
    )


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.dat").write_text("\n".join(map(" ".join, ROWS)))
    (tmp_path / "secrets.txt").write_text("a b\nc d e\n")
    (tmp_path / "scenarios.txt").write_text("a b; c d e\nf g;h i\na c\n")
    return lambda line: main(["compare", "data.dat", *line.split()])


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("10:30:10", [10, 20, 30]),
        ("30:10:15", [30, 15]),
        ("5:5:1", [5]),
        ("0.07:0.1:0.01", [7, 8, 9, 10]),
        ("0,5%:1,5%:0,5%", [1, 1, 2]),
        ("1/3:1.0:1/3", [34, 67, 100]),
    ],
)
def test_ranges_are_exact_and_each_step_reads_back(text, counts):
    thresholds = read_thresholds(text)
    assert [threshold.count(100) for threshold in thresholds] == counts
    assert [read_thresholds(str(threshold))[0].value for threshold in thresholds] == [
        t.value for t in thresholds
    ]


def test_each_run_is_what_hide_gives_from_its_own_record():
    found = fih.compare(
        ROWS, draw=[2, 4], min_support="12:20:8", algorithms="hcba,wba,mm2", repeats=2, seed=5, margin=3
    )
    assert found.finished and len(found.runs) == 2 * 2 * 3 * 2
    assert {(run["repeat"], run["seed"]) for run in found.runs} == {(1, 5), (2, 6)}
    for run in found.runs:
        again = fih.hide(
            ROWS, run["secrets"], run["min_support"], run["algorithm"], margin=3, seed=run["seed"]
        )
        assert {**again.metrics.shown(), "seconds": run["seconds"]}.items() <= run.items()


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_a_draw_is_frequent_all_along_and_has_no_secret_inside_another(seed):
    runs = fih.compare(ROWS, None, [12, 20], "naive", draw="3,8", repeats=1, seed=seed).runs
    few, many = runs[0]["secrets"], runs[1]["secrets"]
    assert [run["secrets"] for run in runs] == [few, many, few, many] and few == many[:3]
    assert len(brute.minimal(brute.family(many))) == 8
    assert all(len(secret) > 1 and brute.support(ROWS, secret) >= 20 for secret in many)


def test_the_summary_has_the_mean_the_spread_and_the_best():
    found = fih.compare(ROWS, None, 12, ["wba", everything, "rss", "naive"], draw=3)
    assert len({str(run["secrets"]) for run in found.runs}) == 5
    lines = {line.name: line.figures for line in found.summary()}
    values = [run["side_effects"] for run in found.runs if run["algorithm"] == "wba"]
    assert lines["wba"]["side_effects"] == (statistics.fmean(values), statistics.stdev(values), True)
    assert [name for name in lines if lines[name]["side_effects"].best] == ["wba", "naive"]
    assert "items_deleted" not in lines["rss"]


def test_it_mines_once_and_holds_one_problem(monkeypatch):
    mined, problems, mine = [], [], sweeping.mine
    monkeypatch.setattr(sweeping, "mine", lambda *given: mined.append(given[1]) or mine(*given))
    run = fih.Job.run

    def watch(job, *given, **more):
        assert sum(problem() is not None for problem in problems) <= 1
        problems.append(weakref.ref(job.problem))
        return run(job, *given, **more)

    monkeypatch.setattr(fih.Job, "run", watch)
    found = fih.compare(ROWS, None, "10:20:5", [everything], draw=2, repeats=2)
    assert [run["error"] for run in found.runs] == [None] * 6
    assert mined == [10]


def test_failures_are_recorded_and_spoil_nothing():
    def crashes(problem, options, progress):
        raise KeyError("oops")

    def exits(problem, options, progress):
        raise SystemExit(3)

    def miscounts(problem, options, progress):
        problem.supports[:] = 0
        return fih.Deletions.of([], [])

    def flaky(problem, options, progress):
        return None if problem.settings.seed else fih.algorithms()["wba"].function(problem, {}, progress)

    found = fih.compare(ROWS, SECRETS, 12, [crashes, exits, miscounts, flaky, everything], repeats=2)
    errors = [run["error"] for run in found.runs[5:]]
    for error, cause in zip(
        errors, ["KeyError", "end the program", "above its ceiling", "NoneType"], strict=False
    ):
        assert cause in error
    assert errors[4] is None and found.runs[-1]["hiding_failures"] == 0
    flaky_line = found.summary()[3]
    assert flaky_line.status == "1 done, 1 failed" and not flaky_line.figures["side_effects"].best


def test_ctrl_c_and_stop_keep_the_finished_runs():
    def interrupts(problem, options, progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        fih.compare(ROWS, SECRETS, 12, ["wba", interrupts, "mm1"])
    assert [run["algorithm"] for run in caught.value.comparison.runs] == ["wba"]

    seen, progress = [], fih.Progress()
    progress.should_stop = lambda: len(seen) == 2
    found = fih.compare(ROWS, SECRETS, 12, on_run=seen.append, progress=progress)
    assert found.runs == seen and len(seen) == 2 and not found.finished


def test_two_functions_with_one_name_are_refused():
    with pytest.raises(fih.InputError, match="Two of those compared are named <lambda>"):
        fih.compare(ROWS, SECRETS, 12, [lambda *_: 1, lambda *_: 2])


def test_the_command_writes_a_row_a_run_and_a_chart(command, tmp_path, capsys):
    line = (
        "--scenarios scenarios.txt --min-support 10:14:4 --algorithms ma,wba,rss -o runs.csv --chart runs.png"
    )
    assert command(line) == 0
    out = capsys.readouterr().out
    assert "Threshold 14, scenario 3 (1 secret)" in out and "*" in out
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert len(rows) == 2 * 3 * 3
    assert json.loads(rows[0]["secrets"]) == SECRETS
    assert [rows[0][key] for key in ("seed", "version", "status")] == ["0", fih.__version__, "optimal"]
    assert (tmp_path / "runs.png").read_bytes().startswith(b"\x89PNG")
    assert command(line) == 2 and "--force" in capsys.readouterr().err


def test_the_families_file_is_refused_as_an_output_before_any_run(command, tmp_path, capsys):
    (tmp_path / "families.csv").write_text("item,family\na,first\n")
    line = "--sensitive secrets.txt --min-support 12 --algorithms mm1 --families families.csv"
    assert command(f"{line} -o families.csv --force") == 2
    printed = capsys.readouterr()
    assert "input" in printed.err and not printed.out


def test_neither_table_nor_chart_ranks_an_algorithm_that_failed_a_repeat():
    found = fih.compare(ROWS, None, 12, ["wba", everything, "mm1"], draw=2, repeats=2)
    found.runs[0] |= {"side_effects": None, "error": "It ran out of memory."}
    found.runs[3] |= {"side_effects": 0}
    in_table = {line.name: line.figures["side_effects"].best for line in found.summary()}
    in_chart = {row.label: row.bars[0].best for row in metric_bars(found.runs).rows}
    assert in_chart == in_table and not in_chart["wba"]


def test_a_chart_does_not_average_over_different_secrets():
    found = fih.compare(ROWS, None, [12, 20], "wba", draw="2,3", repeats=1)
    assert found.x_key == "min_count"
    assert {run["algorithm"] for run in found.chart_runs()} == {"wba/2 secrets", "wba/3 secrets"}


def test_json_has_what_hide_gives_at_the_papers_settings(command, capsys):
    assert (
        command(
            "--sensitive secrets.txt --min-support 12 --algorithms ilp,dsa --json --option ilp.time-limit=9"
        )
        == 0
    )
    ilp, dsa = json.loads(capsys.readouterr().out)["runs"]
    assert ilp.keys() >= fih.hide(ROWS, SECRETS, 12, "wba").to_json().keys()
    assert (ilp["margin"], ilp["options"], dsa["as_published"]) == (1, {"time_limit": 9}, True)


def test_ctrl_c_on_the_command_line_writes_the_finished_runs(command, tmp_path, monkeypatch, capsys):
    def interrupt(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr("fih_toolbox.hiding.published.max_min.mm1", interrupt)
    assert command("--sensitive secrets.txt --min-support 12 --algorithms wba,mm1 -o runs.csv") == 130
    assert "Only 1 of 2 runs" in capsys.readouterr().out
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 2


def test_border_methods_are_compared_on_time_and_memory(command, capsys):
    assert command("--draw 2,4 --repeats 1 --min-support 12 --borders --json --chart borders.png") == 0
    runs = json.loads(capsys.readouterr().out)["runs"]
    assert [run["method"] for run in runs] == ["levelwise", "transversal", "constraint"] * 2
    for run in runs:
        assert run["seconds"] > 0 and run["peak_bytes"] > 0
        assert run["border_size"] == len(brute.maximal(brute.ideal(ROWS, run["secrets"], 12)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--draw 2 --min-support 1:2", "START:END:STEP"),
        ("--draw 2 --min-support 1%:20:1", "mixes counts and shares"),
        ("--draw 2 --min-support 1:9:0", "above zero"),
        ("--draw 2 --min-support 1:99999999:1", "The limit is 1,000"),
        ("--draw 0 --min-support 12", "secrets to draw"),
        ("--draw 2,x --min-support 12", "secrets to draw"),
        ("--draw 5000 --min-support 12", "Cannot draw 5,000"),
        ("--draw 2 --min-support 100", "Cannot draw 2"),
        ("--draw 2 --min-support 12 --repeats 0", "repeats"),
        ("--draw 2 --min-support 12 --seed -1", "seed"),
        ("--draw 2 --min-support 12 --margin 13", "margin"),
        ("--draw 2 --min-support 12 --time-limit 0", "time_limit"),
        ("--draw 2 --min-support 12 --algorithms wba,nope", "no algorithm 'nope'"),
        ("--draw 2 --min-support 12 --algorithms ,", "at least one"),
        ("--draw 2 --min-support 12 --borders apriori", "no border method"),
        ("--draw 2 --min-support 12 --option time_limit=3", "ALGORITHM.NAME=VALUE"),
        ("--draw 2 --min-support 12 --option ilp.time_limit=3", "options for ilp"),
        ("--draw 2 --min-support 12 --chart a.png -o a.png", "cannot both"),
        ("--sensitive secrets.txt --min-support 12 -o secrets.txt --force", "input"),
    ],
)
def test_bad_input_names_its_cause(command, line, cause, capsys):
    assert command(line) == 2
    printed = capsys.readouterr()
    assert cause in printed.err and not printed.out
