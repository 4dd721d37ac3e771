"""The original, the ideal and the achieved borders, in one table with a row an itemset."""

import functools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fih_toolbox import files
from fih_toolbox.api.border import Outline
from fih_toolbox.api.keywords import PathLike
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.set_index import SetIndex
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.progress import SILENT, Progress
from fih_toolbox.model.settings import Items

#: By 2 if an itemset is on the border that this one is compared with, plus 1 if it is on this one.
_MARKS = np.array(["", "new", "gone", "yes"], object)


@dataclass(frozen=True, eq=False, repr=False)
class AlignedBorders:
    """The ideal border is compared with the original, and each achieved one with the ideal."""

    itemsets: Itemsets  #: Those on any of the borders, with their original supports.
    titles: tuple[str, ...]  #: "Original", "Ideal", then each result's name.
    members: Array  #: For each border and each itemset, whether it is on it.
    inputs: tuple[Path, ...] = ()

    def marks(self, border: int, places: Array) -> list[str]:
        """For some itemsets: "yes" on both borders, "new" on this one alone, "gone" on the other, or ""."""
        return _MARKS[2 * self._base(border)[places] + self.members[border][places]].tolist()

    def differences(self, border: int) -> tuple[int, int]:
        """How many itemsets are new on a border, and how many are gone from it."""
        own, base = self.members[border], self._base(border)
        return int(np.count_nonzero(own & ~base)), int(np.count_nonzero(base & ~own))

    def order(self) -> Array:
        """Where a result departs from the ideal, then where that departs from the original, then the rest."""
        order, members = self.itemsets.commonest_first(), self.members
        ranks = np.full(len(order), 2, np.int8)
        ranks[members[0] != members[1]] = 1
        ranks[(members[2:] != members[1]).any(axis=0)] = 0
        return order[np.argsort(ranks[order], kind="stable")]

    def __iter__(self) -> Iterator[tuple[Items, int, tuple[str, ...]]]:
        """Each itemset's names, its original support, and its mark on each border."""
        order = self.order()
        marks = zip(*(self.marks(k, order) for k in range(len(self.titles))), strict=True)
        for itemset, own in zip(self.itemsets.take(order), marks, strict=True):
            yield itemset.items, itemset.count, own

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write it as a table. It can show the secrets.

        Args:
            path: Where to write. Its ending picks the format.
            force: Replace an existing file, unless it is an input.
        """
        rows = ([json.dumps(items, ensure_ascii=False), support, *marks] for items, support, marks in self)
        files.write_table(path, ["Itemset", "Original support", *self.titles], rows, force, self.inputs)

    def _base(self, border: int) -> Array:
        return self.members[0 if border < 2 else 1]


def align(
    outline: Outline, problem: Problem, results: Sequence[Shareable], is_positive: bool, progress: Progress
) -> AlignedBorders:
    border_of = outline.positive if is_positive else outline.negative
    original = border_of(None, progress)
    index = functools.cache(lambda: SetIndex(original.sets))

    def split(part: Problem | Shareable) -> tuple[Array, Itemsets]:
        """Which members of the original border are on the part's, and its other members."""
        if not is_positive and (isinstance(part, Problem) or not part.outcome.may_have_ghosts):
            gone = outline.lowest_gone(part)  # This spares a search among millions of infrequent pairs.
            return ~superset_mask(original.sets, gone.sets), gone
        border = border_of(part, progress)
        shared = np.zeros(len(original), np.bool_)
        found = index().find(border.sets)
        shared[found[found >= 0]] = True
        return shared, border.take(found < 0)

    parts = [split(problem), *map(split, results)]
    added = original.take(np.zeros(0, np.int64))
    for _, rest in parts:
        added = Itemsets.join(added, rest.take(SetIndex(added.sets).find(rest.sets) < 0))
    members = np.zeros((1 + len(parts), len(original) + len(added)), np.bool_)
    members[0, : len(original)] = True
    for row, (shared, rest) in zip(members[1:], parts, strict=True):
        row[:] = np.append(shared, SetIndex(rest.sets).find(added.sets) >= 0)
    titles = ("Original", "Ideal", *(one.algorithm for one in results))
    inputs = tuple(path for one in results for path in one.inputs)
    return AlignedBorders(Itemsets.join(original, added), titles, members, inputs)


def aligned_borders(
    results: Shareable | Sequence[Shareable], *, negative: bool = False, progress: Progress = SILENT
) -> AlignedBorders:
    """The original border, the ideal one, and the one that each result achieved, side by side.

    Args:
        results: One or more results, releases or scored files, for the same data, secrets and threshold.
        negative: Give the negative borders, in place of the positive ones.
        progress: Hears of long work.
    """
    results = [results] if isinstance(results, Shareable) else results
    if len({(one.job.dataset.transactions.digest, one.min_count) for one in results}) != 1:
        raise InputError("Give one result, or several for the same data and threshold.")
    job = results[0].job
    outline = Outline(job.dataset.transactions, job.problem.frequent, job.problem.settings.max_itemsets)
    return align(outline, job.problem, results, not negative, progress)
