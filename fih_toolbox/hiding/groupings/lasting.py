"""Give a problem its lasting cover, for each kind of secret."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fih_toolbox.hiding.cover.crowds import name_crowds, with_crowds
from fih_toolbox.hiding.cover.levels import Crowd
from fih_toolbox.hiding.kinds.families import FamilyLevel, family_level
from fih_toolbox.hiding.kinds.lasting import with_relation_crowds
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.pooling import pattern_supports
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.statements import Pattern, pattern_of


class SentRows(NamedTuple):
    """What the earlier deliveries hold, and those of their rows that are in the data again."""

    earlier: Sets
    again: Sets

    def counter(self, pattern: Callable[[tuple[int, ...]], Pattern]) -> Callable[[Sets], Array]:
        """Counts itemsets in the rows that were sent, and are not in the data."""

        def count(sets: Sets) -> Array:
            patterns = list(map(pattern, sets))
            return pattern_supports(self.earlier, patterns) - pattern_supports(self.again, patterns)

        return count


def with_lasting_cover(
    problem: Problem, known: Sequence[Crowd], sent: SentRows | None, progress: Progress
) -> tuple[Problem, tuple[Crowd, ...]]:
    """Also gives the crowds, in which a family goes by the name that it was written with."""
    sent = sent or SentRows(Sets.of([]), Sets.of([]))
    crowds = name_crowds(problem, known, progress)
    covered = with_crowds(problem, crowds, sent.counter(pattern_of))
    if level := family_level(problem):
        pooled = _written_names(level)
        own = name_crowds(
            level.problem, [crowd.renamed(lambda name: pooled.get(name, name)) for crowd in known], progress
        )
        held = with_crowds(level.problem, own, sent.counter(level.pooling.pattern))
        sets = Sets.join(held.targets, held.cover.decoys.sets)
        ceilings = [*held.ceilings.tolist(), *held.cover.decoy_ceilings.tolist()]
        covered = replace(
            covered, family_ceilings=tuple(zip(map(level.pooling.pattern, sets), ceilings, strict=True))
        )
        written = {name: family for family, name in pooled.items()}
        crowds += tuple(crowd.renamed(lambda name: written.get(name, name)) for crowd in own)
    covered, of_relations = with_relation_crowds(covered, known)
    return covered, crowds + of_relations


def _written_names(level: FamilyLevel) -> dict[str, str]:
    """Each family as it was written, with the name of the item that stands for it."""
    names = level.problem.data.names[level.pooling.first :]
    return {family.written: name for family, name in zip(level.pooling.families, names, strict=True)}
