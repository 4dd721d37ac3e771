"""Lattices for programs: as a networkx graph, or as a figure in a file."""

from collections.abc import Iterable, Sequence

import networkx as nx

from fih_toolbox.api.hide import Job
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.figures.lattice.build import lattice_scene, original_supports
from fih_toolbox.figures.lattice.sides import IDEAL, ORIGINAL, family_of
from fih_toolbox.figures.saving import Size, save_figure
from fih_toolbox.files.io.atomic import PathLike
from fih_toolbox.mining.lookup import lookup_of
from fih_toolbox.model.arrays.set_index import distinct
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import InputError, LimitError, Remedy

MOST_GRAPH_NODES = 200_000


def lattice(source: Job | Shareable, *, max_nodes: int = MOST_GRAPH_NODES) -> nx.DiGraph:
    """The frequent itemsets, the secrets and any ghosts, with an edge to each itemset one item larger.

    A node is a frozenset of names. It has `support` and `border` ("positive", "negative" or "") in the
    original, `support_after` (None where a release lacks it), `border_after`, `frequent_after`, `decoy`,
    and `state`: "kept", "secret", "superset", "lost" or "ghost".

    Args:
        source: A result, a release or another tool's scored file. For a job, "after" is the ideal.
        max_nodes: Refuse a larger graph. A node takes about 2 kB.

    >>> import fih_toolbox as fih
    >>> graph = lattice(fih.prepare([["a", "b"], ["a", "b"]], [{"a", "b"}], 2))
    >>> len(graph), graph.nodes[frozenset("ab")]["state"]
    (3, 'secret')
    """
    problem = source.problem if isinstance(source, Job) else source.job.problem
    data, frequent = problem.data, problem.frequent
    family = family_of(IDEAL if isinstance(source, Job) else source, frequent, problem)
    ghosts = Sets.of([]) if family.ghosts is None else family.ghosts.sets
    if (size := len(frequent) + len(ghosts)) > max_nodes:
        raise LimitError(
            f"The lattice has {size:,} itemsets, and the limit for a graph is {max_nodes:,}.",
            Remedy("To build it all the same", {"max_nodes": size}),
        )
    sets = distinct(Sets.join(frequent.sets, problem.secret_sets, ghosts))
    lookup, supports = lookup_of(frequent), original_supports(data, frequent, sets)
    above = lookup.above(sets)
    before, after = (
        one.side(lookup, sets, supports, above).marks
        for one in (family_of(ORIGINAL, frequent, problem), family)
    )
    graph = nx.DiGraph(min_count=problem.min_count, transactions=len(data))
    for ids, old, new in zip(sets, before, after, strict=True):
        graph.add_node(
            frozenset(data.named(ids)),
            support=old.support,
            border=old.border.name.lower() if old.border else "",
            support_after=new.support,
            border_after=new.border.name.lower() if new.border else "",
            frequent_after=new.present,
            decoy=new.role is not None,
            state=new.state.name.lower(),
        )
    nodes = {node: node for node in graph}  # So that the edges share the nodes' own sets.
    graph.add_edges_from(
        (nodes[subset], node) for node in nodes for item in node if (subset := node - {item}) in nodes
    )
    return graph


def save_lattice(
    results: Shareable | Sequence[Shareable],
    path: PathLike,
    *,
    focus: Iterable[str] | None = None,
    size: Size | None = None,
    force: bool = False,
) -> None:
    """Draw the original's lattice and each result's, with their nodes in the same places. It shows secrets.

    Args:
        results: One or more, for the same data, secrets and threshold.
        path: A name that ends in .png, .pdf or .svg.
        focus: The itemset around which a large lattice is drawn. By default, the commonest secret.
        size: Width and height, in pixels at 96 to the inch.
        force: Replace an existing file, unless it is an input.
    """
    results = [results] if isinstance(results, Shareable) else results
    if not results:
        raise InputError("There is no result to draw.")
    job = results[0].job
    problem, data = job.problem, job.dataset.transactions
    scene = lattice_scene(data, problem.frequent, problem, focus=focus, others=results)
    inputs = [path for one in results for path in one.inputs]
    save_figure(scene, path, force, inputs, size=size)
