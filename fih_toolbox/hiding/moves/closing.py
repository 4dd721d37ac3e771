"""Close rows to the items that could complete a secret in a way that the guards do not see.

Those are the secrets under another grouping, and rules, links and families. Each basket that lacks some of a
secret is closed to one of the parts that it lacks, so whatever else arrives, it never holds the whole.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.arrays.set_ops import tally, transpose
from fih_toolbox.model.arrays.sets import Array, ascending
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.statements import Pattern, pattern_of


class Closures(NamedTuple):
    bit_of: Array  #: For each item, its bit, or -1 if no row is closed to it.
    bits: Array  #: For each row, as bytes: the items that it is closed to.


def close_rows(
    problem: Problem, edits: Edits, rows: Array, groupings: Sequence[Grouping], rng: np.random.Generator
) -> Closures:
    """For these rows of the data, as it stands after the edits."""
    data, cases = problem.data, list(_cases(problem, groupings))
    members = (
        item for _, patterns in cases for pattern in patterns for term in pattern for item in term.members
    )
    watched = ascending(np.fromiter(members, np.int64))
    bit_of, bits = np.full(len(data.names), -1), np.zeros((len(rows), (len(watched) + 7) // 8), np.uint8)
    bit_of[watched] = np.arange(len(watched))
    waiting = tally(edits.unplaced.items, len(data.names))
    for grouping, patterns in cases:
        groups = grouping.of_rows(data)[rows]
        holders = transpose(grouping.baskets_after(data, edits, watched)[0], len(data.names))
        bits[groups == Grouping.SEVERAL] = 255
        for pattern in patterns:
            # The spare last group is for the rows that are in none.
            wish = rng.random((len(pattern), grouping.count + 1), np.float32) + np.float32(1e-6)
            for own, term in zip(wish, pattern, strict=True):
                own /= 1 + waiting[list(term.members)].sum()  # Rather a part that needs few places.
                own[holders.take(np.array(term.members, np.int64)).items] = own[-1] = 0
            closed = np.where(wish.any(axis=0), wish.argmax(axis=0), -1)[groups.clip(-1)]
            for place, term in enumerate(pattern):
                for bit in bit_of[list(term.members)].tolist():
                    bits[closed == place, bit >> 3] |= 1 << (bit & 7)
    return Closures(bit_of, bits)


def _cases(problem: Problem, groupings: Sequence[Grouping]) -> Iterator[tuple[Grouping, list[Pattern]]]:
    """In a fixed order, so that the result does not depend on which of a crowd is the secret."""
    stated = sorted({secret.statement.terms for secret in problem.stated_secrets})
    if stated:
        yield Grouping.by_transaction(problem.data), stated
    plain = sorted({pattern_of(items) for sets in (problem.secret_sets, problem.targets) for items in sets})
    for grouping in groupings:
        if grouping.column or grouping.named_by:
            yield grouping, plain + stated
