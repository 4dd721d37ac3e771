import functools
import random
from itertools import combinations

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.api import mending
from fih_toolbox.api.methods import pack, restore
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.cover.prediction import Predictor
from fih_toolbox.model.arrays.sets import Sets

MIN_COUNT, QUICK = 40, {"effort": 0.01}
POPULAR, ORDINARY = ("p00", "p01"), ("p02", "p09")


@functools.cache
def shop():
    """Independent items of falling popularity, so that the commonest pairs have no look-alikes."""
    rng = random.Random(1)
    rows = [[f"p{k:02}" for k in range(40) if rng.random() < 0.9 / (k + 2.5)] for _ in range(3000)]
    return fih.load([row for row in rows if row])


def hide(secrets, algorithm="least-loss", **keywords):
    options = QUICK if algorithm == "least-loss" else None
    return fih.hide(shop(), secrets, MIN_COUNT, algorithm, options=options, time_limit=None, **keywords)


def predicted(rows, itemset):
    x = frozenset(itemset)
    support = functools.partial(brute.support, rows)
    return [support(x - {a}) * support(x - {b}) / support(x - {a, b}) for a, b in combinations(x, 2)]


@settings(max_examples=40)
@given(brute.hiding_cases())
def test_predictions_match_brute_force(case):
    rows, _, min_count = case
    frequent = fih.mine(rows, min_count)
    several = frequent.take(frequent.sets.lengths > 1)
    expected = [np.mean(predicted(rows, one.items)) for one in several]
    assert Predictor(frequent, 8).predict(several.sets).tolist() == pytest.approx(expected)


@pytest.mark.parametrize(("whole_rows", "expected"), [(False, 5 * 5 / 10), (True, 4 * 4 / 8)])
def test_a_prediction_allows_for_the_hiding(whole_rows, expected):
    frequent = fih.mine([["a", "b"]] * 4 + [["a"], ["b"], ["c"]] * 2, 1)
    assert Predictor(frequent, 2).predict(Sets.of([[0, 1]]), np.array([2]), whole_rows) == [expected]


@pytest.mark.parametrize("algorithm", ["least-loss", "cbma", "hcba", "mm2", "wba"])
def test_a_secret_and_each_of_its_decoys_give_the_same_bytes(algorithm, tmp_path):
    result = hide([POPULAR], algorithm)
    exports = {result.save(tmp_path / "secret.csv").sha256}
    assert len(result.decoys) == 4
    for k, decoy in enumerate(result.decoys):
        exports.add(hide([decoy.items], algorithm).save(tmp_path / f"{k}.csv").sha256)
    assert len(exports) == 1


def test_every_group_is_the_same_whichever_member_is_the_secret():
    frequent, groups = fih.mine(shop(), MIN_COUNT), {}
    for itemset in frequent.take(frequent.sets.lengths > 1):
        posed = fih.prepare(shop(), [itemset.items], MIN_COUNT, frequent=frequent).problem.with_decoys
        groups[itemset.items] = dict(zip(map(posed.data.named, posed.targets), posed.ceilings, strict=True))
    assert {1, 5} <= set(map(len, groups.values()))
    assert all(groups[member] == group for group in groups.values() for member in group)


@pytest.mark.parametrize("algorithm", [one.name for one in BUILTIN if one.name not in ("exact", "inline")])
def test_every_algorithm_hides_the_decoys_and_is_charged_for_them(algorithm):
    result = hide([POPULAR], algorithm)
    before, after = hide([POPULAR], "wba", margin=0).job.problem.data, result.sanitized()
    rows = [before.named(row) for row in before.rows]
    assert all(brute.support(after, decoy.items) < MIN_COUNT <= decoy.count for decoy in result.decoys)
    lost = {one.items for one in result.lost}
    assert {decoy.items for decoy in result.decoys} <= lost
    ideal = [one.items for one in fih.mine(rows, MIN_COUNT) if not set(POPULAR) <= set(one.items)]
    assert lost == set(ideal) - {one.items for one in fih.mine([row for row in after if row], MIN_COUNT)}
    assert 4 <= result.cover_cost <= result.metrics.side_effects


def test_a_secret_with_look_alikes_ends_among_them_and_needs_no_decoy():
    result = hide([ORDINARY])
    (secret,) = result.exposure.secrets
    assert (len(result.decoys), result.metrics.side_effects, secret.verdict) == (0, 0, "covered")
    after = result.sanitized()
    (own,) = predicted(after, ORDINARY)
    higher = [one for one in secret.suspects[1:] if one.support >= secret.reappears_at]
    assert len(higher) >= 4
    for one in secret.suspects[1:]:
        assert brute.support(after, one.items) == one.support < MIN_COUNT
        assert 1 / 1.5 < predicted(after, one.items)[0] / own < 1.5


def test_the_papers_settings_stand_out_and_the_default_does_not():
    (bare,), (covered,) = (hide([POPULAR], margin=margin).exposure.secrets for margin in (0, "auto"))
    assert bare.sentence() == (
        "{p00, p01}. Stands out: the only pair this far below what its items predict. "
        "Run again with the default safety settings, which give each secret look-alikes."
    )
    assert covered.verdict == "covered" and covered.crowd >= 5
    assert hide([ORDINARY], margin=0).verdict == "stands out"


def test_most_secrets_are_covered_by_default_and_few_by_the_papers_settings():
    frequent = fih.mine(shop(), MIN_COUNT)
    pairs = [one.items for one in frequent if len(one.items) == 2]

    def share_covered(margin):
        return np.mean(
            [hide([pair], "mm2", margin=margin, frequent=frequent).verdict == "covered" for pair in pairs]
        )

    assert share_covered("auto") > 0.9 and share_covered(0) < 0.5


def test_another_secret_is_not_cover():
    group = [POPULAR, *(decoy.items for decoy in hide([POPULAR]).decoys)]
    assert {one.verdict for one in hide(group, margin=0).exposure.secrets} == {"stands out"}
    two = hide(group[:2])
    assert len(two.decoys) >= 7 and two.verdict == "covered"


@pytest.mark.parametrize(("edit", "seed"), [("delete", 1), ("delete", 3), ("move", 12), ("rows", 1)])
def test_cover_that_falls_short_is_added_to(edit, seed, monkeypatch):
    pairs = sorted(one.items for one in fih.mine(shop(), MIN_COUNT) if len(one.items) == 2)
    secrets = random.Random(seed).sample(pairs, 8)
    result = hide(secrets, edit=edit)
    monkeypatch.setattr(mending, "_ROUNDS", 0)
    planned = hide(secrets, edit=edit)
    assert (planned.verdict, result.verdict) == ("stands out", "covered")
    assert result.metrics.side_effects <= planned.metrics.side_effects + 3
    assert edit != "move" or result.metrics.items_deleted == 0
    assert restore(result.job, result.algorithm, result.options, False, pack(result)).verdict == "covered"


def test_secrets_that_are_all_the_deepest_gaps_are_safe_as_links():
    secrets = [("p00", f"p{k:02}") for k in range(1, 10)]
    answer = hide(secrets).conclusion()
    assert not answer.is_safe and "links" in answer.advice
    assert hide([f"{a} ~ {b}" for a, b in secrets]).conclusion().is_safe


def test_many_secrets_do_not_lie_above_their_decoys():
    secrets = [("p00", f"p{k:02}") for k in range(1, 10)]
    cover = fih.prepare(shop(), secrets, MIN_COUNT).problem.cover
    assert len(cover.decoys) >= 2 * len(secrets)
    assert abs(cover.ceilings.mean() - cover.decoy_ceilings.mean()) < 2


def test_the_recipients_guesses_are_the_hidden_group():
    result = hide([POPULAR])
    holes = next(one for one in result.exposure.guesses if one.name == "overdue")
    assert {one.items for one in holes.suspects} == {POPULAR, *(decoy.items for decoy in result.decoys)}


@pytest.mark.parametrize("crowd", [1, 2, 3, 8])
def test_the_crowd_sets_the_decoys(crowd):
    assert len(fih.prepare(shop(), [POPULAR], MIN_COUNT, crowd=crowd).problem.cover.decoys) == crowd - 1


def test_what_is_kept_or_protected_is_never_a_decoy():
    first, second, *_ = (decoy.items for decoy in hide([POPULAR]).decoys)
    result = hide([POPULAR], keep=[first], protect=second)
    assert len(result.decoys) == 4 and not {first, second} & {decoy.items for decoy in result.decoys}


def test_the_price_is_known_before_the_run(monkeypatch):
    monkeypatch.setattr("fih_toolbox.evaluation.price._DEAR_SHARE", 0.01)
    job = fih.prepare(shop(), [POPULAR], MIN_COUNT)
    price, decoys = job.price(), [set(decoy.items) for decoy in job.problem.cover.decoys]
    doomed = [one for one in job.problem.ideal if any(decoy <= set(one.items) for decoy in decoys)]
    assert (price.decoys, price.patterns, price.secrets[0].patterns) == (4, len(doomed), len(doomed))
    smaller = fih.prepare(shop(), [POPULAR], MIN_COUNT, crowd=3).price()
    assert price.cheaper == (3, smaller.patterns) and smaller.patterns < price.patterns


def test_small_data_gets_no_decoys():
    result = fih.hide(brute.lists(brute.WORKED_ROWS), brute.lists(brute.WORKED_SECRETS), 2)
    assert (len(result.decoys), result.metrics.side_effects) == (0, 0)
    assert "too small" in result.exposure.secrets[0].advice


def test_ceilings_cover_the_band_and_depend_on_the_original_data():
    def ceilings(rows):
        data = fih.load(rows)
        return [fih.prepare(data, [["s", "t"]], 100, margin=4, seed=n).problem.ceilings[0] for n in range(40)]

    rows = [["s", "t"]] * 150
    assert set(ceilings(rows)) == {96, 97, 98, 99}
    assert ceilings(rows) == ceilings(rows) != ceilings([*rows, ["x"]])


def test_cover_is_planned_at_the_recipients_lowest_threshold():
    result = hide([POPULAR], hide_below=25)
    after = result.sanitized()
    assert len(result.decoys) == 4 and result.verdict == "covered"
    assert all(brute.support(after, items) < 25 for items in (POPULAR, *(one.items for one in result.decoys)))


@settings(max_examples=80)
@given(brute.hiding_cases(), st.sampled_from([0, 3, 1000]))
def test_exposure_matches_brute_force(case, most):
    rows, secrets, min_count = case
    result = fih.hide(rows, secrets, min_count, "ma", margin=min_count // 2)
    after = result.sanitized()
    supports = brute.frequent(after, 1)
    border = brute.negative_border(brute.frequent(after, min_count), "abcdefg")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fih_toolbox.evaluation.exposure.MOST_COUNTED", most)
        exposure = result.exposure
    for found in exposure.secrets:
        level = found.reappears_at
        assert level == supports.get(frozenset(found.items), 0)
        others = sum(level <= n < min_count for n in supports.values()) - 1
        assert found.among == (others if level and others <= most else None)
        if found.lift_peers:
            near = [
                x
                for x in border - brute.family(secrets)
                if len(x) > 1 and 2 * supports.get(x, 0) >= min_count
            ]
            assert found.lift_peers == 1 + sum(abs(supports[x] - level) <= 1 for x in near)
    for suspect in (one for guesses in exposure.guesses for one in guesses.suspects):
        assert frozenset(suspect.items) in border and suspect.support == brute.support(after, suspect.items)
        assert suspect.predicted == pytest.approx(np.mean(predicted(after, suspect.items)))
    assert exposure.short_rows == sum(len(row) < min(map(len, rows)) for row in after)


def test_rows_that_are_all_of_one_length_give_the_secret_away():
    rng = random.Random(0)
    rows = [[f"{column}{rng.randrange(3)}" for column in "abcde"] for _ in range(400)]
    (secret,) = fih.hide(rows, [["a0", "b0"]], 35, options=QUICK).exposure.secrets
    assert secret.verdict == "stands out" and "shorter than any original" in secret.reason
