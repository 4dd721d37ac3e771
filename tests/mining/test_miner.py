import random
import re

import brute
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fih_toolbox.mining.counting import holders, supports
from fih_toolbox.mining.miner import mine, negative_border
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.transactions import Transactions


def test_worked_example():
    data = Transactions.of(brute.WORKED_ROWS)
    frequent = mine(data, 2)
    assert len(frequent) == 13
    assert set(brute.as_dict(mine(data, 2, "maximal"))) == brute.family(["abc", "abd", "acd"])
    assert brute.as_dict(negative_border(data, frequent)) == {frozenset("bcd"): 1}


@given(brute.databases(), st.integers(1, 8))
def test_each_kind_matches_brute_force(rows, min_count):
    data, expected = Transactions.of(rows), brute.frequent(rows, min_count)
    closed = {x: n for x, n in expected.items() if not any(x < y and n == m for y, m in expected.items())}
    assert brute.as_dict(mine(data, min_count)) == expected
    assert brute.as_dict(mine(data, min_count, "closed")) == closed
    assert brute.as_dict(mine(data, min_count, "maximal")) == {
        x: expected[x] for x in brute.maximal(expected)
    }


@given(brute.databases(), st.integers(1, 8), st.integers(0, 8))
def test_negative_border_matches_brute_force(rows, min_count, floor):
    data, floor = Transactions.of(rows), min(floor, min_count)
    border = brute.negative_border(brute.frequent(rows, min_count), data.names)
    expected = {x: n for x in border if (n := brute.support(rows, x)) >= floor}
    assert brute.as_dict(negative_border(data, mine(data, min_count), floor)) == expected


@given(st.lists(st.lists(st.integers(0, 99), max_size=90)), st.permutations(range(-1, 99)))
@pytest.mark.parametrize("spread", [1, 7, 10_000])  # Close ids are sorted as bits, and far ones by comparing.
def test_renumbering_sorts_and_drops(spread, runs, new_ids):
    new_ids = [max(-1, spread * new) for new in new_ids]
    offsets, items = np.cumsum([0, *map(len, runs)]), np.array([item for run in runs for item in run])
    expected = [tuple(sorted({new_ids[item] for item in run} - {-1})) for run in runs]
    assert list(renumber(offsets, items, np.array(new_ids))) == expected


@given(brute.databases(), st.integers(1, 4), st.integers(6, 30))
def test_rare_items_are_projected_to_the_same_result(rows, min_count, dilution):
    rows = rows + [["z"]] * (dilution * len(rows) // 5)
    data, expected = Transactions.of(rows), brute.frequent(rows, min_count)
    frequent = mine(data, min_count)
    assert brute.as_dict(frequent) == expected
    assert set(brute.as_dict(mine(data, min_count, "maximal"))) == brute.maximal(expected)
    assert set(brute.as_dict(negative_border(data, frequent))) == brute.negative_border(expected, data.names)


@pytest.mark.parametrize("dilution", [0, 200])  # With other rows, the items are rare and so projected.
@pytest.mark.parametrize("whole_rows", [0, 18])  # Rows that each lack an item leave no perfect extension.
def test_itemsets_longer_than_a_vector_register(dilution, whole_rows):
    names = "abcdefghijklmnopqr"
    rows = [names] + [names.replace(name, "") for name in names[:whole_rows]] + ["z"] * dilution
    found = mine(Transactions.of(rows), 1)
    found = found.take(found.sets.items[found.sets.offsets[:-1]] < len(names))
    bits = found.sets.sums(1 << found.sets.items.astype(np.int64))
    assert np.array_equal(np.sort(bits), np.arange(1, 2**18))
    assert (np.diff(found.sets.items + 32 * found.sets.owners) > 0).all()
    assert np.array_equal(found.counts, 1 + bool(whole_rows) * (18 - found.sets.lengths))


def test_sparse_data_takes_the_occurrence_lists_and_both_cores():
    rng = random.Random(0)
    rows = [{"x", *rng.sample("yz", 1), *(f"i{rng.randrange(400)}" for _ in range(4))} for _ in range(2500)]
    # Items in more rows than x, y and z make those be projected, with hundreds of partners each.
    rows += [{f"i{k}"} for k in range(400) for _ in range(2600 if k % 2 else 0)]
    data, expected = Transactions.of(rows), brute.frequent(rows, 2)
    frequent = mine(data, 2)
    assert brute.as_dict(frequent) == expected
    covered = {x - {i} for x in expected for i in x}
    assert set(brute.as_dict(mine(data, 2, "maximal"))) == set(expected) - covered
    once = {x for x, n in brute.frequent(rows, 1).items() if n == 1}
    border = {x for x in once if len(x) == 1 or all(x - {i} in expected for i in x)}
    assert set(brute.as_dict(negative_border(data, frequent, 1))) == border


@pytest.mark.parametrize("seed", range(3))
def test_counting_mixes_rare_and_common_items(seed):
    rng = random.Random(seed)
    rows = [{rng.randrange(3), *rng.sample(range(3, 2000), 4)} for _ in range(3000)]
    sets = [rng.sample(sorted(row), rng.randint(1, 3)) for row in rows[:200]] + [[0, 2500], [5, 6, 7]]
    expected = [tuple(k for k, row in enumerate(rows) if row.issuperset(x)) for x in sets]
    assert list(holders(Sets.of(rows), Sets.of(sets))) == expected
    assert np.array_equal(supports(Sets.of(rows), Sets.of(sets)), [len(found) for found in expected])


IDS = st.frozensets(st.sampled_from([0, 3, 999, 1000, 70_000, 2_000_000_000]), max_size=4)


@given(st.lists(IDS, max_size=8), st.lists(IDS.filter(bool), max_size=5))
def test_counting_pays_nothing_for_ids_that_are_not_in_use(rows, sets):
    expected = [tuple(k for k, row in enumerate(rows) if row >= x) for x in sets]
    assert list(holders(Sets.of(rows), Sets.of(sets))) == expected


def test_an_explosion_is_refused_with_its_cause():
    huge = [[f"i{k}" for k in range(60)]] * 5
    with pytest.raises(LimitError, match=r"20,000,000 itemsets.*number 1 \(60 items\)"):
        mine(Transactions.of(huge), 2)
    with pytest.raises(LimitError, match=r"number 51 \(60 items\).*A threshold of 6 "):
        mine(Transactions.of([["a", "b"]] * 50 + huge), 2)


def test_closed_itemsets_do_not_need_the_frequent_ones_listed():
    huge = [f"i{k:02}" for k in range(60)]
    assert list(mine(Transactions.of([huge] * 5), 2, "closed")) == [(tuple(huge), 5)]


def test_the_limit_is_exact():
    data = Transactions.of(brute.WORKED_ROWS)
    assert len(mine(data, 2, max_itemsets=13)) == 13
    with pytest.raises(LimitError, match="threshold of 3"):
        mine(data, 2, max_itemsets=12)


@pytest.fixture(scope="module")
def many_rows():
    """Sorted, so that the first rows are no sample. Each subset of 12 items is in 40% to 60% of them."""
    holds = np.random.default_rng(0).random((120_000, 12)) < 0.97
    holds[:48_000] = False
    rows = Sets(np.r_[0, np.cumsum(holds.sum(axis=1))], np.nonzero(holds)[1].astype(np.int32))
    return Transactions(rows, tuple("abcdefghijkl"))


@pytest.mark.parametrize("min_count", [3_000, 55_000, 60_000, 66_000])
def test_a_sample_never_refuses_what_fits_and_its_suggestion_works(many_rows, min_count):
    size = len(mine(many_rows, min_count))
    assert len(mine(many_rows, min_count, max_itemsets=size)) == size
    with pytest.raises(LimitError) as refusal:
        mine(many_rows, min_count, max_itemsets=size - 1)
    suggested = re.findall(r"threshold of ([\d,]+)", str(refusal.value))[-1]
    assert len(mine(many_rows, int(suggested.replace(",", "")))) < size


def test_far_past_the_limit_only_samples_are_searched(many_rows, monkeypatch):
    monkeypatch.delattr("fih_toolbox.mining.limits.trace")
    with pytest.raises(LimitError, match="more than 100 itemsets"):
        mine(many_rows, 3_000, max_itemsets=100)
