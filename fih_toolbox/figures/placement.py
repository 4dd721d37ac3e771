"""Where a scene's nodes go in a pane of a given size, and what each is labelled.

A small lattice stands upright, as in a textbook. Any other lies on its side, a column a level, since
that leaves room for long names. Columns show as many nodes as fit, so that nothing overlaps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF

from fih_toolbox.figures.canvas import SMALL, elided, share_out, width_of
from fih_toolbox.figures.scene import Level, Node, Scene

HEADING = 18  #: The height of the columns' headings.
PADDING, BADGE = 7, 14

_MARGIN = 8
_UPRIGHT_HEIGHT, _UPRIGHT_GAP, _LEAST_RISE, _MOST_RISE = 21, 6, 29, 84
_HEIGHT, _LEAST_PITCH, _MOST_PITCH = 16, 19, 34
_GAP, _MOST_GAP = 22, 110
_NARROWEST, _COMFORTABLE, _WIDEST = 92, 140, 300


class Band(NamedTuple):
    """A level as it is drawn."""

    size: int
    nodes: tuple[int, ...]
    more: int
    box: QRectF


@dataclass(frozen=True)
class Placement:
    upright: bool
    size: QSizeF  #: No smaller than the pane.
    bands: tuple[Band, ...]
    boxes: dict[int, QRectF]
    texts: dict[int, str]
    counted: frozenset[int]  #: The nodes with room for their support.


def place(scene: Scene, pane: QSizeF, expanded: bool = False, pinned: int | None = None) -> Placement:
    """`expanded` places every node, even beyond the pane. The `pinned` node is placed in any case."""
    upright = _upright(scene, pane) if scene.whole else None
    return upright or _sideways(scene, pane, expanded or scene.whole, pinned)


class _Labels:
    """A node's label in full, or as its difference from the focus."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        letters = all(len(label) == 1 and label.isalpha() for node in scene.nodes for label in node.labels)
        self._joint = "" if letters else ", "
        self.focus = None if scene.focus is None else scene.find(scene.focus)

    def full(self, k: int) -> list[str]:
        labels = self._scene.nodes[k].labels or ("∅",)
        return [*(label + self._joint for label in labels[:-1]), labels[-1]]

    def short(self, k: int) -> list[str]:
        if self.focus is None or self.focus == k:
            return self.full(k)
        node, focus = self._scene.nodes[k], self._scene.nodes[self.focus]
        parts = [
            *(f"+ {label} " for label in _less(node, focus)),
            *(f"− {label} " for label in _less(focus, node)),
        ]
        return [*parts[:-1], parts[-1].rstrip()] if len(parts) < len(node.items) else self.full(k)

    def trim(self, k: int) -> float:
        """The width that a node needs besides its label and its support."""
        return 2 * PADDING + BADGE * any(side.marks[k].role for side in self._scene.sides)

    def count_width(self, k: int) -> float:
        return width_of(f"{self._scene.nodes[k].support:,}", SMALL) + 5

    def need(self, k: int, parts: Sequence[str]) -> float:
        return width_of("".join(parts), bold=k == self.focus) + self.trim(k)

    def fitted(self, k: int, parts: Sequence[str], width: float) -> str:
        """Shorten the longest names first, so that each item keeps its beginning."""
        if self.need(k, parts) <= width + 0.5:
            return "".join(parts)
        bold = k == self.focus
        shares = share_out([width_of(part, bold=bold) for part in parts], width - self.trim(k))
        if min(shares) < 24 < max(width_of(part, bold=bold) for part in parts):
            return "".join(parts)  # Too many items for a stub of each.
        cut = (elided(part, share, bold=bold) for part, share in zip(parts, shares, strict=True))
        return "".join(cut)


def _less(node: Node, other: Node) -> list[str]:
    return [label for item, label in zip(node.items, node.labels, strict=True) if item not in other.items]


def _upright(scene: Scene, pane: QSizeF) -> Placement | None:
    labels = _Labels(scene)
    room = pane.width() - 2 * _MARGIN
    widths = [
        max(34, *(labels.need(k, labels.full(k)) + labels.count_width(k) for k in level.nodes))
        for level in scene.levels
    ]
    needs = [
        (width + _UPRIGHT_GAP) * len(level.nodes) for width, level in zip(widths, scene.levels, strict=True)
    ]
    if max(needs, default=0) > room * 1.25 or not needs:  # The view shrinks a slight excess to fit.
        return None
    rise = min(_MOST_RISE, max(_LEAST_RISE, (pane.height() - 4) / len(scene.levels)))
    size = QSizeF(max(room, *needs) + 2 * _MARGIN, max(pane.height(), rise * len(scene.levels) + 4))
    top, span = (size.height() - rise * len(scene.levels)) / 2, size.width() - 2 * _MARGIN
    widest = max(len(level.nodes) for level in scene.levels)
    bands, boxes = [], {}
    for row, (level, width) in enumerate(zip(scene.levels, widths, strict=True)):
        count = len(level.nodes)
        pitch = min(span / count, max(width + 40, min(span / widest, 130) * 1.15))
        band = QRectF(_MARGIN, top + row * rise, span, rise)
        for at, k in enumerate(level.nodes):
            x = band.center().x() + (at - (count - 1) / 2) * pitch
            boxes[k] = QRectF(x - width / 2, band.center().y() - _UPRIGHT_HEIGHT / 2, width, _UPRIGHT_HEIGHT)
        bands.append(Band(level.size, level.nodes, 0, band))
    texts = {k: "".join(labels.full(k)) for k in boxes}
    return Placement(True, size, tuple(bands), boxes, texts, frozenset(boxes))


def _sideways(scene: Scene, pane: QSizeF, everything: bool, pinned: int | None) -> Placement:
    labels = _Labels(scene)
    fit = max(3, int((pane.height() - HEADING - 4) // _LEAST_PITCH))
    shown = {
        level: level.nodes if everything else _first(scene, level, fit, pinned)
        for level in scene.levels
        if level.size
    }

    def need(level: Level, form: str, count: bool) -> float:
        widths = (
            labels.need(k, getattr(labels, form)(k)) + count * labels.count_width(k) for k in shown[level]
        )
        return min(_WIDEST, max(_NARROWEST, *widths))

    def least(level: Level) -> float:
        return min(_COMFORTABLE, need(level, "short", False)) + _GAP

    room, levels = pane.width() - 2 * _MARGIN + _GAP, list(shown)
    centre = len(scene.focus or ())
    # Of two levels equally near, the supersets stay. A tree keeps the way down to the victim, a pair.
    middle = ((centre + min(centre, 2)) / 2 if scene.is_tree else centre) + 0.25
    while not everything and len(levels) > 2 and sum(map(least, levels)) > room:
        ends = [
            level for level in (levels[0], levels[-1]) if pinned not in level.nodes and level.size != centre
        ]
        levels.remove(max(ends or levels[-1:], key=lambda level: abs(level.size - middle)))
    if everything:
        room = max(room, sum(map(least, levels)))
    # Spare width goes first to the short labels, then to the supports, and then to the labels in full.
    widths = share_out([need(level, "short", False) for level in levels], room - _GAP * len(levels))
    for form in ("short", "full"):
        wants = [max(0, need(level, form, True) - width) for level, width in zip(levels, widths, strict=True)]
        for at in sorted(range(len(levels)), key=wants.__getitem__):
            widths[at] += wants[at] * (sum(widths) + wants[at] + _GAP * len(levels) <= room)
    gap = min(_MOST_GAP, (room - _GAP - sum(widths)) / max(1, len(levels) - 1))
    rows = max((len(shown[level]) for level in levels), default=0)
    size = QSizeF(room - _GAP + 2 * _MARGIN, max(pane.height(), rows * _LEAST_PITCH + HEADING + 4))
    x = (size.width() - sum(widths) - gap * (len(levels) - 1)) / 2
    bands, boxes, texts, counted = [], {}, {}, set()
    for level, width in zip(levels, widths, strict=True):
        nodes, band = shown[level], QRectF(x, HEADING, width, size.height() - HEADING - 4)
        pitch = min(_MOST_PITCH, band.height() / len(nodes))
        full = all(labels.need(k, labels.full(k)) + labels.count_width(k) <= width + 0.5 for k in nodes)
        parts = {k: labels.full(k) if full else labels.short(k) for k in nodes}
        for at, k in enumerate(nodes):
            y = band.center().y() + (at - (len(nodes) - 1) / 2) * pitch
            boxes[k], texts[k] = QRectF(x, y - _HEIGHT / 2, width, _HEIGHT), labels.fitted(k, parts[k], width)
            if labels.need(k, parts[k]) + labels.count_width(k) <= width + 0.5:
                counted.add(k)
        hidden = sum(scene.nodes[k].support >= scene.min_count for k in {*level.nodes} - {*nodes})
        bands.append(Band(level.size, nodes, level.more + hidden, band))
        x += width + gap
    return Placement(False, size, tuple(bands), boxes, texts, frozenset(counted))


def _first(scene: Scene, level: Level, count: int, pinned: int | None) -> tuple[int, ...]:
    """The level's best `count` nodes, in drawing order."""
    best = set(sorted(level.nodes, key=lambda k: (k != pinned, scene.nodes[k].rank))[:count])
    return tuple(k for k in level.nodes if k in best)
