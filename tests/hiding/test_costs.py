import math

import brute
import numpy as np
import pytest
from hypothesis import given

import fih_toolbox as fih
from fih_toolbox.hiding.published.cleaning import cbma_costs, hcba_costs
from fih_toolbox.hiding.published.row_program import greedy_cover
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.progress import SILENT


def cleanings(case, costs):
    """Each touched row with its victims and its cost, and the minimal frequent secrets."""
    problem = fih.prepare(*case, margin=0).problem
    found, named = costs(problem, np.arange(len(problem.touched)), SILENT), problem.data.named
    rows = zip(problem.rows, found.victims, found.costs, strict=True)
    secrets = [frozenset(named(target)) for target in problem.targets]
    return [(set(named(row)), set(named(victims)), cost) for row, victims, cost in rows], secrets


@given(brute.hiding_cases())
def test_cbma_counts_the_frequent_itemsets_of_each_victim(case):
    others = set(brute.frequent(case[0], case[2])) - brute.family(case[1])
    found, secrets = cleanings(case, cbma_costs)
    for row, victims, cost in found:
        assert not any(secret <= row - victims for secret in secrets)
        assert cost == sum(len(x & victims) for x in others if x <= row)


@given(brute.hiding_cases())
def test_hcba_follows_algorithm_2_and_its_coefficients(case):
    rows, ideal = case[0], brute.ideal(*case)
    found, secrets = cleanings(case, hcba_costs)
    for row, victims, cost in found:
        inside = {item: [n for x, n in ideal.items() if item in x and x <= row] for item in row}
        waiting, bar, expected = [secret for secret in secrets if secret <= row], 0, 0
        while waiting:
            ranks = {
                i: (sum(i in s for s in waiting), -len(inside[i]), brute.support(rows, [i])) for i in row
            }
            tied = [item for item in row if ranks[item] == max(ranks.values())]
            if len(tied) > 1:
                break  # The seed settles it.
            (victim,) = tied
            assert victim in victims
            bar = max(bar, *(brute.support(rows, s) for s in secrets if victim in s))
            endangered = [n for n in inside[victim] if n < bar]
            expected += len(inside[victim]) + sum(
                math.log2(len(rows)) + 1 - n / len(rows) for n in endangered
            )
            waiting = [secret for secret in waiting if victim not in secret]
        else:
            assert cost == pytest.approx(expected)


@pytest.mark.parametrize(("case", "lost"), [("chess-2557-20", 3231), ("BMS1-51-20", 351)])
def test_hcba_repeats_the_reference_figures(shared, case, lost):
    name, min_count, _ = case.split("-")
    data, secrets = shared / f"data/benchmark/{name}.dat.xz", shared / f"cases/{case}.txt"
    assert fih.hide(data, secrets, min_count, "hcba", margin=0).metrics.side_effects == lost


def test_the_greedy_start_meets_hundreds_of_needs():
    rng = np.random.default_rng(0)
    held, sizes = Sets.of(rng.choice(300, 3) for _ in range(2000)), rng.integers(1, 5, 2000)
    needs = np.bincount(held.items, sizes[held.owners], 300).astype(int) // 2
    taken = greedy_cover(held, sizes, rng.random(2000), needs)
    assert (taken <= sizes).all() and taken.sum() < 0.7 * sizes.sum()
    assert (np.bincount(held.items, taken[held.owners], 300) >= needs).all()
