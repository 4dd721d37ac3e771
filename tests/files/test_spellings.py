"""One item or key, however it is spelled."""

import io

import numpy as np
import pandas as pd
import pytest

from fih_toolbox import files
from fih_toolbox.files.io import arrow
from fih_toolbox.files.vocabulary import garbled_pattern, ungarbled
from fih_toolbox.model.errors import AmbiguityError, InputError
from fih_toolbox.projects.first_version import translated


@pytest.mark.parametrize("other", ["101.0", "00101", "+101", "101.00", "1.01e+02", "１０１"])
def test_the_spellings_of_a_number_are_one_item_in_every_layout(desk, other):
    dataset = desk.load(f"101,7\n101\n7,{other}\n")
    assert desk.baskets(dataset) == [["101", "7"], ["101"], ["101", "7"]]
    assert other in " ".join(dataset.notes)
    assert desk.exported(dataset, (2, "101")) == "101,7\n101\n7\n"
    assert len(files.load(dataset.path, case="keep").transactions.names) == 3
    assert desk.read(f"order,item\n1,101\n2,101\n3,{other}\n") == [["101"]] * 3
    table = desk.load(f"n,hat\n101,red\n101,red\n{other},red\n", layout="table")
    assert table.transactions.names == ("hat=red", "n=101")
    assert files.load(table.path, **table.options.as_dict()).transactions.names == ("hat=red", "n=101")


def test_codes_that_only_look_alike_stay_apart(desk):
    names = ["1", "10", "1.5", "1000", "1e3", "12345678901234567890123456789012", "-1", "A1", "A01"]
    names.append(names[5][:-1] + "3")
    assert desk.read(",".join(names) + "\n1\n") == [sorted(names), ["1"]]


@pytest.mark.parametrize("name", ["œufs", "Škoda", "5€", "voilà", "Ápa", "绿茶", "хлеб", "🍞"])
@pytest.mark.parametrize("page", ["cp1252", "latin-1", "mac_roman"])
def test_a_garbled_spelling_is_the_same_item(desk, name, page):
    def garbled(text):
        return "".join(bytes([byte]).decode(page, "ignore") or chr(byte) for byte in text.encode())

    twice = name if name == "voilà" else garbled(garbled(name))
    text = "".join(f"{spelling},tea\n" for spelling in (name, name, name, garbled(name), twice))
    assert desk.read(text) == [sorted([name, "tea"])] * 5


@pytest.mark.parametrize(("usual", "other"), [("7", "7.0"), ("007", "7"), ("Kraków", "KrakÃ³w")])
def test_a_key_in_two_spellings_is_a_question(desk, usual, other):
    text = f"order,item\n{usual},tea\n{usual},rye\n8,tea\n{other},jam\n"
    with pytest.raises(AmbiguityError, match="line 5: the key"):
        desk.load(text)
    assert len(desk.load(text, case="keep")) == 3
    dataset = desk.load(text, case="merge")
    assert desk.baskets(dataset) == [["jam", "rye", "tea"], ["tea"]]
    assert desk.exported(dataset, (0, "rye")) == f"order,item\n{usual},tea\n8,tea\n{usual},jam\n"


def test_baskets_that_pandas_wrote_are_counted_as_pandas_counts(desk):
    frame = pd.DataFrame([[101, 102], [102, 101], [101, None], [102, None]])
    dataset = desk.load(frame.to_csv(index=False, header=False))
    after = pd.read_csv(io.StringIO(desk.exported(dataset, (0, "102"), (1, "101"))), header=None)
    assert [int((after == code).sum().sum()) for code in (101, 102)] == [2, 2]


def test_an_installed_guesser_of_encodings_is_not_asked(desk, monkeypatch):
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda data: "cp1250")
    with pytest.raises(InputError, match="not UTF-8"):
        desk.load("Ťava,tea\ntea\n".encode("cp1250"))


@pytest.mark.parametrize(
    ("text", "names", "deleted", "row"),
    [
        ("111,112\n111.0,112\n111\n", ["111", "111.0", "112"], (1, "112"), 1),
        ("Tea,jam\ntea,1.0\ntea,1\n", ["1", "1.0", "jam", "tea"], (0, "tea"), 0),
        ("7 8\n# b\n7 9\n", ["#", "7", "8", "9", "b"], (2, "9"), 1),
        (
            "".join(f"{k} 50 {60 + k % 2}\n" for k in range(10, 40)),
            [*map(str, range(10, 40)), "50", "60", "61"],
            (3, "61"),
            3,
        ),
    ],
)
def test_the_edits_of_a_first_version_project_land_on_the_same_items(desk, text, names, deleted, row):
    dataset = desk.load(text, "data.txt")
    found = translated(dataset, np.array([deleted[0]]), np.array([names.index(deleted[1])]))
    assert (found.rows.tolist(), dataset.transactions.named(found.items)) == ([row], (deleted[1],))
    with pytest.raises(InputError, match="Run the algorithm again"):
        translated(dataset, np.array([0]), np.array([99]))


@pytest.mark.parametrize("page", ["cp1252", "mac_roman", "cp1250", "cp1251", "latin-1"])
def test_the_sieve_lets_every_garbled_name_through(page):
    names = ["œufs", "Škoda", "5€", "хлеб", "お茶", "tea 🍵", "voilà tout", "é\nb"]
    misread = ["".join(bytes([b]).decode(page, "ignore") or chr(b) for b in name.encode()) for name in names]
    assert list(map(ungarbled, misread)) == names
    assert arrow.matching(arrow.strings(misread), garbled_pattern()).all()
    assert not arrow.matching(arrow.strings(names), garbled_pattern()).any()
