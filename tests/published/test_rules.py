"""Each algorithm's output is checked against a plain statement of its published rule."""

import functools
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace

import brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fih_toolbox as fih
from fih_toolbox.hiding.published import one_by_one

PROGRAMS = ("ilp", "transversal", "constraint")
NAMES = (*PROGRAMS, "mm1", "mm2", "wba")


def pairs_of(result):
    names = result.job.problem.data.names
    return frozenset(
        (int(r), names[i]) for r, i in zip(result.deletions.rows, result.deletions.items, strict=True)
    )


def ceilings_of(problem):
    return {
        frozenset(problem.data.named(target)): int(ceiling)
        for target, ceiling in zip(problem.targets, problem.ceilings, strict=True)
    }


def lightest(rows, secret, old, min_count):
    def weight(itemset):
        now = brute.support(rows, itemset)
        if now > min_count:
            return Fraction(old[itemset] - now + 1, old[itemset] - min_count)
        return 2 * len(old) + min_count - now

    costs = {
        (k, item): sum(weight(x) for x in old if item in x and x <= row)
        for k, row in enumerate(rows)
        for item in secret
        if secret <= row
    }
    return {move for move, cost in costs.items() if cost == min(costs.values())}


def max_min(sparing, rows, secret, old, _min_count):
    now = {x: brute.support(rows, x) for x in old}
    lowest = {item: min((now[x] for x in old if item in x), default=np.inf) for item in secret}
    holding, moves = [k for k, row in enumerate(rows) if secret <= row], set()
    for item in (item for item in secret if lowest[item] == max(lowest.values())):
        weakest = [x for x in old if sparing and item in x and now[x] == lowest[item]]
        harmless = [k for k in holding if not any(x <= rows[k] for x in weakest)]
        moves.add(((harmless or holding)[0], item))
    return moves


RULES = {"wba": lightest, "mm1": functools.partial(max_min, False), "mm2": functools.partial(max_min, True)}


def follows_rule(name, rows, secrets, min_count, result):
    """Whether the rule, with some way of breaking its ties, makes exactly these deletions."""
    ceilings, made = ceilings_of(result.job.problem), pairs_of(result)
    old = {x: brute.support(rows, x) for x in brute.maximal(brute.ideal(rows, secrets, min_count))}
    step = -1 if name == "wba" else 1
    order = sorted(ceilings, key=lambda x: (brute.support(rows, x), -len(x))[::step])

    @functools.cache
    def leads_there(done):
        now = [frozenset(item for item in row if (k, item) not in done) for k, row in enumerate(rows)]
        secret = next((x for x in order if brute.support(now, x) > ceilings[x]), None)
        if secret is None:
            return done == made
        return any(leads_there(done | {move}) for move in RULES[name](now, secret, old, min_count) & made)

    return leads_there(frozenset())


@pytest.mark.parametrize("name", RULES)
@given(brute.hiding_cases("abcdef", 14), st.integers(0, 9))
def test_each_deletion_follows_the_rule(name, case, seed):
    rows, secrets, min_count = case
    result = fih.hide(rows, secrets, min_count, name, margin=min(seed, min_count), seed=seed)
    assert follows_rule(name, rows, secrets, min_count, result)


@pytest.mark.parametrize("name", RULES)
def test_the_rule_holds_over_many_rows_and_strides(name, monkeypatch):
    monkeypatch.setattr(one_by_one, "_STRIDE", 3)
    rng, items = np.random.default_rng(1), np.array(list("abcdefg"))
    rows = [row for _ in range(150) if (row := items[rng.random(7) < 0.7].tolist())]
    secrets = [["a", "b"], ["b", "c"]]
    min_count = min(brute.support(rows, secret) for secret in secrets) - 6
    assert follows_rule(name, rows, secrets, min_count, fih.hide(rows, secrets, min_count, name, margin=0))


@settings(max_examples=60)
@given(brute.hiding_cases("abcde", 9), st.integers(0, 2))
def test_the_shrunken_program_has_the_optimum_of_the_published_one(case, margin):
    rows, secrets, min_count = case
    job = fih.prepare(rows, secrets, min_count, margin=min(margin, min_count))
    ceilings, border = ceilings_of(job.problem), brute.maximal(brute.ideal(rows, secrets, min_count))

    def objective(chosen):
        rest = [row for k, row in enumerate(rows) if k not in chosen]
        if any(brute.support(rest, secret) > ceiling for secret, ceiling in ceilings.items()):
            return np.inf
        return len(chosen) + len(rows) * sum(max(0, min_count - brute.support(rest, x)) for x in border)

    best = min(objective(x) for size in range(len(rows) + 1) for x in combinations(range(len(rows)), size))
    results = [job.run(name) for name in PROGRAMS]
    assert objective(results[0].deletions.changed_rows.tolist()) == best
    assert {result.status for result in results} == {"optimal"}
    assert len({pairs_of(result) for result in results}) == 1


@pytest.fixture(scope="module")
def dense():
    rng, items = np.random.default_rng(0), np.array(list("abcdefghijklmn"))
    rows = [row for _ in range(3000) if (row := items[rng.random(14) < 0.5].tolist())]
    return rows, [["a", "b"], ["b", "c"], ["d", "e", "f"]], 300


@pytest.mark.parametrize("name", NAMES)
def test_protected_items_stay(name):
    result = fih.hide(brute.lists(brute.WORKED_ROWS), [["a", "c"], ["b", "d"]], 2, name, protect=["a", "d"])
    assert {item for _, item in pairs_of(result)} == {"b", "c"}


@pytest.mark.parametrize("name", RULES)
def test_a_seed_repeats_its_result(name, dense):
    assert pairs_of(fih.hide(*dense, name, seed=3)) == pairs_of(fih.hide(*dense, name, seed=3))


@pytest.mark.parametrize("name", ["ma", "cbma", "hcba", "ilp", "transversal", "constraint", "wba"])
def test_a_stop_still_hides_every_secret(name, dense):
    class Stop(fih.Progress):
        def should_stop(self):
            return True

    result = fih.hide(*dense, name, progress=Stop())
    assert (result.status, result.metrics.hiding_failures) == ("stopped", 0)


def test_a_time_limit_leaves_an_answer_and_says_so(dense):
    result = fih.hide(*dense, "ilp", time_limit=0.01)
    assert (result.status, result.metrics.hiding_failures) == ("time limit", 0)
    assert result.hiding.gap > 0


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("cbma", "Arranging"),
        ("cbma", "Weighing the rows"),
        ("hcba", "Weighing"),
        ("ilp", "Revising"),
        ("ilp", "Setting up"),
    ],
)
def test_the_time_limit_covers_the_work_before_the_solver(name, step, dense, monkeypatch):
    clock, heard = SimpleNamespace(monotonic=lambda: 0), []

    class Late(fih.Progress):
        def report(self, text, fraction=None):
            if clock.monotonic():
                heard.append(text)
            elif text.startswith(step):
                clock.monotonic = lambda: 31

    monkeypatch.setattr("fih_toolbox.hiding.published.limits.time", clock)
    result = fih.hide(*dense, name, time_limit=30, margin=0, progress=Late())
    assert (result.status, result.hiding.gap, result.metrics.hiding_failures) == ("time limit", 1, 0)
    assert not [
        text
        for text in heard
        if text.startswith((step, "Weighing the rows", "Setting up", "Running the solver"))
    ]


@pytest.mark.parametrize(("name", "module"), [("wba", "weighted_border"), ("ilp", "border_program")])
def test_a_problem_too_large_for_memory_is_refused(name, module, dense, monkeypatch):
    monkeypatch.setattr(f"fih_toolbox.hiding.published.{module}._MOST_HOLDINGS", 1000)
    monkeypatch.delattr(
        "fih_toolbox.hiding.published.weighted_border.hide_in_turn"
    )  # The refusal precedes the work.
    with pytest.raises(fih.LimitError, match="limit is 1,000"):
        fih.hide(*dense, name)
