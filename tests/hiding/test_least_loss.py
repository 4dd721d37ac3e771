import itertools
import random

import brute
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.hiding.least_loss import landscape, search, stakes
from fih_toolbox.hiding.solver import exact
from fih_toolbox.model.edits import Edits


def all_hidings(rows, secrets, min_count):
    """Every way to delete the secrets' items from the rows that hold them, that hides them."""
    options = []
    for row in rows:
        items = {item for secret in secrets if set(secret) <= set(row) for item in secret}
        options.append([set(row), *(set(row) - gone for gone in brute.subsets(items))])
    for after in itertools.product(*options):
        if all(brute.support(after, secret) < min_count for secret in secrets):
            yield after


def cost(rows, after, families, min_count):
    lost = [sum(brute.support(after, x) < min_count for x in family) for family in families]
    return (*lost, sum(map(len, rows)) - sum(map(len, after)))


def after_of(result):
    data = result.job.problem.data
    return [set(data.named(row)) for row in data.edited(Edits(result.deletions)).rows]


def shop(seed, rows=300):
    rng = random.Random(seed)
    return [
        [item for k, item in enumerate("abcdefghij") if rng.random() < 0.7 - k / 25] or ["a"]
        for _ in range(rows)
    ]


@pytest.mark.parametrize("algorithm", ["least-loss", "exact"])
def test_worked_example_is_hidden_at_no_loss(algorithm):
    result = fih.hide(brute.lists(brute.WORKED_ROWS), brute.lists(brute.WORKED_SECRETS), 2, algorithm)
    assert (result.metrics.side_effects, result.metrics.items_deleted, result.status) == (0, 4, "optimal")


@settings(max_examples=60)
@given(brute.hiding_cases("abcd", max_rows=4), st.data())
def test_exact_and_inline_match_brute_force(case, data):
    rows, secrets, min_count = case
    ideal = brute.ideal(rows, secrets, min_count)
    keep = data.draw(st.lists(st.sampled_from(sorted(ideal, key=sorted)), max_size=1)) if ideal else []
    hidings = list(all_hidings(rows, brute.minimal(brute.family(secrets)), min_count))
    job = fih.prepare(rows, secrets, min_count, margin=0, keep=keep or None)
    for name, families in ("exact", [keep, ideal]), ("inline", [brute.maximal(ideal)]):
        result = job.run(name)
        best = min(cost(rows, after, families, min_count) for after in hidings)
        assert (cost(rows, after_of(result), families, min_count), result.status) == (best, "optimal")
    fewest = min(cost(rows, after, [ideal], min_count)[0] for after in hidings)
    assert job.run("least-loss", options={"effort": 0.1}).hiding.lower_bound <= fewest


@pytest.mark.parametrize("seed", range(4))
def test_the_program_improves_on_a_poor_start(seed, monkeypatch):
    job = fih.prepare(shop(seed, 14), [["a", "b"], ["b", "c"], ["a", "d"]], 3, margin=0)
    best = job.run("exact")
    monkeypatch.setattr(exact.Search, "run", lambda self, *_: self.adopt(self.landscape.slot_items >= 0))
    poor = job.run("exact")
    assert poor.status == "optimal"
    assert poor.metrics.side_effects == best.metrics.side_effects == poor.hiding.lower_bound
    assert poor.metrics.items_deleted == best.metrics.items_deleted


@pytest.mark.parametrize("seed", range(3))
def test_it_loses_no_more_than_hcba_or_wba(seed, monkeypatch):
    monkeypatch.setattr(search, "_is_wba_quick", lambda _: False)  # Or it could hand in wba's own answer.
    job = fih.prepare(shop(seed), [["a", "b", "c"], ["b", "d"], ["e", "f"]], 30, margin=0)
    ours = job.run(options={"effort": 0.1})
    assert ours.algorithm == "least-loss"
    assert ours.metrics.side_effects <= min(job.run(name).metrics.side_effects for name in ("hcba", "wba"))


def test_a_poor_search_falls_back_on_wba(monkeypatch):
    job = fih.prepare(shop(0), [["a", "b", "c"], ["b", "d"], ["e", "f"]], 30, margin=0)

    def delete_everything(self, *_):
        position = self.adopt(self.landscape.slot_items >= 0)
        position.deleted[:], position.score[0] = True, len(job.problem.ideal)
        return position

    monkeypatch.setattr(exact.Search, "run", delete_everything)
    monkeypatch.setattr("fih_toolbox.hiding.least_loss.search.break_ties", lambda _, deletions: deletions)
    assert job.run().sanitized() == job.run("wba").sanitized()


def test_a_stop_during_the_comparison_with_wba_is_told():
    class LateStop(fih.Progress):
        stopped = False

        def report(self, text, fraction=None):
            self.stopped |= text == "Hiding the secrets in turn"

        def should_stop(self):
            return self.stopped

    job = fih.prepare(shop(0), [["a", "b", "c"], ["b", "d"], ["e", "f"]], 30, margin=0)
    result = job.run(options={"effort": 0.01}, progress=LateStop())
    assert (result.status, result.metrics.hiding_failures) == ("stopped", 0)


def test_an_itemset_to_keep_comes_before_all_others():
    rows, secrets = shop(1), [["a", "b"]]
    lost = fih.hide(rows, secrets, 30, options={"effort": 0.1}).lost
    wanted = next(iter(lost)).items
    result = fih.hide(rows, secrets, 30, keep=[wanted], options={"effort": 0.1})
    assert result.lost_keeps == []
    assert brute.support(result.sanitized(), wanted) >= 30


def test_a_keep_that_must_go_is_listed():
    result = fih.hide([["a", "b"]] * 2, [["a", "b"]], 2, keep=[["a"], ["b"]])
    assert result.lost_keeps in ([("a",)], [("b",)])


def test_deletions_are_spread_by_the_seed_and_not_by_file_order():
    rows = [["a", "b"]] * 200 + [["a"], ["b"]] * 200
    first, second = (fih.hide(rows, [["a", "b"]], 161, margin=0, seed=seed).deletions.rows for seed in (1, 2))
    assert len(first) == 40
    assert first.min() < 50 and first.max() > 150
    assert first.tolist() != second.tolist()


def test_no_row_is_left_shorter_than_any_original_without_need():
    rows = [["a", "b"]] * 30 + [["a", "b", f"x{k}"] for k in range(10)] + [["a", "y"], ["b", "y"]] * 40
    result = fih.hide(rows, [["a", "b"]], 33, margin=0)
    assert (result.metrics.items_deleted, result.exposure.short_rows) == (8, 0)


def test_stop_keeps_the_best_so_far():
    class Impatient(fih.Progress):
        seen = ""

        def report(self, text, fraction=None):
            self.seen = text if text.startswith("Best so far") else self.seen

        def should_stop(self):
            return bool(self.seen)

    progress = Impatient()
    result = fih.hide(shop(2), [["a", "b"], ["c", "d"]], 20, margin=0, progress=progress)
    assert result.status == "stopped"
    assert progress.seen.startswith(f"Best so far: {result.metrics.side_effects} lost")


def test_a_problem_too_large_to_prove_gives_its_gap(monkeypatch):
    monkeypatch.setattr(exact, "MOST_PAIRS", 10)
    result = fih.hide(shop(3), [["a", "b"], ["c", "d"]], 20, "exact")
    assert result.status == "too large to prove"
    assert result.hiding.gap > 0 and result.metrics.hiding_failures == 0


def test_bundles_of_equal_rows_hide_nearly_as_well(monkeypatch):
    job = fih.prepare(shop(4, 60) * 50, [["a", "b"], ["c", "d"]], 500, margin=0)
    pairs = stakes.find_stakes(job.problem, job.problem.ideal).pairs
    monkeypatch.setattr(landscape, "_MOST_PAIRS", pairs // 6)
    result = job.run(options={"effort": 0.1})
    assert all(499 - 14 < found.reappears_at < 500 for found in result.exposure.secrets)
    assert result.metrics.side_effects <= job.run("hcba").metrics.side_effects


@settings(max_examples=20)
@given(brute.hiding_cases())
def test_a_sample_of_the_stakes_still_hides_and_claims_no_optimum(case):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stakes, "_MOST_ENTRIES", 6)
        job = fih.prepare(*case)
        assume(not stakes.find_stakes(job.problem, job.problem.ideal).complete)
        result = job.run(options={"effort": 0.1})
    assert (result.metrics.hiding_failures, result.status) == (0, "done")
