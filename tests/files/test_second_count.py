"""The second count stops a leak even where the reader is wrong, and lets honest exports pass."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fih_toolbox as fih
from fih_toolbox import files
from fih_toolbox.files.export import planning
from fih_toolbox.files.export.uncounted import Withheld
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.errors import HidingError

#: Options that make the reader take each cell for an item, as it is.
NAIVE = {"layout": "baskets", "header": 0, "key": "none", "item_separator": "", "quantity": "", "comment": ""}


@pytest.fixture
def blind_reader(monkeypatch):
    """It merges no spellings, and its writer withholds nothing."""
    nothing = np.zeros(0, np.int64)
    monkeypatch.setattr("fih_toolbox.files.layouts.spellings._folded", lambda _, spelled: spelled)
    monkeypatch.setattr(planning, "withheld_records", lambda *_: Withheld(nothing, nothing))


def export(desk, dataset, secret, threshold=4, **options):
    result = fih.hide(dataset, [secret], threshold, algorithm="wba", margin=0)
    return result.save(desk.folder / f"out{dataset.path.suffix}", force=True, **options)


@pytest.mark.parametrize(
    ("secret", "twin"),
    [
        ("beer,nappies", "{beer,nappies}"),
        ("beer,nappies", "['beer','nappies']"),
        ("beer,nappies", "<beer>,(nappies)"),
        ("beer,nappies", "beer=5,nappies=1.5"),
        ("beer,nappies", "beer:2,nappies (3)"),
        ("beer,nappies", "2 x beer,nappies x2"),
        ("beer,nappies", "Beer.,NAPPIES"),
        ("beer,nappies", "tea;beer;nappies"),
        ("ice cream,rolls/buns", "Ice_cream,rolls.buns"),
        ("101,102", "101.0,00102"),
        ("101,102", "101 102"),
        ("1.5,102", "1.50,+102"),
        ("œufs,lait", "Å“ufs,lait"),
    ],
)
def test_another_spelling_of_a_secret_stops_the_export(desk, blind_reader, secret, twin):
    dataset = desk.load(f"{secret}\n" * 6 + f"{twin}\n" * 2 + "tea\n" * 9, separator=",", **NAIVE)
    with pytest.raises(HidingError, match=r"would be in 5 transactions, counting every line .*such as"):
        export(desk, dataset, set(secret.split(",")))
    assert [path.name for path in desk.folder.iterdir()] == ["data.csv"]


@pytest.mark.parametrize(
    ("text", "options", "secret"),
    [
        ("101,102,POST\n" + "101,102\n" * 6, NAIVE | {"header": 1}, {"101", "102"}),
        ("beer,nappies\n" + "x,beer,nappies\n" * 6, NAIVE | {"key": "1"}, {"beer", "nappies"}),
        (
            "order,sku\n" + "".join(f"{k},101\n{k},102\n" for k in range(6)) + "9,00101\n9,102\n",
            {},
            {"101", "102"},
        ),
        ("a,n\n" + "x,1\n" * 6 + "x,1.0\ny,2\n", {"layout": "table", "header": 1}, {"a=x", "n=1"}),
        ("a,n\n" + "x,1\n" * 6 + "'x',1 % checked\ny,2\n", {"layout": "table", "header": 1}, {"a=x", "n=1"}),
        ("tea,jam,jam.1\n" + "1,1,0\n" * 6 + "1,0,1\n", {"layout": "onehot", "key": "jam.1"}, {"tea", "jam"}),
        ("tea,jam,Jam!\n" + "1,1,0\n" * 6 + "1,0,1\n", {"layout": "onehot", "key": "none"}, {"tea", "jam"}),
    ],
)
def test_lines_and_columns_that_the_reader_missed_are_counted(desk, blind_reader, text, options, secret):
    with pytest.raises(HidingError, match="would be in 4 transactions"):
        export(desk, desk.load(text, **options), secret, columns="all")


BASKETS = [["beer", "nappies"]] * 6 + [["Beer.", "nappies x2"]] * 2 + [["tea"]] * 9
LINES = [{"order": k, "item": item} for k, basket in enumerate(BASKETS) for item in basket]


@pytest.mark.parametrize(
    "given",
    [
        lambda _: BASKETS,
        lambda _: pd.Series(BASKETS),
        lambda _: pd.DataFrame(LINES),
        lambda _: pd.DataFrame(LINES).set_index("order"),
        lambda _: pd.crosstab(*pd.DataFrame(LINES).to_numpy().T).reset_index(drop=True),
        lambda _: pl.DataFrame(LINES),
        lambda _: pl.DataFrame({"items": BASKETS}),
        lambda desk: desk.load("".join(",".join(basket) + "\n" for basket in BASKETS), **NAIVE),
    ],
)
def test_another_spelling_stops_the_data_in_memory_too(desk, given):
    result = fih.hide(given(desk), [{"beer", "nappies"}], 4, "wba", margin=0)
    with pytest.raises(HidingError, match=r"would be in 5 transactions, counting every line .*'Beer\.'"):
        result.sanitized()


def test_a_polars_column_with_no_name_comes_back_so():
    frame = pl.DataFrame({"": range(9), "tea": [True] * 8 + [False], "jam": [False] + [True] * 8})
    assert fih.hide(frame, [{"tea", "jam"}], 4, "wba", margin=0).sanitized().columns == frame.columns


def test_a_frame_that_is_not_the_sanitized_data_is_withheld(monkeypatch):
    frame = pd.DataFrame(LINES[:12])
    result = fih.hide(frame, [{"beer", "nappies"}], 4, "wba", margin=0)
    monkeypatch.setattr("fih_toolbox.files.export.verified.rebuilt", lambda *_: frame)
    with pytest.raises(HidingError, match="would be in 6 transactions"):
        result.sanitized()
    monkeypatch.setattr("fih_toolbox.files.export.verified.rebuilt", lambda *_: frame[:2])
    with pytest.raises(fih.OutputError, match="did not read back"):
        result.sanitized()


def test_a_line_with_a_description_and_no_code_is_counted(desk, blind_reader):
    lines = "".join(f"{k},{'B1' if k else ''},beer\n{k},N1,nappies\n" for k in range(7))
    with pytest.raises(HidingError, match="4 transactions, going by the column 'description'"):
        export(desk, desk.load("order,sku,description\n" + lines), {"B1", "N1"}, columns="all")


def test_a_comment_is_no_part_of_the_share(desk, blind_reader):
    dataset = desk.load("# by the till\n" + "1 2 3\n" * 15 + "4\n" * 85, "data.txt", separator=" ", **NAIVE)
    with pytest.raises(HidingError, match=r"in 10 transactions.*fewer than 10"):
        export(desk, dataset, {"1", "2"}, "10%")


@pytest.mark.parametrize(
    "other",
    [
        "whole milk",
        "UHT-milk",
        "butter milk",
        "milk powder",
        '"milk, skimmed"',
        "milk (organic)",
        "milk+",
        "milky",
    ],
)
def test_another_item_is_not_the_secrets(desk, other):
    dataset = desk.load("milk,tea\n" * 6 + f"{other},tea\n" * 6 + "butter,whole\n", **NAIVE)
    assert export(desk, dataset, {"milk", "tea"}).path.read_text().count(other) == 6


@pytest.mark.parametrize(
    ("text", "options", "secret"),
    [
        ("1,2\n" * 6 + "-1,2\n1.5,2\n10,2\n.1,2\n1a,2\n<1,2\n", NAIVE, {"1", "2"}),
        ("C,A\n" * 6 + "C++,A\nC#,A\nC,A*\nC,A-\n", NAIVE, {"C", "A"}),
        ("age=3,tea\n" * 6 + "age=4,tea\nage,tea\nage=-3,tea\n", NAIVE, {"age=3", "tea"}),
        ("0,1,2\n" + "1,2,\n" * 6, NAIVE | {"header": 1}, {"1", "2"}),
        ("1,2,9\n" * 6 + "9,1,2\n" * 6, NAIVE | {"key": "1"}, {"1", "2"}),
        ("a,b\n" + "x,y\n" * 6 + "y,x\ny,y\nx,x\n", {"layout": "table", "header": 1}, {"a=x", "b=y"}),
        ("1,2,3\n" + "1,2,0\n" * 6 + "0,1,2\n", {"layout": "onehot", "header": 1, "key": "none"}, {"1", "2"}),
        ("AA,tea\n" * 6 + "Aa,tea\nAA.,tea\n", NAIVE | {"case": "keep"}, {"AA", "tea"}),
        (
            "order,item,qty,till\n"
            + "".join(f"{k},1,2,1\n{k},2,1,2\n{k},{3 + k},2,{k % 3}\n" for k in range(6)),
            {"layout": "long", "key": "order", "item": "item"},
            {"1", "2"},
        ),
    ],
)
def test_numbers_and_values_that_only_look_alike_pass(desk, text, options, secret):
    dataset = desk.load(text, **options)
    verdict = fih.verify(dataset, export(desk, dataset, secret, columns="all").path, [secret], 4)
    assert verdict.hidden and list(verdict.supports.values()) == [3]


def test_a_title_or_comment_leaves_unless_it_names_an_item(desk):
    text = (
        "Till 4\nBeer with whole milk: 12\n\nItem 1,Item 2\nwhole milk,tea\n# checked\n# tea is low\njam,\n"
    )
    out = desk.exported(desk.load(text, layout="baskets", header=4, comment="#"))
    assert out == "Till 4\n\nItem 1,Item 2\nwhole milk,tea\n# checked\njam,\n"


def test_a_header_that_is_a_basket_stays_behind(desk):
    assert (
        desk.exported(desk.load("101,102,POST\n101,102\n103\n", **NAIVE | {"header": 1})) == "101,102\n103\n"
    )


def test_items_that_differ_in_a_hyphen_stay_apart_and_the_user_is_told(desk):
    done = export(desk, desk.load("red wine,tea\n" * 6 + "red-wine,tea\n" * 2, **NAIVE), {"red wine", "tea"})
    assert "'red-wine' was counted as another item than 'red wine'" in done.notes[-1]


def test_a_comment_with_a_row_or_a_count_that_has_changed_stays_behind(desk):
    head, rows = "@relation r\n@attribute a {p,q}\n@attribute b {x,y}\n@data\n", "p,x\nq,y\n" * 20
    dataset = desk.load(f"% By us, 1987\n% Instances: 40\n{head}% 'p',y\n% fine, so far\n{rows}", "a.arff")
    out = desk.folder / "out.arff"
    files.write_export(dataset, Edits(left_out=np.array([0])), out, lambda _: None)
    assert out.read_text() == f"% By us, 1987\n{head}% fine, so far\n{rows[4:]}"
    dataset = desk.load("Lines: 1,000\norder,item\n" + "".join(f"{k},tea\n" for k in range(1000)), header=2)
    assert desk.exported(dataset).startswith("Lines")
    assert desk.exported(dataset, (0, "tea")).startswith("order")
