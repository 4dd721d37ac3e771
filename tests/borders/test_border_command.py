import json

import brute
import pytest
from hypothesis import given, settings

import fih_toolbox as fih
from fih_toolbox.borders.catalog import METHODS
from fih_toolbox.cli import border, main


@pytest.fixture
def command(tmp_path):
    (tmp_path / "data.dat").write_text("\n".join(" ".join(row) for row in brute.WORKED_ROWS))
    (tmp_path / "secrets.txt").write_text("\n".join(" ".join(secret) for secret in brute.WORKED_SECRETS))
    return [
        "border",
        str(tmp_path / "data.dat"),
        "--sensitive",
        str(tmp_path / "secrets.txt"),
        "--min-support",
    ]


@settings(max_examples=50)
@given(brute.hiding_cases())
def test_the_four_borders_and_their_supports(case):
    rows, secrets, min_count = case
    found, items = fih.border(rows, secrets, min_count), {item for row in rows for item in row}
    frequent, ideal = brute.frequent(rows, min_count), brute.ideal(rows, secrets, min_count)
    for family, wanted in (
        (found.positive, brute.maximal(ideal)),
        (found.negative, brute.negative_border(ideal, items)),
        (found.original_positive, brute.maximal(frequent)),
        (found.original_negative, brute.negative_border(frequent, items)),
        (found.terms, brute.minimal(brute.family(secrets))),
    ):
        assert brute.as_dict(family) == {itemset: brute.support(rows, itemset) for itemset in wanted}


@pytest.mark.parametrize("method", METHODS)
def test_the_worked_example(command, method, capsys, monkeypatch):
    monkeypatch.setattr(border, "_BLOCK", 3)
    assert main([*command, "2", "--method", method, "--negative", "--original", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["positive"] == brute.lists(["ab", "ad", "cd", "bc"])
    assert found["negative"] == brute.lists(["ac", "bd"])
    assert sorted(found["original_positive"]) == brute.lists(["abc", "abd", "acd"])
    assert found["original_negative"] == brute.lists(["bcd"])
    assert found["formula"] == "(a ∧ c) ∨ (b ∧ d)"
    assert found["seconds"] > 0 and found["peak_bytes"] > 0


def test_an_empty_border(command, capsys):
    assert main([*command, "100%", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["positive"] == []
    assert main([*command, "100%"]) == 0
    assert "The ideal positive border has 0 itemsets." in capsys.readouterr().out


def test_a_negative_border_past_the_limit_is_refused_and_the_positive_is_not():
    found = fih.border([[str(k)] for k in range(100)], [["0"]], 1, max_itemsets=1000)
    assert len(found.positive) == 99
    with pytest.raises(fih.LimitError, match="negative border"):
        _ = found.negative


def test_an_unknown_method():
    with pytest.raises(fih.InputError, match="levelwise, transversal, constraint"):
        fih.border([["a"]], [["a"]], 1, "apriori")
