import json
import random
from fractions import Fraction
from itertools import combinations

import pandas as pd
import pytest

import fih_toolbox as fih
from fih_toolbox.cli import main

RNG = random.Random(1)
ROWS = [[item for item in "abcdefg" if RNG.random() < 0.6] + ["z"] for _ in range(60)]


@pytest.mark.parametrize("least", ["1/3", "0.6", "1"])
def test_rules_are_every_split_of_a_frequent_itemset_with_the_confidence(least):
    counts = {one.items: one.count for one in fih.mine(ROWS, 5)}
    expected = {
        (left, right): (count, count / counts[left], count * 60 / counts[left] / counts[right])
        for whole, count in counts.items()
        for size in range(1, len(whole))
        for left in combinations(whole, size)
        if (right := tuple(item for item in whole if item not in left))
        and count >= Fraction(least) * counts[left]
    }
    found = fih.rules(ROWS, 5, least)
    assert len(found) == len(expected)
    assert all(rule[2:] == pytest.approx(expected[rule[:2]]) for rule in found)
    assert len(fih.rules(ROWS, 5, least, one_item=True)) == sum(len(right) == 1 for _, right in expected)


def test_to_pandas_has_the_columns_and_values_of_mlxtend():
    patterns = pytest.importorskip("mlxtend.frequent_patterns")
    theirs = patterns.association_rules(fih.mine(ROWS, 9).to_pandas(), 60, min_threshold=0.613)
    ours = fih.rules(ROWS, 9, "61.3%").to_pandas()
    assert list(ours.columns) == [*theirs.columns, "count"]
    both = theirs.merge(ours, on=["antecedents", "consequents"])
    assert len(both) == len(ours) == len(theirs)
    for column in theirs.columns[2:]:
        assert list(both[f"{column}_y"]) == pytest.approx(list(both[f"{column}_x"]), abs=1e-9)


def test_too_many_rules_are_refused_with_a_way_out():
    with pytest.raises(fih.LimitError, match=r"more than 300 rules.*--one-item"):
        fih.rules(ROWS, 5, 0.1, max_itemsets=300)


def test_patterns_and_rules_can_be_listed_at_the_family_level():
    found = {one.items: one.count for one in fih.mine(ROWS, 5, families={"ab": ["a", "b"]})}
    assert found["[ab]", "c"] == sum("c" in row and ("a" in row or "b" in row) for row in ROWS)
    assert ("a",) not in found
    assert (("[ab]",), ("z",)) in [rule[:2] for rule in fih.rules(ROWS, 5, 1, families={"ab": ["a", "b"]})]


def test_the_command_lists_and_writes_the_most_confident_first(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("".join(" ".join(row) + "\n" for row in ROWS))
    command = ["rules", str(tmp_path / "in.txt"), "--min-support", "20", "--min-confidence", "60%"]
    assert main([*command, "--json", "-o", str(tmp_path / "rules.csv")]) == 0
    rules, table = json.loads(capsys.readouterr().out)["rules"], pd.read_csv(tmp_path / "rules.csv")
    assert list(rules[0]) == ["antecedent", "consequent", "count", "confidence", "lift"]
    assert [", ".join(rule["antecedent"]) for rule in rules] == list(table["antecedent"])
    assert table["confidence"].is_monotonic_decreasing
    assert main(command) == 0
    assert f"{rules[0]['antecedent'][0]} -> z" in capsys.readouterr().out
