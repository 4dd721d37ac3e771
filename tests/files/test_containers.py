"""Workbooks, Parquet, DataFrames and lists."""

import datetime
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.comments import Comment

from fih_toolbox import files
from fih_toolbox.model.errors import AmbiguityError, FihError, InputError

#: Saved by LibreOffice, pyxlsbwriter (.xlsb) and msoffcrypto-tool (locked.xlsx). The password is "pw".
WORKBOOKS = Path(__file__).parent / "workbooks"
DAY = datetime.datetime(2020, 1, 2, 3, 4)
COLUMNS = {
    "baskets": {"Item 1": ["a", "b", "c", "a"], "Item 2": ["b", None, "a", None]},
    "long": {"order": [1, 1, 2, 3], "item": [42, 7, 42, 9], "when": [DAY] * 4},
    "onehot": {"a": [True, False, True, True], "b": [2, 0, 0, 1], "c": [0.0, 1.5, 0.0, 0.0]},
    "table": {"size": [1, 2, 1, 2], "colour": ["red", "red", "blue", None]},
}
AFTER = {
    "baskets": ("a", {"Item 1": ["b", "b", "c", "a"], "Item 2": [None, None, "a", None]}),
    "long": ("42", {"order": [1, 2, 3], "item": [7, 42, 9]}),
    "onehot": ("a", {**COLUMNS["onehot"], "a": [False, False, True, True]}),
    "table": ("size=1", {**COLUMNS["table"], "size": [None, 2, 1, 2]}),
}


def as_rows(columns):
    return [tuple(columns), *zip(*columns.values(), strict=True)]


def open_as(kind, layout, desk):
    columns, folder = COLUMNS[layout], desk.folder
    if kind == "xlsx":
        desk.workbook(folder / "data.xlsx", Sales=as_rows(columns))
    elif kind == "parquet":
        pq.write_table(pa.table(columns), folder / "data.parquet")
    else:
        return files.load({"pandas": pd.DataFrame, "polars": pl.DataFrame}[kind](columns))
    return files.load(folder / f"data.{kind}")


@pytest.mark.parametrize("layout", COLUMNS)
@pytest.mark.parametrize("kind", ["xlsx", "parquet", "pandas", "polars"])
def test_each_layout_comes_back_with_its_types(desk, kind, layout):
    dataset, (item, expected) = open_as(kind, layout, desk), AFTER[layout]
    assert dataset.layout == layout
    if kind == "xlsx":
        rows = list(openpyxl.load_workbook(desk.export(dataset, (0, item)))["Sales"].values)
        assert rows == as_rows(expected)
        assert type(rows[1][0]) is type(as_rows(expected)[1][0])
        return
    if kind == "parquet":
        table = pq.read_table(desk.export(dataset, (0, item)))
    else:
        frame = files.sanitized(dataset, desk.deleting(dataset, (0, item)))
        assert type(frame).__module__.startswith(kind)
        table = pa.table(frame)
    assert repr(table.to_pydict()) == repr(expected)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("layout", COLUMNS)
@pytest.mark.parametrize("kind", ["xlsx", "parquet", "pandas", "csv"])
def test_the_outputs_name_chooses_its_format(desk, kind, layout, suffix):
    if kind == "csv":
        dataset = desk.load("My sales\n\n" + pl.DataFrame(COLUMNS[layout]).write_csv())
    else:
        dataset = open_as(kind, layout, desk)
    deleted = (0, AFTER[layout][0])
    expected = desk.baskets(dataset.transactions.edited(desk.deleting(dataset, deleted)))
    out = desk.export(dataset, deleted, name=f"out.{suffix}")
    assert desk.baskets(files.load(out, layout=layout)) == expected
    assert desk.baskets(files.load_pair(dataset, out)[1]) == expected


def test_nothing_else_travels_in_a_workbook(desk):
    path = desk.folder / "data.xlsx"
    book, _ = desk.workbook(
        path, Sales=[["=1+1", "caviar"], ["#N/A", "=1+1"], ["007", "=1+1"]], Copy=[["caviar"]]
    )
    for row in book["Sales"]:
        for cell in row:
            cell.data_type = "s"
    book["Sales"]["A1"].comment = Comment("caviar", "caviar")
    book.properties.title = "caviar"
    book.save(path)
    dataset = files.load(path)
    out = desk.export(dataset, (0, "caviar"))
    with zipfile.ZipFile(out) as archive:
        assert not any(b"caviar" in archive.read(member) for member in archive.namelist())
    cells = [cell for row in openpyxl.load_workbook(out)["Sales"] for cell in row if cell.value]
    assert [cell.value for cell in cells] == ["=1+1", "#N/A", "=1+1", "007", "=1+1"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert out.read_bytes() == desk.export(dataset, (0, "caviar"), name="again.xlsx").read_bytes()


def test_our_own_table_as_a_workbook(desk):
    files.write_table(desk.folder / "table.xlsx", ["items", "n"], [["=1+1", 2]])
    row = openpyxl.load_workbook(desk.folder / "table.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), (2, "n")]


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_other_kinds_of_workbook(desk, suffix):
    dataset = files.load(WORKBOOKS / f"sales.{suffix}")
    assert desk.baskets(dataset) == [["42", "thé"], ["007", "thé"]]
    rows = openpyxl.load_workbook(desk.export(dataset, (0, "thé"), name="out.xlsx"))["Sales"].values
    assert list(rows) == [("order", "item"), (1, 42), (2, "007"), (2, "thé")]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_an_encrypted_workbook(suffix):
    with pytest.raises(InputError, match="password-protected"):
        files.load(WORKBOOKS / f"locked.{suffix}")


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_a_damaged_workbook_is_read_or_refused(desk, suffix):
    data, refused = (WORKBOOKS / f"sales.{suffix}").read_bytes(), 0
    for at in range(8, len(data), len(data) // 60):
        try:
            desk.load(data[:at] + b"\xfa" + data[at + 1 :], f"data.{suffix}")
        except FihError:
            refused += 1
    assert refused


def test_choosing_a_sheet(desk):
    path = desk.folder / "data.xlsx"
    desk.workbook(path, May=[["a"]] * 2, June=[["b"]] * 3)
    with pytest.raises(AmbiguityError, match="--sheet"):
        files.load(path)
    assert files.preview(path).sheets == ("May", "June")
    assert files.load(path, sheet="june").transactions.names == ("b",)
    with pytest.raises(InputError, match="no sheet 'July'"):
        files.load(path, sheet="July")


def test_parquet_keeps_no_deleted_value_in_dictionaries_or_metadata(desk):
    frame = pd.DataFrame(
        {"order": [1, 1, 2], "item": pd.Categorical(["tea", "caviar", "tea"])}, index=[3, 5, 9]
    )
    frame.attrs["note"] = "caviar"
    frame.to_parquet(desk.folder / "data.parquet")
    table = pq.read_table(desk.export(files.load(desk.folder / "data.parquet"), (0, "caviar"), columns="all"))
    assert table.column_names == ["order", "item"]
    assert table["item"].chunk(0).dictionary.to_pylist() == ["tea"]
    assert not table.schema.metadata
    dataset = files.load(frame)
    back = files.sanitized(dataset, desk.deleting(dataset, (0, "caviar")))
    assert (list(back["item"].cat.categories), back.attrs, list(back.index)) == (["tea"], {}, [0, 1])


def test_lists_come_back_as_they_came(desk):
    baskets = [[2, 1.0, "x"], (), ("x", True), {"x", "y"}, [None, float("nan"), "1"]]
    dataset = files.load(baskets)
    baskets[0].clear()
    assert desk.baskets(dataset) == [["1", "2", "x"], ["True", "x"], ["x", "y"], ["1"]]
    back = files.sanitized(dataset, desk.deleting(dataset, (0, "1"), (1, "x"), (2, "y")))
    assert back[:4] == [[2, "x"], (), (True,), {"x"}]
    assert desk.exported(dataset, (0, "1"), name="out.dat").splitlines()[:3] == ["2 x", "", "x True"]


def test_a_file_is_sanitized_to_lists_of_names(desk):
    dataset = desk.load("b,a\na\n")
    assert files.sanitized(dataset, desk.deleting(dataset, (1, "a"))) == [["a", "b"], []]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, lambda columns: pd.Series(columns["items"])])
def test_a_column_of_lists(desk, make):
    dataset = files.load(make({"who": ["p", "q", "r"], "items": [["a", "b"], None, ["b"]]}))
    assert desk.baskets(dataset) == [["a", "b"], ["b"]]
    back = files.sanitized(dataset, desk.deleting(dataset, (0, "a")))
    lists = back if isinstance(back, pd.Series) else back["items"]
    assert lists.to_list() == [["b"], [], ["b"]]
    assert desk.baskets(files.load(desk.export(dataset, (0, "a"), name="out.parquet"))) == [["b"], ["b"]]


@pytest.mark.parametrize("dtype", [bool, np.uint8, float, pd.SparseDtype(bool, False), "boolean"])
def test_onehot_frames_keep_their_dtype_and_index(desk, dtype):
    frame = pd.DataFrame([[1, 0], [1, 1]], ["p", "q"], [10, 20]).astype(dtype)
    dataset = files.load(frame)
    expected = pd.DataFrame([[1, 0], [0, 1]], ["p", "q"], [10, 20]).astype(dtype)
    pd.testing.assert_frame_equal(files.sanitized(dataset, desk.deleting(dataset, (1, "10"))), expected)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frames_key_of_two_columns_becomes_a_number(desk, make):
    dataset = files.load(make({"who": ["p", "p", "q"], "day": [1, 1, 1], "item": list("abc")}), key="who,day")
    back = files.sanitized(dataset, desk.deleting(dataset, (0, "a")))
    assert pa.table(back).to_pydict() == {"transaction": [1, 2], "item": ["b", "c"]}


def test_a_padded_frame_with_numbered_columns_is_baskets(desk):
    dataset = files.load(pd.DataFrame([["a", "b", "c"], ["b", None, None], ["c", "a", None]]))
    assert desk.baskets(dataset) == [["a", "b", "c"], ["b"], ["a", "c"]]
    assert desk.exported(dataset, (0, "a"), name="out.csv") == "b,c,\nb,,\nc,a,\n"
