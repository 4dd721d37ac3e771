"""JSON and ARFF, and what the libraries for workbooks, Parquet and DataFrames really give."""

import datetime
import decimal
import io
import json
import struct
import uuid
import zipfile
from pathlib import Path

import arff
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fih_toolbox import files
from fih_toolbox.model.errors import InputError, OutputError

WORKBOOKS = Path(__file__).parent / "workbooks"
BEFORE = [["thé", "jam", "a, b"], ["jam"], [], ["thé", "jam"], ['say "hi"', "jam"]]
AFTER = [["jam", "a, b"], [], [], ["thé", "jam"], ['say "hi"', "jam"]]
SHAPES = {
    "lists": lambda baskets: baskets,
    "records": lambda baskets: [{"id": 7 * k, "xs": basket} for k, basket in enumerate(baskets)],
    "a mapping": lambda baskets: {f"r{7 * k}": basket for k, basket in enumerate(baskets)},
    "wrapped": lambda baskets: {"transactions": baskets},
    "lines": lambda baskets: [
        {"id": 7 * k, "lines": [{"name": item} for item in basket]}
        for k, basket in enumerate(baskets)
        if basket
    ],
    "long": lambda baskets: [{"order": 7 * k, "item": i} for k, basket in enumerate(baskets) for i in basket],
}
STYLES = {
    "plain": json.dumps,
    "indented": lambda document: json.dumps(document, indent=2, ensure_ascii=False) + "\n",
    "tight": lambda document: json.dumps(document, separators=(",", ":")),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("shape", SHAPES)
def test_json_comes_back_as_if_written_afresh(desk, shape, style):
    dataset = desk.load(STYLES[style](SHAPES[shape](BEFORE)), "data.json")
    assert desk.baskets(dataset) == [sorted(basket) for basket in BEFORE if basket]
    assert desk.exported(dataset, (0, "thé"), (1, "jam")) == STYLES[style](SHAPES[shape](AFTER))
    assert desk.baskets(files.load(dataset.path, **dataset.options.as_dict())) == desk.baskets(dataset)
    assert files.preview(dataset.path).transactions[1] == ("jam",)
    for name in ("out.csv", "out.xlsx", "out.parquet", "out.jsonl"):
        after = files.load_pair(dataset, desk.export(dataset, (0, "thé"), name=name))[1]
        assert desk.baskets(after)[0] == ["a, b", "jam"]


def test_json_lines_leave_their_other_fields_behind(desk):
    def text(baskets, **more):
        return "".join(json.dumps({"order": k, **more, "items": b}) + "\n" for k, b in enumerate(baskets))

    more = {"tags": ["x"], "who": {"name": "ann"}}
    dataset = desk.load(text([[1, 2], [2, 3], [1]], **more), "log.txt")
    assert desk.exported(dataset, (0, "2")) == text([[1], [2, 3], [1]])
    assert desk.exported(dataset, (0, "2"), columns="all") == text([[1], [2, 3], [1]], **more)
    with pytest.raises(OutputError, match="only from JSON"):
        desk.export(desk.load("a,b\nb\n"), name="out.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "fih-toolbox project", "secrets": [["a"]]}', "is a project"),
        ('{"min_count": 2, "itemsets": [{"items": ["a"], "count": 2}]}', "is a release"),
        ('[["a"],\n["b",]', "line 2: this is not valid JSON"),
        ('[[["a"], ["b"]]]', "sequences"),
        ('{"order": [1, 1, 2], "item": ["a", "b", "a"]}', "no one list of transactions"),
        ('{"columns": ["order", "item"], "data": [[1, "a"]]}', "no one list of transactions"),
        ('[["a"], "b"]', "not all lists"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_other_json_is_refused_by_name(desk, text, message):
    with pytest.raises(InputError, match=message):
        desk.load(text, "data.json")


def test_arff_as_weka_reads_it(desk):
    head = "@relation 'r'% c\n"
    head += "@attribute a {'?', \"x, y\", 'it\\'s', 'p%q', 'a\\tb'} % c\n@attribute n real\n@data\n"
    rows = ["'?',1 % one, 'two", '"x, y", 1.0', "'it\\'s',1e0", "?,'2'", '"it\'s",2', "'p%q',?", "'a\\tb',2"]
    dataset = desk.load(head + "".join(row + "\n" for row in rows), "a.arff")
    assert desk.baskets(dataset) == [
        *(["a='?'", "n=1"], ["a=x, y", "n=1"], ["a=it's", "n=1"], ["n=2"], ["a=it's", "n=2"], ["a=p%q"]),
        ["a=a\tb", "n=2"],
    ]
    after = ["'?',?", "?, 1.0", *rows[2:]]
    assert (
        desk.exported(dataset, (0, "n=1"), (1, "a=x, y")).replace("?,1.0", "?, 1.0").splitlines()[4:] == after
    )
    spaced = desk.read("@relation r\n@attribute a {x y}\n@attribute n real\n@data\nx  1\ny 2\n", "b.arff")
    assert spaced == [["a=x", "n=1"], ["a=y", "n=2"]]


def test_sparse_arff(desk):
    head = "@relation r\n@attribute tea {0,1}\n@attribute n numeric\n@attribute hat {red,'a, b'}\n@data\n"
    dataset = desk.load(
        head + "{0 1, 1 2}\n% it's a remark\n{}\n{0 0, 1 2.0, 2 'a, b'}\n{0 1, 2 ?}\n", "a.arff"
    )
    assert desk.baskets(dataset) == [["hat=red", "n=2", "tea=1"], ["hat=red"], ["hat=a, b", "n=2"], ["tea=1"]]
    text = desk.exported(dataset, (0, "tea=1"), (0, "hat=red"), (2, "hat=a, b"), (3, "tea=1"))
    assert text == head + "{1 2, 2 ?}\n% it's a remark\n{}\n{0 0, 1 2.0, 2 ?}\n{2 ?}\n"
    assert arff.loads(text)["data"] == [["0", 2, None], ["0", 0, "red"], ["0", 2, None], ["0", 0, None]]
    for row, message in [
        ("{5 1}", "line 7: '5 1'"),
        ("{0 2}", "not a declared"),
        ("1,2,red", "not in braces"),
    ]:
        with pytest.raises(InputError, match=message):
            desk.load(head + "{0 1}\n" + row + "\n", "b.arff")
    with pytest.raises(InputError, match="weights"):
        desk.load(head + "{0 1}, {5}\n", "b.arff")


def sheet(desk, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active, desk.folder / "data.xlsx"


def test_hidden_rows_and_columns_stay_behind(desk):
    rows = [["order", "margin", "item"], [1, 9, "tea"], [1, 9, "caviar"], [2, 9, "tea"], [None, 9, "jam"]]
    book, page, path = sheet(desk, rows[:4])
    page.row_dimensions[3].hidden = page.column_dimensions["B"].hidden = True
    book.save(path)
    dataset = files.load(path)
    assert "Left out what the sheet hides: 1 row, from row 3; 1 column, from column B." in dataset.notes
    out = openpyxl.load_workbook(desk.export(dataset, columns="all")).active
    assert list(out.values) == [("order", "item"), (1, "tea"), (2, "tea")]
    assert desk.baskets(files.load(path, with_hidden=True)) == [["caviar", "tea"], ["tea"]]
    page.append(rows[4])
    book.save(path)
    with pytest.raises(InputError, match="row 5: the item has no"):
        files.load(path)


def with_member(data, name, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member.endswith(name) else old.read(member))
    return out.getvalue()


def with_bit(data, record, offset, bit):
    at = data.index(record) + offset
    return data[:at] + bytes([data[at] | bit]) + data[at + 1 :]


@pytest.mark.parametrize("suffix", ["xls", "xlsb", "ods"])
def test_a_hidden_row_in_other_kinds_of_workbook(desk, suffix):
    data = (WORKBOOKS / f"sales.{suffix}").read_bytes()
    if suffix == "xls":
        data = with_bit(data, struct.pack("<HHH", 0x208, 16, 1), 16, 0x20)
    elif suffix == "xlsb":
        data = with_member(data, "sheet1.bin", lambda part: with_bit(part, b"\0\x19\1\0\0\0", 13, 0x10))
    else:
        tag = b"<table:table-row"
        data = with_member(
            data,
            "content.xml",
            lambda xml: xml.replace(tag, tag + b' table:visibility="filter"', 2).replace(
                b' table:visibility="filter"', b"", 1
            ),
        )
    assert desk.read(data, f"data.{suffix}") == [["42"], ["007", "thé"]]


def test_error_cells_and_formulas_with_no_value_are_named(desk):
    book, _, path = sheet(desk, [["order", "item"], [1, "tea"], [1, "#N/A"], [2, '="j"&"am"'], [2, "tea"]])
    book.save(path)
    notes = " ".join(files.load(path).notes)
    assert "1 cell with an error as blank: 'B3 #N/A'" in notes
    assert "1 formula with no stored value as blank: 'B4'" in notes


ODD = {
    "uuid": pa.array([uuid.UUID(int=k).bytes for k in (1, 1, 2)], pa.uuid()),
    "json": pa.array(['{"a": 1}', '{"a": 1}', "[]"], pa.json_()),
    "period": pa.array(pd.Series(pd.PeriodIndex(["2020-01", "2020-01", "2020-02"], freq="M"))),
    "moment": pa.array([1, 1, 2], pa.timestamp("ns", "Europe/Paris")),
    "far": pa.array([2**60, 2**60, 2], pa.timestamp("us")),
    "time": pa.array([1, 1, 2], pa.time64("ns")),
    "span": pa.array([1, 1, 2], pa.duration("ns")),
    "view": pa.array([b"\xff", b"\xff", b"b"], pa.binary_view()),
    "half": pa.array(np.array([1, 1, 2], np.float16)),
    "price": pa.array(map(decimal.Decimal, ["1.5", "1.5", "2"]), pa.decimal256(40, 2)),
    "struct": pa.array([{"t": 1}, {"t": 1}, {"t": 2_001}], pa.struct({"t": pa.time64("ns")})),
    "map": pa.array([[("a", 1)], [("a", 1)], []], pa.map_(pa.string(), pa.int8())),
    "tags": pa.array([["x"], ["x"], ["y", "z"]]),
    "day": pa.array([datetime.date(2020, 1, k) for k in (1, 1, 2)]),
}


@pytest.mark.parametrize("kind", ODD)
def test_any_parquet_column_is_passed_over_or_serves_as_the_key(desk, kind):
    table = pa.table({"order": [1, 1, 2], "item": list("aba"), "odd": ODD[kind], "none": pa.nulls(3)})
    pq.write_table(table, path := desk.folder / "data.parquet")
    dataset = files.load(path)
    assert desk.baskets(dataset) == desk.baskets(files.load(path, key="odd")) == [["a", "b"], ["a"]]
    assert desk.baskets(files.load(table.to_pandas(types_mapper=pd.ArrowDtype))) == desk.baskets(dataset)
    after = pq.read_table(desk.export(dataset, (0, "b"), columns="odd"))["odd"].combine_chunks()
    assert after.cast(ODD[kind].type).equals(pa.concat_arrays([ODD[kind][:1], ODD[kind][2:]]))


def test_an_ordered_category_keeps_its_order(desk):
    sizes = pd.Categorical(list("LSMX"), list("SMLX"), ordered=True)
    pd.DataFrame({"order": [1, 1, 2, 2], "item": sizes}).to_parquet(desk.folder / "data.parquet")
    after = pd.read_parquet(desk.export(files.load(desk.folder / "data.parquet"), (1, "X")))["item"]
    assert (list(after), list(after.cat.categories), after.cat.ordered) == (list("LSM"), list("SML"), True)


def test_a_key_in_the_index(desk):
    frame = pd.DataFrame({"bon": [5, 5, 8], "who": list("ppq"), "item": list("aba")})
    exploded = pd.DataFrame({"item": [["a", "b"], ["a"]]}).explode("item")
    indexed = [
        frame.set_index("bon"),
        frame.set_index(["bon", "item"]),
        frame.set_index("bon")["item"],
        exploded,
    ]
    for data in [*indexed, frame.set_index("bon").rename_axis("nr. paragonu")]:
        assert desk.baskets(files.load(data)) == [["a", "b"], ["a"]]
    dataset = files.load(indexed[0])
    back = files.sanitized(dataset, desk.deleting(dataset, (0, "a")))
    pd.testing.assert_frame_equal(back, frame.set_index("bon")[["item"]][1:])
    flags = pd.crosstab(frame["bon"].rename("x"), frame["item"].rename(None))
    dataset = files.load(flags)
    pd.testing.assert_frame_equal(files.sanitized(dataset, desk.deleting(dataset)), flags)


def test_any_column_of_a_frame(desk):
    plain = {"order": [1, 1, 2], "item": list("aba")}
    odd = {
        "sparse": pd.arrays.SparseArray([0, 0, 3]),
        "gaps": pd.arrays.SparseArray([np.nan, 1, np.nan]),
        "long": np.array([1, 1, 2], np.longdouble),
        "half": np.array([1, 1, 2], np.float16),
        "huge": [2**100, 2**100, 1],
        "dict": [{"a": 1}, {"a": 1}, {}],
        "complex": [1j, 1j, 2],
        "range": pd.cut([1, 1, 9], 2),
    }
    wide = pl.DataFrame(plain).with_columns(
        pl.col("order").cast(pl.Int128), o=pl.Series([{1}, 2, 3], dtype=pl.Object)
    )
    sparse_key = pd.DataFrame(plain).astype({"order": pd.SparseDtype(int, 0)})
    for frame in (pd.DataFrame(plain | odd), wide, sparse_key):
        dataset = files.load(frame)
        assert desk.baskets(dataset) == [["a", "b"], ["a"]]
        assert list(files.sanitized(dataset, desk.deleting(dataset, (0, "a")))["item"]) == ["b", "a"]
