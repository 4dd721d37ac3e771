"""The worker's tables, without a window."""

import csv

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.gui.state.requests import BorderRows, LostRows, Output, PatternRows, SortedRows
from fih_toolbox.gui.worker import jobs, tables
from fih_toolbox.gui.worker.store import Context, Store
from fih_toolbox.model.arrays.sets import ordered
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.sharing import PATTERNS, ROWS
from fih_toolbox.projects.recipe import DataFile, Plan, Run


def opened(path, text, support, **plan):
    path.write_text(text, encoding="utf-8")
    context = Context(Store())
    source = DataFile(str(path), sha256=context.read(DataFile(str(path))).sha256)
    return context, Plan(source, str(support), **plan)


def listed(context, query):
    return [row.items for row in tables.rows(context, query, (range(10**6),))]


def border(context, plan, side, is_positive):
    """One column of the aligned borders. `side` is "original", "ideal" or a run's id."""
    column = {"original": 1, "ideal": 2}.get(side, 3)
    rows = tables.page(context, BorderRows(plan, side if column == 3 else "", is_positive), 0).rows
    return [row.items for row in rows if row.cells[column] in ("yes", "new")]


def as_family(itemsets):
    assert len(set(itemsets)) == len(itemsets)
    return set(map(frozenset, itemsets))


@given(
    st.lists(st.integers(-(10**9), 10**9)) | st.lists(st.sampled_from([-7.5, -0.1, 0.0, 1.0, 1.00001, 1e60]))
)
def test_ordering_is_a_stable_sort(keys):
    keys = np.array(keys, type(keys[0]) if keys else int)
    assert ordered(np.arange(len(keys)), keys).tolist() == np.argsort(keys, kind="stable").tolist()


@settings(max_examples=40)
@given(brute.hiding_cases("abcdef"), st.sampled_from(["mm1", "rss"]), st.sampled_from([1, 40]))
def test_borders_and_kinds_are_right(tmp_path_factory, case, algorithm, copies):
    """Copies of the rows outweigh the itemsets, which picks the other way to find them."""
    rows, secrets, count = case
    rows, count = [row for row in rows if row] * copies, count * copies
    text = "".join(" ".join(row) + "\n" for row in rows)
    secrets = tuple(tuple(sorted(one)) for one in secrets)
    path = tmp_path_factory.mktemp("tables") / "data.dat"
    context, plan = opened(path, text, count, secrets=secrets, as_published=True)
    original, items = brute.frequent(rows, count), {item for row in rows for item in row}
    closed = {x for x in original if not any(x < y and original[x] == original[y] for y in original)}
    assert as_family(listed(context, PatternRows(plan, kind="closed"))) == closed
    families = {"original": set(original)}
    families["ideal"] = {x for x in original if not any(x >= set(one) for one in secrets)}
    if len(context.job(plan).problem.targets):
        run = jobs.run(context, Run(plan, algorithm, sharing=PATTERNS if algorithm == "rss" else ROWS))
        families[run.id] = families["ideal"] - as_family(listed(context, LostRows(run.id)))
        assert len(families["ideal"]) - len(families[run.id]) == run.summary.metrics.side_effects
    for side, family in families.items():
        positive, negative = (as_family(border(context, plan, side, one)) for one in (True, False))
        assert positive == brute.maximal(family)
        assert negative == set(brute.negative_border(family, items))


def test_the_achieved_borders_are_those_of_the_rows_that_are_left(tmp_path):
    rows = [["a", "b"]] * 6 + [["c", "d"]] * 3 + [["a", "e"]] * 3
    context, plan = opened(tmp_path / "d.dat", "\n".join(map(" ".join, rows)), "1/3", secrets=(("a", "b"),))
    run = jobs.run(context, Run(plan.changed(edit="rows"), "mm1"))
    gone = context.result(run.id).edits.left_out
    left = [row for k, row in enumerate(rows) if k not in gone]
    family = set(brute.frequent(left, -(-len(left) // 3)))
    assert frozenset("cd") in family  # A ghost.
    assert as_family(border(context, run.plan, run.id, True)) == brute.maximal(family)
    negative = as_family(border(context, run.plan, run.id, False))
    assert negative == set(brute.negative_border(family, set("abcde")))


def test_long_patterns_sort_by_all_their_names(tmp_path):
    others = " ".join(f"x{k}" for k in range(5000))  # With so many items, a key holds few of them.
    context, plan = opened(tmp_path / "data.dat", "a b c d e f g h i\n" * 2 + others + "\n", 2)
    up, down = (listed(context, SortedRows(PatternRows(plan), 0, one)) for one in (False, True))
    assert len(up) == 511 and up == sorted(up) == down[::-1]
    query = SortedRows(PatternRows(plan), 0, False)
    assert [tables.locate(context, query, items) for items in (up[300], ("x1",))] == [300, None]


def test_a_saved_table_has_every_row_and_no_formula(tmp_path, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.listings.tables._BLOCK", 2)
    text = '=1+1,-2,"é, x",@a\n' * 2 + "=1+1,-2\n@a\n"
    context, plan = opened(tmp_path / "data.csv", text, 2)
    query, path = PatternRows(plan), tmp_path / "patterns.csv"
    tables.save(context, Output(str(path), ()), query)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    saved = {row["Pattern"]: row for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())}
    assert len(saved) == len(fih.mine(tmp_path / "data.csv", 2)) == 15
    assert {"-2", "'=1+1", "'@a", "'-2, =1+1", '"é, x"'} <= saved.keys()
    pair = saved["'-2, =1+1"]
    assert [float(pair[name]) for name in ("Items", "Support", "Share", "Lift")] == pytest.approx(
        [2, 3, 0.75, 4 / 3]
    )
    with pytest.raises(OutputError, match=r"\.csv"):
        tables.save(context, Output(str(tmp_path / "patterns.pdf"), ()), query)
