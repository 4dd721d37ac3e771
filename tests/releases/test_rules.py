import json
from itertools import combinations

import brute
import highspy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.releases.catalog import RULES
from fih_toolbox.releases.proofs import Prover
from fih_toolbox.releases.rules import Role

FULL = [list("abcd")] * 2
rules = st.sampled_from(list(RULES))


def publish(rows, secrets, min_count, rule="rss", **more):
    return fih.patterns(rows, secrets, min_count, rule, as_published=True, **more)


def words(release):
    return ["".join(items) for items, _ in release.job.problem.frequent]


def removed(release):
    return {word for word, count in zip(words(release), release.counts, strict=True) if not count}


def test_the_papers_example():
    release = publish(FULL, [set("abc")], 2)
    roles = {word: release.role(node) for node, word in enumerate(words(release))}
    assert {word: role for word, role in roles.items() if role is not Role.KEPT} == {
        "abc": Role.R,
        "abcd": Role.S,
        "ab": Role.P,
        "ac": Role.VICTIM,
        "acd": Role.ABOVE_VICTIM,
    }
    assert removed(release) == {"abc", "abcd", "ac", "acd"}
    why = {word: release.why(node) for node, word in enumerate(words(release))}
    assert "fewest primary links, 1 ({a, b} has 2)" in why["ac"]
    assert "holds {a, c}, the victim" in why["acd"]
    assert "holds the secret {a, b, c}" in why["abcd"]
    metrics = release.metrics
    assert (metrics.side_effects, metrics.dissimilarity) == (2, 12 / 32)
    assert metrics.items_deleted is metrics.rows_changed is None


def test_links():
    release = publish(FULL, [set("abc")], 2)
    names, tree = words(release), release.tree
    node = names.index("abd")
    assert names[tree.parents[node]] == "ab"
    assert [names[k] for k in tree.subsets(node)] == ["bd", "ad", "ab"]
    assert tree.parents[names.index("c")] == -1
    assert [tree.primary_links[names.index(word)] for word in ("a", "ab", "ac", "ad")] == [3, 2, 1, 0]


def test_naive_removes_only_supersets_and_dsa_draws_every_pair():
    assert removed(publish(FULL, [set("abc")], 2, "naive")) == {"abc", "abcd"}
    drawn = [publish(FULL, [set("abc")], 2, "dsa", seed=seed).to_json()["victims"] for seed in range(20)]
    assert {"".join(victims[0]["items"]) for victims in drawn} == {"ab", "ac", "bc"}


@given(brute.hiding_cases(), rules, st.integers(0, 9))
def test_published_rules_and_metrics_match_their_definitions(case, rule, seed):
    rows, secrets, min_count = case
    release = publish(rows, secrets, min_count, rule, seed=seed)
    frequent, ideal = brute.frequent(rows, min_count), brute.ideal(rows, secrets, min_count)
    victims = {frozenset(one["secret"]): frozenset(one["items"]) for one in release.to_json()["victims"]}
    long = {s for s in brute.minimal(brute.family(secrets)) if len(s) > 2 and s in frequent}
    assert set(victims) == (set() if rule == "naive" else long)

    def links(node):
        return sum(sorted(other)[:-1] == sorted(node) for other in frequent)

    for secret, victim in victims.items():
        assert len(victim) == 2 and victim < secret
        if rule == "rss":
            choices = [secret - {item} for item in sorted(secret)[1:]]
            assert victim in choices and links(victim) == min(map(links, choices))
    kept = {x: n for x, n in ideal.items() if not any(victim <= x for victim in victims.values())}
    assert brute.as_dict(release.itemsets) == kept
    metrics, border = release.metrics, brute.maximal(ideal)
    assert (metrics.hiding_failures, metrics.ghosts, metrics.side_effects) == (0, 0, len(ideal) - len(kept))
    assert metrics.dissimilarity == pytest.approx(1 - sum(map(len, kept)) / sum(map(len, frequent)))
    if ideal:
        assert metrics.information_loss == pytest.approx(1 - sum(kept.values()) / sum(ideal.values()))
        assert metrics.border_loss == pytest.approx(len(border - set(kept)) / len(border))
    assert all(release.why(node) for node in range(len(frequent)))


def test_rss_walks_down_a_level_at_a_time():
    release = publish([list("abcde")], [set("abcd")], 1)
    assert ["".join(words(release)[step.chosen]) for step in release.walks[0].steps] in (
        ["abd", "ad"],
        ["acd", "ad"],
    )


@given(brute.hiding_cases("abcde"), rules)
def test_proofs_are_exactly_those_of_the_rule(case, rule):
    rows, secrets, min_count = case
    release = publish(rows, secrets, min_count, rule)
    counts = {frozenset(): len(rows), **brute.as_dict(release.itemsets)}
    proved = [a | b for a, b in combinations(counts, 2) if counts[a] + counts[b] - counts[a & b] >= min_count]
    expected = {secret for secret in brute.family(secrets) if any(secret <= union for union in proved)}
    assert {frozenset(proof.secret) for proof in release.provable} == expected
    victims = {frozenset(one["items"]) for one in release.to_json()["victims"]}
    expected = {victim for victim in victims if any(victim <= union for union in proved)}
    assert {frozenset(proof.secret) for proof in release.provable_victims} == expected
    for proof in release.provable + release.provable_victims:
        first, second = frozenset(proof.first.items), frozenset(proof.second.items)
        assert set(proof.secret) <= first | second
        assert proof.lower_bound == counts[first] + counts[second] - counts[first & second]
        assert min_count <= proof.lower_bound <= brute.support(rows, proof.secret)


def test_a_proof_may_pass_through_another_item():
    rows = [list("abz")] * 3 + [["x"]] * 9
    (proof,) = publish(rows, [set("ab")], 3).provable
    assert proof.sentence() == (
        "{a, b} can be proved to be in at least 3 transactions: "
        "3 for {a, z}, plus 3 for {b, z}, less 3 for {z}."
    )


def test_a_secret_is_proved_against_the_lower_threshold():
    rows = [list("ab")] * 4 + [["a"], ["b"]] * 2
    (proof,) = publish(rows, [set("ab")], 5, hide_below=3).provable
    assert proof.lower_bound == 4


def least_support(release, secret, items):
    """The least that the secret's support can be, over all databases that have the released supports."""
    highs = highspy.Highs()
    highs.silent()
    copies = {row: highs.addVariable() for row in [frozenset(), *brute.subsets(items)]}

    def support(itemset):
        return highs.qsum(copies[row] for row in copies if set(itemset) <= row)

    for itemset, count in [((), release.itemsets.transactions), *release.itemsets]:
        highs.addConstr(support(itemset) == count)
    highs.minimize(support(secret))
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal  # The counts are some database's.
    return highs.getObjectiveValue()


@settings(max_examples=60)
@given(brute.hiding_cases("abcde"), rules, st.sampled_from(["auto", 0, 1]), st.data())
def test_no_default_release_lets_a_secret_be_proved(case, rule, margin, data):
    rows, secrets, min_count = case
    lowest = data.draw(st.sampled_from([min_count, (min_count + 1) // 2]))
    release = fih.patterns(rows, secrets, min_count, rule, margin=margin, hide_below=lowest)
    victims = [] if margin == 0 else list(map(release.job.problem.data.named, release.victims))
    for secret in [*secrets, *victims]:
        assert least_support(release, secret, "abcde") <= lowest - 1 + 1e-6

    edited = release.job.problem.data.edited(release.hiding.edits)
    witness = brute.frequent([edited.named(row) for row in edited.rows], min_count)
    kept = brute.as_dict(publish(rows, secrets, min_count, rule).itemsets)
    released = brute.as_dict(release.itemsets)
    assert released == {x: witness[x] for x in kept if x in witness}
    assert release.dropped == len(kept) - len(released)
    drops = [kept[x] - count for x, count in released.items() if count < kept[x]]
    assert (release.lowered.counts, release.lowered.most) == (len(drops), max(drops, default=0))


@pytest.mark.parametrize("rule", RULES)
def test_the_program_does_prove_a_secret_from_true_counts(rule):
    rows = [list("abc")] * 8 + [["a"], ["b"], ["c"]]
    assert least_support(publish(rows, [set("abc")], 5, rule), "abc", "abc") >= 5
    assert least_support(fih.patterns(rows, [set("abc")], 5, rule), "abc", "abc") < 5


def test_the_counts_prove_a_victim_only_with_the_papers_settings():
    rows = [list("abc")] * 6 + [list("ab"), list("ac"), list("bc")] * 6
    papers = fih.patterns(rows, [set("abc")], 5, margin=0)
    (proof,) = papers.provable_victims
    assert least_support(papers, proof.secret, "abc") >= 5
    assert papers.verdict == "stands out" and "prove that a missing pair" in papers.findings()[0].text
    default = fih.patterns(rows, [set("abc")], 5)
    assert least_support(default, proof.secret, "abc") < 5 and not default.provable_victims


def test_a_wish_that_the_rule_removes_is_reported():
    assert fih.patterns(FULL, [set("abc")], 2, keep=[set("acd")]).lost_keeps == [("a", "c", "d")]


def test_nothing_to_hide_and_nothing_to_release():
    rows = [["a", "b"], ["a"], ["b"]]
    assert len(fih.patterns(rows, [set("ab")], 2, allow_infrequent=True).itemsets) == 2
    for as_published in (False, True):
        empty = fih.patterns(rows, [set("ab")], 3, allow_infrequent=True, as_published=as_published)
        assert len(empty.itemsets) == 0 and json.dumps(empty.to_json()) and empty.sentences()


def test_an_unknown_rule_is_named():
    with pytest.raises(fih.InputError, match="rss, dsa, naive"):
        fih.patterns(FULL, [set("ab")], 2, "hcba")


def test_chess_gives_secrets_away_only_as_published(shared):
    job = fih.prepare(shared / "data/benchmark/chess.dat.xz", shared / "cases/chess-2557-50.txt", 2557)
    assert len(fih.release(job, as_published=True).provable) >= 40
    release = fih.release(job, time_limit=1)
    prover = Prover(job.problem.data, release.tree, release.counts, len(job.problem.data))
    assert np.any(release.counts) and not prover.proofs(job.problem.secret_sets, 2557)


def test_a_column_that_is_never_blank_undoes_only_a_witness_with_blanks(tmp_path):
    (tmp_path / "table.csv").write_text("size,colour\n" + "big,red\nbig,blue\nsmall,red\n" * 3)
    data, secret = fih.load(tmp_path / "table.csv", layout="table"), {"size=big", "colour=red"}
    assert "never blank" in " ".join(fih.patterns(data, [secret], 3, edit="delete").sentences())
    counts = brute.as_dict(fih.patterns(data, [secret], 3).itemsets)
    assert counts[frozenset(["size=big"])] - counts[frozenset(["size=big", "colour=blue"])] < 3
