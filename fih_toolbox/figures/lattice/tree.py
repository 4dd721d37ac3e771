"""The scene of a release's set-enumeration tree, before and after its rule."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fih_toolbox.api.release import Release
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.scene import Part, Scene
from fih_toolbox.figures.lattice.sides import ORIGINAL
from fih_toolbox.mining.lookup import lookup_of
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.releases import rules

_ROLES = {rules.Role.R: Part.R, rules.Role.P: Part.P, rules.Role.S: Part.S, rules.Role.VICTIM: Part.V}


def tree_scene(release: Release, focus: Iterable[str] | None = None) -> Scene:
    """A large tree is drawn around `focus`, which is by default the commonest secret that has a victim."""
    problem = release.job.problem
    data, frequent = problem.data, problem.frequent
    index, walks = lookup_of(frequent).index, release.walks
    if not focus and walks:
        focus = data.named(frequent.sets[max(walks, key=lambda walk: frequent.counts[walk.secret]).secret])
    centre = int(index.find(Sets.of([data.ids(focus)]))[0]) if focus else -1
    own = [walk for walk in walks if centre in (walk.secret, walk.victim)]
    weighed = [node for walk in own for step in walk.steps for node in (step.chosen, *step.candidates)]
    wanted = frequent.sets.take(np.array([*(walk.secret for walk in own), *weighed], np.int64))
    scene = lattice_scene(data, frequent, problem, ORIGINAL, release, focus, tree_nodes=list(wanted))
    places = index.find(Sets.of(data.ids(node.items) for node in scene.nodes)).tolist()
    victims = {walk.secret: walk.victim for walk in walks}

    def explain(node: int) -> str:
        return " ".join(release.why(one) for one in (node, victims.get(node)) if one is not None)

    facts = [(_ROLES.get(release.role(node)), explain(node)) if node >= 0 else (None, "") for node in places]
    sides = [
        replace(
            side,
            title=title,
            marks=tuple(
                mark._replace(role=role, note=note)
                for mark, (role, note) in zip(side.marks, facts, strict=True)
            ),
        )
        for side, title in zip(scene.sides, ("Before", f"After {release.algorithm}"), strict=True)
    ]
    told = next(iter(own or (walks if scene.whole else ())), None)
    caption = release.why(told.victim) if told else "Select an itemset to see why it stayed or went."
    return replace(scene, sides=tuple(sides), caption=caption)
