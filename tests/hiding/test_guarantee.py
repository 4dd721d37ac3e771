import dataclasses
import math
import tempfile
from fractions import Fraction
from pathlib import Path

import brute
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.hiding.builtin import BUILTIN
from fih_toolbox.hiding.runner import Hiding
from fih_toolbox.model.edits import Edits

ROWS, SECRETS = brute.lists(brute.WORKED_ROWS), brute.lists(brute.WORKED_SECRETS)


def run(job, name):
    return job.run(name, options={"effort": 0.01} if name == "least-loss" else None)


def exported(result):
    with tempfile.TemporaryDirectory() as folder:
        return [line.split() for line in result.save(Path(folder, "out.dat")).path.read_text().splitlines()]


def loaded(rows):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.dat").write_text("".join(" ".join(row) + "\n" for row in rows))
        return fih.load(Path(folder, "in.dat"))


def figures(metrics):
    return {key: value for key, value in metrics.shown().items() if key != "seconds"}


def test_worked_example():
    job = fih.prepare(ROWS, SECRETS, "1/3")
    assert {items for items, _ in job.problem.border} == {("a", "b"), ("a", "d"), ("b", "c"), ("c", "d")}
    assert (job.run("ma").metrics.rows_changed, job.run("ma").status) == (3, "optimal")


@pytest.mark.parametrize("name", [algorithm.name for algorithm in BUILTIN])
@settings(max_examples=15)
@given(case=brute.hiding_cases(max_rows=12), data=st.data())
def test_every_algorithm_meets_its_ceilings_repeats_and_is_measured_rightly(name, case, data):
    rows, secrets, min_count = case
    hide_below = data.draw(st.integers(1, min_count))
    protect = [item for item in ["a"] if ["a"] not in secrets and any(item in row for row in rows)]
    margin = data.draw(st.integers(0, hide_below))
    job = fih.prepare(loaded(rows), secrets, min_count, hide_below=hide_below, margin=margin, protect=protect)
    result = run(job, name)
    after = exported(result)
    assert all(brute.support(after, secret) < hide_below for secret in secrets)
    assert all(brute.support(after, [item]) == brute.support(rows, [item]) for item in protect)
    assert figures(result.metrics) == pytest.approx(brute.metrics(rows, after, secrets, min_count))
    assert exported(run(job, name)) == after


@settings(max_examples=60)
@given(brute.hiding_cases("abc"), st.integers(1, 9))
def test_a_share_also_holds_among_the_rows_that_a_reader_finds(case, tenths):
    rows, secrets, _ = case
    result = fih.hide(loaded(rows), secrets, f"{tenths}0%", "hcba", allow_infrequent=True)
    after = [row for row in exported(result) if row]
    limit = max(1, math.ceil(Fraction(tenths, 10) * len(after)))
    assert all(brute.support(after, secret) < limit for secret in secrets)


@settings(max_examples=60)
@given(brute.hiding_cases(), st.data())
def test_verify_scores_any_tools_output(case, data):
    rows, secrets, min_count = case
    after = [
        data.draw(st.just(row) | st.sets(st.sampled_from("abcdefgz"), min_size=1).map(sorted)) for row in rows
    ]
    rows, after = (side + [list("abcdefg")] * 4 for side in (rows, after))  # Most items stay familiar.
    verdict = fih.verify(rows, after, secrets, min_count)
    assert figures(verdict.metrics) == pytest.approx(brute.metrics(rows, after, secrets, min_count))


@settings(max_examples=20)
@given(brute.hiding_cases())
def test_the_order_of_the_secrets_does_not_matter(case):
    rows, secrets, min_count = case
    assume(len(secrets) > 1)
    first, second = (
        fih.hide(rows, given, min_count, "cbma").sanitized() for given in (secrets, secrets[::-1])
    )
    assert first == second


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hide_below": 3}, "cannot be higher"),
        ({"margin": 3}, "from 0 to 2"),
        ({"margin": "wide"}, "margin must be"),
        ({"crowd": 0}, "crowd must be"),
        ({"edit": "swap"}, "not a kind of edit"),
        ({"seed": -1}, "seed must be"),
        ({"time_limit": 0}, "at least"),
        ({"algorithm": "best"}, "Choose from"),
        ({"options": {"speed": 1}}, "no option 'speed'"),
        ({"protect": ["a", "c"]}, r"\{a, c\} cannot be hidden: all its items are protected"),
        ({"keep": [["a", "b", "c"]]}, "holds a secret"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(fih.InputError, match=message):
        fih.hide(ROWS, SECRETS, 2, **settings)


def test_idle_secrets_are_refused_unless_allowed():
    rows = [["a", "b"], ["a", "b"], ["c"]]
    with pytest.raises(fih.InputError, match=r"No transaction holds the secret \{a, c\}"):
        fih.hide(rows, [["a", "b"], ["a", "c"]], 2)
    with pytest.raises(fih.InputError, match="nothing to hide"):
        fih.hide(rows, [["a", "b"]], 3)
    assert fih.hide(rows, [["a", "b"]], 3, allow_infrequent=True).sanitized() == rows


@pytest.mark.parametrize(
    ("rows", "items", "message"),
    [
        ([], [], "above its ceiling"),
        ([5], [1], "does not hold"),
        ([6], [0], "does not have"),
        ([0], [], "one item"),
    ],
)
def test_a_wrong_answer_is_caught(rows, items, message):
    with pytest.raises(fih.HidingError, match=message):
        fih.hide(ROWS, SECRETS, 2, lambda *_: fih.Deletions.of(rows, items))


def test_export_counts_for_itself(tmp_path):
    result = fih.hide(loaded(ROWS), SECRETS, 2, "ma")
    forged = dataclasses.replace(result, hiding=Hiding(Edits(fih.Deletions.of([0], [0])), "done", 0.0))
    with pytest.raises(fih.HidingError, match="Nothing was exported"):
        forged.save(tmp_path / "out.dat")
    assert not list(tmp_path.iterdir())
