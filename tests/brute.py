"""Plainly right, slow definitions that the tests compare the toolbox with, and small random inputs."""

from collections import Counter
from itertools import combinations

from hypothesis import strategies as st

WORKED_ROWS = ["abcd", "abc", "abd", "acd", "cd", "ac"]
WORKED_SECRETS = ["ac", "bd", "abc", "acd"]


def lists(words):
    return [sorted(word) for word in words]


def family(words):
    return {frozenset(word) for word in words}


def subsets(items):
    return (frozenset(c) for size in range(1, len(items) + 1) for c in combinations(sorted(items), size))


def support(rows, itemset):
    return sum(set(itemset) <= set(row) for row in rows)


def frequent(rows, min_count):
    counts = Counter(subset for row in rows for subset in subsets(set(row)))
    return {itemset: count for itemset, count in counts.items() if count >= min_count}


def maximal(itemsets):
    return {x for x in itemsets if not any(x < y for y in itemsets)}


def minimal(itemsets):
    return {x for x in itemsets if not any(y < x for y in itemsets)}


def negative_border(itemsets, items):
    return minimal({x for x in subsets(items) if x not in itemsets})


def ideal(rows, secrets, min_count):
    return {x: n for x, n in frequent(rows, min_count).items() if not any(set(s) <= x for s in secrets)}


def metrics(before, after, secrets, min_count):
    wanted, found = ideal(before, secrets, min_count), frequent(after, min_count)
    lost, border = set(wanted) - set(found), maximal(wanted)
    gone = sum(len(set(old) - set(new)) for old, new in zip(before, after, strict=True))
    totals = [Counter(item for row in rows for item in set(row)) for rows in (before, after)]
    deleted = (totals[0] - totals[1]).total()
    return {
        "hiding_failures": len(family(secrets) & set(found)),
        "side_effects": len(lost),
        "ghosts": len(set(found) - set(frequent(before, min_count))),
        "information_loss": 1 - sum(found.get(x, 0) for x in wanted) / sum(wanted.values()) if wanted else 0,
        "border_loss": len(border & lost) / len(border) if border else 0,
        "items_deleted": deleted,
        "items_moved": gone - deleted,
        "rows_changed": sum(set(old) != set(new) for old, new in zip(before, after, strict=True)),
        "dissimilarity": deleted / sum(len(set(row)) for row in before),
    }


def as_dict(itemsets):
    """Itemsets as {frozenset of names: count}, having checked that none is listed twice."""
    found = {frozenset(items): count for items, count in itemsets}
    assert len(found) == len(itemsets)
    return found


def databases(items="abcdefg", max_rows=24):
    return st.lists(st.sets(st.sampled_from(items), min_size=1).map(sorted), min_size=1, max_size=max_rows)


@st.composite
def hiding_cases(draw, items="abcdefg", max_rows=24):
    """Rows, secrets and a count at which the first secret is frequent. Some row holds each secret."""
    rows = draw(databases(items, max_rows))
    held = st.sampled_from(rows).flatmap(lambda row: st.sets(st.sampled_from(row), min_size=1, max_size=3))
    secrets = draw(st.lists(held.map(sorted), min_size=1, max_size=4))
    return rows, secrets, draw(st.integers(1, support(rows, secrets[0])))
