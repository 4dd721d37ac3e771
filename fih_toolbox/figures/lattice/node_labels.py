"""A node's label: its items in full, or its difference from the focus, fitted to a width."""

import math
from typing import NamedTuple

from fih_toolbox.figures.canvas import SMALL, elided, width_of, wrapped
from fih_toolbox.figures.lattice.scene import Node, Scene
from fih_toolbox.figures.short_names import ShortNames

PADDING, BADGE = 7, 14

_MOST_LINES = 4
_MOST_SPELLED_OUT = 3  # A longer itemset may be named by how it differs from the focus.
_MOST_FOLDED = 30  # This many items are wider than any column already.


class _Piece(NamedTuple):
    """An item of a label, with the word before it or the separator after it."""

    lead: str
    name: str
    tail: str

    def __str__(self) -> str:
        return "".join(self)


def _less(node: Node, other: Node) -> list[str]:
    return [label for item, label in zip(node.items, node.labels, strict=True) if item not in other.items]


class Labels:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._focus = scene, scene.focus_node
        letters = all(len(label) == 1 and label.isalpha() for node in scene.nodes for label in node.labels)
        self._joint = "" if letters else ", "
        self._names = ShortNames(label for node in scene.nodes for label in node.labels)

    def width(self, k: int, in_full: bool) -> float:
        """What a node needs for its label on one line, and its support."""
        return self._span(k, self._pieces(k, in_full)) + self._trim(k)

    def stacked_width(self, k: int) -> float:
        """What a node needs for no name to be broken, and its support."""
        pieces = self._pieces(k, False)[:_MOST_FOLDED]
        each = math.ceil(len(pieces) / _MOST_LINES)
        widest = max(self._span(k, pieces[at : at + each]) for at in range(0, len(pieces), each))
        return widest + self._trim(k)

    def is_relative(self, k: int, in_full: bool) -> bool:
        return bool(self._pieces(k, in_full)[0].lead)

    def lines(self, k: int, in_full: bool, width: float) -> list[str]:
        """Break between items where that is enough, and otherwise within the names, or shorten them."""
        pieces, room = self._pieces(k, in_full), width - self._trim(k) + 0.5
        groups = [pieces[:1]]
        for piece in pieces[1:]:
            if self._span(k, [*groups[-1], piece]) > room:
                groups.append([])
            groups[-1].append(piece)
        lines = []
        for group in groups[:_MOST_LINES]:
            if len(group) > 1:
                lines.append("".join(map(str, group)).strip())
            else:
                lines += self._fitted(group[0], room, 2 if len(groups) == 1 else 1, k == self._focus)
        return lines if len(groups) <= _MOST_LINES else [*lines[:-1], "…"]

    def _fitted(self, piece: _Piece, room: float, most: int, bold: bool) -> list[str]:
        def text_of(name: str) -> str:
            return str(piece._replace(name=name)).strip()

        def fits(name: str) -> bool:
            if most == 1:
                return width_of(text_of(name), bold=bold) <= room
            return len(wrapped(text_of(name), room, most=most + 1, bold=bold)) <= most

        text = text_of(self._names.shortened(piece.name, fits))
        if most > 1 and " " in piece.name:
            return wrapped(text, room, most=most, bold=bold)
        # Codes and column=value items have no spaces to break at, and often differ only at their ends.
        return [elided(text, room, bold=bold, middle=True)]

    def _span(self, k: int, pieces: list[_Piece]) -> float:
        return width_of("".join(map(str, pieces)).strip(), bold=k == self._focus)

    def _pieces(self, k: int, in_full: bool) -> list[_Piece]:
        node = self._scene.nodes[k]
        pieces, joint = [_Piece("", name, "") for name in node.labels or "∅"], self._joint
        if self._focus is not None and self._focus != k and not in_full and len(pieces) > _MOST_SPELLED_OUT:
            focus = self._scene.nodes[self._focus]
            changes = [_Piece("with ", name, "") for name in _less(node, focus)]
            changes += [_Piece("without ", name, "") for name in _less(focus, node)]
            if len(changes) < len(pieces):
                pieces, joint = changes, ", "
        return [*(piece._replace(tail=joint) for piece in pieces[:-1]), pieces[-1]]

    def _trim(self, k: int) -> float:
        marks = [side.marks[k] for side in self._scene.sides]
        count = width_of(f"{max(mark.support or 0 for mark in marks):,}", SMALL) + 5
        return 2 * PADDING + (BADGE if any(mark.role for mark in marks) else 0) + count
