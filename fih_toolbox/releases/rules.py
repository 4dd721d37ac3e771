"""Which nodes of the tree RSS, DSA and Naive remove."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.families import superset_mask
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.releases.tree import Tree


class Role(IntEnum):
    """What became of a node. Those up to `P` are released."""

    KEPT = 0
    P = 1  #: A subset of a secret that the rule weighed as a victim, and that stays.
    R = 2  #: A secret.
    S = 3  #: A superset of a secret.
    VICTIM = 4  #: The pair that the rule removed to cover a secret.
    ABOVE_VICTIM = 5  #: A superset of a victim.
    DROPPED = 6  #: The rule kept it, but it is infrequent in the witness.


@dataclass(frozen=True)
class Step:
    """One choice among P-nodes."""

    candidates: tuple[int, ...]
    chosen: int


@dataclass(frozen=True)
class Walk:
    """How a rule got from a minimal secret of three or more items to its victim. All are tree nodes."""

    secret: int
    steps: tuple[Step, ...]

    @property
    def victim(self) -> int:
        return self.steps[-1].chosen


def _by_rank(tree: Tree, secret: int, rng: np.random.Generator) -> tuple[Step, ...]:
    steps = []
    node = secret
    while len(tree.sets[node]) > 2:
        candidates = tree.subsets(node)[:0:-1]  # Those that keep the first item.
        links = tree.primary_links[candidates]
        node = int(rng.choice(candidates[links == links.min()]))
        steps.append(Step(tuple(candidates.tolist()), node))
    return tuple(steps)


def _at_random(tree: Tree, secret: int, rng: np.random.Generator) -> tuple[Step, ...]:
    items = tree.sets[secret]
    pairs = tree.index.find(Sets.of(items[np.transpose(np.triu_indices(len(items), 1))].tolist()))
    return (Step(tuple(pairs.tolist()), int(rng.choice(pairs))),)


_CHOOSERS: dict[str, Callable[[Tree, int, np.random.Generator], tuple[Step, ...]] | None] = {
    "rss": _by_rank,
    "dsa": _at_random,
    "naive": None,
}


def choose_victims(rule: str, problem: Problem, tree: Tree) -> tuple[Walk, ...]:
    choose = _CHOOSERS[rule]
    if choose is None:
        return ()
    # Keyed by the data, as the margin is: a recipient who could replay the draw could undo part of it.
    rng = np.random.default_rng([problem.settings.seed, *problem.data.digest])
    secrets = tree.index.find(problem.targets.take(problem.targets.lengths > 2))
    return tuple(Walk(secret, choose(tree, secret, rng)) for secret in secrets[secrets >= 0].tolist())


def assign_roles(problem: Problem, tree: Tree, walks: tuple[Walk, ...]) -> Array:
    """Each node's `Role`. Of several that fit, the later one here stands."""
    roles = np.full(len(tree.sets), Role.KEPT, np.int8)
    roles[[node for walk in walks for step in walk.steps for node in step.candidates]] = Role.P
    victims = np.array(sorted({walk.victim for walk in walks}), np.int64)
    roles[superset_mask(tree.sets, tree.sets.take(victims))] = Role.ABOVE_VICTIM
    roles[victims] = Role.VICTIM
    roles[~problem.is_ideal] = Role.S
    secrets = tree.index.find(problem.secret_sets)
    roles[secrets[secrets >= 0]] = Role.R
    return roles
