import json
import re
from dataclasses import replace

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.releases.synthesis import fitting, inverse
from fih_toolbox.releases.synthesis.generation import generate
from fih_toolbox.releases.synthesis.ledger import Ledger, by_rarity


def listing(transactions, min_count, **counts):
    itemsets = [{"items": list(word), "count": count} for word, count in counts.items()]
    return {"transactions": transactions, "min_count": min_count, "itemsets": itemsets}


# a and b must meet in 60 rows, and may in 49. Taking 11 from one of them is the least error.
IMPOSSIBLE = listing(100, 50, a=80, b=80)


def ledger_of(rows, min_count):
    release = by_rarity(fih.mine(rows, min_count))
    return release, Ledger.of(release, 1000)


@st.composite
def mined(draw, items="abcdef"):
    rows = draw(brute.databases(items))
    return rows, draw(st.integers(1, max(brute.support(rows, item) for item in items)))


@given(mined(), st.data())
def test_the_ledger_is_the_release_and_its_border_and_counts_them(case, data):
    release, ledger = ledger_of(*case)
    border = brute.negative_border({frozenset(itemset) for itemset in release.sets}, range(ledger.items))
    rows = data.draw(st.lists(st.sets(st.integers(0, ledger.items - 1)), max_size=8))
    counts = ledger.counts(Sets.of(rows), np.full(len(rows), 2))
    assert counts[: len(release)].tolist() == [2 * brute.support(rows, itemset) for itemset in release.sets]
    nodes, sets = replace(ledger, cap=-1).over_cap(counts)
    assert sorted(zip(sets, counts[nodes], strict=True)) == sorted(
        (tuple(sorted(itemset)), 2 * brute.support(rows, itemset)) for itemset in border
    )


def test_an_item_with_many_partners_is_counted_by_search():
    rows = [["hub", f"{k:02}"] for k in range(40)] * 2
    release, ledger = ledger_of(rows, 2)
    ids = Sets.of(map(release.names.index, row) for row in rows)
    assert ledger.counts(ids, np.ones(len(rows)))[: len(release)].tolist() == release.counts.tolist()


@settings(max_examples=40)
@given(mined("abcde"))
def test_column_generation_alone_keeps_the_constraints_and_gains(case):
    _, ledger = ledger_of(*case)
    errors = []
    for mixture in generate(ledger, Sets.of([]), 0):
        counts = ledger.counts(*mixture)
        assert mixture.copies.sum() == pytest.approx(ledger.transactions) and not len(
            ledger.over_cap(counts)[0]
        )
        errors.append(ledger.errors(counts).mean())
    assert errors[0] == 1 and errors[-1] < 0.5


def test_column_generation_alone_finds_the_worked_example():
    _, ledger = ledger_of(brute.lists(brute.WORKED_ROWS), 2)
    *_, last = generate(ledger, Sets.of([]), 0)
    assert ledger.errors(ledger.counts(*last)).max() < 1e-6


@pytest.fixture
def in_this_process(monkeypatch):
    """Spares each example the start of a child."""

    def solve(ledger, start, seed, _pace):
        return list(generate(ledger, start, seed))[-1]

    monkeypatch.setattr(inverse, "_solve", solve)


@settings(max_examples=40)
@given(brute.hiding_cases("abcdef"), st.sampled_from(["rss", "dsa", "naive"]), st.booleans())
def test_nothing_unreleased_is_frequent_and_errors_are_as_reported(in_this_process, case, rule, as_published):
    rows, _, min_count = case
    release = fih.patterns(*case, rule, as_published=as_published)
    if not len(release.itemsets):
        return
    synthesis, wanted = fih.synthesize(release), brute.as_dict(release.itemsets)
    baskets = synthesis.baskets()
    assert len(baskets) == len(rows) and (min_count == 1 or all(baskets))
    assert set(brute.frequent(baskets, min_count)) <= set(wanted) and synthesis.ghosts == 0
    errors = [abs(brute.support(baskets, x) - count) / count for x, count in wanted.items()]
    assert (synthesis.mean_error, synthesis.max_error) == pytest.approx((np.mean(errors), max(errors)))
    assert (synthesis.status == "optimal") == (max(errors) == 0)


def test_gradient_descent_fits_a_dense_release_better_than_local_search_alone(monkeypatch):
    rng = np.random.default_rng(0)
    odds = rng.choice([0.1, 0.9], (4, 14))[rng.integers(4, size=200)]  # Four kinds of customer.
    release = fih.mine([np.flatnonzero(row).tolist() for row in rng.random(odds.shape) < odds], 7)
    assert len(release) > fitting.MOST_CONSTRAINTS
    monkeypatch.setattr(fitting, "_PATIENCE", 1)
    fitted = fih.synthesize(release, time_limit=600)
    assert (fitted.status, fitted.ghosts) == ("done", 0)
    assert fitted.baskets() == fih.synthesize(release, time_limit=600).baskets()
    monkeypatch.setattr(fitting, "_WORTH_RELAXING", np.inf)
    assert fitted.mean_error < 0.7 * fih.synthesize(release, time_limit=600).mean_error


def test_supports_that_cannot_be_met_are_reported(tmp_path, capsys):
    (tmp_path / "r.json").write_text(json.dumps(IMPOSSIBLE))
    assert main(["synthesize", str(tmp_path / "r.json"), "-o", str(tmp_path / "out.txt"), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    rows = [line.split() for line in (tmp_path / "out.txt").read_text().splitlines()]
    assert (len(rows), brute.support(rows, "ab"), report["ghosts"], report["status"]) == (100, 49, 0, "done")
    assert report["mean_error"] == pytest.approx(11 / 160)
    assert all(brute.support(rows, one["items"]) == one["synthetic"] < 80 for one in report["worst"])


@pytest.mark.parametrize(
    ("body", "status"), [("raise SystemExit", "solver failed"), ("import time; time.sleep(60)", "time limit")]
)
def test_a_solver_that_dies_or_hangs_costs_only_its_own_answer(body, status, tmp_path, monkeypatch):
    (tmp_path / "faulty_solver.py").write_text(body)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(inverse, "_SOLVER", "faulty_solver")
    synthesis = fih.synthesize(IMPOSSIBLE, time_limit=1 if status == "time limit" else 30)
    assert (synthesis.status, synthesis.ghosts) == (status, 0) and synthesis.mean_error < 0.1
    assert status in " ".join(synthesis.sentences())


def test_stopping_gives_a_valid_file(tmp_path):
    class Stopping(fih.Progress):
        def should_stop(self):
            return True

    synthesis = fih.synthesize(IMPOSSIBLE, progress=Stopping())
    synthesis.save(tmp_path / "out.txt")
    assert synthesis.status == "stopped" and len(fih.load(tmp_path / "out.txt")) == 100


@pytest.mark.parametrize("name", ["out.csv", "out.dat", "out.txt.gz"])
def test_rows_without_released_items_still_count(name, tmp_path):
    release = listing(1000, 30, a=100)
    release["itemsets"].append({"items": ["other-1"], "count": 40})
    synthesis = fih.synthesize(release)
    assert synthesis.save(tmp_path / name) == () and synthesis.placeholders == 860
    assert len(fih.load(tmp_path / name)) == 1000
    assert brute.as_dict(fih.mine(tmp_path / name, "3%")) == {frozenset("a"): 100, frozenset(["other-1"]): 40}


def test_at_a_threshold_of_one_such_rows_are_blank(tmp_path):
    synthesis = fih.synthesize(listing(3, 1, a=2))
    synthesis.save(tmp_path / "out.txt")
    assert sorted((tmp_path / "out.txt").read_text().splitlines()) == ["", "a", "a"]
    assert "skip 1 transaction" in synthesis.sentences()[-1]


def test_a_file_that_needs_options_says_which(tmp_path, capsys):
    (note,) = fih.synthesize(listing(4, 2, a=2, A=2)).save(tmp_path / "out.txt")
    flags = note[note.index("--") : note.index(". Without")].split()
    assert main(["info", str(tmp_path / "out.txt"), "--json", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["items"] == 2


@pytest.mark.parametrize("rows", [[[0, 1], [0, 1], [2], [2]], [[0, 1], [0, 1], [2], [0]]])
def test_a_ghost_is_never_written(rows, tmp_path):
    synthesis = fih.synthesize(listing(4, 2, a=2, b=2, c=2))
    faulty = replace(synthesis, transactions=replace(synthesis.transactions, rows=Sets.of(rows)))
    with pytest.raises(fih.HidingError, match="Nothing was written"):
        faulty.save(tmp_path / "out.txt")
    assert not list(tmp_path.iterdir())


def test_the_seed_decides_the_rows_and_the_order_of_the_listing_does_not():
    release = listing(600, 100, a=300, b=250, c=200, ab=150, ac=120)
    backwards = {**release, "itemsets": release["itemsets"][::-1]}
    assert fih.synthesize(release).baskets() == fih.synthesize(backwards).baskets()
    assert fih.synthesize(release).baskets() != fih.synthesize(release, seed=1).baskets()


def test_many_transactions_are_matched_closely(in_this_process):
    synthesis = fih.synthesize(listing(400_003, 50_000, a=300_001, b=200_002, c=70_003, ab=150_007))
    assert len(synthesis.transactions) == 400_003 and synthesis.max_error < 1e-4


def test_infrequent_pairs_cost_a_count_each():
    release = by_rarity(fih.mine([[f"a{k}", f"b{k}"] for k in range(500)], 1))
    ledger = Ledger.of(release, len(release))
    assert len(ledger.sets) == 1500
    assert len(ledger.counts(Sets.of([]), np.zeros(0))) == 1500 + 1000 * 999 // 2


def test_a_search_that_is_short_of_time_still_places_every_item(monkeypatch):
    monkeypatch.setattr(fitting, "_PLACED_BY", 0)
    monkeypatch.setattr(fitting.Fitter, "_search", lambda *_: False)
    synthesis = fih.synthesize(listing(40, 5, a=20, b=15, c=10, ab=15))
    assert synthesis.status == "time limit" and synthesis.ghosts == 0
    assert [brute.support(synthesis.baskets(), item) for item in "abc"] == [20, 15, 10]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.txt", "out.dat"])
def test_a_name_like_a_formula_stays_text_and_reads_back(name, tmp_path):
    names = ["=1+1", "+a", "-a", "@SUM(A1)", '=A1&"x"', "-5", "tea"]
    wanted = fih.mine([names[:4], names[2:], names[::2]] * 3, 3)
    notes = fih.synthesize(wanted).save(tmp_path / name)
    cells = re.split('[ ,\t\n]"?', "\n" + (tmp_path / name).read_text("utf-8"))
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-5"}
    assert brute.as_dict(fih.mine(tmp_path / name, 3)) == brute.as_dict(wanted)
    assert len(notes) == 1 and "no-break space" in notes[0]


def test_limits_and_inputs(tmp_path):
    for limit in (5, 6):  # The second is passed only with abc, which is on the negative border.
        with pytest.raises(fih.LimitError, match="--max-itemsets"):
            fih.synthesize(listing(9, 2, a=4, b=4, c=4, ab=2, ac=2, bc=2), max_itemsets=limit)
    (tmp_path / "r.txt").write_text(json.dumps(listing(2, 1, a=2)))
    for name in ("r.txt", "out.json", "out.parquet"):
        with pytest.raises(fih.OutputError):
            fih.synthesize(tmp_path / "r.txt").save(tmp_path / name, force=True)


@pytest.mark.parametrize(
    ("name", "support"), [("real/groceries.csv", "1%"), ("benchmark/chess.dat.xz", "90%")]
)
def test_real_data(shared, name, support, tmp_path):
    wanted = fih.mine(shared / "data" / name, support)
    synthesis = fih.synthesize(wanted)
    assert synthesis.save(tmp_path / "out.csv") == ()
    found = fih.mine(tmp_path / "out.csv", support)
    assert found.transactions == wanted.transactions and synthesis.mean_error <= 0.02
    assert set(brute.as_dict(found)) <= set(brute.as_dict(wanted))
