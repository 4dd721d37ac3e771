import pickle
import subprocess
import sys
from collections import Counter
from itertools import combinations

import brute
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.api.release import release
from fih_toolbox.figures.charts.data_charts import item_bars
from fih_toolbox.figures.charts.values import Scatter
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.choosing import MOST_NODES
from fih_toolbox.figures.lattice.ordering import dictionary_order, untangled_order
from fih_toolbox.figures.lattice.scene import Border, Part, State
from fih_toolbox.figures.lattice.tree import tree_scene
from fih_toolbox.figures.report.build import build_report


def scene_of(job, left="original", right=None, focus=None):
    return lattice_scene(job.problem.data, job.problem.frequent, job.problem, left, right, focus)


def having(scene, side, **facts):
    return {
        "".join(node.items)
        for node, mark in zip(scene.nodes, scene.sides[side].marks, strict=True)
        if all(getattr(mark, name) == value for name, value in facts.items())
    }


def test_the_worked_example_has_the_textbook_borders(worked):
    scene = scene_of(worked, right="ideal")
    assert scene.whole
    assert [["".join(scene.nodes[k].items) for k in level.nodes] for level in scene.levels] == [
        [""], ["a", "b", "c", "d"], ["ab", "ac", "ad", "bc", "bd", "cd"],
        ["abc", "abd", "acd", "bcd"], ["abcd"],
    ]  # fmt: skip
    assert having(scene, 0, state=State.INFREQUENT) == {"bcd", "abcd"}
    assert having(scene, 0, border=Border.POSITIVE) == {"abc", "abd", "acd"}
    assert having(scene, 0, border=Border.NEGATIVE) == {"bcd"}
    assert having(scene, 1, border=Border.POSITIVE) == {"ab", "ad", "bc", "cd"}
    assert having(scene, 1, border=Border.NEGATIVE) == {"ac", "bd"}


def check_side(scene, side, before, after, secrets, min_count):
    was, now = brute.frequent(before, min_count), brute.frequent(after, min_count)
    items, secrets = {item for row in before for item in row}, brute.family(secrets)
    for node, mark in zip(scene.nodes, scene.sides[side].marks, strict=True):
        if not (x := frozenset(node.items)):
            continue
        assert (node.support, mark.support) == (brute.support(before, x), brute.support(after, x))
        assert mark.present == (x in now)
        assert (mark.border is Border.POSITIVE) == (x in now and not any(x | {i} in now for i in items - x))
        assert (mark.border is Border.NEGATIVE) == (
            x not in now and (len(x) == 1 or all(x - {i} in now for i in x))
        )
        assert (mark.state is State.SECRET) == (x in secrets)
        assert (mark.state is State.INFREQUENT) == (x not in was and x not in secrets)
        assert (mark.state is State.LOST) == (x in was and x not in now and not any(s <= x for s in secrets))


@settings(max_examples=60)
@given(st.sampled_from(["abcd", "abcdef", "abcdefghi"]).flatmap(brute.hiding_cases), st.data())
def test_every_mark_is_right_wherever_the_focus_is(case, data):
    rows, secrets, min_count = case
    result = fih.hide(rows, secrets, min_count, "mm1", margin=0)
    focus = data.draw(st.none() | st.sets(st.sampled_from(result.job.problem.data.names), min_size=1))
    scene = scene_of(result.job, right=result, focus=focus)
    check_side(scene, 0, rows, rows, secrets, min_count)
    check_side(scene, 1, rows, result.sanitized(), secrets, min_count)
    assert len({node.items for node in scene.nodes}) == len(scene.nodes) <= MOST_NODES
    assert scene.whole or scene.focus_node is not None
    sizes = Counter(map(len, brute.frequent(rows, min_count)))
    for level in filter(lambda level: level.size, scene.levels):
        assert level.more + sum(scene.nodes[k].support >= min_count for k in level.nodes) == sizes[level.size]
    sets = [set(node.items) for node in scene.nodes]
    linked = {(a, b) for b, y in enumerate(sets) for a, x in enumerate(sets) if x < y and len(y - x) == 1}
    assert {edge[:2] for edge in scene.edges} == linked


def test_a_lattice_needs_no_secrets(shop):
    scene = lattice_scene(shop.problem.data, shop.problem.frequent)
    pairs = [one for one in shop.problem.frequent if len(one.items) == 2]
    assert scene.nodes[scene.focus_node].support == max(one.count for one in pairs)
    assert len(scene.sides) == 1
    assert {mark.state for mark in scene.sides[0].marks} <= {State.KEPT, State.INFREQUENT}


def test_the_best_near_misses_above_the_focus_are_drawn(shop):
    frequent = {frozenset(one.items) for one in shop.problem.frequent}
    border = brute.negative_border(frequent, shop.problem.data.names)
    focus = min(map(sorted, border))[1:]
    scene = scene_of(shop, focus=focus)
    drawn = {
        frozenset(n.items) for n, m in zip(scene.nodes, scene.sides[0].marks, strict=True) if not m.present
    }
    assert drawn and drawn <= {x for x in border if x > set(focus)}


def test_a_result_of_another_job_keeps_its_own_secrets(shop):
    names = shop.problem.data.names
    other = fih.hide(shop.dataset, [names[-2:]], 40, "mm1", frequent=fih.mine(shop.dataset, 20))
    scene = scene_of(shop, right=other, focus=names[-2:])
    rows = [shop.problem.data.named(row) for row in shop.problem.data.rows]
    check_side(scene, 1, rows, other.sanitized(), [names[-2:]], 40)


def test_bad_requests_are_refused(shop, worked):
    with pytest.raises(fih.InputError, match="no item 'tofu'"):
        scene_of(shop, focus=["tofu"])
    with pytest.raises(fih.InputError, match="other data"):
        scene_of(shop, right=worked.run("mm1"))


def test_ordering_removes_crossings_that_the_alphabet_would_leave():
    data = fih.load([list("az"), list("by"), list("cx"), list("ay")])
    scene = lattice_scene(data.transactions, fih.mine(data, 1))
    frequent = [edge for edge in scene.edges if scene.nodes[edge.superset].support]
    nodes = scene.nodes

    def crossings(levels):
        at = {k: place for level in levels.values() for place, k in enumerate(level)}
        pairs = combinations(frequent, 2)
        return sum((at[a.subset] - at[b.subset]) * (at[a.superset] - at[b.superset]) < 0 for a, b in pairs)

    assert crossings(untangled_order(nodes, frequent, None)) < crossings(dictionary_order(nodes)) / 2


def test_the_tree_of_the_rss_papers_example():
    scene = tree_scene(fih.patterns([list("abcd")], [list("abc")], 1, as_published=True))
    roles = {role: having(scene, 1, role=role) for role in Part}
    assert roles == {Part.R: {"abc"}, Part.P: {"ab"}, Part.S: {"abcd"}, Part.V: {"ac"}, Part.D: set()}
    assert having(scene, 1, present=False) == having(scene, 1, support=None) == {"abc", "abcd", "ac", "acd"}
    assert not having(scene, 0, present=False)
    into_acd = {
        scene.nodes[e.subset].items: e.primary for e in scene.edges if e.superset == scene.find("acd")
    }
    assert into_acd == {("a", "c"): True, ("a", "d"): False, ("c", "d"): False}
    assert "{a, c} is the victim" in scene.caption
    assert "{a, c} is the victim" in scene.describe(scene.find("ac"))[-1]


def test_a_large_tree_shows_the_victim_of_a_long_secret():
    released = fih.patterns([list("abcdefghij")], [list("abcdefg")], 1, as_published=True)
    scene = tree_scene(released)
    assert scene.focus == tuple("abcdefg")
    assert having(scene, 1, role=Part.V) == {"".join(released.to_json()["victims"][0]["items"])}
    assert len(scene.nodes) <= MOST_NODES


def test_figures_are_drawn_without_numba_or_pyarrow(shop, shop_result):
    values = [
        scene_of(shop, right=shop_result),
        tree_scene(release(shop, as_published=True)),
        item_bars(shop.problem.data),
        Scatter.of(shop_result.exposure),
        build_report(shop_result),
    ]
    script = """
import pickle, sys
values = pickle.load(sys.stdin.buffer)
print(sorted({"numba", "pyarrow", "PySide6"} & set(sys.modules)))
from fih_toolbox.figures.charts import view as chart_view
from fih_toolbox.figures.lattice import view as lattice_view
from fih_toolbox.figures.charts import run_charts
from fih_toolbox.figures.report import typesetting
from fih_toolbox.figures import saving
print(sorted({"numba", "pyarrow", "networkx", "pyqtgraph"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(values), capture_output=True)
    assert done.stdout.split() == [b"[]", b"[]"], done.stderr
