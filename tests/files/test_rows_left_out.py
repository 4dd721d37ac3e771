"""Nothing shows where a row was left out, and such a file still pairs with its original."""

import random

import arff
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from fih_toolbox import files
from fih_toolbox.model.edits import Deletions, Edits

ARFF = "@relation r\n@attribute a {p,q}\n@attribute b {x,y}\n@data\n"


def leaving_out(*rows):
    return Edits(left_out=np.array(rows))


def export(desk, dataset, edits, name, **options):
    files.write_export(dataset, edits, desk.folder / name, lambda *_: None, force=True, **options)
    return desk.folder / name


@pytest.mark.parametrize(
    ("name", "before", "options", "after"),
    [
        ("a.dat", "1 2\n3 4\n5\n", {}, "1 2\n5\n"),
        ("a.dat", "1 2\n3 4", {}, "1 2"),
        ("a.dat", "1 2\n\n3 4\n\n5\n\n", {}, "1 2\n\n5\n\n"),
        ("a.csv", "T08,a\nT09,b,c\nT10,d\n", {"layout": "baskets", "key": "1"}, "T08,a\nT09,d\n"),
        ("a.csv", "id,a,b\n10,1,0\n20,1,1\n30,0,1\n", {}, "id,a,b\n10,1,0\n20,0,1\n"),
        ("a.csv", "id,a,b\n17,1,0\n4,1,1\n30,0,1\n90,1,1\n", {}, "id,a,b\n17,1,0\n30,0,1\n90,1,1\n"),
        (
            "a.csv",
            '"","a"\n"3","p"\n"1","q"\n"2","r"\n',
            {"layout": "table", "key": "1", "header": 1},
            '"","a"\n"2","p"\n"1","r"\n',
        ),
        ("a.csv", "order,item\n7,a\n8,b\n9,c\n8,d\n9,e\n", {}, "order,item\n7,a\n8,c\n8,e\n"),
        ("a.csv", "who,day,item\np,1,a\np,2,b\nq,1,c\n", {"key": "who,day"}, "transaction,item\n1,a\n2,c\n"),
        ("a.arff", ARFF + "p,x\nq,y\np,y\n", {}, ARFF + "p,x\np,y\n"),
    ],
)
def test_the_second_row_goes_without_a_gap(desk, name, before, options, after):
    dataset = desk.load(before, name, **options)
    out = export(desk, dataset, leaving_out(1), f"out-{name}")
    assert out.read_text() == after
    expected = desk.baskets(dataset)
    assert files.sanitized(dataset, leaving_out(1)) == [expected[0], *expected[2:]]
    assert desk.baskets(files.load_pair(dataset, out)[1]) == [expected[0], [], *expected[2:]]


def table(rows=60):
    draw = random.Random(3)
    columns = {name: draw.choices("pqr", k=rows) for name in ("colour", "size", "shape", "taste")}
    return pd.DataFrame({"id": range(1, rows + 1), **columns})


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "pandas", "polars"])
def test_every_source_leaves_rows_out(desk, kind, suffix):
    frame, gone = table(), [0, 7, 8, 59]
    source = {"pandas": frame, "polars": pl.from_pandas(frame)}.get(kind, desk.folder / f"data.{kind}")
    if kind in ("csv", "xlsx", "parquet"):
        getattr(frame, "to_" + kind.replace("xlsx", "excel"))(source, index=False)
    dataset = files.load(source)
    assert dataset.default_edit == "rows"
    expected = frame.drop(gone).assign(id=range(1, 57)).to_dict("list")
    out = export(desk, dataset, leaving_out(*gone), f"out.{suffix}")
    if suffix == "xlsx":
        header, *rows = openpyxl.load_workbook(out).active.values
        back = pd.DataFrame(rows, columns=header)
    else:
        back = pd.read_csv(out) if suffix == "csv" else pd.read_parquet(out).astype({"id": int})
    assert back.to_dict("list") == expected
    before, after = map(desk.baskets, files.load_pair(dataset, out))
    assert [k for k in range(60) if before[k] != after[k]] == gone
    if dataset.path is None:
        frame = files.sanitized(dataset, leaving_out(*gone))
        frame = frame if kind == "pandas" else frame.to_pandas()
        assert (frame.to_dict("list"), list(frame.index)) == (expected, list(range(56)))


@pytest.mark.parametrize(
    ("index", "after"),
    [
        ([5, 6, 7, 8], [0, 1, 2]),
        (["r1", "r2", "r3", "r4"], [0, 1, 2]),
        (pd.date_range("2020", periods=4), [0, 1, 2]),
        (["ann", "bob", "cy", "di"], ["ann", "cy", "di"]),
    ],
)
def test_an_index_shows_no_gap(index, after):
    baskets = pd.Series([["a"], ["b"], ["c"], ["d"]], index)
    assert list(files.sanitized(files.load(baskets), leaving_out(1)).index) == after
    frame = pd.DataFrame({"a": [1, 0, 1, 1], "b": [0, 1, 1, 0]}, index)
    assert list(files.sanitized(files.load(frame), leaving_out(1)).index) == after


def test_lists_leave_rows_out():
    assert files.sanitized(files.load([["a"], [], ("b",), ["c"]]), leaving_out(1)) == [["a"], [], ["c"]]


def test_rows_left_out_and_items_deleted_pair_in_order(desk):
    draw = random.Random(5)
    baskets = [draw.sample(range(100, 140), 5) for _ in range(300)]
    dataset = desk.load("".join(" ".join(map(str, row)) + "\n" for row in baskets), "a.dat")
    rows = dataset.transactions.rows
    edits = Edits(
        Deletions.of(range(1, 300, 10), [rows[k][0] for k in range(1, 300, 10)]), np.arange(0, 300, 20)
    )
    after = files.load_pair(dataset, export(desk, dataset, edits, "out.dat"))[1]
    assert desk.baskets(after) == desk.baskets(dataset.transactions.edited(edits))


def test_units_are_without_the_rows(desk):
    dataset = desk.load("order,member,item,qty\n1,ann,a,2\n1,ann,b,3\n2,bob,a,4\n3,cy,b,1\n")
    assert dataset.units_lost(leaving_out(0)).tolist() == [2, 3]


def test_the_default_edit(desk):
    flags = "@relation r\n" + "".join(f"@attribute {k} {{t}}\n" for k in "abcde") + "@attribute n {lo,hi}\n"
    assert desk.load(flags + "@data\nt,?,t,?,?,lo\n?,t,?,t,?,hi\n", "a.arff").default_edit == "delete"
    assert desk.load(ARFF + "p,x\nq,?\np,y\n", "a.arff").default_edit == "rows"
    assert desk.load("a,b\n1,0\n0,1\n").default_edit == desk.load("a,b\nb\n").default_edit == "delete"


def test_a_tables_columns_can_stay_behind(desk):
    dataset = desk.load(ARFF + "p,x\nq,y\np,y\n", "a.arff")
    back = arff.loads(export(desk, dataset, leaving_out(0), "out.arff", columns="b").read_text())
    assert (back["attributes"], back["data"]) == ([("b", ["x", "y"])], [["y"], ["y"]])
    dataset = desk.load(table().to_csv(index=False))
    assert files.plan_columns(dataset, "size,id") == (("id", "size"), ("colour", "shape", "taste"))
    edits = desk.deleting(dataset, (0, "size=" + table()["size"][0]))
    back = pd.read_csv(export(desk, dataset, edits, "out.csv", columns="size,id"))
    assert list(back) == ["id", "size"] and back["size"].isna().tolist() == [True] + [False] * 59
