"""Rules, links and families, checked against plain counting."""

import json
import random
import statistics
from fractions import Fraction
from itertools import combinations

import pandas as pd
import pytest

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.hiding.builtin import BUILTIN

PASTRY = {"bun", "cake", "scone"}
FAMILIES = {"pastry": sorted(PASTRY)}


def baskets(seed=0, count=600):
    rng, rows = random.Random(seed), []
    for _ in range(count):
        row = {f"x{k}" for k in range(12) if rng.random() < 0.2} | {"bag"} if rng.random() < 0.9 else {"x0"}
        row |= {item for item in ("toast", "bun", "cake", "scone", "jam") if rng.random() < 0.15}
        if rng.random() < (0.75 if "toast" in row else 0.4):
            row.add("coffee")
        if rng.random() < (0.5 if row & PASTRY else 0.1):
            row.add("tea")
        if "jam" in row and rng.random() < 0.8:
            row.add("bread")
        rows.append(sorted(row))
    return rows


ROWS = baskets()


def support(rows, *terms):
    return sum(all({*row} & ({term} if isinstance(term, str) else term) for term in terms) for row in rows)


def confidence(rows, left, right):
    return Fraction(support(rows, left, right), support(rows, left))


def lift(rows, left, right):
    return confidence(rows, left, right) * sum(map(bool, rows)) / support(rows, right)


def simple_rules(rows, min_count, least):
    counts = {frozenset(one.items): one.count for one in fih.mine(rows, min_count)}
    pairs = ((whole - {item}, item, n) for whole, n in counts.items() if len(whole) > 1 for item in whole)
    return {(left, item) for left, item, n in pairs if n >= least * counts[left]}


MIXED = ["toast -> coffee", "jam ~ bread", "[pastry], tea", {"x1", "x2"}]
LIMITS = {"min_confidence": "60%", "max_lift": 1.5, "families": FAMILIES}


@pytest.mark.parametrize("edit", ["delete", "rows"])
@pytest.mark.parametrize("algorithm", ["least-loss", "fhsar", "wba", "mm2"])
def test_the_kinds_mix_in_one_run(algorithm, edit):
    options = {"effort": 0.01} if algorithm == "least-loss" else {}
    result = fih.hide(ROWS, MIXED, 15, algorithm, edit=edit, options=options, crowd=2, **LIMITS)
    after = result.sanitized()
    assert confidence(after, "toast", "coffee") < Fraction(6, 10)
    assert support(after, "jam", "bread") == 0 or lift(after, "jam", "bread") <= 1.5
    assert support(after, PASTRY, "tea") < 15
    assert support(after, "x1", "x2") < 15
    assert sorted(one.kind for one in result.exposure.secrets) == ["itemset", "itemset", "link", "rule"]


@pytest.mark.parametrize("algorithm", [one.name for one in BUILTIN])
def test_every_algorithm_can_solve_targets_that_stay_frequent_and_hold_each_other(algorithm):
    rows, secrets = ROWS[:150], ["toast -> coffee", "bag, toast -> coffee", "[pastry] ~ tea"]
    after = fih.hide(rows, secrets, 12, algorithm, time_limit=0.5, **LIMITS).sanitized()
    assert confidence(after, "toast", "coffee") < Fraction(6, 10)
    assert support(after, "bag", "toast", "coffee") < Fraction(6, 10) * support(after, "bag", "toast")
    assert lift(after, PASTRY, "tea") <= 1.5


def test_a_link_ends_a_little_under_the_ordinary_lift_and_stays_frequent():
    items = sorted({item for row in ROWS for item in row})
    ordinary = max(1, statistics.median(lift(ROWS, a, b) for a, b in combinations(items, 2)))
    result = fih.hide(ROWS, ["toast ~ coffee"], 15)
    assert 0.88 * ordinary < lift(result.sanitized(), "toast", "coffee") <= ordinary
    assert support(result.sanitized(), "toast", "coffee") >= 15
    assert (result.verdict, len(result.decoys)) == ("covered", 0)


def test_a_link_forced_far_below_chance_stands_out():
    assert fih.hide(ROWS, ["toast ~ coffee"], 15, "wba", max_lift=0.2).verdict == "stands out"


def test_a_rule_that_deleting_revives_is_hidden_again():
    rows = [["a", "b"]] * 20 + [["a", "c"]] * 25 + [["c"]] * 5
    after = fih.hide(rows, ["a -> b", "c -> a"], 2, "wba", min_confidence="50%").sanitized()
    assert confidence(rows, "a", "b") < Fraction(1, 2)
    assert max(confidence(after, "a", "b"), confidence(after, "c", "a")) < Fraction(1, 2)


def test_only_the_papers_settings_let_a_rare_rule_keep_its_confidence():
    rows = [["a", "b"]] * 6 + [["b"], ["c"]] * 10
    papers = fih.hide(rows, ["a -> b"], 6, min_confidence="50%", margin=0)
    assert papers.metrics.items_deleted == 1
    assert papers.verdict == "stands out"
    assert fih.verify(rows, papers.sanitized(), ["a -> b"], 6, min_confidence="50%", margin=0).hidden
    assert not fih.verify(rows, papers.sanitized(), ["a -> b"], 6, min_confidence="50%").hidden
    assert confidence(fih.hide(rows, ["a -> b"], 6, min_confidence="50%").sanitized(), "a", "b") < 0.5


@pytest.mark.parametrize("edit", ["delete", "rows"])
def test_lost_and_ghost_rules_are_those_of_mining_both_files(edit):
    secrets = ["toast -> coffee", "jam -> bread"]
    result = fih.hide(ROWS, secrets, "2%", "fhsar", min_confidence=0.5, margin=0, edit=edit)
    before, after = (simple_rules(rows, "2%", Fraction(1, 2)) for rows in (ROWS, result.sanitized()))
    hidden = {(frozenset(["toast"]), "coffee"), (frozenset(["jam"]), "bread")}
    assert result.metrics.lost_rules == len(before - hidden - after) > 0
    assert result.metrics.ghost_rules == len(after - before)


def test_least_loss_loses_fewer_rules_than_fhsar():
    found = fih.compare(ROWS, ["toast -> coffee", "jam -> bread"], 8, "least-loss,fhsar", min_confidence=0.6)
    ours, theirs = (run["lost_rules"] + run["ghost_rules"] for run in found.runs)
    assert ours < theirs
    assert found.runs[0]["secrets"][0] == ["toast", "->", "coffee"]
    assert "Lost rules" in found.tables()[0]


def test_a_lone_star_hides_all_that_sells_with_a_family():
    result = fih.hide(ROWS, ["[pastry], *"], 60, "wba", families=FAMILIES, margin=0)
    others = {item for row in ROWS for item in row} - PASTRY
    assert len(result.exposure.secrets) == sum(support(ROWS, PASTRY, item) >= 60 for item in others) > 1
    assert max(support(result.sanitized(), PASTRY, item) for item in others) == 59


def test_a_protected_side_is_never_deleted():
    after = fih.hide(ROWS, ["[pastry] ~ tea"], 15, "wba", protect="cake", **LIMITS).sanitized()
    assert support(after, PASTRY) == support(ROWS, PASTRY)
    assert lift(after, PASTRY, "tea") <= 1.5


@pytest.mark.parametrize(
    ("line", "keywords", "message"),
    [
        ("toast -> coffee", {}, "line 2: toast -> coffee is a rule, and no confidence"),
        ("toast -> coffee", {"min_confidence": 60}, "at most 100%"),
        ("toast ~ coffee", {"max_lift": "high"}, "A lift is a number"),
        ("toast, jam -> jam", LIMITS, "line 2: The sides of a rule"),
        ("[pastry] ~ cake", LIMITS, "line 2: The sides of a link"),
        ("toast -> ", LIMITS, "line 2: A rule needs an item on each side"),
        ("toast -> cofee", LIMITS, "line 2: There is no item 'cofee'. Nearest: 'coffee'"),
        ("toast -> jam -> tea", LIMITS, "line 2: .* several arrows"),
        ("zebra*, tea", {}, r"line 2: No item matches 'zebra\*'"),
        ("[fish], tea", LIMITS, "line 2: There is no family 'fish'"),
        ("[fish], tea", {"families": {"fish": ["cod"]}}, "line 2: No item of the family"),
        ("toast, jam, scone, *", {}, r"line 2: The \* in .* matches nothing"),
        ("* ~ *", {}, "line 2: .* only one lone"),
        ("toast ~ coffee", {"protect": ["toast", "coffee"]}, "all its items are protected"),
    ],
)
def test_a_secret_that_cannot_be_met_is_refused_before_any_run(tmp_path, line, keywords, message):
    (tmp_path / "secrets.txt").write_text(f"x1, x2\n{line}\n")
    with pytest.raises(fih.InputError, match=message):
        fih.prepare(ROWS, tmp_path / "secrets.txt", 15, **keywords)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("a->b, c", ("a->b", "c")),
        ("a*, [f]", ("[f]", "a*")),
        ("a -> b", ("a", "->", "b")),
        ('"a"->"b"', ("a", "->", "b")),
        ("{a,c} => {b}", ("a", "c", "->", "b")),
        ("a c ==> b #SUP: 3 #CONF: 0.9", ("a", "c", "->", "b")),
        ("a→b", ("a", "->", "b")),
        ("a->b ~ c", ("a->b", "~", "c")),
        ('"a*" ~ hand w*', ("a*", "~", "hand w*")),
        ("[g, h] c", ("[g, h]", "c")),
    ],
)
def test_a_valid_itemset_keeps_its_meaning_and_quotes_settle_doubt(line, names):
    rows = [["a", "b", "c", "a->b", "a*", "[f]", "Hand Warmer", "HAND WASH"]] * 3 + [["z"]] * 9
    job = fih.prepare(rows, [line], 2, min_confidence=0.5, max_lift=1, families={"g, h": ["a", "b"]})
    statement = job.problem.secrets[0].statement
    assert statement.names(job.problem.data) == names
    written = fih.files.write_statement(job.problem.data, statement)
    assert fih.files.resolve_secrets(job.dataset, [written], {"g, h": job.problem.data.ids("ab")}) == [
        statement
    ]


def test_a_release_and_a_border_refuse_what_they_cannot_guarantee():
    with pytest.raises(fih.InputError, match="release of patterns cannot hide toast ~ coffee"):
        fih.patterns(ROWS, ["toast ~ coffee"], 15)
    with pytest.raises(fih.InputError, match="toast ~ coffee is not one"):
        fih.border(ROWS, ["toast ~ coffee"], 15)


@pytest.mark.parametrize("families", [["--families", "families.csv"], ["--family-column", "kind"]])
def test_the_command_line_proves_each_kind_on_the_file(tmp_path, monkeypatch, capsys, families):
    monkeypatch.chdir(tmp_path)
    lines = [(k, item, "Pastry" if item in PASTRY else "") for k, row in enumerate(ROWS) for item in row]
    pd.DataFrame(lines, columns=["order", "item", "kind"]).to_csv("in.csv", index=False)
    (tmp_path / "families.csv").write_text("Family;Item\npastry;Bun\npastry;cake\npastry;scone\npastry;pie\n")
    (tmp_path / "s.txt").write_text("toast -> coffee\njam ~ bread\n[pastry], tea\n")
    given = ["--sensitive", "s.txt", "--min-support", "5%", "--min-confidence", "60%", "--key", "order"]
    given += ["--item", "item", *families, "--json"]
    assert main(["hide", "in.csv", "-o", "out.csv", "--algorithm", "wba", "--report", "r.pdf", *given]) == 0
    hidden = json.loads(capsys.readouterr().out)
    after = list(pd.read_csv("out.csv").groupby("order")["item"].agg(list))
    assert confidence(after, "toast", "coffee") < 0.6
    assert support(after, PASTRY, "tea") < 30
    assert lift(after, "jam", "bread") < 1.1
    assert main(["verify", "in.csv", "out.csv", *given]) == 0
    verified = json.loads(capsys.readouterr().out)
    assert all(verified[key] == hidden[key] for key in ("side_effects", "lost_rules", "ghost_rules"))
    assert main(["verify", "in.csv", "in.csv", *given]) == 1
    assert json.loads(capsys.readouterr().out)["hiding_failures"] == 3


def test_every_kind_stays_hidden_when_items_move():
    secrets = ["toast -> coffee", "jam ~ bread", "[pastry], tea", "coffee, x1"]
    limits = {"min_confidence": 0.6, "max_lift": 3, "families": FAMILIES}
    result = fih.hide(ROWS, secrets, 50, edit="move", options={"effort": 0.02}, **limits)
    after = result.sanitized()
    assert confidence(after, "toast", "coffee") < 0.6 and 2.7 < lift(after, "jam", "bread") <= 3
    assert support(after, PASTRY, "tea") < 50 and support(after, "coffee", "x1") < 50
    assert result.metrics.items_moved and not result.metrics.items_deleted and not result.metrics.ghosts
