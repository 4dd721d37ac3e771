"""Moves keep every total, make no ghost and hold the guarantee. All is checked by brute force."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import fih_toolbox as fih
from fih_toolbox.api.methods import pack, restore
from fih_toolbox.hiding.least_loss import search
from fih_toolbox.hiding.moves import placing
from fih_toolbox.hiding.moves.placing import Placing
from fih_toolbox.hiding.solution import Solution
from fih_toolbox.model.edits import Deletions, Edits, Moves
from fih_toolbox.model.errors import HidingError, InputError
from fih_toolbox.model.progress import SILENT

QUICK = {"options": {"effort": 0.02}}


def baskets(seed, rows=150, names="abcdefghijkl"):
    draw = random.Random(seed)
    weights = [1 / (k + 2) for k in range(len(names))]
    return [sorted(set(draw.choices(names, weights, k=draw.randint(1, 7)))) for _ in range(rows)]


def counts(rows):
    return Counter(x for row in rows for n in range(len(row)) for x in combinations(sorted(row), n + 1))


def frequent(rows, level):
    return {x for x, count in counts(rows).items() if count >= level}


def totals(rows):
    return Counter(item for row in rows for item in row)


def check(rows, after, secrets, level, result):
    old, new, metrics = frequent(rows, level), frequent(after, level), result.metrics
    assert not new - old and not new & set(secrets)
    ideal = {x for x in old if not any(set(secret) <= set(x) for secret in secrets)}
    assert metrics.side_effects == len(ideal - new) and metrics.ghosts == 0
    assert not totals(after) - totals(rows)
    assert metrics.items_deleted == (totals(rows) - totals(after)).total()
    assert metrics.items_moved == sum(len(set(b) - set(a)) for a, b in zip(rows, after, strict=True))
    assert max(map(len, after)) <= max(map(len, rows))
    posed, found = result.job.problem.with_decoys, counts(after)
    for target, ceiling in zip(posed.targets, posed.ceilings, strict=True):
        assert found[posed.data.named(target)] <= ceiling


@pytest.mark.parametrize("seed", range(12))
def test_totals_ghosts_and_ceilings(seed):
    rows, level = baskets(seed), (2, 3, 6, 12)[seed % 4]
    secrets = random.Random(seed).sample(sorted(x for x in frequent(rows, level) if 1 < len(x) < 4), 3)
    for algorithm, options in (("least-loss", QUICK), ("mm1", {})):
        margin = "auto" if seed % 3 else 0
        result = fih.hide(rows, secrets, level, algorithm, edit="move", margin=margin, seed=seed, **options)
        check(rows, result.sanitized(), secrets, level, result)
        assert result.metrics.items_moved
        if not margin:
            deleting = fih.hide(rows, secrets, level, algorithm, margin=0, seed=seed, **options)
            assert result.metrics.side_effects <= deleting.metrics.side_effects


def test_an_itemset_far_under_the_threshold_does_not_become_frequent():
    # The only rows with room for an a or a b hold z, with which they never were.
    rows = [["a", "b"]] * 40 + [["z"]] * 60
    result = fih.hide(rows, [("a", "b")], 10, edit="move", margin=0, **QUICK)
    check(rows, result.sanitized(), [("a", "b")], 10, result)
    assert 9 <= result.metrics.items_moved <= 18
    assert result.metrics.items_deleted == 31 - result.metrics.items_moved
    assert "found no safe place" in result.headline()
    assert "totals true" not in " ".join(result.conclusion().costs)


def test_an_item_with_no_place_goes_back_and_its_partner_moves():
    # A bag could only go to a row with z, and one more of those would be frequent.
    rows = [["bag", "jam"]] * 12 + [["bag", "z"]] * 9 + [["z"]] * 20
    problem = fih.prepare(rows, [("bag", "jam")], 10, edit="move", margin=0).problem
    bags = Edits(Deletions.of(range(3), [0] * 3))
    assert len(Placing(problem, bags, SILENT, jointly=False).run().unplaced) == 3
    edits = Placing(problem, bags, SILENT, jointly=True).run()
    after = list(map(problem.data.named, problem.data.edited(edits).rows))
    assert totals(after) == totals(rows) and frequent(after, 10) == {("bag",), ("jam",), ("z",)}


def test_an_item_with_no_place_takes_that_of_one_which_has():
    # Neither half of the first secret may join a bun, but a bun may join a z.
    rows = [["bag", "jam"]] * 12 + [["bun"]] * 30 + [["bag", "z"], ["jam", "z"]] * 9 + [["bun", "z"]] * 10
    rows += [["bag", "bun"], ["bun", "jam"]] * 9 + [["z"]] * 20
    secrets = [("bag", "jam")]
    result = fih.hide(rows, secrets, 10, edit="move", margin=0, **QUICK)
    check(rows, result.sanitized(), secrets, 10, result)
    assert totals(result.sanitized()) == totals(rows)
    assert result.metrics.items_moved == 6  # Three of the secret's, and the buns in their way.


def test_the_search_for_a_place_gives_up_where_there_is_none(monkeypatch):
    monkeypatch.setattr(placing, "_SETTLING_WORK", 100_000)
    rows = [["a", "b"]] * 3000 + [["a"], ["b"]] * 500
    problem = fih.prepare(rows, [("a", "b")], 10, edit="move", margin=0).problem
    run = Placing(problem, Edits(Deletions.of(range(2991), [0] * 2991)), SILENT, jointly=False)
    assert len(run.run().unplaced) == 2991
    assert run._work < 500_000  # Each turn that is taken costs over 300.


@pytest.mark.parametrize("seed", range(6))
def test_exchanges_in_dense_tables_make_no_ghost(seed):
    rng, level = np.random.default_rng(seed), (3, 12, 30)[seed % 3]
    frame = pd.DataFrame({name: rng.choice(["x", "y", None], 120, p=(0.6, 0.35, 0.05)) for name in "pqrst"})
    secrets = [("p=x", "q=x"), ("q=x", "r=x", "s=x")]
    result = fih.hide(frame, secrets, level, edit="move", layout="table", allow_infrequent=True, **QUICK)
    rows, after = (
        [[f"{k}={v}" for k, v in row.dropna().items()] for _, row in table.iterrows()]
        for table in (frame, result.sanitized())
    )
    check(rows, after, secrets, level, result)


def test_a_lost_pattern_is_won_back():
    rows = [list("abc")] * 4 + [["c"]] * 3 + [["d"]] * 3
    assert fih.hide(rows, [("a", "b")], 4, margin=0).metrics.side_effects == 2
    for algorithm in ("least-loss", "ma"):
        result = fih.hide(rows, [("a", "b")], 4, algorithm, edit="move", margin=0)
        assert (result.metrics.side_effects, result.metrics.items_moved) == (0, 1)
        assert "Every product's total is what it was." in result.headline()


def test_rare_secrets_a_lower_threshold_and_protected_items_hold():
    rows = baskets(1, 300)
    rare = max((count, x) for x, count in counts(rows).items() if count < 8 and len(x) == 2)[1]
    result = fih.hide(rows, [("a", "b"), rare], 15, edit="move", hide_below=8, protect="a", **QUICK)
    after = result.sanitized()
    assert counts(after)["a", "b"] < 8 and counts(after)[rare] < 8
    assert [("a" in row) for row in after] == [("a" in row) for row in rows]


def test_a_secret_and_its_decoys_give_the_same_rows():
    rows = baskets(2, 400)
    result = fih.hide(rows, [("a", "b")], 20, edit="move", **QUICK)
    decoys = [decoy.items for decoy in result.decoys]
    assert decoys
    for decoy in decoys[:2]:
        assert fih.hide(rows, [decoy], 20, edit="move", **QUICK).sanitized() == result.sanitized()


def test_an_algorithm_that_makes_a_ghost_is_refused():
    rows = [["a", "b"]] * 2 + [["z"], ["a", "z"]]

    def careless(problem, options, progress):
        return Solution(Deletions.of([0], [0]), moves=Moves.of([0], [0], [2]))

    with pytest.raises(HidingError, match="rare itemset frequent"):
        fih.hide(rows, [("a", "b")], 2, careless, edit="move", margin=0)


def test_in_a_table_two_rows_exchange_a_value(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(list("xyz"), 300) for name in ("p", "q", "r", "s")})
    frame.loc[:40, ["p", "q"]] = "x"
    frame.to_csv(tmp_path / "in.csv", index=False)
    result = fih.hide(
        tmp_path / "in.csv", [("p=x", "q=x")], 45, edit="move", margin=0, layout="table", **QUICK
    )
    result.save(tmp_path / "out.csv")
    back = pd.read_csv(tmp_path / "out.csv")
    assert all(Counter(back[name]) == Counter(frame[name]) for name in frame)
    rows, after = (
        [[f"{k}={v}" for k, v in row.items()] for row in f.to_dict("records")] for f in (frame, back)
    )
    check(rows, after, [("p=x", "q=x")], 45, result)
    ends = Counter(zip(result.edits.moves.rows, result.edits.moves.targets, strict=True))
    assert ends and all(ends[target, row] == count for (row, target), count in ends.items())


def till(scattered=False):
    """Each item has a price of its own, and each day and store has 50 orders."""
    draw = random.Random(3)
    lines = [
        (1000 + k, f"2024-03-0{1 + k // 100}", f"S{k % 2}", f"m{k}", item, draw.choice((1, 1, 2, 5)))
        for k, row in enumerate(baskets(3, 400))
        for item in row
    ]
    frame = pd.DataFrame(lines, columns=["order", "date", "store", "till", "item", "quantity"])
    frame["price"] = frame["item"].map(lambda item: 20.0 if item == "b" else 1.5)
    frame["sales"] = frame["price"] * frame["quantity"]
    return frame.sample(frac=1, random_state=0) if scattered else frame


READING = {"layout": "long", "key": "order", "item": "item"}


@pytest.mark.parametrize("arranged", ["together", "scattered", "by item"])
def test_a_line_takes_its_units_along_and_joins_its_new_order(tmp_path, arranged):
    frame = till(arranged == "scattered")
    frame = frame.sort_values(["item", "order"]) if arranged == "by item" else frame
    frame.to_csv(tmp_path / "in.csv", index=False)
    job = (tmp_path / "in.csv", [("b", "c")], 25)
    result = fih.hide(*job, edit="move", margin=0, **READING, **QUICK)
    result.save(tmp_path / "out.csv", columns="all")
    back = pd.read_csv(tmp_path / "out.csv")
    assert result.metrics.items_moved > 20 and not result.metrics.items_deleted
    sums = (f.groupby("item")[["quantity", "sales"]].agg(["sum", "count"]) for f in (frame, back))
    pd.testing.assert_frame_equal(*sums)
    own = ["order", "date", "store", "till"]
    assert set(back[own].itertuples(index=False)) == set(frame[own].itertuples(index=False))
    beside = (back["order"].diff() == 0).mean()
    if arranged == "scattered":
        assert beside < 0.02
    else:
        order = ["item", "order"] if arranged == "by item" else ["order", "item"]
        assert back.index.equals(back.sort_values(order).index)
    by_day = (f.groupby(["date", "store", "item"]).size() for f in (frame, back))
    assert next(by_day).sub(next(by_day), fill_value=0).abs().sum() <= result.metrics.items_moved / 2

    verdict = fih.verify(job[0], tmp_path / "out.csv", *job[1:], **READING)
    assert verdict.hidden and not verdict.items_added
    assert vars(verdict.metrics) == vars(result.metrics) | {"seconds": 0}
    again = restore(result.job, "least-loss", {}, False, pack(result))
    assert again.sanitized() == result.sanitized()


def members():
    return till().assign(member=lambda frame: (frame["order"] * 7) % 130).drop(columns=["till", "store"])


def holding(frame, key):
    return frame.groupby(key)["item"].agg(lambda items: {"b", "c"} <= set(items)).mean()


@pytest.mark.parametrize("chosen", ["before the run", "at the export"])
def test_moves_hide_under_a_member_number_too(tmp_path, chosen):
    frame, early = members(), {"columns": "member,sales"} if chosen == "before the run" else {}
    result = fih.hide(frame, [("b", "c")], "8%", edit="move", margin=0, **early, **READING, **QUICK)
    result.save(tmp_path / "out.csv", columns="member,sales")
    back = pd.read_csv(tmp_path / "out.csv")
    assert holding(back, "order") < 0.08 and holding(back, "member") < 0.08 < holding(frame, "member")
    assert (back["member"] == back["order"] * 7 % 130).all()
    assert back.groupby("item")["sales"].sum().equals(frame.groupby("item")["sales"].sum())


def test_a_transaction_goes_out_again_with_the_same_moves(tmp_path):
    frame, project = members(), tmp_path / "p.fih"
    paths = [tmp_path / f"{name}.csv" for name in ("first", "both", "last", "out1", "out2", "out3")]
    for path, part in zip(
        paths, (frame["order"] < 1200, frame["order"] > 0, frame["order"] > 1150), strict=False
    ):
        frame[part].to_csv(path, index=False)
    settings = {"edit": "move", "margin": 0, "pseudonyms": "member"}
    fih.hide(paths[0], [("b", "c")], "8%", **settings, **READING, **QUICK).save(paths[3], project=project)
    with pytest.raises(InputError, match="cannot go out as they did"):
        fih.run(project, paths[2], paths[5])
    fih.run(project, paths[1], paths[4])
    first, both = pd.read_csv(paths[3]), pd.read_csv(paths[4])
    assert both[both["order"] < 1200].equals(first)
    assert holding(both, "order") < 0.08 and holding(both, "member") < 0.08
    assert both.groupby("order")["member"].nunique().max() == 1
    assert Counter(both["item"]) == Counter(frame["item"])


@pytest.mark.parametrize("column", ["price", "sales"])
def test_the_value_lost_is_what_the_export_lacks(column):
    frame = till()
    result = fih.hide(frame, [("b", "c")], 25, margin=0, value=column, **READING, **QUICK)
    before, after = (f.groupby("item")["sales"].sum() for f in (frame, result.sanitized("all")))
    lost = (before - after)[lambda values: values > 0]
    assert {one["item"]: one["value"] for one in result.to_json()["products"]} == lost.to_dict()
    assert f"is {lost.sum():,.2f} of {before.sum():,.2f}" in result.headline()
    blind = fih.hide(frame, [("b", "c")], 25, margin=0, **READING, **QUICK)
    assert lost.sum() < before.sum() - blind.sanitized("all")["sales"].sum()
    for key in ("side_effects", "items_deleted"):
        assert getattr(result.metrics, key) == getattr(blind.metrics, key)


def test_the_tie_break_only_saves_information(monkeypatch):
    rows, secrets = baskets(5, 400), [("a", "b"), ("c", "d"), ("a", "e")]
    ours = fih.hide(rows, secrets, 15, margin=0, **QUICK).metrics
    monkeypatch.setattr(search, "break_ties", lambda _, deletions: deletions)
    plain = fih.hide(rows, secrets, 15, margin=0, **QUICK).metrics
    assert (ours.side_effects, ours.items_deleted) == (plain.side_effects, plain.items_deleted)
    assert ours.information_loss < plain.information_loss


@pytest.mark.parametrize(
    ("column", "cause"), [("cost", "cost"), ("till", "does not say what a line"), ("note", "is not a number")]
)
def test_a_column_that_holds_no_values_is_refused(column, cause):
    frame = till().assign(note=lambda f: "see " + f["item"])
    with pytest.raises(InputError, match=cause):
        fih.prepare(frame, [("b", "c")], 25, value=column, **READING)


def test_a_release_has_nothing_to_move():
    with pytest.raises(InputError, match="no items to move"):
        fih.patterns(baskets(0), [("a", "b")], 10, edit="move")
