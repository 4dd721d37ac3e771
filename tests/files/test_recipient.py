"""Exports as a recipient opens them: with pandas, openpyxl and liac-arff."""

import random

import arff
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fih_toolbox as fih
from fih_toolbox import files
from fih_toolbox.model.errors import OutputError

CODES = [101, 102, 103, 104, 105, 106]
SECRETS, THRESHOLD = [(101, 102), (103, 104, 105)], 8


def generated(layout, seed):
    draw = random.Random(seed)
    rows = [draw.sample(CODES, draw.randint(1, 5)) for _ in range(80)]
    if layout == "baskets":  # pandas writes the later columns, which have blanks, as floats.
        return pd.DataFrame([{f"Item {k}": code for k, code in enumerate(row, 1)} for row in rows])
    if layout == "long":
        return pd.DataFrame(
            [(k, code, 2.5) for k, row in enumerate(rows) for code in row], columns=["order", "sku", "price"]
        )
    yes, no = (1, 0) if layout == "onehot" else ("some", "little")
    return pd.DataFrame([{f"c{code}": yes if code in row else no for code in CODES} for row in rows])


def supports(layout, frame):
    if layout == "baskets":
        rows = [set(row) for row in frame.astype(float).to_numpy()]
    elif layout == "long":
        rows = frame.astype({"sku": int}).groupby("order")["sku"].agg(set)
    else:
        rows = [
            {code for code in CODES if row[f"c{code}"] in (1, "1", "some")}
            for row in frame.to_dict("records")
        ]
    return [sum(row.issuperset(secret) for row in rows) for secret in SECRETS]


def opened(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return pd.DataFrame(rows, columns=header)
    if path.suffix == ".arff":
        content = arff.loads(path.read_text())
        return pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)


@pytest.mark.parametrize(
    ("layout", "suffix"),
    [
        *((layout, suffix) for layout in files.LAYOUTS for suffix in ("csv", "xlsx", "parquet")),
        ("table", "arff"),
    ],
)
def test_the_recipient_counts_each_secret_below_its_threshold(desk, layout, suffix):
    frame, path = generated(layout, len(suffix)), desk.folder / f"data.{suffix}"
    if suffix == "arff":
        attributes = [(name, ["some", "little"]) for name in frame]
        path.write_text(
            arff.dumps({"relation": "r", "attributes": attributes, "data": frame.to_numpy().tolist()})
        )
    else:
        getattr(frame, "to_" + suffix.replace("xlsx", "excel"))(path, index=False)
    assert min(supports(layout, opened(path))) >= THRESHOLD
    name = {"onehot": "c{}", "table": "c{}=some"}.get(layout, "{}").format
    secrets = [set(map(name, secret)) for secret in SECRETS]
    out = fih.hide(path, secrets, THRESHOLD, algorithm="wba", layout=layout).save(
        desk.folder / f"out.{suffix}"
    )
    assert max(supports(layout, opened(out.path))) < THRESHOLD
    assert fih.verify(path, out.path, secrets, THRESHOLD, layout=layout).hidden
    if suffix == "parquet":
        assert opened(out.path).dtypes.equals(frame.dtypes[list(out.columns)])


def cells(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def test_numbers_reach_a_workbook_as_numbers_and_codes_as_text(desk):
    dataset = desk.load(
        "order;item;qty;price;net;card;note\n"
        "1;007;2;2.50;1,5;12345678901234567;=1+1\n1;42;-1;0.30000000000000004;2,25;5;1e3\n2;1.10;3;7;10;6;x\n",
        item="item",
    )
    assert cells(desk.export(dataset, name="out.xlsx", columns="all"))[1:] == [
        [1, "007", 2, 2.5, 1.5, "12345678901234567", "=1+1"],
        [1, "42", -1, 0.30000000000000004, 2.25, "5", "1e3"],
        [2, "1.10", 3, 7, 10, "6", "x"],
    ]


def test_parquets_types_reach_a_workbook(desk):
    columns = {
        "order": [1, 2],
        "item": ["42", "43"],
        "qty": [2.5, 1.0],
        "gift": [True, False],
        "id": [10**16 + 1, 3],
    }
    pq.write_table(pa.table(columns), desk.folder / "data.parquet")
    out = desk.export(files.load(desk.folder / "data.parquet", key="order"), name="out.xlsx", columns="all")
    assert repr(cells(out)[1]) == repr([1, "42", 2.5, True, "10000000000000001"])


def test_a_workbooks_17_digit_numbers_and_absent_cells_keep_their_values(desk):
    rows = [[0.1 + 0.2, "x", "x"], [12345678901234568.0, "x", 0], [3.5, "x", "x"]]
    files.write_table(desk.folder / "data.xlsx", ["id", "a", "b"], rows)
    dataset = files.load(desk.folder / "data.xlsx", layout="onehot", key="id")
    rows[0][1] = rows[2][2] = 0
    assert cells(desk.export(dataset, (0, "a"), (2, "b")))[1:] == rows


def test_too_many_cells_for_a_workbook_are_refused_before_any_work(desk, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.io.xlsx._MOST_CELLS", 5)
    dataset = desk.load("a,b,c\n1,0,1\n0,1,1\n")
    files.check_format(dataset, "out.xlsx", "a,b")
    for attempt in (
        lambda: files.check_format(dataset, "out.xlsx"),
        lambda: desk.export(dataset, name="out.xlsx"),
    ):
        with pytest.raises(OutputError, match=r"too many for a workbook.*\.csv"):
            attempt()


def test_a_total_that_cannot_be_worked_out_again_stays_behind(desk):
    draw = random.Random(2)
    rows = [draw.sample("abcdef", draw.randint(1, 5)) for _ in range(60)]
    lines = [f"{k},{item},{k % 4},{sum(map(ord, row))}\n" for k, row in enumerate(rows) for item in row]
    dataset = desk.load("order,item,store,paid\n" + "".join(lines))
    assert files.plan_columns(dataset, "all") == (("order", "item", "store"), ("paid",))
    assert files.plan_columns(dataset, "paid") == (("order", "item", "paid"), ("store",))
    text = "".join(f"{sum(map(ord, row))},{','.join(row)}\n" for row in rows)
    baskets = desk.load(text, layout="baskets", key="1", header=0)
    assert desk.exported(baskets) == "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize("index", [["beer", "tea", "jam"], ["ann", "ann", "bob"]])
def test_an_index_that_names_items_or_regroups_rows_stays_behind(desk, index):
    frames = [pd.DataFrame({"beer": [1, 0, 1], "tea": [0, 1, 1]}, index)]
    frames.append(pd.DataFrame({"order": [1, 2, 2], "item": ["beer", "tea", "beer"]}, index))
    for dataset in map(files.load, frames):
        assert list(files.sanitized(dataset, desk.deleting(dataset)).index) == [0, 1, 2]


def test_a_second_list_of_a_baskets_items_stays_behind(desk):
    text = "id,items,names,town\n1,101;102,Ale;Bun,Ayr\n2,102,Bun,Ely\n3,101;102;103,Ale;Bun;Cod,Ayr\n"
    dataset = desk.load(text, item="items", item_separator=";", key="id", layout="baskets")
    assert files.plan_columns(dataset, "all") == (("id", "items", "town"), ("names",))
