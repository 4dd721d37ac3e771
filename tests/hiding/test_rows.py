import math
import random
from fractions import Fraction

import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih

QUICK, SECRET = {"effort": 0.1}, ["c0=v0", "c1=v0"]


def table(seed=0, rows=600):
    """Three kinds of record, so that some rows matter more than others."""
    rng = random.Random(seed)
    kinds = [[rng.randrange(3) for _ in range(5)] for _ in range(3)]
    records = [
        [rng.randrange(2), rng.randrange(2), *(v if rng.random() < 0.8 else rng.randrange(3) for v in kind)]
        for kind in rng.choices(kinds, k=rows)
    ]
    return pd.DataFrame([[f"v{v}" for v in one] for one in records], columns=[f"c{k}" for k in range(7)])


@settings(max_examples=80)
@given(brute.hiding_cases(), st.sampled_from(["least-loss", "hcba", "wba"]), st.booleans())
def test_rows_are_left_out_whole_and_measured_among_those_that_remain(case, algorithm, as_share):
    rows, secrets, min_count = case
    rows = [*rows, ["z"]]  # One row can always stay.
    share = Fraction(min_count, len(rows))
    options = QUICK if algorithm == "least-loss" else None
    result = fih.hide(
        rows, secrets, share if as_share else min_count, algorithm, options=options, edit="rows", margin=0
    )
    gone = set(result.edits.left_out.tolist())
    after = [row for k, row in enumerate(rows) if k not in gone]
    assert result.sanitized() == after
    limit = math.ceil(share * len(after)) if as_share else min_count
    assert all(brute.support(after, secret) < limit for secret in secrets)
    now = brute.frequent(after, limit)
    assert result.metrics.side_effects == sum(x not in now for x in brute.ideal(rows, secrets, min_count))
    assert result.metrics.ghosts == len(now.keys() - brute.frequent(rows, min_count).keys())
    assert result.metrics.rows_changed == len(gone) == result.figures()["rows_left_out"]


def test_a_table_leaves_rows_out_by_default_and_shows_no_blank(tmp_path):
    frame = table()
    frame.to_csv(tmp_path / "in.csv", index=False)
    result = fih.hide(tmp_path / "in.csv", [SECRET], "20%", options=QUICK)
    shared = pd.read_csv(result.save(tmp_path / "out.csv").path)
    assert len(shared) == 600 - len(result.edits.left_out) < 600 and not shared.isna().any(axis=None)
    assert ((shared.c0 == "v0") & (shared.c1 == "v0")).mean() < 0.2
    verdict = fih.verify(tmp_path / "in.csv", tmp_path / "out.csv", [SECRET], "20%")
    assert verdict.hidden
    assert (verdict.metrics.side_effects, verdict.metrics.ghosts) == (
        result.metrics.side_effects,
        result.metrics.ghosts,
    )


@pytest.mark.parametrize("keywords", [{"margin": 0}, {"edit": "delete"}])
def test_blanks_in_a_table_stand_out(keywords):
    result = fih.hide(table(), [SECRET], "20%", options=QUICK, **keywords)
    assert len(result.sanitized()) == 600
    assert result.verdict == "stands out" and "Leave rows out" in result.exposure.secrets[0].advice


def test_other_algorithms_drop_the_rows_that_they_would_have_changed():
    deleting, dropping = (
        fih.hide(table(), [SECRET], 120, "wba", margin=0, edit=e) for e in ("delete", "rows")
    )
    assert dropping.edits.left_out.tolist() == deleting.deletions.changed_rows.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_least_loss_beats_the_others_on_lost_patterns_and_ghosts(seed):
    job = fih.prepare(table(seed), [SECRET], "12%", margin=0, edit="rows")
    ours, *others = (job.run(name).metrics for name in ("least-loss", "ma", "hcba", "wba"))
    assert ours.side_effects + ours.ghosts < min(one.side_effects + one.ghosts for one in others)


@pytest.mark.parametrize("algorithm", ["least-loss", "ma"])
def test_a_row_with_a_protected_item_stays(algorithm):
    frame = table()
    shared = fih.hide(frame, [SECRET], "20%", algorithm, protect=["c2=v1"], crowd=1).sanitized()
    assert (shared.c2 == "v1").sum() == (frame.c2 == "v1").sum() and len(shared) < 600


def test_a_secret_that_is_in_every_row_is_refused_with_the_way_out():
    with pytest.raises(fih.HidingError, match="no row would be left") as caught:
        fih.hide([["a", "b", "c"], ["a", "b"]] * 20, [["a", "b"]], "50%", edit="rows")
    assert caught.value.remedies[0].options == {"edit": "delete"}


def test_a_tables_release_has_the_counts_of_whole_rows():
    release = fih.patterns(table(), [SECRET], "20%")
    counts, total = brute.as_dict(release.itemsets), release.itemsets.transactions
    assert counts[frozenset(["c0=v0"])] + counts[frozenset(["c0=v1"])] == total < 600
    assert release.itemsets.min_count == math.ceil(total / 5)


@pytest.mark.parametrize("algorithm", ["least-loss", "mm1", "fhsar"])
@pytest.mark.parametrize("secret", ["p0=t, total=high", "p0=t -> total=high", "p0=t ~ total=high"])
def test_among_flags_a_column_that_is_never_blank_keeps_its_values(algorithm, secret):
    rng = np.random.default_rng(0)
    flags = rng.random((400, 30)) < np.linspace(0.4, 0.05, 30)
    table = pd.DataFrame(np.where(flags, "t", None), columns=[f"p{k}" for k in range(30)])
    table["total"] = np.where(flags[:, 0] | (rng.random(400) < 0.1), "high", "low")
    data = fih.load(table, layout="table")
    limits = {"min_confidence": "60%"} if "->" in secret else {}
    job = fih.prepare(data, [secret, "p1=t, total=low"], 30, **limits)
    sent = job.run(algorithm, options={"effort": 0.01} if algorithm == "least-loss" else None).sanitized()
    assert len(sent) == len(table) and sent.total.equals(table.total)
    assert sent.p0.count() < table.p0.count()


def test_a_column_that_is_never_blank_gives_way_if_it_is_all_of_a_secret():
    flags = np.random.default_rng(0).random((100, 30)) < 0.2
    table = pd.DataFrame(np.where(flags, "t", None)).add_prefix("p").assign(total=["high", "low"] * 50)
    result = fih.hide(fih.load(table, layout="table"), [{"total=high"}], 30)
    assert (result.sanitized().total == "high").sum() < 30 and result.verdict == "stands out"


def test_a_later_delivery_holds_down_no_rule_that_is_all_of_never_blank_columns(tmp_path):
    for month, share in enumerate((0.58, 0.8)):
        rng = np.random.default_rng(month)
        table = pd.DataFrame(np.where(rng.random((400, 60)) < 0.1, "t", None)).add_prefix("p")
        table.loc[:79, ["p0", "p1"]] = "t"
        table["size"] = ["big", "small"] * 200
        table["total"] = np.where((table.index % 2 == 0) & (table.index < 400 * share), "high", "low")
        table.to_csv(tmp_path / f"{month}.csv", index=False)
    first = fih.hide(tmp_path / "0.csv", ["p0=t -> p1=t"], "5%", "mm1", min_confidence="60%", layout="table")
    first.save(tmp_path / "a.csv", project=tmp_path / "p.fih")
    sent = pd.read_csv(fih.run(tmp_path / "p.fih", tmp_path / "1.csv", tmp_path / "b.csv").export.path)
    assert sent.total.equals(table.total) and sent["size"].equals(table["size"])
    assert (sent.p0.notna() & sent.p1.notna()).sum() < 0.6 * sent.p0.count()
