"""Another tool's file in a comparison, with its lattice and its borders."""

import csv
import json
import random
from dataclasses import replace
from xml.etree import ElementTree

import brute
import networkx as nx
import pytest

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.figures.charts.run_charts import comparison_chart
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.scene import State
from fih_toolbox.files.samples import SAMPLES

ROWS = [list(row) for row in ("abcd", "abc", "abd", "acd", "cd", "ac")]
SECRETS = [{"a", "c"}, {"b", "d"}]


def written(path, rows):
    path.write_text("".join(" ".join(row) + "\n" for row in rows))
    return str(path)


@pytest.mark.parametrize("seed", range(16))
def test_any_file_is_scored_as_verify_does_and_drawn_as_it_is(seed):
    rng, items = random.Random(seed), "bcdefg"
    rows = [sorted(rng.sample(items, rng.randint(2, 4))) for _ in range(30)]
    after = [row[1:] if rng.random() < 0.4 else row for row in rows]
    if seed & 1:
        after = [sorted({*row, rng.choice(items)}) for row in after]
    if seed & 2:
        after += [["b", "g", "f"]] * 3
    if seed & 4:  # An item that the original lacks, and that sorts before all of its own.
        after = [["a", *row] if k % 5 == 0 else row for k, row in enumerate(after)]
    secrets = [set(rows[0][:2])]
    job = fih.prepare(rows, secrets, 5, margin=0, allow_infrequent=True)
    other = fih.score(job, after)
    assert other.metrics == replace(fih.verify(rows, after, secrets, 5).metrics, seconds=None)
    was, now = set(brute.frequent(rows, 5)), {x for x in brute.frequent(after, 5) if "a" not in x}
    graph = fih.lattice(other)
    assert {x for x, found in graph.nodes(data="frequent_after") if found} == now
    assert {x for x, state in graph.nodes(data="state") if state == "ghost"} == now - was - brute.family(
        secrets
    )
    assert all(count == brute.support(after, x) for x, count in graph.nodes(data="support_after"))
    assert {x for x, side in graph.nodes(data="border_after") if side == "positive"} == brute.maximal(now)
    ideal = {x for x in was if not x >= secrets[0]}
    for negative in (False, True):
        table = list(fih.aligned_borders([job.run("mm1"), other], negative=negative))
        for column, family in ((0, was), (1, ideal), (3, now)):
            on_it = {frozenset(items) for items, _, marks in table if marks[column] in ("yes", "new")}
            assert on_it == (
                set(brute.negative_border(family, set(items))) if negative else brute.maximal(family)
            )
    assert other.summary().verdict == "stands out" or not other.metrics.hiding_failures


def test_it_is_never_exported(tmp_path):
    other = fih.score(fih.prepare(ROWS, SECRETS, 2), ROWS)
    assert other.metrics.hiding_failures == 2 and other.summary().verdict_text.startswith("Not hidden")
    with pytest.raises(fih.OutputError, match="never exported"):
        other.save(tmp_path / "out.dat")
    assert not list(tmp_path.iterdir())


def test_it_is_not_vouched_for_even_if_it_passes():
    sample = SAMPLES[0]
    job = fih.prepare(sample.data, sample.secrets, sample.min_support)
    ours = job.run("mm1")
    own, other = ours.conclusion(), fih.score(job, ours.sanitized()).conclusion()
    assert other.products == own.products and not other.is_ours
    assert replace(other, is_safe=True).headline == "The secrets are hidden"


def test_rows_left_out_make_a_ghost_in_the_lattice():
    rows = [["a", "b"]] * 6 + [["c", "d"]] * 3 + [["a", "e"]] * 3
    result = fih.hide(rows, [{"a", "b"}], "1/3", "mm1", edit="rows", margin=0)
    problem = result.job.problem
    scene = lattice_scene(problem.data, problem.frequent, problem, right=result)
    before, after = (side.marks[scene.find("cd")] for side in scene.sides)
    assert (before.state, after.state, after.present) == (State.INFREQUENT, State.GHOST, True)


def test_the_worked_example_as_a_graph():
    job = fih.prepare(ROWS, SECRETS, 2, margin=0)
    graph = fih.lattice(job)
    assert (
        len(graph) == 13 and graph.number_of_edges() == 6 * 2 + 3 * 3 and nx.is_directed_acyclic_graph(graph)
    )
    assert nx.descendants(graph, frozenset("ac")) == {frozenset("abc"), frozenset("acd")}
    with pytest.raises(fih.LimitError):
        fih.lattice(job, max_nodes=12)


def test_a_sweep_says_where_a_secret_drops_out():
    found = fih.compare(ROWS, SECRETS, "2:5:1", ["mm1"])
    assert [run["secrets_to_hide"] for run in found.runs] == [2, 1, 1, 0]
    note = comparison_chart(found.runs, "min_count").note
    assert "of 2 secrets: 1 from a support of 3, none from a support of 5." in note


def test_the_command_ranks_no_open_file_and_draws_everything(tmp_path, capsys, qapp):
    data, same = written(tmp_path / "d.dat", ROWS), written(tmp_path / "same.dat", ROWS)
    secrets = written(tmp_path / "s.txt", SECRETS)
    command = ["compare", data, "--sensitive", secrets, "--algorithms", "mm1,ma", "--sanitized", same]
    chart, lattice, table = (str(tmp_path / name) for name in ("c.svg", "l.svg", "b.csv"))
    figures = ["--chart", chart, "--metric", "side_effects", "--size", "480x300"]
    assert not main([*command, "--min-support", "2", *figures, "--lattice", lattice, "--achieved", table])
    line = next(line for line in capsys.readouterr().out.splitlines() if "same.dat" in line)
    assert "2 secrets not hidden" in line and "*" not in line
    assert "same.dat" in "".join(ElementTree.parse(lattice).getroot().itertext())
    with open(table) as file:  # noqa: PTH123
        rows = {"".join(json.loads(row["Itemset"])): row for row in csv.DictReader(file)}
    assert [rows["abc"][title] for title in ("Original", "Ideal", "same.dat")] == ["yes", "gone", "new"]
    assert not main([*command, "--min-support", "1:3:1", *figures, "--force"])
    root = ElementTree.parse(chart).getroot()
    words = "".join(root.itertext())
    assert root.get("viewBox") == "0 0 480 300" and "Side effects" in words and "Seconds" not in words
    for slip in (["-o", same, "--force"], ["--size", "5x5", "--chart", chart], ["--sanitized", "absent.dat"]):
        assert main([*command, "--min-support", "2", *slip]) == 2
