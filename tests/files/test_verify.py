"""`verify` passes only what it has read."""

import random

import pandas as pd
import pytest

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.model.errors import InputError

SECRET = [{"beer", "nappies"}]
RAW = [["beer", "nappies"]] * 6 + [["beer", "tea"], ["tea", "jam"], ["nappies", "jam"]] * 4
SAFE = [["beer"]] * 3 + RAW[3:]


def text(rows):
    return "".join(",".join(row) + "\n" for row in rows)


def long(rows):
    return [["order", "item"], *([k, item] for k, row in enumerate(rows) for item in row)]


def verify_book(desk, book, path):
    book.save(path)
    _, first = desk.workbook(desk.folder / "original.xlsx", Sales=long(RAW))
    return fih.verify(first, path, SECRET, 4)


@pytest.mark.parametrize("state", ["visible", "hidden", "veryHidden"])
@pytest.mark.parametrize("layout", [long, list])
def test_the_raw_data_on_another_sheet_is_found(desk, state, layout):
    book, path = desk.workbook(desk.folder / "out.xlsx", Sales=long(SAFE), Raw=layout(RAW))
    book["Raw"].sheet_state = state
    verdict = verify_book(desk, book, path)
    assert not verdict.hidden and "6 transactions, on the sheet 'Raw'" in verdict.findings[0].text


def test_hidden_rows_are_counted(desk):
    book, path = desk.workbook(desk.folder / "out.xlsx", Sales=long(RAW))
    for row in (3, 5, 7):
        book["Sales"].row_dimensions[row].hidden = True
    assert verify_book(desk, book, path).supports == {("beer", "nappies"): 6}


def test_the_parts_of_a_table_on_several_sheets_add_up(desk):
    book, path = desk.workbook(desk.folder / "out.xlsx", Sales=long(RAW[3:]), More=long(RAW[:3]))
    assert "6 transactions, on its sheets together" in verify_book(desk, book, path).findings[0].text


def test_harmless_sheets_pass(desk):
    others = {"Notes": [["Sent in May"], ["beer", "nappies", "tea"]], "Empty": [], "Copy": long(SAFE)}
    assert verify_book(desk, *desk.workbook(desk.folder / "out.xlsx", Sales=long(SAFE), **others)).hidden


def test_a_sheet_that_cannot_be_understood_is_not_passed(desk):
    turned = [[f"x{k}", f"y{k}", f"z{k}", item] for k, row in enumerate(RAW) for item in row]
    with pytest.raises(InputError, match="sheet 'Odd'"):
        verify_book(desk, *desk.workbook(desk.folder / "out.xlsx", Sales=long(SAFE), Odd=turned))


@pytest.mark.parametrize(("old", "new"), [("0101", "101"), ("Ice cream", "Ice.cream"), ("7up", "X7up")])
@pytest.mark.parametrize("layout", ["baskets", "onehot"])
def test_a_respelled_item_is_the_same_item(desk, old, new, layout):
    def saved(name, file):
        rows = [[name if item == "beer" else item for item in row] for row in RAW]
        if layout == "onehot":
            names = [name, "nappies", "tea", "jam"]
            rows = [names, *([str(int(one in row)) for one in names] for row in rows)]
        return desk.save(text(rows), file)

    verdict = fih.verify(saved(old, "a.csv"), saved(new, "b.csv"), [{old, "nappies"}], 4, layout=layout)
    assert (verdict.hidden, verdict.metrics.items_deleted) == (False, 0)


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("renamed", [3, len(RAW)])
def test_an_unknown_name_in_a_secrets_place_is_refused(desk, order, renamed):
    rows = [["Bier" if item == "beer" and k < renamed else item for item in row] for k, row in enumerate(RAW)]
    with pytest.raises(InputError, match=r"'Bier'.*\{beer, nappies\} could be in (6|10) transactions"):
        fih.verify(desk.save(text(RAW)), desk.save(text(order(rows)), "out.csv"), SECRET, 4)


def test_an_unknown_name_elsewhere_is_only_an_added_item(desk):
    out = desk.save(text([*SAFE[:-1], ["nappies", "jam", "noise"]]), "out.csv")
    verdict = fih.verify(desk.save(text(RAW)), out, SECRET, 4)
    assert (verdict.hidden, verdict.items_added) == (True, 1)


@pytest.mark.parametrize("heading", ["description", "wording"])
def test_a_blanked_code_whose_description_is_left(desk, heading):
    def saved(name, blanked):
        lines = [[str(k), "" if item == blanked else "S" + item[::-1], item] for k, item in long(RAW)[1:]]
        return desk.save(text([["order", "sku", heading], *lines]), name)

    verdict = fih.verify(saved("a.csv", None), saved("b.csv", "beer"), [{"Sreeb", "Sseippan"}], 4, item="sku")
    assert not verdict.hidden and f"the column '{heading}'" in verdict.findings[0].text


def test_a_share_is_also_taken_of_the_rows_that_are_found():
    assert fih.verify(RAW, SAFE, SECRET, "20%").hidden
    verdict = fih.verify(RAW, SAFE[3:], SECRET, "20%")
    assert (verdict.min_count, verdict.metrics.hiding_failures) == (4, 1)
    assert fih.verify(RAW, SAFE[3:], SECRET, 4).hidden


def test_hide_below(desk, capsys):
    paths = [str(desk.save(text(rows), name)) for rows, name in ((RAW, "a.csv"), (SAFE, "b.csv"))]
    command = [
        "verify",
        *paths,
        "--sensitive",
        str(desk.save("beer, nappies", "s.txt")),
        "--min-support",
        "5",
    ]
    assert [main([*command, "--hide-below", below]) for below in ("4", "3", "6")] == [0, 1, 2]
    assert "is in 3 transactions. It must be in fewer than 3." in capsys.readouterr().out


@pytest.mark.parametrize("names", ["abcdef", "012345"])
def test_a_mostly_deleted_onehot_file(desk, names):
    draw = random.Random(0)
    full = pd.DataFrame([[int(draw.random() < 0.6) for _ in names] for _ in range(50)], columns=list(names))
    left = full.map(lambda cell: int(cell and draw.random() < 0.05))
    original = desk.load(full.to_csv(index=False), layout="onehot", header=1, key="none")
    verdict = fih.verify(original, desk.save(left.to_csv(index=False), "out.csv"), [set(names[:2])], 5)
    assert (verdict.hidden, verdict.metrics.items_deleted) == (True, (full - left).to_numpy().sum())


@pytest.mark.parametrize("names", [{}, {"beer": 101, "nappies": 102, "tea": 103, "jam": 104}])
@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_the_raw_basket_in_another_field_is_found(desk, names, suffix):
    raw, safe = ([[names.get(item, item) for item in row] for row in rows] for rows in (RAW, SAFE))
    paths = [desk.folder / f"{stem}.{suffix}" for stem in "ab"]
    for path, columns in zip(paths, ({"items": raw}, {"items": safe, "old": raw}), strict=True):
        frame = pd.DataFrame({"id": range(len(raw)), **columns})
        frame.to_json(path, orient="records") if suffix == "json" else frame.to_parquet(path)
    verdict = fih.verify(*paths, [set(map(str, raw[0]))], 4)
    assert not verdict.hidden and list(verdict.supports.values()) == [6]


def test_a_list_of_quantities_is_no_copy_of_the_baskets(desk):
    rows = [([1, 2], [3, 1])] * 3 + [([3, 4], [1, 2]), ([1, 5], [2, 2])] * 5
    records = [{"items": items, "units": units} for items, units in rows]
    path = desk.save(pd.DataFrame(records).to_json(orient="records"), "a.json")
    assert fih.verify(path, path, [{"1", "2"}], 4).supports == {("1", "2"): 3}
