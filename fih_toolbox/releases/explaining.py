"""Why each node of the tree stayed or went, in plain words."""

from collections.abc import Iterable

from fih_toolbox.hiding.problem import Problem
from fih_toolbox.releases.rules import Role, Walk
from fih_toolbox.releases.tree import Tree


def explain_node(
    problem: Problem, tree: Tree, rule: str, walks: tuple[Walk, ...], node: int, role: Role, count: int
) -> str:
    """`count` is the node's released support, if it has one."""
    describe = problem.data.describe
    items = set(tree.sets[node].tolist())
    name, true_count = describe(tree.sets[node]), int(problem.frequent.counts[node])
    if role is Role.R:
        return f"{name} is removed: it is a secret."
    if role is Role.S:
        secret = next(secret for secret in problem.targets if items.issuperset(secret))
        return f"{name} is removed: it holds the secret {describe(secret)}."
    if role is Role.VICTIM:
        return " ".join(explain_walk(problem, tree, rule, walk) for walk in walks if walk.victim == node)
    if role is Role.ABOVE_VICTIM:
        walk = next(walk for walk in walks if items.issuperset(tree.sets[walk.victim].tolist()))
        victim, secret_name = describe(tree.sets[walk.victim]), describe(tree.sets[walk.secret])
        return f"{name} is removed: it holds {victim}, the victim for the secret {secret_name}."
    if role is Role.DROPPED:
        return f"{name} is removed: the rule kept it, but hiding the secrets in the rows made it infrequent."
    counted = "its true count" if count == true_count else f"down from {true_count:,}"
    text = f"{name} is released at {count:,}, {counted}."
    if role is Role.P:
        walk = next(walk for walk in walks if any(node in step.candidates for step in walk.steps))
        text += f" It could have been the victim for the secret {describe(tree.sets[walk.secret])}."
    return text


def explain_walk(problem: Problem, tree: Tree, rule: str, walk: Walk) -> str:
    """Why this victim went."""

    def name(node: int) -> str:
        return problem.data.describe(tree.sets[node])

    def with_links(nodes: Iterable[int]) -> str:
        return ", ".join(f"{name(node)} has {tree.primary_links[node]:,}" for node in nodes)

    text = f"{name(walk.victim)} is the victim for the secret {name(walk.secret)}"
    if rule == "dsa":
        return f"{text}: it was drawn at random from the secret's {len(walk.steps[0].candidates)} pairs."
    text += "."
    for step in walk.steps:
        others, links = [node for node in step.candidates if node != step.chosen], tree.primary_links
        tie = ", and won the draw" if any(links[node] == links[step.chosen] for node in others) else ""
        text += f" {name(step.chosen)} has the fewest primary links, {links[step.chosen]:,}{tie}"
        text += f" ({with_links(others)})."
    return text
