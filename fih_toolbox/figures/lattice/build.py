"""Build the scene of a lattice, or of two with their nodes in the same places."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from fih_toolbox.api.shareable import Shareable
from fih_toolbox.figures.lattice.choosing import (
    MOST_NODES,
    default_focus,
    nearest_of,
    neighbourhood,
    whole_lattice,
)
from fih_toolbox.figures.lattice.ordering import dictionary_order, link, untangled_order
from fih_toolbox.figures.lattice.scene import Mark, Node, Scene, State, Tier
from fih_toolbox.figures.lattice.sides import ORIGINAL, family_of
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.mining.lookup import lookup_of, rows_of
from fih_toolbox.model.arrays.sets import Array, Sets
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.statements import Ids
from fih_toolbox.model.transactions import Transactions


def lattice_scene(
    data: Transactions,
    frequent: Itemsets,
    problem: Problem | None = None,
    left: str | Shareable = ORIGINAL,
    right: str | Shareable | None = None,
    focus: Iterable[str] | None = None,
    *,
    others: Sequence[Shareable] = (),
    secrets: Sets | None = None,
    tree_nodes: Sequence[Ids] | None = None,
) -> Scene:
    """All of a small lattice, or the neighbourhood of `focus`, which is by default the commonest secret.

    A side is "original", "ideal", a Result or a Release. With a problem, its own itemsets are drawn.
    Without one, the original can still show `secrets`. `others` are further sides.
    `tree_nodes` makes it a tree, and are drawn before any others.
    """
    is_tree = tree_nodes is not None
    frequent = problem.frequent if problem else frequent
    secrets = problem.secret_sets if problem else secrets or Sets.of([])
    families = [family_of(one, frequent, problem) for one in (left, right, *others) if one is not None]
    if problem is None:
        families = [replace(family, secrets=secrets) for family in families]
    centre = data.ids(focus) if focus else None
    ghosts = [one.ghosts.sets for one in families if one.ghosts is not None]
    first_ghosts = (ids for some in ghosts for ids in islice(some, MOST_NODES))
    chosen = whole_lattice(data, frequent, Sets.of([*secrets, *first_ghosts]))
    if chosen is None:
        if centre is None and len(secrets):
            centre = tuple(secrets[np.argmax(original_supports(data, frequent, secrets))].tolist())
        centre = centre or default_focus(frequent)

        def is_telling(places: Array) -> Array:
            return ~np.logical_and.reduce([one.present[places] for one in families])

        related = [ids for ids in secrets if {*ids} < {*centre} or {*ids} > {*centre}]
        near = [ids for ids in related if abs(len(ids) - len(centre)) <= 2]
        near += [ids for some in ghosts for ids in nearest_of(some, centre)]
        chosen = neighbourhood(data, frequent, centre, [*(tree_nodes or ()), *near], is_telling)
    else:
        centre = None
    sets = Sets.of(chosen)
    before = original_supports(data, frequent, sets)
    lookup = lookup_of(frequent)
    above = lookup.above(sets)
    sides = [family.side(lookup, sets, before, above) for family in families]
    nodes = []
    sizes = Counter[int]()
    for ids, support in zip(chosen, before.tolist(), strict=True):
        nodes.append(Node(data.named(ids), tuple(data.labels[k] for k in ids), support, sizes[len(ids)]))
        sizes[len(ids)] += 1
    is_powerset = centre is None and len(nodes) + 1 == 1 << len(data.names)
    if is_powerset:
        nodes.append(Node((), (), len(data), 0))
        sides = [replace(side, marks=(*side.marks, Mark(State.KEPT, len(data), True))) for side in sides]
    edges = link(nodes)
    middle = None if centre is None else chosen.index(centre)
    order = dictionary_order(nodes) if is_powerset or is_tree else untangled_order(nodes, edges, middle)
    more = Counter(dict(enumerate(lookup.level_sizes)))
    more -= Counter(sets.lengths[before >= frequent.min_count].tolist())
    return Scene(
        tuple(nodes),
        edges,
        tuple(Tier(size, tuple(level), more[size]) for size, level in order.items()),
        tuple(sides),
        frequent.min_count,
        None if centre is None else data.named(centre),
        is_tree,
    )


def original_supports(data: Transactions, frequent: Itemsets, sets: Sets) -> Array:
    places = lookup_of(frequent).index.find(sets)
    found, counts = places >= 0, np.zeros(len(sets), np.int64)
    counts[found] = frequent.counts[places[found]]
    if not found.all():
        counts[~found] = rows_of(data).supports(sets.take(~found))
    return counts
