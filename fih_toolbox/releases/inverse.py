"""Inverse mining: rows whose supports match a release, and in which its negative border is infrequent."""

from dataclasses import replace

import numpy as np

from fih_toolbox.hiding.solution import DONE, OPTIMAL, SOLVER_FAILED
from fih_toolbox.model.child import Child, ChildDied
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.set_ops import renumber
from fih_toolbox.model.sets import Array, Sets
from fih_toolbox.model.transactions import Transactions
from fih_toolbox.releases.draft import Mixture
from fih_toolbox.releases.fitting import Fitter
from fih_toolbox.releases.ledger import Ledger
from fih_toolbox.releases.pacing import Pace

#: Past this many released itemsets, one solve of the linear program takes longer than the whole search.
MOST_CONSTRAINTS = 2_000
_MOST_FIRST_COLUMNS = 10_000
_WORTH_SOLVING = 1e-5  # The least mean error.
_SOLVER_SHARE = 0.9  # Of the time. The rest is for rounding and repair.
_SOLVER = "fih_toolbox.releases.generation"


def invert(ledger: Ledger, rng: np.random.Generator, pace: Pace) -> tuple[Mixture, Array, str]:
    """The best database found, its counts in the ledger, and a status.

    Local search gives the first columns. If they already match, the program has nothing to gain.
    """
    fitter = Fitter(ledger, rng, pace)
    best = fitter.repair(fitter.build())
    counts = ledger.counts(*best)
    if ledger.errors(counts).mean() > _WORTH_SOLVING and len(ledger.wanted) <= MOST_CONSTRAINTS:
        common = np.argsort(-best.copies, kind="stable")[:_MOST_FIRST_COLUMNS]
        if solved := _solve(ledger, best.rows.take(common), int(rng.integers(1 << 31)), pace):
            repaired = fitter.repair(solved.rounded(ledger.transactions))
            new_counts = ledger.counts(*repaired)
            if ledger.errors(new_counts).sum() < ledger.errors(counts).sum():
                best, counts = repaired, new_counts
    return best, counts, pace.status if ledger.errors(counts).any() else OPTIMAL


def _solve(ledger: Ledger, start: Sets, seed: int, pace: Pace) -> Mixture | None:
    """The solver's last answer. It runs in a child, since only a process can be held to a time limit."""
    if pace.status != DONE:
        return None
    child, latest = Child(_SOLVER), None
    try:
        child.send((ledger, start, seed))
        while pace.allows("Solving the linear program", _SOLVER_SHARE):
            message = child.receive(timeout=0.1)
            if message is False:
                break
            latest = message or latest
    except ChildDied:
        pace.status = SOLVER_FAILED
    finally:
        child.kill()
    return latest


def spell_out(mixture: Mixture, release: Itemsets, rng: np.random.Generator) -> tuple[Transactions, int]:
    """Every copy as a row, in random order, and how many of the rows hold only a placeholder.

    A blank line is no transaction, so a row with no released item gets an item that is rare enough not to
    matter. At a threshold of 1 no item is, and the row stays empty.
    """
    copies, is_empty = mixture.copies.astype(np.int64), mixture.rows.lengths == 0
    padded = int(copies[is_empty].sum()) if release.min_count > 1 else 0
    rows, names = mixture.rows, release.names
    if padded:
        count = -(-padded // (release.min_count // 2))
        stem = "other"
        while any(name.casefold().startswith(f"{stem}-") for name in names):
            stem += "+"
        spellings = [*names, *(f"{stem}-{number}" for number in range(1, count + 1))]
        order = sorted(range(len(spellings)), key=spellings.__getitem__)
        rows = Sets.join(rows.take(~is_empty), Sets.singletons(len(names) + np.arange(count)))
        rows, names = renumber(rows.offsets, rows.items, np.argsort(order)), tuple(sorted(spellings))
        copies = np.append(copies[~is_empty], padded // count + (np.arange(count) < padded % count))
    return Transactions(rows.take(rng.permutation(np.repeat(np.arange(len(rows)), copies))), names), padded


def with_own_names(release: Itemsets) -> Itemsets:
    """The same itemsets, without the names of items that are in none of them."""
    is_used = np.zeros(len(release.names), np.bool_)
    is_used[release.sets.items] = True
    sets = renumber(release.sets.offsets, release.sets.items, np.cumsum(is_used) - 1)
    return replace(release, sets=sets, names=tuple(release.names[item] for item in np.flatnonzero(is_used)))
