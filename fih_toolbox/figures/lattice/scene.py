"""A lattice, or a part of one, as plain values that are ready to draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from fih_toolbox.model.phrases import braced
from fih_toolbox.model.settings import Items


class State(Enum):
    KEPT = "Kept"
    SECRET = "Secret"
    SUPERSET = "Holds a secret"
    LOST = "Lost"
    GHOST = "Ghost"
    INFREQUENT = "Infrequent"


class Border(Enum):
    POSITIVE = "Positive border"
    NEGATIVE = "Negative border"


class Part(Enum):
    """A node's part in a release of patterns, or in a secret's cover."""

    R = "R-node"
    P = "P-node"
    S = "S-node"
    V = "Victim"
    D = "Decoy"


class Node(NamedTuple):
    items: Items
    labels: Items  #: What to show for each item.
    support: int  #: In the original data.
    rank: int  #: Within its level. Where there is no room for all, the lowest ranks are drawn.


class Edge(NamedTuple):
    subset: int
    superset: int
    primary: bool  #: Whether the subset is the superset's prefix.


class Tier(NamedTuple):
    size: int
    nodes: tuple[int, ...]  #: In drawing order.
    more: int  #: Frequent itemsets of this size that are not in the scene.


class Mark(NamedTuple):
    """What one side says of one node."""

    state: State
    support: int | None  #: None where a release does not give it.
    present: bool  #: Whether it is in this side's family.
    border: Border | None = None
    role: Part | None = None
    note: str = ""


@dataclass(frozen=True)
class Side:
    title: str
    summary: str
    marks: tuple[Mark, ...]  #: One for each node.
    min_count: int | None = None  #: If rows were left out, and that lowered it.


@dataclass(frozen=True)
class Scene:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    levels: tuple[Tier, ...]
    sides: tuple[Side, ...]
    min_count: int
    focus: Items | None  #: None if the scene is the whole lattice.
    is_tree: bool = False
    caption: str = ""  #: What a tree says while no node is selected.

    @property
    def whole(self) -> bool:
        return self.focus is None

    @property
    def focus_node(self) -> int | None:
        return None if self.focus is None else self.find(self.focus)

    def find(self, items: Iterable[str]) -> int | None:
        """The place of an itemset in `nodes`."""
        wanted = tuple(sorted(items))
        return next((k for k, node in enumerate(self.nodes) if node.items == wanted), None)

    def describe(self, index: int) -> list[str]:
        """The lines of a node's tooltip: its items, and what each side says of it."""
        node = self.nodes[index]
        lines = [braced(node.labels)]
        if all(side.marks[index].support != node.support for side in self.sides):
            lines.append(f"Original: support {node.support:,}")
        for side in self.sides:
            mark = side.marks[index]
            facts = ["not released" if mark.support is None else f"support {mark.support:,}"]
            facts.append("frequent" if mark.state is State.KEPT else mark.state.value.lower())
            if mark.border:
                facts.append(mark.border.value.lower())
            lines.append(f"{side.title}: {', '.join(facts)}")
        lowered = "".join(f" ({side.min_count:,} for {side.title})" for side in self.sides if side.min_count)
        lines.append(f"Frequent means {self.min_count:,} or more{lowered}.")
        return lines + list(dict.fromkeys(filter(None, (side.marks[index].note for side in self.sides))))
