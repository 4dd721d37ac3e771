"""A node's label: its items in full, or its difference from the focus, fitted to a width."""

from typing import NamedTuple

from fih_toolbox.figures.canvas import SMALL, elided, share_out, width_of, wrapped
from fih_toolbox.figures.scene import Node, Scene

PADDING, BADGE = 7, 14

_SHORTEST_STUB = 30
_FOCUS_LINES = 4


class Part(NamedTuple):
    """An item's name, after its sign or separator."""

    lead: str
    name: str


def _joined(parts: list[Part]) -> str:
    return "".join(lead + name for lead, name in parts).strip()


def _less(node: Node, other: Node) -> list[str]:
    return [label for item, label in zip(node.items, node.labels, strict=True) if item not in other.items]


class Labels:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._focus = scene, scene.focus_node
        letters = all(len(label) == 1 and label.isalpha() for node in scene.nodes for label in node.labels)
        self._joint = "" if letters else ", "

    def width(self, k: int, in_full: bool, counted: bool) -> float:
        """What a node needs for its label on one line and, if it is `counted`, for its support."""
        return width_of(_joined(self._parts(k, in_full)), bold=k == self._focus) + self._trim(k, counted)

    def folded_width(self, k: int) -> float:
        """What the focus needs for its label on two lines, and its support."""
        parts = self._parts(k, True)
        halves = ((parts[:at], parts[at:]) for at in range(len(parts)))
        widths = (max(width_of(_joined(half), bold=True) for half in pair) for pair in halves)
        return min(widths) + width_of(self._joint) + self._trim(k, True)

    def lines(self, k: int, in_full: bool, counted: bool, width: float) -> list[str]:
        """The focus may take several lines. Elsewhere the longest names are shortened first."""
        parts, room = self._parts(k, in_full), width - self._trim(k, counted)
        if self.width(k, in_full, counted) <= width + 0.5:
            return [_joined(parts)]
        if k == self._focus:
            unbroken = [Part(lead, name.replace(" ", "\N{NO-BREAK SPACE}")) for lead, name in parts]
            return wrapped(_joined(unbroken), room, most=_FOCUS_LINES, bold=True)
        needs = [width_of(part.name) for part in parts]
        shares = share_out(needs, room - width_of("".join(part.lead for part in parts).lstrip()))
        if max(shares) < _SHORTEST_STUB:  # Too many items for a stub of each.
            return [elided(_joined(parts), room)]
        cut = zip(parts, shares, strict=True)
        return [_joined([Part(lead, elided(name, share, middle=True)) for (lead, name), share in cut])]

    def _parts(self, k: int, in_full: bool) -> list[Part]:
        node = self._scene.nodes[k]
        if not in_full and self._focus not in (None, k):
            focus = self._scene.nodes[self._focus or 0]
            changes = [Part(" + ", name) for name in _less(node, focus)]
            changes += [Part(" − ", name) for name in _less(focus, node)]
            if len(changes) < len(node.items):
                return changes
        return [Part(self._joint * bool(at), name) for at, name in enumerate(node.labels or ("∅",))]

    def _trim(self, k: int, counted: bool) -> float:
        count = width_of(f"{self._scene.nodes[k].support:,}", SMALL) + 5 if counted else 0
        return 2 * PADDING + BADGE * any(side.marks[k].role for side in self._scene.sides) + count
