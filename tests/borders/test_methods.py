import tracemalloc
from itertools import combinations

import brute
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fih_toolbox.borders import constraint, levels, transversal
from fih_toolbox.borders.catalog import METHODS
from fih_toolbox.borders.hitting_sets import transversal_complements
from fih_toolbox.borders.measuring import peak_bytes
from fih_toolbox.borders.task import Task
from fih_toolbox.mining.miner import mine
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import LimitError
from fih_toolbox.model.transactions import Transactions

each_method = pytest.mark.parametrize("method", METHODS)


def task_of(rows, secrets, min_count, **more):
    data = Transactions.of(rows)
    return Task(data, min_count, Sets.of(map(data.names.index, secret) for secret in secrets), **more)


def revised(task, method):
    found = [frozenset(task.data.named(itemset)) for itemset in task.revise(method)]
    assert len(set(found)) == len(found)
    return set(found)


@each_method
@given(brute.hiding_cases("abcdefghi"), st.integers(0, 3), st.booleans())
def test_the_border_is_the_maximal_ideal_itemsets(method, case, higher, mined):
    rows, secrets, min_count = case
    min_count += higher
    task = task_of(rows, secrets, min_count, mined=mine(Transactions.of(rows), min_count) if mined else None)
    assert revised(task, method) == brute.maximal(brute.ideal(rows, secrets, min_count))


@each_method
@pytest.mark.parametrize("seed", range(4))
def test_dense_data_in_many_blocks(method, seed, monkeypatch):
    monkeypatch.setattr(levels, "_BLOCK", 7)
    rng, items = np.random.default_rng(seed), np.array(list("abcdefghijkl"))
    rows = [items[rng.random(12) < 0.65].tolist() for _ in range(60)]
    secrets = [rng.choice(items, size, replace=False).tolist() for size in (2, 3, 3, 4, 4, 5)]
    assert revised(task_of(rows, secrets, 8), method) == brute.maximal(brute.ideal(rows, secrets, 8))


@given(brute.hiding_cases("abcdefghi"))
def test_transversal_splits_again_where_a_neighbourhood_is_wide(case):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transversal, "_WIDE", 1)
        assert revised(task_of(*case), "transversal") == brute.maximal(brute.ideal(*case))


@each_method
def test_with_no_secret_it_is_the_original_border(method):
    assert revised(task_of(brute.WORKED_ROWS, [], 2), method) == brute.family(["abc", "abd", "acd"])


@each_method
def test_sparse_data_costs_far_less_than_its_infrequent_pairs(method):
    rows = [[f"a{k}", f"b{k}"] for k in range(1500)]
    task = task_of(rows, [["a0", "b0"]], 1)
    assert len(task.revise(method)) == 1501
    assert peak_bytes(lambda: task.revise(method)) < 3000 * 2999 // 2  # Under a byte a pair.


@each_method
def test_a_border_past_the_limit_is_refused(method):
    items = [f"{k:02}" for k in range(20)]
    task = task_of([items], zip(items[::2], items[1::2], strict=True), 1, max_itemsets=500)
    with pytest.raises(LimitError, match="--max-itemsets"):
        task.revise(method)


def test_constraint_mines_nothing_and_counts_no_superset_of_a_secret(monkeypatch):
    task, counted = task_of(["abcde"] * 2, ["ab", "cde"], 2), []
    supports = constraint.RowIndex.supports

    def spy(index, sets):
        counted.extend(frozenset(task.data.named(task.ranked_items()[list(ranks)])) for ranks in sets)
        return supports(index, sets)

    terms = task.terms()
    monkeypatch.setattr(Task, "terms", lambda _: terms)
    monkeypatch.delattr(Task, "mine")
    monkeypatch.setattr(constraint.RowIndex, "supports", spy)
    task.revise("constraint")
    assert set(counted) == brute.family(["acd", "ace", "ade", "bcd", "bce", "bde"])


@given(st.lists(st.sets(st.integers(0, 7), min_size=1, max_size=4), max_size=12))
def test_hitting_sets_are_all_the_minimal_ones(edges):
    vertices = frozenset(range(8))
    hitting = {x for x in [frozenset(), *brute.subsets(vertices)] if all(x & edge for edge in edges)}
    found = [sorted(vertices - set(outside)) for outside in transversal_complements(Sets.of(edges), 8, 1000)]
    assert sorted(found) == sorted(map(sorted, brute.minimal(hitting)))


def test_hitting_sets_outgrow_their_first_room_and_end_at_the_limit():
    pairs = Sets.of([2 * k, 2 * k + 1] for k in range(13))
    assert len(set(transversal_complements(pairs, 26, 2**13))) == 2**13
    assert len(transversal_complements(pairs, 26, 5000)) == 5001


def test_candidates_have_all_their_subsets():
    level = np.array([pair for pair in combinations(range(4), 2) if pair != (1, 3)], np.int32)
    (found,) = levels.ItemsetLevel.of_pairs(level).candidates()
    assert found.items.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert level[found.subsets[1]].tolist() == [[2, 3], [0, 3], [0, 2]]


def test_peak_memory_sees_what_a_kernel_allocates_and_frees():
    @numba.njit(nogil=True)
    def allocate(size):
        return np.ones(size, np.uint8).sum()

    allocate(1)
    assert 5_000_000 <= peak_bytes(lambda: allocate(5_000_000)) < 5_100_000
    assert not tracemalloc.is_tracing()
