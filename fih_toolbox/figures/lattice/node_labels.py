"""A node's label: its items in full, or its difference from the focus, fitted to a width."""

from fih_toolbox.figures.canvas import SMALL, elided, width_of, wrapped
from fih_toolbox.figures.lattice.scene import Node, Scene

PADDING, BADGE = 7, 14

_MOST_LINES = 4
_MOST_FOLDED = 30  # This many items are wider than any column already.


def _less(node: Node, other: Node) -> list[str]:
    return [label for item, label in zip(node.items, node.labels, strict=True) if item not in other.items]


class Labels:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._focus = scene, scene.focus_node
        letters = all(len(label) == 1 and label.isalpha() for node in scene.nodes for label in node.labels)
        self._joint = "" if letters else ", "

    def width(self, k: int, in_full: bool, counted: bool) -> float:
        """What a node needs for its label on one line and, if it is `counted`, for its support."""
        return self._span(k, self._parts(k, in_full)) + self._trim(k, counted)

    def folded_width(self, k: int) -> float:
        """What a node needs for its full label on two lines, and its support."""
        parts = self._parts(k, True)[:_MOST_FOLDED]
        folds = (max(self._span(k, parts[:at]), self._span(k, parts[at:])) for at in range(len(parts)))
        return min(folds) + self._trim(k, True)

    def least_width(self, k: int) -> float:
        """What a node needs for no name to be broken."""
        return max(self._span(k, [part]) for part in self._parts(k, False)) + self._trim(k, False)

    def lines(self, k: int, in_full: bool, counted: bool, width: float) -> list[str]:
        """Break between items where that is enough, then within names, and last of all shorten the names."""
        parts, bold = self._parts(k, in_full), k == self._focus
        room = width - self._trim(k, counted) + 0.5
        groups = [parts[:1]]
        for part in parts[1:]:
            if self._span(k, [*groups[-1], part]) > room:
                groups.append([])
            groups[-1].append(part)
        texts = ["".join(group).strip() for group in groups]
        each = max(1, _MOST_LINES // len(groups))
        lines = []
        for text in texts[:_MOST_LINES]:
            # Codes and column=value items have no spaces to break at, and often differ only at their ends.
            if each > 1 and " " in text.lstrip("+− "):
                lines += wrapped(text, room, most=each, bold=bold)
            else:
                lines.append(elided(text, room, bold=bold, middle=True))
        return lines if len(texts) <= _MOST_LINES else [*lines[:-1], "…"]

    def _span(self, k: int, parts: list[str]) -> float:
        return width_of("".join(parts).strip(), bold=k == self._focus)

    def _parts(self, k: int, in_full: bool) -> list[str]:
        """Each item, with its sign or its separator."""
        node = self._scene.nodes[k]
        if self._focus is not None and self._focus != k and not in_full:
            focus = self._scene.nodes[self._focus]
            changes = [f"+ {name} " for name in _less(node, focus)] + [
                f"− {name} " for name in _less(focus, node)
            ]
            if len(changes) < len(node.items):
                return changes
        return [*(name + self._joint for name in node.labels[:-1]), *(node.labels[-1:] or "∅")]

    def _trim(self, k: int, counted: bool) -> float:
        count = width_of(f"{self._scene.nodes[k].support:,}", SMALL) + 5 if counted else 0
        badge = BADGE if any(side.marks[k].role for side in self._scene.sides) else 0
        return 2 * PADDING + badge + count
